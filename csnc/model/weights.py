"""The soft statements' weights as whole numbers, so that goodness can be added up and compared with no rounding."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from csnc.base.arrays import Array, Floats, reduce_rows, starts_of
from csnc.base.numbers import FEW, Numbers
from csnc.base.ratios import LARGEST_EXACT, TooLong, largest, over_common_bottoms
from csnc.model.statements import Bias, Body, Count, Objective, Pairs

MOST_LONG = 500_000  # Weights that are worth adding as Python's integers, when a proof depends on it.


class WholeWeights:
    """For each soft body, its weights times `scale`, as floats.

    They are whole, and `is_exact`, if then no sum that a later stage forms can round. Otherwise they are as given.
    """

    def __init__(self, bodies: Sequence[Body], weights: Sequence[Numbers]) -> None:
        self._bodies, self._weights = bodies, weights
        self.scale, self.is_exact = Fraction(1), False
        self.floats: list[Floats] = [numbers.floats for numbers in weights]
        self.is_rounded = any(numbers.is_rounded for numbers in weights)
        self.are_whole = not self.is_rounded and all(numbers.whole.all() for numbers in weights)
        self.count = sum(map(len, weights))
        if self.are_whole and self._fit(self.floats):
            self.is_exact = True
        elif found := self._over_one_bottom(allow_long=self.are_whole or self.count <= FEW):
            self._rescale(*found)

    def unscaled(self, totals: Floats) -> Floats:
        """Sums of `floats`, as the nearest floats to the goodness that they stand for."""
        if self.scale.denominator == 1 and self.scale <= LARGEST_EXACT:
            return totals / int(self.scale)
        return np.array([float(Fraction(total) / self.scale) for total in totals.tolist()])

    @cached_property
    def blur(self) -> float:
        """A bound on how far from exact a goodness can be, when it is added up in floats."""
        if self.is_exact:
            return 0.0
        pairs = zip(self._bodies, self._weights, strict=True)
        return sum(_weighed((self.count + 2) * numbers.blur, body) for body, numbers in pairs)

    @cached_property
    def long(self) -> tuple[list[Array], int] | None:
        """Each body's weights as Python's integers, and their common denominator, if they are known exactly."""
        found = self._over_one_bottom(allow_long=self.are_whole or self.count <= MOST_LONG)
        return found and ([tops.astype(object) for tops in found[0]], found[1])

    def _over_one_bottom(self, *, allow_long: bool) -> tuple[list[Array], int] | None:
        if self.is_rounded:
            return None
        with suppress(TooLong):
            every = (
                self._weights[0] if len(self._weights) == 1 else Numbers.chain([Numbers(np.zeros(0)), *self._weights])
            )
            exact = every.ratios(allow_long=allow_long)
            tops, bottom = over_common_bottoms(exact, np.array([0, self.count]))
            starts = starts_of(np.array([len(numbers) for numbers in self._weights], np.int64))
            return np.split(tops, starts[1:-1])[: len(self._weights)], int(bottom[0])
        return None

    def _rescale(self, tops: list[Array], bottom: int) -> None:
        for has_divided in (False, True):
            divisor = max(1, int(np.gcd.reduce(np.concatenate(tops)))) if has_divided else 1
            parts = [part // divisor for part in tops] if has_divided else tops
            if max(map(largest, parts)) < LARGEST_EXACT and bottom < 10**200:
                floats = [part.astype(np.float64) for part in parts]
                if self._fit(floats):
                    self.scale, self.floats, self.is_exact = Fraction(bottom, divisor), floats, True
                    return

    def _fit(self, weights: Sequence[Floats]) -> bool:
        """Halves arise in lowering, so they too must be exact."""
        sizes = (_weighed(np.abs(part), body) for body, part in zip(self._bodies, weights, strict=True))
        return sum(sizes) < LARGEST_EXACT / 2


def _weighed(sizes: Floats, body: Body) -> float:
    reach = _reach(body)
    return float((sizes * reach).sum() if np.ndim(reach) else sizes.sum() * reach)


def _reach(body: Body) -> Floats | float:
    """How many times over an instance's weight can enter the terms that it is lowered to."""
    if isinstance(body, Bias):
        return body.items.lengths.astype(np.float64)
    if isinstance(body, Objective):
        return 8.0 * body.reach  # A term may become a square, or a truth table over negations.
    if isinstance(body, Pairs):
        if body.partners is None and body.items.width == 2:
            return 4.0  # (1 - a)(1 - b) has four terms.
        lengths = body.items.lengths + (0 if body.partners is None else body.partners.lengths)
        return 2.0 * lengths.astype(np.float64) ** 2
    if isinstance(body, Count):
        totals = (
            body.items.lengths if body.factors is None else reduce_rows(np.add, np.abs(body.factors), body.items.starts)
        )
        bounds = np.where(np.abs(body.low) < np.abs(body.high), body.low, body.high)
        return 4.0 * np.square(totals + np.abs(bounds), dtype=np.float64)
    if body.gate.operator in ("and", "or") and not body.gate.gates:
        return 8.0
    # A truth table of three inputs has up to 27 terms before its negations are expanded, and a parity squares a total.
    inputs = sum((gate.items.width or gate.items.lengths) + 1 for gate in body.gate.walk())
    return 128.0 + 16.0 * np.square(inputs, dtype=np.float64)
