"""Hidden factors, as the chains draw them."""

import functools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from genewake.inference.factors.components import Components
from genewake.inference.factors.conditionals import precision_root, scores_given
from genewake.inference.scatter import Scatter

if TYPE_CHECKING:
    from genewake.inference.models._likelihood import Likelihood
    from genewake.inference.models._separated import SeparatedLikelihood

# A draw's time in steps of the graph: a fixed part, and multiplications that take as long as one.
STEPS_PER_DRAW = 8_000
MULTIPLICATIONS_PER_STEP = 300
STEPS_PER_GENE_IN_A_TURN, LEAST_STEPS_IN_A_TURN = 25, 2_000
# With fewer degrees of freedom, a hub gathers its neighbors only slowly.
CLEAR_FREEDOM = 35
TURNS_IN_A_VISIT = 4


def steps_of_a_turn(genes: int, degrees_of_freedom: int) -> int:
    """Return the steps in which a graph mostly follows a change in the factors."""
    slowness = max(CLEAR_FREEDOM / max(degrees_of_freedom, 8), 1) ** 2
    return round(max(STEPS_PER_GENE_IN_A_TURN * genes, LEAST_STEPS_IN_A_TURN) * slowness)


@dataclass(frozen=True, eq=False)
class FactorDraws:
    """The data are standard normal scores times these loadings, plus a part that follows the graph.

    Attributes
    ----------
    scales : numpy.ndarray
        Times these, what the factors leave of a gene has about the square `degrees_of_freedom`.
    loadings : numpy.ndarray
        Genes by factors, on that scale.
    expected : numpy.ndarray
        The scores' means by axis, and below those some rows that stand for their uncertainty.
    degrees_of_freedom : int
        How many independent samples the data are worth.
    """

    components: Components
    scales: np.ndarray
    loadings: np.ndarray
    expected: np.ndarray
    degrees_of_freedom: int

    @property
    def stride(self) -> int:
        """The steps between two draws, which then take a small share of the time."""
        genes, axes = self.components.values.shape
        count = self.loadings.shape[1]
        multiplications = (genes * axes + 2 * self.components.dimensions * count) * (count + 8)
        return STEPS_PER_DRAW + multiplications // MULTIPLICATIONS_PER_STEP

    def scatter(self, scores: np.ndarray) -> Scatter:
        """Return the sums of products that factors with these scores leave."""
        scaled = self.components.scaled(self.scales)
        return scaled.less(scores, self.loadings, self.degrees_of_freedom)

    def draw(self, model: "SeparatedLikelihood", rng: np.random.Generator) -> np.ndarray:
        """Draw the precision matrix and then the scores, and give the model what those leave."""
        root, scaled = precision_root(model, rng), self.components.scaled(self.scales)
        means, spread = scores_given(scaled, self.loadings, root.T @ root)
        # The noise of all dimensions adds up to that of the independent samples.
        dimensions = self.components.dimensions
        spread *= math.sqrt(self.degrees_of_freedom / dimensions)
        scores = rng.standard_normal((dimensions, len(spread))) @ spread
        scores[: len(means)] += means
        model.read(scaled.less(scores, self.loadings, self.degrees_of_freedom))
        return scores


@dataclass(frozen=True)
class FactorRounds:
    """Rival sets of factors, which each chain visits in turn, so that it averages over them.

    The visits are cut short if a round would not fit into `steps`.
    """

    rivals: tuple[FactorDraws, ...]
    steps: int

    @functools.cached_property
    def stride(self) -> int:
        """The steps between two draws of the scores."""
        return max(rival.stride for rival in self.rivals)

    @functools.cached_property
    def _steps_of_a_visit(self) -> int:
        turn = max(steps_of_a_turn(len(one.scales), one.degrees_of_freedom) for one in self.rivals)
        room = max(self.steps // (len(self.rivals) * self.stride), 1)
        return self.stride * min(math.ceil(TURNS_IN_A_VISIT * turn / self.stride), room)

    def _at(self, now: int) -> FactorDraws:
        return self.rivals[now // self._steps_of_a_visit % len(self.rivals)]

    def scatter(self, scores: np.ndarray, now: int) -> Scatter:
        """Return the sums of products that the factors of this moment leave."""
        return self._at(now).scatter(scores)

    def mean_scatters(self) -> Iterator[tuple[float, Scatter]]:
        """Yield each rival's share of the time, and the scatter that it is expected to leave."""
        for rival, visits in Counter(self.rivals).items():
            yield visits / len(self.rivals), rival.scatter(rival.expected)

    def step(
        self, scores: np.ndarray | None, now: int, model: "Likelihood", rng: np.random.Generator
    ) -> np.ndarray:
        """Draw the scores of the factors whose turn it is."""
        model, rival = cast("SeparatedLikelihood", model), self._at(now)
        if scores is None or rival is not self._at(now - 1):
            model.read(rival.scatter(rival.expected))
        return rival.draw(model, rng)
