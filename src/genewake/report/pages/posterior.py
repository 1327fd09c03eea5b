"""The report of an inferred network."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from genewake.core.posterior import Posterior
from genewake.core.record import counted
from genewake.report.drawing.charts import PANEL
from genewake.report.drawing.scene import UPRIGHT, WIDE
from genewake.report.figures import posterior as figures
from genewake.report.figures.posterior_scene import LEAST_EDGES, edges_to_draw, network_scene
from genewake.report.page import Block, Chart, Page, Picture, Section, Table, columns_of, in_words
from genewake.report.pages.posterior_methods import posterior_methods

FDR = 0.1
MOST_EDGES_LISTED = 1000
LEAST_PROBABILITY_LISTED = 0.01
MOST_GENES_LISTED = 200
_TRACED = ("edges", "log_likelihood", "largest_degree", "degree_exponent", "tau")
_TRACES = 4


def posterior_page(posterior: Posterior) -> Page:
    """Lay out the network, its hubs, the parameters, and whether the chains can be trusted."""
    named, hubs = len(posterior.select(fdr=FDR)), posterior.hubs.index
    modular, convergence = posterior.kind == "association", posterior.convergence
    headline = f"{counted(named, 'edge')} at {FDR:.0%} FDR"
    facts = [
        (f"{len(posterior.genes):,}", "genes"),
        (f"{posterior.samples:,}", "samples"),
        (f"{named:,}", f"edges at {FDR:.0%} FDR"),
    ]
    if not modular:
        headline += _around(hubs.tolist())
        facts.append((f"{len(hubs):,}", "likely hubs"))
    sections = [
        Section("The network", list(_network(posterior))),
        Section("Degrees" if modular else "Hubs and degrees", list(_degrees(posterior))),
        Section("Parameters", [posterior.choice, _parameters(posterior)]),
    ]
    if convergence.chains:
        facts.append(("yes" if convergence.converged else "no", "converged"))
        sections.append(Section("Convergence", [convergence.verdict, *_traces(posterior)]))
    return Page(
        "Inferred network",
        headline if named else f"No edge can be named at {FDR:.0%} FDR",
        _answer(posterior, named),
        facts,
        sections,
        posterior.record,
        posterior_methods(posterior),
    )


def _around(hubs: list[str]) -> str:
    if not hubs:
        return ""
    named = hubs if len(hubs) <= 4 else [*hubs[:3], f"{len(hubs) - 3:,} more"]
    return f", around the {'hubs' if len(hubs) > 1 else 'hub'} {in_words(named)}"


def _answer(posterior: Posterior, named: int) -> list[str]:
    """Say what an edge means under the model, and how far its probability can be trusted."""
    if posterior.kind == "association":
        return [
            "An edge joins two genes that vary together more than the background of all pairs "
            "explains. Genes that share a hidden factor, such as a regulator or a condition, are "
            "all linked. So an edge need not be direct, and a gene with many edges may only "
            "belong to a large module.",
            "The probabilities and the false discovery rate rest on that fitted background. "
            + posterior.convergence.verdict,
        ]
    edges = posterior.parameters.loc["edges"]
    rate = f"At that false discovery rate, {FDR:.0%} of the edges named are expected to be false. "
    return [
        f"{rate if named else ''}The whole network is estimated at {edges['mean']:,.0f} edges "
        f"({edges['low']:,.0f} to {edges['high']:,.0f}). An edge joins two genes that depend on "
        "each other given all the others, and does not say which acts on which.",
        "Another run would give the same probabilities, or nearly."
        if posterior.convergence.converged
        else "The sampler has not converged, so these probabilities are only rough.",
    ]


def _network(posterior: Posterior) -> Iterator[Block]:
    edges = posterior.edges
    if edges.empty:
        yield f"No pair of genes has a probability of {posterior.least_probability:g} or more."
        return
    drawn = edges_to_draw(posterior)
    if drawn.index.equals(edges.index[: len(drawn)]):
        least = drawn["probability"].min()
        caption = f"The {counted(len(drawn), 'most probable edge')}, down to {least:.2f}."
    else:
        caption = (
            f"The whole network is too large or dense to read. These are {len(drawn):,} of its "
            "most probable edges."
        )
    if posterior.kind == "association":
        caption += " Each group is a part of a module, which may have many more genes and edges."
    caption += " An edge's sign is that of its partial correlation."
    scenes = (network_scene(posterior, drawn, canvas) for canvas in (WIDE, UPRIGHT))
    yield Picture("network", "The most probable edges", caption, *scenes)
    yield from (_edges(posterior), _genes(posterior))


def _edges(posterior: Posterior) -> Table:
    count = len(posterior.select(probability=LEAST_PROBABILITY_LISTED))
    listed = posterior.select(top=int(np.clip(count, LEAST_EDGES, MOST_EDGES_LISTED)))
    columns = columns_of(
        listed,
        source="Gene",
        target="Partner",
        probability="Probability",
        partial_correlation="Partial corr.",
    )
    caption = (
        "The partial correlation is what is left of two genes' correlation given the other genes, "
        "if the edge is there."
    )
    if posterior.kind == "association":
        caption += " Within a module little is left, and its sign says little."
    return Table(f"The {counted(len(listed), 'most probable edge')}", caption, columns, narrow=True)


def _genes(posterior: Posterior) -> Table:
    genes = posterior.degrees.nlargest(MOST_GENES_LISTED, "expected_degree")
    ends = genes[["low", "high"]].round().astype(int).to_numpy().tolist()
    columns = columns_of(
        genes.reset_index(names="gene").assign(interval=[f"{low} to {high}" for low, high in ends]),
        gene="Gene",
        expected_degree="Degree",
        interval="95% interval",
        hub_probability="P(hub)",
    )
    caption = (
        "A hub has at least 5 neighbors, and more than any gene would have, 19 times in 20, in a "
        "random graph with as many edges."
    )
    if posterior.kind == "association":
        del columns["P(hub)"]
        caption = "A module's genes are all linked, so those of the largest come first."
    return Table(f"The {len(genes):,} best connected genes", caption, columns, narrow=True)


def _degrees(posterior: Posterior) -> Iterator[Block]:
    caption = "The expected number of neighbors, with its 95% interval."
    yield Chart("hubs", "The best connected genes", caption, partial(figures.hubs, posterior))
    caption = "With 95% intervals. " + (
        "The law is that of a random graph; large modules lie to its right."
        if posterior.kind == "association"
        else "On these logarithmic axes, a power law is a straight line."
    )
    draw = partial(figures.degree_distribution, posterior)
    yield Chart("degree_distribution", "The distribution of degrees", caption, draw)


def _parameters(posterior: Posterior) -> Table:
    table = posterior.parameters.rename(figures.parameter_name).reset_index(names="name")
    if not table["fixed"].any():
        table = table.drop(columns="fixed")
    if not posterior.convergence.chains:
        table = table.drop(columns=["r_hat", "effective_draws"])
    columns = columns_of(
        table,
        name="Parameter",
        mean="Mean",
        low="From",
        high="To",
        r_hat="R-hat",
        effective_draws="Effective draws",
        fixed="Fixed",
    )
    caption = f"Under the model {posterior.model} and the prior {posterior.prior}; 95% intervals."
    if posterior.kind == "association":
        caption += " They take the background and beta as known, and so are too narrow."
    return Table("Posterior means", caption, columns)


def _traces(posterior: Posterior) -> Iterator[Chart]:
    traces = posterior.traces
    varying = [name for name in _TRACED if name in traces and traces[name].nunique() > 1]
    for name in varying[:_TRACES]:
        caption = (
            f"R-hat is {posterior.parameters.loc[name, 'r_hat']:.2f}. Chains that agree cover the "
            "same range, with no trend."
        )
        title = f"Trace: {figures.parameter_name(name).lower()}"
        draw = partial(figures.trace, posterior, parameter=name)
        yield Chart(f"trace_{name}", title, caption, draw, (PANEL[0], 2.5))
