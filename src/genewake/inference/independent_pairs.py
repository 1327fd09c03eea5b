"""The ridge model's posterior. Its pairs are independent, so it is exact and needs no chain."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize, sparse, special

from genewake.core.convergence import Convergence
from genewake.core.tasks import run_tasks
from genewake.inference.boosts import Boosts
from genewake.inference.ridge import Laws, typical_correlations
from genewake.inference.summaries import LEAST_PROBABILITY, Outcome
from genewake.inference.tally import MOST_GRAPHS, MOST_PAIRS_PER_GENE, Tally
from genewake.inference.target import Target

# Large graphs are drawn less often, to keep their edges within this number.
MOST_DRAWN_EDGES = 20_000_000
LEAST_GRAPHS = 100


@dataclass(frozen=True)
class _Job:
    target: Target
    laws: Laws
    log_odds: float
    known_odds: float
    least_probability: float
    graphs: int
    seed: int


def exact_outcome(target: Target, seed: int) -> Outcome:
    """Compute each pair's probability, and draw independent graphs."""
    genes, settings = target.genes, vars(target.model)
    laws = Laws(*(settings[name] for name in Laws._fields))
    beta = vars(target.prior)["beta"]
    log_odds = special.logit(beta)
    typical = special.expit(log_odds + laws.evidence(typical_correlations(target.scatter)))
    cut = np.quantile(
        typical, max(1 - MOST_PAIRS_PER_GENE * genes / target.pairs, 0), method="lower"
    )
    least = (
        max(LEAST_PROBABILITY, float(f"{cut:.1g}")) if cut > typical.min() else LEAST_PROBABILITY
    )
    graphs = int(
        np.clip(MOST_DRAWN_EDGES / typical.mean() / target.pairs, LEAST_GRAPHS, MOST_GRAPHS)
    )
    job = _Job(target, laws, log_odds, _known_odds(target, laws, log_odds), least, graphs, seed)

    blocks = list(target.scatter.blocks(np.arange(genes)))
    parts = run_tasks(partial(_weigh_rows, job), blocks, description="Weighing the pairs")
    listed, degrees, drawn, scores = zip(*parts, strict=True)
    edges = [np.concatenate(graph) for graph in zip(*drawn, strict=True)]
    trace = [
        (len(graph), np.bincount(graph.ravel()).max(initial=0), score, settings["tau"], beta)
        for graph, score in zip(edges, np.sum(scores, axis=0), strict=True)
    ]
    probabilities = sparse.vstack(listed, format="csr")
    tally = Tally(
        [probabilities], np.ones(1), np.sum(degrees, axis=0), np.array([trace]), [edges], 1, 1
    )
    return Outcome(tally, Convergence.of_exact(graphs), Boosts(known=job.known_odds), least)


def _known_odds(target: Target, laws: Laws, log_odds: float) -> float:
    """Fit the factor on the known pairs' odds, up to even odds, as if one more were typical."""
    if len(target.known) in (0, target.pairs):
        return 1.0
    products = target.scatter.entries(*np.divmod(target.known, target.genes))
    evidence = laws.evidence(products / target.scatter.freedom)

    def surplus(odds: float) -> float:
        found = special.expit(odds + evidence).sum() + special.expit(log_odds)
        return found - (len(evidence) + 1) * special.expit(odds)

    if log_odds >= 0 or surplus(log_odds) <= 0:
        return 1.0
    # No pair can count for much against an edge, so higher odds would name every known pair.
    best = 0.0 if surplus(0.0) >= 0 else optimize.brentq(surplus, log_odds, 0.0)
    return float(np.exp(best - log_odds))


def _weigh_rows(
    job: _Job, rows: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray, list[np.ndarray], np.ndarray]:
    """For some genes' pairs with later ones: the probable, the degrees, and each graph's part."""
    target, genes = job.target, job.target.genes
    later = np.arange(rows[0], genes)
    evidence = job.laws.evidence(target.scatter.between(rows, later) / target.scatter.freedom)
    log_odds = evidence + job.log_odds
    first, second = np.divmod(target.known, genes)
    here = (first >= rows[0]) & (first <= rows[-1])
    log_odds[first[here] - rows[0], second[here] - rows[0]] += np.log(job.known_odds)
    allowed = (rows[:, None] < later) & (
        target.is_regulator[rows, None] | target.is_regulator[later]
    )
    probabilities = special.expit(log_odds) * allowed

    degrees = np.zeros(genes)
    degrees[later] = probabilities.sum(axis=0)
    degrees[rows] += probabilities.sum(axis=1)
    row, column = np.nonzero(probabilities >= job.least_probability)
    listed = sparse.csr_array(
        (probabilities[row, column], (row, later[column])), (len(rows), genes)
    )

    rng = np.random.default_rng([job.seed, rows[0]])
    drawn = draw_events(probabilities.ravel(), job.graphs, rng)
    edges = [
        (np.column_stack(np.divmod(at, len(later))) + rows[0]).astype(np.int32) for at in drawn
    ]
    return listed, degrees, edges, np.array([evidence.ravel()[at].sum() for at in drawn])


def draw_events(chances: np.ndarray, draws: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Return, for each draw, the independent events that happen, in time that follows their number.

    Each event has a stretch of a line, which a Poisson process hits with just its chance.
    """
    ends = np.cumsum(-np.log1p(-np.minimum(chances, 1 - 1e-12)))
    hits = (np.sort(rng.uniform(0, ends[-1], count)) for count in rng.poisson(ends[-1], draws))
    return [np.unique(np.searchsorted(ends, points, side="right")) for points in hits]
