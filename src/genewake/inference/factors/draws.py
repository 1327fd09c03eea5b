"""Hidden factors, as the chains draw them."""

import math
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
STEPS_PER_DRAW = 4_000
MULTIPLICATIONS_PER_STEP = 300


@dataclass(frozen=True)
class FactorDraws:
    """The data are standard normal scores times these loadings, plus a part that follows the graph.

    Attributes
    ----------
    components : Components
        Scaled so that what the factors leave of a gene has about the square `degrees_of_freedom`.
    loadings : numpy.ndarray
        Genes by factors.
    start : numpy.ndarray
        The scores at which the chains start, as dimensions by factors.
    degrees_of_freedom : int
        How many independent samples the data are worth.
    """

    components: Components
    loadings: np.ndarray
    start: np.ndarray
    degrees_of_freedom: int

    @property
    def stride(self) -> int:
        """The steps between two draws, which then take a small share of the time."""
        genes, axes = self.components.values.shape
        multiplications = (genes * axes + 2 * self.start.size) * (self.start.shape[1] + 8)
        return STEPS_PER_DRAW + multiplications // MULTIPLICATIONS_PER_STEP

    def scatter(self, scores: np.ndarray) -> Scatter:
        """Return the sums of products that factors with these scores leave."""
        return self.components.less(scores, self.loadings, self.degrees_of_freedom)

    def draw(self, model: "Likelihood", rng: np.random.Generator) -> np.ndarray:
        """Draw the precision matrix and then the scores, and give the model what those leave."""
        model = cast("SeparatedLikelihood", model)
        root = precision_root(model, rng)
        means, spread = scores_given(self.components, self.loadings, root.T @ root)
        # The noise of all dimensions adds up to that of the independent samples.
        spread *= math.sqrt(self.degrees_of_freedom / len(self.start))
        scores = rng.standard_normal(self.start.shape) @ spread
        scores[: len(means)] += means
        model.read(self.scatter(scores))
        return scores
