"""Time and peak memory beside each peer, at one size and at ten times that size.

Each job starts from data in memory, in a process of its own. A peer that is not installed is left
out: NetColoc and scikit-network come from PyPI, and BDgraph is an R package.

    python benchmarks/peers.py
"""

import importlib.util
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import Cost, cholesky_inverse, gene_sets, in_fresh_process, load_network, warm_up
from ranking import regularized_laplacian

import genewake as gw

NETWORKS = ("hubs:1200:7000", "hubs:12000:70000")
GENES = (100, 1000)
STEPS = 100_000
Work = Callable[[], object]


def ranking_inputs(name: str) -> tuple[gw.Network, list[str]]:
    network = gw.largest_component(load_network(name))
    return network, gene_sets(network, 1)["set0"]


def ours(options: dict[str, str], name: str) -> Work:
    warm_up(**options)
    return partial(gw.rank, *ranking_inputs(name), **options)


def dense_z(name: str) -> Work:
    network, genes = ranking_inputs(name)
    labels = network.genes.isin(genes) * 1.0

    def score() -> np.ndarray:
        half = cholesky_inverse(regularized_laplacian(network).toarray(order="F"))
        diagonal = half.diagonal()
        squares = np.einsum("ij,ij->i", half, half) + np.einsum("ij,ij->j", half, half)
        raw = half @ labels + labels @ half - diagonal * labels
        spread = squares - diagonal**2 - 1 / len(labels)
        return (raw - labels.mean()) / np.sqrt(labels.var(ddof=1) * spread)

    return score


def netcoloc_z(name: str) -> Work:
    from netcoloc import netprop, netprop_zscore

    network, genes = ranking_inputs(name)
    graph = gw.to_networkx(network)

    def score() -> object:
        heats = netprop.get_individual_heats_matrix(netprop.get_normalized_adjacency_matrix(graph))
        return netprop_zscore.calculate_heat_zscores(
            heats, list(graph), dict(graph.degree), genes, num_reps=1000, minimum_bin_size=100
        )

    return score


def scikit_network_walk(name: str) -> Work:
    from scipy.sparse import csr_matrix
    from sknetwork.ranking import PageRank

    network, genes = ranking_inputs(name)
    # Its default of 10 iterations gives three digits; this gives the twelve that we do.
    walk = PageRank(damping_factor=0.5, n_iter=100, tol=1e-12)
    return partial(walk.fit_predict, csr_matrix(network.adjacency), network.genes.isin(genes) * 1.0)


def expression_of(genes: int) -> pd.DataFrame:
    return gw.simulation.tree_expression(gw.simulation.barabasi_albert_tree(genes), samples=100)


def our_steps(genes: int) -> Work:
    warnings.simplefilter("ignore", gw.ConvergenceWarning)
    infer = partial(gw.infer, model="general", prior="random", chains=1, burn_in=0)
    infer(expression_of(10), steps=1000)
    return partial(infer, expression_of(genes), steps=STEPS)


def bdgraph_steps(genes: int) -> Cost:
    script = f"""
        x <- as.matrix(read.delim(commandArgs(TRUE)[1]))
        seconds <- system.time(BDgraph::bdgraph.mpl(x, algorithm = "rjmcmc", iter = {STEPS},
            burnin = 1, jump = 1, cores = 1, transfer = FALSE, verbose = FALSE))[["elapsed"]]
        peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
        cat("\\n", seconds, as.numeric(gsub("[^0-9]", "", peak)) * 1024 / 1e6)
    """
    with tempfile.TemporaryDirectory() as folder:
        expression_of(genes).to_csv(table := Path(folder, "x.tsv"), sep="\t", index=False)
        (program := Path(folder, "run.R")).write_text(script)
        printed = subprocess.check_output(["Rscript", program, table], text=True)
    return Cost(*map(float, printed.split()[-2:]))


def main() -> None:
    def fresh(set_up: Callable[..., Work], *arguments: object, runs: int = 1) -> Callable:
        return partial(in_fresh_process, set_up, *arguments, runs=runs)

    walk = {"kernel": "random_walk"}
    jobs = [
        ("z", "genewake", NETWORKS, fresh(ours, {"method": "z"}, runs=3)),
        ("z", "dense LAPACK", NETWORKS, fresh(dense_z)),
        (
            "z by degree",
            "genewake",
            NETWORKS,
            fresh(ours, walk | {"method": "z", "null": "degree"}),
        ),
        ("z by degree", "netcoloc", NETWORKS, fresh(netcoloc_z)),
        ("random walk", "genewake", NETWORKS, fresh(ours, walk | {"method": "raw"}, runs=9)),
        ("random walk", "sknetwork", NETWORKS, fresh(scikit_network_walk, runs=9)),
        (f"{STEPS:,} steps", "genewake", GENES, fresh(our_steps)),
        (f"{STEPS:,} steps", "BDgraph", GENES, bdgraph_steps),
    ]
    missing = {name for name in ("netcoloc", "sknetwork") if not importlib.util.find_spec(name)}
    missing |= set() if shutil.which("Rscript") else {"BDgraph"}
    for job, tool, sizes, measure in jobs:
        if tool not in missing:
            small, large = map(measure, sizes)
            print(
                f"{job:16} {tool:13} {small.seconds:8.3g} s {small.megabytes:6.0f} MB   "
                f"{large.seconds:8.3g} s {large.megabytes:6.0f} MB   "
                f"x{large.seconds / small.seconds:.3g} time "
                f"x{large.megabytes / small.megabytes:.2g} memory",
                flush=True,
            )


if __name__ == "__main__":
    main()
