"""Lay labels on a network: merge the rows of one gene, settle backgrounds, skip empty sets."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.errors import InputError
from genewake.core.labels import Labels, MatchedLabels
from genewake.core.network import Network
from genewake.core.record import Note, counted
from genewake.io.labels.identifiers import Match, as_mapping, gene_mask, match_rows
from genewake.io.labels.reading import as_labels


def match_labels(
    network: Network,
    labels: Any,
    *,
    background: Any = None,
    mapping: Any = None,
    keep_constant: bool = False,
) -> MatchedLabels:
    """Put labels in the order of a network's genes, and account for all that does not fit.

    Rows that stand for one gene are merged into their largest label.

    Parameters
    ----------
    network : Network
    labels : anything that :func:`as_labels` takes
    background : anything that :func:`match_genes` takes, optional
        The only genes that count as labeled.
    mapping : dict, Series, DataFrame or path, optional
        Pairs of the user's identifiers and the network's.
    keep_constant : bool
        Keep the sets that cannot be ranked, as a truth needs. Otherwise they are skipped and
        named, and it is an error if none is left.

    Examples
    --------
    >>> from genewake.io import network_from_edges
    >>> matched = match_labels(network_from_edges("ABC", [0, 1], [1, 2]), ["B", "X"])
    >>> matched.column(0), matched.not_found
    (array([0., 1., 0.]), ('X',))
    """
    labels, mapping = as_labels(labels), as_mapping(mapping)
    match, notes = match_rows(network, labels, mapping, "labels")
    size, positions = len(network.genes), match.positions

    shared = np.bincount(positions + 1, minlength=size + 1)[positions + 1] > 1
    shared &= positions >= 0
    if merged := tuple(network.genes[_given_twice(labels, positions, shared)]):
        message = f"Kept the largest label of {counted(len(merged), 'gene')} given more than once"
        notes.append(Note(message, merged))
    values = _largest_by_gene(labels, positions, shared, size)
    backgrounds, background_of = _backgrounds(labels, positions, size)

    if background is not None:
        inside, background_notes = gene_mask(network, background, mapping=mapping)
        notes += background_notes
        outside = ~inside[values.indices]
        if left_out := tuple(network.genes[np.unique(values.indices[outside])]):
            message = f"Left out {counted(len(left_out), 'labeled gene')} outside the background"
            notes.append(Note(message, left_out))
        values.data[outside] = 0
        values.eliminate_zeros()
        backgrounds &= inside

    faults = {}
    if not keep_constant:
        faults = _faults(network, labels, values, backgrounds.sum(axis=1)[background_of])
    kept = np.setdiff1d(np.arange(len(labels.sets)), list(faults))
    skipped = {str(labels.sets[position]): reason for position, reason in sorted(faults.items())}
    _require_some(skipped, len(kept), notes)
    for reason in dict.fromkeys(skipped.values()):
        names = tuple(name for name in skipped if skipped[name] == reason)
        notes.append(Note(f"Skipped {counted(len(names), 'set')} where {reason}", names))
    backgrounds, renumbered = _distinct(backgrounds, background_of[kept])
    return MatchedLabels(
        genes=network.genes,
        sets=labels.sets[kept],
        values=values[:, kept] if skipped else values,
        backgrounds=backgrounds,
        background_of=renumbered,
        annotations=_annotations(network, labels, match, shared),
        not_found=tuple(sorted(set(match.ids[positions < 0]) - {""})),
        skipped=skipped,
        notes=(*labels.notes, *notes),
    )


def _given_twice(labels: Labels, positions: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Return the genes with two rows in one set; stacked comparisons repeat genes harmlessly."""
    if not shared.any():
        return positions[shared]
    given = (
        labels.values[shared].toarray() != 0 if labels.labeled is None else labels.labeled[shared]
    )
    most = pd.DataFrame(given).groupby(positions[shared]).sum().max(axis=1)
    return most.index[most > 1].to_numpy()


