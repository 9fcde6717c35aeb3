"""Arrays of numbers that stay exact under arithmetic, or else know how far out they may be."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt
from numbers import Integral
from typing import Any

import numpy as np

from csnc.base import ratios
from csnc.base.arrays import Array, Bools, Floats, Ints, reduce_rows, starts_of
from csnc.base.ratios import LARGEST_EXACT, SHORT, Ratios, TooLong, largest

STEP = 2.0**-51  # Twice the gap between floats, relative to their size: room for a rounding, and for that of its bound.
TINY = 5e-324
FEW = 2000  # So many long fractions take a few milliseconds, and so are always worked out.
SIMPLE = 1e9  # If top times bottom is less, a float is the nearest to a fraction by chance once in millions.
OPERATIONS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "**": np.power,
}


@dataclass(slots=True, eq=False)
class Numbers:
    """Each float is the nearest to its number, and usually the number is the float's shortest decimal, such as 0.1.

    Any other number, such as a third, is in `fractions`, where a bottom of 0 marks the usual kind.
    A number that had to be rounded, such as a square root, is within its `errors` of its float. The rest have 0.
    """

    floats: Floats
    fractions: Ratios | None = None
    errors: Floats | None = None

    @staticmethod
    def of(values: Sequence[Fraction]) -> "Numbers":
        tops, bottoms = np.array([value.as_integer_ratio() for value in values], object).reshape(-1, 2).T
        return Numbers.of_ratios(Ratios(tops, bottoms).reduced())

    @staticmethod
    def given(values: Array | Sequence[Any]) -> "Numbers":
        """Another library's numbers, whose whole numbers may be longer than floats hold."""
        numbers = Numbers(np.array(values, np.float64))
        large = np.flatnonzero(np.abs(numbers.floats) >= LARGEST_EXACT).tolist()
        rows = [row for row in large if isinstance(values[row], Integral)]
        return numbers.replacing(np.array(rows, np.int64), Numbers.of([Fraction(int(values[row])) for row in rows]))

    @staticmethod
    def of_ratios(exact: Ratios) -> "Numbers":
        floats = exact.floats()
        # A divisor of 10 ** 15 gives a decimal, which its float spells if it is short.
        if not exact.is_long and not (SHORT % exact.bottom).any():
            digits = next(digits for digits in range(16) if not (10**digits % exact.bottom).any())
            if not digits or largest(floats) * 10**digits < SHORT:
                return Numbers(floats)
        return Numbers(floats, exact.spread())

    @staticmethod
    def chain(blocks: Sequence["Numbers"]) -> "Numbers":
        whole = Numbers(np.concatenate([block.floats for block in blocks]))
        if any(block.fractions for block in blocks):
            parts = [block.fractions or np.zeros((2, len(block)), np.int64) for block in blocks]
            whole.fractions = Ratios(*map(np.concatenate, zip(*parts, strict=True)))
        if any(block.errors is not None for block in blocks):
            whole.errors = np.concatenate([np.zeros(len(b)) if b.errors is None else b.errors for b in blocks])
        return whole

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, rows: Array | slice) -> "Numbers":
        fractions = self.fractions and Ratios(self.fractions.top[rows], self.fractions.bottom[rows])
        return Numbers(self.floats[rows], fractions, None if self.errors is None else self.errors[rows])

    def __neg__(self) -> "Numbers":
        return Numbers(-self.floats, self.fractions and Ratios(-self.fractions.top, self.fractions.bottom), self.errors)

    def __abs__(self) -> "Numbers":
        fractions = self.fractions and Ratios(np.abs(self.fractions.top), self.fractions.bottom)
        return Numbers(np.abs(self.floats), fractions, self.errors)

    @property
    def is_plain(self) -> bool:
        """Whether the floats say all that there is to say."""
        return self.fractions is None and self.errors is None

    @property
    def rounded(self) -> Bools:
        return np.zeros(len(self), bool) if self.errors is None else self.errors != 0

    @property
    def is_rounded(self) -> bool:
        return self.errors is not None and bool(self.errors.any())

    @property
    def whole(self) -> Bools:
        whole: Bools = np.floor(self.floats) == self.floats
        if self.fractions:
            whole &= self.fractions.top % np.maximum(self.fractions.bottom, 1) == 0
        return whole

    @property
    def blur(self) -> Floats:
        """How far each float may be from its number."""
        return np.abs(self.floats) * STEP + (TINY if self.errors is None else self.errors + TINY)

    def fraction(self, row: int) -> Fraction:
        top, bottom = self[row : row + 1].ratios()
        return Fraction(int(top[0]), int(bottom[0]))

    def replacing(self, rows: Ints, others: "Numbers") -> "Numbers":
        """`rows` are in ascending order."""
        if not len(rows):
            return self
        if len(rows) == len(self):
            return others
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(rows))
        return Numbers.chain([self, others])[order]

    def ratios(self, *, allow_long: bool = True) -> Ratios:
        """The exact values, of which a rounded number's is its float's decimal."""
        if self.fractions is None:
            short = Ratios.of_short_decimals(self.floats)
            if short is None and not allow_long:
                raise TooLong
            return short or Ratios.of_decimals(self.floats)
        usual = self.fractions.bottom == 0
        if not usual.any():
            return self.fractions
        decimals = Numbers(np.where(usual, self.floats, 0)).ratios(allow_long=allow_long)
        return Ratios(*(np.where(usual, *pair) for pair in zip(decimals, self.fractions, strict=True)))


