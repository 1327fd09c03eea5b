"""The one decorator behind which all compiled code sits."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# No function is passed as a value, and a wrapper for that would only take time to compile.
_USUAL: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@overload
def compiled(function: Function, /) -> Function: ...
@overload
def compiled(**options: Any) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, **options: Any) -> Any:
    """Compile a function with Numba, to run without the GIL, and cache it where that is possible.

    `options` go to :func:`numba.njit`. Division follows NumPy: it never raises.
    """
    if function is None:
        return functools.partial(compiled, **options)
    dispatcher = numba.njit(function, **(_USUAL | options))
    # Each process compiles for itself where no folder is writable, or Numba's cache has changed.
    with contextlib.suppress(RuntimeError, AttributeError):
        dispatcher._cache = _PackageCache(function)
    return dispatcher


def compiled_part(function: Any = None, /, **options: Any) -> Any:
    """Compile a function that allocates nothing, and that only compiled code may call.

    With no entry from Python and no counting of references, it compiles in half the time.
    """
    part = numba.njit(**_USUAL, no_cpython_wrapper=True, _nrt=False, **options)
    return part if function is None else part(function)


class _PackageCache(FunctionCache):
    """A cache that expires when any compiled source of the function's package changes.

    Numba's own looks at the function's file alone, and so misses an edit to a callee elsewhere.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        root = Path(__file__).parents[2]
        source = Path(inspect.getfile(function))
        inside = source.is_relative_to(root)
        package = root / source.relative_to(root).parts[0] if inside else source.parent
        # The version is compared before the index is read, which may name a class that is gone.
        self._cache_file._version += _compiled_sources_digest(package)
        self._file_pattern = self._cache_file._data_name_pattern

    def save_overload(self, signature: Any, result: Any) -> None:
        # Numba numbers its files, so two runs that compile different types could take the same one.
        kind = hashlib.sha256(repr((signature, result.codegen.magic_tuple())).encode()).hexdigest()
        self._cache_file._data_name_pattern = self._file_pattern.replace("{", kind[:12] + ".{")
        # A full disk costs the next run some time, and must not cost this run its result.
        with contextlib.suppress(OSError):
            super().save_overload(signature, result)


@functools.cache
def _compiled_sources_digest(package: Path) -> str:
    """Hash the private modules of a package, which is where compiled code lives."""
    sources = [Path(__file__), *sorted(package.rglob("_[!_]*.py"))]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
