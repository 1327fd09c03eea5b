import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import genewake as gw
from genewake.io import as_expression
from tests.io.plain import said

EXPECTED = {"A": [1.5, 2, 3], "B": [4, 5.5, 7]}
BODY = "A\t1.5\t2\t3\nB\t4\t5.5\t7\n"
TURNED = "x\t1.5\t4\ny\t2\t5.5\nz\t3\t7\n"


@pytest.fixture
def expression():
    values = np.random.default_rng(0).normal(size=(12, 4))
    return pd.DataFrame(values, index=[f"s{at}" for at in range(12)], columns=list("ABCD"))


@pytest.mark.parametrize(
    "content",
    [
        "Gene ID\tx\ty\tz\n" + BODY,
        "gene\t0\t6\t24\n" + BODY,
        "\tGSM1\tGSM2\tGSM3\n" + BODY,
        "\tcontrol\t\ttreated\ngene\tx\ty\tz\n" + BODY,
        "Sample\tA\tB\n" + TURNED,
        "sample,batch,A,B\n1,u,1.5,4\n2,u,2,5.5\n3,v,3,7\n",
        "# Program:featureCounts\nGeneid\tChr\tStart\tLength\tx\ty\tz\n"
        "A\t1\t10;20\t5\t1.5\t2\t3\nB\t2\t30\t6\t4\t5.5\t7\n__no_feature\t0\t0\t0\t9\t9\t9\n",
        "gene,entrez_id,about,x,y,z\nA,1,a kinase,1.5,2,3\nB,2,,4,5.5,7\n",
        "#1.2\n2\t3\nNAME\tDescription\tx\ty\tz\nA\t11\t1.5\t2\t3\nB\t12\t4\t5.5\t7\n",
        "#1.3\n2\t3\t0\t2\nid\tx\ty\tz\ndose\t1\t2\t3\ncell\tu\tv\tw\n" + BODY,
        '!Series_title\t"A, study"\n\n!Sample_title\t"a"\t"b"\t"c"\n!series_matrix_table_begin\n'
        f'"ID_REF"\t"x"\t"y"\t"z"\n{BODY}!series_matrix_table_end\n',
    ],
)
def test_files_that_settle_their_orientation(file, content):
    table = gw.read_expression(file(content))
    assert table.to_dict("list") == EXPECTED
    assert "Read 3 samples of 2 genes" in said(table.attrs["notes"])


@pytest.mark.parametrize(
    ("content", "genes_in"),
    [
        ("\tx\ty\tz\n" + BODY, "rows"),
        ("id\tx\ty\tz\n" + BODY, "rows"),
        ("\t1\t2\t3\n" + BODY, "rows"),
        ("hours\t0\t6\t24\n" + BODY, "rows"),
        (BODY, "rows"),
        ("A\tB\n" + TURNED, "columns"),
        ("A,B\n1.5,4\n2,5.5\n3,7\n", "columns"),
        (",A,B\n0,1.5,4\n1,2,5.5\n2,3,7\n", "columns"),
    ],
)
def test_otherwise_the_user_is_asked(file, content, genes_in):
    with pytest.raises(gw.InputError, match="--genes-in rows or --genes-in columns"):
        gw.read_expression(file(content))
    assert gw.read_expression(file(content), genes_in=genes_in).to_dict("list") == EXPECTED


def test_numeric_ids_as_genes(file):
    expected = {"7157": [1, 2], "672": [3, 4]}
    for content in ("sample,7157,672\nx,1,3\ny,2,4", "entrez,x,y\n7157,1,2\n672,3,4"):
        assert gw.read_expression(file(content)).to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('!series_matrix_table_begin\n"ID_REF"\t"x"\n!series_matrix_table_end\n', "no rows of exp"),
        ("#1.2\n3\t3\nNAME\tDescription\tx\ty\tz\nA\tna\t1\t2\t3\n", "announces 3 genes"),
        ("#1.2\nNAME\tx\nA\t1\n", "line 2 must give"),
        ("gene\tx\ty\tz\n" + BODY + "C\t1\tlow\t2\n", "line 4, column 'y': 'low' is not a number"),
        ("gene;x;y\nA;1.200;15\nB;7;22.345\n", "line 2.*may mark thousands"),
        ("gene\nA\nB\n", "no column of numbers"),
    ],
)
def test_bad_files(file, content, message):
    with pytest.raises(gw.InputError, match=message):
        gw.read_expression(file(content))


def test_objects(expression, tmp_path):
    anndata = pytest.importorskip("anndata")
    data = anndata.AnnData(
        sparse.csr_matrix(expression.to_numpy()),
        obs=pd.DataFrame(index=expression.index.astype(object)),
        var=pd.DataFrame(index=expression.columns.astype(object)),
        layers={"twice": 2 * expression.to_numpy()},
    )
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(path := tmp_path / "cells.h5ad")
    by_gene = expression.T.rename_axis("gene")
    for given in (data, path, expression.reset_index(), by_gene, by_gene.reset_index()):
        table, _ = as_expression(given)
        assert table.to_dict() == expression.to_dict()
    assert gw.read_expression(path, layer="twice").to_dict() == (2 * expression).to_dict()
    assert as_expression(expression.to_numpy())[0].columns.tolist() == ["G1", "G2", "G3", "G4"]
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(gw.InputError, match="as AnnData"):
        gw.read_expression(path)


