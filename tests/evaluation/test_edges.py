import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from genewake import InputError, simulation
from genewake.evaluation import edge_recovery
from tests.stats.test_metrics import slow_metrics


@pytest.mark.parametrize("regulators", [None, ["G001", "G002", "G007"]])
def test_recovery_matches_a_ranking_of_every_pair(regulators):
    truth = simulation.random_graph(12, beta=0.3, rng=1)
    rng = np.random.default_rng(2)
    ends = rng.choice(truth.genes, (2, 50))
    found = pd.DataFrame({"source": ends[0], "target": ends[1], "score": rng.integers(-3, 3, 50)})
    pairs = [
        pair
        for pair in itertools.combinations(truth.genes, 2)
        if regulators is None or set(pair) & set(regulators)
    ]
    best = found["score"].groupby(list(np.sort(ends, axis=0))).max()
    true_pairs = set(zip(truth.edges["source"], truth.edges["target"], strict=True))
    is_true = [pair in true_pairs for pair in pairs]
    slow = slow_metrics([best.get(pair, np.nan) for pair in pairs], is_true, top=sum(is_true))
    slow["ppv"] = slow["hits"] / sum(is_true)
    fast = edge_recovery(found, truth, regulators=regulators)
    assert_allclose(fast, [slow[name] for name in fast.index], atol=1e-4)


def test_twenty_thousand_genes_need_no_array_of_pairs():
    truth = simulation.uniform_tree(20_000)
    assert edge_recovery(truth, truth).tolist() == [1, 1, 1, 1]
    nothing = edge_recovery(truth.edges.iloc[:0], truth)
    assert_allclose(nothing, [1e-4, 0.5, 1e-4, 1e-4])


def test_a_posterior_is_not_blamed_for_genes_that_were_not_measured():
    truth = simulation.star_tree(6)
    posterior = SimpleNamespace(genes=truth.genes[:3], edges=truth.edges.iloc[:2])
    assert edge_recovery(posterior, truth)["auroc"] == 1
    assert edge_recovery(posterior, truth, genes=truth.genes)["auroc"] == 0.7


def test_bad_input_is_named():
    truth = simulation.star_tree(4)
    with pytest.raises(InputError, match="none in common"):
        edge_recovery(pd.DataFrame({"source": ["a"], "target": ["b"]}), truth)
    with pytest.raises(InputError, match="Rename"):
        edge_recovery(truth.edges.rename(columns={"weight": "importance"}), truth)
    with pytest.raises(InputError, match="nothing to tell apart"):
        edge_recovery(truth, truth, regulators=["nobody"])
