"""The posterior that is to be sampled."""

from dataclasses import dataclass

import numpy as np

from genewake.inference.models import Model
from genewake.inference.priors import Prior
from genewake.inference.scatter import Scatter


@dataclass(frozen=True)
class Target:
    """The data, the model, the prior, and what is known about pairs.

    Attributes
    ----------
    is_regulator : numpy.ndarray
        By gene. An edge needs a regulator at one end at least; by default every gene is one.
    known : numpy.ndarray
        The sorted keys of the known network's pairs.
    """

    scatter: Scatter
    model: Model
    prior: Prior
    is_regulator: np.ndarray
    known: np.ndarray

    @property
    def genes(self) -> int:
        """The number of genes."""
        return self.scatter.genes

    @property
    def pairs(self) -> int:
        """The number of pairs that may be edges."""
        others = self.genes - int(self.is_regulator.sum())
        return (self.genes * (self.genes - 1) - others * (others - 1)) // 2


def keys_of(first: np.ndarray, second: np.ndarray, genes: int) -> np.ndarray:
    """Return a key for each unordered pair; ``divmod(key, genes)`` gives its genes in order."""
    return np.minimum(first, second).astype(np.int64) * genes + np.maximum(first, second)
