"""The report of an evaluation."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from genewake.core.evaluation import METRICS, NO_KERNEL, OVERALL, Evaluation
from genewake.report.drawing import charts
from genewake.report.figures import evaluation as figures
from genewake.report.figures.evaluation import METRIC_NAMES
from genewake.report.page import Chart, Page, Section, Table, columns_of
from genewake.report.pages.ranking_methods import evaluation_methods

MOST_STRATA_DRAWN = 4
_AREAS = METRICS[:2]


def evaluation_page(evaluation: Evaluation) -> Page:
    """Lay out which ranker did best, by how much, and how surely."""
    summary, sets = evaluation.summary(), evaluation.table["set"].nunique()
    leaders = [figures.rankers_by(evaluation, metric, OVERALL)[0] for metric in _AREAS]
    means = evaluation.performance.set_index(["stratum", "metric", "ranker"])["mean"].to_dict()
    facts = [
        (f"{means[OVERALL, metric, leader]:.3f}", f"best mean {METRIC_NAMES[metric]}")
        for metric, leader in zip(_AREAS, leaders, strict=True)
    ]
    facts.append((f"{sets:,}", "sets" if sets > 1 else "set"))
    facts.append((f"{evaluation.performance['ranker'].nunique():,}", "rankers compared"))
    sections = [
        Section("Performance", [*_performance(evaluation), _means(evaluation)]),
        Section("Curves", list(_curves(evaluation))),
    ]
    if not evaluation.comparisons.empty:
        sections.append(Section("Paired differences", list(_differences(evaluation))))
    if not evaluation.marginal_means.empty:
        sections.append(Section("Marginal means", list(_marginal_means(evaluation))))
    return Page(
        summary.title,
        _headline(evaluation, leaders),
        [
            " ".join(summary.sentences[:2]),
            " ".join(
                ["AUROC judges the whole ranking, and AUPRC its top.", *summary.sentences[2:]]
            ),
        ],
        facts,
        sections,
        evaluation.record,
        evaluation_methods(evaluation),
    )


def _headline(evaluation: Evaluation, leaders: list[str]) -> str:
    rankers = evaluation.performance
    if (rankers["kernel"][rankers["ranker"].isin(leaders)] == NO_KERNEL).all():
        return "No score beats the baselines"
    # The sentences below it give a kernel's parameters.
    by_auroc, by_auprc = (leader.partition("(")[0] for leader in leaders)
    if leaders[0] == leaders[1]:
        return f"{by_auroc} has the highest AUROC and AUPRC"
    return f"{by_auroc} has the highest AUROC, and {by_auprc} the highest AUPRC"


def _charts(
    evaluation: Evaluation,
    draw: Callable[..., object],
    held: set[tuple[str, str]],
    title: str,
    caption: str,
) -> Iterator[Chart]:
    """Yield a chart for each stratum and area of which `held` has the pair."""
    strata = list(dict.fromkeys([OVERALL, *evaluation.performance["stratum"]]))
    for number, stratum in enumerate(strata[:MOST_STRATA_DRAWN]):
        for metric in (metric for metric in _AREAS if (stratum, metric) in held):
            rankers = figures.rankers_by(evaluation, metric, stratum)
            where = f", {stratum}" if len(strata) > 1 else ""
            suffix = f"_stratum_{number}" if number else ""
            yield Chart(
                f"{draw.__name__}_{metric}{suffix}",
                title.format(metric=METRIC_NAMES[metric]) + where,
                caption.format(best=rankers[0]),
                partial(draw, evaluation, metric=metric, stratum=stratum),
                charts.size_for(rankers),
            )


def _pairs(table: pd.DataFrame, column: str) -> set[tuple[str, str]]:
    known = table.dropna(subset=column)
    return set(zip(known["stratum"], known["metric"], strict=True))


def _performance(evaluation: Evaluation) -> Iterator[Chart]:
    units = "sets" if evaluation.table["set"].nunique() > 1 else "folds"
    caption = (
        f"The median and quartiles over the {units}, or the values if they are few."
        if len(evaluation.table) > len(evaluation.performance) // len(METRICS)
        else "Best first."
    )
    held = _pairs(evaluation.performance, "mean")
    return _charts(evaluation, figures.performance, held, "{metric}", caption)


def _means(evaluation: Evaluation) -> Table:
    means = evaluation.summary().table.sort_values("auroc", ascending=False, kind="stable")
    names = METRIC_NAMES | {"hits": f"Hits in the top {evaluation.record.settings['top']:,}"}
    return Table(
        "Mean performance", "", columns_of(means, ranker="Ranker", stratum="Stratum", **names)
    )


def _curves(evaluation: Evaluation) -> Iterator[Chart]:
    rankers = evaluation.performance.drop_duplicates("ranker")
    baselines = (rankers["kernel"] == NO_KERNEL).sum()
    drawn = min(len(rankers) - baselines, figures.MOST_CURVES)
    caption = "The mean curve of each ranker."
    if drawn + baselines < len(rankers):
        others = ", and the baselines" if baselines else ""
        caption = f"The mean curves of the best {drawn} rankers{others}."
    # Long names take a line or two of the legend each.
    lengths = rankers["ranker"].astype(str).str.len().nlargest(drawn + baselines)
    legend = 0.17 * (lengths // 32 + 1).sum() if lengths.max() > 20 else 0
    size = charts.PANEL[0], charts.PANEL[1] + legend
    for curve, title in {"roc": "ROC", "precision_recall": "Precision and recall"}.items():
        draw = partial(figures.curves, evaluation, curve=curve)
        yield Chart(f"curves_{curve}", title, caption, draw, size)


def _differences(evaluation: Evaluation) -> Iterator[Chart | Table]:
    tests = evaluation.comparisons
    caption = "The typical difference from {best} within a set, with its 95% interval."
    held = _pairs(tests, "difference")
    yield from _charts(
        evaluation, figures.paired_differences, held, "Difference in {metric}", caption
    )
    tests = tests.assign(metric=tests["metric"].map(METRIC_NAMES))
    columns = columns_of(
        tests if tests["stratum"].nunique() > 1 else tests.drop(columns="stratum"),
        metric="Metric",
        stratum="Stratum",
        first="First",
        second="Second",
        difference="First − second",
        low="From",
        high="To",
        p_value="p-value",
        fdr="FDR",
    )
    yield Table(
        "Every pair", "Wilcoxon tests paired by set, with Hodges–Lehmann estimates.", columns
    )


def _marginal_means(evaluation: Evaluation) -> Iterator[Chart]:
    caption = "What a quasibinomial model predicts for each ranker, with its 95% interval."
    held = _pairs(evaluation.marginal_means, "mean")
    return _charts(evaluation, figures.marginal_means, held, "Predicted {metric}", caption)
