"""From the measures of bias to a recommendation, and to the sentences that support it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genewake.core.record import counted
from genewake.stats.significance import NORMAL_QUANTILE

# Many sets make any departure from 0.5 significant, so a claim also needs an effect of some size.
LEAST_ALIGNMENT = 0.55
# Known genes are better studied than new ones, so on them raw must lead in AUROC by this much.
LEAD_NEEDED_ON_PROXY = 0.02


def overall_alignment(sets: pd.DataFrame) -> float:
    """Average the sets' alignments by the root of their sizes, as their combined test does."""
    return float(np.average(sets["alignment"], weights=np.sqrt(sets["sought"])))


def is_aligned(alignment: ArrayLike, significance: ArrayLike, *, alpha: float) -> np.ndarray:
    """Tell whether the bias favors the genes sought, clearly and by enough to matter."""
    return (np.asarray(alignment) >= LEAST_ALIGNMENT) & (np.asarray(significance) <= alpha)


def better_method(
    aligned: ArrayLike, lead: ArrayLike, lead_error: ArrayLike, *, proxy: bool
) -> np.ndarray:
    """Choose z, unless the genes sought are aligned with the bias and raw does find them better.

    `lead` is that of raw in AUROC. On a proxy it must be large, and beyond its standard error.
    """
    needed = (
        np.maximum(LEAD_NEEDED_ON_PROXY, NORMAL_QUANTILE * np.asarray(lead_error)) if proxy else 0
    )
    return np.where(np.asarray(aligned) & (np.asarray(lead) > needed), "raw", "z")


@dataclass(frozen=True, eq=False)
class Advice:
    """What holds for the sets as a whole, given the tables of a :class:`genewake.Diagnosis`."""

    table: pd.DataFrame
    lead_errors: pd.Series
    thresholds: pd.DataFrame
    p_value: float
    proxy: bool
    alpha: float
    top: int
    #: The score that the kernel belongs to, if it is the default's own.
    default: str | None = None

    @property
    def bias(self) -> str:
        """The kind of bias that most sets have."""
        return str(self.table["bias"].mode()[0])

    @property
    def alignment(self) -> float:
        """The alignment of the sets as a whole."""
        return overall_alignment(self.table)

    @property
    def aligned(self) -> bool:
        """Whether the sets as a whole are aligned with their bias."""
        return bool(is_aligned(self.alignment, self.p_value, alpha=self.alpha))

    @property
    def method(self) -> str:
        """The score to use."""
        if self.default:
            return self.default
        lead = (self.table["auroc_raw"] - self.table["auroc_z"]).mean()
        error = np.sqrt((self.lead_errors**2).sum()) / max(self.lead_errors.count(), 1)
        return str(better_method(self.aligned, lead, error, proxy=self.proxy))

    @property
    def _subject(self) -> str:
        return "the known positives" if self.proxy else "the genes sought"

    def recommendation(self) -> str:
        """Say what to do, and why."""
        if self.default:
            advice = (
                f"Keep the default score, {self.default}. It measures each gene from the mean of "
                "the other labels, and its p-values allow for degree. Below, raw is its kernel on "
                "the labels as they are, and z is that standardized. For advice between those two "
                "scores, name a `kernel`."
            )
        elif self.method == "raw":
            advice = (
                f"Do not normalize: use raw. The network's bias favors {self._subject}, and raw "
                "ranks them better than z does."
            )
        elif self.bias == "none":
            advice = "Use z or raw, which rank alike here: the network favors no candidate."
        elif not self.aligned:
            advice = (
                "Normalize: use z. The network favors some candidates whatever the labels, and "
                f"there is little sign that it favors {self._subject}."
            )
        else:
            advice = (
                f"Normalize: use z. The network's bias favors {self._subject}, but raw is not "
                f"seen to rank them {'clearly ' if self.proxy else ''}better than z does."
            )
        if self.proxy:
            advice += (
                " The known positives are only a proxy for the genes sought, and being better "
                "studied they flatter raw. Give examples of the genes sought as the truth."
            )
        return advice

    def evidence(self) -> tuple[str, ...]:
        """Give the figures behind the recommendation."""
        sentences = self._size(), self._alignment(), self._ranks(), self._top(), self._threshold()
        return tuple(filter(None, sentences))

    def _size(self) -> str:
        alike = self.table[self.table["bias"] == self.bias]
        mean, variance = alike[["mean_bias", "variance_bias"]].median()
        where = "" if len(alike) == len(self.table) else f" of {counted(len(alike), 'set')}"
        if self.bias == "none":
            return f"The null mean and variance are constant among the candidates{where}."
        if self.bias == "mean":
            return (
                f"The bias is in the mean: among the candidates{where}, the score expected under "
                f"random labels varies by {mean:.0%} of its average."
            )
        return (
            f"The bias is in the variance: under random labels the candidates{where} expect the "
            f"same score, but its standard deviation varies by {variance:.0%} of its average."
        )

    def _alignment(self) -> str:
        if self.bias == "none":
            return ""
        favored = self.table["favored"][self.table["bias"] == self.bias].mode()[0]
        p_value = f"p = {self.p_value:.2g}" if self.p_value > 1e-300 else "p < 1e-300"
        sentence = (
            f"Over the whole ranking, raw favors genes with a {favored} null {self.bias} more than "
            f"z does. That puts one of {self._subject} ahead of another gene {self.alignment:.0%} "
            f"of the time, against 50% by chance ({p_value})."
        )
        if len(self.table) > 1:
            sentence += (
                f" Taken alone, {self.table['aligned'].sum():,} of the {len(self.table):,} sets "
                f"are aligned at {100 * self.alpha:g}% FDR."
            )
        return sentence

    def _ranks(self) -> str:
        raw, z = self.table[["auroc_raw", "auroc_z"]].mean()
        if np.isnan(raw):
            return "No positive could be held out, so raw and z were not compared."
        mean = "mean " if len(self.table) > 1 else ""
        genes = "held-out positives" if self.proxy else self._subject
        own = (
            f"{self.table['auroc_default'].mean():.3f} with {self.default}, "
            if self.default
            else ""
        )
        return f"The {mean}AUROC for {genes} is {own}{raw:.3f} with raw and {z:.3f} with z."

    def _top(self) -> str:
        overlap, raw, z = self.table[["top_overlap", "top_degree_raw", "top_degree_z"]].median()
        return (
            f"Of their best {counted(self.top, 'candidate')}, raw and z share {overlap:.0%}. "
            f"The median degree of those is {raw:g} with raw and {z:g} with z."
        )

    def _threshold(self) -> str:
        if len(self.thresholds) == 1:
            return ""
        whole, strict = self.thresholds.iloc[0], self.thresholds.iloc[-1]
        kind = "mean" if self.bias == "mean" else "variance"
        return (
            f"Keeping only the edges of weight {strict['min_weight']:g} or more isolates "
            f"{counted(int(strict['isolated'] - whole['isolated']), 'gene')}, and takes the bias "
            f"in the {kind} from {whole[f'{kind}_bias']:.0%} to {strict[f'{kind}_bias']:.0%}."
        )
