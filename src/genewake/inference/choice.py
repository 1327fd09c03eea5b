"""Choosing the model and the prior from the data."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from genewake.core.errors import InputError
from genewake.core.record import counted
from genewake.inference.chain import TRACED
from genewake.inference.dependence import redundant_genes
from genewake.inference.models import Decomposable, General, Model, Ridge
from genewake.inference.preparation import FREEDOM_TO_JUDGE, Data, Residuals
from genewake.inference.priors import Adaptive, Prior, Random
from genewake.inference.proposals import correlated_pairs
from genewake.inference.ridge import fit_laws
from genewake.inference.run import begin, finish
from genewake.inference.schedule import Plan
from genewake.inference.tally import Tally
from genewake.inference.target import Target

#: Among the edges of this probability, so many loops and this share of them call for `General`.
#: The less sure the edges, the more loops chance alone would make.
TELLING_LOOPS = ((0.95, 1, 0.002), (0.5, 2, 0.03), (0.3, 3, 0.04))
# With more likely edges than this for each gene, triangles hide the loops, and decomposable
# chains stick.
DENSE = 2
# Hubs this large, with this share of the edges, call for `Decomposable`, unless it needs chords.
LARGE_HUB = 20
SHARE_AT_HUBS = 1 / 3
SHARE_CLOSING = 0.1
# With more expected edges than this for each gene, factors are no work of the graph itself.
# Samples that proved dependent are a second sign, and then fewer will do.
CROWDED = 5
CROWDED_IF_TEMPERED = 3
# Steps on a crowded graph are slow, so among many genes it is first looked for in a sample.
GENES_TO_SEE_A_CROWD = 1_500
# A background needs many more pairs than modules hold: to be fitted, and to be chosen unasked.
GENES_TO_FIT_A_BACKGROUND = 20
GENES_TO_CHOOSE_RIDGE = 200
# Among more genes than this, a few copies no longer move τ.
GENES_TO_SEARCH = 5_000
_WHY_RIDGE = (
    "The model is ridge: hidden factors make most genes correlate, and a pilot run found no sparse "
    "graph that explains it. Genes that share a factor are all linked."
)


class Choice(NamedTuple):
    """The posterior that is wanted, why, and the genes that τ was learned without.

    `guesses` are for chains to start from, and None where the posterior needs no chain.
    """

    target: Target
    guesses: sparse.csr_array | None
    rank_normal: bool
    reasons: list[str]
    redundant: np.ndarray


def settle(
    residuals: Residuals,
    model: Model | None,
    prior: Prior | None,
    is_regulator: np.ndarray,
    known: np.ndarray,
    executor: Executor | None,
) -> Choice:
    """Choose the model and the prior where they are None, and prepare the data for them."""
    reason = f"The model is {model.name}, as asked." if model else ""
    adapt = model is None
    if not isinstance(model, Ridge):
        data = residuals.prepared(adapt=adapt)
        target = Target(data.scatter, model or General(), prior or Adaptive(), is_regulator, known)
        guesses, redundant = correlated_pairs(target), _distorting_genes(target)
        trial = _without(target, redundant) if redundant.any() else (target, guesses)
        if model is None:
            takes_ridge = isinstance(prior, Random | None)
            model, reason = choose_model(
                *trial, data._replace(factors=data.factors and takes_ridge), executor
            )
        if not isinstance(model, Ridge):
            tau = _learned_tau(*trial, model, executor) if redundant.any() else model.tau
            target = replace(target, model=replace(model, tau=tau))
            return Choice(target, guesses, data.rank_normal, [reason, *data.reasons], redundant)
    data = residuals.sphered(model.tau, adapt=adapt)
    target = Target(data.scatter, *_fitted(model, prior or Random(), data), is_regulator, known)
    return Choice(
        target, None, data.rank_normal, [reason, *data.reasons], np.zeros(target.genes, bool)
    )


def _fitted(model: Ridge, prior: Prior, data: Data) -> tuple[Ridge, Random]:
    # A prior over degrees would take a module's members for hubs, and link them to all else.
    if not isinstance(prior, Random):
        msg = f"The ridge model takes the random prior, not {prior.name}. Leave out either."
        raise InputError(msg)
    if prior.beta and None not in vars(model).values():
        return model, prior
    if data.scatter.genes < GENES_TO_FIT_A_BACKGROUND:
        msg = (
            f"The ridge model needs {GENES_TO_FIT_A_BACKGROUND} genes to learn its background, "
            f"not {data.scatter.genes}. Choose another model."
        )
        raise InputError(msg)
    laws, share = fit_laws(data.scatter, vars(model))
    return replace(model, **laws._asdict()), Random(beta=prior.beta or share)


def _without(target: Target, genes: np.ndarray) -> tuple[Target, sparse.csr_array]:
    rest = target.scatter.among(~genes)
    target = replace(target, scatter=rest, is_regulator=np.ones(rest.genes, bool))
    return target, correlated_pairs(target)


def _learned_tau(
    target: Target, guesses: sparse.csr_array, model: Model, executor: Executor | None
) -> float:
    traces = _pilot(replace(target, model=model), guesses, executor).traces
    return float(f"{np.median(traces[..., TRACED.index('tau')]):.3g}")


def _distorting_genes(target: Target) -> np.ndarray:
    """Mark the redundant genes, if they are the exception and yet can outweigh the others.

    The evidence for the edge to a gene's copy grows without bound as τ falls, and all edges share
    τ. So a few redundant genes would take it to its floor, where the other edges are lost.
    """
    genes, freedom = target.genes, target.scatter.freedom
    none = np.zeros(genes, bool)
    if target.model.tau is not None or freedom < FREEDOM_TO_JUDGE or genes > GENES_TO_SEARCH:
        return none
    redundant = redundant_genes(target.scatter)
    count = redundant.sum()
    is_exception = count <= max(3, genes / 4) and genes - count >= 3
    return redundant if is_exception and count * freedom >= genes / 2 else none


def choose_model(
    target: Target, guesses: sparse.csr_array, data: Data, executor: Executor | None
) -> tuple[Model, str]:
    """Return the model that suits the data, and the reason.

    The decomposable likelihood is exact, and makes the most of few samples. But it can only close
    a cycle with chords, which are then false and sure. So a short run of the general model looks
    for cycles, and shows whether any sparse graph fits. Its seed is fixed, so that the choice
    depends on the data alone.
    """
    if target.scatter.freedom < FREEDOM_TO_JUDGE or target.genes < 4:
        return Decomposable(), "The model is decomposable: the data are too few to show a cycle."
    if _is_forest_of_hubs(target, guesses, executor):
        return Decomposable(), "The model is decomposable: a pilot run found hubs, and few cycles."
    general = replace(target, model=General())
    may_crowd, tempered = data.factors and target.genes >= GENES_TO_CHOOSE_RIDGE, data.tempered
    if may_crowd and tempered and target.genes > 2 * GENES_TO_SEE_A_CROWD:
        left_out = ~np.isin(np.arange(target.genes), target.scatter.spaced(GENES_TO_SEE_A_CROWD))
        if _is_crowded(_pilot(*_without(general, left_out), executor).pooled, tempered):
            return Ridge(), _WHY_RIDGE
    probabilities = _pilot(general, guesses, executor).pooled
    if may_crowd and _is_crowded(probabilities, tempered):
        return Ridge(), _WHY_RIDGE
    if (likely := np.sum(probabilities.data > 0.5)) > DENSE * target.genes:
        return General(), (
            f"The model is general: a pilot run found a dense graph, of {likely:,} edges. If "
            "batches may be the cause, give them as covariates."
        )
    for probability, least, share in TELLING_LOOPS:
        edges, loops = count_loops(probabilities.multiply(probabilities > probability))
        if loops >= max(least, share * edges):
            return General(), (
                f"The model is general: a pilot run found {counted(loops, 'cycle')} without a "
                f"chord among {edges:,} edges."
            )
    return Decomposable(), "The model is decomposable: a pilot run found hardly any long cycle."


def _is_crowded(probabilities: sparse.csr_array, tempered: bool) -> bool:
    most = CROWDED_IF_TEMPERED if tempered else CROWDED
    return bool(probabilities.sum() > most * probabilities.shape[0])


def _is_forest_of_hubs(
    target: Target, guesses: sparse.csr_array, executor: Executor | None
) -> bool:
    """Rule out the general model where it is slow, and ties a hub's neighbors into false cycles."""
    if np.max(guesses.sum(axis=0) + guesses.sum(axis=1)) < LARGE_HUB / 2:
        return False
    likely = _pilot(replace(target, model=Decomposable()), guesses, executor).pooled > 0.5
    is_hub = likely.sum(axis=0) + likely.sum(axis=1) >= LARGE_HUB
    at_hubs = np.sum(np.logical_or(*is_hub[np.array(likely.nonzero())]))
    closing = likely.nnz - minimum_spanning_tree(likely).nnz
    return at_hubs > SHARE_AT_HUBS * likely.nnz and closing < SHARE_CLOSING * likely.nnz


def _pilot(target: Target, guesses: sparse.csr_array, executor: Executor | None) -> Tally:
    pilot = replace(target, prior=Adaptive(), known=target.known[:0])
    steps = max(1_000 * target.genes, min(10_000 * target.genes, 500_000))
    plan = Plan(chains=2, burn_in=steps, steps=steps, open_ended=False, seed=0)
    start = begin(pilot, plan, guesses)
    return finish(pilot, plan, start, executor=executor, description="Choosing the model").tally


def count_loops(weights: sparse.csr_array) -> tuple[int, int]:
    """Count the edges, and those outside the heaviest forest that lie in no triangle."""
    upper = (weights != 0).astype(float)
    closing = upper - (minimum_spanning_tree(-weights) != 0)
    linked = (upper + upper.T).tocsr()
    first, second = closing.nonzero()
    shared = linked[first].multiply(linked[second]).sum(axis=1)
    return upper.nnz, int(np.sum(shared == 0))
