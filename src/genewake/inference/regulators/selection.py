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
    search = _Search(regression, start)
    for _ in range(MOST_MOVES):
        if not search.improve():
            break
    members, places = search.members, np.arange(len(search.members))
    scores, partials, coefficients = search.score(only_the_best=False)
    best = scores.max(axis=1, initial=0)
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


class _Search:
    """A set of predictors on its way to the best one, with their rows of products."""

    def __init__(self, regression: Regression, start: list[int]) -> None:
        self.regression, self.members = regression, list(start)
        self.with_target = np.append(regression.with_target, regression.square_of_the_target)
        self.squares = np.append(regression.squares, regression.square_of_the_target)
        self.rows = np.empty((max(MOST_PREDICTORS, len(start)), len(self.squares)))
        self.rows[: len(start), :-1] = regression.rows(start)
        self.rows[: len(start), -1] = regression.with_target[start]

    def score(self, *, only_the_best: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the moves' scores and partial correlations, and the members' coefficients."""
        from genewake.inference.regulators._moves import Moves, Products, score_moves

        count, samples = len(self.members), float(self.regression.samples)
        products = Products(self.rows[:count].copy(), self.with_target.copy(), self.squares.copy())
        shape = count + 1, len(self.squares) - 1
        moves, members = Moves(np.empty(shape), np.empty(shape)), np.array(self.members, np.int64)
        odds, ridge = self.regression.log_prior_odds, 1 / (samples * COEFFICIENT_VARIANCE)
        score_moves(products, members, odds, samples, ridge, only_the_best, moves)
        return *moves, products.rows[:, -1]

    def improve(self) -> bool:
        """Make the move that gains most, if any gains."""
        scores, count = self.score(only_the_best=True)[0], len(self.members)
        gains = scores.max(axis=1, initial=0)
        gains[:-1] -= scores[np.arange(count), self.members]
        gains[-1] *= count < MOST_PREDICTORS
        if gains[place := gains.argmax()] < 1e-6:
            return False
        if place < count:
            del self.members[place]
            self.rows[place : count - 1] = self.rows[place + 1 : count]
        if scores[place, newcomer := int(scores[place].argmax())] > 0:
            row = self.rows[len(self.members)]
            row[:-1], row[-1] = self.regression.rows([newcomer])[0], self.with_target[newcomer]
            self.members.append(newcomer)
        return True
