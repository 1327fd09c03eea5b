"""Time and peak memory, each measured in a process of its own."""

import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

import genewake as gw


class Cost(NamedTuple):
    """The least time of some runs, and the peak memory of the whole process."""

    seconds: float
    megabytes: float


def data_path(name: str) -> Path:
    if "GENEWAKE_DATA" not in os.environ:
        sys.exit("Set GENEWAKE_DATA to the folder that holds data/networks and data/gene_sets.")
    return next((Path(os.environ["GENEWAKE_DATA"]).resolve() / "data").glob(f"*/{name}.*"))


def load_network(name: str) -> gw.Network:
    """Read a real network, or make ``ring:N``, ``star:N``, ``lattice:N``, ``hubs:N:EDGES``."""
    kind, *numbers = name.split(":")
    if not numbers:
        return gw.read_network(data_path(name))
    size, genes = int(numbers[0]), np.arange(int(numbers[0]))
    if kind == "ring":
        ends = genes, (genes + 1) % size
    elif kind == "star":
        ends = genes[1:], genes[1:] * 0
    elif kind == "lattice":
        grid = genes.reshape(round(size**0.5), -1)
        ends = np.append(grid[1:], grid[:, 1:]), np.append(grid[:-1], grid[:, :-1])
    else:
        fitness = (genes + 10.0) ** -0.6
        ends = np.random.default_rng(0).choice(
            size, (2, int(numbers[1])), p=fitness / fitness.sum()
        )
    return gw.io.network_from_edges([f"G{gene}" for gene in genes], *ends)


def gene_sets(network: gw.Network, count: int, size: int = 50) -> dict[str, list[str]]:
    """Draw sets by short walks, with log-normal sizes about `size`, as pathways have."""
    rng, adjacency, sets = np.random.default_rng(1), network.adjacency, {}
    linked = np.flatnonzero(network.degrees)
    for index in range(count):
        wanted = size if count == 1 else int(np.clip(size * rng.lognormal(-0.5), 5, 15 * size))
        members = [rng.choice(linked)]
        for _ in range(min(wanted, len(linked) // 4)):
            gene = members[-1] if rng.random() < 0.8 else rng.choice(linked)
            members.append(adjacency.indices[rng.integers(*adjacency.indptr[gene : gene + 2])])
        sets[f"set{index}"] = list(network.genes[np.unique(members)])
    return sets


def cholesky_inverse(matrix: np.ndarray) -> np.ndarray:
    """Return the lower triangle of the inverse, in place."""
    factor, _ = lapack.dpotrf(matrix, lower=True, overwrite_a=True)
    return lapack.dpotri(factor, lower=True, overwrite_c=True)[0]


def best_of(work: Callable[[], Any], runs: int = 1) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_fresh_process(
    set_up: Callable[..., Callable[[], Any]], *arguments: Any, runs: int = 1
) -> Cost:
    """Time the work that ``set_up(*arguments)`` returns, which leaves reading and imports out."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(_measure, set_up, arguments, runs).result()


def _measure(set_up: Callable[..., Callable[[], Any]], arguments: tuple, runs: int) -> Cost:
    seconds = best_of(set_up(*arguments), runs)
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)


def warm_up(**options: Any) -> None:
    """Load the compiled code that a ranking with these options needs."""
    for network in map(load_network, ["ring:600", "hubs:600:6000"]):
        for count in (1, 20):
            gw.rank(network, gene_sets(network, count), **options)
