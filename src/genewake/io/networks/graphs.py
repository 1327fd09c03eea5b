"""Networks from graphs: SIF, GraphML and CX2 files, networkx and igraph objects, matrices."""

import dataclasses
import json
import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.errors import InputError
from genewake.core.network import Network
from genewake.core.record import Note, counted
from genewake.io.networks.edges import network_from_edges
from genewake.io.networks.layouts import STRING_SCORE, WEIGHT_HEADINGS, EdgeOptions
from genewake.io.tables.cells import (
    BLANK,
    TEXT,
    encode_identifiers,
    heading,
    identifier,
    identifiers,
    matches,
)
from genewake.io.tables.rows import find_separator, read_uncommented
from genewake.io.tables.sources import Source
from genewake.io.tables.table import table_of

_NAME_ATTRIBUTES = ("display name", "name", "shared name", "symbol", "label")


class Graph(NamedTuple):
    """Nodes by the keys that edges use, and edges as source, target and attributes."""

    kind: str
    nodes: Mapping[Hashable, Mapping[str, Any]]
    edges: list[tuple[Hashable, Hashable, Mapping[str, Any]]]
    keys_are_names: bool


def network_from_graph(graph: Graph, name: str, options: EdgeOptions) -> Network:
    """Build a network. The first note says where names and weights came from."""
    attribute = None if graph.keys_are_names else _name_attribute(graph)
    place = {key: position for position, key in enumerate(graph.nodes)}
    try:
        ends = np.array([(place[first], place[second]) for first, second, _ in graph.edges], int)
    except KeyError as error:
        msg = f"{name} has an edge to {error}, which is not among its nodes. Export it again."
        raise InputError(msg) from None
    named = [identifier(node.get(attribute or "")) for node in graph.nodes.values()]
    codes, genes = encode_identifiers(own or key for own, key in zip(named, place, strict=True))
    weight, weights = _graph_weights(graph, name, options)
    first, second = codes[ends.reshape(-1, 2).T]
    network = network_from_edges(genes, first, second, weights)

    reading = graph.kind + (f"; genes from {attribute!r}" if attribute else "")
    notes = [Note(reading + (f"; weights from {weight!r}" if weight else ""))]
    if merged := tuple(genes[np.bincount(codes, minlength=len(genes)) > 1]):
        notes.append(Note(f"Merged the nodes that share {counted(len(merged), 'name')}", merged))
    from_string = bool(re.fullmatch(STRING_SCORE, heading(weight)))
    if from_string and network.adjacency.nnz and network.adjacency.data.max() > 1:
        network.adjacency.data /= 1000
    return dataclasses.replace(network, notes=(*notes, *network.notes), from_string=from_string)


def _name_attribute(graph: Graph) -> str | None:
    for attribute in _NAME_ATTRIBUTES:
        values = [node.get(attribute) for node in graph.nodes.values()]
        # A label may be a class, such as 0 or 1, which many nodes share.
        if len({identifier(value) for value in values} - {""}) > len(values) / 2:
            return attribute
    return None


def _graph_weights(
    graph: Graph, name: str, options: EdgeOptions
) -> tuple[str | None, np.ndarray | None]:
    if options.unweighted:
        return None, None
    present = sorted({str(key) for _, _, attributes in graph.edges for key in attributes})
    patterns: tuple[str, ...] = WEIGHT_HEADINGS
    if options.weight_column is not None:
        patterns = (re.escape(heading(options.weight_column)),)
    for pattern in patterns:
        for key in (key for key in present if re.fullmatch(pattern, heading(key))):
            values = pd.DataFrame({key: [attributes.get(key) for _, _, attributes in graph.edges]})
            table = table_of(values, f"The edges of {name}")
            if pattern != WEIGHT_HEADINGS[-1] or table.kind(0) not in (TEXT, BLANK):
                return key, table.numbers(0)
    if options.weight_column is not None:
        msg = f"The edges of {name} have no {options.weight_column!r}. They have: {present}."
        raise InputError(msg)
    return None, None


def read_graphml(source: Source) -> Graph:
    """Parse GraphML. Cytoscape and igraph number their nodes, and keep the name in an attribute."""
    keys: dict[str | None, str] = {}
    defaults: dict[str, Any] = {}
    nodes: dict[Hashable, dict[str, Any]] = {}
    edges: list[tuple[Hashable, Hashable, Mapping[str, Any]]] = []
    parser: Any = ElementTree.XMLPullParser()
    text = source.text().lstrip()
    if "<!ENTITY" in text:
        msg = f"{source.name} declares XML entities, which GraphML never needs. Export it again."
        raise InputError(msg)
    try:
        for start in range(0, len(text), 2**16):
            parser.feed(text[start : start + 2**16])
            for _, element in parser.read_events():
                tag = element.tag.rpartition("}")[2]
                if tag == "key":
                    key = keys[element.get("id")] = element.get("attr.name", element.get("id"))
                    if element.get("for") != "node" and (value := element.findtext("{*}default")):
                        defaults[key] = value
                elif tag in ("node", "edge"):
                    data = {keys.get(cell.get("key"), ""): cell.text for cell in element}
                    if tag == "node":
                        nodes[element.get("id")] = data
                    else:
                        edges.append(
                            (element.get("source"), element.get("target"), defaults | data)
                        )
                    element.clear()
        parser.close()
    except ElementTree.ParseError as error:
        msg = f"{source.name} is truncated or is not GraphML ({error}). Export it again."
        raise InputError(msg) from error
    numbered = all(re.fullmatch(r"n?\d+", str(key)) for key in nodes)
    return Graph("GraphML", nodes, edges, keys_are_names=not numbered)


