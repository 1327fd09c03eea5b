"""The result of testing whether two lists converge in a network."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from genewake.core.network import Network
from genewake.core.record import Record, counted, some_of
from genewake.core.results.findings.finding import CHANCE, Finding, edges_among
from genewake.core.results.summary import ROWS_IN_SUMMARY, GraphTables, Result, Summary
from genewake.core.results.verdict import ALPHA, p_text

BOTH = "both"
_GENES_NAMED = 6


class InBoth(NamedTuple):
    """The number of genes given in both inputs, the number expected by chance, and its test."""

    genes: int
    expected: float
    p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class Colocalization(Result):
    """Whether two inputs lie near each other. Get one from :func:`genewake.colocalize`.

    Genes that were given in both take no part in the test. They are in `table` and `in_both`.

    Attributes
    ----------
    table : pandas.DataFrame
        The shared genes, which are near both inputs: your own first, and then candidates.
        ``given_in`` is ``first``, ``second``, ``both`` or missing. ``first_score`` and
        ``second_score`` are the closeness to each input, from 0 to 1, which its own genes have.
    sides : pandas.DataFrame
        For ``first`` and ``second``: the ``set``, its number of ``genes``, how many of them are
        ``near`` the other input, how many are ``expected`` to be, and the ``p_value`` of this
        side when the other is held.
    in_both : InBoth
        The plain overlap: ``genes``, ``expected`` and ``p_value``.
    network : Network
    record : Record
    """

    table: pd.DataFrame
    sides: pd.DataFrame
    in_both: InBoth
    network: Network
    record: Record

    @property
    def p_value(self) -> float:
        """The larger of the two sides' p-values, which holds if either input is random."""
        return float(self.sides["p_value"].max())

    @property
    def observed(self) -> int:
        """The overlap: the number of genes of either input that are near the other."""
        return int(self.sides["near"].sum())

    @property
    def expected(self) -> float:
        """The mean of that overlap for random lists of like degree."""
        return float(self.sides["expected"].sum())

    @property
    def converges(self) -> bool:
        """Whether `p_value` is at most 0.05."""
        return self.p_value <= ALPHA

    @property
    def subnetwork(self) -> Network:
        """The shared genes, and the edges among them."""
        return self.network.among(self.network.genes.isin(self.table["gene"]))

    def finding(self) -> Finding:
        """Say what was found."""
        names, given = " and ".join(self.sides["set"]), self.table["given_in"]
        both = self.table["gene"][given == BOTH]
        sentences = [
            f"Of the {self.sides['genes'].sum():,} genes that are in just one of the two, "
            f"{self.observed:,} {'lies' if self.observed == 1 else 'lie'} near the other's genes, "
            f"against {self.expected:,.1f} for {CHANCE} ({p_text(self.p_value)})."
        ]
        if not self.converges:
            sentences[0] += (
                " Any two lists have some genes near each other, so do not report these."
            )
        elif len(between := self.table["gene"][given.isna()]):
            sentences.append(
                f"Near both, and in neither: {some_of(between, limit=_GENES_NAMED)}. "
                "These are candidates, and were not tested one by one."
            )
        if len(both):
            sentences.append(
                f"Apart from that, the two have {counted(len(both), 'gene')} in common "
                f"({some_of(both, limit=_GENES_NAMED)}), against {self.in_both.expected:,.1f} by "
                f"chance ({p_text(self.in_both.p_value)}). A gene is always near itself, so those "
                "were left out of the test above."
            )
        if self.converges:
            return Finding(f"{names} converge on the same part of the network", sentences)
        beyond = ", beyond the genes in both" if len(both) else ""
        return Finding(f"No sign that {names} converge in the network{beyond}", sentences)

    def summary(self) -> Summary:
        """Return the finding and, if there is one, the first shared genes."""
        shown = self.table[self.table["given_in"] != BOTH].head(ROWS_IN_SUMMARY * self.converges)
        return Summary(*self.finding(), shown.fillna({"given_in": "neither"}))

    def graph(self, *, top: int | None = None) -> GraphTables:
        """Return the `top` shared genes, and the edges among them."""
        nodes = self.table.iloc[:top].set_index("gene")
        return GraphTables(nodes, edges_among(self.network, nodes.index))
