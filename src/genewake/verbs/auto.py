"""Choose a score and a kernel from the labels alone."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from genewake.core.labels import MatchedLabels
from genewake.core.ranking import Choice
from genewake.core.record import counted
from genewake.evaluation.trials import Trials, entries, held_out, take_sets
from genewake.io import as_network
from genewake.propagation.kernels import RegularizedLaplacian
from genewake.propagation.null_model import QUICKEST
from genewake.propagation.scores import METHODS
from genewake.verbs.prepare import PreparedNetwork, with_kernel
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
LEAST_POSITIVES_A_SET = 5
LEAST_POSITIVES = 20
# With fewer sets than this, their number says too little of the noise, and genes are the units.
LEAST_SETS_AS_UNITS = 10
# One-sided 1% over the sixteen comparisons.
STANDARD_ERRORS = 3.2
LEAST_AUROC_GAIN = 0.01
LEAST_PRECISION_GAIN = 0.15
# Known genes are better studied, and so have more edges, than those yet to be found.
FLATTERY_OF_RAW = 0.02


def kernels_to_try(network: Any, kernel: Any) -> list[PreparedNetwork]:
    """Set the fixed list of kernels on the network, or only the one that the user gave."""
    if kernel is not None or isinstance(network, PreparedNetwork):
        return [with_kernel(network, kernel)]
    plain = as_network(network)
    return [with_kernel(plain, option) for option in KERNELS]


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

    sets = trials.keys["set"].to_numpy()[entries(trials.sought)[1]]
    units = sets if len(set(sets)) >= LEAST_SETS_AS_UNITS else np.arange(len(sets))
    evidence = pd.DataFrame(
        {"method": score, "kernel": kernels[index].kernel.name}
        | _compare(outcome, outcomes[0, SCORES[0]], units, is_raw=score == "raw")
        for (index, score), outcome in outcomes.items()
    )
    better = evidence[evidence["clearly_better"]]
    best = 0 if better.empty else better["auroc"].idxmax()
    evidence["chosen"] = evidence.index == best
    index, score = list(outcomes)[best]
    chosen = kernels[index]
    return chosen, Choice(score, chosen.kernel.name, _reason(evidence, best, len(sets)), evidence)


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
    by_name = usable[np.argsort(matched.sets[usable].astype(str))]
    sample = np.random.default_rng(seed).permutation(by_name)[:MOST_TRIALS]
    everyone = np.ones(len(matched.genes), bool)
    trials, _ = held_out(take_sets(matched, sample), everyone, folds=FOLDS, repeats=1, seed=seed)
    return trials.take(np.flatnonzero(trials.keys["fold"] <= MOST_TRIALS // len(sample)))


def _recovery(scores: np.ndarray, trials: Trials) -> pd.DataFrame:
    """For each held-out positive: the share of negatives below it, and the precision down to it."""
    among, sought = trials.candidates(), trials.sought
    below, precision = np.empty((2, sought.nnz))
    for trial, column in enumerate(scores.T):
        held = slice(*sought.indptr[trial : trial + 2])
        # Single precision makes ties of the scores that differ only by rounding.
        keys = np.nan_to_num(-column, nan=np.inf).astype(np.float32)
        own, others = keys[sought.indices[held]], among[:, trial].copy()
        others[sought.indices[held]] = False
        ahead, found = _places(keys[others], own), _places(own, own) + 0.5
        below[held] = 1 - ahead / np.count_nonzero(others)
        precision[held] = found / (found + ahead)
    return pd.DataFrame({"auroc": below, "average_precision": precision})


def _places(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Count the keys that come before each of `wanted`, and half of those that tie with it."""
    ordered = np.sort(keys)
    return (ordered.searchsorted(wanted, "left") + ordered.searchsorted(wanted, "right")) / 2


def _compare(
    outcome: pd.DataFrame, default: pd.DataFrame, units: np.ndarray, *, is_raw: bool
) -> dict[str, Any]:
    """Ask for a clear gain over the default in one measure, and no loss in the other."""
    outcome, default = (table.groupby(pd.Series(units)).mean() for table in (outcome, default))
    gain, error = (outcome - default).mean(), (outcome - default).sem()
    auroc_gain = gain["auroc"] - FLATTERY_OF_RAW * is_raw
    precision_gain = gain["average_precision"]
    least_precision_gain = LEAST_PRECISION_GAIN * default["average_precision"].mean()
    gains_clearly = auroc_gain > max(STANDARD_ERRORS * error["auroc"], LEAST_AUROC_GAIN) or (
        precision_gain > max(STANDARD_ERRORS * error["average_precision"], least_precision_gain)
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
