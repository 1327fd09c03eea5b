"""Methods paragraphs that state the settings of a result, with the works that they cite."""

import dataclasses
from typing import Any

from genewake.core.diagnosis import Diagnosis
from genewake.core.evaluation import NO_KERNEL, Evaluation
from genewake.core.ranking import Ranking
from genewake.core.record import counted
from genewake.propagation import kernels
from genewake.report.page import Methods, in_words
from genewake.report.pages.citations import cited

_KERNELS: dict[type, str] = {
    kernels.RegularizedLaplacian: "the regularized Laplacian kernel (σ²L + aI)⁻¹, with "
    "σ² = {sigma2:g}, a = {add_diag:g} and the {laplacian} Laplacian L (Smola and Kondor 2003)",
    kernels.Heat: "the heat kernel exp(−σ²L/2), with σ² = {sigma2:g} and the {laplacian} "
    "Laplacian L (Smola and Kondor 2003)",
    kernels.PStep: "the p-step kernel (aI − L)^p, with a = {a:g}, p = {p:g} and the normalized "
    "Laplacian L (Smola and Kondor 2003)",
    kernels.InverseCosine: "the inverse cosine kernel cos(πL/4) of the normalized Laplacian L "
    "(Smola and Kondor 2003)",
    kernels.CommuteTime: "the commute-time kernel, the pseudo-inverse of the {laplacian} Laplacian",
    kernels.RandomWalk: "a random walk with a restart probability of {restart:g}",
}
_NULLS = {
    "uniform": "among the labeled genes",
    "degree": "among labeled genes of like degree (after Erten et al. 2011)",
    "strata": "within given strata of the labeled genes",
}


def ranking_methods(ranking: Ranking) -> Methods:
    """Describe the network, the labels, the kernel, the score and the null model."""
    settings, labels = ranking.record.settings, ranking.labels
    method, genes = settings["method"], counted(len(labels.genes), "gene")
    if "graphs" in settings:
        network = (
            f"each of {settings['graphs']:,} unweighted networks of {genes}, sampled from a "
            "posterior distribution"
        )
    else:
        weights = ranking.network.adjacency.data
        edges = "edge" if (weights == 1).all() else "weighted edge"
        network = f"a network of {genes} and {counted(len(weights) // 2, edges)}"
    source = "" if method == "z_held" else " (Picart-Armada et al. 2017)"
    null, permutations = "", settings["permutations"]
    if permutations or method.startswith("z"):
        times = f", {permutations:,} times" if permutations else ""
        null = (
            f"The null model permutes the labels {_NULLS[settings['null']]}{times} "
            "(Picart-Armada et al. 2020)."
        )
    return cited(
        f"Genes were ranked by network propagation with genewake {ranking.record.version}, on "
        f"{network}.",
        _labels(ranking),
        f"Labels were propagated by {_kernel(ranking.kernel)}.",
        f"The score was {method}{source}: {ranking.meaning}.",
        null,
        {
            "exact": "Its means and variances were computed exactly.",
            "estimate": "Its means were computed exactly, and its variances by random probes.",
        }.get(settings.get("variance", ""), ""),
        "A candidate's p-value counts the permutations of the other genes' labels that score at "
        "least as high, and was adjusted over each set's candidates by the Benjamini–Hochberg "
        "method."
        if ranking.p_values is not None
        else "",
        "Scores were averaged over the networks, an undefined score counting as 0."
        if "graphs" in settings
        else "",
        _choice(ranking),
    )


def diagnosis_methods(diagnosis: Diagnosis) -> Methods:
    """Describe the references, and how the advice follows from them."""
    settings = diagnosis.record.settings
    sought = (
        "The known positives stood in for the genes sought."
        if diagnosis.proxy
        else "The genes sought were given apart from the labels."
    )
    held_out = ", on held-out positives" if diagnosis.proxy else ""
    adjusted = ", with the Benjamini–Hochberg adjustment over sets"
    compared = (
        "The raw score and the z-score (Picart-Armada et al. 2017) were compared by the area under "
        f"the ROC curve (AUROC){held_out}."
    )
    return cited(
        f"The bias of network propagation was assessed with genewake {diagnosis.record.version} "
        f"(after Picart-Armada et al. 2020), for {counted(len(diagnosis.table), 'gene set')} and "
        f"{_named_kernel(settings['kernel'])}.",
        "For each gene, the mean reference b and the variance reference log₁₀ v give the mean and "
        "the variance of its raw score when the labels are permuted among the labeled genes.",
        "The bias was taken to lie in the mean if b varied among the candidates, and otherwise in "
        "the variance if v did.",
        sought,
        "Their alignment with the bias, the probability that it favors one of them over another "
        f"gene, was tested at a two-sided level of {settings['alpha']:g}"
        f"{adjusted if len(diagnosis.table) > 1 else ''}.",
        compared if diagnosis.table["auroc_z"].notna().any() else "",
    )


