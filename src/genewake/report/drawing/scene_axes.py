"""Draw a scene on matplotlib axes."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.patches import BoxStyle, FancyBboxPatch
from matplotlib.text import Text

from genewake.report.drawing.charts import axes_for
from genewake.report.drawing.scene import BASELINE, FONT_SIZE, PAINTS, STROKES, Scene

POINTS_AN_INCH = 72
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


class _SceneText(Text):
    """Text that scales with its axes, so that a name fits its pill in a panel of any size."""

    def draw(self, renderer: Any) -> None:
        pixels = abs(self.get_transform().get_affine().get_matrix()[0, 0])
        self.get_fontproperties().set_size(FONT_SIZE * pixels / renderer.points_to_pixels(1))
        super().draw(renderer)


def size_of(scene: Scene) -> tuple[float, float]:
    """Return a scene's own size, in inches."""
    return scene.width / POINTS_AN_INCH, scene.height / POINTS_AN_INCH


def draw_scene(scene: Scene, ax: Axes | None = None) -> Axes:
    """Fill the axes with the scene, keeping its proportions."""
    ax = axes_for(ax, size_of(scene))
    strokes = [STROKES[link.stroke] for link in scene.links]
    if strokes:
        links = LineCollection(
            [(link.start, link.end) for link in scene.links],
            colors=[stroke.color for stroke in strokes],
            linewidths=[link.width for link in scene.links],
            linestyles=[(0, (2.5, 1.8)) if stroke.dashed else "solid" for stroke in strokes],
            zorder=1,
        )
        ax.add_collection(links, autolim=False)
    filled = [node for node in scene.nodes if node.width]
    shapes = [
        FancyBboxPatch(
            (node.x - node.width / 2, node.y - node.height / 2),
            node.width,
            node.height,
            boxstyle=BoxStyle("round", pad=0, rounding_size=node.height / 2),
        )
        for node in filled
    ]
    fills = [PAINTS[node.paint].fill for node in filled]
    pills = PatchCollection(shapes, facecolors=fills, edgecolors="white", linewidths=0.8, zorder=2)
    ax.add_collection(pills, autolim=False)
    for node in scene.nodes:
        if node.text:
            paint = PAINTS[node.paint]
            text = _SceneText(node.x, node.y + BASELINE, node.text, color=paint.ink)
            text.set(ha=_ALIGNMENTS[paint.anchor], parse_math=False, in_layout=False, clip_on=False)
            ax.add_artist(text)
    ax.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal")
    ax.set_axis_off()
    return ax
