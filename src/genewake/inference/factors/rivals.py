"""The sets of factors that a search has tried, and the share of belief that each deserves."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from genewake.inference.factors.evidence import Evidence
from genewake.inference.factors.fit import FactorFit
from genewake.inference.factors.trial import Trial

#: The log evidence is good to about this times the root of the number of values. Factors add to
#: that variance, since they are never turned in quite the best way.
ROUGHNESS, FACTORS_THAT_DOUBLE = 0.35, 3
#: The prior of K factors falls as this power of K + 1, which sides with the graph where all are in
#: doubt, and leaves many factors to the evidence.
PRIOR_POWER = 2.0
#: The log prior odds against a wholly one-sided factor.
COST_OF_SWAY = 4.0
#: The chains' time is dealt out in so many parts. Skipping spreads each rival's over the round.
PARTS, SKIP = 12, 5


@dataclass(frozen=True, eq=False)
class Rival:
    """What is kept of a trial."""

    fit: FactorFit
    evidence: Evidence
    guesses: sparse.csr_array

    @classmethod
    def of(cls, trial: Trial) -> "Rival":
        """Leave behind the large arrays that the trial and its fit have cached."""
        return cls(replace(trial.fit), trial.evidence, trial.guesses)


def roughness(fit: FactorFit) -> float:
    """Return the difference in log evidence that may well be an error."""
    values = len(fit.loadings) * fit.degrees_of_freedom
    return ROUGHNESS * math.sqrt(values * (1 + fit.count / FACTORS_THAT_DOUBLE))


def beliefs(rivals: list[Rival], best: FactorFit) -> np.ndarray:
    """Return the rivals' weights, from their evidence in units of its roughness."""
    evidence = np.array([rival.evidence.at(best.degrees_of_freedom) for rival in rivals])
    counts = np.array([rival.fit.count for rival in rivals])
    sways = np.array([replace(rival.fit).one_sidedness.sum() for rival in rivals])
    logs = evidence / roughness(best) - PRIOR_POWER * np.log1p(counts) - COST_OF_SWAY * sways
    weights = np.exp(logs - logs.max())
    # A number of factors gains nothing from having been tried more often.
    for count in np.unique(counts):
        alike = weights[counts == count]
        weights[counts == count] *= alike.max() / max(alike.sum(), 1e-300)
    return weights / weights.sum()


def dealt(rivals: list[Rival], weights: np.ndarray) -> list[Rival]:
    """Return one for each part of the time, in proportion to the weights (systematic sampling)."""
    order = np.argsort([rival.fit.count for rival in rivals], kind="stable")
    places = (np.arange(PARTS) * SKIP % PARTS + 0.5) / PARTS
    return [rivals[at] for at in order[np.searchsorted(np.cumsum(weights[order]), places)]]


def foremost(rivals: list[Rival], weights: np.ndarray) -> Rival:
    """Return the best of those with the likeliest number of factors."""
    counts = np.array([rival.fit.count for rival in rivals])
    return rivals[np.argmax(weights * (counts == np.bincount(counts, weights).argmax()))]
