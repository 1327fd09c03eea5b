"""Compiled metrics of rankings.

A ranking is reduced to *steps*: runs of candidates, best first, each given by its numbers of
positives and negatives. A step that holds both is a tie. Only the positives are sorted, so a column
costs n log(positives) and not n log n.
"""

import numpy as np

from genewake.core.running.compilation import compiled, compiled_part

METRIC_COUNT = 7
_GENES_AT_ONCE = 512
_LOWEST = -np.finfo(np.float64).max


@compiled_part(inline=True)
def _key(score: float) -> float:
    """Order NaN below every number, even below minus infinity."""
    return -np.inf if np.isnan(score) else max(score, _LOWEST)


@compiled(allocates=True)
def count_steps(
    scores: np.ndarray, truth: np.ndarray, among: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers of positives and of negatives in each step."""
    found = np.empty(len(scores))
    count = 0
    for gene in range(len(scores)):
        if truth[gene] and among[gene]:
            found[count] = _key(scores[gene])
            count += 1
    ordered = np.sort(found[:count])

    # The levels are the positives' distinct scores, padded so that the search needs no bounds.
    padded = 1
    while padded <= count:
        padded *= 2
    levels = np.full(padded, np.nan)
    positives = np.zeros(2 * count + 1, dtype=np.int64)
    distinct = 0
    for position in range(count - 1, -1, -1):
        if distinct == 0 or ordered[position] != levels[distinct - 1]:
            levels[distinct] = ordered[position]
            distinct += 1
        positives[2 * distinct - 1] += 1

    candidates = np.zeros(2 * distinct + 1, dtype=np.int64)
    keys, above = np.empty(_GENES_AT_ONCE), np.empty(_GENES_AT_ONCE, dtype=np.uint32)
    for start in range(0, len(scores), _GENES_AT_ONCE):
        block, ranked = scores[start : start + _GENES_AT_ONCE], among[start:]
        for gene in range(len(block)):
            keys[gene], above[gene] = _key(block[gene]), 0
        # The binary searches advance together, so that none waits on its own last comparison.
        stride = padded >> 1
        while stride:
            probes = levels[stride - 1 :]
            for gene in range(len(block)):
                above[gene] += stride * (probes[above[gene]] > keys[gene])
            stride >>= 1
        for gene in range(len(block)):
            place = np.uint32(2 * above[gene] + (levels[above[gene]] == keys[gene]))
            candidates[place] += ranked[gene]
    negatives = np.empty_like(candidates)
    for step in range(len(candidates)):
        negatives[step] = candidates[step] - positives[step]
    return positives[: len(candidates)], negatives


@compiled(allocates=True)
def summarize(
    positives: np.ndarray, negatives: np.ndarray, max_fpr: float, top: int, out: np.ndarray
) -> None:
    """Write the metrics of the steps to `out`, in the order of ``RankingMetrics``."""
    all_positives, all_negatives = float(positives.sum()), float(negatives.sum())
    out[:] = np.nan
    out[5], out[6] = all_positives, all_positives + all_negatives
    if all_positives == 0 or all_negatives == 0:
        return
    true = false = roc = partial = interpolated = average = hits = 0.0
    for step in range(len(positives)):
        rise, run = float(positives[step]), float(negatives[step])
        before, size = true + false, rise + run
        roc += run * (true + rise / 2)
        width = min(run, max_fpr * all_negatives - false)
        if width > 0:
            partial += width * (true + rise * width / run / 2)
        if rise > 0:
            # Within a tie, precision is (true + x) / (before + x / share) after x positives.
            share = rise / size
            interpolated += rise * share
            if before > 0:
                interpolated += share * (true - before * share) * np.log1p(size / before)
            average += rise * (true + rise) / (before + size)
            hits += share * min(size, max(top - before, 0.0))
        true += rise
        false += run
    out[0] = roc / (all_positives * all_negatives)
    out[1] = min(interpolated / all_positives, 1.0)
    out[2] = partial / (all_positives * all_negatives)
    out[3] = hits
    out[4] = average / all_positives


@compiled(allocates=True)
def trace_curves(
    positives: np.ndarray, negatives: np.ndarray, grid: np.ndarray, out: np.ndarray
) -> None:
    """Write the true positive rate at each false positive rate, and precision at each recall."""
    all_positives, all_negatives = positives.sum(), negatives.sum()
    out[:] = np.nan
    if all_positives == 0 or all_negatives == 0:
        return
    true = false = on_roc = on_recall = 0
    for step in range(len(positives)):
        rise, run = positives[step], negatives[step]
        while on_roc < len(grid) and grid[on_roc] < (false + run) / all_negatives:
            passed = (grid[on_roc] * all_negatives - false) / run
            out[0, on_roc] = (true + rise * max(passed, 0.0)) / all_positives
            on_roc += 1
        while rise and on_recall < len(grid) and grid[on_recall] <= (true + rise) / all_positives:
            passed = (grid[on_recall] * all_positives - true) / rise
            seen = true + false + (rise + run) * passed
            out[1, on_recall] = (true + rise * passed) / seen if seen > 0 else rise / (rise + run)
            on_recall += 1
        true += rise
        false += run
    out[0, on_roc:] = 1.0


@compiled(allocates=True)
def measure_rows(
    scores: np.ndarray,
    truth: np.ndarray,
    among: np.ndarray,
    max_fpr: float,
    top: int,
    grid: np.ndarray,
    metrics: np.ndarray,
    curves: np.ndarray,
) -> None:
    """Fill `metrics` and `curves` for each row of `scores`. A mask of one row serves all."""
    for row in range(len(scores)):
        positives, negatives = count_steps(
            scores[row], truth[row % len(truth)], among[row % len(among)]
        )
        summarize(positives, negatives, max_fpr, top, metrics[row])
        trace_curves(positives, negatives, grid, curves[row])
