"""Measure blocks of rankings as they are made, and sum them up by ranker."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewake.core.ordering import without_noise
from genewake.core.results.evaluation import METRICS, OVERALL
from genewake.evaluation.comparisons import paired_comparisons
from genewake.evaluation.models import explanatory_model
from genewake.evaluation.trials import Trials
from genewake.propagation.sparse_rows import entries
from genewake.ranking.nulls import GeneGroups
from genewake.stats.metrics import MAX_FPR, ranking_metrics
from genewake.stats.significance import mean_interval, wilson_interval

CURVE_GRID = np.linspace(0, 1, 201)
_COUNTS = ("positives", "candidates")
_GROUP = ["ranker", "method", "kernel", "stratum"]


class Ranker(NamedTuple):
    """A method on a kernel and, among several, on a network; or a baseline."""

    name: str
    method: str
    kernel: str
    network: str = ""


class Measured(NamedTuple):
    """One ranker on some trials: strata by trials by measures, and each stratum's summed curves."""

    ranker: Ranker
    trials: np.ndarray
    measures: np.ndarray
    curves: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class RankingMeter:
    """Measures rankings overall and in each stratum, so that no scores need to be kept."""

    strata: GeneGroups
    top: int
    weights: np.ndarray

    @classmethod
    def of(cls, trials: Trials, strata: GeneGroups, *, top: int) -> "RankingMeter":
        """Weigh the trials so that each set counts once in a stratum, however many folds it has."""
        genes, columns = entries(trials.sought)
        seeks = np.zeros((len(trials), len(strata.names) + 1))
        seeks[columns, strata.codes[trials.labels.background_of[columns], genes] + 1] = 1
        seeks[:, 0] = 1
        folds = pd.DataFrame(seeks).groupby(trials.keys["set"].to_numpy()).transform("sum")
        return cls(strata, top, (seeks / np.maximum(folds.to_numpy(), 1)).T)

    def measure(self, block: Trials, scores: dict[Ranker, np.ndarray]) -> list[Measured]:
        """Measure each ranker's scores, which are genes by the trials of `block`."""
        sought = block.sought.astype(bool).toarray(order="F")
        positions = block.keys.index.to_numpy()
        scores = {ranker: without_noise(values) for ranker, values in scores.items()}
        parts: dict[Ranker, list[tuple[np.ndarray, ...]]] = {ranker: [] for ranker in scores}
        for among, weights in zip(self._candidates(block), self.weights[:, positions], strict=True):
            for ranker, values in scores.items():
                found = ranking_metrics(values, sought, among=among, top=self.top, grid=CURVE_GRID)
                measures = np.column_stack([getattr(found, name) for name in _COUNTS + METRICS])
                valid = ~np.isnan(found.auroc)
                curves = np.stack([found.roc, found.precision])[..., valid] * weights[valid]
                parts[ranker].append((measures, curves.sum(axis=-1), weights[valid].sum()))
        return [
            Measured(ranker, positions, *map(np.array, zip(*strata, strict=True)))
            for ranker, strata in parts.items()
        ]

    def _candidates(self, block: Trials) -> Iterator[np.ndarray]:
        among = block.candidates()
        yield among
        for code in range(len(self.strata.names)):
            yield among & (self.strata.codes == code)[block.labels.background_of].T


def tabulate(
    measured: list[Measured], rankers: list[Ranker], trials: Trials, strata: GeneGroups
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the table of every ranking that could be measured, and the mean curves."""
    tables, curves = [], []
    axes = pd.DataFrame(
        {"curve": np.repeat(["roc", "precision_recall"], len(CURVE_GRID)), "x": [*CURVE_GRID] * 2}
    )
    for ranker in rankers:
        parts = [part for part in measured if part.ranker == ranker]
        order = np.argsort(np.concatenate([part.trials for part in parts]))
        measures = np.concatenate([part.measures for part in parts], axis=1)[:, order]
        for code, stratum in enumerate([OVERALL, *strata.names]):
            group = dict(
                zip(_GROUP, (ranker.name, ranker.method, ranker.kernel, stratum), strict=True)
            )
            table = pd.DataFrame(measures[code], columns=_COUNTS + METRICS)
            tables.append(trials.keys.assign(**group).join(table).dropna(subset="auroc"))
            if weight := sum(part.weights[code] for part in parts):
                mean = sum(part.curves[code] for part in parts) / weight
                curves.append(axes.assign(**group, y=mean.ravel())[[*_GROUP, "curve", "x", "y"]])
    table = pd.concat(tables, ignore_index=True).astype(dict.fromkeys(_COUNTS, int))
    columns = ["set", *_GROUP, "repeat", "fold", *_COUNTS, *METRICS]
    table = table[columns]
    if networks := {ranker.name: ranker.network for ranker in rankers if ranker.network}:
        table.insert(columns.index("stratum"), "network", table["ranker"].map(networks))
    return table, pd.concat(curves, ignore_index=True)


def average_folds(table: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each set, ranker and stratum, with the number of genes ever ``sought``."""
    groups = table.groupby([*_GROUP, "set"], sort=False)
    means = groups[["positives", *METRICS]].mean()
    return means.assign(sought=groups["positives"].sum() / groups["repeat"].nunique()).reset_index()


def performance(by_set: pd.DataFrame, *, top: int) -> pd.DataFrame:
    """Return each metric's mean over sets, with Student's interval.

    A single set has no spread to go by. But each metric is then a multiple of a mean over the
    genes sought, of values from 0 to 1, and so gets Wilson's interval.
    """
    groups = by_set.groupby(_GROUP, sort=False)
    sought, in_a_fold = (groups[name].mean().to_numpy() for name in ("sought", "positives"))
    tables = []
    for metric, ceiling, scale in zip(
        METRICS, (1, 1, MAX_FPR, top), (1, 1, MAX_FPR, in_a_fold), strict=True
    ):
        table = mean_interval(groups[metric], ceiling=ceiling)
        ends = wilson_interval(table["mean"].to_numpy() / scale, sought)
        for name, end in zip(("low", "high"), ends, strict=True):
            table[name] = table[name].where(table["count"] > 1, np.minimum(end * scale, ceiling))
        tables.append(table.rename(columns={"count": "sets"}).reset_index().assign(metric=metric))
    return pd.concat(tables, ignore_index=True)[[*_GROUP, "metric", "mean", "low", "high", "sets"]]


def comparisons(by_set: pd.DataFrame) -> pd.DataFrame:
    """Compare every two rankers by each metric, in each stratum that has several sets."""
    long = _several_sets(by_set).melt(["set", *_GROUP], list(METRICS), "metric", "value")
    return paired_comparisons(long, "value", between="ranker", by=["metric", "stratum"])


def marginal_means(by_set: pd.DataFrame) -> pd.DataFrame:
    """Fit AUROC and AUPRC to the ranker, in each stratum that has several sets."""
    rows = [
        (metric, stratum, *row)
        for metric in ("auroc", "auprc")
        for stratum, part in _several_sets(by_set).groupby("stratum", sort=False)
        for row in explanatory_model(part, f"{metric} ~ ranker").marginal_means("ranker").to_numpy()
    ]
    return pd.DataFrame(rows, columns=["metric", "stratum", "ranker", "mean", "low", "high"])


def _several_sets(by_set: pd.DataFrame) -> pd.DataFrame:
    return by_set[by_set.groupby("stratum")["set"].transform("nunique") > 1]
