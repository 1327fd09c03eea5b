"""Examine the sets of one background: their bias, and how raw and z rank them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from genewake.core.candidates import given_genes, names_genes
from genewake.core.ordering import best_first
from genewake.evaluation.bias import measures
from genewake.evaluation.trials import Trials, rows_of
from genewake.propagation.sparse_rows import entries

COMPARED = ("raw", "z")


def compare_tops(
    trials: Trials, scores: dict[str, np.ndarray], degrees: np.ndarray, *, top: int
) -> pd.DataFrame:
    """Return how the best candidates of raw and z differ in each trial, and the usual sign of z."""
    rows = []
    for column, among in enumerate(trials.candidates().T):
        count = top_count(top, int(np.count_nonzero(among)))
        raw, z = (best_first(scores[method][:, column], among, count)[0] for method in COMPARED)
        standard = scores["z"][:, column]
        below = np.count_nonzero(among & (standard < 0)) >= np.count_nonzero(among & (standard > 0))
        shared = len(np.intersect1d(raw, z, assume_unique=True)) / count
        rows.append((count, shared, np.median(degrees[raw]), np.median(degrees[z]), below))
    columns = ["top", "top_overlap", "top_degree_raw", "top_degree_z", "mostly_below"]
    return pd.DataFrame(rows, trials.keys.index, columns)


def top_count(top: int, candidates: int) -> int:
    """Limit a top to a tenth of the candidates, since any two rankings share a longer one."""
    return max(1, min(top, candidates // 10))


def rank_sought(trials: Trials, ranked: Trials, scores: dict[str, np.ndarray]) -> pd.DataFrame:
    """Return a row for each gene sought in `trials`: its set, position, ranks and their AUROCs.

    Those come from the `scores` of `ranked`, and are NaN for a gene that none of these seeks.
    """

    def pairs(some: Trials) -> pd.DataFrame:
        genes, columns = entries(some.sought.sorted_indices())
        return pd.DataFrame({"set": some.labels.sets[columns], "position": genes})

    found = np.empty((ranked.sought.nnz, 2, len(scores)))
    for column, among in enumerate(ranked.candidates().T):
        rows = slice(*ranked.sought.indptr[column : column + 2])
        genes = rows_of(ranked.sought, column)
        for index, method in enumerate(scores):
            ranks, auroc = measures.places(scores[method][:, column], among, genes)
            found[rows, 0, index], found[rows, 1, index] = ranks, auroc
    names = [f"{measure}_{method}" for measure in ("rank", "auroc") for method in scores]
    table = pairs(ranked).join(pd.DataFrame(found.reshape(-1, len(names)), columns=names))
    return pairs(trials).merge(table, "left", ["set", "position"])


def measure_sets(
    trials: Trials,
    references: measures.References,
    mostly_below: np.ndarray,
    combined: measures.CombinedTest,
    *,
    proxy: bool,
) -> pd.DataFrame:
    """Return each trial's bias and alignment, and add the tests to `combined`."""
    totals, sizes = trials.labels.values.sum(axis=0), abs(trials.labels.values).sum(axis=0)
    rows = []
    for column, (among, sought, others) in enumerate(_masks(trials, proxy=proxy)):
        centered = abs(totals[column]) <= 1e-9 * sizes[column]
        found = measures.measure_bias(references, among, centered=centered)
        # Below the null mean, z lifts the genes of high variance past the others, and above it
        # those of low variance. So the side on which most candidates lie decides what raw favors.
        high = totals[column] > 0 if found.bias == "mean" else not mostly_below[column]
        aligned = measures.measure_alignment(
            references, found.bias, sought, others, sign=1 if high else -1
        )
        combined.add(aligned.statistic, sought, others)
        favored = "neither" if found.bias == "none" else "high" if high else "low"
        rows.append((np.count_nonzero(sought), np.count_nonzero(among), *found, favored, *aligned))
    columns = [
        "sought",
        "candidates",
        *measures.Bias._fields,
        "favored",
        *measures.Alignment._fields,
    ]
    return trials.keys[["set"]].join(pd.DataFrame(rows, trials.keys.index, columns))


def measure_again(
    trials: Trials, references: measures.References, before: pd.DataFrame, *, proxy: bool
) -> pd.DataFrame:
    """Measure on other references, with the kind and direction of bias that were found `before`."""
    rows = []
    found: Any = before.loc[trials.keys.index].itertuples()
    for (among, sought, others), row in zip(_masks(trials, proxy=proxy), found, strict=True):
        size = measures.measure_bias(references, among, centered=False)
        sign = 1 if row.favored == "high" else -1
        aligned = measures.measure_alignment(references, row.bias, sought, others, sign=sign)
        rows.append((row.sought, size.mean_bias, size.variance_bias, aligned.alignment))
    return pd.DataFrame(rows, columns=["sought", "mean_bias", "variance_bias", "alignment"])


def describe_genes(
    trials: Trials, references: measures.References, degrees: np.ndarray
) -> pd.DataFrame:
    """Return each gene's label, degree and references, for trials that share a background."""
    (background,) = trials.inputs().backgrounds
    label = np.full(len(degrees), "unlabeled", dtype=object)
    label[background] = "negative" if names_genes(trials.labels).any() else "labeled"
    label[given_genes(trials.labels).indices] = "positive"
    sought = np.bincount(trials.sought.indices, minlength=len(degrees)) > 0
    table = {"gene": trials.labels.genes, "label": label, "sought": sought, "degree": degrees}
    return pd.DataFrame(table).join(references.table())


def _masks(trials: Trials, *, proxy: bool) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each trial's candidates, its genes sought, and the genes to compare those with."""
    labels = trials.labels
    for column, among in enumerate(trials.candidates().T):
        sought = np.zeros(len(labels.genes), bool)
        sought[rows_of(trials.sought, column)] = True
        # A known positive is labeled, which alone raises its mean reference above the unlabeled.
        peers = labels.backgrounds[labels.background_of[column]] if proxy else among
        yield among, sought, peers & ~sought
