"""Choosing the model from the data."""

from typing import NamedTuple

import numpy as np

from genewake.inference.models import Decomposable, Model
from genewake.inference.scatter import Scatter, rank_normal_scores, regress_out


class Choice(NamedTuple):
    """The model, the data as it is to see them, and the reasons in words."""

    model: Model
    scatter: Scatter
    rank_normal: bool
    sentence: str


def choose_model(
    residuals: np.ndarray,
    design: np.ndarray,
    freedom: int,
    model: Model | None,
    rank_normal: bool | None,
) -> Choice:
    """Settle whatever the user left open."""
    if rank_normal:
        residuals, _ = regress_out(rank_normal_scores(residuals), design)
    model = model or Decomposable()
    sentence = f"The model is {model.name}."
    return Choice(model, Scatter.of(residuals, freedom), bool(rank_normal), sentence)
