"""Labels from the results of a test on every gene: DESeq2, edgeR, limma, MAGMA and their like."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.record import Note, counted
from genewake.io.tables.cells import FRACTION, TEXT, heading
from genewake.io.tables.table import Table

DEFAULT_FDR = 0.05
# Among genes that were all measured, some p-values are near 1.
_LARGEST_P_OF_HITS = 0.1

_P = r"p_?val(?:ue)?s?"
_STATISTICS = {
    "fdr": rf"p_?adj(?:ust(?:ed)?)?|adj(?:usted)?_?(?:{_P}|p)|(?:{_P}|p)_?(?:adj(?:usted)?|fdr|bh)"
    rf"|fdr(?:_?(?:{_P}|q_?val(?:ue)?))?|q_?val(?:ue)?s?",
    "p": _P,
    "lfc": r"(?:avg_?)?(?:log_?2?_?)?(?:fold_?changes?|fc)|lfc",
}
# Headings that name no comparison. DESeq2's s-value bounds the rate of false signs.
_ADJUSTED = "adj(ust(ed)?)?|corrected|bh"
_FALSE_DISCOVERY = "fdr|falsediscoveryrate|benjamini(hochberg)?|qval(ue)?s?"
_UNADJUSTED = "(raw|nominal|unadjusted|uncorrected)?"
_WHOLE_HEADINGS = {
    "p": re.compile(f"p|{_UNADJUSTED}({_P}|pwert){_UNADJUSTED}"),
    "fdr": re.compile(
        f"q|bh|svalue|(?=.*({_FALSE_DISCOVERY})|.*{_P})"
        f"({_P}|p|stepup|{_ADJUSTED}|{_FALSE_DISCOVERY}){{1,4}}"
    ),
}
_ONE_SIDED = "zstat"
_OUTPUT_COLUMNS = {"set", "gene", "label", "score", "rank", "raw", "pvalue", "fdr"}


@dataclass(frozen=True)
class Criteria:
    """What makes a gene positive; see :func:`genewake.read_labels`. None is not given."""

    fdr: float | None = None
    min_lfc: float | None = None
    direction: str | None = None


class Contrast(NamedTuple):
    """One comparison: its name, its rows, and the column of each statistic that it has."""

    name: str
    rows: np.ndarray
    columns: dict[str, int]

    @property
    def evidence(self) -> int:
        """The column of p-values, or else of FDRs."""
        return self.columns["p" if "p" in self.columns else "fdr"]


def _statistic(name: str) -> tuple[str, str] | None:
    """Return the statistic that a heading names, and the comparison that it belongs to."""
    for statistic, whole in _WHOLE_HEADINGS.items():
        if whole.fullmatch(heading(name)):
            return statistic, ""
    marked = re.sub(r"[\W_]", "_", name)
    for statistic, pattern in _STATISTICS.items():
        if found := re.search(f"(?i)(?:^|_)(?:{pattern})(?:_|$)", marked):
            rest = (name[: found.start()] + " " + name[found.end() :]).strip(" ._-()")
            # A logarithm of p or the error of a fold change is another quantity.
            other = re.fullmatch(r"(?i).*log\W?(10)?|se|sd|std\w*|error|ci.*", rest)
            return None if other else (statistic, rest)
    return None


def is_statistic(name: str) -> bool:
    """Whether a heading is that of a p-value, an FDR or a fold change."""
    found = _statistic(name)
    # P and BH may as well be genes, or the names of sets.
    return found is not None and not found[1] and heading(name) not in ("p", "q", "bh")


def _holds_probabilities(table: Table, column: int, *, certain: bool) -> bool:
    if table.kind(column) == TEXT and not certain:
        return False
    values = table.numbers(column)
    outside = (values < 0) | (values > 1)
    if certain and outside.any():
        msg = (
            f"{table.where(int(outside.argmax()))}: {values[outside][0]:g} in "
            f"{table.title(column)} is not from 0 to 1. If it is a score, use it with --column."
        )
        raise InputError(msg)
    return certain or (not outside.any() and table.kind(column) == FRACTION)


def find_contrasts(table: Table, default_name: str) -> list[Contrast]:
    """Return the comparisons that have p-values; none if this is no table of results."""
    found: dict[str, dict[str, int]] = {}
    for column, name in enumerate(table.header):
        if named := _statistic(name):
            statistic, comparison = named
            if statistic == "lfc" or _holds_probabilities(
                table, column, certain=is_statistic(name)
            ):
                # Expression Atlas gives adjusted p-values under the name pValue.
                atlas = name.endswith(".pValue")
                columns = found.setdefault(comparison, {})
                # Of a fold change and its logarithm, the logarithm is the safer to read.
                if statistic not in columns or (statistic == "lfc" and "log" in name.lower()):
                    columns["fdr" if atlas else statistic] = column
    tested = {name: columns for name, columns in found.items() if set(columns) - {"lfc"}}
    if len(tested) > 1 and "" in tested:
        tested = {"": tested[""]}
    everything = np.ones(len(table), dtype=bool)
    if len(tested) != 1:
        return [Contrast(name, everything, columns) for name, columns in tested.items()]
    [columns] = tested.values()
    changes = [other["lfc"] for other in found.values() if "lfc" in other]
    columns = ({"lfc": changes[0]} if len(changes) == 1 else {}) | columns
    return [Contrast(default_name, everything, columns)]


def unstacked(table: Table, contrast: Contrast, genes: int, *, hits: bool) -> list[Contrast]:
    """Split the comparisons that Seurat and scanpy stack, with a column that names each.

    Each comparison measures the genes again. Where they stand once, such a column only sorts
    them, as into up, down and unchanged.
    """
    given = table.text(genes)
    given = given[~np.isin(given, ("", "NA"))]
    if hits or len(set(given)) < 0.9 * len(given):
        for column in table.find("cluster|group|contrast|comparison|celltype")[:1]:
            codes, names = table.coded(column)
            if 1 < len(names) <= len(table) / 2:
                return [
                    contrast._replace(name=name, rows=codes == at) for at, name in enumerate(names)
                ]
    return [contrast]


def holds_only_hits(table: Table, contrasts: list[Contrast]) -> bool:
    """Whether every p-value is small, so that the genes which failed the test are not there."""
    columns = {contrast.evidence for contrast in contrasts}
    values = np.concatenate([table.numbers(column) for column in columns])
    return bool(0 <= np.fmax.reduce(values, initial=-1) <= _LARGEST_P_OF_HITS)


def _adjusted(table: Table, contrast: Contrast) -> np.ndarray:
    """Return the FDR of each row, by Benjamini and Hochberg (1995) if the table has none."""
    column = contrast.columns.get("fdr", contrast.evidence)
    values = np.where(contrast.rows, table.numbers(column), np.nan)
    if "fdr" not in contrast.columns:
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        scaled = values[order] * len(order) / np.arange(1, len(order) + 1)
        values[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return values


def _log_changes(table: Table, contrast: Contrast) -> np.ndarray:
    if "lfc" not in contrast.columns:
        msg = f"{table.name} has no column of fold changes. Leave out --min-lfc and --direction."
        raise InputError(msg)
    column = contrast.columns["lfc"]
    changes = table.numbers(column)
    name, signed = table.header[column], (changes < 0).any()
    # Some programs write a halving as -2, so that no change lies between -1 and 1. Expression
    # Atlas's foldChange is a logarithm.
    logged = signed and ((np.abs(changes) < 1).any() or name.endswith(".foldChange"))
    if logged or re.search("log|lfc", heading(name)):
        return changes
    with np.errstate(divide="ignore"):
        return np.where(changes < 0, -1, 1) * np.log2(np.abs(changes))


def call_positives(
    table: Table, contrasts: list[Contrast], criteria: Criteria, *, hits: bool
) -> tuple[list[np.ndarray], str]:
    """Return 1, 0 or NaN for each row of each contrast, and the rule in words.

    A table of `hits` has been filtered already, so only criteria that were given apply.
    """
    fdr = DEFAULT_FDR if criteria.fdr is None and not hits else criteria.fdr
    direction, labels, rules, smallest = criteria.direction or "both", [], {}, np.inf
    for contrast in contrasts:
        # Filtering in R leaves a row of NA for each gene that was not tested.
        tested = ~np.isnan(table.numbers(contrast.evidence))
        passed = (contrast.rows & tested).astype(float)
        if fdr is not None:
            if hits and "fdr" not in contrast.columns:
                msg = f"{table.name} holds only hits, which give no FDR. Leave out --fdr."
                raise InputError(msg)
            adjusted = _adjusted(table, contrast)
            passed = np.where(np.isnan(adjusted), np.nan, adjusted <= fdr)
            smallest = np.fmin.reduce(adjusted, initial=smallest)
            origin = "" if "fdr" in contrast.columns else " (Benjamini–Hochberg, from the p-values)"
            if len(contrasts) == 1 and not origin:
                origin = f" in {table.title(contrast.columns['fdr'])}"
            rules["fdr"] = f"FDR ≤ {fdr:g}{origin}"
        if criteria.min_lfc or direction != "both":
            changes = directed(_log_changes(table, contrast), direction)
            passed *= (changes > 0) & (changes >= (criteria.min_lfc or 0))
            size = f" ≥ {criteria.min_lfc:g}" if criteria.min_lfc else ""
            rules["lfc"] = f"log2 fold change{size} {direction.replace('both', 'up or down')}"
        labels.append(passed)
    rule = " and ".join(rules.values())
    if not any((passed == 1).any() for passed in labels):
        best = f"; the smallest FDR is {smallest:.3g}" if np.isfinite(smallest) else ""
        msg = (
            f"No gene in {table.name} passes {rule}{best}. Change --fdr, --min-lfc or "
            "--direction, or rank by a continuous column with --column."
        )
        raise InputError(msg)
    return labels, rule


def directed(values: np.ndarray, direction: str) -> np.ndarray:
    """Turn signed values so that larger is better, since scores are one-sided."""
    return {"up": np.positive, "down": np.negative, "both": np.abs}[direction](values)


def continuous_labels(
    table: Table, column: int, direction: str | None
) -> tuple[np.ndarray, str, list[Note]]:
    """Return a column as one-sided labels, with the transformation in words."""
    values, name = table.numbers(column), table.header[column]
    statistic = (_statistic(name) or [None])[0]
    if statistic in ("p", "fdr") and not ((values < 0) | (values > 1)).any():
        if direction not in (None, "both"):
            msg = (
                "A p-value has no sign. Leave out --direction, or give --column a signed statistic."
            )
            raise InputError(msg)
        # A p-value of 0 has underflowed: it is beyond all the others, by an unknown amount.
        with np.errstate(divide="ignore"):
            scores = 0.0 - np.log10(values)
        beyond = scores.max(where=values > 0, initial=0) + 1
        zeros = int((values == 0).sum())
        note = Note(f"Gave {counted(zeros, 'p-value')} of 0 the label {beyond:g}, above all others")
        return np.where(values == 0, beyond, scores), "−log10 of ", [note] if zeros else []
    if not (values < 0).any() and direction != "down":
        return values, "", []
    direction = direction or ("up" if heading(name) == _ONE_SIDED else "both")
    words = {"up": "", "down": "the negative of ", "both": "the absolute value of "}
    return directed(values, direction), words[direction], []


def annotations(table: Table, contrasts: list[Contrast], *, hits: bool) -> pd.DataFrame | None:
    """Return the fold change and FDR of a single comparison, to carry into the output."""
    if len(contrasts) != 1:
        return None
    [contrast] = contrasts
    carried = {}
    for column in (contrast.columns[key] for key in ("lfc", "fdr") if key in contrast.columns):
        name = table.header[column]
        carried[f"input_{name}" if heading(name) in _OUTPUT_COLUMNS else name] = table.numbers(
            column
        )
    if "fdr" not in contrast.columns and not hits:
        carried["input_fdr"] = _adjusted(table, contrast)
    return pd.DataFrame(carried) if carried else None
