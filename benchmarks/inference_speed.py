"""The sampler beside BDgraph's, on one core and the 100 genes of dream4_1.

    GENEWAKE_DATA=FOLDER python benchmarks/inference_speed.py

First, steps a second. Then, since steps alone prove little, the time of one run when two
independent runs' probabilities differ by less than 0.01 in root mean square over all pairs.
"""

import itertools
import os
import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from measuring import data_path
from peer_tools import in_r

import genewake as gw

PRIORS = ("random", "static", "poisson_growth", "proteome_growth", "adaptive")
STEPS, PEER_STEPS = 10_000_000, 1_000_000
CLOSE = 0.01

Sampler = Callable[[int, int], tuple[np.ndarray, float]]


def ours(expression: pd.DataFrame, model: str, prior: str) -> Sampler:
    """Time the whole call, and count its burn-in among the steps, as BDgraph's is."""

    def sample(steps: int, seed: int) -> tuple[np.ndarray, float]:
        lengths = {"steps": steps - steps // 5, "burn_in": steps // 5, "chains": 1}
        start = time.perf_counter()
        posterior = gw.infer(expression, model=model, prior=prior, rng=seed, **lengths)
        seconds = time.perf_counter() - start
        return posterior.network().adjacency.toarray(), seconds

    sample(100, 0)
    return sample


def time_to_agree(sample: Sampler) -> tuple[int, float]:
    """Lengthen the runs by √2 at a time."""
    for power in itertools.count():
        steps = round(50_000 * 2 ** (power / 2))
        (first, seconds), (second, more) = sample(steps, 1), sample(steps, 2)
        gaps = (first - second)[np.triu_indices(len(first), 1)]
        if np.sqrt(np.mean(gaps**2)) < CLOSE:
            return steps, (seconds + more) / 2
    raise AssertionError


def main() -> None:
    os.environ["GENEWAKE_THREADS"] = "1"
    warnings.simplefilter("ignore", gw.ConvergenceWarning)
    expression = gw.read_expression(data_path("dream4_1"))
    samplers: dict[str, tuple[Sampler, int]] = {
        "BDgraph": (lambda steps, seed: in_r(expression, seed, steps)[:2], PEER_STEPS),
        **{prior: (ours(expression, "decomposable", prior), STEPS) for prior in PRIORS},
        "adaptive, general model": (ours(expression, "general", "adaptive"), STEPS),
    }
    table = pd.DataFrame(
        [
            (steps / sample(steps, 0)[1], *time_to_agree(sample))
            for sample, steps in samplers.values()
        ],
        index=list(samplers),
        columns=["steps a second", "steps to agree", "seconds to agree"],
    )
    table.insert(1, "times as many", table["steps a second"] / table.iloc[0, 0])
    table["times sooner"] = table["seconds to agree"].iloc[0] / table["seconds to agree"]
    print(table.to_string(float_format="{:,.2f}".format))


if __name__ == "__main__":
    main()
