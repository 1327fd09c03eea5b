"""What the names along a table of expression say: which are genes, samples, or neither."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from genewake.io.tables import cells

_SAMPLE_HEADING = re.compile(
    r"(samples?|arrays?|patients?|subjects?|cells?|cellline|barcodes?|runs?|librar(y|ies)"
    r"|observations?|obs|individuals?|specimens?)(ids?|names?)?"
)
_GENE_NAME = (
    r"ENS[A-Z]*[GT]\d{6,}.*|FBgn\d+|WBGene\d+|AT[1-5CM]G\d{5}|Y[A-P][LR]\d{3}[WC].*|\d+\w*_at"
    r"|ILMN_\d+|(?i:gene[-_. ]?\d+)"
)
_SAMPLE_NAME = (
    r"GSM\d+|[SED]R[RXS]\d+.*|TCGA[-.].+|GTEX[-.].+|.*\.(?i:bam|cel)|(?i:sample.?\d+)"
    r"|(.*[-_.])?[ACGT]{12,}([-_.].*)?"
)


def _as_word(pattern: str) -> re.Pattern[str]:
    """Match within a longer name, as in ``treated_vs_control.padj``, but not within a word."""
    return re.compile(rf"(?i)(?<![a-z])({pattern.replace(' ', '[-_. ]?')})(?![a-z])")


# Whole headings, without their marks: a gene's place and size, and the figures of one sample.
_GENE_FACT = re.compile(
    r"(gene|transcript|tx|exon|chrom|eff|effective)?(chr|chrom|chromosome|seqnames?|strand|width"
    r"|description|tss|gc(content)?|(start|end|stop)(position|bp)?|len|length|version)"
    r"|taxid|[gp]weight|(row|grand)?(means?|median|sums?|total|average|variance|sd|stdev)"
    r"|stat(istic)?|dispersion|coverage|tpm|[fr]pkm|expectedcount|numreads|estcounts"
)
# A heading whose last word is one of these names or numbers things, on either side of a table.
_NAMING = r".*([-_. ](?i:id|name|number|index|code)|Name|Number|Index|Code|[a-z](ID|Id))s?"
_STATISTIC = _as_word(
    r"base mean[ab]?|(log(2|10)? )?fold change|log(2|10)? (fc|ratio)|lfc( se)?|ave expr|logcpm$"
    r"|(adj )?[pq] val(ue)?s?|p adj(ust(ed)?)?|adj p|fdr|conf (lo|hi)"
)
# These name samples too, and so are statistics only where they follow others.
_SHORT_STATISTIC = re.compile(r"[tBFPpz]|LR|FC|(?i:se|score|pct\.[12])")
# What sample sheets, Seurat and scanpy put beside the genes. Genes are not spelled like this.
_SAMPLE_FACT = (
    r"[Bb]atch|[Aa]ge|[Ss]ex|[Gg]ender|[Gg]roup|[Cc]ondition|[Tt]reatment|[Rr]eplicate|[Cc]lass"
    r"|[Ll]abel|[Tt]ime|[Dd]ose|[Cc]luster|[Pp]seudotime|leiden|louvain|seurat_clusters|orig.ident"
    r"|n(Count|Feature)_\w+|n(Gene|UMI)|n_(genes|counts)\w*|(total|pct)_counts\w*|percent[._]\w+"
    r"|\w+_snn_res.*|(S|G2M)[._][Ss]core|PC_?\d+"
    r"|(?i:(x_)?(umap|t[-_.]?sne|pca|phate|diffmap|harmony)[-_. ]?(\d+|[xy]))"
)
# What HTSeq and STAR count besides genes.
_TALLY = r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"
_MOST = 0.9
_UNIT = _as_word(
    r"[fr]pkm|tpm|cpm|normali[sz]ed|(read )?counts?|lfq intensity|ibaq|intensity|peptides"
)


def heads_samples(name: object) -> bool:
    """Whether a column's name says that it holds samples."""
    return bool(_SAMPLE_HEADING.fullmatch(cells.heading(name)))


def heads_gene_fact(name: str) -> bool:
    """Whether a column's name says that it holds the genes' places, sizes or the like."""
    return bool(_GENE_FACT.fullmatch(cells.heading(name)))


def describe_genes(names: Sequence[str]) -> np.ndarray:
    """Mark, among the names of samples, the identifiers, positions and statistics of genes.

    Examples
    --------
    >>> describe_genes(["Start", "A", "B", "Pvalb_1", "logFC", "t", "B"]).tolist()
    [True, False, False, False, True, True, True]
    """
    statistic = [bool(_STATISTIC.search(name)) for name in names]
    for at in range(1, len(names)):
        statistic[at] |= statistic[at - 1] and bool(_SHORT_STATISTIC.fullmatch(names[at]))
    facts = [cells.heads_genes(name) or heads_gene_fact(name) for name in names]
    return np.array(statistic, bool) | np.array(facts, bool) | _fitting(_NAMING, names)


def describe_samples(names: Sequence[str]) -> np.ndarray:
    """Mark, among the names of genes, the covariates, clusters and embeddings of samples.

    Where genes have capitals, plain words that stand with those at either end count too.

    Examples
    --------
    >>> describe_samples(["hospital", "tumor_size", "TP53", "Atm", "dpp"]).tolist()
    [True, True, False, False, False]
    """
    marked = _fitting(f"{_SAMPLE_FACT}|{_NAMING}", names)
    words = marked | _fitting(r"[a-z]{3,}|[a-z]+([_. ][a-z]+)+", names)
    if words.all() or not words.any() or _fitting("[A-Z0-9].*", names)[~words].mean() < _MOST:
        return marked
    # One word may be a fly's gene, and several joined are none.
    sure = marked | _fitting("[a-z]+([_. ][a-z]+)+", names)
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

    down = cells.heads_genes(corner) or mostly(_GENE_NAME, rows) or mostly(_SAMPLE_NAME, columns)
    across = heads_samples(corner) or mostly(_GENE_NAME, columns) or mostly(_SAMPLE_NAME, rows)
    return None if down == across else "rows" if down else "columns"
