"""Whether a regulator holds its place against every other explanation of a gene.

The rivals are the genes that are not listed, be they regulators or fellow targets, and the leading
principal components, which stand for what was not measured.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from genewake.inference.preparation.components import leading_axes
from genewake.inference.regulators import rates
from genewake.inference.regulators.selection import Regression, select
from genewake.inference.scatter import Scatter

ROUNDS = 3
RIVALS_A_ROUND = 12


class Contested(NamedTuple):
    """The log odds as genes by regulators, and what was learned on the way."""

    log_odds: np.ndarray
    samples: float
    #: What known pairs have earned, and pairs of two regulators.
    log_known_odds: float
    log_mutual_odds: float


def against_rivals(
    values: np.ndarray, regulators: np.ndarray, known: np.ndarray, samples: float, *, learn: bool
) -> Contested:
    """Regress each gene on the regulators, the components and its closest other genes.

    `known` marks genes by regulators. If `learn`, there may prove to be fewer `samples`.
    """
    genes, most, by_knowledge = values.shape[1], samples, 0.0
    variables, own_parts = _with_components(values)
    scatter, size = Scatter.of(variables.T, 1), len(variables)
    always = np.concatenate([regulators, np.arange(genes, size)])
    unlisted = np.setdiff1d(np.arange(genes), regulators)
    kinds = [kind for kind in (regulators, unlisted, always[len(regulators) :]) if len(kind)]
    prior = np.where(np.arange(size) < genes, -np.log(genes), -2.0)
    rivals: list[np.ndarray] = [unlisted[:0]] * genes
    members: list[list[int]] = [[] for _ in range(genes)]
    log_odds, residuals = np.empty((genes, len(regulators))), variables[:genes]
    for _ in range(ROUNDS):
        targets, fits = np.zeros(size), sparse.lil_array((genes, size))
        for gene, closest in enumerate(_closest(residuals, variables, unlisted)):
            # Later rivals are appended, so that the members keep their places.
            rivals[gene] = np.append(rivals[gene], closest[~np.isin(closest, rivals[gene])])
            candidates = np.concatenate([always, rivals[gene]])
            odds = np.where(candidates == gene, -np.inf, prior[candidates])
            odds[: len(regulators)] += by_knowledge * known[gene]
            regression = _regression(scatter, gene, candidates, own_parts[gene], odds, samples)
            members[gene], coefficients, found, _ = select(regression, members[gene])
            log_odds[gene] = found[: len(regulators)]
            targets[candidates] += special.expit(found)
            fits[gene, candidates[members[gene]]] = coefficients
        for kind in kinds:
            prior[kind] = rates.log_prior_odds(targets[kind], genes)
        by_knowledge = rates.log_odds_of_a_kind(special.expit(log_odds), known)
        fitted = fits.tocsr()
        own = fitted[:, genes:].multiply(own_parts).sum(axis=1)
        residuals = variables[:genes] * (1 + own[:, None]) - fitted @ variables
        if learn:
            samples = rates.effective_samples(residuals, most)
    mutual = np.zeros(known.shape, bool)
    mutual[regulators] = True
    by_mutuality = rates.log_odds_of_a_kind(special.expit(log_odds), mutual)
    return Contested(log_odds, samples, by_knowledge, by_mutuality)


def _with_components(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the genes and the components as rows of length 1, and each gene's part in those."""
    values = values / np.linalg.norm(values, axis=0)
    axes = leading_axes(values)
    if len(values) > values.shape[1]:
        # Only products matter, and fewer rows give the same.
        values = np.asarray(np.linalg.qr(values, mode="r"))
    components = values @ axes
    lengths = np.linalg.norm(components, axis=0)
    return np.vstack([values.T, (components / lengths).T]), axes / lengths


def _closest(residuals: np.ndarray, variables: np.ndarray, unlisted: np.ndarray) -> np.ndarray:
    """Return, for each gene, the unlisted genes that would explain most of what is left of it."""
    count = min(RIVALS_A_ROUND + 1, len(unlisted))
    if count == 0:
        return np.empty((len(residuals), 0), int)
    others = variables[unlisted].T
    blocks = np.array_split(residuals, len(residuals) * len(unlisted) // 4_000_000 + 1)
    found = [np.argpartition(-np.abs(block @ others), count - 1)[:, :count] for block in blocks]
    return unlisted[np.concatenate(found)]


def _regression(
    scatter: Scatter,
    gene: int,
    candidates: np.ndarray,
    own_parts: np.ndarray,
    log_prior_odds: np.ndarray,
    samples: float,
) -> Regression:
    """Set up a gene's regression, with its own part taken out of each component."""
    products = scatter.between(np.array([gene]), candidates)[0]
    own, first = np.zeros(len(candidates)), scatter.genes - len(own_parts)
    own[candidates >= first], own[candidates == gene] = own_parts, 1
    with_target = products - own

    def rows(members: list[int]) -> np.ndarray:
        whole = scatter.between(candidates[members], candidates)
        return whole - own[members, None] * with_target - products[members, None] * own

    return Regression(rows, with_target, 1 - 2 * own * products + own**2, log_prior_odds, samples)
