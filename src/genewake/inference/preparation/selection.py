"""Which genes the network is to have."""

import numpy as np
import pandas as pd

from genewake.core.errors import require_count
from genewake.core.record import Note


def most_variable(
    residuals: pd.DataFrame, count: int | None, is_regulator: np.ndarray | None
) -> tuple[np.ndarray, list[Note]]:
    """Mark the `count` genes of the largest variance, and the regulators."""
    kept = np.ones(residuals.shape[1], bool)
    if count is not None:
        order = np.argsort(-residuals.var().to_numpy(), kind="stable")
        kept[order[require_count("`most_variable`", count, least=2) :]] = False
    if is_regulator is not None:
        kept |= is_regulator
    if kept.all():
        return kept, []
    also = "" if is_regulator is None else " and the regulators"
    message = f"Kept the {count:,} most variable genes{also}, and set aside the rest"
    return kept, [Note(message, tuple(residuals.columns[~kept]))]
