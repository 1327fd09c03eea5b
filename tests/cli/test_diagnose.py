import io

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake.cli.app import main
from tests.verbs.test_diagnose import WEIGHTED
from tests.verbs.test_evaluate import GENES, LABELS, TRUTH


def write_inputs(folder):
    WEIGHTED.edges.to_csv(folder / "network.tsv", sep="\t", index=False)
    for name, sets in {"labels": LABELS, "truth": TRUTH}.items():
        lines = ["\t".join([title, "na", *genes]) + "\n" for title, genes in sets.items()]
        (folder / f"{name}.gmt").write_text("".join(lines))
    (folder / "candidates.txt").write_text("\n".join(WEIGHTED.genes[5:]))


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_the_command_writes_the_table_and_prints_the_advice(capsys):
    command = "diagnose labels.gmt --network network.tsv --truth truth.gmt --kernel heat"
    assert main(f"{command} --candidates candidates.txt --thresholds 0.4 0.6".split()) == 0
    out, err = capsys.readouterr()
    expected = gw.diagnose(WEIGHTED, LABELS, TRUTH, WEIGHTED.genes[5:], kernel="heat")
    table = pd.read_csv(io.StringIO(out), sep="\t")
    assert_frame_equal(table, expected.table, check_dtype=False, rtol=1e-4)
    assert expected.recommendation in err
    assert "weight 0.6 or more" in err


def test_genes_named_on_the_command_line_are_a_proxy(capsys):
    assert main(["diagnose", *GENES[:6], "--network", "network.tsv", "-o", "bias.csv"]) == 0
    assert "Hidden a fifth at a time, your genes" in capsys.readouterr().err
    assert pd.read_csv("bias.csv")["sought"].tolist() == [6]


def test_a_missing_truth_is_a_mistake(capsys):
    assert main(["diagnose", "labels.gmt", "--network", "network.tsv", "--truth", "new.gmt"]) == 2
    assert "new.gmt" in capsys.readouterr().err
