"""The principal components that stand out from noise."""

import numpy as np
from scipy import linalg

MOST_COMPONENTS = 30


def leading_axes(values: np.ndarray) -> np.ndarray:
    """Return the axes of centered data beyond the Marchenko–Pastur edge, as genes by axes."""
    samples, genes = values.shape
    products = values @ values.T if samples < genes else values.T @ values
    size = len(products)
    count = min(MOST_COMPONENTS, max(size // 5, 1))
    edge = np.trace(products) / values.size * (np.sqrt(samples) + np.sqrt(genes)) ** 2
    strengths, axes = linalg.eigh(products, subset_by_index=(size - count, size - 1))
    strengths, axes = strengths[strengths > edge], axes[:, strengths > edge]
    return values.T @ axes / np.sqrt(strengths) if samples < genes else axes
