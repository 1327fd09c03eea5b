"""The headline ratios of ranking, against the fastest dense route and against SciPy.

The baseline is LAPACK's Cholesky inverse of I + L, before it has scored anything. Our times run
from a loaded network to the scores.

    GENEWAKE_DATA=FOLDER python benchmarks/ranking.py [--small]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measuring import best_of, data_path, gene_sets, in_fresh_process, load_network, warm_up
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import cg

import genewake as gw


def regularized_laplacian(network: gw.Network) -> sparse.csr_array:
    return sparse.diags_array(network.adjacency.sum(axis=1) + 1) - network.adjacency


def cholesky_inverse(matrix: np.ndarray) -> np.ndarray:
    """Return the lower triangle of the inverse, in place."""
    factor, _ = lapack.dpotrf(matrix, lower=True, overwrite_a=True)
    return lapack.dpotri(factor, lower=True, overwrite_c=True)[0]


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


def whole_command() -> None:
    with tempfile.TemporaryDirectory() as folder:
        genes = Path(folder, "genes.txt")
        genes.write_text("\n".join(gene_sets(load_network("biogrid_2010"), 1)["set0"]))
        command = [sys.executable, "-m", "genewake", "rank", genes, "--method", "z"]
        command += ["--network", data_path("biogrid_2010"), "-o", Path(folder, "out.tsv")]
        empty_cache = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
        run = partial(subprocess.run, check=True, capture_output=True, env=empty_cache)
        first, later = best_of(partial(run, command)), best_of(partial(run, command), 3)
        print(
            f"The whole command, z, one list, biogrid_2010: {later:.2f} s; first run {first:.1f} s"
        )
        print(f"genewake --help: {best_of(partial(run, [*command[:3], '--help']), 5):.2f} s")


def main() -> None:
    rows = [
        ("z, 139 sets", ("biogrid_2010", "kegg_2011", "z"), 3, dense_inverse),
        ("auto, 139 sets", ("biogrid_2010", "kegg_2011", "auto"), 3, dense_inverse),
        ("mc, 139 sets x 10,000", ("biogrid_2010", "kegg_2011", "mc"), 1, dense_inverse),
        ("raw, 1 set", ("biogrid_2024", 1, "raw"), 7, scipy_gradients),
        ("z, 139 sets", ("biogrid_2024", 139, "z"), 1, dense_inverse),
    ]
    baselines = {}
    for title, work, runs, baseline in rows[:-1] if "--small" in sys.argv else rows:
        if (key := (baseline, work[0])) not in baselines:
            baselines[key] = in_fresh_process(*key, runs=1 if baseline is dense_inverse else runs)
        theirs, cost = baselines[key], in_fresh_process(ours, *work, runs=runs)
        print(
            f"{title}, {work[0]}: {cost.seconds:.3g} s and {cost.megabytes:,.0f} MB; "
            f"{baseline.__name__} {theirs.seconds:.3g} s and {theirs.megabytes:,.0f} MB; "
            f"{theirs.seconds / cost.seconds:.1f}x",
            flush=True,
        )
    whole_command()


if __name__ == "__main__":
    main()
