"""Find where a table starts, under its titles and comments, and whether it has a header."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from genewake.io.cells import (
    BLANK,
    FRACTION,
    TEXT,
    WHOLE,
    heads_identifiers,
    kinds,
    prevailing_kind,
)
from genewake.io.rows import Rows

HeaderTest: TypeAlias = Callable[[list[str]], bool]

_MOST_TITLES = 25
_SAMPLED_ROWS, _SAMPLED_CELLS = 200, 200_000
_ENDS_OF_EDGE = {"source", "target", "from", "to"}


class Start(NamedTuple):
    """The header, if any; the line of the first row of data; and the titles above it."""

    header: list[str] | None
    line: int
    titles: list[str]


def names_identifiers(cells: list[str]) -> bool:
    """Whether a row names a column of identifiers, as most headers do."""
    return any(map(heads_identifiers, cells))


def find_start(rows: Rows, is_header: HeaderTest, header: bool | None) -> Start:
    """Look at the first rows of a file, comments included. `header` overrides what is found.

    A header is a row of known headings, or else text above columns of numbers.
    """
    comments = rows.comments()
    data = rows[~comments][:_SAMPLED_ROWS]
    data = data[: max(_SAMPLED_CELLS // int(data.widths.max()), 8)]
    width = int(data.widths.max())
    cells = kinds(data.grid(np.arange(width))).reshape(len(data), width)
    body = slice(len(data) // 2, None)
    columns = prevailing_kind(cells[body])
    top = [data.row(position) for position in range(min(len(data), _MOST_TITLES))]
    filled = np.array([sum(map(bool, row)) for row in top])
    usual = int(np.median(filled[len(top) // 2 :]))
    # A header can be one cell short, above row names; a title is shorter still.
    wide = [
        at
        for at, row in enumerate(top)
        if 2 * filled[at] >= usual and not any(cell.endswith(":") for cell in row[:1])
    ] or [0]
    full = [at for at in wide if filled[at] >= min(usual, 2)] or wide

    numeric = np.isin(columns, (WHOLE, FRACTION))
    has_text = (cells[:, numeric] == TEXT).any(axis=1)
    has_numbers = np.isin(cells[:, numeric], (WHOLE, FRACTION)).any(axis=1)
    known = [at for at in wide if _stands_out(top, at, is_header, has_numbers[at])]
    first_numbers = next((at for at in full if has_numbers[at] and not has_text[at]), 0)
    above = [at for at in wide if at < first_numbers and (has_text[at] or len(top[at]) < usual)]

    found = None
    if header is False:
        pass
    elif known:
        found = top.index(top[max(known, key=lambda at: (filled[at], at))])
    elif worded := [at for at in above if _may_head(top[at], at, data, has_text[at], usual)]:
        found = max(worded, key=lambda at: (filled[at], at))
    elif header or _are_numbered_columns(top[full[0]], cells[full[0]], columns, data, full[0]):
        found = full[0]

    if found is None:
        titles = [" ".join(row).strip() for row in top[: full[0]]]
        line = int(data.lines[full[0]])
        commented = None if header is False else _commented_header(rows[comments], line, is_header)
        return Start(commented if commented and len(commented) >= usual else None, line, titles)
    titles = [" ".join(row).strip() for row in top[:found]]
    names, after = top[found], found + 1
    if after + 1 < len(top) and numeric.any() and _are_units(top[after], cells[after]):
        titles.append(" ".join(top[after]).strip())
        after += 1
    if _lacks_row_names(names, data[after:], cells[after:]):
        names = ["", *names]
    return Start(names, int(data.lines[after - 1]) + 1, titles)


def _stands_out(top: list[list[str]], at: int, is_header: HeaderTest, has_numbers: bool) -> bool:
    """Whether a row reads as a header, and not as data that happens to hold such a word."""
    row = top[at]
    if not is_header(row[:1] if has_numbers else row):
        return False
    others = [other for other in top[at + 1 :] if other != row]
    recurring = {
        cell for other in others for cell, own in zip(other, row, strict=False) if cell == own
    }
    return is_header([cell for cell in row if cell not in recurring])


def _may_head(row: list[str], at: int, data: Rows, has_text: bool, usual: int) -> bool:
    """Whether a row above the numbers can name them. A lone phrase is a title."""
    if sum(map(bool, row)) > 1 or usual == 1:
        return has_text
    adjoins = data.lines[at + 1] == data.lines[at] + 1
    return usual == 2 and (has_text and len(row) == 2 or adjoins and " " not in row[0])


def _are_numbered_columns(
    row: list[str], cells: np.ndarray, columns: np.ndarray, data: Rows, at: int
) -> bool:
    """Whether a row of whole numbers, such as time points or Entrez ids, heads the columns."""
    if len(data) == at + 1 or (cells[1 : len(row)] != WHOLE).any():
        return False
    if len(row) > 1 and row[0] == "" and data.row(at + 1)[0] != "":
        return True
    if len(row) < 4 or len(set(row)) < len(row):
        return False
    steps = np.diff([float(cell) for cell in row[1:]])
    short = len(row) + 1 == data.widths[at + 1 :].min()
    return bool(short or (columns[1:] == FRACTION).all() or (steps == 1).all())


def _commented_header(comments: Rows, line: int, is_header: HeaderTest) -> list[str] | None:
    """Return the last comment above `line` if it is a header, as STRING and BioGRID write it."""
    above = np.flatnonzero(comments.lines < line)
    if not len(above):
        return None
    first, *others = comments.row(above[-1])
    names = [first.lstrip("# "), *others] if first.lstrip("# ") else others
    # A sentence has a space after its mark.
    tight = len(names) > 2 and not first.startswith(("# ", "##")) and first != "#"
    return names if first.startswith("#") and (tight or is_header(names)) else None


def _are_units(row: list[str], cells: np.ndarray) -> bool:
    if np.isin(cells, (WHOLE, FRACTION)).any():
        return False
    bracketed = all(re.fullmatch(r"|-|\(.*\)|\[.*\]", cell) for cell in row)
    return bracketed or (cells[0] == BLANK and row[0] != "NA" and (cells == TEXT).any())


def _lacks_row_names(names: list[str], data: Rows, cells: np.ndarray) -> bool:
    """Whether the header is R's, which leaves out a name for the first column."""
    if not len(data) or not names[0] or 2 * (data.widths == len(names) + 1).sum() <= len(data):
        return False
    row_names = data.grid([0])
    if len(row_names.unique()) < len(row_names):
        return False
    columns = prevailing_kind(cells)
    # Otherwise it is the last name that is missing, or a decimal comma has split a cell.
    return columns[0] == WHOLE or not any(
        (heads_identifiers(names[at]) or names[at].lower() in _ENDS_OF_EDGE)
        and names[at] != "x"
        and columns[at + 1] != TEXT
        and (at == 0 or columns[at + 1] == FRACTION)
        for at in (0, len(names) - 1)
    )
