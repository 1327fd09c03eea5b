"""Paired comparisons between methods."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.record import some_of
from genewake.stats.fdr import false_discovery_rates
from genewake.stats.significance import Shift, signed_rank_test

Columns = str | Sequence[str]


def paired_comparisons(
    table: pd.DataFrame,
    metric: str,
    *,
    between: Columns = "method",
    paired_by: Columns = "set",
    by: Columns = (),
) -> pd.DataFrame:
    """Compare every two methods by Wilcoxon's signed-rank test.

    Rows that share a method and a set, such as the folds of cross-validation, are not independent,
    and are averaged first.

    Parameters
    ----------
    table : pandas.DataFrame
        A tidy table, such as that of an :class:`genewake.Evaluation`.
    metric : str
        The column to compare.
    between, paired_by : str or list of str
        The columns that name the things compared, and those that pair their rows.
    by : str or list of str
        Columns that split the table into separate families of tests, such as ``"stratum"``.

    Returns
    -------
    pandas.DataFrame
        The columns of `by`, ``first``, ``second``, the number of ``pairs``, the Hodges–Lehmann
        ``difference`` (first − second) with its 95% interval from ``low`` to ``high``, the
        two-sided ``p_value``, and the Benjamini–Hochberg ``fdr`` within the family.

    Examples
    --------
    >>> table = pd.DataFrame({"set": [*"abcdef"] * 2, "method": ["z"] * 6 + ["raw"] * 6})
    >>> table["hits"] = [5, 7, 9, 6, 8, 12, 4, 5, 6, 2, 3, 6]
    >>> paired_comparisons(table, "hits")
      first second  pairs  difference  low  high  p_value      fdr
    0     z    raw      6         3.5  1.0   6.0  0.03125  0.03125
    """
    between, paired_by, by = map(as_columns, (between, paired_by, by))
    require_columns(table, [metric, *between, *paired_by, *by])
    if not pd.api.types.is_numeric_dtype(table[metric]) or np.isinf(table[metric]).any():
        msg = f"The column {metric!r} must hold finite numbers to be compared."
        raise InputError(msg)
    rows = []
    for family, part in table.groupby(by, sort=False, observed=True) if by else [((), table)]:
        means = part.groupby([*between, *paired_by], sort=False, observed=True)[metric].mean()
        wide = means.unstack(paired_by).reindex(means.index.droplevel(paired_by).unique())
        values = dict(zip(map(level_name, wide.index), wide.to_numpy(float), strict=True))
        tests = []
        for first, second in itertools.combinations(values, 2):
            differences = values[first] - values[second]
            differences = differences[~np.isnan(differences)]
            tests.append((*family, first, second, len(differences), *signed_rank_test(differences)))
        rates = false_discovery_rates(np.array([test[-1] for test in tests]))
        rows += [(*test, rate) for test, rate in zip(tests, rates, strict=True)]
    return pd.DataFrame(rows, columns=[*by, "first", "second", "pairs", *Shift._fields, "fdr"])


def as_columns(names: Columns) -> list[str]:
    """Return one name, or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def level_name(level: object) -> object:
    """Join a combination of levels into one name, and leave a single level as it is."""
    if not isinstance(level, tuple):
        return level
    return level[0] if len(level) == 1 else ", ".join(map(str, level))


def require_columns(table: pd.DataFrame, names: Sequence[str]) -> None:
    """Raise an error unless `table` is a DataFrame with each of these columns, named once."""
    if not isinstance(table, pd.DataFrame):
        msg = f"Give a DataFrame, such as an evaluation's .table, not {type(table).__name__}."
        raise InputError(msg)
    if missing := [name for name in names if name not in table]:
        msg = f"The table has no column {missing[0]!r}. It has: {some_of(table.columns, limit=20)}."
        raise InputError(msg)
    if len(set(names)) < len(names):
        msg = f"Each column can play only one part, but one repeats in: {', '.join(names)}."
        raise InputError(msg)
