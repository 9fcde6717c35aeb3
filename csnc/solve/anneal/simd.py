"""A 64-byte vector of integers for numba kernels, which LLVM maps to whatever SIMD the processor has.

numba's own loop vectoriser cannot keep a running sum for 64 lanes in registers, which is all the lanes
kernel does.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

BYTES = 64
Typed = tuple[Any, Callable[..., Any]]


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.llvm = ir.VectorType(ir.IntType(bits), 8 * BYTES // bits)
        super().__init__(f"Vector(int{bits})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), Vector(array_type.dtype.bitwidth).llvm.as_pointer())


def _load(typing: Any, array: Any, start: Any) -> Typed:
    """The vector that begins at element `start` of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return Vector(array.dtype.bitwidth)(array, types.uint64), generate


def _store(typing: Any, array: Any, start: Any, vector: Any) -> Typed:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.uint64, vector), generate


def _spread(typing: Any, word: Any, array: Any) -> Typed:
    """A 32-bit word repeated to fill a vector of the array's type. Words broadcast faster than bytes do."""
    vector = Vector(array.dtype.bitwidth)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = ir.Constant(Vector(32).llvm, None)
        first = builder.insert_element(zeros, values[0], ir.IntType(32)(0))
        return builder.bitcast(builder.shuffle_vector(first, first, zeros), vector.llvm)

    return vector(types.int32, array), generate


def _define(operation: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    def typed(typing: Any, left: Any, right: Any) -> Typed:
        return left(left, left), lambda context, builder, signature, values: emit(builder, *values)

    apply = intrinsic(typed)
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Vector) else None)


load, store, spread = map(intrinsic, (_load, _store, _spread))
_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.xor, ir.IRBuilder.xor)
# A comparison gives -1, all bits set, in each lane where it holds.
_define(operator.ge, lambda builder, a, b: builder.sext(builder.icmp_signed(">=", a, b), a.type))
