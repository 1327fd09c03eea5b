"""What the cells of a table mean: headings, identifiers and numbers."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

# Spaces, and the invisible marks that come along when text is pasted from a page.
PADDING = " \t\r\n\x0b\x0c\xa0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"


def heading(name: object) -> str:
    """Reduce a column's name to its letters and digits, in lower case.

    Examples
    --------
    >>> heading("adj.P.Val"), heading("#node1")
    ('adjpval', 'node1')
    """
    return re.sub(r"[\W_]", "", str(name).lower())


def identifier(value: Any) -> str:
    """Write an identifier as text; a missing one is empty.

    Examples
    --------
    >>> [identifier(value) for value in (" TP53", 7157, 7157.0, None)]
    ['TP53', '7157', '7157', '']
    """
    if isinstance(value, str):
        return str(value).strip(PADDING)
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip(PADDING)
    # One missing value turns a column of Entrez ids into floats.
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return "" if pd.isna(value) is True else str(value)


def encode_identifiers(values: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return a code for each value, and the distinct identifiers that the codes point to."""
    if not isinstance(values, pd.Series | pd.Index | np.ndarray):
        values = np.fromiter(values, dtype=object)
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    cleaned = np.array([identifier(value) for value in distinct.tolist()], dtype=object)
    merged, names = pd.factorize(cleaned)
    return merged.astype(np.int32)[codes], names


def identifiers(values: Iterable[Any]) -> np.ndarray:
    """Return each value as an identifier."""
    codes, names = encode_identifiers(values)
    return names[codes]
