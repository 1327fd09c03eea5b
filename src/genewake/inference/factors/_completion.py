"""One pass towards the likeliest covariance on a graph."""

import numpy as np

from genewake.core.running.compilation import compiled


@compiled
def regress_in_turn(
    fitted: np.ndarray,
    covariance: np.ndarray,
    starts: np.ndarray,
    neighbors: np.ndarray,
    system: np.ndarray,
) -> None:
    """Give each gene the row of `fitted` that its regression on its neighbors implies.

    The graph is sparse, by rows. `system` is scratch, for the largest degree and one more column.
    """
    for gene in range(len(fitted)):
        first, count = starts[gene], starts[gene + 1] - starts[gene]
        for a in range(count):
            for b in range(count):
                system[a, b] = fitted[neighbors[first + a], neighbors[first + b]]
            system[a, count] = covariance[neighbors[first + a], gene]
        # Gauss and Jordan's elimination, which needs no pivots in a covariance matrix.
        for a in range(count):
            for b in range(count):
                share = system[b, a] / system[a, a] * (a != b)
                for c in range(a, count + 1):
                    system[b, c] -= share * system[a, c]
        for other in range(len(fitted)):
            fitted[gene, other] = 0.0
        for a in range(count):
            weight, near = system[a, count] / system[a, a], neighbors[first + a]
            for other in range(len(fitted)):
                fitted[gene, other] += weight * fitted[near, other]
        fitted[gene, gene] = covariance[gene, gene]
        for other in range(len(fitted)):
            fitted[other, gene] = fitted[gene, other]
