"""The picture of an inferred network: as much of it as can be read."""

from typing import Any

import numpy as np
import pandas as pd

from genewake.core.posterior import Posterior
from genewake.report.drawing.layout import Edge, graph_scene, untangled
from genewake.report.drawing.scene import DOT, WIDE, Node, Scene, pill

LEAST_PROBABILITY = 0.25
LEAST_EDGES = 10
MOST_EDGES = 140
MOST_CYCLES = 20
CENTERS = 12
EDGES_A_CENTER = 10
MOST_GENES_ALL_NAMED = 60
NAMED = 18


def edges_to_draw(posterior: Posterior) -> pd.DataFrame:
    """Take the most probable edges, as many as can be read.

    If too many are likely, take those around the best connected genes. Once a few edges have
    closed a cycle, the next that would are left out, since it is cycles that make a hairball.
    """
    likely = posterior.select(probability=0.5)
    if len(likely) > MOST_EDGES and posterior.kind == "association":
        # The best connected genes would all be of the one largest module.
        edges = _among_first_genes(likely.iloc[:MOST_EDGES])
    elif len(likely) > MOST_EDGES and len(posterior.regulators):
        # One step further would bring in the other regulators of each target, with a leaf each.
        first = likely.groupby("source").head(EDGES_A_CENTER)
        edges = first[first["source"].isin(likely["source"].value_counts().index[:CENTERS])]
    elif len(likely) > MOST_EDGES:
        edges = _around(likely, posterior.degrees["expected_degree"].nlargest(CENTERS).index)
    else:
        count = len(posterior.select(probability=LEAST_PROBABILITY))
        edges = posterior.select(top=int(np.clip(count, LEAST_EDGES, MOST_EDGES)))
    pairs = [Edge(first, second, "", 0) for first, second in _ends(posterior, edges).tolist()]
    kept = set(untangled(pairs, cycles=MOST_CYCLES))
    return edges[[pair in kept for pair in pairs]].sort_index()


def _among_first_genes(edges: pd.DataFrame) -> pd.DataFrame:
    """Take the edges among the first genes that they reach, as many as can all be named."""
    ends = edges[["source", "target"]]
    return edges[ends.isin(pd.unique(ends.to_numpy().ravel())[:MOST_GENES_ALL_NAMED]).all(axis=1)]


def _around(edges: pd.DataFrame, centers: pd.Index) -> pd.DataFrame:
    """Take each center's best edges, then those of their partners, and others if those are few."""

    def touching(genes: Any) -> pd.Series:
        return edges["source"].isin(genes) | edges["target"].isin(genes)

    inner = pd.concat(edges[touching([gene])].iloc[:EDGES_A_CENTER] for gene in centers)
    outer = edges[touching([*inner["source"], *inner["target"]]) & ~touching(centers)]
    chosen = pd.concat([inner, outer, edges.iloc[: max(0, LEAST_EDGES - len(inner))]])
    return chosen[~chosen.index.duplicated()].iloc[:MOST_EDGES]


def _ends(posterior: Posterior, edges: pd.DataFrame) -> np.ndarray:
    return np.column_stack(
        [posterior.genes.get_indexer(edges[end]) for end in ("source", "target")]
    )


def network_scene(
    posterior: Posterior, edges: pd.DataFrame, canvas: tuple[int, int] = WIDE
) -> Scene:
    """Draw `edges`, the most probable on top."""
    ends = _ends(posterior, edges)
    genes, degrees = np.unique(ends), posterior.degrees["expected_degree"].to_numpy()
    genes = genes[np.argsort(-degrees[genes], kind="stable")].tolist()
    named = len(genes) if len(genes) <= MOST_GENES_ALL_NAMED else NAMED
    marked, marked_as = posterior.hubs.index, "likely hub"
    if posterior.kind == "association":
        marked = marked[:0]
    if len(posterior.regulators):
        marked, marked_as = posterior.regulators, "regulator"
        genes.sort(key=lambda gene: posterior.genes[gene] not in marked)
        named = max(named, min(marked.isin(posterior.genes[genes]).sum(), MOST_GENES_ALL_NAMED))
    nodes = []
    for place, gene in enumerate(genes):
        name = posterior.genes[gene]
        tip = f"{name}: expected degree {degrees[gene]:.1f}"
        if place < named:
            nodes.append(pill(name, "dark" if name in marked else "pale", gene, tip=tip))
        else:
            nodes.append(Node(0, 0, "", "dot", DOT, DOT, gene, tip))
    links = [
        Edge(first, second, "broken" if correlation < 0 else "sky", _width(probability))
        for (first, second), probability, correlation in zip(
            ends.tolist(), edges["probability"], edges["partial_correlation"], strict=True
        )
    ]
    scene = graph_scene(nodes, links[::-1], *canvas)
    used = {link.stroke for link in links} | {node.paint for node in nodes}
    key = {"dark": marked_as, "sky": "positive edge", "broken": "negative edge"}
    scene.add_key(
        [
            *(entry for entry in key.items() if entry[0] in used),
            *(("gray", f"probability {level:g}", _width(level)) for level in (0.25, 0.5, 1)),
        ]
    )
    return scene


def _width(probability: float) -> float:
    return 0.3 + 2.1 * probability**1.5
