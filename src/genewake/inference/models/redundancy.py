"""Which genes only repeat others, as copies and sums do."""

import numpy as np

from genewake.inference.scatter import Scatter

CANDIDATES = 24
# With more, a hub's many neighbors would make it seem redundant.
MOST_TERMS_OF_A_SUM = 4
# Keeps a regression finite when genes are copies or sums of each other.
RIDGE = 1e-3
# The share of a redundant gene's variance that others leave unexplained.
REDUNDANT = 0.02


def redundant_genes(scatter: Scatter) -> np.ndarray:
    """Mark the genes that a few others all but determine, as copies and sums are."""
    blocks = scatter.blocks(np.arange(scatter.genes))
    left = [_left_by_partners(scatter, rows) for rows in blocks]
    return np.concatenate(left) < REDUNDANT


def _left_by_partners(scatter: Scatter, genes: np.ndarray) -> np.ndarray:
    """Return the share of each gene's variance that its best partners leave."""
    strength = np.abs(scatter.correlations(genes))
    strength[np.arange(len(genes)), genes] = -1
    partners = np.argsort(-strength, axis=1)[:, : min(CANDIDATES, scatter.genes - 1)]
    members = np.column_stack([genes, partners])
    grams = np.array([scatter.between(row, row) for row in members]) / scatter.degrees_of_freedom
    weights = _stepwise(grams, scatter.degrees_of_freedom, scatter.genes)
    return np.einsum("gi,gij,gj->g", weights, grams, weights)


def _stepwise(grams: np.ndarray, degrees_of_freedom: int, genes: int) -> np.ndarray:
    """For each matrix, regress its first gene on others while each beats the extended BIC.

    Returns the weights that give the residual: 1, and the coefficients negated.
    """
    identity = np.eye(grams.shape[1])
    grams = grams + RIDGE * identity
    left, everyone = grams.copy(), np.arange(len(grams))
    chosen = np.zeros(grams.shape[:2], bool)
    bar = np.log(degrees_of_freedom) + 2 * np.log(genes)
    for step in range(min(MOST_TERMS_OF_A_SUM, degrees_of_freedom // 4)):
        variances = np.maximum(np.einsum("gii->gi", left), RIDGE)
        explained = np.where(chosen, 0, left[:, 0] ** 2 / (variances[:, :1] * variances))
        best = 1 + explained[:, 1:].argmax(axis=1)
        passed = explained[everyone, best] > -np.expm1(-bar / (degrees_of_freedom - step))
        chosen[everyone, best] |= passed
        pivot = left[everyone, best] * np.sqrt(passed / variances[everyone, best])[:, None]
        left -= pivot[:, :, None] * pivot[:, None, :]
    system = np.where(chosen[:, :, None] & chosen[:, None, :], grams, identity)
    return identity[0] - np.linalg.solve(system, (grams[:, 0] * chosen)[..., None])[..., 0]
