"""From the chains' tally to the tables of a posterior."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from genewake.core.convergence import Convergence
from genewake.inference.boosts import Boosts
from genewake.inference.chain import TRACED
from genewake.inference.diagnostics import mixing
from genewake.inference.partial_correlations import partial_correlations
from genewake.inference.tally import Tally
from genewake.inference.target import Target

LEAST_PROBABILITY = 1e-3
INTERVAL = (0.025, 0.975)
LEAST_HUB_DEGREE = 5
CHANCE_OF_A_HUB_AT_RANDOM = 0.05
DRAWS_OF_THE_LAW = 20


class Outcome(NamedTuple):
    """What the chains have found, or an exact computation in their place."""

    tally: Tally
    convergence: Convergence
    boosts: Boosts
    least_probability: float = LEAST_PROBABILITY


def edge_table(target: Target, tally: Tally, genes: pd.Index) -> pd.DataFrame:
    """List the pairs that have some probability, best first; ties go to the stronger."""
    pooled = tally.pooled
    pooled.data[pooled.data < LEAST_PROBABILITY] = 0
    pooled.eliminate_zeros()
    pairs = pooled.tocoo()
    tau = tally.traces[..., TRACED.index("tau")].mean()
    strengths = partial_correlations(target.scatter, pairs, tau)
    order = np.lexsort((-np.abs(strengths), -pairs.data))
    return pd.DataFrame(
        {
            "source": genes[pairs.row[order]],
            "target": genes[pairs.col[order]],
            "probability": pairs.data[order],
            "partial_correlation": strengths[order],
        }
    )


def trace_tables(target: Target, tally: Tally) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the traces, and the summary of each."""
    chains, draws, width = tally.traces.shape
    flat = tally.traces.reshape(-1, width)
    columns = dict(zip((*TRACED, *target.prior.bounds), flat.T, strict=True))
    fixed = {name for name in target.prior.bounds if getattr(target.prior, name) is not None}
    if (exponent := target.prior.degree_exponent(flat[:, len(TRACED) :])) is not None:
        columns["degree_exponent"] = exponent
        if "gamma" in fixed or fixed == set(target.prior.bounds):
            fixed.add("degree_exponent")
    if target.model.tau is not None:
        fixed.add("tau")
    parameters = pd.DataFrame(
        [
            (trace.mean(), *np.quantile(trace, INTERVAL), *mixing(trace.reshape(chains, draws)))
            for trace in columns.values()
        ],
        index=pd.Index(list(columns), name="parameter"),
        columns=["mean", "low", "high", "r_hat", "effective_draws"],
    )
    parameters["fixed"] = parameters.index.isin(fixed)
    places = {
        "chain": np.repeat(np.arange(chains), draws),
        "step": np.tile(np.arange(1, draws + 1) * tally.trace_stride, chains),
    }
    return pd.DataFrame(places | columns), parameters


def degree_tables(
    target: Target, tally: Tally, genes: pd.Index
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the degrees by gene, and their distribution."""
    size = target.genes
    graphs = [graph for chain in tally.graphs for graph in chain]
    degrees = np.array([np.bincount(graph.ravel(), minlength=size) for graph in graphs], np.int32)
    low, high = np.quantile(degrees, INTERVAL, axis=0)
    by_gene = {
        "expected_degree": tally.degree_steps / tally.steps.sum(),
        "low": low,
        "high": high,
        "hub_probability": np.mean(degrees >= hub_degrees(degrees)[:, None], axis=0),
    }
    most = max(int(degrees.max()), 1)
    shares = np.array([np.bincount(row, minlength=most + 1) for row in degrees]) / size
    low, high = np.quantile(shares, INTERVAL, axis=0)
    values = np.concatenate(list(tally.traces[..., len(TRACED) :]))
    spaced = values[:: -(-len(values) // DRAWS_OF_THE_LAW)]
    laws = [law for row in spaced if (law := target.prior.degree_law(row, size, most)) is not None]
    by_degree = {
        "share": shares.mean(axis=0),
        "low": low,
        "high": high,
        "fitted": np.mean(laws, axis=0) if laws else np.nan,
    }
    return pd.DataFrame(by_gene, index=genes), pd.DataFrame(by_degree).rename_axis("degree")


def hub_degrees(degrees: np.ndarray) -> np.ndarray:
    """For each graph, the least degree of a hub: one that a random graph would seldom reach."""
    genes = degrees.shape[1]
    density = degrees.mean(axis=1, keepdims=True) / (genes - 1)
    expected_above = genes * special.bdtrc(np.arange(degrees.max() + 1), genes - 1, density)
    least = np.sum(expected_above > CHANCE_OF_A_HUB_AT_RANDOM, axis=1) + 1
    return np.maximum(least, LEAST_HUB_DEGREE)
