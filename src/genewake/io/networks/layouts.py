"""What the columns of a table of edges mean. Each database's layout is one declaration."""

import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from genewake.core.errors import InputError
from genewake.core.record import Note
from genewake.io.tables.cells import BLANK, FRACTION, TEXT, WHOLE, heading
from genewake.io.tables.table import Table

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

_NODE = (
    "(?:gene|protein|prot|node|interactor|symbol|id|name|uniprot|entrez|ensembl|vertex|partner"
    "|participant)"
)
_ENDS = (
    "source|target",
    rf"(source|target|from|to|src|dst){_NODE}*",
    rf"(bait|prey|tf|regulator|regulated|target|ligand|receptor|head|tail|parent|child){_NODE}*",
    rf"{_NODE}+[12ab]{_NODE}*|(v|var|col|column)[12]",
)
STRING_SCORE = "combinedscore|stringdbscore"
WEIGHT_HEADINGS = (
    "(edge)?weights?",
    f"probability|{STRING_SCORE}",
    "(confidence|interaction|edge)?score|confidence(value)?|strength|importance",
)
_NO_WEIGHT = (
    r".*(pval|pvalue|padj|fdr|qval|qvalue|pmid|pubmed.*|id|year|distance|cost|rank|index)"
    r"|p|sign|mor|effect|direction|interaction|type"
)
_RELATION = r"pp|pd|[-<].*[>|]|interacts.*|activates|inhibits|binds|controls-.*|in-complex-with"
_MITAB_CELL = re.compile(r'[^:|]+:(?:"([^"]*)"|([^(|]*))(?:\(([^|]*)\))?')
# Cytoscape's table of edges has both genes in one cell.
_CYTOSCAPE_EDGE = re.compile(r"(.+?) \(.*\) (.+)")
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
    both_ends: re.Pattern[str] | None = None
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
        "shared(name|interaction)",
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
    joined = (
        (at, at)
        for at in table.find("(shared)?name")
        if all(map(_CYTOSCAPE_EDGE.fullmatch, table.coded(at)[1]))
    )
    chosen = ends or next(filter(None, (_pair(table, pattern) for pattern in _ENDS)), None)
    chosen = chosen or next(joined, None)
    ends = chosen or _guess_ends(table, used, kinds)
    plan = Plan("edge list", ends, both_ends=_CYTOSCAPE_EDGE if ends[0] == ends[1] else None)
    others = [column for column in used if column not in ends]
    if others and not (chosen or table.named) and kinds[others[0]] in (TEXT, BLANK):
        _refuse_adjacency_list(table, ends, others[0])
    for pattern in WEIGHT_HEADINGS:
        firm = pattern != WEIGHT_HEADINGS[-1]
        for column in table.find(pattern):
            if column in others and (firm or kinds[column] in (WHOLE, FRACTION)):
                from_string = column in table.find(STRING_SCORE)
                return dataclasses.replace(
                    plan, weight=column, weight_is_guess=not firm, from_string=from_string
                )
    numeric = [column for column in others if kinds[column] in (WHOLE, FRACTION)]
    # Whole numbers before or between the genes count the rows, or give a sign.
    excluded = {*table.find(_NO_WEIGHT), *(at for at in range(max(ends)) if kinds[at] == WHOLE)}
    plausible = [at for at in numeric if at not in excluded]
    if plausible and plausible[0] == others[0] and (len(numeric) == 1 or not table.named):
        return dataclasses.replace(plan, weight=plausible[0], weight_is_guess=True)
    unused = tuple(map(table.title, numeric))
    note = Note("Took no weights; --weight-column picks them from a column of numbers", unused)
    return dataclasses.replace(plan, notes=(note,) if unused else ())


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
    values = {name for column in used[:2] for name in table.coded(column)[1]}
    if len(used) > 3 and TEXT not in kinds and values <= {"0", "1"}:
        msg = (
            f"{table.name} looks like an adjacency matrix without names. Put the genes' names "
            "above its columns and before its rows."
        )
        raise InputError(msg)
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
