"""Write any result, in the format that a file's extension names."""

import contextlib
import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from genewake.core.errors import InputError, require_count
from genewake.core.network import Network
from genewake.core.ranking import Ranking
from genewake.io.saving import delimited
from genewake.io.saving.atomic import atomic_write
from genewake.io.tables.sources import FilePath

_WORKBOOK_ROWS, _WORKBOOK_COLUMNS = 2**20 - 1, 2**14
_GRAPH_FORMATS = (".graphml", ".cx2")
# Other extensions get TSV, but these would promise something else.
_NOT_WRITTEN = (
    *(".xls", ".ods", ".json", ".html", ".pdf", ".png", ".svg", ".xml", ".gml", ".sif", ".cx"),
    *(".gmt", ".parquet", ".h5ad", ".npz", ".pkl", ".rds", ".zip", ".bz2", ".xz", ".zst"),
)


def output_format(path: FilePath | None) -> str:
    """Return the extension that decides how `path` is written, or refuse it before long work."""
    name = "" if path is None else PurePath(path).name.lower()
    suffix = PurePath(name.removesuffix(".gz")).suffix
    if suffix in _NOT_WRITTEN or name.endswith(".xlsx.gz"):
        msg = (
            f"Cannot write {path} in that format. Use .tsv, .csv, .xlsx, .rnk, .graphml or .cx2; "
            "all but .xlsx can end in .gz."
        )
        raise InputError(msg)
    return suffix


def write(result: Any, path: FilePath | None = None, *, top: int | None = None) -> None:
    """Write a result, a network or a table. The file appears whole or not at all.

    Parameters
    ----------
    result : Ranking, Posterior, Diagnosis, Evaluation, Network, DataFrame or Series
    path : path, optional
        The extension picks the format: ``.tsv``, ``.csv``, ``.xlsx``; ``.rnk`` for GSEA;
        ``.graphml`` or ``.cx2`` for Cytoscape. A further ``.gz`` compresses. Without a path, TSV
        goes to standard output.
    top : int, optional
        Only this many candidates of each set, or edges, or rows. A ranking as a graph shows 50.

    Examples
    --------
    >>> write(pd.DataFrame({"gene": ["TP53", "=1+1"]}))
    gene
    TP53
    '=1+1
    """
    top = None if top is None else require_count("top", top)
    suffix = output_format(path)
    if suffix == ".xlsx":
        pieces: Iterable[Any] = _workbook(_tables(result, top))
    elif suffix in _GRAPH_FORMATS:
        from genewake.io.saving import exports

        lines = getattr(exports, suffix[1:])(exports.drawing_of(result, top))
        pieces = map(str.encode, lines)
    elif suffix == ".rnk":
        pieces = delimited.encode([_ranked_list(result, top)], "\t", header=False)
    else:
        pieces = delimited.encode(_tables(result, top), "," if suffix == ".csv" else "\t")

    if path is None or os.fspath(path) == "-":
        _print(pieces)
        return
    # A reader that has seen enough, such as head, may close a pipe.
    with (
        contextlib.suppress(BrokenPipeError),
        atomic_write(path) as temporary,
        contextlib.ExitStack() as stack,
    ):
        file: Any = stack.enter_context(temporary.open("wb"))
        if os.fspath(path).lower().endswith(".gz"):
            file = stack.enter_context(gzip.GzipFile("", "wb", 1, file, mtime=0))
        for piece in pieces:
            file.write(piece)


def _tables(result: Any, top: int | None) -> Iterable[pd.DataFrame]:
    if isinstance(result, Network):
        from genewake.io.saving.exports import heaviest

        return [heaviest(result.edges, top)]
    if isinstance(result, pd.DataFrame | pd.Series):
        table = pd.DataFrame(result)
    elif isinstance(result, Ranking):
        return result.tables(top=top)
    else:
        table = result.edges if hasattr(result, "edges") else getattr(result, "table", None)
    if not isinstance(table, pd.DataFrame):
        msg = f"Cannot write a {type(result).__name__}. Give a result, a network or a DataFrame."
        raise InputError(msg)
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(allow_duplicates=True) if len(table) else table
    return [table.iloc[:top]]


def _ranked_list(result: Any, top: int | None) -> pd.DataFrame:
    """Return genes and scores, best first. GSEA takes neither a header nor a missing score."""
    scores = getattr(result, "scores", result)
    if not isinstance(scores, pd.DataFrame | pd.Series) or pd.DataFrame(scores).shape[1] != 1:
        msg = "A .rnk file holds the scores of one set. Rank one set, or write .tsv."
        raise InputError(msg)
    column = pd.DataFrame(scores).iloc[:, 0]
    if top is not None and scores is not result:
        column = column.loc[result.table(top=top)["gene"]]
    return column.dropna().sort_values(ascending=False, kind="stable").iloc[:top].reset_index()


def _workbook(tables: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    import xlsxwriter

    parts, rows = [], 0
    for table in tables:
        parts.append(table)
        rows += len(table)
        if rows > _WORKBOOK_ROWS or table.shape[1] > _WORKBOOK_COLUMNS:
            msg = (
                f"A sheet holds {_WORKBOOK_ROWS:,} rows and {_WORKBOOK_COLUMNS:,} columns, and "
                "this table has more. Keep the best with --top, or write .tsv."
            )
            raise InputError(msg)
    table = pd.concat(parts)
    content = io.BytesIO()
    as_text = {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(content, {"constant_memory": True, **as_text}) as workbook:
        sheet = workbook.add_worksheet("genewake")
        # Even so, write() would take {=...} for an array formula.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, max(table.shape[1] - 1, 0), 16)
        sheet.write_row(0, 0, map(str, table.columns), workbook.add_format({"bold": True}))
        for at, row in enumerate(table.itertuples(index=False, name=None), start=1):
            sheet.write_row(at, 0, map(_workbook_cell, row))
    yield content.getvalue()


def _workbook_cell(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if pd.isna(value) is True:
        return None
    return value if isinstance(value, int | float) and abs(value) != np.inf else str(value)


def _print(pieces: Iterable[Any]) -> None:
    binary = getattr(sys.stdout, "buffer", None)
    try:
        sys.stdout.flush()
        for piece in pieces:
            if binary is None:
                sys.stdout.write(bytes(piece).decode())
            else:
                binary.write(piece)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes again when it exits, and would complain a second time.
        with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            msg = f"Cannot write to standard output: {error.strerror}. The output is incomplete."
            raise InputError(msg) from error
