"""A network of named genes, colored by their roles or their fold changes, with its key."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewake.report.drawing.layout import Edge, graph_scene
from genewake.report.drawing.scene import FONT_SIZE, HALOS, SHADES, Node, Scene, pill
from genewake.report.drawing.style import shortened, text_width

_STEPS = np.outer(10.0 ** np.arange(-6, 7), [1, 2, 5]).ravel()
_LEVELS = len(SHADES) // 2
# The scale ends near this quantile of all changes, so that it is the same in each picture.
_SATURATED = 0.999
_SWATCH, _LONGEST_KEY = 32, 34


class Role(NamedTuple):
    """What a gene is in a picture: its words in the key, its paint, and that under a shade."""

    words: str
    paint: str
    shape: str = "round"


YOURS = Role("your gene", "warm")
CANDIDATE = Role("candidate", "dark", "framed")


@dataclass(frozen=True, eq=False)
class GenePainter:
    """How the genes of one network look. `changes` and `modules` go by position, as `names` do."""

    names: Sequence[str] | pd.Index
    changes: pd.Series | None = None
    modules: Mapping[int, str] = field(default_factory=dict)

    def scene(
        self,
        roles: Mapping[int, Role],
        edges: Sequence[Edge],
        canvas: tuple[int, int],
        strokes: Mapping[str, str],
        pathways: Sequence[Node] = (),
    ) -> Scene:
        """Lay out the genes of `roles`. `strokes` has the words for each kind of edge."""
        drawn = {self.modules[gene] for gene in roles if gene in self.modules}
        # A module has the same color in each picture.
        halos = dict(zip(dict.fromkeys(self.modules.values()), HALOS, strict=False))
        halos = {name: halo for name, halo in halos.items() if name in drawn}
        groups = {
            gene: halos[self.modules[gene]] for gene in roles if self.modules.get(gene) in halos
        }
        nodes = [self._node(gene, role) for gene, role in roles.items()]
        scene, used = (
            graph_scene([*pathways, *nodes], edges, *canvas, groups),
            {edge.stroke for edge in edges},
        )
        kinds = {node.paint: role.words for node, role in zip(nodes, roles.values(), strict=True)}
        kinds |= {node.paint: "pathway" for node in pathways}
        scene.add_key([*kinds.items(), *(item for item in strokes.items() if item[0] in used)])
        scene.add_key((halo, shortened(name, _LONGEST_KEY)) for name, halo in halos.items())
        if self.changes is not None:
            self._add_scale(scene, str(self.changes.name), nodes)
        return scene

    @cached_property
    def _step(self) -> float:
        """The round change from one shade to the next."""
        assert self.changes is not None
        sizes = self.changes[np.isfinite(self.changes)].abs()
        wanted = max(_STEPS[0], sizes.quantile(_SATURATED) / _LEVELS)
        return float(_STEPS[np.abs(np.log(_STEPS / wanted)).argmin()])

    def _node(self, gene: int, role: Role) -> Node:
        name = self.names[gene]
        if self.changes is None:
            return pill(name, role.paint, gene)
        if np.isnan(change := self.changes.iloc[gene]):
            return pill(name, role.shape, gene, tip=f"{name}: not measured")
        level = int(np.clip(np.rint(change / self._step), -_LEVELS, _LEVELS))
        node = pill(name, role.shape, gene, tip=f"{name}: {self.changes.name} {change:.3g}")
        return node._replace(shade=list(SHADES)[level + _LEVELS])

    def _add_scale(self, scene: Scene, title: str, nodes: Iterable[Node]) -> None:
        title, y = shortened(title, 13), scene.height + 10
        scene.nodes.append(Node(4, y, title, "start"))
        x = 10 + FONT_SIZE * text_width(title) + _SWATCH / 2
        for at, shade in enumerate(SHADES):
            bound = {0: "≤", 2 * _LEVELS: "≥"}.get(at, "")
            text = f"{bound}{(at - _LEVELS) * self._step:g}".replace("-", "−")
            scene.nodes.append(Node(x + at * _SWATCH, y, text, "bar", _SWATCH, 14, shade=shade))
        scene.height += 20
        if not all(node.shade for node in nodes):
            scene.add_key([("round", "white: not measured")])
