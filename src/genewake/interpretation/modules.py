"""Make modules of the groups that a search found: connect them, add candidates, and name them."""

from concurrent.futures import Executor

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse import csgraph

from genewake.core.labels import MatchedLabels
from genewake.core.network import Network
from genewake.core.record import Record
from genewake.core.results.findings.modules import CANDIDATE, GIVEN, LINK, MEMBER, Modules
from genewake.interpretation.lists import GeneList, GeneLists
from genewake.interpretation.proximity import as_rows, proximity_of
from genewake.interpretation.search import NOTABLE, ListSearch, NetworkSearch, TestedGroups, tested
from genewake.io.pathways.matching import Pathways
from genewake.ranking.methods import AUTO, scorer_for
from genewake.ranking.prepared import PreparedNetwork
from genewake.ranking.scorer import Scorer, Setup

NETWORK_SET = "network"
RANDOM_LISTS, REWIRED_NETWORKS = 999, 199
# A module takes a candidate for each so many of its genes, and no more than the most.
GENES_A_CANDIDATE, MOST_CANDIDATES = 3, 10
# A pathway names a module only if its overlap holds at this level, over all the pathways.
NAMING_P_VALUE = 0.05

RoleByGene = dict[int, str]


def modules_of_lists(
    prepared: PreparedNetwork,
    lists: GeneLists,
    pathways: Pathways | None,
    permutations: int | None,
    executor: Executor | None,
) -> Modules:
    """Find and test the modules of each list."""
    proximity, labels, parts = proximity_of(prepared), lists.labels, []
    searches = permutations or RANDOM_LISTS
    scorer = scorer_for(AUTO, Setup(prepared, seed=lists.tested[0].seed, executor=executor))
    for one in lists.tested:
        search = ListSearch(proximity.affinity, one)
        found = tested(
            one.genes, search.groups(one.genes), search.best_by_chance, searches, executor
        )
        kept = np.count_nonzero(found.p_values <= NOTABLE)
        found = TestedGroups(found.members[:kept], *(values[:kept] for values in found[1:]))
        roles = _completed(scorer, one, found.members)
        table, summary = _tables(labels.genes, one.name, found, roles, pathways)
        rows = labels.genes.get_indexer(table["gene"])
        table.insert(3, "label", labels.column(labels.sets.get_loc(one.name))[rows])
        if labels.annotations is not None:
            carried = labels.annotations.iloc[rows].reset_index(drop=True)
            table = table.join(carried.rename(columns={name: f"input_{name}" for name in table}))
        parts.append((table, summary))
    record = lists.record(prepared, pathways.notes if pathways else (), permutations=searches)
    sizes = {one.name: len(one.genes) for one in lists.tested}
    return _result(prepared.network, parts, sizes, record, labels.changes)


def modules_of_network(
    prepared: PreparedNetwork,
    pathways: Pathways | None,
    permutations: int | None,
    seed: int,
    executor: Executor | None,
) -> Modules:
    """Find and test the network's own modules."""
    network, posterior = prepared.network, prepared.posterior
    if posterior is not None:
        # Faint probabilities follow chance correlations, which cluster more than rewired edges do.
        network = posterior.network(probability=0.5)
    genes, adjacency = network.genes, network.adjacency
    if not adjacency.nnz:
        network.require_edges("Finding a network's own modules")
    search, searches = NetworkSearch(adjacency, seed), permutations or REWIRED_NETWORKS
    everything = np.arange(len(genes))
    found = tested(everything, search.groups(adjacency), search.best_by_chance, searches, executor)
    roles = [
        dict.fromkeys(_best_first(members, adjacency[members][:, members].sum(axis=1)), MEMBER)
        for members in found.members
    ]
    table, summary = _tables(genes, NETWORK_SET, found, roles, pathways)
    table.insert(3, "label", np.nan)
    notes = (*network.notes, *(pathways.notes if pathways else ()))
    record = Record({"null": "rewired", "permutations": searches}, seed, notes)
    return _result(network, [(table, summary)], {NETWORK_SET: len(genes)}, record)


