"""Genes that lie alike in a network have equal scores, which rounding tells apart by chance."""

import numpy as np

# Of a float's 52 bits, the 32 that are kept are nearly ten digits.
_NOISY_BITS = 20


def without_noise(scores: np.ndarray) -> np.ndarray:
    """Round scores to ten digits, however small they are, so that equal ones tie."""
    bits = np.asarray(scores, float).view(np.int64)
    return ((bits + (1 << _NOISY_BITS - 1)) & -(1 << _NOISY_BITS)).view(float)


def count_ahead(scores: np.ndarray, own: np.ndarray, *, ties: float = 0.5) -> np.ndarray:
    """Count the `scores` above each of `own`, and a share of those that tie. NaN comes last."""
    ordered, keys = np.sort(-without_noise(scores)), -without_noise(own)
    above, through = (ordered.searchsorted(keys, side) for side in ("left", "right"))
    return (1 - ties) * above + ties * through
