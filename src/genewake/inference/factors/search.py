"""How many hidden factors there are: they compete with the graph, by marginal likelihood.

A hub with its neighbors can pass for a factor, and a factor for a hub, and no chain of small moves
gets from one to the other. So the search makes the large moves, and the chains average over the
best that it finds.
"""

import functools
import math
from dataclasses import dataclass, field

import numpy as np

from genewake.core.running.tasks import run_tasks
from genewake.inference.factors import spectrum
from genewake.inference.factors.fit import FactorFit
from genewake.inference.factors.modules import doubtful_hubs
from genewake.inference.factors.rivals import Rival, roughness
from genewake.inference.factors.trial import Trial

#: So few genes are the graph's business, whatever ties them. So is a loose module on this share of
#: the genes, which levels off at the last number.
FEWEST_GENES, SHARE_OF_A_MODULE, LARGEST_MODULE = 6, 0.02, 100
#: A module is loose while its factor has under so many times the residual variance of its genes.
TIGHT = 4.0
#: A factor needs so many times the variance at which it would begin to show in the spectrum.
VISIBILITY = 2.0
#: A factor with under the first number times the signal of its best gene is that gene, and with
#: over the second it is no hub. Few samples blur that, by the third over the degrees of freedom.
A_GENE, BEYOND_A_GENE, BLUR = 2.0, 3.0, 80.0
#: A wholly one-sided factor may be the work of so many more hubs than one.
HUBS_THAT_SWAY = 3
#: The trials that a tiny problem can spare for second thoughts, and the size that halves them.
MOST_TRIALS, SIZE_THAT_HALVES = 64, 400
#: While there are trials to spare: the factors beyond need at the start, those that a later round
#: adds, and those whose removal is tried side by side.
SPARE_FACTORS, MORE_FACTORS, WIDTH = 16, 4, 3
#: The failed trials after which a kind of move is given up.
PATIENCE = 2
#: A trial that is so many times the evidence's roughness behind leads nowhere.
HOPELESS = 4
MOST_ROUNDS = 4


