"""Check expression, and put it on a scale that a Gaussian model can take."""

import os
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.record import Note, counted, some_of
from genewake.io.expression.files import (
    from_anndata,
    heads_samples,
    place_of_genes,
    read_expression,
)
from genewake.io.tables.cells import heads_genes, identifiers

_FEWEST_SAMPLES = 3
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
    table = _as_frame(expression)
    notes = list(table.attrs.get("notes", ()))
    genes = pd.Index(identifiers(table.columns), name="gene")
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


def _as_frame(expression: Any) -> pd.DataFrame:
    if isinstance(expression, str | os.PathLike):
        return read_expression(expression)
    if isinstance(expression, pd.DataFrame):
        return _by_sample(expression)
    if hasattr(expression, "var_names"):
        return from_anndata(expression)
    if isinstance(expression, np.ndarray) and expression.ndim == 2:
        digits = len(str(expression.shape[1]))
        names = [f"G{number + 1:0{digits}}" for number in range(expression.shape[1])]
        return pd.DataFrame(expression, columns=names)
    _refuse(
        "Expression must be a DataFrame or array of samples by genes, an AnnData object or a "
        f"file, not {type(expression).__name__}."
    )


def _by_sample(table: pd.DataFrame) -> pd.DataFrame:
    """Move a first column of names into the index, and turn a table whose rows are genes."""
    if table.shape[1] and table.index.dtype.kind == "i" and table.index.name is None:
        first = table.columns[0]
        worded = pd.api.types.infer_dtype(table.iloc[:, 0]) == "string"
        if table.columns.is_unique and (worded or heads_samples(first) or heads_genes(first)):
            table = (
                table.set_index(first)
                if table.iloc[:, 0].is_unique or heads_genes(first)
                else table
            )
    rows, columns = (list(map(str, names)) for names in table.axes)
    by_name = heads_genes(table.index.name)
    if not by_name and place_of_genes(table.index.name, rows, columns) != "rows":
        return table
    turned = table.T
    reason = (
        f"their name {table.index.name!r}" if by_name else f"names such as {rows[:1] + columns[:1]}"
    )
    turned.attrs["notes"] = (Note(f"Took the rows as genes, by {reason}"),)
    return turned


def _checked_values(table: pd.DataFrame, genes: pd.Index) -> np.ndarray:
    if len(table) < _FEWEST_SAMPLES or len(genes) < 2:
        _refuse(
            f"A network needs at least {_FEWEST_SAMPLES} samples and 2 genes, and the expression "
            f"has {counted(len(table), 'sample')} and {counted(len(genes), 'gene')}. If the table "
            "is the other way round, transpose it or set --genes-in."
        )
    if (genes == "").any():
        _refuse(f"Gene number {(genes == '').argmax() + 1} has no name. Name it or remove it.")
    if genes.has_duplicates:
        _refuse(
            f"These gene names appear twice: {some_of(genes[genes.duplicated()].unique())}. "
            "Keep one of each, merge them, or use identifiers that are unique."
        )
    try:
        values = table.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        text = genes[[not pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]]
        _refuse(
            f"These columns of the expression are not numbers: {some_of(text)}. Put the samples' "
            "names in the index, and give batch or sex as covariates."
        )
    if (bad := ~np.isfinite(values)).any():
        sample, gene = np.unravel_index(bad.argmax(), bad.shape)
        _refuse(
            f"The expression has {counted(int(bad.sum()), 'missing or infinite value')}, the first "
            f"({values[sample, gene]}) for the gene {genes[gene]} in the sample "
            f"{table.index[sample]}. Impute them, or remove those samples or the genes concerned: "
            f"{some_of(genes[bad.any(axis=0)])}."
        )
    if len(table) == len(genes) and np.abs(values - values.T).max() < 1e-6 * np.ptp(values):
        _refuse(
            "The expression is square and symmetric, like a covariance or correlation matrix. "
            "Give the measurements themselves, samples by genes."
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
