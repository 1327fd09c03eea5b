"""Polynomials in G = C Cᵀ: a ridge regression's hat matrix, and a diffusion."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import sparse

from genewake.propagation.operators import LANES, TILE_ROW_SECONDS, Operator, blocks
from genewake.propagation.sparse_rows import sparse_rows

# Far less than a change of the penalty by a fifth, which no ranking notices.
RIDGE_ERROR = 0.05
FEWEST_TERMS = 4
POWER_STEPS = 8
DIFFUSION_DECAY, DIFFUSION_STEPS = 0.6, 4


class GramSeries(Operator):
    """A polynomial in C Cᵀ. Unlike a solver that runs to a tolerance, it is exactly linear."""

    def __init__(
        self, adjacency: sparse.csr_array, features: sparse.csr_array, series: Chebyshev
    ) -> None:
        super().__init__(adjacency)
        self.features, self._series = features, series
        # In order of length, the rows' loops are predictable and the hubs stay in the cache.
        self._order = np.argsort(np.diff(features.indptr), kind="stable")
        self._places = np.argsort(self._order)
        by_feature = features[self._order].tocsc()
        by_feature = by_feature[:, np.argsort(np.diff(by_feature.indptr), kind="stable")]
        self._by_gene, self._by_feature = sparse_rows(by_feature.tocsr()), sparse_rows(by_feature)

    def multiply(self, columns: np.ndarray, *, rough: bool = False) -> np.ndarray:
        """Return the product with a few dense columns, in this thread."""
        parts = [self._times(columns[:, some]) for some in blocks(columns.shape[1], LANES)]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def column_seconds(self) -> float:
        """Estimate the time that :meth:`multiply` takes for each of many columns."""
        entries = self.features.nnz + 2 * self.size
        return self._series.degree() * entries * TILE_ROW_SECONDS / LANES

    def _times(self, columns: np.ndarray) -> np.ndarray:
        from genewake.propagation._lanes import as_tile, new_tile
        from genewake.propagation.regression._series import clenshaw_step

        *coefficients, last = self._series.coef.tolist()
        stretch, tile = 2 / float(self._series.domain[1]), as_tile(columns.take(self._order, 0))
        latest, earlier = new_tile(self.size), new_tile(self.size)
        between = new_tile(self.features.shape[1])
        np.multiply(tile, last, out=latest)
        for order, coefficient in reversed(list(enumerate(coefficients))):
            twice = 2.0 if order else 1.0
            factors = twice * stretch, twice, coefficient
            clenshaw_step(self._by_gene, self._by_feature, factors, tile, latest, earlier, between)
            latest, earlier = earlier, latest
        return latest.take(self._places, 0)[:, : columns.shape[1]]


def ridge_series(features: sparse.csr_array, penalty: float) -> Chebyshev:
    """Return g / (g + `penalty`) to a relative `RIDGE_ERROR`, on the eigenvalues g of C Cᵀ."""
    bound = _largest_eigenvalue(features)
    terms = math.acosh(1 / RIDGE_ERROR) / math.acosh(1 + 2 * penalty / bound)
    error = Chebyshev.basis(max(math.ceil(terms), FEWEST_TERMS), domain=[0, bound])
    return Chebyshev.interpolate(
        lambda g: g / (g + penalty) * (1 - error(g) / error(-penalty)), error.degree(), [0, bound]
    )


def diffusion_series() -> Chebyshev:
    """Return the sum of a few steps of falling weight, for eigenvalues up to 1."""
    weights = DIFFUSION_DECAY ** np.arange(1, DIFFUSION_STEPS + 1)
    return Polynomial([0, *weights]).convert(kind=Chebyshev, domain=[0, 1])


def _largest_eigenvalue(features: sparse.csr_array) -> float:
    """Bound it from above by Collatz and Wielandt's ratio, which the power method tightens."""
    vector = np.ones(features.shape[0])
    for _ in range(POWER_STEPS):
        previous, vector = vector, features @ (features.T @ vector)
    return float(np.divide(vector, previous, out=np.ones_like(vector), where=previous > 0).max())
