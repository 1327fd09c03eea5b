"""Tables 2 and 3 of Sheridan, Kamimura and Shimodaira (2009), beside the published values.

    python studies/scale_free_trees.py              # 10 trees x 10 data sets x 4 priors x 5e6 steps
    python studies/scale_free_trees.py --defaults   # the same trees, with no setting given

The paper states neither its data recipe nor δ and τ. Here a child is 0.7 times its parent plus
noise, δ is 3 and τ is 4. The 0.7 was chosen to fit the random prior's row, so that row is no
independent check.
"""

import argparse
import functools
import time
import warnings
from typing import Any

import numpy as np
import pandas as pd

import genewake as gw
from genewake import simulation
from genewake.core.running.tasks import run_tasks

GENES, SAMPLES, DRAWS_OF_A_TREE = 100, 10, 60


def burda(alpha: float, beta: float) -> tuple[str, Any]:
    draw = functools.partial(simulation.burda_tree, alpha=alpha, beta=beta)
    return f"Burda({alpha:g}, {beta:g})", draw


# The paper prints the second α as 7.0, which fits its path length only as 0.7.
TREES = dict(
    [
        ("uniform", simulation.uniform_tree),
        burda(0.7, 1.5),
        burda(0.24, 3),
        burda(0.93, 2.5),
        ("Barabási–Albert", simulation.barabasi_albert_tree),
        burda(8, 2),
        burda(2.5, 2.5),
        burda(3.6, 2.2),
        burda(8.5, 2.1),
        ("star", simulation.star_tree),
    ]
)
PUBLISHED_PATH_LENGTHS = [10.46, 8.54, 5.86, 4.87, 4.37, 3.34, 3.18, 2.96, 2.32, 1.98]
PUBLISHED = {
    "random": {
        "ppv": [0.36, 0.35, 0.27, 0.28, 0.26, 0.19, 0.20, 0.12, 0.10, 0.06],
        "beta": [0.015, 0.016, 0.016, 0.017, 0.016, 0.019, 0.016, 0.017, 0.017, 0.018],
    },
    "static": {
        "ppv": [0.33, 0.32, 0.28, 0.30, 0.28, 0.37, 0.40, 0.51, 0.57, 0.78],
        "gamma": [2.82, 2.80, 2.70, 2.58, 2.76, 2.39, 2.54, 2.25, 2.30, 2.25],
        "k": [0.63, 0.70, 0.76, 0.90, 0.70, 1.18, 0.88, 1.27, 1.16, 1.28],
    },
    "poisson_growth": {
        "ppv": [0.27, 0.17, 0.23, 0.28, 0.22, 0.41, 0.45, 0.62, 0.62, 0.94],
        "rate": [0.66, 0.83, 0.92, 1.02, 0.82, 1.19, 0.96, 1.21, 1.13, 1.20],
        "a": [-0.57, -0.83, -0.88, -0.89, -0.80, -0.94, -0.91, -0.95, -0.95, -0.95],
        "b": [0.76, 0.72, 0.70, 0.70, 0.71, 0.69, 0.69, 0.68, 0.68, 0.70],
        "degree_exponent": [2.88, 2.56, 2.51, 2.51, 2.58, 2.50, 2.49, 2.49, 2.48, 2.49],
    },
    "proteome_growth": {
        "ppv": [0.24, 0.22, 0.19, 0.23, 0.17, 0.02, 0.02, 0.10, 0.10, 0.02],
        "beta": [0.64, 0.71, 0.72, 0.77, 0.68, 0.81, 0.72, 0.80, 0.75, 0.83],
        "q": [0.91, 0.92, 0.92, 0.95, 0.92, 0.94, 0.92, 0.92, 0.94, 0.94],
    },
}


def draw_trees(rng: np.random.Generator) -> dict[str, gw.Network]:
    """Take, for each row, the draw that is nearest to the published average path length."""
    trees = {}
    for (name, draw), published in zip(TREES.items(), PUBLISHED_PATH_LENGTHS, strict=True):
        draws = [draw(GENES, rng=rng) for _ in range(DRAWS_OF_A_TREE)]
        misses = [abs(simulation.average_path_length(tree) - published) for tree in draws]
        trees[name] = draws[np.argmin(misses)]
    return trees


