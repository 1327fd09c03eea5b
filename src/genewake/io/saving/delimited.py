"""Write tables as delimited text, a few million cells a second."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genewake.io.tables.cells import matches

_ROWS_AT_ONCE = 100_000
# A spreadsheet runs text that starts like this, unless it is a number or a lone sign.
_FORMULA = r"^[-=+@]."
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def encode(
    tables: Iterable[pd.DataFrame], separator: str, *, header: bool = True
) -> Iterator[bytes | pa.Buffer]:
    """Yield the UTF-8 text of tables with the same columns. Floats read back exactly."""
    for table in tables:
        if header:
            names = as_text(pd.Series(list(map(str, table.columns)), dtype=object), separator)
            yield (separator.join(names.to_pylist()) + "\n").encode()
            header = False
        for start in range(0, len(table) if table.shape[1] else 0, _ROWS_AT_ONCE):
            rows = table.iloc[start : start + _ROWS_AT_ONCE]
            columns = [_cells(column, separator) for _, column in rows.items()]
            columns[-1] = pc.binary_join_element_wise(columns[-1], "", "\n")
            lines = pc.binary_join_element_wise(*columns, separator)
            _, offsets, text = lines.buffers()
            yield text[: np.frombuffer(offsets, dtype=np.int32)[len(lines)]]


def _cells(column: pd.Series, separator: str) -> pa.Array:
    if column.dtype.kind not in "biuf":
        return as_text(column, separator)
    values = pa.array(column, from_pandas=True)
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    text = pc.if_else(values, "TRUE", "FALSE") if column.dtype.kind == "b" else values
    return pc.cast(text, pa.string()).fill_null("NA")


def as_text(column: pd.Series, separator: str) -> pa.Array:
    """Escape each distinct value once, since sets and genes repeat down a table."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # The cells hold lists.
        codes, distinct = pd.factorize(column.astype(str))
    text = pa.array([*map(str, distinct.tolist()), ""], pa.string())
    if (formulas := matches(text, _FORMULA)).any():
        guarded = pc.binary_join_element_wise("'", text, "")
        text = pc.if_else(formulas & ~matches(text, _NUMBER), guarded, text)
    # A spreadsheet may split a line at commas or semicolons too, and run what follows.
    if (awkward := matches(text, f'["\r\n{separator}]|[,;\t] *[-=+@]')).any():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(awkward, quoted, text)
    return text.take(np.where(codes < 0, len(distinct), codes))
