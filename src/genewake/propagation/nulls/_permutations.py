"""Drawing permutations, and counting those that score as high as the real labels."""

from typing import NamedTuple

import numpy as np

from genewake.core.running.compilation import compiled
from genewake.propagation._lanes import load, prefetch, store, zero_row
from genewake.propagation.sparse_rows import SparseRows

TOGETHER = 10
DRAWS_AHEAD = 16


@compiled
def shuffle_heads(
    pool: np.ndarray, uniforms: np.ndarray, picks: np.ndarray, out: np.ndarray
) -> None:
    """Fill each row of `out` with the head of a Fisher-Yates shuffle of `pool`."""
    length, count = uniforms.shape
    for permutation in range(count):
        for place in range(length):
            pick = picks[place] = place + int(uniforms[place, permutation] * (len(pool) - place))
            out[permutation, place] = pool[pick]
            pool[pick] = pool[place]
        # Undo it, so that a permutation does not depend on how long the last one's head was.
        for place in range(length - 1, -1, -1):
            pool[picks[place]] = out[permutation, place]


class RunningSums(NamedTuple):
    """How the running sums along one row of draws give the null scores of many sets.

    `draws` has a row of `length` for each permutation, and then `DRAWS_AHEAD` of padding. A row
    holds a run of genes for each stratum. A *mark* is a stretch from the start of a run, and a
    set's score is the sum over its marks, one in each stratum where it has positives.
    """

    draws: np.ndarray
    length: int
    mark_starts: np.ndarray
    mark_stops: np.ndarray
    set_starts: np.ndarray
    set_marks: np.ndarray


class Exceedances(NamedTuple):
    """Sets by lanes: the permutations that score as high, that draw the gene itself, and both.

    A gene is drawn as one of a set's positives if its place comes before ``reach[lane, set]``.
    """

    thresholds: np.ndarray
    reach: np.ndarray
    as_high: np.ndarray
    drawn: np.ndarray
    drawn_as_high: np.ndarray


@compiled
def set_thresholds(
    tile: np.ndarray, positives: SparseRows, tolerance: float, thresholds: np.ndarray
) -> None:
    """Write each set's real scores, less the margin within which a null score is a tie."""
    starts, genes, _ = positives
    for index in range(len(thresholds)):
        score, size = zero_row(tile), zero_row(tile)
        for entry in range(starts[index], starts[index + 1]):
            term = load(tile, genes[entry])
            score = score + term
            size = size + term * (2.0 * (term >= 0.0) - 1.0)
        store(thresholds, index, score - tolerance * size)


@compiled
def list_by_tile(draws: np.ndarray, lanes: int, ends: np.ndarray, out: np.ndarray) -> None:
    """Sort the positions of `draws` by the tile of their gene, advancing each tile's end."""
    for position in range(len(draws)):
        tile = draws[position] // lanes
        out[ends[tile]] = position
        ends[tile] += 1


@compiled
def count_as_high(
    tile: np.ndarray,
    own_draws: np.ndarray,
    running_sums: RunningSums,
    sums: np.ndarray,
    exceedances: Exceedances,
) -> None:
    """Fill `exceedances` for the rows of K in `tile`, whose own genes are drawn at `own_draws`.

    `sums` has `TOGETHER` rows for each mark. That many permutations are summed before any is
    compared, so that each set's counts are fetched less often.
    """
    draws, length, mark_starts, mark_stops, set_starts, set_marks = running_sums
    thresholds, reach, as_high, drawn, drawn_as_high = exceedances
    permutations, own = (len(draws) - DRAWS_AHEAD) // length, 0
    for first in range(0, permutations, TOGETHER):
        count = min(TOGETHER, permutations - first)
        for turn in range(count):
            row = (first + turn) * length
            running = zero_row(tile)
            position = np.uint64(row)
            for mark in range(len(mark_stops)):
                if row + mark_starts[mark] == position:
                    running = zero_row(tile)
                stop = np.uint64(row + mark_stops[mark])
                while position < stop:
                    prefetch(tile, draws[position + np.uint64(DRAWS_AHEAD)])
                    running = running + load(tile, draws[position])
                    position += np.uint64(1)
                store(sums, mark * TOGETHER + turn, running)

            while own < len(own_draws) and own_draws[own] < position:
                place, lane = own_draws[own] - row, np.uint64(draws[own_draws[own]] % tile.shape[1])
                own += 1
                for index in range(len(thresholds)):
                    if place < reach[lane, index]:
                        score = 0.0
                        for entry in range(set_starts[index], set_starts[index + 1]):
                            score += sums[set_marks[entry] * TOGETHER + turn, lane]
                        drawn[index, lane] += 1
                        drawn_as_high[index, lane] += score >= thresholds[index, lane]

        for index in range(len(thresholds)):
            threshold, high = load(thresholds, index), load(as_high, index)
            start, end = set_starts[index], set_starts[index + 1]
            if end - start == 1:
                only = set_marks[start] * TOGETHER
                for turn in range(count):
                    high = high + (load(sums, only + turn) >= threshold)
            else:
                for turn in range(count):
                    null = zero_row(tile)
                    for entry in range(start, end):
                        null = null + load(sums, set_marks[entry] * TOGETHER + turn)
                    high = high + (null >= threshold)
            store(as_high, index, high)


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
