"""Permutation p-values: as published, and with each gene's own label held."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from genewake.core.progress import progress
from genewake.core.tasks import run_tasks
from genewake.propagation._lanes import new_tile
from genewake.propagation._permutations import (
    DRAWS_AHEAD,
    TOGETHER,
    Plan,
    Tally,
    count_as_high,
    count_with_own_label_back,
    list_by_tile,
    set_thresholds,
    shuffle_heads,
)
from genewake.propagation.operators import LANES, TILE_ROW_SECONDS, Operator, blocks
from genewake.propagation.sparse_rows import sparse_rows
from genewake.propagation.strata import Strata

# Scores this close, relative to their terms, are a tie.
TIE = 1e-11
# Each batch has its own random stream, so no result depends on how the work is divided.
BATCH = 250
BYTES_A_PASS = 2**28
BYTES_A_DRAW = 8


class PValues(NamedTuple):
    """Genes by sets: p under the published null, and under the one that holds a gene's label."""

    published: np.ndarray
    held: np.ndarray


class _Job(NamedTuple):
    """Some permutations for the two-valued sets of one null."""

    strata: Strata
    columns: np.ndarray
    positives: sparse.csc_array
    permutations: slice


def permutation_p_values(
    operator: Operator,
    values: sparse.csc_array,
    nulls: Sequence[tuple[Strata, np.ndarray]],
    *,
    permutations: int,
    seed: int,
    executor: Executor | None,
) -> PValues:
    """Compute p = (r + 1) / (N + 1), where r of N permutations score as high as the labels.

    `nulls` pairs each null with the columns of `values` that it is for.
    """
    as_high, held_as_high = np.zeros((2, *values.shape[::-1])).transpose(0, 2, 1)
    held_total = np.full(values.shape, permutations, np.int32, order="F")
    jobs = []
    for strata, columns in nulls:
        two_valued, positives = _higher_of_two_values(values[:, columns], strata)
        if two_valued.any():
            step = _permutations_a_pass(BYTES_A_DRAW * _run_lengths(positives, strata).sum())
            jobs += [
                _Job(strata, columns[two_valued], positives, some)
                for some in blocks(permutations, step)
            ]
        if len(others := columns[~two_valued]):
            as_high[:, others], held_as_high[:, others] = _count_any_labels(
                operator, values[:, others], strata, permutations, seed, executor
            )

    for some_jobs in _passes(jobs):
        counters = [_Counter(job, seed) for job in some_jobs]
        tiles = operator.reaching(job.strata.labeled for job in some_jobs).sweep(
            partial(_count_tile, counters),
            seconds_a_tile=sum(counter.seconds_a_tile for counter in counters),
            executor=executor,
            description="Permuting",
        )
        for index, job in enumerate(some_jobs):
            high, drawn, drawn_high = np.concatenate([found[index] for _, found in tiles], axis=1)
            positive = job.positives.toarray() > 0
            as_high[:, job.columns] += high
            # Keep the permutations that draw a positive, and those that pass over a negative.
            held_as_high[:, job.columns] += np.where(positive, drawn_high, high - drawn_high)
            count = job.permutations.stop - job.permutations.start
            held_total[:, job.columns] -= np.where(positive, count - drawn, drawn)
    for counts, total in ((as_high, permutations), (held_as_high, held_total)):
        counts += 1
        counts /= total + 1
    return PValues(as_high, held_as_high)


def _higher_of_two_values(
    values: sparse.csc_array, strata: Strata
) -> tuple[np.ndarray, sparse.csc_array]:
    """Find the sets with just two values, and for those the genes that have the higher."""
    if (values.data == 1).all():
        return np.ones(values.shape[1], bool), values
    labeled = np.flatnonzero(strata.labeled)
    two_valued, higher = [], [sparse.csc_array((values.shape[0], 0))]
    for column in range(values.shape[1]):
        labels = values[:, [column]].toarray()
        levels = np.unique(labels[labeled])
        two_valued.append(len(levels) == 2)
        if len(levels) == 2:
            higher.append(sparse.csc_array((labels == levels[1]) & strata.labeled[:, None]))
    return np.array(two_valued), sparse.hstack(higher, format="csc")


def _run_lengths(positives: sparse.csc_array, strata: Strata) -> np.ndarray:
    return strata.totals(positives, positives.data).max(axis=1).astype(int)


