"""Find the user's identifiers among a network's genes, or say why they are not there."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.labels import Labels
from genewake.core.network import Network
from genewake.core.record import Note, counted
from genewake.io.labels.reading import read_labels
from genewake.io.tables.cells import dates_among, encode_identifiers, identifiers
from genewake.io.tables.table import read_table

MISSING = -1
_AMBIGUOUS = -2

# Only accessions lose a suffix: in a symbol such as AC027237.1 it tells one gene from another.
_DECORATED = re.compile(
    r"(?:\d+\.)?(ENS[A-Z]*\d{6,}|[NX][MRP]_\d+)(?:\.\d+)?(?:_PAR_Y)?|(\d+)\.0", re.IGNORECASE
)
_SPECIES_OF_PREFIX = {
    "ENSG0": ("human", 9606),
    "ENSMUS": ("mouse", 10090),
    "ENSRNO": ("rat", 10116),
    "ENSDAR": ("zebrafish", 7955),
    "FBgn": ("fruit fly", 7227),
    "WBGene": ("C. elegans", 6239),
}
# The case of names such as C3 and C9orf72 says nothing of the species.
_ALIKE = re.compile(r"(?i)[a-z]\d+|c(\d+|[xy])orf\d+")
# More lower-case names than anyone types by hand are a species' convention, as in zebrafish.
_MOST_TYPED = 9


class Match(NamedTuple):
    """Where each identifier lies in the network, and which of them each loose rule found."""

    ids: np.ndarray
    positions: np.ndarray
    found_by: dict[str, np.ndarray]
    ambiguous: np.ndarray


def _bare(name: str) -> str:
    parts = _DECORATED.fullmatch(name)
    return (parts[1] or parts[2]).upper() if parts else name


_BY_MAPPING = "through the mapping table"
_BY_ALIAS = "through the network's aliases"
_BY_VERSION = "apart from a version or prefix"
_BY_CASE = "in another letter case"


def _look_up(keys: Iterable[str], places: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the place of each wanted key: one, or MISSING, or _AMBIGUOUS if it has several."""
    rows = pd.Index(wanted, dtype=object).unique()
    row_of_key = rows.get_indexer(pd.Index(keys, dtype=object))
    useful = (row_of_key >= 0) & (places >= 0)
    found = np.full(len(rows), MISSING)
    found[row_of_key[useful]] = places[useful]
    found[row_of_key[useful][found[row_of_key[useful]] != places[useful]]] = _AMBIGUOUS
    return found[rows.get_indexer(pd.Index(wanted, dtype=object))]


def _each(change: Callable[[str], str], names: np.ndarray) -> np.ndarray:
    return np.array([change(name) for name in names], dtype=object)


def locate(network: Network, ids: np.ndarray, mapping: pd.DataFrame | None = None) -> Match:
    """Match identifiers by the strictest rule that finds each of them."""
    positions = network.genes.get_indexer(pd.Index(ids, dtype=network.genes.dtype))
    found_by = {}

    def attempt(rule: str, keys: np.ndarray, places: np.ndarray, wanted: np.ndarray) -> None:
        """Look for the identifiers that are still missing; `wanted` holds a key for each."""
        missing = np.flatnonzero(positions == MISSING)
        positions[missing] = _look_up(keys, places, wanted)
        found_by[rule] = missing[positions[missing] >= 0]

    if mapping is not None:
        direct = positions.copy()
        positions[:] = MISSING
        wanted = _each(_bare, ids)
        attempt(_BY_MAPPING, *_mapped_places(network, mapping, wanted), wanted)
        positions[positions < 0] = np.where(direct >= 0, direct, positions)[positions < 0]
        found_by[_BY_MAPPING] = np.flatnonzero((positions >= 0) & (positions != direct))
    if (positions == MISSING).any():
        names, own = network.genes.to_numpy(dtype=object), np.arange(len(network.genes))
        bare = names
        if "." in "".join(names):
            bare = _each(lambda name: _bare(name) if "." in name else name, names)
        attempt(_BY_VERSION, bare, own, _each(_bare, ids[positions == MISSING]))
        if network.aliases is not None:
            wanted = _each(_bare, ids[positions == MISSING])
            aliases = network.aliases[network.aliases.index.isin(wanted)]
            attempt(_BY_ALIAS, aliases.index, network.genes.get_indexer(aliases), wanted)
        attempt(_BY_CASE, _each(str.upper, names), own, _each(str.upper, ids[positions == MISSING]))
    return Match(ids, np.maximum(positions, MISSING), found_by, positions == _AMBIGUOUS)


