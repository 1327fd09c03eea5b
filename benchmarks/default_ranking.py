"""The default ranking with its p-values, from a loaded network.

GENEWAKE_DATA=FOLDER python benchmarks/default_ranking.py
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from measuring import data_path, gene_sets, in_fresh_process, load_network, warm_up

import genewake as gw


def one_list(network: gw.Network) -> list[str]:
    return gene_sets(network, 1, 100)["set0"]


def values(network: gw.Network) -> pd.Series:
    noise = np.random.default_rng(0).normal(size=len(network.genes))
    return pd.Series(np.abs(noise + 3 * network.genes.isin(one_list(network))), network.genes)


def pathways(_: gw.Network) -> gw.Labels:
    return gw.read_labels(data_path("kegg_2011"))


JOBS = {
    "One list, STRING 12": ("string_12", one_list),
    "A value for every gene, STRING 12": ("string_12", values),
    "One list, BioGRID 2024": ("biogrid_2024", one_list),
    "139 sets, BioGRID 2010": ("biogrid_2010", pathways),
}


def job(name: str, labels_of: Callable[[gw.Network], object]) -> Callable[[], object]:
    warm_up()
    small, network = load_network("hubs:600:6000"), load_network(name)
    gw.rank(small, values(small))
    return partial(gw.rank, network, labels_of(network))


if __name__ == "__main__":
    for title, work in JOBS.items():
        cost = in_fresh_process(job, *work)
        print(f"{title}: {cost.seconds:.2g} s and {cost.megabytes:,.0f} MB", flush=True)