def calculate(operator: str, a: Numbers, b: Numbers, most_long: float) -> Numbers:
    """Exact wherever both sides are, unless that would take more than `most_long` fractions that outgrow int64."""
    if operator == "**" and a.is_plain and b.is_plain and (b.floats == 2).all():
        operator, b = "*", a  # Squares are common in distances, and a product is far quicker than a power.
    with np.errstate(all="ignore"):
        floats: Floats = OPERATIONS[operator](a.floats, b.floats)
        if not len(floats) or not np.isfinite(floats).all() or _is_whole_arithmetic(operator, a, b, floats):
            return Numbers(floats)
        inexact = a.rounded | b.rounded
        if operator == "**":
            if (b.floats == 0.5).all():
                return square_root(a)
            inexact |= ~b.whole | (np.abs(b.floats) > ratios.MOST_BITS)
        allow_long = len(floats) <= most_long
        with suppress(TooLong, OverflowError):
            if not inexact.any():
                return _exactly(operator, a, b, allow_long)
            if len(rows := np.flatnonzero(~inexact)):
                rough = Numbers(floats, None, _errors(operator, a, b, floats))
                return rough.replacing(rows, _exactly(operator, a[rows], b[rows], allow_long))
        return Numbers(floats, None, _errors(operator, a, b, floats))


def _is_whole_arithmetic(operator: str, a: Numbers, b: Numbers, floats: Floats) -> bool:
    """Whether floats were exact already, as they are for most indices."""
    if operator in ("/", "**") or not (a.is_plain and b.is_plain):
        return False
    sides = (a,) if a is b else (a, b)
    return largest(floats) < LARGEST_EXACT and all(
        largest(side.floats) < LARGEST_EXACT and side.whole.all() for side in sides
    )


def _exactly(operator: str, a: Numbers, b: Numbers, allow_long: bool) -> Numbers:
    left, right = a.ratios(allow_long=allow_long), b.ratios(allow_long=allow_long)
    return Numbers.of_ratios(ratios.calculate(operator, left, right, allow_long=allow_long))


def _errors(operator: str, a: Numbers, b: Numbers, floats: Floats) -> Floats:
    """How far from the truth a floating-point operation may have left its results."""
    x, y, blur_x, blur_y = np.abs(a.floats), np.abs(b.floats), a.blur, b.blur
    if operator in ("+", "-"):
        errors = blur_x + blur_y
    elif operator == "*":
        errors = x * blur_y + (y + blur_y) * blur_x
    elif operator == "**":
        corners = [np.maximum(x + i * blur_x, 0) ** (b.floats + j * blur_y) for i in (-1, 1) for j in (-1, 1)]
        errors = np.abs(np.abs(floats) - corners).max(axis=0) + 4 * STEP * np.abs(floats)
    else:
        errors = (blur_x + x / y * blur_y) / np.maximum(y - blur_y, 0) + STEP * x / y
        if operator != "/":
            quotients = a.floats / b.floats
            steps = np.floor(quotients + errors) - np.floor(quotients - errors)
            if operator == "//":
                return np.where(np.isnan(steps), np.inf, steps)
            errors = blur_x + (x / y + 1) * blur_y + steps * (y + blur_y)
    return np.nan_to_num(errors * (1 + 8 * STEP) + STEP * np.abs(floats) + TINY, nan=np.inf)


def square_root(a: Numbers) -> Numbers:
    """Exact where a number is the square of a fraction."""
    floats, blur = np.sqrt(a.floats), a.blur
    result = Numbers(floats, None, blur / np.sqrt(a.floats + blur) + STEP * floats)
    rows = np.flatnonzero(~a.rounded)
    with suppress(TooLong):
        exact = a[rows].ratios(allow_long=len(rows) <= FEW).reduced()
        top, bottom = (_whole_roots(part) for part in exact)
        square = (top * top == exact.top) & (bottom * bottom == exact.bottom)
        if square.any():
            return result.replacing(rows[square], Numbers.of_ratios(Ratios(top[square], bottom[square]).reduced()))
    return result


def natural(function: str, a: Numbers) -> Numbers:
    """`log` or `exp`, which are fractions only at 1 and at 0."""
    apply, blur = np.log if function == "log" else np.exp, a.blur
    with np.errstate(all="ignore"):
        floats = apply(a.floats)
        errors = np.maximum(apply(a.floats + blur) - floats, floats - apply(a.floats - blur)) + 4 * STEP * np.abs(
            floats
        )
    signs, unsure = signs_of_differences(a, Numbers(np.full(len(a), float(function == "log"))))
    return Numbers(floats, None, np.where((signs == 0) & ~unsure, 0, np.nan_to_num(errors + TINY, nan=np.inf)))


