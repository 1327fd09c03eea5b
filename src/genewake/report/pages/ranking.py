"""The report of a ranking."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from genewake.core.candidates import given_genes
from genewake.core.ranking import Ranking
from genewake.core.record import counted
from genewake.core.verdict import RANDOM_GENES, has_verdict, says_nothing
from genewake.report.drawing import charts
from genewake.report.figures import bias
from genewake.report.figures.leaders import BestCandidates
from genewake.report.figures.ranking import draw_top_degrees, rank_intervals
from genewake.report.figures.ranking_scenes import (
    CANDIDATES_SHOWN,
    neighborhood_scene,
    rank_shift_scene,
)
from genewake.report.page import (
    Block,
    Chart,
    Jump,
    Page,
    Picture,
    Section,
    Shares,
    Table,
    View,
    columns_of,
    in_words,
)
from genewake.report.pages.findings import with_findings
from genewake.report.pages.ranking_methods import ranking_methods

# These keep the page at a few megabytes, however many sets there are.
MOST_SETS_WITH_PICTURES = 150
ROWS_IN_ALL = 3000
ROWS_A_SET = (5, 100)

_NAMED, _LEAST_SHOWN = 3, 5
_LONG_NAME, _LONG_NAMES_SHOWN = 14, 10


def ranking_page(ranking: Ranking) -> Page:
    """Lay out the best candidates, why they came first, and the bias behind the score."""
    sets = len(ranking.labels.sets)
    top = int(np.clip(ROWS_IN_ALL // sets // 5 * 5, *ROWS_A_SET))
    leaders = BestCandidates(ranking, top)
    sections = [
        *with_findings(Section("Best candidates", views=list(_views(leaders))), ranking),
        Section("What the network's shape does", list(_bias(leaders))),
    ]
    if overview := [*([_overview(leaders)] if sets > 1 else []), *_weights(ranking)]:
        sections.insert(0, Section("All sets" if sets > 1 else "The networks", overview))
    headline, lead = _one_set(leaders) if sets == 1 else _many_sets(leaders)
    if says_nothing(ranking.sets):
        headline = f"The network has nothing to say about these {'sets' if sets > 1 else 'genes'}"
        lead = ""
    answer = [" ".join(ranking.verdict()), lead, *ranking.findings(), _on_the_score(ranking)]
    return Page(
        "Ranking" if sets > 1 else f"Ranking · {ranking.labels.sets[0]}",
        headline,
        list(filter(None, answer)),
        _facts(leaders),
        sections,
        ranking.record,
        ranking_methods(ranking),
    )


def _reached(leaders: BestCandidates, position: int) -> list[int]:
    """Return the best candidates, without those that have no score or that no label reaches."""
    scores = leaders.ranking.scores.to_numpy()[:, position]
    best = leaders.best[position].tolist()
    return [
        gene for gene in best if (position, gene) in leaders.terms and not np.isnan(scores[gene])
    ]


def _one_set(leaders: BestCandidates) -> tuple[str, str]:
    names, best = leaders.names, _reached(leaders, 0)[:_NAMED]
    if not best or best[0] != leaders.best[0][0]:
        lead = "No positive label reaches the first candidates, so their order says little."
        return "No candidate stands out", lead
    verb = "is the best candidate" if len(best) == 1 else "are the best candidates"
    terms = leaders.terms[0, best[0]][:_NAMED]
    owed = [
        f"{'its own label' if gene == best[0] else names[gene]} ({share:.0%})"
        for gene, share in terms
    ]
    count = leaders.ranking.sets["genes"].iloc[0]
    given = f"your {counted(count, 'gene')}" if count else "high labels"
    return (
        f"{in_words([names[gene] for gene in best])} {verb}",
        f"The ranking orders {counted(int(leaders.candidates(0).sum()), 'candidate')} by how close "
        f"they lie to {given} in the network. {names[best[0]]} comes first, and owes most to "
        f"{in_words(owed)}.",
    )


def _many_sets(leaders: BestCandidates) -> tuple[str, str]:
    sets = len(leaders.best)
    firsts = [_reached(leaders, position)[:5] for position in range(sets)]
    common = Counter(gene for genes in firsts for gene in genes).most_common(_NAMED)
    lead = "Each set's candidates are ordered by how close they lie to its genes in the network."
    if recurring := [
        f"{leaders.names[gene]} ({count:,} sets)" for gene, count in common if count > 1
    ]:
        lead += f" Most often among a set's best five: {in_words(recurring)}."
    return f"The best candidates for {sets:,} sets", f"{lead} Pick a set to see why its genes lead."


def _on_the_score(ranking: Ranking) -> str:
    settings = ranking.record.settings
    text = f"The score, {settings['method']}, is {ranking.meaning}."
    if "fdr" in ranking.details:
        return text
    if "graphs" in settings:
        return f"{text} It is averaged over {counted(settings['graphs'], 'plausible network')}."
    return f"{text} It orders the genes, and is no p-value."


def _facts(leaders: BestCandidates) -> list[tuple[str, str]]:
    ranking, labels = leaders.ranking, leaders.ranking.labels
    facts = {"sets": len(labels.sets)} if len(labels.sets) > 1 else {}
    if given := len(np.unique(given_genes(labels).indices)):
        facts["given as positive"] = given
    if not labels.backgrounds.all():
        facts["labeled genes"] = int(labels.backgrounds.any(axis=0).sum())
    facts["not in the network"] = len(ranking.not_found)
    if ranking.skipped:
        facts["sets skipped"] = len(ranking.skipped)
    facts["genes ranked"] = len(labels.genes)
    if not leaders.on_posterior and ranking.network.adjacency.nnz:
        facts["edges"] = ranking.network.adjacency.nnz // 2
    return [(f"{count:,}", meaning) for meaning, count in facts.items()]


def _overview(leaders: BestCandidates) -> Table:
    ranking = leaders.ranking
    positions = range(len(ranking.sets))
    columns: dict[str, Any] = {
        "Set": [Jump(str(name), position) for position, name in enumerate(ranking.sets.index)],
        "Genes": [count or None for count in ranking.sets["genes"].tolist()],
    }
    columns |= columns_of(
        ranking.sets,
        cohesion="Cohesion",
        p_value="p-value",
        held_out_auroc="AUROC, left out",
        chance_auroc="AUROC by chance",
    )
    columns["Best candidates"] = [
        [leaders.names[gene] for gene in _reached(leaders, at)[:5]] for at in positions
    ]
    caption = "Click a set to open it, or a heading to sort."
    if has_verdict(ranking.sets):
        caption += " Cohesion is how many times as tightly as by chance its genes hang together."
    return Table("Overview", caption, columns)


def _weights(ranking: Ranking) -> Iterator[Table]:
    weights = ranking.network_weights.dropna(axis=1)
    if len(weights.columns) > 1:
        columns = {"Set": weights.index.tolist()}
        columns |= {f"Weight of {name}": shares.tolist() for name, shares in weights.items()}
        caption = "A network counts for more the better it finds a set's genes from the rest."
        yield Table("Network weights", caption, columns)


def _views(leaders: BestCandidates) -> Iterator[View]:
    ranking = leaders.ranking
    columns, start = _candidate_columns(leaders), 0
    for position, (name, genes) in enumerate(zip(ranking.labels.sets, leaders.best, strict=True)):
        rows = slice(start, start := start + len(genes))
        own = {heading: values[rows] for heading, values in columns.items()}
        if position < MOST_SETS_WITH_PICTURES:
            caption = (
                "Contributors are the labeled genes that add most to the raw score, with their "
                "shares. Point at a gene to find it in the figures."
            )
            pictures = list(_pictures(leaders, position)) if len(genes) else []
        else:
            caption = f"The first {MOST_SETS_WITH_PICTURES} sets have figures too."
            pictures = []
        table = Table(f"The best {counted(len(genes), 'candidate')}", caption, own, genes.tolist())
        yield View(str(name), [*pictures, table])


def _candidate_columns(leaders: BestCandidates) -> dict[str, Any]:
    """Return the rows of all sets, one set after another."""
    ranking, table = leaders.ranking, leaders.table
    settings = ranking.record.settings
    columns = columns_of(table, rank="Rank", gene="Gene", score=f"Score ({settings['method']})")
    columns |= columns_of(table, p_value="p-value", fdr="FDR")
    if leaders.on_posterior:
        ends = table[["rank_low", "rank_high"]].to_numpy(int).tolist()
        columns["Rank, 90% interval"] = [f"{low:,} to {high:,}" for low, high in ends]
        columns |= columns_of(table, top_probability=f"P(top {settings['top_k']:,})")
    if not (ranking.labels.binary.all() and ranking.labels.backgrounds.all()):
        labels = table["label"].tolist()
        binary = ["unlabeled" if np.isnan(label) else "negative" for label in labels]
        columns["Label"] = binary if ranking.labels.binary.all() else labels
    columns["Degree"] = leaders.degrees[np.concatenate(leaders.best)].tolist()
    terms = [
        leaders.terms.get((position, gene), [])
        for position, genes in enumerate(leaders.best)
        for gene in genes.tolist()
    ]
    columns["Contributors"] = [
        Shares([leaders.names[term.gene] for term in own], [term.share for term in own])
        for own in terms
    ]
    if ranking.labels.annotations is not None:
        for name in table.columns[len(table.columns) - ranking.labels.annotations.shape[1] :]:
            if table[name].notna().any():
                columns[f"{name} (input)" if name in columns else str(name)] = table[name].tolist()
    return columns


def _pictures(leaders: BestCandidates, position: int) -> Iterator[Picture]:
    longest = max(len(leaders.names[gene]) for gene in leaders.best[position][:CANDIDATES_SHOWN])
    top = CANDIDATES_SHOWN if longest < _LONG_NAME else _LONG_NAMES_SHOWN
    method = leaders.ranking.record.settings["method"]
    if leaders.ranking.references is not None:
        # A gene that scores less than by chance has no lead to explain.
        scores = leaders.ranking.scores.to_numpy()[leaders.best[position][:top], position]
        top = max(int((scores > 0).sum()), _LEAST_SHOWN)
    if network := neighborhood_scene(leaders, position, top=top):
        caption = (
            "Each candidate is linked to the genes that add most to its score: the wider the "
            "link, the larger the share. Links that would tangle the picture are left out."
        )
        yield Picture("neighborhood", "Why they came first", caption, network)
    if leaders.normalized:
        caption = (
            f"The best candidates by the raw score and by {method}, in order. Each line leads to "
            "the gene's rank by the other score, logarithmic below the list."
        )
        shift = rank_shift_scene(leaders, position, top=CANDIDATES_SHOWN)
        yield Picture("rank_shift", f"Rank by raw against rank by {method}", caption, shift)


def _bias(leaders: BestCandidates) -> Iterator[Block]:
    ranking = leaders.ranking
    settings, many = ranking.record.settings, len(ranking.labels.sets) > 1
    if has_verdict(ranking.sets):
        where = RANDOM_GENES[settings["null"]]
        yield (
            "Well-studied genes have more edges, and lie close to any list. The p-values compare "
            f"your genes with {where}, so trust a hub's place only as far as its FDR."
        )
    else:
        yield (
            "A network's shape favors some genes whatever the labels. The scores z, z_held and mc "
            "correct for that, ber_p does in part, and the others do not. The score "
            f"{settings['method']} was taken on the kernel {settings['kernel']}. To test whether "
            "the bias helps or hurts these genes, run genewake diagnose with that kernel."
        )
    top = min(leaders.top, max(len(leaders.names) // 10, 3), max(map(len, leaders.best)))
    best = f"{'each set’s' if many else 'the'} best {top}"
    caption = f"The degrees of {best} candidates. The further right a curve, the more hubs."
    draw = partial(draw_top_degrees, leaders, top)
    yield Chart("top_degrees", "Do hubs come first?", caption, draw)
    if ranking.references is not None and not leaders.on_posterior:
        genes = bias.genes_of(ranking)
        if (in_mean := bias.varies(genes, "mean")) or bias.varies(genes, "variance"):
            caption = (
                f"How {'high a gene scores' if in_mean else 'widely a gene’s score swings'} under "
                f"random labels{', for the first set' if many else ''}. Without a bias, the "
                "points would lie on one level."
            )
            title = f"The bias is in the {'mean' if in_mean else 'variance'}"
            yield Chart("bias", title, caption, partial(bias.reference_by_degree, ranking))
    if leaders.on_posterior and not many:
        caption = "Each rank, and its 90% interval over the sampled networks."
        size = charts.size_for(leaders.table["gene"][:12])
        draw = partial(rank_intervals, ranking, top=12)
        yield Chart("rank_intervals", "How sure are the ranks?", caption, draw, size)
