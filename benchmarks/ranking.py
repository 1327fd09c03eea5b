"""The headline ratios of ranking, against the fastest dense route and against SciPy.

The baseline is LAPACK's Cholesky inverse of I + L, before it has scored anything. Our times run
from a loaded network to the scores.

    GENEWAKE_DATA=FOLDER python benchmarks/ranking.py [ratios] [estimates] [commands]
"""

import compileall
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measuring import (
    best_of,
    cholesky_inverse,
    data_path,
    gene_sets,
    in_fresh_process,
    load_network,
    warm_up,
)
from scipy import sparse
from scipy.sparse.linalg import cg

import genewake as gw


def regularized_laplacian(network: gw.Network) -> sparse.csr_array:
    return sparse.diags_array(network.adjacency.sum(axis=1) + 1) - network.adjacency


def dense_inverse(name: str) -> Callable[[], object]:
    return partial(cholesky_inverse, regularized_laplacian(load_network(name)).toarray(order="F"))


def scipy_gradients(name: str) -> Callable[[], object]:
    network = load_network(name)
    genes = gene_sets(network, 1)["set0"]

    def solve() -> np.ndarray:
        matrix = regularized_laplacian(network)
        jacobi = sparse.diags_array(1 / matrix.diagonal())
        return cg(matrix, network.genes.isin(genes) * 1.0, rtol=1e-10, M=jacobi)[0]

    return solve


def ours(name: str, sets: str | int, method: str) -> Callable[[], object]:
    warm_up(method=method)
    network = load_network(name)
    labels = gw.read_labels(data_path(sets)) if isinstance(sets, str) else gene_sets(network, sets)
    return partial(gw.rank, network, labels, method=method)


def estimates() -> None:
    cost = in_fresh_process(ours, "hubs:250000:2500000", 1, "z")
    print(f"z, 250,000 genes, 2.5 million edges: {cost.seconds:.1f} s and {cost.megabytes:,.0f} MB")
    warm_up(method="z", variance="estimate")
    network = load_network("biogrid_2024")
    rank = partial(gw.rank, network, gw.read_labels(data_path("reactome")), method="z")
    exact, estimate = (rank(variance=name).table(top=100) for name in ("exact", "estimate"))
    shared = exact.merge(estimate, on=["set", "gene"]).groupby("set").size()
    one_set = partial(gw.rank, network, gene_sets(network, 1), method="z", variance="estimate")
    print(
        f"Estimated z, biogrid_2024: {best_of(one_set):.1f} s. Of each Reactome set's exact top "
        f"100 it has a median of {shared.median():g}, 95 or more in {(shared >= 95).mean():.1%} "
        f"of the sets, and at least {shared.min()}"
    )


def command_seconds(arguments: list, folder: str, runs: int) -> float:
    """Time a command in a folder, which also keeps the code that it compiles."""
    variables = os.environ | {"NUMBA_CACHE_DIR": folder}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "genewake", *arguments]
    options = {"check": True, "capture_output": True, "env": variables, "cwd": folder}
    return best_of(partial(subprocess.run, command, **options), runs)


def commands() -> None:
    # An installer writes the bytecode too.
    compileall.compile_dir(Path(gw.__file__).parent, quiet=1)
    for name, options in {"string_12": "--report r.html", "biogrid_2010": "--method z"}.items():
        with tempfile.TemporaryDirectory() as folder:
            genes = gene_sets(load_network(name), 1, 100)["set0"]
            Path(folder, "genes.txt").write_text("\n".join(genes))
            words = ["rank", "genes.txt", "-n", data_path(name), "-o", "r.tsv", *options.split()]
            first, later = (command_seconds(words, folder, runs) for runs in (1, 3))
        print(f"rank {options}, {name}: {later:.1f} s; the first run {first:.1f} s", flush=True)
    print(f"--help: {command_seconds(['--help'], tempfile.gettempdir(), 5):.2f} s")


def ratios() -> None:
    rows = [
        ("z, 139 sets", ("biogrid_2010", "kegg_2011", "z"), 3, dense_inverse),
        ("mc, 139 sets x 10,000", ("biogrid_2010", "kegg_2011", "mc"), 1, dense_inverse),
        ("raw, 1 set", ("biogrid_2024", 1, "raw"), 7, scipy_gradients),
        ("z, 139 sets", ("biogrid_2024", 139, "z"), 1, dense_inverse),
    ]
    baselines = {}
    for title, work, runs, baseline in rows:
        if (key := (baseline, work[0])) not in baselines:
            baselines[key] = in_fresh_process(*key, runs=1 if baseline is dense_inverse else runs)
        theirs, cost = baselines[key], in_fresh_process(ours, *work, runs=runs)
        print(
            f"{title}, {work[0]}: {cost.seconds:.3g} s and {cost.megabytes:,.0f} MB; "
            f"{baseline.__name__} {theirs.seconds:.3g} s and {theirs.megabytes:,.0f} MB; "
            f"{theirs.seconds / cost.seconds:.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    for part in (ratios, estimates, commands):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
