"""Methods paragraphs for pathways, modules and shared genes."""

from genewake.core.record import counted
from genewake.core.results.findings.colocalization import Colocalization
from genewake.core.results.findings.enrichment import Enrichment
from genewake.core.results.findings.modules import Modules
from genewake.report.page import Methods
from genewake.report.pages.citations import cited

_CLOSENESS = (
    "A gene's closeness to a set of genes ran from 0, for no more edges and shared neighbors with "
    "the set than its degree explains, to 1, for a member or a gene as near as members are."
)
_PERMUTED = "permuting the labels among background genes of like degree"


def enrichment_methods(enrichment: Enrichment) -> Methods:
    """Describe the closeness, the null and the grouping."""
    return cited(
        f"Network enrichment of {counted(enrichment.record.settings['pathways'], 'pathway')} was "
        f"tested with {_tool_and_network(enrichment)}.",
        _CLOSENESS,
        "For each pathway, the sum of closeness over the input genes was compared with its "
        f"distribution on {_PERMUTED}, by importance sampling, and p-values were adjusted by the "
        "Benjamini–Hochberg method.",
        "A pathway was grouped under the better one with most of its driving genes, unless over "
        "half of those drove no better group.",
    )


def modules_methods(modules: Modules) -> Methods:
    """Describe the search, and the null that it was repeated on."""
    searches = f"{modules.record.settings['permutations']:,}"
    if modules.of_network:
        search = (
            "Genes were grouped by modularity with the Louvain method, and each group was scored "
            "by the Poisson likelihood ratio of the weight within it."
        )
        null = f"{searches} networks that were rewired with the same degrees"
    else:
        search = (
            "Input genes were grouped by their edges and shared neighbors with the Louvain method, "
            "and each group was scored by how much nearer its genes lie to it than to a random "
            "list. Its nearest other genes were added, with those needed to connect it."
        )
        null = f"{searches} lists that were drawn by {_PERMUTED}"
    return cited(
        f"Modules were sought with {_tool_and_network(modules)}.",
        search,
        f"The search was repeated on {null}. A module's p-value is the share of them with a group "
        "that scored as high. Those up to 0.5 were adjusted by the Benjamini–Hochberg method.",
        "Modules were named after the pathway of the least likely overlap."
        if "pathway" in modules.summary
        else "",
    )


def colocalization_methods(shared: Colocalization) -> Methods:
    """Describe the two tests, and what counts as shared."""
    return cited(
        f"Colocalization was tested with {_tool_and_network(shared)}.",
        f"Genes in both inputs ({shared.in_both.genes:,}) were set aside.",
        _CLOSENESS,
        "Each input's summed closeness to the other was compared with its distribution on "
        f"{_PERMUTED}, and the larger of the two p-values was reported.",
        "An input's neighborhood was its genes and ten times as many of the closest others, up to "
        "a tenth of the network. Genes in both neighborhoods were taken as shared.",
    )


def _tool_and_network(result: Enrichment | Modules | Colocalization) -> str:
    return f"genewake {result.record.version}, on a network of {result.network.size}"
