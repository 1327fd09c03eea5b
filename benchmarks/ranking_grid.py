"""Seconds for every score, kernel and null model, every shape of labels, and every command.

Each cell starts from a loaded network, or a command from its files, so it includes any
factorization. The dense route only builds the kernel, and is left out where it takes minutes.

    GENEWAKE_DATA=FOLDER python benchmarks/ranking_grid.py [NETWORK ...] [--only PART]
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import best_of, cholesky_inverse, gene_sets, load_network
from scipy import linalg
from scipy.sparse.csgraph import laplacian

import genewake as gw

NETWORKS = [
    "yeast",
    "string_12",
    "biogrid_2024",
    "hubs:5000:2500000",
    "lattice:40000",
    "ring:50000",
]
KERNELS = [
    "regularized_laplacian",
    "random_walk",
    "commute_time",
    "heat",
    "p_step",
    "inverse_cosine",
]
COMMANDS = [
    "rank --top 100",
    "rank --top 100 --report report.html",
    "rank --method raw",
    "diagnose --report report.html",
    "evaluate --report report.html",
]
MOST_GENES_FOR_DENSE = 6_000
Cells = Iterator[tuple[str, str, Callable[[], object]]]


def scores(network: gw.Network) -> Cells:
    """One set. The scores ml and ber_s cost what gm and raw do, and ber_p what mc does."""
    genes = gene_sets(network, 1)
    columns = [("raw", "uniform"), ("gm", "uniform"), ("z_held", "uniform")]
    columns += [(method, null) for method in ("z", "mc") for null in ("uniform", "degree")]
    for kernel in KERNELS:
        for method, null in columns:
            work = partial(gw.rank, network, genes, method=method, kernel=kernel, null=null)
            yield kernel, method if null == "uniform" else f"{method}, {null}", work
        if len(network.genes) <= MOST_GENES_FOR_DENSE:
            yield kernel, "dense route", partial(dense_kernel, network, kernel)


def dense_kernel(network: gw.Network, kernel: str) -> np.ndarray:
    """Do the least that a dense route must: an inverse, a power, or a function of the spectrum."""
    matrix = laplacian(network.adjacency, normed=True).toarray()
    if kernel == "p_step":
        return np.linalg.matrix_power(2 * np.eye(len(matrix)) - matrix, 5)
    if kernel in ("heat", "inverse_cosine"):
        values, vectors = linalg.eigh(matrix, driver="evd")
        half = vectors * np.exp(-values / 4)
        return half @ half.T
    return cholesky_inverse(np.asfortranarray(matrix + np.eye(len(matrix))))


def labels(network: gw.Network) -> Cells:
    rng, size = np.random.default_rng(0), len(network.genes)
    measured = pd.DataFrame(rng.random((size, 100)) < 0.01, network.genes, dtype=float)
    shapes = {
        "1 set": gene_sets(network, 1),
        "continuous": pd.Series(rng.gamma(1, size=size), network.genes),
        "100 backgrounds": measured.where(rng.random((size, 100)) < 0.7),
        "2,546 sets": gene_sets(network, 2546, 30),
    }
    for shape, given in shapes.items():
        for method in ("raw", "z", "mc"):
            count = 1000 if method == "mc" else None
            work = partial(gw.rank, network, given, method=method, permutations=count)
            yield shape, f"mc, {count:,}" if count else method, work


def verbs(network: gw.Network) -> Cells:
    for count in (1, 139):
        sets = gene_sets(network, count)
        ranking = gw.rank(network, sets, method="raw")
        row = f"{count} sets" if count > 1 else "1 set"
        yield row, "diagnose", partial(gw.diagnose, network, sets)
        yield row, "evaluate", partial(gw.evaluate, network, sets)
        yield row, "explain", partial(gw.explain, ranking)
        yield row, "table", ranking.table


def commands(network: gw.Network) -> Cells:
    with tempfile.TemporaryDirectory() as folder:
        gw.io.write(network, Path(folder, "network.tsv"))
        yield "network", "write", partial(gw.io.write, network, Path(folder, "network.tsv"))
        yield "network", "read", partial(gw.read_network, Path(folder, "network.tsv"))
        for count in (1, 139):
            sets = gene_sets(network, count, 50)
            rows = ["\t".join([name, "", *genes]) for name, genes in sets.items()]
            Path(folder, "sets.gmt").write_text("\n".join(rows))
            for line in COMMANDS:
                verb, *options = line.split()
                command = [sys.executable, "-m", "genewake", verb, "sets.gmt", *options]
                command += ["-n", "network.tsv", "-o", "result.tsv"]
                run = partial(subprocess.run, command, check=True, capture_output=True, cwd=folder)
                yield line, f"{count:,} sets" if count > 1 else "1 set", run


def main() -> None:
    parts = {part.__name__: part for part in (scores, labels, verbs, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    for name in options.only or parts:
        for *_, work in parts[name](load_network("hubs:300:1500")):
            work()
        for network in options.networks:
            table: dict[str, dict[str, float]] = {}
            for row, column, work in parts[name](load_network(network)):
                table.setdefault(column, {})[row] = best_of(work)
            print(f"\n{network}\n{pd.DataFrame(table).round(2).to_string(na_rep='')}", flush=True)


if __name__ == "__main__":
    main()
