import subprocess
import sys

import pytest
from cyclopts import App

import genewake as gw
from genewake.cli.inputs import LabelOptions, NetworkOptions
from tests.io.plain import edges_of, only_set, sets_of


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {
        "edges.txt": "one two w\nA B 0.9\nB C 0.8\nC D 0.1\nE F 0.9",
        "de.csv": "gene,logFC,FDR\nA,2,0.01\nB,-2,0.08\nC,0,0.9",
        "up.txt": "A\nB",
        "down": "gene\nC",
        "ids.tsv": "1\tA\n2\tB",
    }.items():
        (tmp_path / name).write_text(content)


def parse(line):
    def command(*, network: NetworkOptions, labels: LabelOptions = LabelOptions()):
        return network, labels

    app = App(default_command=command, result_action="return_value")
    return app(["-n", "edges.txt", *line.split()], exit_on_error=False)


def test_network_options():
    network, _ = parse("--min-weight 0.5 --largest-component --weight-column w")
    assert edges_of(network.read()) == {("A", "B"): 0.9, ("B", "C"): 0.8}
    network, _ = parse("--no-network-header --weight-column none")
    assert "one" in network.read().genes


def test_label_options():
    _, labels = parse("--fdr 0.1 --direction down --background up.txt --mapping ids.tsv")
    assert only_set(labels.read(["de.csv"])) == {"A": 0, "B": 1, "C": 0}
    assert list(labels.read_background().genes) == ["A", "B"]
    assert labels.read_mapping().to_numpy().tolist() == [["1", "A"], ["2", "B"]]
    assert only_set(parse("--column logFC")[1].read(["de.csv"])) == {"A": 2, "B": 2, "C": 0}
    assert (LabelOptions().read_background(), LabelOptions().read_mapping()) == (None, None)


def test_names_on_the_command_line_and_several_files():
    assert list(only_set(LabelOptions().read(["TP53,ATM", "7157", "HLA-A;"]))) == [
        "TP53",
        "ATM",
        "7157",
        "HLA-A",
    ]
    expected = {"up": {"A": 1, "B": 1}, "down": {"C": 1}}
    assert sets_of(LabelOptions().read(["up.txt", "down"])) == expected


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        (["seeds.txt"], {}, "Cannot read seeds.txt: No such file"),
        (["up.txt", "TP53"], {}, "no file TP53"),
        (["results"], {"fdr": 0.1}, "no file results"),
        (["up.txt"], {"fdr": 0.1}, "nothing to act on"),
        ([], {}, "no gene"),
    ],
)
def test_mistakes(sources, options, message):
    with pytest.raises(gw.InputError, match=message):
        LabelOptions(**options).read(sources)


def test_reading_plain_files_loads_no_optional_library():
    script = (
        "import sys, genewake as gw;"
        "network = gw.read_network('edges.txt');"
        "gw.io.match_labels(network, 'de.csv'); gw.write(network, 'o.cx2');"
        "print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    optional = {
        "networkx",
        "igraph",
        "anndata",
        "requests",
        "python_calamine",
        "xlsxwriter",
        "numba",
    }
    assert not optional & set(loaded.stdout.split())
