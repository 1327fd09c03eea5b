"""An approximate marginal likelihood, by which to compare sets of factors."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse, special

from genewake.inference.factors.fit import FactorFit

if TYPE_CHECKING:
    from genewake.inference.models._separated import SeparatedLikelihood

#: The log prior odds against one more factor, which break a near tie in favor of the graph.
COST_OF_A_FACTOR = 8.0
#: A well-knit graph of positive edges moves all its genes together, as a factor would, and its weak
#: edges cannot all be found. So a one-sided factor loses this share of what it explains, up to so
#: much log likelihood for each sample.
SHARE_DOUBTED, MOST_DOUBT = 0.3, 4.0
#: Among so many factors, a dense one pays half the price of its loadings.
MANY_FACTORS = 10
GENES_TO_COMPLETE = 400
MOST_SWEEPS = 20
SETTLED_LOG_DETERMINANT = 0.02


class Evidence(NamedTuple):
    """The log marginal likelihood in parts, so that two can be compared at one sample size."""

    per_sample: float
    edges: int
    rest: float

    def at(self, freedom: int) -> float:
        """Return it for so many degrees of freedom."""
        return freedom * self.per_sample - self.edges * (math.log(freedom) - 1) / 2 + self.rest


def evidence_of(
    fit: FactorFit, model: "SeparatedLikelihood", probabilities: sparse.csr_array
) -> Evidence:
    """Score the factors with the model's graph, which has the edges of probability over 1/2.

    By Chib's (1995) identity, the sum over all graphs is that graph's term over its own posterior
    probability, here taken pair by pair.
    """
    fitted = _log_precision(fit, model) - np.log(fit.unexplained).sum() + fit.log_volume
    edges, chances = model.graph.edges, probabilities.data
    positive = int(np.sum(fit.scatter.entries(*edges.T) > 0))
    rest = (
        _log_prior(model.graph.degree, positive)
        - np.log(np.maximum(chances, 1 - chances)).sum()
        - fit.occam @ (1 - _forgiven(fit))
        + _log_twins(fit)
        - COST_OF_A_FACTOR * fit.count
    )
    return Evidence(fitted / 2 - _doubt(fit), len(edges), rest)


def _forgiven(fit: FactorFit) -> np.ndarray:
    """Return the share of each Occam factor that is waived.

    Real factors trail off, so data with many are likely to have one more. If that is weak and on
    most genes, it costs the graph little, and the hubs that would take its place are false.
    """
    return fit.touched / len(fit.loadings) * fit.count / (fit.count + MANY_FACTORS)


def _log_twins(fit: FactorFit) -> float:
    """Count the fits that are as good: factors may trade places, and dense ones turn together."""
    shares, signals = fit.touched / len(fit.loadings), fit.signals
    circles = np.log1p(2 * np.pi * fit.degrees_of_freedom * (signals[:, None] + signals)) / 2
    return math.lgamma(fit.count + 1) + np.triu(np.outer(shares, shares) * circles, 1).sum()


def _doubt(fit: FactorFit) -> float:
    """Return the log likelihood, in each sample, that one-sided factors forfeit."""
    explained = np.log1p(fit.standard_loadings**2).sum(axis=0) / 2
    return fit.one_sidedness @ np.minimum(SHARE_DOUBTED * explained, MOST_DOUBT)


def _log_prior(degrees: np.ndarray, positive: int) -> float:
    """Return that of the adaptive prior, with the graph's own law of degrees and share of signs."""
    counts, edges = np.bincount(degrees), int(degrees.sum()) // 2
    law = special.xlogy(counts, counts / len(degrees)).sum() + special.gammaln(degrees + 1).sum()
    matchings = math.lgamma(2 * edges + 1) - math.lgamma(edges + 1) - edges * math.log(2)
    signs = edges * math.log(2) + special.betaln(positive + 1, edges - positive + 1)
    return law - matchings + max(signs, 0)


def _log_precision(fit: FactorFit, model: "SeparatedLikelihood") -> float:
    """Return the log determinant of the likeliest precision matrix on the graph.

    Regressions on earlier neighbors fall short where there are cycles, and a factor would make up
    the difference. So the first genes that are not leaves, the graph's core, are fitted in full.
    """
    root, scatter = fit.root(model), fit.scatter
    inner = (np.diff(root.indptr) > 2) | (np.bincount(root.indices) > 1)
    core = model.order[inner[model.order]][:GENES_TO_COMPLETE]
    covariance = scatter.between(core, core) + model.tau * np.eye(len(core))
    covariance /= scatter.degrees_of_freedom + model.tau
    linked = root[core][:, core].toarray() != 0
    outer = 2 * np.log(np.delete(root.diagonal(), core)).sum()
    return outer - log_determinant_on(linked ^ linked.T, covariance)


def log_determinant_on(linked: np.ndarray, covariance: np.ndarray) -> float:
    """Return that of the covariance that matches on a graph's edges, and has no other partials.

    Each gene in turn is regressed on its neighbors (Hastie, Tibshirani and Friedman 2009, 17.1).
    """
    from genewake.inference.factors._completion import regress_in_turn

    graph, fitted, before = sparse.csr_array(linked), covariance.copy(), -np.inf
    most = int(np.diff(graph.indptr).max(initial=0))
    for _ in range(MOST_SWEEPS):
        regress_in_turn(fitted, covariance, graph.indptr, graph.indices, np.empty((most, most + 1)))
        now = float(np.linalg.slogdet(fitted)[1])
        if now < before + SETTLED_LOG_DETERMINANT:
            break
        before = now
    return now
