"""The models and priors as their formulas read, and posteriors by enumeration."""

import functools
import itertools
import math

import networkx as nx
import numpy as np
from scipy import stats
from scipy.special import multigammaln

from genewake.inference.mcmc.target import TAU_BOUNDS


def adjacency_of(edges, genes):
    adjacency = np.zeros((genes, genes), bool)
    for i, j in edges:
        adjacency[i, j] = adjacency[j, i] = True
    return adjacency


def scatter_of(values):
    return np.corrcoef(np.asarray(values).T) * (len(values) - 1), len(values) - 1


def decomposable_score(adjacency, scatter, n, tau, delta=3):
    """Cliques over separators, along a junction tree."""
    graph = nx.from_numpy_array(adjacency)
    if not nx.is_chordal(graph):
        return -np.inf * np.ones_like(tau)

    def log_m(genes):
        a, block = len(genes), scatter[np.ix_(sorted(genes), sorted(genes))]

        def log_h(freedom, eigenvalues):
            power = (freedom + a - 1) / 2
            return power * np.log(np.add.outer(tau, eigenvalues) / 2).sum(-1) - multigammaln(
                power, a
            )

        posterior = log_h(delta + n, np.linalg.eigvalsh(block))
        return -n * a / 2 * np.log(2 * np.pi) + log_h(delta, np.zeros(a)) - posterior

    cliques = list(map(frozenset, nx.find_cliques(graph)))
    overlaps = nx.Graph()
    overlaps.add_weighted_edges_from(
        (a, b, len(a & b)) for a, b in itertools.combinations(cliques, 2) if a & b
    )
    separators = [a & b for a, b in nx.maximum_spanning_tree(overlaps).edges]
    return sum(map(log_m, cliques)) - sum(map(log_m, separators))


def general_score(adjacency, scatter, n, tau):
    """Half the log Bayes factors of the genes' ridge regressions."""
    total = np.zeros_like(tau, float)
    for gene, row in enumerate(adjacency):
        eigenvalues, vectors = np.linalg.eigh(scatter[np.ix_(row, row)])
        ridged = np.add.outer(tau, eigenvalues)
        explained = ((scatter[gene, row] @ vectors) ** 2 / ridged).sum(-1)
        occam = row.sum() * np.log(tau) - np.log(ridged).sum(-1)
        total = total + occam / 2 - n / 2 * np.log(1 - explained / n)
    return total / 2


def ridge_correlations(correlations, samples, tau):
    ridged = correlations + tau * len(correlations) / samples * np.eye(len(correlations))
    hat = correlations @ np.linalg.inv(ridged)
    return hat / np.sqrt(np.outer(np.diag(hat), np.diag(hat)))


def ridge_score(adjacency, scatter, n, tau, spread=0.1, tail=4, contrast=3):
    """The log Bayes factors of the edges: one Student's t for Fisher's z, against another."""
    h = ridge_correlations(scatter / n, n + 1, np.ravel(tau)[0])[np.triu(adjacency)]
    edge, background = stats.t(2, scale=spread * contrast), stats.t(tail, scale=spread)
    z = np.arctanh(h)
    return np.sum(edge.logpdf(z) - background.logpdf(z)) + np.zeros_like(tau)


SCORES = {"decomposable": decomposable_score, "general": general_score, "ridge": ridge_score}


# Each prior gives the probability of a graph whose genes are in the order of its rows.
def random(adjacency, beta):
    edges, pairs = adjacency.sum() // 2, math.comb(len(adjacency), 2)
    return beta**edges * (1 - beta) ** (pairs - edges)


def static(adjacency, gamma, k):
    p = len(adjacency)
    fitness = np.array([rank ** (-1 / (gamma - 1)) for rank in range(1, p + 1)])
    fitness /= fitness.sum(axis=0)
    chance = np.exp(-p * k * (1 - (fitness**2).sum(axis=0)))
    for i, j in np.argwhere(np.triu(adjacency)):
        chance = chance * np.expm1(2 * p * k * fitness[i] * fitness[j])
    return chance


def poisson_growth(adjacency, rate, a, b):
    chance = 1.0
    for t in range(1, len(adjacency)):
        pulls = [degree + a if degree else b for degree in adjacency[:t, :t].sum(axis=1)]
        chance = chance * np.exp(-rate)
        for i in np.flatnonzero(adjacency[t, :t]):
            chance = chance * rate * pulls[i] / sum(pulls)
    return chance


