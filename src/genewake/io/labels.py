"""Labels from files and from Python objects."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.labels import Labels
from genewake.io.cells import encode_identifiers, identifiers


def as_labels(labels: Any) -> Labels:
    """Convert a list of genes, a dict of lists, or a Series or DataFrame by gene."""
    if isinstance(labels, Labels):
        return labels
    if isinstance(labels, pd.Series):
        labels = labels.to_frame("labels" if labels.name is None else labels.name)
    if isinstance(labels, pd.DataFrame):
        values = labels.to_numpy(dtype=float, na_value=np.nan)
        return Labels(
            pd.Index(identifiers(labels.index)),
            pd.Index(identifiers(labels.columns)),
            sparse.csc_array(np.nan_to_num(values)),
            ~np.isnan(values),
        )
    sets: Mapping[Any, Iterable[Any]] = labels if isinstance(labels, Mapping) else {"genes": labels}
    members = [list(genes) for genes in sets.values()]
    rows, genes = encode_identifiers(itertools.chain.from_iterable(members))
    columns = np.repeat(np.arange(len(members)), [len(genes) for genes in members])
    values = sparse.csc_array((np.ones(len(rows)), (rows, columns)), (len(genes), len(members)))
    values.data[:] = 1
    return Labels(pd.Index(genes), pd.Index(identifiers(list(sets))), values)
