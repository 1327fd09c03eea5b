import collections
import itertools
import math

import numpy as np
import pytest
from scipy import stats

from genewake import InputError, simulation
from genewake.simulation import links

PAIRS = list(itertools.combinations(range(4), 2))
GRAPHS = [graph for size in range(7) for graph in itertools.combinations(PAIRS, size)]


def independent(graph, chances):
    return math.prod(chance if pair in graph else 1 - chance for pair, chance in chances.items())


def random_law(graph, beta):
    return independent(graph, dict.fromkeys(PAIRS, beta))


def static_law(graph, gamma, k):
    weights = np.arange(1, 5) ** (-1 / (gamma - 1))
    weights /= weights.sum()
    edges = math.prod(math.expm1(8 * k * weights[i] * weights[j]) for i, j in graph)
    return math.exp(-4 * k * (1 - weights @ weights)) * edges


def poisson_growth_law(graph, rate, a, b):
    chance = math.exp(-3 * rate)
    for gene, new in graph:
        degrees = [sum(old in pair for pair in graph if pair[1] < new) for old in range(new)]
        weights = [degree + a if degree else b for degree in degrees]
        chance *= rate * weights[gene] / sum(weights)
    return chance


def proteome_growth_law(graph, beta, q):
    def step(new, model):
        gain = beta / (new + 1)
        near = [tuple(sorted((old, model))) in graph for old in range(new)]
        chances = {(old, new): 1 - q * (1 - gain) if near[old] else gain for old in range(new)}
        return independent(graph, chances)

    return math.prod(np.mean([step(new, model) for model in range(new)]) for new in (1, 2, 3))


def fit(counts, law):
    """Return the chi-squared p-value, with all outcomes outside the law as one more."""
    observed = np.array([counts[outcome] for outcome in law] + [0])
    observed[-1] = counts.total() - observed.sum()
    expected = counts.total() * np.array([*law.values(), max(1 - sum(law.values()), 1e-9)])
    return stats.chi2.sf(np.sum((observed - expected) ** 2 / expected), len(law))


@pytest.mark.parametrize(
    ("process", "law", "right", "wrong"),
    [
        (links.random_links, random_law, {"beta": 0.4}, {"beta": 0.45}),
        (links.static_links, static_law, {"gamma": 2.2, "k": 1.3}, {"gamma": 2.8}),
        (
            links.poisson_growth_links,
            poisson_growth_law,
            {"rate": 0.9, "a": -0.5, "b": 0.3},
            {"a": 0.3},
        ),
        (links.proteome_growth_links, proteome_growth_law, {"beta": 0.9, "q": 0.4}, {"q": 0.55}),
    ],
)
def test_each_process_follows_its_formula_and_no_other(process, law, right, wrong):
    generator = np.random.default_rng(0)
    counts = collections.Counter(
        tuple(sorted(map(tuple, process(4, **right, generator=generator).tolist())))
        for _ in range(8000)
    )
    assert fit(counts, {graph: law(graph, **right) for graph in GRAPHS}) > 1e-3
    assert fit(counts, {graph: law(graph, **right | wrong) for graph in GRAPHS}) < 1e-6


def test_notes_tell_the_runs_with_double_links():
    generator = np.random.default_rng(0)
    runs = [
        simulation.poisson_growth_graph(2, rate=1.5, a=0, b=1, rng=generator) for _ in range(300)
    ]
    assert np.mean([not run.notes for run in runs]) == pytest.approx(2.5 * np.exp(-1.5), abs=0.08)
    assert {weight for run in runs for weight in run.adjacency.data} == {1}


@pytest.mark.parametrize(
    ("simulate", "options", "edges"),
    [
        (simulation.random_graph, {"beta": 1e-4}, 20_000),
        (simulation.static_graph, {"gamma": 2.5, "k": 1.5}, 30_000),
        (simulation.poisson_growth_graph, {"rate": 2, "a": 0.5, "b": 0.5}, 40_000),
        (simulation.proteome_growth_graph, {"beta": 0.5, "q": 0.75}, 20_000),
    ],
)
def test_a_genome_of_genes_has_the_expected_edges(simulate, options, edges):
    network = simulate(20_000, **options, rng=3)
    assert network.genes[[0, -1]].tolist() == ["G00001", "G20000"]
    assert len(network.edges) == pytest.approx(edges, rel=0.06)
    assert simulate(30, **options, rng=1).edges.equals(simulate(30, **options, rng=1).edges)


def test_bad_parameters_and_hopeless_sizes_are_refused():
    with pytest.raises(InputError, match="beta must be a number from 0 to 1"):
        simulation.random_graph(10, beta=2)
    with pytest.raises(InputError, match="genes must be a whole number"):
        simulation.static_graph(["A", "B"], gamma=2.5, k=1)
    with pytest.raises(InputError, match="sparser"):
        simulation.random_graph(10_000_000, beta=0.5)
