"""The reports of pathways, modules and shared genes, and their part in a ranking's report."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from genewake.core.findings.colocalization import Colocalization
from genewake.core.findings.enrichment import Enrichment
from genewake.core.findings.modules import CANDIDATE, GIVEN, MEMBER, Modules
from genewake.core.ranking import Ranking
from genewake.core.record import counted, some_of
from genewake.core.verdict import FDR
from genewake.report.drawing import charts
from genewake.report.drawing.scene import UPRIGHT, WIDE
from genewake.report.figures import findings as figures
from genewake.report.page import (
    Block,
    Chart,
    Jump,
    Methods,
    Page,
    Picture,
    Section,
    Table,
    View,
    columns_of,
)
from genewake.report.pages.findings_methods import (
    colocalization_methods,
    enrichment_methods,
    modules_methods,
)

# These keep a page small and quick, however many sets there are.
ROWS_IN_ALL, FEWEST_ROWS, MOST_ROWS = 1500, 5, 300
PICTURES_IN_ALL, MOST_PICTURES = 60, 6
MOST_SETS_WITH_CHARTS = 6

_GENES_IN_A_CELL = 15
_AT_FDR = f"at {FDR:.0%} FDR"


def enrichment_page(enrichment: Enrichment) -> Page:
    """Lay out the pathways that each set lies near, a group at a time."""
    groups = enrichment.groups
    facts = {
        "pathways tested": enrichment.record.settings["pathways"],
        f"pathways {_AT_FDR}": groups["pathways"].sum(),
        "separate findings": len(groups),
    }
    best = groups.groupby("set")["pathway"].agg(lambda names: "; ".join(names[:3]))
    overview = {"Findings": groups["set"].value_counts(), "Best pathways": best}
    sections = _sections(enrichment, "Pathways", pathway_blocks, overview)
    return _page(enrichment, "Pathways", facts, sections, enrichment_methods(enrichment))


def modules_page(modules: Modules) -> Page:
    """Lay out each set's modules."""
    passing = modules.significant
    facts = {"genes in a module": passing["core"].sum(), f"modules {_AT_FDR}": len(passing)}
    overview = {"Modules": passing["set"].value_counts()}
    sections = _sections(modules, "Modules", module_blocks, overview)
    return _page(modules, "Modules", facts, sections, modules_methods(modules))


def colocalization_page(shared: Colocalization) -> Page:
    """Lay out the overlap beside chance, and the genes that make it."""
    names = dict(zip(shared.sides.index, shared.sides["set"], strict=True))
    caption = "How many genes of each input lie near the other, and how many of a random list do."
    size = charts.size_for(names.values(), series=2)
    sides = columns_of(
        shared.sides,
        set="Input",
        genes="Genes",
        near="Near",
        expected="By chance",
        p_value="p-value",
    )
    both_ways = "Each input is tested with the other held fixed. The larger p-value is the answer."
    test: list[Block] = [
        Chart("overlap", "The overlap", caption, partial(figures.overlap, shared), size),
        Table("Both ways round", both_ways, sides, narrow=True),
    ]

    rows = shared.table.head(MOST_ROWS)
    columns = {
        "Gene": rows["gene"].tolist(),
        "Given in": [names.get(side, side or "neither") for side in rows["given_in"]],
        **{f"Closeness to {name}": rows[f"{side}_score"].tolist() for side, name in names.items()},
        "Neighbors": rows["degree"].tolist(),
    }
    caption = (
        "A closeness of 1 means that the gene is in that input, or lies as near to its genes as "
        f"they do to each other.{_cut(rows, shared.table)}"
    )
    places = shared.network.genes.get_indexer(rows["gene"]).tolist()
    genes: list[Block] = [Table("Genes near both", caption, columns, places)]
    if not shared.converges:
        genes.insert(0, "Two random lists have such genes too, so these are no finding.")
    elif wide := figures.shared_scene(shared, WIDE):
        caption = (
            "The first genes near both that have an edge to another, and their strongest edges."
        )
        upright = figures.shared_scene(shared, UPRIGHT)
        genes.insert(0, Picture("shared_genes", "Where they meet", caption, wide, upright))

    facts = [
        (f"{shared.observed:,}", "genes near the other input"),
        (f"{shared.expected:,.1f}", "by chance"),
        (f"{shared.p_value:.2g}", "p-value"),
        (f"{shared.in_both.genes:,}", "in both, set aside"),
    ]
    sections = [Section("Is it more than chance?", test), Section("The shared genes", genes)]
    methods = colocalization_methods(shared)
    return Page("Two inputs", *shared.finding(), facts, sections, shared.record, methods)


