"""Rank genes by exact network propagation, and infer networks under scale-free priors."""

import lazy_loader

# Importing a package binds its name here. Doing so now lets the function keep the name for good.
from genewake.report import report as report

# The stub beside this file lists the public names. Each is imported on first use, so that the
# command line starts without NumPy or pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
