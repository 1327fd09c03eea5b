import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose

import genewake as gw
from genewake import kernels
from genewake.propagation.kernels import as_kernel
from tests.propagation.dense import (
    KERNELS,
    kernel_matrix,
    network_of,
    random_network,
    scores,
    seeds,
)

each_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)


@each_kernel
@pytest.mark.parametrize("expected_columns", [1, np.inf])
@settings(max_examples=8)
@given(seed=seeds)
def test_products_and_rows_match_the_formula(kernel, expected_columns, seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng)
    matrix, operator = kernel_matrix(network, kernel), kernel.operator(network)
    operator.expect_columns(expected_columns)
    genes = rng.permutation(len(matrix))[:11]
    assert_allclose(operator.rows(genes), matrix[genes], atol=1e-9)
    for count in (1, 3, 40):
        columns = rng.normal(size=(len(matrix), count))
        assert_allclose(operator.apply(columns), matrix @ columns, atol=1e-9)
    if operator.row_sum is not None:
        assert_allclose(matrix.sum(axis=1), operator.row_sum, atol=1e-9)


@pytest.mark.parametrize("kernel", ["regularized_laplacian", "random_walk", "heat"])
def test_far_genes_keep_their_order(kernel):
    path = network_of(80, np.arange(79), np.arange(1, 80))
    raw = gw.rank(path, [path.genes[0]], method="raw", kernel=kernel).scores.to_numpy()[:, 0]
    assert raw[-1] > 0
    assert (np.diff(raw[1:]) < 0).all()


def test_heat_reaches_genes_far_from_the_background():
    path = network_of(60, np.arange(59), np.arange(1, 60))
    labels = pd.Series(np.isin(np.arange(10), [2, 9]) * 1.0, path.genes[:10])
    # Taylor's series in the normalized weights has only positive terms, and so keeps tiny entries.
    degrees = path.degrees.to_numpy()
    step, term = path.adjacency.toarray() / np.sqrt(np.outer(degrees, degrees)) / 2, np.eye(60)
    matrix = term + sum(term := term @ step / order for order in range(1, 90))
    expected = scores(matrix, labels.reindex(path.genes).to_numpy(), "z")
    assert_allclose(gw.rank(path, labels, method="z", kernel="heat").scores.iloc[:, 0], expected)
    assert gw.rank(path, labels, method="mc", kernel="heat").scores.iloc[-1, 0] > 0.8


def test_a_word_is_no_truth_value():
    with pytest.raises(gw.InputError, match="True or False"):
        kernels.Heat(normalized="false")


@each_kernel
def test_a_name_gives_the_kernel_back(kernel):
    assert as_kernel(kernel.name) == kernel


def test_names_are_read_as_people_type_them():
    assert as_kernel(" Random-Walk( restart = 0.2 )") == kernels.RandomWalk(0.2)
    assert as_kernel(kernels.Heat) == kernels.Heat()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gaussian", "Choose from: regularized_laplacian, heat"),
        ("heat(t=1)", "It takes: sigma2, normalized"),
        ("heat(sigma2=big)", "sigma2=NUMBER"),
        ("heat(sigma2=-1)", "above 0"),
        ("heat(sigma2=nan)", "above 0"),
        ("p_step(p=2.5)", "whole number"),
        ("p_step(a=1)", "at least 2"),
        ("p_step(p=5000)", "overflow"),
        ("random_walk(restart=1)", "between 0 and 1"),
        (3, "not a kernel"),
    ],
)
def test_bad_kernels_are_refused(name, message):
    with pytest.raises(gw.InputError, match=message):
        as_kernel(name)


def test_heat_on_huge_weights_is_refused_with_the_way_out():
    network = network_of(3, [0, 1], [1, 2], np.array([1e9, 1e9]))
    with pytest.raises(gw.InputError, match="smaller sigma2"):
        gw.prepare(network, kernel="heat(normalized=false)")


@pytest.mark.parametrize("method", ["raw", "z", "z_held", "mc"])
def test_a_matrix_of_ones_own_is_matched_by_name(method):
    network = random_network(np.random.default_rng(3), 40)
    kernel, positives = kernels.RandomWalk(), list(network.genes[:5])
    matrix = kernel_matrix(network, kernel)
    shuffled = pd.DataFrame(matrix, network.genes, network.genes).iloc[::-1].sample(frac=1, axis=1)
    expected = gw.rank(network, positives, method=method, kernel=kernel).scores
    for own in (matrix, shuffled):
        assert_allclose(gw.rank(network, positives, method=method, kernel=own).scores, expected)


def test_a_matrix_that_does_not_fit_is_refused():
    edges = [("A", "B"), ("B", "C")]
    network = gw.as_network(edges)
    for target, matrix, message in [
        (edges, np.eye(3), "which gene each row is"),
        (network, np.eye(4), "shape"),
        (network, np.full((3, 3), np.nan), "missing"),
        (network, pd.DataFrame(np.eye(2), ["A", "B"], ["A", "B"]), "several for: C"),
    ]:
        with pytest.raises(gw.InputError, match=message):
            gw.rank(target, ["A"], method="raw", kernel=matrix)
