"""Which genes to eliminate one by one, in what order, and which to leave as a dense core."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from genewake.propagation.solvers._ordering import NONE, Buckets, Cliques, Edges, eliminate_genes
from genewake.propagation.sparse_rows import sparse_rows

# Eliminating a gene of degree d costs about d² scattered operations, and keeping it in a core of
# c genes about c² dense ones. They take the same time near this value of d / c.
CORE_SHARE = 0.2
MAX_DEGREE = 1000


@dataclass(frozen=True, eq=False)
class Ordering:
    """An order of the genes, and the pattern of the factor that follows from it.

    Attributes
    ----------
    genes : numpy.ndarray
        The gene at each position: first those that are eliminated, then the core.
    pattern : scipy.sparse.csr_array
        A row for each position, which lists the later positions that its column holds.
    eliminated : int
        The number of positions before the core.
    """

    genes: np.ndarray
    pattern: sparse.csr_array
    eliminated: int

    @property
    def core_size(self) -> int:
        """The number of genes in the core."""
        return len(self.genes) - self.eliminated


def minimum_degree(adjacency: sparse.csr_array) -> Ordering:
    """Eliminate the gene of least degree, until what is left is better treated as dense."""
    size = adjacency.shape[0]
    buckets = Buckets(*(np.full(size, NONE) for _ in Buckets._fields))
    capacity = adjacency.nnz + 2 * size
    cliques = Cliques(
        starts=np.zeros(size + 1, np.uint32),
        members=np.empty(capacity, np.uint32),
        owner=np.empty(capacity, np.int32),
        earlier_entry=np.empty(capacity, np.int32),
        last_entry=np.full(size, NONE),
        absorbed=np.zeros(size, bool),
    )
    order = np.empty(size, np.int64)
    graph, done = sparse_rows(adjacency), 0
    edges = Edges(graph.starts, graph.starts[1:].copy(), graph.indices.copy())
    while True:
        done, finished = eliminate_genes(
            edges, buckets, cliques, order, np.zeros(size, np.int64), done, CORE_SHARE, MAX_DEGREE
        )
        if finished:
            break
        capacity *= 2
        cliques = cliques._replace(
            members=np.resize(cliques.members, capacity),
            owner=np.resize(cliques.owner, capacity),
            earlier_entry=np.resize(cliques.earlier_entry, capacity),
        )

    order[done:] = np.setdiff1d(np.arange(size), order[:done], assume_unique=True)
    starts = cliques.starts.astype(np.int32)
    starts[done:] = starts[done]
    positions = np.argsort(order).astype(np.int32)[cliques.members[: starts[done]]]
    pattern = sparse.csr_array((np.ones(len(positions), bool), positions, starts), (size, size))
    # Two transposes sort the indices in linear time.
    return Ordering(order, pattern.tocsc().tocsr(), done)
