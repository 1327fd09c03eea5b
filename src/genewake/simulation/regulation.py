"""Expression in which some genes drive the others."""

import numpy as np
import pandas as pd

from genewake.core.errors import require_between, require_count
from genewake.core.record import Rng, seed_of
from genewake.core.running.memory import require_memory
from genewake.simulation.graphs import numbered

EFFECTS_BETWEEN = (0.4, 1.0)
SHARE_REPRESSING = 0.25


def regulated_expression(
    genes: int, *, regulators: int, samples: int, relayed: float = 0.2, rng: Rng = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw a regulatory network, and Gaussian expression down it.

    The first `regulators` genes form a cascade: each has an earlier one as its parent, 7 times in
    10. Every other gene has 1 to 3 regulators, which differ widely in their number of targets; or,
    with the probability `relayed`, it follows one earlier target alone. A gene is the sum of its
    parents, each times 0.4 to 1 and negative 1 time in 4, and of standard normal noise; it is then
    standardized.

    Returns
    -------
    expression : pandas.DataFrame
        Samples by genes.
    truth : pandas.DataFrame
        ``source``, ``target`` and ``sign`` of each edge, the relayed ones included.

    Examples
    --------
    >>> expression, truth = regulated_expression(200, regulators=15, samples=80)
    >>> expression.shape, list(truth)
    ((80, 200), ['source', 'target', 'sign'])
    """
    regulators = require_count("regulators", regulators, least=3)
    genes = require_count("genes", genes, least=regulators + 1)
    samples = require_count("samples", samples, least=2)
    relayed = require_between("relayed", relayed, 0, 1, closed=True)
    require_memory(16 * genes * samples, job="This expression", way_out="Ask for fewer samples.")
    generator = np.random.default_rng(seed_of(rng))
    reach = generator.lognormal(size=regulators)
    values, edges = generator.normal(size=(genes, samples)), []
    for gene in range(1, genes):
        if gene < regulators:
            parents = generator.integers(gene, size=int(generator.random() < 0.7))
        elif gene > regulators and generator.random() < relayed:
            parents = generator.integers(regulators, gene, size=1)
        else:
            count = generator.integers(1, 4)
            parents = generator.choice(regulators, count, replace=False, p=reach / reach.sum())
        signs = np.where(generator.random(len(parents)) < SHARE_REPRESSING, -1, 1)
        values[gene] += signs * generator.uniform(*EFFECTS_BETWEEN, len(parents)) @ values[parents]
        values[gene] /= values[gene].std()
        edges += [(parent, gene, sign) for parent, sign in zip(parents, signs, strict=True)]
    names, (sources, targets, signs) = numbered("G", genes), np.transpose(edges)
    expression = pd.DataFrame(values.T, numbered("S", samples).rename("sample"), names)
    return expression, pd.DataFrame(
        {"source": names[sources], "target": names[targets], "sign": signs}
    )
