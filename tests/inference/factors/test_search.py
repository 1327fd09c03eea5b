from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import signal

import genewake as gw
from genewake import simulation
from genewake.inference.factors import rivals
from genewake.inference.factors.components import Components
from genewake.inference.factors.evidence import log_determinant_on
from genewake.inference.factors.fit import FactorFit
from genewake.inference.factors.trial import Trial
from genewake.inference.mcmc import run
from tests.inference import exact
from tests.inference.sampling import rough_infer, target_of

QUICK = {"steps": 100_000, "chains": 1}
TREE = simulation.barabasi_albert_tree(100, rng=11)
CLEAN = simulation.tree_expression(TREE, samples=150, rng=11)


def confounded(factors, touched):
    rng = np.random.default_rng(factors)
    loadings = rng.normal(size=(factors, 100))
    loadings *= rng.random((factors, 100)).argsort(axis=1) < touched
    scores = rng.normal(size=(150, factors))
    return CLEAN + scores @ loadings, scores


@pytest.mark.parametrize(("factors", "touched"), [(0, 0), (1, 100), (4, 100), (2, 20)])
def test_the_factors_are_found_and_the_hubs_stay_hubs(factors, touched):
    expression, scores = confounded(factors, touched)
    found = rough_infer(expression, **QUICK)
    assert found.factors.shape[1] == factors
    assert gw.evaluation.edge_recovery(found, TREE)["ppv"] > 0.95
    assert TREE.degrees.idxmax() in found.hubs.index
    basis = np.linalg.qr(found.factors.to_numpy())[0]
    assert (np.linalg.norm(basis.T @ scores, axis=0) > 0.9 * np.linalg.norm(scores, axis=0)).all()


def test_a_given_number_of_factors_is_kept_if_there_is_room():
    expression, _ = confounded(1, 100)
    assert rough_infer(expression, model="latent(factors=3)", **QUICK).factors.shape[1] == 3
    with pytest.raises(gw.InputError, match="room for 4 factors, not 5"):
        gw.infer(expression.iloc[:, :5], model="latent(factors=5)")


@pytest.mark.parametrize(("samples", "genes"), [(500, 40), (100, 12)])
def test_what_moves_all_genes_alike_is_a_factor_and_no_hub(samples, genes):
    rng = np.random.default_rng(samples)
    found = rough_infer(
        rng.normal(0, 0.7, (samples, 1)) + rng.normal(0, 0.3, (samples, genes)), **QUICK
    )
    assert found.factors.shape[1] == 1
    assert found.select(fdr=0.1).empty


def replicates(samples, genes, rng):
    return np.repeat(rng.normal(size=(samples // 3, genes)), 3, 0) + rng.normal(
        0, 0.3, (samples, genes)
    )


def shuffled_replicates(samples, genes, rng):
    return rng.permutation(replicates(samples, genes, rng))


def time_course(samples, genes, rng):
    return signal.lfilter([1], [1, -0.85], rng.normal(size=(samples + 30, genes)), axis=0)[30:]


@pytest.mark.parametrize(("samples", "genes"), [(60, 15), (150, 60), (45, 330)])
@pytest.mark.parametrize("draw", [replicates, shuffled_replicates, time_course])
def test_dependent_samples_of_independent_genes_give_no_edges(draw, samples, genes):
    found = rough_infer(draw(samples, genes, np.random.default_rng(genes)), **QUICK)
    assert len(found.select(fdr=0.1)) <= 2
    assert found.record.settings["effective_samples"] < 0.9 * samples


def test_many_genes_keep_their_factors_and_no_loading_runs_away():
    """Between genes that are nearly copies, loadings are slow to settle."""
    rng = np.random.default_rng(0)
    own = rng.normal(size=(50, 600))
    own[:, 300:330] = own[:, :30] + rng.normal(0, 0.1, (50, 30))
    values = own + rng.normal(size=(50, 5)) @ rng.normal(0, 0.4, (5, 600))
    components = Components.of(values - values.mean(axis=0), 49)
    fit = FactorFit.principal(components, 8, 1.0)
    trial = Trial.without_edges(
        replace(target_of(values, "latent", "adaptive"), scatter=fit.scatter), fit
    )
    for _ in range(3):
        trial = trial.settled(trial.fit)
    # A gene has the length 1.
    assert np.abs(trial.fit.loadings).max() < 1.1


def test_a_rival_gains_nothing_from_being_tried_more_often():
    components = Components.of(CLEAN.to_numpy() - CLEAN.to_numpy().mean(axis=0), 149)
    fit = FactorFit.principal(components, 0, 1.0)
    start = Trial.without_edges(
        replace(target_of(CLEAN.to_numpy(), "latent", "adaptive"), scatter=fit.scatter), fit
    )
    none, one = (
        rivals.Rival.of(start.settled(FactorFit.principal(components, count, 1.0)))
        for count in (0, 1)
    )
    once, often = (rivals.beliefs([none, *[one] * times], fit) for times in (1, 9))
    assert often[0] == pytest.approx(once[0])
    assert rivals.dealt([none, one], np.array([0.75, 0.25])).count(none) == 0.75 * rivals.PARTS


def test_dropping_a_gene_with_no_edges_changes_little():
    expression, _ = confounded(4, 100)
    more = expression.assign(alone=np.random.default_rng(0).normal(size=150))
    counts = [len(rough_infer(table, **QUICK).select(fdr=0.1)) for table in (expression, more)]
    assert counts[0] == pytest.approx(counts[1], rel=0.05)


def test_a_run_with_factors_resumes_where_it_was(tmp_path, monkeypatch):
    expression, real, rounds = confounded(1, 100)[0], run.run_tasks, iter(range(100))

    def interrupted(*arguments, **options):
        if next(rounds) == 5:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    monkeypatch.setattr(run, "run_tasks", interrupted)
    with pytest.raises(KeyboardInterrupt):
        rough_infer(expression, checkpoint=tmp_path, **QUICK)
    resumed = rough_infer(expression, checkpoint=tmp_path, **QUICK)
    assert "Resumed" in str(resumed.record.notes)
    assert_frame_equal(resumed.edges, rough_infer(expression, **QUICK).edges)


def test_the_fit_on_a_cycle_recovers_a_precision_matrix_from_its_edges():
    linked = exact.adjacency_of([(gene, (gene + 1) % 5) for gene in range(5)], 5)
    covariance = np.linalg.inv(np.eye(5) - 0.4 * linked)
    spoiled = np.where(linked | np.eye(5, dtype=bool), covariance, 0.9 * covariance)
    assert_allclose(
        log_determinant_on(linked, spoiled), np.linalg.slogdet(covariance)[1], atol=1e-3
    )
