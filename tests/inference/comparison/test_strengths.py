import itertools
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import genewake as gw
from genewake.inference.comparison.fits import GroupFit, Residuals, without_factors
from genewake.inference.comparison.strengths import LEAST_ERROR, SLIGHT, strengths_of

SAMPLES = 300


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_is_given_the_neighbors_from_which_a_strong_path_leads_on(seed):
    graph = nx.gnm_random_graph(12, 14, seed=seed)
    network = gw.as_network([(f"G{one:02}", f"G{other:02}") for one, other in graph.edges])
    values = gw.simulation.gaussian_expression(network, samples=SAMPLES, rng=seed).to_numpy().T
    values = values / np.linalg.norm(values, axis=1, keepdims=True)
    graph, products = nx.from_scipy_sparse_array(network.adjacency), values @ values.T
    pairs = sparse.coo_array(np.triu(network.adjacency.toarray().clip(0.01), 1))
    found = strengths_of(pairs, [Residuals(values, np.zeros(len(values)), SAMPLES, 1.0)])

    least, counts = SLIGHT * np.sqrt(1 / SAMPLES + LEAST_ERROR**2), []
    for z, *pair in zip(found.z[0], *pairs.coords, strict=True):
        near, far = sorted(map(int, pair), key=graph.degree)
        given = {
            path[1]
            for path in nx.all_simple_paths(graph, near, far)
            if abs(np.prod([products[step] for step in itertools.pairwise(path)])) > least
        }
        genes = [near, far, *given - {far}]
        inverse = np.linalg.inv(products[np.ix_(genes, genes)])
        expected = -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
        assert np.tanh(z) == pytest.approx(expected, abs=1e-6)
        counts.append(len(genes) - 2)
    assert {0, 1, 2} <= set(counts)


@pytest.mark.parametrize("loading", [0, 1])
def test_the_genes_that_make_a_factor_are_left_uncorrelated(loading):
    """Its plain removal would leave each two of the five at −1/4, be it in this group or not."""
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(4_000, 20)), np.repeat([[1.0], [0]], [5, 15], axis=0)
    values += loading * rng.normal(size=(4_000, 1)) * weights.T
    data = SimpleNamespace(values=values - values.mean(axis=0), degrees_of_freedom=3_999)
    left = without_factors(data, GroupFit(None, weights, 1), GroupFit(None, weights[:, :0], 1))
    assert np.abs(left.values @ left.values.T - np.eye(20)).max() < 0.06
    assert left.leverages == pytest.approx(weights[:, 0] / 5, abs=0.03)
