"""A bound on a linear program from prices for its rows. It is worked out in whole numbers, so any prices are safe."""

from __future__ import annotations

from math import floor, log2
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Floats, Ints
from csnc.solve.exact.program import NO_LIMIT, IntegerProgram

ROOM = 2.0**60  # Every sum stays under this, which leaves a margin within int64 for the floats that measure it.


class Pricing(NamedTuple):
    """The objective is at most `total`, less each variable's reduced gain for each step from its better end.

    Both are in units of 2 ** -`shift`.
    """

    total: int
    reduced: Ints
    shift: int

    @staticmethod
    def of(program: IntegerProgram, prices: Floats) -> Pricing | None:
        """None if the numbers are too large."""
        rows, reach = program.rows, np.maximum(program.highest, -program.lowest).clip(1).astype(np.float64)
        ends = np.where(prices > 0, rows.high, rows.low)
        is_usable = (np.abs(ends) < NO_LIMIT) & np.isfinite(prices)
        prices, ends = np.where(is_usable, prices, 0), np.where(is_usable, ends, 0)
        size = np.abs(prices) @ (abs(rows.matrix) @ reach + np.abs(ends)) + np.abs(program.gains) @ reach
        if not 1 + size < ROOM:
            return None
        shift = floor(log2(ROOM / (1 + size)))
        whole = np.trunc(np.ldexp(prices, shift)).astype(np.int64)
        reduced = (program.gains << shift) - whole @ rows.matrix
        best = np.where(reduced > 0, program.highest, program.lowest)
        return Pricing(int(whole @ ends) + int(reduced @ best), reduced, shift)

    @property
    def bound(self) -> int:
        return self.total >> self.shift

    def limits(self, program: IntegerProgram, least: int) -> tuple[Ints, Ints]:
        """The range of each variable over the answers whose objective is at least `least`."""
        room = min(max(self.total - (least << self.shift), 0), NO_LIMIT)
        steps = np.minimum(room // np.abs(self.reduced).clip(1), program.highest - program.lowest)
        lowest = np.where(self.reduced > 0, program.highest - steps, program.lowest)
        return lowest, np.where(self.reduced < 0, program.lowest + steps, program.highest)
