"""What the results of `enrich`, `modules` and `colocalize` have in common."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from genewake.core.network import Network
from genewake.core.record import Record
from genewake.core.results.summary import ROWS_IN_SUMMARY, Result, Summary

CHANCE = "random lists of genes that are as well connected"


class Finding(NamedTuple):
    """What was found, in one line, and how far to trust it, in a few sentences."""

    headline: str
    sentences: list[str]

    @property
    def text(self) -> str:
        """All of it as a paragraph."""
        return " ".join([f"{self.headline}.", *self.sentences])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FindingsBySet(Result):
    """What was found for each of some sets of genes.

    Attributes
    ----------
    table : pandas.DataFrame
    sets : dict
        The number of genes of each set that was tested.
    network : Network
    record : Record
    changes : pandas.Series or None
        By network gene, the log2 fold change that came with your genes.
    """

    table: pd.DataFrame
    sets: dict[str, int]
    network: Network
    record: Record
    changes: pd.Series | None = None

    def finding(self, name: str | None = None) -> Finding:
        """Say what was found for one set, or for all."""
        if name is None and len(self.sets) > 1:
            return self._finding_of_all()
        return self._finding_of(name or next(iter(self.sets)))

    def _finding_of(self, name: str) -> Finding:
        raise NotImplementedError

    def _finding_of_all(self) -> Finding:
        raise NotImplementedError

    def _in_summary(self, table: pd.DataFrame) -> Summary:
        """Return the finding and a few rows, with the set's name only if there are several."""
        each = max(ROWS_IN_SUMMARY // len(self.sets), 1)
        shown = head_of_each_set(table, each).head(ROWS_IN_SUMMARY)
        return Summary(*self.finding(), shown.drop(columns="set") if len(self.sets) == 1 else shown)

    def _with_set(self, table: pd.DataFrame, names: pd.Series) -> pd.Series:
        """Return a name for each row that differs between sets."""
        return names.astype(str) if len(self.sets) == 1 else table["set"] + ": " + names.astype(str)


def edges_among(network: Network, genes: pd.Index | pd.Series) -> pd.DataFrame:
    """Return the network's edges among some genes."""
    return network.among(network.genes.isin(genes)).edges


def head_of_each_set(table: pd.DataFrame, top: int | None) -> pd.DataFrame:
    """Return each set's first rows, or all."""
    return table if top is None else table.groupby("set", sort=False).head(top)
