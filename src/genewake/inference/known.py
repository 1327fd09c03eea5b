"""How much more probable the edges of a known network are than other pairs."""

import numpy as np
from scipy import sparse

from genewake.inference.target import Target


def boosts_for(target: Target, probabilities: sparse.csr_array) -> tuple[float, float]:
    """Return the factors on the prior odds of other pairs and of known ones.

    They match the known share of the sampled edges, ρ, against the share f that genes of the same
    degrees would have by chance: (1 − ρ)/(1 − f) and ρ/f. So a known network earns nothing by
    sharing its hubs with the data, and the prior's number of edges stays as it was.
    """
    if len(target.known) in (0, target.pairs):
        return 1.0, 1.0
    first, second = np.divmod(target.known, target.genes)
    own = probabilities[first, second]
    # Half an edge is added, so that a gene that is still isolated has some chance.
    weights = probabilities.sum(axis=0) + probabilities.sum(axis=1) + 0.5
    all_pairs = _sum_over_pairs(weights) - _sum_over_pairs(weights[~target.is_regulator])
    by_chance = np.sum((weights[first] - own) * (weights[second] - own)) / all_pairs
    edges = probabilities.sum()
    enrichment = (own.sum() + 1) / (edges * by_chance + 1)
    share = max(by_chance, min(enrichment * by_chance, (own.sum() + 1) / (edges + 2)))
    return float((1 - share) / (1 - by_chance)), float(share / by_chance)


def _sum_over_pairs(weights: np.ndarray) -> float:
    return (weights.sum() ** 2 - np.sum(weights**2)) / 2
