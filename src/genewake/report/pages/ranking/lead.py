"""The top of a ranking's report: what was found, and how far to trust it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from genewake.core.candidates import given_genes
from genewake.core.record import counted
from genewake.core.results import verdict
from genewake.core.results.ranking import Ranking
from genewake.core.results.verdict import (
    ALPHA,
    FDR,
    LEAST_P,
    has_verdict,
    p_text,
    percent,
    says_nothing,
)
from genewake.report.page import Fact, Statement, in_words
from genewake.report.pages.findings.modules import module_fact
from genewake.report.pages.findings.pathways import pathway_fact
from genewake.report.scenes.leaders import BestCandidates

_NAMED = 3


def headline(leaders: BestCandidates) -> str:
    """Say in one line what was found."""
    ranking, sets = leaders.ranking, leaders.ranking.sets
    if says_nothing(sets):
        return _on_a_loose_list(ranking)
    if len(sets) > 1:
        if not has_verdict(sets):
            return f"The best candidates for {len(sets):,} sets"
        return f"{_tight(sets):,} of your {len(sets):,} sets hang together in the network"
    count, best = sets["genes"].iloc[0], _first_reached(leaders)
    if has_verdict(sets) and count != 1 and "fdr" in ranking.details:
        yours = f"Your {count:,} genes" if count else "Your top genes"
        if (passing := leaders.significant["gene"]).empty:
            return f"{yours} hang together, but no single candidate stands out from chance"
        named = in_words(passing[:_NAMED].tolist())
        if len(passing) > _NAMED:
            named = f"{len(passing):,} more, led by {named}"
        return f"{yours} hang together, and point to {named}"
    if not best:
        return "No candidate stands out"
    verb = "is the best candidate" if len(best) == 1 else "are the best candidates"
    return f"{in_words([leaders.names[gene] for gene in best])} {verb}"


def answer(leaders: BestCandidates) -> Iterator[Statement]:
    """Yield the verdict on the list, then the candidates, the pathways and the modules."""
    ranking, many = leaders.ranking, len(leaders.ranking.sets) > 1
    settings, loose = ranking.record.settings, says_nothing(ranking.sets)
    if on_the_list := verdict.verdict(ranking.sets, settings["null"]):
        on_the_list += verdict.on_weights(ranking.network_weights)
        on_the_list += [verdict.ON_A_PART] * (loose and ranking.enrichment is None)
        yield Statement("Your sets." if many else "Your list.", " ".join(on_the_list))
    sentences = [] if loose else [_recurring(leaders) if many else _on_the_first(leaders)]
    if "fdr" in ranking.details:
        sentences.insert(0, verdict.on_discoveries(ranking.details["fdr"]))
    yield Statement("Candidates.", " ".join(sentences) or "Their order is no finding.")
    if not has_verdict(ranking.sets) or "fdr" not in ranking.details:
        yield Statement("How sure is that?", _on_the_score(ranking))
    for title, part in (("Pathways.", ranking.enrichment), ("Modules.", ranking.modules)):
        if part is not None:
            first, sentences = part.finding()
            yield Statement(title, f"{first}. {sentences[0]}")


def verdict_facts(sets: pd.DataFrame) -> Iterator[Fact]:
    """Yield how tightly the sets hang together and how well their genes return, beside chance."""
    if not has_verdict(sets) or (judged := sets[sets["genes"] != 1]).empty:
        return
    if len(sets) > 1:
        chance = f"about {round(ALPHA * len(judged), 1):,g} by chance"
        yield Fact(f"{_tight(sets):,} of {len(sets):,}", "sets hang together", chance)
    elif judged["cohesion"].notna().all():
        chance = f"1× by chance; {p_text(judged['p_value'].iloc[0], floor=LEAST_P)}"
        yield Fact(f"{judged['cohesion'].iloc[0]:,.1f}×", "as tightly knit as random genes", chance)
    if judged["held_out_in_top"].notna().any():
        found, usual = judged[["held_out_in_top", "chance_in_top"]].mean()
        meaning = f"of your genes, when hidden, return in the top {judged['top'].max():,.0f}"
        yield Fact(percent(found), meaning, f"{percent(usual)} by chance")


def facts(ranking: Ranking) -> Iterator[Fact]:
    """Yield the figures of the finding or, without a verdict, those of the input."""
    yield from (on_the_list := list(verdict_facts(ranking.sets)))
    if not on_the_list:
        if given := len(np.unique(given_genes(ranking.labels).indices)):
            yield Fact(f"{given:,}", "of your genes used")
        yield Fact(f"{len(ranking.not_found):,}", "not in the network")
        yield Fact(f"{len(ranking.labels.genes):,}", "genes in the network")
    if "fdr" in ranking.details:
        count = int((ranking.details["fdr"].to_numpy() <= FDR).sum())
        yield Fact.of_discoveries(count, "significant candidate")
    if ranking.enrichment is not None:
        yield pathway_fact(ranking.enrichment)
    if ranking.modules is not None:
        yield module_fact(ranking.modules)


def _tight(sets: pd.DataFrame) -> int:
    return int(((sets["p_value"] <= ALPHA) & (sets["genes"] != 1)).sum())


def _on_a_loose_list(ranking: Ranking) -> str:
    """Leave room for a part of the list: pathways and modules are tested on their own."""
    what = "sets" if len(ranking.sets) > 1 else "genes"
    if ranking.modules is not None and len(ranking.modules.significant):
        return f"Your {what} do not hang together as a whole, but some genes form a module"
    if ranking.enrichment is not None and len(ranking.enrichment.groups):
        return f"Your {what} do not hang together as a whole, but some genes lie near a pathway"
    return f"The network has nothing to say about these {what}"


def _first_reached(leaders: BestCandidates) -> list[int]:
    best = leaders.reached(0)[:_NAMED]
    return best if best and best[0] == leaders.best[0][0] else []


def _on_the_first(leaders: BestCandidates) -> str:
    if not (best := _first_reached(leaders)):
        return "None of your genes reaches the first candidates, so their order says little."
    names = leaders.names
    owed = [
        f"{'its own value' if gene == best[0] else names[gene]} ({share:.0%})"
        for gene, share in leaders.terms[0, best[0]][:_NAMED]
    ]
    return (
        f"Of {counted(int(leaders.candidates(0).sum()), 'candidate')}, {names[best[0]]} comes "
        f"first, and owes most to {in_words(owed)}."
    )


def _recurring(leaders: BestCandidates) -> str:
    firsts = (gene for at in range(len(leaders.best)) for gene in leaders.reached(at)[:5])
    recurring = [
        f"{leaders.names[gene]} ({count:,} sets)"
        for gene, count in Counter(firsts).most_common(_NAMED)
        if count > 1
    ]
    often = f"Most often among a set's best five: {in_words(recurring)}. " if recurring else ""
    return f"{often}Pick a set below to see its own."


def _on_the_score(ranking: Ranking) -> str:
    settings = ranking.record.settings
    text = f"The score, {settings['method']}, is {ranking.meaning}."
    if "graphs" in settings:
        return (
            f"{text} The network was itself inferred, so each rank has a range over "
            f"{counted(settings['graphs'], 'plausible network')}: trust the narrow ones."
        )
    if "fdr" in ranking.details:
        return f"{text} The list as a whole was not tested; the default score does that."
    return (
        f"{text} It orders the genes, and is no p-value: a random list has a top too. The default "
        "score tests the list and each candidate against chance."
    )
