"""Decide what a table of genes is (a list, results, or sets), and read it as that."""

import dataclasses
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.errors import InputError
from genewake.core.labels import Labels
from genewake.core.record import Note, counted
from genewake.io.labels import result_tables
from genewake.io.labels.columns import Columns, are_flags, classify, id_columns, look_like_genes
from genewake.io.labels.gene_sets import labels_from_lists, labels_from_members, unique_names
from genewake.io.labels.result_tables import Contrast, Criteria
from genewake.io.tables.cells import BLANK, FRACTION, TEXT, heading
from genewake.io.tables.headers import names_identifiers
from genewake.io.tables.table import Table

READINGS = ("list", "results", "sets")

_SET = "source|(gene)?set(name|id)?|gsname|term(name|id)?|pathway(name|id)?"
_FEWEST_STATISTICS = 4
_WRAPPING = " []'\""


@dataclass(frozen=True)
class TableOptions:
    """What the user says about a table of labels; see :func:`genewake.read_labels`."""

    reading: str | None = None
    gene_column: str | int | None = None
    column: str | int | None = None
    criteria: Criteria = dataclasses.field(default_factory=Criteria)


def is_header(cells: list[str]) -> bool:
    """Whether a row is the header of a table of genes."""
    if names_identifiers(cells) or any(map(result_tables.is_statistic, cells)):
        return True
    # These are what R and pandas write above a vector without a name.
    if cells in (["x"], ["", "x"], ["", "0"]):
        return True
    return {"source", "target"} <= set(map(heading, cells))


def labels_from_table(table: Table, default_name: str, options: TableOptions) -> Labels:
    """Read a table as the user says, or else as its columns suggest."""
    if options.column is not None:
        return _one_column(table, options)
    if options.reading in (None, "sets") and (long := _long_table(table, options)) is not None:
        return long
    if not table.named and (bare := _bare_lists(table, default_name, options)) is not None:
        return bare

    columns = classify(table, options.gene_column)
    # Told to read a list, take every row, unless there are criteria to filter it by.
    plain = options.reading == "sets" or (options.reading, options.criteria) == ("list", Criteria())
    contrasts = [] if plain else result_tables.find_contrasts(table, default_name)
    if options.reading == "results" and not contrasts:
        msg = (
            f"{table.name} has no column of p-values or FDRs among {table.header[:12]}. Name one "
            "padj or pvalue, or use a continuous column with --column."
        )
        raise InputError(msg)
    if contrasts:
        return _results(table, columns.ids, contrasts, options)
    if options.reading != "list" and (beside := _sets_side_by_side(table, columns)) is not None:
        require_no_criteria(table.name, options.criteria)
        return beside
    if options.reading == "sets" and not columns.numbers and columns.words:
        return _members(table, columns.words[0], columns.ids[0], None, options)
    # Beside columns of words, numbers are mostly facts about the genes of a list.
    flags = (are_flags(table, at) for at in columns.numbers)
    as_sets = columns.numbers and (not columns.words or 2 * sum(flags) >= len(columns.numbers))
    if options.reading == "sets" or (options.reading is None and as_sets):
        return _sets(table, columns, default_name, options)

    require_no_criteria(table.name, options.criteria)
    if len(columns.ids) == 1:
        hint = "; --labels-as sets or --column reads its other columns"
        reading = f"{table.name} (a list{hint if columns.numbers or columns.words else ''})"
        return labels_from_lists([default_name], [list(table.text(columns.ids[0]))], reading)
    reading = f"a list of {counted(len(table), 'gene')}"
    return _by_row(table, columns.ids, [default_name], [np.ones(len(table))], reading, listed=True)


def require_no_criteria(name: str, criteria: Criteria) -> None:
    """Refuse a filter that would have no effect."""
    if criteria.fdr is not None or criteria.min_lfc or criteria.direction in ("up", "down"):
        msg = (
            f"{name} is not read as a table of results, so --fdr, --min-lfc and --direction have "
            "nothing to act on. Leave them out."
        )
        raise InputError(msg)


