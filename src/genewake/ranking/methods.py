"""The scores by name, and the scorer that a name stands for on a given network."""

from typing import TypeAlias

from genewake.core.errors import choose
from genewake.propagation.kernels import Kernel, RegularizedLaplacian
from genewake.ranking.posterior import OverPosterior
from genewake.ranking.published import PUBLISHED, Z
from genewake.ranking.scorer import Scorer, Setup

AUTO = "auto"
MethodLike: TypeAlias = str | type[Scorer]


class _WideZ(Z):
    @property
    def kernel(self) -> Kernel:
        return self.setup.prepared.named_kernel or RegularizedLaplacian(sigma2=4, normalized=True)


METHODS: dict[str, type[Scorer]] = {AUTO: _WideZ, **PUBLISHED}


def method_name(method: MethodLike) -> str:
    """Return a method's name as `METHODS` spells it, or that of the user's own scorer."""
    if isinstance(method, type) and issubclass(method, Scorer):
        return method.name
    return choose("method", method, METHODS)


def scorer_for(method: MethodLike, setup: Setup) -> Scorer:
    """Set a method on the networks of `setup`."""
    name = method_name(method)
    chosen = METHODS[name] if isinstance(method, str) else method
    posterior = setup.prepared.posterior
    return chosen(setup) if posterior is None else OverPosterior(setup, posterior, chosen)
