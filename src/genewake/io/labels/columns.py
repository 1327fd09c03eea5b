"""Tell which columns of a table name the genes, which hold labels, and which describe them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.io.tables.cells import FRACTION, TEXT, WHOLE, heads_genes, heads_identifiers
from genewake.io.tables.table import Table

_POSITION = "chr|chrom|chromosome|start|end|stop|strand|position|length"
_BOOKKEEPING = "rank|ranking|order|number|no|nr|year|pmid|pubmed(id)?|omim(id)?|tax(on)?id"
# Entrez ids soon have more digits, and the numbers of rows do not.
_DIGITS_OF_ROW_NUMBERS = 5
# Whole numbers that stay lower are as likely to be scores.
_LARGEST_SCORE = 100
_LARGEST_COUNT = 1000
_MOST_GENES = 10_000


class Columns(NamedTuple):
    """The positions of the identifiers, of the other numbers, and of the other text."""

    ids: list[int]
    numbers: list[int]
    words: list[int]


def _seldom_repeat(distinct: int, rows: int) -> bool:
    return distinct > 0.7 * min(rows, _MOST_GENES)


def look_like_genes(names: Collection[str]) -> bool:
    """Whether names seldom repeat, as classes do, or hold spaces, as descriptions do."""
    spaced = sum(" " in name for name in names)
    return _seldom_repeat(len(set(names)), len(names)) and 2 * spaced <= len(names)


def _are_numeric_ids(numbers: np.ndarray, beyond: float) -> bool:
    """Whether numbers are Entrez ids, which are whole, seldom repeat, and reach past `beyond`."""
    known = numbers[~np.isnan(numbers)]
    if not max(beyond, _LARGEST_SCORE) < known.max(initial=0) < np.inf or known.min() < 1:
        return False
    return not (known % 1).any() and _seldom_repeat(len(np.unique(known)), len(known))


def holds_numeric_ids(series: pd.Series) -> bool:
    """Whether a Series is a column of Entrez ids, and not labels of genes named 0, 1, 2."""
    rows = series.index
    if rows.name is not None or rows.dtype.kind != "i" or series.dtype.kind not in "iuf":
        return False
    numbers = series.to_numpy(float, na_value=np.nan)
    unfiltered = isinstance(rows, pd.RangeIndex) and series.dtype.kind != "f" and series.is_unique
    if unfiltered and numbers.max(initial=0) > len(series):
        return True
    return _are_numeric_ids(numbers, rows.to_numpy().max(initial=0))


def are_flags(table: Table, column: int) -> bool:
    """Whether a column holds only 0, 1 and blanks."""
    return bool(np.isin(np.nan_to_num(table.numbers(column)), (0, 1)).all())


def id_columns(table: Table, gene_column: str | int | None = None) -> list[int]:
    """Return the columns that may name the genes, the likeliest first."""
    if gene_column is not None:
        return [table.position(gene_column, "--gene-column")]
    headed, others, numbered = list[int](), list[int](), list[int]()
    for column, name in enumerate(table.header):
        named, kind = table.named and heads_identifiers(name), table.kind(column)
        if kind == FRACTION or (kind != TEXT and column and not named):
            continue
        codes, names = table.coded(column)
        real = ~np.isin(names, ("", "NA"))
        names, given = names[real], names[codes[real[codes]]]
        # Beside names, small numbers are labels, even under a heading such as "seeds".
        small = kind == WHOLE and max(map(len, names), default=0) <= 2 and (headed or others)
        if not len(names) or small or (column and set(names) <= {"-1", "0", "1"}):
            continue
        if named and (kind != WHOLE or heads_genes(name)):
            headed.append(column)
        elif kind == WHOLE:
            long = max(map(len, names)) > _DIGITS_OF_ROW_NUMBERS
            distinct = _seldom_repeat(len(names), len(given))
            (others if long and distinct else numbered).append(column)
        elif look_like_genes(given):
            others.append(column)
    found = sorted(headed, key=lambda at: not heads_genes(table.header[at])) + others
    numbered.sort(key=lambda at: not table.header[at])
    found += _unlabeled_entrez_ids(table, found, numbered[:1])
    found = found or numbered[:1] or [at for at in [0] if table.kind(at) == TEXT]
    if not found:
        msg = (
            f"{table.name} has no column of genes among {table.header[:8]}. "
            "Name it with --gene-column."
        )
        raise InputError(msg)
    return found


def _unlabeled_entrez_ids(table: Table, named: list[int], numbered: list[int]) -> list[int]:
    """Find Entrez ids that no heading announces: after row numbers, or with no header at all."""
    whole = [at for at in range(1, len(table.header)) if table.kind(at) == WHOLE]
    if len(whole) != 1 or whole[0] in named:
        return []
    if named:
        beyond = np.inf if table.named or table.kind(0) != TEXT else _LARGEST_COUNT
    elif numbered:
        beyond = np.inf if table.header[numbered[0]] else np.nanmax(table.numbers(numbered[0]))
    else:
        beyond = 0
    return whole if beyond < np.inf and _are_numeric_ids(table.numbers(whole[0]), beyond) else []


def classify(table: Table, gene_column: str | int | None) -> Columns:
    """Sort the columns, leaving out row numbers, ranks, and places in the genome."""
    ids = id_columns(table, gene_column)
    places = table.find(_POSITION)
    facts = [*(places if len(places) > 1 else ()), *table.find(_BOOKKEEPING)]
    skipped = {*ids, *(at for at in facts if not _is_set(table, at))}
    # A first column without a name holds the numbers of the rows.
    if not table.header[0] or (not table.named and len(table.coded(0)[1]) == len(table) > 2):
        skipped |= {0} if table.kind(0) != FRACTION else set()
    kinds = {at: table.kind(at) for at in range(len(table.header)) if at not in skipped}
    numbers = [at for at, kind in kinds.items() if kind in (WHOLE, FRACTION)]
    if isinstance(table.lines, pd.Index):
        # In a DataFrame, a column of NaN is a set with no labels, to be skipped by name.
        numbers = [at for at, kind in kinds.items() if kind != TEXT]
    return Columns(ids, numbers, [at for at, kind in kinds.items() if kind == TEXT])


def _is_set(table: Table, column: int) -> bool:
    return set(table.coded(column)[1]) - {"", "NA"} == {"0", "1"}
