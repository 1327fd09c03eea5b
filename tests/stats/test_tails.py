import itertools

import numpy as np
import pytest
from scipy import stats

from genewake.stats.tails import PermutationTails

FACTOR = np.log(1.5)


def by_enumeration(weights, labels, strata):
    """Go through every distinct arrangement of each stratum's labels."""
    sums = np.zeros(1)
    for stratum in np.unique(strata[strata >= 0]):
        inside = strata == stratum
        arrangements = np.array(sorted(set(itertools.permutations(labels[inside]))))
        sums = np.add.outer(sums, arrangements @ weights[inside]).ravel()
    return np.mean(sums >= weights[strata >= 0] @ labels[strata >= 0] - 1e-9)


def by_shuffling(rows, labels, strata, count, rng):
    shuffled = np.tile(labels, (count, 1))
    for stratum in np.unique(strata):
        shuffled[:, strata == stratum] = rng.permuted(shuffled[:, strata == stratum], axis=1)
    return (shuffled @ rows.T >= rows @ labels - 1e-9).mean(axis=0)


@pytest.mark.parametrize("kind", ["binary", "weighted", "continuous"])
def test_tails_match_enumeration(kind):
    rng = np.random.default_rng(1)
    strata = np.repeat([0, 1, 2, -1], [6, 5, 4, 2])
    labels = rng.normal(size=17)
    labels = {"binary": labels > 0.3, "weighted": labels.clip(0), "continuous": labels}[kind] * 1.0
    rows = rng.standard_t(2, (12, 17)) * (rng.random((12, 17)) < 0.7)
    rows += np.linspace(0, 6, 12)[:, None] * labels
    rows[::3] = rows[::3].round()
    held = np.arange(12) * 2 - 5
    held[(held < 0) | (held > 16)] = -1
    found = PermutationTails(labels[:, None], strata)(rows, held=held)[:, 0]
    exact = [
        by_enumeration(row, labels, np.where(np.arange(17) == own, -1, strata))
        for row, own in zip(rows, held, strict=True)
    ]
    assert min(exact) < 1e-2
    assert np.abs(np.log(found / exact)).max() < FACTOR


@pytest.mark.parametrize(
    ("size", "positives", "neighbors"),
    [(2000, 20, 30), (15000, 100, 400), (15000, 8, 3), (3000, 1200, 60), (500, 40, 250)],
)
def test_weights_of_0_and_1_give_the_hypergeometric_tail(size, positives, neighbors):
    labels = (np.arange(size) < positives) * 1.0
    shared = np.unique(np.linspace(0, min(positives, neighbors), 25).astype(int))
    rows = np.zeros((len(shared), size))
    for row, count in zip(rows, shared, strict=True):
        row[positives - count : positives - count + neighbors] = 0.3
    exact = stats.hypergeom.sf(shared - 1, size, positives, neighbors)
    found = PermutationTails(labels[:, None], np.zeros(size, int))(rows)[:, 0]
    assert np.abs(np.log(found / exact)).max() < FACTOR


def test_many_unequal_weights_match_an_exact_convolution():
    rng = np.random.default_rng(2)
    size, positives = 1500, 25
    weights = np.sort((rng.pareto(1.5, size) * 3).clip(0, 150).astype(int))[::-1]
    ways = np.zeros((positives + 1, weights[:positives].sum() + 1))
    ways[0, 0] = 1
    for weight in weights:
        ways[1:, weight:] += ways[:-1, : ways.shape[1] - weight].copy()
    exact_tail = np.cumsum(ways[-1, ::-1])[::-1] / ways[-1].sum()
    labels = np.zeros((size, 30))
    for column, lean in zip(labels.T, np.linspace(0, 2.2, 30), strict=True):
        odds = (1.0 + weights) ** lean
        column[rng.choice(size, positives, replace=False, p=odds / odds.sum())] = 1
    exact = exact_tail[(weights @ labels).astype(int)]
    found = PermutationTails(labels, np.zeros(size, int))(weights[None] * 1.0)[0]
    assert exact.min() < 1e-18
    assert np.abs(np.log(found / exact)).max() < FACTOR


@pytest.mark.parametrize("draw", ["normal", "exponential", "lognormal"])
def test_continuous_labels_match_plain_shuffling(draw):
    rng = np.random.default_rng(3)
    strata = rng.integers(0, 3, 400)
    labels = getattr(rng, draw)(size=400)
    rows = rng.standard_t(1.5, (200, 400)) + 0.3 * stats.zscore(labels)
    shuffled = by_shuffling(rows, labels, strata, 20_000, rng)
    found = PermutationTails(labels[:, None] + 1000, strata)(rows)[:, 0]
    known = shuffled > 0.005
    assert (shuffled[known] < 0.03).sum() > 3
    assert np.abs(np.log(found[known] / shuffled[known])).max() < FACTOR


def test_a_p_value_depends_on_no_other_row_or_set():
    rng = np.random.default_rng(4)
    rows, labels = rng.pareto(1, (5, 300)), (rng.random((300, 4)) < 0.1) * 1.0
    strata = rng.integers(0, 4, 300)
    together = PermutationTails(labels, strata)(rows, wanted=np.eye(5, 4, dtype=bool))
    assert together[2, 2] == PermutationTails(labels[:, [2]], strata)(rows[[2]]).item()
    assert np.isnan(together).sum() == 16


def test_a_sum_that_cannot_move_has_a_p_value_of_1():
    labels = np.array([[1.0, 1, 0, 0, 1, 0]]).T
    rows = np.array([[0.0] * 6, [3, 1, 4, 1, 0, 0], [2] * 6])
    tails = PermutationTails(labels, np.array([0, 0, 1, 1, 2, 2]))
    assert tails(rows)[:, 0] == pytest.approx(1, abs=0.01)


def test_a_rare_huge_weight_keeps_its_share_of_the_tail():
    rng = np.random.default_rng(5)
    labels = (np.arange(5000) < 10) * 1.0
    rows = 1e-5 * (rng.normal(size=(20, 5000)) + 3 * labels)
    rows[:, -1] = 0.1
    found = PermutationTails(labels[:, None], np.zeros(5000, int))(rows)[:, 0]
    assert np.abs(np.log(found / (10 / 5000))).max() < FACTOR
