"""Hubs that may be standing in for a factor."""

import math

import numpy as np

from genewake.inference.factors.trial import Trial

HUBS_TO_DOUBT = 60
MOST_GENES_OF_A_MODULE = 200
# In log likelihood: what a hub must leave unexplained among its neighbors, to be worth a trial.
DOUBT = 3.0


def doubtful_hubs(trial: Trial) -> list[np.ndarray]:
    """Return hubs, each followed by its neighbors, by what those share once it is given."""
    scatter, graph, found = trial.fit.scatter, trial.model.graph, []
    ends, others = graph.edges.ravel(), graph.edges[:, ::-1].ravel()
    for hub in np.argsort(-graph.degree, kind="stable")[:HUBS_TO_DOUBT]:
        genes = np.concatenate([[hub], others[ends == hub]])[:MOST_GENES_OF_A_MODULE]
        correlations = scatter.between(genes, genes) / scatter.degrees_of_freedom
        left = correlations[1:, 1:] - np.outer(correlations[0, 1:], correlations[0, 1:])
        weights = correlations[0, 1:] / np.maximum(left.diagonal(), 1e-3)
        excess = max(weights @ left @ weights / max(weights**2 @ left.diagonal(), 1e-9) - 1, 0)
        found.append((scatter.degrees_of_freedom / 2 * (excess - math.log1p(excess)), genes))
    return [genes for doubt, genes in sorted(found, key=lambda one: -one[0]) if doubt > DOUBT]
