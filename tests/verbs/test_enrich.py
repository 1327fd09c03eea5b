import numpy as np
import pandas as pd
import pytest
from scipy import stats

import genewake as gw
from tests.interpretation import planted
from tests.interpretation.planted import complex_, noise
from tests.io.plain import said


def enrich(labels, pathways=None, **options):
    return gw.enrich(planted.prepared(), labels, pathways or planted.pathways(), **options)


def test_a_pathway_is_found_without_any_overlap_by_the_genes_next_to_it():
    genes, pathways = complex_(3)[:8], planted.pathways() | {"complex 3": complex_(3)[10:]}
    result = enrich(genes + noise(30), pathways)
    assert " ".join(result.table.columns[:8]) == "set pathway size overlap score p_value fdr genes"
    best = result.table.iloc[0]
    assert (best["pathway"], best["size"], best["overlap"]) == ("complex 3", 15, 0)
    assert best["fdr"] < 1e-3
    assert best["near"] > 3 * best["expected"]
    assert len(set(best["genes"].split(", ")) & set(genes)) >= 6
    assert result.table["p_value"].is_monotonic_increasing
    assert str(result).startswith("Your genes lie nearest to the pathway complex 3")


def test_without_neighbors_it_is_the_hypergeometric_test_with_no_floor():
    pairs = [(f"A{at}", f"B{at}") for at in range(1000)]
    pathway = [gene for pair in pairs[:15] for gene in pair]
    genes = pathway[:20] + [first for first, _ in pairs[100:120]]
    p_value = gw.enrich(pairs, genes, {"pathway": pathway}).table["p_value"].item()
    assert p_value == pytest.approx(stats.hypergeom.sf(19, 2000, 30, 40), rel=0.4, abs=0)
    assert p_value < 1e-28


@pytest.mark.parametrize("kind", ["uniform", "by degree", "shuffled values"])
def test_random_lists_lie_near_nothing(kind):
    rng, genes = np.random.default_rng(1), planted.network().genes
    if kind == "shuffled values":
        labels = pd.DataFrame(rng.exponential(size=(600, 100)), genes[::2]).add_prefix("set")
    else:
        labels = {str(at): planted.drawn(50, rng, by_degree=kind != "uniform") for at in range(100)}
    result = enrich(labels)
    assert 0.02 < (result.table["p_value"] < 0.05).mean() < 0.07
    assert result.groups["set"].nunique() <= 15
    assert (result.table.query("pathway == 'hubs'")["p_value"] < 0.05).mean() < 0.15


def test_a_list_is_compared_within_its_background():
    measured = complex_(0) + complex_(1) + noise(20)
    genes = measured[::3]
    assert len(enrich(genes).groups) == 2
    within = enrich(genes, background=measured)
    assert str(within).startswith("No pathway stands out")
    table = pd.Series(np.isin(measured, genes), measured)
    assert enrich(table).table["p_value"].tolist() == within.table["p_value"].tolist()


def test_values_of_all_genes_are_tested_whole():
    values = pd.Series(np.random.default_rng(0).normal(size=1200), planted.network().genes)
    values[complex_(5)] += 1.2
    result = enrich(values.rename("score"))
    assert result.groups["pathway"].tolist()[:1] == ["complex 5"]
    assert "the 60 with the highest values" in said(result.record.notes)


def test_pathways_on_the_same_genes_are_grouped_under_the_best():
    pathways = planted.pathways() | {"part": complex_(0)[5:20], "twin": complex_(1)}
    result = enrich(complex_(0)[:15] + complex_(1)[:8] + noise(20), pathways)
    groups = result.table.set_index("pathway")["group"]
    assert groups["part"] == groups["complex 0"] != groups["complex 1"] == groups["twin"]
    assert result.groups["pathways"].tolist() == [2, 2]
    assert "4 of the 27 pathways pass" in str(result)
    assert "2 separate findings" in str(result)


def test_a_sets_result_depends_on_no_other_set_or_order():
    genes = complex_(2)[:6] + noise(20)
    alone = enrich({"mine": genes}).table
    turned = dict(reversed(planted.pathways().items()))
    beside = enrich({"other": noise(40, 1), "mine": genes[::-1]}, turned).table
    pd.testing.assert_frame_equal(beside.query("set == 'mine'").reset_index(drop=True), alone)


def test_several_networks_each_add_their_neighbors():
    genes, pathway = noise(6), {"far": noise(6, 1)}
    links = [(first, second) for first in genes for second in pathway["far"]]
    assert enrich(genes, pathway).table["p_value"].item() > 0.05
    both = gw.enrich({"one": planted.network(), "two": links}, genes, pathway)
    assert both.table["p_value"].item() < 1e-6


def test_a_short_set_is_refused_alone_and_named_among_others():
    with pytest.raises(gw.InputError, match=r"too short to test.*Left out 1 gene .*XYZ"):
        enrich([*noise(2), "XYZ"])
    result = enrich({"short": noise(2), "long": noise(9)})
    assert list(result.sets) == ["long"]
    assert "short (2)" in said(result.record.notes)


def test_the_autism_genes_lie_near_chromatin_and_neurons(shared):
    data = shared / "data"
    genes = (data / "gene_sets/autism_heart.gmt").read_text().splitlines()[0].split()[2:]
    result = gw.enrich(data / "networks/string_12.tsv.gz", genes, data / "gene_sets/reactome.gmt")
    first = " ".join(result.groups["pathway"][:5])
    assert "Chromatin" in first
    assert "Neuronal System" in first


def test_a_pathway_that_no_measured_gene_is_near_is_not_named():
    panel, edges = [f"P{at}" for at in range(100)], planted.network().edges.to_numpy().tolist()
    for at, gene in enumerate(panel):
        edges += [(gene, member, 0.01) for member in complex_(3 if at < 6 else 9)[:10]]
    table = gw.enrich(edges, panel[:6], {"far": complex_(3)}, background=panel).table
    assert 0 < table["near"].item() < 1
    assert table["p_value"].item() == 1
