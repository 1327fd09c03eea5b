"""Networks from files, from STRING and from Python objects."""

from typing import Any

import numpy as np

from genewake.core.network import Network
from genewake.io.cells import encode_identifiers
from genewake.io.edges import network_from_edges


def as_network(network: Any) -> Network:
    """Convert a table of edges to a network."""
    if isinstance(network, Network):
        return network
    ends, genes = encode_identifiers([*network["source"], *network["target"]])
    return network_from_edges(genes, *np.split(ends, 2), network.get("weight"))
