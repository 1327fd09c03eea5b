"""Networks from tables. Each database's layout is one declaration."""

import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.network import Network
from genewake.core.record import Note, counted, some_of
from genewake.io.cells import BLANK, FRACTION, TEXT, WHOLE, encode_identifiers, heading
from genewake.io.edges import network_from_edges
from genewake.io.tables import Table

Pair: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class EdgeOptions:
    """What the user says about a table of edges; see :func:`genewake.read_network`."""

    source_column: str | int | None = None
    target_column: str | int | None = None
    weight_column: str | int | None = None
    taxon: int | None = None
    interactions: str = "all"

    @property
    def unweighted(self) -> bool:
        """Whether the user wants no weights."""
        return isinstance(self.weight_column, str) and self.weight_column.lower() == "none"


@dataclass(frozen=True)
class Layout:
    """A kind of table, by patterns of its headings. `ends`, `aliases` and `taxa` come in pairs."""

    name: str
    ends: str
    weight: str = "(?!)"
    aliases: tuple[str, ...] = ()
    taxa: str = "(?!)"
    interaction_type: str = "(?!)"


LAYOUTS = (
    Layout(
        "BioGRID table",
        "officialsymbol(interactor|for)[ab]",
        aliases=("entrezgeneinteractor[ab]", "systematicnameinteractor[ab]"),
        taxa="organism(id)?interactor[ab]|organism[ab]id",
        interaction_type="experimentalsystemtype",
    ),
    Layout("OmniPath table", "(source|target)genesymbol", aliases=("source|target",)),
    Layout("STRING table", "preferredname[ab]", weight="score", aliases=("stringid[ab]",)),
    Layout("STRING table", "(node|protein)[12]", "combinedscore", aliases=("node[12]stringid",)),
    Layout("HuRI table", "ensemblgeneid[ab]"),
)

_NODE = "(?:gene|protein|prot|node|interactor|symbol|id|name|uniprot|entrez|ensembl|vertex|partner)"
_ENDS = (
    "source|target",
    rf"(source|target|from|to|src|dst){_NODE}*",
    rf"(bait|prey|tf|regulator|target|ligand|receptor|head|tail|parent|child){_NODE}*",
    rf"{_NODE}+[12ab]{_NODE}*|(v|var|col|column)[12]",
)
WEIGHT_HEADINGS = (
    "(edge)?weights?",
    "probability|combinedscore|stringdbscore",
    "(confidence|interaction|edge)?score|confidence(value)?|strength|importance",
)
_NO_WEIGHT = (
    r".*(pval|pvalue|padj|fdr|qval|qvalue|pmid|pubmed.*|id|year|distance|cost|rank|index)"
    r"|p|sign|mor|effect|direction|interaction|type"
)
_RELATION = r"pp|pd|[-<].*[>|]|interacts.*|activates|inhibits|binds|controls-.*|in-complex-with"
_FAILED_LOOKUP = ["NA", "N/A", "n/a", "NaN", "nan", "None", "NULL"]
_MITAB_CELL = re.compile(r'[^:|]+:(?:"([^"]*)"|([^(|]*))(?:\(([^|]*)\))?')
_MITAB_COLUMNS = 11
_MITAB_NEGATIVE = 35


@dataclass(frozen=True)
class Plan:
    """A layout as found in one table, with columns by position."""

    name: str
    ends: Pair
    weight: int | None = None
    weight_is_guess: bool = False
    from_string: bool = False
    aliases: tuple[Pair, ...] = ()
    taxa: Pair | None = None
    interaction_type: int | None = None
    negative: int | None = None
    parse: Callable[[str], list[str]] | None = None
    notes: tuple[Note, ...] = ()

    @property
    def columns(self) -> list[int]:
        """The columns that must be read."""
        aliases = [column for pair in self.aliases for column in pair]
        single = (self.weight, self.interaction_type, self.negative)
        return [*self.ends, *aliases, *(self.taxa or ()), *(at for at in single if at is not None)]


def names_ends(cells: list[str]) -> bool:
    """Whether a row is the header of a table of edges."""
    headings = [heading(cell) for cell in cells]
    patterns = (
        *(layout.ends for layout in LAYOUTS),
        *_ENDS,
        "(uniqueidentifier|idsinteractor)[ab]",
    )
    return any(sum(bool(re.fullmatch(ends, name)) for name in headings) >= 2 for ends in patterns)


def _pair(table: Table, pattern: str) -> Pair | None:
    found = table.find(pattern)
    return (found[0], found[1]) if len(found) >= 2 else None


def _mitab_values(cell: str) -> list[str]:
    """Return the first value of a cell of ``db:value(text)`` entries, then its gene names."""
    entries = _MITAB_CELL.findall(cell)
    named = [entry for entry in entries[1:] if entry[2] in ("gene name", "display_short")]
    return [quoted or plain for quoted, plain, _ in entries[:1] + named]


def plan_edges(sample: Table, options: EdgeOptions) -> Plan:
    """Decide from a table's first rows what its columns mean."""
    if (options.source_column is None) != (options.target_column is None):
        msg = "Give both --source-column and --target-column, or neither."
        raise InputError(msg)
    chosen = None
    if options.source_column is not None and options.target_column is not None:
        source = sample.position(options.source_column, "--source-column")
        chosen = source, sample.position(options.target_column, "--target-column")
    plan = _known_plan(sample) or _plain_plan(sample, chosen)
    plan = dataclasses.replace(plan, ends=chosen or plan.ends)
    if options.weight_column is not None:
        named = options.weight_column
        weight = None if options.unweighted else sample.position(named, "--weight-column")
        plan = dataclasses.replace(plan, weight=weight, weight_is_guess=False, notes=())
    return plan