def with_findings(candidates: Section, ranking: Ranking) -> list[Section]:
    """Follow a ranking's section of candidates with its pathways and modules.

    A page has one choice of set, so those of several sets go into the candidates' views.
    """
    if ranking.enrichment is None or ranking.modules is None:
        return [candidates]
    parts: list[tuple[str, Any, Callable[[Any, str], Iterator[Block]]]] = [
        ("Pathways", ranking.enrichment, pathway_blocks),
        ("Modules", ranking.modules, module_blocks),
    ]
    if len(candidates.views) == 1:
        name = candidates.views[0].name
        return [
            candidates,
            *(Section(title, [*blocks(part, name)]) for title, part, blocks in parts),
        ]
    views = []
    for name, own in candidates.views:
        for _, part, blocks in parts:
            own = [*own, part.finding(name).text, *blocks(part, name)] if name in part.sets else own
        views.append(View(name, own))
    return [candidates._replace(title="Candidates, pathways and modules", views=views)]


def pathway_blocks(enrichment: Enrichment, name: str) -> Iterator[Block]:
    """Yield one set's figures and tables of pathways."""
    groups, limit = enrichment.groups[enrichment.groups["set"] == name], _rows_a_set(enrichment)
    table = enrichment.table[enrichment.table["set"] == name]
    if groups.empty:
        caption = f"None passes {_AT_FDR}: a random list has pathways like these."
        yield Table("The nearest pathways", caption, _pathway_columns(table.head(FEWEST_ROWS)))
        return
    if list(enrichment.sets).index(name) < MOST_SETS_WITH_CHARTS:
        caption = "How many of your genes lie in or near each, and how many of a random list do."
        size = charts.size_for(groups["pathway"][: figures.GROUPS_IN_CHART], series=2)
        draw = partial(figures.pathways, enrichment, set_name=name)
        yield Chart("pathways", "The best pathways, beside chance", caption, draw, size)
        scene = figures.pathway_scene(enrichment, groups[: figures.GROUPS_IN_MAP], UPRIGHT)
        caption = "The first genes of the first pathways. Links that would tangle it are left out."
        yield Picture("pathway_genes", "The genes behind them", caption, scene)

    shown = groups.head(limit)
    drivers = shown[["set", "pathway"]].merge(enrichment.drivers)
    listed = drivers.groupby(["pathway", "member"])["gene"].agg(some_of, limit=_GENES_IN_A_CELL)
    columns = _pathway_columns(shown) | {
        heading: [listed.get((pathway, member), "") for pathway in shown["pathway"]]
        for heading, member in (("Your genes in it", True), ("Your genes near it", False))
    }
    columns["Alike"] = (shown["pathways"] - 1).tolist()
    caption = (
        "Each row stands for a group of pathways that rest on the same genes; Alike counts the "
        f"others. A gene farther from a pathway counts in part.{_cut(shown, groups)}"
    )
    yield Table(counted(len(groups), "separate finding"), caption, columns)
    others = table[(table["fdr"] <= FDR) & (table["pathway"] != table["group"])]
    if len(others) and len(enrichment.sets) <= MOST_SETS_WITH_CHARTS:
        shown = others.head(limit)
        columns = _pathway_columns(shown) | columns_of(shown, group="Grouped under")
        caption = f"They pass {_AT_FDR} too, on the genes of a better one.{_cut(shown, others)}"
        yield Table(f"{counted(len(others), 'pathway')} alike", caption, columns)


