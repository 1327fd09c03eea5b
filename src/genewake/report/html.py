"""Write a page as one HTML file that needs nothing else."""

import base64
import functools
import hashlib
import math
import os
from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from genewake.io import atomic_write
from genewake.report.drawing import scene
from genewake.report.export import inline_svg
from genewake.report.page import Jump, Page, Shares, Table

_TEMPLATES = Path(__file__).with_name("templates")
_MISSING = "–"


def write_page(page: Page, path: str | os.PathLike[str]) -> None:
    """Write the page whole, or not at all."""
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    text = _template().render(
        page=page,
        script=Markup(script),
        # The page's policy lets this one script run, and nothing be fetched.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic_write(path) as temporary:
        temporary.write_bytes(text.encode(errors="backslashreplace"))


def shown(value: Any) -> str:
    """Write a value for a reader.

    Examples
    --------
    >>> [shown(value) for value in (12345, 99.96, 0.123456, 2.5e-9, 0.99997, float("nan"), True)]
    ['12,345', '100', '0.123', '2.5e-09', '0.99997', '–', 'yes']
    """
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, Real):
        number = float(value)
        if not math.isfinite(number):
            return _MISSING if math.isnan(number) else str(number).replace("inf", "∞")
        if 99.95 <= abs(number) < 1e9 or number == 0:
            return f"{number + 0:,.0f}"
        if 0.999 < number < 1:
            return f"{number:.5f}".rstrip("0").removesuffix(".")
        return f"{number:#.3g}" if 1e-4 <= abs(number) < 100 else f"{number:.1e}"
    return _MISSING if value is None or value is pd.NA else str(value)


def _is_numeric(values: Sequence[Any]) -> bool:
    return any(isinstance(value, Real) and not isinstance(value, bool) for value in values) and (
        not any(isinstance(value, str) for value in values)
    )


def _rows(table: Table) -> Markup:
    """Write a table's body. A template would take seconds over thousands of sets."""
    columns = []
    for values in table.columns.values():
        start = "<td class=n>" if _is_numeric(values) else "<td>"
        columns.append([start + _cell(value) for value in values])
    rows = ["".join(cells) for cells in zip(*columns, strict=True)]
    if table.genes is None:
        return Markup("".join(f"<tr>{row}" for row in rows))
    tied = zip(table.genes, rows, strict=True)
    return Markup("".join(f"<tr data-genes={gene:d}>{row}" for gene, row in tied))


def _cell(value: Any) -> str:
    if isinstance(value, Jump):
        return f"<button class=jump value={value.view:d}>{escape(value.name)}</button>"
    if isinstance(value, Shares):
        parts = (
            f"<b style=--s:{share:.0%}>{escape(name)} <i>{share:.0%}</i></b>"
            for name, share in zip(*value, strict=True)
        )
        return f"<div class=shares>{' '.join(parts)}</div>" if value.names else _MISSING
    return str(escape(shown(value)))


def _shapes(picture: scene.Scene) -> Markup:
    """Write a scene's links and nodes as SVG, in few bytes, since a page may hold hundreds."""
    parts = []
    for (x1, y1), (x2, y2), stroke, width, genes in picture.links:
        tie = f' data-genes="{" ".join(map(str, genes))}"' if genes else ""
        path = f"M{x1:.0f} {y1:.0f} {x2:.0f} {y2:.0f}"
        parts.append(f'<path class={stroke} stroke-width={width:.1f} d="{path}"{tie}/>')
    for x, y, text, paint, width, height, gene, tip in picture.nodes:
        x, y = round(x), round(y)
        place = f"x={x} y={y + scene.BASELINE:g}"
        if not width:
            parts.append(f"<text class={paint} {place}>{escape(text)}</text>")
            continue
        box = f"x={x - width / 2:.4g} y={y - height / 2:g} width={width:.3g} height={height:g}"
        parts += [
            f"<g class={paint}>" if gene is None else f"<g class={paint} data-genes={gene:d}>",
            f"<title>{escape(tip)}</title>" if tip else "",
            f"<rect {box} rx={height / 2:g} />",
            f"<text {place}>{escape(text)}</text></g>" if text else "</g>",
        ]
    return Markup("".join(parts))


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shown": shown,
        "rows": _rows,
        "shapes": _shapes,
        "svg": lambda chart: Markup(inline_svg(chart)),
    }
    environment.tests["numeric"] = _is_numeric
    return environment.get_template("page.html", globals={"scene": scene})