def _whole_roots(numbers: Array) -> Array:
    if numbers.dtype == object:
        return np.array([isqrt(number) for number in numbers], object)
    return np.sqrt(numbers).astype(np.int64)


def totals(terms: Numbers, starts: Ints, most_long: float) -> Numbers:
    """The sum of each ragged row."""
    with np.errstate(all="ignore"):
        result = Numbers(reduce_rows(np.add, terms.floats, starts))
        blur = terms.blur + STEP * np.abs(terms.floats) * np.diff(starts).repeat(np.diff(starts))
        result.errors = reduce_rows(np.add, blur, starts)
    rows = np.flatnonzero(~reduce_rows(np.logical_or, terms.rounded, starts))
    with suppress(TooLong, OverflowError):
        exact = Numbers(np.where(terms.rounded, 0, terms.floats), terms.fractions)
        top, bottom = ratios.over_common_bottoms(exact.ratios(allow_long=len(terms) <= most_long), starts)
        sums = Ratios(reduce_rows(np.add, top, starts)[rows], bottom[rows]).reduced()
        return result.replacing(rows, Numbers.of_ratios(sums))
    return result


def totals_by(keys: Ints, terms: Numbers, size: int) -> Numbers:
    """The sum of the terms under each key from 0 to size - 1."""
    counts = np.bincount(keys, minlength=size)
    if counts.max(initial=0) > 1:
        return totals(terms[np.argsort(keys, kind="stable")], starts_of(counts), 10 * FEW)
    order = np.argsort(keys)
    return Numbers(np.zeros(size)).replacing(keys[order], terms[order])


def signs_of_differences(a: Numbers, b: Numbers) -> tuple[Floats, Bools]:
    """-1, 0 or 1 as a is below, at or above b; and where rounding leaves that unsure."""
    signs = (a.floats > b.floats).astype(np.float64) - (a.floats < b.floats)
    unsure = a.rounded | b.rounded
    if a.fractions or b.fractions:  # Rounding to the nearest float keeps the order, but can make a tie.
        ties = np.flatnonzero((signs == 0) & ~unsure)
        left, right = a[ties].ratios(), b[ties].ratios()
        if max(map(largest, (*left, *right))) >= 2**31:
            left, right = left.long(), right.long()
        signs[ties] = np.sign(left.top * right.bottom - right.top * left.bottom)
    if unsure.any():
        with np.errstate(over="ignore"):
            unsure &= np.abs(a.floats - b.floats) <= a.blur + b.blur
    return signs, unsure


def rounded_to_whole(a: Numbers) -> tuple[Numbers, Bools]:
    """The nearest whole numbers, with a half going to the even one; and where earlier rounding leaves that unsure."""
    result = Numbers(np.rint(a.floats))
    close = 0.5 - np.abs(a.floats - result.floats) <= a.blur
    rows = np.flatnonzero(close & ~a.rounded)
    if len(rows) and (a.fractions or largest(a.floats) >= SHORT):
        top, bottom = a[rows].ratios().long()
        below, rest = top // bottom, top % bottom
        up = (2 * rest > bottom) | ((2 * rest == bottom) & (below % 2 == 1))
        result = result.replacing(rows, Numbers.of_ratios(Ratios(below + up, np.ones(1, object)).reduced()))
    return result, close & a.rounded


def as_meant(floats: Floats) -> Numbers:
    """Floats from a program. One with a long decimal that is the nearest to a simple fraction, as 1 / 3 is, is that."""
    numbers = Numbers(floats)
    if Ratios.of_short_decimals(floats):
        return numbers
    sizes = np.abs(floats)
    rows = np.flatnonzero(sizes < SIMPLE)
    rest, older, old, bottoms = sizes[rows] % 1, np.zeros(len(rows)), np.ones(len(rows)), np.ones(len(floats))
    while len(rows):  # The convergents of each continued fraction.
        is_found = np.rint(sizes[rows] * old) / old == sizes[rows]
        bottoms[rows[is_found]] = old[is_found]
        going = ~is_found & (rest > 1 / SIMPLE)
        step, rest = np.divmod(1 / rest[going], 1)
        rows, older, old = rows[going], old[going], step * old[going] + older[going]
        going = np.maximum(sizes[rows], 1) * old**2 < SIMPLE
        rows, rest, older, old = rows[going], rest[going], older[going], old[going]
    rows = np.flatnonzero(bottoms > 1)
    exact = Ratios(np.rint(floats[rows] * bottoms[rows]).astype(np.int64), bottoms[rows].astype(np.int64))
    return numbers.replacing(rows, Numbers.of_ratios(exact))


def plain(value: Fraction) -> float:
    """The nearest float, unless that would drop digits of a whole number."""
    return int(value) if value.denominator == 1 and abs(value) > LARGEST_EXACT else float(value)
