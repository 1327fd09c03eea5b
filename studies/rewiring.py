"""Whether `compare` finds the edges that were cut, and names none where nothing differs.

python studies/rewiring.py power nothing
GENEWAKE_DATA=/path/to/data python studies/rewiring.py splits
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import genewake as gw

GENES, SAMPLES, CUT = 150, 120, 12
GROUPS = np.repeat(["a", "b"], SAMPLES)
#: Pairs, best first, and how many of them are named.
Answer = tuple[list[tuple], int]


def keys(edges: pd.DataFrame) -> list[tuple]:
    """Return each edge's genes, in order."""
    return [tuple(sorted(pair)) for pair in edges[["source", "target"]].to_numpy().tolist()]


def graph_of(kind: str, seed: int) -> gw.Network:
    """Return a tree with hubs, or else a random graph with cycles."""
    if kind == "tree":
        return gw.simulation.barabasi_albert_tree(GENES, rng=seed)
    ends = np.random.default_rng(seed).integers(GENES, size=(2, 180))
    return gw.as_network([(f"G{one:03}", f"G{other:03}") for one, other in ends.T if one != other])


def cut_in_one_group(kind: str, seed: int) -> tuple[pd.DataFrame, set[tuple]]:
    """Return two groups' expression, and the edges that the second lacks."""
    rng, graph = np.random.default_rng(seed), graph_of(kind, seed)
    ends = np.array([graph.genes.get_indexer(graph.edges[end]) for end in ("source", "target")])
    cut = rng.choice(ends.shape[1], CUT, replace=False)
    if kind == "partial":
        # The cut edges have partial correlations of about 0.4, and the others about 0.2.
        weights = rng.choice([-1.0, 1.0], ends.shape[1])
        weights[cut] *= 3
        whole = np.zeros((len(graph.genes),) * 2)
        whole[*ends] = weights
        diagonal = np.diag(np.abs(whole + whole.T).sum(axis=0) + 0.3)
        less = whole.copy()
        less[*ends[:, cut]] = 0
        parts = [
            rng.multivariate_normal(0 * half[0], np.linalg.inv(diagonal + half + half.T), SAMPLES)
            for half in (whole, less)
        ]
    else:
        adjacency = graph.adjacency.toarray()
        adjacency[*ends[:, cut]] = adjacency[*ends[::-1, cut]] = 0
        less = gw.as_network(pd.DataFrame(adjacency, graph.genes, graph.genes))
        parts = [
            gw.simulation.gaussian_expression(one, samples=SAMPLES, rng=rng)
            for one in (graph, less)
        ]
    return pd.DataFrame(np.vstack(parts), columns=graph.genes), set(keys(graph.edges.iloc[cut]))


def with_factors(values: np.ndarray, rng: np.random.Generator, count: int = 3) -> np.ndarray:
    """Add hidden factors that touch all genes."""
    return values + rng.normal(size=(len(values), count)) @ rng.normal(
        0, 0.5, (count, values.shape[1])
    )


def two_runs(expression: pd.DataFrame) -> Answer:
    """Rank the pairs by the difference of two runs' probabilities, and name those above 1/2."""
    runs = [gw.infer(expression[group == GROUPS]).edges for group in "ab"]
    first, second = (pd.Series(run["probability"].to_numpy(), keys(run)) for run in runs)
    gaps = first.sub(second, fill_value=0).abs().sort_values(ascending=False)
    return list(gaps.index), int((gaps > 0.5).sum())


def fisher(expression: pd.DataFrame) -> Answer:
    """Rank the pairs by the difference of their correlations, and name those at 10% FDR."""
    rows, columns = np.triu_indices(expression.shape[1], 1)
    first, second = (
        np.arctanh(np.corrcoef(expression[group == GROUPS].T)[rows, columns]) for group in "ab"
    )
    p_values = 2 * stats.norm.sf(np.abs(first - second) * np.sqrt((SAMPLES - 3) / 2))
    order = np.argsort(p_values)
    pairs = zip(expression.columns[rows[order]], expression.columns[columns[order]], strict=True)
    return list(pairs), int((stats.false_discovery_control(p_values) <= 0.1).sum())