def _completed(scorer: Scorer, gene_list: GeneList, groups: list[np.ndarray]) -> list[RoleByGene]:
    """Return each module's genes, best first within each role. Better modules choose first."""
    if not groups:
        return []
    prepared, modules = scorer.setup.prepared, []
    genes, adjacency = prepared.network.genes, prepared.network.adjacency
    cores, background = as_rows(groups, len(genes)), gene_list.strata.labeled[None]
    sets = pd.RangeIndex(len(groups))
    scores = scorer.scores(
        MatchedLabels(genes, sets, cores.T, background, np.zeros(len(sets), int))
    )
    free = ~np.isin(np.arange(len(genes)), gene_list.genes)
    for members, near, score in zip(
        groups, proximity_of(prepared).to_sets(cores), scores.T, strict=True
    ):
        worthy = np.flatnonzero(free & (near >= np.median(near[members])))
        count = min(len(members) // GENES_A_CANDIDATE, MOST_CANDIDATES)
        roles = dict.fromkeys(_best_first(members, near[members]), GIVEN)
        roles |= dict.fromkeys(_best_first(worthy, score[worthy])[:count], CANDIDATE)
        roles |= dict.fromkeys(_links(adjacency, list(roles), near, free), LINK)
        free[list(roles)] = False
        modules.append(roles)
    return modules


def _links(
    adjacency: sparse.csr_array, genes: list[int], near: np.ndarray, free: np.ndarray
) -> list[int]:
    """Return few genes that connect `genes`, if possible from those that no module has."""
    links: list[int] = []
    while True:
        own = np.array(genes + links)
        count, piece_of = csgraph.connected_components(adjacency[own][:, own], directed=False)
        if count == 1:
            return links
        pieces = as_rows([own[piece_of == piece] for piece in range(count)], len(near))
        joins = np.bincount((pieces @ adjacency).indices, minlength=len(near)) - 1
        if len(joining := np.flatnonzero(joins > 0)):
            links.append(int(joining[np.lexsort(((joins * near)[joining], free[joining]))[-1]]))
        elif path := _shortest_path(adjacency, own[piece_of == 0], own[piece_of > 0]):
            links += path
        else:
            # Only a network of gene sets, which has no edges, holds these pieces together.
            return links


def _shortest_path(adjacency: sparse.csr_array, starts: np.ndarray, ends: np.ndarray) -> list[int]:
    """Return the genes between the nearest start and end, or none if there is no way."""
    steps, previous, _ = csgraph.dijkstra(
        adjacency, indices=starts, unweighted=True, min_only=True, return_predecessors=True
    )
    path = [int(ends[steps[ends].argmin()])]
    while previous[path[-1]] >= 0:
        path.append(int(previous[path[-1]]))
    return path[1:-1]


def _best_first(genes: np.ndarray, scores: np.ndarray) -> list[int]:
    return genes[np.argsort(-scores, kind="stable")].tolist()


def _tables(
    genes: pd.Index,
    name: str,
    found: TestedGroups,
    roles: list[RoleByGene],
    pathways: Pathways | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one set's rows of the table of genes, and of the summary."""
    sizes = np.array([len(module) for module in roles], int)
    summary = pd.DataFrame(
        {
            "set": name,
            "module": np.arange(1, len(roles) + 1),
            "size": sizes,
            "p_value": found.p_values,
            "fdr": found.fdr,
            "score": found.scores,
            "core": np.array([len(members) for members in found.members], int),
        }
    )
    if pathways is not None:
        names = [_best_pathway(pathways, members) for members in found.members]
        summary[["pathway", "overlap"]] = pd.DataFrame(names, columns=["pathway", "overlap"])
    table = summary.loc[summary.index.repeat(sizes)].reset_index(drop=True)
    table = table.filter(["set", "module", "fdr", "pathway"]).rename(columns={"fdr": "module_fdr"})
    table.insert(2, "gene", genes[[gene for module in roles for gene in module]])
    table.insert(3, "role", [role for module in roles for role in module.values()])
    summary["genes"] = [", ".join(genes[list(module)]) for module in roles]
    return table, summary


def _best_pathway(pathways: Pathways, genes: np.ndarray) -> tuple[str | None, int]:
    """Return the pathway whose overlap is the least likely by chance, and that overlap."""
    members = pathways.members
    overlaps, sizes = np.diff(members[:, genes].indptr), np.diff(members.indptr)
    total, drawn = members.shape[1], len(genes)
    chances = _log_ways(sizes, overlaps) + _log_ways(total - sizes, drawn - overlaps)
    chances = np.where(overlaps * total > sizes * drawn, chances - _log_ways(total, drawn), 0)
    best = np.lexsort((pathways.names, chances))[0]
    if overlaps[best] < 2 or chances[best] > np.log(NAMING_P_VALUE / len(sizes)):
        return None, 0
    return pathways.names[best], int(overlaps[best])


def _log_ways(among: np.ndarray | int, chosen: np.ndarray | int) -> np.ndarray:
    return -np.log1p(among) - special.betaln(among - chosen + 1, chosen + 1)


def _result(
    network: Network,
    parts: list[tuple[pd.DataFrame, pd.DataFrame]],
    sets: dict[str, int],
    record: Record,
    changes: pd.Series | None = None,
) -> Modules:
    # Pandas lets an empty part change the types of the columns.
    filled = [part for part in parts if len(part[1])] or parts[:1]
    table, summary = (pd.concat(each, ignore_index=True) for each in zip(*filled, strict=True))
    return Modules(
        table=table, summary=summary, sets=sets, network=network, record=record, changes=changes
    )
