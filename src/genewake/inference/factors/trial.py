"""Some factors on trial, with the graph that a short chain finds beside them."""

import functools
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np
from scipy import sparse

from genewake.inference.factors.evidence import Evidence, evidence_of
from genewake.inference.factors.fit import FactorFit
from genewake.inference.mcmc.boosts import boosts_for
from genewake.inference.mcmc.chain import NEVER, ChainState, Segment, lay_out, run_segment
from genewake.inference.mcmc.proposals import correlated_pairs, propose_from
from genewake.inference.mcmc.run import degrees_in, starting_state
from genewake.inference.mcmc.schedule import STAGES_OF_ANNEALING, move_rates
from genewake.inference.mcmc.target import Target

if TYPE_CHECKING:
    from genewake.inference.models._separated import SeparatedLikelihood

STEPS_PER_GENE = 100
LEAST_STEPS = 10_000
# With fewer degrees of freedom, a hub gathers its neighbors only slowly.
CLEAR_FREEDOM = 35


@dataclass(frozen=True)
class Trial:
    """The factors, and where the chain has come to.

    Attributes
    ----------
    guesses, probabilities : scipy.sparse.csr_array
        Of the edges: from the correlations, and from the chain's last turn.
    model : SeparatedLikelihood
        On the graph of the edges that are more likely than not.
    """

    target: Target
    fit: FactorFit
    state: ChainState
    guesses: sparse.csr_array
    probabilities: sparse.csr_array
    model: "SeparatedLikelihood"

    @classmethod
    def without_edges(cls, target: Target, fit: FactorFit) -> "Trial":
        """Fit the factors to the empty graph."""
        any_pair = sparse.eye_array(target.genes, k=1, format="csr")
        nothing = sparse.csr_array(any_pair.shape)
        state = starting_state(target, any_pair, 0, np.random.default_rng(0))
        model = _model_of(_segment(target, state, any_pair, nothing), state)
        return cls(target, fit.improved(model), state, any_pair, nothing, model)

    def settled(self, fit: FactorFit, turns: int = 2) -> "Trial":
        """Go on with these factors, and let the graph and them take turns."""
        trial = self.holding(fit)
        trial = replace(trial, fit=fit.turned().improved(trial.model))
        for _ in range(turns - 1):
            trial = trial._advanced()
            trial = replace(trial, fit=trial.fit.improved(trial.model))
        return trial

    def holding(self, fit: FactorFit) -> "Trial":
        """Go on with these factors, and move the graph alone."""
        guesses = correlated_pairs(replace(self.target, scatter=fit.scatter))
        return replace(self, fit=fit, guesses=guesses)._advanced()

    def _advanced(self) -> "Trial":
        target = replace(self.target, scatter=self.fit.scatter)
        segment = _segment(target, self.state, self.guesses, self.probabilities)
        draws = run_segment(segment)
        seen = draws.lived / segment.stop
        model = _model_of(segment, draws.state._replace(edges=np.transpose((seen > 0.5).nonzero())))
        return replace(self, state=draws.state, probabilities=seen, model=model)

    @functools.cached_property
    def root(self) -> sparse.csr_array:
        """That of the precision matrix."""
        return self.fit.root(self.model)

    @functools.cached_property
    def evidence(self) -> Evidence:
        """How well the factors and the graph explain the data."""
        return evidence_of(self.fit, self.model, self.probabilities)

    def beats(self, other: "Trial", head_start: float = 0.0) -> bool:
        """Whether it has the more evidence, at the degrees of freedom that both have."""
        freedom = min(self.fit.degrees_of_freedom, other.fit.degrees_of_freedom)
        return self.evidence.at(freedom) + head_start > other.evidence.at(freedom)


def _segment(
    target: Target, state: ChainState, guesses: sparse.csr_array, seen: sparse.csr_array
) -> Segment:
    """Return a short one. Its seed is fixed, so that the outcome depends on the data alone."""
    slowness = max(CLEAR_FREEDOM / max(target.scatter.degrees_of_freedom, 8), 1) ** 2
    steps = round(max(STEPS_PER_GENE * target.genes, LEAST_STEPS) * slowness)
    proposals = propose_from(target, guesses, seen, boosts_for(target, seen))
    rates = move_rates(target, degrees_in(target, [state]), STAGES_OF_ANNEALING)
    return Segment(target, proposals, rates, state, 0, steps, NEVER, NEVER, (0,))


def _model_of(segment: Segment, state: ChainState) -> "SeparatedLikelihood":
    return cast("SeparatedLikelihood", lay_out(segment, state, 0).model)
