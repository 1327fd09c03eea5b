import dataclasses
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake.cli.app import main
from tests.propagation import dense


@pytest.fixture(scope="module")
def posterior():
    tree = gw.simulation.barabasi_albert_tree(25, rng=1)
    expression = gw.simulation.tree_expression(tree, samples=25, rng=1)
    with warnings.catch_warnings(category=gw.ConvergenceWarning, action="ignore"):
        found = gw.infer(expression, steps=100_000)
    return dataclasses.replace(found, graphs=[*found.graphs[:24], np.empty((0, 2), int)])


@pytest.mark.parametrize("method", ["raw", "z", "z_held"])
def test_scores_and_ranks_are_pooled_over_the_unweighted_graphs(posterior, method):
    positives = list(posterior.genes[:4])
    each = []
    for edges in posterior.graphs:
        network = gw.io.network_from_edges(posterior.genes, edges[:, 0], edges[:, 1])
        matrix = dense.kernel_matrix(network, gw.kernels.RegularizedLaplacian())
        each.append(dense.scores(matrix.round(14), posterior.genes.isin(positives) * 1.0, method))
    each = pd.DataFrame(each, columns=posterior.genes).fillna(0)
    ranks = each.drop(columns=positives).round(9).rank(axis=1, method="max", ascending=False)

    ranking = gw.rank(posterior, positives, method=method, top_k=5)
    assert_allclose(ranking.scores.iloc[:, 0], each.mean(), atol=1e-6)
    table = ranking.candidates.set_index("gene").loc[ranks.columns]
    assert_allclose(table["top_probability"], (ranks <= 5).mean())
    assert_allclose(table["rank_low"], np.quantile(ranks, 0.05, axis=0, method="inverted_cdf"))
    assert_allclose(table["rank_high"], np.quantile(ranks, 0.95, axis=0, method="inverted_cdf"))


def test_the_command_ranks_on_a_saved_posterior(posterior, tmp_path):
    gw.io.write_posterior(posterior, tmp_path / "posterior.gwp")
    genes = list(posterior.genes[:3])
    command = ["rank", *genes, "--network", str(tmp_path / "posterior.gwp"), "--top", "5"]
    assert main([*command, "-o", str(tmp_path / "out.tsv")]) == 0
    expected = gw.rank(posterior, genes, top_k=5).table(top=5).drop(columns="set")
    found = pd.read_table(tmp_path / "out.tsv").drop(columns="set")
    assert_frame_equal(found, expected, check_dtype=False)


def test_what_belongs_to_one_network_is_refused(posterior):
    genes = list(posterior.genes[:3])
    with pytest.raises(gw.InputError, match="p-values of z belong to one network"):
        gw.rank(posterior, genes, method="z", permutations=100)
    with pytest.raises(gw.InputError, match="kernel of one network"):
        gw.rank(posterior, genes, kernel=pd.DataFrame(np.eye(25), posterior.genes, posterior.genes))


def test_the_default_ranks_on_the_probabilities_and_takes_its_intervals_from_the_graphs(posterior):
    genes = list(posterior.genes[:4])
    ranking = gw.rank(posterior, genes, top_k=5)
    assert_frame_equal(ranking.scores, gw.rank(posterior.network(), genes).scores)
    table = ranking.candidates
    assert table.eval("1 <= rank_low <= rank_high and 0 < p_value <= 1").all()
    assert 3 < table["top_probability"].sum() <= 5
    assert table["top_probability"][:5].mean() > 2 * table["top_probability"][5:].mean()
