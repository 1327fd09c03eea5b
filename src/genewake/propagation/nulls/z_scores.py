"""Z-scores from the exact mean and variance of the permutation null."""

import numpy as np
from scipy import sparse

from genewake.propagation.nulls.moments import Moments
from genewake.propagation.nulls.strata import Strata
from genewake.propagation.sparse_rows import entries

# Labels whose centered sum of squares is this small a share of the plain one are constant.
CONSTANT = 1e-24
# Taking one gene's label out of that sum cancels, down to this share, if the others are constant.
OTHERS_CONSTANT = 1e-12


def label_moments(values: sparse.csc_array, strata: Strata) -> tuple[np.ndarray, np.ndarray]:
    """Return the labels' mean and centered sum of squares, as strata by sets."""
    sizes = strata.sizes[:, None]
    means = strata.totals(values, values.data) / sizes
    genes, columns = entries(values)
    deviations = values.data - means[strata.codes[genes], columns]
    zeros = sizes - strata.totals(values, np.ones(values.nnz))
    squares = strata.totals(values, deviations**2) + zeros * means**2
    return means, np.where(squares > CONSTANT * sizes * means**2, squares, 0.0)


def z_scores(
    raw: np.ndarray, values: sparse.csc_array, strata: Strata, moments: Moments, *, held: bool
) -> np.ndarray:
    """Return (raw − null mean) / null sd as genes by sets, with NaN where that sd is zero.

    Each stratum adds mean(y) · b to the null mean and var(y) · v to the null variance. With
    `held`, a gene keeps its own label, and so leaves the stratum that is permuted.
    """
    sizes = strata.sizes
    means, squares = label_moments(values, strata)
    variances = squares / np.maximum(sizes - 1, 1)[:, None]
    # Sets by genes from here on, which is how the scores lie in memory.
    excess = raw.T - means.T @ moments.sums.T
    if held:
        assert moments.held_spread is not None
        own = np.maximum(strata.codes, 0)
        size = np.where(strata.labeled, sizes[own], 1)
        others = np.maximum(size - 1, 1)
        deviations = (values.T.toarray() - means.T[:, own]) * (size > 1)
        other_sums = moments.sums[np.arange(len(own)), own] - moments.diagonal
        excess -= deviations * (moments.diagonal - other_sums / others)

        own_squares = squares.T[:, own]
        other_squares = own_squares - deviations**2 * (size / others)
        other_squares *= other_squares > OTHERS_CONSTANT * own_squares
        null_variance = other_squares * (moments.held_spread / np.maximum(size - 2, 1))
        null_variance += variances.T @ np.where(strata.masks(), 0.0, moments.spreads).T
    else:
        null_variance = variances.T @ moments.spreads.T
    null_variance[null_variance <= 0] = np.nan
    excess /= np.sqrt(null_variance, out=null_variance)
    return excess.T
