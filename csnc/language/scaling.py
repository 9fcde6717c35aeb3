"""Multiplies rows of numbers so that they become whole, which makes every later test of their totals exact."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, owners_of, reduce_rows, starts_of, sum_by
from csnc.base.numbers import FEW, Numbers
from csnc.base.ratios import Ratios, TooLong, largest, over_common_bottoms

LARGEST_TOTAL = 2**60  # Sums and differences of totals then fit in int64.
KEPT = 1e-9  # Rounding a row should keep each of its numbers to within this share.


class Scaled(NamedTuple):
    """The numbers, times their row's scale, which is 1 if there are no `scales`.

    Where rows had to be rounded, a total may be `slack` out, and those that are `spoilt` lost a number's meaning.
    """

    whole: Ints
    scales: Numbers | None = None
    slack: Floats | None = None
    spoilt: Bools | None = None


def scale_rows(
    numbers: Numbers, owners: Ints, rows: int, sizes: Floats | float = 1, most: float = LARGEST_TOTAL
) -> Scaled:
    """`sizes` are the largest values that the numbers will multiply, and `most` is the largest that a total may be."""
    with np.errstate(over="ignore"):
        reaches = sum_by(owners, np.abs(numbers.floats) * sizes, rows)
    if numbers.is_plain and reaches.max(initial=0) <= most and largest(numbers.floats) < 2**53 and numbers.whole.all():
        return Scaled(numbers.floats.astype(np.int64))
    whole, scales, is_exact = np.zeros(len(numbers), np.int64), Numbers(np.ones(rows)), np.zeros(rows, bool)
    with suppress(TooLong, OverflowError):
        whole, scales, is_exact = _exactly(numbers, owners, reaches, most)
    if is_exact.all():
        return Scaled(whole, scales)

    finest = 10.0 ** np.floor(np.log10(most / 2 / np.clip(reaches, 1e-100, 1e300)))
    stretched, kept = numbers.floats * finest[owners], is_exact[owners]
    slack = sum_by(owners, np.where(kept, 0, 2 * numbers.blur * finest[owners] + 1) * sizes, rows)
    lost = ~kept & (np.abs(stretched - np.rint(stretched)) > KEPT * np.abs(stretched))
    spoilt = (np.bincount(owners, lost, rows) > 0) | ~(slack < most / 2)
    scales = scales.replacing(np.flatnonzero(~is_exact), Numbers(finest[~is_exact]))
    return Scaled(np.where(kept, whole, np.rint(stretched).astype(np.int64)), scales, slack, spoilt)


def _exactly(numbers: Numbers, owners: Ints, reaches: Floats, most: float) -> tuple[Ints, Numbers, Bools]:
    """The numbers made whole, each row's multiplier, and the rows for which that is exact and fits."""
    order, lengths = np.argsort(owners, kind="stable"), np.bincount(owners, minlength=len(reaches))
    starts, unrounded = starts_of(lengths), Numbers(np.where(numbers.rounded, 0, numbers.floats), numbers.fractions)
    top, bottom = over_common_bottoms(unrounded[order].ratios(allow_long=len(numbers) <= 10 * FEW), starts)
    divisors: Array = np.maximum(reduce_rows(np.gcd, np.abs(top), starts), 1)
    is_exact: Bools = (reduce_rows(np.add, np.abs(top), starts) // divisors <= most) & (bottom // divisors < 1e200)
    is_exact &= np.bincount(owners, numbers.rounded, len(reaches)) == 0
    scales = Numbers.of_ratios(Ratios(np.where(is_exact, bottom, 1), np.where(is_exact, divisors, 1)).reduced())
    is_exact &= reaches * scales.floats <= most
    whole = np.zeros(len(numbers), np.int64)
    whole[order] = np.where(is_exact[owners_of(lengths)], top // divisors.repeat(lengths), 0)
    return whole, scales, is_exact
