"""What the vector type of `propagation/_lanes.py` gains on a sparse product with 16 columns.

GENEWAKE_DATA=FOLDER python benchmarks/lanes.py
"""

import os
import time
import timeit
from pathlib import Path

import numba
import numpy as np

import genewake as gw
from genewake.propagation._lanes import as_tile, row_product, store
from genewake.propagation.operators import LANES
from genewake.propagation.sparse_rows import SparseRows, sparse_rows


@numba.njit
def with_lanes(matrix: SparseRows, tile: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        store(out, row, row_product(matrix, row, tile))


@numba.njit(fastmath=True)
def with_loops(matrix: SparseRows, tile: np.ndarray, out: np.ndarray) -> None:
    total = np.empty(LANES)
    for row in range(len(out)):
        total[:] = 0.0
        for entry in range(matrix.starts[row], matrix.starts[row + 1]):
            weight, other = matrix.values[entry], matrix.indices[entry]
            for lane in range(LANES):
                total[lane] += weight * tile[other, lane]
        for lane in range(LANES):
            out[row, lane] = total[lane]


def compare(name: str) -> None:
    adjacency = gw.read_network(Path(os.environ["GENEWAKE_DATA"], "data/networks", name)).adjacency
    matrix, tile = sparse_rows(adjacency), as_tile(np.ones((adjacency.shape[0], LANES)))
    out = as_tile(tile)
    for route, work in {
        "lanes": lambda: with_lanes(matrix, tile, out),
        "plain Numba": lambda: with_loops(matrix, tile, out),
        "SciPy": lambda: adjacency @ tile,
    }.items():
        seconds = min(timeit.repeat(work, timer=time.process_time, number=10, repeat=8)) / 10
        print(f"{name}, {route}: {1000 * seconds:.2f} ms")


if __name__ == "__main__":
    for network in ("biogrid_2010.tsv", "string_12.tsv.gz"):
        compare(network)
