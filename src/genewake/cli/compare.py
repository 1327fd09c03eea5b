"""``genewake compare``."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from genewake.cli.options.expression import ExpressionOptions
from genewake.cli.options.outputs import OutputOptions
from genewake.cli.options.running import RunOptions

_GROUPS = Parameter(group=Group("Groups", sort_key=0))


def compare(
    expression: Path,
    /,
    groups: Annotated[str, _GROUPS],
    *,
    between: Annotated[tuple[str, str] | None, _GROUPS] = None,
    reading: ExpressionOptions = ExpressionOptions(),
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
    genes
        Write a table of the genes too, the most rewired first.
    """
    import pandas as pd

    import genewake as gw

    outputs.check(expression, groups, reading, result=gw.Comparison, also=[genes])
    gw.io.output_format(genes, pd.DataFrame)
    with run.executor() as executor:
        comparison = gw.compare(
            **reading.read(expression),
            groups=groups,
            between=between,
            rng=run.seed,
            executor=executor,
        )
    outputs.deliver(comparison, also={genes: partial(gw.write, comparison.genes)})
