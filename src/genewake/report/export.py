"""Turn a page's figures into SVG and PDF, with editable text and the same bytes each time."""

import contextlib
import io
import os
import re
import threading
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from genewake.core.errors import InputError
from genewake.io import atomic_write
from genewake.report.drawing.scene_axes import draw_scene, size_of
from genewake.report.drawing.style import INK, shortened
from genewake.report.page import Chart, Page, Picture

MOST_SETS_WITH_FILES = 12

_SETTINGS = {
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "svg.fonttype": "none",
    "svg.hashsalt": "genewake",
    "pdf.fonttype": 42,
    "savefig.dpi": 220,
}
_NO_METADATA: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}
# Matplotlib's settings belong to the whole process, and it cannot draw on two threads at once.
_DRAWING = threading.RLock()


@contextlib.contextmanager
def house_style() -> Iterator[None]:
    """Set the user's own matplotlib settings aside, for as long as it takes to draw and save."""
    defaults: Any = {
        key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"
    }
    with _DRAWING, matplotlib.rc_context(defaults | _SETTINGS):
        yield


def inline_svg(chart: Chart) -> str:
    """Return a chart as an element that can stand in a page beside others."""
    with house_style():
        svg = _encode(_figure(chart), "svg").decode()
    # Every chart repeats the ids of its groups, and its style sheet would reach the whole page.
    svg = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :])
    return re.sub(r"<svg [^>]*?(viewBox=\"[^\"]*\")[^>]*>", r"<svg \1>", svg, count=1)


def write_figures(page: Page, folder: str | os.PathLike[str]) -> None:
    """Write each figure of a page into `folder`."""
    for block, number, view in page.blocks(most_views=MOST_SETS_WITH_FILES):
        if not isinstance(block, Chart | Picture):
            continue
        name, title = block.name, block.title
        if number:
            name = f"{number:02}_{re.sub(r'[^A-Za-z0-9]+', '_', view)[:40].strip('_')}_{name}"
            title = f"{title}\n{shortened(view, 30)}"
        with house_style():
            figure = _figure(block)
            figure.set_figheight(figure.get_figheight() + (0.5 if number else 0.3))
            figure.suptitle(title, x=0.01, ha="left", size=11, color=INK, parse_math=False)
            write_figure(figure, folder, name)


def write_figure(figure: Figure, folder: str | os.PathLike[str], name: str) -> None:
    """Write a figure as PDF and SVG, into a folder that is made if need be."""
    target = Path(folder).expanduser()
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        msg = f"Cannot make the folder {folder}: {error.strerror}. Choose another place."
        raise InputError(msg) from error
    for extension in _NO_METADATA:
        with atomic_write(target / f"{name}.{extension}") as temporary:
            temporary.write_bytes(_encode(figure, extension))


def _figure(block: Chart | Picture) -> Figure:
    if isinstance(block, Picture):
        size, draw = size_of(block.scene), partial(draw_scene, block.scene)
    else:
        size, draw = block.size, partial(block.draw)
    figure = Figure(size, layout="constrained")
    draw(ax=figure.add_subplot())
    return figure


def _encode(figure: Figure, extension: str) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        if extension == "svg":
            # The viewer sets the text, with whichever of its own fonts has the character.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format=extension, metadata=_NO_METADATA[extension])
    return buffer.getvalue()
