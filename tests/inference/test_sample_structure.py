from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import genewake as gw
from genewake.inference.sample_structure import replicate_groups
from tests.report.reading import reported

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(60, 40))
HALVES = RNG.permutation(np.arange(60) < 25)
AGE = RNG.normal(50, 10, 60)


@dataclass(frozen=True)
class Told(gw.models.Estimator):
    """Finds the factors that it is given, and no edge."""

    scores: tuple

    name = "told"

    def estimate(self, data, options):
        return gw.models.Estimate(
            model=self.name,
            pairs=sparse.coo_array((len(data.genes),) * 2),
            partial_correlations=np.empty(0),
            factors=np.transpose(self.scores),
        )


def with_factor(factor, names=None, **options):
    factor = (factor - np.mean(factor)) / np.std(factor)
    values = NOISE + np.outer(factor, np.repeat([-4, 2, 0], [1, 9, 30]))
    table = pd.DataFrame(values, names).add_prefix("g")
    return gw.infer(table, model=Told((NOISE[:, 20], 7 * factor)), **options)


def test_factors_come_strongest_first_with_their_genes_and_share(tmp_path):
    found = with_factor(AGE, annotations={"age": AGE, "coin": HALVES})
    share, genes, _ = found.factor_summary.loc[1]
    assert share == pytest.approx((16 / 17 + 9 * 0.8) / 40, abs=0.03)
    assert genes.startswith("g0, g")
    assert genes.count("(-)") == 7
    assert_allclose(found.factors[1], -(AGE - AGE.mean()) / AGE.std())
    assert found.loadings.loc["g0", 1] == pytest.approx(0.97, abs=0.02)
    gw.io.write_posterior(found, tmp_path / "saved.gwp")
    saved = gw.read_posterior(tmp_path / "saved.gwp")
    for table in ("factors", "loadings", "factor_summary"):
        pd.testing.assert_frame_equal(getattr(saved, table), getattr(found, table))
    for text in (repr(saved), reported(saved, tmp_path).text):
        assert "2 hidden factors" in text
        assert "and follows age." in text


@pytest.mark.parametrize(
    ("factor", "options", "follows"),
    [
        (HALVES + NOISE[:, 30] / 4, {"annotations": {"age": AGE, "lab": HALVES}}, "lab"),
        (
            HALVES,
            {"names": [f"{'ko' if half else 'wt'}{at}" for at, half in enumerate(HALVES)]},
            "names",
        ),
        (np.arange(60) % 3 == 0, {"annotations": {"type": list("BTM" * 20)}}, "above all B"),
        (HALVES + NOISE[:, 30] / 10, {}, "two groups, of 25 and 35"),
        (np.sin(np.arange(60) / 8), {}, "the order of the samples"),
        (np.arange(60) == 17, {}, "one outlying sample, 17"),
    ],
)
def test_what_a_factor_follows_is_named(factor, options, follows):
    assert follows in with_factor(factor, **options).factor_summary.loc[1, "follows"]


def test_a_factor_follows_no_unrelated_annotation():
    unrelated = pd.DataFrame(RNG.integers(6, size=(60, 50))).assign(name=list(map(str, range(60))))
    assert (with_factor(AGE, annotations=unrelated).factor_summary["follows"] == "").all()


@pytest.mark.parametrize("genes", [29, 600])
def test_replicates_are_found_and_batches_and_time_are_none(genes):
    rng = np.random.default_rng(genes)
    noise, which = rng.normal(size=(90, genes)), rng.permutation(90) // 3
    copies = noise[which] + 0.25 * rng.normal(size=noise.shape)
    assert (pd.factorize(replicate_groups(copies))[0] == pd.factorize(which)[0]).all()
    for values in (
        noise,
        noise + 3 * noise[np.arange(90) % 3],
        noise.cumsum(axis=0) + 2 * noise[::-1],
    ):
        assert replicate_groups(values - values.mean(axis=0)) is None
    assert "90 samples look like replicates, in 30 groups" in repr(gw.infer(copies, model="ridge"))
