import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake import simulation
from tests.inference.sampling import rough_infer

QUICK = {"model": "decomposable", "steps": 100_000}
SAMPLES = pd.Index([f"s{number}" for number in range(60)])
BATCH = pd.Series(np.tile(["may", "june", "july"], 20), SAMPLES, name="batch")
NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 30)), SAMPLES).add_prefix("G")
SHIFTS = np.random.default_rng(1).normal(size=(3, 30))
BATCHED = NOISE + 2 * SHIFTS[BATCH.factorize()[0]]


def test_a_batch_is_a_hidden_factor_until_it_is_a_covariate():
    assert len(rough_infer(BATCHED, **QUICK).select(fdr=0.1)) > 5
    hidden = rough_infer(BATCHED, annotations=BATCH, steps=100_000)
    assert hidden.select(probability=0.5).empty
    assert [name[:5] for name in hidden.factor_summary["follows"]] == ["batch"] * 2
    adjusted = rough_infer(BATCHED, covariates=BATCH, steps=100_000)
    assert adjusted.select(probability=0.5).empty
    assert adjusted.factor_summary.empty
    assert adjusted.record.settings["degrees_of_freedom"] == 57
    assert "batch (3 groups)" in repr(adjusted)


def test_covariates_in_any_form_give_the_same_network(tmp_path):
    expected = rough_infer(BATCHED, covariates=BATCH, **QUICK).edges
    shuffled = BATCH.sample(frac=1, random_state=0).rename_axis("sample")
    shuffled.to_csv(tmp_path / "samples.csv")
    for covariates in (
        shuffled,
        shuffled.reset_index(),
        tmp_path / "samples.csv",
        list(BATCH),
        BATCH.astype("category"),
        {"batch": BATCH.factorize()[0] + 1},
        pd.get_dummies(BATCH),
        pd.DataFrame({"batch": BATCH, "again": BATCH, "same": 1.5}),
    ):
        assert_frame_equal(rough_infer(BATCHED, covariates=covariates, **QUICK).edges, expected)


def test_a_number_costs_one_degree_of_freedom_and_a_gene_that_it_explains_is_named():
    age = pd.Series(np.linspace(20, 70, 60), SAMPLES, name="age")
    found = rough_infer(NOISE.add(age, axis=0).assign(clock=2 * age), covariates=age, **QUICK)
    assert found.record.settings["degrees_of_freedom"] == 58
    assert found.select(probability=0.5).empty
    assert "covariates fully explain: clock" in repr(found)


@pytest.mark.parametrize(
    ("covariates", "message"),
    [
        (BATCH[2:], "lack the samples s0, s1"),
        (list(BATCH[2:]), "58 rows for 60 samples"),
        (pd.concat([BATCH, BATCH[:1]]), "twice: s0"),
        (BATCH.mask(SAMPLES == "s7"), "batch has no value for s7"),
        (pd.Series(np.inf, SAMPLES, name="dose"), "dose has no value"),
        (pd.Series(SAMPLES, SAMPLES), "leave 0 of the 60"),
        (7, "must be a table"),
    ],
)
def test_bad_covariates_are_refused(covariates, message):
    with pytest.raises(gw.InputError, match=message):
        gw.infer(BATCHED, covariates=covariates)


def test_the_most_variable_genes_are_judged_after_the_covariates_and_regulators_stay():
    table = BATCHED + NOISE * (np.arange(30) < 4) * 2
    found = rough_infer(table, covariates=BATCH, most_variable=4, regulators=["g9"], **QUICK)
    assert list(found.genes) == ["G0", "G1", "G2", "G3", "G9"]
    assert any(len(note.names) == 25 for note in found.record.notes)


@pytest.mark.parametrize("genes", [30, 400])
def test_every_edge_has_a_regulator(genes):
    tree = simulation.barabasi_albert_tree(genes)
    regulators = tree.degrees.nlargest(5).index
    expression = simulation.tree_expression(tree, samples=50)
    found = rough_infer(expression, regulators=[*regulators, "ABSENT"], **QUICK)
    assert found.edges[["source", "target"]].isin(list(regulators)).any(axis=1).all()
    assert all(found.genes.isin(regulators)[graph].any(axis=1).all() for graph in found.graphs)
    assert gw.evaluation.edge_recovery(found, tree, regulators=regulators)["auroc"] > 0.9
    assert "ABSENT" in repr(found)


