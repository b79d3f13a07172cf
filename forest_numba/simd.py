"""Fixed-width vectors for kernels, as generic LLVM IR that compiles for any processor.

Vectors of one type support `+ - * / > ==` lane by lane. Offsets count elements from the start
of a one-dimensional contiguous array, and are checked when Numba's bounds checking is on.
"""

import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_CACHE_LINE = 64
_INDEX = ir.IntType(32)


def aligned_zeros(length: int, dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = length * np.dtype(dtype).itemsize
    buffer = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % _CACHE_LINE
    return buffer[start : start + size].view(dtype)


def aligned(array: np.ndarray) -> np.ndarray:
    """A copy of a flat array that starts on a cache line."""
    copy = aligned_zeros(len(array), array.dtype)
    copy[:] = array
    return copy


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _instruction(define: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(define)


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if context.enable_boundscheck:
        for index in (args[1], builder.add(args[1], args[1].type(vector.lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    pointer = builder.gep(array.data, [args[1]])
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(lanes))(lanes))


@_instruction
def load(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """`array[offset : offset + lanes]`, for a constant number of lanes."""
    vector = Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, vector)
        return builder.load(address, align=1, typ=context.get_value_type(vector))

    return vector(array, types.intp, lanes), emit


@_instruction
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """`array[offset : offset + lanes] = vector`, bit for bit."""
    assert array.dtype.bitwidth == vector.dtype.bitwidth

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    return types.void(array, types.intp, vector), emit


@_instruction
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring `array[offset]` into the cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # to read, to keep, as data

    return types.void(array, types.intp), emit


@_instruction
def splat(_: Any, value: Any, lanes: Any) -> Any:
    """A vector with `value` in each of a constant number of lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        one = builder.insert_element(ir.VectorType(args[0].type, 1)(None), args[0], _INDEX(0))
        return _shuffle(builder, one, [0] * lanes.literal_value)

    return Vector(value, lanes.literal_value)(value, lanes), emit


@_instruction
def tile(_: Any, vector: Any, times: Any) -> Any:
    """`np.tile(vector, times)`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], list(range(vector.lanes)) * times.literal_value)

    return Vector(vector.dtype, vector.lanes * times.literal_value)(vector, times), emit


@_instruction
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """Booleans or unsigned integers as a wider type."""
    result = Vector(dtype.instance_type, vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        widen = builder.uitofp if isinstance(result.dtype, types.Float) else builder.zext
        return widen(args[0], context.get_value_type(result))

    return result(vector, dtype), emit


@_instruction
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """`np.where(mask, chosen, other)`."""
    return chosen(mask, chosen, other), lambda _, builder, __, args: builder.select(*args)


@_instruction
def bits(_: Any, mask: Any) -> Any:
    """Up to 32 booleans as an integer, with the first lane in the lowest bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = list(range(mask.lanes))[:: 1 if sys.byteorder == "little" else -1]
        packed = builder.bitcast(_shuffle(builder, args[0], lanes), ir.IntType(mask.lanes))
        return builder.zext(packed, context.get_value_type(types.int64))

    return types.int64(mask), emit


@_instruction
def count_ones(_: Any, word: Any) -> Any:
    """`word.bit_count()`."""
    return word(word), lambda _, builder, __, args: builder.ctpop(*args)


@_instruction
def lowest_one(_: Any, word: Any) -> Any:
    """The place of the lowest set bit."""
    return word(word), lambda _, builder, __, args: builder.cttz(*args, cgutils.false_bit)


def _define(operation: Any, on_integers: Any, on_floats: Any, result: Any = None) -> None:
    @type_callable(operation)
    def _type(_: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            if isinstance(left, Vector) and left == right:
                return Vector(result or left.dtype, left.lanes)
            return None

        return typer

    @lower_builtin(operation, Vector, Vector)
    def _emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats = isinstance(signature.args[0].dtype, types.Float)
        return (on_floats if floats else on_integers)(builder, *args)


_define(operator.add, ir.IRBuilder.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.sub, ir.IRBuilder.fsub)
_define(
    operator.eq,
    lambda builder, left, right: builder.icmp_signed("==", left, right),
    lambda builder, left, right: builder.fcmp_ordered("==", left, right),
    types.boolean,
)
_define(operator.mul, ir.IRBuilder.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.sdiv, ir.IRBuilder.fdiv)
_define(
    operator.gt,
    lambda builder, left, right: builder.icmp_signed(">", left, right),
    lambda builder, left, right: builder.fcmp_ordered(">", left, right),
    types.boolean,
)
