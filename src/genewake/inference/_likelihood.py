"""What both models share: the evidence for one gene's regression on others."""

import math

import numpy as np
from scipy.special import gammaln

from genewake.inference._graph import Graph
from genewake.inference._struct import Struct
from genewake.inference.scatter import Scatter


class Likelihood(Struct):
    """The inverse Wishart marginal likelihood, through the matrix S + τI.

    A model adds these methods. Each gain is a change in the log likelihood, or minus infinity for
    a move that is seen at once to be impossible.

    - ``birth_gain(i, j)``, ``death_gain(edge)``, ``rewire_gain(stub, k)``
    - ``can_link(i, j)``: the costly part of the test, left until a move has passed its draw
    - ``linking(i, j)``, ``unlinking(edge)``: called just before the graph changes
    - ``rescore()``: the log likelihood afresh, at the current τ
    """

    graph: Graph
    freedom: float
    delta: float
    tau: float
    log_tau: float
    #: The log likelihood, kept up by adding the gains.
    score: float
    #: The rows of S, or, if `samples` is not 0, the genes' values from which to compute it.
    table: np.ndarray
    samples: int
    #: The gamma functions in the evidence for a regression, by its number of predictors.
    gammas: np.ndarray

    def __init__(self, graph: Graph, scatter: Scatter, delta: float, tau: float) -> None:
        self.graph = graph
        self.freedom, self.delta = scatter.freedom, delta
        self.tau, self.log_tau = tau, math.log(tau)
        self.table = scatter.values if scatter.matrix is None else scatter.matrix
        self.samples = scatter.values.shape[1] if scatter.matrix is None else 0
        shape = (delta + np.arange(graph.size + 1)) / 2
        self.gammas = gammaln(shape + scatter.freedom / 2) - gammaln(shape)

    def product(self, i: int, j: int) -> float:
        """Return the entry of S for two different genes."""
        samples = self.samples
        if samples == 0:
            return self.table[i * self.graph.size + j]
        total = 0.0
        for sample in range(samples):
            total += self.table[i * samples + sample] * self.table[j * samples + sample]
        return total

    def pair_gain(self, given: int, variances: float, covariance: float) -> float:
        """Return the log Bayes factor for a link between two genes, given so many others.

        `variances` is the product of the two residual sums of squares.
        """
        unexplained = 1 - covariance * covariance / variances
        return (
            self.log_tau
            + (self.gammas[given + 1] - self.gammas[given])
            - 0.5 * math.log(variances)
            - 0.5 * (self.delta + self.freedom + given + 1) * math.log(unexplained)
        )

    def evidence(self, given: int, log_determinant: float, residual: float) -> float:
        """Return the log density of a gene, given so many others with this determinant."""
        return (
            self.gammas[given]
            - 0.5 * self.freedom * math.log(math.pi)
            + (0.5 * self.delta + given) * self.log_tau
            - 0.5 * log_determinant
            - 0.5 * (self.delta + self.freedom + given) * math.log(residual)
        )
