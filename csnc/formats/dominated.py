"""Bounds integers that the objective never wants larger, at a value past which no row gains from them.

Valid states lie beyond such a bound. Each can be lowered to one within it that is no worse, and in which only
integers that were bounded here have moved.
"""

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, max_by, sum_by
from csnc.formats.implied import MARGIN, Sides
from csnc.model.declarations import LARGEST_INTEGER


def bound_dominated(sides: Sides, low: Floats, high: Floats, costs: Floats) -> Ints:
    """Fills in the infinite bounds that it can, and gives their variables. A cost is NaN if it is not linear."""
    was_open, mirrored = np.isinf(high - low), sides._replace(factors=-sides.factors)
    while np.isinf(high - low).any():
        tops, bottoms = _ceilings(sides, low, high, costs), -_ceilings(mirrored, -high, -low, -costs)
        if (is_new := np.abs(tops) <= LARGEST_INTEGER).any():
            high[is_new] = tops[is_new]
        elif (is_new := np.abs(bottoms) <= LARGEST_INTEGER).any():
            low[is_new] = bottoms[is_new]
        else:
            break
    return np.flatnonzero(was_open & np.isfinite(high - low))


def _ceilings(sides: Sides, low: Floats, high: Floats, costs: Floats) -> Floats:
    """New upper bounds, from the first argument that gives any. The rest are infinite."""
    lowering = _Lowering(sides, low, high, costs)
    for argument in (lowering.alone, lowering.in_pairs, lowering.in_chains):
        if np.isfinite(ceilings := argument()).any():
            break
    return ceilings


class _Lowering:
    """A variable `props` a side if lowering it could break that side."""

    def __init__(self, sides: Sides, low: Floats, high: Floats, costs: Floats) -> None:
        self.sides, self.low, self.high, self.costs = sides, low, high, costs
        self.is_open = np.isinf(high)
        self.props = (sides.factors < 0) & self.is_open[sides.variables]
        most = sides.factors * np.where(sides.factors > 0, high[sides.variables], low[sides.variables])
        self.is_endless = np.isinf(most)
        most[self.is_endless] = 0
        excess = self._of_side(most) - most - sides.limits[sides.owners]
        excess += MARGIN * (self._of_side(np.abs(most)) + np.abs(sides.limits)[sides.owners])
        self.needs = np.ceil(excess / np.abs(sides.factors))  # To hold its side up, leaving out the endless terms.
        self.rivals = self._of_side(self.is_endless) - self.is_endless  # How many of those it has to match.

    def _of_side(self, values: Floats | Bools) -> Floats:
        """For each entry, the total over its side."""
        totals: Floats = sum_by(self.sides.owners, values, len(self.sides.limits))[self.sides.owners]
        return totals

    def _greatest(self, least: Floats, entries: Bools, values: Floats) -> Floats:
        np.maximum.at(greatest := least.copy(), self.sides.variables[entries], values[entries])
        return greatest

    def _rival(self) -> tuple[Ints, Bools]:
        """For each entry its side's endless term, and whether that is the only one and has the opposite factor."""
        rival = np.zeros(len(self.sides.limits), np.int64)
        rival[self.sides.owners[self.is_endless]] = np.flatnonzero(self.is_endless)
        rival = rival[self.sides.owners]
        return rival, (self.rivals == 1) & ~self.is_endless & (self.sides.factors[rival] == -self.sides.factors)

    def alone(self) -> Floats:
        """A shortage need only cover the worst that the rest of each row can do."""
        ceilings = self._greatest(self.low, self.props, np.where(self.rivals > 0, np.inf, self.needs))
        return np.where(self.is_open & (self.costs >= 0), ceilings, np.inf)

    def in_pairs(self) -> Floats:
        """`under - over`, in one row and no other, can be lowered together until one is at its lower bound."""
        sides, (rival, is_matched) = self.sides, self._rival()
        own, other = sides.variables, sides.variables[rival]
        rows = max_by(own, sides.rows, len(self.low))
        is_single = sum_by(own, sides.rows != rows[own], len(self.low)) == 0
        is_paired = self.props & is_matched & is_single[own] & is_single[other]
        is_paired &= np.isfinite(self.low[other]) & (self.costs[own] >= 0) & (self.costs[other] >= 0)
        ceilings = self._greatest(self.low, self.props, np.where(is_paired, self.needs + self.low[other], np.inf))
        return np.where(sum_by(own, is_paired, len(self.low)) > 0, ceilings, np.inf)

    def in_chains(self) -> Floats:
        """Times that each wait for another, as in a schedule: the last need not pass the sum of the longest waits.

        If it did, there would be a moment that no wait spans, and all that comes after it could move earlier.
        """
        waits = self.props & (self.rivals > 0)
        is_plain = self._rival()[1] & (self._of_side(self.props) == 1)
        if not (np.isfinite(self.low).all() and (self.costs[self.is_open] >= 0).all() and is_plain[waits].all()):
            return np.full(len(self.low), np.inf)
        first = self._greatest(self.low, self.props & ~waits, self.needs)[self.is_open].max(initial=-np.inf)
        horizon = first + self._greatest(np.zeros(len(self.low)), waits, self.needs).sum()
        return np.where(self.is_open, horizon, np.inf)
