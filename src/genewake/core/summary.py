"""How results print, in a terminal and in a notebook."""

import html
from abc import ABC, abstractmethod
from typing import NamedTuple

import pandas as pd

from genewake.core.record import Record


class Summary(NamedTuple):
    """A result in brief: a title, a few plain sentences, and the head of its main table."""

    title: str
    sentences: list[str]
    table: pd.DataFrame


class Result(ABC):
    """What every result has: a record, and a summary that serves as its printed form."""

    record: Record

    @abstractmethod
    def summary(self) -> Summary:
        """Return the result in brief."""

    def __repr__(self) -> str:
        title, sentences, table = self.summary()
        rows = [] if table.empty else [table.to_string(index=False, float_format=_short)]
        return "\n".join([title, *sentences, *rows, *map(str, self.record.notes)])

    def _repr_html_(self) -> str:
        title, sentences, table = self.summary()
        rows = "" if table.empty else table.to_html(index=False, float_format=_short)
        notes = "<br>".join(html.escape(str(note)) for note in self.record.notes)
        # The classes keep a notebook from typesetting a name such as $x$.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{html.escape(title)}</strong><br>{html.escape(' '.join(sentences))}</p>"
            f"{rows}<p><small>{notes}</small></p></div>"
        )


def _short(value: float) -> str:
    return f"{value:.4g}"
