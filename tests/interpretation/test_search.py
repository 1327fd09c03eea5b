import itertools

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from genewake.interpretation import search
from genewake.interpretation._communities import communities, induced, weight_within
from genewake.interpretation.lists import GeneList
from genewake.propagation.nulls.strata import uniform_strata
from tests.interpretation import planted


def clustered(size, seed):
    rng = np.random.default_rng(seed)
    blocks = rng.integers(3, size=size)
    linked = rng.random((size, size)) < np.where(blocks[:, None] == blocks, 0.9, 0.15)
    upper = np.triu(linked * rng.uniform(0.5, 1, (size, size)), 1).astype(np.float32)
    return upper + upper.T


def rows_of(weights):
    return search._rows(sparse.csr_array(weights))


def partitions(size):
    if not size:
        yield []
        return
    for head in partitions(size - 1):
        yield from ([*head, group] for group in range(max(head, default=-1) + 2))


def test_communities_are_mostly_the_best_of_all_partitions():
    every, shares = np.array(list(partitions(8))), []
    together = every[:, :, None] == every[:, None, :]
    for seed, by_degree in itertools.product(range(15), (False, True)):
        weights = clustered(8, seed)
        mass = weights.sum(axis=1, dtype=float) if by_degree else np.ones(8)
        resolution = 1 / mass.sum() if by_degree else 0.3
        gains = np.triu(weights - resolution * np.outer(mass, mass), 1)
        found = communities(rows_of(weights), mass, resolution)
        best = (together * gains).sum(axis=(1, 2)).max()
        shares.append(gains[found[:, None] == found].sum() / best)
    assert np.mean(shares) > 0.97
    assert np.mean(np.isclose(shares, 1)) > 0.7


def test_a_networks_communities_are_as_modular_as_those_of_networkx():
    adjacency = planted.network().adjacency
    totals, graph = adjacency.sum(axis=1), nx.from_scipy_sparse_array(adjacency)
    found = communities(search._rows(adjacency), totals, 1 / totals.sum())
    ours = [np.flatnonzero(found == group) for group in np.unique(found)]
    theirs = nx.community.louvain_communities(graph, seed=0)
    assert nx.community.modularity(graph, ours) > 0.97 * nx.community.modularity(graph, theirs)


def test_the_graph_among_some_genes_and_the_weight_within_groups():
    weights, genes = clustered(30, 0), np.array([1, 4, 5, 11, 20, 29])
    starts, neighbors, data = graph = induced(rows_of(weights), genes)
    among, groups = weights[np.ix_(genes, genes)], np.array([0, 1, 0, 1, 1, 2])
    assert_allclose(sparse.csr_array((data, neighbors, starts), (6, 6)).toarray(), among)
    assert_allclose(
        weight_within(graph, groups), (among * (groups[:, None] == groups)).sum(1), 1e-6
    )


def test_a_p_value_is_the_share_of_all_lists_with_a_group_as_good():
    weights = np.zeros((13, 13), np.float32)
    weights[:5, :5] = weights[5:9, 5:9] = 1
    np.fill_diagonal(weights, 0)
    genes = np.array([0, 1, 2, 3])
    gene_list = GeneList("set", np.zeros(13), genes, uniform_strata(np.ones(13, bool)), 0)
    finder = search.ListSearch(sparse.csr_array(weights), gene_list)
    found = finder.groups(genes)
    best = [
        finder.groups(np.array(one)).scores.max() for one in itertools.combinations(range(13), 4)
    ]
    tested = search.tested(genes, found, finder.best_by_chance, 9999, None)
    # Four of the clique of five, in five ways, or the whole clique of four.
    assert np.mean(best >= found.scores.max() - 1e-9) == 6 / 715
    assert tested.p_values.item() == pytest.approx(6 / 715, rel=0.3)


def test_rewiring_keeps_the_genes_totals():
    adjacency = planted.network().adjacency
    rewired = search.NetworkSearch(adjacency, 0).rewired(0)
    assert np.corrcoef(rewired.sum(axis=1), adjacency.sum(axis=1))[0, 1] > 0.99
    assert (rewired * adjacency).nnz < 0.1 * adjacency.nnz
    assert not rewired.diagonal().any()
