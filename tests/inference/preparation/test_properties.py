import contextlib

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import genewake as gw
from tests.inference.preparation import draws


@settings(max_examples=100)
@given(
    make=st.sampled_from(draws.NULLS),
    samples=st.sampled_from([3, 4, 7, 30, 80]),
    genes=st.sampled_from([4, 6, 25]),
    form=st.sampled_from(["dense", "sparse", "gappy", "copies"]),
    batches=st.integers(1, 3),
    most_variable=st.sampled_from([None, 3]),
    seed=st.integers(0, 99),
)
def test_any_small_table_gives_finite_probabilities_or_a_clear_error(
    make, samples, genes, form, batches, most_variable, seed
):
    rng = np.random.default_rng(seed)
    values = make(samples, genes, rng).astype(float)
    if form == "gappy":
        values[rng.random(values.shape) < 0.3] = np.nan
    if form == "copies":
        values[:, 1], values[1] = values[:, 0], values[0]
    table = pd.DataFrame(values, index=["cell"] * samples).add_prefix("g")
    names = table.columns[:3]
    if form == "sparse":
        table, names = (
            sparse.csr_array(np.nan_to_num(values)),
            [f"G{at:0{len(str(genes))}}" for at in (1, 2, 3)],
        )
    with contextlib.suppress(gw.InputError):
        found = gw.infer(
            table,
            regulators=names,
            covariates={"batch": np.arange(samples) % batches},
            most_variable=most_variable,
        )
        assert found.edges["probability"].between(0, 1).all()
        assert found.edges["partial_correlation"].abs().le(1).all()
