"""A short way through Numba for plain loops, which make no arrays and hold no closures.

The time to compile goes with the number of passes, and with the length of the code that LLVM gets.
On this way a variable has one type throughout its function, which holds all that is assigned to it.
"""

import functools
import operator
from typing import Any

from numba import types
from numba.core import cgutils, typed_passes, untyped_passes
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.lowering import Lower
from numba.core.utils import OPERATORS_TO_BUILTINS

_OPERATORS = {*OPERATORS_TO_BUILTINS, operator.getitem, operator.setitem}


class PlainCompiler(CompilerBase):
    """Numba's compiler, with only the passes that plain loops need."""

    def define_pipelines(self) -> list[PassManager]:
        self.state.typingctx = _Typing(self.state.typingctx)
        manager = PassManager("plain")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            typed_passes.NopythonTypeInference,
            # This releases each value after its last use, which only counted references need.
            *([typed_passes.IRLegalization] if self.state.flags.nrt else []),
            _PlainLowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(step)
        manager.finalize()
        return [manager]


class _Typing:
    """Numba's rules for types, but an operator is looked up only once for the same operands."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if getattr(function, "typing_key", function) in _OPERATORS:
            return _signature(self._context, function, tuple(arguments))
        return self._context.resolve_function_type(function, arguments, keywords)


@functools.cache
def _signature(context: Any, function: Any, arguments: tuple[types.Type, ...]) -> Any:
    return context.resolve_function_type(function, arguments, {})


class _PlainLower(Lower):
    """Writes arithmetic without a second look at its types, and indexes without copies."""

    def lower_binop(self, kind: Any, expression: Any, operation: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        if operation is operator.pow or not all(
            isinstance(side, types.Number) for side in signature.args
        ):
            return super().lower_binop(kind, expression, operation)
        sides = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        value = self.context.get_function(operation, signature)(self.builder, sides)
        return self.context.cast(self.builder, value, signature.return_type, kind)

    def lower_getitem(
        self, kind: Any, expression: Any, array: Any, index: Any, signature: Any
    ) -> Any:
        if (entry := self._entry(array, index)) is None:
            return super().lower_getitem(kind, expression, array, index, signature)
        number = self.typeof(array.name).dtype
        value = self.context.unpack_value(self.builder, number, entry)
        return self.context.cast(self.builder, value, number, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        if (entry := self._entry(array, index)) is None:
            super().lower_setitem(array, index, value, signature)
            return
        number = self.typeof(array.name).dtype
        self.context.pack_value(self.builder, number, self._cast_var(value, number), entry)

    def alloca_lltype(self, name: str, kind: Any, datamodel: Any = None) -> Any:
        # Numba would also ask LLVM for the variable's size, which only a debugger needs.
        return cgutils.alloca_once(self.builder, kind, name=name)

    def _entry(self, array: Any, index: Any) -> Any:
        """Point to the entry of a C-ordered array that whole numbers pick, if they do."""
        array_type, index_type = self.typeof(array.name), self.typeof(index.name)
        several = isinstance(index_type, types.BaseTuple)
        kinds = list(index_type) if several else [index_type]
        if self.context.enable_boundscheck or not (
            isinstance(array_type, types.Array)
            and (array_type.layout, array_type.ndim, array_type.aligned) == ("C", len(kinds), True)
            and all(isinstance(kind, types.Integer) for kind in kinds)
        ):
            return None
        builder, header, places = self.builder, self.loadvar(array.name), self.loadvar(index.name)
        field, offset = self.context.data_model_manager[array_type].get_field_position, None
        for axis, kind in enumerate(kinds):
            place = builder.extract_value(places, axis) if several else places
            place = self.context.cast(builder, place, kind, types.intp)
            length = builder.extract_value(header, [field("shape"), axis])
            if kind.signed:
                from_end = builder.icmp_signed("<", place, place.type(0))
                place = builder.select(from_end, builder.add(place, length), place)
            offset = builder.add(builder.mul(offset, length), place) if axis else place
        return builder.gep(builder.extract_value(header, field("data")), [offset])


@register_pass(mutates_CFG=False, analysis_only=False)
class _PlainLowering(typed_passes.NativeLowering):
    _name = "genewake_lowering"
    lowering_class = _PlainLower
