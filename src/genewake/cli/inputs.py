"""The options that say how to read a network and labels. Nothing heavy loads before use."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from genewake.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from genewake.core.labels import Labels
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


@Parameter(name="*", group=Group("Labels", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """How to read the labels.

    Parameters
    ----------
    background
        A file of the genes that could have been positive. By default, the measured genes of a
        table, or the whole network for a list.
    mapping
        A table with your identifiers in one column and the network's in another.
    labels_as
        Read the table this way, whatever its columns suggest.
    fdr
        The largest FDR of a positive in a table of results. [default: 0.05]
    min_lfc
        The smallest size of a positive's log2 fold change.
    direction
        The changes that count. [default: both]
    column
        Use this column as continuous labels, in place of a threshold.
    gene_column
        The column of genes. By default, the one that fits the network best.
    header
        Whether the table has a header, where its first row does not settle that.
    sheet
        The sheet, if the labels are in a workbook.
    """

    background: Path | None = None
    mapping: Path | None = None
    labels_as: Literal["list", "results", "sets"] | None = None
    fdr: float | None = None
    min_lfc: float | None = None
    direction: Literal["up", "down", "both"] | None = None
    column: str | None = None
    gene_column: str | None = None
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    sheet: str | None = None

    def read(self, sources: list[str]) -> "Labels":
        """Read files, whose sets are put side by side, or take `sources` as the names of genes."""
        from genewake import io
        from genewake.io.labels.gene_sets import split_names

        names = [source for source in sources if not io.names_file(source)]
        if len(names) == len(sources):
            if self.fdr is not None or self.min_lfc or self.direction or self.column:
                msg = f"There is no file {' '.join(names)}, and gene names cannot be filtered."
                raise InputError(msg)
            return io.as_labels(split_names(" ".join(names)))
        if names:
            msg = f"There is no file {names[0]}. Give either files or the names of genes, not both."
            raise InputError(msg)
        settings = asdict(self)
        del settings["background"], settings["mapping"]
        return io.combine_labels([io.read_labels(source, **settings) for source in sources])

    def read_background(self) -> "Labels | None":
        """Return the background, if one was given, with every column that may name its genes."""
        from genewake import io

        return (
            None if self.background is None else io.read_labels(self.background, labels_as="list")
        )

    def read_mapping(self) -> "pd.DataFrame | None":
        """Return the table of equivalent identifiers, if one was given."""
        from genewake import io

        return io.as_mapping(self.mapping)
