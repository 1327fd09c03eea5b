"""What a report is made of, apart from how it is written out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeAlias

import pandas as pd

from genewake.core.record import Record
from genewake.report.drawing.charts import PANEL
from genewake.report.drawing.scene import Scene


@dataclass(frozen=True)
class Chart:
    """A figure that `draw` makes on the axes ``ax``. Its files take its `name`."""

    kind: ClassVar = "chart"
    name: str
    title: str
    caption: str
    draw: Callable[..., Any]
    size: tuple[float, float] = PANEL


@dataclass(frozen=True)
class Picture:
    """A figure of named genes, which light up together with their rows in a table.

    A wide one has an `upright` layout too, for a phone.
    """

    kind: ClassVar = "picture"
    name: str
    title: str
    caption: str
    scene: Scene
    upright: Scene | None = None


@dataclass(frozen=True)
class Points:
    """Sentences that each stand alone."""

    kind: ClassVar = "points"
    sentences: Sequence[str]


class Shares(NamedTuple):
    """A cell that splits a whole among names."""

    names: Sequence[str]
    shares: Sequence[float]


class Jump(NamedTuple):
    """A cell that opens one of a section's views."""

    name: str
    view: int


@dataclass(frozen=True)
class Table:
    """Columns by their headings. `genes` ties rows to nodes; two `narrow` tables fit abreast."""

    kind: ClassVar = "table"
    title: str
    caption: str
    columns: dict[str, Sequence[Any]]
    genes: Sequence[int] | None = None
    narrow: bool = False


Block: TypeAlias = Chart | Picture | Points | Table | str


class View(NamedTuple):
    """What a section shows of one set."""

    name: str
    blocks: Sequence[Block]


class Section(NamedTuple):
    """A question and its answer. Of the `views`, the reader sees one at a time."""

    title: str
    blocks: Sequence[Block] = ()
    views: Sequence[View] = ()


class Methods(NamedTuple):
    """A paragraph for a paper, and the works that it cites."""

    text: str
    references: list[str]


class Page(NamedTuple):
    """A whole report. Each of the `facts` is a figure and what it counts."""

    subject: str
    headline: str
    answer: Sequence[str]
    facts: Sequence[tuple[str, str]]
    sections: Sequence[Section]
    record: Record
    methods: Methods

    def figures(self, *, most_views: int) -> Iterator[tuple[Chart | Picture, int, str]]:
        """Yield each figure, with the number and name of its view, or with 0 if it is in none."""
        for section in self.sections:
            views = [View("", section.blocks), *section.views[:most_views]]
            for number, (name, blocks) in enumerate(views):
                for block in blocks:
                    if isinstance(block, Chart | Picture):
                        yield block, number if len(section.views) > 1 else 0, name


def columns_of(table: pd.DataFrame, **headings: str) -> dict[str, Sequence[Any]]:
    """Take those of the named columns that `table` has, under their headings."""
    return {heading: table[name].tolist() for name, heading in headings.items() if name in table}


def in_words(names: Sequence[object]) -> str:
    """Join names as a sentence does.

    Examples
    --------
    >>> in_words(["ATM", "ATR", "CHEK1"])
    'ATM, ATR and CHEK1'
    """
    *others, last = map(str, names)
    return f"{', '.join(others)} and {last}" if others else last
