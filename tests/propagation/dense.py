"""The slow, obvious twin of the propagation package: whole matrices, straight from the formulas."""

import itertools

import numpy as np
import pandas as pd
import scipy.linalg
from hypothesis import strategies as st

import genewake as gw
from genewake import kernels

KERNELS = [
    kernels.RegularizedLaplacian(),
    kernels.RegularizedLaplacian(sigma2=5, add_diag=0.5, normalized=True),
    kernels.Heat(),
    kernels.Heat(sigma2=0.7, normalized=False),
    kernels.PStep(),
    kernels.PStep(a=3, p=2),
    kernels.InverseCosine(),
    kernels.CommuteTime(),
    kernels.CommuteTime(normalized=True),
    kernels.RandomWalk(restart=0.3),
]
seeds = st.integers(0, 2**32)


def network_of(size, sources, targets, weights=None):
    genes = [f"g{gene:06}" for gene in range(size)]
    return gw.io.network_from_edges(genes, np.asarray(sources), np.asarray(targets), weights)


def random_network(rng, size=None, *, components=None):
    """A weighted network with hubs, several components and, most often, isolated genes."""
    size = size or rng.integers(12, 120)
    component = rng.integers(components or rng.integers(1, 4), size=size)
    fitness = rng.pareto(2, size) + 0.3
    chance = np.outer(fitness, fitness) * rng.uniform(2, 12) / size
    linked = (rng.random((size, size)) < chance) & (component[:, None] == component)
    linked[0, 1] = True
    sources, targets = np.nonzero(np.triu(linked, 1))
    return network_of(size, sources, targets, rng.uniform(0.1, 2, len(sources)))


def ring(size):
    return network_of(size, np.arange(size), (np.arange(size) + 1) % size)


def random_labels(rng, network, *, sets=2, continuous=False, labeled=0.7):
    """Genes by sets, each with its own background."""
    shape = (len(network.genes), sets)
    values = rng.gamma(1, size=shape) if continuous else (rng.random(shape) < 0.3) * 1.0
    values[rng.random(shape) > labeled] = np.nan
    values[:3] = [[1], [0], [0.5 if continuous else 0]]
    return pd.DataFrame(values, network.genes, [f"set{index}" for index in range(sets)])


def kernel_matrix(network, kernel):
    weights = network.adjacency.toarray()
    degrees, identity = weights.sum(axis=1), np.eye(len(weights))
    inverse_degrees = np.divide(1, degrees, out=np.zeros_like(degrees), where=degrees > 0)
    laplacian = np.diag(degrees) - weights
    if getattr(kernel, "normalized", True):
        laplacian *= np.sqrt(np.outer(inverse_degrees, inverse_degrees))
    match kernel:
        case kernels.RegularizedLaplacian():
            return np.linalg.inv(kernel.sigma2 * laplacian + kernel.add_diag * identity)
        case kernels.Heat():
            return scipy.linalg.expm(-kernel.sigma2 * laplacian / 2)
        case kernels.PStep():
            return np.linalg.matrix_power(kernel.a * identity - laplacian, kernel.p)
        case kernels.InverseCosine():
            return scipy.linalg.cosm(np.pi * laplacian / 4)
        case kernels.CommuteTime():
            return np.linalg.pinv(laplacian, rcond=1e-11, hermitian=True)
    walk = weights * inverse_degrees
    return kernel.restart * np.linalg.inv(identity - (1 - kernel.restart) * walk)


def null_mean_and_variance(matrix, labels, strata=None, *, held=False):
    """The moments of each gene's raw score, where NaN labels stay out of the permutation."""
    strata = np.zeros(len(labels)) if strata is None else strata
    means, variances = np.zeros((2, len(labels)))
    for gene, row in enumerate(matrix):
        moving = ~np.isnan(labels)
        if held and moving[gene]:
            moving[gene] = False
            means[gene] += row[gene] * labels[gene]
        for stratum in np.unique(strata[moving]):
            members = moving & (strata == stratum)
            means[gene] += labels[members].mean() * row[members].sum()
            if members.sum() > 1:
                variances[gene] += labels[members].var(ddof=1) * row[members].var() * members.sum()
    return means, variances


def scores(matrix, labels, method, strata=None):
    known = ~np.isnan(labels)
    values = np.nan_to_num(labels)
    signs = np.where(known, 2 * values - 1, 0)
    match method:
        case "raw":
            return matrix @ values
        case "ml":
            return matrix @ signs
        case "gm":
            return matrix @ np.where(known, signs, signs.sum() / len(labels))
        case "ber_s":
            return matrix @ values / (values + 1)
    means, variances = null_mean_and_variance(matrix, labels, strata, held=method == "z_held")
    return (matrix @ values - means) / np.sqrt(np.where(variances > 0, variances, np.nan))


def enumerated_p_values(matrix, labels, strata=None):
    """Exact p over every permutation: as published, and among those that keep a gene's label."""
    strata = np.zeros(len(labels)) if strata is None else strata
    known = np.flatnonzero(~np.isnan(labels))
    values = np.nan_to_num(labels)
    orders = np.array(list(itertools.permutations(known)))
    orders = orders[(strata[orders] == strata[known]).all(axis=1)]
    permuted = np.tile(values, (len(orders), 1))
    permuted[:, known] = values[orders]
    as_high = permuted @ matrix.T >= matrix @ values - 1e-12
    kept = permuted == values
    return as_high.mean(axis=0), (as_high & kept).sum(axis=0) / kept.sum(axis=0)
