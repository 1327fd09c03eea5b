"""The result of measuring a network's bias, and its relation to the genes sought."""

from dataclasses import dataclass

import pandas as pd

from genewake.core.record import Record
from genewake.core.results.summary import Result, Summary, name_or_count

_SETS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Result):
    """Which score to use, and why. Get one from :func:`genewake.diagnose`.

    The *genes sought* are those of the truth or, without one, the known positives.

    Attributes
    ----------
    method : str
        The score that is recommended for the sets as a whole: the default on its own kernel, and
        on another ``"z"`` or ``"raw"``.
    kernel_description : str
        The kernel that was examined, in words.
    verdict : tuple of str
    sets : pandas.DataFrame or None
        On the default kernel, the verdict of :func:`genewake.rank` on each list, in words and in
        figures.
    recommendation : str
        The advice in plain words: what to use, and why.
    evidence : tuple of str
        The sentences on which it rests.
    bias : str
        The bias among the candidates of most sets: ``"mean"``, ``"variance"`` or ``"none"``.
    aligned : bool
        Whether the genes sought, over all sets, lie where that bias favors them.
    alignment, p_value : float
        The mean of the sets' ``alignment``, weighted by the root of their sizes, and its test.
    proxy : bool
        Whether the known positives stood in for the genes sought.
    table : pandas.DataFrame
        A row for each set, with these columns:

        - ``set``, and the numbers of genes ``sought`` and of ``candidates``.
        - ``bias``, its kind; ``mean_bias`` and ``variance_bias``, the coefficients of variation
          of the null mean and of the null standard deviation among the candidates.
        - ``favored``: whether ``raw``, next to ``z``, favors a ``"high"`` or ``"low"`` reference.
        - ``set_bias``: the median reference of the genes sought minus that of the others.
        - ``alignment``: the probability that the bias favors a gene sought over another
          candidate, 0.5 by chance; its two-sided ``p_value`` and ``fdr``; and ``aligned``.
        - ``auroc_raw`` and ``auroc_z``, and on its kernel ``auroc_default``, for the genes sought.
        - ``top_overlap``, the share of the best candidates that ``raw`` and ``z`` have in common,
          and the median degrees of those, ``top_degree_raw`` and ``top_degree_z``.
        - ``method``, the recommendation for this set alone.
    references : pandas.DataFrame
        A row for each gene in each distinct ``background``: ``gene``, ``label`` (``"positive"``
        in any set, else ``"negative"``, ``"labeled"`` for a continuous label, or
        ``"unlabeled"``), ``sought`` (in any set), ``degree``, ``mean_reference`` and
        ``variance_reference``, which is NaN where the null has no variance.
    positives : pandas.DataFrame
        A row for each gene sought in each set: ``set``, ``gene``, ``degree``, ``mean_reference``,
        ``variance_reference``, and its relative ranks ``rank_raw`` and ``rank_z``, near 0 at
        best. A known positive is ranked with its own label held out.
    trends : pandas.DataFrame
        `positives` in up to ten equal bins along the reference that `bias` names (the variance
        reference if none): ``method``, the bin's median ``reference``, its number of ``genes``,
        and their mean ``rank`` with a 95% interval from ``low`` to ``high``.
    thresholds : pandas.DataFrame
        The bias after weak edges are dropped, from the whole network on: ``min_weight``,
        ``edges``, ``isolated`` genes, the median mean reference of ``labeled`` and of
        ``unlabeled`` genes, and the means over sets of ``mean_bias``, ``variance_bias`` and
        ``alignment``. It has only that first row where all edges weigh the same.
    skipped : dict
        The reason for each set that could not be diagnosed.
    record : Record
        Its settings include ``alpha``, the error rate of claims of alignment, and ``top``.
    """

    method: str
    kernel_description: str
    verdict: tuple[str, ...]
    sets: pd.DataFrame | None
    recommendation: str
    evidence: tuple[str, ...]
    bias: str
    aligned: bool
    alignment: float
    p_value: float
    proxy: bool
    table: pd.DataFrame
    references: pd.DataFrame
    positives: pd.DataFrame
    trends: pd.DataFrame
    thresholds: pd.DataFrame
    skipped: dict[str, str]
    record: Record

    @property
    def subject(self) -> str:
        """The set's name, or the number of sets."""
        return name_or_count(self.table["set"])

    def summary(self) -> Summary:
        """Return the verdict, the evidence, the first of several sets, and the recommendation."""
        shown = ["set", "sought", "bias", "alignment", "fdr", *self.table.filter(like="auroc")]
        return Summary(
            f"Diagnosis of {self.subject}, on the kernel {self.record.settings['kernel']}",
            [*self.verdict, *(f"- {sentence}" for sentence in self.evidence)],
            self.table[[*shown, "method"]].head(_SETS_SHOWN * (len(self.table) > 1)),
            self.recommendation,
        )
