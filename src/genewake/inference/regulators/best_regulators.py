"""Which of the listed regulators explain each gene best. This puts all pairs in order."""

import numpy as np
from scipy import sparse, special

from genewake.inference.models.ridge_mixture import sphere
from genewake.inference.regulators import rates
from genewake.inference.regulators.selection import Regression, select
from genewake.inference.scatter import Scatter

ROUNDS = 3
# Principal components are damped to the strength of so many genes above the noise.
DAMPED_FROM = 3
LIKE_GENES = 5
# The log prior odds for each standard error by which a gene's likes follow a regulator.
WEIGHT_OF_LIKES = 1.1
# However many the samples, genes with no link are taken to correlate by about this much. Beyond
# that, more evidence only ranks the regulators by how well they mimic one another.
BACKGROUND_CORRELATION = 0.125


def best_regulators(
    values: np.ndarray, regulators: np.ndarray, boosts: np.ndarray, samples: float, *, learn: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Regress each gene on the regulators, once what whole samples share is damped.

    Returns the log odds and the partial correlations as genes by regulators, as are the `boosts` to
    the log prior odds. If `learn`, there may prove to be fewer `samples`.
    """
    genes = values.shape[1]
    strength = DAMPED_FROM + (1 + np.sqrt(genes / len(values))) ** 2
    damped = sphere(values, strength * len(values) / genes)
    if learn:
        samples = rates.effective_samples(damped.T, samples)
    samples = 1 / (1 / samples + BACKGROUND_CORRELATION**2)
    scatter = Scatter.of(damped, 1)
    correlations = scatter.between(np.arange(genes), regulators)
    among, positive = correlations[regulators], correlations > 0
    is_own = np.arange(genes)[:, None] == regulators
    followed = _like_genes(scatter) @ np.where(is_own, 0, correlations) * np.sign(correlations)
    boosts = np.where(is_own, -np.inf, boosts + WEIGHT_OF_LIKES * np.sqrt(samples) * followed)
    by_regulator, by_sign = np.full(len(regulators), -np.log(max(len(regulators), 10))), 0.0
    log_odds, partials = np.empty((2, *correlations.shape))
    members: list[list[int]] = [[] for _ in range(genes)]
    for _ in range(ROUNDS):
        prior = by_regulator + boosts + by_sign * (positive - 0.5)
        for gene in range(genes):
            regression = Regression(
                among.__getitem__, correlations[gene], among.diagonal(), prior[gene], samples
            )
            members[gene], _, log_odds[gene], partials[gene] = select(regression, members[gene])
        probabilities = special.expit(log_odds)
        by_regulator = rates.log_prior_odds(probabilities.sum(axis=0), genes)
        by_sign = rates.log_odds_of_a_kind(probabilities, positive)
    # A regulator may have any number of targets, but a gene has few regulators. Many that seem to
    # explain one gene are more often its own targets, or stand in together for something else.
    log_odds -= np.log(probabilities.sum(axis=1, keepdims=True) + 0.5)
    # Two regulators are each regressed on the other, and both regressions weigh the same link.
    log_odds[regulators] = (log_odds[regulators] + log_odds[regulators].T) / 2
    return log_odds, partials


def _like_genes(scatter: Scatter) -> sparse.csr_array:
    """Return weights, by row, on each gene's closest genes, which tend to share its regulators."""
    count, blocks = min(LIKE_GENES, scatter.genes - 1), []
    for rows in scatter.blocks(np.arange(scatter.genes)):
        closeness = scatter.correlations(rows).clip(0) ** 2
        closeness[np.arange(len(rows)), rows] = 0
        closeness[closeness < np.partition(closeness, -count, axis=1)[:, [-count]]] = 0
        # Genes that are not close get little weight in all.
        blocks.append(sparse.csr_array(closeness / (closeness.sum(axis=1, keepdims=True) + 0.1)))
    return sparse.vstack(blocks, format="csr")
