"""The reports of pathways, modules and shared genes, and their part in a ranking's report."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from genewake.core.record import counted, some_of
from genewake.core.results.findings.colocalization import Colocalization
from genewake.core.results.findings.enrichment import Enrichment
from genewake.core.results.findings.modules import CANDIDATE, GIVEN, MEMBER, Modules
from genewake.core.results.ranking import Ranking
from genewake.core.results.verdict import FDR, p_text
from genewake.report.drawing.scene import SQUARE, UPRIGHT, WIDE
from genewake.report.page import Block, Fact, Jump, Page, Picture, Section, Table, View, columns_of
from genewake.report.pages import lookups
from genewake.report.pages.findings_methods import (
    colocalization_methods,
    enrichment_methods,
    modules_methods,
)
from genewake.report.scenes import findings as scenes

# These keep a page small and quick, however many sets there are.
ROWS_IN_ALL, FEWEST_ROWS, MOST_ROWS = 1500, 5, 300
PICTURES_IN_ALL, MOST_PICTURES = 60, 6
MOST_SETS_WITH_PICTURES = 30
MOST_SETS_WITH_ALIKE = 6

_GENES_IN_A_CELL = 15
_AT_FDR = f"at {FDR:.0%} FDR"


def enrichment_page(enrichment: Enrichment) -> Page:
    """Lay out the pathways that each set lies near, a group at a time."""
    groups = enrichment.groups
    facts = [pathway_fact(enrichment), Fact(f"{len(groups):,}", "separate findings among them")]
    if len(enrichment.sets) == 1 and len(groups):
        best = groups.iloc[0]
        meaning = "of your genes in or near the best"
        facts.append(Fact(f"{best['near']:,.0f}", meaning, f"{best['expected']:,.1f} by chance"))
    best_three = groups.groupby("set")["pathway"].agg(lambda names: "; ".join(names[:3]))
    overview = {"Findings": groups["set"].value_counts(), "Best pathways": best_three}
    return Page(
        _subject(enrichment, "Pathways"),
        *enrichment.finding(),
        facts,
        _sections(enrichment, "Pathways", pathway_blocks, overview),
        enrichment.record,
        enrichment_methods(enrichment),
        lookups.enrichment_lookup(enrichment),
    )


def modules_page(modules: Modules) -> Page:
    """Lay out each set's modules."""
    passing = modules.significant
    held = f"{passing['core'].sum():,} of {sum(modules.sets.values()):,}"
    return Page(
        _subject(modules, "Modules"),
        *modules.finding(),
        [module_fact(modules), Fact(held, "genes are in one")],
        _sections(modules, "Modules", module_blocks, {"Modules": passing["set"].value_counts()}),
        modules.record,
        modules_methods(modules),
        lookups.modules_lookup(modules),
    )


def pathway_fact(enrichment: Enrichment) -> Fact:
    """Count the pathways that pass."""
    return Fact.of_discoveries(int(enrichment.groups["pathways"].sum()), "significant pathway")


def module_fact(modules: Modules) -> Fact:
    """Count the modules that pass."""
    return Fact.of_discoveries(len(modules.significant), "significant module")


def colocalization_page(shared: Colocalization) -> Page:
    """Lay out the overlap beside chance, and the genes that make it."""
    names = dict(zip(shared.sides.index, shared.sides["set"], strict=True))
    caption = "How many genes of each input lie near the other, and how many of a random list do."
    sides = columns_of(
        shared.sides,
        set="Input",
        near="Near the other",
        expected="By chance",
        p_value="p-value",
        genes="Genes",
    )
    both_ways = "Each input is tested with the other held fixed. The larger p-value is the answer."
    test: list[Block] = [
        Picture("overlap", "The overlap", caption, scenes.nearness_scene(shared.sides, "set")),
        Table("Both ways round", both_ways, sides, narrow=True),
    ]

    rows = shared.table.head(MOST_ROWS)
    columns = {
        "Gene": rows["gene"].tolist(),
        "Given in": [names.get(side, side or "neither") for side in rows["given_in"]],
        **{f"Closeness to {name}": rows[f"{side}_score"].tolist() for side, name in names.items()},
        "Partners": rows["degree"].tolist(),
    }
    caption = (
        "A closeness of 1 means that the gene is in that input, or lies as near to its genes as "
        f"they do to each other.{_cut(rows, shared.table)}"
    )
    places = shared.network.genes.get_indexer(rows["gene"]).tolist()
    genes: list[Block] = [Table("Genes near both", caption, columns, places)]
    if not shared.converges:
        genes.insert(0, "Two random lists have such genes too, so these are no finding.")
    elif wide := scenes.shared_scene(shared, WIDE):
        caption = (
            "The first genes near both that have an edge to another, and their strongest edges."
        )
        upright = scenes.shared_scene(shared, UPRIGHT)
        genes.insert(0, Picture("shared_genes", "Where they meet", caption, wide, upright))

    near = f"{shared.expected:,.1f} by chance; {p_text(shared.p_value)}"
    common = f"{shared.in_both.expected:,.1f} by chance; {p_text(shared.in_both.p_value)}"
    return Page(
        "Two inputs",
        *shared.finding(),
        [
            Fact(f"{shared.observed:,}", "genes lie near the other input", near),
            Fact(f"{shared.in_both.genes:,}", "more are in both inputs", common),
        ],
        [Section("Is it more than chance?", test), Section("The shared genes", genes)],
        shared.record,
        colocalization_methods(shared),
        lookups.colocalization_lookup(shared),
    )