def read_cx2(source: Source) -> Graph:
    """Parse CX2, whose attributes may be stored under a short alias or left to a default."""
    text = source.text()
    try:
        aspects: dict[str, list[Any]] = {"attributeDeclarations": [], "nodes": [], "edges": []}
        fragments = json.loads(text)
        if isinstance(fragments, dict) or not str(fragments[0].get("CXVersion")).startswith("2"):
            msg = f"{source.name} is JSON but not CX2. Export the network as CX2 or GraphML."
            raise InputError(msg)
        for fragment in fragments:
            for aspect, elements in aspects.items():
                elements += fragment.get(aspect, [])

        def attributes(aspect: str) -> Iterable[tuple[Any, dict[str, Any]]]:
            declared: dict[str, Any] = {}
            for declaration in aspects["attributeDeclarations"]:
                declared |= declaration.get(aspect, {})
            full = {about.get("a", key): key for key, about in declared.items()}
            defaults = {key: about["v"] for key, about in declared.items() if "v" in about}
            for element in aspects[aspect]:
                own = {full.get(key, key): value for key, value in element.get("v", {}).items()}
                yield element, defaults | own

        nodes: dict[Hashable, Any] = {int(node["id"]): data for node, data in attributes("nodes")}
        edges: list[Any] = [(int(at["s"]), int(at["t"]), data) for at, data in attributes("edges")]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        msg = f"{source.name} is truncated or is not CX2 ({error}). Export it again, as CX2."
        raise InputError(msg) from error
    return Graph("CX2", nodes, edges, keys_are_names=False)


def read_sif(source: Source) -> Network:
    """Parse ``source relation target [target ...]``. With tabs, names may hold spaces."""
    separator = find_separator(source)
    if "\t" not in source.head and separator == "\t":
        separator = " "
    elif "\t" in source.head.replace("\t\n", ""):
        separator = "\t"
    names, edges, count = [], [], 0
    for rows in read_uncommented(source, separator):
        if not count and len(rows) and re.fullmatch(r"(?i)source|node ?1", rows.row(0)[0]):
            rows = rows[1:]
        row_of, targets = rows.tails(2)
        if separator == " ":  # Cytoscape's own relation, "interacts with", is two words.
            named = ~matches(targets, "^with$")
            row_of, targets = row_of[named], targets.filter(named)
        own = rows.grid([0]).to_numpy(zero_copy_only=False)
        if (bad := (rows.widths == 2) | (own == "")).any():
            msg = (
                f"{source.name}, line {rows.lines[bad.argmax()]}: SIF needs a source, a relation "
                "and a target, or one name alone. If this is an edge list, name it .tsv."
            )
            raise InputError(msg)
        edges.append(count + np.stack([row_of, len(own) + np.arange(len(targets))]))
        names += [own, targets.to_numpy(zero_copy_only=False)]
        count += len(own) + len(targets)
    codes, genes = encode_identifiers(np.concatenate(names))
    first, second = codes[np.hstack(edges)]
    network = network_from_edges(genes, first, second)
    return dataclasses.replace(network, notes=(Note("SIF"), *network.notes))


def graph_of(graph: Any) -> Graph | None:
    """Recognize a networkx or igraph graph, without importing either."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(graph).__mro__}
    if "networkx" in libraries and hasattr(graph, "nodes"):
        return Graph("networkx", dict(graph.nodes(data=True)), list(graph.edges(data=True)), True)
    if "igraph" in libraries and hasattr(graph, "vs"):
        nodes = {node.index: node.attributes() for node in graph.vs}
        return Graph(
            "igraph", nodes, [(*edge.tuple, edge.attributes()) for edge in graph.es], False
        )
    return None


def network_from_matrix(matrix: Any, genes: Iterable[Any] | None) -> Network:
    """Build a network from a square matrix of weights, dense or sparse."""
    names = identifiers([] if genes is None else genes)
    if matrix.shape != (len(names), len(names)) or matrix.dtype.kind not in "biuf":
        msg = (
            f"A matrix of weights must be square, of numbers, and come with a name for each row: "
            f"as_network(matrix, genes=names). This is {matrix.shape}, with {len(names):,} names."
        )
        raise InputError(msg)
    weights = sparse.csr_array(matrix, dtype=float)
    entries = (weights if (weights != weights.T).nnz else sparse.triu(weights)).tocoo()
    network = network_from_edges(names, entries.row, entries.col, entries.data)
    return dataclasses.replace(network, notes=(Note("adjacency matrix"), *network.notes))
