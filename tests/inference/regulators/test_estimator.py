import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake.inference.regulators import estimator
from tests.inference.preparation import draws
from tests.report.reading import reported

EXPRESSION, TRUTH = gw.simulation.regulated_expression(150, regulators=15, samples=150, rng=1)
REGULATORS = list(EXPRESSION.columns[:15])


def judged(edges, truth):
    """The edges, with the true sign of each, or NaN."""
    return edges.merge(truth, on=["source", "target"], how="left", suffixes=("", "_true"))


@pytest.fixture(scope="module")
def posterior():
    return gw.infer(EXPRESSION, regulators=REGULATORS)


def test_the_regulator_is_the_source_and_the_sign_is_right(posterior):
    assert posterior.edges["source"].isin(REGULATORS).all()
    assert len(posterior.edges) == 15 * 149
    assert posterior.edges["probability"].is_monotonic_decreasing
    named = judged(posterior.select(fdr=0.1), TRUTH).dropna()
    assert len(named) > 0.7 * TRUTH["source"].isin(REGULATORS).sum()
    assert (named["sign"] == named["sign_true"]).all()


def test_between_two_regulators_the_probability_is_split(posterior):
    mutual = posterior.edges[posterior.edges["target"].isin(REGULATORS)]
    assert 0.49 < mutual["probability"].max() <= 0.5
    assert posterior.network().adjacency.max() <= 1
    assert all(len(np.unique(np.sort(graph), axis=0)) == len(graph) for graph in posterior.graphs)


def test_probabilities_hold_with_a_third_of_the_regulators_unlisted_and_hidden_factors():
    found = []
    for seed, (samples, factors) in enumerate([(50, 0), (150, 0), (150, 3), (1_000, 0)]):
        table, truth = gw.simulation.regulated_expression(
            200, regulators=21, samples=samples, rng=seed
        )
        rng = np.random.default_rng(seed)
        table += rng.normal(size=(samples, factors)) @ rng.normal(0, 0.4, (factors, 200))
        posterior = gw.infer(table, regulators=rng.permutation(table.columns[:21])[:14])
        named = judged(posterior.select(fdr=0.1), truth)
        assert len(named) > (20 if samples == 50 else 80)
        assert named["sign_true"].isna().mean() <= 0.15
        found.append(judged(posterior.edges, truth))
    found = pd.concat(found)
    bins = pd.cut(found["probability"], [0, 0.01, 0.6, 0.9, 1])
    shares = found["sign_true"].notna().groupby(bins, observed=True).mean()
    assert (shares > found["probability"].groupby(bins, observed=True).mean() - 0.1).all()
    assert shares.iloc[0] < 0.01


def test_regulators_with_common_targets_are_not_linked_to_each_other():
    values = np.random.default_rng(0).normal(size=(400, 60))
    for target in range(6, 36):
        values[:, target] += values[:, target % 6] + values[:, (target + 1) % 6]
    table = pd.DataFrame(values).add_prefix("g")
    edges = gw.infer(table, regulators=table.columns[:6]).edges
    assert edges.loc[edges["target"].isin(table.columns[:6]), "probability"].max() < 0.1
    assert set(edges["target"][:60]) == set(table.columns[6:36])


def test_a_regulator_does_not_drive_a_gene_that_it_only_shares_a_target_with():
    values = np.random.default_rng(0).normal(size=(400, 60))
    values[:, 12:18] += values[:, :6] + values[:, 6:12]
    table = pd.DataFrame(values).add_prefix("g")
    edges = gw.infer(table, regulators=table.columns[:6]).edges
    assert set(edges["target"][:6]) == set(table.columns[12:18])
    assert edges.loc[edges["target"].isin(table.columns[6:12]), "probability"].sum() < 2


def replicates(samples, genes, rng):
    copies = np.repeat(rng.normal(size=(samples // 3, genes)), 3, axis=0)
    return copies + 0.2 * rng.normal(size=copies.shape)


@pytest.mark.parametrize("make", [*draws.NULLS, replicates])
def test_among_independent_genes_nothing_is_named(make):
    table = pd.DataFrame(make(90, 120, np.random.default_rng(3))).add_prefix("g")
    assert len(gw.infer(table, regulators=table.columns[5:25]).select(fdr=0.1)) <= 1


def test_a_long_table_keeps_the_best_pairs_of_each_gene(posterior, monkeypatch):
    monkeypatch.setattr(estimator, "LISTED_PER_GENE", 4)
    short = gw.infer(EXPRESSION, regulators=REGULATORS)
    assert short.edges["target"].value_counts().min() == 4
    assert_frame_equal(short.edges[:600], posterior.edges[:600])
    assert len(posterior.select(probability=short.least_probability)) <= 600


def test_a_known_network_counts_as_far_as_it_is_right():
    few, wrong = EXPRESSION[:30], TRUTH.assign(target=TRUTH["target"].to_numpy()[::-1])
    plain, right, misled = (
        gw.infer(
            few,
            regulators=REGULATORS,
            known=known if known is None else known[["source", "target"]],
        )
        for known in (None, TRUTH[::2], wrong)
    )
    assert misled.known_odds < 3 < 8 < right.known_odds
    hits = [judged(found.select(top=150), TRUTH)["sign_true"].count() for found in (plain, right)]
    assert hits[1] > hits[0]


@pytest.mark.parametrize(("samples", "genes", "count"), [(3, 2, 1), (4, 3, 3), (30, 8, 8)])
def test_the_smallest_problems_and_copies_run(samples, genes, count):
    table = EXPRESSION.iloc[:samples, :genes].assign(copy=EXPRESSION.iloc[:samples, 0])
    found = gw.infer(table, regulators=table.columns[:count])
    assert found.edges["probability"].between(0, 1).all()
    assert found.edges["partial_correlation"].abs().max() <= 1


def test_regulons_are_written_saved_drawn_and_reported(posterior, tmp_path):
    regulons = posterior.regulons()
    assert list(regulons) == ["source", "target", "weight"]
    assert len(regulons) == len(posterior.select(fdr=0.1))
    assert regulons["weight"].min() < -0.9 < 0.9 < regulons["weight"].max()
    assert (posterior.regulons(top=5)["source"].value_counts() == 5).all()
    gw.write(posterior, tmp_path / "regulons.gmt")
    assert set(gw.read_labels(tmp_path / "regulons.gmt").sets) == set(regulons["source"])
    gw.io.write_posterior(posterior, tmp_path / "saved.gwp")
    saved = gw.read_posterior(tmp_path / "saved.gwp")
    assert_frame_equal(saved.regulons(), regulons)
    assert list(saved.regulators) == REGULATORS
    assert gw.to_networkx(saved, top=9).nodes[REGULATORS[0]]["regulator"]
    assert "regulator" in {
        text.get_text() for text in gw.plot.network(saved, ax=Figure().gca()).texts
    }
    page = reported(saved, tmp_path).text
    assert "Regulons" in page
    assert "R-hat" not in page


def test_regulons_need_regulators():
    with pytest.raises(gw.InputError, match="Infer it with `regulators`"):
        gw.infer(EXPRESSION, model="ridge").regulons()
