"""Likelihoods for :func:`genewake.infer`: how well a graph explains the expression."""

from genewake.inference.models import *  # noqa: F403
from genewake.inference.models import __all__ as __all__
