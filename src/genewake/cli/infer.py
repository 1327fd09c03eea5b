"""``genewake infer``."""

import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from genewake.cli.options.expression import EXPRESSION, ExpressionOptions
from genewake.cli.options.outputs import OutputOptions, RunOptions
from genewake.core.errors import ConvergenceWarning, require_count

if TYPE_CHECKING:
    import pandas as pd

_READING = Parameter(group=EXPRESSION)
_KNOWLEDGE = Parameter(group=Group("Model and prior knowledge", sort_key=2))
_OUTPUT = Parameter(group="Output")
_CHAINS = Parameter(group=Group("Chains", sort_key=3))


def infer(
    expression: Path,
    /,
    *,
    reading: ExpressionOptions = ExpressionOptions(),
    counts: Annotated[bool | None, _READING, Parameter(negative="--no-counts")] = None,
    covariates: Annotated[list[str] | None, _READING] = None,
    annotations: Annotated[Path | None, _READING] = None,
    rank_normal: Annotated[bool | None, _READING, Parameter(negative="--no-rank-normal")] = None,
    effective_samples: Annotated[int | None, _READING] = None,
    most_variable: Annotated[int | None, _READING] = None,
    model: Annotated[str, _KNOWLEDGE] = "auto",
    prior: Annotated[str, _KNOWLEDGE] = "auto",
    regulators: Annotated[Path | None, _KNOWLEDGE] = None,
    known: Annotated[str | None, _KNOWLEDGE] = None,
    steps: Annotated[float | None, _CHAINS] = None,
    burn_in: Annotated[float | None, _CHAINS] = None,
    chains: Annotated[int, _CHAINS] = 4,
    checkpoint: Annotated[Path | None, _CHAINS] = None,
    save: Annotated[Path | None, _OUTPUT] = None,
    regulons: Annotated[Path | None, _OUTPUT] = None,
    regulon_size: Annotated[int | None, _OUTPUT] = None,
    factors: Annotated[Path | None, _OUTPUT] = None,
    loadings: Annotated[Path | None, _OUTPUT] = None,
    outputs: OutputOptions = OutputOptions(),
    run: RunOptions = RunOptions(),
) -> None:
    """Infer a network from expression, with a probability for each edge.

    Parameters
    ----------
    expression
        A table, a workbook, GCT, a GEO series matrix, .h5ad or a 10x folder; counts, other
        unlogged amounts, or values on a log scale.
    counts
        Whether the values are raw counts. By default that is judged from them.
    covariates
        A table with a row for each sample, whose columns (batch, sex) are regressed out; or a
        column of an .h5ad file's obs, and then the option may be repeated.
    annotations
        A table with a row for each sample, with whose columns the hidden factors are compared.
    rank_normal
        Whether to use the normal scores of each gene's ranks. By default, as far as its tails
        call for.
    effective_samples
        How many independent samples the data are worth. By default, judged with the model.
    most_variable
        Keep only so many genes, and the regulators.
    model
        latent (auto), decomposable, general or ridge, with any parameters: "decomposable(tau=4)".
    prior
        auto, adaptive, random, static, poisson_growth or proteome_growth. A parameter that is
        given, as in "static(gamma=2.5)", is fixed; the others are learned.
    regulators
        A file of genes, to ask what each of them drives.
    known
        A network, as a file or string[:TAXON], whose edges get higher odds by a learned amount.
    steps
        The steps of each chain, such as 5e6. By default they run until they agree, within a budget.
    burn_in
        The steps that each chain makes first, and does not count.
    chains
        The number of chains.
    checkpoint
        The file or folder that keeps a long run until it ends; the same command resumes it. By
        default, the folder of the output.
    save
        Save the whole posterior, for genewake rank --network and for Python.
    regulons
        Write the regulators' targets at 10% FDR: as .gmt, or else as decoupler's table.
    regulon_size
        Write so many of each regulator's best targets instead.
    factors
        Write the hidden factors, with a row for each sample.
    loadings
        Write the hidden factors' loadings, with a row for each gene.
    """
    import pandas as pd

    from genewake import InputError, Posterior, io

    checkpoint_file = None if checkpoint is None or checkpoint.is_dir() else checkpoint
    outputs.check(
        expression,
        reading,
        covariates,
        annotations,
        regulators,
        known,
        result=Posterior,
        also=(save, checkpoint_file, regulons, factors, loadings),
    )
    wants_sets = ".gmt" in (
        io.output_format(path, Posterior) for path in (regulons, outputs.output)
    )
    if regulators is None and (regulons or wants_sets):
        msg = "Regulons are the targets of regulators. List those with --regulators."
        raise InputError(msg)
    if regulon_size is not None:
        require_count("--regulon-size", regulon_size)
    for path in (factors, loadings):
        io.output_format(path, pd.DataFrame)
    table = reading.read(expression, counts=counts)

    from genewake.verbs.infer import infer as infer_network

    with run.executor() as executor, warnings.catch_warnings():
        # The summary gives the verdict.
        warnings.simplefilter("ignore", ConvergenceWarning)
        posterior = infer_network(
            table,
            model=model,
            prior=prior,
            covariates=covariates[0] if covariates and len(covariates) == 1 else covariates,
            annotations=annotations,
            counts=counts,
            rank_normal=rank_normal,
            effective_samples=effective_samples,
            most_variable=most_variable,
            regulators=regulators,
            known=known,
            steps=steps,  # type: ignore[arg-type]
            burn_in=burn_in,  # type: ignore[arg-type]
            chains=chains,
            rng=run.seed,
            checkpoint=checkpoint or _folder_for_checkpoint(save or outputs.output),
            executor=executor,
        )

    def write_regulons(path: Path) -> None:
        if io.output_format(path, Posterior) == ".gmt":
            io.write(posterior, path, top=regulon_size)
        else:
            io.write(posterior.regulons(top=regulon_size), path)

    others: dict[Path | None, Callable[[Path], None]] = {
        save: partial(io.write_posterior, posterior),
        regulons: write_regulons,
        factors: partial(io.write, _named(posterior.factors).rename_axis("sample")),
        loadings: partial(io.write, _named(posterior.loadings)),
    }
    outputs.deliver(posterior, also=others)


def _named(by_factor: "pd.DataFrame") -> "pd.DataFrame":
    return by_factor.add_prefix("factor_")


def _folder_for_checkpoint(output: Path | None) -> Path | None:
    folder = Path.cwd()
    if output is not None and not output.is_relative_to("/dev"):
        folder = output.expanduser().parent
    return folder if os.access(folder, os.W_OK) else None
