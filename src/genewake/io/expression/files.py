"""Expression from delimited text, workbooks, GCT, GEO series matrices and AnnData."""

import dataclasses
import functools
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from genewake.core.errors import InputError, choose
from genewake.core.memory import require_memory
from genewake.core.record import Note, counted
from genewake.io.tables import cells
from genewake.io.tables.rows import Rows
from genewake.io.tables.sources import FilePath, Source, open_source
from genewake.io.tables.table import TableReader

_SAMPLE_HEADING = re.compile(
    r"(samples?|arrays?|patients?|subjects?|cells?|cellline|barcodes?|runs?|librar(y|ies)"
    r"|observations?|obs|individuals?|specimens?)(ids?|names?)?"
)
_GENE_NAME = re.compile(
    r"ENS[A-Z]*[GT]\d{6,}.*|FBgn\d+|WBGene\d+|AT[1-5CM]G\d{5}|Y[A-P][LR]\d{3}[WC].*|\d+\w*_at"
    r"|ILMN_\d+|(?i:gene[-_. ]?\d+)"
)
_SAMPLE_NAME = re.compile(
    r"GSM\d+|[SED]R[RXS]\d+.*|TCGA[-.].+|GTEX[-.].+|.*\.(?i:bam|cel)|(?i:sample.?\d+)"
)
# What featureCounts and others put between a gene's name and its values.
_ANNOTATION = "chr|chrom|chromosome|start|end|strand|(gene|effective)?length|description"
# What a sample sheet puts beside the genes. Genes are not spelled like this.
_SAMPLE_FACT = (
    r"[Bb]atch|[Aa]ge|[Ss]ex|[Gg]roup|[Cc]ondition|[Tt]reatment|[Rr]eplicate|[Cc]lass|[Ll]abel"
)
# What HTSeq and STAR count besides genes.
_TALLY = r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"


def heads_samples(name: object) -> bool:
    """Whether a column's name says that it holds samples."""
    return bool(_SAMPLE_HEADING.fullmatch(cells.heading(name)))


def read_expression(
    path: FilePath,
    *,
    genes_in: str | None = None,
    sheet: str | None = None,
    layer: str | None = None,
) -> pd.DataFrame:
    r"""Read expression as samples by genes, with the values as they are in the file.

    What was read and left out is in ``.attrs["notes"]``. Checks and the transformation of raw
    counts come later, in :func:`genewake.infer`.

    Parameters
    ----------
    path : path
        Delimited text, a workbook, GCT 1.2 or 1.3, a GEO series matrix or ``.h5ad``.
    genes_in : {"rows", "columns"}, optional
        Needed unless the format, the header's first cell (``gene`` or ``sample``) or the form of
        the names settles it: the wrong way round gives a plausible, useless network.
    sheet : str, optional
        The sheet of a workbook; by default the first.
    layer : str, optional
        The layer of an ``.h5ad`` file; by default ``X``.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "expression.csv"
    >>> _ = path.write_text("gene,liver,lung\nTP53,1.5,2.5\nATM,0.5,0.25")
    >>> read_expression(path).to_dict("list")
    {'TP53': [1.5, 2.5], 'ATM': [0.5, 0.25]}
    """
    if genes_in is not None:
        genes_in = choose("place for the genes", genes_in, ("rows", "columns"))
    if isinstance(path, str | os.PathLike) and Path(path).suffix.lower() == ".h5ad":
        frame = from_anndata(_read_h5ad(path), layer=layer)
        return _noted(frame.T if genes_in == "rows" else frame, Path(path).name, "AnnData", [])
    with open_source(path, sheet=sheet) as source:
        if re.match(r'"?#1\.[23]\b', source.head):
            frame, kind = _read_gct(source), "GCT"
            frame = frame if genes_in == "columns" else frame.T
        else:
            _require_series_values(source)
            frame, genes_in = _read_delimited(source, genes_in)
            frame, kind = frame.T if genes_in == "rows" else frame, f"genes in {genes_in}"
    return _noted(frame, source.name, kind, source.notes)


def _noted(frame: pd.DataFrame, name: str, kind: str, notes: list[Note]) -> pd.DataFrame:
    tallies = np.array([bool(re.fullmatch(_TALLY, gene)) for gene in frame.columns], dtype=bool)
    if tallies.any():
        notes.append(
            Note("Left out the counts of reads without a gene", tuple(frame.columns[tallies]))
        )
        frame = frame.loc[:, ~tallies]
    frame = frame.rename_axis(index="sample", columns="gene")
    size = f"{counted(len(frame), 'sample')} of {counted(frame.shape[1], 'gene')}"
    frame.attrs["notes"] = (
        Note(f"Read {size} from {name} ({kind})"),
        *notes,
        *cells.dates_among(frame.columns),
    )
    return frame


