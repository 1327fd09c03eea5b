"""Permutation p-values: as published, and with each gene's own label held."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from scipy import sparse

from genewake.propagation.nulls import draws
from genewake.propagation.nulls.draws import PermutationJob
from genewake.propagation.nulls.permuted_products import (
    count_any_labels,
    count_by_products,
    products_seconds,
)
from genewake.propagation.nulls.permuted_rows import count_by_rows, rows_seconds
from genewake.propagation.nulls.strata import Strata
from genewake.propagation.operators import Operator, blocks

BYTES_A_DRAW = 8


class PValues(NamedTuple):
    """Genes by sets: p under the published null, and under the one that holds a gene's label.

    `floorless` marks the held p-values that came from the gene's own row, and not from counts.
    """

    published: np.ndarray
    held: np.ndarray
    floorless: np.ndarray


def permutation_p_values(
    operator: Operator,
    values: sparse.csc_array,
    nulls: Sequence[tuple[Strata, np.ndarray]],
    *,
    permutations: int,
    seed: int,
    executor: Executor | None,
    candidates: np.ndarray | None = None,
) -> PValues:
    """Compute p = (r + 1) / (N + 1), where r of N permutations score as high as the labels.

    `nulls` pairs each null with the columns of `values` that it is for. Where the counting
    has the rows of K at hand, the `candidates` in the tail get their held p-values from those.
    """
    as_high, held_as_high = np.zeros((2, *values.shape[::-1])).transpose(0, 2, 1)
    held_total = np.full(values.shape, permutations, np.int32, order="F")
    floorless, jobs, tails = np.zeros(values.shape, bool, order="F"), [], []
    for strata, columns in nulls:
        two_valued, positives = _higher_of_two_values(values[:, columns], strata)
        if two_valued.any():
            whole = PermutationJob(strata, columns[two_valued], positives, slice(0, permutations))
            step = draws.permutations_a_pass(BYTES_A_DRAW * whole.lengths.sum())
            if candidates is not None and permutations <= step:
                whole = whole._replace(candidates=candidates[:, whole.columns])
            jobs += [whole._replace(permutations=some) for some in blocks(permutations, step)]
        if len(others := columns[~two_valued]):
            as_high[:, others], held_as_high[:, others] = count_any_labels(
                operator, values[:, others], strata, permutations, seed, executor
            )

    for some_jobs in _passes(jobs):
        reaching = operator.reaching(job.strata.labeled for job in some_jobs)
        # Both routes count the same draws. The rows' is the surer of ties, and wins when close.
        by_products = 1.5 * products_seconds(reaching, some_jobs) < rows_seconds(
            reaching, some_jobs
        )
        counts = (count_by_products if by_products else count_by_rows)(
            reaching, some_jobs, seed, executor
        )
        for found, job in zip(counts, some_jobs, strict=True):
            held_high, kept = found.held(job.positives.astype(bool).toarray(), job.total)
            as_high[:, job.columns] += found.high
            held_as_high[:, job.columns] += held_high
            held_total[:, job.columns] -= job.total - kept
            if found.tails is not None:
                floorless[:, job.columns] = ~np.isnan(found.tails)
                tails.append((job.columns, found.tails))
    for passed, total in ((as_high, permutations), (held_as_high, held_total)):
        passed += 1
        passed /= total + 1
    for columns, small in tails:
        held_as_high[:, columns] = np.where(np.isnan(small), held_as_high[:, columns], small)
    return PValues(as_high, held_as_high, floorless)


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


def _passes(jobs: list[PermutationJob]) -> Iterator[list[PermutationJob]]:
    """Group jobs, so that many share one pass over K's rows and their draws still fit."""
    group: list[PermutationJob] = []
    used = 0
    for job in jobs:
        needed = BYTES_A_DRAW * job.total * job.lengths.sum()
        if group and used + needed > draws.BYTES_A_PASS:
            yield group
            group, used = [], 0
        group.append(job)
        used += needed
    if group:
        yield group
