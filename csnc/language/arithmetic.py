"""Operators on columns, each refusing what has no right answer."""

import operator as python
from collections.abc import Callable

import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import Placed
from csnc.language.frames import Frame
from csnc.language.values import LARGEST_EXACT, Column, Values, codes_of, leaves, shape

ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "**": np.power,
}
ORDERINGS = {"<": python.lt, "<=": python.le, ">": python.gt, ">=": python.ge}
INEXACT = "overflow: whole numbers are exact only up to the limit of 2 ** 53"


def calculate(operator: str, left: Column, right: Column, place: Placed, frame: Frame) -> Column:
    a, b = left.numbers, right.numbers
    if operator in ("/", "//", "%"):
        frame.forbid(b == 0, place, "division by zero")
    elif operator == "**":
        frame.forbid((a == 0) & (b < 0), place, "division by zero")
        frame.forbid((a < 0) & ~is_whole(b), place, "a negative number has no fractional power")
    with np.errstate(all="ignore"):
        result = ARITHMETIC[operator](a, b)
    if operator in ("//", "%"):
        frame.forbid(np.abs(a) > LARGEST_EXACT, place, INEXACT)
    if largest(result) >= LARGEST_EXACT:
        frame.forbid(np.isinf(result), place, "overflow: the result is too large")
    if operator in ("+", "-"):
        whole = is_whole(a) & is_whole(b)
        if max(largest(a), largest(b), largest(result)) >= LARGEST_EXACT:
            sizes = np.maximum(np.maximum(np.abs(a), np.abs(b)), np.abs(result))
            frame.forbid(whole & (sizes >= LARGEST_EXACT) & (a != 0) & (b != 0), place, INEXACT)
        if not whole.all():
            result = _as_decimals(result, a, b)
    return Column.of_numbers(result, left.merged or right.merged)


def _as_decimals(result: Floats, a: Floats, b: Floats) -> Floats:
    """A sum of two short decimals is rounded to their precision, so that 100.3 - 100 is 0.3."""
    with np.errstate(all="ignore"):
        digits = 13 - np.floor(np.log10(np.maximum(np.abs(a), np.abs(b))))
        scale = 10.0 ** np.clip(digits, 0, 22)
        is_short = (np.rint(a * scale) / scale == a) & (np.rint(b * scale) / scale == b)
        return np.where(is_short, np.rint(result * scale) / scale, result)


def largest(numbers: Floats) -> float:
    return float(max(numbers.max(initial=0), -numbers.min(initial=0)))


def is_whole(numbers: Floats) -> Bools:
    whole: Bools = np.floor(numbers) == numbers
    return whole


def compare(operator: str, left: Values, right: Values, place: Placed, frame: Frame) -> Bools:
    """Tuples compare position by position, like words in a dictionary."""
    if not frame.size:
        return np.zeros(0, bool)
    if shape(left) != shape(right):
        message = f"cannot compare {frame.show(left, 0)} with {frame.show(right, 0)}, which has another shape"
        raise frame.mistake(place, 0, message)
    if operator in ("==", "!="):
        equal: Bools = np.logical_and.reduce([a == b for a, b in zip(codes_of(left), codes_of(right), strict=True)])
        return equal if operator == "==" else ~equal
    holds, tied = np.full(frame.size, "=" in operator), np.ones(frame.size, bool)
    for a, b in zip(leaves(left), leaves(right), strict=True):
        mixed = tied & (a.is_symbol != b.is_symbol)
        if mixed.any():
            row = int(mixed.argmax())
            message = f"cannot order a number against a symbol: {frame.show(a, row)} and {frame.show(b, row)}"
            raise frame.mistake(place, row, message)
        np.copyto(holds, ORDERINGS[operator](frame.symbols.order(a), frame.symbols.order(b)), where=tied)
        tied &= a.codes == b.codes
    return holds
