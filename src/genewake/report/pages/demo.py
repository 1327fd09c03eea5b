"""The demo's report: a ranking's page, led by how much of a known truth came back."""

from collections.abc import Sequence

from genewake.core.network import Network
from genewake.core.ranking import Ranking, given_as_positive
from genewake.report.drawing.layout import Edge, graph_scene
from genewake.report.drawing.scene import DOT, Node, Scene, pill
from genewake.report.page import Page, Picture, Section
from genewake.report.pages.ranking import ranking_page

_CANVAS = (760, 400)


def demo_page(ranking: Ranking, scene: Scene, *, headline: str, story: Sequence[str]) -> Page:
    """Put the story of the simulation, and the picture of its truth, before the usual sections."""
    page = ranking_page(ranking)
    caption = (
        "The network from which the expression was simulated, beside what was inferred from the "
        "expression alone. An edge counts as found if it is more likely there than not."
    )
    truth = Section("The truth", [Picture("truth", "What was recovered", caption, scene)])
    return page._replace(
        subject="Demo", headline=headline, answer=story, sections=[truth, *page.sections]
    )


def truth_scene(
    truth: Network, inferred: Network, ranking: Ranking, hidden: Sequence[str]
) -> Scene:
    """Draw the true edges, found or missed, and the false ones; and the pathway on top."""
    ranks = ranking.candidates.set_index("gene")["rank"]
    given = given_as_positive(ranking.labels)[:, 0]
    nodes = [
        pill(f"{name} #{ranks[name]}", "dark", gene)
        if name in hidden
        else pill(name, "warm", gene)
        if given[gene]
        else Node(0, 0, "", "dot", DOT, DOT, gene, name)
        for gene, name in enumerate(truth.genes)
    ]
    true, found = (_pairs(network) for network in (truth, inferred))
    edges = [
        *(Edge(*pair, "broken", 1) for pair in sorted(found - true)),
        *(Edge(*pair, "gap", 1.4) for pair in sorted(true - found)),
        *(Edge(*pair, "sky", 1.6) for pair in sorted(true & found)),
    ]
    scene = graph_scene(sorted(nodes, key=lambda node: -node.width), edges, *_CANVAS)
    key = {"warm": "given gene", "dark": "hidden gene, and its rank"}
    strokes = {"sky": "edge found", "gap": "edge missed", "broken": "false edge"}
    key |= {stroke: text for stroke, text in strokes.items() if any(stroke in e for e in edges)}
    scene.add_key(key.items())
    return scene


def _pairs(network: Network) -> set[tuple[int, int]]:
    ends = (side.tolist() for side in network.adjacency.nonzero())
    return {(first, second) for first, second in zip(*ends, strict=True) if first < second}
