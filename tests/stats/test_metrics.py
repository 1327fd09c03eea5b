import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from genewake import InputError
from genewake.evaluation import ranking_metrics

NAMES = ["auroc", "auprc", "partial_auroc", "hits", "average_precision"]


def slow_metrics(scores, truth, *, max_fpr=0.1, top=100):
    """Walk down the distinct scores, and integrate both curves in tiny steps."""
    places = pd.Series(scores).rank(ascending=False, method="dense", na_option="bottom").to_numpy()
    truth = np.asarray(truth, bool)
    cuts = np.arange(places.max() + 1)
    true = np.array([(truth & (places <= cut)).sum() for cut in cuts])
    seen = np.array([(places <= cut).sum() for cut in cuts])
    false = seen - true
    along = np.linspace(1e-9, cuts[-1], 4000 * int(cuts[-1]) + 1)
    fine_true, fine_false = np.interp(along, cuts, true), np.interp(along, cuts, false)
    tpr, fpr = fine_true / true[-1], fine_false / false[-1]
    wins = np.sign(places[~truth][:, None] - places[truth][None, :])
    return {
        "auroc": (wins.mean() + 1) / 2,
        "auprc": np.trapezoid(fine_true / (fine_true + fine_false), tpr),
        "partial_auroc": np.trapezoid(tpr, np.minimum(fpr, max_fpr)),
        "hits": np.interp(top, seen, true),
        "average_precision": np.mean([truth[places <= place].mean() for place in places[truth]]),
    }


SCORE = st.sampled_from([np.nan, -np.inf, -1.0, -0.0, 0.0, 1e-300, 0.5, 2.0, np.inf])


@given(st.lists(st.tuples(SCORE, st.booleans()), max_size=30), SCORE, SCORE, st.integers(1, 40))
def test_metrics_match_the_slow_twin_with_ties_and_nan(rows, positive, negative, top):
    scores, truth = map(np.array, zip(*rows, (positive, True), (negative, False), strict=True))
    fast = ranking_metrics(scores, truth, max_fpr=0.3, top=top)
    slow = slow_metrics(scores, truth, max_fpr=0.3, top=top)
    assert_allclose([getattr(fast, name)[0] for name in NAMES], list(slow.values()), atol=1e-4)


@pytest.mark.parametrize("order", ["C", "F"])
def test_each_of_many_columns_is_measured_among_its_own_candidates(order):
    rng = np.random.default_rng(0)
    scores = np.asarray(rng.integers(12, size=(60, 65)), dtype=np.float32, order=order)
    truth, among = rng.random((2, 60, 65)) < [[[0.3]], [[0.7]]]
    fast = ranking_metrics(scores, truth, among=among, top=5)
    assert_array_equal(fast.positives, (truth & among).sum(axis=0))
    assert_array_equal(fast.candidates, among.sum(axis=0))
    for column in (0, 31, 32, 64):
        kept = among[:, column]
        slow = slow_metrics(scores[kept, column], truth[kept, column], top=5)
        assert_allclose(
            [getattr(fast, name)[column] for name in NAMES], [*slow.values()], atol=1e-4
        )


def test_one_truth_serves_every_column():
    metrics = ranking_metrics([[3, 1], [2, 2], [1, 3]], [1, 0, 0])
    assert metrics.auroc.tolist() == [1, 0]


def test_a_column_without_both_classes_is_nan():
    metrics = ranking_metrics(np.ones((2, 2)), [[True, False], [True, False]], grid=[0, 1])
    assert np.isnan([metrics.auroc, metrics.auprc, metrics.hits, *metrics.roc]).all()
    assert metrics.positives.tolist() == [2, 0]


def test_the_curves_enclose_the_areas():
    rng = np.random.default_rng(1)
    truth = rng.random((200, 5)) < 0.2
    grid = np.linspace(0, 1, 5001)
    metrics = ranking_metrics(np.round(rng.normal(truth), 1), truth, grid=grid)
    assert_allclose(np.trapezoid(metrics.roc, grid, axis=0), metrics.auroc, atol=1e-3)
    assert_allclose(np.trapezoid(metrics.precision, grid, axis=0), metrics.auprc, atol=1e-3)


@pytest.mark.parametrize(
    ("scores", "truth", "options", "message"),
    [
        ([1, 2], [0, 1, 1], {}, "shape"),
        ([1, 2], [0, np.nan], {}, "only booleans"),
        (["a", "b"], [0, 1], {}, "numbers"),
        ([1, 2], [0, 1], {"top": 0}, "top"),
        ([1, 2], [0, 1], {"grid": [0.5, 0.2]}, "rising"),
    ],
)
def test_bad_input_is_named(scores, truth, options, message):
    with pytest.raises(InputError, match=message):
        ranking_metrics(scores, truth, **options)


def test_areas_match_precrec(shared):
    cases = pd.read_csv(shared / "reference/curves_input.tsv", sep="\t").groupby("case")
    expected = pd.read_csv(shared / "reference/curves_areas.tsv", sep="\t")
    found = [ranking_metrics(case["score"], case["truth"]) for _, case in cases]
    assert_allclose([one.auroc[0] for one in found], expected["auroc"], atol=1e-10)
    assert_allclose([one.auprc[0] for one in found], expected["auprc"], atol=1e-3)
    assert_allclose([one.partial_auroc[0] for one in found], expected.iloc[:, 3], atol=1e-10)
