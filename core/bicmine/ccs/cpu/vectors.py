"""A float32 vector type for kernels, with arithmetic, loads and stores.

numba's own loops will not keep a dozen sums in registers, and the search's speed depends on that.
These are LLVM's portable vectors: the same code compiles for AVX-512, AVX2, SSE or NEON. A scalar
operand is repeated in every lane, and `a > b` gives an integer with one bit a lane.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

_FEATURES = numba.config.CPU_FEATURES
LANES = (
    16 if "+avx512f" in (codegen.get_host_cpu_features() if _FEATURES is None else _FEATURES) else 8
)
"""Genes in one register."""
TILE = 4 * LANES
"""Genes in a tile: four registers, whose sums do not wait for each other."""
BLOCK = 2 * LANES
"""Genes in a block of candidates. There are often few, so a block is narrower than a tile."""
ONE = np.uint64(1)
ZERO = cast(int, np.int64(0))
"""To pass to a kernel: numba would compile it once more for a literal 0."""


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    room = np.zeros(size + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size].reshape(shape)


def in_tiles(rows: NDArray[np.floating[Any]], width: int) -> NDArray[np.float32]:
    """Lay out genes × samples as [gene // width, sample, gene % width], padded with zeros."""
    whole, rest = divmod(len(rows), width)
    tiles = aligned_zeros(whole + (rest > 0), rows.shape[1], width)
    tiles[:whole] = rows[: whole * width].reshape(whole, width, rows.shape[1]).transpose(0, 2, 1)
    tiles[whole:, :, :rest] = rows[whole * width :].T
    return tiles


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        self.llvm = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"Vector({width})")


register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(prefer_literal=True)(typer)  # type: ignore[no-any-return]


def _spread(context: Any, builder: Any, value: Any, given: Any, vector: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    scalar = context.cast(builder, value, given, types.float32)
    first = builder.insert_element(vector.llvm(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.width)(None))


def _address(context: Any, builder: Any, array: Any, args: Any, vector: Vector) -> Any:
    data = context.make_array(array)(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.llvm.as_pointer())


def _llvm_call(builder: Any, name: str, value: Any) -> Any:
    kind = ir.FunctionType(value.type, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])


@_instruction
def repeat(typing: Any, value: Any, width: Any) -> Any:
    """A vector with the value in every lane."""
    vector = Vector(width.literal_value)
    return vector(value, width), lambda context, builder, _, args: _spread(
        context, builder, args[0], value, vector
    )


@_instruction
def load(typing: Any, array: Any, start: Any, width: Any) -> Any:
    """`array.flat[start : start + width]` of a C-ordered float32 array, unchecked."""
    vector = Vector(width.literal_value)
    return vector(array, types.intp, width), lambda context, builder, _, args: builder.load(
        _address(context, builder, array, args, vector), align=4
    )


@_instruction
def store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args, vector), align=4)

    return types.void(array, types.intp, vector), generate


@_instruction
def store_columns(typing: Any, array: Any, starts: Any, rows: Any, genes: Any, column: Any) -> Any:
    """Turn a square of `rows` in registers: `rows[genes[:LANES], column + c]` is stored as one
    vector at `array.flat[starts[column + c]]`, for each c below LANES.
    """
    vector, index = Vector(LANES), ir.IntType(64)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        def entry(kind: Any, table: Any, place: Any) -> Any:
            data = context.make_array(kind)(context, builder, table).data
            return context.cast(
                builder, builder.load(builder.gep(data, [place])), kind.dtype, types.intp
            )

        width = builder.extract_value(context.make_array(rows)(context, builder, args[2]).shape, 1)
        square = []
        for lane in range(LANES):
            start = builder.add(builder.mul(entry(genes, args[3], index(lane)), width), args[4])
            square.append(
                builder.load(_address(context, builder, rows, (args[2], start), vector), align=4)
            )
        for c, turned in enumerate(_transpose(builder, square)):
            start = entry(starts, args[1], builder.add(args[4], index(c)))
            builder.store(
                turned, _address(context, builder, array, (args[0], start), vector), align=4
            )

    return types.void(array, starts, rows, genes, types.intp), generate


def _transpose(builder: Any, square: list[Any]) -> list[Any]:
    """Swap the off-diagonal quarters of the square, then of each quarter, and so on."""
    picks = ir.VectorType(ir.IntType(32), LANES)
    for step in (LANES >> level for level in range(1, LANES.bit_length())):
        upper = picks([LANES + c - step if c & step else c for c in range(LANES)])
        lower = picks([LANES + c if c & step else c + step for c in range(LANES)])
        square = [
            builder.shuffle_vector(
                square[r & ~step], square[r | step], lower if r & step else upper
            )
            for r in range(LANES)
        ]
    return square


@_instruction
def where_positive(typing: Any, test: Any, value: Any) -> Any:
    """`value` in the lanes where `test` is above 0, and 0 in the others."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        zero, kept = test.llvm(None), _spread(context, builder, args[1], value, test)
        return builder.select(builder.fcmp_ordered(">", args[0], zero), kept, zero)

    return test(test, value), generate


@_instruction
def count_bits(typing: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@_instruction
def lowest_bit(typing: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.cttz(
        args[0], cgutils.true_bit
    )


@_instruction
def first_bits(typing: Any, count: Any) -> Any:
    """A word with the lowest `count` bits set, for a count from 0 to 64."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        bits = builder.sub(builder.shl(wide(1), builder.zext(args[0], wide)), wide(1))
        return builder.trunc(bits, ir.IntType(64))

    return types.uint64(types.int64), generate


def _define(function: Callable[..., Any], emit: Callable[..., Any], result: Any = None) -> None:
    """Let `function` take vectors. A second operand may be a scalar."""

    def unary(a: Any) -> Any:
        return a if isinstance(a, Vector) else None

    def binary(a: Any, b: Any) -> Any:
        return result or a if isinstance(a, Vector) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = zip(args, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *o, signature.args[0]) for o in operands))

    is_unary = emit.__code__.co_argcount == 2
    type_callable(function)(lambda _: unary if is_unary else binary)
    for others in [()] if is_unary else [(Vector,), (types.Number,)]:
        lower_builtin(function, Vector, *others)(lower)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


# "contract" lets a product and a sum become one fused instruction, and allows nothing else.
for _function in (operator.add, operator.iadd):
    _define(_function, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.neg, lambda builder, a: builder.fneg(a))
_define(operator.gt, _greater, types.uint64)
_define(abs, lambda builder, a: _llvm_call(builder, f"llvm.fabs.v{a.type.count}f32", a))
_define(math.sqrt, lambda builder, a: _llvm_call(builder, f"llvm.sqrt.v{a.type.count}f32", a))
