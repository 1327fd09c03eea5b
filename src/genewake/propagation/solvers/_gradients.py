"""One step of Jacobi-preconditioned conjugate gradients, on a vector or on a tile."""

from typing import NamedTuple

import numpy as np

from genewake.core.running.compilation import compiled
from genewake.propagation._lanes import load, row_product, store, zero_row
from genewake.propagation.sparse_rows import SparseRows


class Iterate(NamedTuple):
    """The solution so far, its residual, the search direction, and A times that direction."""

    solution: np.ndarray
    residual: np.ndarray
    direction: np.ndarray
    image: np.ndarray


@compiled
def turn_and_multiply(
    graph: SparseRows, diagonal: np.ndarray, iterate: Iterate, keep: np.ndarray, out: np.ndarray
) -> None:
    """Mix the residual into the direction, multiply by A, and write the curvature to `out`."""
    _, residual, direction, image = iterate
    kept = load(keep, 0)
    for row in range(len(diagonal)):
        store(
            direction, row, load(residual, row) * (1 / diagonal[row]) + kept * load(direction, row)
        )
    curvature = zero_row(direction)
    for row in range(len(diagonal)):
        own = load(direction, row)
        product = diagonal[row] * own - row_product(graph, row, direction)
        store(image, row, product)
        curvature = curvature + own * product
    store(out, 0, curvature)


@compiled
def move(
    diagonal: np.ndarray, iterate: Iterate, controls: np.ndarray, tolerance: float, out: np.ndarray
) -> None:
    """Step along the direction by ``controls[0]``.

    Write the residual's norm to ``out[0]``. Write to ``out[1]`` the number of genes whose next
    correction is above both `tolerance` of their own value, and the floor ``√controls[1]``.
    """
    solution, residual, direction, image = iterate
    step, floor = load(controls, 0), load(controls, 1)
    norm, unsettled = zero_row(solution), zero_row(solution)
    for row in range(len(diagonal)):
        value = load(solution, row) + step * load(direction, row)
        remainder = load(residual, row) - step * load(image, row)
        store(solution, row, value)
        store(residual, row, remainder)
        correction = remainder * (1 / diagonal[row])
        norm = norm + remainder * correction
        allowed = value * tolerance
        unsettled = unsettled + (correction * correction >= allowed * allowed + floor)
    store(out, 0, norm)
    store(out, 1, unsettled)
