"""Time reading, matching and writing on simulated files of real size, beside pandas.

Run ``python benchmarks/reading.py``. Each job runs in a process of its own, for its peak memory.
pandas only parses or prints the text: it builds no network and checks nothing.
"""

import argparse
import gzip
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import genewake as gw
from genewake.io.saving.delimited import encode

PROTEINS = 19_700
CHANNELS = ["neighborhood", "fusion", "cooccurence", "coexpression", "experimental", "database"]


def write_links(path: Path, rows: int, channels: list[str]) -> None:
    """Write STRING's layout: each pair twice, sorted by the first protein."""
    rng = np.random.default_rng(0)
    names = [f"9606.ENSP{number:011}" for number in rng.choice(10**6, PROTEINS, replace=False)]
    ends = rng.integers(PROTEINS, size=(2, rows // 2), dtype=np.int32)
    first, second = np.hstack([ends, ends[::-1]])
    order = np.argsort(first, kind="stable")
    scores = np.tile(rng.integers(150, 1000, rows // 2, dtype=np.int16), 2)[order]
    columns = {
        "protein1": pd.Categorical.from_codes(first[order], names),
        "protein2": pd.Categorical.from_codes(second[order], names),
        **dict.fromkeys(channels, scores * (scores % 4 == 0)),
        "combined_score": scores,
    }
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.writelines(encode([pd.DataFrame(columns)], " "))


def write_inputs(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    write_links(folder / "links.txt.gz", rows, [])
    write_links(folder / "detailed.txt.gz", rows, CHANNELS)
    genes = pd.Index([f"G{number}" for number in range(20_000)], name="gene")
    ends = {end: genes[rng.integers(11_000, size=70_000)] for end in ("source", "target")}
    gw.write(pd.DataFrame({**ends, "weight": rng.random(70_000).round(2)}), folder / "edges.tsv")
    expression = pd.DataFrame(rng.normal(8, 2, (20_000, 500)).round(4), index=genes)
    gw.write(expression.add_prefix("S"), folder / "expression.tsv")
    markers = {"group": np.arange(10).repeat(len(genes)), "names": np.tile(genes, 10)}
    statistics = ("scores", "logfoldchanges", "pvals", "pvals_adj")
    markers |= {name: rng.random(10 * len(genes)) for name in statistics}
    gw.write(pd.DataFrame(markers), folder / "markers.csv")


def ranking_table() -> pd.DataFrame:
    rng, rows = np.random.default_rng(0), 139 * 11_394
    return pd.DataFrame(
        {
            "set": np.repeat([f"set{number}" for number in range(139)], 11_394).astype(object),
            "gene": np.array([f"G{at}" for at in range(11_394)], dtype=object)[
                np.arange(rows) % 11_394
            ],
            "label": 0.0,
            "score": rng.normal(size=rows),
            "rank": np.arange(rows) % 11_394,
            "raw": rng.random(rows),
        }
    )


def matching(folder: Path) -> Callable[[], Any]:
    rng, network = np.random.default_rng(0), gw.read_network(folder / "edges.tsv")
    sets = {at: [f"G{gene}" for gene in rng.integers(12_000, size=50)] for at in range(2546)}
    return partial(gw.io.match_labels, network, gw.io.as_labels(sets))


def reading(reader: str, name: str, separator: str) -> Callable[[Path, bool], Callable[[], Any]]:
    def job(folder: Path, ours: bool) -> Callable[[], Any]:
        read = getattr(gw, reader) if ours else partial(pd.read_csv, sep=separator)
        return partial(read, folder / name)

    return job


def writing(folder: Path, ours: bool) -> Callable[[], Any]:
    write = gw.write if ours else partial(pd.DataFrame.to_csv, sep="\t", index=False)
    return partial(write, ranking_table(), folder / "ranking.tsv")


JOBS = {
    "read 70,000 edges": reading("read_network", "edges.tsv", "\t"),
    "read STRING links, gzipped": reading("read_network", "links.txt.gz", " "),
    "read STRING links.detailed, gzipped": reading("read_network", "detailed.txt.gz", " "),
    "read 20,000 genes x 500 samples": reading("read_expression", "expression.tsv", "\t"),
    "read markers of 10 clusters": reading("read_labels", "markers.csv", ","),
    "write 1.6 million ranked rows": writing,
    "match 2,546 sets": lambda folder, ours: matching(folder) if ours else None,
}


def measure(name: str, folder: Path, ours: bool) -> str:
    if (job := JOBS[name](folder, ours)) is None:
        return ""
    wall, cpu = time.perf_counter(), time.process_time()
    job()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / 1e9 * (1 if sys.platform == "darwin" else 1024)
    return f"{wall:.2f} s ({cpu:.2f} s of CPU), {gigabytes:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=13_000_000, help="rows of STRING's links")
    rows = parser.parse_args().rows
    processes = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with tempfile.TemporaryDirectory() as name, processes:
        processes.apply(write_inputs, (Path(name), rows))
        print(f"Links: {rows:,} rows.\n\n| Job | genewake | pandas |\n| --- | --- | --- |")
        for job in JOBS:
            results = (processes.apply(measure, (job, Path(name), ours)) for ours in (True, False))
            print(f"| {job} | {' | '.join(results)} |", flush=True)


if __name__ == "__main__":
    main()
