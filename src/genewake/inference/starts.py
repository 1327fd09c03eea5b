"""Good and different places for chains to start."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from genewake.inference.chain import State
from genewake.inference.target import Target


def starting_state(
    target: Target, guesses: sparse.csr_array, chain: int, rng: np.random.Generator
) -> State:
    """Start the first chain from the empty graph, and each other from a forest of its own.

    A forest is decomposable. It joins likely pairs, ranked with noise, and has a random size.
    """
    genes = target.genes
    costs = guesses.copy()
    costs.data = rng.exponential(size=costs.nnz) / costs.data
    forest = minimum_spanning_tree(costs).tocoo()
    kept = np.argsort(forest.data)[: int(rng.uniform(0.3, 1) * forest.nnz) if chain else 0]
    edges = np.column_stack([forest.row[kept], forest.col[kept]]).astype(np.int32)
    order = np.argsort(rng.random(genes) - np.bincount(edges.ravel(), minlength=genes))
    history = np.array([order, rng.random(genes) * np.arange(genes)], np.int32)
    low, high = target.prior.ranges.T
    values = np.where(low < high, target.prior._sparse_start(genes), low)
    tau = target.model.tau or rng.uniform(1, 3)
    return State(edges, values, history, tau)
