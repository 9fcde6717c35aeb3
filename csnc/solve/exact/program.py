"""Writes a problem as an integer program: binary variables, linear rows, and a linear objective."""

from __future__ import annotations

from typing import Any

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, owners_of, reduce_rows, runs, starts_of
from csnc.language.scaling import whole_scale
from csnc.language.statements import Items
from csnc.lower.flatten import Flat
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules

TRUSTED = 1e9  # HiGHS works to tolerances, so its proofs hold only for whole coefficients that sum to less.
UNARY = 64  # A soft count that can be further out than this has its distance spelled in binary.


class Program:
    """Maximises `gains` over variables from 0 to 1, of which the first `units` are a problem's units.

    Goodness is `offset` plus the objective over `scale`.
    """

    def __init__(self, hard: Rules, units: int) -> None:
        self.units = units
        self.gains = np.zeros(max(units, 1))
        self.whole = np.ones(len(self.gains), bool)
        self.scale, self.offset, self.gains_are_exact = 1.0, 0.0, True
        self._entries: list[tuple[Array, Array, Array]] = []
        self._ranges: list[tuple[Array, Array]] = []
        self._add_rules(hard, hard.low, hard.high)
        self.rows_are_exact = bool(hard.factors.sum(dtype=np.float64) < TRUSTED)

    @staticmethod
    def of(flat: Flat, slack: float) -> Program:
        """`slack` is how much of the weights may be put down to rounding."""
        rules = flat.rules
        program = Program(rules.where(rules.hard), flat.size)
        program.gains[: flat.size], program.offset = flat.biases, flat.offset
        pairs = flat.weights.tocoo()
        upper = pairs.row < pairs.col
        program._add_products(pairs.row[upper], pairs.col[upper], pairs.data[upper])
        program._add_rewards(rules.where(rules.weights < 0))
        program._add_costs(rules.where(~rules.hard & (rules.weights > 0)))
        program._scale_gains(slack)
        program.gains_are_exact &= bool(rules.factors.sum(dtype=np.float64) < TRUSTED)
        return program

    def arguments(self) -> dict[str, Any]:
        """For scipy.optimize.milp, which minimises."""
        from scipy.sparse import csc_array

        rows, columns, values = map(np.concatenate, zip(*self._entries, strict=True))
        low, high = map(np.concatenate, zip(*self._ranges, strict=True))
        places = rows.astype(np.int32), columns.astype(np.int32)
        matrix = csc_array((values.astype(np.float64), places), shape=(len(low), len(self.gains)))
        constraints = [(matrix, low, high)] * bool(len(low))
        return {"c": -self.gains, "integrality": self.whole, "bounds": (0, 1), "constraints": constraints}

    def proves(self, value: float, goodness: float) -> bool:
        """Whether an optimum of this value can be trusted, and is that of a state with this goodness."""
        agrees = abs(self.offset + value / self.scale - goodness) < 0.5 / self.scale
        return self.rows_are_exact and self.gains_are_exact and agrees

    def exclude(self, state: Bools) -> None:
        """Asks for a state that differs from this one in some hypothesis."""
        self._add_rows(
            [(np.zeros(len(state)), np.arange(len(state)), 1 - 2 * state)], np.array([1 - state.sum()]), np.inf
        )

    def _add_variables(self, gains: Array, *, whole: bool) -> Ints:
        self.gains = np.concatenate([self.gains, gains])
        self.whole = np.concatenate([self.whole, np.full(len(gains), whole)])
        return np.arange(len(self.gains) - len(gains), len(self.gains))

    def _add_rows(self, terms: list[tuple[Array, Array, Any]], low: Any, high: Any) -> None:
        """Each term is (rows from 0, columns, coefficients)."""
        first = sum(len(bounds) for bounds, _ in self._ranges)
        self._entries += [
            (first + rows, columns, np.broadcast_to(values, len(rows))) for rows, columns, values in terms
        ]
        low, high = np.broadcast_arrays(np.asarray(low, float), np.asarray(high, float))
        self._ranges.append((low, high))

    def _add_rules(self, rules: Rules, low: Any, high: Any, *more: tuple[Array, Array, Any]) -> None:
        negated = rules.items.literals & 1
        constants = reduce_rows(np.add, rules.factors * negated, rules.items.starts)
        own = rules.owners, rules.items.literals >> 1, rules.factors * (1 - 2 * negated)
        self._add_rows([own, *more], low - constants, high - constants)

    def _add_products(self, first: Ints, second: Ints, weights: Floats) -> None:
        """Maximising pushes each product one way, so it needs to be held only from that side."""
        products = self._add_variables(weights, whole=False)
        up, down = weights > 0, weights < 0
        rows = np.arange(up.sum())
        for factor in (first, second):
            self._add_rows([(rows, products[up], 1), (rows, factor[up], -1)], -np.inf, np.zeros(len(rows)))
        rows = np.arange(down.sum())
        terms = [(rows, first[down], 1), (rows, second[down], 1), (rows, products[down], -1)]
        self._add_rows(terms, -np.inf, np.ones(len(rows)))

    def _add_rewards(self, rules: Rules) -> None:
        """A reward can be claimed only if none of the literals is true, or for the mirror image, all."""
        claims, below, totals = self._add_variables(-rules.weights, whole=True), rules.low > 0, rules.totals
        claiming = np.arange(len(rules)), claims, np.where(below, totals, -totals)
        self._add_rules(rules, np.where(below, -np.inf, 0), np.where(below, totals, np.inf), claiming)

    def _add_costs(self, rules: Rules) -> None:
        """The distance out of range is a sum of steps, which together cost its square."""
        furthest = np.maximum(rules.low, rules.totals - rules.high)
        unary = furthest <= UNARY
        counts = np.where(unary, furthest, np.frexp(furthest)[1])
        owners, places = owners_of(counts), runs(np.zeros_like(counts), counts)
        sizes = np.where(unary[owners], 1, 2.0**places)
        steps = self._add_variables(
            -rules.weights[owners] * np.where(unary[owners], 2 * places + 1, sizes**2), whole=True
        )
        self._add_rules(rules, rules.low, np.inf, (owners, steps, sizes))
        self._add_rules(rules, -np.inf, rules.high, (owners, steps, -sizes))
        cross_terms, binary = Quadratic(len(self.gains)), ~unary[owners]
        bits = Items(starts_of(counts[~unary]), 2 * steps[binary])
        cross_terms.add_pairs_within(bits, -2 * rules.weights[~unary], sizes[binary])
        for first, second, weights in cross_terms.pairs:
            self._add_products(first, second, weights)

    def _scale_gains(self, slack: float) -> None:
        largest = float(np.abs(self.gains).max())
        if not largest:
            return
        # Sums of decimals end in noise, which is no part of the problem.
        unit = 10.0 ** (np.floor(np.log10(largest)) - 13)
        for gains in (self.gains, np.rint(self.gains / unit) * unit):
            if np.abs(gains - self.gains).sum() <= slack and (scale := whole_scale(gains, 1e15 / largest)):
                whole = np.rint(gains * scale).astype(np.int64)
                divisor = int(np.gcd.reduce(whole))
                if np.abs(whole).sum(dtype=np.float64) < TRUSTED * divisor:
                    self.gains, self.scale = whole / divisor, scale / divisor
                    return
        # HiGHS ignores differences under a millionth, so the largest gain is made large.
        self.gains, self.scale, self.gains_are_exact = self.gains * (1e9 / largest), 1e9 / largest, False
