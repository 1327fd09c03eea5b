"""Priors over graphs, for :func:`genewake.infer`. A parameter that is left out is learned."""

from genewake.inference.priors.laws import *  # noqa: F403
from genewake.inference.priors.laws import __all__ as __all__
