"""What stands out from noise among the samples: the candidates for factors."""

import math

import numpy as np
from scipy import sparse

from genewake.inference.factors.fit import FactorFit

# Beyond these, factors could not be told from replicates, or from the graph.
SAMPLES_PER_FACTOR = 5
GENES_PER_FACTOR = 4
#: With no more degrees of freedom, neither factors nor dependence can be told from a hub. Both
#: come in gradually above it.
FREEDOM_FOR_THE_GRAPH = 9
MOST_FACTORS = 60
POWER_STEPS = 6
SPARE_DIRECTIONS = 8


def most_factors(fit: FactorFit) -> int:
    """Return the largest number of factors that is tried."""
    components = fit.components
    spare = max(round(fit.information * components.dimensions) - FREEDOM_FOR_THE_GRAPH, 0)
    by_samples = min((components.dimensions + 1) // SAMPLES_PER_FACTOR, spare // 3)
    return min(by_samples, len(components.values) // GENES_PER_FACTOR, MOST_FACTORS)


def worth_removing(fit: FactorFit) -> int:
    """Count the principal components whose removal leaves the most information."""
    components = fit.components
    variances, counts = components.variances, np.arange(most_factors(fit) + 1)
    total, squares = (np.cumsum(power[::-1])[::-1][counts] for power in (variances, variances**2))
    # The mean squared correlation between genes, which is 1 / n for n independent samples.
    spread = squares / np.maximum(total**2, 1e-300) - 1 / (len(components.values) - counts)
    return int(np.argmin(np.maximum(spread, 1 / (components.dimensions - counts))))


def noise_ceiling(fit: FactorFit) -> float:
    """Return the eigenvalue that noise would not reach: past Marchenko and Pastur's edge.

    Among dependent samples it is up to twice that, since to remove a weaker direction would cost
    more information than it gains.
    """
    genes, freedom = len(fit.loadings), fit.degrees_of_freedom
    return (2 - fit.information) * (math.sqrt(genes) + math.sqrt(freedom) + 1) ** 2 / freedom


def outstanding(fit: FactorFit, root: sparse.csr_array, spare: int) -> np.ndarray:
    """Return the directions along which more is left than noise would leave, and `spare` more."""
    room, axes = most_factors(fit) - fit.count, len(fit.means)
    if room <= 0:
        return np.empty((axes, 0))
    whitened = root @ fit.residuals()[:, :axes]
    # A fixed seed: the number of factors is to depend on the data alone.
    basis = np.random.default_rng(0).standard_normal((axes, min(room + SPARE_DIRECTIONS, axes)))
    for _ in range(POWER_STEPS):
        basis = np.linalg.qr(whitened.T @ (whitened @ basis))[0]
    image = whitened @ basis
    strengths, turns = np.linalg.eigh(image.T @ image)
    count = np.sum(strengths > noise_ceiling(fit)) + spare
    return (basis @ turns)[:, ::-1][:, : min(count, room)]
