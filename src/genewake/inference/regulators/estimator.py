"""The estimator that answers with regulators and their targets."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse, special

from genewake.core.errors import InputError
from genewake.core.running.memory import require_memory
from genewake.inference.estimator import Estimate, Estimator, Options
from genewake.inference.preparation.data import PreparedData
from genewake.inference.regulators.best_regulators import best_regulators
from genewake.inference.regulators.rivals import Contested, against_rivals

#: The most probability of a regulator that explains a gene best among those listed, if a rival does
#: as well. A regulator's own transcript is a poor gauge of its activity, and a fellow target
#: often a better one; but so would a regulator be that is not listed, and no data can tell which.
IF_A_RIVAL_WILL_DO = 0.3
#: Where sparse regressions do not fit the data at all, the log odds among the listed regulators at
#: which holding out against the rivals counts by half.
LOG_ODDS_TO_RISE = 5
#: The share of the samples lost to correlated residuals at which they do not fit at all. A good
#: fit loses a tenth.
MISFIT_IN_FULL = 0.5
#: The share of a target's partial correlation that is left among the listed regulators alone, since
#: what the rivals explain is noise there.
KEPT_WITHOUT_RIVALS = 0.5
#: Over this range of genes that it explains, a gene comes to count as a regulator itself.
TARGETS_OF_A_REGULATOR = (3, 6)
LISTED_PER_GENE = 100
BYTES_PER_PAIR = 120


@dataclass(frozen=True)
class Regulators(Estimator):
    """What each regulator drives: the default if ``regulators`` are given.

    Each gene is regressed on a few regulators, by Bayesian variable selection, with a learned share
    of targets for each regulator. A pair's probability can pass 0.3 only as far as it holds its
    place against the other genes and the principal components too. Between two regulators the data
    give no direction, and the probability is split between the two.

    Examples
    --------
    >>> Regulators().name
    'regulators'
    """

    adapts: ClassVar = True

    def estimate(self, data: PreparedData, options: Options) -> Estimate:
        """Weigh each pair of a regulator and a gene."""
        if options.prior is not None:
            msg = "The regulators model learns a prior of its own. Leave out `prior` or `model`."
            raise InputError(msg)
        genes, regulators = len(data.genes), np.flatnonzero(data.is_regulator)
        require_memory(
            BYTES_PER_PAIR * genes * len(regulators),
            job=f"Weighing {len(regulators):,} regulators for each of {genes:,} genes",
            way_out="Keep fewer genes, with `most_variable`.",
        )
        known = sparse.coo_array(
            (np.ones(len(data.known)), np.divmod(data.known, genes)), (genes, genes)
        )
        is_known = (known + known.T).tocsc()[:, regulators].toarray() > 0
        most, learn = data.evidence(options.effective_samples), options.effective_samples is None
        contest = against_rivals(data.values, regulators, is_known, most, learn=learn)
        boosts = (
            contest.log_known_odds * is_known + contest.log_mutual_odds * data.is_regulator[:, None]
        )
        log_odds, partials = best_regulators(data.unblurred, regulators, boosts, most, learn=learn)
        chances = _probabilities(log_odds, partials, contest, data.is_regulator, most)
        chances[regulators, np.arange(len(regulators))] = 0
        targets, sources, least = _listed(chances)
        effective = round(contest.samples) + len(data.samples) - data.degrees_of_freedom
        return Estimate(
            model=self.name,
            kind="regulation",
            pairs=sparse.coo_array(
                (chances[targets, sources], (regulators[sources], targets)), (genes, genes)
            ),
            partial_correlations=partials[targets, sources],
            least_probability=least,
            known_odds=float(np.exp(contest.log_known_odds)) if len(data.known) else None,
            methods=[
                f"Each gene was regressed on {len(regulators):,} regulators by Bayesian variable "
                "selection, with a share of targets learned for each regulator (empirical Bayes). "
                f"A pair's probability could pass {IF_A_RIVAL_WILL_DO:g} only as far as it was "
                "also selected against the other genes and the leading principal components. "
                f"By the correlations between residuals, the samples counted as {effective:,}."
            ],
            settings={"effective_samples": effective},
        )


def _probabilities(
    log_odds: np.ndarray,
    partials: np.ndarray,
    contest: Contested,
    is_regulator: np.ndarray,
    samples: float,
) -> np.ndarray:
    """Join the log odds among the listed regulators with those against all rivals."""
    best = special.expit(log_odds)
    # The more samples are lost to residuals that still correlate, the less a sparse regression's
    # verdict is worth.
    misfit = 1 - contest.samples / samples
    support = special.expit(log_odds - LOG_ODDS_TO_RISE) ** min(misfit / MISFIT_IN_FULL, 1) ** 3
    holds = np.tanh(contest.log_odds / 2).clip(0) * support
    # Given a gene that both drive, two unrelated genes depend on each other. Without rivals their
    # correlation is about 0, where a target keeps a share of it: weigh the two.
    kept = KEPT_WITHOUT_RIVALS * contest.partial_correlations
    holds *= special.expit(contest.samples * kept * (partials - kept / 2))
    regulates = np.maximum(is_regulator, np.interp(contest.targets, TARGETS_OF_A_REGULATOR, (0, 1)))
    # Given a common target, two regulators depend on each other even if they are unrelated. Among
    # the regulators alone they do not.
    holds *= 1 - regulates[:, None] * (1 - best)
    # The more of the best pairs hold, the better a gauge the transcripts are in these data, and the
    # less excuse has a pair that does not.
    share_lost = 1 - holds[best > 0.5].sum() / (np.sum(best > 0.5) + 1)
    despite_rivals = IF_A_RIVAL_WILL_DO * share_lost**2 * best * (1 - holds)
    # Between two regulators, listed or not, either direction explains the same data.
    return despite_rivals + holds / (1 + regulates[:, None])


def _listed(chances: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return each gene's best pairs and as many of the best of all; and a bound on the others."""
    listed = chances > 0
    if chances.shape[1] > LISTED_PER_GENE:
        own = np.partition(chances, -LISTED_PER_GENE, axis=1)[:, [-LISTED_PER_GENE]]
        count = LISTED_PER_GENE * len(chances)
        listed &= chances >= np.minimum(own, np.partition(chances, -count, axis=None)[-count])
    targets, sources = np.nonzero(listed)
    return targets, sources, float(f"{1.1 * chances[~listed].max(initial=0):.2g}")