def joint(expression: pd.DataFrame) -> Answer:
    """Run `compare`."""
    found = gw.compare(expression, GROUPS)
    return keys(found.edges), len(found.rewired)


def power(repeats: int, methods: list[Callable[[pd.DataFrame], Answer]]) -> None:
    """Print how many of the cut edges each method finds."""
    rows = []
    for kind in ("tree", "random", "partial", "tree and factors"):
        for seed in range(repeats):
            expression, cut = cut_in_one_group(kind.split()[0], seed)
            if "factors" in kind:
                expression = with_factors(expression, np.random.default_rng(seed + 100))
            for method in methods:
                start = time.process_time()
                ranked, named = method(expression)
                hits = np.array([pair in cut for pair in ranked])
                precision = (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / CUT
                spent = time.process_time() - start
                rows.append((kind, method.__name__, named, hits[:named].sum(), precision, spent))
    table = pd.DataFrame(rows, columns=["graph", "method", "named", "true", "AP", "CPU s"])
    means = table.groupby(["graph", "method"], sort=False).mean()
    print(
        means.assign(found=means["true"] / CUT, false=1 - means["true"] / means["named"]).round(2)
    )


def as_counts(values: np.ndarray, means: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw counts, in libraries of unequal sizes."""
    return rng.poisson(means * np.exp(0.8 * values + rng.normal(0, 0.3, (len(values), 1))))


def nothing(repeats: int) -> None:
    """Change the second group in ways that leave its network as it is."""
    named = {}
    for seed in range(repeats):
        rng, graph = np.random.default_rng(seed), graph_of("tree", seed)
        both = gw.simulation.gaussian_expression(graph, samples=5 * SAMPLES, rng=rng).to_numpy()
        first, second = both[:SAMPLES], both[SAMPLES : 2 * SAMPLES]
        levels, shifts = np.exp(rng.normal(1.5, 1, GENES)), np.exp(rng.normal(0, 1, GENES))
        cases = {
            "the same": (first, second),
            "means and variances": (first, second * shifts + 3 * np.log(levels)),
            "noise": (first, second + rng.normal(0, 0.8, second.shape)),
            "30 against 480 samples": (first[:30], both[SAMPLES:]),
            "factors in one group": (first, with_factors(second, rng)),
            "other factors in each": (with_factors(first, rng), with_factors(second, rng)),
            "a tenth of the depth": (
                as_counts(first, 5 * levels, rng),
                as_counts(second, levels / 2, rng),
            ),
            "other mean counts": (
                as_counts(first, levels, rng),
                as_counts(second, levels * shifts, rng),
            ),
        }
        cases["a tenth of the depth, log-normalized"] = tuple(
            np.log1p(1e4 * part / part.sum(axis=1, keepdims=True))
            for part in cases["a tenth of the depth"]
        )
        for name, parts in cases.items():
            groups = np.repeat(["a", "b"], [len(part) for part in parts])
            found = gw.compare(pd.DataFrame(np.vstack(parts), columns=graph.genes), groups)
            named.setdefault(name, []).append(len(found.rewired))
    print(pd.Series(named).to_string())


def splits(repeats: int) -> None:
    """Split real samples in two at random."""
    folder = Path(os.environ["GENEWAKE_DATA"], "data", "expression")
    for name in ("lymphoblast_counts.tsv.gz", "pbmc"):
        expression = gw.io.as_expression(folder / name)
        for seed in range(repeats):
            groups = np.random.default_rng(seed).permutation(len(expression.samples)) % 2
            start = time.process_time()
            found = gw.compare(expression, groups, most_variable=300)
            print(
                f"{name}: {len(found.rewired)} rewired and {len(found.shared)} shared; the highest "
                f"probability is {found.edges['probability'].max():.2f}; "
                f"{time.process_time() - start:.1f} CPU s"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["power", "nothing", "splits"])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--alone", action="store_true", help="leave out the other methods")
    asked = parser.parse_args()
    if "power" in asked.parts:
        power(asked.repeats, [joint] if asked.alone else [joint, two_runs, fisher])
    if "nothing" in asked.parts:
        nothing(asked.repeats)
    if "splits" in asked.parts:
        splits(asked.repeats)
