"""Whether a regulator holds its place against every other explanation of a gene.

The rivals are the genes that are not listed, be they regulators or fellow targets, and the leading
principal components, which stand for what was not measured.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from genewake.inference.regulators import rates
from genewake.inference.regulators.components import leading_components, without_hubs
from genewake.inference.regulators.selection import Regression, given, select

ROUNDS = 3
RIVALS_A_ROUND = 12
LOG_ODDS_OF_A_COMPONENT = -2.0
MOST_HUBS = 20
PRODUCTS_AT_ONCE = 4_000_000


class Contested(NamedTuple):
    """The verdicts as genes by regulators, and what was learned on the way."""

    log_odds: np.ndarray
    partial_correlations: np.ndarray
    #: How many genes each gene is expected to explain.
    targets: np.ndarray
    samples: float
    #: What known pairs have earned, and pairs of two regulators.
    log_known_odds: float
    log_mutual_odds: float


class _Products(NamedTuple):
    """The genes and then the components, as unit rows; and their products with the regulators."""

    variables: np.ndarray
    with_regulators: np.ndarray


class _Fit(NamedTuple):
    """One gene's regression, as entries of a matrix of genes by variables."""

    coefficients: np.ndarray
    genes: np.ndarray
    variables: np.ndarray


def against_rivals(
    values: np.ndarray, regulators: np.ndarray, known: np.ndarray, samples: float, *, learn: bool
) -> Contested:
    """Regress each gene on the regulators, the components and its closest other genes.

    `known` marks genes by regulators. If `learn`, there may prove to be fewer `samples`.
    """
    (count, genes), most, by_knowledge = values.shape, samples, 0.0
    rows = _unit_rows(values)
    unlisted = np.setdiff1d(np.arange(genes), regulators)
    prior = np.full(genes, -np.log(genes))
    prior[regulators] = -np.log(len(regulators))
    rivals: list[np.ndarray] = [unlisted[:0]] * genes
    members = _among_regulators(rows, regulators, samples)
    (log_odds, partials), residuals = np.empty((2, *known.shape)), rows
    components, own_parts = leading_components(rows, count)
    mutual = np.zeros(known.shape, bool)
    mutual[regulators] = True
    for last in np.arange(ROUNDS) == ROUNDS - 1:
        variables = np.vstack([rows, components])
        products = _Products(variables, variables @ rows[regulators].T)
        hidden = np.arange(genes, len(variables))
        prior = np.append(prior[:genes], np.full(len(hidden), LOG_ODDS_OF_A_COMPONENT))
        targets, fits = np.zeros(len(variables)), []
        for gene, closest in enumerate(_closest(residuals, rows, unlisted)):
            # Later rivals are appended, so that the members keep their places.
            rivals[gene] = np.append(rivals[gene], closest[~np.isin(closest, rivals[gene])])
            candidates = np.concatenate([regulators, rivals[gene], hidden])
            odds = np.where(candidates == gene, -np.inf, prior[candidates])
            odds[: len(regulators)] += by_knowledge * known[gene]
            regression = _regression(products, gene, candidates, own_parts[gene], odds, samples)
            # Early components may be regulons, and must compete. The last are of what the genes
            # leave, and are all taken out, or a regulator would stand in for several at once.
            if last and len(hidden):
                regression = given(regression, np.flatnonzero(candidates >= genes).tolist())
            chosen, coefficients, found, own_partials = select(regression, members[gene])
            members[gene] = [at for at in chosen if candidates[at] < genes]
            log_odds[gene] = found[: len(regulators)]
            partials[gene] = own_partials[: len(regulators)]
            targets[candidates] += special.expit(found)
            fits.append(_Fit(coefficients, np.full(len(chosen), gene), candidates[chosen]))
        for kind in filter(len, (regulators, unlisted)):
            prior[kind] = rates.log_prior_odds(targets[kind], genes)
        by_knowledge = rates.log_odds_of_a_kind(special.expit(log_odds), known)
        if not last:
            by_mutuality = rates.log_odds_of_a_kind(special.expit(log_odds), mutual)
            left, residuals = _unexplained(rows, components, own_parts, fits)
            samples = rates.effective_samples(residuals, most) if learn else most
            hubs = np.argsort(-targets[:genes])[: min(MOST_HUBS, count // 10, genes // 5)]
            components, own_parts = without_hubs(*leading_components(left, count), rows, hubs)
    return Contested(log_odds, partials, targets[:genes], samples, by_knowledge, by_mutuality)


def _unit_rows(values: np.ndarray) -> np.ndarray:
    """Return rows of length 1 with the genes' correlations, and no more columns than genes."""
    values = values / np.linalg.norm(values, axis=0)
    return np.asarray(np.linalg.qr(values, mode="r") if len(values) > values.shape[1] else values).T


def _among_regulators(rows: np.ndarray, regulators: np.ndarray, samples: float) -> list[list[int]]:
    """Return each gene's best regulators, as a start.

    From nothing, a search takes the fellow targets of two regulators, and then neither of the two
    gains alone.
    """
    products, members = rows @ rows[regulators].T, []
    among = products[regulators]
    for gene, with_target in enumerate(products):
        odds = np.where(regulators == gene, -np.inf, -np.log(len(regulators)))
        regression = Regression(among.__getitem__, with_target, among.diagonal(), odds, samples)
        members.append(select(regression, []).members)
    return members


def _unexplained(
    rows: np.ndarray, components: np.ndarray, own_parts: np.ndarray, fits: list[_Fit]
) -> tuple[np.ndarray, np.ndarray]:
    """Return what the other genes leave of each gene, and what the components leave of that."""
    genes, (weights, *places) = len(rows), map(np.concatenate, zip(*fits, strict=True))
    fitted = sparse.csr_array((weights, places), (genes, genes + len(components)))
    by_genes, by_components = fitted[:, :genes], fitted[:, genes:]
    left, own = rows - by_genes @ rows, by_components.multiply(own_parts).sum(axis=1)
    return left, left - by_components @ components + own[:, None] * rows


def _closest(residuals: np.ndarray, variables: np.ndarray, unlisted: np.ndarray) -> np.ndarray:
    """Return, for each gene, the unlisted genes that would explain most of what is left of it."""
    count = min(RIVALS_A_ROUND + 1, len(unlisted))
    if count == 0:
        return np.empty((len(residuals), 0), int)
    residuals, others = residuals.astype(np.float32), variables[unlisted].T.astype(np.float32)
    blocks = np.array_split(residuals, len(residuals) * len(unlisted) // PRODUCTS_AT_ONCE + 1)
    found = [np.argpartition(-np.abs(block @ others), count - 1)[:, :count] for block in blocks]
    return unlisted[np.concatenate(found)]


def _regression(
    products: _Products,
    gene: int,
    candidates: np.ndarray,
    own_parts: np.ndarray,
    log_prior_odds: np.ndarray,
    samples: float,
) -> Regression:
    """Set up a gene's regression, with its own part taken out of each component.

    The `candidates` are the regulators, some other genes, and the components.
    """
    variables, with_regulators = products
    others = variables[candidates[with_regulators.shape[1] :]].T

    def whole(some: np.ndarray) -> np.ndarray:
        return np.concatenate([with_regulators[some], variables[some] @ others], axis=1)

    with_gene, own = whole(np.array([gene]))[0], np.zeros(len(candidates))
    own[len(candidates) - len(own_parts) :], own[candidates == gene] = own_parts, 1
    with_target = with_gene - own
    weights, parts = np.column_stack([own, with_gene]), np.array([with_target, own])

    def rows(members: list[int]) -> np.ndarray:
        return whole(candidates[members]) - weights[members] @ parts

    return Regression(rows, with_target, 1 - 2 * own * with_gene + own**2, log_prior_odds, samples)
