"""Rank tests and intervals.

These rest on ``scipy.special`` alone: importing ``scipy.stats`` takes longer than most commands.
"""

import functools
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

LEVEL = 0.95
NORMAL_QUANTILE = float(special.ndtri((1 + LEVEL) / 2))
_MOST_PAIRS_FOR_EXACT_TEST = 50


class Shift(NamedTuple):
    """How far paired differences lie from 0."""

    difference: float
    low: float
    high: float
    p_value: float


def two_sided_p(z: ArrayLike) -> np.ndarray:
    """Return the probability that a standard normal lies farther from 0 than `z`."""
    return 2 * special.ndtr(-np.abs(z))


def signed_rank_test(differences: np.ndarray) -> Shift:
    """Run Wilcoxon's two-sided test, with the Hodges–Lehmann estimate and its 95% interval.

    The test leaves out differences of 0, and is exact, with ties, for up to 50 others. Fewer than
    6 pairs admit no such interval, and its ends are NaN.
    """
    count = len(differences)
    if count == 0:
        return Shift(np.nan, np.nan, np.nan, np.nan)
    averages = count * (count + 1) // 2
    if count <= _MOST_PAIRS_FOR_EXACT_TEST:
        tail = int(_signed_rank_cdf(tuple(range(1, count + 1))).searchsorted((1 - LEVEL) / 2))
    else:
        tail = round(averages / 2 - NORMAL_QUANTILE * np.sqrt(averages * (2 * count + 1) / 12))
    places = np.array([(averages + 1) // 2, averages // 2 + 1, max(tail, 1), averages + 1 - tail])
    *middle, low, high = _walsh_averages(np.sort(differences), np.minimum(places, averages))
    if not tail:
        low = high = np.nan
    return Shift(float(np.mean(middle)), low, high, _signed_rank_p(differences[differences != 0]))


def _signed_rank_p(differences: np.ndarray) -> float:
    ranks = pd.Series(np.abs(differences)).rank().to_numpy()
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    if len(ranks) <= _MOST_PAIRS_FOR_EXACT_TEST:
        # Tied ranks end in a half at worst.
        doubled = tuple(np.sort(2 * ranks).astype(int).tolist())
        return min(1.0, 2 * float(_signed_rank_cdf(doubled)[int(2 * smaller)]))
    distance = max(ranks.sum() / 2 - smaller - 0.5, 0)
    return float(two_sided_p(distance / np.sqrt(ranks @ ranks / 4)))


@functools.lru_cache(maxsize=64)
def _signed_rank_cdf(ranks: tuple[int, ...]) -> np.ndarray:
    """Return the distribution function of the sum of a random subset of `ranks`."""
    ways = np.zeros(sum(ranks) + 1)
    ways[0] = 1
    for rank in ranks:
        ways[rank:] = ways[rank:] + ways[:-rank]
    return np.cumsum(ways) / 2.0 ** len(ranks)


def _walsh_averages(ordered: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the averages of two values that stand at `places`, from 1, among all of them.

    Bisection on their count finds them without forming the n (n + 1) / 2 averages.
    """
    first = np.arange(len(ordered))

    def partners(sums: np.ndarray) -> np.ndarray:
        return ordered.searchsorted(sums[:, None] - ordered, side="right")

    reach = 3 * np.abs(ordered).max() or 1.0
    low, high = np.full(len(places), -reach), np.full(len(places), reach)
    for _ in range(52):
        middle = (low + high) / 2
        enough = np.maximum(partners(middle) - first, 0).sum(axis=1) >= places
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    last = partners(high) - 1
    return np.where(last >= first, ordered + ordered[last], -np.inf).max(axis=1) / 2


def mean_interval(groups: pd.api.typing.SeriesGroupBy, *, ceiling: ArrayLike = 1) -> pd.DataFrame:
    """Return each group's ``count`` and ``mean``, with Student's interval from 0 to `ceiling`."""
    table = groups.agg(["count", "mean", "sem"])
    margin = special.stdtrit(table["count"] - 1, (1 + LEVEL) / 2) * table.pop("sem")
    low, high = np.maximum(table["mean"] - margin, 0), np.minimum(table["mean"] + margin, ceiling)
    return table.assign(low=low, high=high)


def wilson_interval(share: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Wilson's interval, which is safe for a mean of `count` values from 0 to 1."""
    share, weight = np.clip(share, 0, 1), NORMAL_QUANTILE**2 / count
    margin = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = ((share + weight / 2 + sign * margin) / (1 + weight) for sign in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)
