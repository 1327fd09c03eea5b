import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from genewake.inference.regulators.selection import COEFFICIENT_VARIANCE, Regression, given, select


def enumerated(products, log_prior_odds, samples):
    """Each predictor's probability, over all sets. The target comes first."""
    ridge, count = 1 / (samples * COEFFICIENT_VARIANCE), len(log_prior_odds)
    sets = np.array(list(itertools.product([False, True], repeat=count)))
    scores = []
    for chosen in sets:
        among, to_target = products[1:, 1:][chosen][:, chosen], products[0, 1:][chosen]
        among = among + ridge * np.eye(chosen.sum())
        left = 1 - to_target @ np.linalg.solve(among, to_target)
        evidence = -np.linalg.slogdet(among / ridge)[1] / 2 - samples * np.log(left) / 2
        scores.append(evidence + log_prior_odds[chosen].sum())
    return special.softmax(scores) @ sets


@pytest.mark.parametrize("seed", range(8))
def test_the_neighbors_of_the_best_set_give_nearly_what_all_sets_do(seed):
    rng, samples = np.random.default_rng(seed), 100
    values = rng.normal(size=(samples, 9))
    values[:, 2] = values[:, 1] + 0.15 * values[:, 2]
    values[:, 0] += values[:, [1, 3, 4]] @ [0.8, -0.7, 0.3]
    products, prior = np.corrcoef(values.T), np.full(8, -2.5)
    regression = Regression(
        products[1:, 1:].__getitem__, products[0, 1:], np.ones(8), prior, samples
    )
    found = select(regression, [6, 7])
    assert_allclose(special.expit(found.log_odds), enumerated(products, prior, samples), atol=0.1)
    assert np.abs(special.expit(found.log_odds) - enumerated(products, prior, 10)).max() > 0.3
    assert found.partial_correlations[2] < -0.3 < 0.3 < found.partial_correlations[0]


def test_a_regression_given_some_candidates_is_that_of_their_residuals():
    values = np.random.default_rng(0).normal(size=(50, 6)).cumsum(axis=1)
    values /= np.linalg.norm(values, axis=0)
    left = values - values[:, 4:] @ np.linalg.lstsq(values[:, 4:], values)[0]
    whole, expected = values.T @ values, left.T @ left
    found = given(
        Regression(whole[1:, 1:].__getitem__, whole[0, 1:], np.ones(5), np.zeros(5), 50), [3, 4]
    )
    assert_allclose(found.rows([0, 1, 2]), expected[1:4, 1:], atol=1e-4)
    assert_allclose([found.square_of_the_target, *found.with_target], expected[0], atol=1e-4)
