"""Likelihoods: how well a graph explains the expression.

Give one to :func:`genewake.infer` as ``model``, or its name, as in ``"decomposable(tau=4)"``.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from genewake.core.errors import require_between
from genewake.core.naming import given_or_named, to_name

__all__ = ["Decomposable", "General", "Ridge"]

#: Where τ is learned, and where it may be fixed.
TAU_BOUNDS = (0.01, 100.0)
TAU_LIMITS = (1e-3, 1e6)


class Model:
    """What the models share: a scale τ, which is learned where it is None."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    tau: float | None

    def __post_init__(self) -> None:
        if self.tau is not None:
            tau = require_between("tau", self.tau, *TAU_LIMITS, closed=True)
            object.__setattr__(self, "tau", tau)

    @property
    def name(self) -> str:
        """The text that stands for this model."""
        return to_name(self, MODELS)

    def _compiled(self, graph: Any, scatter: Any, tau: float) -> Any:
        """Return the object that the sampler uses. Only this loads Numba."""
        raise NotImplementedError


@dataclass(frozen=True)
class Decomposable(Model):
    """The exact marginal likelihood of a graph in which every long cycle has a chord.

    With n degrees of freedom, S = XᵀX and h(δ, Φ) = det(Φ/2)^((δ+a−1)/2) / Γ_a((δ+a−1)/2),
    a complete set A of a genes has m(A) = (2π)^(−na/2) h(δ, τI) / h(δ + n, τI + S_AA). The
    likelihood is the product of m over the cliques, divided by that over the separators (Jones et
    al. 2005).

    Parameters
    ----------
    delta : float
        The degrees of freedom of the hyper-inverse Wishart prior.
    tau : float, optional
        Its scale. If left out, it is learned, with log τ uniform from 0.01 to 100.

    Examples
    --------
    >>> Decomposable(tau=4).name
    'decomposable(tau=4)'
    """

    delta: float = 3.0
    tau: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "delta", require_between("delta", self.delta, 0, 1e6))

    def _compiled(self, graph: Any, scatter: Any, tau: float) -> Any:
        from genewake.inference._decomposable import DecomposableLikelihood

        return DecomposableLikelihood(graph, scatter, tau, self.delta)


@dataclass(frozen=True)
class General(Model):
    """A marginal pseudo-likelihood for any graph, cycles included.

    Each gene j is regressed on its d neighbors N, with coefficients from N(0, σ²/τ) and log σ
    uniform. Against no neighbors, that has the Bayes factor

        τ^(d/2) det(S_NN + τI)^(−1/2) (1 − S_jN (S_NN + τI)⁻¹ S_Nj / n)^(−n/2).

    The score is the square root of the product over the genes, because each edge enters two
    regressions. This is the score of Leppä-aho et al. (2017) with a ridge prior, so a gene can have
    more neighbors than there are samples. A step takes time in proportion to the squared degree.

    Parameters
    ----------
    tau : float, optional
        The ridge. If left out, it is learned, with log τ uniform from 0.01 to 100.

    Examples
    --------
    >>> General().name
    'general'
    """

    tau: float | None = None

    def _compiled(self, graph: Any, scatter: Any, tau: float) -> Any:
        from genewake.inference._general import GeneralLikelihood

        return GeneralLikelihood(graph, scatter, tau)


@dataclass(frozen=True)
class Ridge(Model):
    """For data that no sparse graph fits: each pair is judged given all other genes.

    With the genes' correlations R, the matrix H = R (R + λI)⁻¹ holds the coefficients of ridge
    regressions on all genes, and its inverse has the zeros of R⁻¹. Each pair has the correlation
    h = H_ij / √(H_ii H_jj). In the background, artanh h is `spread` times a Student's t with `tail`
    degrees of freedom. For an edge it is `contrast` times as wide, and has 2. Pairs count as
    independent, as in the empirical Bayes model of Schäfer and Strimmer (2005).

    Genes that share a hidden factor are all linked, and weak edges are lost in the background. The
    prior is ``random``, so the probabilities are exact, and no chain is run.

    Parameters
    ----------
    tau : float
        λ, in units of the number of genes over that of samples.
    spread, tail, contrast : float, optional
        If left out, they are fitted to all pairs by maximum likelihood.

    Examples
    --------
    >>> Ridge(tail=5).name
    'ridge(tail=5)'
    """

    tau: float = 1.0
    spread: float | None = None
    tail: float | None = None
    contrast: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "tau", require_between("tau", self.tau, *TAU_LIMITS, closed=True))
        for name in ("spread", "tail", "contrast"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, require_between(name, value, 1e-9, 1e6, closed=True))


MODELS: dict[str, type[Model]] = {"decomposable": Decomposable, "general": General, "ridge": Ridge}


def as_model(model: Model | str) -> Model:
    """Return the model that is given or named."""
    return given_or_named("model", model, MODELS)
