import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import genewake as gw
from genewake.interpretation.proximity import Proximity, as_rows

SIZE = 90


def random_network(seed):
    rng = np.random.default_rng(seed)
    # The last genes have no edge.
    ends = rng.integers(SIZE - 3, size=(2, 200))
    return gw.io.network_from_edges([f"G{at:02}" for at in range(SIZE)], *ends, rng.random(200))


def dense_kernel(network):
    weights = network.adjacency.toarray()
    totals = weights.sum(axis=1) + (weights**2).sum() / weights.sum()
    step = weights / np.sqrt(np.outer(totals, totals)) + 0.15 * np.eye(SIZE)
    return step @ step


@pytest.mark.parametrize("count", [1, 2])
def test_closeness_and_affinity_follow_their_formulas(count):
    networks = [random_network(seed) for seed in range(count)]
    kernel = sum(map(dense_kernel, networks))
    chance = np.outer(kernel.sum(axis=1), kernel.sum(axis=1)) / kernel.sum()
    np.fill_diagonal(kernel, 0)
    proximity, sets = Proximity(networks), [np.arange(8), np.array([5, 40, 88]), np.array([87, 89])]

    for members, found in zip(sets, proximity.closeness(as_rows(sets, SIZE)), strict=True):
        near, expected = kernel[:, members].sum(axis=1), chance[:, members].sum(axis=1)
        slow = np.clip(
            (near - expected) / (0.7 * near[members].mean() + SIZE ** (1 / 6) * expected), 0, 1
        )
        slow[members] = 1
        assert_allclose(found, slow, atol=1e-5)
    slow = np.log(np.maximum(kernel / chance / SIZE**0.2, 1))
    assert_allclose(proximity.affinity.toarray(), slow, atol=1e-5)


def test_the_unit_of_the_weights_changes_nothing():
    network, members = random_network(0), as_rows([np.arange(8)], SIZE)
    scaled = gw.Network(network.genes, network.adjacency * 1000)
    assert_allclose(*(Proximity([one]).closeness(members) for one in (network, scaled)), atol=1e-5)


def test_gene_sets_make_their_members_near():
    sets = as_rows([np.arange(6), np.arange(6, 60)], SIZE).T.tocsr()
    network = gw.Network(random_network(0).genes, sparse.csr_array((SIZE, SIZE)), sets=sets)
    (closeness,) = Proximity([network]).closeness(as_rows([np.arange(3)], SIZE))
    assert (closeness[3:6] > 0.5).all()
    assert not closeness[6:].any()
