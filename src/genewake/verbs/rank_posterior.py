"""Rank on each of a posterior's sampled graphs, and pool the results."""

from concurrent.futures import Executor
from functools import partial, reduce
from typing import Any

import numpy as np
from scipy import sparse

from genewake.core.errors import InputError, require_count
from genewake.core.labels import MatchedLabels
from genewake.core.memory import require_memory
from genewake.core.network import Network
from genewake.core.posterior import Posterior
from genewake.core.ranking import given_as_positive
from genewake.core.record import counted
from genewake.core.tasks import run_tasks
from genewake.propagation.kernels import Kernel, Matrix
from genewake.propagation.operators import blocks
from genewake.propagation.scores import METHODS
from genewake.stats.ties import count_ahead
from genewake.verbs.prepare import PreparedNetwork, with_kernel
from genewake.verbs.scoring import propagate

INTERVAL = (0.05, 0.95)
GRAPHS_A_TASK = 10


def average_over_graphs(
    posterior: Posterior,
    prepared: PreparedNetwork,
    matched: MatchedLabels,
    method: str,
    *,
    top_k: int,
    executor: Executor | None,
    **options: Any,
) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    """Return the mean scores, the mean raw scores, and what the graphs say of each gene's rank.

    Each graph is an unweighted network, on which an undefined score counts as 0. Genes that tie
    on a graph all take the last of their places, so that a tie puts no gene in the top.
    """
    top_k = require_count("top_k", top_k)
    if isinstance(prepared.kernel, Matrix):
        msg = "A matrix is the kernel of one network, and a posterior has many. Name a kernel."
        raise InputError(msg)
    if options["permutations"] is not None and not METHODS[method].permutes:
        msg = (
            "Permutation p-values belong to one network, and a posterior has many. Leave out "
            "the permutations, or rank on one, such as posterior.network(fdr=0.1)."
        )
        raise InputError(msg)
    size, sets = matched.values.shape
    count = len(posterior.graphs)
    require_memory(
        (np.min_scalar_type(size).itemsize + 16 / GRAPHS_A_TASK) * count * size * sets,
        job=f"Ranking {counted(sets, 'set')} on {counted(count, 'graph')}",
        way_out="Rank fewer sets at a time.",
    )

    positions = matched.genes.get_indexer(posterior.genes).astype(np.int32)
    graphs = [positions[graph] for graph in posterior.graphs]
    scores, raw, ranks = zip(
        *run_tasks(
            partial(_rank_on_graphs, prepared.kernel, matched, method, options),
            [graphs[some] for some in blocks(count, GRAPHS_A_TASK)],
            executor=executor,
            description="Ranking on the sampled graphs",
        ),
        strict=True,
    )
    low, high, in_top = np.empty((3, size, sets))
    for position in range(sets):
        places = np.sort(np.hstack([part[position] for part in ranks]), axis=1, kind="stable")
        low[:, position], high[:, position] = (places[:, int(at * count)] for at in INTERVAL)
        in_top[:, position] = (places <= top_k).mean(axis=1)
    given = given_as_positive(matched)
    low[given] = high[given] = in_top[given] = np.nan
    details = {"rank_low": low, "rank_high": high, "top_probability": in_top}
    return reduce(np.add, scores) / count, reduce(np.add, raw) / count, details


def _rank_on_graphs(
    kernel: Kernel,
    matched: MatchedLabels,
    method: str,
    options: dict[str, Any],
    graphs: list[np.ndarray],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sums of the scores and raw scores, and the ranks as sets by genes by graphs."""
    size, sets = matched.values.shape
    score_sums, raw_sums = np.zeros((2, sets, size)).transpose(0, 2, 1)
    ranks = np.empty((sets, size, len(graphs)), np.min_scalar_type(size))
    given = given_as_positive(matched)
    for index, edges in enumerate(graphs):
        ends = edges.ravel(), edges[:, ::-1].ravel()
        network = Network(
            matched.genes, sparse.csr_array((np.ones(edges.size), ends), (size, size))
        )
        propagation = propagate(with_kernel(network, kernel), matched, **options)
        scores = np.nan_to_num(METHODS[method].formula(propagation))
        score_sums += scores
        raw_sums += propagation.raw()
        for position, column in enumerate(np.where(given, np.nan, scores).T):
            ranks[position, :, index] = count_ahead(column, column, ties=1)
    return score_sums, raw_sums, ranks
