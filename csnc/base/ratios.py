"""Arrays of exact fractions: in int64 while they fit, and in Python's integers after that."""

from decimal import Decimal
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats, Ints, reduce_rows

LARGEST_EXACT = 2**53  # A float holds every whole number up to this.
SHORT = 10**15  # A decimal with no more digits is the shortest spelling of its nearest float.
GLANCE = 1000  # Floats. Measured numbers show in the first few that they are no short decimals.
MOST_BITS = 20_000  # About 6,000 digits. Longer fractions would make a slip such as 1.01 ** 10 ** 6 hang.


class TooLong(Exception):
    """The exact result has more digits than were allowed for."""


class Ratios(NamedTuple):
    """`top / bottom`, which need not be in lowest terms. `bottom` is positive, and one may serve for all."""

    top: Array
    bottom: Array

    @staticmethod
    def of_short_decimals(floats: Floats) -> "Ratios | None":
        """Each float's shortest decimal, if one power of ten makes them all whole numbers that floats hold."""
        if len(floats) > GLANCE and Ratios.of_short_decimals(floats[:GLANCE]) is None:
            return None
        top, size, digits = np.rint(floats), largest(floats), 0
        if size > LARGEST_EXACT:
            return None
        while (longer := top / 10.0**digits != floats).any():
            exponent = Decimal(repr(float(floats[longer.argmax()]))).as_tuple().exponent
            digits = max(digits + 1, -int(exponent))
            if digits > 15 or size * 10**digits >= SHORT:
                return None
            top = np.rint(floats * 10.0**digits)
        return Ratios(top.astype(np.int64), np.array([10**digits]))

    @staticmethod
    def of_decimals(floats: Floats) -> "Ratios":
        """Each float's shortest decimal, one at a time."""
        distinct, places = np.unique(floats, return_inverse=True)
        pairs = np.array([Decimal(repr(x)).as_integer_ratio() for x in distinct.tolist()], object).reshape(-1, 2)
        return Ratios(pairs[places, 0], pairs[places, 1])

    @property
    def is_long(self) -> bool:
        return self.top.dtype == object

    def long(self) -> "Ratios":
        return Ratios(self.top.astype(object, copy=False), self.bottom.astype(object, copy=False))

    def spread(self) -> "Ratios":
        """With a bottom for each top."""
        return Ratios(self.top, np.broadcast_to(self.bottom, self.top.shape))

    def reduced(self) -> "Ratios":
        """In lowest terms, and in int64 if floats hold them."""
        divisor = np.gcd(self.top, self.bottom)
        top, bottom = self.top // divisor, self.bottom // divisor
        size = max(largest(top), largest(bottom))
        if size.bit_length() > MOST_BITS:
            raise TooLong
        if size > LARGEST_EXACT:
            return Ratios(top, bottom).long()
        return Ratios(top.astype(np.int64), bottom.astype(np.int64))

    def inverse(self) -> "Ratios":
        return Ratios(np.where(self.top < 0, -self.bottom, self.bottom), np.abs(self.top))

    def floats(self) -> Floats:
        """Each correctly rounded, since one division of exact numbers is."""
        floats: Floats = (self.top / self.bottom).astype(np.float64, copy=False)
        return floats


def largest(numbers: Array) -> int:
    """A whole number that none of these passes in size."""
    return -int(-max(numbers.max(initial=0), -numbers.min(initial=0)) // 1)


def calculate(operator: str, a: Ratios, b: Ratios, *, allow_long: bool) -> Ratios:
    """`+ - * / // %`, or `**` with a whole exponent. No divisor may be 0."""
    if operator == "/":
        operator, b = "*", b.inverse()
    if operator == "**":
        return _power(a, (b.top // b.bottom).astype(np.int64), allow_long)
    if not _fits(operator, a, b):
        a, b = a.reduced(), b.reduced()
        if not _fits(operator, a, b):
            if not allow_long:
                raise TooLong
            a, b = a.long(), b.long()
    if operator == "*":
        return _tidied(Ratios(a.top * b.top, a.bottom * b.bottom))
    shared = _shared(a, b)
    left, right = a.top * (b.bottom // shared), b.top * (a.bottom // shared)
    if operator == "//":
        return _tidied(Ratios(left // right, np.ones(1, left.dtype)))
    top = {"+": np.add, "-": np.subtract, "%": np.mod}[operator](left, right)
    return _tidied(Ratios(top, a.bottom // shared * b.bottom))


def _shared(a: Ratios, b: Ratios) -> int:
    """A common factor of the bottoms, where finding one costs nothing."""
    return gcd(int(a.bottom[0]), int(b.bottom[0])) if len(a.bottom) == len(b.bottom) == 1 else 1


def _fits(operator: str, a: Ratios, b: Ratios) -> bool:
    """Whether int64 holds every step."""
    if a.is_long or b.is_long:
        return False
    top_a, bottom_a, top_b, bottom_b = map(largest, (*a, *b))
    if operator == "*":
        return max(top_a * top_b, bottom_a * bottom_b) < 2**63
    return max(top_a * bottom_b + top_b * bottom_a, bottom_a * bottom_b) // _shared(a, b) < 2**63


def _tidied(result: Ratios) -> Ratios:
    if result.is_long or max(map(largest, result)) > LARGEST_EXACT:
        return result.reduced()
    return result


def _power(base: Ratios, exponents: Ints, allow_long: bool) -> Ratios:
    if (falling := exponents < 0).any():
        base = Ratios(*(np.where(falling, turned, own) for turned, own in zip(base.inverse(), base, strict=True)))
    exponents = np.abs(exponents[:1] if (exponents == exponents[0]).all() else exponents)
    sizes = np.maximum(np.abs(base.top), base.bottom)
    lengths = [size.bit_length() for size in sizes] if base.is_long else np.log2(sizes)
    bits = (lengths * exponents.astype(np.float64)).max()
    if bits > MOST_BITS or (bits > 62 and not allow_long):
        raise TooLong
    if bits > 62 or base.is_long:
        base, exponents = base.long(), exponents.astype(object)
    return _tidied(Ratios(base.top**exponents, base.bottom**exponents))


def over_common_bottoms(ratios: Ratios, starts: Ints) -> Ratios:
    """The same numbers, as tops over one bottom for each ragged row. The tops of a row can be added."""
    lengths = np.diff(starts)
    if len(ratios.bottom) == 1:
        top, common = ratios.top, ratios.bottom.repeat(len(lengths))
    else:
        top, bottom = ratios.reduced()
        common = _common_multiples(bottom, starts)
        multipliers = common.repeat(lengths) // bottom
        if largest(top) * largest(multipliers) >= 2**63:
            top = top.astype(object)
        top = top * multipliers
    if top.dtype == object or reduce_rows(np.add, np.abs(top, dtype=np.float64), starts).max(initial=0) >= 2**62:
        return Ratios(top, common).long()
    return Ratios(top, common)


def _common_multiples(bottom: Array, starts: Ints) -> Array:
    common = reduce_rows(np.lcm, bottom, starts, 1)
    # In int64 a multiple may wrap, and is then no multiple.
    if bottom.dtype != object and (common > 0).all() and not (common.repeat(np.diff(starts)) % bottom).any():
        return common
    return reduce_rows(np.frompyfunc(_bounded_lcm, 2, 1), bottom.astype(object), starts, 1)


def _bounded_lcm(a: int, b: int) -> int:
    multiple = lcm(a, b)
    if multiple.bit_length() > MOST_BITS:
        raise TooLong
    return multiple
