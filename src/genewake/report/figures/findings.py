"""The figures of pathways, modules, and what two inputs share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import sparse

from genewake.core.errors import InputError, require_count
from genewake.core.findings.colocalization import BOTH, Colocalization
from genewake.core.findings.enrichment import Enrichment
from genewake.core.findings.modules import CANDIDATE, GIVEN, LINK, MEMBER, Modules
from genewake.core.network import Network
from genewake.core.record import some_of
from genewake.report.drawing import charts, style
from genewake.report.drawing.layout import Edge, graph_scene, untangled
from genewake.report.drawing.scene import FONT_SIZE, PILL_HEIGHT, WIDE, WIDTH, Node, Scene, pill
from genewake.report.drawing.scene_axes import draw_scene
from genewake.report.figures.kinds import require_result

GROUPS_IN_CHART, GROUPS_IN_MAP, GENES_A_GROUP = 10, 5, 7
GENES_IN_MODULE, SHARED_GENES, SHARED_CANDIDATES = 24, 40, 12
PANEL = (WIDTH, 330)

# Every edge of a protein complex would be a hairball, and it is cycles that tangle a drawing.
_MOST_CYCLES = 8
_LONGEST_PATHWAY = 24
_ROLES = {
    GIVEN: ("warm", "your gene"),
    MEMBER: ("warm", "gene"),
    CANDIDATE: ("dark", "candidate"),
    LINK: ("pale", "joins others"),
}


def pathways(
    enrichment: Enrichment,
    *,
    set_name: str | None = None,
    top: int = GROUPS_IN_CHART,
    ax: Axes | None = None,
) -> Axes:
    """Draw how many of your genes lie in or near the best pathway of each group, beside chance.

    Parameters
    ----------
    enrichment : Enrichment
    set_name : str, optional
        The first set by default.
    top : int
        The number of groups, of those that pass 10% FDR.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, on a new figure.
    """
    return _beside_chance(_groups(enrichment, set_name, top), "pathway", "genes in or near it", ax)


def pathway_genes(
    enrichment: Enrichment,
    *,
    set_name: str | None = None,
    top: int = GROUPS_IN_MAP,
    ax: Axes | None = None,
) -> Axes:
    """Draw the best groups, linked to the genes that drive them. See :func:`pathways`."""
    return draw_scene(pathway_scene(enrichment, _groups(enrichment, set_name, top), WIDE), ax)


def module(
    modules: Modules, *, number: int = 1, set_name: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a module's best connected genes, its candidates, and the genes that join them.

    Parameters
    ----------
    modules : Modules
    number : int
        The module's number.
    set_name : str, optional
        The first set by default.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, on a new figure.
    """
    require_result(modules, Modules)
    name = _named_set(modules.sets, set_name)
    if (rows := modules.rows_of(name, number)).empty:
        msg = f"The set {name} has no module {number!r} to draw."
        raise InputError(msg)
    return draw_scene(module_scene(modules.network, rows), ax)


def overlap(shared: Colocalization, *, ax: Axes | None = None) -> Axes:
    """Draw how many genes of each input lie near the other, beside chance."""
    require_result(shared, Colocalization)
    return _beside_chance(shared.sides, "set", "genes near the other input", ax)


def shared_genes(shared: Colocalization, *, ax: Axes | None = None) -> Axes:
    """Draw the genes that lie near both inputs, and the edges among them."""
    require_result(shared, Colocalization)
    if (scene := shared_scene(shared, WIDE)) is None:
        msg = "No two of the genes that lie near both inputs are linked: there is nothing to draw."
        raise InputError(msg)
    return draw_scene(scene, ax)


def pathway_scene(enrichment: Enrichment, groups: pd.DataFrame, canvas: tuple[int, int]) -> Scene:
    """Link some of a set's groups to their first driving genes."""
    genes = enrichment.network.genes
    drivers = groups[["set", "pathway"]].merge(enrichment.drivers)
    drivers = drivers[drivers["gene"].isin(drivers.groupby("pathway").head(GENES_A_GROUP)["gene"])]
    # Pathways are numbered past the genes, so that no row of a table is tied to them.
    numbers, nodes = {name: at for at, name in enumerate(groups["pathway"], len(genes))}, []
    for name, number in numbers.items():
        text = style.shortened(name, _LONGEST_PATHWAY)
        width = FONT_SIZE * style.text_width(text) + 10
        nodes.append(Node(0, 0, text, "dark", width, PILL_HEIGHT, number, name))
    edges = [
        Edge(genes.get_loc(gene), numbers[name], "orange" if member else "indirect", 1.4)
        for name, gene, member in drivers[["pathway", "gene", "member"]].itertuples(index=False)
    ]
    edges = untangled(sorted(edges, key=lambda edge: edge.stroke != "orange"), cycles=_MOST_CYCLES)
    pills = [pill(gene, "warm", genes.get_loc(gene)) for gene in drivers["gene"].unique()]
    scene = graph_scene(nodes + pills, edges, *canvas)
    key = {"dark": "pathway", "warm": "your gene", "orange": "is in it", "indirect": "is near it"}
    scene.add_key(key.items())
    return scene


