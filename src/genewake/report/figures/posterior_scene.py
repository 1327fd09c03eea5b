"""The picture of an inferred network: as much of it as can be read."""

import numpy as np
import pandas as pd

from genewake.core.posterior import Posterior
from genewake.report.drawing.layout import Edge, graph_scene
from genewake.report.drawing.scene import DOT, Node, Scene, pill

LEAST_PROBABILITY = 0.25
LEAST_EDGES = 10
MOST_EDGES = 170
# With more edges for each gene than this, a drawing is a hairball.
MOST_EDGES_A_GENE = 1.7
CENTERS = 12
EDGES_A_CENTER = 12
MOST_GENES_ALL_NAMED = 60
NAMED = 24
CANVAS = (760, 480)


def edges_to_draw(posterior: Posterior) -> pd.DataFrame:
    """Take the most probable edges or, if too many are likely, those of the best connected genes."""
    edges = posterior.edges
    if len(posterior.select(probability=0.5)) > MOST_EDGES:
        probable = posterior.select(probability=0.5)
        centers = posterior.degrees["expected_degree"].nlargest(CENTERS).index
        around = [
            probable[(probable["source"] == gene) | (probable["target"] == gene)][:EDGES_A_CENTER]
            for gene in centers
        ]
        # The best connected genes may have no probable edge at all.
        if len(chosen := pd.concat(around).drop_duplicates().sort_index()) >= LEAST_EDGES:
            edges = chosen
    count = np.clip((edges["probability"] >= LEAST_PROBABILITY).sum(), LEAST_EDGES, MOST_EDGES)
    edges = edges.iloc[:count]
    genes = len(pd.unique(edges[["source", "target"]].to_numpy().ravel()))
    return edges.iloc[: int(MOST_EDGES_A_GENE * genes)]


def network_scene(posterior: Posterior, edges: pd.DataFrame) -> Scene:
    """Draw `edges`, the most probable on top."""
    ends = np.column_stack(
        [posterior.genes.get_indexer(edges[end]) for end in ("source", "target")]
    )
    genes, degrees = np.unique(ends), posterior.degrees["expected_degree"].to_numpy()
    genes = genes[np.argsort(-degrees[genes], kind="stable")].tolist()
    named = len(genes) if len(genes) <= MOST_GENES_ALL_NAMED else NAMED
    hubs, nodes = set(posterior.hubs.index), []
    for place, gene in enumerate(genes):
        name = posterior.genes[gene]
        tip = f"{name}: expected degree {degrees[gene]:.1f}"
        if place < named:
            nodes.append(pill(name, "dark" if name in hubs else "pale", gene, tip=tip))
        else:
            nodes.append(Node(0, 0, "", "dot", DOT, DOT, gene, tip))
    links = [
        Edge(first, second, "broken" if correlation < 0 else "sky", _width(probability))
        for (first, second), probability, correlation in zip(
            ends.tolist(), edges["probability"], edges["partial_correlation"], strict=True
        )
    ]
    scene = graph_scene(nodes, links[::-1], *CANVAS)
    used = {link.stroke for link in links} | {node.paint for node in nodes}
    key = {"dark": "likely hub", "sky": "positive", "broken": "negative partial correlation"}
    scene.add_key(
        [
            *(entry for entry in key.items() if entry[0] in used),
            *(("gray", f"probability {level:g}", _width(level)) for level in (0.25, 0.5, 1)),
        ]
    )
    return scene


def _width(probability: float) -> float:
    return 0.3 + 2.1 * probability**1.5
