"""The sign and the strength of each edge."""

import numpy as np
from scipy import sparse

from genewake.inference.scatter import Scatter

# Bounds the time for a hub, whose other neighbors then add little.
MOST_NEIGHBORS = 100


def partial_correlations(scatter: Scatter, pairs: sparse.coo_array, tau: float) -> np.ndarray:
    """Return each pair's partial correlation, were it added to the edges of probability over 1/2.

    The partial correlation of i and j is b σ_j / σ_i, where b is the coefficient of j in the ridge
    regression of i on its neighbors, and each σ is a gene's residual spread. Of the two genes, i is
    the one with fewer neighbors, whose regression is the better determined.
    """
    count = pairs.nnz
    ends, others = np.concatenate([pairs.row, pairs.col]), np.concatenate([pairs.col, pairs.row])
    probabilities = np.tile(pairs.data, 2)
    order = np.lexsort((-probabilities, ends))
    bounds = np.searchsorted(ends[order], np.arange(scatter.genes + 1))
    degrees = np.bincount(ends[probabilities > 0.5], minlength=scatter.genes)
    found = np.empty((3, 2 * count))
    for gene in np.flatnonzero(np.diff(bounds)).tolist():
        stubs = order[bounds[gene] : bounds[gene + 1]]
        neighbors = min(degrees[gene], MOST_NEIGHBORS)
        found[:, stubs] = _regress(scatter, gene, others[stubs], neighbors, tau)
    correlation, own_residual, partner_residual = found
    near = np.arange(count) + count * (degrees[pairs.row] > degrees[pairs.col])
    far = (near + count) % max(2 * count, 1)
    # All of its own neighbors cannot explain less of j than those of i do.
    return correlation[near] * np.sqrt(np.minimum(1, own_residual[far] / partner_residual[near]))


def _regress(
    scatter: Scatter, gene: int, partners: np.ndarray, neighbors: int, tau: float
) -> np.ndarray:
    """Relate a gene to each partner, given those of the first `neighbors` that are not it.

    Returns their correlation, and the residual of each given those neighbors and the other.
    """
    given = np.concatenate([[gene], partners[:neighbors]])
    products = scatter.between(given, np.concatenate([[gene], partners]))
    inverse = np.linalg.inv(products[:, : neighbors + 1] + tau * np.eye(neighbors + 1))
    outside = products[:, neighbors + 1 :]
    solved = inverse @ outside
    residual = scatter.degrees_of_freedom + tau - np.einsum("ij,ij->j", outside, solved)
    # The entries of the inverse for the gene and the partner, once the partner is in it.
    own = inverse[0, 0] + np.concatenate([np.zeros(neighbors), solved[0] ** 2 / residual])
    between = np.concatenate([inverse[0, 1:], -solved[0] / residual])
    partner = np.concatenate([np.diag(inverse)[1:], 1 / residual])
    return np.array([-between / np.sqrt(own * partner), 1 / own, 1 / partner])
