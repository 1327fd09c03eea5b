"""Paths through a network: its spanning forest, and how far apart its genes lie."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from genewake.core.errors import InputError
from genewake.core.network import Network
from genewake.io import as_network

_SOURCES_AT_ONCE = 256


def average_path_length(network: Any) -> float:
    """Return the mean number of edges on a shortest path, over the pairs that a path joins.

    Examples
    --------
    >>> from genewake.simulation import star_tree
    >>> average_path_length(star_tree(100))
    1.98
    """
    network = as_network(network)
    if network.adjacency.nnz == 0:
        msg = "The network has no edge, and so no path to measure."
        raise InputError(msg)
    order, parents = spanning_forest(network)
    component = csgraph.connected_components(network.adjacency, directed=False)[1]
    sizes = np.bincount(component)
    if is_forest(network, parents):
        # An edge lies on the path of each pair that it separates.
        below = np.ones(len(order))
        for gene in order[parents[order] >= 0][::-1]:
            below[parents[gene]] += below[gene]
        total = 2 * below @ (sizes[component] - below)
    else:
        total = 0.0
        for start in range(0, len(order), _SOURCES_AT_ONCE):
            sources = order[start : start + _SOURCES_AT_ONCE]
            lengths = csgraph.dijkstra(network.adjacency, unweighted=True, indices=sources)
            total += lengths[np.isfinite(lengths)].sum()
    return float(total / (sizes @ (sizes - 1)))


def spanning_forest(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """Search breadth first from the largest hub of each component.

    Returns the genes in the order of their visit, and each gene's parent, or -1 for a root.
    """
    count = len(network.genes)
    component = csgraph.connected_components(network.adjacency, directed=False)[1]
    by_degree = np.argsort(-np.diff(network.adjacency.indptr), kind="stable")
    roots = by_degree[np.unique(component[by_degree], return_index=True)[1]]
    # One more gene, linked to every root, lets a single search cover all components.
    edges = network.adjacency.tocoo()
    ends = np.append(edges.row, np.full(len(roots), count)), np.append(edges.col, roots)
    joined = sparse.csr_matrix((np.ones(len(ends[0])), ends), shape=(count + 1, count + 1))
    order, parents = csgraph.breadth_first_order(joined, count)
    parents[roots] = -1
    return order[1:], parents[:count]


def is_forest(network: Network, parents: np.ndarray) -> bool:
    """Tell whether the spanning forest with these `parents` holds every edge."""
    return network.adjacency.nnz == 2 * np.count_nonzero(parents >= 0)
