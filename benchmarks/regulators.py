"""What regulators drive: genewake beside correlation, CLR and GENIE3's forests.

    python benchmarks/regulators.py              # all three data sets, and a large simulation
    python benchmarks/regulators.py --forests    # the forests too, on the smallest set

The measure is the average precision over the pairs of a regulator and a gene of the truth. The
forests need scikit-learn. Times are CPU seconds on one thread.
"""

import argparse
import os
import time
from pathlib import Path

os.environ["GENEWAKE_THREADS"] = "1"

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import genewake as gw

CASES = ("sergio", "dendritic", "ecoli")


def by_genewake(expression: pd.DataFrame, regulators: list[str]) -> pd.DataFrame:
    """Return the probabilities, as regulators by genes."""
    edges = gw.infer(expression, regulators=regulators).edges
    return edges.pivot_table(index="source", columns="target", values="probability")


def by_correlation(expression: pd.DataFrame, regulators: list[str]) -> pd.DataFrame:
    """Return the absolute correlations."""
    sizes = np.abs(np.corrcoef(expression.T)) - np.eye(expression.shape[1])
    return pd.DataFrame(sizes, expression.columns, expression.columns).loc[regulators]


def by_clr(expression: pd.DataFrame, regulators: list[str]) -> pd.DataFrame:
    """Return how far each correlation stands out for both of its genes."""
    sizes = by_correlation(expression, list(expression))
    scores = ((sizes - sizes.mean()) / sizes.std()).clip(lower=0)
    return np.hypot(scores, scores.T).loc[regulators]


def by_forests(expression: pd.DataFrame, regulators: list[str]) -> pd.DataFrame:
    """Return the regulators' importances in a forest of 100 trees for each gene."""
    from sklearn.ensemble import RandomForestRegressor

    importances = {}
    for gene, values in expression.items():
        others = [name for name in regulators if name != gene]
        forest = RandomForestRegressor(100, max_features="sqrt", random_state=0)
        importances[gene] = pd.Series(
            forest.fit(expression[others], values).feature_importances_, others
        )
    return pd.DataFrame(importances)


def average_precision(scores: pd.DataFrame, truth: pd.DataFrame) -> float:
    """Score the directed pairs; those that a method leaves out come last."""
    pairs = pd.MultiIndex.from_product([truth["source"].unique(), np.unique(truth)])
    pairs = pairs[pairs.get_level_values(0) != pairs.get_level_values(1)]
    order = np.argsort(-scores.stack().reindex(pairs).fillna(0).to_numpy(), kind="stable")
    is_true = pairs.isin(pd.MultiIndex.from_frame(truth))[order]
    return float(np.mean((np.cumsum(is_true) / np.arange(1, len(order) + 1))[is_true]))


def main() -> None:
    """Print a row for each data set and method."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forests", nargs="*", choices=CASES, help="the sets to run them on")
    asked = parser.parse_args().forests
    folder = Path(os.environ["GENEWAKE_DATA"], "data", "expression")
    inputs = {
        case: (
            gw.read_expression(folder / f"{case}.tsv.gz"),
            pd.read_table(folder / f"{case}_truth.tsv"),
        )
        for case in CASES
    }
    large, truth = gw.simulation.regulated_expression(5_000, regulators=300, samples=200)
    inputs["simulated"] = (
        large,
        truth.loc[truth["source"].isin(large.columns[:300]), ["source", "target"]],
    )
    for case, (expression, truth) in inputs.items():
        methods = [by_genewake, by_correlation, by_clr]
        if asked is not None and case in (asked or CASES[:1]):
            methods.append(by_forests)
        for method in methods:
            start = time.process_time()
            scores = method(expression, list(truth["source"].unique()))
            seconds, name = time.process_time() - start, method.__name__.removeprefix("by_")
            print(f"{case:10} {name:12} AP {average_precision(scores, truth):.3f} {seconds:6.1f} s")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
