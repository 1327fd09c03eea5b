import io

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake.cli.app import main
from tests.cli.test_diagnose import write_inputs
from tests.verbs.test_diagnose import WEIGHTED
from tests.verbs.test_evaluate import LABELS

COMMAND = ["evaluate", "labels.gmt", "--network", "network.tsv"]


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_cross_validation_gives_the_table_of_the_library(capsys):
    groups = pd.Series(["old", "new"], WEIGHTED.genes[:2]).reindex(WEIGHTED.genes, method="ffill")
    groups.iloc[:60] = "old"
    groups.rename("age").to_csv("groups.csv", index_label="gene")
    options = "--methods raw,z --kernels heat(sigma2=2,normalized=true),random_walk --folds 3"
    assert main([*COMMAND, *f"{options} --repeats 1 --strata groups.csv --seed 4".split()]) == 0
    out, err = capsys.readouterr()
    expected = gw.evaluate(
        WEIGHTED,
        LABELS,
        methods=["raw", "z"],
        kernels=[gw.kernels.Heat(sigma2=2), "random_walk"],
        folds=3,
        repeats=1,
        strata=groups,
        rng=4,
    )
    table = pd.read_csv(io.StringIO(out), sep="\t")
    assert_frame_equal(table, expected.table, check_dtype=False, rtol=1e-4)
    assert expected.recommendation in err


def test_the_defaults_against_a_truth():
    assert main([*COMMAND, "--truth", "truth.gmt", "-o", "metrics.csv"]) == 0
    counts = pd.read_csv("metrics.csv")["method"].value_counts().to_dict()
    assert counts == dict.fromkeys(["auto", "raw", "z", "pagerank", "random"], len(LABELS))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--strata degre", "Choose from: degree, labeled"),
        ("--methods best", "not a known method"),
        ("--truth labels.gmt", "known positives are not"),
    ],
)
def test_a_mistake_exits_with_its_cause(capsys, options, message):
    assert main([*COMMAND, *options.split()]) == 2
    assert message in capsys.readouterr().err
