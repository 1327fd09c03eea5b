"""Build a network from a table of edges, and account for each row that is dropped."""

import dataclasses
import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.network import Network
from genewake.core.record import Note, counted, some_of
from genewake.io.networks.edges import network_from_edges
from genewake.io.networks.layouts import EdgeOptions, Pair, Plan
from genewake.io.tables.cells import encode_identifiers
from genewake.io.tables.table import Table

_FAILED_LOOKUP = ["NA", "N/A", "n/a", "NaN", "nan", "None", "NULL"]


def network_from_table(table: Table, plan: Plan, options: EdgeOptions) -> Network:
    """Build the network that `plan` describes. The first note says how the table was read."""
    (first, second), genes = _code_pair(table, plan.ends, plan)
    notes = list(plan.notes)
    kept = np.ones(len(table), dtype=bool)

    def drop(rows: np.ndarray, reason: str) -> None:
        if count := int((rows & kept).sum()):
            notes.append(Note(f"Dropped {counted(count, 'row')} {reason}"))
            kept[rows] = False

    nameless = np.isin(genes, ["", "-"])
    if plan.name == "edge list" and (blank := (genes == "")[first] | (genes == "")[second]).any():
        msg = (
            f"{table.where(int(blank.argmax()))}: an edge needs two genes, and one is missing. "
            "Complete or remove the row, and use one separator throughout."
        )
        raise InputError(msg)
    if (failed := np.isin(genes, _FAILED_LOOKUP)).any():
        # NA can be a gene's symbol, but never one among accessions.
        accessions = sum(bool(re.fullmatch(r"\d+|\D*\d{6,}.*", gene)) for gene in genes)
        if accessions >= max(len(genes) - failed.sum() - 1, 20):
            nameless |= failed
        else:
            message = "Took these as names of genes; if they mark a missing one, remove their rows"
            notes.append(Note(message, tuple(sorted(genes[failed]))))
    drop(nameless[first] | nameless[second], "without a partner")
    if plan.negative is not None:
        drop(_rows_saying(table, plan.negative, "true"), "that report no interaction")
    own_species = _choose_species(table, plan, options, drop)
    _choose_interactions(table, plan, options, drop, notes)
    weights, weight_notes = _weights(table, plan, kept)

    used = np.zeros(len(genes), dtype=bool)
    used[first[kept]] = used[second[kept]] = True
    aliases = _aliases(table, plan, (first, second), genes, own_species & kept)
    if not used.all() or not kept.all():
        renumbered = (np.cumsum(used) - 1).astype(np.int32)
        first, second = renumbered[first[kept]], renumbered[second[kept]]
        weights = None if weights is None else weights[kept]
    network = network_from_edges(genes[used], first, second, weights)
    reading = f"genes from {' and '.join(map(table.title, dict.fromkeys(plan.ends)))}"
    if weights is not None and plan.weight is not None:
        reading += f", weights from {table.title(plan.weight)}"
    layout = (
        plan.name
        if table.named or plan.parse
        else f"{plan.name} with no header, unless --network-header"
    )
    return dataclasses.replace(
        network,
        aliases=aliases,
        from_string=plan.from_string and weights is not None,
        notes=(Note(f"{layout}; {reading}"), *notes, *weight_notes, *network.notes),
    )


def _code_pair(table: Table, pair: Pair, plan: Plan) -> tuple[list[np.ndarray], np.ndarray]:
    """Code two columns by one list of names."""
    (first, first_names), (second, second_names) = map(table.coded, pair)
    names = np.concatenate([first_names, second_names])
    if plan.both_ends is not None:
        edges = list(map(plan.both_ends.fullmatch, first_names))
        names = np.array(
            [edge[end] if edge else "" for end in (1, 2) for edge in edges], dtype=object
        )
    if plan.parse is not None:
        names = np.array([(plan.parse(name) or [""])[0] for name in names], dtype=object)
    merged, distinct = encode_identifiers(names)
    return [merged[first], merged[len(first_names) :][second]], distinct


def _rows_saying(table: Table, column: int, word: str) -> np.ndarray:
    codes, names = table.coded(column)
    return np.array([name.lower() == word for name in names], dtype=bool)[codes]


def _choose_species(
    table: Table, plan: Plan, options: EdgeOptions, drop: Callable[[np.ndarray, str], None]
) -> np.ndarray:
    """Return the rows within the main species, and drop the rest where names would collide."""
    if plan.taxa is None:
        return np.ones(len(table), dtype=bool)
    ends, taxa = _code_pair(table, plan.taxa, plan)
    main = str(options.taxon or min(taxa[pd.Series(np.concatenate(ends)).mode()]))
    if main not in taxa:
        msg = f"{table.name} has nothing of taxon {main}. Choose from: {some_of(sorted(taxa))}."
        raise InputError(msg)
    own = (taxa == main)[ends[0]] & (taxa == main)[ends[1]]
    # PSI-MITAB's accessions are unique across species, and BioGRID's symbols are not.
    if options.taxon or plan.parse is None:
        drop(~own, f"with a species other than taxon {main} (--taxon picks another)")
    return own


def _choose_interactions(
    table: Table,
    plan: Plan,
    options: EdgeOptions,
    drop: Callable[[np.ndarray, str], None],
    notes: list[Note],
) -> None:
    if plan.interaction_type is None:
        return
    wanted = options.interactions
    if wanted != "all":
        drop(~_rows_saying(table, plan.interaction_type, wanted), f"that are not {wanted}")
    elif genetic := int(_rows_saying(table, plan.interaction_type, "genetic").sum()):
        rows = counted(genetic, "row")
        notes.append(Note(f"Kept genetic evidence ({rows}); --interactions physical drops it"))


def _weights(table: Table, plan: Plan, kept: np.ndarray) -> tuple[np.ndarray | None, list[Note]]:
    if plan.weight is None:
        return None, []
    weights, title = table.numbers(plan.weight), table.title(plan.weight)
    if plan.weight_is_guess and ((weights == 0) | (weights == 1)).all():
        message = f"Took {title} as a flag, since it holds only 0 and 1, and kept every row"
        return None, [Note(f"{message}; --weight-column makes it the weight")]
    if (bad := kept & ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(bad.argmax())
        value = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
        msg = (
            f"{table.where(row)}: the weight in {title} is {value}, and weights cannot be "
            f"negative, infinite or missing ({counted(int(bad.sum()), 'such row')}). Correct "
            "them, or give --weight-column none to ignore the column."
        )
        raise InputError(msg)
    if plan.from_string and weights.max(where=kept, initial=0) > 1:
        return weights / 1000, [Note("Divided STRING's scores by 1,000")]
    return weights, []


def _aliases(
    table: Table, plan: Plan, ends: tuple[np.ndarray, ...], genes: np.ndarray, rows: np.ndarray
) -> pd.Series | None:
    pairs = set()
    for columns in plan.aliases:
        for column, end in zip(columns, ends, strict=True):
            codes, names = table.coded(column)
            distinct = np.unique(codes[rows].astype(np.int64) * len(genes) + end[rows])
            for code, gene in zip(*np.divmod(distinct, len(genes)), strict=True):
                values = [names[code]] if plan.parse is None else plan.parse(names[code])
                pairs |= {(value, genes[gene]) for value in values if value not in ("", "-")}
    if not pairs:
        return None
    others, owners = zip(*sorted(pairs), strict=True)
    return pd.Series(owners, index=others)
