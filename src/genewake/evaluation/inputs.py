"""The inputs that ``evaluate`` and ``diagnose`` have beyond those of ``rank``."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from genewake.core.candidates import as_binary
from genewake.core.errors import InputError, choose
from genewake.core.labels import MatchedLabels
from genewake.core.network import Network
from genewake.core.record import Note, counted, some_of
from genewake.core.results.evaluation import OVERALL
from genewake.evaluation.trials import Trials, against_truth
from genewake.io import match_labels
from genewake.ranking.kinds import GroupsLike, LabelsLike, MappingLike
from genewake.ranking.nulls import GeneGroups, match_groups

NAMED_STRATA = ("degree", "labeled")
_MOST_STRATA = 100


def truth_trials(
    network: Network,
    labels: MatchedLabels,
    truth: LabelsLike,
    allowed: np.ndarray,
    *,
    mapping: MappingLike | None,
    rank_positives: bool = False,
) -> tuple[Trials, dict[str, str], list[Note]]:
    """Lay a truth on the network, and pair it with the labels."""
    try:
        matched = match_labels(network, truth, mapping=mapping, keep_constant=True)
    except InputError as error:
        msg = f"In the truth: {error}"
        raise InputError(msg) from None
    trials, skipped, notes = against_truth(
        labels, as_binary(matched), allowed, rank_positives=rank_positives
    )
    read = [
        Note(
            f"In the truth: {note.message}",
            note.names,
            note.source and f"as the truth, {note.source}",
        )
        for note in matched.notes
    ]
    return trials, skipped, read + notes


def as_strata(
    network: Network,
    labels: MatchedLabels,
    strata: str | GroupsLike | None,
    mapping: MappingLike | None,
) -> tuple[GeneGroups, list[Note]]:
    """Convert None, a name or each gene's group, into codes with a row for each background."""
    notes: list[Note] = []
    names: list[str] = []
    if strata is None:
        codes = np.full(len(network.genes), -1)
    elif isinstance(strata, pd.Series | Mapping):
        names, codes, notes = _given_groups(network, strata, mapping)
    elif not isinstance(strata, str):
        msg = (
            f"strata must be {' or '.join(map(repr, NAMED_STRATA))}, or a Series or dict with "
            f"each gene's group, not {type(strata).__name__}."
        )
        raise InputError(msg)
    elif choose("kind of strata", strata, NAMED_STRATA) == "labeled":
        names, codes = ["labeled", "unlabeled"], (~labels.backgrounds).astype(np.int8)
    else:
        names, codes = _degree_thirds(network.degrees.to_numpy())
    return GeneGroups(names, np.broadcast_to(codes, labels.backgrounds.shape)), notes


def _degree_thirds(degrees: np.ndarray) -> tuple[list[str], np.ndarray]:
    tops = np.unique(np.quantile(degrees, [1 / 3, 2 / 3, 1], method="lower"))
    bottoms = [degrees.min(), *(tops[:-1] + 1)]
    names = [
        f"degree {low}" if low == high else f"degree {low} to {high}"
        for low, high in zip(bottoms, tops, strict=True)
    ]
    return names, tops.searchsorted(degrees)


def _given_groups(
    network: Network, groups: GroupsLike, mapping: MappingLike | None
) -> tuple[list[str], np.ndarray, list[Note]]:
    names, codes, notes = match_groups(network, groups, mapping)
    if len(names) > _MOST_STRATA:
        msg = (
            f"The strata take {len(names):,} values, such as {some_of(names[:3])}, and the limit "
            f"is {_MOST_STRATA}. Bin them into a few groups."
        )
        raise InputError(msg)
    if OVERALL in names:
        msg = f"The stratum {OVERALL!r} stands for all genes. Give your group another name."
        raise InputError(msg)
    if loose := tuple(network.genes[codes < 0]):
        message = f"Counted {counted(len(loose), 'gene')} without a stratum only in {OVERALL!r}"
        notes = (*notes, Note(message, loose))
    return names, codes, list(notes)
