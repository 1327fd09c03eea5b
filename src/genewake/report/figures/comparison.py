"""The figures of a comparison."""

from matplotlib.axes import Axes

from genewake.core.errors import InputError
from genewake.core.results.comparison import Comparison
from genewake.report.drawing import charts
from genewake.report.drawing.scene_axes import draw_scene
from genewake.report.kinds import require_result
from genewake.report.scenes.comparison import rewiring_scene


def rewiring(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Draw the surest rewired edges, and the shared ones between their genes."""
    require_result(comparison, Comparison)
    if comparison.rewired.empty:
        msg = f"{comparison.finding().headline}, so there is nothing to draw."
        raise InputError(msg)
    return draw_scene(rewiring_scene(comparison), ax)


def strengths(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Draw the partial correlations of rewired and shared edges, one group against the other."""
    require_result(comparison, Comparison)
    edges, (first, second) = comparison.graph().edges, comparison.groups["group"]
    if edges.empty:
        msg = "No edge is likely to be rewired or shared, so there is nothing to draw."
        raise InputError(msg)
    x, y = "first_partial_correlation", "second_partial_correlation"
    ax = charts.points(edges, x=x, y=y, hue="status", ax=ax)
    charts.mark_level(ax, x=0, y=0)
    return charts.dress(ax, x=f"In {first}", y=f"In {second}")
