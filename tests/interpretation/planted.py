"""A network with hubs and planted complexes, and lists on it."""

import functools

import numpy as np

import genewake as gw

GENES, COMPLEXES, SIZE = 1200, 24, 25


@functools.cache
def network():
    rng, fitness = np.random.default_rng(0), (np.arange(GENES) + 5.0) ** -0.7
    ends = [rng.choice(GENES, (2, 3 * GENES), p=rng.permutation(fitness) / fitness.sum())]
    ends += [rng.integers(SIZE, size=(2, 5 * SIZE)) + SIZE * at for at in range(COMPLEXES)]
    first, second = np.hstack(ends)
    names = [f"G{gene:04}" for gene in range(GENES)]
    return gw.io.network_from_edges(names, first, second, rng.uniform(0.4, 1, len(first)))


@functools.cache
def prepared():
    return gw.prepare(network())


def complex_(number):
    return list(network().genes[SIZE * number : SIZE * (number + 1)])


def pathways():
    hubs = list(network().degrees.nlargest(30).index)
    return {f"complex {number}": complex_(number) for number in range(COMPLEXES)} | {"hubs": hubs}


def drawn(size, rng, *, by_degree=True, apart_from=()):
    weights = network().degrees.drop(list(apart_from)) ** int(by_degree)
    return list(rng.choice(weights.index, size, replace=False, p=weights / weights.sum()))


def noise(size, seed=0):
    """Draw genes that are in no complex."""
    loose = network().genes[SIZE * COMPLEXES :]
    return list(np.random.default_rng(seed).choice(loose, size, replace=False))


def rewired(rng):
    edges = network().edges
    ends = rng.permutation(edges[["source", "target"]].to_numpy().ravel()).reshape(2, -1)
    return gw.as_network(edges.assign(source=ends[0], target=ends[1]))
