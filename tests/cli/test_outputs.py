import os
import re
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from genewake.cli.app import main

RANK = ["rank", "A", "--method", "raw", "--network"]


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Path("edges.txt").write_text("A B\nB C\nC D\n")


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="There is no device that is full")
def test_a_result_whose_file_fails_is_kept_elsewhere(capsys):
    assert main([*RANK, "edges.txt", "-o", "/dev/full"]) == 2
    [kept] = re.findall(r"No space left.* is kept in (.*)\.\n", capsys.readouterr().err)
    assert list(pd.read_table(kept)["gene"]) == [*"BCDA"]


def test_the_summary_and_the_report_say_flags_and_credit_string(capsys):
    links = "".join(f"9606.{one} 9606.{other} 900\n" for one, other in ("AB", "BC", "CD"))
    Path("links.txt").write_text(f"protein1 protein2 combined_score\n{links}")
    assert main([*RANK, "links.txt", "--report", "report.html"]) == 0
    for said in (capsys.readouterr().err, Path("report.html").read_text(encoding="utf-8")):
        assert "--protein-info takes" in said
        assert "CC BY 4.0" in said
