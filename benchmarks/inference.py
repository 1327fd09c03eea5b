"""Accuracy, time and memory of gw.infer with default settings, beside correlation.

    GENEWAKE_DATA=FOLDER python benchmarks/inference.py [CASE ...]

A case is a data set, ``simulated:GENES:SAMPLES``, ``independent:GENES:SAMPLES`` or ``fdr``.
Each runs in a process of its own, with the compiled code cached.
"""

import argparse
import itertools
import multiprocessing
import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from measuring import data_path
from scipy import stats

import genewake as gw

CASES = ["isoprenoid", "dream4_1", "dream4_2", "dream4_3", "simulated_1000"]
CASES += ["simulated:200:100", "breast_cancer"]
TWO_SEEDS = ("isoprenoid", "ecoli")
# Beyond its best few million pairs, a ranking adds next to nothing to the average precision.
MOST_PAIRS = 5_000_000


def load(case: str) -> tuple[pd.DataFrame, gw.Network | None, list[str] | None]:
    """Return the expression, the truth, and the regulators whose pairs alone are scored."""
    kind, *sizes = case.split(":")
    if sizes:
        genes, samples = map(int, sizes)
        truth = gw.simulation.static_graph(genes, gamma=2.5, k=1.5, rng=1)
        if kind == "independent":
            return pd.DataFrame(np.random.default_rng(1).normal(size=(samples, genes))), None, None
        return gw.simulation.gaussian_expression(truth, samples=samples, rng=1), truth, None
    path = data_path(case)
    expression, truth_path = gw.read_expression(path), path.with_name(f"{case}_truth.tsv")
    if not truth_path.exists():
        return expression, None, None
    regulators = list(pd.read_table(truth_path)["source"].unique()) if case == "ecoli" else None
    return expression, gw.read_network(truth_path), regulators


def correlation(expression: pd.DataFrame) -> pd.DataFrame:
    genes, values = expression.columns, stats.zscore(expression.to_numpy(np.float32)).T
    sample = np.abs(values[:: 1 + len(genes) // 500] @ values.T)
    share = min(1, MOST_PAIRS / (len(genes) ** 2 / 2))
    least, tables = np.quantile(sample, 1 - share), []
    for start in range(0, len(genes), 1_000):
        block = np.triu(np.abs(values[start : start + 1_000] @ values.T), start + 1)
        first, second = np.nonzero(block > least)
        ends = {"source": genes[start + first], "target": genes[second]}
        tables.append(pd.DataFrame(ends | {"score": block[first, second]}))
    return pd.concat(tables)


def false_edges(posterior: gw.Posterior, truth: gw.Network, fdr: float) -> tuple[int, int]:
    reported = posterior.network(fdr=fdr).edges
    return len(reported), len(reported) - len(reported.merge(truth.edges, on=["source", "target"]))


def measure(case: str) -> list[dict[str, Any]]:
    warnings.simplefilter("ignore", gw.ConvergenceWarning)
    if case == "fdr":
        return calibration()
    expression, truth, regulators = load(case)
    gw.infer(expression.iloc[:, :5], model="latent(factors=1)", steps=100)

    def row(method: str, work: Any) -> tuple[Any, dict[str, Any]]:
        start = time.perf_counter()
        result = work(expression)
        found = {"case": case, "method": method, "seconds": time.perf_counter() - start}
        if truth is not None:
            scores = gw.evaluation.edge_recovery(
                result, truth, genes=expression.columns, regulators=regulators
            )
            found["AP"] = scores["average_precision"]
        return result, found

    posterior, ours = row("genewake", gw.infer)
    ours["GB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    convergence = posterior.convergence
    ours |= {"factors": posterior.factors.shape[1], "agreed": convergence.converged}
    ours |= {"r_hat": convergence.r_hat, "error": convergence.edge_error}
    ours |= {"chains' r": convergence.correlation, "hubs": len(posterior.hubs)}
    ours["edges at 5%"] = len(posterior.select(fdr=0.05))
    if case in TWO_SEEDS:
        upper = np.triu_indices(len(posterior.genes), 1)
        both = (posterior, gw.infer(expression, rng=1))
        first, second = (each.network().adjacency.toarray()[upper] for each in both)
        ours |= {"seeds' r": np.corrcoef(first, second)[0, 1], "gap": np.abs(first - second).max()}
    return [ours] if truth is None else [ours, row("correlation", correlation)[1]]


def calibration() -> list[dict[str, Any]]:
    """Count the false edges among those reported at 10% FDR, on sparse graphs of 150 genes."""
    graphs = {
        "random": lambda rng: gw.simulation.random_graph(150, beta=2.5 / 150, rng=rng),
        "static": lambda rng: gw.simulation.static_graph(150, gamma=2.5, k=1.3, rng=rng),
        "tree": lambda rng: gw.simulation.barabasi_albert_tree(150, rng=rng),
    }
    rows = []
    for (name, draw), samples in itertools.product(graphs.items(), (20, 50, 100, 400)):
        counts = np.zeros(2, int)
        for seed, strength in enumerate((0.4, 0.55, 0.7), samples):
            truth = draw(seed)
            expression = gw.simulation.gaussian_expression(
                truth, samples=samples, correlation=strength, negative_share=0.3, rng=seed
            )
            counts += false_edges(gw.infer(expression, steps=1_000_000), truth, 0.1)
        case = f"{name}, {samples} samples"
        rows.append(
            {"case": case, "edges at 10%": counts[0], "false": counts[1] / max(counts[0], 1)}
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description="Time and score gw.infer with default settings.")
    parser.add_argument("cases", nargs="*", default=CASES)
    arguments = parser.parse_args()
    for case in arguments.cases:
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
            rows = process.submit(measure, case).result()
        table = pd.DataFrame(rows).to_string(index=False, na_rep="", float_format="{:.4g}".format)
        print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
