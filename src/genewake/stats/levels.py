"""Labels pooled into a few levels, from which permutations can be drawn quickly."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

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


def pool_levels(labels: sparse.csc_array, strata: np.ndarray) -> Levels:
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
