import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from genewake.inference.regulators.selection import COEFFICIENT_VARIANCE, Regression, select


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
