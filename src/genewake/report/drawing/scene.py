"""A picture of named genes as plain shapes, which both a page and matplotlib can draw.

A page needs two such pictures for each of hundreds of sets, and matplotlib takes a tenth of a
second for one. Lengths are in points, from the top left.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from genewake.report.drawing import style

WIDTH = 390
WIDE, UPRIGHT = (760, 480), (WIDTH, 640)
FONT_SIZE = 9.5
BASELINE = 3.4
PILL_HEIGHT = 16
DOT = 7
# In units of the font size. The identifier of a mouse gene in Ensembl just fits.
LONGEST_NAME = 12.7


class Paint(NamedTuple):
    """The colors of a node. Without a fill, only its text shows."""

    fill: str = "none"
    ink: str = style.INK
    anchor: str = "middle"


class Stroke(NamedTuple):
    """The color of a link, and whether it is dashed."""

    color: str
    dashed: bool = False


PAINTS = {
    "dark": Paint(style.BLUE, "#ffffff"),
    "warm": Paint("#fbd58a"),
    "both": Paint("#8fd6c0"),
    "pale": Paint("#e1e7ed"),
    "dot": Paint("#7d8996"),
    "head": Paint(),
    "note": Paint(ink=style.MUTED),
    "start": Paint(ink=style.MUTED, anchor="start"),
    "end": Paint(ink=style.MUTED, anchor="end"),
}
STROKES = {
    "gray": Stroke("#c3cad2"),
    "gap": Stroke(style.GRAY, dashed=True),
    "orange": Stroke(style.ORANGE),
    "indirect": Stroke(style.ORANGE, dashed=True),
    "blue": Stroke(style.BLUE),
    "sky": Stroke("#5aa5d2"),
    "broken": Stroke(style.VERMILION, dashed=True),
}


class Node(NamedTuple):
    """A pill with a name in it, a dot, or bare text. `gene` ties it to the rows of a table."""

    x: float
    y: float
    text: str
    paint: str
    width: float = 0
    height: float = 0
    gene: int | None = None
    tip: str = ""


class Link(NamedTuple):
    """A straight line, and the genes that it concerns."""

    start: tuple[float, float]
    end: tuple[float, float]
    stroke: str
    width: float = 1
    genes: tuple[int, ...] = ()


@dataclass
class Scene:
    """Links, and nodes on top of them."""

    width: float
    height: float
    nodes: list[Node] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    def add_key(self, entries: Iterable[Sequence[Any]]) -> None:
        """Explain paints and strokes, beneath the picture: a name, a text, and perhaps a width."""
        x = self.width
        for kind, text, *width in entries:
            length = 34 + FONT_SIZE * style.text_width(text)
            if x + length > self.width:
                x, self.height = 4, self.height + 16
            y = self.height - 6
            if kind in STROKES:
                self.links.append(Link((x, y), (x + 18, y), kind, *width or [2]))
            else:
                size = (DOT, DOT) if kind == "dot" else (18, 10)
                self.nodes.append(Node(x + 9, y, "", kind, *size))
            self.nodes.append(Node(x + 23, y, text, "start"))
            x += length
        self.height += 2


def pill(name: str, paint: str, gene: int, *, tip: str = "") -> Node:
    """Return a node that is just large enough for its name, not yet placed."""
    text = style.shortened(name, LONGEST_NAME)
    width = FONT_SIZE * style.text_width(text) + 10
    return Node(0, 0, text, paint, width, PILL_HEIGHT, gene, tip or (name if text != name else ""))
