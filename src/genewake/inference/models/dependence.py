"""How many independent samples the data are worth, and which genes only repeat others.

Replicates, time courses and hidden factors leave correlations between all genes that no sparse
graph explains. Taken at face value, they make a dense graph, and a certain one.
"""

import numpy as np
from scipy import special

from genewake.inference.scatter import Scatter

CANDIDATES = 24
MOST_PREDICTORS = 12
# With more, a hub's many neighbors would make it seem redundant.
MOST_TERMS_OF_A_SUM = 4
GENES_TO_COMPARE = 400
# Keeps a regression finite when genes are copies or sums of each other.
RIDGE = 1e-3
# The share of a redundant gene's variance that others leave unexplained.
REDUNDANT = 0.02


def variance_inflation(scatter: Scatter, residuals: np.ndarray) -> float:
    """Return the variance of correlations between residuals, over that of independent samples.

    Each of a few hundred genes is regressed on its best predictors. Under a sparse graph, what is
    left of two genes is uncorrelated unless they are neighbors, so the result is near 1. This is
    an empirical null (Efron 2004), taken from the median so that neighbors do not count.
    """
    genes = scatter.spaced(GENES_TO_COMPARE)
    members, weights, _ = _regress_on_partners(scatter, genes, MOST_PREDICTORS)
    scales = np.linalg.norm(residuals, axis=0)
    left = np.array(
        [residuals[:, row] / scales[row] @ w for row, w in zip(members, weights, strict=True)]
    )
    left /= np.linalg.norm(left, axis=1, keepdims=True)
    return _inflation(left @ left.T, scatter.degrees_of_freedom)


def factor_inflation(scatter: Scatter) -> float:
    """Return the variance of the genes' own correlations, over that of independent genes.

    It is the lesser of that with and without the first principal component, which a hub or a
    well-knit graph would give as well as a hidden factor.
    """
    genes = scatter.spaced(GENES_TO_COMPARE)
    correlations = scatter.between(genes, genes) / scatter.degrees_of_freedom
    strengths, axes = np.linalg.eigh(correlations)
    left = correlations - strengths[-1] * np.outer(axes[:, -1], axes[:, -1])
    spreads = np.sqrt(np.maximum(np.diag(left), RIDGE))
    both = correlations, left / np.outer(spreads, spreads)
    return min(_inflation(each, scatter.degrees_of_freedom) for each in both)


def _inflation(correlations: np.ndarray, degrees_of_freedom: int) -> float:
    squares = correlations[np.triu_indices(len(correlations), 1)] ** 2
    return float(np.median(squares) / special.betaincinv(0.5, (degrees_of_freedom - 1) / 2, 0.5))


def redundant_genes(scatter: Scatter) -> np.ndarray:
    """Mark the genes that a few others all but determine, as copies and sums are."""
    blocks = scatter.blocks(np.arange(scatter.genes))
    left = [_regress_on_partners(scatter, rows, MOST_TERMS_OF_A_SUM)[2] for rows in blocks]
    return np.concatenate(left) < REDUNDANT


def _regress_on_partners(scatter: Scatter, genes: np.ndarray, most: int) -> tuple[np.ndarray, ...]:
    """Return each gene with its best partners, their weights in its residual, and its variance."""
    strength = np.abs(scatter.correlations(genes))
    strength[np.arange(len(genes)), genes] = -1
    partners = np.argsort(-strength, axis=1)[:, : min(CANDIDATES, scatter.genes - 1)]
    members = np.column_stack([genes, partners])
    grams = np.array([scatter.between(row, row) for row in members]) / scatter.degrees_of_freedom
    weights = _stepwise(grams, scatter.degrees_of_freedom, scatter.genes, most)
    return members, weights, np.einsum("gi,gij,gj->g", weights, grams, weights)


def _stepwise(grams: np.ndarray, degrees_of_freedom: int, genes: int, most: int) -> np.ndarray:
    """For each matrix, regress its first gene on others while each beats the extended BIC.

    Returns the weights that give the residual: 1, and the coefficients negated.
    """
    identity = np.eye(grams.shape[1])
    grams = grams + RIDGE * identity
    left, everyone = grams.copy(), np.arange(len(grams))
    chosen = np.zeros(grams.shape[:2], bool)
    bar = np.log(degrees_of_freedom) + 2 * np.log(genes)
    for step in range(min(most, degrees_of_freedom // 4)):
        variances = np.maximum(np.einsum("gii->gi", left), RIDGE)
        explained = np.where(chosen, 0, left[:, 0] ** 2 / (variances[:, :1] * variances))
        best = 1 + explained[:, 1:].argmax(axis=1)
        passed = explained[everyone, best] > -np.expm1(-bar / (degrees_of_freedom - step))
        chosen[everyone, best] |= passed
        pivot = left[everyone, best] * np.sqrt(passed / variances[everyone, best])[:, None]
        left -= pivot[:, :, None] * pivot[:, None, :]
    system = np.where(chosen[:, :, None] & chosen[:, None, :], grams, identity)
    return identity[0] - np.linalg.solve(system, (grams[:, 0] * chosen)[..., None])[..., 0]
