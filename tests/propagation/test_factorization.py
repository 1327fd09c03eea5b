import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from genewake.propagation.solvers import ordering
from genewake.propagation.solvers.dense_core import invert_core
from genewake.propagation.solvers.factorization import Factorization
from genewake.propagation.solvers.gradients import conjugate_gradients
from genewake.propagation.sparse_rows import sparse_rows
from tests.propagation.dense import network_of, random_network, seeds


def matrix_of(weights, excess):
    return np.diag(weights.sum(axis=1) + excess) - weights


@given(seeds)
def test_ordering_always_takes_a_gene_of_least_degree_and_lists_its_neighbors(seed):
    adjacency = random_network(np.random.default_rng(seed)).adjacency
    found = ordering.minimum_degree(adjacency)
    neighbors = {gene: set(np.flatnonzero(row)) for gene, row in enumerate(adjacency.toarray())}
    assert sorted(found.genes) == sorted(neighbors)
    for position, gene in enumerate(found.genes[: found.eliminated]):
        assert len(neighbors[gene]) == min(map(len, neighbors.values()))
        clique = neighbors.pop(gene)
        assert set(found.genes[found.pattern[[position]].indices]) == clique
        for other in clique:
            neighbors[other] = (neighbors[other] | clique) - {gene, other}


@pytest.mark.parametrize("core_share", [0.0, 0.2, 1.0])
@given(seed=seeds)
def test_solves_and_selected_inverse_match_the_dense_inverse(core_share, seed):
    rng = np.random.default_rng(seed)
    adjacency = random_network(rng).adjacency
    size = adjacency.shape[0]
    excess, direction = rng.uniform(0.01, 2, size), rng.random(size) * (rng.random(size) < 0.7)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ordering, "CORE_SHARE", core_share)
        factorization = Factorization(adjacency, excess, ordering.minimum_degree(adjacency))
    inverse = np.linalg.inv(matrix_of(adjacency.toarray(), excess))
    columns = rng.normal(size=(size, 19))
    assert_allclose(factorization.solve(columns), inverse @ columns, atol=1e-10)
    diagonal, squares = factorization.selected_inverse(direction)
    assert_allclose(diagonal, inverse.diagonal(), rtol=1e-10)
    assert_allclose(squares, inverse**2 @ direction, rtol=1e-10)


def test_a_core_of_several_blocks():
    rng = np.random.default_rng(0)
    adjacency = random_network(rng, 1500, components=1).adjacency
    found = ordering.minimum_degree(adjacency)
    assert found.core_size > 256
    inverse = np.linalg.inv(matrix_of(adjacency.toarray(), 1.0))
    _, squares = Factorization(adjacency, np.ones(1500), found).selected_inverse(np.ones(1500))
    assert_allclose(squares, (inverse**2).sum(axis=1), rtol=1e-10)


@pytest.mark.parametrize("size", [0, 1, 128, 129, 300])
def test_core_inverse_matches_lapack(size):
    rng = np.random.default_rng(size)
    core, excess = np.triu(rng.random((size, size)), 1), rng.random(size)
    expected = np.linalg.inv(matrix_of(core + core.T, excess))
    invert_core(core, excess)
    assert_allclose(core, expected, rtol=1e-10)


def test_weights_across_eighteen_orders_of_magnitude_lose_no_digit():
    rng = np.random.default_rng(1)
    size = 12
    sources, targets = np.nonzero(np.triu(rng.random((size, size)) < 0.3, 1))
    adjacency = network_of(size, sources, targets, 10 ** rng.uniform(-9, 9, len(sources))).adjacency
    weights = np.vectorize(Fraction, otypes=[object])(adjacency.toarray())
    table = np.hstack([matrix_of(weights, 1), np.eye(size, dtype=int).astype(object)])
    for pivot, row in itertools.permutations(range(size), 2):
        table[pivot] /= Fraction(table[pivot, pivot])
        table[row] -= table[row, pivot] * table[pivot]
    factorization = Factorization(adjacency, np.ones(size), ordering.minimum_degree(adjacency))
    assert_allclose(factorization.solve(np.eye(size)), table[:, size:].astype(float), rtol=1e-13)


@pytest.mark.parametrize("count", [1, 5])
@given(seed=seeds)
def test_conjugate_gradients_get_even_the_smallest_entries_right(count, seed):
    rng = np.random.default_rng(seed)
    adjacency = random_network(rng).adjacency * 0.01
    size = adjacency.shape[0]
    columns = np.eye(size)[:, :count] * 1e200
    diagonal = adjacency.sum(axis=1) + 1
    found = conjugate_gradients(
        sparse_rows(adjacency), diagonal, columns, rough=False, may_continue=lambda _: True
    )
    expected = np.linalg.solve(matrix_of(adjacency.toarray(), 1.0), columns)
    assert_allclose(found, expected, rtol=1e-10)
    assert_array_equal(found == 0, expected == 0)
