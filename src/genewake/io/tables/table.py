"""The one path for tables, from a file or a DataFrame. Formats only say what columns mean."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genewake.core.errors import InputError
from genewake.core.record import Note, counted, some_of
from genewake.core.running.memory import require_memory
from genewake.io.tables import cells
from genewake.io.tables.headers import HeaderTest, Start, find_start, names_identifiers
from genewake.io.tables.headings import heading
from genewake.io.tables.rows import SPREADSHEET_ERROR, Rows, find_separator, hidden_names, read_rows
from genewake.io.tables.sources import FilePath, Source, open_source

MAX_COLUMNS = 500_000
# Expression is held as one block, and other tables column by column.
MAX_SEPARATE_COLUMNS = 50_000
_SAMPLED = 2000
_FEW_COLUMNS = 32
_MOST_FOOTNOTES = 20
_SENTENCE = re.compile(r"\s[a-z]{3,}\s|\s\S*\s[a-z]{3}")


class Coded(NamedTuple):
    """A column of text, as its distinct values and a code for each row."""

    codes: np.ndarray
    values: pa.Array


class Table:
    """Columns by position. Text stays text until a reader asks for numbers.

    Attributes
    ----------
    name : str
        The file, for messages.
    header : list of str
        The name of each column; without a header (`named` is false), its number from 1.
    lines : numpy.ndarray or pandas.Index
        Where each row is: its line in a file, or its label in a DataFrame.
    """

    def __init__(
        self,
        name: str,
        header: list[str],
        columns: dict[int, Coded | np.ndarray],
        lines: np.ndarray | pd.Index,
        *,
        named: bool = True,
    ) -> None:
        self.name, self.header, self.named, self.lines = name, header, named, lines
        self._columns = columns
        self._headings = list(map(heading, header))
        self._kinds: dict[int, int] = {}
        self._coded: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, row: int) -> str:
        """Name a row for a message."""
        word = "row" if isinstance(self.lines, pd.Index) else "line"
        return f"{self.name}, {word} {self.lines[row]}"

    def title(self, column: int) -> str:
        """Name a column for a message."""
        name = self.header[column]
        return f"column {name!r}" if self.named and name else f"column {column + 1}"

    def find(self, pattern: str) -> list[int]:
        """Return the columns whose heading, in lower case and without marks, fits `pattern`."""
        fits = re.compile(pattern).fullmatch
        return [at for at, name in enumerate(self._headings) if fits(name)]

    def position(self, column: str | int, option: str) -> int:
        """Return the column that the user named, by its heading or its number from 1."""
        wanted = str(column)
        exact = [at for at, name in enumerate(self.header) if name == wanted]
        found = exact or self.find(re.escape(heading(wanted)) or "(?!)")
        if not found and wanted.isdecimal() and 1 <= int(wanted) <= len(self.header):
            found = [int(wanted) - 1]
        if len(found) != 1:
            msg = (
                f"{self.name} has {'more than one' if found else 'no'} column {wanted!r}. Give "
                f"{option} a column's number, or one of: {some_of(self.header, limit=20)}."
            )
            raise InputError(msg)
        return found[0]

    def coded(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a column as a code for each row, and the identifiers that they point to."""
        if column not in self._coded:
            self._coded[column] = self._encode(column)
        return self._coded[column]

    def _encode(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        held = self._columns[column]
        if isinstance(held, np.ndarray):
            return cells.encode_identifiers(held)
        values = pc.if_else(cells.matches(held.values, SPREADSHEET_ERROR), "", held.values)
        return held.codes, cells.without_number_formats(values)

    def text(self, column: int) -> np.ndarray:
        """Return a column as identifiers."""
        codes, names = self.coded(column)
        return names[codes]

    def says(self, column: int, pattern: str) -> np.ndarray:
        """Return whether each cell of a column fits `pattern`, in any letter case."""
        codes, names = self.coded(column)
        return cells.matches(pa.array(names, pa.string()), f"(?i)^({pattern})$")[codes]

    def numbers(self, column: int) -> np.ndarray:
        """Return a column as floats, with NaN where there is no value."""
        held = self._columns[column]
        if isinstance(held, np.ndarray):
            return held.astype(float)

        def refuse(code: int, fault: str) -> InputError:
            where = self.where(int((held.codes == code).argmax()))
            value = held.values[code].as_py()
            return InputError(f"{where}, {self.title(column)}: {value[:60]!r} {fault}.")

        return cells.parse_numbers(held.values, refuse).take(held.codes)

    def kind(self, column: int) -> int:
        """Return what a column holds: BLANK, WHOLE (yes and no too), FRACTION or TEXT."""
        if column not in self._kinds:
            self._kinds[column] = self._kind_of(column)
        return self._kinds[column]

    def _kind_of(self, column: int) -> int:
        held = self._columns[column]
        if isinstance(held, np.ndarray):
            known = held[~pd.isna(held)]
            whole = held.dtype.kind != "f" or (np.floor(known) == known).all()
            return (cells.WHOLE if whole else cells.FRACTION) if len(known) else cells.BLANK
        found = cells.kinds(held.values).astype(np.int8).take(held.codes)
        kind = int(cells.prevailing_kind(found))
        return cells.WHOLE if kind == cells.TEXT and cells.are_truths(held.values) else kind

    def take(self, rows: np.ndarray) -> "Table":
        """Return the table with only some of its rows."""
        columns: dict[int, Coded | np.ndarray] = {}
        for at, held in self._columns.items():
            if isinstance(held, Coded):
                codes, used = pd.factorize(held.codes[rows])
                columns[at] = Coded(codes, held.values.take(used))
            else:
                columns[at] = held[rows]
        return Table(self.name, self.header, columns, self.lines[rows], named=self.named)

    def frame(self, index: int) -> pd.DataFrame:
        """Return the table by the column `index`, with numbers as numbers and NaN for blanks."""
        columns = {}
        for column in range(len(self.header)):
            if column != index and self.kind(column) != cells.BLANK:
                text = pd.Series(self.text(column), dtype=object)
                found = cells.kinds(pa.array(text, pa.string()))
                is_text = (found == cells.TEXT).any() and self.kind(column) != cells.FRACTION
                # As a category, "none" is a value like any other.
                text = text.mask(text.isin(["", "NA", "N/A", "n/a", "NaN", "nan"]))
                columns[column] = text if is_text else pd.Series(self.numbers(column))
        frame = pd.DataFrame(columns, index=range(len(self)))
        frame.columns = pd.Index([self.header[column] for column in columns])
        return frame.set_axis(pd.Index(self.text(index), name=self.header[index] or None))


def question(table: Table, doubt: str, ways: str) -> InputError:
    """Return the error for a table that can be read in two ways, which shows its columns."""
    shown = [
        name if table.named and name else f"{at + 1} ({table.text(at)[0][:20]})"
        for at, name in enumerate(table.header[:30])
    ]
    columns = some_of([*shown, *table.header[30:]], limit=30)
    return InputError(f"In {table.name}, {doubt}. Its columns are: {columns}. {ways}.")


def table_of(frame: pd.DataFrame, name: str, *, index: bool = False) -> Table:
    """Convert a DataFrame. With `index`, its row labels become the first columns."""
    series = [column for _, column in frame.items()]
    header = [_flat_name(label) for label in frame.columns]
    if index:
        levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
        series = [*levels, *series]
        header = [cells.identifier(level.name) for level in levels] + header
    columns = {at: _column_of(values) for at, values in enumerate(series)}
    return Table(name, header, columns, frame.index)


def _flat_name(label: object) -> str:
    return " ".join(map(cells.identifier, label if isinstance(label, tuple) else [label]))


def _column_of(values: pd.Series | pd.Index) -> Coded | np.ndarray:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        return values.to_numpy()
    if values.dtype.kind in "biuf":
        return values.to_numpy(dtype=float, na_value=np.nan)
    try:
        codes, names = cells.encode_identifiers(values)
    except TypeError:  # Cells that hold lists name nothing, but they need not be used.
        codes, names = cells.encode_identifiers(values.astype(str))
    return Coded(codes, pa.array(names, pa.string()))


class TableReader:
    """A file's table, read as far as its header, so that a format can choose its columns.

    `notes` of the source take the lines that were skipped.
    """

    def __init__(
        self,
        source: Source,
        *,
        is_header: HeaderTest = names_identifiers,
        header: bool | None = None,
        quoted: bool = True,
    ) -> None:
        self.source = source
        self._blocks = read_rows(source, find_separator(source), quoted=quoted)
        first = next((rows for rows in self._blocks if not rows.comments().all()), None)
        if first is None:
            raise self._no_rows()
        self._require_columns(first.widths.max(), MAX_COLUMNS)
        start = find_start(first[:5000], is_header, header)
        self.named = start.header is not None
        self._names = start.header or []
        if not self.named:
            above = first[first.lines < start.line]
            source.notes.extend(hidden_names(above[above.comments()]))
        self.first = self._data(first[first.lines >= start.line])
        self._note_skipped(start)
        if not len(self.first):
            raise self._no_rows()
        numbers = [str(column + 1) for column in range(self.first.widths.max())]
        self.header = start.header or numbers

    def _require_columns(self, count: int, limit: int) -> None:
        if count > limit:
            msg = f"{self.source.name} has {count:,} columns; the limit is {limit:,}. Split it."
            raise InputError(msg)

    def _no_rows(self) -> InputError:
        return InputError(
            f"{self.source.name} holds no rows of data; a line that starts with # is a comment. "
            "Check the step that made it."
        )

    def _note_skipped(self, start: Start) -> None:
        if start.titles:
            message = f"Skipped {counted(len(start.titles), 'line')} above the data"
            self.source.notes.append(Note(message, tuple(repr(line[:60]) for line in start.titles)))

    def _data(self, rows: Rows) -> Rows:
        """Drop comments, footnotes, totals and repeated headers; refuse a row that is too long."""
        dropped = rows.comments()
        self.source.notes.extend(hidden_names(rows[dropped]))
        leading = rows.grid([0])
        suspects = pc.equal(leading, self._names[0]).to_numpy(False) if self._names else []
        for at in np.flatnonzero(suspects):
            dropped[at] |= rows.row(at) == self._names
        end = len(rows) - _footnotes(rows)
        dropped[end:] = True
        if end > 1 and re.fullmatch(r"(?i)(grand )?totals?:?|sum:", leading[end - 1].as_py()):
            dropped[end - 1] = True
        # Fences and the end mark of a series matrix are no news.
        if lost := rows.lines[dropped][~cells.matches(leading.filter(dropped), "^[!`]")].tolist():
            message = "Skipped comments, footnotes, totals or repeated headers, in lines"
            self.source.notes.append(Note(message, tuple(map(str, lost))))
        rows = rows[~dropped] if dropped.any() else rows
        if self.named and (long := rows.widths > len(self._names)).any():
            msg = (
                f"{self.source.name}, line {rows.lines[long.argmax()]} has "
                f"{rows.widths[long.argmax()]} cells, but the header names {len(self._names)}. "
                "Name every column, and put quotes around a cell that holds the separator."
            )
            raise InputError(msg)
        return rows

    def blocks(self) -> Iterator[Rows]:
        """Yield all the rows of data, a block at a time. This can be done once."""
        return itertools.chain([self.first], map(self._data, self._blocks))

    def sample(self) -> Table:
        """Return the first rows, with every column."""
        rows = max(min(_SAMPLED, 100 * _SAMPLED // len(self.header)), 5)
        return self._table([self.first[:rows]], range(len(self.header)))

    def read(self, columns: Iterable[int] | None = None) -> Table:
        """Return every row. Only `columns` are kept, which is what lets a huge file fit."""
        wanted = range(len(self.header)) if columns is None else sorted(set(columns))
        return self._table(self.blocks(), wanted)

    def _table(self, blocks: Iterable[Rows], columns: Sequence[int]) -> Table:
        self._require_columns(len(columns), MAX_SEPARATE_COLUMNS)
        parts: list[list[pa.Array]] = []
        lines, size = [], 0
        # Column by column, a wide block would take thousands of small steps.
        groups = [list(columns)] if len(columns) > _FEW_COLUMNS else [[at] for at in columns]
        for rows in blocks:
            parts.append([rows.grid(group).dictionary_encode() for group in groups])
            size += sum(part.nbytes for part in parts[-1])
            lines.append(rows.lines.astype(np.uint32))
            require_memory(3 * size, job=f"Reading {self.source.name}", way_out="Filter it first.")
        coded: dict[int, Coded | np.ndarray] = {}
        for group in groups:
            joined = _joined([block.pop(0) for block in parts], len(group))
            coded.update(zip(group, joined, strict=True))
        # Arrow would keep the blocks' memory, which NumPy needs next and cannot reach.
        pa.default_memory_pool().release_unused()
        return Table(self.source.name, self.header, coded, np.concatenate(lines), named=self.named)


def _footnotes(rows: Rows) -> int:
    """Count the sentences under a table: each in one cell, or split after a blank line."""
    last = rows[-_MOST_FOOTNOTES:]
    for count, at in enumerate(reversed(range(1, len(last)))):
        apart = last.lines[at] > last.lines[at - 1] + 1 and last.widths[at] != last.widths[at - 1]
        words = " ".join(last.row(at)[:100])
        split = apart and words.endswith(".")
        if not ((last.widths[at] == 1 or split) and _SENTENCE.search(words)):
            return count
    return len(last) - 1 if len(last) and last.widths[0] > 1 else 0


def _joined(blocks: list[pa.Array], width: int) -> Iterator[Coded]:
    """Yield the columns of blocks that are dictionary-encoded row after row."""
    if width == 1:
        whole = pa.chunked_array(blocks).unify_dictionaries().combine_chunks()
        yield Coded(whole.indices.to_numpy(), whole.dictionary)
        return
    values = pa.concat_arrays([block.dictionary.cast(pa.large_string()) for block in blocks])
    starts = itertools.accumulate((len(block.dictionary) for block in blocks), initial=0)
    grids = [block.indices.to_numpy().reshape(-1, width) for block in blocks]
    shifts = np.repeat(np.fromiter(starts, np.int64, len(grids)), list(map(len, grids)))
    for first in range(0, width, _FEW_COLUMNS):
        for column in np.vstack([grid[:, first : first + _FEW_COLUMNS] for grid in grids]).T:
            codes, used = pd.factorize(column + shifts)
            own = values.take(used).cast(pa.string()).dictionary_encode()
            narrow = own.indices.to_numpy().astype(np.min_scalar_type(-len(own.dictionary) - 1))
            yield Coded(narrow[codes], own.dictionary)


def read_table(path: FilePath, *, is_header: HeaderTest = names_identifiers) -> Table:
    """Read a whole table."""
    with open_source(path) as source:
        return TableReader(source, is_header=is_header).read()
