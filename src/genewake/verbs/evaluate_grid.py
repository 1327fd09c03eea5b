"""Run a grid of methods and kernels over trials, a block at a time."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from genewake.core.evaluation import NO_KERNEL
from genewake.core.network import Network
from genewake.core.posterior import Posterior
from genewake.core.progress import progress
from genewake.core.record import Note
from genewake.evaluation.performance.baselines import pagerank, random_scores
from genewake.evaluation.performance.measuring import Judge, Measured, Ranker
from genewake.evaluation.trials import Trials, map_blocks
from genewake.propagation.kernels import Kernel
from genewake.propagation.nulls.null_model import NULLS_KEPT
from genewake.propagation.scores import METHODS
from genewake.verbs.auto import choose_method, kernels_to_try
from genewake.verbs.prepare import PreparedNetwork, leaves_kernel_open, with_kernel
from genewake.verbs.rank import rank_matched
from genewake.verbs.scoring import score_sets

AUTO = "auto"
BASELINES = (Ranker("pagerank", "pagerank", NO_KERNEL), Ranker("random", "random", NO_KERNEL))
# Genes times trials in one block. A block that permutes pays for a pass over the whole kernel, and
# one on a posterior for a pass over its graphs, so those are large and run one after another.
_CELLS_IN_A_BLOCK = 2**22
_CELLS_IN_A_COSTLY_BLOCK = 2**24


class _Job(NamedTuple):
    """Trials to score on one kernel, with the method that each ranker stands for."""

    prepared: PreparedNetwork
    methods: dict[Ranker, str]
    trials: Trials


@dataclass(eq=False)
class Grid:
    """Every method on every kernel. A kernel of None was not given by the user."""

    network: Any
    methods: list[str]
    kernels: list[Kernel | None]
    options: dict[str, Any]
    permutations: int
    judge: Judge
    executor: Executor | None
    notes: list[Note] = field(default_factory=list)

    def name(self, kernel: Kernel | None) -> str:
        """Name a kernel, and tell matrices apart by their place."""
        name = (kernel or with_kernel(self.network, None).kernel).name
        alike = [other for other in self.kernels if other and other.name == name]
        return f"{name} {alike.index(kernel) + 1}" if kernel and len(alike) > 1 else name

    def rankers(self) -> list[Ranker]:
        """Return the rankers in the user's order."""
        return [self._ranker(method, kernel) for kernel in self.kernels for method in self.methods]

    def measure(self, trials: Trials) -> list[Measured]:
        """Score the trials with each ranker, and measure the rankings."""
        return [part for job in self._jobs(trials) for part in self._run(job)]

    def _ranker(self, method: str, kernel: Kernel | None) -> Ranker:
        is_free = method == AUTO and leaves_kernel_open(self.network, kernel)
        name = AUTO if is_free else self.name(kernel)
        return Ranker(f"{method} on {name}" if len(self.kernels) > 1 else method, method, name)

    def _jobs(self, trials: Trials) -> Iterator[_Job]:
        """Yield the jobs kernel by kernel, so that few factorizations are held at once."""
        for kernel in self.kernels:
            named = {self._ranker(name, kernel): name for name in self.methods if name != AUTO}
            if named:
                yield _Job(with_kernel(self.network, kernel), named, trials)
            if AUTO in self.methods:
                yield from self._chosen_jobs(kernel, trials)

    def _chosen_jobs(self, kernel: Kernel | None, trials: Trials) -> Iterator[_Job]:
        """Let ``auto`` choose once for each fold, as ``rank`` would from that fold's labels."""
        ranker, kernels = self._ranker(AUTO, kernel), kernels_to_try(self.network, kernel)
        options = {name: self.options[name] for name in ("null", "seed")}
        rounds = trials.keys.groupby(["repeat", "fold"]).indices.values()
        networks: dict[str, PreparedNetwork] = {}
        chosen: dict[tuple[str, str], list[np.ndarray]] = {}
        with progress("Choosing in each fold", len(rounds)) as advance:
            for positions in rounds:
                labels = trials.take(positions).inputs()
                prepared, choice = choose_method(kernels, labels, **options)
                networks.setdefault(choice.kernel, prepared)
                chosen.setdefault((choice.method, choice.kernel), []).append(positions)
                advance(1)
        for (method, name), parts in chosen.items():
            when = f" in {len(parts)} of {len(rounds)} folds" if len(rounds) > 1 else ""
            self.notes.append(Note(f"auto chose {method} on {name}{when}"))
            yield _Job(
                networks[name], {ranker: method}, trials.take(np.sort(np.concatenate(parts)))
            )

    def _run(self, job: _Job) -> list[Measured]:
        """Score and measure one job, a block at a time."""
        prepared, methods, trials = job
        names = list(dict.fromkeys(methods.values()))
        description = f"Evaluating {', '.join(names)}"
        if isinstance(self.network, Posterior) or any(METHODS[name].permutes for name in names):
            blocks, measured = trials.blocks(_CELLS_IN_A_COSTLY_BLOCK), []
            with progress(description if len(blocks) > 1 else None, len(blocks)) as advance:
                for block in blocks:
                    scores = self._costly_scores(prepared, block, names)
                    measured += self.judge.measure(
                        block, {key: scores[methods[key]] for key in methods}
                    )
                    del scores
                    advance(1)
            return measured
        # All that the blocks share is computed first, on every core, and then travels with them.
        prepared.null_model.operator.expect_columns(len(trials))
        firsts = np.unique(trials.labels.background_of, return_index=True)[1]
        score_sets(prepared, trials.take(firsts[:NULLS_KEPT]).inputs(), names, **self.options)
        measure = partial(_measure_scores, self.judge, prepared, methods, self.options)
        return _in_blocks(measure, trials, self.executor, description)

    def _costly_scores(
        self, prepared: PreparedNetwork, block: Trials, methods: list[str]
    ) -> dict[str, np.ndarray]:
        options = self.options.copy()
        options |= {"permutations": self.permutations, "executor": self.executor}
        if not isinstance(self.network, Posterior):
            return score_sets(prepared, block.inputs(), methods, **options)
        options |= {"rng": options.pop("seed"), "kernel": prepared.kernel}
        scores = {}
        for method in methods:
            options["permutations"] = self.permutations if METHODS[method].permutes else None
            ranking = rank_matched(self.network, block.inputs(), method=method, **options)
            scores[method] = ranking.scores.to_numpy()
        return scores


