"""``genewake compare``."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from genewake.cli.options.expression import EXPRESSION, ExpressionOptions
from genewake.cli.options.outputs import OutputOptions, RunOptions

_GROUPS = Parameter(group=Group("Groups", sort_key=0))
_READING = Parameter(group=EXPRESSION)


def compare(
    expression: Path,
    /,
    groups: Annotated[str, _GROUPS],
    *,
    between: Annotated[tuple[str, str] | None, _GROUPS] = None,
    annotations: Annotated[Path | None, _GROUPS] = None,
    reading: ExpressionOptions = ExpressionOptions(),
    counts: Annotated[bool | None, _READING, Parameter(negative="--no-counts")] = None,
    covariates: Annotated[list[str] | None, _READING] = None,
    rank_normal: Annotated[bool | None, _READING, Parameter(negative="--no-rank-normal")] = None,
    most_variable: Annotated[int | None, _READING] = None,
    genes: Annotated[Path | None, Parameter(group="Output")] = None,
    outputs: OutputOptions = OutputOptions(),
    run: RunOptions = RunOptions(),
) -> None:
    """Find the edges that differ between two groups of samples.

    Parameters
    ----------
    expression
        A table, a workbook, GCT, a GEO series matrix, .h5ad or a 10x folder, with the samples of
        both groups.
    groups
        A table of the samples and their groups; or a column of --annotations, or of an .h5ad
        file's obs.
    between
        The first and the second group, if there are more or their order matters.
    annotations
        A table with a row for each sample, whose columns --groups and --covariates may name.
    counts
        Whether the values are raw counts. By default that is judged from them.
    covariates
        A table whose columns (batch, sex) are regressed out within each group; or a column of the
        annotations, and then the option may be repeated.
    rank_normal
        Whether to use the normal scores of each gene's ranks. By default, as far as its tails
        call for.
    most_variable
        Keep only so many genes, by their variance within the groups.
    genes
        Write a table of the genes too, the most rewired first.
    """
    import pandas as pd

    import genewake as gw

    inputs = expression, groups, annotations, reading, covariates
    outputs.check(*inputs, result=gw.Comparison, also=[genes])
    gw.io.output_format(genes, pd.DataFrame)
    with run.executor() as executor:
        comparison = gw.compare(
            reading.read(expression, counts=counts),
            groups,
            between=between,
            covariates=covariates[0] if covariates and len(covariates) == 1 else covariates,
            annotations=annotations,
            counts=counts,
            rank_normal=rank_normal,
            most_variable=most_variable,
            rng=run.seed,
            executor=executor,
        )
    outputs.deliver(comparison, also={genes: partial(gw.write, comparison.genes)})
