"""Search for groups of genes, and repeat the same search where there is nothing to find."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from genewake.core.tasks import run_tasks
from genewake.interpretation._communities import Rows, communities, induced, weight_within
from genewake.interpretation.lists import FEWEST_GENES, GeneList
from genewake.interpretation.proximity import typical_weight
from genewake.propagation.nulls.draws import TIE
from genewake.propagation.operators import blocks

SEARCHES_A_TASK = 50
# Edges trade their ends within so many classes of weight, so that each gene keeps its total.
WEIGHT_CLASSES = 10


class Groups(NamedTuple):
    """What a search found: each gene's group or -1, and each group's score, which is 0 for none."""

    group_of: np.ndarray
    scores: np.ndarray


class TestedGroups(NamedTuple):
    """The genes of each group, best first, and how often chance does as well."""

    members: list[np.ndarray]
    scores: np.ndarray
    p_values: np.ndarray
    fdr: np.ndarray


class ListSearch:
    """Finds the parts of a list whose genes have more affinity than random genes have.

    Genes are grouped where their mean affinity is n^(1/8) times the network's. Each then adds to
    its group's score the logarithm of its affinity to the group, over that to a whole random
    list. So a few genes of a large complex, which any long list holds, score nothing.
    """

    def __init__(self, affinity: sparse.csr_array, gene_list: GeneList) -> None:
        size = affinity.shape[0]
        self._list, self._graph = gene_list, _rows(affinity)
        self._resolution = size**0.125 * affinity.data.sum(dtype=float) / size**2
        # One link's worth on both sides of the ratio, so that a single link proves little.
        self._link = typical_weight(affinity.data)
        self._expected = affinity @ gene_list.chances.astype(affinity.dtype) + self._link

    def groups(self, genes: np.ndarray) -> Groups:
        """Search among `genes`."""
        graph = induced(self._graph, genes)
        group_of = communities(graph, np.ones(len(genes)), self._resolution)
        evidence = np.log((weight_within(graph, group_of) + self._link) / self._expected[genes])
        return _groups(group_of, evidence > 0, np.bincount(group_of, np.maximum(evidence, 0)))

    def null_scores(self, numbers: slice) -> list[np.ndarray]:
        """Return the scores that the search finds in some random lists."""
        return [self.groups(genes).scores for genes in self._list.random_lists(numbers)]


class NetworkSearch:
    """Finds a network's own communities, by modularity.

    A group's score is the Poisson log likelihood ratio of the weight within it, in typical edges,
    against that expected from its genes' totals.
    """

    def __init__(self, adjacency: sparse.csr_array, seed: int) -> None:
        self._edges, self._seed = sparse.triu(adjacency, format="coo"), seed
        self._link = typical_weight(adjacency.data)

    def groups(self, adjacency: sparse.csr_array) -> Groups:
        """Search a network."""
        graph, totals = _rows(adjacency), adjacency.sum(axis=1)
        whole = totals.sum() or 1.0
        group_of = communities(graph, totals, 1 / whole)
        within = weight_within(graph, group_of)
        found, expected = np.bincount(group_of, within), np.bincount(group_of, totals) ** 2 / whole
        scores = special.kl_div(np.maximum(found, expected), expected) / (2 * self._link)
        return _groups(group_of, within >= self._link / 2, scores)

    def null_scores(self, numbers: slice) -> list[np.ndarray]:
        """Return the scores that the search finds in some rewired networks."""
        return [self.groups(self.rewired(at)).scores for at in range(numbers.start, numbers.stop)]

    def rewired(self, number: int) -> sparse.csr_array:
        """Return a network in which edges of like weight have traded their ends."""
        edges, rng = self._edges, np.random.default_rng([self._seed, number])
        order = np.argsort(edges.data, kind="stable")
        classes = (
            np.searchsorted(edges.data[order], edges.data) * WEIGHT_CLASSES // max(edges.nnz, 1)
        )
        ends = np.array([edges.row, edges.col])
        for level in np.unique(classes):
            own = classes == level
            ends[:, own] = rng.permutation(ends[:, own].ravel()).reshape(2, -1)
        apart = ends[0] != ends[1]
        half = sparse.csr_array((edges.data[apart], tuple(ends[:, apart])), shape=edges.shape)
        return half + half.T


def tested(
    genes: np.ndarray,
    found: Groups,
    null_scores: Callable[[slice], list[np.ndarray]],
    searches: int,
    executor: Executor | None,
) -> TestedGroups:
    """Compare the groups among `genes` with those of so many `searches` in vain.

    A p-value is the chance that a search finds any group as good. An FDR is the number of such
    groups that a search finds, over the number found here. It is never below the p-value, so that
    a weak group cannot pass in the company of strong ones.
    """
    order = np.argsort(-found.scores, kind="stable")[: np.count_nonzero(found.scores)]
    scores = found.scores[order]
    tasks = list(blocks(searches if len(order) else 0, SEARCHES_A_TASK))
    count = partial(_as_good, null_scores, scores)
    counts = run_tasks(count, tasks, executor=executor, description="Searching by chance")
    lists, groups = (sum(counts, np.zeros((2, len(scores)))) + 1) / (searches + 1)
    rates = groups / np.searchsorted(-scores, -scores, side="right")
    fdr = np.clip(np.minimum.accumulate(rates[::-1])[::-1], lists, 1)
    return TestedGroups([genes[found.group_of == group] for group in order], scores, lists, fdr)


def _as_good(
    null_scores: Callable[[slice], list[np.ndarray]], scores: np.ndarray, numbers: slice
) -> np.ndarray:
    """Count, for each score, the searches that reach it, and the groups that do."""
    reached = np.array(
        [
            len(null) - np.searchsorted(np.sort(null), scores * (1 - TIE))
            for null in null_scores(numbers)
        ]
    )
    return np.array([np.count_nonzero(reached, axis=0), reached.sum(axis=0)])


def _groups(group_of: np.ndarray, belongs: np.ndarray, scores: np.ndarray) -> Groups:
    large = np.bincount(group_of, belongs) >= FEWEST_GENES
    return Groups(np.where(belongs & large[group_of], group_of, -1), scores * large)


def _rows(matrix: sparse.csr_array) -> Rows:
    """Return the arrays in the one set of types that the search is compiled for."""
    return (
        matrix.indptr.astype(np.int64, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )
