"""The inverse of the dense core, by blocks."""

import ctypes
from functools import partial

import numpy as np
from numba.extending import get_cython_function_address

from genewake.core.running.progress import progress
from genewake.core.running.tasks import run_tasks, serial_blas
from genewake.propagation.operators import blocks
from genewake.propagation.solvers._elimination import invert_block

# SciPy's wrappers hold the GIL and copy a submatrix, and NumPy's cannot add to one.
_dgemm = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 13)(
    get_cython_function_address("scipy.linalg.cython_blas", "dgemm")
)


def core_blocks(size: int) -> list[slice]:
    """Cut a core into blocks: wide enough for BLAS, yet enough of them for every thread."""
    return blocks(size, 128 if size < 4000 else 256)


def invert_core(core: np.ndarray, excess: np.ndarray) -> None:
    """Turn an upper triangle of weights into the whole inverse of their Laplacian plus `excess`.

    This is symmetric Gauss-Jordan elimination by blocks. It takes the c³ operations of LAPACK's
    ``dpotrf`` and ``dpotri``, nearly all in the same ``dgemm``. Unlike them it subtracts nothing,
    rounds alike on any number of threads, and can be interrupted.
    """
    steps = core_blocks(len(core))
    with serial_blas(), progress("Factorizing", len(steps)) as advance:
        for step in steps:
            before, after = slice(0, step.start), slice(step.stop, None)
            pivot = np.triu(core[step, step], 1)
            pivot += pivot.T
            invert_block(pivot, excess[step] + core[step, after].sum(axis=1), np.empty(len(pivot)))
            panel = np.concatenate([core[before, step], pivot, core[step, after].T])
            others = [rows for rows in steps if rows != step]
            run_tasks(partial(_update_rows, core, excess, step, pivot, panel), others)
            core[step, step] = pivot
            advance(1)
        run_tasks(partial(mirror_rows, core), steps)


def _update_rows(
    core: np.ndarray,
    excess: np.ndarray,
    step: slice,
    pivot: np.ndarray,
    panel: np.ndarray,
    rows: slice,
) -> None:
    multipliers = panel[rows] @ pivot
    _add_product(core[rows, rows.start :], multipliers, panel[rows.start :])
    if rows.start < step.start:
        core[rows, step] = multipliers
    else:
        core[step, rows] = multipliers.T
        excess[rows] += multipliers @ excess[step]


def mirror_rows(matrix: np.ndarray, rows: slice) -> None:
    """Copy some rows of an upper triangle to their place in the lower one."""
    for columns in blocks(len(matrix), rows.stop - rows.start):
        if columns.stop > rows.stop:
            beyond = slice(max(columns.start, rows.stop), columns.stop)
            matrix[beyond, rows] = matrix[rows, beyond].T


def _add_product(target: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """Do ``target += left @ right.T`` in place. Each array's rows must be contiguous."""
    one = ctypes.byref(ctypes.c_double(1.0))
    sizes = (len(right), len(left), left.shape[1])
    # BLAS reads by columns, so it sees each matrix transposed.
    _dgemm(b"T", b"N", *map(_integer, sizes), one, *_matrix(right), *_matrix(left), one,
           *_matrix(target))  # fmt: skip


def _integer(value: int) -> object:
    return ctypes.byref(ctypes.c_int(value))


def _matrix(array: np.ndarray) -> tuple[int, object]:
    return array.ctypes.data, _integer(max(array.strides[0] // array.itemsize, array.shape[1]))
