"""What every estimator is given."""

import functools
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genewake.inference.scatter import Scatter, rank_normal_scores, regress_out


@dataclass(frozen=True, kw_only=True)
class PreparedData:
    """Expression less its means and covariates, and what is known about the pairs of genes.

    Attributes
    ----------
    genes, samples : pandas.Index
        The genes are sorted.
    values : numpy.ndarray
        Samples by genes: finite, centered, and in any unit.
    unadjusted : numpy.ndarray
        The same before the covariates were taken out. A checkpoint knows its data by these, whose
        last digits do not depend on the machine.
    design : numpy.ndarray
        Samples by columns of covariates.
    degrees_of_freedom : int
        The samples, less one for the mean and one for each dimension of `design`.
    rank_normal : bool or None
        Whether the values are normal scores of ranks; None if they are not, but may become so.
    is_regulator : numpy.ndarray
        By gene. An edge needs a regulator at one end at least; by default every gene is one.
    known : numpy.ndarray
        The sorted keys of the known network's pairs.
    """

    genes: pd.Index
    samples: pd.Index
    values: np.ndarray
    unadjusted: np.ndarray
    design: np.ndarray
    degrees_of_freedom: int
    rank_normal: bool | None
    is_regulator: np.ndarray
    known: np.ndarray

    @functools.cached_property
    def scatter(self) -> Scatter:
        """The sums of products of the standardized genes."""
        return Scatter.of(self.values, self.degrees_of_freedom)

    def ranked(self) -> "PreparedData":
        """Return the data with the normal scores of each gene's ranks."""
        scores = regress_out(rank_normal_scores(self.values), self.design)[0]
        return replace(self, values=scores, rank_normal=True)


def keys_of(first: np.ndarray, second: np.ndarray, genes: int) -> np.ndarray:
    """Return a key for each unordered pair; ``divmod(key, genes)`` gives its genes in order."""
    return np.minimum(first, second).astype(np.int64) * genes + np.maximum(first, second)


def count_pairs(is_regulator: np.ndarray) -> int:
    """Count the pairs that have a regulator at an end."""
    genes, others = len(is_regulator), int((~is_regulator).sum())
    return (genes * (genes - 1) - others * (others - 1)) // 2
