"""Mixtures of factors whose loadings are sparse."""

import numpy as np

MOST_TURNS = 50
SETTLED_GAIN = 1e-6
REWEIGHTINGS = 8
# A loading within two standard errors counts as none.
NOISE = 4.0


def quartimax(loadings: np.ndarray) -> np.ndarray:
    """Return the rotation that gives the loadings the largest sum of fourth powers.

    Unlike varimax, it also parts strong factors from weak ones among those that are dense.
    """
    rotation, best = np.eye(loadings.shape[1]), 0.0
    for _ in range(MOST_TURNS if len(rotation) > 1 else 0):
        turned = loadings @ rotation
        left, gains, right = np.linalg.svd(loadings.T @ (turned * turned * turned))
        rotation = left @ right
        if gains.sum() < best * (1 + SETTLED_GAIN):
            break
        best = gains.sum()
    return rotation


def sparsest_remainder(loadings: np.ndarray, factor: int, freedom: int) -> np.ndarray:
    """Return the weights on the other columns that leave the fewest genes in this one.

    This is a Cauchy regression by reweighted least squares, from all of the column and from none.
    """
    own, others = loadings[:, factor], np.delete(loadings, factor, axis=1)
    noise = NOISE / freedom * (1 + np.sum(loadings**2, axis=1))
    ridge, ends = 1e-6 * np.eye(others.shape[1]), []
    for weights in (1 / noise, 1 / (noise + own**2)):
        for _ in range(REWEIGHTINGS):
            weighted = others.T * weights
            shares = np.linalg.solve(weighted @ others + ridge, weighted @ own)
            weights = 1 / (noise + (own - others @ shares) ** 2)
        ends.append((np.log(weights).sum(), shares))
    return max(ends, key=lambda end: end[0])[1]
