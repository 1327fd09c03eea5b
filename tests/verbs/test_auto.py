import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake.evaluation.trials import held_out
from genewake.verbs import auto
from tests.propagation.dense import random_network

NETWORK = gw.largest_component(random_network(np.random.default_rng(0), 800, components=1))
DEFAULT = ("z", "regularized_laplacian(sigma2=4,normalized=true)")


def draw_sets(count, size, *, power, seed=0):
    """Sets that favor genes by a power of their degree, and have nothing else in common."""
    rng, weights = np.random.default_rng(seed), NETWORK.degrees.to_numpy() ** float(power)
    return {
        f"set{index}": list(rng.choice(NETWORK.genes, size, False, weights / weights.sum()))
        for index in range(count)
    }


def chosen(ranking):
    return ranking.choice.method, ranking.choice.kernel


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (draw_sets(1, 19, power=3), "too few positives"),
        (draw_sets(30, 4, power=3), "too few positives"),
        (NETWORK.degrees, "continuous labels"),
    ],
)
def test_without_evidence_it_stays_with_the_default(labels, reason):
    ranking = gw.rank(NETWORK, labels)
    assert chosen(ranking) == DEFAULT
    assert reason in repr(ranking)


@pytest.mark.parametrize("count", [1, 12])
def test_random_sets_seldom_move_it(count):
    prepared = gw.prepare(NETWORK)
    choices = [chosen(gw.rank(prepared, draw_sets(count, 20, power=0, seed=s))) for s in range(40)]
    assert choices.count(DEFAULT) >= 39


@pytest.mark.parametrize(("count", "method"), [(1, "z"), (30, "raw")])
def test_sets_of_hubs_move_it_to_a_wide_kernel_and_enough_of_them_to_raw(count, method):
    ranking = gw.rank(NETWORK, draw_sets(count, 60, power=3))
    assert chosen(ranking) == (method, "regularized_laplacian(sigma2=20,normalized=true)")
    assert ranking.choice.evidence.query("chosen")["clearly_better"].item()
    assert "clearly beat the default" in repr(ranking)


@pytest.mark.parametrize("power", [0, 3])
def test_naming_the_choice_gives_the_same_result(power):
    sets = draw_sets(12, 40, power=power)
    ranking = gw.rank(NETWORK, sets)
    named = gw.rank(NETWORK, sets, method=ranking.choice.method, kernel=ranking.choice.kernel)
    assert_frame_equal(named.table(), ranking.table(), check_exact=True)
    assert named.record.settings == ranking.record.settings


def test_it_keeps_a_given_kernel_and_a_stratified_null():
    sets = draw_sets(12, 40, power=3)
    assert gw.rank(NETWORK, sets, kernel="heat").choice.kernel == "heat"
    assert gw.rank(gw.prepare(NETWORK, kernel="heat"), sets).choice.kernel == "heat"
    assert "raw" not in set(gw.rank(NETWORK, sets, null="degree").choice.evidence["method"])


def test_names_order_and_preparing_change_nothing():
    sets = draw_sets(3, 20, power=1)
    expected = gw.rank(NETWORK, sets)
    renamed = gw.rank(NETWORK, {f"{name}!": sets[name] for name in reversed(sets)})
    assert_frame_equal(renamed.choice.evidence, expected.choice.evidence)
    prepared = gw.prepare(NETWORK)
    assert_frame_equal(gw.rank(prepared, sets).scores, expected.scores)
    assert expected.kernel in prepared.others


def test_its_quick_measures_are_the_usual_metrics():
    matched = gw.io.match_labels(NETWORK, draw_sets(2, 25, power=1))
    trials, _ = held_out(matched, matched.backgrounds[0], folds=5, repeats=1, seed=0)
    scores = np.random.default_rng(0).permutation(trials.sought.shape[0] * 10).reshape(-1, 10) * 1.0
    expected = gw.evaluation.ranking_metrics(
        scores, trials.sought.toarray() > 0, among=trials.candidates()
    )
    found = auto._recovery(scores, trials).groupby(pd.Series(np.arange(50) // 5)).mean()
    np.testing.assert_allclose(found["auroc"], expected.auroc)
    np.testing.assert_allclose(found["average_precision"], expected.average_precision)


def test_it_beats_the_published_scores_on_the_genes_that_pathways_later_gained(shared):
    network = gw.read_network(shared / "data/networks/biogrid_2010.tsv")
    old, new = (gw.read_labels(shared / f"data/gene_sets/kegg_{year}.gmt") for year in (2011, 2018))
    table = gw.evaluate(network, old, truth=new, methods=["auto"], baselines=False).table
    assert table["auroc"].mean() > 0.79
    assert table["auprc"].mean() > 0.040
