"""Graphs from the four models that serve as priors."""

import dataclasses
import functools
import math

import numpy as np
import pandas as pd

from genewake.core.errors import require_between, require_count
from genewake.core.network import Network
from genewake.core.record import Note, Rng, counted, seed_of
from genewake.core.running.memory import require_memory
from genewake.io import network_from_edges
from genewake.simulation import links

_BYTES_PER_GENE_OR_LINK = 200


def random_graph(genes: int, *, beta: float, rng: Rng = None) -> Network:
    """Draw an Erdős–Rényi graph, in which each pair is linked with probability `beta`.

    Examples
    --------
    >>> random_graph(4, beta=1.0)
    Network of 4 genes and 6 edges
    """
    genes = require_count("genes", genes)
    beta = require_between("beta", beta, 0, 1, closed=True)
    require_room(genes, beta * genes * (genes - 1) / 2)
    generator = np.random.default_rng(seed_of(rng))
    return network_of(genes, links.random_links(genes, beta=beta, generator=generator))


def static_graph(genes: int, *, gamma: float, k: float, rng: Rng = None) -> Network:
    """Draw a graph from the static model, whose degrees have the exponent `gamma`.

    The i-th of the p genes has a weight P_i ∝ i^(−1/(γ−1)), and the weights sum to 1. Genes i and
    j are linked with probability 1 − exp(−2 p k P_i P_j), so there are up to `k` edges a gene.

    Examples
    --------
    >>> static_graph(1000, gamma=2.2, k=1.5).degrees.idxmax()
    'G0001'
    """
    genes = require_count("genes", genes)
    gamma = require_between("gamma", gamma, 1, math.inf)
    k = require_between("k", k, 0, math.inf, closed=True)
    require_room(genes, genes * k)
    generator = np.random.default_rng(seed_of(rng))
    return network_of(genes, links.static_links(genes, gamma=gamma, k=k, generator=generator))


def poisson_growth_graph(
    genes: int, *, rate: float, a: float, b: float, rng: Rng = None
) -> Network:
    """Grow a graph by preferential attachment, with a Poisson number of links for each new gene.

    Each gene after the first links to each earlier gene i a Poisson number of times, with mean
    `rate` · r(k_i) / Σ r(k). Here k counts the links so far, r(k) = k + `a`, and r(0) = `b`.

    Returns
    -------
    Network
        A pair that was linked more than once has one edge. The network has ``notes`` exactly when
        that happened; the prior's formula is the probability of a run in which it did not.

    Examples
    --------
    >>> print(poisson_growth_graph(2, rate=9, a=0, b=0.5).notes[0])  # doctest: +ELLIPSIS
    Merged ... repeated links.
    """
    genes = require_count("genes", genes)
    rate = require_between("rate", rate, 0, math.inf, closed=True)
    a = require_between("a", a, -1, math.inf)
    b = require_between("b", b, 0, math.inf)
    require_room(genes, genes * rate)
    generator = np.random.default_rng(seed_of(rng))
    drawn = links.poisson_growth_links(genes, rate=rate, a=a, b=b, generator=generator)
    network = network_of(genes, drawn)
    repeats = len(drawn) - network.adjacency.nnz // 2
    notes = (Note(f"Merged {counted(repeats, 'repeated link')}"),) if repeats else ()
    return dataclasses.replace(network, notes=notes)


def proteome_growth_graph(genes: int, *, beta: float, q: float, rng: Rng = None) -> Network:
    """Grow a graph by gene duplication.

    The t-th gene copies an earlier one, chosen uniformly. It links to each neighbor of that gene
    with probability 1 − `q` (1 − `beta`/t), and to any other earlier gene with `beta`/t. Below
    q = 0.5, the mean degree grows without bound.

    Examples
    --------
    >>> proteome_growth_graph(50, beta=0.0, q=0.5)
    Network of 50 genes and 0 edges
    """
    genes = require_count("genes", genes)
    beta = require_between("beta", beta, 0, 1, closed=True)
    q = require_between("q", q, 0, 1, closed=True)
    require_room(genes, 0)
    # The links gained at step t multiply by about (p / t)^(2 (1 - q)) until the last step, p.
    require_room(genes, beta * np.sum((genes / np.arange(2, genes + 1)) ** (2 * (1 - q))) / 2)
    generator = np.random.default_rng(seed_of(rng))
    drawn = links.proteome_growth_links(genes, beta=beta, q=q, generator=generator)
    return network_of(genes, drawn)


def require_room(genes: int, expected_links: float) -> None:
    """Refuse a graph that cannot fit in memory."""
    require_memory(
        _BYTES_PER_GENE_OR_LINK * (genes + expected_links),
        job=f"A graph of {genes:,} genes and about {expected_links:,.0f} edges",
        way_out="Ask for fewer genes, or for a sparser graph.",
    )


def network_of(genes: int, pairs: np.ndarray) -> Network:
    """Name the positions G001, G002 and so on, and join the `pairs` of them."""
    return network_from_edges(numbered("G", genes), pairs[:, 0], pairs[:, 1])


def numbered(prefix: str, count: int) -> pd.Index:
    """Return `count` names, padded so that they sort in the order of their numbers."""
    return _numbered(prefix, count).copy()


@functools.lru_cache(maxsize=4)
def _numbered(prefix: str, count: int) -> pd.Index:
    width = max(3, len(str(count)))
    return pd.Index([f"{prefix}{number:0{width}}" for number in range(1, count + 1)])
