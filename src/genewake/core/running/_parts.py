"""Functions that only compiled code calls, and that are compiled along with their caller.

Numba optimizes each function and makes machine code of it, and does so again within each of its
callers, up the whole chain. A *part* stops at LLVM's plain code, so that work is done once.
"""

import functools
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.cpu_options import FastMathOptions
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, Signature
from numba.extending import lower_builtin

from genewake.core.running._plain import PlainCompiler


class UnoptimizedLibrary(JITCodeLibrary):
    """A library that takes code in as it was written."""

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self._final_module.link_in(module)


class _PartLibrary(UnoptimizedLibrary):
    """One part's code, which only lists the libraries that it calls."""

    def finalize(self) -> None:
        self._finalized = True


@functools.cache
def part_template(
    function: Callable[..., Any], *, inline: bool, fastmath: frozenset[str], method: bool = False
) -> type[AbstractTemplate]:
    """Return what tells Numba how to call a function, or a method, that allocates nothing."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.fastmath = False, "numpy", FastMathOptions(set(fastmath))
    flags.forceinline = inline

    @functools.cache
    def compile_for(*kinds: types.Type) -> Any:
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _PartLibrary(target.codegen(), function.__qualname__)
        return PlainCompiler(typing, target, library, kinds, None, flags, {}).compile_extra(
            function
        )

    class Template(AbstractTemplate):
        # Not the function itself, which may be the method of one class and a part elsewhere.
        key = staticmethod(compile_for)

        def generic(self, arguments: tuple[types.Type, ...], keywords: dict[str, Any]) -> Any:
            if keywords:
                return None
            # A constant argument would otherwise get a version of its own.
            kinds = tuple(map(types.unliteral, arguments))
            part = compile_for(self.this, *kinds) if method else compile_for(*kinds)
            return Signature(part.signature.return_type, kinds, self.this if method else None)

    @lower_builtin(compile_for, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        part = compile_for(*signature.args)
        context.add_linking_libs([part.library, *part.library._linking_libraries])
        return context.call_internal(builder, part.fndesc, signature, arguments)

    return Template
