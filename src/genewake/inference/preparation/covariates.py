"""What is known of the samples, and is to be regressed out."""

import os
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from genewake import io
from genewake.core.errors import InputError
from genewake.core.record import Note, counted, some_of
from genewake.inference.scatter import regress_out
from genewake.io.tables.cells import identifiers

Covariates: TypeAlias = (
    pd.DataFrame | pd.Series | Mapping | Sequence | np.ndarray | os.PathLike[str]
)

LEAST_DEGREES_OF_FREEDOM = 2
# What is left of a gene that the covariates explain is rounding error.
EXPLAINED = 1e-7


def design_of(covariates: Covariates | None, samples: pd.Index) -> tuple[np.ndarray, list[Note]]:
    """Return a column for each numeric covariate and for each level of the others."""
    if covariates is None:
        return np.empty((len(samples), 0)), []
    table = _by_sample(covariates, samples).infer_objects()
    columns, described = [], []
    for name, column in table.items():
        numeric = pd.api.types.is_numeric_dtype(column)
        missing = ~np.isfinite(column.astype(float)) if numeric else column.isna() | (column == "")
        if missing.any():
            msg = (
                f"The covariate {name} has no value for {some_of(samples[missing.to_numpy()])}. "
                "Fill it in, or remove those samples."
            )
            raise InputError(msg)
        if numeric and not _numbers_groups(column):
            columns.append(column.to_numpy(float)[:, None])
            described.append(f"{name} (a number)")
        else:
            codes, levels = pd.factorize(column)
            columns.append(codes[:, None] == np.arange(len(levels)))
            described.append(f"{name} ({counted(len(levels), 'group')})")
    note = Note(f"Regressed out {counted(len(columns), 'covariate')}", tuple(described))
    return np.hstack(columns, dtype=float), [note]


def _numbers_groups(column: pd.Series) -> bool:
    """Whether whole numbers repeat so often that they may name batches.

    Groups remove a linear trend too, so this reading is the safe one: it costs only a few degrees
    of freedom, where the other would leave a batch effect in.
    """
    return bool((column.astype(float) % 1 == 0).all()) and 3 * column.nunique() <= len(column)


def _by_sample(covariates: Covariates, samples: pd.Index) -> pd.DataFrame:
    if isinstance(covariates, str | os.PathLike):
        covariates = io.read_sample_table(covariates)
    if isinstance(covariates, pd.Series):
        covariates = covariates.to_frame(covariates.name or "covariate")
    try:
        table = pd.DataFrame(covariates)
    except (TypeError, ValueError) as error:
        msg = f"The covariates must be a table with a row for each sample, or its file ({error})."
        raise InputError(msg) from None
    if table.shape[1] == 0:
        msg = "The covariates have no column. Give at least one, or leave them out."
        raise InputError(msg)
    names = pd.Index(identifiers(samples))
    unnamed = table.index.equals(pd.RangeIndex(len(table)))
    for position in range(table.shape[1] if unnamed and table.shape[1] > 1 else 0):
        column = table.iloc[:, position]
        holds_names = column.is_unique and names.isin(identifiers(column)).mean() > 0.5
        # Where the samples have no names, a count from 0 is a covariate like any other.
        if holds_names and not samples.equals(pd.RangeIndex(len(samples))):
            table, unnamed = table.set_index(table.columns[position]), False
            break
    rows = pd.Index(identifiers(table.index))
    if rows.equals(names):
        return table
    if rows.is_unique and names.isin(rows).all():
        return table.iloc[rows.get_indexer(names)]
    if unnamed and len(table) == len(samples):
        return table
    if unnamed:
        fault = f"have {counted(len(table), 'row')} for {counted(len(samples), 'sample')}"
    elif rows.has_duplicates:
        fault = f"name these samples twice: {some_of(rows[rows.duplicated()].unique())}"
    else:
        fault = (
            f"lack the samples {some_of(names[~names.isin(rows)], limit=4)}; "
            f"theirs are named like {some_of(rows[:2])}"
        )
    msg = f"The covariates {fault}. Give one row for each sample, under the same name."
    raise InputError(msg)


def adjust(table: pd.DataFrame, design: np.ndarray) -> tuple[pd.DataFrame, int, list[Note]]:
    """Return the residuals of the genes that still vary, and their degrees of freedom."""
    # Squares of very large or very small numbers would leave the range of a float.
    values = table.to_numpy() / np.abs(table.to_numpy()).max()
    residuals, degrees_of_freedom = regress_out(values, design)
    if degrees_of_freedom < LEAST_DEGREES_OF_FREEDOM:
        msg = (
            f"The covariates leave {degrees_of_freedom} of the {len(table)} samples' degrees of "
            f"freedom, and a network needs {LEAST_DEGREES_OF_FREEDOM}. Leave out those that differ "
            "for nearly every sample."
        )
        raise InputError(msg)
    kept = np.ptp(residuals, axis=0) > EXPLAINED * np.ptp(values, axis=0)
    if kept.sum() < 2:
        msg = f"The covariates explain all but {counted(int(kept.sum()), 'gene')}. Use fewer."
        raise InputError(msg)
    message = f"Set aside {counted(int((~kept).sum()), 'gene')} that the covariates fully explain"
    notes = [] if kept.all() else [Note(message, tuple(table.columns[~kept]))]
    return pd.DataFrame(residuals[:, kept], columns=table.columns[kept]), degrees_of_freedom, notes
