import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genewake import InputError
from genewake.evaluation import paired_comparisons


@pytest.fixture
def table():
    levels = {"stratum": [*"ab"], "method": ["z", "raw", "mc"], "set": range(9), "fold": range(4)}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    noise = np.random.default_rng(0).random(len(table))
    return table.assign(auroc=noise + (table["method"] == "z") * (table["stratum"] == "a"))


def test_folds_are_averaged_and_sets_paired_in_any_order(table):
    table.loc[(table["set"] == 8) & (table["method"] == "raw"), "auroc"] = np.nan
    shuffled = table.groupby(["stratum", "method"], sort=False).sample(frac=1, random_state=0)
    tests = paired_comparisons(shuffled, "auroc", by="stratum")
    means = table.groupby(["stratum", "method", "set"])["auroc"].mean()
    assert tests["pairs"].tolist() == [8, 9, 8] * 2
    for test in tests.itertuples():
        differences = (means[test.stratum, test.first] - means[test.stratum, test.second]).dropna()
        assert test.p_value == pytest.approx(stats.wilcoxon(differences).pvalue)
    assert tests.iloc[0, :3].tolist() == ["a", "z", "raw"]
    assert tests["low"][0] < 1 < tests["high"][0]
    assert tests["fdr"][3:].tolist() == pytest.approx(
        stats.false_discovery_control(tests["p_value"][3:])
    )


def test_several_columns_can_name_and_pair(table):
    tests = paired_comparisons(
        table, "auroc", between=["method", "stratum"], paired_by=["set", "fold"]
    )
    assert len(tests) == 15
    assert tests.iloc[0, :3].tolist() == ["z, a", "raw, a", 36]


def test_a_wrong_column_is_named(table):
    with pytest.raises(InputError, match="no column 'auc'"):
        paired_comparisons(table, "auc")
    with pytest.raises(InputError, match="finite numbers"):
        paired_comparisons(table, "stratum")


@pytest.mark.parametrize(("metric", "published"), [("auroc", 5.39e-9), ("auprc", 0.701)])
def test_the_published_false_discovery_rates_follow_from_the_published_table(
    shared, metric, published
):
    table = pd.read_csv(shared / "reference/prospective_metrics.tsv", sep="\t")
    tests = paired_comparisons(table, metric, paired_by="pathway").set_index(["first", "second"])
    assert tests["fdr"]["raw", "z"] == pytest.approx(published, rel=2e-3)
