"""Place the nodes of a small graph: neighbors near each other, and no two names overlapping."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from genewake.report.drawing.scene import Link, Node, Scene

_ITERATIONS = 80
_LONGEST_EDGE = 95
_CLEARANCE = 5
_MOST_STRETCH = 1.6
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Edge(NamedTuple):
    """A link between two genes that are yet to be placed."""

    first: int
    second: int
    stroke: str
    width: float


def graph_scene(nodes: Sequence[Node], edges: Sequence[Edge], width: float, height: float) -> Scene:
    """Lay a graph out. Earlier nodes move least, and later edges lie on top.

    Nothing is drawn at random, so a graph always gets the same picture. A small one takes less
    than the full `height`.
    """
    index = {node.gene: place for place, node in enumerate(nodes)}
    linked = np.zeros((len(nodes), len(nodes)))
    for edge in edges:
        linked[index[edge.first], index[edge.second]] = 1
    sizes = np.array([(node.width, node.height) for node in nodes]) + _CLEARANCE
    canvas = np.array([width, height])
    places = _fit(_pack_components(linked, canvas), canvas - sizes.max(axis=0))
    places = _separate(places, sizes, step=2.2, bounds=canvas / 2)
    places += width / 2, -(places - sizes / 2)[:, 1].min()
    where = {node.gene: (x, y) for node, (x, y) in zip(nodes, places.tolist(), strict=True)}
    return Scene(
        width,
        (places + sizes / 2)[:, 1].max() + 6,
        [node._replace(x=where[node.gene][0], y=where[node.gene][1]) for node in nodes],
        [Link(where[a], where[b], stroke, thick, (a, b)) for a, b, stroke, thick in edges],
    )


def _pack_components(linked: np.ndarray, canvas: np.ndarray) -> np.ndarray:
    """Lay out each component alone, in units of an edge, and gather them around the largest."""
    distances = csgraph.shortest_path(linked, directed=False, unweighted=True)
    first_reached = np.isfinite(distances).argmax(axis=1)
    members = [np.flatnonzero(first_reached == first) for first in np.unique(first_reached)]
    members.sort(key=len, reverse=True)
    shapes = [_centered(_least_stress(distances[np.ix_(some, some)])) for some in members]
    # In units of the canvas's sides, so that the heap takes the shape of the canvas.
    unit = canvas / canvas.max()
    boxes = np.array([np.ptp(shape, axis=0) + (0.8, 0.55) for shape in shapes]) / unit
    step = np.sqrt(boxes.prod(axis=1).sum()) / 40
    centers = _separate(np.zeros_like(boxes), boxes, step=step, bounds=np.inf) * unit
    places = np.empty((len(linked), 2))
    for some, shape, center in zip(members, shapes, centers, strict=True):
        places[some] = shape + center
    return _centered(places)


def _least_stress(distances: np.ndarray) -> np.ndarray:
    """Match distances on paper to those in the graph, by majorization from classical scaling."""
    count = len(distances)
    if count <= 2:
        return np.array([[0.0, 0.0], [0.9, 0.3]])[:count]
    centering = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centering @ distances**2 @ centering / 2)
    start = vectors[:, -2:] * np.sqrt(np.maximum(values[-2:], 0))
    # Leaves of one hub start at one point, from which nothing would part them.
    places = start[:, 1] + 1j * start[:, 0] + 0.2 * np.exp(1j * _GOLDEN_ANGLE * np.arange(count))
    inverse = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    weights = inverse**2
    solve = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    for _ in range(_ITERATIONS):
        apart = places[:, None] - places
        places = solve @ (apart * (inverse / (np.abs(apart) + 1e-9))).sum(axis=1)
    return np.column_stack([places.real, places.imag])


def _centered(places: np.ndarray) -> np.ndarray:
    return places - (places.min(axis=0) + places.max(axis=0)) / 2


def _fit(places: np.ndarray, room: np.ndarray) -> np.ndarray:
    scales = np.minimum(room / np.maximum(np.ptp(places, axis=0), 1e-9), _LONGEST_EDGE)
    return places * np.minimum(scales, _MOST_STRETCH * scales.min())


def _separate(
    places: np.ndarray, sizes: np.ndarray, *, step: float, bounds: np.ndarray | float
) -> np.ndarray:
    """Move each box in turn to the nearest spot within ±`bounds` that no earlier one covers."""
    places = places.copy()
    for box in range(1, len(places)):
        reach = (sizes[:box] + sizes[box]) / 2
        for ring in _spiral():
            spots = places[box] + step * ring
            free = (np.abs(spots) + sizes[box] / 2 <= bounds + 1e-6).all(axis=1)
            across, down = (np.abs(spots[:, [k]] - places[:box, k]) < reach[:, k] for k in (0, 1))
            free &= ~(across & down).any(axis=1)
            if free.any():
                places[box] = spots[free.argmax()]
                break
    return places


@functools.cache
def _spiral() -> list[np.ndarray]:
    """Return evenly spread offsets, nearest first, in ever larger batches."""
    turns = np.arange(2**15)
    angles = _GOLDEN_ANGLE * turns
    offsets = np.sqrt(turns)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.split(offsets, [1, 2**7, 2**9, 2**11, 2**13])
