import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, special, stats

from genewake.inference.comparison import states
from genewake.inference.comparison.strengths import LEAST_ERROR, Residuals, Strengths, strengths_of

LAW = states.Law(np.full(len(states.SIZES), 1 / len(states.SIZES)), 0.3, 0.2)
# The six pairs of four genes, most of them in doubt.
PAIRS = Strengths(
    np.array([[0.6, 0.55, 0.05, 0.4, 0.1, -0.3], [0.5, 0.05, 0.45, -0.35, 0.0, -0.1]]),
    np.array([[0.02] * 6, [0.03] * 6]),
)


def density(pair, signs):
    """Sum over an edge's sizes and its two signs. A group's sign is 0 where it has no edge."""
    total = 0
    for (place, weight), sign in itertools.product(enumerate(LAW.sizes), (1, -1)):
        near = states.SIZES[max(place - 3, 0) : place + 4]
        sizes, chances = (
            np.array([states.SIZES[place], *near]),
            [0.95, *[0.05 / len(near)] * len(near)],
        )
        term = weight / 2
        for group, side in enumerate((1, -1)):
            means = sign * signs[group] * sizes * np.exp(side * LAW.log_ratio / 2)
            spreads = np.sqrt(PAIRS.variances[group, pair] + (LAW.spread * means) ** 2)
            term *= stats.norm.pdf(PAIRS.z[group, pair], means, spreads) @ chances
        total += term
    return total


@pytest.fixture(scope="module")
def enumerated():
    """The posterior over all 5⁶ ways to give the pairs their states."""
    signs = [(0, 0), (1, 1), (1, 0), (0, 1), (1, -1)]
    logs = np.log([[density(pair, state) for state in signs] for pair in range(6)])
    ways = np.eye(5)[np.array(list(itertools.product(range(5), repeat=6)))]
    priors = special.gammaln(ways.sum(axis=1) + states.prior_counts(4)).sum(axis=1)
    return np.tensordot(special.softmax(np.tensordot(ways, logs) + priors), ways, 1)


def sampled(law, counts):
    densities = states.likelihoods(PAIRS, law)
    return states.state_probabilities(densities, counts, np.random.default_rng(0), 30_000)


def test_states_match_enumeration_on_four_genes(enumerated):
    assert_allclose(sampled(LAW, states.prior_counts(4)), enumerated, atol=0.02)


def test_the_same_check_rejects_a_wrong_target(enumerated):
    wrong = sampled(LAW, states.prior_counts(4) + 0.1)
    assert np.abs(wrong - enumerated).max() > 0.04


def test_the_ratio_of_strengths_is_learned():
    rng = np.random.default_rng(0)
    z = np.outer([1, 0.5], rng.uniform(0.4, 1, 300)) + rng.normal(0, 0.1, (2, 300))
    law = states.fit_law(Strengths(z, np.full(z.shape, 0.01)), states.prior_counts(300))
    assert np.exp(law.log_ratio) == pytest.approx(2, rel=0.08)


def test_strengths_are_partial_correlations_given_the_fewer_neighbors():
    values = np.random.default_rng(0).uniform(-1, 1, (5, 400)).cumsum(axis=0)
    ends = np.array([[0, 0, 0, 1, 1], [1, 2, 3, 4, 2]])
    pairs = sparse.coo_array(([1, 1, 1, 1, 0.01], tuple(ends)), (5, 5))
    found = strengths_of(pairs, [Residuals(values, values[:, :0], 400, 0.5)])
    for at, given in enumerate([[4], [], [], [], [0]]):
        rows = values[[*ends[:, at], *given]]
        inverse = np.linalg.inv(rows @ rows.T)
        expected = -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
        assert np.tanh(found.z[0, at]) == pytest.approx(expected)
    assert_allclose(found.variances - LEAST_ERROR**2, 1 / 198, rtol=0.1)