def module_blocks(modules: Modules, name: str) -> Iterator[Block]:
    """Yield one set's figures and table of modules."""
    summary = modules.summary[modules.summary["set"] == name]
    if summary.empty:
        yield "The search found no group of genes that is worth listing."
        return
    pictures = min(PICTURES_IN_ALL // len(modules.sets), MOST_PICTURES)
    # A network's communities describe it, whether or not a rewired one has the like.
    drawn = summary if modules.of_network else summary[summary["fdr"] <= FDR]
    for _, row in drawn.head(pictures).iterrows():
        title = f"Module {row['module']}"
        if pd.notna(row.get("pathway")):
            title += f": {row['pathway']}"
        caption = f"{counted(row['size'], 'gene')}, and their strongest edges."
        if row["core"] > figures.GENES_IN_MODULE:
            caption = f"The best connected of {caption}"
        scene = figures.module_scene(modules.network, modules.rows_of(name, row["module"]))
        yield Picture(f"module_{row['module']}", title, caption, scene)

    shown = summary.head(_rows_a_set(modules))
    listed = (
        modules.table[modules.table["set"] == name].groupby(["module", "role"])["gene"].agg(list)
    )
    columns = columns_of(shown, module="Module", p_value="p-value", fdr="FDR")
    columns["Beyond chance"] = (shown["fdr"] <= FDR).tolist()
    columns |= columns_of(shown.fillna({"pathway": ""}), pathway="Best pathway", overlap="In it")
    roles = (
        {"Genes": MEMBER} if modules.of_network else {"Your genes": GIVEN, "Candidates": CANDIDATE}
    )
    for heading, role in roles.items():
        columns[heading] = [listed.get((number, role), []) for number in shown["module"]]
    floor = 1 / (modules.record.settings["permutations"] + 1)
    caption = (
        "The p-value is the chance that the search finds so tight a group where there is none, "
        f"and cannot be below {floor:.2g}.{_cut(shown, summary)}"
    )
    yield Table("All modules", caption, columns)


def _pathway_columns(table: pd.DataFrame) -> dict[str, Any]:
    return columns_of(
        table,
        pathway="Pathway",
        fdr="FDR",
        near="Yours in or near it",
        expected="By chance",
        size="Size",
    )


def _rows_a_set(result: Enrichment | Modules) -> int:
    return min(max(ROWS_IN_ALL // len(result.sets), FEWEST_ROWS), MOST_ROWS)


def _cut(shown: pd.DataFrame, whole: pd.DataFrame) -> str:
    return f" These are the first {len(shown):,} of {len(whole):,}." * (len(shown) < len(whole))


def _sections(
    result: Enrichment | Modules,
    title: str,
    blocks: Callable[[Any, str], Iterator[Block]],
    overview: dict[str, pd.Series],
) -> list[Section]:
    """Give each set a view, after a table of all sets with the columns of `overview`."""
    names = list(result.sets)
    if len(names) == 1:
        return [Section(title, list(blocks(result, names[0])))]
    columns: dict[str, Any] = {
        "Set": [Jump(name, view) for view, name in enumerate(names)],
        "Genes": list(result.sets.values()),
    }
    for heading, values in overview.items():
        columns[heading] = [values.get(name) for name in names]
    views = [View(name, [result.finding(name).text, *blocks(result, name)]) for name in names]
    table = Table("Overview", "Click a set to open it, or a heading to sort.", columns)
    return [Section("All sets", [table]), Section(title, views=views)]


def _page(
    result: Enrichment | Modules,
    subject: str,
    facts: dict[str, int],
    sections: list[Section],
    methods: Methods,
) -> Page:
    (name, genes), *others = result.sets.items()
    first = {"sets": len(result.sets)} if others else {"genes": genes}
    shown = [(f"{count:,}", meaning) for meaning, count in (first | facts).items()]
    subject = subject if others else f"{subject} · {name}"
    return Page(subject, *result.finding(), shown, sections, result.record, methods)
