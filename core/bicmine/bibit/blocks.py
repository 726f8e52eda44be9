"""Operations on 512 bits at once, for use inside kernels.

LLVM turns a block into one AVX-512 register, two AVX2 registers or four NEON ones. The bitsets of
this search are short, and on short loops the compiler's own vectoriser spends more time choosing a
path than working. Loads and stores check no bounds: pad each array to whole blocks.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from bicmine.bitsets import Bits

Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 8
BLOCK_BITS = 64 * LANES
NONE, ONE, ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
ZERO = cast(int, np.int64(0))  # a plain 0 would have each step compiled again for that literal

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)


def step(*, allocates: bool = False) -> Callable[[Function], Function]:
    """Decorate a part of a kernel. It is cached with the kernel, and Python cannot call it.

    A step that makes no array counts no references, which would otherwise be most of its time.
    """
    compiler = numba.njit(
        error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=allocates
    )
    return cast(Callable[[Function], Function], compiler)


class _Block(types.Type):  # type: ignore[misc]
    pass


_BLOCK = _Block("block")
register_model(_Block)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _unary(signature: Any, emit: Callable[..., Any]) -> Any:
    def operation(typing: Any, value: Any) -> Any:
        return signature, lambda context, builder, _, values: emit(builder, *values)

    return intrinsic(operation)


def _binary(instruction: str) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    return intrinsic(lambda typing, left, right: (_BLOCK(_BLOCK, _BLOCK), emit))


def _call(builder: Any, name: str, returns: Any, value: Any) -> Any:
    kind = ir.FunctionType(returns, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])


def _splat(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), word, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values), align=1)


def _store(context: Any, builder: Any, signature: Any, values: Any) -> None:
    builder.store(values[2], _address(context, builder, signature, values), align=1)


# `at` counts items from the start of a contiguous array.
load = intrinsic(lambda typing, array, at: (_BLOCK(array, types.int64), _load))
store = intrinsic(lambda typing, array, at, block: (types.void(array, types.int64, block), _store))

both, differ, add = _binary("and_"), _binary("xor"), _binary("add")
shift_up, shift_down = _binary("shl"), _binary("lshr")
splat = _unary(_BLOCK(types.uint64), _splat)
lane_counts = _unary(_BLOCK(_BLOCK), lambda b, v: _call(b, "llvm.ctpop.v8i64", _VECTOR, v))
total = _unary(types.int64(_BLOCK), lambda b, v: _call(b, "llvm.vector.reduce.add.v8i64", _WORD, v))

# On one word.
popcount = _unary(types.int64(types.uint64), lambda b, word: b.ctpop(word))
lowest = _unary(types.int64(types.uint64), lambda b, word: b.cttz(word, ir.IntType(1)(0)))


@step()
def padded_words(bits: int) -> int:
    """The words in the whole blocks that hold so many bits."""
    return (bits + BLOCK_BITS - 1) // BLOCK_BITS * LANES


@step(allocates=True)
def aligned_words(count: int) -> Bits:
    """An array whose blocks do not straddle cache lines."""
    words = np.empty(count + LANES, np.uint64)
    skip = -(np.int64(words.ctypes.data) // 8) % LANES
    return words[skip : skip + count]
