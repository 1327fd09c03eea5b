"""Time and size of reports, beside the time of the result that each describes.

Run ``python benchmarks/reports.py``. Each report is written by a process that has drawn nothing
before, so its time includes loading matplotlib. The inference is cut short, since its length
changes neither the time nor the size of its report.
"""

import argparse
import multiprocessing
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import data_path, gene_sets, load_network

import genewake as gw


def labels(name: str) -> gw.Labels:
    return gw.read_labels(data_path(name))


def one_list() -> gw.Ranking:
    network = load_network("string_12")
    return gw.rank(network, gene_sets(network, 1))


def large_posterior() -> gw.Posterior:
    expression = gw.read_expression(data_path("breast_cancer"), genes_in="rows")
    with warnings.catch_warnings(action="ignore", category=gw.ConvergenceWarning):
        return gw.infer(expression, steps=2_000_000, burn_in=2_000_000, chains=2)


JOBS = {
    "one list on string_12": one_list,
    "139 sets on biogrid_2010": lambda: gw.rank(load_network("biogrid_2010"), labels("kegg_2011")),
    "2,546 sets on string_12": lambda: gw.rank(
        load_network("string_12"), labels("reactome"), method="z"
    ),
    "diagnosis of 139 sets": lambda: gw.diagnose(
        load_network("biogrid_2010"), labels("kegg_2011"), labels("kegg_2018")
    ),
    "evaluation of 139 sets": lambda: gw.evaluate(
        load_network("biogrid_2010"), labels("kegg_2011"), labels("kegg_2018")
    ),
    "posterior on 7,129 genes": large_posterior,
}


def measure(job: str) -> dict[str, Any]:
    start = time.perf_counter()
    result = JOBS[job]()
    computed, cpu = time.perf_counter(), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        gw.report(result, page := Path(folder, "report.html"))
        return {
            "job": job,
            "result, s": computed - start,
            "report, s": time.perf_counter() - computed,
            "report, CPU s": time.process_time() - cpu,
            "MB": page.stat().st_size / 1e6,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="run the jobs whose names hold this")
    only = parser.parse_args().only
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as processes:
        rows = list(processes.map(measure, [job for job in JOBS if only in job]))
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.2f}".format))


if __name__ == "__main__":
    main()
