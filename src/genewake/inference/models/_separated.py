"""A likelihood for any graph, in which a pair is scored given the genes that separate it."""

import numpy as np

from genewake.core.running.compilation import compiled
from genewake.inference._graph import MutableGraph
from genewake.inference._struct import inlined
from genewake.inference.models._wishart import WishartLikelihood
from genewake.inference.scatter import Scatter

#: A search gives up after so many edges, and takes the way to be open.
LONGEST_SEARCH = 32
#: The log prior odds of an edge that closes a cycle with no chord. With even odds, a few samples
#: would rather give each gene its own best predictors than find the hub that they share. Above so
#: many degrees of freedom, they fade as the noise of a correlation does.
CYCLE_LOG_ODDS, FEW_SAMPLES = -3.0, 10
#: The edge between a gene and its copy would take τ to any floor, and all edges share τ.
LOWEST_TAU = 0.5
NOBODY = -1


class SeparatedLikelihood(WishartLikelihood):
    """Scores a pair given those neighbors of one gene through which a path may lead to the other.

    Where the graph is decomposable with the edge and without it, these are the common neighbors,
    and the gain is exact.
    """

    #: The genes of an edge that searches do not see.
    cut_from: int
    cut_to: int
    #: The neighbors in question, at which searches stop, hold this number.
    walls: np.ndarray
    wall: int
    #: How many genes of the last separator are neighbors of both.
    common: int
    cycle_log_odds: float

    def __init__(self, graph: MutableGraph, scatter: Scatter, tau: float, delta: float) -> None:
        super().__init__(graph, scatter, tau, delta)
        self.walls = np.zeros(graph.size, np.int64)
        self.lowest_tau = LOWEST_TAU
        self.read(scatter)

    def read(self, scatter: Scatter) -> None:
        """For Python: take other sums of products."""
        self.table = scatter.values if scatter.matrix is None else scatter.matrix
        self.samples, self.squares = scatter.values.shape[1], scatter.squares
        fade = min(FEW_SAMPLES / scatter.degrees_of_freedom, 1) ** 0.5
        self.cycle_log_odds = CYCLE_LOG_ODDS * fade
        if scatter.degrees_of_freedom != self.degrees_of_freedom:
            self.count_freedom(scatter.degrees_of_freedom)

    @inlined
    def birth_gain(self, i: int, j: int) -> float:
        """Return the gain of the edge, whether or not it is there."""
        self.cut_from, self.cut_to = (i, j) if self.graph.linked(i, j) else (NOBODY, NOBODY)
        return self._separated_gain(i, j)

    @inlined
    def death_gain(self, edge: int) -> float:
        self.cut_from, self.cut_to = self.graph.gene_of[2 * edge], self.graph.gene_of[2 * edge + 1]
        return -self._separated_gain(self.cut_from, self.cut_to)

    def rewire_gain(self, stub: int, k: int) -> float:
        loss = self.death_gain(stub >> 1)
        return loss + self._separated_gain(self.graph.gene_of[stub], k)

    def rescore(self) -> float:
        return self._ordered_evidence()

    @inlined
    def settle(self) -> None:
        self.score = self.rescore()

    def _separated_gain(self, i: int, j: int) -> float:
        own, others = self._degree_left(i), self._degree_left(j)
        if own > others or (own == others and i > j):
            i, j = j, i
        given = self._gather_separator(i, j) if min(own, others) else 0
        if given == 0:
            return self._pair_gain(0, self._own(i) * self._own(j), self.product(i, j))
        return self._gain_given(i, j, given) + self.cycle_log_odds * (given > self.common)

    @inlined
    def _degree_left(self, gene: int) -> int:
        return self.graph.degree[gene] - (gene == self.cut_from) - (gene == self.cut_to)

    @inlined
    def _is_cut(self, gene: int, other: int) -> bool:
        return gene + other == self.cut_from + self.cut_to and (
            gene == self.cut_from or gene == self.cut_to
        )

    def _gather_separator(self, i: int, j: int) -> int:
        """Put in `members` the neighbors of i that a path from j may reach first; count them."""
        graph = self.graph
        self.wall += 1
        self.walls[i] = self.wall
        count = common = 0
        for place in range(graph.degree[i]):
            other = graph.neighbor(i, place)
            if not self._is_cut(i, other):
                self.members[count], self.walls[other] = other, self.wall
                count += 1
                common += graph.linked(j, other) and not self._is_cut(j, other)
        self.common = common
        if common == count:
            return count
        enclosed, given = self._enclosed(j, NOBODY), 0
        for place in range(count):
            other = self.members[given] = self.members[place]
            given += self.marks[other] == self.mark if enclosed else not self._enclosed(other, j)
        return given

    def _enclosed(self, start: int, goal: int) -> bool:
        """Whether a search from `start` ends at the walls, short of `goal`. It leaves marks."""
        graph = self.graph
        self.mark += 1
        self.queue[0], self.marks[start] = start, self.mark
        head, tail, work = 0, 1, self._degree_left(start)
        while head < tail and work <= LONGEST_SEARCH:
            gene = self.queue[head]
            head += 1
            for place in range(graph.degree[gene]):
                other = graph.neighbor(gene, place)
                if self.marks[other] != self.mark and not self._is_cut(gene, other):
                    if other == goal:
                        return False
                    self.marks[other] = self.mark
                    if self.walls[other] != self.wall:
                        self.queue[tail] = other
                        tail += 1
                        work += self._degree_left(other)
        return work <= LONGEST_SEARCH

    def _solve_back(self, given: int, vector: np.ndarray, first: int) -> None:
        """Multiply a stretch of `vector` by the inverse transpose of the neighbors' factor."""
        width = given + 1
        for a in range(given - 1, -1, -1):
            entry = vector[first + a]
            for b in range(a + 1, given):
                entry -= self.factor[b * width + a] * vector[first + b]
            vector[first + a] = entry * self.factor[a * width + a]


@compiled
def regress_genes(
    model: SeparatedLikelihood,
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    noise: np.ndarray,
    residuals: np.ndarray,
) -> None:
    """Fill a sparse row for each gene: its coefficients on its earlier neighbors, negated, and 1.

    Standard normal `noise` becomes that of the coefficients, for a residual spread of 1.
    """
    model.settle()
    for gene in range(model.graph.size):
        given, first = model._regress(gene), starts[gene]
        last = first + given
        for a in range(given + 1):
            columns[first + a] = model.members[a]
            weights[first + a] = -model.factor[given * (given + 1) + a]
        residuals[gene] = 1 / (weights[last] * weights[last])
        model._solve_back(given, weights, first)
        model._solve_back(given, noise, first)
        starts[gene + 1], weights[last], noise[last] = last + 1, 1.0, 0.0
