"""The case studies' counterparts of Figures 1 to 3 of Picart-Armada et al. (2020)."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import genewake as gw
from genewake.report.export import house_style, write_figure

Tables = Mapping[str, pd.DataFrame]

MEAN, VARIANCE = "Mean reference, b", "Variance reference, log₁₀ v"
RANK = "Relative rank (0 is best)"
BINS = 10


def figure_1(tables: Tables) -> Figure:
    """Synthetic signals: which true genes each score finds, and how well."""
    figure = Figure((9, 7.5), layout="constrained")
    trends, performances = figure.subplots(2, 2, height_ratios=(2, 3))
    for ax, (signal, ranks) in zip(
        trends, tables["figure_1a_ranks"].groupby("signal"), strict=True
    ):
        bins = pd.qcut(ranks["mean_reference"], BINS, duplicates="drop").rename("bin")
        groups = ranks.groupby(["method", bins], observed=True)
        means = groups[["mean_reference", "rank"]].mean()
        margin = 1.96 * groups["rank"].sem()
        means = means.assign(low=means["rank"] - margin, high=means["rank"] + margin).reset_index()
        gw.plot.lines(means, x="mean_reference", y="rank", hue="method", marked=True, ax=ax)
        finish(ax, f"A  Rank of the true genes, {signal} signals", MEAN, RANK).set_ylim(1, 0)
    by_metric = tables["figure_1b_performance"].groupby("metric", sort=False)
    for ax, (metric, rows) in zip(performances, by_metric, strict=True):
        gw.plot.boxes(rows, value="performance", by="method", hue="signal", ax=ax)
        finish(ax, f"B  {metric.upper()} over the instances", metric.upper())
    return figure


def figure_2(tables: Tables) -> Figure:
    """Pathway sub-sampling: the bias within and off each array, and the predicted AUPRC."""
    figure = Figure((10, 7), layout="constrained")
    above, below = figure.subfigures(2, height_ratios=(2, 3))
    genes = tables["figure_2a_references"]
    genes = genes.assign(
        stratum=np.where(genes["labeled"], "labeled", "unlabeled"),
        kind=np.where(genes["in_pathway"], "in a pathway", "other"),
    ).sort_values(["stratum", "kind"])
    for ax, (array, rows) in zip(above.subplots(1, 2), genes.groupby("array"), strict=True):
        gw.plot.boxes(rows, value="mean_reference", by="stratum", hue="kind", ax=ax)
        finish(ax, f"A  The bias on the {array} array", MEAN)
    by_stratum = (
        tables["figure_2b_predictions"]
        .sort_values("array", kind="stable")
        .groupby("stratum", observed=True)
    )
    for ax, (stratum, rows) in zip(below.subplots(1, 3), by_stratum, strict=True):
        gw.plot.intervals(rows, value="mean", by="method", hue="array", ax=ax)
        finish(ax, f"B  {stratum.capitalize()}", "Predicted AUPRC")
    return figure


def figure_3(tables: Tables) -> Figure:
    """Prospective pathways: each one's bias, and what it does to each score."""
    figure = Figure((10, 7), layout="constrained")
    pathways, ranks, terms, predictions = figure.subplots(2, 2).flat
    sets = tables["figure_3a_pathways"]
    sets = sets.assign(kind=np.where(sets["fdr"] <= 0.05, "5% FDR", "other"))
    gw.plot.points(sets, x="sought", y="set_bias", hue="kind", ax=pathways)
    finish(pathways, "A  The bias of each pathway", "New genes", "Bias of the new genes")

    genes = tables["figure_3b_ranks"].sort_values("method")
    gw.plot.points(genes, x="variance_reference", y="rank", hue="method", ax=ranks)
    gw.plot.lines(tables["figure_3b_fit"], x="variance_reference", y="mean", hue="method", ax=ranks)
    finish(ranks, "B  Rank of the new genes", VARIANCE, RANK).set_ylim(1.02, -0.02)

    coefficients = tables["figure_3c_coefficients"]
    names = coefficients["term"].str.replace(r"method\[(?:T\.)?(.*)\]", r"\1", regex=True)
    coefficients = coefficients.assign(term=names.str.replace(":path_var_ref", " × bias"))
    gw.plot.intervals(coefficients, value="estimate", by="term", ax=terms)
    finish(terms, "C  The model of AUROC", "Coefficient").axvline(0, color="gray", linewidth=0.8)

    predicted = tables["figure_3d_predictions"]
    gw.plot.lines(predicted, x="path_var_ref", y="mean", hue="method", ax=predictions)
    finish(predictions, "D  AUROC along the bias", "Bias of the new genes", "Predicted AUROC")
    return figure


def finish(ax: Axes, title: str, x: str, y: str = "") -> Axes:
    """Name a panel and its axes, with room under the title for a legend."""
    legend = ax.get_legend()
    height = 72 * legend.get_window_extent().height / ax.figure.dpi if legend else 0
    ax.set_title(title, loc="left", pad=height + 8, fontsize=10, fontweight="bold")
    ax.set(xlabel=x, ylabel=y)
    return ax


def write_figures(tables: Tables, folder: Path) -> None:
    """Draw, as PDF and SVG, the figure whose tables a study has made."""
    for draw in (figure_1, figure_2, figure_3):
        if any(name.startswith(draw.__name__) for name in tables):
            with house_style():
                write_figure(draw(tables), folder, draw.__name__)