def test_constant_genes_are_set_aside_and_dependent_ones_stay(expression):
    table, notes = as_expression(
        expression.assign(E=0.1, F=expression.A, G=expression.A + expression.B)
    )
    assert "".join(table.columns) == "ABCDFG"
    assert said(notes) == "Set aside 1 constant gene: E."


@pytest.mark.parametrize(
    "change", [lambda x: x * 1e-8, lambda x: x + 1e6, lambda x: (x + 9) * 1e20]
)
def test_scale_and_offset_change_nothing(expression, change):
    table, notes = as_expression(change(expression))
    assert not notes
    np.testing.assert_allclose(table.corr(), expression.corr(), atol=1e-8)


def test_counts_from_unequal_libraries_correlate_as_from_equal_ones():
    rng = np.random.default_rng(0)
    rates = np.exp(rng.normal(6, 0.4, size=(100, 60)))
    rates[:, 0] = 0.05
    depths = np.exp(rng.uniform(-1.5, 2.5, size=(100, 1)))
    (equal, notes), (unequal, _) = (as_expression(rng.poisson(rates * d)) for d in (1, depths))
    assert "raw counts" in said(notes)
    assert "1 barely expressed gene: G01" in said(notes)
    assert np.abs(equal.corr() - unequal.corr()).max(axis=None) < 0.12
    assert as_expression(rng.poisson(rates), counts=False)[0].max(axis=None) > 100


def test_estimated_counts_are_counts_and_unlogged_values_are_pointed_out():
    rng = np.random.default_rng(0)
    estimated = rng.poisson(200, size=(10, 8)) + np.tile([0, 0, 0, 0.37], 2)
    assert "raw counts" in said(as_expression(estimated)[1])
    assert "take their logarithm" in said(as_expression(rng.lognormal(2, 3, size=(10, 8)))[1])


def test_counts_become_log_counts_per_million():
    table, _ = as_expression(np.array([[100, 900], [300, 1700], [50, 450]]))
    np.testing.assert_allclose(table["G1"], np.log2([100.5e3, 150.5e3, 100.5e3]))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x.mask(x == x.iloc[3, 1]), "for the gene B in the sample s3. Impute"),
        (lambda x: x.mask(x == x.iloc[3, 1], np.inf), r"\(inf\) for the gene B"),
        (lambda x: x.cov(), "covariance"),
        (lambda x: x.corr().round(3), "covariance"),
        (lambda x: x[:1], "has 1 sample "),
        (lambda x: x[:2], "has 2 samples"),
        (lambda x: x.set_axis(list("ABAD"), axis=1), "twice: A"),
        (lambda x: x.assign(sex="f"), "not numbers: sex"),
        (lambda x: x.assign(A=1, B=1, C=1), "at least 2 genes that vary"),
        (lambda x: (x.abs() * 99).round().mul(np.arange(12), axis=0), "no counts at all: s0"),
        (lambda x: x["A"], "not Series"),
    ],
)
def test_what_cannot_be_inferred_from(expression, spoil, message):
    with pytest.raises(gw.InputError, match=message):
        as_expression(spoil(expression))


def test_an_empty_cell_is_named_before_sampling(file):
    with pytest.raises(gw.InputError, match="the gene C in the sample z"):
        as_expression(file("gene\tx\ty\tz\n" + BODY + "C\t1\t2\t\n"))


def test_a_dataframe_whose_rows_are_named_like_genes_is_turned(expression):
    expression.columns = [f"ENSG0000000000{at}" for at in range(4)]
    table, notes = as_expression(expression.T)
    np.testing.assert_array_equal(table, expression)
    assert "Took the rows as genes" in said(notes)


def test_facts_about_samples_are_no_genes(file):
    table = gw.read_expression(file("sample,batch,Age,A,AGE\nx,1,40,1.5,4\ny,2,50,2,5.5\n"))
    assert list(table) == ["A", "AGE"]
    assert "batch, Age" in said(table.attrs["notes"])


def test_a_covariance_file_is_refused_before_its_orientation_is_asked(file, expression):
    with pytest.raises(gw.InputError, match="covariance"):
        gw.read_expression(file(expression.cov().to_csv()))


def test_numeric_identifiers_read_as_in_other_tables(file):
    path = file("gene,x,y,z\n7157.0,1.5,2,3\n1e+05,4,5.5,7\n")
    assert gw.read_expression(path).columns.tolist() == ["7157", "100000"]


def test_notes_on_anndata_do_not_hold_the_folder(tmp_path):
    anndata = pytest.importorskip("anndata")
    anndata.AnnData(np.eye(3)).write_h5ad(tmp_path / "cells.h5ad")
    reading, *_ = gw.read_expression(tmp_path / "cells.h5ad").attrs["notes"]
    assert reading.message == "Read 3 samples of 3 genes from cells.h5ad (AnnData)"
