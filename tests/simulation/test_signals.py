import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import genewake as gw
from genewake import simulation
from genewake.simulation.signals import _draw_members


@pytest.fixture(scope="module")
def network():
    return gw.largest_component(simulation.static_graph(400, gamma=2.3, k=1.5))


@pytest.fixture(scope="module")
def pathways(network):
    genes = network.genes
    return {"a": genes[:40], "b": genes[40:100], "c": genes[100:150], "small": genes[150:160]}


def test_members_are_drawn_one_after_another_in_proportion():
    weights = np.array([0.5, 0.3, 0.2, 0])
    drawn = _draw_members(np.tile(weights[:, None], 20_000), 2, np.random.default_rng(0))
    second = [sum(a * weights[i] / (1 - a) for a in np.delete(weights, i)) for i in range(4)]
    assert_allclose(drawn.mean(axis=1), weights + second, atol=0.012)


def test_only_biased_truths_follow_the_mean_reference(network):
    biased = simulation.biased_signals(network, instances=200, rng=1)
    unbiased = simulation.unbiased_signals(network, instances=200, permutations=300, rng=1)
    assert_array_equal(biased.labels, unbiased.labels)
    labeled, targets = biased.labels.dropna().index, biased.truth.dropna().index
    assert len(labeled) == len(targets) == len(network.genes) // 3
    assert labeled.intersection(targets).empty
    assert {*biased.labels.sum(), *unbiased.truth.sum()} == {round(len(labeled) / 10)}
    reference = gw.null_moments(network, background=labeled)["mean_reference"][targets]
    assert reference.corr(biased.truth.sum(axis=1)) > 0.7
    assert abs(reference.corr(unbiased.truth.sum(axis=1))) < 0.3
    assert "200 instances" in repr(biased)


def test_pathway_signals_hide_a_share_of_whole_pathways(network, pathways):
    measured = network.genes[::2]
    options = {"k": 2, "share": 0.3, "p_max": 1e-9, "instances": 20}
    signals = simulation.pathway_signals(network, pathways, background=measured, **options)
    assert set(signals.truth.sum()) == {90, 100, 110}
    changed = signals.p_values < 1e-9
    assert_allclose(changed.sum(), 0.3 * signals.truth.sum())
    assert (changed <= signals.truth).all(axis=None)
    assert signals.labels.dropna().index.equals(measured)
    rates = stats.false_discovery_control(signals.p_values.loc[measured])
    assert_array_equal(signals.labels.dropna(), rates <= 0.1)
    assert ("small",) in [note.names for note in signals.record.notes]
    again = simulation.pathway_signals(network, pathways, fdr=0.05, **options)
    pd.testing.assert_frame_equal(again.p_values, signals.p_values)


def test_impossible_signals_are_explained(network, pathways):
    with pytest.raises(gw.InputError, match="only 3 pathways"):
        simulation.pathway_signals(network, pathways, k=4)
    with pytest.raises(gw.InputError, match="larger network"):
        simulation.biased_signals(simulation.star_tree(9))
    with pytest.raises(gw.InputError, match="connected network"):
        simulation.biased_signals(simulation.random_graph(300, beta=0.001))
