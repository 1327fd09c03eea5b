"""Graphs, expression and signals with a known truth, to try a method or to plan a study.

Each function gives the same draw again for the same `rng`. Genes are named ``G001``, ``G002`` and
so on; in the static and growth models that is the model's order, so the first tend to be the hubs.
The four ``_graph`` functions are the processes behind :mod:`genewake.priors`.
:func:`genewake.evaluation.edge_recovery` scores a posterior, or a table of pairs, against a graph.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
