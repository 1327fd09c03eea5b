"""A polynomial in C Cᵀ, for a sparse C, times some columns."""

from typing import NamedTuple

import numpy as np

from genewake.core.running.compilation import compiled
from genewake.propagation._lanes import load, row_product, store, zero_row
from genewake.propagation.sparse_rows import SparseRows


class Series(NamedTuple):
    """Newton's form c₀ + (X − x₀) (c₁ + (X − x₁) (...)), at the `nodes` x, of X = `stretch` L Rᵀ.

    L is `by_gene` and Rᵀ is `by_feature`, in either precision. Each of the last features adds its
    own term of L Rᵀ once more, times its entry of `extra`.
    """

    by_gene: SparseRows
    by_feature: SparseRows
    stretch: float
    nodes: np.ndarray
    coefficients: np.ndarray
    extra: np.ndarray


@compiled
def add_series(
    series: Series,
    diagonal: np.ndarray,
    scales: np.ndarray,
    columns: np.ndarray,
    first: int,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add diag(`scales`) (series − diag(`diagonal`)) `columns` to `out`.

    It takes one tile of columns, from `first` on. `work` is a tile with two rows for each gene, and
    one for each feature and each extra term.
    """
    by_gene, by_feature, stretch, nodes, coefficients, extra = series
    size, features, top = len(columns), len(by_feature.starts) - 1, len(coefficients) - 1
    tile, latest, between = work[:size], work[size : 2 * size], work[2 * size :]
    start, count = np.uint64(first), np.uint64(min(columns.shape[1] - first, work.shape[1]))
    for gene in range(size):
        store(tile, gene, zero_row(tile))
        for lane in range(count):
            tile[gene, lane] = columns[gene, start + lane]

    source, scale = tile, coefficients[top]
    for order in range(top - 1, -1, -1):
        for feature in range(features):
            store(between, feature, scale * stretch * row_product(by_feature, feature, source))
        # Rᵀ `columns` is at hand in the first step, and waits for the last behind the features.
        for term in range(len(extra)):
            own, kept = features - len(extra) + term, features + term
            if order == top - 1:
                store(between, kept, extra[term] / (scale * stretch) * load(between, own))
            if order == 0:
                store(between, own, load(between, own) + load(between, kept))
        coefficient, shift = coefficients[order], scale * nodes[order]
        for gene in range(size):
            rest = coefficient * load(tile, gene) - shift * load(source, gene)
            store(latest, gene, row_product(by_gene, gene, between) + rest)
        source, scale = latest, 1.0

    for gene in range(size):
        own_label, factor = diagonal[gene], scales[gene]
        for lane in range(count):
            out[gene, start + lane] += factor * (latest[gene, lane] - own_label * tile[gene, lane])
