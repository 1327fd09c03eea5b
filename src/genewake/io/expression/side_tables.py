"""Tables that describe samples or genes, such as covariates and strata."""

from collections.abc import Sequence

import pandas as pd

from genewake.core.errors import InputError
from genewake.core.record import some_of
from genewake.io.tables.cells import TEXT
from genewake.io.tables.headings import heads_genes, heads_rows, heads_samples
from genewake.io.tables.reader import TableReader, read_table
from genewake.io.tables.sources import FilePath, open_source
from genewake.io.tables.table import Table


def read_sample_table(path: FilePath, *, samples: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table with a header and a row for each sample, indexed by the samples' names.

    Names may repeat, as barcodes do, if they are those of `samples`, in the same order.
    """
    with open_source(path) as source:
        table = TableReader(
            source, is_header=lambda cells: any(map(heads_rows, cells)), header=True
        ).read()
    return _indexed(
        table, [at for at, name in enumerate(table.header) if heads_samples(name)], samples
    )


def read_gene_table(path: FilePath) -> pd.DataFrame:
    """Read a table with a row for each gene, indexed by the genes' identifiers."""
    table = read_table(path)
    return _indexed(table, [at for at, name in enumerate(table.header) if heads_genes(name)])


def _indexed(table: Table, headed: list[int], expected: Sequence[str] = ()) -> pd.DataFrame:
    row_names = not table.header[0] and table.kind(0) == TEXT
    unique = [at for at in headed if len(table.coded(at)[1]) == len(table)]
    frame = table.frame(0 if row_names else (unique or headed or [0])[0])
    frame = frame.loc[:, frame.columns != ""]
    if frame.columns.empty:
        msg = f"{table.name} needs a column of names and at least one more, with a header."
        raise InputError(msg)
    if len(expected) and list(frame.index) == list(expected):
        return frame
    frame = frame[~frame.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    if frame.index.has_duplicates:
        repeated = some_of(frame.index[frame.index.duplicated()].unique())
        msg = f"{table.name} has rows that disagree for {repeated}. Keep one row for each."
        raise InputError(msg)
    return frame
