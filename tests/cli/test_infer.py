import io
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake.cli.app import main
from tests.inference.sampling import rough_infer

TREE = gw.simulation.barabasi_albert_tree(15)
EXPRESSION = gw.simulation.tree_expression(TREE, samples=40).round(4).rename_axis("sample")
INFER = ["infer", "expression.tsv", "--model", "decomposable", "--steps", "5e4"]


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    EXPRESSION.to_csv("expression.tsv", sep="\t")


def test_the_table_goes_to_stdout_and_equals_the_librarys(capsys):
    assert main([*INFER, "--seed", "3", "--prior", "static(gamma=2.5)"]) == 0
    table, summary = capsys.readouterr()
    expected = rough_infer(
        EXPRESSION, model="decomposable", prior=gw.priors.Static(gamma=2.5), steps=50_000, rng=3
    )
    assert_frame_equal(pd.read_table(io.StringIO(table)), expected.edges, rtol=1e-4)
    assert summary.count(expected.convergence.verdict) == 1
    assert [path.name for path in Path().iterdir()] == ["expression.tsv"]


def test_prior_knowledge_from_files_and_a_saved_posterior_that_ranks(capsys):
    gw.write(TREE, "known.tsv")
    Path("regulators.txt").write_text("\n".join(TREE.genes[:6]))
    pd.DataFrame({"sex": ["F", "M"] * 20}, EXPRESSION.index).to_csv("samples.csv")
    options = "--known known.tsv --regulators regulators.txt --covariates samples.csv"
    options += " --most-variable 12 --rank-normal --effective-samples 30 --chains 2"
    assert main([*INFER, *options.split(), "-o", "edges.tsv", "--save", "saved.gwp"]) == 0
    saved = gw.read_posterior("saved.gwp")
    assert saved.known_odds > 2
    assert saved.record.settings["degrees_of_freedom"] == 28
    assert len(pd.read_table("edges.tsv")) == len(saved.edges)
    assert "Wrote edges.tsv, saved.gwp" in capsys.readouterr().err
    assert main(["rank", *TREE.genes[:3], "--network", "saved.gwp", "--method", "z"]) == 0
    assert "top_probability" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--prior", "hubs"], "Choose from: auto, adaptive"),
        (["--burn-in", "0.5"], "whole number"),
        (["--save", "nowhere/saved.gwp"], "no folder nowhere"),
        (["--save", "expression.tsv"], "is an input"),
        (["--save", "a.tsv", "-o", "a.tsv"], "Name two files"),
        (["--checkpoint", "a.tsv", "-o", "a.tsv"], "Name two files"),
        (["--covariates", "absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_exits_with_2_and_names_the_cause(capsys, options, message):
    assert main([*INFER, *options]) == 2
    assert message in capsys.readouterr().err


def test_ctrl_c_stops_a_long_run_at_once_and_keeps_it():
    assert main(INFER) == 0
    command = [sys.executable, "-m", "genewake", *INFER[:-1], "1e12", "--burn-in", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "Sampling networks" in process.stderr.readline()
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=20) == 130
        finally:
            process.kill()
        assert "Repeat it to resume" in process.stderr.read()
    assert len(list(Path().glob("genewake-*.checkpoint"))) == 1