def findings_of(ranking: Ranking) -> Iterator[Section]:
    """Yield a ranking's pathways and its modules, if they were sought."""
    names = ranking.labels.sets.tolist()
    if ranking.enrichment is not None:
        yield Section.by_set("Pathways", _views(ranking.enrichment, names, pathway_blocks))
    if ranking.modules is not None:
        yield Section.by_set("Modules", _views(ranking.modules, names, module_blocks))


def pathway_blocks(enrichment: Enrichment, name: str) -> Iterator[Block]:
    """Yield one set's figures and tables of pathways."""
    groups, limit = enrichment.groups[enrichment.groups["set"] == name], _rows_a_set(enrichment)
    table = enrichment.table[enrichment.table["set"] == name]
    if groups.empty:
        caption = f"None passes {_AT_FDR}: a random list has pathways like these."
        yield Table("The nearest pathways", caption, _pathway_columns(table.head(FEWEST_ROWS)))
        return
    if list(enrichment.sets).index(name) < MOST_SETS_WITH_PICTURES:
        caption = "How many of your genes lie in or near each, and how many of a random list do."
        bars = scenes.nearness_scene(groups[: scenes.GROUPS_IN_CHART], "pathway")
        yield Picture("pathways", "The best pathways, beside chance", caption, bars)
        scene = scenes.pathway_scene(enrichment, groups[: scenes.GROUPS_IN_MAP], SQUARE)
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
    if len(others) and len(enrichment.sets) <= MOST_SETS_WITH_ALIKE:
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
    if len(modules.sets) == 1 and len(modules.significant) > 1:
        caption = "The first genes of each module that beats chance, and their strongest edges."
        layouts = (scenes.all_modules_scene(modules, name, canvas) for canvas in (WIDE, UPRIGHT))
        yield Picture("modules", "The modules together", caption, *layouts)
    for _, row in drawn.head(pictures).iterrows():
        caption = f"{counted(row['size'], 'gene')}, and their strongest edges."
        if row["core"] > scenes.GENES_IN_MODULE:
            caption = f"The best connected of {caption}"
        scene = scenes.module_scene(modules, modules.rows_of(name, row["module"]))
        yield Picture(f"module_{row['module']}", scenes.module_title(row), caption, scene)

    shown = summary.head(_rows_a_set(modules))
    listed = (
        modules.table[modules.table["set"] == name].groupby(["module", "role"])["gene"].agg(list)
    )
    columns: dict[str, Any] = {
        "Module": [f"Module {number}" for number in shown["module"]],
        "Significant": (shown["fdr"] <= FDR).tolist(),
    }
    columns |= columns_of(shown, fdr="FDR", p_value="p-value")
    columns |= columns_of(
        shown.fillna({"pathway": ""}), pathway="Best pathway", overlap="Genes in it"
    )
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
        size="Its genes",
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
    table = Table("Overview", "Click a set to open it, or a heading to sort.", columns)
    return [Section("All sets", [table]), Section(title, views=_views(result, names, blocks))]


def _views(
    result: Enrichment | Modules, names: list[str], blocks: Callable[[Any, str], Iterator[Block]]
) -> list[View]:
    untested = ["This set was not tested. The notes below say why."]
    return [
        View(
            name,
            [result.finding(name).text, *blocks(result, name)] if name in result.sets else untested,
        )
        for name in names
    ]


def _subject(result: Enrichment | Modules, kind: str) -> str:
    return f"{kind} · {next(iter(result.sets))}" if len(result.sets) == 1 else kind
