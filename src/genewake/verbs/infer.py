"""From expression to a posterior over networks."""

import os
import warnings
from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

from genewake import io
from genewake.core.errors import ConvergenceWarning, InputError, require_count
from genewake.core.memory import require_memory
from genewake.core.naming import given_unless_auto
from genewake.core.posterior import Posterior
from genewake.core.record import Note, Record, Rng, counted, seed_of
from genewake.core.tasks import serial_blas
from genewake.inference import summaries
from genewake.inference.choice import Choice, settle
from genewake.inference.independent_pairs import exact_outcome
from genewake.inference.models import MODELS, Model
from genewake.inference.preparation import Residuals
from genewake.inference.priors import PRIORS, Prior
from genewake.inference.schedule import plan_for
from genewake.verbs import infer_inputs as inputs
from genewake.verbs.infer_chains import checkpoint_file, run_chains

MOST_GENES = 100_000
MOST_CHAINS = 1_000
MOST_STEPS = 10**13
BYTES_PER_GENE_AND_CHAIN = 15_000


def infer(
    expression: Any,
    *,
    model: Model | str = "auto",
    prior: Prior | str = "auto",
    covariates: Any = None,
    counts: bool | None = None,
    rank_normal: bool | None = None,
    effective_samples: int | None = None,
    most_variable: int | None = None,
    regulators: Any = None,
    known: Any = None,
    steps: int | None = None,
    burn_in: int | None = None,
    chains: int = 4,
    rng: Rng = None,
    checkpoint: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
) -> Posterior:
    """Infer which genes depend on each other directly, and how sure that is.

    The model is Gaussian and graphical: two genes have no edge if they are independent given the
    others. Markov chains sample P(G, θ | X) ∝ P(X | G) P(G | θ) P(θ) over the graphs G and the
    prior's parameters θ (Sheridan et al. 2009).

    Parameters
    ----------
    expression : DataFrame, array, AnnData or path
        Samples by genes, on a log scale or as raw counts.
    model : str or a model from :mod:`genewake.models`
        By default it is chosen from the data, and ``posterior.choice`` says how.
    prior : str or a prior from :mod:`genewake.priors`
        By default ``adaptive``, or ``random`` for the ridge model.
    covariates : DataFrame, Series or path, optional
        By sample: batch, sex and the like, to regress out. Text and whole numbers that repeat
        name groups; other numbers enter linearly.
    counts : bool, optional
        Whether the values are raw counts, if that is not to be judged from them.
    rank_normal : bool, optional
        Whether to replace each gene's values by the normal scores of their ranks. By default that
        is part of choosing the model, and is not done if `model` is given.
    effective_samples : int, optional
        How many independent samples the data are worth; fewer than there are temper the
        posterior. By default that is part of choosing the model, and all count if it is given.
    most_variable : int, optional
        Keep only so many genes, and the regulators.
    regulators : list of genes or path, optional
        Allow only the edges that have one of these at an end.
    known : anything that :func:`genewake.as_network` takes, optional
        A network whose edges get higher prior odds, by as much as the data bear out.
    steps, burn_in : int, optional
        For each chain. By default the chains run until they agree, within a budget that grows with
        the number of genes.
    chains : int
    rng : int or numpy.random.Generator, optional
    checkpoint : path, optional
        A file, or a folder for one, that keeps the run until it ends. The same call resumes it.
    executor : concurrent.futures.Executor, optional
        Where the chains run; by default, on a thread for each core.

    Returns
    -------
    Posterior

    Warns
    -----
    ConvergenceWarning
        If the chains have not agreed.

    Examples
    --------
    >>> import genewake as gw
    >>> expression = gw.simulation.tree_expression(gw.simulation.star_tree(12), samples=100)
    >>> posterior = infer(expression)
    >>> posterior.network(probability=0.5), len(posterior.hubs)
    (Network of 12 genes and 11 edges, 1)
    """
    seed = seed_of(rng)
    given_model = given_unless_auto("model", model, MODELS)
    given_prior = given_unless_auto("prior", prior, PRIORS)
    lengths = _checked_lengths(chains, burn_in, steps)
    counts, rank_normal = _flag("counts", counts), _flag("rank_normal", rank_normal)
    if not isinstance(checkpoint, str | os.PathLike | None):
        msg = f"checkpoint must be the path of a file or a folder, not {checkpoint!r}."
        raise InputError(msg)
    table, notes = io.as_expression(expression, counts=counts)
    # Sorted genes make the result the same whatever the order of the columns.
    table = table.iloc[:, np.argsort(table.columns.to_numpy(object))]
    design, design_notes = inputs.design_of(covariates, table.index)
    with serial_blas():
        residuals, freedom, adjusting_notes = inputs.adjust(table, design)
        is_regulator, regulator_notes = inputs.find_regulators(regulators, residuals.columns)
        kept, variance_notes = inputs.most_variable(residuals, most_variable, is_regulator)
        residuals = residuals.loc[:, kept]
        genes = residuals.columns
        _require_room(len(genes), lengths["chains"])
        is_regulator = np.ones(len(genes), bool) if is_regulator is None else is_regulator[kept]
        known_pairs, known_notes = inputs.find_known_pairs(known, genes, is_regulator)
        notes += (*design_notes, *adjusting_notes, *regulator_notes, *variance_notes, *known_notes)

        values = Residuals(residuals.to_numpy(), design, freedom, rank_normal, effective_samples)
        choice = settle(values, given_model, given_prior, is_regulator, known_pairs, executor)
        target = choice.target
        if choice.redundant.any():
            repeated = counted(int(choice.redundant.sum()), "gene")
            message = f"Learned τ without {repeated} that others all but determine"
            notes += (Note(message, tuple(genes[choice.redundant])),)
        if choice.guesses is None:
            file, outcome = None, exact_outcome(target, seed)
            lengths = dict.fromkeys(lengths)
        else:
            plan = plan_for(target, **lengths, seed=seed)
            marks = np.array([choice.rank_normal, target.scatter.freedom])
            file = checkpoint_file(checkpoint, target, plan, table[genes].to_numpy(), design, marks)
            outcome, resuming_notes = run_chains(target, plan, choice.guesses, file, executor)
            notes += tuple(resuming_notes)
        settings = {
            "model": target.model.name,
            "prior": target.prior.name,
            "counts": counts,
            "rank_normal": choice.rank_normal,
            "most_variable": None if most_variable is None else int(most_variable),
            "covariates": ", ".join(name for note in design_notes for name in note.names) or None,
            "regulators": None if regulators is None else int(is_regulator.sum()),
            "known_edges": None if known is None else len(known_pairs),
            "degrees_of_freedom": target.scatter.freedom,
            "positive_odds": float(f"{outcome.boosts.positive / outcome.boosts.negative:.2g}"),
            **lengths,
        }
        record = Record(settings, seed, notes)
        posterior = _posterior_of(choice, outcome, genes, len(table), record)
    if file is not None:
        file.remove()
    if not posterior.convergence.converged:
        warnings.warn(posterior.convergence.verdict, ConvergenceWarning, stacklevel=2)
    return posterior


