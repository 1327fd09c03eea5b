import numpy as np
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

import genewake as gw
from genewake.core.ordering import without_noise
from genewake.stats.ties import count_ahead
from tests.propagation.dense import network_of, seeds


def test_rounding_keeps_ten_digits_of_any_size():
    scores = np.array([1e-300, -0.1, 3e200, 0, np.nan, np.inf])
    assert_allclose(without_noise(scores), scores, rtol=2e-10)
    assert_array_equal(without_noise(scores * (1 + 1e-15)), without_noise(scores))


@given(seeds)
def test_counts_match_all_comparisons(seed):
    scores = np.random.default_rng(seed).choice([0.1, 0.2, -3, np.nan], 20)
    plain = np.nan_to_num(scores, nan=-np.inf)
    expected = (plain > plain[:, None]).sum(axis=1) + (plain == plain[:, None]).sum(axis=1) / 2
    assert_array_equal(count_ahead(scores, scores), expected)


def test_genes_that_lie_alike_tie_in_an_evaluation():
    star = network_of(41, np.zeros(40, int), np.arange(1, 41))
    sets = {"many": list(star.genes[1:31]), "few": list(star.genes[1:10])}
    table = gw.evaluate(star, sets, candidates=star.genes[1:], methods="z", baselines=False).table
    assert (table["auroc"] == 0.5).all()
