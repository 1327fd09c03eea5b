"""One pass over loadings that are either zero or normal."""

import math

import numpy as np

from genewake.core.running.compilation import compiled


@compiled
def update_loadings(
    loadings: np.ndarray,
    left: np.ndarray,
    overlaps: np.ndarray,
    precision: tuple[np.ndarray, np.ndarray, np.ndarray],
    prior: tuple[np.ndarray, np.ndarray],
    sums: np.ndarray,
) -> None:
    """Set each loading in turn to its mean given all others.

    `left` holds the products of the genes' residuals with the factors, and is kept current;
    `overlaps` those of the factors. `precision` is sparse, by rows. `prior` has each factor's log
    odds of touching a gene, and its variance where it does. By factor, the first three rows of
    `sums` gain the genes touched, their squared loadings, and the Occam factors; the fourth is
    scratch.
    """
    starts, columns, entries = precision
    log_odds, variances = prior
    genes, factors = loadings.shape
    for gene in range(genes):
        own = 0.0
        for k in range(factors):
            sums[3, k] = 0.0
        for place in range(starts[gene], starts[gene + 1]):
            own += entries[place] * (columns[place] == gene)
            for k in range(factors):
                sums[3, k] += entries[place] * left[columns[place], k]
        for k in range(factors):
            old, weight = loadings[gene, k], own * overlaps[k, k]
            pull, spread = sums[3, k] + weight * old, 1 / (weight + 1 / variances[k])
            odds = log_odds[k] + 0.5 * (pull * pull * spread + math.log(spread / variances[k]))
            chance, mean = 1 / (1 + math.exp(-odds)), pull * spread
            loadings[gene, k] = new = chance * mean
            sums[0, k] += chance
            sums[1, k] += chance * (mean * mean + spread)
            evidence = odds - math.log(chance) - math.log1p(math.exp(log_odds[k]))
            sums[2, k] += new * (pull - weight * new / 2) - evidence
            for other in range(factors):
                change = (new - old) * overlaps[k, other]
                left[gene, other] -= change
                sums[3, other] -= own * change
