"""How tightly lists of genes hang together."""

import math

import numpy as np

from genewake.core.running.compilation import compiled
from genewake.propagation.sparse_rows import SparseRows


@compiled
def add_cohesion(
    features: SparseRows, lists: np.ndarray, sums: np.ndarray, cohesion: np.ndarray
) -> None:
    """Add, for each row of `lists`, the square roots of what each gene shares with the others.

    The root keeps one pair of twins from outweighing many genes that are each linked a little.
    `sums` has a zero for each feature, and is left so.
    """
    starts, indices, values = features
    for row in range(lists.shape[0]):
        for gene in lists[row]:
            for entry in range(starts[gene], starts[gene + 1]):
                sums[indices[entry]] += values[entry]
        for gene in lists[row]:
            shared = 0.0
            for entry in range(starts[gene], starts[gene + 1]):
                shared += values[entry] * (sums[indices[entry]] - values[entry])
            cohesion[row] += math.sqrt(max(shared, 0.0))
        for gene in lists[row]:
            for entry in range(starts[gene], starts[gene + 1]):
                sums[indices[entry]] = 0.0
