"""Polynomials in G = C Cᵀ: a ridge regression's hat matrix, and a diffusion."""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import sparse

from genewake.propagation.operators import LANES, TILE_ROW_SECONDS, Operator, blocks
from genewake.propagation.regression.features import giant_component
from genewake.propagation.sparse_rows import sparse_rows

# Like a change of the penalty by a twentieth, which no ranking notices.
RIDGE_ERROR = 0.05
FEWEST_TERMS = 4
DIFFUSION_DECAY, DIFFUSION_STEPS = 0.7, 4
LANCZOS_STEPS = 32
SETTLED = 1e-3
# The Lanczos method approaches the largest eigenvalue from below.
MARGIN = 1.05


class GramSeries(Operator):
    """A polynomial in C Cᵀ. Unlike a solver that runs to a tolerance, it is exactly linear.

    `apart` has eigenvectors beyond the polynomial's range, their eigenvalues and their gains. They
    are taken out of C Cᵀ, and multiplied by the gains instead.
    """

    def __init__(
        self,
        adjacency: sparse.csr_array,
        features: sparse.csr_array,
        series: Chebyshev,
        apart: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None,
    ) -> None:
        super().__init__(adjacency)
        self.features, self._series = features, series
        vectors, eigenvalues, gains = apart or (np.empty((self.size, 0)), np.empty(0), np.empty(0))
        self._vectors, self._gains = vectors, gains
        left = sparse.hstack([features, sparse.csr_array(vectors * -eigenvalues)], format="csr")
        right = sparse.hstack([features, sparse.csr_array(vectors)], format="csr").tocsc()
        self._by_gene, self._by_feature = sparse_rows(left), sparse_rows(right)

    def multiply(self, columns: np.ndarray, *, rough: bool = False) -> np.ndarray:
        """Return the product with a few dense columns, in this thread."""
        parts = [self._times(columns[:, some]) for some in blocks(columns.shape[1], LANES)]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def column_seconds(self) -> float:
        """Estimate the time that :meth:`multiply` takes for each of many columns."""
        entries = 2 * (len(self._by_gene.values) + self.size)
        return self._series.degree() * entries * TILE_ROW_SECONDS / LANES

    def _times(self, columns: np.ndarray) -> np.ndarray:
        from genewake.propagation._lanes import new_tile
        from genewake.propagation.regression._series import clenshaw_step

        size, count = columns.shape
        # One large block gets huge pages, and so far fewer page faults than four small ones.
        block = new_tile(3 * size + len(self._by_feature.starts) - 1)
        tile, latest, earlier, between = np.split(block, [size, 2 * size, 3 * size])
        *coefficients, last = self._series.coef.tolist()
        tile[:, :count], stretch = columns, 2 / float(self._series.domain[1])
        np.multiply(tile, last, out=latest)
        for order, coefficient in reversed(list(enumerate(coefficients))):
            twice = 2.0 if order else 1.0
            factors = twice * stretch, twice, coefficient
            clenshaw_step(self._by_gene, self._by_feature, factors, tile, latest, earlier, between)
            latest, earlier = earlier, latest
        if len(self._gains):
            along = self._gains[:, None] * (self._vectors.T @ tile)
            latest += np.matmul(self._vectors, along, out=earlier)
        return latest[:, :count]


def hat_matrix(
    adjacency: sparse.csr_array, features: sparse.csr_array, penalty: float
) -> GramSeries:
    """Return G (G + `penalty` I)⁻¹, with each eigenvalue right to a relative `RIDGE_ERROR`.

    The terms needed grow as the root of G's largest eigenvalue. Hubs and large complexes give it a
    few far above the rest, so as many of those are treated apart as saves time.
    """
    transposed = features.T
    values, vectors = _outlying_eigenpairs(features, penalty)
    rest = _lanczos(
        lambda x: features @ (transposed @ x) - vectors @ (values * (x @ vectors)),
        np.random.default_rng(0).random(len(vectors)) - 0.5,
    )
    bound = MARGIN * max(rest[0][0], 1)
    error = Chebyshev.basis(_terms_needed(bound, penalty), domain=[0, bound])
    series = Chebyshev.interpolate(
        lambda g: g / (g + penalty) * (1 - error(g) / error(-penalty)), error.degree(), [0, bound]
    )
    return GramSeries(adjacency, features, series, (vectors, values, values / (values + penalty)))


def diffusion(adjacency: sparse.csr_array, features: sparse.csr_array) -> GramSeries:
    """Return the sum of a few powers of falling weight, for a G with no eigenvalue above 1."""
    weights = DIFFUSION_DECAY ** np.arange(1, DIFFUSION_STEPS + 1)
    series = Polynomial([0, *weights]).convert(kind=Chebyshev, domain=[0, 1])
    return GramSeries(adjacency, features, series)


def _terms_needed(largest_eigenvalue: float, penalty: float) -> int:
    needed = math.acosh(1 / RIDGE_ERROR) / math.acosh(1 + 2 * penalty / max(largest_eigenvalue, 1))
    return max(math.ceil(needed), FEWEST_TERMS)


def _outlying_eigenpairs(
    features: sparse.csr_array, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvalues and vectors of C Cᵀ that are quicker to treat apart.

    They are approximate, so one that spanned components would carry labels between them. From
    equal entries on one component come only vectors that treat alike the genes that lie alike.
    """
    start, transposed = giant_component(features) * 1.0, features.T
    if not start.any():
        return np.empty(0), np.empty((len(start), 0))
    values, vectors, errors = _lanczos(lambda x: features @ (transposed @ x), start)
    settled = np.cumprod(errors < SETTLED * values).sum()
    costs = [
        _terms_needed(value, penalty) * (features.nnz + (2 + count / 2) * len(start))
        for count, value in enumerate(values[: settled + 1])
    ]
    return values[: np.argmin(costs)], vectors[:, : np.argmin(costs)].copy()


def _lanczos(
    times: Callable[[np.ndarray], np.ndarray], start: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return approximate eigenvalues, largest first, with their vectors and residuals.

    ARPACK would restart at random where a symmetric network leaves it no new direction.
    """
    basis, projected = np.empty((LANCZOS_STEPS, len(start))), np.zeros((LANCZOS_STEPS,) * 2)
    vector, length = start, np.linalg.norm(start)
    for count in range(1, LANCZOS_STEPS + 1):
        basis[count - 1] = vector / length
        vector = times(basis[count - 1])
        projected[count - 1, :count] = basis[:count] @ vector
        vector -= projected[count - 1, :count] @ basis[:count]
        vector -= (basis[:count] @ vector) @ basis[:count]
        if (length := np.linalg.norm(vector)) < 1e-6:
            break
    values, mixes = np.linalg.eigh(projected[:count, :count])
    return values[::-1], (mixes.T @ basis[:count])[::-1].T, length * np.abs(mixes[-1, ::-1])
