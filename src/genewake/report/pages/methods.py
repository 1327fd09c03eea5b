"""Methods paragraphs that state the settings of a result, with the works that they cite."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from genewake.core.convergence import Convergence
from genewake.core.diagnosis import Diagnosis
from genewake.core.evaluation import NO_KERNEL, Evaluation
from genewake.core.posterior import Posterior, links_modules
from genewake.core.ranking import Ranking
from genewake.core.record import counted
from genewake.inference import models, priors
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
_SYMBOLS = {"delta": "δ", "tau": "τ"}
_MODELS: dict[type, str] = {
    models.Decomposable: "Graphs were limited to decomposable ones, and scored by their marginal "
    "likelihood under a hyper-inverse Wishart prior (Jones et al. 2005)",
    models.General: "Graphs of any shape were scored by a marginal pseudo-likelihood, "
    "with a conjugate ridge prior on each gene's regression",
    models.Ridge: "Each pair was scored by its standardized coefficient in a ridge regression on "
    "all genes, against a Student's t background (after Schäfer and Strimmer 2005)",
}
_PRIORS: dict[type, str] = {
    priors.Adaptive: "a law of degrees that mixes a Poisson law and a power law",
    priors.Random: "the Erdős–Rényi random graph",
    priors.Static: "the static scale-free model (Lee et al. 2005)",
    priors.PoissonGrowth: "the Poisson growth model (Sheridan et al. 2008)",
    priors.ProteomeGrowth: "the proteome growth model (Solé et al. 2002)",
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


def posterior_methods(posterior: Posterior) -> Methods:
    """Describe the data, the model, the prior and the chains."""
    kind = (
        "by empirical Bayes"
        if links_modules(posterior)
        else "as a Bayesian Gaussian graphical model (after Sheridan et al. 2009)"
    )
    return cited(
        f"A network of {counted(len(posterior.genes), 'gene')} was inferred from "
        f"{counted(posterior.samples, 'sample')} with genewake {posterior.record.version}, {kind}.",
        *_preparation(posterior),
        *_model_and_prior(posterior),
        _sampling(posterior.convergence),
    )


def _preparation(posterior: Posterior) -> Iterator[str]:
    settings = posterior.record.settings
    if covariates := settings.get("covariates"):
        yield f"These covariates were regressed out: {covariates}."
    if regulators := settings.get("regulators"):
        yield f"Each edge had to have one of {counted(regulators, 'regulator')} at an end."
    if (freedom := settings["degrees_of_freedom"]) < posterior.samples - 1:
        yield (
            "Allowing for covariates, or for dependence between the samples, left "
            f"{counted(freedom, 'degree')} of freedom."
        )
    if settings["most_variable"] is not None:
        yield "Only the most variable genes were kept."
    if settings["rank_normal"]:
        yield "Each gene's values were replaced by the normal scores of their ranks."
    else:
        yield "Each gene was standardized."


def _model_and_prior(posterior: Posterior) -> Iterator[str]:
    model, prior = models.as_model(posterior.model), priors.as_prior(posterior.prior)
    scales = [
        f"{_SYMBOLS.get(name, name)} " + ("learned" if value is None else f"= {value:g}")
        for name, value in vars(model).items()
    ]
    yield f"{_MODELS[type(model)]}, with {in_words(scales)}."
    given = dataclasses.asdict(prior)
    fixed = [f"{name} = {value:g}" for name, value in given.items() if value is not None]
    parameters = [f"{in_words(fixed)} fixed"] if fixed else []
    if len(fixed) < len(given):
        parameters.append(f"its {'other ' if fixed else ''}parameters learned")
    yield f"The prior over graphs was {_PRIORS[type(prior)]}, with {' and '.join(parameters)}."
    if links_modules(posterior):
        yield "Unless given, spread, tail, contrast and beta were first fitted to the same data."
    if posterior.known_odds is not None:
        yield (
            f"The prior odds of known edges were multiplied by {posterior.known_odds:.3g}, a "
            "factor learned from the data."
        )
    if (odds := posterior.record.settings.get("positive_odds", 1)) > 1:
        yield (
            f"Pairs that correlate positively had {odds:g} times the prior odds of others, a "
            "factor learned from the data."
        )


def _sampling(chains: Convergence) -> str:
    if not chains.chains:
        return "The pairs' posterior probabilities were computed exactly."
    return (
        f"The posterior was sampled by {counted(chains.chains, 'Markov chain')} of "
        f"{counted(chains.steps, 'step')}, after a burn-in of {chains.burn_in:,}. "
        f"The largest split R-hat was {chains.r_hat:.2f}, and the typical standard error of an "
        f"edge's probability {chains.edge_error:.3f}"
        + ("." if chains.converged else ", so the sampler had not converged.")
    )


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
