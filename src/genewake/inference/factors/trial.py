"""Some factors on trial, with the graph that a short chain finds beside them."""

import functools
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np
from scipy import sparse

from genewake.inference.factors.draws import steps_of_a_turn
from genewake.inference.factors.evidence import Evidence, evidence_of
from genewake.inference.factors.fit import FactorFit
from genewake.inference.mcmc.boosts import boosts_for
from genewake.inference.mcmc.chain import NEVER, ChainState, Segment, lay_out, run_segment
from genewake.inference.mcmc.proposals import correlated_pairs, propose_from
from genewake.inference.mcmc.run import degrees_in, starting_state
from genewake.inference.mcmc.schedule import STAGES_OF_ANNEALING, move_rates
from genewake.inference.mcmc.target import Target
from genewake.inference.scatter import Scatter

if TYPE_CHECKING:
    from genewake.inference.models._likelihood import Likelihood
    from genewake.inference.models._separated import SeparatedLikelihood

#: In a turn the graph moves, and then the factors are fitted again.
TURNS, TURNS_TO_SETTLE = 3, 12


@dataclass(frozen=True)
class _Refitting:
    """Factors that follow the graph by expectation and maximization."""

    stride: int

    def scatter(self, fit: FactorFit, now: int) -> Scatter:
        return fit.scatter

    def step(
        self, fit: FactorFit, now: int, model: "Likelihood", rng: np.random.Generator
    ) -> FactorFit:
        model = cast("SeparatedLikelihood", model)
        fit = fit.improved(model)
        model.read(fit.scatter)
        return fit


@dataclass(frozen=True)
class Trial:
    """The factors, and where the chain has come to.

    Attributes
    ----------
    guesses, probabilities : scipy.sparse.csr_array
        Of the edges: from the correlations, and from the chain's last turns.
    """

    target: Target
    fit: FactorFit
    state: ChainState
    guesses: sparse.csr_array
    probabilities: sparse.csr_array

    @classmethod
    def without_edges(cls, target: Target, fit: FactorFit) -> "Trial":
        """Put the factors beside the empty graph."""
        any_pair = sparse.eye_array(target.genes, k=1, format="csr")
        state = starting_state(target, any_pair, 0, np.random.default_rng(0))
        return cls(target, fit, state, any_pair, sparse.csr_array(any_pair.shape))

    def settled(self, fit: FactorFit) -> "Trial":
        """Go on with these factors, and let the graph and them take turns. The graph is first.

        Factors that start on the empty graph are turned again once they have edges beside them.
        """
        trial = self._guessing(fit)._advanced(TURNS)
        if not self.probabilities.nnz:
            trial = replace(trial, fit=trial.fit.turned())
        # The probabilities are those of the last turns alone.
        return trial._advanced(TURNS_TO_SETTLE)._advanced(TURNS)

    def holding(self, fit: FactorFit) -> "Trial":
        """Go on with these factors, and move the graph alone."""
        return self._guessing(fit)._advanced(TURNS, refit=False)

    def _guessing(self, fit: FactorFit) -> "Trial":
        guesses = correlated_pairs(replace(self.target, scatter=fit.scatter))
        return replace(self, fit=fit, guesses=guesses)

    def _advanced(self, turns: int, *, refit: bool = True) -> "Trial":
        segment = self._segment(turns, refit=refit and self.fit.count > 0)
        draws = run_segment(segment)
        seen = draws.lived / segment.stop
        return replace(self, fit=draws.state.factors, state=draws.state, probabilities=seen)

    def _segment(self, turns: int, *, refit: bool) -> Segment:
        """Return one whose seed is fixed, so that the outcome depends on the data alone."""
        stride = steps_of_a_turn(self.target.genes, self.fit.degrees_of_freedom)
        factors = _Refitting(stride) if refit else None
        target = replace(self.target, scatter=self.fit.scatter, factors=factors)
        seen, state = self.probabilities, self.state._replace(factors=self.fit)
        proposals = propose_from(target, self.guesses, seen, boosts_for(target, seen))
        rates = move_rates(target, degrees_in(target, [state]), STAGES_OF_ANNEALING)
        return Segment(target, proposals, rates, state, 0, turns * stride, NEVER, NEVER, (0,))

    @functools.cached_property
    def model(self) -> "SeparatedLikelihood":
        """The likelihood, on the graph of the edges that are more likely than not."""
        state = self.state._replace(edges=np.transpose((self.probabilities > 0.5).nonzero()))
        return cast("SeparatedLikelihood", lay_out(self._segment(0, refit=False), state, 0).model)

    @functools.cached_property
    def root(self) -> sparse.csr_array:
        """That of the precision matrix."""
        return self.fit.root(self.model)

    @functools.cached_property
    def evidence(self) -> Evidence:
        """How well the factors and the graph explain the data."""
        return evidence_of(self.fit, self.model, self.probabilities)
