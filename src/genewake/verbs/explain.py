"""Why the top candidates came first."""

import pandas as pd

from genewake.core.results.ranking import Ranking


def explain(ranking: Ranking, *, top: int = 20, contributors: int = 5) -> pd.DataFrame:
    """List the genes of yours that add most to the raw score of each set's best candidates.

    A gene's raw score is the sum of K[gene, j] · y[j] over your genes j, which stand in the column
    ``positive``. ``contribution`` is one such term, and ``share`` its part of all the terms above
    zero. If you gave each gene a value, any of them counts, the candidate too. A ranking on a
    posterior is explained on the network of its edge probabilities.

    Parameters
    ----------
    ranking : Ranking
    top : int
        The number of candidates of each set.
    contributors : int
        The most of your genes to list for each.

    Examples
    --------
    >>> import genewake as gw
    >>> ranking = gw.rank([("A", "B"), ("B", "C"), ("C", "D")], ["A", "D"], method="raw")
    >>> gw.explain(ranking, top=1).round(2)[["gene", "positive", "contribution", "share"]]
      gene positive  contribution  share
    0    B        A          0.24   0.71
    1    B        D          0.10   0.29
    """
    return ranking.contributions(top=top, contributors=contributors)
