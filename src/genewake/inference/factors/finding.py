"""All that is learned before the chains start: the factors, and the information in a sample."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from genewake.inference.factors import rivals
from genewake.inference.factors.dependence import information_left
from genewake.inference.factors.draws import FactorDraws
from genewake.inference.factors.fit import FactorFit
from genewake.inference.factors.search import Search
from genewake.inference.factors.spectrum import worth_removing
from genewake.inference.factors.trial import Trial

MOST_ROUNDS = 3
SETTLED_SHARE = 0.95


class Found(NamedTuple):
    """The likeliest factors; all that the chains are to visit; and guesses for the edges."""

    fit: FactorFit
    visits: tuple[FactorDraws, ...]
    guesses: sparse.csr_array


def find_factors(start: Trial, count: int | None, values: np.ndarray | None) -> Found:
    """Go on from a trial with no edges and no factors. A `count` of None is learned.

    Given the `values`, as samples by genes, the information in a sample is learned too.
    """
    components, most = start.fit.components, start.fit.information

    def information(trial: Trial, trust: float = 1.0) -> float:
        if values is None:
            return most
        whole = trial.fit.unshrunk()
        return min(information_left(whole, whole.root(trial.model), values, trust), most)

    first = FactorFit.principal(
        components, worth_removing(start.fit) if count is None else count, most
    )
    best = start.holding(first.improved(start.model))
    # Among few genes, the factors that are yet to be found would pass for dependence.
    at_first = information(best, min(start.target.genes / components.dimensions, 1))
    if count is None:
        search = Search(replace(start, fit=start.fit.worth(at_first)))
        best = search.best()
        weights = rivals.beliefs(search.rivals, best.fit)
        foremost, visited = (
            rivals.foremost(search.rivals, weights),
            rivals.dealt(search.rivals, weights),
        )
    else:
        best = best.settled(best.fit.worth(at_first))
        foremost = rivals.Rival.of(best)
        visited = [foremost]
    fit = _informed(best.holding(foremost.fit.worth(information(best)).unshrunk()), information)
    draws = {one: _as_informed(one.fit.unshrunk(), fit).for_chains() for one in visited}
    guesses = functools.reduce(lambda a, b: a.maximum(b), (one.guesses for one in draws))
    return Found(fit, tuple(draws[one] for one in visited), guesses)


def _informed(trial: Trial, information: Callable[[Trial], float]) -> FactorFit:
    """Edges that dependence made will go once it is allowed for, and show more of it."""
    for _ in range(MOST_ROUNDS):
        fit = trial.fit.worth(information(trial))
        if fit.information > SETTLED_SHARE * trial.fit.information:
            break
        trial = trial.holding(fit)
    return fit


def _as_informed(rival: FactorFit, measured: FactorFit) -> FactorFit:
    """Give a rival the information of another fit. Each further factor takes a whole sample."""
    left = measured.information * measured.dimensions - (rival.count - measured.count)
    return rival.worth(min(measured.information, left / rival.dimensions))