def evaluation_methods(evaluation: Evaluation) -> Methods:
    """Describe the protocol, the metrics and the tests."""
    settings, rankers = evaluation.record.settings, evaluation.performance
    propagated = rankers[rankers["kernel"] != NO_KERNEL]
    scores = list(propagated["method"].unique())
    described = [_named_kernel(name) for name in propagated["kernel"].unique() if name != "auto"]
    with_kernels = f", with {'; and '.join(described)}" if described else ""
    protocol = "against a given truth"
    if evaluation.cross_validated:
        protocol = (
            f"by {counted(settings['repeats'], 'repeat')} of {settings['folds']}-fold "
            "cross-validation, in which held-out positives were labeled as negatives"
        )
    sentences = [
        f"Network propagation was benchmarked with genewake {evaluation.record.version} (after "
        f"Picart-Armada et al. 2020) on {counted(evaluation.table['set'].nunique(), 'gene set')}, "
        f"{protocol}.",
        f"Genes were scored by {in_words(scores)} (Picart-Armada et al. 2017){with_kernels}.",
    ]
    if "auto" in scores:
        sentences.append(
            "The method auto chose its score, and its kernel unless one was given, from the input "
            "labels alone."
        )
    if settings["null"] != "uniform":
        sentences.append(f"Normalized scores permute the labels {_NULLS[settings['null']]}.")
    if "permutations" in settings:
        sentences.append(f"Monte Carlo scores used {settings['permutations']:,} permutations.")
    if len(propagated) < len(rankers):
        sentences.append("PageRank (damping 0.85) and a random order were the baselines.")
    sentences.append(
        "Rankings were measured by the areas under the ROC curve (AUROC) and the Davis–Goadrich "
        "interpolated precision–recall curve (AUPRC), the partial AUROC up to a false positive "
        f"rate of {settings['max_fpr']:g}, and the hits in the top {settings['top']:,}."
    )
    if evaluation.cross_validated:
        sentences.append("Folds were averaged within each set.")
    if not evaluation.comparisons.empty:
        sentences.append(
            "Rankers were compared by Wilcoxon signed-rank tests paired by set, with "
            "Hodges–Lehmann intervals and the Benjamini–Hochberg adjustment."
        )
    if not evaluation.marginal_means.empty:
        sentences.append("Marginal means come from a quasibinomial model with a logit link.")
    return cited(*sentences)


def _named_kernel(name: str) -> str:
    return _kernel(None if name == "matrix" else kernels.as_kernel(name))


def _kernel(kernel: Any) -> str:
    if type(kernel) not in _KERNELS:
        return "a kernel given as a matrix"
    laplacian = "normalized" if getattr(kernel, "normalized", True) else "unnormalized"
    return _KERNELS[type(kernel)].format(laplacian=laplacian, **dataclasses.asdict(kernel))


def _labels(ranking: Ranking) -> str:
    labels = ranking.labels
    sizes, many = labels.backgrounds.sum(axis=1), len(labels.sets) > 1
    background = " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))
    each = f"For each of {len(labels.sets):,} sets, the" if many else "The"
    if not labels.binary.all():
        return f"{each} input was a value for each of {background} labeled genes."
    positives = "its genes" if many else counted(labels.values.nnz, "gene")
    others = (
        "all other genes" if labels.backgrounds.all() else f"the rest of {background} labeled genes"
    )
    return f"{each} input had {positives} as positives, and {others} as negatives."


def _choice(ranking: Ranking) -> str:
    if ranking.choice is None or ranking.choice.evidence.empty:
        return ""
    evidence = ranking.choice.evidence
    chosen = "The score and kernel were" if evidence["kernel"].nunique() > 1 else "The score was"
    return (
        f"{chosen} chosen from {len(evidence)} options by how well they recovered held-out "
        "positives, a default being kept unless another option was clearly better."
    )
