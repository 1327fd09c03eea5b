"""The data on the principal axes of the samples, and what is left of them without the factors."""

from dataclasses import dataclass

import numpy as np

from genewake.inference.scatter import Scatter

# With more genes than this for each sample, a product is quicker to compute than to keep current.
GENES_PER_SAMPLE_WITH_A_MATRIX = 4


@dataclass(frozen=True)
class Components:
    """The genes' coordinates, on the strongest axis first. Factors' scores are on these axes too.

    Attributes
    ----------
    values : numpy.ndarray
        Genes by axes. With more dimensions than genes, the axes that hold only zeros are left out.
    matrix : numpy.ndarray or None
        The products of those rows, if they are worth keeping.
    dimensions : int
        The degrees of freedom of the samples.
    """

    values: np.ndarray
    matrix: np.ndarray | None
    dimensions: int

    @classmethod
    def of(cls, residuals: np.ndarray, dimensions: int) -> "Components":
        """Rotate centered values, given as samples by genes, and give each gene the length 1."""
        samples, genes = residuals.shape
        lengths = _lengths(residuals)
        if samples <= genes:
            scaled = residuals / lengths
            values = scaled.T @ np.linalg.eigh(scaled @ scaled.T)[1]
        else:
            variances, axes = np.linalg.eigh(residuals.T @ residuals / np.outer(lengths, lengths))
            values = axes * np.sqrt(np.maximum(variances, 0))
        values = np.ascontiguousarray(values[:, ::-1][:, :dimensions])
        kept = genes <= GENES_PER_SAMPLE_WITH_A_MATRIX * dimensions
        return cls(values, values @ values.T if kept else None, dimensions)

    @property
    def variances(self) -> np.ndarray:
        """The sum of squares on each axis."""
        return _lengths(self.values) ** 2

    def scaled(self, scales: np.ndarray) -> "Components":
        """Return the components with each gene multiplied by its scale."""
        matrix = None if self.matrix is None else self.matrix * scales * scales[:, None]
        return Components(self.values * scales[:, None], matrix, self.dimensions)

    def along(self, scores: np.ndarray) -> np.ndarray:
        """Return the genes' products with the factors' scores, which are columns."""
        return self.values @ scores[: self.values.shape[1]]

    def in_samples(self, scores: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Return scores by sample, from those by axis and the values that were rotated."""
        weights = self.values @ (scores / np.maximum(self.variances, 1e-9)[:, None])
        return residuals @ (weights / _lengths(residuals)[:, None])

    def less(self, scores: np.ndarray, loadings: np.ndarray, freedom: int) -> Scatter:
        """Return the scatter of what is left once the factors' part is subtracted."""
        if self.matrix is None:
            values = loadings @ -scores.T
            values[:, : self.values.shape[1]] += self.values
            return Scatter(values, None, freedom)
        half = loadings @ (scores.T @ scores) / 2 - self.along(scores)
        matrix = np.hstack([half, loadings]) @ np.hstack([loadings, half]).T
        matrix += self.matrix
        return Scatter(self.values[:, :0], matrix, freedom)


def _lengths(columns: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", columns, columns))
