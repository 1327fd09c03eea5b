"""The report of an inferred network."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from genewake.core.posterior import FDR, Posterior
from genewake.core.posterior_words import on_factors, on_regulons
from genewake.core.record import counted
from genewake.report.drawing.charts import PANEL, size_for
from genewake.report.drawing.scene import UPRIGHT, WIDE
from genewake.report.figures import posterior as figures
from genewake.report.figures.posterior_scene import LEAST_EDGES, edges_to_draw, network_scene
from genewake.report.page import Block, Chart, Page, Picture, Section, Table, columns_of, in_words
from genewake.report.pages.posterior_methods import posterior_methods

MOST_EDGES_LISTED = 1000
LEAST_PROBABILITY_LISTED = 0.01
MOST_GENES_LISTED = 200
TARGETS_LISTED = 8
_TRACED = ("edges", "log_likelihood", "largest_degree", "degree_exponent", "tau")
_TRACES = 4


def posterior_page(posterior: Posterior) -> Page:
    """Lay out the network, its hubs, the parameters, and whether the chains can be trusted."""
    edges, hubs = posterior.select(fdr=FDR), posterior.hubs.index
    named, convergence = len(edges), posterior.convergence
    noun = "association" if posterior.kind == "association" else "edge"
    headline = f"{counted(named, noun)} at {FDR:.0%} FDR"
    facts = [
        (f"{len(posterior.genes):,}", "genes"),
        (f"{posterior.samples:,}", "samples"),
        (f"{named:,}", f"{noun}s at {FDR:.0%} FDR"),
    ]
    sections = [Section("The network", list(_network(posterior)))]
    if len(posterior.regulators):
        facts.append((f"{len(posterior.regulators):,}", "regulators"))
        sections.append(Section("Regulons", [_regulons(posterior, edges)]))
    if posterior.kind == "regulation":
        headline += f", from {counted(edges['source'].nunique(), 'regulator')}"
    else:
        title = "Hubs and degrees" if posterior.kind == "direct" else "Degrees"
        sections.append(Section(title, list(_degrees(posterior))))
    if posterior.kind == "direct":
        headline += _around(hubs.tolist())
        facts.append((f"{len(hubs):,}", "likely hubs"))
    if len(posterior.factor_summary):
        facts.append((f"{len(posterior.factor_summary):,}", "hidden factors"))
        sections.append(Section("Hidden factors", list(_factors(posterior))))
    if posterior.kind != "regulation":
        blocks = [posterior.choice] if posterior.choice else []
        sections.append(Section("Parameters", [*blocks, _parameters(posterior)]))
    if convergence.chains:
        facts.append(("yes" if convergence.converged else "no", "converged"))
        sections.append(Section("Convergence", [convergence.verdict, *_traces(posterior)]))
    return Page(
        "Inferred network",
        headline if named else f"No {noun} can be named at {FDR:.0%} FDR",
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
    if posterior.kind == "regulation":
        return [
            "An edge says that the target's expression depends on its regulator's, and not through "
            "another gene or a hidden factor. Its sign says whether they rise together. "
            + on_regulons(posterior.select(fdr=FDR)),
            "A probability up to 0.3 marks a regulator that explains the target best among those "
            "listed, where something else would do as well. A regulator that acts without changing "
            "its own expression cannot be seen. Between two regulators the direction is unknown.",
        ]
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
        *on_factors(posterior.factor_summary)[:1],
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
    yield _edges(posterior)
    if posterior.kind != "regulation":
        yield _genes(posterior)


def _regulons(posterior: Posterior, named: pd.DataFrame) -> Table:
    best = posterior.regulons(top=TARGETS_LISTED)
    names = best["target"] + np.where(best["weight"] < 0, " (-)", "")
    table = pd.DataFrame(
        {
            "named": named["source"].value_counts().reindex(posterior.regulators, fill_value=0),
            "best": best["weight"].abs().groupby(best["source"]).max(),
            "targets": names.groupby(best["source"]).agg(", ".join),
        }
    ).dropna()
    table = table.nlargest(MOST_GENES_LISTED, ["named", "best"]).reset_index(names="gene")
    columns = columns_of(
        table,
        gene="Regulator",
        named="Targets named",
        best="Best probability",
        targets="Most probable targets",
    )
    caption = f"Targets are named at {FDR:.0%} FDR. Those marked (-) fall as their regulator rises."
    return Table(f"The {counted(len(table), 'leading regulator')}", caption, columns)


def _factors(posterior: Posterior) -> Iterator[Block]:
    summary = posterior.factor_summary
    yield " ".join(on_factors(summary)[1:])
    caption = "Each with its two leading genes."
    draw, size = partial(figures.factors, posterior), size_for(summary["genes"].str[:20].head(12))
    yield Chart("factors", "The strongest hidden factors", caption, draw, size)
    table = summary.assign(share=[f"{share:.1%}" for share in summary["variance_share"]])
    columns = columns_of(
        table.reset_index(),
        factor="Factor",
        share="Variance",
        genes="Leading genes",
        follows="Follows",
    )
    caption = (
        "Genes marked (-) fall as the factor rises. A factor may be technical, or the very biology "
        "that you study; either way it makes no edges."
    )
    yield Table(f"The {counted(len(summary), 'hidden factor')}", caption, columns)


def _edges(posterior: Posterior) -> Table:
    count = len(posterior.select(probability=LEAST_PROBABILITY_LISTED))
    listed = posterior.select(top=int(np.clip(count, LEAST_EDGES, MOST_EDGES_LISTED)))
    columns = columns_of(
        listed,
        source="Regulator" if len(posterior.regulators) else "Gene",
        target="Target" if len(posterior.regulators) else "Partner",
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
