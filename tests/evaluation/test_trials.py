import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import genewake as gw
from genewake.evaluation.trials import held_out
from genewake.ranking.nulls import GeneGroups

NETWORK = gw.simulation.uniform_tree(40)
EVERYONE = np.ones(40, bool)


def matched(labels):
    return gw.io.match_labels(NETWORK, labels)


@given(st.integers(2, 20), st.integers(2, 7), st.integers(0, 99))
def test_each_positive_is_held_out_once_and_then_looks_like_any_candidate(count, folds, seed):
    labels = pd.Series(np.arange(30) < count, NETWORK.genes[:30], dtype=float)
    groups = GeneGroups(["even", "odd"], np.arange(40)[None] % 2)
    trials, _ = held_out(
        matched(labels), EVERYONE, folds=folds, repeats=2, seed=seed, strata=groups
    )
    hidden, among = trials.sought.toarray() > 0, trials.candidates()
    assert len(trials) == 2 * min(folds, count)
    assert_array_equal(hidden.sum(axis=1), 2 * (np.arange(40) < count))
    assert max(np.ptp(part.sum(axis=0)) for part in (hidden, hidden[::2], hidden[1::2])) <= 1
    for column in range(len(trials)):
        shown = trials.labels.column(column)
        assert_array_equal(among[:, column], shown == 0)
        assert_array_equal((shown == 1) | hidden[:, column], np.arange(40) < count)
        assert among[hidden[:, column], column].all()


def test_folds_follow_the_seed_and_not_the_other_sets():
    def folds_of_last(sets, seed):
        trials, _ = held_out(matched(sets), EVERYONE, folds=3, repeats=1, seed=seed)
        return trials.sought[:, -3:].toarray().tolist()

    alone = {"b": NETWORK.genes[:12]}
    assert folds_of_last(alone, 0) == folds_of_last({"a": NETWORK.genes[5:30]} | alone, 0)
    assert folds_of_last(alone, 0) != folds_of_last(alone, 1)


def test_positives_outside_the_candidates_always_stay_in_the_labels():
    allowed = np.arange(40) >= 4
    trials, _ = held_out(matched(list(NETWORK.genes[:7])), allowed, folds=5, repeats=1, seed=0)
    assert sorted(trials.sought.indices) == [4, 5, 6]
    assert trials.labels.values[:4].toarray().all()


@pytest.mark.parametrize("cells", [1, 100, 10_000])
def test_blocks_hold_each_trial_once(cells):
    trials, _ = held_out(matched(list(NETWORK.genes[:9])), EVERYONE, folds=5, repeats=3, seed=0)
    blocks = trials.blocks(cells)
    assert pd.concat([block.keys for block in blocks]).equals(trials.keys)
    assert max(map(len, blocks)) <= cells // 40 + 1
