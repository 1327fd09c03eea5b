"""Other ways to rank pairs of genes. Each takes expression and returns a table of scores."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from genewake.core.running.tasks import run_tasks

R_SCRIPT = Path(__file__).with_name("inference_peers.R")
# Beyond its best few million pairs, a ranking adds next to nothing to the average precision.
MOST_PAIRS = 5_000_000
TREES_IN_A_FOREST = 500


def as_table(scores: np.ndarray, genes: pd.Index) -> pd.DataFrame:
    first, second = np.triu_indices(len(genes), 1)
    best = np.maximum(scores, scores.T)[first, second]
    return pd.DataFrame({"source": genes[first], "target": genes[second], "score": best})


def standardized(expression: pd.DataFrame) -> pd.DataFrame:
    return (expression - expression.mean()) / expression.std()


def correlation(expression: pd.DataFrame) -> pd.DataFrame:
    genes, values = expression.columns, standardized(expression).to_numpy(np.float32).T
    sample = np.abs(values[:: 1 + len(genes) // 500] @ values.T)
    share = min(1, MOST_PAIRS / (len(genes) ** 2 / 2))
    least, tables = np.quantile(sample, 1 - share), []
    for start in range(0, len(genes), 1_000):
        block = np.triu(np.abs(values[start : start + 1_000] @ values.T), start + 1)
        first, second = np.nonzero(block > least)
        ends = {"source": genes[start + first], "target": genes[second]}
        tables.append(pd.DataFrame(ends | {"score": block[first, second]}))
    return pd.concat(tables)


def random_forests(expression: pd.DataFrame) -> pd.DataFrame:
    """Score as GENIE3 does: by the importance of each gene in a forest for each other."""
    from sklearn.ensemble import RandomForestRegressor

    values = standardized(expression).to_numpy()

    def importances(gene: int) -> np.ndarray:
        forest = RandomForestRegressor(TREES_IN_A_FOREST, max_features="sqrt", random_state=gene)
        forest.fit(np.delete(values, gene, axis=1), values[:, gene])
        return np.insert(forest.feature_importances_, gene, 0)

    return as_table(np.array(run_tasks(importances, range(values.shape[1]))), expression.columns)


def in_r(expression: pd.DataFrame, *arguments: object) -> tuple[np.ndarray, float]:
    """Return the matrix of scores that the R script gives, and the seconds of the method alone."""
    with tempfile.TemporaryDirectory() as folder:
        data, scores = Path(folder, "data.tsv"), Path(folder, "scores.tsv")
        np.savetxt(data, standardized(expression), delimiter="\t")
        command = ["Rscript", R_SCRIPT, data, scores, *map(str, arguments)]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return np.loadtxt(scores), float(printed.split()[-1])


def glasso(expression: pd.DataFrame) -> pd.DataFrame:
    return as_table(in_r(expression, "glasso")[0], expression.columns)


def bdgraph(expression: pd.DataFrame) -> pd.DataFrame:
    steps = max(2_000_000, 10_000 * expression.shape[1])
    return as_table(in_r(expression, "rjmcmc", steps, 0)[0], expression.columns)


PEERS = {"glasso (huge)": glasso, "BDgraph": bdgraph, "random forests": random_forests}
