from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

import genewake as gw
from tests.inference.sampling import rough_infer

STAR = gw.simulation.star_tree(8)
EXPRESSION = gw.simulation.tree_expression(STAR, samples=400)


@dataclass(frozen=True)
class StrongCorrelations(gw.models.Estimator):
    cut: float = 0.5

    def estimate(self, data, options):
        correlations = np.corrcoef(data.values.T)
        pairs = sparse.coo_array(0.95 * np.triu(correlations > self.cut, 1))
        return gw.models.Estimate(
            model=self.name,
            pairs=pairs,
            partial_correlations=correlations[pairs.coords],
            methods=["Strong correlations were taken for edges."],
        )


@pytest.mark.parametrize(("cut", "edges"), [(0.6, 7), (0.99, 0)])
def test_a_model_from_outside_gives_a_posterior_a_file_a_ranking_and_a_report(tmp_path, cut, edges):
    found = gw.infer(EXPRESSION, model=StrongCorrelations(cut))
    assert found.model == f"strong_correlations(cut={cut})"
    assert len(found.select(fdr=0.1)) == len(found.hubs) * 7 == edges
    assert found.parameters.loc["edges", "mean"] == pytest.approx(0.95 * edges, abs=0.1)
    gw.io.write_posterior(found, tmp_path / "toy.gwp")
    gw.report(gw.read_posterior(tmp_path / "toy.gwp"), tmp_path / "toy.html")
    assert "Strong correlations were taken" in (tmp_path / "toy.html").read_text(encoding="utf-8")
    if edges:
        assert (
            gw.rank(found, [STAR.genes[1]], method="raw").table()["gene"].iloc[0] == STAR.genes[0]
        )


def test_a_prior_from_outside_has_its_own_name_and_words():
    @dataclass(frozen=True)
    class CoinFlips(gw.priors.Random):
        words = "a coin for each pair"

    found = rough_infer(EXPRESSION, model="decomposable", prior=CoinFlips(0.5), steps=1_000)
    assert found.prior == "coin_flips(beta=0.5)"
    assert "a coin for each pair, with beta = 0.5 fixed" in found.methods
