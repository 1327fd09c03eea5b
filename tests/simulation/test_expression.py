import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

from genewake import InputError, simulation
from genewake.simulation.expression import density_terms


@pytest.mark.parametrize("simulate", [simulation.tree_expression, simulation.gaussian_expression])
def test_covariance_on_a_tree_falls_with_distance(simulate):
    tree = simulation.uniform_tree(8, rng=1)
    expression = simulate(tree, samples=30_000, correlation=0.6, rng=2)
    assert expression.columns.equals(tree.genes)
    assert_allclose(expression.cov(), 0.6 ** csgraph.shortest_path(tree.adjacency), atol=0.03)


def test_precision_is_nonzero_exactly_on_the_edges_of_a_graph_with_cycles():
    network = simulation.random_graph(10, beta=0.3, rng=5)
    terms = density_terms(network, np.full(len(network.edges), 0.7))
    precision = (terms.T @ terms).toarray()
    assert_array_equal(precision < 0, network.adjacency.toarray() > 0)
    expression = simulation.gaussian_expression(network, samples=30_000)
    assert_allclose(expression.cov(), np.linalg.inv(precision), atol=0.03)
    with pytest.raises(InputError, match="cycle"):
        simulation.tree_expression(network, samples=5)


def test_a_share_of_edges_can_be_negative():
    star = simulation.star_tree(201)
    expression = simulation.gaussian_expression(star, samples=200, negative_share=0.3)
    with_hub = np.corrcoef(expression.T)[0, 1:]
    assert np.mean(with_hub < 0) == pytest.approx(0.3, abs=0.1)
    assert np.abs(with_hub).mean() == pytest.approx(0.7, abs=0.06)


def test_genes_without_edges_are_independent():
    expression = simulation.gaussian_expression(simulation.random_graph(3, beta=0), samples=9000)
    assert_allclose(expression.cov(), np.eye(3), atol=0.05)


def test_a_genome_of_genes_is_correlated_along_its_edges():
    network = simulation.static_graph(20_000, gamma=2.3, k=1.5)
    expression = simulation.gaussian_expression(network, samples=5).to_numpy()
    sources, targets = network.adjacency.nonzero()
    assert np.corrcoef(expression[:, sources].ravel(), expression[:, targets].ravel())[0, 1] > 0.2
