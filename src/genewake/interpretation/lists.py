"""A set of labels as the tests see it, and the random lists that it is compared with."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from genewake.core.candidates import names_genes
from genewake.core.errors import InputError
from genewake.core.labels import MatchedLabels
from genewake.core.record import Note, Record, counted
from genewake.propagation.nulls.draws import draw
from genewake.propagation.nulls.strata import Strata, given_strata
from genewake.ranking.default.verdict import highest_genes
from genewake.ranking.nulls import null_strata
from genewake.ranking.prepared import PreparedNetwork
from genewake.stats.tails import PermutationTails

FEWEST_GENES = 3


class Sums(NamedTuple):
    """For each row of weights, how far their sum over the labels exceeds that over random ones."""

    z_scores: np.ndarray
    p_values: np.ndarray


@dataclass(frozen=True, eq=False)
class GeneList:
    """One set of labels, and its null: the same labels, permuted among genes of like degree.

    Attributes
    ----------
    name : str
    values : numpy.ndarray
        Each gene's label, and 0 outside the background.
    genes : numpy.ndarray
        The positions of the genes that were given, or of those with the highest values.
    strata : Strata
    seed : int
    """

    name: str
    values: np.ndarray
    genes: np.ndarray
    strata: Strata
    seed: int

    @cached_property
    def chances(self) -> np.ndarray:
        """Each gene's probability of being among the `genes` of a random list."""
        return np.where(
            self.strata.labeled, (self._counts / self.strata.sizes)[self.strata.codes], 0
        )

    def random_lists(self, numbers: slice) -> np.ndarray:
        """Draw a row like `genes` for each of the `numbers`."""
        return np.sort(draw(self.strata, self._counts, numbers, self.seed).astype(np.intp), axis=1)

    def test(self, rows: np.ndarray) -> Sums:
        """Test the sum of each row's weights times the labels."""
        masks, sizes = self._masks, self.strata.sizes
        centered = self.values - masks @ (self.values @ masks / sizes)
        variances = centered**2 @ masks / np.maximum(sizes - 1, 1)
        squares = rows**2 @ (masks @ variances)
        spread = squares - (rows @ masks) ** 2 @ (variances / sizes)
        # The subtraction cancels where no permutation can change the sum.
        spread[spread <= 1e-12 * squares] = np.inf
        return Sums(rows @ centered / np.sqrt(spread), self._tails(rows)[:, 0])

    def without(self, genes: np.ndarray) -> "GeneList":
        """Return this one's genes as a plain list, with some taken out of the background."""
        codes = self.strata.codes.copy()
        codes[genes] = -1
        kept = np.setdiff1d(self.genes, genes)
        values = np.bincount(kept, minlength=len(codes)).astype(float)
        return GeneList(self.name, values, kept, given_strata(codes >= 0, codes), self.seed)

    @cached_property
    def _counts(self) -> np.ndarray:
        return np.bincount(self.strata.codes[self.genes], minlength=self.strata.count)

    @cached_property
    def _masks(self) -> sparse.csr_array:
        return sparse.csr_array(self.strata.masks(), dtype=float)

    @cached_property
    def _tails(self) -> PermutationTails:
        return PermutationTails(self.values[:, None], self.strata.codes, seed=self.seed)


class GeneLists(NamedTuple):
    """The sets of some labels that can be tested, and the notes on taking them."""

    labels: MatchedLabels
    tested: list[GeneList]
    notes: tuple[Note, ...]

    def required(self, count: int = 1) -> "GeneLists":
        """Refuse to go on with fewer sets."""
        if len(self.tested) < count:
            accounts = " ".join(map(str, (*self.labels.notes, *self.notes)))
            msg = (
                f"The list is too short to test: that takes {FEWEST_GENES} genes of the network. "
                f"{accounts} Give more genes; for a table of results, raise `fdr`."
            )
            raise InputError(msg)
        return self

    def record(self, prepared: PreparedNetwork, notes: Iterable[Note], **settings: int) -> Record:
        """Return the record of a test of these sets, with further `notes` and `settings`."""
        every = (*prepared.network.notes, *self.labels.notes, *self.notes, *notes)
        return Record({"null": "degree", **settings}, self.tested[0].seed, every)


def gene_lists(prepared: PreparedNetwork, labels: MatchedLabels, seed: int) -> GeneLists:
    """Take the sets apart, and pair each with its null."""
    strata = null_strata(prepared, labels.backgrounds, "degree")
    lists, notes, short = [], [], []
    for position, is_list in enumerate(names_genes(labels)):
        name, column = str(labels.sets[position]), labels.column(position)
        genes = np.flatnonzero(column > 0) if is_list else highest_genes(column)
        if len(genes) < FEWEST_GENES:
            short.append(f"{name} ({len(genes)})")
            continue
        if not is_list:
            message = f"Took as your genes the {len(genes):,} with the highest values in {name}"
            notes.append(Note(message, tuple(labels.genes[genes])))
        own = strata[labels.background_of[position]]
        lists.append(GeneList(name, np.nan_to_num(column), genes, own, seed))
    if short:
        message = (
            f"Left untested {counted(len(short), 'set')} with fewer than {FEWEST_GENES} genes in "
            "the network and the background"
        )
        notes.append(Note(message, tuple(short)))
    return GeneLists(labels, lists, tuple(notes))
