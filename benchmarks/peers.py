"""The defaults beside their peers: accuracy, time, memory, and growth from a tenth of the size.

    GENEWAKE_DATA=FOLDER python benchmarks/peers.py [--limit SECONDS] [--shrink N] [TOOL ...]

It prints the table of docs/benchmarks.md. Install the peers outside the project's environment, and
put them on PYTHONPATH: netcoloc, multixrank, scikit-network and scikit-learn come from PyPI, and
BDgraph is an R package. A tool that fails, or passes the limit, gets a row that says so.
"""

import argparse
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import peer_process
from measuring import Cost, data_path, load_network
from regulators import average_precision, load

import genewake as gw

LISTS = 16
SECONDS = 150
HEADINGS = ["Job", "Tool", "Average precision", "Time", "Peak memory", "Growth: time, memory"]


class Job(NamedTuple):
    """`tools` gives the rows' names by function, and `inputs` the arguments at 1/N of the size."""

    title: str
    tools: dict[str, str]
    inputs: Callable[[int], tuple]
    accuracy: Callable[[list], float]


def ranking() -> Job:
    edges = load_network("interactome_2015").edges[["source", "target"]].astype(str)
    given, sought = (gw.read_labels(data_path(f"diseases.{part}")) for part in ("given", "sought"))
    genes, names = pd.Index(np.unique(edges)), given.sets[-LISTS:]

    def members(labels: gw.Labels, name: str) -> pd.Index:
        marks = labels.values[:, [labels.sets.get_loc(name)]].toarray().ravel()
        return labels.genes[marks > 0].intersection(genes)

    def inputs(divisor: int) -> tuple:
        """Merge the genes at random, and keep as small a share of the edges."""
        places = np.random.default_rng(0).permutation(len(genes)) // divisor
        merged = genes.to_series().groupby(places).transform("first")
        kept = edges[::divisor].apply(lambda ends: ends.map(merged)).query("source != target")
        lists = [np.intersect1d(merged[members(given, name)], kept).tolist() for name in names]
        return kept.drop_duplicates(), lists[: LISTS if divisor == 1 else 1]

    def accuracy(answers: list[pd.Series]) -> float:
        shuffled, found = pd.Index(np.random.default_rng(0).permutation(genes)), []
        for name, scores in zip(names, answers, strict=False):
            candidates = scores.reindex(shuffled.drop(members(given, name)))
            # Ties are broken at random.
            places = candidates.rank(method="first", na_option="top")
            truth = places.index.isin(members(sought, name))
            found.append(gw.evaluation.ranking_metrics(places, truth).average_precision)
        return float(np.mean(found))

    tools = {
        "genewake_rank": "`gw.rank`",
        "netcoloc": "NetColoc",
        "multixrank": "MultiXrank",
        "scikit_network": "scikit-network",
    }
    return Job(f"Rank {len(genes):,} genes", tools, inputs, accuracy)


def inference() -> Job:
    expression, truth = load("simulated_1000")

    def accuracy(answers: list[pd.DataFrame]) -> float:
        found = gw.evaluation.edge_recovery(answers[0], truth, genes=expression.columns)
        return found["average_precision"]

    tools = {"genewake_infer": "`gw.infer`", "forests": "GENIE3's forests", "bdgraph": "BDgraph"}
    title = "Infer a network: {1:,} genes, {0:,} samples".format(*expression.shape)
    return Job(title, tools, lambda divisor: (expression.iloc[:, ::divisor],), accuracy)


def regulation() -> Job:
    expression, truth = load("dendritic")

    def inputs(divisor: int) -> tuple:
        kept = expression.iloc[:, ::divisor]
        return kept, list(kept.columns.intersection(truth["source"]))

    tools = {"genewake_infer": "`gw.infer(regulators=...)`", "forests": "GENIE3's forests"}
    title = "Regulators' targets: {1:,} genes, {0:,} cells".format(*expression.shape)
    return Job(title, tools, inputs, lambda answers: average_precision(answers[0], truth))


def cells(job: Job, tool: str, shrink: int, limit: float) -> list[str]:
    """Run a tool on a tenth of the job and on all of it."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = [job.inputs(10 * shrink), job.inputs(shrink)]
        Path(folder, peer_process.INPUTS).write_bytes(pickle.dumps(inputs))
        command = [sys.executable, peer_process.__file__, folder, tool]
        # A session of its own, so that R ends with it.
        with subprocess.Popen(command, stdout=sys.stderr, start_new_session=True) as process:
            try:
                if process.wait(limit):
                    return ["", "failed", "", ""]
            except subprocess.TimeoutExpired:
                return ["", f"stopped after {limit:g} s", "", ""]
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        (small, _), (large, answers) = (
            pickle.loads(Path(folder, peer_process.OUTCOME.format(place)).read_bytes())
            for place in (0, 1)
        )
    small, large = Cost(*small), Cost(*large)
    return [
        f"{job.accuracy(answers):.3f}",
        f"{rounded(large.seconds)} s",
        f"{rounded(large.megabytes)} MB",
        ", ".join(f"{rounded(ratio)}×" for ratio in np.divide(large, small)),
    ]


def rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tools", nargs="*", help="functions of peer_tools.py; by default, all")
    parser.add_argument("--limit", type=float, default=SECONDS, help="seconds for a row")
    parser.add_argument("--shrink", type=int, default=1, help="divide the sizes, to try the script")
    asked = parser.parse_args()
    rows = [HEADINGS, ["---"] * len(HEADINGS)]
    for job in (ranking(), inference(), regulation()):
        chosen = [tool for tool in job.tools if tool in (asked.tools or job.tools)]
        for place, tool in enumerate(chosen):
            measured = cells(job, tool, asked.shrink, asked.limit)
            rows.append(["" if place else job.title, job.tools[tool], *measured])
            print(*rows[-1], file=sys.stderr)
    for row in rows:
        print(f"| {' | '.join(row)} |".replace("|  |", "| |"))


if __name__ == "__main__":
    main()
