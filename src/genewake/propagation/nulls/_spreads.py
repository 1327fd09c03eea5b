"""The mean and spread of a tile of a kernel's rows, within each stratum."""

from typing import NamedTuple

import numpy as np

from genewake.core.running.compilation import compiled
from genewake.propagation._lanes import load, store, zero_row


class StratumMembers(NamedTuple):
    """The strata of several backgrounds, numbered in a row, with the members of each."""

    starts: np.ndarray
    members: np.ndarray
    background: np.ndarray


@compiled
def spread_of_others(
    tile: np.ndarray,
    genes: np.ndarray,
    groups: StratumMembers,
    group_of: np.ndarray,
    means: np.ndarray,
    spreads: np.ndarray,
) -> None:
    """Write each row's mean and centered sum of squares in each group, without its own entry.

    ``group_of[background, lane]`` is the group that holds the row's own gene. Entries are taken
    relative to one of them, so that a flat row does not cancel.
    """
    for group in range(len(groups.background)):
        start, stop = groups.starts[group], groups.starts[group + 1]
        own_groups = group_of[groups.background[group]]
        store(means, group, load(tile, groups.members[start]))
        for lane in range(len(genes)):
            if own_groups[lane] == group:
                if genes[lane] == groups.members[start]:
                    means[group, lane] = tile[groups.members[stop - 1], lane]
                tile[genes[lane], lane] = means[group, lane]
        origin = load(means, group)
        total, squares = zero_row(tile), zero_row(tile)
        for entry in range(start, stop):
            deviation = load(tile, groups.members[entry]) - origin
            total = total + deviation
            squares = squares + deviation * deviation
        store(spreads, group, total)
        for lane in range(len(genes)):
            others = max(stop - start - (own_groups[lane] == group), 1)
            spreads[group, lane] /= others
        shift = load(spreads, group)
        store(means, group, origin + shift)
        store(spreads, group, squares - total * shift)
