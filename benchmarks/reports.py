"""Time and size of reports, beside the time of the result that each describes.

Run ``python benchmarks/reports.py``. Each report is written by a process that has drawn nothing
before, so its time includes its imports.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import data_path, load_network

import genewake as gw


def labels(name: str) -> gw.Labels:
    return gw.read_labels(data_path(name))


def one_list(**options: Any) -> gw.Ranking:
    sets = labels("autism_heart")
    autism = sets.genes[sets.values[:, [0]].indices]
    return gw.rank(load_network("string_12"), autism.tolist(), **options)


JOBS = {
    "one list on string_12": one_list,
    "one list with pathways": lambda: one_list(pathways=data_path("reactome")),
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
    "posterior on 1,000 genes": lambda: gw.infer(
        gw.read_expression(data_path("simulated_1000"), genes_in="columns")
    ),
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
