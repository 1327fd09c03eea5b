"""What the regressions of all genes learn from each other (empirical Bayes)."""

import numpy as np
from scipy import special

# A regulator's share of the targets is shrunk towards the mean as if by so many targets.
TARGETS_OF_THE_PRIOR = 20
GENES_TO_COMPARE = 500
LEAST_SAMPLES = 3


def log_prior_odds(targets: np.ndarray, genes: int) -> np.ndarray:
    """Return the log odds that each of some predictors drives a gene, from how many each does."""
    mean = targets.mean() + 1 / len(targets)
    expected = mean * (targets + TARGETS_OF_THE_PRIOR) / (mean + TARGETS_OF_THE_PRIOR)
    return special.logit(np.minimum(expected / genes, 0.5))


def log_odds_of_a_kind(probabilities: np.ndarray, marked: np.ndarray) -> float:
    """Return the log of the factor that the marked pairs have earned; it is never below 0."""
    share = (marked.sum() + 1) / (marked.size + 2)
    found, others = probabilities[marked].sum(), probabilities[~marked].sum()
    # As if ten more edges had fallen by chance.
    odds = (found + 10 * share) / (others + 10 * (1 - share))
    return max(float(np.log(odds) - special.logit(share)), 0.0)


def effective_samples(values: np.ndarray, most: float) -> float:
    """Return the number of samples at which unrelated genes would correlate as these rows do.

    This is an empirical null (Efron 2004), taken from the median so that edges do not count. What
    is known only as well as the pairs allow is shrunk towards `most`.
    """
    rows = values[:: len(values) // GENES_TO_COMPARE + 1]
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)
    squares = (rows @ rows.T)[np.triu_indices(len(rows), 1)] ** 2
    inflation = np.median(squares) / special.betaincinv(0.5, max(most - 1, 1) / 2, 0.5)
    trust = len(squares) / (len(squares) + 20)
    return max(most / max(inflation, 1) ** trust, min(most, LEAST_SAMPLES))
