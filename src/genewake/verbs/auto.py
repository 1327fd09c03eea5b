"""Choose a score and a kernel from the labels alone."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from genewake.core.labels import MatchedLabels
from genewake.core.ranking import Choice
from genewake.core.record import counted
from genewake.evaluation.trials import Trials, held_out, rows_of, take_sets
from genewake.io import as_network
from genewake.propagation.kernels import RegularizedLaplacian
from genewake.propagation.nulls.null_model import QUICKEST
from genewake.propagation.scores import METHODS
from genewake.propagation.sparse_rows import entries
from genewake.stats.ties import count_ahead
from genewake.verbs.prepare import PreparedNetwork, leaves_kernel_open, with_kernel
from genewake.verbs.scoring import null_name, propagate

# The first of each is the default.
SCORES = ("z", "z_held", "raw")
KERNELS = (
    RegularizedLaplacian(sigma2=4, normalized=True),
    RegularizedLaplacian(sigma2=20, normalized=True),
    RegularizedLaplacian(),
)

FOLDS = 5
MOST_TRIALS = 48
# Each background costs its own null variances, on every kernel.
MOST_BACKGROUNDS = 3
LEAST_POSITIVES_A_SET = 5
LEAST_POSITIVES = 20
# With fewer sets than this, their number says too little of the noise, and genes are the units.
LEAST_SETS_AS_UNITS = 10
# One-sided 1% over the sixteen comparisons.
ERROR_RATE = 0.01 / 16
LEAST_AUROC_GAIN = 0.01
LEAST_PRECISION_GAIN = 0.15
# Known genes are better studied, and so have more edges, than those yet to be found.
FLATTERY_OF_RAW = 0.02


def kernels_to_try(network: Any, kernel: Any) -> list[PreparedNetwork]:
    """Set the fixed list of kernels on the network, or only the one that the user gave."""
    if not leaves_kernel_open(network, kernel):
        return [with_kernel(network, kernel)]
    source = network if isinstance(network, PreparedNetwork) else as_network(network)
    kernels = [with_kernel(source, option) for option in KERNELS]
    if isinstance(source, PreparedNetwork) and source.others is not None:
        source.others.update({each.kernel: each for each in kernels if each is not source})
    return kernels


def choose_method(
    kernels: list[PreparedNetwork], matched: MatchedLabels, *, null: Any, seed: int
) -> tuple[PreparedNetwork, Choice]:
    """Keep the default, unless another option clearly finds held-out positives better."""
    default = kernels[0]

    trials = _trials(matched, seed)
    if isinstance(trials, str):
        reason = f"Auto kept its default, {SCORES[0]} on {default.kernel.name}, since {trials}."
        return default, Choice(SCORES[0], default.kernel.name, reason, pd.DataFrame())

    # Someone who asks for a stratified null wants what the raw score ignores.
    scores = SCORES if null_name(null) == "uniform" else SCORES[:-1]
    outcomes = {}
    for index, prepared in enumerate(kernels):
        propagation = propagate(prepared, trials.inputs(), null=null, seed=seed)
        propagation = dataclasses.replace(propagation, variance=QUICKEST)
        for score in scores:
            outcomes[index, score] = _recovery(METHODS[score].formula(propagation), trials)

    genes, trial_of = entries(trials.sought)
    sets = pd.factorize(trials.keys["set"])[0][trial_of]
    positives = sets * len(matched.genes) + genes
    by_sets = sets.max() + 1 >= LEAST_SETS_AS_UNITS
    units = pd.Series(sets if by_sets else positives)
    # Each held-out gene is a label for the others, which can double the variance of their mean.
    errors_needed = stdtrit(units.nunique() - 1, 1 - ERROR_RATE) * (1 if by_sets else 2**0.5)
    evidence = pd.DataFrame(
        {"method": score, "kernel": kernels[index].kernel.name}
        | _compare(outcome, outcomes[0, SCORES[0]], units, errors_needed, is_raw=score == "raw")
        for (index, score), outcome in outcomes.items()
    )
    better = evidence[evidence["clearly_better"]]
    best = 0 if better.empty else better["auroc"].idxmax()
    evidence["chosen"] = evidence.index == best
    index, score = list(outcomes)[best]
    chosen = kernels[index]
    return chosen, Choice(
        score, chosen.kernel.name, _reason(evidence, best, len(set(positives))), evidence
    )


def _trials(matched: MatchedLabels, seed: int) -> Trials | str:
    """Hold out positives from a sample of the sets, or say why that is of no use."""
    if not matched.binary.all():
        return "continuous labels have no positives to hold out"
    sizes = np.diff(matched.values.indptr)
    usable = np.flatnonzero(sizes >= LEAST_POSITIVES_A_SET)
    if sizes[usable].sum() < LEAST_POSITIVES:
        return (
            f"there are too few positives to compare the options (that takes {LEAST_POSITIVES}, "
            f"in sets of {LEAST_POSITIVES_A_SET} or more)"
        )
    # In the order of their genes, so that neither the sets' names nor their order matters.
    usable = np.array(sorted(usable.tolist(), key=lambda at: rows_of(matched.values, at).tolist()))
    usable = np.random.default_rng(seed).permutation(usable)
    backgrounds = pd.Series(matched.background_of[usable])
    commonest = backgrounds.value_counts(sort=False).nlargest(MOST_BACKGROUNDS).index
    sample = usable[backgrounds.isin(commonest)][:MOST_TRIALS]
    rounds = MOST_TRIALS // len(sample)
    everyone, repeats = np.ones(len(matched.genes), bool), max(rounds // FOLDS, 1)
    labels = take_sets(matched, sample)
    trials, _ = held_out(labels, everyone, folds=FOLDS, repeats=repeats, seed=seed)
    return trials.take(np.flatnonzero(trials.keys["fold"] <= rounds))


def _recovery(scores: np.ndarray, trials: Trials) -> pd.DataFrame:
    """For each held-out positive: the share of negatives below it, and the precision down to it."""
    among, sought = trials.candidates(), trials.sought
    below, precision = np.empty((2, sought.nnz))
    for trial, column in enumerate(scores.T):
        held = slice(*sought.indptr[trial : trial + 2])
        own, others = column[sought.indices[held]], among[:, trial].copy()
        others[sought.indices[held]] = False
        ahead, found = count_ahead(column[others], own), count_ahead(own, own) + 0.5
        below[held] = 1 - ahead / np.count_nonzero(others)
        precision[held] = found / (found + ahead)
    return pd.DataFrame({"auroc": below, "average_precision": precision})


def _compare(
    outcome: pd.DataFrame,
    default: pd.DataFrame,
    units: pd.Series,
    errors_needed: float,
    *,
    is_raw: bool,
) -> dict[str, Any]:
    """Ask for a clear gain over the default in one measure, and no loss in the other."""
    outcome, default = (table.groupby(units).mean() for table in (outcome, default))
    gain, error = (outcome - default).mean(), (outcome - default).sem()
    auroc_gain = gain["auroc"] - FLATTERY_OF_RAW * is_raw
    precision_gain = gain["average_precision"]
    least_precision_gain = LEAST_PRECISION_GAIN * default["average_precision"].mean()
    gains_clearly = auroc_gain > max(errors_needed * error["auroc"], LEAST_AUROC_GAIN) or (
        precision_gain > max(errors_needed * error["average_precision"], least_precision_gain)
    )
    return {
        **outcome.mean(),
        "auroc_gain": gain["auroc"],
        "auroc_gain_error": error["auroc"],
        "clearly_better": gains_clearly and auroc_gain >= 0 and precision_gain >= 0,
    }


def _reason(evidence: pd.DataFrame, best: int, positives: int) -> str:
    default, chosen = evidence.loc[0], evidence.loc[best]
    held = counted(positives, "held-out positive")
    if best == 0:
        return (
            f"Auto kept its default, {default.method} on {default.kernel}: on {held} (AUROC "
            f"{default.auroc:.3f}), none of {len(evidence) - 1} other options was clearly better."
        )
    return (
        f"Auto chose {chosen.method} on {chosen.kernel}: on {held} it clearly beat the default, "
        f"with an AUROC of {chosen.auroc:.3f} to {default.auroc:.3f} and an average precision of "
        f"{chosen.average_precision:.3f} to {default.average_precision:.3f}."
    )
