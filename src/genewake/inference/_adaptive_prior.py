"""The configuration model, with a law of degrees that is learned."""

import math
from typing import Any

import numpy as np
from scipy.special import gammaln

from genewake.inference._prior import GraphPrior


class AdaptivePrior(GraphPrior):
    """The parameters are the isolated share, the rate, the heavy share and γ."""

    #: By degree: its probability, and the factor that a gene gains by one more edge.
    law: np.ndarray
    attraction: np.ndarray
    log_degrees: np.ndarray
    log_factorials: np.ndarray
    #: By degree: the power law for the exponent `tabulated`.
    tail: np.ndarray
    tabulated: float
    frequency: np.ndarray

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        degrees = np.arange(self.graph.size)
        self.law, self.attraction, self.tail = np.zeros((3, len(degrees)))
        self.log_degrees = np.log(np.maximum(degrees, 1))
        self.log_factorials = gammaln(degrees + 1)
        self.frequency = np.zeros_like(degrees)

    def odds(self, i: int, j: int, present: int) -> float:
        degree = self.graph.degree
        pulls = self.attraction[degree[i] - present] * self.attraction[degree[j] - present]
        return pulls / (2 * (self.graph.count - present) + 1)

    def pull(self, gene: int, degree: int) -> float:
        return self.attraction[degree]

    def log_probability(self) -> float:
        size, edges = self.graph.size, self.graph.count
        isolated, rate, heavy = self.values[0], self.values[1], self.values[2]
        if self.tabulated != self.values[3]:
            self._tabulate_tail(self.values[3])
        self.law[0], poisson = isolated, math.exp(-rate)
        for degree in range(1, size):
            self.law[degree] = (1 - isolated) * ((1 - heavy) * poisson + heavy * self.tail[degree])
            self.attraction[degree - 1] = degree * self.law[degree] / self.law[degree - 1]
            # Arithmetic on subnormal numbers is slow.
            poisson = poisson * rate / degree if poisson > 1e-200 else 0.0
        for gene in range(size):
            self.frequency[self.graph.degree[gene]] += 1
        total = math.lgamma(edges + 1.0) + edges * math.log(2.0) - math.lgamma(2 * edges + 1.0)
        for degree in range(size):
            if self.frequency[degree]:
                each = math.log(self.law[degree]) + self.log_factorials[degree]
                total += self.frequency[degree] * each
                self.frequency[degree] = 0
        return total

    def _tabulate_tail(self, gamma: float) -> None:
        self.tabulated, total = gamma, 0.0
        for degree in range(1, self.graph.size):
            self.tail[degree] = math.exp(-gamma * self.log_degrees[degree])
            total += self.tail[degree]
        for degree in range(1, self.graph.size):
            self.tail[degree] /= total
