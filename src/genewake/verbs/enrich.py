"""Find the pathways that a list lies near."""

from concurrent.futures import Executor

from genewake.core.record import Rng, seed_of
from genewake.core.results.findings.enrichment import Enrichment
from genewake.interpretation.enrichment import enrichment_of
from genewake.interpretation.lists import gene_lists
from genewake.io.pathways.matching import MAX_SIZE, MIN_SIZE, PathwaysLike, match_pathways
from genewake.ranking.inputs import as_prepared, independent_labels
from genewake.ranking.kinds import GenesLike, LabelsLike, MappingLike, NetworksLike


def enrich(
    network: NetworksLike,
    labels: LabelsLike,
    pathways: PathwaysLike,
    *,
    background: GenesLike | None = None,
    mapping: MappingLike | None = None,
    min_size: int = MIN_SIZE,
    max_size: int = MAX_SIZE,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Enrichment:
    """Test which pathways your genes are in or next to, more than random lists of like degree.

    Each gene i has a closeness cᵢ to a pathway: 1 for a member, up to 1 for a gene that shares
    edges and neighbors with the members as they do with each other, and 0 for one no nearer than
    chance. The statistic is Σ cᵢ yᵢ for the labels y. Its p-value, which has no floor, is that of
    permuting y among the background's genes of like degree.

    Parameters
    ----------
    network, labels, background, mapping, rng, executor
        As for :func:`genewake.rank`. A posterior counts as the network of its probabilities, and
        several networks count alike.
    pathways
        A GMT file, a dict of lists of genes, ``"string"`` for the Reactome pathways and Gene
        Ontology processes that STRING has for the network's species, or a list of those.
    min_size, max_size : int
        The numbers of genes in the network between which a pathway is tested.

    Examples
    --------
    No gene of the list is in the pathway, but all are next to it:

    >>> import genewake as gw
    >>> ring = [(f"G{at}", f"G{(at + step) % 200}") for at in range(200) for step in (1, 2)]
    >>> pathways = {"here": ["G0", "G2", "G4", "G6"], "there": ["G100", "G102", "G104"]}
    >>> gw.enrich(ring, ["G1", "G3", "G5"], pathways).table[["pathway", "overlap", "fdr"]].round(3)
      pathway  overlap  fdr
    0    here        0  0.0
    1   there        0  1.0
    """
    prepared = as_prepared(network, mapping=mapping)
    matched = independent_labels(prepared, labels, background=background, mapping=mapping)
    lists = gene_lists(prepared, matched, seed_of(rng)).required()
    sets = match_pathways(
        prepared.network, pathways, mapping=mapping, min_size=min_size, max_size=max_size
    )
    return enrichment_of(prepared, lists, sets, executor)
