"""The report of a diagnosis."""

from collections.abc import Iterator
from functools import partial

from genewake.core.diagnosis import Diagnosis
from genewake.core.verdict import says_nothing
from genewake.report.figures import bias
from genewake.report.page import Block, Chart, Page, Points, Section, Table, columns_of
from genewake.report.pages.ranking_methods import diagnosis_methods

_MEANINGS = {
    "mean": "How high a gene scores under random labels.",
    "variance": "How widely a gene's score swings under random labels.",
}
_LEAST_SETS_IN_A_CHART = 5


def diagnosis_page(diagnosis: Diagnosis) -> Page:
    """Lay out the advice, its evidence, and the bias gene by gene."""
    advice, _, grounds = diagnosis.recommendation.partition(". ")
    areas = diagnosis.table.filter(like="auroc").mean().dropna()
    facts = [
        (diagnosis.bias, "bias"),
        (f"{diagnosis.alignment:.0%}", "alignment (50% by chance)"),
        *((f"{area:.3f}", f"AUROC with {name.partition('_')[2]}") for name, area in areas.items()),
    ]
    if len(diagnosis.table) > 1:
        facts.append(
            (f"{diagnosis.table['aligned'].sum():,} of {len(diagnosis.table):,}", "sets aligned")
        )
    answer = [" ".join(diagnosis.verdict), grounds]
    if diagnosis.sets is not None and says_nothing(diagnosis.sets):
        advice, answer[1] = (
            "The network has nothing to say about these genes",
            diagnosis.recommendation,
        )
    return Page(
        "Diagnosis of bias",
        advice.removesuffix("."),
        list(filter(None, answer)),
        facts,
        [
            Section("The evidence", [Points(diagnosis.evidence), *_consequences(diagnosis)]),
            Section("The bias", list(_references(diagnosis))),
            Section("Set by set", list(_tables(diagnosis))),
        ],
        diagnosis.record,
        diagnosis_methods(diagnosis),
    )


def _consequences(diagnosis: Diagnosis) -> Iterator[Chart]:
    if not diagnosis.trends.empty:
        genes = "held-out positives" if diagnosis.proxy else "genes sought"
        caption = (
            f"The rank of the {genes}, along the bias. A score that slopes finds genes at one end "
            "more easily. Chance is 0.5; any bands are 95% intervals."
        )
        draw = partial(bias.rank_by_bias, diagnosis)
        yield Chart("rank_by_bias", "Which genes does each score find?", caption, draw)
    if len(diagnosis.table.dropna(subset=["alignment", "auroc_z"])) >= _LEAST_SETS_IN_A_CHART:
        caption = (
            "A point for each set. Above the line, z does better than raw. To the right, the bias "
            "favors the set's genes."
        )
        draw = partial(bias.gain_by_alignment, diagnosis)
        yield Chart("gain_by_alignment", "Which sets gain from normalizing?", caption, draw)


def _references(diagnosis: Diagnosis) -> Iterator[Block]:
    genes = bias.genes_of(diagnosis)
    if (backgrounds := diagnosis.references["background"].nunique()) > 1:
        yield f"The sets have {backgrounds:,} different backgrounds. These figures show the first."
    for reference, meaning in _MEANINGS.items():
        if not bias.varies(genes, reference):
            yield f"The {reference} reference is the same for every gene, so it favors none."
            continue
        for chart, title in (
            (bias.reference_by_label, "by label"),
            (bias.reference_by_degree, "against degree"),
        ):
            name = f"{reference}_{chart.__name__}"
            draw = partial(chart, diagnosis, reference=reference)
            yield Chart(name, f"The {reference} reference {title}", meaning, draw)


def _tables(diagnosis: Diagnosis) -> Iterator[Table]:
    columns = columns_of(
        diagnosis.table,
        set="Set",
        sought="Sought",
        bias="Bias",
        alignment="Alignment",
        fdr="FDR",
        auroc_raw="AUROC, raw",
        auroc_z="AUROC, z",
        auroc_default="AUROC, default",
        top_overlap="Top shared",
        method="Advice",
    )
    caption = (
        "Alignment is the chance that the bias favors a gene sought over another candidate. The "
        f"top is the best {diagnosis.record.settings['top']:,} candidates by each score."
    )
    yield Table("Alignment and advice", caption, columns)
    if len(diagnosis.thresholds) > 1:
        columns = columns_of(
            diagnosis.thresholds,
            min_weight="Least weight",
            edges="Edges",
            isolated="Isolated genes",
            mean_bias="Bias in the mean",
            variance_bias="Bias in the variance",
            alignment="Alignment",
        )
        caption = "Each bias is a coefficient of variation among the candidates."
        yield Table("Without the weak edges", caption, columns)