def recover(options: dict[str, Any], task: tuple[gw.Network, pd.DataFrame]) -> pd.Series:
    tree, expression = task
    posterior = gw.infer(expression, **options)
    return pd.concat([gw.evaluation.edge_recovery(posterior, tree), posterior.parameters["mean"]])


def means_by_tree(data: dict[str, list], **options: Any) -> pd.DataFrame:
    tasks = [task for tasks in data.values() for task in tasks]
    work = functools.partial(recover, options)
    rows = run_tasks(work, tasks, description=options.get("prior", "default"))
    names = [name for name, tasks in data.items() for _ in tasks]
    return pd.DataFrame(rows, index=names).groupby(level=0, sort=False).mean()


def show(title: str, ours: pd.DataFrame, published: dict[str, list[float]]) -> None:
    table = pd.concat(
        {name: pd.DataFrame({"ours": ours[name], "paper": row}) for name, row in published.items()},
        axis=1,
    )
    table.loc["mean"] = table.mean()
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format)}", flush=True)


def findings(results: dict[str, pd.DataFrame]) -> dict[str, bool]:
    ppv = pd.DataFrame({prior: table["ppv"] for prior, table in results.items()})
    hubs, last, gamma = ["static", "poisson_growth"], ppv[-3:], results["static"]["gamma"]
    largest = results["static"]["largest_degree"]
    return {
        "The random prior's mean PPV is within 0.03 of 0.22": abs(ppv["random"].mean() - 0.22)
        <= 0.03,
        "It leads on the two generic trees": ppv[:2].mean().idxmax() == "random",
        "Static and Poisson growth have a mean PPV of 0.32 or more": ppv[hubs].mean().min() >= 0.32,
        "They double its PPV on the last three trees": all(
            last[hubs].min(axis=1) >= 2 * last["random"]
        ),
        "The static prior's γ falls as hubs grow": gamma.corr(largest, method="spearman") < -0.8,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Rebuild Tables 2 and 3 of Sheridan et al. (2009)."
    )
    parser.add_argument("--defaults", action="store_true", help="try gw.infer with no setting")
    parser.add_argument("--data-sets", type=int, default=10, help="for each tree")
    parser.add_argument("--steps", type=float, help="for each chain")
    parser.add_argument("--tau", type=float, default=4, help="or 0, to learn it")
    parser.add_argument("--priors", nargs="+", default=list(PUBLISHED), choices=list(PUBLISHED))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", gw.ConvergenceWarning)
    start, rng = time.perf_counter(), np.random.default_rng(arguments.seed)

    def data_sets(tree: gw.Network, correlation: float = 0.7) -> list:
        draw = functools.partial(simulation.tree_expression, correlation=correlation, rng=rng)
        return [(tree, draw(tree, samples=SAMPLES)) for _ in range(arguments.data_sets)]

    trees = draw_trees(rng)
    data = {name: data_sets(tree) for name, tree in trees.items()}
    lengths = pd.Series(
        {name: simulation.average_path_length(tree) for name, tree in trees.items()}
    )
    show("Table 2", lengths.to_frame("path length"), {"path length": PUBLISHED_PATH_LENGTHS})
    if arguments.defaults:
        best = np.max([published["ppv"] for published in PUBLISHED.values()], axis=0)
        show(
            "The defaults, beside the paper's best prior",
            means_by_tree(data, steps=arguments.steps),
            {"ppv": list(best)},
        )
        strong = {"uniform": data_sets(trees["uniform"], 0.9)}
        for prior in ("adaptive", "random"):
            ppv = means_by_tree(strong, prior=prior, steps=arguments.steps)["ppv"].item()
            print(f"The uniform tree at a correlation of 0.9, {prior} prior: PPV {ppv:.3f}")
    else:
        model = gw.models.Decomposable(delta=3, tau=arguments.tau or None)
        options = {"model": model, "steps": arguments.steps or 5e6, "burn_in": 100_000, "chains": 1}
        results = {}
        for prior in arguments.priors:
            results[prior] = means_by_tree(data, prior=prior, **options)
            show(f"Table 3: {prior}", results[prior], PUBLISHED[prior])
        for finding, holds in findings(results).items() if len(results) == len(PUBLISHED) else ():
            print(f"{'holds' if holds else 'FAILS'}: {finding}")
    print(f"\n{time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
