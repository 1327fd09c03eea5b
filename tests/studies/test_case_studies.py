import importlib
from pathlib import Path

import pytest


@pytest.fixture
def run_study(shared, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "studies")

    def run(name, scale):
        setup = importlib.import_module("case_study").Setup(shared / "data", scale)
        findings = importlib.import_module(name).study(setup)
        assert not any(table.empty for table in findings.figure_data.values())
        importlib.import_module("figures").write_figures(findings.figure_data, tmp_path)
        assert list(tmp_path.glob("*.svg"))
        return findings

    return run


def failing(findings):
    return [claim.claim for claim in findings.claims if not claim.holds]


def test_fewer_synthetic_signals_keep_the_claims_on_auroc_and_bias(run_study):
    failed = failing(run_study("synthetic_signals", 0.3))
    # The paper's level of significance, and the narrow gaps in AUPRC, take the full size.
    needs_all = ("beats z", "beats raw", "beats random")
    assert [claim for claim in failed if not (claim.endswith(needs_all) or "auprc" in claim)] == []


def test_the_exact_scores_of_a_small_pathway_sampling_are_near_the_published(run_study):
    predicted = run_study("pathway_sampling", 0.04).figure_data["figure_2b_predictions"]
    exact = predicted[~predicted["method"].isin(["mc", "ber_p"])]
    assert len(exact) == 48
    assert (exact["mean"] - exact["published"]).abs().max() < 0.05


def test_the_prospective_claims_that_need_no_permutations_hold(run_study):
    failed = failing(run_study("prospective_pathways", 0.02))
    assert [claim for claim in failed if not claim.endswith((" mc", " ber_p", "in AUPRC"))] == []
