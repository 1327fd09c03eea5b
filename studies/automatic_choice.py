"""What method="auto" gains or loses against z on the regularized Laplacian.

The first two rows hold out a fifth of each set. The last is prospective: auto sees the pathways of
2011, and is scored on the genes that they had gained by 2018.

    GENEWAKE_DATA=FOLDER python studies/automatic_choice.py
"""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd

import genewake as gw

DATA = Path(os.environ["GENEWAKE_DATA"]) / "data"
Sets = dict[str, list[str]]


def read_sets(name: str, network: gw.Network) -> Sets:
    labels = gw.io.match_labels(network, gw.read_labels(DATA / "gene_sets" / name))
    return {name: list(labels.genes[labels.column(at) == 1]) for at, name in enumerate(labels.sets)}


def hold_out(sets: Sets, *, repeats: int) -> tuple[Sets, Sets]:
    rng, shown, hidden = np.random.default_rng(2027), {}, {}
    for name, genes in sets.items():
        for repeat in range(repeats if len(genes) >= 5 else 0):
            order, key = list(rng.permutation(genes)), f"{name} {repeat}"
            hidden[key], shown[key] = order[: len(genes) // 5], order[len(genes) // 5 :]
    return shown, hidden


def compare(title: str, network: gw.Network, shown: Sets, hidden: Sets) -> list[dict]:
    rows = []
    for method in ("z", "auto"):
        start = time.perf_counter()
        ranking = gw.rank(network, shown, method=method)
        seconds = time.perf_counter() - start
        truth = np.column_stack([network.genes.isin(hidden[name]) for name in ranking.scores])
        metrics = gw.evaluation.ranking_metrics(
            ranking.scores.to_numpy(), truth, among=ranking.labels.values.toarray() == 0
        )
        used = "{method} on {kernel}".format_map(ranking.record.settings)
        rows.append(
            {
                "data": title,
                "method": method,
                "used": used,
                "auroc": np.nanmean(metrics.auroc),
                "auprc": np.nanmean(metrics.auprc),
                "seconds": seconds,
            }
        )
    return rows


def main() -> None:
    yeast, string, biogrid = (
        gw.read_network(DATA / "networks" / name)
        for name in ("yeast.tsv", "string_12.tsv.gz", "biogrid_2010.tsv")
    )
    classes = read_sets("yeast_classes.gmt", yeast)
    gw.rank(yeast, classes)  # Load the compiled code before any timing.
    rows = compare("yeast classes", yeast, *hold_out(classes, repeats=10))
    reactome = read_sets("reactome.gmt", string)
    rows += compare("Reactome on STRING", string, *hold_out(reactome, repeats=1))
    old, new = (read_sets(f"kegg_{year}.gmt", biogrid) for year in (2011, 2018))
    added = {name: sorted(set(new[name]) - set(old[name])) for name in old}
    rows += compare("KEGG 2011 to 2018", biogrid, old, added)
    print(pd.DataFrame(rows).round(4).to_string(index=False))


if __name__ == "__main__":
    main()
