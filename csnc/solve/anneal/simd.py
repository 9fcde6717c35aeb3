"""A 64-byte vector for numba kernels, which LLVM maps to whatever SIMD the processor has.

numba's own loop vectoriser cannot keep a running sum for each lane in registers, which is all that these kernels do.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from csnc.base.arrays import Array, aligned_bytes

BYTES = 64
Typed = tuple[Any, Callable[..., Any]]
Emit = Callable[..., Any]


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.is_real, bits = isinstance(element, types.Float), element.bitwidth
        real = ir.FloatType() if bits == 32 else ir.DoubleType()
        self.llvm = ir.VectorType(real if self.is_real else ir.IntType(bits), 8 * BYTES // bits)
        super().__init__(f"Vector({'float' if self.is_real else 'int'}{bits})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def aligned(vectors: int, dtype: Any) -> Array:
    """Room for so many vectors, each of which is one cache line."""
    room: Array = aligned_bytes(vectors * BYTES).view(dtype)
    return room


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), Vector(array_type.dtype).llvm.as_pointer())


def _load(typing: Any, array: Any, start: Any) -> Typed:
    """The vector that begins at element `start` of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return Vector(array.dtype)(array, types.uint64), generate


def _store(typing: Any, array: Any, start: Any, vector: Any) -> Typed:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.uint64, vector), generate


def _prefetch(typing: Any, array: Any, start: Any) -> Typed:
    """Begins to bring a vector into the cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, word = builder.bitcast(_address(context, builder, array, *values), cgutils.voidptr_t), ir.IntType(32)
        fetch = builder.module.declare_intrinsic(
            "llvm.prefetch", [address.type], ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        )
        builder.call(fetch, [address, word(0), word(3), word(1)])  # To read, to keep close, and as data.

    return types.void(array, types.uint64), generate


def repeated(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), kind.count), None))


def _spread(typing: Any, word: Any, array: Any) -> Typed:
    """A number in every lane of a vector of the array's type. Integers come as 32-bit words, which are fastest."""
    vector = Vector(array.dtype)
    element = array.dtype if vector.is_real else types.int32

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(repeated(builder, values[0], Vector(element).llvm), vector.llvm)

    return vector(element, array), generate


def _where_greater(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Typed:
    """For real vectors: in each lane, `then if left > right else otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return left(left, left, left, left), generate


def _positives(typing: Any, vector: Any) -> Typed:
    """A bit for each lane, which is set if the lane is above zero."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        compare = builder.fcmp_ordered if vector.is_real else builder.icmp_signed
        flags = compare(">", values[0], ir.Constant(vector.llvm, None))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.llvm.count)), ir.IntType(64))

    return types.uint64(vector), generate


def _converted(typing: Any, vector: Any) -> Typed:
    """32-bit integers as reals, or the other way, toward zero."""
    other = Vector(types.int32 if vector.is_real else types.float32)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return (builder.fptosi if vector.is_real else builder.sitofp)(values[0], other.llvm)

    return other(vector), generate


def _shifted(typing: Any, vector: Any, places: Any) -> Typed:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.shl(values[0], repeated(builder, values[1], vector.llvm))

    return vector(vector, types.int32), generate


def _define(operation: Any, on_integers: Emit, on_reals: Emit | None = None) -> None:
    def typed(typing: Any, left: Any, right: Any) -> Typed:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if left.is_real and on_reals:  # A product and a sum may become one instruction.
                return on_reals(builder, *values, flags=("contract",))
            return on_integers(builder, *values)

        return left(left, left), generate

    apply = intrinsic(typed)
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Vector) else None)


load, store, prefetch, spread = map(intrinsic, (_load, _store, _prefetch, _spread))
where_greater, positives, converted, shifted = map(intrinsic, (_where_greater, _positives, _converted, _shifted))
_define(operator.add, ir.IRBuilder.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.mul, ir.IRBuilder.fmul)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.xor, ir.IRBuilder.xor)
# A comparison of integers gives -1, all bits set, in each lane where it holds.
_define(operator.ge, lambda builder, a, b: builder.sext(builder.icmp_signed(">=", a, b), a.type))
