"""Networks from files, from STRING and from Python objects."""

import dataclasses
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.errors import InputError, choose
from genewake.core.network import Network
from genewake.core.posterior import Posterior
from genewake.core.record import Note, counted
from genewake.io.networks import graphs, string_db
from genewake.io.networks.edge_tables import network_from_table
from genewake.io.networks.edges import threshold
from genewake.io.networks.layouts import EdgeOptions, Plan, names_ends, plan_edges
from genewake.io.saving.posterior_file import is_posterior_file, read_posterior
from genewake.io.tables.cells import dates_among, identifiers
from genewake.io.tables.sources import FilePath, Source, open_source
from genewake.io.tables.table import Table, TableReader, table_of


def read_network(
    source: FilePath,
    *,
    min_weight: float | None = None,
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    weight_column: str | int | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    taxon: int | None = None,
    interactions: str = "all",
    protein_info: FilePath | None = None,
) -> Network:
    r"""Read a network from a file, or fetch it from STRING.

    A pair that repeats, in either direction, is one edge with its largest weight. Self-loops are
    dropped. The network's `notes` account for every row.

    Parameters
    ----------
    source : path, or ``"string"``, ``"string:TAXON"`` or ``"string:TAXON:physical"``
        An edge list or adjacency matrix; a table from STRING, BioGRID, IntAct (PSI-MITAB),
        OmniPath or HuRI; SIF, GraphML or CX2; or a saved posterior. STRING 12 is downloaded once
        and then read from a cache.
    min_weight : float, optional
        Drop lighter edges. For ``"string"`` the default is 0.7, and 700 means the same.
    source_column, target_column, weight_column : str or int, optional
        A heading, or a number from 1. ``weight_column="none"`` ignores all weights.
    header : bool, optional
        Whether a table has a header, where its first row does not settle that.
    sheet : str, optional
        The sheet of a workbook; by default the first.
    taxon : int, optional
        The species to keep from BioGRID (by default the commonest) or PSI-MITAB.
    interactions : {"all", "physical", "genetic"}
        The evidence to keep from BioGRID. ``"physical"`` also picks STRING's physical network.
    protein_info : path, optional
        STRING's table of gene names, for a file of its links. It is found if it lies beside it.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "edges.csv"
    >>> _ = path.write_text("TP53;MDM2;0,9\nMDM2;TP53;0,4\nTP53;ATM;0,7")
    >>> read_network(path).edges
      source target  weight
    0    ATM   TP53     0.7
    1   MDM2   TP53     0.9
    """
    interactions = choose("kind of interactions", interactions, ("all", "physical", "genetic"))
    if string_db.names_string(source):
        return string_db.fetch(str(source), taxon, interactions, min_weight)
    options = EdgeOptions(source_column, target_column, weight_column, taxon, interactions)
    if holds_posterior(source):
        network = read_posterior(source).network()
    else:
        with open_source(source, sheet=sheet) as opened:
            network = _read_file(opened, options, header)
        if network.from_string or protein_info is not None:
            network = string_db.with_gene_names(network, Path(source).expanduser(), protein_info)
        network = _accounted(network, opened.name, opened.notes)
    return network if min_weight is None else threshold(network, min_weight)


def holds_posterior(source: FilePath) -> bool:
    """Whether `source` is a saved posterior."""
    if not isinstance(source, str | os.PathLike) or string_db.names_string(source):
        return False
    # Looking into a pipe would use it up. Path's own test raises on a name that is too long.
    return os.path.isfile(Path(source).expanduser()) and is_posterior_file(source)  # noqa: PTH113


def _read_file(source: Source, options: EdgeOptions, header: bool | None) -> Network:
    start = source.head[:200].lstrip()
    if source.suffix == ".gmt":
        msg = f"{source.name} holds gene sets, not a network. Give it as the labels."
        raise InputError(msg)
    if re.match(r"(?s)graph\s*\[|Creator .*\bgraph\b|\*(?i:vertices)|%%MatrixMarket", start):
        msg = (
            f"{source.name} is GML, Pajek or Matrix Market, which is not read. Save it as GraphML."
        )
        raise InputError(msg)
    if source.suffix == ".graphml" or re.match(r"<(\?xml|graphml|!--)", start):
        network = graphs.network_from_graph(graphs.read_graphml(source), source.name, options)
    elif source.suffix in (".cx2", ".cx") or re.match(r'(\[\s*)?\{\s*"', start):
        network = graphs.network_from_graph(graphs.read_cx2(source), source.name, options)
    elif source.suffix == ".sif":
        network = graphs.read_sif(source)
    else:
        if re.match(r".*\{('.*)?\}$", start.partition("\n")[0]):
            rest = map(_weights_from_dicts, source.rest)
            source = dataclasses.replace(source, head=_weights_from_dicts(source.head), rest=rest)
        return _read_table(TableReader(source, is_header=names_ends, header=header), options)
    _require_choices(source.name, options, None)
    return network


def _weights_from_dicts(text: str) -> str:
    """Reduce what networkx writes after each edge, such as ``{'weight': 0.5}``, to a cell."""
    return re.sub(r"(?m)\{(?:.*?'weight': (?:np\.\w+\()?([^,})]*))?.*$", r"\1", text)


