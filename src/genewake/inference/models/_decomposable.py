"""The hyper-inverse Wishart likelihood of a decomposable graph, with no junction tree."""

import math

import numpy as np
from scipy.special import gammaln

from genewake.inference._graph import MutableGraph
from genewake.inference._struct import inlined
from genewake.inference.models._forest import Forest
from genewake.inference.models._likelihood import Likelihood
from genewake.inference.scatter import Scatter

# Bounds the scratch matrix. A clique this large would have 130,000 edges.
LARGEST_CLIQUE = 512


class DecomposableLikelihood(Likelihood):
    """Scores an edge given the common neighbors of its genes."""

    delta: float
    #: The gamma functions in a gene's density given others, by their number.
    gammas: np.ndarray
    #: For an edge in no triangle, the commonest case: the terms of its gain, and 1 / (n + τ).
    lone_gain: float
    lone_exponent: float
    per_own: float
    #: The genes in hand, and the Cholesky factor of their part of S + τI, row after row.
    members: np.ndarray
    factor: np.ndarray
    forest: Forest
    #: Searches mark a gene with a number that no earlier search used.
    marks: np.ndarray
    mark: int
    queue: np.ndarray
    #: Stacks of genes by their number of visited neighbors, for `rescore`.
    visited_neighbors: np.ndarray
    top: np.ndarray
    stacked: np.ndarray
    below: np.ndarray

    def __init__(self, graph: MutableGraph, scatter: Scatter, tau: float, delta: float) -> None:
        super().__init__(graph, scatter, tau)
        size = graph.size
        self.delta = delta
        shape = (delta + np.arange(size + 1)) / 2
        self.gammas = gammaln(shape + scatter.degrees_of_freedom / 2) - gammaln(shape)
        self.members = np.empty(size + 2, np.int64)
        self.factor = np.empty(min(size, LARGEST_CLIQUE) ** 2)
        self.forest = Forest(size)
        self.marks = np.zeros(size, np.int64)
        self.queue = np.empty(size, np.int64)
        self.visited_neighbors = np.empty(size, np.int64)
        self.top = np.empty(size + 1, np.int64)
        self.stacked = np.empty(len(graph.neighbors), np.int64)
        self.below = np.empty(len(graph.neighbors), np.int64)

    @inlined
    def birth_gain(self, i: int, j: int) -> float:
        return self._gain(i, j, self._gather_shared(i, j, i))

    @inlined
    def death_gain(self, edge: int) -> float:
        i, j = self.graph.gene_of[2 * edge], self.graph.gene_of[2 * edge + 1]
        shared = self._gather_shared(i, j, i)
        if shared > 1 and not self._complete(shared):
            return -math.inf
        return -self._gain(i, j, shared)

    def rewire_gain(self, stub: int, k: int) -> float:
        i, j = self.graph.gene_of[stub], self.graph.gene_of[stub ^ 1]
        loss = self.death_gain(stub >> 1)
        return loss if loss == -math.inf else loss + self._gain(i, k, self._gather_shared(i, k, j))

    def can_link(self, i: int, j: int) -> bool:
        """Whether the common neighbors separate the two genes."""
        shared = self._gather_shared(i, j, i)
        if shared == 0:
            return not self.forest.connected(i, j)
        graph = self.graph
        self.mark += 1
        for a in range(shared):
            self.marks[self.members[a]] = self.mark
        # A shortest way around would close a cycle with any common neighbor, and the chords of
        # that cycle could only end there. So the way lies among that gene's neighbors.
        pivot = self.members[0]
        if graph.degree[i] > graph.degree[j]:
            i, j = j, i
        self.queue[0], self.marks[i] = i, self.mark
        head, tail = 0, 1
        while head < tail:
            gene = self.queue[head]
            head += 1
            for place in range(graph.degree[gene]):
                other = graph.neighbor(gene, place)
                if self.marks[other] != self.mark and graph.linked(pivot, other):
                    if graph.linked(j, other):
                        return False
                    self.queue[tail], self.marks[other] = other, self.mark
                    tail += 1
        return True

    def linking(self, i: int, j: int) -> None:
        # A decomposable graph can only gain or lose a bridge, or a side of a triangle.
        if self._gather_shared(i, j, i) == 0:
            self.forest.join(i, j)

    def unlinking(self, edge: int) -> None:
        i, j = self.graph.gene_of[2 * edge], self.graph.gene_of[2 * edge + 1]
        if self.forest.cut(i, j) and self._gather_shared(i, j, i):
            apex = self.members[0]
            self.forest.join(apex, j if self.forest.connected(apex, i) else i)

    def loading(self, i: int, j: int) -> None:
        if not self.forest.connected(i, j):
            self.forest.join(i, j)

    def rescore(self) -> float:
        """Visit the genes by maximum cardinality, so that visited neighbors are complete."""
        graph = self.graph
        self.per_own = 1 / (self.degrees_of_freedom + self.tau)
        self.lone_gain = self._pair_gain(0, self.per_own**-2, 0.0)
        self.lone_exponent = -0.5 * (self.delta + self.degrees_of_freedom + 1)
        for gene in range(graph.size):
            self.visited_neighbors[gene], self.top[gene + 1] = 0, -1
            self.stacked[gene], self.below[gene] = gene, gene - 1
        self.top[0], entries = graph.size - 1, graph.size
        total, level = 0.0, 0
        while level >= 0:
            entry = self.top[level]
            if entry < 0:
                level -= 1
                continue
            gene, self.top[level] = self.stacked[entry], self.below[entry]
            if self.visited_neighbors[gene] != level:
                continue
            self.visited_neighbors[gene], given = -1, 0
            for place in range(graph.degree[gene]):
                other = graph.neighbor(gene, place)
                raised = self.visited_neighbors[other] + 1
                if raised == 0:
                    self.members[given] = other
                    given += 1
                else:
                    self.visited_neighbors[other] = raised
                    self.stacked[entries], self.below[entries] = other, self.top[raised]
                    self.top[raised] = entries
                    entries += 1
            self.members[given] = gene
            self._factorize(given + 1)
            log_determinant = 0.0
            for a in range(given):
                log_determinant -= 2 * math.log(self.factor[a * (given + 2)])
            total += self._evidence(given, log_determinant, self.factor[given * (given + 2)] ** -2)
            level += 1
        return total

    @inlined
    def _gather_shared(self, i: int, j: int, without: int) -> int:
        """Put the common neighbors, other than `without`, in `members`, and count them."""
        graph = self.graph
        if not graph.may_share_neighbors(i, j):
            return 0
        if graph.degree[i] > graph.degree[j]:
            i, j = j, i
        shared = place = 0
        while place < graph.degree[i]:
            other = graph.neighbor(i, place)
            self.members[shared] = other
            shared += graph.linked(j, other) & (other != without)
            place += 1
        return shared

    def _complete(self, count: int) -> bool:
        for a in range(1, count):
            for b in range(a):
                if not self.graph.linked(self.members[a], self.members[b]):
                    return False
        return True

    @inlined
    def _gain(self, i: int, j: int, shared: int) -> float:
        if shared == 0:
            correlation = self.product(i, j) * self.per_own
            return self.lone_gain + self.lone_exponent * math.log(1 - correlation * correlation)
        return self._gain_given(i, j, shared)

    def _gain_given(self, i: int, j: int, shared: int) -> float:
        own = self.degrees_of_freedom + self.tau
        if shared == 1:
            with_i, with_j = self.product(i, self.members[0]), self.product(j, self.members[0])
            variances = (own - with_i * with_i / own) * (own - with_j * with_j / own)
            return self._pair_gain(1, variances, self.product(i, j) - with_i * with_j / own)
        width = shared + 2
        if width > LARGEST_CLIQUE:
            return -math.inf
        self.members[shared], self.members[shared + 1] = i, j
        self._factorize(width)
        last = width * width - 1
        spread_i, spread_j = 1 / self.factor[last - width - 1], 1 / self.factor[last]
        along = self.factor[last - 1]
        variances = spread_i * spread_i * (spread_j * spread_j + along * along)
        return self._pair_gain(shared, variances, spread_i * along)

    def _pair_gain(self, given: int, variances: float, covariance: float) -> float:
        """Return the log Bayes factor for a link between two genes, given so many others.

        `variances` is the product of the two residual sums of squares.
        """
        unexplained = 1 - covariance * covariance / variances
        return (
            self.log_tau
            + (self.gammas[given + 1] - self.gammas[given])
            - 0.5 * math.log(variances)
            - 0.5 * (self.delta + self.degrees_of_freedom + given + 1) * math.log(unexplained)
        )

    def _evidence(self, given: int, log_determinant: float, residual: float) -> float:
        """Return the log density of a gene, given so many others with this determinant."""
        return (
            self.gammas[given]
            - 0.5 * self.degrees_of_freedom * math.log(math.pi)
            + (0.5 * self.delta + given) * self.log_tau
            - 0.5 * log_determinant
            - 0.5 * (self.delta + self.degrees_of_freedom + given) * math.log(residual)
        )

    def _factorize(self, width: int) -> None:
        """Factor the first `width` members. The diagonal holds reciprocals."""
        factor = self.factor
        for a in range(width):
            remainder = self.degrees_of_freedom + self.tau
            for b in range(a):
                entry = self.product(self.members[a], self.members[b])
                c = 0
                while c < b:
                    entry -= factor[a * width + c] * factor[b * width + c]
                    c += 1
                entry *= factor[b * width + b]
                factor[a * width + b] = entry
                remainder -= entry * entry
            factor[a * width + a] = 1 / math.sqrt(remainder)
