import numpy as np
import pytest

import genewake as gw
from tests.inference.preparation import draws
from tests.inference.sampling import rough_infer

QUICK = {"steps": 60_000, "burn_in": 60_000, "chains": 2}


@pytest.mark.parametrize("size", [(16, 60), (80, 150), (500, 40)])
@pytest.mark.parametrize("make", draws.NULLS)
def test_the_default_names_nothing_among_independent_genes(make, size):
    found = rough_infer(make(*size, np.random.default_rng(size[0])), **QUICK)
    assert len(found.select(fdr=0.1)) <= 2


def test_a_tree_shows_through_umi_counts():
    tree, rng = gw.simulation.uniform_tree(40), np.random.default_rng(0)
    latent = gw.simulation.tree_expression(tree, samples=1_500).to_numpy()
    counts = draws.umi_counts(
        1_500, 160, rng, level=0, latent=np.hstack([latent, rng.normal(size=(1_500, 120))])
    )
    named = rough_infer(counts, **QUICK).select(fdr=0.1)
    assert len(named.merge(tree.edges, on=["source", "target"])) >= 20
    # A gene with few counts cannot stand between its neighbors, so those may be linked as well.
    assert named["target"].isin(tree.genes).mean() >= 0.9
