"""The share of an independent sample that each is worth, once the factors are taken out.

Replicates and time courses widen the chance correlations between all genes. Taken at face value,
those make a dense graph, and a certain one.
"""

import math

import numpy as np
from scipy import fft, sparse, special

from genewake.inference.factors.fit import LEAST_FREEDOM, FactorFit
from genewake.inference.factors.spectrum import FREEDOM_FOR_THE_GRAPH

GENES_TO_COMPARE = 400
# Once the order of the samples shows this loss, only the plain correlations count.
CLEAR_LOSS = 0.12
# The order shows only a part of the loss, and what is left is at least its share to this power,
# times this margin.
HIDDEN_FROM_ORDER, MARGIN = 1.75, 0.8
# The relative variance of the median of N squared normal values is this over N.
VARIANCE_OF_A_MEDIAN = 5.4


def information_left(
    fit: FactorFit, root: sparse.csr_array, values: np.ndarray, trust: float
) -> float:
    """Return it, between 0 and 1. `values` are the data, as samples by genes.

    Real edges widen the correlations too, so the graph is divided out first. But among few genes a
    false graph can pass for the dependence itself. So the more the order of the samples shows of
    that, the more the plain correlations count. Those given the graph count as far as `trust` says.
    """
    genes, residuals = fit.scatter.spaced(GENES_TO_COMPARE), fit.residuals()
    by_order = _by_order(fit, genes, values)
    plain = max(_by_correlations(fit, residuals[genes]), MARGIN * by_order**HIDDEN_FROM_ORDER)
    given_graph = _by_correlations(fit, root[genes] @ residuals) ** trust
    doubt = min((1 - by_order) / CLEAR_LOSS, 1)
    sight = np.clip(fit.components.dimensions / FREEDOM_FOR_THE_GRAPH - 1, 0, 1)
    return float(min(by_order, given_graph, given_graph ** (1 - doubt) * plain**doubt) ** sight)


def _by_correlations(fit: FactorFit, rows: np.ndarray) -> float:
    """Compare the correlations between residuals with those of noise.

    This is an empirical null (Efron 2004), taken from the median so that missed edges count little.
    """
    # The scores' uncertainty makes up for what their means took, and adds no noise of its own.
    rows = rows / np.maximum(
        np.linalg.norm(rows[:, : len(fit.means)], axis=1, keepdims=True), 1e-300
    )
    squares = (rows @ rows.T)[np.triu_indices(len(rows), 1)] ** 2
    freedoms = np.geomspace(LEAST_FREEDOM, max(fit.dimensions, LEAST_FREEDOM), 100)
    medians = special.betaincinv(0.5, (freedoms - 1) / 2, 0.5)
    worth = np.interp(-np.median(squares), -medians, freedoms)
    return _shrunk(worth / freedoms[-1], VARIANCE_OF_A_MEDIAN / len(squares))


def _by_order(fit: FactorFit, genes: np.ndarray, values: np.ndarray) -> float:
    """Measure how smoothly the genes run along the samples, which no graph can hide.

    Two genes with the shares a of their variance at each frequency correlate by chance with the
    variance Σa² (Bartlett 1935). Neighboring frequencies stand in for a square, free of its bias.
    """
    own = _of_length_one(values[:, genes].T)
    rows = _of_length_one(
        own - fit.loadings[genes] @ fit.components.in_samples(fit.means, values).T
    )
    shares = fft.dct(rows, norm="ortho")[:, 1:] ** 2
    frequencies = shares.shape[1]
    # Shares that sum to 1 are slightly at odds, and one frequency has no next.
    spread = np.mean(shares[:, 1:] * shares[:, :-1]) * (frequencies + 2)
    alike = np.mean((rows @ rows.T) ** 2)
    return _shrunk(1 / max(spread * fit.dimensions, 1), 4 * alike / frequencies)


def _shrunk(share: float, variance: float) -> float:
    """Shrink a share's log as James and Stein would, to nothing within two standard errors."""
    excess = -math.log(share)
    return math.exp(4 * variance / excess - excess) if excess**2 > 4 * variance else 1.0


def _of_length_one(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
