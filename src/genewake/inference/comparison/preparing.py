"""Two groups of samples, each prepared on its own and on the same genes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.expression import Expression
from genewake.core.record import Note
from genewake.inference.comparison.groups import require_freedom, separable_design
from genewake.inference.comparison.thinning import counts_behind, equally_deep
from genewake.inference.preparation import scales, selection
from genewake.inference.preparation.covariates import (
    sample_table,
)
from genewake.inference.preparation.data import PreparedData
from genewake.inference.preparation.pipeline import Account, Preparation, prepare_data


def prepare_groups(
    expression: Expression,
    names: list[str],
    codes: np.ndarray,
    asked: Preparation,
    rng: np.random.Generator,
) -> tuple[list[PreparedData], Account]:
    """Return each group's data, free of its own means, variances and depths."""
    known = pd.DataFrame(index=expression.samples)
    if asked.covariates is not None:
        known = sample_table(asked.covariates, expression).set_axis(expression.samples)
    expression = replace(expression, annotations=known.rename(columns=str))
    asked = replace(asked, covariates=list(expression.annotations) or None)
    for code, name in enumerate(names):
        require_freedom(name, int(np.sum(codes == code)), int(np.sum(codes == code)) - 1)
    expression, kept = selection.without_samples(expression, codes < 0, "in neither group")
    codes = codes[kept]
    design = separable_design(asked.covariates, expression, codes)

    expression, scale, methods = _equally_noisy(expression, codes, asked.counts, rng)
    asked = replace(asked, counts=None if scale == "unlogged" else scale == "counts")
    settings = {"most_variable": asked.most_variable, "scale": scale}
    chosen = expression.genes
    if asked.most_variable is not None:
        within_groups = replace(asked, covariates=np.column_stack([design, codes]))
        chosen = prepare_data(expression, within_groups)[0].genes
        asked = replace(asked, most_variable=None, genes=chosen)

    prepared, accounts = zip(
        *(
            _prepared(name, replace(expression.take(samples=codes == code), notes=()), asked)
            for code, name in enumerate(names)
        ),
        strict=True,
    )
    notes = [*expression.notes, *_notes_of_both(names, accounts)]
    methods += ["Each group was prepared on its own.", *accounts[0].methods]
    genes = prepared[0].genes.intersection(prepared[1].genes)
    if len(genes) < 2:
        msg = f"A comparison needs 2 genes that vary in both groups, and there are {len(genes)}."
        raise InputError(msg)
    if len(chosen) < len(expression.genes):
        message = f"Kept {len(genes):,} of the most variable genes, and set aside the rest"
        notes.append(Note(message, tuple(expression.genes.difference(genes))))
    account = Account(accounts[0].settings | settings, list(dict.fromkeys(notes)), methods)
    return [_among(data, genes) for data in prepared], account


def _notes_of_both(names: list[str], accounts: Sequence[Account]) -> Iterator[Note]:
    """Name the group in each note that the other lacks."""
    for name, account, other in zip(names, accounts, accounts[::-1], strict=True):
        for note in account.notes:
            own = replace(note, message=f"{note.message}, in {name}")
            yield note if note in other.notes else own


def _equally_noisy(
    expression: Expression, codes: np.ndarray, counts: bool | None, rng: np.random.Generator
) -> tuple[Expression, scales.Scale, list[str]]:
    """Thin the counts, if there are any to be had; return the scale and the methods too."""
    scale = scales.scale_of(expression, counts)
    if scale != "counts":
        behind = counts_behind(expression) if counts is None else None
        if behind is None:
            return expression, scale, []
        expression = behind
    # Sorted genes make the draws the same whatever the order of the columns.
    expression = expression.take(genes=np.argsort(expression.genes.to_numpy(object)))
    thinned = "Each gene's counts were thinned at random to the lower of the two groups' means"
    note = Note(f"{thinned}, so a gene that is silent in one is so in both")
    return equally_deep(expression, codes, rng).noting(note), "counts", [f"{thinned}."]


def _prepared(name: str, part: Expression, asked: Preparation) -> tuple[PreparedData, Account]:
    try:
        data, account = prepare_data(part, asked)
    except InputError as error:
        msg = f"In the group {name}: {error}"
        raise InputError(msg) from None
    require_freedom(name, len(data.samples), data.degrees_of_freedom)
    return data, account


def _among(data: PreparedData, genes: pd.Index) -> PreparedData:
    kept = data.genes.isin(genes)
    values = data.values[:, kept]
    values /= values.std(axis=0)
    return replace(
        data,
        genes=data.genes[kept],
        values=values,
        unblurred=values,
        unadjusted=data.unadjusted[:, kept],
        is_regulator=data.is_regulator[kept],
    )
