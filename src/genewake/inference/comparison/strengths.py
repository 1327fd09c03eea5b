"""How strongly a pair of genes is tied in each group, given the same other genes in both."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from genewake.inference.comparison.fits import Residuals
from genewake.inference.partial_correlations import MOST_NEIGHBORS

#: Below 1/2, so that rivals for one edge are each given the other.
NEIGHBOR = 0.3
FREEDOM_PER_NEIGHBOR = 5
#: A way round an edge is left open if it carries a correlation of under so many standard errors.
SLIGHT = 0.5
#: No preparation is exact, so however many samples there are, a z has this error.
LEAST_ERROR = 0.02


class Strengths(NamedTuple):
    """Fisher's z of the pairs' correlations, and its variance; each as groups by pairs."""

    z: np.ndarray
    variances: np.ndarray


def strengths_of(pairs: sparse.coo_array, groups: Sequence[Residuals]) -> Strengths:
    """Correlate each pair, given genes that would separate it were there no edge."""
    found = np.empty((2, len(groups), pairs.nnz))
    for places, gene, partners, given in _separated(pairs, groups):
        for code, group in enumerate(groups):
            found[:, code, places] = _correlate(group, gene, partners, given)
    return Strengths(*found)


def _separated(
    pairs: sparse.coo_array, groups: Sequence[Residuals]
) -> Iterator[tuple[np.ndarray, int, np.ndarray, np.ndarray]]:
    """Yield the places of some pairs, their common gene, its partners, and the genes to give.

    All its neighbors would separate a gene from any other. But each that is given weakens what an
    edge shows, so only those are from which a path leads on to the partner.
    """
    lengths = _lengths(pairs, groups)
    degrees = np.diff(lengths.indptr)
    near, far = np.where(degrees[pairs.row] > degrees[pairs.col], pairs.coords[::-1], pairs.coords)
    freedom = min(group.degrees_of_freedom for group in groups)
    most = min(freedom // FREEDOM_PER_NEIGHBOR + 1, MOST_NEIGHBORS)
    longest = -math.log(SLIGHT * math.sqrt(1 / freedom + LEAST_ERROR**2))
    for gene in np.unique(near).tolist():
        own, row = np.flatnonzero(near == gene), slice(*lengths.indptr[gene : gene + 2])
        steps = lengths.data[row].copy()
        closest = np.argsort(steps, kind="stable")[:most]
        neighbors = lengths.indices[row][closest]
        # No path may lead back through the gene itself.
        lengths.data[row] = np.inf
        onward = dijkstra(lengths, indices=neighbors, limit=longest)[:, far[own]].T
        lengths.data[row] = steps
        needed = (steps[closest] + onward < longest) & (neighbors != far[own, None])
        kinds, kind_of = np.unique(needed, axis=0, return_inverse=True)
        for kind, given in enumerate(kinds):
            places = own[kind_of.ravel() == kind]
            yield places, gene, far[places], neighbors[given]


def _lengths(pairs: sparse.coo_array, groups: Sequence[Residuals]) -> sparse.csr_array:
    """Return either group's edges, with lengths that add up as their correlations multiply."""
    # SciPy's searches take only 32-bit indices before 1.17.
    ends = np.array(pairs.coords, np.int32)[:, pairs.data >= NEIGHBOR]
    sizes = [
        max(abs(group.values[first] @ group.values[second]) for group in groups)
        for first, second in ends.T
    ]
    lengths = -np.log(np.clip(sizes, 1e-3, 0.999))
    return sparse.csr_array((np.tile(lengths, 2), np.hstack([ends, ends[::-1]])), pairs.shape)


def _correlate(
    group: Residuals, gene: int, partners: np.ndarray, given: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return Fisher's z and its variance, which is wider if a few samples make the correlation."""
    rows, regressors = group.values[np.append(gene, partners)], group.values[given]
    products = regressors @ regressors.T + 1e-8 * np.eye(len(given))
    rows = _of_length_one(rows - np.linalg.solve(products, regressors @ rows.T).T @ regressors)
    own, others = rows[0], rows[1:]
    correlations = np.clip(others @ own, -0.99, 0.99)
    influences = own * others - correlations[:, None] * (own**2 + others**2) / 2
    widening = len(own) * np.sum(influences**2, axis=1) / (1 - correlations**2) ** 2
    freedom = max(group.information * (group.degrees_of_freedom - len(given)) - 2, 1)
    # Where a few genes are a factor, as those of the Y chromosome are for sex, a fit may as well
    # take it for any one of them, and what it leaves of that one says little.
    leverages = np.maximum(group.leverages[gene], group.leverages[partners])
    errors = LEAST_ERROR**2 + (leverages / (1 - leverages)) ** 6
    return np.arctanh(correlations), np.maximum(widening, 1) / freedom + errors


def _of_length_one(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)
