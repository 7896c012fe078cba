"""Operations on a row of scores, written as LLVM vector instructions.

LLVM vectorises a plain loop too, but on rows this short its set-up outweighs the work. Every
matrix here is C-ordered float64, and its width is a multiple of LANES.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

intrinsic: Any = numba_intrinsic  # Its type stub wants one argument more than callers give.

LANES = 4
MATRIX, INDEX, NUMBER = types.float64[:, ::1], types.intp, types.float64
VECTOR, WORD = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(32)


@intrinsic
def add_row(_: Any, out: Any, i: Any, a: Any, j: Any, b: Any, r: Any, value: Any) -> Any:
    """out[i] = a[j] + b[r] * value."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        values = VECTOR(None)
        for lane in range(LANES):
            values = builder.insert_element(values, args[6], WORD(lane))
        with _blocks(context, builder, args[0:2], args[2:4], args[4:6]) as (out, a, b):
            product = builder.fmul(builder.load(b, align=8), values)
            builder.store(builder.fadd(builder.load(a, align=8), product), out, align=8)

    return types.void(MATRIX, INDEX, MATRIX, INDEX, MATRIX, INDEX, NUMBER), generate


@intrinsic
def argmax(_: Any, a: Any, i: Any) -> Any:
    """The first k at which a[i, k] is greatest."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        def extreme(order: str, x: Any, y: Any) -> Any:
            return builder.select(builder.fcmp_ordered(order, x, y), x, y)

        def across(order: str, x: Any) -> Any:
            for bit in range(LANES.bit_length() - 1):
                swap = ir.VectorType(WORD, LANES)([k ^ 1 << bit for k in range(LANES)])
                x = extreme(order, x, builder.shuffle_vector(x, x, swap))
            return x

        # Each lane keeps its own greatest score, and where that first occurred.
        top, place, here = (
            cgutils.alloca_once_value(builder, VECTOR(start))
            for start in ([-inf] * LANES, [0.0] * LANES, list(map(float, range(LANES))))
        )
        with _blocks(context, builder, args[0:2]) as (a,):
            scores, best, k = builder.load(a, align=8), builder.load(top), builder.load(here)
            better = builder.fcmp_ordered(">", scores, best)
            builder.store(builder.select(better, k, builder.load(place)), place)
            builder.store(extreme(">", scores, best), top)
            builder.store(builder.fadd(k, VECTOR([float(LANES)] * LANES)), here)
        tied = builder.fcmp_ordered("==", builder.load(top), across(">", builder.load(top)))
        first = across("<", builder.select(tied, builder.load(place), VECTOR([inf] * LANES)))
        return builder.fptosi(builder.extract_element(first, WORD(0)), cgutils.intp_t)

    return INDEX(MATRIX, INDEX), generate


@intrinsic
def prefetch(_: Any, array: Any, i: Any) -> Any:
    """Start bringing item i of any C-ordered array, counted flat, into the processor's cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, WORD, WORD, WORD])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # The three flags say that it will be read, belongs in the nearest cache, and is data.
        builder.call(fetch, [address, WORD(0), WORD(3), WORD(1)])

    return types.void(array, INDEX), generate


@contextmanager
def _blocks(context: Any, builder: Any, *rows: tuple[Any, Any]) -> Iterator[list[Any]]:
    """Loop along rows of one width, each a matrix and an index: the addresses of their blocks."""
    arrays = [context.make_array(MATRIX)(context, builder, matrix) for matrix, _ in rows]
    width, size = builder.extract_value(arrays[0].shape, 1), cgutils.intp_t
    starts = [builder.gep(a.data, [builder.mul(i, width)]) for a, (_, i) in zip(arrays, rows)]
    with cgutils.for_range_slice(builder, size(0), width, size(LANES)) as (k, _):
        yield [builder.bitcast(builder.gep(start, [k]), VECTOR.as_pointer()) for start in starts]
