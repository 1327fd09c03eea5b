"""The null moments of a kernel, labeled by gene."""

import numpy as np
import pandas as pd

from genewake.core.record import counted
from genewake.core.running.memory import require_memory
from genewake.propagation.nulls.moments import Moments
from genewake.propagation.nulls.strata import Strata
from genewake.propagation.operators import Operator


def reference_table(moments: Moments, genes: pd.Index) -> pd.DataFrame:
    """Label both references."""
    sums, spreads = moments.references()
    with np.errstate(divide="ignore"):
        columns = {"mean_reference": sums, "variance_reference": np.log10(spreads)}
    return pd.DataFrame(columns, genes.rename("gene"))


def score_covariance(
    operator: Operator, genes: np.ndarray, strata: Strata, label_variances: np.ndarray
) -> np.ndarray:
    """Return the null covariance of some genes' raw scores, given var(y) in each stratum."""
    require_memory(
        8 * len(genes) * (3 * operator.size + len(genes)),
        job=f"The covariance of {counted(len(genes), 'gene')}",
        way_out="Choose fewer.",
    )
    rows = operator.reaching([strata.labeled]).rows(genes)
    rows[:, ~strata.labeled] = 0.0
    for members, variance in zip(strata.masks().T, label_variances, strict=True):
        part = rows[:, members]
        rows[:, members] = (part - part.mean(axis=1, keepdims=True)) * np.sqrt(variance)
    return rows @ rows.T
