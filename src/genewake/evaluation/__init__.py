"""Metrics, paired comparisons, explanatory models and the measures of bias."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
