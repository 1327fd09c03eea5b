"""One small result of each kind, on genes, sets and a file whose names could be taken for code."""

import warnings

import numpy as np
import pytest

import genewake as gw
from tests.report.reading import AWKWARD, AWKWARD_SETS


@pytest.fixture(scope="session")
def network(tmp_path_factory):
    grown = gw.simulation.poisson_growth_graph(250, rate=2, a=0, b=0.5, rng=1)
    edges = gw.largest_component(grown).edges
    hubs = grown.degrees.nlargest(len(AWKWARD)).index
    edges = edges.replace(dict(zip(hubs, AWKWARD, strict=True)))
    edges["weight"] = np.random.default_rng(0).choice([0.4, 0.7, 1.0], len(edges))
    path = tmp_path_factory.mktemp("inputs") / "<b>a&b$x_$.tsv"
    edges.to_csv(path, sep="\t", index=False)
    return gw.read_network(path)


@pytest.fixture(scope="session")
def sets(network):
    """Each set is some neighbors of a hub, which makes that hub a good candidate."""
    names = [*AWKWARD_SETS, "fourth", "fifth", "sixth"]
    hubs = np.argsort(-network.degrees.to_numpy(), kind="stable")
    return {
        name: network.genes[network.adjacency[[hub]].indices[:10]].tolist()
        for name, hub in zip(names, hubs, strict=False)
    }


@pytest.fixture(scope="session")
def ranking(network, sets):
    return gw.rank(network, sets, method="z")


@pytest.fixture(scope="session")
def diagnosis(network, sets):
    return gw.diagnose(network, sets, kernel="regularized_laplacian(normalized=true)")


@pytest.fixture(scope="session")
def evaluation(network, sets):
    return gw.evaluate(network, sets, methods=["raw", "z"], repeats=1)


@pytest.fixture(scope="session")
def posterior():
    tree = gw.simulation.barabasi_albert_tree(30, rng=2)
    expression = gw.simulation.gaussian_expression(tree, samples=80, negative_share=0.3)
    hubs = tree.degrees.nlargest(len(AWKWARD)).index
    expression = expression.rename(columns=dict(zip(hubs, AWKWARD, strict=True)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gw.ConvergenceWarning)
        return gw.infer(expression, steps=100_000, chains=2)


@pytest.fixture(scope="session")
def pages(tmp_path_factory, ranking, diagnosis, evaluation, posterior):
    folder = tmp_path_factory.mktemp("pages")
    results = {
        "ranking": ranking,
        "diagnosis": diagnosis,
        "evaluation": evaluation,
        "posterior": posterior,
    }
    for kind, result in results.items():
        gw.report(result, folder / f"{kind}.html")
    return {kind: folder / f"{kind}.html" for kind in results}
