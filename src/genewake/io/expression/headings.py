"""What the names along a table of expression say: which are genes, samples, or neither."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from genewake.io.tables import cells
from genewake.io.tables.headings import (
    SHORT_STATISTIC,
    STATISTIC,
    SUMMARY,
    as_word,
    heading,
    heads_gene_fact,
    heads_genes,
    heads_samples,
)

_GENE_NAME = (
    r"ENS[A-Z]*[GT]\d{6,}.*|FBgn\d+|WBGene\d+|AT[1-5CM]G\d{5}|Y[A-P][LR]\d{3}[WC].*|\d+\w*_at"
    r"|ILMN_\d+|(?i:gene[-_. ]?\d+)"
)
_SAMPLE_NAME = (
    r"GSM\d+|[SED]R[RXS]\d+.*|TCGA[-.].+|GTEX[-.].+|.*\.(?i:bam|cel)|(?i:sample.?\d+)"
    r"|(.*[-_.])?[ACGT]{12,}([-_.].*)?|ACH-\d{6}"
    r"|(?i:(.*[-_. ])?(control|ctrl|treat(ed|ment)?|untreated|tumou?r|normal|patient|case|mock"
    r"|vehicle|dmso|wt|ko|rep(licate)?)\d{0,3}([-_. ].*)?)"
)

# The figures of a whole row, or of the one sample that a table describes.
_FIGURE = (
    r"[gp]weight|(row|grand)?(means?|median|sums?|total|average|variance|sd|stdev)|dispersion"
    r"|coverage|tpm|[fr]pkm|expectedcount|numreads|estcounts"
)
# A heading whose last word is one of these names or numbers things, on either side of a table.
_NAMING = r".*([-_. ](?i:id|name|number|index|code)|Name|Number|Index|Code|[a-z](ID|Id))s?"
# What sample sheets, Seurat and scanpy put beside the genes. Genes are not spelled like this.
_SAMPLE_FACT = (
    r"[Bb]atch|[Aa]ge|[Ss]ex|[Gg]ender|[Gg]roup|[Cc]ondition|[Tt]reatment|[Rr]eplicate|[Cc]lass"
    r"|[Ll]abel|[Tt]ime|[Dd]ose|[Cc]luster|[Pp]seudotime|leiden|louvain|seurat_clusters|orig.ident"
    r"|n(Count|Feature)_\w+|n(Gene|UMI)|n_(genes|counts)\w*|(total|pct)_counts\w*|percent[._]\w+"
    r"|[Oo]utcome|[Ss]tatus|[Ee]vent|[Ss]tage|[Gg]rade|[Rr]esponse|[Dd]iagnosis|[Tt]arget|[Pp]urity"
    r"|(OS|PFS|PFI|DFS|DFI|DSS|RFS|[Ss]urvival)([._ ](?i:time|status|event|months|days))?"
    r"|\w+_snn_res.*|(S|G2M)[._][Ss]core|PC_?\d+"
    r"|(?i:(x_)?(umap|t[-_.]?sne|pca|phate|diffmap|harmony)[-_. ]?(\d+|[xy]))"
)
# What HTSeq and STAR count besides genes.
_TALLY = r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"
_MOST = 0.9
_UNIT = as_word(
    r"[fr]pkm|tpm|cpm|normali[sz]ed|(read )?counts?|lfq intensity|ibaq|intensity|peptides"
)


def describe_genes(names: Sequence[str]) -> np.ndarray:
    """Mark, among the names of samples, the identifiers, positions and statistics of genes.

    Examples
    --------
    >>> describe_genes(["Start", "A", "B", "Pvalb_1", "logFC", "t", "B"]).tolist()
    [True, False, False, False, True, True, True]
    """
    facts = [heads_genes(name) or heads_gene_fact(name) for name in names]
    figures = _fitting(_FIGURE, list(map(heading, names)))
    marked = np.array(facts, bool) | figures | _fitting(_NAMING, names)
    statistic = np.array([bool(STATISTIC.search(name)) for name in names], bool)
    summary = np.array([bool(SUMMARY.search(name)) for name in names], bool)
    # Beside replicates a mean is no sample, but a table may be all means.
    if 2 * summary.sum() < (~marked & ~statistic).sum():
        statistic |= summary
    for at in range(1, len(names)):
        statistic[at] |= statistic[at - 1] and bool(SHORT_STATISTIC.fullmatch(names[at]))
    return marked | statistic


def describe_samples(names: Sequence[str], *, plain_words: bool = True) -> np.ndarray:
    """Mark, among the names of genes, the covariates, clusters and embeddings of samples.

    Where genes have capitals, `plain_words` that stand with those at either end count too.

    Examples
    --------
    >>> describe_samples(["hospital", "tumor_size", "TP53", "Atm", "dpp"]).tolist()
    [True, True, False, False, False]
    """
    marked = _fitting(f"{_SAMPLE_FACT}|{_NAMING}", names)
    words = marked | _fitting(r"[a-z]{3,}|[a-z]+([_. ][a-z]+)+", names)
    if not (plain_words and words.any()) or words.all():
        return marked
    if _fitting("[A-Z0-9].*", names)[~words].mean() < _MOST:
        return marked
    # One word may be a fly's gene, but not among names that are all capitals.
    capitals = _fitting("[^a-z]+", names)[~words].mean() >= _MOST
    sure = words if capitals else marked | _fitting("[a-z]+([_. ][a-z]+)+", names)
    for run in (slice(words.argmin()), slice(len(words) - words[::-1].argmin(), None)):
        marked[run] |= sure[run].any()
    return marked


def are_tallies(names: Sequence[str]) -> np.ndarray:
    """Mark, among the names of genes, the counts of reads that have no gene."""
    return _fitting(_TALLY, names)


def unit_of(name: str) -> str:
    """Return the unit that a column's name holds, as ``liver_FPKM`` does, or nothing."""
    found = _UNIT.search(name)
    return found[1] if found else ""


def _fitting(pattern: str, names: Sequence[str]) -> np.ndarray:
    return cells.matches(pa.array(names, pa.string()), f"^(?:{pattern})$")


def place_of_genes(corner: object, rows: list[str], columns: list[str]) -> str | None:
    """Return "rows" or "columns", if the heading above the rows or the form of the names tells."""

    def mostly(pattern: str, names: list[str]) -> bool:
        return 2 * int(_fitting(pattern, names[:500]).sum()) > len(names[:500])

    down = heads_genes(corner) or mostly(_GENE_NAME, rows) or mostly(_SAMPLE_NAME, columns)
    across = heads_samples(corner) or mostly(_GENE_NAME, columns) or mostly(_SAMPLE_NAME, rows)
    return None if down == across else "rows" if down else "columns"