@dataclass
class Search:
    """Tries sets of factors, from a trial with no edges and no factors, and keeps them all."""

    start: Trial
    rivals: list[Rival] = field(default_factory=list)

    def best(self) -> Trial:
        """Search, and return the trial with the most evidence.

        Too many factors come first, since edges that have taken a factor's place would hide it.
        """
        plain, generous = self._principal(0), self._principal(self._spare(SPARE_FACTORS))
        best = self._descended(self._tried(self.start, [generous]))
        # On a long way down, a hub may have taken a true factor's place.
        if plain.count < generous.count:
            best = _best_of([best, self._tried(self.start, [plain])])
        for attempt in range(MOST_ROUNDS):
            before, best = best, self._with_modules(self._without_sway(best))
            more = self._afresh(best) if attempt % 2 else self._with_more(best)
            best = _best_of([best, self._descended(more)])
            if _lead(best, before) < roughness(best.fit) and (attempt or not self._spare(1)):
                break
        if best.fit.count and _is_in_doubt(best.fit).all():
            best = _best_of([best, self._tried(self.start, [self.start.fit])])
        return best

    def _spare(self, most: int) -> int:
        """Return as much of a number as the trials that are left allow."""
        genes, axes = self.start.fit.components.values.shape
        size = genes * (1 + axes / SIZE_THAT_HALVES)
        left = MOST_TRIALS / (1 + size / SIZE_THAT_HALVES) - len(self.rivals)
        return int(np.clip(left // WIDTH, 0, most))

    def _tried(self, trial: Trial, fits: list[FactorFit]) -> Trial:
        """Go on from a trial with each of these fits, and return the best."""
        trials, rivals = zip(*run_tasks(functools.partial(_settled, trial), fits), strict=True)
        self.rivals += rivals
        return _best_of(list(trials))

    def _principal(self, spare: int) -> FactorFit:
        """Return every principal component that may be a factor, and some to spare."""
        fit = self.start.fit
        count = spectrum.outstanding(fit, self.start.root, spare).shape[1]
        count = max(count, spectrum.worth_removing(fit))
        return FactorFit.principal(fit.components, count, fit.information)

    def _left_by(self, trial: Trial) -> np.ndarray:
        return spectrum.outstanding(trial.fit, trial.root, self._spare(MORE_FACTORS))

    def _with_more(self, best: Trial) -> Trial:
        """Add the strongest directions that the graph and the factors leave."""
        fit = best.fit
        for direction in self._left_by(best).T:
            fit = fit.joined(direction, np.arange(best.target.genes))
        return best if fit is best.fit else self._tried(best, [fit.improved(best.model)])

    def _afresh(self, best: Trial) -> Trial:
        """Add those directions, and start again without edges."""
        fit = best.fit
        directions = np.linalg.qr(np.hstack([fit.means, self._left_by(best)]))[0]
        return self._tried(
            self.start, [FactorFit.along(fit.components, directions, fit.information)]
        )

    def _descended(self, trial: Trial) -> Trial:
        """Give one factor after another to the graph, better or not; return the best on the way.

        While some factors are plainly genes, the evidence is too rough to stop at.
        """
        best, failures = trial, 0
        while trial.fit.count and (self._spare(1) or _is_in_doubt(trial.fit).any()):
            standing = _standing(trial.fit)
            hopeless = _lead(best, trial) > HOPELESS * roughness(best.fit)
            if standing.min() > A_GENE and (hopeless or failures >= PATIENCE):
                break
            weakest = np.argsort(standing)[: max(self._spare(WIDTH), 1)]
            trial = self._tried(trial, [trial.fit.released(one, trial.root) for one in weakest])
            best, failures = (trial, 0) if _lead(trial, best) > 0 else (best, failures + 1)
        return best

    def _without_sway(self, best: Trial) -> Trial:
        """Try to give the graph what moves all genes together, which several factors may share."""
        if best.fit.count < 2 or not _is_in_doubt(fit := best.fit.leveled())[0]:
            return best
        return _best_of([best, self._tried(best, [fit.released(0, best.root)])])

    def _with_modules(self, best: Trial) -> Trial:
        """Try a factor in place of each hub whose neighbors have more in common than the hub."""
        tried, failures = np.zeros(best.target.genes, bool), 0
        while failures < PATIENCE and best.fit.count < spectrum.most_factors(best.fit):
            modules = [genes for genes in doubtful_hubs(best) if not tried[genes[0]]]
            if not modules:
                break
            tried[modules[0][0]] = True
            direction = np.linalg.svd(best.fit.residuals(modules[0]), full_matrices=False)[2][0]
            fit = best.fit.joined(direction[: len(best.fit.means)], modules[0])
            trial = self._tried(best, [fit.improved(best.model)])
            failures += trial.fit.count <= best.fit.count or _lead(trial, best) <= 0
            best = _best_of([best, trial])
        return best


def _settled(trial: Trial, fit: FactorFit) -> tuple[Trial, Rival]:
    trial = trial.settled(fit)
    while (idle := _idle(trial.fit)).size:
        trial = trial.settled(trial.fit.without(idle))
    return trial, Rival.of(trial)


def _idle(fit: FactorFit) -> np.ndarray:
    """Return the factors on few genes, and the weak ones (Baik, Ben Arous and Péché 2005)."""
    shares, variances = fit.loadings**2, np.sum(fit.standard_loadings**2, axis=0)
    weak = variances < VISIBILITY * math.sqrt(len(shares) / fit.degrees_of_freedom)
    module = 1 / (1 / (SHARE_OF_A_MODULE * len(shares)) + 1 / LARGEST_MODULE)
    narrow = shares.sum(axis=0) ** 2 < module * np.sum(shares**2, axis=0)
    # Genes that are little else than the factor, as the markers of sex are, make no module.
    narrow &= variances < TIGHT * module
    return np.flatnonzero(weak | narrow | (fit.touched < FEWEST_GENES))


def _lead(one: Trial, other: Trial) -> float:
    """Compare their evidence at the degrees of freedom that both have."""
    freedom = min(one.fit.degrees_of_freedom, other.fit.degrees_of_freedom)
    return one.evidence.at(freedom) - other.evidence.at(freedom)


def _best_of(trials: list[Trial]) -> Trial:
    return functools.reduce(lambda best, one: one if _lead(one, best) > 0 else best, trials)


def _standing(fit: FactorFit) -> np.ndarray:
    """Return how far each factor is from being a gene, or the sway of a few linked hubs."""
    return fit.leftovers / (1 + HUBS_THAT_SWAY * fit.one_sidedness)


def _is_in_doubt(fit: FactorFit) -> np.ndarray:
    """Mark the factors for which genes could nearly stand in."""
    return _standing(fit) < BEYOND_A_GENE + BLUR / fit.degrees_of_freedom
