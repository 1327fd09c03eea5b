"""The result of a benchmark of scores and kernels."""

from dataclasses import dataclass

import pandas as pd

from genewake.core.record import Record, counted
from genewake.core.summary import Result, Summary

METRICS = ("auroc", "auprc", "partial_auroc", "hits")
OVERALL = "overall"
NO_KERNEL = "none"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result):
    """How well each ranker finds the genes sought. Get one from :func:`genewake.evaluate`.

    A *ranker* is a method on a kernel, or a baseline. It is named by its method, followed by its
    kernel or network if several are compared. The stratum ``"overall"`` holds every candidate.
    Folds are averaged within each set before anything else, and all intervals are at 95%.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each ranking: ``set``, ``ranker``, ``method``, ``kernel``, ``stratum``,
        ``repeat``, ``fold``, the numbers of ``positives`` sought and of ``candidates``, and the
        metrics ``auroc``, ``auprc``, ``partial_auroc`` and ``hits``. Against a truth, repeat and
        fold are 1. With several networks there is a column ``network`` too.
    performance : pandas.DataFrame
        ``ranker``, ``method``, ``kernel``, ``stratum``, ``metric``, the ``mean`` over ``sets``,
        and its interval from ``low`` to ``high``.
    curves : pandas.DataFrame
        ``ranker``, ``method``, ``kernel``, ``stratum``, ``curve``, ``x`` and the mean ``y``. The
        curve ``"roc"`` is the true against the false positive rate, and ``"precision_recall"``
        is precision against recall.
    comparisons : pandas.DataFrame
        Wilcoxon tests, paired by set: ``metric``, ``stratum``, the rankers ``first`` and
        ``second``, the number of ``pairs``, the Hodges–Lehmann ``difference`` (first − second),
        ``low``, ``high``, ``p_value`` and ``fdr``. Empty for a single set.
    marginal_means : pandas.DataFrame
        What the quasibinomial model ``metric ~ ranker``, fitted in each stratum, predicts for
        AUROC and AUPRC: ``metric``, ``stratum``, ``ranker``, ``mean``, ``low`` and ``high``.
        Empty for a single set.
    cross_validated : bool
        Whether the genes sought were held out of the labels, and not given as a truth.
    methods : tuple of str
        What each score and kernel is, as sentences for a paper.
    skipped : dict
        The reason for each set that could not be evaluated.
    record : Record
        Its settings include ``top`` and ``max_fpr``, which define hits and the partial AUROC.
    """

    table: pd.DataFrame
    performance: pd.DataFrame
    curves: pd.DataFrame
    comparisons: pd.DataFrame
    marginal_means: pd.DataFrame
    cross_validated: bool
    methods: tuple[str, ...]
    skipped: dict[str, str]
    record: Record

    def summary(self) -> Summary:
        """Return the mean metrics, with the leaders by AUROC and AUPRC."""
        settings = self.record.settings
        sets = counted(self.table["set"].nunique(), "set")
        title = f"Evaluation of {sets} against the truth"
        sentences = [self._leader("auroc"), self._leader("auprc")]
        if self.cross_validated:
            repeats = counted(settings["repeats"], "repeat")
            title = (
                f"Evaluation of {sets} by {repeats} of {settings['folds']}-fold cross-validation"
            )
            sentences.append("Known genes have more edges than new ones, which flatters hubs.")
        sentences.append(
            f"Hits are in the top {settings['top']:,}, and the partial AUROC ends at a false "
            f"positive rate of {settings['max_fpr']:g}."
        )
        means = self.performance.pivot_table("mean", ["stratum", "ranker"], "metric", sort=False)
        means = means.reset_index().rename_axis(columns=None)
        if means["stratum"].nunique() == 1:
            means = means.drop(columns="stratum")
        return Summary(title, sentences, means)

    def _leader(self, metric: str) -> str:
        def overall(table: pd.DataFrame) -> pd.DataFrame:
            return table[(table["metric"] == metric) & (table["stratum"] == OVERALL)]

        best, *others = overall(self.performance).nlargest(2, "mean").itertuples()
        sentence = f"{best.ranker} has the highest mean {metric.upper()}, {best.mean:.3f}"
        if not others:
            return f"{sentence}."
        sentence += f"; next is {others[0].ranker}, {others[0].mean:.3f}"
        tests = overall(self.comparisons)
        both = tests[["first", "second"]].isin([best.ranker, others[0].ranker]).all(axis=1)
        return sentence + (
            f" (paired FDR {tests['fdr'][both].iloc[0]:.2g})." if both.any() else "."
        )
