"""The options that say how to read a network. Nothing heavy loads before use."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

if TYPE_CHECKING:
    from genewake.core.network import Network
    from genewake.core.posterior import Posterior


@Parameter(name="*", group=Group("Network", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class NetworkOptions:
    """Where the network comes from.

    Parameters
    ----------
    network
        A file of edges, a saved posterior, or string[:TAXON][:physical] for STRING 12 (human by
        default; downloaded once).
    min_weight
        Drop lighter edges. For --network string the default is 0.7, and 700 means the same.
    largest_component
        Keep only the largest connected part.
    source_column
        The column of each edge's first gene, by heading or number.
    target_column
        The column of its second gene.
    weight_column
        The column of weights, or none.
    network_header
        Whether the table of edges has a header, where its first row does not settle that.
    network_sheet
        The sheet, if the network is in a workbook.
    taxon
        The species to keep from BioGRID or PSI-MITAB, as an NCBI taxon id.
    interactions
        The evidence to keep from BioGRID or STRING.
    protein_info
        STRING's protein.info file, to name the genes of a protein.links file.
    """

    network: Annotated[str, Parameter(name=["--network", "-n"], allow_leading_hyphen=True)]
    min_weight: float | None = None
    largest_component: Annotated[bool, Parameter(negative="", show_default=False)] = False
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    network_header: Annotated[bool | None, Parameter(negative="--no-network-header")] = None
    network_sheet: str | None = None
    taxon: int | None = None
    interactions: Literal["all", "physical", "genetic"] = "all"
    protein_info: Path | None = None

    def read(self) -> "Network | Posterior":
        """Return the network. A saved posterior stays one, unless it is to be cut down."""
        from genewake import io

        whole = self.min_weight is None and not self.largest_component
        if whole and io.holds_posterior(self.network):
            return io.read_posterior(self.network)
        network = io.read_network(
            self.network,
            min_weight=self.min_weight,
            source_column=self.source_column,
            target_column=self.target_column,
            weight_column=self.weight_column,
            header=self.network_header,
            sheet=self.network_sheet,
            taxon=self.taxon,
            interactions=self.interactions,
            protein_info=self.protein_info,
        )
        return io.largest_component(network) if self.largest_component else network
