"""From matched labels and the user's options to the arrays of scores."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

from genewake.core.errors import InputError, choose, require_count
from genewake.core.labels import MatchedLabels
from genewake.core.memory import require_memory
from genewake.core.network import Network
from genewake.core.record import counted, some_of
from genewake.propagation.nulls.null_model import VARIANCES
from genewake.propagation.nulls.strata import Strata, degree_strata, given_strata, uniform_strata
from genewake.propagation.scores import DEFAULT_PERMUTATIONS, METHODS, Propagation
from genewake.verbs.gene_groups import Groups, match_groups
from genewake.verbs.prepare import PreparedNetwork

MAX_PERMUTATIONS = 10_000_000


def score_sets(
    prepared: PreparedNetwork, matched: MatchedLabels, methods: Iterable[str], **options: Any
) -> dict[str, np.ndarray]:
    """Return each method's scores as genes by sets. `options` are those of :func:`propagate`."""
    methods = [checked_method(method, matched) for method in methods]
    propagation = propagate(prepared, matched, **options)
    return {method: METHODS[method].formula(propagation) for method in methods}


def propagate(
    prepared: PreparedNetwork,
    matched: MatchedLabels,
    *,
    null: Any = "uniform",
    permutations: int | None = None,
    variance: str = "auto",
    seed: int = 0,
    executor: Executor | None = None,
) -> Propagation:
    """Check the options, and set the labels on the kernel."""
    count = DEFAULT_PERMUTATIONS
    if permutations is not None:
        count = require_count("permutations", permutations)
    if count > MAX_PERMUTATIONS:
        msg = f"At most {MAX_PERMUTATIONS:,} permutations can be drawn, not {count:,}."
        raise InputError(msg)
    size, sets = matched.values.shape
    require_memory(
        (20 if permutations is None else 64) * size * sets,
        job=f"Ranking {counted(size, 'gene')} for {counted(sets, 'set')}",
        way_out="Rank fewer sets at a time, on a network from gw.prepare.",
    )
    return Propagation(
        prepared.null_model,
        matched.values,
        null_strata(prepared.network, matched.backgrounds, null),
        matched.background_of,
        permutations=count,
        seed=seed,
        executor=executor,
        variance=choose("variance", variance, VARIANCES),
    )


def checked_method(method: str, matched: MatchedLabels) -> str:
    """Return the method's name, if it takes these labels."""
    method = choose("method", method, METHODS)
    takes = {"any"}
    if (matched.values.data >= 0).all():
        takes |= {"not negative", "binary"} if matched.binary.all() else {"not negative"}
    if METHODS[method].labels not in takes:
        others = ", ".join(name for name in METHODS if METHODS[name].labels in takes)
        if METHODS[method].labels == "binary":
            fault = f"labels of 0 and 1, unlike those of {some_of(matched.sets[~matched.binary])}"
        else:
            fault = f"no negative labels, and these go down to {matched.values.data.min():g}"
        msg = f"The score {method} takes {fault}. The scores that take such labels are: {others}."
        raise InputError(msg)
    return method


def as_null(network: Network, null: Any, mapping: Any = None) -> str | Groups:
    """Return the null model's name, or the user's strata laid on the network."""
    if isinstance(null, Groups):
        return null
    if isinstance(null, pd.Series | Mapping):
        return match_groups(network, null, mapping)
    if not isinstance(null, str):
        msg = (
            'null must be "uniform", "degree", or a Series of strata by gene, '
            f"not a {type(null).__name__}."
        )
        raise InputError(msg)
    return choose("null model", null, ("uniform", "degree"))


def null_strata(network: Network, backgrounds: np.ndarray, null: Any) -> list[Strata]:
    """Return the strata that `null` makes of each background."""
    null = as_null(network, null)
    if isinstance(null, Groups):
        _require_cover(network, null.codes, np.logical_or.reduce(backgrounds))
        return [given_strata(background, null.codes) for background in backgrounds]
    if null == "uniform":
        return [uniform_strata(background) for background in backgrounds]
    degrees = np.diff(network.adjacency.indptr)
    return [degree_strata(background, degrees) for background in backgrounds]


def null_name(null: Any) -> str:
    """Name a null model for the record."""
    return null.strip().lower() if isinstance(null, str) else "strata"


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
