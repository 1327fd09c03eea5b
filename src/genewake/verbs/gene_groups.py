"""The user's own strata: a group for each gene."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.network import Network
from genewake.core.record import Note, some_of
from genewake.io import match_genes


class Groups(NamedTuple):
    """The groups' names, each network gene's group or -1, and the notes on matching the genes."""

    names: list[str]
    codes: np.ndarray
    notes: tuple[Note, ...]


def match_groups(network: Network, given: pd.Series | Mapping, mapping: Any) -> Groups:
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
    return Groups([str(level) for level in levels], codes, tuple(notes))
