import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from genewake.core.ordering import best_first
from genewake.evaluation.bias import measures as bias

RNG = np.random.default_rng(0)
MEAN, VARIANCE = RNG.random((2, 200))
SOUGHT = RNG.random(200) < 0.3 * MEAN
EVERYONE = np.ones(200, bool)


@pytest.mark.parametrize(
    ("mean", "variance", "centered", "kind"),
    [
        (MEAN, VARIANCE, False, "mean"),
        (MEAN, VARIANCE, True, "variance"),
        (1 + 1e-12 * MEAN, VARIANCE, False, "variance"),
        (1e-15 * (MEAN - 0.5), VARIANCE, False, "variance"),
        (np.ones(200), np.ones(200), False, "none"),
        (np.zeros(200), np.zeros(200), False, "none"),
    ],
)
def test_the_mean_is_looked_at_before_the_variance(mean, variance, centered, kind):
    found = bias.measure_bias(bias.References(mean, variance), EVERYONE, centered=centered)
    assert found.bias == kind


@pytest.mark.parametrize(("kind", "values"), [("mean", MEAN), ("variance", np.log10(VARIANCE))])
def test_alignment_is_the_test_of_mann_and_whitney(kind, values):
    references = bias.References(MEAN, VARIANCE)
    found = bias.measure_alignment(references, kind, SOUGHT, ~SOUGHT, sign=-1)
    test = stats.mannwhitneyu(-values[SOUGHT], -values[~SOUGHT])
    assert found.alignment == pytest.approx(test.statistic / SOUGHT.sum() / (~SOUGHT).sum())
    assert 2 * stats.norm.sf(abs(found.statistic)) == pytest.approx(test.pvalue)
    assert found.set_bias == pytest.approx(np.median(values[SOUGHT]) - np.median(values[~SOUGHT]))


def test_a_set_that_repeats_adds_no_evidence():
    combined = bias.CombinedTest(200)
    for _ in range(9):
        combined.add(1.5, SOUGHT, ~SOUGHT)
    assert combined.p_value() == pytest.approx(2 * stats.norm.sf(1.5))


def test_places_average_ties_and_put_nan_last():
    scores = np.where(VARIANCE < 0.2, np.nan, MEAN.round(1))
    among = SOUGHT | (np.arange(200) % 3 > 0)
    ranks, auroc = bias.places(scores, among, np.flatnonzero(SOUGHT))
    expected = pd.Series(scores)[among].rank(ascending=False, na_option="bottom") / among.sum()
    assert_allclose(ranks, expected[SOUGHT[among]])
    assert auroc == pytest.approx(
        (ranks[:, None] < expected[~SOUGHT[among]].to_numpy()).mean()
        + (ranks[:, None] == expected[~SOUGHT[among]].to_numpy()).mean() / 2
    )
    best = best_first(scores, among, 17)[0]
    assert best.tolist() == expected.sort_values(kind="stable").index[:17].tolist()
