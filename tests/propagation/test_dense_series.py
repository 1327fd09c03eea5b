import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import genewake as gw
from genewake.propagation.solvers import polynomial
from genewake.propagation.solvers.dense_series import dense_series
from tests.propagation import dense


@pytest.mark.parametrize("terms", [1, 2, 3, 6, 9, 16, 17, 120])
def test_the_regrouped_series_is_the_series(terms):
    rng = np.random.default_rng(terms)
    vectors, values = np.linalg.qr(rng.normal(size=(150, 150)))[0], rng.uniform(-1, 1, 150)
    coefficients = rng.normal(size=terms)
    expected = vectors * np.polynomial.chebyshev.chebval(values, coefficients) @ vectors.T
    assert_allclose(dense_series(vectors * values @ vectors.T, coefficients), expected, atol=1e-10)


@pytest.mark.parametrize("kernel", ["heat", "heat(normalized=false)", "p_step", "inverse_cosine"])
def test_a_dense_network_with_a_tail_scores_alike_with_and_without_the_matrix(kernel, monkeypatch):
    rng = np.random.default_rng(0)
    first, second = np.nonzero(np.triu(rng.random((130, 130)) < 0.6, 1))
    network = dense.network_of(140, [*first, *range(129, 139)], [*second, *range(130, 140)])
    labels = pd.Series(rng.random(100) < 0.2, network.genes[:100], dtype=float)
    formed = []
    monkeypatch.setattr(
        polynomial, "dense_series", lambda *given: formed.append(1) or dense_series(*given)
    )

    def scores():
        # Ranks tell ties by ten digits, which the routes do not share. The rows' order is compared.
        table = gw.rank(network, labels, method="z", kernel=kernel, permutations=200).table()
        return table.drop(columns="rank")

    whole = scores()
    monkeypatch.setattr(polynomial, "LEAST_DENSITY", 2)
    pd.testing.assert_frame_equal(whole, scores(), rtol=1e-6, atol=0)
    assert formed == [1]
