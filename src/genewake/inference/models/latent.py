"""The default model: a sparse graph and hidden factors, learned together."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from genewake.core.errors import InputError, require_count
from genewake.core.record import counted
from genewake.core.running.memory import require_memory
from genewake.core.running.tasks import thread_count
from genewake.inference.estimator import Estimate, Options
from genewake.inference.factors.components import Components
from genewake.inference.factors.draws import FactorRounds
from genewake.inference.factors.finding import find_factors
from genewake.inference.factors.fit import LEAST_FREEDOM, FactorFit
from genewake.inference.factors.trial import Trial
from genewake.inference.mcmc.sampling import sample
from genewake.inference.mcmc.schedule import run_lengths
from genewake.inference.mcmc.target import Target
from genewake.inference.models.graphical import GraphicalModel
from genewake.inference.preparation.data import PreparedData
from genewake.inference.priors.laws import Adaptive
from genewake.inference.sample_structure import replicates_in_a_row
from genewake.inference.scatter import Scatter

if TYPE_CHECKING:
    from genewake.inference._graph import MutableGraph
    from genewake.inference.models._likelihood import Likelihood

DELTA = 3.0
#: A trial or a chain holds so many tables of all products between genes.
MATRICES_PER_THREAD = 3
#: Real samples are never quite independent, and only a loss beyond this is put in the summary.
WORTH_SAYING = 0.9


@dataclass(frozen=True)
class Latent(GraphicalModel):
    """Any sparse graph, plus hidden factors such as batches and cell types. This is the default.

    The samples' values are X = F Λᵀ + Y, for standard normal scores F, and rows of Y from a
    graphical model with the prior of :class:`Decomposable` (δ = 3). The number of factors, their
    loadings Λ and the information in a sample are learned first, in competition with the graph;
    the chains then sample the graph and the scores, averaging over the sets of factors that fit
    about as well. A pair is scored given genes that separate it, which is exact unless the graph
    has a cycle with no chord.

    Parameters
    ----------
    factors : int, optional
        Their number. If left out, it is learned, and may be 0.
    tau : float, optional
        The scale of the prior. If left out, it is learned, with log τ uniform from 0.5 to 100.

    Examples
    --------
    >>> Latent(factors=2).name
    'latent(factors=2)'
    """

    factors: int | None = None
    tau: float | None = None

    adapts: ClassVar = True
    scores_any_pair: ClassVar = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.factors is not None:
            object.__setattr__(self, "factors", require_count("factors", self.factors, least=0))

    def estimate(self, data: PreparedData, options: Options) -> Estimate:
        """Learn the number of factors, and then sample them with the graph."""
        most = min(data.degrees_of_freedom - LEAST_FREEDOM, len(data.genes) - 1)
        if (self.factors or 0) > most:
            msg = f"These data leave room for {counted(most, 'factor')}, not {self.factors}."
            raise InputError(msg)
        values = replicates_in_a_row(data.values) if options.effective_samples is None else None
        found = find_factors(self._start(data, options), self.factors, values)
        fit, prior = found.fit, options.prior or Adaptive()
        target = Target(fit.scatter, self, prior, data.is_regulator, data.known)
        model, notes = self._despite_copies(target, data, options)
        target = replace(target, model=model)
        if any(rival.loadings.size for rival in found.visits):
            rounds = FactorRounds(found.visits, run_lengths(target, options).steps)
            target = replace(target, factors=rounds)
        estimate = sample(target, found.guesses, data, options)
        samples = len(data.samples)
        effective = samples - round((1 - fit.information) * data.degrees_of_freedom)
        fewer = (
            f"The {samples:,} samples count as {effective:,} independent ones, since unlinked "
            "genes correlate more than chance allows, as in replicates or a time course."
        )
        dependent = values is not None and fit.information < WORTH_SAYING * data.information
        return replace(
            estimate,
            factors=fit.components.in_samples(fit.means, data.values),
            choice=[*[fewer] * dependent, *estimate.choice],
            methods=[self.description, *estimate.methods],
            notes=[*notes, *estimate.notes],
            settings={**estimate.settings, "effective_samples": effective},
        )

    def _start(self, data: PreparedData, options: Options) -> Trial:
        """Return the trial with no edges and no factors."""
        components = Components.of(data.values, data.degrees_of_freedom)
        if components.matrix is not None:
            require_memory(
                MATRICES_PER_THREAD * (thread_count() + 1) * components.matrix.nbytes,
                job=f"Inference on {len(data.genes):,} genes",
                way_out="Keep the most variable genes, with `most_variable`.",
            )
        information = data.evidence(options.effective_samples) / data.degrees_of_freedom
        fit = FactorFit.principal(components, 0, information)
        target = Target(fit.scatter, self, Adaptive(), data.is_regulator, data.known[:0])
        return Trial.without_edges(target, fit)

    @property
    def description(self) -> str:
        """Sentences for a paper's methods."""
        return (
            "The model was a Bayesian Gaussian graphical model (after Sheridan et al. 2009) with "
            "hidden factors. Graphs of any shape were scored under a hyper-inverse Wishart prior, "
            "each pair given genes that separate it. The factors' loadings"
            + (" and number" if self.factors is None else "")
            + " were fitted together with the graph, and their scores were sampled with it."
            + (" Results were averaged over rival fits." if self.factors is None else "")
        )

    def _compiled(self, graph: "MutableGraph", scatter: Scatter, tau: float) -> "Likelihood":
        from genewake.inference.models._separated import SeparatedLikelihood

        return SeparatedLikelihood(graph, scatter, tau, DELTA)

    def _cost_of_a_step(self, degrees: np.ndarray) -> float:
        return 2 + degrees.mean() ** 2 / 4

    def _usual_steps(self, scatter: Scatter) -> tuple[int, int]:
        budget = min(4_000 * scatter.genes + 800_000, 40_000_000)
        return budget // 5, budget
