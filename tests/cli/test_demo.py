import contextlib
import io
import shlex

import pandas as pd
import pytest

from genewake.cli import main
from genewake.cli.demo import FILES
from tests.report.reading import Reading


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Run the demo where a user's own file has the name of one of its files."""
    home = tmp_path_factory.mktemp("home")
    (home / "genewake-demo").mkdir()
    (home / "genewake-demo" / "genes.txt").write_text("mine")
    with contextlib.chdir(home), contextlib.redirect_stderr(io.StringIO()) as said:
        assert main(["demo"]) == 0
    return home / "genewake-demo-2", said.getvalue()


def test_it_leaves_its_files_and_overwrites_none(run):
    folder, said = run
    assert {path.name for path in folder.iterdir()} == set(FILES)
    assert [path.read_text() for path in (folder.parent / "genewake-demo").iterdir()] == ["mine"]
    assert (folder / "report.html").as_uri() in said
    assert "Warning" not in said


def test_what_it_says_of_the_truth_is_what_its_files_hold(run):
    folder, said = run
    truth, edges, ranking = (
        pd.read_csv(folder / f"{name}.tsv", sep="\t")
        for name in ("true_network", "network", "ranking")
    )
    true, named = (
        {frozenset(pair) for pair in table[["source", "target"]].to_numpy()}
        for table in (truth, edges.query("probability >= 0.5"))
    )
    hidden = (folder / "hidden_genes.txt").read_text().split()
    found = ranking.query("rank <= 10")["gene"].isin(hidden).sum()
    assert len(true & named) >= 0.85 * len(true)
    assert found >= 4
    page = Reading(folder / "report.html")
    for claim in (
        f"found {len(true & named)} of {len(true)} true edges, and {len(named - true)} false",
        f"{'All' if found == 5 else f'{found} of the'} 5 hidden genes",
    ):
        assert claim in said
        assert claim in page.text
    ranks = ranking.set_index("gene")["rank"]
    assert {f"{gene} #{ranks[gene]:.0f}" for gene in hidden} <= set(page.texts)


def test_it_shows_a_module_of_the_pathway(run):
    folder, said = run
    module = pd.read_csv(folder / "modules.tsv", sep="\t").query("module == 1")
    pathway = [(folder / name).read_text().split() for name in ("genes.txt", "hidden_genes.txt")]
    assert (module["module_fdr"] < 0.1).all()
    assert set(module["gene"]) <= {*pathway[0], *pathway[1]}
    assert set(module["gene"]) & set(pathway[1])
    assert "Module 1 (p" in said
    assert "Module 1 (p" in Reading(folder / "report.html").text


def test_the_commands_that_it_suggests_run(run, tmp_path):
    folder, said = run
    for name in ("expression.tsv", "genes.txt"):
        (tmp_path / name).write_bytes((folder / name).read_bytes())
    lines = [shlex.split(line) for line in said.splitlines() if line.startswith("   genewake ")]
    infer, rank, modules = (words[1:] for words in lines)
    with contextlib.chdir(tmp_path):
        assert main([*infer, "--steps", "1500000"]) == 0
        assert main(rank) == 0
        assert main(modules) == 0
    assert "Why they came first" in Reading(tmp_path / "my_report.html").text


def test_a_named_folder_that_holds_one_of_its_files_is_refused(tmp_path, capsys):
    (tmp_path / "report.html").write_text("mine")
    for folder in (tmp_path, tmp_path / "report.html"):
        assert main(["demo", str(folder)]) == 2
        assert "would overwrite" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_bad_seed_leaves_nothing_behind(tmp_path):
    assert main(["demo", str(tmp_path / "new"), "--seed=-1"]) == 2
    assert not list(tmp_path.iterdir())
