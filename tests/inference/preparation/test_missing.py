import numpy as np
import pytest

import genewake as gw
from tests.inference.preparation.draws import prepared
from tests.inference.sampling import rough_infer
from tests.io.plain import said


@pytest.mark.parametrize("tree", [gw.simulation.uniform_tree(40), gw.simulation.star_tree(40)])
def test_a_gene_with_missing_values_still_separates_its_neighbors(tree):
    whole = gw.simulation.tree_expression(tree, samples=400)
    gappy = whole.mask(np.random.default_rng(0).random(whole.shape) < 0.3)
    named = rough_infer(gappy, model="decomposable", steps=100_000).network(probability=0.5)
    assert (named.adjacency.astype(bool) != tree.adjacency.astype(bool)).nnz // 2 <= 2


def test_what_lacks_too_much_is_set_aside_and_the_rest_is_counted():
    table = gw.simulation.tree_expression(gw.simulation.uniform_tree(10), samples=20)
    table.iloc[3, :-1], table.iloc[:12, 0], table.iloc[5, 4] = np.nan, np.nan, np.nan
    data, account = prepared(table, covariates=list("ab" * 10))
    assert data.values.shape == (19, 9)
    assert np.isfinite(data.values).all()
    for words in (table.index[3], f"50% of the samples: {table.columns[0]}", "1 missing value"):
        assert words in said(account.notes)
