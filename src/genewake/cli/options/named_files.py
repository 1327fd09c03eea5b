"""Options that take a name, or else a file."""

from pathlib import Path
from typing import Any

from genewake.core.errors import InputError


def table_or_name(text: str | None) -> Any:
    """Return the table by gene that `text` names, if it is a file."""
    from genewake.io import read_gene_table

    return read_gene_table(text) if text and Path(text).expanduser().is_file() else text


def strata_or_name(text: str) -> Any:
    """Return each gene's stratum, if `text` names a file."""
    if text in ("uniform", "degree") or isinstance(table := table_or_name(text), str):
        return text
    if table.shape[1] != 1:
        msg = (
            f"{text} must have two columns, the gene and its stratum, and has {table.shape[1] + 1}."
        )
        raise InputError(msg)
    return table.iloc[:, 0]
