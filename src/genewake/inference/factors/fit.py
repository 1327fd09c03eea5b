"""The likeliest factors, given a graph."""

import functools
import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from genewake.inference.factors import conditionals
from genewake.inference.factors.components import Components
from genewake.inference.factors.draws import FactorDraws
from genewake.inference.factors.sparsity import quartimax, sparsest_remainder
from genewake.inference.scatter import Scatter

if TYPE_CHECKING:
    from genewake.inference.models._separated import SeparatedLikelihood

# The share of genes that a factor touches is Beta(this, 1): a handful is the graph's business.
SHARE_SHAPE = 4.0
# The variance of its loadings there is inverse gamma, with the shape 1 and this scale.
VARIANCE_SCALE = 0.05
# Genes load alike if the average one has this share of the best one's signal.
ALIKE = 0.4
FACTORS_THAT_BLUR = 4
LEAST_FREEDOM = 2
STEPS_PER_FIT = 2
_BY_FACTOR = ("scores", "loadings", "touched", "variances", "occam")


@dataclass(frozen=True)
class FactorFit:
    """Factors as expectation and maximization leave them. Each has a column in every array.

    Attributes
    ----------
    components : Components
        With genes of length 1.
    scores : numpy.ndarray
        Their means by axis, and below those some rows that stand for their uncertainty. Each column
        has the length 1.
    loadings : numpy.ndarray
    touched, variances : numpy.ndarray
        The number of genes with a loading, and the variance of those, in residual variances.
    occam : numpy.ndarray
        The log likelihood that is lost when the loadings are integrated out.
    information : float
        The share of an independent sample that each is worth.
    """

    components: Components
    scores: np.ndarray
    loadings: np.ndarray
    touched: np.ndarray
    variances: np.ndarray
    occam: np.ndarray
    information: float

    @classmethod
    def along(
        cls, components: Components, directions: np.ndarray, information: float
    ) -> "FactorFit":
        """Start from orthonormal directions."""
        loadings = components.along(directions)
        touched = np.full(directions.shape[1], len(loadings) / 2)
        fit = cls(components, directions, loadings, touched, touched, 0 * touched, information)
        fit = fit.turned()
        return replace(fit, variances=2 * np.mean(fit.standard_loadings**2, axis=0))

    @classmethod
    def principal(cls, components: Components, count: int, information: float) -> "FactorFit":
        """Start from the first principal components."""
        return cls.along(components, np.eye(components.values.shape[1], count), information)

    @property
    def count(self) -> int:
        """The number of factors."""
        return len(self.touched)

    @property
    def means(self) -> np.ndarray:
        """The expected scores, by axis."""
        return self.scores[: self.components.values.shape[1]]

    @property
    def dimensions(self) -> float:
        """The degrees of freedom that the loadings leave to the average gene."""
        return self.components.dimensions - self.touched.sum() / len(self.loadings)

    @property
    def degrees_of_freedom(self) -> int:
        """As many independent samples as those are worth."""
        return max(round(self.information * self.dimensions), LEAST_FREEDOM)

    @functools.cached_property
    def unexplained(self) -> np.ndarray:
        """The share of each gene's variance that the factors leave."""
        fitted = self.loadings @ (self.scores.T @ self.scores)
        explained = np.sum((2 * self.components.along(self.scores) - fitted) * self.loadings, 1)
        return np.maximum(1 - explained, 1e-6)

    @functools.cached_property
    def standard_loadings(self) -> np.ndarray:
        """The loadings, in residual standard deviations."""
        return self.loadings / np.sqrt(self.unexplained)[:, None]

    @property
    def scales(self) -> np.ndarray:
        """What to multiply each gene by, for `scatter` to be standardized."""
        return np.sqrt(self.degrees_of_freedom / self.unexplained)

    @functools.cached_property
    def scaled(self) -> Components:
        """The components, so multiplied."""
        return self.components.scaled(self.scales)

    @functools.cached_property
    def scatter(self) -> Scatter:
        """The expected sums of products, once the factors are taken out."""
        freedom = self.degrees_of_freedom
        return self.scaled.less(self.scores * math.sqrt(freedom), self.standard_loadings, freedom)

    @property
    def log_volume(self) -> float:
        """The log determinant of the scores' posterior covariance in one sample."""
        spread = self.scores[len(self.means) :]
        return float(np.linalg.slogdet(spread.T @ spread)[1])

    @property
    def signals(self) -> np.ndarray:
        """By factor: the variance of its scores that the genes reveal, over that which stays."""
        return 1 / np.sum(self.scores[len(self.means) :] ** 2, axis=0) - 1

    @functools.cached_property
    def leftovers(self) -> np.ndarray:
        """Each factor's signal over that in its best gene: about 1 if that gene is the factor."""
        return self.signals / (1 + np.max(self.unshrunk().standard_loadings ** 2, axis=0))

    @property
    def one_sidedness(self) -> np.ndarray:
        """By factor: 1 if it moves all genes the same way, some far more than others, as hubs do.

        It is near 0 if it moves few genes, or both ways, or all alike as a library's size does. It
        fades among many factors, from which the hubs' part cannot be split off cleanly.
        """
        alike = np.minimum(self.leftovers / (ALIKE * self.touched + 1e-300), 1)
        # Loadings of random signs would lean to one side by up to two standard errors.
        lean = np.maximum(self.loadings.sum(axis=0) ** 2 - 4 * np.sum(self.loadings**2, axis=0), 0)
        balance = lean / (np.abs(self.loadings).sum(axis=0) ** 2 + 1e-300)
        fade = FACTORS_THAT_BLUR / (FACTORS_THAT_BLUR + self.count - 1)
        return fade * balance * (1 - alike**2) * self.touched / len(self.loadings)

    def residuals(self, genes: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return what the factors leave of these genes, as rows of length 1."""
        left = self.loadings[genes] @ -self.scores.T
        left[:, : len(self.means)] += self.components.values[genes]
        return left / np.sqrt(self.unexplained[genes])[:, None]

    def root(self, model: "SeparatedLikelihood") -> sparse.csr_array:
        """Fit the precision matrix of `scatter` on the model's graph, and return its root."""
        model.read(self.scatter)
        return conditionals.precision_root(model)

    def for_chains(self) -> FactorDraws:
        """Return what the chains need to draw the factors."""
        freedom = self.degrees_of_freedom
        expected = self.scores * math.sqrt(freedom)
        return FactorDraws(self.components, self.scales, self.standard_loadings, expected, freedom)

    def worth(self, information: float) -> "FactorFit":
        """Return the fit for samples that each hold so much information."""
        return replace(self, information=information)

    def unshrunk(self) -> "FactorFit":
        """Return the fit with each gene regressed on all factors, as on covariates.

        Where a loading is shrunk, an edge can live on the part of the factor that stays behind.
        """
        along = self.components.along(self.scores)
        loadings = np.linalg.solve(self.scores.T @ self.scores, along.T).T
        touched = np.full(self.count, float(len(along)))
        return replace(self, loadings=np.ascontiguousarray(loadings), touched=touched)

    def turned(self) -> "FactorFit":
        """Return the same fit, turned so that sparse factors part from dense ones."""
        return self._rotated(quartimax(self.standard_loadings))

    def leveled(self) -> "FactorFit":
        """Return the same fit, turned so that the first factor alone moves the genes' mean."""
        means = self.standard_loadings.mean(axis=0)
        return self._rotated(np.linalg.qr(means[:, None], mode="complete")[0])

    def _rotated(self, rotation: np.ndarray) -> "FactorFit":
        scores = self.scores @ rotation
        sizes = np.linalg.norm(scores, axis=0)
        return replace(
            self,
            scores=scores / sizes,
            loadings=self.loadings @ rotation * sizes,
            touched=self.touched @ rotation**2,
            variances=self.variances @ rotation**2,
        )

    def without(self, factors: np.ndarray | int) -> "FactorFit":
        """Return the fit without some factors."""
        rest: dict[str, Any] = {
            name: np.delete(getattr(self, name), factors, -1) for name in _BY_FACTOR
        }
        return replace(self, **rest)

    def released(self, factor: int, root: sparse.csr_array) -> "FactorFit":
        """Leave a factor to the graph, but for the part of it that the other factors can take.

        A hub that has become a factor brings its own share of the true factors along. Left in the
        residuals, that share would link the hub to every gene.
        """
        shares = sparsest_remainder(root @ self.standard_loadings, factor, self.degrees_of_freedom)
        rest = self.without(factor)
        scores = rest.scores + np.outer(self.scores[:, factor], shares)
        sizes, axes = np.linalg.eigh(scores.T @ scores)
        stretch = axes * np.sqrt(sizes) @ axes.T
        return replace(
            rest, scores=scores @ np.linalg.inv(stretch), loadings=rest.loadings @ stretch
        )

    def joined(self, direction: np.ndarray, genes: np.ndarray) -> "FactorFit":
        """Return the fit with one more factor, which starts along a direction and on some genes."""
        scores, loadings = _padded(direction[:, None], len(self.scores)), 0 * self.unexplained
        standard = self.residuals(genes) @ scores[:, 0]
        loadings[genes] = 0.9 * standard * np.sqrt(self.unexplained[genes])
        new: tuple[Any, ...] = (
            scores,
            loadings[:, None],
            [len(genes) * 0.75],
            [np.mean(standard**2) + 0.05],
            [0],
        )
        joined = zip(_BY_FACTOR, new, strict=True)
        more: dict[str, Any] = {key: np.hstack([getattr(self, key), one]) for key, one in joined}
        return replace(self, **more)

    def improved(self, model: "SeparatedLikelihood") -> "FactorFit":
        """Return the fit after some steps of expectation and maximization, on the model's graph."""
        root = self.root(model)
        precision, length = root.T @ root, math.sqrt(self.degrees_of_freedom)
        loadings, touched, variances = self.standard_loadings, self.touched, self.variances
        genes, shape = len(loadings), SHARE_SHAPE
        for _ in range(STEPS_PER_FIT):
            means, spread = conditionals.scores_given(self.scaled, loadings, precision)
            scores = np.concatenate([means / length, spread])
            # Holding the scores' variance at 1 saves many steps (Liu, Rubin and Wu 1998).
            scores /= np.linalg.norm(scores, axis=0)
            prior = (shape + touched) / (shape + 1 + genes), variances
            loadings, (touched, squares, occam) = conditionals.loadings_given(
                self.scaled, scores * length, loadings, precision, prior
            )
            variances = (VARIANCE_SCALE + squares / 2) / (1 + touched / 2)
        # The loadings were taken one by one, but the graph makes them err together.
        together = np.log(precision.diagonal()).sum() - 2 * np.log(root.diagonal()).sum()
        occam -= (touched / genes) ** 2 * together / 2
        loadings *= np.sqrt(self.unexplained)[:, None]
        return FactorFit(
            self.components, scores, loadings, touched, variances, occam, self.information
        )


def _padded(columns: np.ndarray, rows: int) -> np.ndarray:
    return np.pad(columns, ((0, rows - len(columns)), (0, 0)))
