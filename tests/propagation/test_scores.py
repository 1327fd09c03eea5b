import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

import genewake as gw
from genewake import kernels
from genewake.propagation.nulls import moments
from genewake.propagation.nulls.strata import degree_strata
from tests.propagation import dense
from tests.propagation.dense import KERNELS, network_of, random_labels, random_network, seeds


def assert_matches_dense(network, labels, method, kernel, strata=None):
    null = "uniform" if strata is None else pd.Series(strata, network.genes)
    found = gw.rank(network, labels, method=method, kernel=kernel, null=null).scores
    matrix = dense.kernel_matrix(network, kernel)
    for name, column in labels.items():
        values = column.to_numpy()
        expected = dense.scores(matrix, values, method, strata)
        sure = np.ones(len(values), bool)
        if method.startswith("z"):
            # The dense twin has only rounding error where the variance is next to nothing.
            _, variances = dense.null_mean_and_variance(matrix, values, strata, held=method != "z")
            sure = variances > 1e-12 * np.abs(matrix).max() ** 2
            assert found[name][variances == 0].isna().all()
        assert_allclose(found[name][sure], expected[sure], rtol=1e-7, atol=1e-8)


@pytest.fixture(params=["squares", "rows"])
def route(request, monkeypatch):
    """Force each of the two routes to the exact variances."""
    seconds = (0.0, 1.0) if request.param == "squares" else (1.0, 0.0)
    monkeypatch.setattr(moments, "_seconds_by_route", lambda *_: seconds)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
@settings(max_examples=4)
@given(seed=seeds)
def test_every_exact_score_matches_the_dense_twin(kernel, seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng)
    for method in ["raw", "ml", "gm", "ber_s", "z", "z_held"]:
        assert_matches_dense(network, random_labels(rng, network), method, kernel)
    for method in ["raw", "ber_s", "z", "z_held"]:
        assert_matches_dense(network, random_labels(rng, network, continuous=True), method, kernel)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("method", ["z", "z_held"])
@pytest.mark.parametrize("kernel", KERNELS[:5] + KERNELS[-3:], ids=lambda kernel: kernel.name)
def test_both_routes_match_the_dense_twin_with_and_without_strata(kernel, method):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        network = random_network(rng, 50)
        labels = random_labels(rng, network, continuous=seed % 2)
        assert_matches_dense(network, labels, method, kernel)
        assert_matches_dense(network, labels, method, kernel, rng.geometric(0.3, 50))


@pytest.mark.usefixtures("route")
def test_genes_far_from_the_background_keep_their_digits_on_a_series():
    network = dense.ring(60)
    labels = pd.Series([1.0, 0, 0, 1, 0], network.genes[:5])
    found = gw.rank(network, labels, method="z", kernel="heat").scores.iloc[:, 0]
    # The series of exp(W / 4) has no negative term, so it keeps the digits of the tiniest entry.
    steps = [network.adjacency.toarray() / (4 * power) for power in range(1, 70)]
    matrix = sum(itertools.accumulate(steps, np.matmul), np.eye(60))
    assert_allclose(
        found, dense.scores(matrix, labels.reindex(network.genes).to_numpy(), "z"), 1e-7
    )


@pytest.mark.parametrize("held", [False, True])
def test_the_dense_twin_has_the_moments_of_all_permutations(held):
    rng = np.random.default_rng(0)
    matrix, labels, strata = rng.random((7, 7)), rng.random(7), np.array([0, 0, 0, 0, 1, 1, 2])
    orders = np.array(list(itertools.permutations(range(7))))
    orders = orders[(strata[orders] == strata).all(axis=1)]
    means, variances = dense.null_mean_and_variance(matrix, labels, strata, held=held)
    for gene in range(7):
        nulls = labels[orders[orders[:, gene] == gene] if held else orders] @ matrix[gene]
        assert_allclose([means[gene], variances[gene]], [nulls.mean(), nulls.var()])


@pytest.mark.usefixtures("route")
def test_genes_whose_score_cannot_change_have_no_z_and_a_p_of_one():
    # A star whose leaves are the background, and a pair with no label at all.
    network = network_of(8, [0, 0, 0, 0, 0, 6], [1, 2, 3, 4, 5, 7])
    labels = pd.Series([1, 1, 0, 0, 0], network.genes[1:6])
    table = gw.rank(network, labels, method="z", permutations=200).candidates
    assert list(table["gene"][-3:]) == list(network.genes[[0, 6, 7]])
    assert table["score"].isna().tolist() == [False] * 3 + [True] * 3
    assert (table["p_value"][-3:] == 1).all()
    assert (gw.rank(network, labels, method="mc").scores.iloc[[0, 6, 7], 0] == 0).all()


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize(("weight", "method"), [(1e7, "z"), (1e-9, "z_held")])
def test_extreme_weights_reach_the_limit_that_theory_gives(weight, method):
    network = random_network(np.random.default_rng(5), 60, components=1)
    network = gw.largest_component(network)
    labels = (np.arange(len(network.genes)) % 4 == 0) * 1.0
    scaled = gw.Network(network.genes, network.adjacency * weight)
    found = gw.rank(scaled, pd.Series(labels, network.genes), method=method).scores.iloc[:, 0]
    # Heavy edges leave the commute-time kernel, and light ones the adjacency matrix.
    heavy = dense.kernel_matrix(network, kernels.CommuteTime())
    limit = heavy if weight > 1 else network.adjacency.toarray()
    assert_allclose(found, dense.scores(limit, labels, method), atol=1e-4)


