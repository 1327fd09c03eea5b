"""How strongly a pair of genes is tied in each group, given the same genes and factors in both.

What only one group's fit allowed for would pass for a difference. So the hidden factors and the
neighbors that either fit finds are allowed for in both.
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
from genewake.inference.partial_correlations import MOST_NEIGHBORS
from genewake.inference.preparation.covariates import basis_of, residuals_on
from genewake.inference.preparation.data import PreparedData
from genewake.inference.scatter import Scatter

STEPS_PER_GENE, LEAST_STEPS = 1_500, 100_000
PAIRS_PER_GENE = 15
#: Below 1/2, so that rivals for one edge are each given the other.
NEIGHBOR = 0.3
FREEDOM_PER_NEIGHBOR, FREEDOM_PER_FACTOR = 5, 3
#: No preparation is exact, so however many samples there are, a z has this error.
LEAST_ERROR = 0.02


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

    `axes` are orthonormal columns that span the loadings, in residual standard deviations.
    """

    values: np.ndarray
    axes: np.ndarray
    degrees_of_freedom: int
    information: float

    @property
    def scatter(self) -> Scatter:
        """The sums of products."""
        return Scatter.of(self.values.T, self.degrees_of_freedom)


class Strengths(NamedTuple):
    """Fisher's z of the pairs' correlations, and its variance; each as groups by pairs."""

    z: np.ndarray
    variances: np.ndarray


def fit_groups(
    groups: Sequence[PreparedData], seed: int, executor: Executor | None
) -> list[GroupFit]:
    """Fit the default model to each group, with a short chain that finds the likely pairs."""
    return run_tasks(partial(_fit, seed=seed), groups, executor=executor, description="Groups")


def _fit(data: PreparedData, seed: int) -> GroupFit:
    steps = max(STEPS_PER_GENE * len(data.genes), LEAST_STEPS)
    found = Latent().estimate(data, Options(chains=1, burn_in=steps // 3, steps=steps, seed=seed))
    weights = np.empty((len(data.genes), 0))
    if found.factors is not None and found.factors.scores.size:
        weights = np.linalg.lstsq(data.values, found.factors.scores, rcond=1e-6)[0]
    lost = len(data.samples) - found.settings["effective_samples"]
    pairs = sparse.csr_array(found.pairs + found.pairs.T)
    return GroupFit(pairs, weights, 1 - lost / data.degrees_of_freedom)


def without_factors(data: PreparedData, own: GroupFit, other: GroupFit) -> Residuals:
    """Take out a group's own factors, and as many of the other's as its samples afford."""
    most = max(data.degrees_of_freedom // FREEDOM_PER_FACTOR, own.weights.shape[1])
    basis = basis_of(data.values @ np.hstack([own.weights, other.weights])[:, :most])
    values = np.ascontiguousarray(residuals_on(basis, data.values).T)
    spreads = np.linalg.norm(values, axis=1, keepdims=True).clip(1e-9)
    axes = np.linalg.qr(data.values.T @ basis / spreads)[0]
    freedom = data.degrees_of_freedom - basis.shape[1]
    return Residuals(values / spreads, axes, freedom, own.information)


def likely_pairs(fits: Sequence[GroupFit]) -> sparse.coo_array:
    """Return the pairs that either fit finds at all likely, with the higher probability."""
    pairs = sparse.triu(fits[0].pairs.maximum(fits[1].pairs), format="coo")
    best = np.argsort(-pairs.data, kind="stable")[: PAIRS_PER_GENE * pairs.shape[0]]
    return sparse.coo_array((pairs.data[best], (pairs.row[best], pairs.col[best])), pairs.shape)


def strengths_of(pairs: sparse.coo_array, groups: Sequence[Residuals]) -> Strengths:
    """Correlate each pair, given the other neighbors of its gene that has fewer.

    Without an edge that is 0, since a gene is independent of all others given its neighbors.
    """
    linked = sparse.csr_array(pairs + pairs.T)
    linked.data[linked.data < NEIGHBOR] = 0
    linked.eliminate_zeros()
    degrees = np.diff(linked.indptr)
    swapped = degrees[pairs.row] > degrees[pairs.col]
    near, far = np.where(swapped, pairs.coords[::-1], pairs.coords)
    freedom = min(group.degrees_of_freedom for group in groups)
    most = min(freedom // FREEDOM_PER_NEIGHBOR + 1, MOST_NEIGHBORS)
    found = np.empty((2, len(groups), pairs.nnz))
    for gene in np.unique(near):
        row = slice(linked.indptr[gene], linked.indptr[gene + 1])
        neighbors = linked.indices[row][np.argsort(-linked.data[row], kind="stable")[:most]]
        own = np.flatnonzero(near == gene)
        inside = np.isin(far[own], neighbors)
        # A neighbor is given all the others, and the remaining partners share one regression.
        for batch in filter(len, [own[~inside], *own[inside, None]]):
            given = neighbors[neighbors != far[batch[0]]]
            for place, group in enumerate(groups):
                found[:, place, batch] = _correlate(group, gene, far[batch], given)
    return Strengths(*found)


def _correlate(
    group: Residuals, gene: int, partners: np.ndarray, given: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return Fisher's z and its variance, which is wider if a few samples make the correlation."""
    rows, regressors = group.values[np.append(gene, partners)], group.values[given]
    products = regressors @ regressors.T + 1e-8 * np.eye(len(given))
    rows = _of_length_one(rows - np.linalg.solve(products, regressors @ rows.T).T @ regressors)
    own, others = rows[0], rows[1:]
    correlations = np.clip(others @ own, -0.99, 0.99)
    influences = own * others - correlations[:, None] * (own**2 + others**2) / 2
    widening = len(own) * np.sum(influences**2, axis=1) / (1 - correlations**2) ** 2
    freedom = max(group.information * (group.degrees_of_freedom - len(given)) - 2, 1)
    # A slight one is much the same in both groups, and so makes no difference between them.
    induced = _induced(group.axes, gene, partners, given)
    errors = LEAST_ERROR**2 + (induced * np.tanh(2 * induced)) ** 2
    return np.arctanh(correlations), np.maximum(widening, 1) / freedom + errors


def _induced(axes: np.ndarray, gene: int, partners: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Return the z that unrelated genes would get from taking the factors out.

    A factor's scores are made of its genes. That matters where a few genes are the factor, as those
    of the Y chromosome are for sex.
    """
    rows = axes[np.append(gene, partners)]
    left = (1 + 1e-9) * np.eye(axes.shape[1]) - axes[given].T @ axes[given]
    weighted = np.linalg.solve(left, rows.T).T
    spreads = np.sqrt((1 - np.sum(weighted * rows, axis=1)).clip(1e-9))
    return np.arctanh(np.clip(weighted[1:] @ rows[0] / spreads[1:] / spreads[0], -0.99, 0.99))


def _of_length_one(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)