def _read_table(reader: TableReader, options: EdgeOptions) -> Network:
    sample = reader.sample()
    if sample.find("stringproteinid|proteinexternalid"):
        msg = (
            f"{sample.name} is STRING's table of names, and holds no edges. Give the "
            "protein.links file as the network, and this one with --protein-info."
        )
        raise InputError(msg)
    if _is_adjacency_matrix(sample):
        table = reader.read()
        weights = np.column_stack([table.numbers(at) for at in range(1, len(table.header))])
        return _from_square_frame(pd.DataFrame(weights, table.text(0), table.header[1:]))
    plan = plan_edges(sample, options)
    _require_choices(sample.name, options, plan)
    return network_from_table(reader.read(plan.columns), plan, options)


def _is_adjacency_matrix(sample: Table) -> bool:
    return sample.named and len(sample) > 1 and set(sample.text(0)) <= set(sample.header[1:])


def _require_choices(name: str, options: EdgeOptions, plan: Plan | None) -> None:
    """Refuse a filter that the file gives no means to apply."""
    if options.taxon is not None and not (plan and plan.taxa):
        msg = f"{name} does not say which species an edge is from. Leave out --taxon."
        raise InputError(msg)
    if options.interactions != "all" and not (plan and plan.interaction_type is not None):
        msg = f"{name} does not say which edges are physical. Leave out --interactions."
        raise InputError(msg)


def _from_square_frame(frame: pd.DataFrame) -> Network:
    rows, columns = identifiers(frame.index), identifiers(frame.columns)
    if sorted(rows) != sorted(columns):
        msg = "An adjacency matrix needs the same genes in its rows and its columns."
        raise InputError(msg)
    weights = frame.to_numpy(dtype=float, na_value=np.nan)
    ordered = weights[np.argsort(rows)][:, np.argsort(columns)]
    return graphs.network_from_matrix(ordered, np.sort(rows))


def _accounted(network: Network, name: str, notes: Iterable[Note] = ()) -> Network:
    """Put what was read at the head of the notes, and refuse a network with no edge."""
    reading, *others = network.notes
    edges = network.adjacency.nnz // 2
    if not edges:
        msg = " ".join([f"{name} holds no edge between two different genes.", *map(str, others)])
        raise InputError(msg)
    size = f"{counted(len(network.genes), 'gene')} and {counted(edges, 'edge')}"
    summary = Note(f"Read {size} from {name} ({reading.message})")
    return dataclasses.replace(
        network, notes=(summary, *notes, *others, *dates_among(network.genes.tolist()))
    )


def as_network(
    network: Any, *, genes: Iterable[Any] | None = None, weight_column: str | None = None
) -> Network:
    """Convert any network that the verbs accept.

    Parameters
    ----------
    network
        A :class:`~genewake.Network`; a path or ``"string"``, as for :func:`read_network`; a
        DataFrame of edges (``source``, ``target`` and perhaps ``weight``) or a list of such
        tuples; a networkx or igraph graph; a posterior, whose probabilities become the weights;
        or a square matrix of weights, as a DataFrame or with `genes`.
    genes : iterable, optional
        The names of a SciPy or NumPy matrix's rows. A pair ``(matrix, genes)`` means the same.
    weight_column : str, optional
        The column or edge attribute that holds the weights, or ``"none"``.

    Examples
    --------
    >>> as_network([("TP53", "MDM2"), ("TP53", "ATM")])
    Network of 3 genes and 2 edges
    """
    if isinstance(network, Network):
        return network
    if isinstance(network, str | os.PathLike):
        return read_network(network, weight_column=weight_column)
    if isinstance(network, Posterior):
        return network.network()
    options = EdgeOptions(weight_column=weight_column)
    if isinstance(network, tuple) and len(network) == 2 and getattr(network[0], "ndim", 0) == 2:
        network, genes = network
    if isinstance(network, pd.DataFrame):
        return _accounted(_from_frame(network, options), "the DataFrame")
    if isinstance(held := getattr(network, "network", None), Network):
        return held
    if sparse.issparse(network) or (isinstance(network, np.ndarray) and _is_matrix(network, genes)):
        return _accounted(graphs.network_from_matrix(network, genes), "the matrix")
    if graph := graphs.graph_of(network):
        return _accounted(graphs.network_from_graph(graph, "the graph", options), "the graph")
    rows = list(network) if isinstance(network, Iterable) and not isinstance(network, dict) else []
    if rows and all(
        isinstance(row, tuple | list | np.ndarray) and len(row) in (2, 3) for row in rows
    ):
        frame = pd.DataFrame(map(tuple, rows)).rename(
            columns={0: "source", 1: "target", 2: "weight"}
        )
        return _accounted(_from_frame(frame, options), "the list")
    msg = (
        "A network must be a file, a DataFrame or list of edges, a networkx or igraph graph, or a "
        f"matrix with the genes' names; this {type(network).__name__} is none of them."
    )
    raise InputError(msg)


def _is_matrix(array: np.ndarray, genes: Iterable[Any] | None) -> bool:
    square = array.ndim == 2 and array.shape[0] == array.shape[1]
    return genes is not None or (square and array.dtype.kind in "biuf")


def _from_frame(frame: pd.DataFrame, options: EdgeOptions) -> Network:
    if frame.empty:
        msg = "The DataFrame of edges is empty. Check the filter that made it."
        raise InputError(msg)
    square = len(frame) == frame.shape[1] and set(frame.index) == set(frame.columns)
    # A few unlabeled rows of edges can be square too, with 0, 1, 2 on both axes.
    numbered = len(frame) <= 3 and pd.api.types.is_integer_dtype(frame.columns)
    labeled = not numbered or frame.equals(frame.T)
    if square and labeled and all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        return _from_square_frame(frame)
    table = table_of(frame, "The DataFrame of edges", index=frame.index.nlevels == 2)
    return network_from_table(table, plan_edges(table, options), options)
