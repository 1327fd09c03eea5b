"""How many hidden factors there are: they compete with the graph, by marginal likelihood.

A hub with its neighbors can pass for a factor, and a factor for a hub, and no chain of small moves
gets from one to the other. So the search makes the large moves, and the chains start where it ends.
"""

import math
from dataclasses import replace

import numpy as np

from genewake.inference.factors import spectrum
from genewake.inference.factors.dependence import information_left
from genewake.inference.factors.fit import FactorFit
from genewake.inference.factors.trial import Trial

#: So few genes are the graph's business, whatever ties them.
FEWEST_GENES = 6
#: A factor with this many times the signal of its best gene is no hub, and needs no trial. Few
#: samples blur that ratio, by the second number over the degrees of freedom.
BEYOND_A_GENE, BLUR = 3.0, 80.0
#: A wholly one-sided factor may be the work of so many more hubs than one.
HUBS_THAT_SWAY = 3
#: In log likelihood for each gene: the head start for each other factor, and the most.
HEAD_START, MOST_HEAD_START = 0.25, 3.0
#: The failed trials after which a kind of move is given up.
PATIENCE = 3
MOST_ROUNDS = 3
SETTLED_SHARE = 0.95
HUBS_TO_DOUBT = 60
MOST_GENES_OF_A_MODULE = 200
# In log likelihood: what a hub must leave unexplained among its neighbors, to be worth a trial.
DOUBT = 3.0


def search(start: Trial, values: np.ndarray | None, *, learn_count: bool) -> Trial:
    """Return the best trial that was found, from one without edges.

    Too many factors come first, since edges that have once taken a factor's place would hide it.
    Given the `values`, as samples by genes, the information in a sample is learned too.
    """

    def informed(trial: Trial) -> Trial:
        if values is None:
            return trial
        whole = trial.fit.unshrunk()
        left = information_left(whole, whole.root(trial.model), values)
        return replace(trial, fit=replace(trial.fit, information=min(left, start.fit.information)))

    best = informed(start.settled(start.fit, turns=1))
    best = _descended(_generous(start, best)) if learn_count else best.settled(best.fit)
    for _ in range(MOST_ROUNDS * learn_count):
        before, best = best, _with_modules(_with_outstanding(_with_fewer(_without_sway(best))))
        if best is before:
            break
    best = best.holding(informed(best).fit.unshrunk())
    # Edges that dependence made will go once it is allowed for, and show more of it.
    for _ in range(MOST_ROUNDS):
        before, best = best, informed(best)
        if best.fit.information > SETTLED_SHARE * before.fit.information:
            break
        best = best.holding(best.fit)
    return best


def _generous(start: Trial, first: Trial) -> Trial:
    """Add every direction that stands out on the empty graph."""
    fit = replace(start.fit, information=first.fit.information)
    more = spectrum.outstanding(fit, start.root)
    if not more.size:
        return first.settled(first.fit)
    directions = np.linalg.qr(np.hstack([fit.means, more]))[0]
    fit = FactorFit.along(fit.components, directions, fit.information)
    return start.settled(fit.improved(start.model))


def _descended(trial: Trial) -> Trial:
    """Give one factor after another to the graph, better or not, and return the best on the way.

    While some factors are plainly genes, the evidence is too rough to stop at.
    """
    best = trial
    while trial.fit.count and (_is_idle(trial) or _in_doubt(trial)):
        trial = _released(trial, 0)
        if _is_idle(best) or trial.beats(best):
            best = trial
        elif trial.fit.count <= best.fit.count - PATIENCE and (_standing(trial.fit) > 2).all():
            break
    return best


def _is_in_doubt(fit: FactorFit) -> np.ndarray:
    """Mark the factors for which genes could nearly stand in."""
    return _standing(fit) < BEYOND_A_GENE + BLUR / fit.degrees_of_freedom


def _in_doubt(trial: Trial) -> int:
    return int(_is_in_doubt(trial.fit).sum())


def _standing(fit: FactorFit) -> np.ndarray:
    """Return how far each factor is from being a gene, or the sway of a few linked hubs."""
    return fit.leftovers / (1 + HUBS_THAT_SWAY * fit.one_sidedness)


