import numpy as np
import pandas as pd
import pytest

import genewake as gw
from genewake.io import as_expression
from tests.io.plain import said

BODY = "A\t1.5\t2\t3\nB\t4\t5.5\t7\n"


@pytest.fixture
def expression():
    values = np.random.default_rng(0).normal(size=(12, 4))
    return pd.DataFrame(values, index=[f"s{at}" for at in range(12)], columns=list("ABCD"))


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


def test_an_empty_cell_is_named_before_sampling(file):
    with pytest.raises(gw.InputError, match="the gene C in the sample z"):
        as_expression(file("gene\tx\ty\tz\n" + BODY + "C\t1\t2\t\n"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x.mask(x == x.iloc[3, 1]), "for the gene B in the sample s3. Impute"),
        (lambda x: x.assign(A=1, B=1, C=1), "at least 2 genes that vary"),
        (lambda x: (x.abs() * 99).round().mul(np.arange(12), axis=0), "no counts at all: s0"),
    ],
)
def test_what_cannot_be_inferred_from(expression, spoil, message):
    with pytest.raises(gw.InputError, match=message):
        as_expression(spoil(expression))
