"""What the results of `enrich`, `modules` and `colocalize` have in common."""

from typing import NamedTuple

import pandas as pd

from genewake.core.network import Network

ROWS_IN_SUMMARY = 10
CHANCE = "random lists of genes that are as well connected"


class Finding(NamedTuple):
    """What was found, in one line, and how far to trust it, in a few sentences."""

    headline: str
    sentences: list[str]

    @property
    def text(self) -> str:
        """All of it as a paragraph."""
        return " ".join([f"{self.headline}.", *self.sentences])


def edges_among(network: Network, genes: pd.Index | pd.Series) -> pd.DataFrame:
    """Return the network's edges among some genes."""
    return network.among(network.genes.isin(genes)).edges


def head_of_each_set(table: pd.DataFrame, top: int | None) -> pd.DataFrame:
    """Return each set's first rows, or all."""
    return table if top is None else table.groupby("set", sort=False).head(top)


def for_summary(table: pd.DataFrame, sets: int) -> pd.DataFrame:
    """Return as many rows as a summary shows, with the set's name only if there are several."""
    shown = head_of_each_set(table, max(ROWS_IN_SUMMARY // sets, 1)).head(ROWS_IN_SUMMARY)
    return shown.drop(columns="set") if sets == 1 else shown


def prefixed(table: pd.DataFrame, column: str, sets: int) -> pd.Series:
    """Return a column as names that differ between sets."""
    names = table[column].astype(str)
    return names if sets == 1 else table["set"] + ": " + names
