"""The methods paragraph of an inferred network."""

from collections.abc import Iterator

from genewake.core.posterior import Posterior
from genewake.core.record import counted
from genewake.report.page import Methods
from genewake.report.pages.citations import cited


def posterior_methods(posterior: Posterior) -> Methods:
    """Describe the data, and give the model's own account of itself."""
    known = ""
    if posterior.known_odds is not None:
        known = (
            f"The prior odds of known edges were multiplied by {posterior.known_odds:.3g}, a "
            "factor learned from the data."
        )
    return cited(
        f"A network of {counted(len(posterior.genes), 'gene')} was inferred from "
        f"{counted(posterior.samples, 'sample')} with genewake {posterior.record.version}.",
        *_preparation(posterior),
        posterior.methods or f"The model was {posterior.model}, and the prior {posterior.prior}.",
        known,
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
