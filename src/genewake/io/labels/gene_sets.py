"""Labels that list their positives: gene lists, GMT files and long tables of sets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from genewake.core.errors import InputError
from genewake.core.labels import Labels
from genewake.core.record import Note, counted
from genewake.io.tables.cells import encode_identifiers, identifiers
from genewake.io.tables.rows import find_separator, read_uncommented
from genewake.io.tables.sources import Source


def labels_from_members(
    sets: Iterable[Any],
    set_of: np.ndarray,
    members: Iterable[Any],
    reading: str,
    weights: np.ndarray | None = None,
) -> Labels:
    """Build labels from the members of sets; `set_of` holds each member's position in `sets`."""
    names, notes = unique_names(sets)
    codes, genes = encode_identifiers(members)
    present = (genes != "")[codes]
    if not present.any():
        msg = f"There is no gene in {reading}. Name at least one."
        raise InputError(msg)
    if not present.all():
        notes.append(
            Note(f"Left out {counted(int((~present).sum()), 'blank entry', 'blank entries')}")
        )
        codes, genes = encode_identifiers(genes[codes[present]])
    keys = set_of[present].astype(np.int64) * len(genes) + codes
    values = np.ones(len(keys)) if weights is None else weights[present]
    order = np.argsort(-values, kind="stable")
    distinct, first, counts = np.unique(keys[order], return_index=True, return_counts=True)
    columns, rows = np.divmod(distinct, len(genes))
    if repeated := tuple(sorted(set(genes[rows[counts > 1]]))):
        rule = "once" if weights is None else "once, with the largest weight,"
        notes.append(
            Note(f"Counted {rule} {counted(len(repeated), 'gene')} listed twice", repeated)
        )
    matrix = sparse.csc_array((values[order][first], (rows, columns)), (len(genes), len(names)))
    matrix.eliminate_zeros()
    size = counted(len(genes), "gene") + (f" in {len(names):,} sets" if len(names) > 1 else "")
    return Labels(
        pd.Index(genes), names, matrix, notes=(Note(f"Read {size} from {reading}"), *notes)
    )


def labels_from_lists(sets: Sequence[Any], lists: Sequence[Sequence[Any]], reading: str) -> Labels:
    """Build labels from a list of genes for each set."""
    set_of = np.repeat(np.arange(len(lists)), [len(genes) for genes in lists])
    return labels_from_members(sets, set_of, [gene for genes in lists for gene in genes], reading)


def split_names(text: str) -> list[str]:
    """Return the genes that were typed in one string, or that R printed.

    Examples
    --------
    >>> split_names("TP53, ATM;MYC"), split_names('[1] "TP53" "ATM"')
    (['TP53', 'ATM', 'MYC'], ['TP53', 'ATM'])
    """
    return re.findall(r'[^\s,;"]+', re.sub(r"\[\d+\]", "", text))


def looks_like_gmt(source: Source) -> bool:
    """Whether a file is GMT, also under another extension, as Enrichr's libraries are."""
    if source.suffix == ".gmt" or re.match(r"[^\t\n]+\thttps?://\S+\t\S+\t", source.head):
        return True
    rows = [line.rstrip().split("\t") for line in source.head.split("\n", 20)[:20] if line.strip()]
    undescribed = all(
        len(row) > 2 and row[1].lower() in ("", "na") and all(row[2:]) for row in rows
    )
    return undescribed and len(set(map(len, rows))) > 1


def unique_names(sets: Iterable[Any]) -> tuple[pd.Index, list[Note]]:
    """Give every set a name of its own."""
    given = [name or f"set{at + 1}" for at, name in enumerate(identifiers(sets))]
    taken, seen, names = set(given), Counter[str](), []
    for name in given:
        unique = name
        while seen[name] and unique in taken:
            seen[name] += 1
            unique = f"{name} ({seen[name]})"
        seen[name] = max(seen[name], 1)
        taken.add(unique)
        names.append(unique)
    renamed = tuple(new for new, old in zip(names, given, strict=True) if new != old)
    notes = [Note("Numbered the sets whose name was taken", renamed)] if renamed else []
    return pd.Index(names, name="set"), notes


def read_gmt(source: Source) -> Labels:
    """Parse a line for each set: its name, a description, and its genes."""
    separator = "\t" if "\t" in source.head else find_separator(source)
    names, descriptions, set_of, members = list[str](), list[str](), [], []
    for rows in read_uncommented(source, separator):
        row_of, genes = rows.tails(2)
        set_of.append(len(names) + row_of)
        members.append(genes)
        names += rows.grid([0]).to_pylist()
        descriptions += rows.grid([1]).to_pylist()
    reading = f"{source.name} (GMT)"
    if _are_genes(descriptions, members[0][:5000].to_pylist(), names):
        set_of.append(np.arange(len(names)))
        members.append(pa.array(descriptions))
        reading = f"{source.name} (GMT without descriptions)"
    # Enrichr writes a weight after each gene.
    genes = pc.replace_substring_regex(pa.chunked_array(members), r",[01]\.\d+$", "")
    listed = pd.Series(pd.arrays.ArrowExtensionArray(genes))
    return labels_from_members(names, np.concatenate(set_of), listed, reading)


def _are_genes(descriptions: list[str], genes: list[str], names: list[str]) -> bool:
    """Whether the second field holds a set's first gene, as when it is written by hand."""

    def shape(name: str) -> str:
        return re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", re.sub(r"\d+", "0", name)))

    distinct = set(descriptions) - {"", "na", "NA"} - set(names)
    if 2 * len(distinct) <= len(descriptions):
        return False
    # A number may as well be the set's size or its id.
    shapes = set(map(shape, genes)) - {"0", "a", "Aa"}
    known = set(genes)
    return sum(shape(name) in shapes or name in known for name in distinct) >= 0.75 * len(distinct)