def _is_idle(trial: Trial) -> bool:
    return bool((trial.fit.touched < FEWEST_GENES).any())


def _released(trial: Trial, rank: int) -> Trial:
    """Go on without the factors on few genes or, if there are none, the one of this rank."""
    fit = trial.fit
    if _is_idle(trial):
        return trial.settled(fit.without(np.flatnonzero(fit.touched < FEWEST_GENES)))
    return trial.settled(fit.released(np.argsort(_standing(fit))[rank], trial.root))


def _without_sway(best: Trial) -> Trial:
    """Try to give the graph what moves all genes together, which several factors may share."""
    if best.fit.count < 2 or not _is_in_doubt(fit := best.fit.leveled())[0]:
        return best
    trial = best.settled(fit.released(0, best.root), turns=3)
    return trial if trial.beats(best) else best


def _with_fewer(best: Trial) -> Trial:
    """Try to give the graph the factors that are in doubt, and the next one."""
    failures = 0
    while _is_idle(best) or failures < min(PATIENCE, _in_doubt(best) + 1, best.fit.count):
        trial = _released(best, failures)
        kept = not _is_idle(best) and _is_worth_it(best, trial)
        best, failures = (best, failures + 1) if kept else (trial, 0)
    return best


def _is_worth_it(more: Trial, fewer: Trial) -> bool:
    """Whether to keep a factor. One that is beyond doubt has a head start, for each of its genes.

    Data with many factors are likely to have one more, and edges in its place would be false.
    """
    genes = max(more.fit.touched.sum() - fewer.fit.touched.sum(), 0)
    each = min(HEAD_START * fewer.fit.count, MOST_HEAD_START)
    return more.beats(fewer, each * genes * (_in_doubt(more) <= _in_doubt(fewer)))


def _with_outstanding(best: Trial) -> Trial:
    """Add the strongest direction that the graph and the factors leave, while that pays."""
    while (more := spectrum.outstanding(best.fit, best.root)).size:
        trial = _joined(best, more[:, 0], np.arange(best.target.genes))
        if trial is best:
            break
        best = trial
    return best


def _with_modules(best: Trial) -> Trial:
    """Try a factor in place of each hub whose neighbors have more in common than the hub."""
    tried, failures = np.zeros(best.target.genes, bool), 0
    while failures < PATIENCE and best.fit.count < spectrum.most_factors(best.fit.components):
        modules = [genes for genes in _doubtful_hubs(best) if not tried[genes[0]]]
        if not modules:
            break
        tried[modules[0][0]] = True
        direction = np.linalg.svd(best.fit.residuals(modules[0]), full_matrices=False)[2][0]
        trial = _joined(best, direction[: len(best.fit.means)], modules[0])
        best, failures = trial, failures + (trial is best)
    return best


def _joined(best: Trial, direction: np.ndarray, genes: np.ndarray) -> Trial:
    """Return a trial with a factor that starts on these genes, if that is the better."""
    trial = best.settled(best.fit.joined(direction, genes).improved(best.model), turns=3)
    return trial if not _is_idle(trial) and _is_worth_it(trial, best) else best


def _doubtful_hubs(trial: Trial) -> list[np.ndarray]:
    """Return hubs, each followed by its neighbors, by what those share once it is given."""
    scatter, graph, found = trial.fit.scatter, trial.model.graph, []
    ends, others = graph.edges.ravel(), graph.edges[:, ::-1].ravel()
    for hub in np.argsort(-graph.degree, kind="stable")[:HUBS_TO_DOUBT]:
        genes = np.concatenate([[hub], others[ends == hub]])[:MOST_GENES_OF_A_MODULE]
        correlations = scatter.between(genes, genes) / scatter.degrees_of_freedom
        left = correlations[1:, 1:] - np.outer(correlations[0, 1:], correlations[0, 1:])
        weights = correlations[0, 1:] / np.maximum(left.diagonal(), 1e-3)
        excess = max(weights @ left @ weights / max(weights**2 @ left.diagonal(), 1e-9) - 1, 0)
        found.append((scatter.degrees_of_freedom / 2 * (excess - math.log1p(excess)), genes))
    return [genes for doubt, genes in sorted(found, key=lambda one: -one[0]) if doubt > DOUBT]
