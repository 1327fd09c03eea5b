"""The scores by name, and the scorer that a name stands for on a given network."""

from typing import TypeAlias

from genewake.core.errors import choose
from genewake.propagation.kernels import SharedNeighbors
from genewake.ranking.default.kinship import Kinship
from genewake.ranking.posterior import OverPosterior
from genewake.ranking.published import PUBLISHED, Z
from genewake.ranking.scorer import Scorer, Setup

AUTO = "auto"
MethodLike: TypeAlias = str | type[Scorer]


METHODS: dict[str, type[Scorer]] = {AUTO: Kinship, Kinship.name: Kinship, **PUBLISHED}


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
