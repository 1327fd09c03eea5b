"""A Chebyshev series in C Cᵀ, for a sparse C, times a tile."""

import numpy as np

from genewake.core.running.compilation import compiled
from genewake.propagation._lanes import load, row_product, store
from genewake.propagation.sparse_rows import SparseRows


@compiled
def clenshaw_step(
    by_gene: SparseRows,
    by_feature: SparseRows,
    factors: tuple[float, float, float],
    columns: np.ndarray,
    latest: np.ndarray,
    earlier: np.ndarray,
    between: np.ndarray,
) -> None:
    """Overwrite `earlier` with a C Cᵀ `latest` − b `latest` + c `columns` − `earlier`."""
    starts, indices, values = by_feature
    for feature in range(len(between)):
        store(between, feature, row_product(starts, indices, values, feature, latest))
    starts, indices, values = by_gene
    a, b, c = factors
    for gene in range(len(latest)):
        rest = c * load(columns, gene) - b * load(latest, gene) - load(earlier, gene)
        store(earlier, gene, a * row_product(starts, indices, values, gene, between) + rest)
