"""Null models. Each is a partition of the background, and permutes labels within its strata."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from genewake.propagation.sparse_rows import entries

UNLABELED = -1
DEGREE_STRATUM_SIZE = 100
FEWEST_HUBS = 6


@dataclass(frozen=True, eq=False)
class Strata:
    """The stratum of each gene, numbered from 0 with none empty, or `UNLABELED`."""

    codes: np.ndarray

    @property
    def count(self) -> int:
        """The number of strata."""
        return int(self.codes.max()) + 1

    @property
    def labeled(self) -> np.ndarray:
        """The background, as a mask."""
        return self.codes != UNLABELED

    @property
    def sizes(self) -> np.ndarray:
        """The number of genes in each stratum."""
        return np.bincount(self.codes[self.labeled])

    def masks(self) -> np.ndarray:
        """Return the members as genes by strata."""
        return self.codes[:, None] == np.arange(self.count)

    def members(self) -> np.ndarray:
        """Return the labeled genes, stratum after stratum."""
        labeled = np.flatnonzero(self.labeled).astype(np.uint32)
        return labeled[np.argsort(self.codes[labeled], kind="stable")]

    def permuted(self, labels: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return, as genes by `count`, permutations of one set's `labels` within the strata."""
        draws = np.zeros((count, len(labels)))
        for members in np.split(self.members(), np.cumsum(self.sizes)[:-1]):
            draws[:, members] = rng.permuted(np.tile(labels[members], (count, 1)), axis=1)
        return draws.T

    def totals(self, values: sparse.csc_array, data: np.ndarray) -> np.ndarray:
        """Sum `data`, which has a number for each entry of `values`, by stratum and column."""
        genes, columns = entries(values)
        cells = self.codes[genes].astype(np.int64) * values.shape[1] + columns
        shape = (self.count, values.shape[1])
        return np.bincount(cells, data, shape[0] * shape[1]).reshape(shape)


def uniform_strata(background: np.ndarray) -> Strata:
    """Put the whole background in one stratum."""
    return Strata(np.where(background, 0, UNLABELED).astype(np.int32))


def given_strata(background: np.ndarray, codes: np.ndarray) -> Strata:
    """Split the background by each gene's code."""
    renumbered = np.full(len(background), UNLABELED, np.int32)
    renumbered[background] = np.unique(codes[background], return_inverse=True)[1]
    return Strata(renumbered)


def degree_strata(background: np.ndarray, degrees: np.ndarray) -> Strata:
    """Split the background by number of neighbors, keeping equal degrees together.

    From the hubs down, degrees are pooled until a stratum has `DEGREE_STRATUM_SIZE` genes, or a
    tenth of the background (and 5 at least) if that is less. A remainder joins the last stratum.
    """
    least = np.clip(np.count_nonzero(background) // 10, 5, DEGREE_STRATUM_SIZE)
    counts = np.bincount(degrees[background], minlength=degrees.max() + 1)
    stratum_of_degree = np.zeros(len(counts), int)
    stratum = filled = 0
    for degree in np.flatnonzero(counts)[::-1]:
        stratum_of_degree[degree] = stratum
        filled += counts[degree]
        if filled >= least:
            stratum, filled = stratum + 1, 0
    return given_strata(background, np.minimum(stratum_of_degree, max(stratum - 1, 0))[degrees])


def with_hubs_apart(strata: Strata, degrees: np.ndarray) -> Strata:
    """Halve the first of the `degree_strata`, and its upper half again, down to `FEWEST_HUBS`.

    Its degrees differ severalfold, so a list that favors hubs would seem to hang together.
    """
    codes, hubs = strata.codes.copy(), np.flatnonzero(strata.codes == 0)
    while len(hubs := hubs[degrees[hubs] > np.median(degrees[hubs])]) >= FEWEST_HUBS:
        codes[hubs] = codes.max() + 1
    return given_strata(strata.labeled, codes)
