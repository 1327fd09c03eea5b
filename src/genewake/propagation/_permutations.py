"""Drawing permutations, and counting those that score as high as the real labels."""

from typing import NamedTuple

import numpy as np

from genewake.core.compilation import compiled
from genewake.propagation._lanes import load, store, zero_row


@compiled
def shuffle_heads(pool: np.ndarray, uniforms: np.ndarray, out: np.ndarray) -> None:
    """Fill each row of `out` with the head of a Fisher-Yates shuffle of `pool`."""
    length, count = uniforms.shape
    picks = np.empty(length, np.int64)
    for permutation in range(count):
        for place in range(length):
            pick = picks[place] = place + int(uniforms[place, permutation] * (len(pool) - place))
            out[permutation, place] = pool[pick]
            pool[pick] = pool[place]
        # Undo it, so that a permutation does not depend on how long the last one's head was.
        for place in range(length - 1, -1, -1):
            pool[picks[place]] = out[permutation, place]


class Plan(NamedTuple):
    """How the running sums along one row of draws give the null scores of many sets.

    A row holds a run of genes for each stratum. A *mark* is a stretch from the start of a run,
    and a set's score is the sum over its marks, one in each stratum where it has positives.
    """

    draws: np.ndarray
    mark_starts: np.ndarray
    mark_stops: np.ndarray
    set_starts: np.ndarray
    set_marks: np.ndarray
    positive_starts: np.ndarray
    positives: np.ndarray


class Tally(NamedTuple):
    """Sets by lanes: permutations that score as high, that draw the gene itself, and both."""

    as_high: np.ndarray
    drawn: np.ndarray
    drawn_as_high: np.ndarray


@compiled
def count_as_high(
    tile: np.ndarray,
    first_gene: int,
    plan: Plan,
    tolerance: float,
    thresholds: np.ndarray,
    sums: np.ndarray,
    tally: Tally,
) -> None:
    """Fill `tally` for the rows of K in `tile`, which are those from `first_gene` on."""
    draws, mark_starts, mark_stops, set_starts, set_marks, positive_starts, positives = plan
    sets, lanes = thresholds.shape
    for index in range(sets):
        for lane in range(lanes):
            score = size = 0.0
            for entry in range(positive_starts[index], positive_starts[index + 1]):
                score += tile[positives[entry], lane]
                size += abs(tile[positives[entry], lane])
            thresholds[index, lane] = score - tolerance * size

    own_places = np.empty(lanes, np.int64)
    for permutation in range(len(draws)):
        row = draws[permutation]
        own_count = 0
        place = np.uint64(0)
        running = zero_row(tile)
        for mark in range(len(mark_stops)):
            if mark_starts[mark] == place:
                running = zero_row(tile)
            while place < mark_stops[mark]:
                running = running + load(tile, row[place])
                if np.uint64(row[place] - first_gene) < np.uint64(lanes):
                    own_places[own_count] = place
                    own_count += 1
                place += np.uint64(1)
            store(sums, mark, running)

        for index in range(sets):
            null = load(sums, set_marks[set_starts[index]])
            for entry in range(set_starts[index] + 1, set_starts[index + 1]):
                null = null + load(sums, set_marks[entry])
            store(tally.as_high, index, load(tally.as_high, index) + (null >= load(thresholds, index)))

        for own in range(own_count):
            own_place = own_places[own]
            lane = np.uint64(row[own_place] - first_gene)
            for index in range(sets):
                score = 0.0
                drawn = False
                for entry in range(set_starts[index], set_starts[index + 1]):
                    mark = set_marks[entry]
                    score += sums[mark, lane]
                    drawn |= (mark_starts[mark] <= own_place) & (own_place < mark_stops[mark])
                tally.drawn[index, lane] += drawn
                tally.drawn_as_high[index, lane] += drawn & (score >= thresholds[index, lane])


@compiled
def count_with_own_label_back(
    nulls: np.ndarray,
    permuted: np.ndarray,
    gaps: np.ndarray,
    labels: np.ndarray,
    thresholds: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count the null scores that reach the threshold: as they are, and with a gene's label back.

    `gaps` is a gene's own entry of K, less its entry for the gene that its label went to.
    """
    for gene in range(len(labels)):
        for column in range(nulls.shape[1]):
            null = nulls[gene, column]
            held = null + gaps[gene, column] * (labels[gene] - permuted[gene, column])
            counts[0, gene] += null >= thresholds[gene]
            counts[1, gene] += held >= thresholds[gene]
