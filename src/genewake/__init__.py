"""Rank genes by exact network propagation, and infer networks under scale-free priors."""

import lazy_loader

# The stub beside this file lists the public names. Each is imported on first use, so that the
# command line starts without NumPy or pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
