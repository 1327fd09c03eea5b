"""What the user says about a table of edges; see :func:`genewake.read_network`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EdgeOptions:
    """The options of one network."""

    source_column: str | int | None = None
    target_column: str | int | None = None
    weight_column: str | int | None = None
    absolute_weights: bool = False
    taxon: int | None = None
    interactions: str = "all"
