"""Which pathways a list lies near."""

from concurrent.futures import Executor
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.results.findings.enrichment import Enrichment
from genewake.core.results.verdict import FDR
from genewake.core.running.tasks import run_tasks
from genewake.interpretation.lists import FEWEST_GENES, GeneList, GeneLists, Sums
from genewake.interpretation.proximity import ROWS_A_TASK, Proximity, proximity_of
from genewake.io.pathways.matching import Pathways
from genewake.propagation.operators import blocks
from genewake.ranking.prepared import PreparedNetwork
from genewake.stats.fdr import false_discovery_rates

# A gene drives a pathway if it counts this share of what the pathway's best gene does.
DRIVING = 0.5
# A pathway is no finding of its own if this share of its genes drive better findings.
SHARED = 0.5


def enrichment_of(
    prepared: PreparedNetwork,
    lists: GeneLists,
    pathways: Pathways,
    executor: Executor | None,
) -> Enrichment:
    """Test each list against each pathway."""
    tasks = [pathways.members[some] for some in blocks(len(pathways.names), ROWS_A_TASK)]
    test = partial(_test, proximity_of(prepared), lists.tested)
    outcomes = run_tasks(test, tasks, executor=executor, description="Testing pathways")
    tables, drivers = zip(
        *(
            _tables(prepared.network.genes, one, pathways, *zip(*parts, strict=True))
            for one, *parts in zip(lists.tested, *outcomes, strict=True)
        ),
        strict=True,
    )
    return Enrichment(
        table=pd.concat(tables, ignore_index=True),
        drivers=pd.concat(drivers, ignore_index=True),
        sets={one.name: len(one.genes) for one in lists.tested},
        network=prepared.network,
        changes=lists.labels.changes,
        record=lists.record(prepared, pathways.notes, pathways=len(pathways.names)),
    )


def _test(
    proximity: Proximity, lists: list[GeneList], members: sparse.csr_array
) -> list[tuple[Sums, np.ndarray, sparse.csr_array]]:
    """Return for each list the tests, the closeness expected, and that of each of its genes."""
    closeness, outcomes = proximity.closeness(members), []
    least = np.minimum(np.diff(members.indptr), FEWEST_GENES)
    for one in lists:
        # The test has no scale, so where no measured gene is near, it would judge faint traces.
        measured = closeness @ one.strata.labeled >= least
        sums = one.test(closeness if measured.all() else closeness * measured[:, None])
        outcomes.append((sums, closeness @ one.chances, sparse.csr_array(closeness[:, one.genes])))
    return outcomes


def _tables(
    genes: pd.Index,
    gene_list: GeneList,
    pathways: Pathways,
    sums: tuple[Sums, ...],
    expected: tuple[np.ndarray, ...],
    closeness: tuple[sparse.csr_array, ...],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one list's rows of the table, and of the drivers."""
    z_scores, p_values = map(np.concatenate, zip(*sums, strict=True))
    order = np.lexsort((pathways.names, -z_scores, p_values))
    names, members = pathways.names[order], pathways.members[order]
    near, shared = sparse.vstack(closeness, format="csr")[order], members[:, gene_list.genes]
    driving, own = _driving(near, shared), genes[gene_list.genes].to_numpy()
    listed, ends = own[driving.indices].tolist(), driving.indptr.tolist()
    # A weaker pathway cannot be named, and is not worth grouping.
    grouped = np.count_nonzero(p_values <= FDR)
    table = pd.DataFrame(
        {
            "set": gene_list.name,
            "pathway": names,
            "size": np.diff(members.indptr),
            "overlap": np.diff(shared.indptr),
            "score": z_scores[order],
            "p_value": p_values[order],
            "fdr": false_discovery_rates(p_values)[order],
            "genes": [", ".join(listed[start:end]) for start, end in pairwise(ends)],
            "near": near.sum(axis=1),
            "expected": np.concatenate(expected)[order],
            "group": [*names[_leaders(driving[:grouped])], *names[grouped:]],
        }
    )
    entries = driving[:grouped].tocoo()
    drivers = pd.DataFrame(
        {
            "set": gene_list.name,
            "pathway": names[entries.row],
            "gene": own[entries.col],
            "closeness": np.minimum(entries.data, 1),
            "member": entries.data > 1,
        }
    )
    return table, drivers


def _driving(near: sparse.csr_array, shared: sparse.csr_array) -> sparse.csr_array:
    """Keep each row's driving genes, stored best first, with 1 added for a member."""
    entries = (near + shared).tocoo()
    least = DRIVING * near.max(axis=1).toarray().ravel()
    kept = entries.data >= least[entries.row]
    rows, columns, data = entries.row[kept], entries.col[kept], entries.data[kept]
    order = np.lexsort((columns, -data, rows))
    starts = np.searchsorted(rows[order], np.arange(near.shape[0] + 1))
    return sparse.csr_array((data[order], columns[order], starts), shape=near.shape)


def _leaders(driving: sparse.csr_array) -> np.ndarray:
    """Return the row that leads each row's group. Rows are best first."""
    leaders: list[int] = []
    leader_of, drives = np.arange(driving.shape[0]), np.zeros(driving.shape, bool)
    taken = np.zeros(driving.shape[1], bool)
    for row, (start, end) in enumerate(pairwise(driving.indptr)):
        genes = driving.indices[start:end]
        if np.count_nonzero(taken[genes]) >= max(SHARED * len(genes), 1):
            leader_of[row] = leaders[drives[: len(leaders), genes].sum(axis=1).argmax()]
        else:
            drives[len(leaders), genes] = taken[genes] = True
            leaders.append(row)
    return leader_of
