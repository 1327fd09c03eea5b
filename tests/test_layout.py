import ast
import inspect
from pathlib import Path

import pytest

import genewake as gw

ROOT = Path(gw.__file__).parent
LAYERS = [
    "core",
    "stats",
    "io",
    "propagation",
    "ranking",
    "inference",
    "interpretation",
    "simulation",
    "evaluation",
    "verbs",
    "report",
    "cli",
]
DATA = {
    *("network", "labels", "expression", "genes", "truth", "candidates", "source", "path"),
    *("result", "ranking", "min_weight", "pathways", "first", "second", "groups"),
}


def imported_layers(source):
    for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for package, *parts in (name.split(".") for name in names):
            if package == "genewake":
                # The top-level names are for users, and stand above all but the command line.
                yield parts[0] if parts and parts[0] in LAYERS else "cli"


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_from_those_before_it(layer):
    allowed = set(LAYERS[: LAYERS.index(layer) + 1])
    sources = list((ROOT / layer).rglob("*.py"))
    assert sources
    assert {source.name for source in sources if set(imported_layers(source)) - allowed} == set()


@pytest.mark.parametrize("name", gw.__all__)
def test_public_names_are_documented_and_take_options_by_keyword(name):
    thing = getattr(gw, name)
    assert thing.__doc__
    if inspect.isfunction(thing):
        parameters = inspect.signature(thing).parameters.values()
        assert {each.name for each in parameters if each.kind != each.KEYWORD_ONLY} <= DATA
