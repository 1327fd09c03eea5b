"""Choosing the model and the prior from the data."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import sparse

from genewake.core.record import counted
from genewake.inference.estimator import Estimate, Estimator, Options
from genewake.inference.forests import cheapest_forest
from genewake.inference.mcmc.proposals import correlated_pairs
from genewake.inference.mcmc.target import Target
from genewake.inference.models.dependence import factor_inflation, variance_inflation
from genewake.inference.models.graphical import Decomposable, General, scatter_of
from genewake.inference.models.pilots import FREEDOM_TO_JUDGE, distorting_genes, pilot, without
from genewake.inference.models.ridge import Ridge
from genewake.inference.preparation.data import PreparedData
from genewake.inference.priors.laws import Adaptive, Random

# The Jarque–Bera statistic at the 1% level, and how many genes must pass it.
NOT_NORMAL = 9.21
SHARE_NOT_NORMAL = 0.2
LEAST_NOT_NORMAL = 3
# The mean correlation of a gene with its normal scores, above which ranks lose more than they mend.
NEARLY_NORMAL = 0.93
# Sparse Gaussian graphs were seen to inflate the variance by up to 1.3.
CLEAR_INFLATION = 2.0
# Tempering allows for much of what factors do, and for nearly all that replicates do.
INFLATION_LEFT = 1.5
GENES_TO_JUDGE_INFLATION = 30
LEAST_EFFECTIVE_FREEDOM = 30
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
GENES_TO_CHOOSE_RIDGE = 200
_WHY_RIDGE = (
    "The model is ridge: hidden factors make most genes correlate, and a pilot run found no sparse "
    "graph that explains it. Genes that share a factor are all linked."
)


@dataclass(frozen=True)
class Auto(Estimator):
    """Chooses the model, the transform and the number of effective samples from the data."""

    adapts: ClassVar = True

    def estimate(self, data: PreparedData, options: Options) -> Estimate:
        """Estimate by the model that suits the data."""
        reasons = _reasons_for_ranks(data) if data.rank_normal is None else []
        seen, samples = data.ranked() if reasons else data, len(data.samples)
        effective, tempered, factors = options.effective_samples, False, False
        if (
            effective is None
            and len(data.genes) >= GENES_TO_JUDGE_INFLATION
            and data.degrees_of_freedom > LEAST_EFFECTIVE_FREEDOM
        ):
            inflation = variance_inflation(seen.scatter, seen.values)
            if tempered := inflation > CLEAR_INFLATION:
                left = max(round(data.degrees_of_freedom / inflation), LEAST_EFFECTIVE_FREEDOM)
                effective = left + samples - data.degrees_of_freedom
                reasons.append(
                    f"The {samples:,} samples count as {effective:,}, since unlinked genes "
                    f"correlate with {inflation:.1f} times the variance of independent samples, "
                    "as replicates or hidden factors would make them."
                )
            bar = INFLATION_LEFT if tempered else CLEAR_INFLATION
            factors = factor_inflation(scatter_of(seen, effective)) > bar
        scatter = scatter_of(seen, effective)
        target = Target(scatter, General(), Adaptive(), data.is_regulator, data.known)
        redundant = distorting_genes(target)
        trial = (
            without(target, redundant) if redundant.any() else (target, correlated_pairs(target))
        )
        factors &= isinstance(options.prior, Random | None)
        model, reason = choose_model(*trial, factors, tempered, options.executor)
        if isinstance(model, Ridge):
            seen, effective, reasons = data, None, []
            ranked = data.ranked() if data.rank_normal is None else data
            if _mean_correlation(data.values, ranked.values) < NEARLY_NORMAL:
                seen, reasons = ranked, ["Ranks were used, since the genes are far from normal."]
        found = model.estimate(seen, replace(options, effective_samples=effective))
        settings = {**found.settings, "rank_normal": bool(seen.rank_normal)}
        return replace(found, choice=[reason, *reasons, *found.choice[1:]], settings=settings)


def choose_model(
    target: Target,
    guesses: sparse.csr_array,
    factors: bool,
    tempered: bool,
    executor: Executor | None,
) -> tuple[Estimator, str]:
    """Return the model that suits the data, and the reason.

    The decomposable likelihood is exact, and makes the most of few samples. But it can only close
    a cycle with chords, which are then false and sure. So a short run of the general model looks
    for cycles, and shows whether any sparse graph fits. Its seed is fixed, so that the choice
    depends on the data alone.
    """
    if target.scatter.degrees_of_freedom < FREEDOM_TO_JUDGE or target.genes < 4:
        return Decomposable(), "The model is decomposable: the data are too few to show a cycle."
    if _is_forest_of_hubs(target, guesses, executor):
        return Decomposable(), "The model is decomposable: a pilot run found hubs, and few cycles."
    general = replace(target, model=General())
    may_crowd = factors and target.genes >= GENES_TO_CHOOSE_RIDGE
    if may_crowd and tempered and target.genes > 2 * GENES_TO_SEE_A_CROWD:
        left_out = ~np.isin(np.arange(target.genes), target.scatter.spaced(GENES_TO_SEE_A_CROWD))
        if _is_crowded(pilot(*without(general, left_out), executor).pooled, tempered):
            return Ridge(), _WHY_RIDGE
    probabilities = pilot(general, guesses, executor).pooled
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
    likely = pilot(replace(target, model=Decomposable()), guesses, executor).pooled > 0.5
    is_hub = likely.sum(axis=0) + likely.sum(axis=1) >= LARGE_HUB
    at_hubs = np.sum(np.logical_or(*is_hub[np.array(likely.nonzero())]))
    closing = likely.nnz - cheapest_forest(likely).nnz
    return at_hubs > SHARE_AT_HUBS * likely.nnz and closing < SHARE_CLOSING * likely.nnz


def count_loops(weights: sparse.csr_array) -> tuple[int, int]:
    """Count the edges, and those outside the heaviest forest that lie in no triangle."""
    upper = (weights != 0).astype(float)
    closing = upper - (cheapest_forest(-weights) != 0)
    linked = (upper + upper.T).tocsr()
    first, second = closing.nonzero()
    shared = linked[first].multiply(linked[second]).sum(axis=1)
    return upper.nnz, int(np.sum(shared == 0))


def _reasons_for_ranks(data: PreparedData) -> list[str]:
    genes = data.values.shape[1]
    odd = _count_not_normal(data.values) if data.degrees_of_freedom >= FREEDOM_TO_JUDGE else 0
    if odd >= max(LEAST_NOT_NORMAL, SHARE_NOT_NORMAL * genes):
        return [f"Ranks were used, since {odd / genes:.0%} of the genes are not normal."]
    if (odd_one := _dominant_sample(data.values)) is not None:
        return [
            f"Ranks were used, since sample number {odd_one + 1} holds much of every gene's "
            "variance. If it is faulty, remove it."
        ]
    return []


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


def _mean_correlation(first: np.ndarray, second: np.ndarray) -> float:
    lengths = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    return float(np.mean(np.einsum("ij,ij->j", first, second) / lengths))
