"""Give two groups the same counting noise."""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from genewake.core.expression import Expression
from genewake.core.record import Note
from genewake.inference.preparation import scales
from genewake.inference.preparation.matrices import Matrix, divided, holding, stored, sums_by_gene

SAMPLES_JUDGED = 200
#: So many of the multiples above 1 must be this near to a whole number.
SHARE_WHOLE, TOLERANCE = 0.8, 0.05


def counts_behind(expression: Expression) -> Expression | None:
    """Return the counts, if the values are log(1 + count / size), in base e or 2.

    A sample's lowest amount above 0 is then one count, and its others are whole multiples of that.
    """
    values = expression.values
    if not 0 <= expression.stored.min() <= expression.stored.max() <= scales.LARGEST_LOGARITHM:
        return None
    judged = sparse.csr_array(values[:: values.shape[0] // SAMPLES_JUDGED + 1])
    if judged.nnz == np.prod(judged.shape):
        return None
    for base in (math.e, 2):
        multiples = _multiples(judged, base).data
        whole = np.abs(multiples - multiples.round())[multiples > 1 + TOLERANCE] < TOLERANCE
        if whole.size and whole.mean() > SHARE_WHOLE:
            counts = _multiples(values, base)
            note = Note("The values are log-normalized counts, so the counts were worked out again")
            return replace(expression, values=holding(counts, counts.data.round())).noting(note)
    return None


def _multiples(values: Matrix, base: float) -> sparse.csr_array:
    amounts = sparse.csr_array(values, copy=True)
    amounts.data = np.expm1(amounts.data * math.log(base))
    amounts.eliminate_zeros()
    lowest, filled = np.ones(amounts.shape[0]), np.diff(amounts.indptr) > 0
    lowest[filled] = np.minimum.reduceat(amounts.data, amounts.indptr[:-1][filled])
    return divided(amounts, lowest)


def equally_deep(parts: list[Expression], rng: np.random.Generator) -> list[Expression]:
    """Thin each gene's counts to the lower of its two means.

    Counting noise weakens a correlation, so a gene would seem to lose its edges wherever it has
    fewer reads. Thinned counts are what shallower sequencing would have given.
    """
    means = np.array([_means(part.values) for part in parts])
    shares = means.min(axis=0) / means.clip(1e-300)
    thinned = []
    for part, share in zip(parts, shares, strict=True):
        values, entries = part.values, stored(part.values)
        kept = share if isinstance(values, np.ndarray) else share[values.indices]
        whole = np.nan_to_num(entries).astype(np.int64)
        drawn = rng.binomial(whole, kept) + (entries - whole) * kept
        thinned.append(replace(part, values=holding(values, drawn)))
    return thinned


def _means(counts: Matrix) -> np.ndarray:
    seen = np.sum(~np.isnan(counts), axis=0) if isinstance(counts, np.ndarray) else counts.shape[0]
    return sums_by_gene(scales.present(counts)) / np.maximum(seen, 1)
