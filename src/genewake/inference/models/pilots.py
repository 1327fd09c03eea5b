"""A short run that settles τ before the chains start, where copies of genes would distort it."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np
from scipy import sparse

from genewake.inference.mcmc.chain import TRACED
from genewake.inference.mcmc.proposals import correlated_pairs
from genewake.inference.mcmc.run import begin, finish
from genewake.inference.mcmc.schedule import RunLengths
from genewake.inference.mcmc.target import Target
from genewake.inference.models.redundancy import redundant_genes
from genewake.inference.priors.laws import Adaptive

# With fewer degrees of freedom, chance alone would make genes seem redundant.
FREEDOM_TO_JUDGE = 19
# Among more genes than this, a few copies no longer move τ.
GENES_TO_SEARCH = 5_000


def without(target: Target, genes: np.ndarray) -> tuple[Target, sparse.csr_array]:
    """Return the target without the marked genes, and guesses for it."""
    rest = target.scatter.among(~genes)
    target = replace(target, scatter=rest, is_regulator=np.ones(rest.genes, bool))
    return target, correlated_pairs(target)


def learned_tau(target: Target, guesses: sparse.csr_array, executor: Executor | None) -> float:
    """Return the median τ of two short chains, with a fixed seed."""
    plain = replace(target, prior=Adaptive(), known=target.known[:0])
    steps = max(1_000 * target.genes, min(10_000 * target.genes, 500_000))
    lengths = RunLengths(chains=2, burn_in=steps, steps=steps, open_ended=False, seed=0)
    start = begin(plain, lengths, guesses)
    traces = finish(
        plain, lengths, start, executor=executor, description="A pilot run"
    ).totals.traces
    return float(f"{np.median(traces[..., TRACED.index('tau')]):.3g}")


def distorting_genes(target: Target) -> np.ndarray:
    """Mark the redundant genes, if they are the exception and yet can outweigh the others.

    The evidence for the edge to a gene's copy grows without bound as τ falls, and all edges share
    τ. So a few redundant genes would take it to its floor, where the other edges are lost.
    """
    genes, degrees_of_freedom = target.genes, target.scatter.degrees_of_freedom
    none = np.zeros(genes, bool)
    if (
        target.model.tau is not None
        or degrees_of_freedom < FREEDOM_TO_JUDGE
        or genes > GENES_TO_SEARCH
    ):
        return none
    redundant = redundant_genes(target.scatter)
    count = redundant.sum()
    is_exception = count <= max(3, genes / 4) and genes - count >= 3
    return redundant if is_exception and count * degrees_of_freedom >= genes / 2 else none
