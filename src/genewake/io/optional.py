"""Libraries that only some formats need."""

import importlib
from typing import Any

from genewake.core.errors import InputError


def optional_library(name: str, job: str) -> Any:
    """Import a library, or say that `job` needs it."""
    try:
        return importlib.import_module(name)
    except ImportError:
        msg = f"{job} needs {name}. Install it with: pip install {name}"
        raise InputError(msg) from None