def measure_baselines(
    network: Network, trials: Trials, judge: Judge, *, seed: int, executor: Executor | None
) -> list[Measured]:
    """Measure the rankings by PageRank and by chance."""
    measure = partial(_measure_baseline_block, judge, pagerank(network.adjacency), seed)
    return _in_blocks(measure, trials, executor, "Evaluating the baselines")


def _in_blocks(
    measure: partial[list[Measured]], trials: Trials, executor: Executor | None, description: str
) -> list[Measured]:
    blocks = trials.blocks(_CELLS_IN_A_BLOCK)
    outcomes = map_blocks(measure, blocks, executor=executor, description=description)
    return [part for parts in outcomes for part in parts]


def _measure_scores(
    judge: Judge,
    prepared: PreparedNetwork,
    methods: dict[Ranker, str],
    options: dict[str, Any],
    block: Trials,
) -> list[Measured]:
    scores = score_sets(prepared, block.inputs(), methods.values(), **options)
    return judge.measure(block, {ranker: scores[method] for ranker, method in methods.items()})


def _measure_baseline_block(
    judge: Judge, centrality: np.ndarray, seed: int, block: Trials
) -> list[Measured]:
    repeated = np.broadcast_to(centrality, (len(block), len(centrality))).T
    scores = (repeated, random_scores(block, seed))
    return judge.measure(block, dict(zip(BASELINES, scores, strict=True)))
