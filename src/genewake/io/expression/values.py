"""Check expression, and put it on a scale that a Gaussian model can take."""

from typing import Any, NoReturn

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.record import Note, counted, some_of
from genewake.io.expression import conversion

# Whole numbers that stay lower are codes or rounded logs; higher, and every float is whole.
_LARGEST_COUNT_BETWEEN = (30, 2**40)
_EXPRESSED_COUNT = 10
_UNLOGGED_RATIO = 100
_EXPRESSED_SHARE = 0.2


def as_expression(
    expression: Any, *, counts: bool | None = None
) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    """Return expression that is fit to infer from, samples by genes, and notes on what changed.

    Constant genes are set aside. Raw counts lose their barely expressed genes (under 10 reads,
    scaled to the median library, in more than 80% of the samples) and become
    log2 counts per million, with half a read of the median library added to each.

    Parameters
    ----------
    expression : DataFrame, array, AnnData or path
        Samples by genes.
    counts : bool, optional
        Whether the values are raw counts. By default they are if none is negative, the largest
        is over 30, and most of those above 0 are whole (RSEM and Salmon estimate the rest).

    Examples
    --------
    >>> table, notes = as_expression(pd.DataFrame({"A": [1, 2, 4], "B": [3, 1, 2], "C": 5}))
    >>> print(list(table), notes[0])
    ['A', 'B'] Set aside 1 constant gene: C.
    """
    checked = conversion.as_expression(expression, counts=counts)
    table, genes, notes = checked.frame(), checked.genes, list(checked.notes)
    values = _checked_values(table, genes)

    def set_aside(dropped: np.ndarray, kind: str) -> np.ndarray:
        if dropped.any():
            message = f"Set aside {counted(int(dropped.sum()), f'{kind} gene')}"
            notes.append(Note(message, tuple(genes[dropped])))
        return ~dropped

    # A spread of a few units in the last place is rounding, not signal.
    kept = set_aside(np.ptp(values, axis=0) <= 1e-15 * np.abs(values).max(axis=0), "constant")
    if _are_counts(values) if counts is None else counts:
        libraries = _libraries(values, table.index)
        typical = np.median(libraries)
        scaled = values * (typical / libraries)
        enough = scaled >= _EXPRESSED_COUNT
        notes.append(Note("Took the values as raw counts, and used log2 counts per million"))
        kept &= set_aside(kept & (enough.mean(axis=0) < _EXPRESSED_SHARE), "barely expressed")
        # Added after scaling, or a zero would follow the library's size, alike in every gene.
        values = np.log2((scaled + 0.5) / typical * 1e6)
    elif kept.any() and values.min() >= 0 and _span_orders(values[values > 0]):
        notes.append(Note("The values span orders of magnitude, as TPM does; take their logarithm"))
    if kept.sum() < 2:
        _refuse(
            " ".join(map(str, notes))
            + f" A network needs at least 2 genes that vary, and there are {kept.sum()}."
        )
    return pd.DataFrame(values[:, kept], index=table.index, columns=genes[kept]), tuple(notes)


def _refuse(message: str) -> NoReturn:
    raise InputError(message.strip())


def _checked_values(table: pd.DataFrame, genes: pd.Index) -> np.ndarray:
    values = table.to_numpy()
    if (bad := ~np.isfinite(values)).any():
        sample, gene = np.unravel_index(bad.argmax(), bad.shape)
        _refuse(
            f"The expression has {counted(int(bad.sum()), 'missing or infinite value')}, the first "
            f"({values[sample, gene]}) for the gene {genes[gene]} in the sample "
            f"{table.index[sample]}. Impute them, or remove those samples or the genes concerned: "
            f"{some_of(genes[bad.any(axis=0)])}."
        )
    return values


def _are_counts(values: np.ndarray) -> bool:
    low, high = _LARGEST_COUNT_BETWEEN
    if values.min() < 0 or not low < values.max() < high:
        return False
    return bool(2 * np.count_nonzero(values % 1) < np.count_nonzero(values))


def _span_orders(positive: np.ndarray) -> bool:
    return bool(positive.max() > _UNLOGGED_RATIO * np.median(positive))


def _libraries(values: np.ndarray, samples: pd.Index) -> np.ndarray:
    if values.min() < 0:
        _refuse(f"Counts cannot be negative, but one is {values.min():g}.")
    libraries = values.sum(axis=1, keepdims=True)
    if not libraries.all():
        empty = some_of(samples[libraries[:, 0] == 0])
        _refuse(f"These samples have no counts at all: {empty}. Remove them.")
    return libraries
