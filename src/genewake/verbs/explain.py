"""Why the top candidates came first."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.errors import require_count
from genewake.core.ranking import Ranking
from genewake.verbs.prepare import with_kernel


def explain(ranking: Ranking, *, top: int = 20, contributors: int = 5) -> pd.DataFrame:
    """List the positives that add most to the raw score of each set's best candidates.

    A gene's raw score is the sum of K[gene, positive] · y[positive]. ``contribution`` is one such
    term, and ``share`` its part of all the terms above zero. With continuous labels, any gene
    with a label counts, the candidate too. A ranking on a posterior is explained on the network
    of its edge probabilities.

    Parameters
    ----------
    ranking : Ranking
    top : int
        The number of candidates of each set.
    contributors : int
        The most positives to list for each.

    Examples
    --------
    >>> import genewake as gw
    >>> ranking = gw.rank([("A", "B"), ("B", "C"), ("C", "D")], ["A", "D"], method="raw")
    >>> gw.explain(ranking, top=1).round(2)[["gene", "positive", "contribution", "share"]]
      gene positive  contribution  share
    0    B        A          0.24   0.71
    1    B        D          0.10   0.29
    """
    contributors = require_count("contributors", contributors)
    labels, best = ranking.labels, ranking.table(top=top)
    genes, sets = labels.genes.get_indexer(best["gene"]), labels.sets.get_indexer(best["set"])
    operator = with_kernel(ranking.network, ranking.kernel).null_model.operator
    visit = partial(_largest_terms, labels.values, genes, sets, contributors)
    tiles = operator.sweep(visit, np.unique(genes), description="Explaining the top genes")
    terms = pd.DataFrame(
        sorted((term for _, found in tiles for term in found), key=lambda term: term[0]),
        columns=["row", "positive", "contribution", "share"],
    ).astype({"row": int, "positive": int})
    terms["positive"] = labels.genes.take(terms["positive"])
    return best[["set", "gene"]].take(terms.pop("row")).reset_index(drop=True).join(terms)


def _largest_terms(
    values: sparse.csc_array,
    genes: np.ndarray,
    sets: np.ndarray,
    count: int,
    tile_genes: np.ndarray,
    tile: np.ndarray,
) -> list[tuple[int, int, float, float]]:
    found = []
    for lane, gene in enumerate(tile_genes):
        for row in np.flatnonzero(genes == gene).tolist():
            stored = slice(*values.indptr[sets[row] : sets[row] + 2])
            positives = values.indices[stored]
            terms = np.maximum(tile[positives, lane] * values.data[stored], 0)
            largest, total = np.argsort(-terms, kind="stable")[:count], terms.sum()
            found += [
                (row, positives[at], terms[at], terms[at] / total) for at in largest if terms[at]
            ]
    return found
