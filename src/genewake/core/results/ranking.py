"""The result of ranking genes."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from genewake.core.candidates import candidate_mask, given_genes, take_sets
from genewake.core.errors import InputError, require_count
from genewake.core.labels import MatchedLabels
from genewake.core.network import Network
from genewake.core.ordering import best_first
from genewake.core.record import Record, counted, some_of
from genewake.core.results import verdict
from genewake.core.results.findings.enrichment import Enrichment
from genewake.core.results.findings.modules import Modules
from genewake.core.results.summary import (
    ROWS_IN_SUMMARY,
    GraphTables,
    Result,
    Summary,
    name_or_count,
)

ROWS_A_CHUNK = 500_000
#: How many of each set's best candidates have their contributors listed, and how many each.
EXPLAINED, CONTRIBUTORS = 100, 5
#: The table names a contributor that adds at least this part of what the largest does.
LEAST_NAMED = 0.05
CANDIDATES_IN_GRAPH = 50

#: From rows of ``set`` and ``gene``, and a count, to the table of :func:`genewake.explain`.
Explainer: TypeAlias = Callable[[pd.DataFrame, int], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Choice:
    """What ``method="auto"`` stood for.

    Attributes
    ----------
    method, kernel : str
        Passing these to :func:`genewake.rank` gives the same result.
    reason : str
        The grounds, in a sentence or two.
    evidence : pandas.DataFrame
        The table ``sets`` of the ranking.
    """

    method: str
    kernel: str
    reason: str
    evidence: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """Every gene's score for each set of labels.

    A *candidate* is a gene that was not given; where all genes are measured, every gene is one.

    Attributes
    ----------
    scores, raw : pandas.DataFrame
        Genes by sets: the score, and the raw score K y, which p-values and contributors refer to.
        An undefined score is NaN and ranks last.
    details : dict of pandas.DataFrame
        More tables of genes by sets, for the candidates. By default or with permutations,
        ``p_value`` and ``fdr``. On a posterior, ``rank_low``, ``rank_high`` and
        ``top_probability``.
    labels : MatchedLabels
        The labels as they were used.
    network : Network
    kernel : Kernel
    meaning : str
        What the score is, in words.
    methods : tuple of str
        How it was computed, as sentences for a paper.
    sets : pandas.DataFrame
        By set, the numbers of ``genes`` counted as given and of ``candidates``. The default score
        adds its verdict: the list's ``cohesion``, as a multiple of that of random lists of like
        degree, and its ``p_value``; the share of its genes that come back among the ``top`` best
        when left out one at a time, ``held_out_in_top``; their ``held_out_auroc``; and what genes
        of like degree reach, ``chance_in_top`` and ``chance_auroc``.
    network_weights : pandas.DataFrame
        Sets by networks: each network's share in the score. NaN where networks were merged.
    degrees : pandas.Series
        Each gene's number of neighbors; on a posterior, the number expected.
    allowed : numpy.ndarray
        By gene, whether the option ``candidates`` let it be ranked.
    choice : Choice or None
        What ``method="auto"`` stood for.
    references : pandas.DataFrame or None
        For z-scores on a network, the first set's ``mean_reference`` and ``variance_reference``
        by gene, as from :func:`genewake.null_moments`.
    contributors : pandas.DataFrame or None
        For the default score, the table of :func:`genewake.explain` for each set's best 100.
    enrichment, modules : Enrichment, Modules or None
        With ``pathways``, what :func:`genewake.enrich` and :func:`genewake.modules` return.
    record : Record
        The version, settings, seed and notes.
    """

    scores: pd.DataFrame
    raw: pd.DataFrame
    labels: MatchedLabels
    network: Network
    kernel: object
    meaning: str
    methods: tuple[str, ...]
    sets: pd.DataFrame
    network_weights: pd.DataFrame
    degrees: pd.Series
    allowed: np.ndarray
    explainer: Explainer
    record: Record
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    choice: Choice | None = None
    references: pd.DataFrame | None = None
    contributors: pd.DataFrame | None = None
    enrichment: Enrichment | None = None
    modules: Modules | None = None

    @property
    def p_values(self) -> pd.DataFrame | None:
        """Each candidate's p-value under the null that holds its own label, if it was tested."""
        return self.details.get("p_value")

    @property
    def not_found(self) -> tuple[str, ...]:
        """Every identifier of yours that is not in the network."""
        return self.labels.not_found

    @property
    def skipped(self) -> dict[str, str]:
        """The reason for each set that could not be ranked."""
        return self.labels.skipped

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """The rows of :meth:`table` without the genes that you gave."""
        return self.table(top=len(self.scores))

    def table(self, *, top: int | None = None) -> pd.DataFrame:
        """Return a row for each set and gene, or only for each set's `top` candidates.

        The columns begin ``set``, ``gene``, ``label``, ``score``, ``rank`` and ``raw``. Candidates
        come first, best first. Equal scores share a rank, and stand by raw score and then by name.
        The given genes follow, with no rank. An unlabeled gene's label is NaN.
        """
        return self._table(range(len(self.labels.sets)), top)

    def tables(self, *, top: int | None = None) -> Iterator[pd.DataFrame]:
        """Yield the rows of :meth:`table` in chunks of whole sets."""
        size, sets = self.scores.shape
        step = ROWS_A_CHUNK // (size if top is None else min(require_count("top", top), size)) + 1
        return (self._table(range(sets)[at : at + step], top) for at in range(0, sets, step))

    def ranked_list(self, *, top: int | None = None) -> pd.Series:
        """Return the candidates' scores. The given genes would make an enrichment circular."""
        require_one_set(len(self.labels.sets))
        return self.table(top=top or len(self.scores)).set_index("gene")["score"]

    def graph(self, *, top: int | None = None) -> GraphTables:
        """Return each set's `top` candidates (50 by default) and your genes next to them."""
        network, all_given, parts = self.network, given_genes(self.labels), []
        for position, name in enumerate(self.labels.sets):
            one = range(position, position + 1)
            best = self._table(one, top or CANDIDATES_IN_GRAPH).drop(columns="set")
            near = np.unique(network.adjacency[network.genes.get_indexer(best["gene"])].indices)
            given = np.intersect1d(near, all_given[:, [position]].indices)
            positives = self.scores.iloc[given, position].to_frame("score").assign(label=1.0)
            roles = (
                best.set_index("gene").assign(role="candidate"),
                positives.assign(role="positive"),
            )
            part = pd.concat([role for role in roles if len(role)] or roles[:1])
            parts.append(part.add_prefix(f"{name} ") if len(self.labels.sets) > 1 else part)
        nodes = pd.concat(parts, axis=1)
        return GraphTables(nodes, network.among(network.genes.isin(nodes.index)).edges)

    def contributions(self, *, top: int = 20, contributors: int = 5) -> pd.DataFrame:
        """Return the table of :func:`genewake.explain`."""
        best = self.table(top=top)[["set", "gene"]]
        count = require_count("contributors", contributors)
        if self.contributors is None or top > EXPLAINED or count > CONTRIBUTORS:
            return self.explainer(best, count)
        stored = best.merge(self.contributors)
        return stored.groupby(["set", "gene"], sort=False).head(count).reset_index(drop=True)

    def of_set(self, name: str) -> "Ranking":
        """Return the ranking of one set alone."""
        if name not in self.labels.sets:
            msg = f"The ranking has no set {name!r}. Its sets are: {some_of(self.labels.sets)}."
            raise InputError(msg)
        kept = self.labels.sets.get_indexer([name])
        labels, terms = take_sets(self.labels, kept), self.contributors
        return dataclasses.replace(
            self,
            scores=self.scores.iloc[:, kept],
            raw=self.raw.iloc[:, kept],
            labels=dataclasses.replace(
                labels, annotations=self.labels.annotations, changes=self.labels.changes
            ),
            sets=self.sets.iloc[kept],
            network_weights=self.network_weights.iloc[kept],
            details={key: frame.iloc[:, kept] for key, frame in self.details.items()},
            contributors=None if terms is None else terms[terms["set"] == name],
        )

    def verdict(self) -> list[str]:
        """Return in words what the network has to say about the sets, and about the candidates."""
        sentences = verdict.verdict(self.sets, self.record.settings["null"])
        if "fdr" in self.details:
            sentences.append(verdict.on_discoveries(self.details["fdr"]))
        return sentences + verdict.on_weights(self.network_weights)

    def findings(self) -> list[str]:
        """Return a paragraph on the pathways and one on the modules, if they were sought."""
        return [part.finding().text for part in (self.enrichment, self.modules) if part is not None]

    def summary(self) -> Summary:
        """Return the verdict, the score's meaning and the best candidates."""
        size, sets = self.scores.shape
        settings = self.record.settings
        title = f"Ranking of {counted(size, 'gene')} for {name_or_count(self.labels.sets)}"
        if not verdict.has_verdict(self.sets):
            title += f", by the score {settings['method']} on the kernel {settings['kernel']}"
        sentences = [*self.verdict(), *self.findings()]
        if verdict.says_nothing(self.sets) and self.enrichment is None:
            sentences.append(verdict.ON_A_PART)
        sentences.append(f"The score is {self.meaning}.")
        if self.p_values is None:
            sentences.append("It orders the genes, and is no p-value.")
        sentences.append(
            "A gene's degree is its number of partners in the network"
            + ("." if self.contributors is None else "; contributors add most to its score.")
        )
        shown = min(sets, ROWS_IN_SUMMARY)
        table = self._table(range(shown), ROWS_IN_SUMMARY // shown)
        hidden = ["set"] * (sets == 1) + ["raw", "label"] * verdict.has_verdict(self.sets)
        return Summary(title, sentences, table.drop(columns=hidden))

    @cached_property
    def _contributor_names(self) -> pd.Series:
        """The contributors as text, by the number of the cell in a table of sets by genes."""
        terms, labels = self.contributors, self.labels
        assert terms is not None
        largest = terms.groupby(["set", "gene"], sort=False)["share"].transform("max")
        terms = terms[terms["share"] >= LEAST_NAMED * largest]
        cells = labels.sets.get_indexer(terms["set"]) * len(labels.genes)
        cells += labels.genes.get_indexer(terms["gene"])
        names: dict[int, list[str]] = {}
        for cell, name in zip(cells.tolist(), terms["positive"].tolist(), strict=True):
            names.setdefault(cell, []).append(name)
        return pd.Series(map(", ".join, names.values()), list(names), dtype=labels.genes.dtype)

    def _table(self, sets: range, top: int | None) -> pd.DataFrame:
        top = None if top is None else require_count("top", top)
        scores, raw = self.scores.to_numpy(), self.raw.to_numpy()
        some = take_sets(self.labels, np.array(sets))
        masks = candidate_mask(some, self.allowed).T, given_genes(some).T.toarray()
        parts = []
        for position, among, given in zip(sets, *masks, strict=True):
            own, own_raw = scores[:, position], raw[:, position]
            order, rank = best_first(own, among, top, then_by=own_raw)
            # Scores that differ only by rounding are shown as the one number that they are.
            shown = own[order[rank - 1]]
            if top is None:
                last, _ = best_first(own, given, None, then_by=own_raw)
                order, shown = np.append(order, last), np.append(shown, own[last])
                rank = np.pad(rank, (0, len(last)))
            parts.append((order, self.labels.column(position)[order], shown, rank))

        rows, labels, shown, rank = map(np.concatenate, zip(*parts, strict=True))
        columns = np.repeat(sets, [len(part[0]) for part in parts])
        table = {
            "set": self.labels.sets.take(columns),
            "gene": self.labels.genes.take(rows),
            "label": labels,
            "score": shown,
            "rank": pd.arrays.IntegerArray(rank, rank == 0),
            "raw": raw[rows, columns],
        }
        table |= {name: frame.to_numpy()[rows, columns] for name, frame in self.details.items()}
        table["degree"] = self.degrees.to_numpy()[rows]
        if self.contributors is not None:
            table["contributors"] = self._contributor_names.reindex(columns * len(raw) + rows).array
        if self.labels.annotations is not None:
            for name, values in self.labels.annotations.items():
                table[f"input_{name}" if name in table else name] = values.array.take(rows)
        return pd.DataFrame(table, copy=False)


def require_one_set(sets: int) -> None:
    """Refuse to put the rankings of several sets into one ranked list."""
    if sets != 1:
        msg = f"A .rnk file holds the scores of one set, not {sets:,}. Rank one, or write .tsv."
        raise InputError(msg)
