"""Files as databases and tools write them, against a plain reading that knows the layout."""

import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import genewake as gw
from genewake.io import match_labels
from tests.io.plain import edges_of, only_set, said, sets_of


def lines_of(path, separator):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        return [line.rstrip("\n").split(separator) for line in file if line.strip()]


def accession(cell):
    return cell.split("|")[0].partition(":")[2].strip('"')


@pytest.mark.parametrize(
    ("name", "header", "ends", "scale"),
    [
        ("samples/biogrid_pombe_small.txt", 1, (7, 8), None),
        ("samples/galFiltered.sif", 0, (0, 2), None),
        ("samples/tiedie_gbm_pathway.sif", 0, (0, 2), None),
        ("samples/huri_supp_table9.tsv", 1, (0, 1), None),
        ("samples/intact_mitab27_19696444.txt", 0, (0, 1), None),
        ("samples/intact_mitab_noheader.txt", 0, (0, 1), None),
        ("samples/mitab27_with_header.txt", 1, (0, 1), None),
        ("samples/omnipath_carnival_signed.tsv", 1, (0, 2), None),
        ("samples/omnipath_interactions_excerpt.tsv", 1, (2, 3), None),
        ("samples/string_9606.protein.links.full.v11.5.txt.gz", 1, (0, 1), 1000),
        ("samples/string_protein.links.detailed_mouse.txt", 1, (0, 1), 1000),
        ("samples/string_web_export_recent.tsv", 1, (0, 1), 1),
        ("data/networks/yeast.tsv", 1, (0, 1), None),
        ("data/networks/biogrid_2010.tsv", 1, (0, 1), 1),
    ],
)
def test_networks(shared, name, header, ends, scale):
    genes, expected = set(), {}
    for row in lines_of(shared / name, " " if scale == 1000 else "\t")[header:]:
        pair = tuple(sorted(accession(row[at]) if "mitab" in name else row[at] for at in ends))
        genes.update(pair)
        if pair[0] != pair[1]:
            expected[pair] = max(float(row[-1]) / scale if scale else 1, expected.get(pair, 0))
    network = gw.read_network(shared / name)
    assert set(network.genes) == genes
    assert edges_of(network) == expected


def test_graph_files(shared):
    cytoscape = gw.read_network(shared / "samples/cytoscape_export.graphml")
    assert cytoscape.genes.tolist() == [f"Gene{number}_name" for number in range(1, 5)]
    assert len(cytoscape.edges) == 3
    assert edges_of(gw.read_network(shared / "samples/ndex_glypican2.cx2")) == {("GPC2", "MDK"): 1}


@pytest.mark.parametrize(
    ("name", "first"),
    [("samples/msigdb_h.all.v7.0.symbols.gmt", 2), ("data/gene_sets/yeast_classes.gmt", 1)],
)
def test_gene_sets(shared, name, first):
    expected = {row[0]: dict.fromkeys(row[first:], 1) for row in lines_of(shared / name, "\t")}
    assert sets_of(gw.read_labels(shared / name)) == expected


@pytest.mark.parametrize(
    ("name", "gene", "fdr"),
    [
        ("deseq2_gene_in_last_column.csv", "gene", 0.05),
        ("deseq2_write.csv_with_NA.csv", "", 0.99997),
    ],
)
def test_deseq2(shared, name, gene, fdr):
    with (shared / "samples" / name).open() as file:
        rows = [row for row in csv.DictReader(file) if row["padj"] != "NA"]
    labels = gw.read_labels(shared / "samples" / name, fdr=fdr)
    assert only_set(labels) == {row[gene]: float(row["padj"]) <= fdr for row in rows}


@pytest.mark.parametrize(
    ("name", "gene", "fdr"),
    [("magma_schizophrenia.genes.out", 0, 0.05), ("pascal_genescores.txt", 4, 0.5)],
)
def test_gene_level_association(shared, name, gene, fdr):
    header, *rows = lines_of(shared / "samples" / name, None)
    column = header.index("pvalue" if gene else "P")
    passed = false_discovery_control([float(row[column]) for row in rows]) <= fdr
    labels = gw.read_labels(shared / "samples" / name, fdr=fdr)
    assert only_set(labels) == dict(zip([row[gene] for row in rows], passed, strict=True))


@pytest.mark.parametrize(
    "name", ["limma_toptable_readr.csv", "limma_voom_write.csv.csv", "seeds_satterstrom_ASD.csv"]
)
def test_tables_of_hits_are_lists(shared, name):
    labels, hits = gw.read_labels(shared / "samples" / name), pd.read_csv(shared / "samples" / name)
    hits = hits[hits["adj.P.Val"] <= 0.05] if "adj.P.Val" in hits else hits
    assert labels.labeled is None
    assert only_set(labels) == dict.fromkeys(hits.iloc[:, 0], 1)


def test_expression_atlas_has_a_set_for_each_comparison(shared):
    path = shared / "samples/expression_atlas_query.tsv"
    adjusted = pd.read_csv(path, sep="\t", comment="#", index_col=0).filter(like="pValue")
    expected = [(column.dropna() <= 0.05).to_dict() for _, column in adjusted.items()]
    assert list(sets_of(gw.read_labels(path)).values()) == expected


def test_a_ranked_list_that_went_through_a_spreadsheet(shared):
    path = shared / "samples/gsea_data_excel_mangled.rnk"
    expected = {gene: float(score) for gene, score in lines_of(path, "\t")}
    assert only_set(gw.read_labels(path, direction="up")) == expected
    notes = match_labels(gw.as_network([("CTLA2B", "SCARA3")]), path).notes
    assert "into dates; restore the names: 4-SEP." in said(notes)


@pytest.mark.parametrize(
    ("name", "skipped", "turned"),
    [
        ("samples/gct_v1.2_mini.gct", 2, True),
        ("data/expression/isoprenoid.tsv", 0, False),
        ("data/expression/breast_cancer.tsv.gz", 0, True),
    ],
)
def test_expression(shared, name, skipped, turned):
    plain = pd.read_csv(shared / name, sep="\t", skiprows=skipped, index_col=0)
    expected = plain.select_dtypes("number").T if turned else plain
    table = gw.read_expression(shared / name)
    assert (list(table.index), list(table)) == (list(expected.index), list(expected))
    np.testing.assert_allclose(table, expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "read", "cause"),
    [
        ("GSE99709_series_matrix.txt.gz", gw.read_expression, "no rows of expression"),
        ("mitab_intramolecular.txt", gw.read_network, "no edge.*without a partner"),
        ("string_9606.protein.info.v12.0_excerpt.txt", gw.read_network, "table of names"),
        ("deseq2_write.csv_with_NA.csv", gw.read_labels, "No gene .* passes FDR"),
        ("pascal_genescores.txt", gw.read_labels, "No gene .* passes FDR"),
    ],
)
def test_files_that_hold_nothing_say_why(shared, name, read, cause):
    with pytest.raises(gw.InputError, match=cause):
        read(shared / "samples" / name)
