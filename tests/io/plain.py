"""Results as plain Python, to compare with what a test expects."""

import numpy as np


def edges_of(network):
    return {(source, target): weight for source, target, weight in network.edges.to_numpy()}


def sets_of(labels):
    """Each set's labels by gene, without the unlabeled; of a list, only the positives."""
    values = labels.values.toarray()
    known = values != 0 if labels.labeled is None else labels.labeled
    known = known & (labels.genes != "")[:, None]
    return {
        name: {labels.genes[row]: values[row, at] for row in np.flatnonzero(known[:, at])}
        for at, name in enumerate(labels.sets)
    }


def only_set(labels):
    [values] = sets_of(labels).values()
    return values


def said(notes):
    return " ".join(map(str, notes))
