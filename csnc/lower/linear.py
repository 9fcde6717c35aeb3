"""Rewrites a flat form as an integer linear program with the same valid states and the same best value."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from csnc.language.literals import Items
from csnc.language.variables import Definitions, steps_for
from csnc.lower.flat import Flat
from csnc.lower.polarity import polarity

CONSTANT = -1
MOST_SECANTS = 200  # A square with a wider range takes fewer rows as a product of bits, though it is harder to solve.

Sum = dict[int, int]
"""The factor of each column, and under CONSTANT what is added."""


class Origin(NamedTuple):
    """A statement, and the row of its loop if that is known."""

    statement: int
    row: int | None = None


class Row(NamedTuple):
    """The total of the `terms` is at least `low` and at most `high`, where those are given."""

    terms: Sum
    low: int | None
    high: int | None
    origin: Origin

    @property
    def sides(self) -> list[tuple[str, int]]:
        """One equation, or an inequality for each bound."""
        ends = [("=", self.low)] if self.low == self.high else [(">=", self.low), ("<=", self.high)]
        return [(sense, end) for sense, end in ends if end is not None]


@dataclass(eq=False)
class Linear:
    """Column c is a whole number from `low[c]` to `high[c]`. The `gains`, with their CONSTANT, add up to goodness.

    The first columns are the hypotheses, then come the integers, and then helpers.
    """

    low: list[int] = field(default_factory=list)
    high: list[int] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    gains: dict[int, float] = field(default_factory=dict)


def linearise(flat: Flat, hypotheses: int) -> Linear:
    return Lineariser(flat.with_cliques_as_squares(), hypotheses).run()


def _add(*parts: tuple[int, Sum], plus: int = 0) -> Sum:
    total = {CONSTANT: plus}
    for times, part in parts:
        for column, factor in part.items():
            total[column] = total.get(column, 0) + times * factor
    return total


class Lineariser:
    def __init__(self, flat: Flat, hypotheses: int) -> None:
        self.flat, self.hypotheses, self.linear, self.origin = flat, hypotheses, Linear(), Origin(0)
        self.values = {unit: self._column(0, 1) for unit in range(hypotheses)}  # Of each of the flat form's variables.

    def run(self) -> Linear:
        flat, rules = self.flat, self.flat.rules
        if flat.circuit is None:
            self.values |= {unit: self._column(0, 1) for unit in range(self.hypotheses, flat.size)}
        else:
            self._define_all()
        fields = (each.tolist() for each in (rules.low, rules.high, rules.weights, rules.origins, rules.rows))
        for items, (low, high, weight, statement, row) in zip(
            self._terms(rules.items, rules.factors.tolist()), zip(*fields, strict=True), strict=True
        ):
            self.origin = Origin(statement, row)
            if weight == np.inf:
                self._require(_add(*items), low, high)
            else:
                self._prefer(_add(*items), low, high, weight)
        self._add_objective()
        self.linear.gains = {column: gain / flat.scale for column, gain in self.linear.gains.items()}
        return self.linear

    def _prefer(self, total: Sum, low: int, high: int, weight: float) -> None:
        self._gain(-weight, self._squared_distance(total, low, high, is_reward=weight < 0))

    def _gain_pair(self, gain: float, first: Sum, second: Sum) -> None:
        self._gain(gain, self._switched(first, second, gain > 0, gain < 0))

    def _add_objective(self) -> None:
        flat, pairs, self.origin = self.flat, self.flat.weights.tocoo(), Origin(-1)
        self._gain(flat.offset, {CONSTANT: 1})
        for variable in np.flatnonzero(flat.biases).tolist():
            self._gain(float(flat.biases[variable]), self.values[variable])
        for first, second, gain in zip(pairs.row.tolist(), pairs.col.tolist(), pairs.data.tolist(), strict=True):
            if first < second and gain:
                self._gain_pair(gain, self.values[first], self.values[second])

    def _define_all(self) -> None:
        flat, circuit = self.flat, self.flat.circuit
        assert circuit is not None
        if circuit.integers is not None:
            for output in circuit.integers.outputs.tolist():
                self.values[output] = self._column(int(circuit.low[output]), int(circuit.high[output]))
            self._tie_clamped_bits(circuit.integers)
        clamps = flat.hard.where(flat.hard.items.lengths == 1)
        origins = map(Origin, clamps.origins.tolist(), clamps.rows.tolist())
        self.required = dict(zip(clamps.items.literals.tolist(), origins, strict=True))
        sides = polarity(flat)
        for block in (block for block in circuit.definitions if block.operation != "integer"):
            rows = self._terms(block.items, block.factors.tolist())
            for output, items, constant in zip(block.outputs.tolist(), rows, block.constants.tolist(), strict=True):
                self.origin = Origin(int(flat.helpers[output - circuit.units]))
                up, down = bool(sides.up[output]), bool(sides.down[output])
                self.values[output] = self._define(block.operation, output, items, constant, up, down)

    def _tie_clamped_bits(self, integers: Definitions) -> None:
        """An integer's bits are in no rule but clamps, so most need no columns."""
        is_clamped = np.isin(integers.items.literals >> 1, self.flat.rules.items.literals >> 1)
        block = integers.select(np.unique(integers.items.owners[is_clamped]))
        self.values |= {unit: self._column(0, 1) for unit in (block.items.literals >> 1).tolist()}
        rows = self._terms(block.items, block.factors.tolist())
        for output, bits, low in zip(block.outputs.tolist(), rows, block.constants.tolist(), strict=True):
            self._require(_add(*bits, (-1, self.values[output]), plus=low), 0, 0)

    def _define(
        self, operation: str, output: int, items: list[tuple[int, Sum]], plus: int, up: bool, down: bool
    ) -> Sum:
        """If a solver would push it `up`, it is held at or below its true value, and likewise if `down`."""
        if operation == "max":
            return self._greatest([value for _, value in items], up, down)
        if operation == "product":
            return self._product(items[0][1], items[1][1])
        total = _add(*items, plus=plus)
        if operation == "test":
            for literal in (2 * output, 2 * output + 1):
                if literal in self.required:  # Then it is a plain row, and needs no column.
                    self.origin = self.required[literal]
                    self._require(total, *((None, -1) if literal & 1 else (0, None)))
                    return {CONSTANT: 1 - literal % 2}
            return self._test(total, up, down)
        low, high = self._range(total)
        if operation == "parity":
            odd, half = self._column(0, 1), self._column(low // 2, high // 2)
            self._require(_add((1, total), (-1, odd), (-2, half)), 0, 0)
            return odd
        named = self._column(low, high)
        self._require(_add((1, total), (-1, named)), 0, 0)
        return named

    def _test(self, total: Sum, up: bool, down: bool) -> Sum:
        holds = self._column(0, 1)
        if up:
            self._imply(holds, total)
        if down:
            self._imply(_add((-1, holds), plus=1), _add((-1, total), plus=-1))
        return holds

    def _greatest(self, candidates: list[Sum], up: bool, down: bool) -> Sum:
        lows, highs = zip(*map(self._range, candidates), strict=True)
        greatest, choices = self._column(max(lows), max(highs)), []
        for candidate in candidates:
            if down:
                self._require(_add((1, greatest), (-1, candidate)), 0, None)
            if up:
                choices.append((1, chosen := self._column(0, 1)))
                self._imply(chosen, _add((1, candidate), (-1, greatest)))
        if up:
            self._require(_add(*choices), 1, 1)
        return greatest

    def _product(self, first: Sum, second: Sum) -> Sum:
        """The side with the narrower range is spelled in bits, each of which switches the other side on."""
        first, second = sorted([first, second], key=lambda side: self._range(side)[1] - self._range(side)[0])
        low, high = self._range(first)
        bits = [(1, _add((1, first), plus=-low))]
        if high - low > 1:
            bits = [(step, self._column(0, 1)) for step in steps_for(np.array([high - low]))[0].tolist()]
            self._require(_add(*bits, (-1, first), plus=low), 0, 0)
        return _add((low, second), *((step, self._switched(bit, second, True, True)) for step, bit in bits))

    def _switched(self, switch: Sum, value: Sum, up: bool, down: bool) -> Sum:
        """`value` if the switch is 1, and 0 if it is 0, by McCormick's inequalities."""
        low, high = self._range(value)
        product = self._column(min(low, 0), max(high, 0))
        if up:
            self._require(_add((1, product), (-high, switch)), None, 0)
            self._require(_add((1, product), (-1, value), (-low, switch)), None, -low)
        if down:
            self._require(_add((1, product), (-low, switch)), 0, None)
            self._require(_add((1, product), (-1, value), (-high, switch)), -high, None)
        return product

    def _squared_distance(self, total: Sum, low: int, high: int, *, is_reward: bool) -> Sum:
        least, most = self._range(total)
        below, above = _add((-1, total), plus=low), _add((1, total), plus=-high)
        furthest = max(low - least, most - high, 0)
        if is_reward and furthest <= 1:
            return _add(*((1, self._test(_add((1, side), plus=-1), True, False)) for side in (below, above)))
        if is_reward:  # Then `low` is `high`.
            return self._product(above, above)
        distance = self._column(0, furthest)
        for side in (below, above):
            self._require(_add((1, distance), (-1, side)), 0, None)
        if furthest <= 1:
            return distance
        if furthest > MOST_SECANTS:
            return self._product(distance, distance)
        square = self._column(0, furthest**2)
        for step in range(furthest):  # The line through the squares of step and step + 1.
            self._require(_add((1, square), (-2 * step - 1, distance)), -step * (step + 1), None)
        return square

    def _imply(self, condition: Sum, total: Sum) -> None:
        """The total is at least 0 if the condition is 1."""
        least = min(self._range(total)[0], 0)
        self._require(_add((1, total), (least, condition)), least, None)

    def _require(self, total: Sum, low: int | None, high: int | None) -> None:
        self.linear.rows += self._as_rows(total, low, high)

    def _as_rows(self, total: Sum, low: int | None, high: int | None) -> list[Row]:
        """A side that the columns' own bounds keep is left out, unless it is half of an equation."""
        (least, most), constant = self._range(total), total.get(CONSTANT, 0)
        has_low, has_high = low is not None and low > least, high is not None and high < most
        if has_low or has_high:
            terms = {column: factor for column, factor in total.items() if factor and column != CONSTANT}
            lower = low - constant if low is not None and (has_low or low == high) else None
            upper = high - constant if high is not None and (has_high or low == high) else None
            return [Row(terms, lower, upper, self.origin)]
        return []

    def _gain(self, weight: float, total: Sum) -> None:
        for column, factor in total.items():
            self.linear.gains[column] = self.linear.gains.get(column, 0) + weight * factor

    def _column(self, low: int, high: int) -> Sum:
        self.linear.low.append(low)
        self.linear.high.append(high)
        return {len(self.linear.low) - 1: 1}

    def _range(self, total: Sum) -> tuple[int, int]:
        least = most = total.get(CONSTANT, 0)
        for column, factor in total.items():
            if column != CONSTANT:
                ends = factor * self.linear.low[column], factor * self.linear.high[column]
                least, most = least + min(ends), most + max(ends)
        return least, most

    def _terms(self, items: Items, factors: list[int]) -> Iterator[list[tuple[int, Sum]]]:
        """For each row, its factors and the values of its literals."""
        literals = items.literals.tolist()
        for begin, end in pairwise(items.starts.tolist()):
            yield [(factors[at], self._value(literals[at])) for at in range(begin, end)]

    def _value(self, literal: int) -> Sum:
        value = self.values[literal >> 1]
        return _add((-1, value), plus=1) if literal & 1 else value
