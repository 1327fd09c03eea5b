"""P-values with no floor, for a weighted sum of labels that are permuted within strata."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

# A prime, so that the windows which different genes read never start at the same place.
UNIFORMS = 65_521
MOST_EXACT_LEVELS = 12
# Each level holds this many times the labels of the last, from either end to the median.
GROWTH_FROM_TOP, GROWTH_FROM_BOTTOM = 1.5, 2.5


class Levels(NamedTuple):
    """The labels of each set within each stratum, pooled into a few levels, lowest first.

    The levels of a set in a stratum start at ``starts[set * strata + stratum]``.
    """

    starts: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    highest: np.ndarray


class PermutationTails:
    """The chance that Σ vⱼ yⱼ is as high as it is, when the labels y are permuted within strata.

    The null is lumpy where a few weights v dominate, which defeats a normal or saddlepoint tail.
    So the genes of the largest weights draw their labels one by one, from a law that is tilted
    until the observed sum is typical, and each draw is weighted back (Siegmund 1976). The other
    genes are many and slight, and enter by the exact first three moments of their sum. Drawing
    stops at a standard error of a tenth of the p-value, however small that is.

    Parameters
    ----------
    labels : sparse or dense array
        Genes by sets, of any real values.
    strata : numpy.ndarray
        Each gene's stratum, from 0, or −1 for a gene that takes no part.
    seed : int
        A p-value depends on its own weights, labels and this alone.

    Examples
    --------
    All 10 positives of 1,000 genes among the 20 of weight 1 have the hypergeometric chance 7e-19:

    >>> labels = (np.arange(1000) < 10)[:, None] * 1.0
    >>> tails = PermutationTails(labels, np.zeros(1000, int))
    >>> round(np.log10(tails((np.arange(1000) < 20)[None] * 1.0).item()))
    -18
    """

    def __init__(
        self, labels: sparse.sparray | np.ndarray, strata: np.ndarray, *, seed: int = 0
    ) -> None:
        self._strata = np.ascontiguousarray(strata, np.int64)
        taking_part = sparse.diags_array((self._strata >= 0) * 1.0)
        self._labels = sparse.csc_array(taking_part @ sparse.csc_array(labels, dtype=float))
        self._labels.eliminate_zeros()
        self._labels.sort_indices()
        self._levels = _pool_levels(self._labels, self._strata)
        self._uniforms = np.random.default_rng(seed).random(UNIFORMS)

    def __call__(
        self, rows: np.ndarray, *, held: np.ndarray | None = None, wanted: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the p-value of each row of weights for each set, in this thread.

        `held` names for each row a gene that keeps its own label. `wanted` marks the rows by sets
        to compute, and the others are NaN.
        """
        from genewake.stats._tails import fill_tails

        shape = len(rows), self._labels.shape[1]
        p_values = np.full(shape, np.nan)
        labels = self._labels
        fill_tails(
            np.ascontiguousarray(rows, float),
            np.full(len(rows), -1) if held is None else np.asarray(held, np.int64),
            np.ones(shape, bool) if wanted is None else np.ascontiguousarray(wanted, bool),
            (labels.indptr.astype(np.int64), labels.indices.astype(np.int64), labels.data),
            self._strata,
            self._levels,
            self._uniforms,
            p_values,
        )
        return np.clip(p_values, np.finfo(float).tiny, 1)


def _pool_levels(labels: sparse.csc_array, strata: np.ndarray) -> Levels:
    """Pool like labels, finely at the ends, where a single one can decide a tail."""
    sizes = np.tile(np.bincount(strata[strata >= 0]), labels.shape[1])
    cells, values, counts = _distinct_labels(labels, strata, sizes)
    below = np.cumsum(counts) - (np.cumsum(sizes) - sizes)[cells] - counts / 2
    above = sizes[cells] - below
    steps = np.where(
        above < below,
        -np.floor(np.log(above + 1) / np.log(GROWTH_FROM_TOP)) - 1,
        np.floor(np.log(below + 1) / np.log(GROWTH_FROM_BOTTOM)),
    )
    few = (np.bincount(cells) <= MOST_EXACT_LEVELS)[cells]
    opens = few | _changes(cells) | _changes(steps)
    first, level_of = np.flatnonzero(opens), np.cumsum(opens) - 1
    totals = np.add.reduceat(counts, first)
    # From the level's first value, so that a level of one value has it exactly.
    offsets = values - values[first][level_of]
    means = np.add.reduceat(counts * offsets, first) / totals
    variances = np.add.reduceat(counts * (offsets - means[level_of]) ** 2, first) / totals
    starts = np.searchsorted(cells[first], np.arange(len(sizes) + 1))
    highest = np.maximum.reduceat(values, first)
    return Levels(starts, totals, values[first] + means, variances, highest)


def _distinct_labels(
    labels: sparse.csc_array, strata: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each distinct label of each cell (a set in a stratum) and its count, in order."""
    stored = labels.tocoo()
    cells = stored.col.astype(np.int64) * (strata.max() + 1) + strata[stored.row]
    zeros = sizes - np.bincount(cells, minlength=len(sizes))
    cells = np.append(cells, np.flatnonzero(zeros))
    values = np.append(stored.data, np.zeros(np.count_nonzero(zeros)))
    counts = np.append(np.ones(stored.nnz), zeros[zeros > 0])
    order = np.lexsort((values, cells))
    cells, values = cells[order], values[order]
    first = np.flatnonzero(_changes(cells) | _changes(values))
    return cells[first], values[first], np.add.reduceat(counts[order], first)


def _changes(values: np.ndarray) -> np.ndarray:
    return np.append(True, values[1:] != values[:-1])
