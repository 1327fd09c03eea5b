"""Spanning forests of weighted pairs."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree


def cheapest_forest(costs: sparse.csr_array) -> sparse.csr_array:
    """Return the spanning forest of the least cost."""
    # Before SciPy 1.17.1 this routine takes no 64-bit indices.
    positions = costs.indices.astype(np.int32), costs.indptr.astype(np.int32)
    return minimum_spanning_tree(sparse.csr_array((costs.data, *positions), shape=costs.shape))
