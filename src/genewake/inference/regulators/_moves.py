"""The score of each regression that is one move from a given one."""

import math
from typing import NamedTuple

import numpy as np

from genewake.core.running.compilation import compiled, compiled_part


class Products(NamedTuple):
    """Sums of products, with the target as the last variable and the ridge not yet added."""

    #: Members by variables.
    rows: np.ndarray
    with_target: np.ndarray
    squares: np.ndarray


class Moves(NamedTuple):
    """Each candidate in each member's place, and (in the last row) as one more."""

    #: The log posterior odds against leaving the place empty.
    scores: np.ndarray
    partial_correlations: np.ndarray


@compiled
def score_moves(
    products: Products,
    members: np.ndarray,
    log_prior_odds: np.ndarray,
    samples: float,
    ridge: float,
    only_the_best: bool,
    moves: Moves,
) -> None:
    """Fill `moves`, and leave `products` swept on the members.

    With `only_the_best`, a newcomer that cannot lead its row or pass 0 scores −∞, which spares
    most of the logarithms.
    """
    _sweep(products, members, ridge)
    rows, with_target, squares = products
    count, target = len(members), len(log_prior_odds)
    for place in range(count + 1):
        own, variance, coefficient, best = -1, 0.0, 0.0, 0.0
        if place < count:
            own = members[place]
            variance, coefficient = 1 / rows[place, own], rows[place, target]
        # Taking a member out is an update of rank one.
        unexplained = squares[target] + variance * coefficient * coefficient
        for candidate in range(target):
            freed = rows[place, candidate] if place < count else 0.0
            product = with_target[candidate] + variance * freed * coefficient
            square = squares[candidate] + ridge + variance * freed * freed
            if candidate == own:
                product, square = variance * coefficient, variance
            explained = product * product / (square * unexplained)
            score, partial = log_prior_odds[candidate], 0.0
            hopeless = samples * explained <= 2 * (best - score) * (1 - explained)
            if candidate != own and (square == math.inf or (only_the_best and hopeless)):
                score = -math.inf
            else:
                score -= (math.log(square / ridge) + samples * math.log(1 - explained)) / 2
                best = max(best, score)
                partial = math.copysign(math.sqrt(explained), product)
            moves.scores[place, candidate] = score
            moves.partial_correlations[place, candidate] = partial


@compiled_part
def _sweep(products: Products, members: np.ndarray, ridge: float) -> None:
    """Regress all variables on the members, by Gauss–Jordan elimination.

    The rows then hold the coefficients, and in the members' columns the inverse of their products.
    The rest is of the residuals; a member's square is infinite, since it cannot join twice.
    """
    rows, with_target, squares = products
    count, variables = rows.shape
    for place in range(count):
        own = members[place]
        scale, of_target = 1 / (rows[place, own] + ridge), rows[place, variables - 1]
        rows[place, own] = 1.0
        for variable in range(variables):
            coefficient = rows[place, variable] * scale
            with_target[variable] -= coefficient * of_target
            squares[variable] -= coefficient * rows[place, variable]
            rows[place, variable] = coefficient
        squares[own] = math.inf
        for other in range(count):
            if other != place:
                weight, rows[other, own] = rows[other, own], 0.0
                for variable in range(variables):
                    rows[other, variable] -= weight * rows[place, variable]
