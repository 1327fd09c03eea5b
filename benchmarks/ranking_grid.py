"""Seconds for every score, kernel and null model, and for every shape of labels.

Each cell starts from a loaded network, so it includes any factorization.

    GENEWAKE_DATA=FOLDER python benchmarks/ranking_grid.py [NETWORK ...] [--only PART]
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from measuring import best_of, gene_sets, load_network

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
        for method in ("raw", "z", "auto", "mc"):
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


def main() -> None:
    parts = {part.__name__: part for part in (scores, labels, verbs)}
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
            print(f"\n{network}\n{pd.DataFrame(table).round(2)}", flush=True)


if __name__ == "__main__":
    main()
