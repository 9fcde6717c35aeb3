"""Sums of products of bytes, which most processors make several times faster than those of floats.

Each lane of a vector of 32-bit words holds four senders' levels, and one word of weights has their four couplings.
The sums are exact, so every processor gets the same.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from csnc.solve.anneal.simd import BYTES, Emit, Typed, repeated

QUADS = 4  # Words that are taken at once.
LARGEST_WEIGHT, LARGEST_LEVEL = 127, 32  # Levels are from 0. Eight products then fit in 16 bits.


def _vector(bits: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


def _picked(builder: Any, first: Any, second: Any, places: range) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_vector(32, len(places)), list(places)))


def _call(builder: Any, name: str, gives: Any, *values: Any) -> Any:
    kind = ir.FunctionType(gives, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.{name}"), values)


def _with_vnni(builder: Any, total: Any, pairs: list[tuple[Any, Any]]) -> Any:
    for levels, weights in pairs:
        total = _call(builder, "avx512.vpdpbusd.512", total.type, total, levels, weights)
    return total


def _with_avx2(builder: Any, total: Any, pairs: list[tuple[Any, Any]]) -> Any:
    shorts, halves = _vector(16, 16), []
    for half in range(8), range(8, 16):
        sums = ir.Constant(shorts, None)
        for pair in pairs:
            parts = (builder.bitcast(_picked(builder, each, each, half), _vector(8, 32)) for each in pair)
            sums = builder.add(sums, _call(builder, "avx2.pmadd.ub.sw", shorts, *parts))
        halves.append(_call(builder, "avx2.pmadd.wd", _vector(32, 8), sums, ir.Constant(shorts, [1] * 16)))
    return builder.add(total, _picked(builder, halves[0], halves[1], range(16)))


def _plainly(builder: Any, total: Any, pairs: list[tuple[Any, Any]]) -> Any:
    sums = ir.Constant(_vector(16, BYTES), None)
    for pair in pairs:
        parts = (builder.sext(builder.bitcast(each, _vector(8, BYTES)), sums.type) for each in pair)
        sums = builder.add(sums, builder.mul(*parts))
    for bits in 16, 32:  # Neighbours are added, twice over.
        wide = _vector(bits, sums.type.count // 2)
        even, odd = (_picked(builder, sums, sums, range(first, sums.type.count, 2)) for first in (0, 1))
        sums = builder.add(builder.sext(even, wide), builder.sext(odd, wide))
    return builder.add(total, sums)


def ways(features: str) -> list[Emit]:
    """Those that a processor with these features of LLVM's has, quickest first."""
    special = {"+avx512vnni": _with_vnni, "+avx2": _with_avx2}
    return [*(way for feature, way in special.items() if feature in features.split(",")), _plainly]


@intrinsic  # type: ignore[untyped-decorator]
def add_products(typing: Any, total: Any, levels: Any, weights: Any, start: Any) -> Typed:
    """`total`, plus each of a tuple of `levels` times a word of `weights`, from `start` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit = ways(context.codegen().magic_tuple()[2])[0]
        first = builder.gep(context.make_array(weights)(context, builder, values[2]).data, [values[3]])
        words = (builder.load(builder.gep(first, [ir.IntType(64)(quad)])) for quad in range(QUADS))
        spread = [repeated(builder, word, total.llvm) for word in words]
        return emit(builder, values[0], list(zip(cgutils.unpack_tuple(builder, values[1]), spread, strict=True)))

    return total(total, levels, weights, types.uint64), generate
