"""A picture of named genes as plain shapes, which both a page and matplotlib can draw.

A page needs two such pictures for each of hundreds of sets, and matplotlib takes a tenth of a
second for one. Lengths are in points, from the top left.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from genewake.report.drawing import style

WIDTH = 390
SMALL, SQUARE, UPRIGHT, WIDE = (WIDTH, 350), (WIDTH, 440), (WIDTH, 600), (760, 400)
FONT_SIZE = 9.5
BASELINE = 3.4
PILL_HEIGHT = 16
DOT = 7
# In units of the font size. The identifier of a mouse gene in Ensembl just fits.
LONGEST_NAME = 12.7


class Paint(NamedTuple):
    """The look of a node. Without a fill, only its text shows."""

    fill: str = "none"
    ink: str = style.INK
    anchor: str = "middle"
    outline: str = "#ffffff"
    line: float = 0.8
    boxed: bool = False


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
    # Where the fill shows a fold change, these tell the genes apart.
    "round": Paint("#ffffff", outline=style.MUTED, line=0.6),
    "framed": Paint("#ffffff", outline=style.INK, line=1.7, boxed=True),
    "boxed": Paint("#ffffff", outline=style.MUTED, line=0.6, boxed=True),
    "pathway": Paint("#35495e", "#ffffff", boxed=True),
    "bar": Paint(style.BLUE, line=0, boxed=True),
    "chance": Paint("#b4bcc5", line=0, boxed=True),
    "head": Paint(),
    "label": Paint(anchor="start"),
    "note": Paint(ink=style.MUTED),
    "start": Paint(ink=style.MUTED, anchor="start"),
    "end": Paint(ink=style.MUTED, anchor="end"),
}
#: From the strongest fall to the strongest rise, in ColorBrewer's RdBu.
SHADES = {
    f"shade{step}": Paint(fill, "#ffffff" if step in (0, 6) else style.INK)
    for step, fill in enumerate(
        ["#2166ac", "#67a9cf", "#d1e5f0", "#dedede", "#fddbc7", "#ef8a62", "#b2182b"]
    )
}
HALOS = {
    f"halo{number}": color
    for number, color in enumerate(
        ["#cdeedd", "#e6dcf5", "#f6efb9", "#f9dbe8", "#d3eef7", "#e6dfd5"]
    )
}
HALO_WIDTH = PILL_HEIGHT + 11
STROKES = {
    "gray": Stroke("#aab3bd"),
    "gap": Stroke(style.GRAY, dashed=True),
    "orange": Stroke(style.ORANGE),
    "indirect": Stroke(style.ORANGE, dashed=True),
    "blue": Stroke(style.BLUE),
    "sky": Stroke("#5aa5d2"),
    "broken": Stroke(style.VERMILION, dashed=True),
}


class Node(NamedTuple):
    """A pill with a name in it, a dot, or bare text. `gene` ties it to the rows of a table.

    A `shade` takes the place of the paint's fill and ink.
    """

    x: float
    y: float
    text: str
    paint: str
    width: float = 0
    height: float = 0
    gene: int | None = None
    tip: str = ""
    shade: str = ""

    @property
    def radius(self) -> float:
        """That of its corners."""
        return 1.5 if PAINTS[self.paint].boxed else self.height / 2

    @property
    def colors(self) -> Paint:
        """The paint that gives its fill and ink."""
        return SHADES[self.shade] if self.shade else PAINTS[self.paint]


class Link(NamedTuple):
    """A straight line, and the genes that it concerns."""

    start: tuple[float, float]
    end: tuple[float, float]
    stroke: str
    width: float = 1
    genes: tuple[int, ...] = ()


@dataclass
class Scene:
    """Halos, links on top of them, and nodes on top of those. A graph can be zoomed."""

    width: float
    height: float
    nodes: list[Node] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    halos: list[Link] = field(default_factory=list)
    is_graph: bool = False

    def add_key(self, entries: Iterable[Sequence[Any]]) -> None:
        """Explain paints, strokes and halos in new lines: a name, a text, and perhaps a width."""
        x = self.width
        for kind, text, *width in entries:
            length = 34 + FONT_SIZE * style.text_width(text)
            if x + length > self.width:
                x, self.height = 4, self.height + 16
            y = self.height - 6
            if kind in STROKES:
                self.links.append(Link((x, y), (x + 18, y), kind, *width or [2]))
            elif kind in HALOS:
                self.halos.append(Link((x + 5, y), (x + 13, y), kind, 12))
            else:
                size = (DOT, DOT) if kind == "dot" else (18, 10)
                self.nodes.append(Node(x + 9, y, "", kind, *size))
            self.nodes.append(Node(x + 23, y, text, "start"))
            x += length
        self.height += 2

    def add_note(self, text: str) -> None:
        """Add a line that must stay with the picture, wherever that goes."""
        self.height += 16
        self.nodes.append(Node(4, self.height - 8, text, "start"))


def pill(name: str, paint: str, gene: int, *, tip: str = "", longest: float = LONGEST_NAME) -> Node:
    """Return a node that is just large enough for its name, not yet placed."""
    text = style.shortened(name, longest)
    width = FONT_SIZE * style.text_width(text) + 10
    return Node(0, 0, text, paint, width, PILL_HEIGHT, gene, tip or (name if text != name else ""))