def _long_table(table: Table, options: TableOptions) -> Labels | None:
    """Read a row for each member of a set, as in decoupler's ``net`` and msigdbr."""
    sets = [at for at in table.find(_SET) if table.kind(at) == TEXT]
    genes = table.find("target")
    # PROGENy's targets come with p-values, and are no table of results.
    tested = any(map(result_tables.is_statistic, table.header))
    if not sets or (tested and not (genes and table.find("source"))):
        return None
    if options.gene_column is not None or not genes:
        # Beside a column of genes, "source" says where each was found.
        sets = [at for at in sets if heading(table.header[at]) != "source"]
        genes = [at for at in id_columns(table, options.gene_column) if at not in sets]
        if sets and genes and options.reading is None and sets[0] > genes[0]:
            sets = sets if len(table.coded(genes[0])[1]) < len(table) else []
    weight = next(iter(table.find("weight|mor")), None)
    return _members(table, sets[0], genes[0], weight, options) if sets and genes else None


def _members(
    table: Table, sets: int, genes: int, weight: int | None, options: TableOptions
) -> Labels:
    reading = f"{table.name} (sets from {table.title(sets)}, genes from {table.title(genes)}"
    require_no_criteria(table.name, dataclasses.replace(options.criteria, direction=None))
    weights = None
    if weight is not None:
        weights, words, _ = result_tables.continuous_labels(
            table, weight, options.criteria.direction
        )
        _require_finite(table, weights, table.title(weight), missing=True)
        reading += f", labels from {words}{table.title(weight)}"
    set_of, names = table.coded(sets)
    return labels_from_members(names, set_of, table.text(genes), f"{reading})", weights)


def _of_one_form(columns: list[list[str]]) -> bool:
    """Whether columns hold one kind of name. Symbols beside accessions are the same genes twice."""
    return len({bool(re.search(r"^\d+$|\d{6}", cells[-1])) for cells in columns}) == 1


def _sets_side_by_side(table: Table, columns: Columns) -> Labels | None:
    """Read a list of genes under the name of each set."""
    names = [table.header[column] for column in columns.ids]
    if columns.numbers or columns.words or not table.named or len(names) < 2:
        return None
    lists = [list(filter(None, table.text(column))) for column in columns.ids]
    if not all(names) or names_identifiers(names) or not _of_one_form(lists):
        return None
    return labels_from_lists(names, lists, f"{table.name} (a set in each column)")


def _bare_lists(table: Table, name: str, options: TableOptions) -> Labels | None:
    """Read cells that are all genes: a list however it is wrapped, or a set in each column."""
    everything = range(len(table.header))
    columns = [cells for at in everything if (cells := list(filter(None, table.text(at))))]
    kinds = set(map(table.kind, everything)) - {BLANK}
    if not columns or FRACTION in kinds or options.gene_column or options.reading == "results":
        return None
    genes_only = kinds == {TEXT} and all(map(look_like_genes, columns))
    sets, reading = [name], "a list"
    if options.reading == "sets":
        if not genes_only:
            return None
        sets, lists = [cells[0] for cells in columns], [cells[1:] for cells in columns]
        reading = "a set in each column"
    else:
        if len(table) > 1 and len(columns) > 1:
            if not genes_only or not _of_one_form(columns):
                return None
            reading += "; --labels-as sets reads a set from each column"
        # A list pasted from a script keeps its brackets and quotes.
        wrapping = _WRAPPING if columns[0][0][0] in _WRAPPING else ""
        parts = (part for cells in columns for cell in cells for part in re.split("[,;]", cell))
        lists = [[part.strip(wrapping) for part in parts]]
    require_no_criteria(table.name, options.criteria)
    return labels_from_lists(sets, lists, f"{table.name} ({reading})")


def _results(
    table: Table, ids: list[int], contrasts: list[Contrast], options: TableOptions
) -> Labels:
    hits = options.reading == "list"
    if options.reading is None:
        hits = result_tables.holds_only_hits(table, contrasts)
    if len(contrasts) == 1:
        contrasts = result_tables.unstacked(table, contrasts[0], ids[0], hits=hits)
    values, rule = result_tables.call_positives(table, contrasts, options.criteria, hits=hits)
    positives = counted(int(sum((labels == 1).sum() for labels in values)), "positive")
    if hits:
        reading = f"a list of {positives}" + (f" that pass {rule}" if rule else "")
        if options.reading is None:
            reading += (
                ", since all its p-values are small (--fdr filters it, and --labels-as results "
                "makes it the background)"
            )
    else:
        measured = int(np.any([~np.isnan(labels) for labels in values], axis=0).sum())
        reading = f"results: {positives} at {rule}, among {counted(measured, 'measured gene')}"
        reading += f"; {len(table) - measured:,} with NA are unlabeled" * (measured < len(table))
    if len(contrasts) > 1:
        reading += f"; a set for each of {len(contrasts):,} comparisons"
    labels = _by_row(table, ids, [one.name for one in contrasts], values, reading, listed=hits)
    return dataclasses.replace(
        labels, annotations=result_tables.annotations(table, contrasts, hits=hits)
    )


