"""From two prepared groups to the tables of a comparison."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.record import Record
from genewake.core.results.comparison import OPPOSITE_SIGNS, Comparison, only_in
from genewake.inference.comparison import states
from genewake.inference.comparison.fits import Residuals, fit_groups, likely_pairs, without_factors
from genewake.inference.comparison.states import FIRST, NONE, OPPOSITE, SECOND, SHARED
from genewake.inference.comparison.strengths import strengths_of
from genewake.inference.estimator import LEAST_PROBABILITY
from genewake.inference.partial_correlations import partial_correlations
from genewake.inference.preparation.data import PreparedData, count_pairs
from genewake.inference.preparation.pipeline import Account

# Only so that a gene's copy cannot make a regression singular.
RIDGE = 0.1
METHODS = (
    "A Gaussian graphical model with hidden factors (after Sheridan et al. 2009) was fitted to "
    "each group. Each likely pair was then correlated in both, given the factors and neighbors "
    "that either fit had found. A joint mixture model gave the probability that the pair has no "
    "edge, a shared edge, an edge in one group only, or edges of opposite signs. The shares of "
    "those states and the law of the edges' strengths were learned from the data."
)


def comparison_of(
    groups: Sequence[PreparedData],
    names: Sequence[str],
    account: Account,
    seed: int,
    executor: Executor | None,
) -> Comparison:
    """Judge each likely pair in both groups at once."""
    genes = groups[0].genes
    fits = fit_groups(groups, seed, executor)
    residuals = list(map(without_factors, groups, fits, fits[::-1]))
    pairs = likely_pairs(fits)
    measured = strengths_of(pairs, residuals)
    counts = states.prior_counts(len(genes))
    counts[NONE] += count_pairs(groups[0].is_regulator) - pairs.nnz
    law = states.fit_law(measured, counts)
    chances = states.state_probabilities(
        states.likelihoods(measured, law), counts, np.random.default_rng(seed)
    )
    edges = _edge_table(pairs, chances, residuals, genes, names)
    by_group = {
        "group": names,
        "samples": [len(data.samples) for data in groups],
        "edges": [edges[f"{side}_probability"].sum() for side in ("first", "second")],
        "factors": [fit.weights.shape[1] for fit in fits],
        "information": [fit.information for fit in fits],
    }
    settings = account.settings | {"first": names[0], "second": names[1]}
    del settings["degrees_of_freedom"], settings["regulators"], settings["known_edges"]
    return Comparison(
        edges=edges,
        genes=_gene_table(edges, genes),
        groups=pd.DataFrame(by_group, ["first", "second"]),
        strength_ratio=math.exp(law.log_ratio),
        methods=" ".join([*account.methods, METHODS]),
        record=Record(settings, seed, tuple(account.notes)),
    )


def _edge_table(
    pairs: sparse.coo_array,
    chances: np.ndarray,
    residuals: Sequence[Residuals],
    genes: pd.Index,
    names: Sequence[str],
) -> pd.DataFrame:
    changes = np.array([*map(only_in, names), OPPOSITE_SIGNS], object)
    either = sparse.coo_array((1 - chances[:, NONE], pairs.coords), pairs.shape)
    first, second = (partial_correlations(group.scatter, either, RIDGE) for group in residuals)
    table = pd.DataFrame(
        {
            "source": genes[pairs.row],
            "target": genes[pairs.col],
            "probability": chances[:, FIRST:].sum(axis=1).clip(0, 1),
            "change": changes[chances[:, FIRST:].argmax(axis=1)],
            "first_probability": chances[:, [SHARED, FIRST, OPPOSITE]].sum(axis=1).clip(0, 1),
            "second_probability": chances[:, [SHARED, SECOND, OPPOSITE]].sum(axis=1).clip(0, 1),
            "first_partial_correlation": first,
            "second_partial_correlation": second,
            "shared_probability": chances[:, SHARED],
        }
    )
    order = np.lexsort((-np.abs(first - second), -table["probability"]))
    table = table.iloc[order[either.data[order] >= LEAST_PROBABILITY]].reset_index(drop=True)
    table.insert(3, "fdr", (1 - table["probability"]).expanding().mean())
    return table


def _gene_table(edges: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    columns = {
        "probability": "rewired_edges",
        "shared_probability": "shared_edges",
        "first_probability": "first_degree",
        "second_probability": "second_degree",
    }
    stubs = pd.concat(edges.set_index(end)[list(columns)] for end in ("source", "target"))
    table = stubs.groupby(level=0).sum().reindex(genes, fill_value=0.0).rename(columns=columns)
    return table.rename_axis("gene").sort_values("rewired_edges", ascending=False, kind="stable")
