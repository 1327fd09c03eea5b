"""Which samples are in each of two groups, and whether those can be compared."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.expression import Expression
from genewake.core.record import counted, some_of
from genewake.inference.preparation.covariates import (
    Covariates,
    basis_of,
    design_of,
    residuals_on,
    sample_table,
)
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


def require_freedom(name: str, samples: int, left: int) -> None:
    """Refuse a group whose samples have too few degrees of freedom `left`."""
    if left < LEAST_FREEDOM:
        spent = samples - 1 - left
        msg = (
            f"The group {name} is too small to judge: it has {counted(samples, 'sample')}, and a "
            f"comparison needs {LEAST_FREEDOM + 1 + spent} in each"
            f"{' with these covariates' * (spent > 0)}. Add samples, or join groups that are alike."
        )
        raise InputError(msg)


def separable_design(
    covariates: Covariates | None, expression: Expression, codes: np.ndarray
) -> np.ndarray:
    """Return the covariates' columns, unless they determine the groups."""
    design, described = design_of(covariates, expression)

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
