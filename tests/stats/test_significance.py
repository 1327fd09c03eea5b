import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from genewake.stats import significance
from genewake.stats.fdr import false_discovery_rates


def walsh_averages(values):
    return np.sort([(a + b) / 2 for a, b in itertools.combinations_with_replacement(values, 2)])


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=9))
def test_small_samples_with_ties_match_enumeration(values):
    differences = np.array(values) / 7
    shift = significance.signed_rank_test(differences)
    ranks = stats.rankdata(np.abs(differences[differences != 0]))
    observed = abs(ranks @ np.sign(differences[differences != 0]))
    flipped = [abs(ranks @ signs) for signs in itertools.product([-1, 1], repeat=len(ranks))]
    assert shift.p_value == pytest.approx(np.mean(np.array(flipped) >= observed))
    assert shift.difference == pytest.approx(np.median(walsh_averages(differences)))
    assert np.isnan(shift.low) == (len(values) < 6)


@pytest.mark.parametrize(("count", "method"), [(12, "exact"), (50, "exact"), (200, "approx")])
def test_the_interval_holds_the_shifts_that_scipy_does_not_reject(count, method):
    differences = np.random.default_rng(count).normal(0.3, size=count)

    def p_value(shift):
        return stats.wilcoxon(differences - shift, method=method, correction=True).pvalue

    shift = significance.signed_rank_test(differences)
    assert shift.p_value == pytest.approx(p_value(0))
    assert max(p_value(shift.low - 1e-9), p_value(shift.high + 1e-9)) < 0.05
    assert min(p_value(shift.low + 1e-9), p_value(shift.high - 1e-9)) >= 0.05


def test_false_discovery_rates_match_scipy_and_pass_over_nan():
    p_values = np.random.default_rng(0).random(40) ** 3
    rates = false_discovery_rates([np.nan, *p_values])
    assert_allclose(rates, [np.nan, *stats.false_discovery_control(p_values)])


def test_intervals_match_scipy():
    values = pd.Series([0.4, 0.5, 0.45, 0.6])
    found = significance.mean_interval(values.groupby([0] * 4))
    assert_allclose(found.iloc[0, 2:], stats.ttest_1samp(values, 0).confidence_interval())
    wilson = stats.binomtest(3, 20).proportion_ci(method="wilson")
    assert_allclose(significance.wilson_interval(0.15, 20), wilson)
