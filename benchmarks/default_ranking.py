"""The default ranking with its p-values, from a loaded network, on real and on regular networks.

GENEWAKE_DATA=FOLDER python benchmarks/default_ranking.py
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from measuring import data_path, gene_sets, in_fresh_process, load_network, warm_up

import genewake as gw

JOBS = [
    ("yeast", "list"),
    ("string_12", "list"),
    ("string_12", "continuous"),
    ("biogrid_2024", "list"),
    ("biogrid_2010", "kegg_2011"),
    ("layer_ppi+layer_complexes+layer_pathways", "list"),
    ("ring:50000", "list"),
]


def job(names: str, shape: str) -> Callable[[], object]:
    warm_up()
    networks = {name: load_network(name) for name in names.split("+")}
    first = next(iter(networks.values()))
    labels = gene_sets(first, 1, 100)["set0"]
    if shape == "continuous":
        gw.rank([("A", "B"), ("B", "C")], {"A": 0.5, "B": 2, "C": 3})
        noise = np.random.default_rng(0).normal(size=len(first.genes))
        labels = pd.Series(np.abs(noise + 3 * first.genes.isin(labels)), first.genes)
    elif shape != "list":
        labels = gw.read_labels(data_path(shape))
    return partial(gw.rank, networks, labels)


if __name__ == "__main__":
    for names, shape in JOBS:
        cost = in_fresh_process(job, names, shape)
        print(f"{names}, {shape}: {cost.seconds:.2g} s and {cost.megabytes:,.0f} MB", flush=True)
