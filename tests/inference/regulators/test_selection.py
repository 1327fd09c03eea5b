import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from genewake.inference.regulators.selection import COEFFICIENT_VARIANCE, Regression, given, select


def log_posterior(chosen, products, log_prior_odds, samples):
    """The score of a set of predictors. The target comes first in `products`."""
    ridge, to_target = 1 / (samples * COEFFICIENT_VARIANCE), products[0, 1:][chosen]
    among = products[1:, 1:][chosen][:, chosen] + ridge * np.eye(len(to_target))
    left = 1 - to_target @ np.linalg.solve(among, to_target)
    evidence = -np.linalg.slogdet(among / ridge)[1] / 2 - samples * np.log(left) / 2
    return evidence + log_prior_odds[chosen].sum()


def enumerated(products, log_prior_odds, samples):
    """Each predictor's probability, over all sets."""
    sets = np.array(list(itertools.product([False, True], repeat=len(log_prior_odds))))
    scores = [log_posterior(chosen, products, log_prior_odds, samples) for chosen in sets]
    return special.softmax(scores) @ sets


@pytest.mark.parametrize("seed", range(5))
def test_no_move_gains_from_the_set_that_is_selected(seed):
    rng, samples = np.random.default_rng(seed), 80
    values = rng.normal(size=(samples, 31)) + rng.normal(size=(samples, 1))
    values[:, 0] += values[:, 1:7] @ rng.normal(size=6)
    products, prior = np.corrcoef(values.T), rng.uniform(-4, -1, 30)
    regression = Regression(
        products[1:, 1:].__getitem__, products[0, 1:], np.ones(30), prior, samples
    )
    found = select(regression, [27, 28, 29])
    members = set(found.members)
    near = [(members - {old}) | {new} for old in [*members, None] for new in range(30)]
    scores = [log_posterior(list(one), products, prior, samples) for one in [members, *near]]
    assert scores[0] == pytest.approx(max(scores))
    ridged = products[1:, 1:] + np.eye(30) / (samples * COEFFICIENT_VARIANCE)
    among = ridged[np.ix_(found.members, found.members)]
    assert_allclose(among @ found.coefficients, products[0, 1:][found.members])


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
