"""The scores by name, and the scorer that a name stands for on a given network."""

from typing import TypeAlias

import numpy as np
import pandas as pd

from genewake.core.candidates import as_binary
from genewake.core.errors import choose
from genewake.core.labels import MatchedLabels
from genewake.propagation.kernels import SharedNeighbors
from genewake.ranking.default.kinship import Kinship
from genewake.ranking.loci import one_gene_a_locus
from genewake.ranking.posterior import OverPosterior
from genewake.ranking.published import PUBLISHED, Z
from genewake.ranking.scorer import Scorer, Setup

AUTO = "auto"
MethodLike: TypeAlias = str | type[Scorer]


class DefaultScore(Kinship):
    """Kinship, with each locus counted once and the contributors in the table."""

    kernel_on_graphs = SharedNeighbors(probes=16)
    lists_contributors = True

    def counted(self, labels: MatchedLabels) -> MatchedLabels:
        return one_gene_a_locus(as_binary(labels))

    def verdict(self, labels: MatchedLabels) -> pd.DataFrame | None:
        return self.assess(labels, np.zeros(labels.values.shape, bool)).sets


METHODS: dict[str, type[Scorer]] = {AUTO: DefaultScore, Kinship.name: DefaultScore, **PUBLISHED}


def method_name(method: MethodLike) -> str:
    """Return a method's name as `METHODS` spells it, or that of the user's own scorer."""
    if isinstance(method, type) and issubclass(method, Scorer):
        return method.name
    return choose("method", method, METHODS)


def scorer_for(method: MethodLike, setup: Setup) -> Scorer:
    """Set a method on the networks of `setup`."""
    name = method_name(method)
    chosen = METHODS[name] if isinstance(method, str) else method
    if name == AUTO and not isinstance(setup.prepared.named_kernel, SharedNeighbors | None):
        chosen = Z
    posterior = setup.prepared.posterior
    return chosen(setup) if posterior is None else OverPosterior(setup, posterior, chosen)
