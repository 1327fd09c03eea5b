"""Transforming and tempering the data, where they belie a Gaussian model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genewake.core.errors import InputError, require_count
from genewake.inference.dependence import factor_inflation, variance_inflation
from genewake.inference.ridge import sphere
from genewake.inference.scatter import Scatter, rank_normal_scores, regress_out

#: With fewer degrees of freedom, neither the shape of a distribution nor a cycle can be seen.
FREEDOM_TO_JUDGE = 19
# The Jarque–Bera statistic at the 1% level, and how many genes must pass it.
NOT_NORMAL = 9.21
SHARE_NOT_NORMAL = 0.2
LEAST_NOT_NORMAL = 3
# The mean correlation of a gene with its normal scores, above which ranks lose more than they mend.
NEARLY_NORMAL = 0.93
# Sparse Gaussian graphs were seen to inflate the variance by up to 1.3.
CLEAR_INFLATION = 2.0
# Tempering allows for much of what factors do, and for nearly all that replicates do.
INFLATION_LEFT = 1.5
GENES_TO_JUDGE_INFLATION = 30
LEAST_EFFECTIVE_FREEDOM = 30


class Data(NamedTuple):
    """The data as the model is to see them, and the reasons for any change.

    They are `tempered` if the samples proved to be dependent, and have `factors` if most pairs
    correlate, in more than one way.
    """

    scatter: Scatter
    rank_normal: bool
    reasons: list[str]
    tempered: bool = False
    factors: bool = False


@dataclass(frozen=True)
class Residuals:
    """Expression less the covariates, as samples by genes, and what the user asked to be done."""

    values: np.ndarray
    design: np.ndarray
    freedom: int
    rank_normal: bool | None
    effective_samples: int | None

    def prepared(self, *, adapt: bool) -> Data:
        """Transform and temper as asked; and, if `adapt`, as the data call for."""
        samples, genes = self.values.shape
        reasons = self._reasons_for_ranks() if adapt and self.rank_normal is None else []
        ranked = bool(self.rank_normal or reasons)
        values = self._ranked() if ranked else self.values
        scatter, spent = Scatter.of(values, self.freedom), samples - self.freedom
        if (worth := self.effective_samples) is not None:
            if require_count("effective_samples", worth, least=spent + 2) > samples:
                msg = f"effective_samples is {worth}, and there are only {samples} samples."
                raise InputError(msg)
            return Data(scatter.worth(int(worth) - spent), ranked, reasons)
        judge = adapt and genes >= GENES_TO_JUDGE_INFLATION
        if not judge or self.freedom <= LEAST_EFFECTIVE_FREEDOM:
            return Data(scatter, ranked, reasons)
        inflation = variance_inflation(scatter, values)
        if tempered := inflation > CLEAR_INFLATION:
            scatter = scatter.worth(max(round(self.freedom / inflation), LEAST_EFFECTIVE_FREEDOM))
            reasons.append(
                f"The {samples:,} samples count as {scatter.freedom + spent:,}, since unlinked "
                f"genes correlate with {inflation:.1f} times the variance of independent samples, "
                "as replicates or hidden factors would make them."
            )
        factors = factor_inflation(scatter) > (INFLATION_LEFT if tempered else CLEAR_INFLATION)
        return Data(scatter, ranked, reasons, tempered, factors)

    def sphered(self, tau: float, *, adapt: bool) -> Data:
        """Prepare for the ridge model, which learns its noise, and bears all but wild values."""
        if self.effective_samples is not None:
            msg = "The ridge model learns its noise from the data. Leave out effective_samples."
            raise InputError(msg)
        values, reasons = self._ranked() if self.rank_normal else self.values, []
        if adapt and self.rank_normal is None:
            scores = self._ranked()
            if _mean_correlation(values, scores) < NEARLY_NORMAL:
                values, reasons = scores, ["Ranks were used, since the genes are far from normal."]
        scatter = Scatter.of(sphere(values, tau), self.freedom)
        return Data(scatter, bool(self.rank_normal or reasons), reasons)

    def _ranked(self) -> np.ndarray:
        return regress_out(rank_normal_scores(self.values), self.design)[0]

    def _reasons_for_ranks(self) -> list[str]:
        genes = self.values.shape[1]
        odd = _count_not_normal(self.values) if self.freedom >= FREEDOM_TO_JUDGE else 0
        if odd >= max(LEAST_NOT_NORMAL, SHARE_NOT_NORMAL * genes):
            return [f"Ranks were used, since {odd / genes:.0%} of the genes are not normal."]
        if (odd_one := _dominant_sample(self.values)) is not None:
            return [
                f"Ranks were used, since sample number {odd_one + 1} holds much of every gene's "
                "variance. If it is faulty, remove it."
            ]
        return []


def _dominant_sample(residuals: np.ndarray) -> int | None:
    """Find a sample that stands out in most genes, which is all that few samples can show."""
    samples, genes = residuals.shape
    shares = np.mean(residuals**2 / np.sum(residuals**2, axis=0), axis=1)
    return int(shares.argmax()) if genes >= 10 and shares.max() > 0.3 + 1.5 / samples else None


def _count_not_normal(residuals: np.ndarray) -> int:
    scores = residuals / residuals.std(axis=0)
    squares = scores * scores
    skew, excess = np.mean(squares * scores, axis=0), np.mean(squares * squares, axis=0) - 3
    return int(np.sum(len(scores) * (skew**2 / 6 + excess**2 / 24) > NOT_NORMAL))


def _mean_correlation(first: np.ndarray, second: np.ndarray) -> float:
    lengths = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    return float(np.mean(np.einsum("ij,ij->j", first, second) / lengths))
