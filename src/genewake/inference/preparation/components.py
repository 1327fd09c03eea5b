"""The principal components that stand out from noise."""

import numpy as np
from scipy import linalg

MOST_COMPONENTS = 30


def leading_axes(values: np.ndarray, samples: int) -> np.ndarray:
    """Return the axes of centered data beyond the Marchenko–Pastur edge, as genes by axes.

    `values` may have fewer rows than there are `samples`, if they give the same products.
    """
    rows, genes = values.shape
    products = values @ values.T if rows < genes else values.T @ values
    size = len(products)
    count = min(MOST_COMPONENTS, max(size // 5, 1))
    edge = np.trace(products) / (samples * genes) * (np.sqrt(samples) + np.sqrt(genes)) ** 2
    # A linked pair has the strength of two genes, and is no component.
    edge += np.trace(products) / genes
    strengths, axes = linalg.eigh(products, subset_by_index=(size - count, size - 1))
    strengths, axes = strengths[strengths > edge], axes[:, strengths > edge]
    return values.T @ axes / np.sqrt(strengths) if rows < genes else axes
