"""What the default model finds in each group, and what both groups' hidden factors leave.

What only one group's fit allowed for would pass for a difference. So the hidden factors that
either fit finds are allowed for in both.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from genewake.core.running.tasks import run_tasks
from genewake.inference.estimator import Options
from genewake.inference.models.latent import Latent
from genewake.inference.preparation.covariates import basis_of, residuals_on
from genewake.inference.preparation.data import PreparedData
from genewake.inference.scatter import Scatter

STEPS_PER_GENE, LEAST_STEPS = 1_500, 100_000
PAIRS_PER_GENE = 15
FREEDOM_PER_FACTOR = 3


class GroupFit(NamedTuple):
    """What the default model finds in one group.

    `weights` are genes by factors, and give the factors' scores in any sample. `information` is
    the share of an independent sample that each is worth.
    """

    pairs: sparse.csr_array
    weights: np.ndarray
    information: float


class Residuals(NamedTuple):
    """One group without the hidden factors: genes of length 1, by samples.

    A gene's leverage, from 0 to 1, is its part in making the factors' scores.
    """

    values: np.ndarray
    leverages: np.ndarray
    degrees_of_freedom: int
    information: float

    @property
    def scatter(self) -> Scatter:
        """The sums of products."""
        return Scatter.of(self.values.T, self.degrees_of_freedom)


def fit_groups(
    groups: Sequence[PreparedData], seed: int, executor: Executor | None
) -> list[GroupFit]:
    """Fit the default model to each group, with a short chain that finds the likely pairs."""
    return run_tasks(partial(_fit, seed=seed), groups, executor=executor, description="Groups")


def _fit(data: PreparedData, seed: int) -> GroupFit:
    steps = max(STEPS_PER_GENE * len(data.genes), LEAST_STEPS)
    found = Latent().estimate(data, Options(chains=1, burn_in=steps // 3, steps=steps, seed=seed))
    weights = np.empty((len(data.genes), 0))
    if found.factors is not None and found.factors.size:
        weights = np.linalg.lstsq(data.values, found.factors, rcond=1e-6)[0]
    lost = len(data.samples) - found.settings["effective_samples"]
    pairs = sparse.csr_array(found.pairs + found.pairs.T)
    return GroupFit(pairs, weights, 1 - lost / data.degrees_of_freedom)


def without_factors(data: PreparedData, own: GroupFit, other: GroupFit) -> Residuals:
    """Take out a group's own factors, and as many of the other's as its samples afford.

    A factor's scores are made of its genes, so to take them out in full would leave those genes
    correlated negatively. As much is left as unrelated genes would have along the loadings.
    """
    most = max(data.degrees_of_freedom // FREEDOM_PER_FACTOR, own.weights.shape[1])
    basis = basis_of(data.values @ np.hstack([own.weights, other.weights])[:, :most])
    values = residuals_on(basis, data.values).T
    spreads = np.linalg.norm(values, axis=1, keepdims=True).clip(1e-9)
    left, _, right = np.linalg.svd(data.values.T @ basis / spreads, full_matrices=False)
    leverages = np.sum(left**2, axis=1).clip(max=1 - 1e-9)
    values = np.sqrt(1 - leverages[:, None]) * values / spreads + left @ right @ basis.T
    freedom = data.degrees_of_freedom - basis.shape[1]
    return Residuals(np.ascontiguousarray(values), leverages, freedom, own.information)


def likely_pairs(fits: Sequence[GroupFit]) -> sparse.coo_array:
    """Return the pairs that either fit finds at all likely, with the higher probability."""
    pairs = sparse.triu(fits[0].pairs.maximum(fits[1].pairs), format="coo")
    best = np.argsort(-pairs.data, kind="stable")[: PAIRS_PER_GENE * pairs.shape[0]]
    return sparse.coo_array((pairs.data[best], (pairs.row[best], pairs.col[best])), pairs.shape)