def _known_plan(table: Table) -> Plan | None:
    width = len(table.header)
    if width >= _MITAB_COLUMNS and any(re.match("(?i)taxid:", cell) for cell in table.text(9)):
        return Plan(
            "PSI-MITAB table",
            (0, 1),
            aliases=((2, 3), (4, 5)),
            taxa=(9, 10),
            negative=_MITAB_NEGATIVE if width > _MITAB_NEGATIVE else None,
            parse=_mitab_values,
        )
    for layout in LAYOUTS:
        ends, weight = _pair(table, layout.ends), next(iter(table.find(layout.weight)), None)
        is_string = layout.name.startswith("STRING")
        if ends and (weight is not None or not is_string):
            return Plan(
                layout.name,
                ends,
                weight if weight is not None else next(iter(table.find(WEIGHT_HEADINGS[0])), None),
                from_string=is_string,
                aliases=tuple(filter(None, (_pair(table, alias) for alias in layout.aliases))),
                taxa=_pair(table, layout.taxa),
                interaction_type=next(iter(table.find(layout.interaction_type)), None),
            )
    return None


def _plain_plan(table: Table, ends: Pair | None) -> Plan:
    kinds = [table.kind(column) for column in range(len(table.header))]
    # Row numbers, as R and pandas write them, have no heading.
    used = [
        column
        for column, name in enumerate(table.header)
        if (name or kinds[column] == TEXT) and (table.named or any(table.text(column)))
    ]
    chosen = ends or next(filter(None, (_pair(table, pattern) for pattern in _ENDS)), None)
    ends = chosen or _guess_ends(table, used, kinds)
    others = [column for column in used if column not in ends]
    if others and not (chosen or table.named) and kinds[others[0]] in (TEXT, BLANK):
        _refuse_adjacency_list(table, ends, others[0])
    for pattern in WEIGHT_HEADINGS:
        firm = pattern != WEIGHT_HEADINGS[-1]
        for column in table.find(pattern):
            if column in others and (firm or kinds[column] in (WHOLE, FRACTION)):
                from_string = column in table.find("combinedscore|stringdbscore")
                return Plan("edge list", ends, column, not firm, from_string)
    numeric = [column for column in others if kinds[column] in (WHOLE, FRACTION)]
    # Whole numbers before or between the genes count the rows, or give a sign.
    excluded = {*table.find(_NO_WEIGHT), *(at for at in range(max(ends)) if kinds[at] == WHOLE)}
    plausible = [at for at in numeric if at not in excluded]
    if plausible and plausible[0] == others[0] and (len(numeric) == 1 or not table.named):
        return Plan("edge list", ends, plausible[0], weight_is_guess=True)
    unused = tuple(map(table.title, numeric))
    note = Note("Took no weights; --weight-column picks them from a column of numbers", unused)
    return Plan("edge list", ends, notes=(note,) if unused else ())


def _holds_relations(table: Table, column: int) -> bool:
    return all(re.fullmatch(_RELATION, name) for name in table.coded(column)[1])


def _refuse_adjacency_list(table: Table, ends: Pair, further: int) -> None:
    names = set(table.text(further)) - {"", "NA"}
    if 2 * len(names & {*table.text(ends[0]), *table.text(ends[1])}) > len(names):
        msg = (
            f"{table.name} has genes in more than two columns. Write one edge on each line, or "
            "name the two columns with --source-column and --target-column."
        )
        raise InputError(msg)


def _guess_ends(table: Table, used: list[int], kinds: list[int]) -> Pair:
    """Take the first two columns that hold identifiers of one kind."""
    kind_of = {at: TEXT if kinds[at] == BLANK else kinds[at] for at in used}
    if len(used) >= 3 and kind_of[used[0]] == kind_of[used[2]] != FRACTION:
        first, middle, last = (set(table.text(column)) for column in used[:3])
        few = len(middle) < min(len(last), 20) and first & last and not middle & (first | last)
        if few or _holds_relations(table, used[1]):
            return used[0], used[2]
    named = [at for at in used[:50] if not _holds_relations(table, at)]
    pairs = [[at for at in named if kind_of[at] == kind][:2] for kind in (TEXT, WHOLE)]
    if found := [pair for pair in pairs if len(pair) == 2]:
        pair = min(found)
        # One column of names before whole numbers is a table of counts.
        if kind_of[pair[0]] == TEXT or kind_of[used[0]] != TEXT:
            return pair[0], pair[1]
    leading = [set(table.text(at)) for at in used[:2] if kind_of[at] != FRACTION]
    if len(leading) == 2 and leading[0] & leading[1]:
        return used[0], used[1]
    row = [table.text(column)[0] for column in range(min(len(table.header), 6))]
    msg = (
        f"{table.name} is no list of edges: it needs two columns of genes, and its first row is "
        f"{row}. If it has them, name them with --source-column and --target-column."
    )
    raise InputError(msg)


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
    reading = f"genes from {table.title(plan.ends[0])} and {table.title(plan.ends[1])}"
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
