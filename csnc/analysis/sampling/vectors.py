"""What the lanes need beyond the annealer's vectors: rotations, and thresholds from random bits."""

from math import log
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from csnc.analysis.sampling.engine import TIE
from csnc.solve.anneal.simd import BYTES, Typed, repeated

VECTOR = BYTES // 4  # Numbers of 32 bits.
INTS, FLOATS = ir.VectorType(ir.IntType(32), VECTOR), ir.VectorType(ir.FloatType(), VECTOR)
FRACTION_BITS = 23
ROOT_HALF = int(np.float32(0.5**0.5).view(np.int32))


def _ints(value: int) -> Any:
    return ir.Constant(INTS, [value] * VECTOR)


def _floats(value: float) -> Any:
    return ir.Constant(FLOATS, [float(np.float32(value))] * VECTOR)


def _rotated(typing: Any, vector: Any, places: Any) -> Typed:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits, left = values[0], repeated(builder, values[1], INTS)
        return builder.or_(builder.shl(bits, left), builder.lshr(bits, builder.sub(_ints(32), left)))

    return vector(vector, types.int32), generate


def _log_uniform(builder: Any, bits: Any) -> Any:
    """The logarithm of u = (the top 31 bits + 1/2) / 2^31, to the precision of a float.

    With u = 2^e m, and m within a factor of root 2 of 1, log m is 2 atanh((m - 1) / (m + 1)), whose series is short.
    """
    whole = builder.fadd(builder.sitofp(builder.lshr(bits, _ints(1)), FLOATS), _floats(0.5))
    pattern = builder.bitcast(whole, INTS)
    exponent = builder.ashr(builder.sub(pattern, _ints(ROOT_HALF)), _ints(FRACTION_BITS))
    m = builder.bitcast(builder.sub(pattern, builder.shl(exponent, _ints(FRACTION_BITS))), FLOATS)
    ratio = builder.fdiv(builder.fsub(m, _floats(1)), builder.fadd(m, _floats(1)))
    square, series = builder.fmul(ratio, ratio), _floats(2 / 7)
    for odd in (5, 3, 1):
        series = _multiply_add(builder, series, square, _floats(2 / odd))
    doublings = builder.sitofp(builder.sub(exponent, _ints(31)), FLOATS)
    return _multiply_add(builder, doublings, _floats(log(2)), builder.fmul(series, ratio))


def _multiply_add(builder: Any, left: Any, right: Any, added: Any) -> Any:
    return builder.fadd(builder.fmul(left, right, flags=["contract"]), added, flags=["contract"])


def _thresholds(typing: Any, bits: Any, scale: Any) -> Typed:
    """For each lane's random bits, the least gain that is accepted. `scale` is the temperature."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        plain = _log_uniform(builder, values[0])
        damped = _multiply_add(builder, plain, _floats(2), _floats(-2 * log(TIE)))
        least = builder.select(builder.fcmp_ordered(">", plain, damped), plain, damped)
        return builder.fptosi(builder.fmul(least, repeated(builder, values[1], FLOATS)), INTS)

    return bits(bits, types.float32), generate


rotated, thresholds = intrinsic(_rotated), intrinsic(_thresholds)
