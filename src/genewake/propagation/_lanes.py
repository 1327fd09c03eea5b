"""Sixteen floats that compiled code treats as one number, and keeps in vector registers.

A *tile* is an array with `LANES` columns. ``load(tile, row)`` gives a row of it, on which ``+``,
``-`` and ``*`` work as usual. On a plain vector the same functions give single floats, so one loop
serves both. A *rough* tile has twice as many columns, in single precision. Numba's own vectorizer
cannot do this: it writes a running sum back to memory at every step, which takes about four times
as long (``benchmarks/lanes.py``).
"""

import operator
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from genewake.core.running.alignment import CACHE_LINE_FLOATS
from genewake.core.running.compilation import compiled_part
from genewake.propagation.operators import LANES, new_tile
from genewake.propagation.sparse_rows import SparseRows


def as_tile(columns: np.ndarray) -> np.ndarray:
    """Copy up to `LANES` columns into a tile."""
    tile = new_tile(len(columns))
    tile[:, : columns.shape[1]] = columns
    return tile


class _LanesType(types.Type):
    def __init__(self, number: Any) -> None:
        self.number, self.count = number, LANES * 64 // number.bitwidth
        super().__init__(f"genewake.Lanes({number})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        number = manager.lookup(lanes.number).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, lanes.count))


def _row_type(array: Any) -> Any:
    if array.layout != "C" or not isinstance(array.dtype, types.Float):
        msg = f"A tile is a C-ordered array of floats, not {array}"
        raise TypeError(msg)
    return _LanesType(array.dtype) if array.ndim == 2 else array.dtype


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, row = signature.args[:2]
    data = context.make_array(array)(context, builder, arguments[0]).data
    rows = builder.bitcast(data, context.get_value_type(_row_type(array)).as_pointer())
    return builder.gep(rows, [context.cast(builder, arguments[1], row, types.intp)])


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """Read one row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, arguments), align=8)

    return _row_type(array)(array, row), generate


@intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """Write one row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=8)

    return types.void(array, row, _row_type(array)), generate


@intrinsic
def prefetch(typing: Any, array: Any, row: Any) -> Any:
    """Start to bring one row of a tile into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integer, address = ir.IntType(32), ir.IntType(8).as_pointer()
        start = builder.bitcast(_row_pointer(context, builder, signature, arguments), address)
        kind = ir.FunctionType(ir.VoidType(), [address, integer, integer, integer])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address], kind)
        read, nearest_cache, data = integer(0), integer(3), integer(1)
        for line in range(0, 8 * LANES, 8 * CACHE_LINE_FLOATS):
            builder.call(hint, [builder.gep(start, [integer(line)]), read, nearest_cache, data])

    return types.void(array, row), generate


@intrinsic
def zero_row(typing: Any, array: Any) -> Any:
    """Return a row of zeros, as wide as those of `array`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return _row_type(array)(array), generate


def _spread(context: Any, builder: Any, lanes: _LanesType, value: Any, value_type: Any) -> Any:
    if value_type == lanes:
        return value
    number = context.cast(builder, value, value_type, lanes.number)
    first = builder.insert_element(context.get_constant_null(lanes), number, ir.IntType(32)(0))
    everywhere = ir.Constant(ir.VectorType(ir.IntType(32), lanes.count), None)
    return builder.shuffle_vector(first, first, everywhere)


def _define(operation: Any, instruction: Any) -> None:
    @type_callable(operation)
    def result_type(context: Any) -> Any:
        return lambda left, right: next(
            (side for side in (left, right) if isinstance(side, _LanesType)), None
        )

    @lower_builtin(operation, _LanesType, _LanesType)
    @lower_builtin(operation, _LanesType, types.Number)
    @lower_builtin(operation, types.Number, _LanesType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        spread = partial(_spread, context, builder, signature.return_type)
        return instruction(builder, *map(spread, arguments, signature.args))


def _one_where_at_least(builder: Any, left: Any, right: Any) -> Any:
    ones, zeros = ir.Constant(left.type, [1.0] * left.type.count), ir.Constant(left.type, None)
    return builder.select(builder.fcmp_ordered(">=", left, right), ones, zeros)


_define(operator.add, lambda builder, left, right: builder.fadd(left, right, flags=["contract"]))
_define(operator.sub, lambda builder, left, right: builder.fsub(left, right, flags=["contract"]))
_define(operator.mul, lambda builder, left, right: builder.fmul(left, right, flags=["contract"]))
_define(operator.ge, _one_where_at_least)


@compiled_part(inline=True)
def row_product(matrix: SparseRows, row: int, tile: np.ndarray) -> Any:
    """Multiply one row of a sparse matrix with a tile or a vector."""
    starts, indices, values = matrix
    total = zero_row(tile)
    entry, stop = np.uint64(starts[row]), np.uint64(starts[row + 1])
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    # Four terms are summed apart, so that each addition need not wait for the last.
    while entry + three < stop:
        part = values[entry] * load(tile, indices[entry])
        part = part + values[entry + one] * load(tile, indices[entry + one])
        part = part + values[entry + two] * load(tile, indices[entry + two])
        total = total + (part + values[entry + three] * load(tile, indices[entry + three]))
        entry += two + two
    while entry < stop:
        total = total + values[entry] * load(tile, indices[entry])
        entry += one
    return total
