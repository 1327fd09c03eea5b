"""The report of pathways."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from genewake.core.record import counted, some_of
from genewake.core.results.findings.enrichment import Enrichment
from genewake.core.results.verdict import FDR
from genewake.report.drawing.scene import SQUARE
from genewake.report.page import Block, Fact, Listing, Page, Picture, columns_of
from genewake.report.pages import lookups
from genewake.report.pages.findings.by_set import (
    FEWEST_ROWS,
    on_the_cut,
    rows_a_set,
    sections_of,
    subject_of,
)
from genewake.report.pages.findings.methods import (
    enrichment_methods,
)
from genewake.report.scenes import findings as scenes

MOST_SETS_WITH_PICTURES = 30
MOST_SETS_WITH_ALIKE = 6
_GENES_IN_A_CELL = 15
_AT_FDR = f"at {FDR:.0%} FDR"


def enrichment_page(enrichment: Enrichment) -> Page:
    """Lay out the pathways that each set lies near, a group at a time."""
    groups = enrichment.groups
    facts = [
        pathway_fact(enrichment),
        Fact.counting(len(groups), "separate finding", " among them"),
    ]
    if len(enrichment.sets) == 1 and len(groups):
        best = groups.iloc[0]
        meaning = "of your genes in or near the best"
        facts.append(Fact(f"{best['near']:,.0f}", meaning, f"{best['expected']:,.1f} by chance"))
    best_three = groups.groupby("set")["pathway"].agg(lambda names: "; ".join(names[:3]))
    overview = {"Findings": groups["set"].value_counts(), "Best pathways": best_three}
    return Page(
        subject_of(enrichment, "Pathways"),
        *enrichment.finding(),
        facts,
        sections_of(enrichment, "Pathways", pathway_blocks, overview),
        enrichment.record,
        enrichment_methods(enrichment),
        lookups.enrichment_lookup(enrichment),
    )


def pathway_fact(enrichment: Enrichment) -> Fact:
    """Count the pathways that pass."""
    return Fact.of_discoveries(int(enrichment.groups["pathways"].sum()), "significant pathway")


def pathway_blocks(enrichment: Enrichment, name: str) -> Iterator[Block]:
    """Yield one set's figures and tables of pathways."""
    groups, limit = enrichment.groups[enrichment.groups["set"] == name], rows_a_set(enrichment)
    table = enrichment.table[enrichment.table["set"] == name]
    if groups.empty:
        caption = f"None passes {_AT_FDR}: a random list has pathways like these."
        yield Listing("The nearest pathways", caption, _pathway_columns(table.head(FEWEST_ROWS)))
        return
    if list(enrichment.sets).index(name) < MOST_SETS_WITH_PICTURES:
        caption = "How many of your genes lie in or near each, and how many of a random list do."
        bars = scenes.nearness_scene(groups[: scenes.GROUPS_IN_CHART], "pathway")
        yield Picture("pathways", "The best pathways, beside chance", caption, bars)
        scene = scenes.pathway_scene(enrichment, groups[: scenes.GROUPS_IN_MAP], SQUARE)
        caption = "The first genes of the first pathways. Links that would tangle it are left out."
        yield Picture("pathway_genes", "The genes behind them", caption, scene)

    shown = groups.head(limit)
    drivers = enrichment.drivers_of(shown)
    listed = drivers.groupby(["pathway", "member"])["gene"].agg(some_of, limit=_GENES_IN_A_CELL)
    columns = _pathway_columns(shown) | {
        heading: [listed.get((pathway, member), "") for pathway in shown["pathway"]]
        for heading, member in (("Your genes in it", True), ("Your genes near it", False))
    }
    columns["Alike"] = (shown["pathways"] - 1).tolist()
    caption = (
        "Each row stands for a group of pathways that rest on the same genes; Alike counts the "
        f"others. A gene farther from a pathway counts in part.{on_the_cut(shown, groups)}"
    )
    yield Listing(counted(len(groups), "separate finding"), caption, columns)
    others = table[(table["fdr"] <= FDR) & (table["pathway"] != table["group"])]
    if len(others) and len(enrichment.sets) <= MOST_SETS_WITH_ALIKE:
        shown = others.head(limit)
        columns = _pathway_columns(shown) | columns_of(shown, group="Grouped under")
        caption = (
            f"They pass {_AT_FDR} too, on the genes of a better one.{on_the_cut(shown, others)}"
        )
        yield Listing(f"{counted(len(others), 'pathway')} alike", caption, columns)


def _pathway_columns(table: pd.DataFrame) -> dict[str, Any]:
    return columns_of(
        table,
        pathway="Pathway",
        fdr="FDR",
        near="Yours in or near it",
        expected="By chance",
        size="Its genes",
    )
