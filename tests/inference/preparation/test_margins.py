import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import genewake as gw
from genewake.inference.preparation.margins import normal_scores
from tests.inference.preparation import draws
from tests.inference.preparation.draws import prepared, z_scores

TREE = gw.simulation.barabasi_albert_tree(40, rng=1)
EXPRESSION = gw.simulation.tree_expression(TREE, samples=300)


def test_normal_scores_are_the_means_of_their_quantiles():
    values = np.random.default_rng(0).poisson([0.2, 2, 1e9], (30, 3)).astype(float)
    values[::4, 1] = np.nan
    scores, untied = normal_scores(values)
    for gene, found in zip(values.T, scores.T, strict=True):
        seen = gene[~np.isnan(gene)]
        spans = stats.norm.ppf([[np.mean(seen < x), np.mean(seen <= x)] for x in seen])
        assert_allclose(found[~np.isnan(gene)], stats.truncnorm.mean(*spans.T), atol=1e-9)
    assert (np.isnan(scores) == np.isnan(values)).all()
    assert untied[0] < untied[1] < untied[2] == pytest.approx(1)


@pytest.mark.parametrize("size", [(80, 250), (1_000, 120)])
@pytest.mark.parametrize("make", [make for make in draws.NULLS if make not in draws.WITH_A_FACTOR])
def test_independent_genes_correlate_as_normal_ones_would(make, size):
    z = z_scores(prepared(make(*size, np.random.default_rng(2)))[0])
    assert np.mean(z**2) == pytest.approx(1, abs=0.08)
    assert np.sum(np.abs(z) > stats.norm.isf(0.05 / len(z))) <= 2


def test_normal_genes_are_left_alone_and_distorted_ones_restored():
    expected = EXPRESSION.corr()
    for table, tolerance in ((EXPRESSION, 0.005), (np.sinh(2 * EXPRESSION), 0.04)):
        assert_allclose(np.corrcoef(prepared(table)[0].values.T), expected, atol=tolerance)
    untouched = prepared(np.sinh(2 * EXPRESSION), rank_normal=False)[0]
    assert_allclose(np.corrcoef(untouched.values.T), np.sinh(2 * EXPRESSION).corr())
