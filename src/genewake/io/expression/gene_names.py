"""Give each gene of an expression one name of its own."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.errors import InputError
from genewake.core.expression import Expression
from genewake.core.record import Note, counted, some_of
from genewake.io.labels.identifiers import as_mapping, match_genes
from genewake.io.networks.edges import network_from_edges
from genewake.io.tables.cells import heading, identifiers

# What annotation tools write for a feature that has no gene. Alone, NA may be a gene's name.
_NO_NAME = ["NA", "N/A", "nan", "NaN", "None", "-", "--", "---", ".", "?"]


def with_mapped_names(expression: Expression, mapping: Any) -> Expression:
    """Rename the genes by a table of identifiers. One that it lacks keeps its name."""
    table, old = as_mapping(mapping), expression.genes
    assert table is not None
    named = network_from_edges(set(identifiers(_new_names(table, old))) - {"", *_NO_NAME}, [], [])
    try:
        positions, _ = match_genes(named, old, mapping=table, role="expression")
    except InputError:
        msg = (
            f"The mapping names none of the expression's genes, which look like {some_of(old[:3])}."
            " It needs one column of those, and one of their new names."
        )
        raise InputError(msg) from None
    new = old.where(positions < 0, named.genes[positions])
    renamed = pd.Series(new, index=old.rename(None))[new != old]
    aliases = expression.aliases
    if aliases is not None:
        once = renamed[~renamed.index.duplicated()]
        aliases = aliases.map(once).fillna(aliases)
    notes = [Note(f"Renamed {len(renamed):,} of the {counted(len(old), 'gene')} by the mapping")]
    if unknown := tuple(old[positions < 0]):
        message = f"Kept the identifier of {counted(len(unknown), 'gene')} without one new name"
        notes.append(Note(message, unknown))
    aliases = renamed if aliases is None else pd.concat([renamed, aliases])
    return dataclasses.replace(expression, genes=new, aliases=aliases).noting(*notes)


def _new_names(table: pd.DataFrame, genes: pd.Index) -> pd.Series:
    """Return the other of two columns, or the symbols among more."""
    if table.shape[1] == 2:
        unversioned = genes.str.partition(".", expand=False).str[0]
        fits = [unversioned.isin(identifiers(column)).sum() for _, column in table.items()]
        return table.iloc[:, 0 if fits[1] > 2 * fits[0] else 1]
    for name, column in table.items():
        if heading(name) in _SYMBOL_HEADINGS:
            return column
    msg = (
        f"The mapping has {table.shape[1]} columns, and none is headed symbol. Give that heading "
        "to the genes' new names, or keep only them and the expression's identifiers."
    )
    raise InputError(msg)


_SYMBOL_HEADINGS = {
    *("symbol", "genesymbol", "approvedsymbol", "hgncsymbol", "mgisymbol", "hugosymbol"),
    *("genename", "externalgenename"),
}


def with_unique_names(expression: Expression, counts: bool | None) -> Expression:
    """Leave out the nameless. Of a repeated name, sum the counts, or keep the highest mean."""
    genes = expression.genes
    nameless = (genes == "") | (genes.isin(_NO_NAME) & genes.duplicated(keep=False))
    if nameless.any():
        note = Note(f"Left out {counted(int(nameless.sum()), 'gene')} without a name")
        expression = expression.take(genes=~nameless).noting(note)
    genes, values = expression.genes, expression.values
    if genes.is_unique:
        return expression
    repeated = tuple(genes[genes.duplicated()].unique())
    names = counted(len(repeated), "name that repeats", "names that repeat")
    codes, distinct = genes.factorize()
    if expression.are_counts if counts is None else counts:
        ones = np.ones(len(genes), values.dtype)
        summing = sparse.csr_array(
            (ones, (np.arange(len(genes), dtype=np.int32), codes.astype(np.int32)))
        )
        summed = values @ summing
        if sparse.issparse(summed):
            summed.sort_indices()
        merged = dataclasses.replace(expression, values=summed, genes=distinct.rename("gene"))
        return merged.noting(Note(f"Summed the counts of {names}", repeated))
    means = pd.DataFrame(values).mean() if isinstance(values, np.ndarray) else values.mean(axis=0)
    highest = pd.Series(means).fillna(-np.inf).groupby(codes).idxmax().to_numpy()
    note = Note(f"Kept the values of the highest mean for {names}", repeated)
    return expression.take(genes=highest).noting(note)
