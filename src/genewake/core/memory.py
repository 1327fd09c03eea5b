"""Refuse, before the wait, a job that cannot fit in memory."""

import contextlib
from pathlib import Path

import psutil

from genewake.core.errors import InputError

# Containers and batch schedulers set their limit here, where psutil does not look.
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_bytes() -> int:
    """Return the memory that this process can still take."""
    available = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):
        limit = int(_CONTAINER_LIMIT.read_text())
        available = min(available, limit - psutil.Process().memory_info().rss)
    return int(available)


def require_memory(needed_bytes: float, *, job: str, way_out: str) -> None:
    """Raise an error that names `job` and `way_out`, unless `needed_bytes` are available."""
    if needed_bytes > 1e7 and needed_bytes > (available := available_bytes()):
        msg = (
            f"{job} needs about {needed_bytes / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available. {way_out}"
        )
        raise InputError(msg)
