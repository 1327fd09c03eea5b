"""The false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike


def false_discovery_rates(p_values: ArrayLike) -> np.ndarray:
    """Adjust p-values after Benjamini and Hochberg. A NaN stays NaN, and counts as no test."""
    values = np.asarray(p_values, dtype=float)
    tests = np.count_nonzero(~np.isnan(values))
    order = np.argsort(values)[:tests][::-1]
    rates = np.full(len(values), np.nan)
    rates[order] = np.minimum.accumulate(values[order] * tests / np.arange(tests, 0, -1))
    return rates