def _require_series_values(source: Source) -> None:
    if re.search(r'!series_matrix_table_begin.*\n.*\n+"?!series_matrix_table_end', source.head):
        msg = (
            f"{source.name} is a GEO series matrix with no rows of expression, as is usual for "
            "sequencing studies. Download the counts from the series' supplementary files."
        )
        raise InputError(msg)


def _is_header(row: list[str]) -> bool:
    return any(heads_samples(name) or cells.heads_identifiers(name) for name in row[:2])


def _read_delimited(source: Source, genes_in: str | None) -> tuple[pd.DataFrame, str]:
    """Return the table as it lies in the file, and where its genes are."""
    reader = TableReader(source, is_header=_is_header)
    header, width = reader.header, len(reader.header)
    top = reader.first[: max(100_000 // width, 5)]
    found = cells.kinds(top.grid(np.arange(width))).reshape(len(top), width)
    kinds = cells.prevailing_kind(found)
    blank = np.array([not name or not reader.named for name in header]) & (kinds == cells.BLANK)
    used = np.flatnonzero(~blank).tolist() or [0]
    # Names come first, or after the row numbers; a column that is only numbers needs a heading.
    headed = [at for at in used[:3] if reader.named and _is_header([header[at]])]
    worded = [at for at in used if kinds[at] == cells.TEXT]
    numbered = [at for at in used[:1] if not header[at] and kinds[at] == cells.WHOLE]
    candidates = [at for at in headed if kinds[at] != cells.FRACTION]
    if worded[:1] == used[:1] or not candidates:
        candidates = [at for at in worded if at in used[:1] or _is_header([header[at]])] + numbered
    names = next(iter(candidates), None)
    if names is None and kinds[used[0]] == cells.WHOLE and genes_in == "rows":
        names = used[0]

    row_names = [] if names is None else top.grid([names]).to_pylist()
    corner = next((header[at] for at in (names, *headed) if at is not None and header[at]), "")
    genes_in = genes_in or _orientation(source.name, corner, row_names, header[1:])
    if (names is None) if genes_in == "rows" else not reader.named:
        msg = f"{source.name} names no genes in its {genes_in}. Add them, or check --genes-in."
        raise InputError(msg)

    left_out = {*worded, *numbered}
    if genes_in == "rows":
        left_out |= {at for at in used if re.fullmatch(_ANNOTATION, cells.heading(header[at]))}
        left_out |= {at for at in used if reader.named and cells.heads_genes(header[at])}
    else:
        left_out |= {at for at in used if re.fullmatch(_SAMPLE_FACT, header[at])}
    values = [at for at in used if at != names and at not in left_out]
    if not values:
        msg = f"{source.name} has no column of numbers. Expression is a table of genes and samples."
        raise InputError(msg)
    if described := tuple(header[at] for at in sorted(left_out - {names}) if header[at]):
        source.notes.append(Note("Left out the columns that hold no expression", described))
    return _matrix(reader, names, values), genes_in


def place_of_genes(corner: object, rows: list[str], columns: list[str]) -> str | None:
    """Return "rows" or "columns", if the heading above the rows or the form of the names tells."""

    def mostly(pattern: re.Pattern[str], names: list[str]) -> bool:
        return 2 * sum(map(bool, map(pattern.fullmatch, names[:500]))) > len(names[:500])

    down = cells.heads_genes(corner) or mostly(_GENE_NAME, rows) or mostly(_SAMPLE_NAME, columns)
    across = heads_samples(corner) or mostly(_GENE_NAME, columns) or mostly(_SAMPLE_NAME, rows)
    return None if down == across else "rows" if down else "columns"


def _orientation(name: str, corner: str, rows: list[str], columns: list[str]) -> str:
    if len(rows) > 2 and rows == columns[: len(rows)]:
        msg = (
            f"{name} has the same names on its rows and columns, like a covariance or correlation "
            "matrix. Give the measurements themselves, genes by samples."
        )
        raise InputError(msg)
    if (place := place_of_genes(corner, rows, columns)) is None:
        msg = (
            f"{name} does not settle whether its genes are the rows ({', '.join(rows[:3])}) or the "
            f"columns ({', '.join(columns[:3])}). Give --genes-in rows or --genes-in columns "
            "(in Python, genes_in)."
        )
        raise InputError(msg)
    return place


def _matrix(
    reader: TableReader, names: int | None, columns: list[int], skip: int = 0
) -> pd.DataFrame:
    """Read `columns` as numbers, after `skip` rows, with the column `names` as the index."""

    def refuse(rows: Rows, grid: pa.Array, position: int, fault: str) -> InputError:
        row, column = divmod(int(position), len(columns))
        where = f"line {rows.lines[row]}, column {reader.header[columns[column]]!r}"
        return InputError(
            f"{reader.source.name}, {where}: {grid[position].as_py()[:60]!r} {fault}."
        )

    blocks, index = list[np.ndarray](), list[str]()
    for block in reader.blocks():
        rows, skip = block[skip:], max(skip - len(block), 0)
        grid = rows.grid(columns)
        if not blocks and (point := _thousands_point(grid[:100_000])) is not None:
            fault = "stands among counts, so its point may mark thousands. Save the numbers plain"
            raise refuse(rows, grid, point, fault)
        numbers = cells.parse_numbers(grid, functools.partial(refuse, rows, grid))
        blocks.append(numbers.reshape(len(rows), len(columns)))
        index += rows.grid([names or 0]).to_pylist()
        job = f"Reading {reader.source.name}"
        require_memory(
            8 * len(index) * len(columns), job=job, way_out="Keep fewer genes or samples."
        )
    if names is None:
        index = [f"sample{row + 1}" for row in range(len(index))]
    labels = cells.without_number_formats(pa.array(index, pa.string())).tolist()
    headings = [reader.header[column] for column in columns]
    return pd.DataFrame(np.concatenate(blocks), index=labels, columns=headings, copy=False)


def _thousands_point(grid: pa.Array) -> int | None:
    """Find a cell such as 1.200 among small whole numbers, with no plain fraction anywhere."""
    whole, grouped = (
        cells.matches(grid, r"^\d{1,3}$"),
        cells.matches(grid, r"^[1-9]\d?\d?(\.\d{3})+$"),
    )
    padded = grouped & cells.matches(grid, "0$")
    return (
        int(padded.argmax()) if padded.any() and whole.any() and (whole | grouped).all() else None
    )


def _read_gct(source: Source) -> pd.DataFrame:
    """Line 2 counts the genes and samples and, in version 1.3, the annotations of each."""
    lines = source.head.split("\n", 2)
    sizes = [int(size) for size in re.findall(r"\d{1,12}", lines[1])] if len(lines) == 3 else []
    if len(sizes) not in (2, 4):
        msg = f"{source.name} is not GCT: line 2 must give the numbers of genes and samples."
        raise InputError(msg)
    genes, samples, gene_notes, sample_notes = [*sizes, 1, 0][:4]
    reader = TableReader(dataclasses.replace(source, head="\n\n" + lines[2]), header=True)
    columns = list(range(1 + gene_notes, len(reader.header)))
    frame = _matrix(reader, 0, columns, skip=sample_notes) if columns else pd.DataFrame()
    if frame.shape != (genes, samples):
        msg = (
            f"{source.name} announces {genes:,} genes and {samples:,} samples, but holds "
            f"{len(frame):,} and {len(columns):,}. If it is not truncated, correct line 2."
        )
        raise InputError(msg)
    return frame


def _read_h5ad(path: FilePath) -> Any:
    try:
        import anndata
    except ImportError:
        msg = f"Reading {path} needs anndata: pip install 'genewake[anndata]'."
        raise InputError(msg) from None
    try:
        return anndata.read_h5ad(Path(path).expanduser())
    except (OSError, KeyError, TypeError, ValueError) as error:
        msg = f"Cannot read {path} as AnnData ({error}). Check the path, or write the file again."
        raise InputError(msg) from error


def from_anndata(data: Any, *, layer: str | None = None) -> pd.DataFrame:
    """Return an AnnData object's ``X``, or one of its layers, as a DataFrame."""
    matrix = data.X if layer is None else data.layers.get(layer)
    if matrix is None:
        msg = f"The AnnData object has no {layer or 'X'!r}. Its layers are: {list(data.layers)}."
        raise InputError(msg)
    job = f"Expression of {data.n_obs:,} samples by {data.n_vars:,} genes"
    require_memory(24 * data.n_obs * data.n_vars, job=job, way_out="Keep the most variable genes.")
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    values = matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)
    return pd.DataFrame(values, index=data.obs_names, columns=data.var_names, dtype=float)
