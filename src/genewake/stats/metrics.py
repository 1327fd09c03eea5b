"""How well columns of scores rank a truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from genewake.core.errors import InputError, require_between, require_count
from genewake.core.running.tasks import run_tasks

#: The false positive rate at which the partial AUROC usually ends.
MAX_FPR = 0.1
_COLUMNS_IN_A_TASK = 32


@dataclass(frozen=True, eq=False)
class RankingMetrics:
    """An array for each metric, by column. A column that lacks either class has NaN.

    Attributes
    ----------
    auroc : numpy.ndarray
        The probability that a positive outranks a negative, with a tie counted as one half.
    auprc : numpy.ndarray
        The area under the precision-recall curve, interpolated after Davis and Goadrich (2006).
    partial_auroc : numpy.ndarray
        The area under the ROC curve up to ``max_fpr``, which is also its largest value.
    hits : numpy.ndarray
        The positives among the ``top`` best, expected over the orders of tied candidates.
    average_precision : numpy.ndarray
        The mean over positives of the precision down to their score.
    positives, candidates : numpy.ndarray
        How many positives were ranked, and how many genes in all.
    roc, precision : numpy.ndarray
        Grid by columns: the true positive rate at each false positive rate of ``grid``, and the
        precision on reaching each recall.
    """

    auroc: np.ndarray
    auprc: np.ndarray
    partial_auroc: np.ndarray
    hits: np.ndarray
    average_precision: np.ndarray
    positives: np.ndarray
    candidates: np.ndarray
    roc: np.ndarray
    precision: np.ndarray


def ranking_metrics(
    scores: ArrayLike,
    truth: ArrayLike,
    *,
    among: ArrayLike | None = None,
    max_fpr: float = MAX_FPR,
    top: int = 100,
    grid: ArrayLike = (),
) -> RankingMetrics:
    """Measure how well each column of `scores` ranks the genes of `truth` first.

    Parameters
    ----------
    scores : array
        Genes by columns, or one column. Higher is better, and NaN ranks last.
    truth : array of bool
        The positives: a column for each of `scores`, or one for all. Rows pair by position.
    among : array of bool, optional
        The genes to rank, shaped like `truth`. By default, all.
    max_fpr : float
        The false positive rate at which the partial AUROC ends.
    top : int
        The number of best candidates in which hits are counted.
    grid : array
        Rising values from 0 to 1 at which to trace both curves. By default, none.

    Examples
    --------
    >>> metrics = ranking_metrics([0.9, 0.5, 0.5, 0.1], [True, True, False, False], top=2)
    >>> metrics.auroc, metrics.hits
    (array([0.875]), array([1.5]))
    """
    from genewake.stats import _metrics

    max_fpr = require_between("max_fpr", max_fpr, 0, 1, closed=True)
    top = require_count("top", top)
    values = _as_columns("scores", scores)
    sought = _as_mask("truth", truth, values)
    ranked = _as_mask("among", np.ones(len(values), bool) if among is None else among, values)
    points = np.array(grid, dtype=float).ravel()
    if not np.all(np.diff(points, prepend=0, append=1) >= 0):
        msg = "The grid must hold rising values from 0 to 1."
        raise InputError(msg)

    columns = values.shape[1]
    metrics = np.empty((columns, _metrics.METRIC_COUNT))
    curves = np.empty((columns, 2, len(points)))

    def measure(start: int) -> None:
        block = slice(start, start + _COLUMNS_IN_A_TASK)
        _metrics.measure_rows(
            _as_rows(values, block, float),
            _as_rows(sought, block, bool),
            _as_rows(ranked, block, bool),
            max_fpr,
            top,
            points,
            metrics[block],
            curves[block],
        )

    run_tasks(measure, range(0, columns, _COLUMNS_IN_A_TASK))
    auroc, auprc, partial_auroc, hits, average_precision, *counts = metrics.T
    positives, candidates = np.array(counts, dtype=int)
    roc, precision = curves.transpose(1, 2, 0)
    return RankingMetrics(
        auroc, auprc, partial_auroc, hits, average_precision, positives, candidates, roc, precision
    )


def auroc(scores: np.ndarray, truth: np.ndarray, among: np.ndarray) -> float:
    """Return the AUROC of one vector of scores, for two masks of genes that need no checks."""
    from genewake.stats import _metrics

    rows = (
        _as_rows(each[:, None], slice(None), each.dtype.type)[0] for each in (scores, truth, among)
    )
    metrics = np.empty(_metrics.METRIC_COUNT)
    positives, negatives = _metrics.count_steps(*rows)
    _metrics.summarize(positives, negatives, 1.0, 1, metrics)
    return float(metrics[0])


def _as_columns(name: str, given: ArrayLike) -> np.ndarray:
    array = np.asarray(given)
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        msg = (
            f"{name} must be numbers or booleans, genes by columns, not an array of "
            f"{array.dtype} with the shape {array.shape}."
        )
        raise InputError(msg)
    return array[:, None] if array.ndim == 1 else array


def _as_mask(name: str, given: ArrayLike, scores: np.ndarray) -> np.ndarray:
    mask = _as_columns(name, given)
    if mask.shape not in (scores.shape, (len(scores), 1)):
        msg = f"{name} has the shape {mask.shape} and scores has {scores.shape}. Make them match."
        raise InputError(msg)
    if mask.dtype != bool and not np.all((mask == 0) | (mask == 1)):
        msg = f"{name} must hold only booleans, or 0 and 1."
        raise InputError(msg)
    return mask


def _as_rows(array: np.ndarray, block: slice, dtype: type) -> np.ndarray:
    """Lay out a block of columns in the one way for which the metrics are compiled."""
    columns = array if array.shape[1] == 1 else array[:, block]
    if not columns.flags.f_contiguous:
        # Gathering the block first keeps the transposition within the cache.
        columns = np.ascontiguousarray(columns)
    return np.require(columns.T, dtype, ["C", "W"])
