from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake import kernels
from genewake.propagation.nulls import draws, permutations
from tests.propagation import dense
from tests.propagation.dense import network_of, random_labels, random_network

# Three leaves of one hub, so that many scores tie; a tail; and a gene on its own.
TINY = network_of(9, [0, 0, 0, 0, 4, 5, 6], [1, 2, 3, 4, 5, 6, 7])
TINY_LABELS = pd.DataFrame(
    {
        "one": [0, 1, 0, 0, 0, np.nan, 0, 0, np.nan],
        "three": [0, 1, 1, 0, 0, np.nan, 1, 0, np.nan],
        "own background": [np.nan, 1, 0, 0, 1, 0, 0, np.nan, 0],
        "two values": [2, 5, 2, 2, 5, np.nan, 2, 2, np.nan],
        "continuous": [0.3, 1.5, -1, 0.0, 2.2, np.nan, 0.7, 0.1, np.nan],
    },
    TINY.genes,
)


@pytest.mark.parametrize("strata", [None, np.array([0, 1, 1, 1, 0, 0, 0, 1, 2])])
@pytest.mark.parametrize(
    "kernel", [kernels.RegularizedLaplacian(), kernels.RandomWalk(), kernels.InverseCosine()]
)
def test_p_values_match_full_enumeration(kernel, strata):
    null = "uniform" if strata is None else pd.Series(strata, TINY.genes)
    ranking = gw.rank(TINY, TINY_LABELS, method="mc", kernel=kernel, null=null, permutations=30_000)
    for name, labels in TINY_LABELS.items():
        matrix = dense.kernel_matrix(TINY, kernel)
        published, held = dense.enumerated_p_values(matrix, labels.to_numpy(), strata)
        assert_allclose(1 - ranking.scores[name], published, atol=0.012)
        candidates = (labels != 1).to_numpy()
        assert_allclose(ranking.p_values[name][candidates], held[candidates], atol=0.02)
        assert ranking.p_values[name][~candidates].isna().all()


@pytest.mark.parametrize("null", ["uniform", "degree"])
@pytest.mark.parametrize("kernel", dense.KERNELS, ids=lambda kernel: kernel.name)
def test_products_and_rows_give_the_same_p_values(kernel, null, monkeypatch):
    rng = np.random.default_rng(4)
    for network in (random_network(rng, 150), dense.ring(90)):
        labels, found = random_labels(rng, network, sets=3, labeled=0.4), []
        labels["fewer"] = labels["set0"] * (np.arange(len(labels)) < 9)
        for seconds in (0, np.inf):
            monkeypatch.setattr(permutations, "products_seconds", lambda *_, cost=seconds: cost)
            ranking = gw.rank(
                network, labels, method="mc", kernel=kernel, null=null, permutations=300
            )
            found.append(pd.concat([ranking.scores, ranking.p_values]))
        assert_frame_equal(*found)


def test_enumeration_tells_ties_from_wins():
    matrix = dense.kernel_matrix(TINY, kernels.RegularizedLaplacian())
    published, _ = dense.enumerated_p_values(matrix, TINY_LABELS["one"].to_numpy())
    # The hub scores more only with its own label, and as much with that of any of three leaves.
    assert published[0] == pytest.approx(4 / 7)


def test_ber_p_is_raw_times_the_log_of_p():
    mc, ber_p = (gw.rank(TINY, TINY_LABELS["three"], method=name) for name in ("mc", "ber_p"))
    assert_allclose(ber_p.scores, -np.log10(1 - mc.scores) * mc.raw)


@pytest.mark.parametrize("continuous", [False, True])
def test_on_random_labels_the_candidates_p_values_are_uniform(continuous):
    rng = np.random.default_rng(0)
    network = gw.largest_component(random_network(rng, 300, components=1))
    shape = (len(network.genes), 100)
    values = rng.gamma(1, size=shape) if continuous else rng.random(shape) < 0.1
    ranking = gw.rank(network, pd.DataFrame(values, network.genes), method="mc", permutations=999)
    table = ranking.candidates
    for level in (0.01, 0.05, 0.5):
        assert (table["p_value"] <= level).mean() == pytest.approx(level, rel=0.25)
    assert (table.groupby("set")["fdr"].min() <= 0.1).mean() <= 0.15


def test_a_candidate_can_reach_the_smallest_p_value_and_fdr_follows_benjamini_hochberg():
    from scipy.stats import false_discovery_control

    network = dense.ring(60)
    table = gw.rank(network, list(network.genes[[0, 1, 2, 4, 5, 6]]), method="mc").candidates
    assert table["gene"][0] == network.genes[3]
    assert table["p_value"][0] < 1e-3 < 1 - table["score"][0]
    assert_allclose(table["fdr"], false_discovery_control(table["p_value"]))


@pytest.mark.parametrize("continuous", [False, True])
def test_one_seed_gives_one_result_however_the_work_is_divided(continuous, monkeypatch):
    rng = np.random.default_rng(1)
    network = random_network(rng, 900, components=1)
    labels = random_labels(rng, network, sets=3, continuous=continuous)

    def run(labels=labels, rng=7, **options):
        return gw.rank(network, labels, method="z", permutations=600, rng=rng, **options).table()

    expected = run()
    for threads in ("1", "3"):
        monkeypatch.setenv("GENEWAKE_THREADS", threads)
        assert_frame_equal(run(), expected, check_exact=True)
    with ThreadPoolExecutor(2) as executor:
        assert_frame_equal(run(executor=executor), expected, check_exact=True)
    monkeypatch.setattr(draws, "BYTES_A_PASS", 1)
    assert_frame_equal(run(), expected, check_exact=True)
    assert not run(rng=8).equals(expected)


def test_a_set_gets_the_same_p_values_alone_as_in_a_batch():
    network = random_network(np.random.default_rng(2), 200)
    sets = {"small": list(network.genes[:5]), "large": list(network.genes[:50])}
    together = gw.rank(network, sets, method="mc", null="degree", permutations=500)
    alone = gw.rank(network, sets["small"], method="mc", null="degree", permutations=500)
    assert_allclose(alone.scores.iloc[:, 0], together.scores["small"])