def _largest_by_gene(
    labels: Labels, positions: np.ndarray, shared: np.ndarray, size: int
) -> sparse.csc_array:
    entries = labels.values.tocoo()
    rows, columns, data = entries.row, entries.col, entries.data.astype(float)
    alone = ((positions >= 0) & ~shared)[rows]
    parts = [(data[alone], positions[rows[alone]], columns[alone])]
    if shared.any():
        # A label of 0 is not stored, yet it beats a negative one.
        block = labels.values[shared].toarray().astype(float)
        if labels.labeled is not None:
            block[~labels.labeled[shared]] = np.nan
        largest = pd.DataFrame(block).groupby(positions[shared]).max().fillna(0)
        merged = sparse.coo_array(largest.to_numpy())
        parts.append((merged.data, largest.index.to_numpy()[merged.row], merged.col))
    data, rows, columns = (np.concatenate(part) for part in zip(*parts, strict=True))
    places = (rows.astype(np.int32), columns.astype(np.int32))
    values = sparse.csc_array((data, places), shape=(size, len(labels.sets)))
    values.eliminate_zeros()
    return values


def _backgrounds(labels: Labels, positions: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    if labels.labeled is None:
        return np.ones((1, size), dtype=bool), np.zeros(len(labels.sets), dtype=np.intp)
    patterns, pattern_of = _distinct(labels.labeled.T, np.arange(len(labels.sets)))
    backgrounds = np.zeros((len(patterns), size), dtype=bool)
    for background, pattern in zip(backgrounds, patterns, strict=True):
        background[positions[pattern & (positions >= 0)]] = True
    return backgrounds, pattern_of


def _distinct(masks: np.ndarray, row_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows among ``masks[row_of]``, and the new number of each."""
    used, used_of = np.unique(row_of, return_inverse=True)
    keys = np.array([row.tobytes() for row in np.packbits(masks[used], axis=1)], dtype=object)
    _, first, key_of = np.unique(keys, return_index=True, return_inverse=True)
    return masks[used[first]], key_of[used_of]


def _faults(
    network: Network, labels: Labels, values: sparse.csc_array, labeled: np.ndarray
) -> dict[int, str]:
    """Return the reason for each set that cannot be ranked, by its position."""

    def per_set(flags: np.ndarray) -> np.ndarray:
        return np.diff(np.concatenate([[0], np.cumsum(flags)])[values.indptr])

    stored = np.diff(values.indptr)
    first = np.repeat(values.data[values.indptr[:-1][stored > 0]], stored[stored > 0])
    connected = np.diff(network.adjacency.indptr) > 0
    reasons = {
        "every positive is isolated (has no edge)": per_set(connected[values.indices]) == 0,
        "every labeled gene has the same label": (stored == labeled)
        & (per_set(values.data != first) == 0),
        "no positive is in the network and the background": stored == 0,
        "no gene is positive (all labels are 0 or missing)": np.diff(labels.values.indptr) == 0,
    }
    # The later reasons are the more basic, and replace the earlier ones.
    return {int(at): reason for reason, sets in reasons.items() for at in np.flatnonzero(sets)}


def _require_some(skipped: dict[str, str], kept: int, notes: list[Note]) -> None:
    if kept:
        return
    reasons = "; or ".join(dict.fromkeys(skipped.values()))
    where = f"in each of the {len(skipped):,} sets, " if len(skipped) > 1 else ""
    way_out = (
        "Lower --min-weight, or use a network that connects these genes."
        if "isolated" in reasons
        else "Ranking needs both positives and negatives in the network, or labels that vary."
    )
    msg = " ".join([f"There is nothing to rank: {where}{reasons}.", way_out, *map(str, notes)])
    raise InputError(msg)


def _annotations(
    network: Network, labels: Labels, match: Match, shared: np.ndarray
) -> pd.DataFrame | None:
    """Return, by network gene, the user's identifiers and the columns that the labels carry."""
    renamed = any(len(rows) for rows in match.found_by.values())
    if labels.annotations is None and not renamed:
        return None
    table = pd.DataFrame(index=range(len(match.ids)))
    if labels.annotations is not None:
        table = labels.annotations.reset_index(drop=True)
    rows = np.flatnonzero(match.positions >= 0)
    if shared.any():
        # The row whose label was kept comes first, and ties do not depend on the file's order.
        keys = [table[name].to_numpy()[rows] for name in table]
        rows = rows[np.lexsort([*keys, -labels.values[:, [0]].toarray()[rows, 0]])]
    rows = rows[np.unique(match.positions[rows], return_index=True)[1]]
    table = table.iloc[rows].set_axis(match.positions[rows])
    if renamed:
        given = pd.Series(match.ids[rows], index=table.index)
        together = pd.Series(match.ids[shared]).groupby(match.positions[shared])
        given.update(together.agg(lambda names: ";".join(sorted(set(names)))))
        table.insert(0, "input_id", given)
    return table.reindex(range(len(network.genes))).set_axis(network.genes)
