import numpy as np
import pytest
from numpy.testing import assert_allclose

import genewake as gw
from genewake.inference.ridge import fit_laws, sphere
from genewake.inference.scatter import Scatter
from tests.inference import exact
from tests.inference.sampling import rough_infer


def centered(samples, genes):
    values = np.random.default_rng(genes).normal(size=(samples, genes)).cumsum(axis=1)
    return values - values.mean(axis=0)


@pytest.mark.parametrize("shape", [(12, 30), (30, 12), (12, 12)])
def test_sphered_samples_give_the_ridge_correlations(shape):
    values = centered(*shape)
    expected = exact.ridge_correlations(np.corrcoef(values.T), len(values), 0.7)
    assert_allclose(Scatter.of(sphere(values, 0.7), 1).matrix, expected, atol=1e-10)


def test_sphering_keeps_the_graph():
    values = centered(200, 8)
    scores, sphered = values / np.linalg.norm(values, axis=0), sphere(values, 2.0)
    expected = np.eye(8) + 2 * np.linalg.inv(scores.T @ scores)
    assert_allclose(np.linalg.inv(sphered.T @ sphered), expected, atol=1e-8)


def test_the_laws_are_recovered_from_their_mixture():
    rng, shape = np.random.default_rng(0), (400, 400)
    z = 0.07 * np.where(
        rng.random(shape) < 0.02, 6 * rng.standard_t(2, shape), rng.standard_t(9, shape)
    )
    pairs = np.triu(np.tanh(z), 1)
    scatter = Scatter(np.empty((400, 0)), pairs + pairs.T + np.eye(400), 1)
    laws, share = fit_laws(scatter, vars(gw.models.Ridge()))
    assert_allclose((*laws, share), (0.07, 9, 6, 0.02), rtol=0.2)
    assert fit_laws(scatter, vars(gw.models.Ridge(tail=3.21)))[0].tail == 3.21


def test_entries_of_the_scatter_on_demand():
    values, first, second = centered(9, 6).T, np.array([0, 4, 4]), np.array([5, 1, 2])
    expected = (values @ values.T)[first, second]
    assert_allclose(Scatter(values, None, 8).entries(first, second), expected)


def test_copies_and_few_samples_give_finite_probabilities():
    values = centered(4, 40)
    values[:, 1] = values[:, 0]
    found = rough_infer(values, model=gw.models.Ridge(), steps=50_000)
    assert np.isfinite(found.edges[["probability", "partial_correlation"]]).all(axis=None)
    assert np.isfinite(found.traces["log_likelihood"]).all()
