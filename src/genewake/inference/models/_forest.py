"""A spanning forest, which tells whether two genes are connected."""

import numpy as np

from genewake.inference._struct import Struct

NO_PARENT = -1


class Forest(Struct):
    """Trees as pointers to parents. Each operation walks to a root, and visits nothing else."""

    parent: np.ndarray

    def __init__(self, size: int) -> None:
        self.parent = np.full(size, NO_PARENT, np.int32)

    def root_of(self, gene: int) -> int:
        while self.parent[gene] != NO_PARENT:
            gene = self.parent[gene]
        return gene

    def connected(self, i: int, j: int) -> bool:
        return self.root_of(i) == self.root_of(j)

    def join(self, i: int, j: int) -> None:
        """Link two trees. The gene that is nearer its root hangs its tree from the other gene."""
        above_i, above_j = i, j
        while self.parent[above_i] != NO_PARENT and self.parent[above_j] != NO_PARENT:
            above_i, above_j = self.parent[above_i], self.parent[above_j]
        gene, parent = (i, j) if self.parent[above_i] == NO_PARENT else (j, i)
        while gene != NO_PARENT:
            above = self.parent[gene]
            self.parent[gene] = parent
            gene, parent = above, gene

    def cut(self, i: int, j: int) -> bool:
        """Take an edge out, and say whether it was in the forest."""
        child, parent = (i, j) if self.parent[i] == j else (j, i)
        if self.parent[child] != parent:
            return False
        self.parent[child] = NO_PARENT
        return True
