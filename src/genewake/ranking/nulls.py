"""The null model as the user names it: labels permuted over all, by degree, or within groups."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from genewake.core.errors import InputError, choose
from genewake.core.network import Network
from genewake.core.record import Note, counted, some_of
from genewake.io import match_genes
from genewake.propagation.nulls.strata import (
    Strata,
    degree_strata,
    given_strata,
    uniform_strata,
    with_hubs_apart,
)
from genewake.ranking.kinds import GroupsLike, MappingLike
from genewake.ranking.prepared import PreparedNetwork

#: Where labels are permuted, by the null's name in a record.
NULL_DESCRIPTIONS = {
    "uniform": "among the labeled genes",
    "degree": "among labeled genes of like degree (after Erten et al. 2011)",
    "strata": "within given strata of the labeled genes",
}


class GeneGroups(NamedTuple):
    """The groups' names, each gene's group or -1, and the notes on matching the genes."""

    names: list[str]
    codes: np.ndarray
    notes: tuple[Note, ...] = ()


Null: TypeAlias = str | GeneGroups


def as_null(
    network: Network, null: str | GroupsLike | None, mapping: MappingLike | None = None
) -> Null | None:
    """Return the null model's name, or the user's strata laid on the network."""
    if null is None:
        return None
    if isinstance(null, pd.Series | Mapping):
        return match_groups(network, null, mapping)
    if not isinstance(null, str):
        msg = (
            '`null` must be "uniform", "degree", or a Series of strata by gene, '
            f"not a {type(null).__name__}."
        )
        raise InputError(msg)
    return choose("null model", null, ("uniform", "degree"))


def null_strata(
    prepared: PreparedNetwork, backgrounds: np.ndarray, null: Null, *, hubs_apart: bool = True
) -> list[Strata]:
    """Return the strata that `null` makes of each background."""
    if isinstance(null, GeneGroups):
        _require_cover(prepared.network, null.codes, np.logical_or.reduce(backgrounds))
        return [given_strata(background, null.codes) for background in backgrounds]
    if null == "uniform":
        return [uniform_strata(background) for background in backgrounds]
    pooled = [degree_strata(background, prepared.degrees) for background in backgrounds]
    return [with_hubs_apart(each, prepared.degrees) for each in pooled] if hubs_apart else pooled


def null_name(null: Null) -> str:
    """Name a null model for the record."""
    return null if isinstance(null, str) else "strata"


def match_groups(network: Network, given: GroupsLike, mapping: MappingLike | None) -> GeneGroups:
    """Lay a Series or dict of groups by gene on the network."""
    groups = pd.Series(given).dropna()
    if not all(map(pd.api.types.is_scalar, groups)):
        msg = "Strata must give one group for each gene, as in {'TP53': 'known', 'ATM': 'new'}."
        raise InputError(msg)
    positions, notes = match_genes(network, groups.index, mapping=mapping, role="strata")
    group_of, levels = pd.factorize(groups[positions >= 0], sort=True)
    positions = positions[positions >= 0]
    codes = np.full(len(network.genes), -1)
    codes[positions] = group_of
    if torn := tuple(network.genes[np.unique(positions[codes[positions] != group_of])]):
        msg = f"These genes are in more than one stratum: {some_of(torn)}. Give each only one."
        raise InputError(msg)
    return GeneGroups([str(level) for level in levels], codes, tuple(notes))


def _require_cover(network: Network, codes: np.ndarray, labeled: np.ndarray) -> None:
    if len(missing := network.genes[labeled & (codes < 0)]):
        msg = (
            f"There is no stratum for {counted(len(missing), 'gene')} of the background: "
            f"{some_of(missing)}. Give each one, or leave them out of the background."
        )
        raise InputError(msg)
    if len(np.unique(codes[labeled])) == np.count_nonzero(labeled):
        msg = "Each gene has a stratum to itself, so no label can move. Group them, as by pd.qcut."
        raise InputError(msg)
