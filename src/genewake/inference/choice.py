"""Choosing the model from the data."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from genewake.core.errors import InputError, require_count
from genewake.core.record import counted
from genewake.inference.chain import TRACED
from genewake.inference.dependence import redundant_genes, variance_inflation
from genewake.inference.models import Decomposable, General, Model
from genewake.inference.priors import Adaptive
from genewake.inference.proposals import correlated_pairs
from genewake.inference.run import begin, finish
from genewake.inference.scatter import Scatter, rank_normal_scores, regress_out
from genewake.inference.schedule import Plan
from genewake.inference.tally import Tally
from genewake.inference.target import Target

#: With fewer degrees of freedom, neither the shape of a distribution nor a cycle can be seen.
FREEDOM_TO_JUDGE = 19
# The Jarque–Bera statistic at the 1% level, and how many genes must pass it.
NOT_NORMAL = 9.21
SHARE_NOT_NORMAL = 0.2
LEAST_NOT_NORMAL = 3
# Sparse Gaussian graphs were seen to inflate the variance by up to 1.3.
CLEAR_INFLATION = 2.0
GENES_TO_JUDGE_INFLATION = 30
LEAST_EFFECTIVE_FREEDOM = 30
#: Among the edges of this probability, so many loops and this share of them call for `General`.
#: The less sure the edges, the more loops chance alone would make.
TELLING_LOOPS = ((0.95, 1, 0.002), (0.5, 2, 0.03), (0.3, 3, 0.04))
# With more edges than this for each gene, triangles hide the loops, and decomposable chains stick.
DENSE = 2
# Among more genes than this, a few copies no longer move τ.
GENES_TO_SEARCH = 5_000


class Data(NamedTuple):
    """The data as the model is to see them, and the reasons for any change."""

    scatter: Scatter
    rank_normal: bool
    reasons: list[str]


def prepare_data(
    residuals: np.ndarray,
    design: np.ndarray,
    freedom: int,
    *,
    rank_normal: bool | None,
    effective_samples: int | None,
    adapt: bool,
) -> Data:
    """Transform and temper as asked; and, if `adapt`, where the data belie a Gaussian model."""
    (samples, genes), reasons = residuals.shape, []
    if rank_normal is None and adapt and freedom >= FREEDOM_TO_JUDGE:
        odd = _count_not_normal(residuals)
        if rank_normal := odd >= max(LEAST_NOT_NORMAL, SHARE_NOT_NORMAL * genes):
            reasons.append(f"Ranks were used, since {odd / genes:.0%} of the genes are not normal.")
    if rank_normal is None and adapt and (odd_one := _dominant_sample(residuals)) is not None:
        rank_normal = True
        reasons.append(
            f"Ranks were used, since sample number {odd_one + 1} holds much of every gene's "
            "variance. If it is faulty, remove it."
        )
    if rank_normal:
        residuals, _ = regress_out(rank_normal_scores(residuals), design)
    scatter, spent = Scatter.of(residuals, freedom), samples - freedom
    if effective_samples is not None:
        if require_count("effective_samples", effective_samples, least=spent + 2) > samples:
            msg = f"effective_samples is {effective_samples}, and there are only {samples} samples."
            raise InputError(msg)
        scatter = scatter.worth(int(effective_samples) - spent)
    elif adapt and genes >= GENES_TO_JUDGE_INFLATION and freedom > LEAST_EFFECTIVE_FREEDOM:
        inflation = variance_inflation(scatter, residuals)
        if inflation > CLEAR_INFLATION:
            scatter = scatter.worth(max(round(freedom / inflation), LEAST_EFFECTIVE_FREEDOM))
            reasons.append(
                f"The {samples:,} samples count as {scatter.freedom + spent:,}, since unlinked "
                f"genes correlate with {inflation:.1f} times the variance of independent samples, "
                "as replicates or hidden factors would make them."
            )
    return Data(scatter, bool(rank_normal), reasons)


def settle_model(
    target: Target, guesses: sparse.csr_array, executor: Executor | None, *, given: bool
) -> tuple[Model, str, np.ndarray]:
    """Return the model to sample, the reason for it, and the genes that τ was learned without.

    The evidence for the edge to a gene's copy grows without bound as τ falls, and all edges share
    τ. So a few redundant genes would take it to its floor, where the other edges are lost.
    """
    redundant = _distorting_genes(target)
    if redundant.any():
        rest = target.scatter.among(~redundant)
        target = replace(target, scatter=rest, is_regulator=np.ones(rest.genes, bool))
        guesses = correlated_pairs(target)
    model, reason = target.model, f"The model is {target.model.name}, as asked."
    if not given:
        model, reason = choose_model(target, guesses, executor)
    if redundant.any():
        traces = _pilot(replace(target, model=model), guesses, executor).traces
        tau = np.median(traces[..., TRACED.index("tau")])
        model = replace(model, tau=float(f"{tau:.3g}"))
    return model, reason, redundant


def _distorting_genes(target: Target) -> np.ndarray:
    """Mark the redundant genes, if they are the exception and yet can outweigh the others."""
    genes, freedom = target.genes, target.scatter.freedom
    none = np.zeros(genes, bool)
    if target.model.tau is not None or freedom < FREEDOM_TO_JUDGE or genes > GENES_TO_SEARCH:
        return none
    redundant = redundant_genes(target.scatter)
    count = redundant.sum()
    is_exception = count <= max(3, genes / 4) and genes - count >= 3
    return redundant if is_exception and count * freedom >= genes / 2 else none


def choose_model(
    target: Target, guesses: sparse.csr_array, executor: Executor | None
) -> tuple[Model, str]:
    """Return the model that suits the data, and the reason.

    The decomposable likelihood is exact, and makes the most of few samples. But it can only close
    a cycle with chords, which are then false and sure. So a short run of the general model looks
    for cycles. Its seed is fixed, so that the choice depends on the data alone.
    """
    if target.scatter.freedom < FREEDOM_TO_JUDGE or target.genes < 4:
        return Decomposable(), "The model is decomposable: the data are too few to show a cycle."
    probabilities = _pilot(replace(target, model=General()), guesses, executor).pooled
    if (likely := np.sum(probabilities.data > 0.5)) > DENSE * target.genes:
        return (
            General(),
            f"The model is general: a pilot run found a dense graph, of {likely:,} edges.",
        )
    for probability, least, share in TELLING_LOOPS:
        edges, loops = count_loops(probabilities.multiply(probabilities > probability))
        if loops >= max(least, share * edges):
            return General(), (
                f"The model is general: a pilot run found {counted(loops, 'cycle')} without a "
                f"chord among {edges:,} edges."
            )
    return Decomposable(), "The model is decomposable: a pilot run found hardly any long cycle."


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


def _dominant_sample(residuals: np.ndarray) -> int | None:
    """Find a sample that stands out in most genes, which is all that few samples can show."""
    samples, genes = residuals.shape
    shares = np.mean(residuals**2 / np.sum(residuals**2, axis=0), axis=1)
    return int(shares.argmax()) if genes >= 10 and shares.max() > 0.3 + 1.5 / samples else None


def _count_not_normal(residuals: np.ndarray) -> int:
    scores = residuals / residuals.std(axis=0)
    squares = scores * scores
    skew, excess = np.mean(squares * scores, axis=0), np.mean(squares * squares, axis=0) - 3
    return int(np.sum(len(scores) * (skew**2 / 6 + excess**2 / 24) > NOT_NORMAL))
