"""Agreement with diffuStats 1.11.2."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import genewake as gw

SETTINGS = [
    "regularized_laplacian",
    "regularized_laplacian(sigma2=5,add_diag=0.5,normalized=True)",
    "heat",
    "heat(sigma2=0.2,normalized=False)",
    "p_step",
    "inverse_cosine",
    "commute_time",
]


@pytest.mark.parametrize("kernel", SETTINGS)
def test_small_network(shared, kernel):
    folder = shared / "reference"
    network = gw.read_network(folder / "small_network.tsv")
    labels = pd.read_table(folder / "small_labels.tsv", index_col=0)
    expected = pd.read_table(folder / "small_scores.tsv", index_col=[0, 1]).loc[kernel]

    found = gw.null_moments(network, background=labels.index, kernel=kernel)
    for method in ["raw", "ml", "gm", "ber_s", "z"]:
        found[method] = gw.rank(network, labels["binary"], method=method, kernel=kernel).scores[
            "binary"
        ]
    for method in ["raw", "z"]:
        ranking = gw.rank(network, labels["continuous"], method=method, kernel=kernel)
        found[f"{method}_continuous"] = ranking.scores["continuous"]
    assert_allclose(found, expected.loc[found.index, found.columns], rtol=1e-8, atol=1e-8)

    mc = gw.rank(network, labels["binary"], method="mc", kernel=kernel, permutations=100_000)
    assert_allclose(mc.scores["binary"], expected["mc"][found.index], atol=4.5 * np.sqrt(0.5e-5))


@pytest.mark.parametrize("method", ["raw", "z"])
def test_biogrid(shared, method):
    network = gw.read_network(shared / "data/networks/biogrid_2010.tsv")
    labels = gw.read_labels(shared / "data/gene_sets/kegg_2011.gmt")
    path = shared / "reference/biogrid_scores.tsv.gz"
    expected = pd.read_table(path, dtype={"gene": str}).set_index("gene").loc[network.genes]
    scores = gw.rank(network, labels, method=method).scores
    for name in ("hsa00030", "hsa04010"):
        assert_allclose(scores[name], expected[f"{method}_{name}"], rtol=1e-8)
    references = gw.null_moments(network)["variance_reference"]
    assert_allclose(references, expected["variance_reference"], rtol=1e-8)
