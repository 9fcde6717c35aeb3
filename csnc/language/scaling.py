"""Finds the multiplier that turns decimals and simple fractions into whole numbers."""

from fractions import Fraction
from math import floor, lcm, log10

import numpy as np

from csnc.base.arrays import Floats

NOISE = 2e-15  # What a few floating-point operations add to a decimal, relative to its size.
LONG = 1e12  # A whole number this long may only be a fraction cut short.


def makes_whole(numbers: Floats, scale: float, noise: float = NOISE) -> bool:
    scaled = numbers * scale
    return bool((np.abs(scaled - np.rint(scaled)) <= noise * np.abs(scaled)).all())


def finest_decimal(largest: float) -> float:
    """The largest power of ten that is at most `largest`."""
    return 10.0 ** floor(log10(largest))


def whole_scale(numbers: Floats, largest: float) -> float | None:
    """A power of ten or a common denominator, up to `largest`, that makes all the numbers whole."""
    if largest >= 1 and makes_whole(numbers, 1, 0):
        return 1
    numbers, finest = np.unique(np.abs(numbers)), floor(log10(largest))
    powers = (10.0**digits for digits in range(min(0, finest), finest + 1))
    decimal = next((power for power in powers if makes_whole(numbers, power)), None)
    if decimal is not None and numbers.max(initial=0) * decimal < LONG:
        return decimal
    # So many digits may be thirds or sevenths, which no decimal holds.
    denominator = 1
    while denominator < (decimal or largest):
        scaled = numbers * denominator
        odd = numbers[np.abs(scaled - np.rint(scaled)) > NOISE * scaled]
        if not len(odd):
            return denominator if scaled[-1] < 1e14 else decimal
        if (wider := lcm(denominator, Fraction(odd[0]).limit_denominator(10**7).denominator)) == denominator:
            break
        denominator = wider
    return decimal
