"""Spanning forests of weighted pairs."""

from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from genewake.core.network import with_narrow_indices


def cheapest_forest(costs: sparse.csr_array) -> sparse.csr_array:
    """Return the spanning forest of the least cost."""
    return minimum_spanning_tree(with_narrow_indices(costs))