def test_a_known_network_helps_by_as_much_as_it_is_right():
    tree = simulation.barabasi_albert_tree(80, rng=1)
    expression = simulation.tree_expression(tree, samples=14)
    unrelated = simulation.static_graph(80, gamma=2.1, k=1.5, rng=2).edges
    names = dict(zip(tree.genes, np.random.default_rng(0).permutation(tree.genes), strict=True))
    unrelated = unrelated[["source", "target"]].map(names.get)
    half_right = pd.concat([tree.edges[::2], unrelated[:40]])[["source", "target"]]
    without, wrong, right = (
        rough_infer(expression, known=known, steps=500_000)
        for known in (None, unrelated, half_right)
    )
    ppv = [gw.evaluation.edge_recovery(found, tree)["ppv"] for found in (without, wrong, right)]
    assert without.known_odds is None
    assert wrong.known_odds < 2 < 5 < right.known_odds
    assert ppv[1] > ppv[0] - 0.05
    assert ppv[2] > ppv[0] + 0.1


def test_samples_named_by_numbers_are_matched_to_a_column_of_covariates():
    ids = np.arange(101, 161)
    covariates = pd.DataFrame({"sample": ids, "batch": list(BATCH)}).sample(frac=1, random_state=0)
    numbered, covariates = BATCHED.set_axis(ids), covariates.reset_index(drop=True)
    found = rough_infer(numbered, covariates=covariates, **QUICK)
    assert_frame_equal(found.edges, rough_infer(BATCHED, covariates=BATCH, **QUICK).edges)
    assert found.record.settings["covariates"] == "batch (3 groups)"
    with pytest.raises(gw.InputError, match="lack the samples 101"):
        gw.infer(numbered, covariates=covariates.replace({101: 1010}))


@pytest.mark.parametrize("summed", [1, 2])
def test_a_copy_or_a_sum_of_genes_leaves_the_other_edges(summed):
    tree = simulation.uniform_tree(30)
    expression = simulation.tree_expression(tree, samples=200, correlation=0.28)
    plain = rough_infer(expression, steps=300_000)
    extended = expression.assign(extra=expression.iloc[:, :summed].sum(axis=1))
    found = rough_infer(extended, steps=300_000)
    assert len(found.select(fdr=0.1)) >= 0.9 * len(plain.select(fdr=0.1)) > 15
    assert "extra" in found.record.notes[-1].names


def test_zeros_in_unequal_libraries_make_no_edges():
    rng = np.random.default_rng(0)
    switched = (rng.random((200, 40)) < 0.3) * rng.lognormal(5, 0.5, (200, 40))
    means = np.column_stack([switched, rng.lognormal(8, 0.3, (200, 60))])
    counts = rng.poisson(means * np.exp(rng.uniform(-1.15, 1.15, (200, 1))))
    assert rough_infer(counts, steps=500_000).select(fdr=0.1).empty


def test_one_wild_sample_among_few_makes_no_edges():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(16, 40))
    values[2] += 6 * rng.normal(size=40)
    found = rough_infer(values, steps=300_000)
    assert found.select(fdr=0.1).empty


def test_mapped_genes_match_regulators_and_a_known_network_by_either_name():
    tree = simulation.uniform_tree(12)
    mapping = {gene: f"Symbol{number}" for number, gene in enumerate(tree.genes)}
    found = gw.infer(
        simulation.tree_expression(tree, samples=40),
        mapping=mapping,
        known=tree,
        regulators=tree.genes,
    )
    assert set(found.regulators) == set(mapping.values())
    assert found.record.settings["known_edges"] == 11


def test_barcodes_may_repeat_in_a_file_of_covariates_in_the_same_order(tmp_path):
    barcodes = pd.Index([*SAMPLES[:-1], "s0"], name="barcode")
    BATCH.set_axis(barcodes).to_csv(tmp_path / "cells.csv")
    found = rough_infer(BATCHED.set_axis(barcodes), covariates=tmp_path / "cells.csv", **QUICK)
    assert_frame_equal(found.edges, rough_infer(BATCHED, covariates=BATCH, **QUICK).edges)
