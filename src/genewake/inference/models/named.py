"""The models by name."""

from genewake.core.naming import given_or_named
from genewake.inference.estimator import Estimator
from genewake.inference.models.automatic import Auto
from genewake.inference.models.graphical import Decomposable, General
from genewake.inference.models.ridge import Ridge

MODELS: dict[str, type[Estimator]] = {
    "auto": Auto,
    "decomposable": Decomposable,
    "general": General,
    "ridge": Ridge,
}


def as_model(model: Estimator | str) -> Estimator:
    """Return the model that is given or named."""
    return given_or_named("model", model, MODELS, Estimator)
