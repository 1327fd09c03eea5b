import pytest

from genewake.evaluation.bias import advice


@pytest.mark.parametrize(
    ("aligned", "lead", "error", "proxy", "method"),
    [
        (True, 0.01, 0.1, False, "raw"),
        (True, -0.01, 0.0, False, "z"),
        (False, 0.2, 0.0, False, "z"),
        (True, 0.01, 0.001, True, "z"),
        (True, 0.05, 0.04, True, "z"),
        (True, 0.05, float("nan"), True, "z"),
        (True, 0.05, 0.01, True, "raw"),
    ],
)
def test_raw_needs_alignment_and_on_a_proxy_a_clear_lead(aligned, lead, error, proxy, method):
    assert advice.better_method(aligned, lead, error, proxy=proxy) == method


def test_alignment_must_be_significant_large_and_in_the_favored_direction():
    found = advice.is_aligned([0.7, 0.7, 0.52, 0.2], [0.01, 0.2, 1e-9, 1e-9], alpha=0.05)
    assert found.tolist() == [True, False, False, False]