def proteome_growth(adjacency, beta, q, copied=None):
    """Given the history `copied`, or else averaged over all histories."""
    chance = 1.0
    for t in range(1, len(adjacency)):
        sources, total = range(t) if copied is None else [copied[t]], 0.0
        for source in sources:
            links = [
                1 - q * (1 - beta / (t + 1)) if adjacency[source, i] else beta / (t + 1)
                for i in range(t)
            ]
            total += math.prod(
                link if adjacency[t, i] else 1 - link for i, link in enumerate(links)
            )
        chance = chance * total / len(sources)
    return chance


def adaptive(adjacency, isolated, rate, heavy, gamma):
    degrees = adjacency.sum(axis=1).tolist()
    tail = sum(float(degree) ** -gamma for degree in range(1, len(adjacency)))
    chance = 1 / math.prod(range(1, sum(degrees), 2))
    for degree in set(degrees):
        law = isolated
        if degree:
            poisson = rate ** (degree - 1) * np.exp(-rate) / math.factorial(degree - 1)
            law = (1 - isolated) * ((1 - heavy) * poisson + heavy * float(degree) ** -gamma / tail)
        chance = chance * (law * math.factorial(degree)) ** degrees.count(degree)
    return chance


FORMULAS = {
    formula.__name__: formula
    for formula in (adaptive, random, static, poisson_growth, proteome_growth)
}


def quadrature(low, high, nodes, *, log=False):
    if low == high:
        return np.array([low]), np.ones(1)
    points, weights = np.polynomial.legendre.leggauss(nodes)
    low, high = np.log([low, high]) if log else (low, high)
    points = low + (high - low) * (points + 1) / 2
    return np.exp(points) if log else points, weights


@functools.cache
def all_graphs(genes):
    """Each graph's row of 0s and 1s over the pairs, and its number under each order of genes."""
    pairs = list(itertools.combinations(range(genes), 2))
    present = np.arange(2 ** len(pairs))[:, None] >> np.arange(len(pairs)) & 1
    reordered = [
        present @ [2 ** pairs.index(tuple(sorted((order[i], order[j])))) for i, j in pairs]
        for order in itertools.permutations(range(genes))
    ]
    graphs = [adjacency_of(itertools.compress(pairs, row), genes) for row in present]
    return present, graphs, np.array(reordered)


@functools.cache
def prior_moments(prior, genes):
    """For each graph: its probability, and that times each parameter, over all orders."""
    name = prior.name.split("(")[0]
    axes = [
        quadrature(
            *bounds, 10 if name == "adaptive" else 24, log=(name, key) == ("adaptive", "rate")
        )
        for key, bounds in zip(prior.bounds, prior.ranges, strict=True)
    ]
    grid = [axis.ravel() for axis in np.meshgrid(*(points for points, _ in axes))]
    weights = math.prod(np.meshgrid(*(weights for _, weights in axes))).ravel()
    _, graphs, reordered = all_graphs(genes)
    chances = np.array([FORMULAS[name](graph, *grid) * weights for graph in graphs])
    return (chances @ np.array([np.ones(len(weights)), *grid]).T)[reordered].mean(axis=0)


def posterior(values, model, prior, *, factors=1.0):
    """Return the pairs' probabilities and the parameters' means. `factors` multiply pairs' odds."""
    present, graphs, _ = all_graphs(values.shape[1])
    bounds = TAU_BOUNDS if model.tau is None else (model.tau, model.tau)
    taus, weights = quadrature(*bounds, 60, log=True)
    score = SCORES[model.name.split("(")[0]]
    scores = np.array([score(graph, *scatter_of(values), taus) for graph in graphs])
    likelihoods = np.exp(scores - scores.max()) * weights
    likelihoods *= np.prod(np.where(present, factors, 1), axis=1, keepdims=True)
    moments = prior_moments(prior, values.shape[1])
    chances = likelihoods.sum(axis=1) * moments[:, 0]
    means = dict(zip(prior.bounds, likelihoods.sum(axis=1) @ moments[:, 1:], strict=True))
    means["tau"] = (likelihoods @ taus) @ moments[:, 0]
    total = chances.sum()
    return chances @ present / total, {name: mean / total for name, mean in means.items()}