@given(seeds)
def test_with_every_gene_labeled_raw_ml_and_gm_rank_alike_and_b_is_constant(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng)
    labels = random_labels(rng, network, sets=1, labeled=1)
    raw, ml, gm = (gw.rank(network, labels, method=name).candidates for name in ["raw", "ml", "gm"])
    assert list(raw["gene"]) == list(ml["gene"]) == list(gm["gene"])
    assert (gw.null_moments(network)["mean_reference"] == 1).all()


@given(seeds)
def test_ber_s_ranks_as_raw_among_genes_with_one_label(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng)
    labels = random_labels(rng, network, sets=1)
    raw, ber_s = (gw.rank(network, labels, method=name).table() for name in ["raw", "ber_s"])
    assert list(raw["gene"]) == list(ber_s["gene"])


@pytest.mark.parametrize("method", ["z", "z_held", "mc"])
@pytest.mark.parametrize("continuous", [False, True])
@settings(max_examples=5)
@given(seed=seeds)
def test_normalized_scores_ignore_the_scale_and_offset_of_the_labels(method, continuous, seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng)
    labels = random_labels(rng, network, continuous=continuous)
    plain, moved = (
        gw.rank(network, values, method=method, permutations=300).scores
        for values in (labels, 2.5 * labels - 7)
    )
    assert_allclose(moved, plain, atol=1e-6)


def test_the_null_covariance_leads_with_the_fiedler_vector():
    network = gw.largest_component(random_network(np.random.default_rng(2), 60, components=1))
    weights = network.adjacency.toarray()
    fiedler = np.linalg.eigh(np.diag(weights.sum(axis=1)) - weights)[1][:, 1]
    leading = np.linalg.eigh(gw.null_covariance(network, network.genes))[1][:, -1]
    assert abs(leading @ fiedler) == pytest.approx(1)


def test_null_moments_and_covariance_follow_their_formulas():
    rng = np.random.default_rng(4)
    network, kernel = random_network(rng, 50), kernels.RandomWalk()
    labels = random_labels(rng, network, sets=1, continuous=True).iloc[:, 0].dropna()
    columns = dense.kernel_matrix(network, kernel)[:, network.genes.isin(labels.index)]
    sums = columns.sum(axis=1)
    covariance = columns @ columns.T - np.outer(sums, sums) / len(labels)

    found = gw.null_moments(network, background=labels.index, kernel=kernel)
    assert_allclose(found["mean_reference"], sums, atol=1e-12)
    assert_allclose(10 ** found["variance_reference"], covariance.diagonal(), atol=1e-12)
    found = gw.null_covariance(network, network.genes[[7, 2]], labels=labels, kernel=kernel)
    assert_allclose(found, labels.var() * covariance[np.ix_([7, 2], [7, 2])], atol=1e-12)
    with pytest.raises(gw.InputError, match="does not have other"):
        gw.null_covariance(network, [*network.genes, "other"])


@given(seeds)
def test_degree_strata_are_ranges_of_degree_of_a_useful_size(seed):
    rng = np.random.default_rng(seed)
    degrees, background = rng.geometric(0.1, 3000), rng.random(3000) < rng.uniform(0.05, 1)
    strata = degree_strata(background, degrees)
    assert_array_equal(strata.labeled, background)
    assert strata.count > 3
    assert strata.sizes.min() >= min(100, background.sum() // 10)
    spans = pd.Series(degrees[background]).groupby(strata.codes[background]).agg(["min", "max"])
    assert (spans["max"].to_numpy()[1:] < spans["min"].to_numpy()[:-1]).all()


def test_the_degree_null_is_the_stratified_null_on_degree_strata():
    rng = np.random.default_rng(0)
    network = random_network(rng, 100)
    labels = random_labels(rng, network, sets=1)
    codes = degree_strata(labels["set0"].notna().to_numpy(), network.degrees.to_numpy()).codes
    by_degree, by_codes = (
        gw.rank(network, labels, method="z", null=null).scores
        for null in ("degree", pd.Series(codes, network.genes))
    )
    pd.testing.assert_frame_equal(by_degree, by_codes)


@pytest.mark.parametrize("kernel", ["regularized_laplacian", "random_walk", "heat"])
@pytest.mark.parametrize("null", ["uniform", "degree"])
def test_estimated_variances_are_as_good_as_they_claim(kernel, null):
    rng = np.random.default_rng(0)
    network = random_network(rng, 600, components=1)
    labels = random_labels(rng, network, sets=1)
    for method in ("z_held", "z"):
        exact, estimate = (
            gw.rank(network, labels, method=method, kernel=kernel, null=null, variance=variance)
            for variance in ("exact", "estimate")
        )
        assert estimate.record.settings["variance"] == "estimate"
        assert exact.record.settings["variance"] == "exact"
        assert (estimate.scores - exact.scores).abs().mean().item() < 0.05
    assert "random probes" in estimate.record.notes[-1].message
    if null == "uniform":
        prepared = gw.prepare(network, kernel=kernel)
        strata = [degree_strata(labels["set0"].notna().to_numpy(), np.ones(600, int))]
        (claimed,) = prepared.null_model().moments(strata, variance="estimate")
        errors = (estimate.scores / exact.scores - 1)["set0"] / np.maximum(claimed.error, 1e-4)
        assert 0.7 < errors.std() < 1.3
