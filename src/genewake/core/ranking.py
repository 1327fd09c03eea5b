"""The result of ranking genes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from genewake.core.errors import InputError, require_count
from genewake.core.labels import MatchedLabels
from genewake.core.network import Network
from genewake.core.record import Record, counted
from genewake.core.summary import GraphTables, Result, Summary

ROWS_A_CHUNK = 500_000
ROWS_IN_SUMMARY = 10
CANDIDATES_IN_GRAPH = 50


@dataclass(frozen=True, eq=False)
class Choice:
    """What ``method="auto"`` chose, and why.

    Attributes
    ----------
    method, kernel : str
        Passing these to :func:`genewake.rank` gives the same result.
    reason : str
        The grounds, in a sentence or two.
    evidence : pandas.DataFrame
        A row for each option that was tried, with how well it found held-out positives.
    """

    method: str
    kernel: str
    reason: str
    evidence: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """Every gene's score for each set of labels.

    A *candidate* is a gene that was not given as positive; with continuous labels, every gene is.
    A z-score is no p-value: the null is skewed, so the normal table does not apply to it.

    Attributes
    ----------
    scores, raw : pandas.DataFrame
        Genes by sets: the score, and the raw score K y. An undefined score is NaN and ranks last.
    details : dict of pandas.DataFrame
        More tables of genes by sets, for the candidates. With permutations, ``p_value`` and
        ``fdr``. On a posterior, ``rank_low``, ``rank_high`` and ``top_probability``.
    labels : MatchedLabels
        The labels as they were used.
    network : Network
    kernel : Kernel
    meaning : str
        What the score is, in words.
    choice : Choice or None
        What ``method="auto"`` chose.
    references : pandas.DataFrame or None
        For z-scores on a network, the first set's ``mean_reference`` and ``variance_reference``
        by gene, as from :func:`genewake.null_moments`.
    record : Record
        The version, settings, seed and notes.
    """

    scores: pd.DataFrame
    raw: pd.DataFrame
    labels: MatchedLabels
    network: Network
    kernel: object
    meaning: str
    record: Record
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    choice: Choice | None = None
    references: pd.DataFrame | None = None

    @property
    def p_values(self) -> pd.DataFrame | None:
        """With permutations, each candidate's p-value under the null that holds its own label."""
        return self.details.get("p_value")

    @property
    def not_found(self) -> tuple[str, ...]:
        """Every identifier of the labels that is not in the network."""
        return self.labels.not_found

    @property
    def skipped(self) -> dict[str, str]:
        """The reason for each set that could not be ranked."""
        return self.labels.skipped

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """The rows of :meth:`table` without the genes given as positive."""
        return self.table(top=len(self.scores))

    def table(self, *, top: int | None = None) -> pd.DataFrame:
        """Return a row for each set and gene, or only for each set's `top` candidates.

        The columns begin ``set``, ``gene``, ``label``, ``score``, ``rank`` and ``raw``. Candidates
        come first, best first; ties go by raw score and then by name. The positives follow, with
        no rank. An unlabeled gene's label is NaN.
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
        """Return each set's `top` candidates (50 by default) and the positives next to them."""
        network, parts = self.network, []
        for position, name in enumerate(self.labels.sets):
            one = range(position, position + 1)
            best = self._table(one, top or CANDIDATES_IN_GRAPH).drop(columns="set")
            near = np.unique(network.adjacency[network.genes.get_indexer(best["gene"])].indices)
            given = near[given_as_positive(self.labels, one)[near, 0]]
            positives = self.scores.iloc[given, position].to_frame("score").assign(label=1.0)
            roles = (
                best.set_index("gene").assign(role="candidate"),
                positives.assign(role="positive"),
            )
            part = pd.concat([role for role in roles if len(role)] or roles[:1])
            parts.append(part.add_prefix(f"{name} ") if len(self.labels.sets) > 1 else part)
        nodes = pd.concat(parts, axis=1)
        return GraphTables(nodes, network.among(network.genes.isin(nodes.index)).edges)

    def summary(self) -> Summary:
        """Return the score's meaning and the best candidates."""
        size, sets = self.scores.shape
        settings = self.record.settings
        title = (
            f"Ranking of {counted(size, 'gene')} for {counted(sets, 'set')}, "
            f"by {settings['method']} on the kernel {settings['kernel']}"
        )
        sentences = [f"The score is {self.meaning}."]
        if settings["method"].startswith("z") and self.p_values is None:
            sentences.append("A z-score is no p-value; for p-values, ask for permutations.")
        if self.choice is not None:
            sentences.append(self.choice.reason)
        shown = min(sets, ROWS_IN_SUMMARY)
        table = self._table(range(shown), ROWS_IN_SUMMARY // shown)
        return Summary(title, sentences, table.drop(columns="set") if sets == 1 else table)

    def _table(self, sets: range, top: int | None) -> pd.DataFrame:
        top = None if top is None else require_count("top", top)
        scores, raw = self.scores.to_numpy(), self.raw.to_numpy()
        genes, labels, ranks = [], [], []
        for position, given in zip(sets, given_as_positive(self.labels, sets).T, strict=True):
            order = _best_first(scores[:, position], raw[:, position], ~given, top)
            rank = np.arange(1, len(order) + 1)
            if top is None:
                positives = _best_first(scores[:, position], raw[:, position], given, None)
                order, rank = np.append(order, positives), np.pad(rank, (0, len(positives)))
            genes.append(order)
            labels.append(self.labels.column(position)[order])
            ranks.append(rank)

        rows, rank = np.concatenate(genes), np.concatenate(ranks)
        columns = np.repeat(sets, [len(order) for order in genes])
        table = {
            "set": self.labels.sets.take(columns),
            "gene": self.labels.genes.take(rows),
            "label": np.concatenate(labels),
            "score": scores[rows, columns],
            "rank": pd.arrays.IntegerArray(rank, rank == 0),
            "raw": raw[rows, columns],
        }
        table |= {name: frame.to_numpy()[rows, columns] for name, frame in self.details.items()}
        if self.labels.annotations is not None:
            for name, values in self.labels.annotations.items():
                table[f"input_{name}" if name in table else name] = values.array.take(rows)
        return pd.DataFrame(table, copy=False)


def require_one_set(sets: int) -> None:
    """Refuse to put the rankings of several sets into one ranked list."""
    if sets != 1:
        msg = f"A .rnk file holds the scores of one set, not {sets:,}. Rank one, or write .tsv."
        raise InputError(msg)


def given_as_positive(labels: MatchedLabels, sets: range | slice = slice(None)) -> np.ndarray:
    """Return, as genes by sets, a mask of the genes that are no candidates."""
    return (labels.values[:, sets] > 0).toarray() & labels.name_positives[sets]


def _best_first(
    scores: np.ndarray, raw: np.ndarray, among: np.ndarray, top: int | None
) -> np.ndarray:
    genes = np.flatnonzero(among)
    keys = np.nan_to_num(-scores[genes], nan=np.inf)
    if top is not None and top < len(genes):
        near = keys <= np.partition(keys, top - 1)[top - 1]
        genes, keys = genes[near], keys[near]
    order = np.argsort(keys)
    genes, keys = genes[order], keys[order]
    # The quick sort above is not stable, and the slow one is needed only for the ties.
    same = keys[1:] == keys[:-1]
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    genes[tied] = genes[tied][np.lexsort((genes[tied], -raw[genes[tied]], keys[tied]))]
    return genes[:top]