def module_scene(network: Network, rows: pd.DataFrame) -> Scene:
    """Lay out a module from its rows of the table."""
    core = rows["role"].isin([GIVEN, MEMBER])
    shown = rows[(core.cumsum() <= GENES_IN_MODULE) | ~core]
    if core.sum() > GENES_IN_MODULE:
        # Most links would lead to genes that are not drawn.
        shown = shown[shown["role"] != LINK]
    looks = {gene: _ROLES[role] for gene, role in zip(shown["gene"], shown["role"], strict=True)}
    return _network_scene(network, looks, PANEL)


def shared_scene(shared: Colocalization, canvas: tuple[int, int]) -> Scene | None:
    """Lay out the first shared genes, without those that have no edge to another."""
    given = shared.table["given_in"].notna()
    rows = pd.concat(
        [shared.table[given][:SHARED_GENES], shared.table[~given][:SHARED_CANDIDATES]]
    ).fillna({"given_in": ""})
    places = shared.network.genes.get_indexer(rows["gene"])
    rows = rows[np.diff(shared.network.adjacency[places][:, places].indptr) > 0]
    first, second = (style.shortened(name, 16) for name in shared.sides["set"])
    sides = {
        "first": ("warm", first),
        "second": ("dark", second),
        BOTH: ("both", "in both"),
        "": ("pale", "candidate"),
    }
    looks = {gene: sides[side] for gene, side in zip(rows["gene"], rows["given_in"], strict=True)}
    return _network_scene(shared.network, looks, canvas) if looks else None


def _network_scene(
    network: Network, looks: Mapping[str, tuple[str, str]], canvas: tuple[int, int]
) -> Scene:
    """Lay out genes, each with its paint and what that means, and their strongest edges."""
    places = network.genes.get_indexer(pd.Index(looks))
    among = sparse.triu(network.adjacency[places][:, places], format="coo")
    # Among equal weights, edges between distant rows come last, which keeps hubs from making stars.
    order = np.lexsort((among.col - among.row, -among.data))
    ends = zip(places[among.row[order]].tolist(), places[among.col[order]].tolist(), strict=True)
    edges = untangled((Edge(*pair, "gray", 1.2) for pair in ends), cycles=_MOST_CYCLES)
    nodes = [
        pill(gene, looks[gene][0], place)
        for gene, place in zip(looks, places.tolist(), strict=True)
    ]
    scene = graph_scene(nodes, edges, *canvas)
    scene.add_key(dict.fromkeys(looks.values()))
    return scene


def _beside_chance(table: pd.DataFrame, by: str, unit: str, ax: Axes | None) -> Axes:
    parts = [
        pd.DataFrame({by: table[by], unit: table[column], "kind": kind})
        for column, kind in (("near", "your genes"), ("expected", "random"))
    ]
    tidy = pd.concat(parts).assign(low=0.0, high=lambda rows: rows[unit])
    ax = charts.intervals(tidy, value=unit, by=by, hue="kind", ax=ax)
    ax.set_xlim(left=0)
    return ax


def _groups(enrichment: Enrichment, set_name: str | None, top: int) -> pd.DataFrame:
    require_result(enrichment, Enrichment)
    name = _named_set(enrichment.sets, set_name)
    if (groups := enrichment.groups[enrichment.groups["set"] == name]).empty:
        msg = f"No pathway passes 10% FDR for the set {name}, so there is nothing to draw."
        raise InputError(msg)
    return groups.head(require_count("`top`", top))


def _named_set(sets: Mapping[str, int], name: str | None) -> str:
    if name is not None and name not in sets:
        msg = f"There is no set {name!r}. The result has: {some_of(sets)}."
        raise InputError(msg)
    return next(iter(sets)) if name is None else name
