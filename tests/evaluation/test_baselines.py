import networkx as nx
import numpy as np
from numpy.testing import assert_allclose

import genewake as gw
from genewake.evaluation.performance.baselines import pagerank


def test_pagerank_matches_networkx_with_weights_and_isolated_genes():
    rng = np.random.default_rng(0)
    network = gw.io.network_from_edges(range(40), *rng.integers(35, size=(2, 60)), rng.random(60))
    expected = nx.pagerank(nx.from_scipy_sparse_array(network.adjacency), tol=1e-14, max_iter=500)
    assert_allclose(pagerank(network.adjacency), list(expected.values()), rtol=1e-9)
