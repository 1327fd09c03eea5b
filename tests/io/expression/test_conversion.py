import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import genewake as gw
from genewake.io.expression.conversion import as_expression
from tests.io.plain import said


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(12, 4))
    return pd.DataFrame(values, index=[f"s{at}" for at in range(12)], columns=list("ABCD"))


def test_tables_either_way_round_and_arrays(table):
    by_gene = table.T.rename_axis("gene")
    for given in (table, table.reset_index(), by_gene, by_gene.reset_index()):
        assert as_expression(given).frame().to_dict() == table.to_dict()
    assert as_expression(table.to_numpy()).genes.tolist() == ["G1", "G2", "G3", "G4"]
    table.columns = [f"ENSG0000000000{at}" for at in range(4)]
    turned = as_expression(table.T)
    np.testing.assert_array_equal(turned.values, table)
    assert "Took the rows as genes" in said(turned.notes)


def test_sparse_values_stay_sparse_and_missing_ones_missing(table):
    for given in (sparse.coo_matrix(table), table.astype(pd.SparseDtype(float, 0))):
        values = as_expression(given).values
        assert isinstance(values, sparse.csr_array)
        np.testing.assert_array_equal(values.toarray(), table)
    table.iloc[3, 1] = np.nan
    np.testing.assert_array_equal(as_expression(table).values, table)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x.mask(x == x.iloc[3, 1], np.inf), r"\(inf\) for the gene B in the sample s3"),
        (lambda x: sparse.csr_array(x.mask(x == x.iloc[3, 0])), "gene G1 in the sample 3"),
        (lambda x: x.cov(), "covariance"),
        (lambda x: x.corr().round(3), "covariance"),
        (lambda x: x[:1], "has 1 sample "),
        (lambda x: x[:2], "has 2 samples"),
        (lambda x: x.assign(sex="f"), "not numbers: sex"),
        (lambda x: x["A"], "not Series"),
    ],
)
def test_what_is_no_expression(table, spoil, message):
    with pytest.raises(gw.InputError, match=message):
        as_expression(spoil(table))


@pytest.mark.parametrize("kind", [float, pd.SparseDtype(float, 0)])
def test_repeated_names(kind):
    counts = pd.DataFrame([[1, 3, 5], [2, 1, 0], [4, 2, 9], [0, 0, 1]], columns=[*"ABA"])
    summed = as_expression(counts.astype(kind))
    assert summed.frame().to_dict("list") == {"A": [6, 2, 13, 1], "B": [3, 1, 2, 0]}
    assert said(summed.notes) == "Summed the counts of 1 name that repeats: A."
    logged = as_expression(np.log1p(counts).astype(kind))
    np.testing.assert_allclose(logged.frame()["A"], np.log1p([5, 0, 9, 1]))
    assert "highest mean for 1 name that repeats: A" in said(logged.notes)
    assert as_expression(counts, counts=False).frame()["A"].tolist() == [5, 0, 9, 1]


def test_features_without_a_gene_are_not_merged_into_one(table):
    table = table.assign(E=1.5, F=2.5, G=3.5).set_axis([*"ABCD", "---", "", "---"], axis=1)
    expression = as_expression(table)
    assert list(expression.genes) == [*"ABCD"]
    assert said(expression.notes) == "Left out 3 genes without a name."


def test_a_mapping_renames_the_genes_and_keeps_those_that_it_lacks(table):
    ids = [f"ENSG0000000000{at}" for at in range(4)]
    table.columns = [f"{name}.7" for name in ids]
    pairs = pd.DataFrame({"ensembl": ids[:3], "symbol": ["TP53", "ATM", "MDM2"]})
    wide = pairs.assign(entrez=[7157, 472, 4193])
    for mapping in (dict(pairs.to_numpy()), pairs, pairs.iloc[:, ::-1], wide):
        expression = as_expression(table, mapping=mapping)
        assert list(expression.genes) == ["TP53", "ATM", "MDM2", table.columns[3]]
        assert expression.aliases[table.columns[1]] == "ATM"
        assert (table.columns[3],) in [note.names for note in expression.notes]
    with pytest.raises(gw.InputError, match="mapping"):
        as_expression(table, mapping={"a": "b"})


def test_a_programs_plain_words_are_genes():
    genes = ["TP53", "ATM", "MYC", "copy", "total"]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 5)), columns=genes)
    assert gw.io.as_expression(table).genes.tolist() == genes
