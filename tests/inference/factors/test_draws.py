import functools
import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import multigammaln

from genewake.inference.factors import draws
from genewake.inference.factors.components import Components
from genewake.inference.mcmc.chain import run_segment
from tests.inference import exact
from tests.inference.sampling import segment_of, target_of

SAMPLES, TAU, DELTA = 6, 2.0, 3.0
LAW = {"isolated": 0.3, "rate": 0.5, "heavy": 0.3, "gamma": 2.5}
LOADINGS = np.array([[1.2], [0.9], [0.0]])


def slow_probabilities(values, loadings):
    """Average each graph's likelihood over scores from their prior. `values` has genes as rows."""
    scores = np.random.default_rng(0).normal(size=(100_000, 1, SAMPLES))
    left = values - loadings * scores
    scatters = left @ left.transpose(0, 2, 1) + TAU * np.eye(3)

    @functools.cache
    def log_m(genes):
        size, power = len(genes), (DELTA + len(genes) - 1) / 2
        block = np.linalg.slogdet(scatters[:, list(genes)][:, :, list(genes)])[1]
        gammas = multigammaln(power + SAMPLES / 2, size) - multigammaln(power, size)
        return gammas + power * size * np.log(TAU) - (power + SAMPLES / 2) * block

    present, graphs, _ = exact.all_graphs(3)
    weights = []
    for graph in graphs:
        cliques = [tuple(sorted(one)) for one in nx.find_cliques(nx.from_numpy_array(graph))]
        shared = [tuple(set(a) & set(b)) for a, b in itertools.combinations(cliques, 2)]
        logs = sum(map(log_m, cliques)) - sum(map(log_m, filter(None, shared)))
        weights.append(np.exp(logs).mean() * exact.adaptive(graph, **LAW))
    return weights @ present / sum(weights)


def sampled(values, rivals, *, with_matrix=True):
    components = Components(values, values @ values.T if with_matrix else None, SAMPLES)
    rounds = draws.FactorRounds(
        tuple(
            draws.FactorDraws(components, np.ones(3), one, np.zeros((SAMPLES, 1)), SAMPLES)
            for one in rivals
        ),
        steps := 300_000,
    )
    prior = ",".join(f"{name}={value}" for name, value in LAW.items())
    noise = np.random.default_rng(0).normal(size=(SAMPLES + 1, 3))
    target = target_of(noise, f"latent(tau={TAU})", f"adaptive({prior})")
    lived = run_segment(segment_of(replace(target, factors=rounds), steps)).lived
    return lived.toarray()[np.triu_indices(3, 1)] / steps


@pytest.fixture
def values(monkeypatch):
    monkeypatch.setattr(draws, "STEPS_PER_DRAW", 60)
    monkeypatch.setattr(draws, "LEAST_STEPS_IN_A_TURN", 60)
    rng = np.random.default_rng(4)
    return rng.normal(size=(3, SAMPLES)) + 1.5 * LOADINGS * rng.normal(size=SAMPLES)


@pytest.mark.parametrize("with_matrix", [True, False])
def test_the_chain_with_a_factor_matches_a_slow_integral_and_no_other(values, with_matrix):
    found = sampled(values, [LOADINGS], with_matrix=with_matrix)
    assert_allclose(found, slow_probabilities(values, LOADINGS), atol=0.015)
    for wrong in (0 * LOADINGS, LOADINGS * [[1], [-1], [1]]):
        assert np.abs(found - slow_probabilities(values, wrong)).max() > 0.05


def test_a_chain_that_visits_rivals_gives_the_mean_of_their_posteriors(values):
    rivals = [LOADINGS, LOADINGS * [[1], [-1], [1]]]
    found, slow = sampled(values, rivals), [slow_probabilities(values, one) for one in rivals]
    assert_allclose(found, np.mean(slow, axis=0), atol=0.015)
    assert all(np.abs(found - one).max() > 0.02 for one in slow)


def test_a_short_run_still_visits_every_rival(values):
    components = Components(values, None, SAMPLES)
    rivals = tuple(
        draws.FactorDraws(components, np.full(3, scale), LOADINGS, np.zeros((SAMPLES, 1)), SAMPLES)
        for scale in (1.0, 2.0, 3.0)
    )
    rounds, scores = draws.FactorRounds(rivals, 400), np.zeros((SAMPLES, 1))
    assert len({rounds.scatter(scores, now).squares[0] for now in range(400)}) == 3