def _mapped_places(
    network: Network, mapping: pd.DataFrame, ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pair the column that fits `ids` best with the genes of the one that fits the network best."""
    columns = [identifiers(column) for _, column in mapping.items()]
    located = [locate(network, column).positions for column in columns]
    found = np.array([np.count_nonzero(places >= 0) for places in located], dtype=float)
    # Between old and new symbols both columns fit, and the direction is from left to right.
    found[-1] *= 2.1 if len(columns) == 2 else 1
    places = located[found.argmax()]
    del columns[found.argmax()]
    if not (places >= 0).any():
        msg = (
            "No column of the mapping table holds the network's genes, which look like "
            f"{_examples(network.genes)}. It needs one column of those and one of your identifiers."
        )
        raise InputError(msg)
    wanted = set(ids)
    keys = max((_each(_bare, column) for column in columns), key=lambda own: len(wanted & set(own)))
    return keys, np.where(keys == "", MISSING, places)


def as_mapping(mapping: Any) -> pd.DataFrame | None:
    """Convert a dict, Series, DataFrame or file of equivalent identifiers to a table."""
    if isinstance(mapping, str | os.PathLike):
        table = read_table(mapping)
        mapping = pd.DataFrame({at: table.text(at) for at in range(len(table.header))})
    if isinstance(mapping, Mapping):
        mapping = pd.Series(dict(mapping), dtype=object).explode()
    if isinstance(mapping, pd.Series):
        mapping = pd.DataFrame({"from": mapping.index, "to": mapping.to_numpy()})
    if isinstance(mapping, pd.DataFrame):
        labeled = mapping.index.name is not None or mapping.index.dtype.kind != "i"
        mapping = mapping.reset_index(allow_duplicates=True) if labeled else mapping
    if mapping is not None and (not isinstance(mapping, pd.DataFrame) or mapping.shape[1] < 2):
        msg = "A mapping needs two columns, or a dict: your identifiers, and the network's."
        raise InputError(msg)
    return mapping


def _examples(names: Iterable[str]) -> str:
    """Quote names from across a list, since the first in sorted order are seldom typical."""
    distinct = sorted(set(names) - {""})
    picked = dict.fromkeys(distinct[len(distinct) * step // 4] for step in (1, 2, 3) if distinct)
    return ", ".join(map(repr, picked))


def _suggestion(species: str, taxon: int) -> str:
    return (
        f"They look like {species} genes: use a network of that species (--network string:{taxon})"
    )


def _require_fit(network: Network, match: Match, role: str, suggest_mapping: bool) -> None:
    """Refuse identifiers of another kind or another species than the network's."""
    found = match.ids[match.positions >= 0]
    if not len(found):
        way_out = "Use the same kind of identifier in both"
        way_out += ", or give a table of both with --mapping" if suggest_mapping else ""
        own = "\n".join(network.genes)
        for prefix, species in _SPECIES_OF_PREFIX.items():
            if prefix not in own and any(name.startswith(prefix) for name in match.ids):
                way_out += f". {_suggestion(*species)}, if this is not one"
        if all(name[1:].islower() and name[0].isupper() for name in match.ids) and own.isupper():
            way_out += f". {_suggestion('mouse', 10090)}"
        count = len(set(match.ids))
        msg = (
            f"None of the {f'{count:,} ' * (count > 1)}genes of the {role} is in the network. "
            f"Yours look like {_examples(match.ids)}, and the network's like "
            f"{_examples(network.genes)}. {way_out}."
        )
        raise InputError(msg)

    if len(found) < 0.9 * len(match.ids) and _are_row_numbers(match.ids):
        msg = (
            f"The genes of the {role} are named {', '.join(match.ids[:3])} and so on, like the "
            "numbers of rows. Put the genes' names in the index, or in a column called gene."
        )
        raise InputError(msg)
    _require_same_species(network, match, role, suggest_mapping)


def _are_row_numbers(ids: np.ndarray) -> bool:
    if len(ids) <= _MOST_TYPED or ids[0] not in ("0", "1"):
        return False
    return all(name == str(number) for number, name in enumerate(ids, int(ids[0])))


def _require_same_species(network: Network, match: Match, role: str, suggest_mapping: bool) -> None:
    rows = [row for row in match.found_by.get(_BY_CASE, ()) if not _ALIKE.fullmatch(match.ids[row])]
    if not rows:
        return
    recased = match.ids[rows]
    telling = sum(not _ALIKE.fullmatch(name) for name in match.ids[match.positions >= 0])
    lower = sum(name.islower() for name in recased) > len(recased) / 2
    if len(recased) >= 0.9 * telling and not (lower and len(recased) <= _MOST_TYPED):
        upper = sum(name.isupper() for name in recased) > len(recased) / 2
        species = ("zebrafish", 7955) if lower else ("human", 9606) if upper else ("mouse", 10090)
        theirs = network.genes[match.positions[rows[0]]]
        crossing = "; to cross species, give a table of orthologs with --mapping"
        msg = (
            f"The genes of the {role} match the network only in another letter case "
            f"({recased[0]!r} for {theirs!r}), which points to another species. "
            f"{_suggestion(*species)}. If the species is right, spell them as the network does"
            f"{crossing if suggest_mapping else ''}."
        )
        raise InputError(msg)


def _describe(network: Network, match: Match, role: str) -> tuple[Note, ...]:
    """Say what was matched, by which rule, and what was not."""
    ids, positions = match.ids, match.positions
    missing = (positions < 0) & (ids != "")
    absent = sorted(set(ids[missing & ~match.ambiguous]))
    groups = {
        f"Matched {{}} {rule}": [
            f"{name} → {gene}"
            for name, gene in zip(ids[rows], network.genes[positions[rows]].tolist(), strict=True)
        ]
        for rule, rows in match.found_by.items()
    }
    groups["Left out {} not in the network"] = absent
    groups["Left out {} with more than one match in the network"] = list(ids[match.ambiguous])
    total = len(set(ids) - {""})
    found = total - len(set(ids[missing]))
    notes = [Note(f"Found {found:,} of the {counted(total, 'gene')} of the {role} in the network")]
    for message, listed in groups.items():
        if names := tuple(sorted(set(listed))):
            notes.append(Note(message.format(counted(len(names), "gene")), names))
    notes += dates_among(absent)
    if nameless := int((ids == "").sum()):
        notes.append(Note(f"Left out {counted(nameless, 'row')} without an identifier"))
    return tuple(notes)


def match_rows(
    network: Network,
    table: Labels,
    mapping: pd.DataFrame | None,
    role: str,
    *,
    suggest_mapping: bool = True,
) -> tuple[Match, list[Note]]:
    """Match by the column of identifiers that finds the most genes, and account for it."""
    best, notes = locate(network, table.genes.to_numpy(dtype=object), mapping), []
    for name, column in () if table.other_ids is None else table.other_ids.items():
        other = locate(network, identifiers(column), mapping)
        if _genes_found(other) > _genes_found(best):
            best = other
            notes = [Note(f"Took the genes from the column {name!r}, which fits the network best")]
    _require_fit(network, best, role, suggest_mapping)
    return best, [*notes, *_describe(network, best, role)]


def _genes_found(match: Match) -> int:
    return len(np.unique(match.positions[match.positions >= 0]))


def match_genes(
    network: Network,
    genes: Any,
    *,
    mapping: Any = None,
    role: str = "background",
    suggest_mapping: bool = True,
) -> tuple[np.ndarray, tuple[Note, ...]]:
    """Find genes in a network, by the rules that labels follow.

    Parameters
    ----------
    network : Network
    genes : iterable of identifiers, path, DataFrame or Labels
        Of a table, the column of identifiers that fits the network best is taken.
    mapping : dict, Series, DataFrame or path, optional
        Pairs of the user's identifiers and the network's.
    role : str
        What the genes are for, in messages.
    suggest_mapping : bool
        Whether an error may advise a mapping, which not every caller takes.

    Returns
    -------
    positions : numpy.ndarray
        For each identifier its position in ``network.genes``, or -1. If none is found, that is
        an error.
    notes : tuple of Note

    Examples
    --------
    >>> from genewake.io import network_from_edges
    >>> match_genes(network_from_edges(["ATM", "TP53"], [0], [1]), ["tp53", "XYZ", "ATM"])[0]
    array([ 1, -1,  0])
    """
    if isinstance(genes, str | os.PathLike | pd.DataFrame):
        genes = read_labels(genes, labels_as="list")
    if isinstance(genes, Labels):
        match, notes = match_rows(
            network, genes, as_mapping(mapping), role, suggest_mapping=suggest_mapping
        )
        return match.positions, tuple(notes)
    if isinstance(genes, pd.Series) and pd.api.types.is_bool_dtype(genes):
        genes = genes.index[genes.fillna(False)]
    if not isinstance(genes, Iterable):
        msg = f"The {role} must be a list of genes or a file of them, not {type(genes).__name__}."
        raise InputError(msg)
    codes, ids = encode_identifiers(genes)
    if not any(ids):
        msg = f"There is no gene in the {role}. Name at least one."
        raise InputError(msg)
    match = locate(network, ids, as_mapping(mapping))
    _require_fit(network, match, role, suggest_mapping)
    return match.positions[codes], _describe(network, match, role)


def gene_mask(network: Network, genes: Any, **options: Any) -> tuple[np.ndarray, list[Note]]:
    """Mark the network's genes that :func:`match_genes` finds, or all if `genes` is None."""
    if genes is None:
        return np.ones(len(network.genes), dtype=bool), []
    positions, notes = match_genes(network, genes, **options)
    return np.isin(np.arange(len(network.genes)), positions), list(notes)
