"""Count permutations by one pass over K's rows, which serves any number of sets at once."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial

import numpy as np

from genewake.propagation.nulls._permutations import (
    DRAWS_AHEAD,
    TOGETHER,
    Exceedances,
    RunningSums,
    count_as_high,
    list_by_tile,
    set_thresholds,
)
from genewake.propagation.nulls.draws import Counts, PermutationJob, draw
from genewake.propagation.nulls.floorless import in_tail
from genewake.propagation.operators import TILE_ROW_SECONDS, Operator, new_tile
from genewake.propagation.sparse_rows import sparse_rows
from genewake.stats.tails import PermutationTails


def rows_seconds(operator: Operator, jobs: list[PermutationJob]) -> float:
    """Estimate the time of :func:`count_by_rows`."""
    return operator.sweep_seconds() + operator.size / operator.lanes * _seconds_a_tile(jobs)


def count_by_rows(
    operator: Operator, jobs: list[PermutationJob], seed: int, executor: Executor | None
) -> Iterator[Counts]:
    """Yield each job's counts, and its candidates' tails, which would need the same rows again."""
    tiles = operator.sweep(
        partial(_count_tile, [_Counter(job, seed, operator) for job in jobs]),
        seconds_a_tile=_seconds_a_tile(jobs),
        executor=executor,
        description="Permuting",
    )
    for index in range(len(jobs)):
        fields = zip(*(found[index] for _, found in tiles), strict=True)
        yield Counts(*(np.vstack(parts) for parts in fields if parts[0] is not None))


def _seconds_a_tile(jobs: list[PermutationJob]) -> float:
    rows = sum(job.total * int(job.lengths.sum() + np.count_nonzero(job.sizes)) for job in jobs)
    return rows * TILE_ROW_SECONDS


class _Counter:
    """Counts one job's permutations, for a tile of K's rows at a time."""

    def __init__(self, job: PermutationJob, seed: int, operator: Operator) -> None:
        self._tie, self._lanes, self._rough = operator.tie, operator.lanes, operator.is_rough
        counts, lengths = job.sizes, job.lengths
        run_starts = np.cumsum(lengths) - lengths
        # Strata by sets, with a row of zeros at the end for the unlabeled genes.
        self._reach = np.pad(run_starts[:, None] + counts, ((0, 1), (0, 0))).astype(np.uint32)
        sets, strata = np.nonzero(counts.T)
        stops, first, set_marks = np.unique(
            self._reach[strata, sets], return_index=True, return_inverse=True
        )
        set_starts = np.searchsorted(sets, np.arange(len(job.columns) + 1))
        parts = (run_starts[strata[first]], stops, set_starts, set_marks)
        draws = draw(job.strata, lengths, job.permutations, seed)
        padded = np.pad(draws.ravel(), (0, DRAWS_AHEAD))
        self._running_sums = RunningSums(
            padded, draws.shape[1], *(part.astype(np.uint32) for part in parts)
        )

        times_drawn = np.bincount(
            draws.ravel() // self._lanes, minlength=len(job.strata.codes) // self._lanes + 1
        )
        self._tile_starts, self._by_tile = (
            np.cumsum([0, *times_drawn]),
            np.empty(draws.size, np.uint32),
        )
        list_by_tile(draws.ravel(), self._lanes, self._tile_starts.copy(), self._by_tile)
        self._codes, self._positives = job.strata.codes, sparse_rows(job.positives)
        self._total, self._candidates = job.total, job.candidates
        if job.candidates is not None:
            self._is_positive = job.positives.astype(bool).toarray()
            self._tails = PermutationTails(job.positives, self._codes, seed=seed, tie=self._tie)

    def __call__(self, genes: np.ndarray, tile: np.ndarray) -> Counts:
        counts = self._count(genes, tile)
        if self._candidates is None:
            return counts
        as_high, total = counts.held(self._is_positive[genes], self._total)
        wanted = in_tail((as_high + 1) / (total + 1), self._total) & self._candidates[genes]
        tails, lanes = np.full(wanted.shape, np.nan), np.flatnonzero(wanted.any(axis=1))
        if len(lanes):
            tails[lanes] = self._tails(tile.T[lanes], held=genes[lanes], wanted=wanted[lanes])
        return counts._replace(tails=tails)

    def _count(self, genes: np.ndarray, tile: np.ndarray) -> Counts:
        thresholds, *counts = (new_tile(self._reach.shape[1], rough=self._rough) for _ in range(4))
        set_thresholds(tile, self._positives, self._tie, thresholds)
        exceedances = Exceedances(thresholds, self._reach[self._codes[genes]], *counts)
        sums = new_tile(len(self._running_sums.mark_stops) * TOGETHER, rough=self._rough)
        start, stop = self._tile_starts[genes[0] // self._lanes :][:2]
        count_as_high(tile, self._by_tile[start:stop], self._running_sums, sums, exceedances)
        return Counts(*np.array(counts, np.int32).transpose(0, 2, 1)[:, : len(genes)])


def _count_tile(counters: list[_Counter], genes: np.ndarray, tile: np.ndarray) -> list[Counts]:
    return [count(genes, tile) for count in counters]
