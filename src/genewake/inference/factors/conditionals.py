"""The precision matrix, the factors' scores and their loadings, each given the other two."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse, special

from genewake.inference.factors.components import Components

if TYPE_CHECKING:
    from genewake.inference.models._separated import SeparatedLikelihood


def precision_root(
    model: "SeparatedLikelihood", rng: np.random.Generator | None = None
) -> sparse.csr_array:
    """Return B, for which BᵀB is the genes' precision matrix: its center, or with `rng` a draw.

    Each row is a gene's regression on its earlier neighbors, over its residual spread. That is
    exact for a decomposable graph, and otherwise an incomplete Cholesky factor.
    """
    from genewake.inference.models._separated import regress_genes

    genes, entries = model.graph.size, model.graph.size + model.graph.count
    starts, columns = np.zeros(genes + 1, np.int32), np.zeros(entries, np.int32)
    weights, residuals = np.zeros(entries), np.empty(genes)
    noise = np.zeros(entries) if rng is None else rng.standard_normal(entries)
    regress_genes(model, starts, columns, weights, noise, residuals)
    counts, used = np.diff(starts), starts[-1]
    freedom: float | np.ndarray = model.degrees_of_freedom + model.tau
    if rng is not None:
        freedom = rng.chisquare(model.delta + model.degrees_of_freedom + counts - 1)
    weights = weights[:used] * np.repeat(np.sqrt(freedom / residuals), counts) + noise[:used]
    return sparse.csr_array((weights, columns[:used], starts), (genes, genes))


def scores_given(
    components: Components, loadings: np.ndarray, precision: sparse.csc_array
) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores' means by axis, and R, for which RᵀR is the covariance of each row."""
    weights = precision @ loadings
    spread = np.linalg.inv(np.linalg.cholesky(np.eye(loadings.shape[1]) + loadings.T @ weights))
    return components.values.T @ (weights @ spread.T @ spread), spread


def loadings_given(
    components: Components,
    scores: np.ndarray,
    loadings: np.ndarray,
    precision: sparse.csc_array,
    prior: tuple[np.ndarray, np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """Return the loadings' means after one pass.

    `prior` has each factor's share of genes, and its variance there. With the means come, by
    factor, the genes touched, their squared loadings, and the Occam factor.
    """
    from genewake.inference.factors._loadings import update_loadings

    loadings, overlaps = loadings.copy(), scores.T @ scores
    sums = np.zeros((4, len(overlaps)))
    update_loadings(
        loadings,
        components.along(scores) - loadings @ overlaps,
        overlaps,
        (precision.indptr, precision.indices, precision.data),
        (special.logit(prior[0]), prior[1]),
        sums,
    )
    return loadings, sums[:3]
