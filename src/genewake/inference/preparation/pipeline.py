"""The steps of the preparation, in order."""

import numpy as np
import pandas as pd

from genewake.core.network import Network
from genewake.core.record import Note
from genewake.inference.preparation import covariates as covariate_steps
from genewake.inference.preparation import knowledge, selection
from genewake.inference.preparation.data import PreparedData


def prepare_data(
    table: pd.DataFrame,
    *,
    covariates: covariate_steps.Covariates | None,
    rank_normal: bool | None,
    most_variable: int | None,
    regulators: knowledge.GeneList | None,
    known: Network | None,
) -> tuple[PreparedData, dict[str, object], list[Note]]:
    """Return the data as an estimator takes them, the settings, and notes on what changed."""
    # Sorted genes make the result the same whatever the order of the columns.
    table = table.iloc[:, np.argsort(table.columns.to_numpy(object))]
    design, design_notes = covariate_steps.design_of(covariates, table.index)
    residuals, degrees_of_freedom, adjusting_notes = covariate_steps.adjust(table, design)
    is_regulator, regulator_notes = knowledge.find_regulators(regulators, residuals.columns)
    kept, variance_notes = selection.most_variable(residuals, most_variable, is_regulator)
    genes = residuals.columns[kept]
    is_regulator = np.ones(len(genes), bool) if is_regulator is None else is_regulator[kept]
    known_pairs, known_notes = knowledge.find_known_pairs(known, genes, is_regulator)
    data = PreparedData(
        genes=genes,
        samples=table.index,
        values=residuals.loc[:, kept].to_numpy(),
        unadjusted=table[genes].to_numpy(),
        design=design,
        degrees_of_freedom=degrees_of_freedom,
        rank_normal=rank_normal,
        is_regulator=is_regulator,
        known=known_pairs,
    )
    settings: dict[str, object] = {
        "rank_normal": bool(rank_normal),
        "most_variable": None if most_variable is None else int(most_variable),
        "covariates": ", ".join(name for note in design_notes for name in note.names) or None,
        "regulators": None if regulators is None else int(is_regulator.sum()),
        "known_edges": None if known is None else len(known_pairs),
        "degrees_of_freedom": degrees_of_freedom,
    }
    notes = [*design_notes, *adjusting_notes, *regulator_notes, *variance_notes, *known_notes]
    return data.ranked() if rank_normal else data, settings, notes
