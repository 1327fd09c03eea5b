"""Two groups of samples, each prepared on its own and on the same genes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.expression import Expression
from genewake.core.record import Note, counted, some_of
from genewake.inference.comparison.thinning import counts_behind, equally_deep
from genewake.inference.preparation import scales, selection
from genewake.inference.preparation.covariates import (
    Covariates,
    basis_of,
    design_of,
    residuals_on,
    sample_table,
)
from genewake.inference.preparation.data import PreparedData
from genewake.inference.preparation.pipeline import Account, Preparation, prepare_data
from genewake.io.tables.cells import identifiers

#: With fewer degrees of freedom, even a correlation of 0.8 cannot be told from none.
LEAST_FREEDOM = 11
#: The covariates determine the groups if they leave less than this share of their variance.
LEAST_LEFT = 0.01


def find_groups(
    groups: Covariates, expression: Expression, between: Sequence[object] | None
) -> tuple[list[str], np.ndarray]:
    """Return the two groups' names, and each sample's group: 0, 1, or -1 for neither."""
    given = pd.Series(groups) if isinstance(groups, Mapping) else groups
    table = sample_table(given, expression, "groups")
    if table.shape[1] > 1:
        msg = (
            f"The groups must be one column, and there are {table.shape[1]}: {some_of(table)}. "
            "Give the table as `annotations`, and the name of the column as `groups`."
        )
        raise InputError(msg)
    column = table.iloc[:, 0]
    known = column.notna().to_numpy()
    labels = np.full(len(column), "", object)
    labels[known] = identifiers(column[known])
    found = [name for name in dict.fromkeys(labels[known][_order(column[known])]) if name]
    listed = some_of(f"{name} ({np.sum(labels == name):,})" for name in found) or "none"
    if between is None:
        names = found
        if len(names) != 2:
            way_out = " Choose two, with `between`." * (len(names) > 2)
            msg = f"A comparison takes two groups, and the samples have: {listed}.{way_out}"
            raise InputError(msg)
    else:
        names = list(identifiers(pd.Series(between, dtype=object)))
        if len(names) != 2 or len(set(names) & set(found)) != 2:
            msg = f"`between` must name two of the groups, not {some_of(names)}. They are {listed}."
            raise InputError(msg)
    return names, pd.Index(names).get_indexer(labels)


def _order(column: pd.Series) -> np.ndarray:
    """Sort by a categorical's own order, and otherwise by name."""
    keys = column.cat.codes if column.dtype == "category" else column.astype(str)
    return np.argsort(keys.to_numpy(), kind="stable")


def prepare_groups(
    expression: Expression,
    names: list[str],
    codes: np.ndarray,
    asked: Preparation,
    rng: np.random.Generator,
) -> tuple[list[PreparedData], Account]:
    """Return each group's data, free of its own means, variances and depths."""
    known = pd.DataFrame(index=expression.samples)
    if asked.covariates is not None:
        known = sample_table(asked.covariates, expression).set_axis(expression.samples)
    expression = replace(expression, annotations=known.rename(columns=str))
    asked = replace(asked, covariates=list(expression.annotations) or None)
    for code, name in enumerate(names):
        _require_freedom(name, int(np.sum(codes == code)), int(np.sum(codes == code)) - 1)
    expression, kept = selection.without_samples(expression, codes < 0, "in neither group")
    codes = codes[kept]
    design = _separable_design(expression, asked, codes)

    expression, scale, methods = _equally_noisy(expression, codes, asked.counts, rng)
    asked = replace(asked, counts=None if scale == "unlogged" else scale == "counts")
    settings = {"most_variable": asked.most_variable, "scale": scale}
    notes = list(expression.notes)
    if asked.most_variable is not None:
        within_groups = replace(asked, covariates=np.column_stack([design, codes]))
        chosen = prepare_data(expression, within_groups)[0].genes
        asked = replace(asked, most_variable=None, genes=chosen)
        if len(rest := expression.genes.difference(chosen)):
            message = f"Kept the {len(chosen):,} most variable genes, and set aside the rest"
            notes.append(Note(message, tuple(rest)))

    prepared, accounts = zip(
        *(
            _prepared(name, replace(expression.take(samples=codes == code), notes=()), asked)
            for code, name in enumerate(names)
        ),
        strict=True,
    )
    for name, account, other in zip(names, accounts, accounts[::-1], strict=True):
        for note in account.notes:
            own = replace(note, message=f"{note.message}, in {name}")
            notes.append(note if note in other.notes else own)
    methods += ["Each group was prepared on its own.", *accounts[0].methods]
    genes = prepared[0].genes.intersection(prepared[1].genes)
    if len(genes) < 2:
        msg = f"A comparison needs 2 genes that vary in both groups, and there are {len(genes)}."
        raise InputError(msg)
    return [_among(data, genes) for data in prepared], Account(
        accounts[0].settings | settings, list(dict.fromkeys(notes)), methods
    )


def _require_freedom(name: str, samples: int, left: int) -> None:
    if left < LEAST_FREEDOM:
        spent = samples - 1 - left
        msg = (
            f"The group {name} is too small to judge: it has {counted(samples, 'sample')}, and a "
            f"comparison needs {LEAST_FREEDOM + 1 + spent} in each"
            f"{' with these covariates' * (spent > 0)}. Add samples, or join groups that are alike."
        )
        raise InputError(msg)


def _separable_design(expression: Expression, asked: Preparation, codes: np.ndarray) -> np.ndarray:
    """Return the covariates' columns, unless they determine the groups."""
    design, described = design_of(asked.covariates, expression)

    def determines(columns: np.ndarray) -> bool:
        return residuals_on(basis_of(columns), codes).var() < LEAST_LEFT * codes.var()

    if determines(design):
        alone = [one for one in expression.annotations if determines(design_of(one, expression)[0])]
        msg = (
            f"The groups are determined by the covariates ({some_of(alone or described)}), so a "
            "difference between them could as well be the work of those. Leave them out of "
            "`covariates` to compare all the same, or add samples that part them from the groups."
        )
        raise InputError(msg)
    return design


def _equally_noisy(
    expression: Expression, codes: np.ndarray, counts: bool | None, rng: np.random.Generator
) -> tuple[Expression, scales.Scale, list[str]]:
    """Thin the counts, if there are any to be had; return the scale and the methods too."""
    scale = scales.scale_of(expression, counts)
    if scale != "counts":
        behind = counts_behind(expression) if counts is None else None
        if behind is None:
            return expression, scale, []
        expression = behind
    # Sorted genes make the draws the same whatever the order of the columns.
    expression = expression.take(genes=np.argsort(expression.genes.to_numpy(object)))
    thinned = "Each gene's counts were thinned at random to the lower of the two groups' means"
    note = Note(f"{thinned}, so a gene that is silent in one is so in both")
    return equally_deep(expression, codes, rng).noting(note), "counts", [f"{thinned}."]


def _prepared(name: str, part: Expression, asked: Preparation) -> tuple[PreparedData, Account]:
    try:
        data, account = prepare_data(part, asked)
    except InputError as error:
        msg = f"In the group {name}: {error}"
        raise InputError(msg) from None
    _require_freedom(name, len(data.samples), data.degrees_of_freedom)
    return data, account


def _among(data: PreparedData, genes: pd.Index) -> PreparedData:
    kept = data.genes.isin(genes)
    values = data.values[:, kept]
    values /= values.std(axis=0)
    return replace(
        data,
        genes=data.genes[kept],
        values=values,
        unblurred=values,
        unadjusted=data.unadjusted[:, kept],
        is_regulator=data.is_regulator[kept],
    )
