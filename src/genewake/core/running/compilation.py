"""The one decorator behind which all compiled code sits."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from llvmlite import binding as llvm
from numba import types
from numba.core.caching import FunctionCache
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys
from numba.core.typing.templates import infer_global

from genewake.core.running._parts import UnoptimizedLibrary, part_template
from genewake.core.running._plain import PlainCompiler
from genewake.core.running.garbage import rare_collections

Function = TypeVar("Function", bound=Callable[..., Any])

# No function is passed as a value, and a wrapper for that would only take time to compile.
_USUAL: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@overload
def compiled(function: Function, /) -> Function: ...
@overload
def compiled(**options: Any) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, *, allocates: bool = False, **options: Any) -> Any:
    """Compile a function with Numba, to run without the GIL, and cache it where that is possible.

    `options` go to :func:`numba.njit`. Division follows NumPy: it never raises. A function that
    makes arrays must say that it `allocates`, and is then much slower to compile.
    """
    if function is None:
        return functools.partial(compiled, allocates=allocates, **options)
    usual = _USUAL | {
        "_nrt": allocates,
        "pipeline_class": _Compiler if allocates else _LeanCompiler,
    }
    dispatcher = numba.njit(function, **(usual | options))
    # Each process compiles for itself where no folder is writable, or Numba's cache has changed.
    with contextlib.suppress(RuntimeError, AttributeError):
        dispatcher._cache = _PackageCache(function)
    return dispatcher


def compiled_part(function: Any = None, /, *, inline: bool = False, fastmath: Any = ()) -> Any:
    """Let compiled code call a function that allocates nothing, with arguments by position."""
    if function is None:
        return functools.partial(compiled_part, inline=inline, fastmath=fastmath)
    template = part_template(function, inline=inline, fastmath=frozenset(fastmath))
    infer_global(function, types.Function(template))
    return function


class _Compiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        with rare_collections():
            return super().compile_extra(function)


class _LeanCompiler(PlainCompiler, _Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _OptimizedOnce(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _OptimizedOnce(UnoptimizedLibrary):
    """Code that makes no arrays, and so needs no extra rounds to prune their reference counts."""

    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        # Our inner loops are short, or unrolled by hand. Copies of them take long to compile.
        options.loop_unrolling = options.loop_interleaving = options.slp_vectorization = False
        options.loop_vectorization = True
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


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

    def load_overload(self, signature: Any, target: Any) -> Any:
        # Numba would first import all that it can compile, which takes a quarter of a second.
        rtsys.initialize(target)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target)
        return None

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
