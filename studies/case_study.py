"""What the three case studies of Picart-Armada et al. (2020) share: options, data and output."""

import argparse
import contextlib
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import genewake as gw


class Claim(NamedTuple):
    """A published statement, with the published figure and ours."""

    claim: str
    published: str
    found: str
    holds: bool


class Findings(NamedTuple):
    """A study's claims, the tables to print, and the tidy tables behind the paper's figure."""

    claims: list[Claim]
    tables: dict[str, pd.DataFrame]
    figure_data: dict[str, pd.DataFrame]


class Setup(NamedTuple):
    """Where the data are, and how to run. `scale` shrinks the instances and permutations."""

    data: Path
    scale: float = 1.0
    seed: int = 0
    executor: Executor | None = None

    def network(self, name: str) -> gw.Network:
        """Read one of the networks."""
        return gw.read_network(self.data / "networks" / f"{name}.tsv")

    def table(self, path: str) -> pd.DataFrame:
        """Read a table whose identifiers are text."""
        return pd.read_csv(self.data / path, sep="\t", dtype={"gene": str})

    def gene_sets(self, name: str) -> gw.Labels:
        """Read one of the collections of gene sets."""
        return gw.read_labels(self.data / "gene_sets" / f"{name}.gmt")

    def scaled(self, count: int) -> int:
        """Shrink a published count."""
        return max(2, round(count * self.scale))


def near(claim: str, published: float, found: float, *, within: float) -> Claim:
    """Set a figure beside the published one."""
    return Claim(claim, f"{published:g}", f"{found:.4g}", abs(found - published) <= within)


def contrast(contrasts: pd.DataFrame, first: str, second: str) -> tuple[float, float]:
    """Return the estimate of `first` − `second` and its p-value, in whichever order they stand."""
    row = contrasts[contrasts[["first", "second"]].isin([first, second]).all(axis=1)].iloc[0]
    return row["estimate"] * (1 if row["first"] == first else -1), row["p_value"]


def p_text(p_value: float) -> str:
    """Write a p-value that may have underflowed."""
    return f"p = {p_value:.2g}" if p_value > 1e-300 else "p < 1e-300"


def main(study: Callable[[Setup], Findings], description: str) -> None:
    """Run a study from the command line, and exit with status 1 if a claim fails."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scheduler", help="the address of a dask.distributed scheduler")
    parser.add_argument("--tables", type=Path, help="a folder for the data behind the figure")
    parser.add_argument("--figures", type=Path, help="a folder for the figure, as PDF and SVG")
    options = parser.parse_args()
    folder = Path(os.environ.get("GENEWAKE_DATA", ""))
    if not (folder / "data" / "networks").is_dir():
        parser.error("Set GENEWAKE_DATA to the folder that holds data/networks and data/gene_sets.")
    for destination in filter(None, (options.tables, options.figures)):
        destination.mkdir(parents=True, exist_ok=True)

    start = time.perf_counter()
    with contextlib.ExitStack() as stack:
        executor = None
        if options.scheduler:
            from distributed import Client

            executor = stack.enter_context(Client(options.scheduler)).get_executor()
        findings = study(Setup(folder / "data", options.scale, options.seed, executor))
    for title, table in {**findings.tables, "Claims": pd.DataFrame(findings.claims)}.items():
        print(
            title, table.to_string(index=False, float_format="{:.4g}".format), sep="\n", end="\n\n"
        )
    held = sum(claim.holds for claim in findings.claims)
    print(f"{held} of {len(findings.claims)} claims hold, in {time.perf_counter() - start:.0f} s.")
    for name, table in findings.figure_data.items() if options.tables else ():
        gw.write(table, options.tables / f"{name}.tsv")
    if options.figures:
        from figures import write_figures

        write_figures(findings.figure_data, options.figures)
    sys.exit(int(held < len(findings.claims)))
