import numpy as np
from scipy import sparse

import genewake as gw
from genewake.inference.forests import cheapest_forest


def test_the_cheapest_forest_of_a_matrix_with_64_bit_indices():
    costs = sparse.csr_array(np.array([[0, 1, 5], [0, 0, 2], [0, 0, 0.0]]))
    costs.indices, costs.indptr = costs.indices.astype(np.int64), costs.indptr.astype(np.int64)
    assert cheapest_forest(costs).toarray().tolist() == [[0, 1, 0], [0, 0, 2], [0, 0, 0]]


def test_the_network_of_a_posterior_has_the_indices_that_any_scipy_takes():
    expression = gw.simulation.tree_expression(gw.simulation.uniform_tree(25), samples=50)
    assert gw.infer(expression, model="ridge").network().adjacency.indices.dtype == np.int32
