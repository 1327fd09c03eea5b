"""Whether ranking on a whole posterior beats ranking on its single best network.

A true network gives the expression and, by short random walks, modules of genes. A third of each
module is given as the labels, and the rest is sought.

    python studies/posterior_ranking.py [--networks N] [--scheduler ADDRESS]
"""

import argparse
import contextlib

import numpy as np
import pandas as pd

import genewake as gw
from genewake.cli.options.running import RunOptions
from genewake.core.running.tasks import run_tasks

GENES, MODULES, MODULE_SIZE, GIVEN = 150, 20, 15, 5
SAMPLES = (15, 40, 150)
WIDE_Z = {"method": "z", "kernel": "regularized_laplacian(sigma2=4, normalized=true)"}


def modules_of(network: gw.Network, rng: np.random.Generator) -> list[np.ndarray]:
    adjacency, modules = network.adjacency, []
    for _ in range(MODULES):
        gene = rng.integers(len(network.genes))
        members = {gene}
        while len(members) < MODULE_SIZE:
            gene = adjacency.indices[rng.integers(*adjacency.indptr[gene : gene + 2])]
            members.add(gene)
        modules.append(rng.permutation(network.genes[sorted(members)]))
    return modules


def trial(task: tuple[int, int]) -> list[dict]:
    samples, seed = task
    truth = gw.largest_component(gw.simulation.static_graph(GENES, gamma=2.6, k=1.5, rng=seed))
    expression = gw.simulation.gaussian_expression(truth, samples=samples, rng=seed)
    posterior = gw.infer(expression, model="general", rng=seed)
    modules = modules_of(truth, np.random.default_rng(seed))
    labels = {str(index): list(module[:GIVEN]) for index, module in enumerate(modules)}
    sought = np.column_stack([truth.genes.isin(module[GIVEN:]) for module in modules])
    among = np.column_stack([~truth.genes.isin(module[:GIVEN]) for module in modules])

    def unweighted(network: gw.Network) -> gw.Network:
        return gw.Network(network.genes, network.adjacency.sign())

    expected_edges = round(posterior.parameters.loc["edges", "mean"])
    networks = {
        "posterior": posterior,
        "probabilities as weights": posterior.network(),
        "most probable edges": unweighted(posterior.network(top=expected_edges)),
        "edges above one half": unweighted(posterior.network(probability=0.5)),
        "true network": truth,
    }
    runs = [(name, network, {}) for name, network in networks.items()]
    runs.append(("z, averaged over the graphs", posterior, WIDE_Z))
    runs.append(("z, probabilities as weights", posterior.network(), WIDE_Z))
    rows = []
    for name, network, options in runs:
        # A set that a network cannot rank at all gets no help from it.
        scores = pd.DataFrame(0.0, truth.genes, list(labels))
        with contextlib.suppress(gw.InputError):
            scores.update(gw.rank(network, labels, **options).scores)
        metrics = gw.evaluation.ranking_metrics(scores.to_numpy(), sought, among=among)
        means = {"auroc": metrics.auroc.mean(), "auprc": metrics.auprc.mean()}
        rows.append({"samples": samples, "seed": seed, "network": name, **means})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", type=int, default=4)
    parser.add_argument("--scheduler", help="the address of a dask.distributed scheduler")
    options = parser.parse_args()
    tasks = [(samples, seed) for samples in SAMPLES for seed in range(options.networks)]
    with RunOptions(scheduler=options.scheduler).executor() as executor:
        trials = run_tasks(trial, tasks, executor=executor, description="Trials")
    table = pd.DataFrame(row for rows in trials for row in rows)
    wide = table.pivot(index=["samples", "seed"], columns="network", values=["auroc", "auprc"])
    for metric in ("auroc", "auprc"):
        gains = wide[metric].rsub(wide[metric]["posterior"], axis=0).groupby("samples")
        print(f"\nMean {metric}\n{wide[metric].groupby('samples').mean().T.round(3)}")
        print(f"Standard error of the difference from the posterior\n{gains.sem().T.round(3)}")


if __name__ == "__main__":
    main()
