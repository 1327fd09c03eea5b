"""Bayesian variable selection for one target, from the best regression and its neighbors.

All variables have length 1. With coefficients from N(0, v σ²), a set S of predictors has the Bayes
factor det(I + G/λ)^(−1/2) (1 − rᵀ(G + λI)⁻¹ r)^(−n/2), where λ = 1/(nv), G holds the correlations
within S, and r those with the target.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

COEFFICIENT_VARIANCE = 2.0
MOST_PREDICTORS = 12
# Every move gains, so the search ends by itself; this only bounds its time.
MOST_MOVES = 50


class Regression(NamedTuple):
    """A target's candidate predictors. `rows` gives the products of some of them with all."""

    rows: Callable[[list[int]], np.ndarray]
    with_target: np.ndarray
    squares: np.ndarray
    log_prior_odds: np.ndarray
    samples: float
    square_of_the_target: float = 1.0


class Selection(NamedTuple):
    """The best set with its coefficients; and each candidate's log odds and partial correlation."""

    members: list[int]
    coefficients: np.ndarray
    log_odds: np.ndarray
    partial_correlations: np.ndarray


def select(regression: Regression, start: list[int]) -> Selection:
    """Add, drop and swap predictors while that gains; then weigh each against the last moves."""
    members = start
    for move in range(MOST_MOVES + 1):
        scores, partials, coefficients = _scores(regression, members)
        places = np.arange(len(members))
        best = np.maximum(scores.max(axis=1), 0)
        gains = best - np.append(scores[places, members], 0)
        gains[-1] *= len(members) < MOST_PREDICTORS
        if gains[place := gains.argmax()] < 1e-6 or move == MOST_MOVES:
            break
        newcomer = [int(scores[place].argmax())] if best[place] > 0 else []
        members = members[:place] + members[place + 1 :] + newcomer
    # A candidate can join the set, or take a member's place against all its rivals for it.
    weights = np.exp(np.maximum(scores[:-1] - best[:-1, None], -700))
    own = weights[places, members]
    weights[places, members] = 0
    rivals = weights.sum(axis=1) + np.exp(-np.minimum(best[:-1], 700))
    odds = np.sum(weights / ((rivals + own)[:, None] - weights).clip(1e-300), axis=0)
    log_odds = np.logaddexp(scores[-1], np.log(odds + 1e-300))
    log_odds[members] = np.log(own / rivals)
    likeliest = np.argmax(scores - best[:, None], axis=0)
    return Selection(members, coefficients, log_odds, partials[likeliest, np.arange(len(odds))])


def given(regression: Regression, fixed: list[int]) -> Regression:
    """Return the regression of what these candidates leave of the target, on what they leave."""
    rows = regression.rows(fixed)
    # A little is added, as two components may be nearly one without the target's part.
    weights = np.linalg.inv(np.linalg.cholesky(rows[:, fixed] + 1e-6 * np.eye(len(fixed))))
    parts, of_target = weights @ rows, weights @ regression.with_target[fixed]
    odds = regression.log_prior_odds.copy()
    odds[fixed] = -np.inf
    return Regression(
        lambda members: regression.rows(members) - parts[:, members].T @ parts,
        regression.with_target - of_target @ parts,
        regression.squares - np.einsum("ij,ij->j", parts, parts),
        odds,
        regression.samples,
        regression.square_of_the_target - of_target @ of_target,
    )


def _scores(regression: Regression, members: list[int]) -> tuple[np.ndarray, ...]:
    """Score each candidate in each member's place, and (in the last row) as one more.

    Returns the log posterior odds against leaving the place empty, the partial correlations, and
    the members' coefficients.
    """
    samples, with_target = regression.samples, regression.with_target
    ridge, places = 1 / (samples * COEFFICIENT_VARIANCE), np.arange(len(members))
    rows = regression.rows(members)
    inverse = np.linalg.inv(rows[:, members] + ridge * np.eye(len(members)))
    solved, coefficients = inverse @ rows, inverse @ with_target[members]
    # Taking a member out is an update of rank one; for the last row nothing is taken out.
    freed = np.zeros((len(members) + 1, len(with_target) + 1))
    freed[:-1, :-1], freed[:-1, -1] = solved, coefficients
    freed[:-1] /= np.sqrt(inverse.diagonal())[:, None]
    of_target, freed = freed[:, -1:], freed[:, :-1]
    products = with_target - coefficients @ rows + freed * of_target
    squares = regression.squares + ridge - np.einsum("ij,ij->j", solved, rows) + freed**2
    products[:, members], squares[:, members] = 0, np.inf
    products[places, members] = coefficients / inverse.diagonal()
    squares[places, members] = 1 / inverse.diagonal()
    unexplained = (
        regression.square_of_the_target - coefficients @ with_target[members] + of_target**2
    )
    partials = products / np.sqrt(squares * unexplained)
    evidence = -(np.log(squares / ridge) + samples * np.log1p(-(partials**2))) / 2
    return regression.log_prior_odds + evidence, partials, coefficients
