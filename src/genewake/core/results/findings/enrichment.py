"""The result of testing which pathways a list lies near."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from genewake.core.record import counted, some_of
from genewake.core.results.findings.finding import (
    CHANCE,
    Finding,
    FindingsBySet,
    edges_among,
    head_of_each_set,
)
from genewake.core.results.summary import GraphTables, Summary
from genewake.core.results.verdict import FDR, p_text

GROUPS_IN_GRAPH = 20
_GROUPS_NAMED, _GENES_NAMED = 3, 5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Enrichment(FindingsBySet):
    """How near each list lies to each pathway. Get one from :func:`genewake.enrich`.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each set and pathway, best first within each set:

        - ``set``, ``pathway``, its ``size`` in the network, and its ``overlap`` with your genes.
        - ``score``: by how many standard deviations the list is nearer than random ones.
        - ``p_value``, and ``fdr`` over the set's pathways.
        - ``genes``: your genes that drive it, members first.
        - ``near``: the number of your genes in or near it, the farther counting in part; and the
          number ``expected`` of a random list.
        - ``group``: the best pathway that rests on the same genes, which may be this one.
    drivers : pandas.DataFrame
        For pathways with p ≤ 0.1, a row for each of ``genes``: ``set``, ``pathway``, ``gene``,
        its ``closeness`` from 0 to 1, and whether it is a ``member``.
    sets : dict
        The number of genes of each set that was tested.
    """

    drivers: pd.DataFrame

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The best row of each group that passes 10% FDR, with the group's ``pathways`` that do."""
        passing = self.table[self.table["fdr"] <= FDR]
        counts = passing.groupby(["set", "group"])["pathway"].transform("size")
        leaders = passing.assign(pathways=counts)[passing["pathway"] == passing["group"]]
        return leaders.drop(columns="group").reset_index(drop=True)

    def _finding_of(self, name: str) -> Finding:
        groups, tested = self.groups[self.groups["set"] == name], self.record.settings["pathways"]
        if groups.empty:
            sentence = (
                f"Your {counted(self.sets[name], 'gene')} lie no nearer to any of the "
                f"{counted(tested, 'pathway')} than {CHANCE} do: none passes {FDR:.0%} FDR. "
                "Do not report the first rows of the table."
            )
            return Finding("No pathway stands out", [sentence])
        best, passing = groups.iloc[0], int(groups["pathways"].sum())
        sentences = [
            f"Of your {counted(self.sets[name], 'gene')}, about {best['near']:,.0f} lie in or near "
            f"it ({best['overlap']:,} in it), against {best['expected']:,.1f} for {CHANCE} "
            f"({p_text(best['p_value'])}). They are led by "
            f"{some_of(self.genes_of(name, best['pathway']), limit=_GENES_NAMED)}.",
            f"{passing:,} of the {counted(tested, 'pathway')} "
            f"{'passes' if passing == 1 else 'pass'} {FDR:.0%} FDR, "
            "so up to a tenth of those may be chance.",
        ]
        if passing > len(groups):
            sentences[-1] += (
                " Some rest on the same genes, which leaves "
                f"{counted(len(groups), 'separate finding')}."
            )
        if len(groups) > 1:
            following = groups["pathway"].iloc[1 : 1 + _GROUPS_NAMED]
            sentences[-1] += f" Next: {'; '.join(following)}."
        return Finding(f"Your genes lie nearest to the pathway {best['pathway']}", sentences)

    def genes_of(self, name: str, pathway: str) -> list[str]:
        """Return the genes of a set that drive one of its `groups`."""
        drivers = self._drivers_of_groups
        return drivers["gene"][(drivers["set"] == name) & (drivers["pathway"] == pathway)].tolist()

    def summary(self) -> Summary:
        """Return the finding, and the best pathway of each group."""
        shown = self.groups[["set", "pathway", "size", "overlap", "near", "expected", "fdr"]]
        return self._in_summary(shown.round({"near": 1, "expected": 1}))

    def tables(self, *, top: int | None = None) -> Iterator[pd.DataFrame]:
        """Yield the rows of `table`, or each set's `top`."""
        yield head_of_each_set(self.table, top)

    def gene_sets(self, *, top: int | None = None) -> dict[str, list[str]]:
        """Return the genes that drive each set's `top` groups, by the pathway's name."""
        drivers = self.drivers_of(head_of_each_set(self.groups, top))
        by_name = drivers["gene"].groupby(self._with_set(drivers, drivers["pathway"]), sort=False)
        return {name: genes.tolist() for name, genes in by_name}

    def graph(self, *, top: int | None = None) -> GraphTables:
        """Return each set's `top` groups (20 by default), linked to the genes that drive them."""
        groups = head_of_each_set(self.groups, top or GROUPS_IN_GRAPH)
        drivers = self.drivers_of(groups)

        def node_names(table: pd.DataFrame) -> pd.Series:
            # A pathway may have a gene's name, as the targets of a factor do.
            return self._with_set(table, table["pathway"]) + " (pathway)"

        pathways = groups.drop(columns="genes").set_index(node_names(groups)).assign(role="pathway")
        genes = pd.DataFrame({"role": "given"}, pd.Index(drivers["gene"].unique()))
        links = pd.DataFrame(
            {
                "source": drivers["gene"],
                "target": node_names(drivers),
                "weight": drivers["closeness"],
                "kind": drivers["member"].map({True: "member", False: "near"}),
            }
        )
        edges = edges_among(self.network, genes.index).assign(kind="interaction")
        return GraphTables(
            pd.concat([pathways, genes]), pd.concat([links, edges] if len(edges) else [links])
        )

    @cached_property
    def _drivers_of_groups(self) -> pd.DataFrame:
        return self.drivers_of(self.groups)

    def drivers_of(self, groups: pd.DataFrame) -> pd.DataFrame:
        """Return the rows of `drivers` for some rows of `table` or `groups`."""
        return groups[["set", "pathway"]].merge(self.drivers)

    def _finding_of_all(self) -> Finding:
        sentence = (
            f"Each set was compared with {CHANCE}, for each of "
            f"{counted(self.record.settings['pathways'], 'pathway')}. A pathway is named at "
            f"{FDR:.0%} FDR, so up to one set in ten can have one by chance."
        )
        found = self.groups["set"].nunique()
        return Finding(f"{found:,} of {len(self.sets):,} sets lie near a pathway", [sentence])