def _flag(option: str, value: bool | None) -> bool | None:
    if value not in (True, False, None):
        msg = f"{option} must be True, False or None, not {value!r}."
        raise InputError(msg)
    return None if value is None else bool(value)


def _checked_lengths(chains: int, burn_in: int | None, steps: int | None) -> dict[str, Any]:
    def checked(option: str, value: int, least: int, most: int) -> int:
        if (count := require_count(option, value, least=least)) > most:
            msg = f"{option} can be at most {most:,}, not {count:,}."
            raise InputError(msg)
        return count

    return {
        "chains": checked("chains", chains, 1, MOST_CHAINS),
        "burn_in": None if burn_in is None else checked("burn_in", burn_in, 0, MOST_STEPS),
        "steps": None if steps is None else checked("steps", steps, 1, MOST_STEPS),
    }


def _require_room(genes: int, chains: int) -> None:
    way_out = "Keep the most variable genes, with most_variable or --most-variable."
    if genes > MOST_GENES:
        msg = f"A network can have at most {MOST_GENES:,} genes, not {genes:,}. {way_out}"
        raise InputError(msg)
    needed = (chains + 2) * (BYTES_PER_GENE_AND_CHAIN * genes) + min(chains, 4) * genes**2 / 8
    require_memory(needed, job=f"Inference on {genes:,} genes", way_out=way_out)


def _posterior_of(
    choice: Choice, outcome: summaries.Outcome, genes: pd.Index, samples: int, record: Record
) -> Posterior:
    target, reasons = choice.target, choice.reasons
    tally, convergence, boosts, least_probability = outcome
    traces, parameters = summaries.trace_tables(target, tally)
    degrees, distribution = summaries.degree_tables(target, tally, genes)
    if (odds := record.settings["positive_odds"]) > 1:
        reasons = [*reasons, f"Most edges are positive, so such pairs got {odds:g} times the odds."]
    return Posterior(
        genes=genes,
        samples=samples,
        edges=summaries.edge_table(target, tally, genes),
        least_probability=least_probability,
        degrees=degrees,
        degree_distribution=distribution,
        parameters=parameters,
        traces=traces,
        graphs=tuple(graph for chain in tally.graphs for graph in chain),
        convergence=convergence,
        model=target.model.name,
        prior=target.prior.name,
        choice=" ".join(reasons),
        known_odds=boosts.known / boosts.other if len(target.known) else None,
        record=record,
    )
