"""The pseudo-inverse of a Laplacian, through the inverse of one that is grounded."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from genewake.propagation.operators import RowSquares
from genewake.propagation.solvers._rows import subtract_within_components
from genewake.propagation.solvers.resolvent import Resolvent


class Pseudoinverse(Resolvent):
    """K = P H P, where P projects off the null vector u of each component.

    H is the inverse with the hub of each component tied to the ground, scaled by `scales` on both
    sides. Within a component K = H − u gᵀ − g uᵀ, where g = H u − (uᵀ H u) u / 2.
    """

    def __init__(
        self, adjacency: sparse.csr_array, scales: np.ndarray, *, row_sum: float | None
    ) -> None:
        size = adjacency.shape[0]
        degrees = adjacency @ np.ones(size)
        _, self._component = connected_components(adjacency, directed=False)
        self._membership = sparse.csr_array((np.ones(size), (self._component, np.arange(size))))
        by_degree = np.argsort(-degrees, kind="stable")
        hubs = by_degree[np.unique(self._component[by_degree], return_index=True)[1]]
        excess = np.zeros(size)
        excess[hubs] = np.where(degrees[hubs] > 0, degrees[hubs], 1.0)
        super().__init__(adjacency, excess, left=scales, right=scales, row_sum=row_sum)
        self._null = scales / np.sqrt(self._total(scales**2))
        self._known_correction: np.ndarray | None = None

    def multiply(self, columns: np.ndarray, *, rough: bool = False) -> np.ndarray:
        return self._project(super().multiply(self._project(columns), rough=rough))

    def write_rows(self, genes: np.ndarray, tile: np.ndarray) -> None:
        super().write_rows(genes, tile)
        subtract_within_components(tile, genes, self._component, self._null, self._correction)

    def row_squares(self, members: np.ndarray) -> RowSquares:
        diagonal, squares, _ = super().row_squares(members)
        u, g = self._null, self._correction
        h_g, h_u = super().multiply(np.column_stack([members * g, members * u])).T
        terms = [
            squares,
            -2 * u * h_g,
            -2 * g * h_u,
            u * u * self._total(members * g * g),
            2 * u * g * self._total(members * u * g),
            g * g * self._total(members * u * u),
        ]
        return RowSquares(diagonal - 2 * u * g, np.sum(terms, axis=0), np.abs(terms).sum(axis=0))

    @property
    def _correction(self) -> np.ndarray:
        if self._known_correction is None:
            image = super().multiply(self._null[:, None])[:, 0]
            self._known_correction = image - self._total(self._null * image) * self._null / 2
        return self._known_correction

    def _total(self, values: np.ndarray) -> np.ndarray:
        """Give each gene the sum over its component."""
        return (self._membership @ values)[self._component]

    def _project(self, columns: np.ndarray) -> np.ndarray:
        null = self._null[:, None]
        return columns - null * self._total(null * columns)