def _one_column(table: Table, options: TableOptions) -> Labels:
    if options.criteria.fdr is not None or options.criteria.min_lfc:
        msg = "--column uses every gene's value, so leave out --fdr and --min-lfc."
        raise InputError(msg)
    column = table.position(str(options.column), "--column")
    values, words, notes = result_tables.continuous_labels(
        table, column, options.criteria.direction
    )
    reading = f"continuous labels: {words}{table.title(column)}"
    if "absolute" in words:
        reading += " (--direction up or down keeps the sign)"
    ids = id_columns(table, options.gene_column)
    labels = _by_row(table, ids, [table.header[column]], [values], reading)
    try:
        carried = result_tables.annotations(
            table, result_tables.find_contrasts(table, ""), hits=False
        )
    except InputError:  # The p-values are not what they are called, which is why --column is given.
        carried = None
    return dataclasses.replace(labels, annotations=carried, notes=(*labels.notes, *notes))


def _sets(table: Table, columns: Columns, default_name: str, options: TableOptions) -> Labels:
    direction = options.criteria.direction
    require_no_criteria(table.name, dataclasses.replace(options.criteria, direction=None))
    if not columns.numbers:
        msg = f"{table.name} has no column of numbers to read as a set. Try --labels-as list."
        raise InputError(msg)
    fractions = sum(table.kind(column) == FRACTION for column in columns.numbers)
    if options.reading is None and not table.named and fractions >= _FEWEST_STATISTICS:
        msg = (
            f"{table.name} has {fractions} columns of numbers and no header, so they may be "
            "results or sets. Add a header that names padj or pvalue, use one column with "
            "--column, or give --labels-as sets."
        )
        raise InputError(msg)
    values: Iterable[np.ndarray] = map(table.numbers, columns.numbers)
    if direction is not None:
        values = (result_tables.directed(labels, direction) for labels in values)
    names = [table.header[column] for column in columns.numbers]
    if len(names) == 1 and not (table.named and names[0]):
        names = [default_name]
    reading = f"{counted(len(names), 'set')} over {counted(len(table), 'gene')}"
    labels = _by_row(table, columns.ids, names, values, reading)
    reading = labels.notes[0].message
    if direction is not None:
        reading += f", in the direction {direction}"
    elif (labels.values.data < 0).any():
        reading += ", with signs kept (--direction both takes absolute values)"
    if options.reading is None and (labels.values.data != 1).any():
        reading += "; its numbers are the labels (--labels-as list makes every gene a positive)"
    return dataclasses.replace(labels, notes=(Note(reading), *labels.notes[1:]))


def _require_finite(table: Table, values: np.ndarray, name: str, *, missing: bool = False) -> None:
    if (bad := ~np.isfinite(values) if missing else np.isinf(values)).any():
        where = table.where(int(bad.argmax()))
        msg = f"{where}: the label in {name} is {values[bad][0]}. Make it finite, or remove it."
        raise InputError(msg)


def _by_row(
    table: Table,
    ids: list[int],
    sets: list[str],
    values: Iterable[np.ndarray],
    reading: str,
    *,
    listed: bool = False,
) -> Labels:
    """Build labels with a gene for each row. If `listed`, all other genes are negatives."""
    names, notes = unique_names(sets)
    labeled = np.empty((len(names), len(table)), dtype=bool)
    stored, data = [], []
    for name, labels, known in zip(names, values, labeled, strict=True):
        _require_finite(table, labels, repr(name))
        known[:] = ~np.isnan(labels)
        stored.append(np.flatnonzero((labels != 0) & known))
        data.append(labels[stored[-1]])
    bounds = np.cumsum([0, *map(len, stored)])
    others = {table.header[at] or "row names": table.text(at) for at in ids[1:]}
    return Labels(
        genes=pd.Index(table.text(ids[0])),
        sets=names,
        values=sparse.csc_array(
            (np.concatenate(data), np.concatenate(stored), bounds), (len(table), len(names))
        ),
        labeled=None if listed else labeled.T,
        other_ids=pd.DataFrame(others) if others else None,
        notes=(Note(f"Read {table.name} as {reading}"), *notes),
    )
