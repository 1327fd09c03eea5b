"""`evaluate` ends in advice, and that is the advice of `diagnose`."""

import numpy as np
import pytest

import genewake as gw

NETWORK = gw.simulation.poisson_growth_graph(600, rate=2, a=0, b=0.5, rng=1)
KERNEL = "regularized_laplacian"


def test_both_verbs_advise_z_where_the_bias_does_not_help():
    signals = gw.simulation.unbiased_signals(NETWORK, instances=8, permutations=200)
    inputs = NETWORK, signals.labels, signals.truth
    evaluation = gw.evaluate(*inputs, methods=["raw", "z"], kernels=KERNEL)
    diagnosis = gw.diagnose(*inputs, kernel=KERNEL)
    assert evaluation.ranker == diagnosis.method == "z"
    for result in (evaluation, diagnosis):
        assert repr(result).splitlines()[-1].startswith("Use z, because")


@pytest.mark.parametrize("seed", range(3))
def test_no_score_is_advised_for_a_random_list(seed):
    genes = list(np.random.default_rng(seed).choice(NETWORK.genes, 30, replace=False))
    evaluation = gw.evaluate(NETWORK, genes, methods=["raw", "z"], repeats=1)
    assert evaluation.ranker is None
    assert evaluation.recommendation.startswith("Use another network or a longer list, because")
