"""Each pair judged alone, by how far its sphered correlation stands out from the background."""

import math

from genewake.inference._graph import Graph
from genewake.inference._likelihood import Likelihood
from genewake.inference._struct import inlined
from genewake.inference.ridge import EDGE_TAIL, LARGEST_CORRELATION, Laws
from genewake.inference.scatter import Scatter


class RidgeLikelihood(Likelihood):
    """The score is the sum of the edges' log Bayes factors, and so 0 for the empty graph."""

    gain_at_zero: float
    tail: float
    #: What multiplies z² in the background's law, and in that of an edge.
    per_square: float
    per_edge_square: float

    def __init__(self, graph: Graph, scatter: Scatter, tau: float, laws: Laws) -> None:
        super().__init__(graph, scatter, tau)
        background, edge = laws.log_densities(0.0)
        self.gain_at_zero, self.tail = float(edge - background), laws.tail
        self.per_square = 1 / (laws.tail * laws.spread**2)
        self.per_edge_square = 1 / (EDGE_TAIL * (laws.spread * laws.contrast) ** 2)

    @inlined
    def birth_gain(self, i: int, j: int) -> float:
        strength = min(abs(self.product(i, j)) / self.freedom, LARGEST_CORRELATION)
        square = 0.25 * math.log((1 + strength) / (1 - strength)) ** 2
        rarity = (self.tail + 1) * math.log(1 + square * self.per_square)
        rarity_of_an_edge = (EDGE_TAIL + 1) * math.log(1 + square * self.per_edge_square)
        return self.gain_at_zero + 0.5 * (rarity - rarity_of_an_edge)

    @inlined
    def death_gain(self, edge: int) -> float:
        return -self.birth_gain(self.graph.gene_of[2 * edge], self.graph.gene_of[2 * edge + 1])

    def rewire_gain(self, stub: int, k: int) -> float:
        return self.birth_gain(self.graph.gene_of[stub], k) + self.death_gain(stub >> 1)

    def rescore(self) -> float:
        total = 0.0
        for edge in range(self.graph.count):
            total -= self.death_gain(edge)
        return total
