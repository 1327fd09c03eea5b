"""Count each locus of an association study once.

Linkage makes every gene near a causal variant significant. Where those genes are of one family, as
the histones of the MHC are, they are also neighbors in any network, and would pass for a module.
"""

import dataclasses

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.candidates import given_genes, names_genes
from genewake.core.labels import MatchedLabels
from genewake.core.record import Note, counted

# The usual window of clumping, in base pairs.
LOCUS_REACH = 500_000
# The extended MHC, wide enough for both GRCh37 and GRCh38.
MHC = ("6", 25_000_000, 34_000_000)
# Of continuous labels, this share of the highest is clumped. Linkage raises weak signals too.
HIT_SHARE = 0.2


def one_gene_a_locus(labels: MatchedLabels) -> MatchedLabels:
    """Keep the label of each locus's most significant gene, and leave its other hits unlabeled.

    Hits are taken from the most significant down, and each claims those within `LOCUS_REACH`.
    Labels without positions come back as they are.
    """
    if labels.positions is None:
        return labels
    chromosomes, starts, ends = _extents(labels.positions)
    backgrounds, given = labels.backgrounds[labels.background_of], given_genes(labels)
    evidence = labels.values if labels.evidence is None else labels.evidence
    loci = 0
    for position, is_list in enumerate(names_genes(labels)):
        strength, labeled = evidence[:, [position]].toarray()[:, 0], backgrounds[position]
        hits = given[:, [position]].toarray()[:, 0]
        if not is_list:
            values = labels.column(position)
            hits = values > np.nanquantile(values, 1 - HIT_SHARE)
        hits = np.flatnonzero(hits & (chromosomes >= 0))
        hits = hits[np.argsort(-strength[hits], kind="stable")]
        while len(hits):
            lead, hits, loci = hits[0], hits[1:], loci + 1
            gaps = np.maximum(starts[hits] - ends[lead], starts[lead] - ends[hits])
            linked = (chromosomes[hits] == chromosomes[lead]) & (gaps <= LOCUS_REACH)
            labeled[hits[linked]], hits = False, hits[~linked]

    left_out = (labels.backgrounds[labels.background_of] & ~backgrounds).any(axis=0)
    message = (
        f"Counted each of {counted(loci, 'locus', 'loci')} once, by its most significant gene, and "
        f"the MHC as one. That set aside {counted(int(left_out.sum()), 'linked gene')}"
    )
    notes = (Note(message, tuple(labels.genes[left_out])),) if left_out.any() else ()
    values = sparse.csc_array(labels.values.multiply(backgrounds.T))
    values.eliminate_zeros()
    return dataclasses.replace(
        labels,
        values=values,
        backgrounds=backgrounds,
        background_of=np.arange(len(backgrounds)),
        notes=(*labels.notes, *notes),
        positions=None,
    )


def _extents(positions: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return chromosome codes, starts and ends. A gene of the MHC stretches over all of it."""
    starts, ends = (positions[side].to_numpy(float, copy=True) for side in ("start", "end"))
    chromosome, first, last = MHC
    on_it = positions["chromosome"].eq(chromosome).to_numpy(bool, na_value=False)
    inside = on_it & (ends >= first) & (starts <= last)
    starts[inside], ends[inside] = first, last
    return np.where(np.isnan(starts), -1, pd.factorize(positions["chromosome"])[0]), starts, ends