def _permutations_a_pass(bytes_each: float) -> int:
    return max(int(BYTES_A_PASS / max(bytes_each, 1)) // BATCH, 1) * BATCH


def _passes(jobs: list[_Job]) -> Iterator[list[_Job]]:
    """Group jobs, so that many share one pass over K's rows and their draws still fit."""
    group: list[_Job] = []
    used = 0
    for job in jobs:
        count = job.permutations.stop - job.permutations.start
        needed = BYTES_A_DRAW * count * _run_lengths(job.positives, job.strata).sum()
        if group and used + needed > BYTES_A_PASS:
            yield group
            group, used = [], 0
        group.append(job)
        used += needed
    if group:
        yield group


def _draw(strata: Strata, lengths: np.ndarray, permutations: slice, seed: int) -> np.ndarray:
    """Draw, for each permutation, a run of `lengths` distinct genes from each stratum."""
    count = permutations.stop - permutations.start
    draws = np.empty((count, lengths.sum()), np.uint32)
    pools = np.split(strata.members(), np.cumsum(strata.sizes)[:-1])
    runs = np.split(draws, np.cumsum(lengths)[:-1], axis=1)
    for stratum in np.flatnonzero(lengths).tolist():
        for batch in blocks(count, BATCH):
            stream = np.random.default_rng([seed, stratum, permutations.start + batch.start])
            # By place first, so that a set's draws do not depend on the other sets' sizes.
            uniforms = stream.random((lengths[stratum], batch.stop - batch.start))
            heads = np.empty(uniforms.shape[::-1], np.uint32)
            shuffle_heads(pools[stratum], uniforms, heads)
            runs[stratum][batch] = heads
    return draws


class _Counter:
    """Counts one job's permutations, for a tile of K's rows at a time."""

    def __init__(self, job: _Job, seed: int) -> None:
        counts = job.strata.totals(job.positives, job.positives.data).astype(int)
        lengths = counts.max(axis=1)
        run_starts = np.cumsum(lengths) - lengths
        # Strata by sets, with a row of zeros at the end for the unlabeled genes.
        self._reach = np.pad(run_starts[:, None] + counts, ((0, 1), (0, 0))).astype(np.uint32)
        sets, strata = np.nonzero(counts.T)
        stops, first, set_marks = np.unique(
            self._reach[strata, sets], return_index=True, return_inverse=True
        )
        set_starts = np.searchsorted(sets, np.arange(len(job.columns) + 1))
        parts = (run_starts[strata[first]], stops, set_starts, set_marks)
        draws = _draw(job.strata, lengths, job.permutations, seed)
        padded = np.pad(draws.ravel(), (0, DRAWS_AHEAD))
        self._plan = Plan(padded, draws.shape[1], *(part.astype(np.uint32) for part in parts))

        times_drawn = np.bincount(
            draws.ravel() // LANES, minlength=len(job.strata.codes) // LANES + 1
        )
        self._tile_starts, self._by_tile = (
            np.cumsum([0, *times_drawn]),
            np.empty(draws.size, np.uint32),
        )
        list_by_tile(draws.ravel(), self._tile_starts.copy(), self._by_tile)
        self._codes, self._positives = job.strata.codes, sparse_rows(job.positives)
        self.seconds_a_tile = (draws.size + len(draws) * len(set_marks)) * TILE_ROW_SECONDS

    def __call__(self, genes: np.ndarray, tile: np.ndarray) -> np.ndarray:
        """Count, as genes by sets, the permutations that score as high, draw the gene, and both."""
        thresholds, *counts = (new_tile(self._reach.shape[1]) for _ in range(4))
        set_thresholds(tile, self._positives, TIE, thresholds)
        tally = Tally(thresholds, self._reach[self._codes[genes]], *counts)
        sums = new_tile(len(self._plan.mark_stops) * TOGETHER)
        start, stop = self._tile_starts[genes[0] // LANES :][:2]
        count_as_high(tile, self._by_tile[start:stop], self._plan, sums, tally)
        return np.array(counts, np.int32).transpose(0, 2, 1)[:, : len(genes)]


def _count_tile(counters: list[_Counter], genes: np.ndarray, tile: np.ndarray) -> list[np.ndarray]:
    return [count(genes, tile) for count in counters]


def _count_any_labels(
    operator: Operator,
    values: sparse.csc_array,
    strata: Strata,
    permutations: int,
    seed: int,
    executor: Executor | None,
) -> np.ndarray:
    """Count for continuous labels, by propagating each permutation of them.

    A gene gets its own label back by one swap, with the gene that the label went to. That turns a
    uniform permutation into a uniform one of the others' labels, so all N count for every gene.
    """
    size, sets = values.shape
    counts = np.zeros((2, size, sets))
    with progress("Permuting", permutations * sets) as advance:
        for some in blocks(permutations, _permutations_a_pass(6 * size)):
            goes_to = np.tile(np.arange(size, dtype=np.uint32)[:, None], some.stop - some.start)
            goes_to[strata.members()] = _draw(strata, strata.sizes, some, seed).T
            visit = partial(_gaps_and_sizes, goes_to, strata.labeled * 1.0)
            tiles = operator.reaching([strata.labeled]).sweep(visit)
            row_sizes = np.concatenate([sizes for _, (_, sizes) in tiles])
            tasks = [
                (goes_to[:, batch], np.concatenate([gaps[:, batch] for _, (gaps, _) in tiles]))
                for batch in blocks(goes_to.shape[1], BATCH // 2)
            ]
            del tiles
            for column in range(sets):
                labels = values[:, [column]].toarray()[:, 0]
                # An offset changes no comparison, but would use up their digits.
                labels[strata.labeled] -= np.median(labels[strata.labeled])
                ties = TIE * row_sizes * np.abs(labels).max()
                thresholds = operator.apply(labels[:, None])[:, 0] - ties
                count = partial(_count_batch, operator, labels, thresholds)
                counts[:, :, column] += sum(run_tasks(count, tasks, executor=executor))
                advance(goes_to.shape[1])
    return counts


def _gaps_and_sizes(
    goes_to: np.ndarray, labeled: np.ndarray, genes: np.ndarray, tile: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    lanes = np.arange(len(genes))
    gaps = tile[genes, lanes][:, None] - tile[goes_to[genes], lanes[:, None]]
    return gaps, labeled @ np.abs(tile[:, : len(genes)])


def _count_batch(
    operator: Operator,
    labels: np.ndarray,
    thresholds: np.ndarray,
    task: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    goes_to, gaps = task
    permuted = np.empty(goes_to.shape)
    np.put_along_axis(permuted, goes_to, labels[:, None], axis=0)
    counts = np.zeros((2, len(labels)), np.int32)
    count_with_own_label_back(
        operator.multiply(permuted), permuted, gaps, labels, thresholds, counts
    )
    return counts
