"""An undirected, weighted network of genes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.record import Note, counted


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An undirected network with positive weights and no self-loops.

    Get one from :func:`genewake.read_network` or :func:`genewake.as_network`.

    Attributes
    ----------
    genes : pandas.Index
        The genes' names, as text and sorted, so that no result depends on the order of a file.
    adjacency : scipy.sparse.csr_array
        The symmetric matrix of weights, in the order of `genes`, with sorted indices.
    aliases : pandas.Series or None
        The gene that each other identifier in the index stands for.
    notes : tuple of Note
        What was read, merged and dropped.
    from_string : bool
        Whether the weights are STRING's scores, so that a threshold of 700 means 0.7.
    """

    genes: pd.Index
    adjacency: sparse.csr_array
    aliases: pd.Series | None = None
    notes: tuple[Note, ...] = ()
    from_string: bool = False

    @property
    def edges(self) -> pd.DataFrame:
        """Each edge once: ``source``, ``target`` and ``weight``."""
        upper = sparse.triu(self.adjacency, format="coo")
        return pd.DataFrame(
            {"source": self.genes[upper.row], "target": self.genes[upper.col], "weight": upper.data}
        )

    @property
    def degrees(self) -> pd.Series:
        """Each gene's number of neighbors."""
        return pd.Series(np.diff(self.adjacency.indptr), index=self.genes, name="degree")

    def __repr__(self) -> str:
        edges = counted(self.adjacency.nnz // 2, "edge")
        return f"Network of {counted(len(self.genes), 'gene')} and {edges}"
