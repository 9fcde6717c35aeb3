"""Writes the flat form as an integer program, and turns states into its values and back."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, owners_of, reduce_rows, runs
from csnc.language.literals import Items
from csnc.language.variables import Definitions
from csnc.lower.flat import Flat
from csnc.lower.polarity import Polarity, polarity
from csnc.lower.rules import Rules
from csnc.model.circuit import Circuit
from csnc.solve.exact.cliques import are_exclusive
from csnc.solve.exact.intervals import take_intervals
from csnc.solve.exact.lifting import with_switches
from csnc.solve.exact.program import ALWAYS, NO_LIMIT, Function, IntegerProgram, Rows

LARGEST_OBJECTIVE = 2.0**50  # Weights that are not exact are rounded so that the objective stays within this.
MOST_STEPS = 64  # A distance up to this is squared step by step, which gives a tight linear relaxation.
LONGEST_DISTANCE = 2**24  # A longer one is measured in coarser units, so that its square fits. Nothing is then proved.


class Distances(NamedTuple):
    """Output i is how far rule `owners[i]` is out of range, in `units`, less `skipped`, and within its own limits."""

    outputs: Ints
    rules: Rules
    owners: Ints
    units: Ints | int = 1
    skipped: Ints | int = 0


class Encoding:
    """The program's first variables are the flat form's, and the rest follow from those.

    A state is the first `shown` variables, which are true or false, and the `integers`. Those are the `decisions`.
    """

    def __init__(self, hard: Rules, units: int, shown: int) -> None:
        self.shown, self._units = shown, units
        self.lowest: Ints = np.zeros(units, np.int64)
        self.highest: Ints = np.ones(units, np.int64)
        self.is_exact = True
        self.circuit: Circuit | None = None
        self.integers: Ints = np.zeros(0, np.int64)
        self.derived: list[Definitions | Distances] = []  # In an order in which they can be computed.
        self._weights: Floats = np.zeros(units)
        self._offset, self._scale = 0.0, 1.0
        self._rows = [Rows.of(hard.items, hard.factors, hard.low, hard.high)]
        self._functions: list[Function] = []
        self._apart: list[Ints] = []
        self._thresholds: dict[tuple[int, int], int] = {}  # The literal that says an integer is at least a value.

    @staticmethod
    def of(flat: Flat) -> Encoding:
        """For a flat form that has no cliques."""
        flat, groups = take_intervals(flat)
        encoding = Encoding(flat.hard, flat.size, flat.hypotheses)
        if circuit := flat.circuit:
            encoding.circuit, encoding.lowest, encoding.highest = circuit, circuit.low, circuit.high
            encoding.derived, wanted = list(circuit.definitions), polarity(flat)
            for block in circuit.definitions:
                if block.operation == "test":
                    encoding._define(encoding._without_sums(block, flat.hard), wanted)
                elif block.operation != "integer":
                    encoding._define(block, wanted)
            if circuit.integers:
                encoding._add_integers(circuit.integers, flat.hard.clamps, wanted)
                starts = encoding.integers.tolist()
                encoding._apart = [np.array([(starts[start], length) for start, length in group]) for group in groups]
        encoding._maximise(flat)
        return encoding

    def program(self) -> IntegerProgram:
        gains = np.rint(self._weights * self._scale).astype(np.int64)
        rows = Rows.chain(self._rows, len(gains))
        program = IntegerProgram(self.lowest, self.highest, rows, gains, tuple(self._functions), self._apart)
        return with_switches(program) if gains.any() else program

    @property
    def decisions(self) -> Ints:
        return np.concatenate([np.arange(self.shown), self.integers])

    def values_for(self, state: Bools) -> Ints:
        """Of all the variables, so any helpers must be computed."""
        values = np.zeros(len(self.highest), np.int64)
        values[: len(state)] = state
        for block in self.derived:
            if isinstance(block, Distances):
                far = block.rules.distances(block.rules.totals_in(values > 0))[block.owners]
                values[block.outputs] = (-(-far // block.units) - block.skipped).clip(0, self.highest[block.outputs])
            else:
                literals = block.items.literals
                inputs = np.where(literals & 1, 1 - values[literals >> 1], values[literals >> 1])
                values[block.outputs] = block.compute(inputs[:, None])[:, 0]
        return np.minimum(values, self.highest)  # Bits that are tied to no integer are fixed at 0.

    def hint_for(self, state: Bools) -> Ints:
        has_helpers = self.circuit is None and self._units > len(state)
        return state.astype(np.int64) if has_helpers else self.values_for(state)

    def state_from(self, decided: Ints) -> Bools:
        """From the values of the `decisions`."""
        state = np.zeros(self.circuit.units if self.circuit else self.shown, bool)
        state[: self.shown] = decided[: self.shown]
        if self.circuit and self.circuit.integers:
            self.circuit.spell(state[None], decided[None, self.shown :])
        return state

    def flat_value(self, objective: int) -> float:
        """The flat form's value, where the program's objective has this one."""
        return float(Fraction(self._offset) + objective / Fraction(self._scale))

    def exclude(self, states: Bools) -> None:
        """Asks for a state that differs from each of these in some hypothesis or integer."""
        literals = 2 * np.arange(self.shown, dtype=np.int32) + states[:, : self.shown]
        if self.circuit and self.circuit.integers:
            amounts = self.circuit.amounts(states)
            literals = np.hstack([literals, self._at_least(amounts) ^ 1, self._at_least(amounts + 1)])
        self._add_clauses(Items(np.arange(len(states) + 1) * literals.shape[1], literals.ravel()))

    def _at_least(self, amounts: Ints) -> Ints:
        """For rows of values of the integers, the literals that say that they are no less."""
        pairs = list(zip(np.tile(self.integers, len(amounts)).tolist(), amounts.ravel().tolist(), strict=True))
        if fresh := [pair for pair in dict.fromkeys(pairs) if pair not in self._thresholds]:
            (variables, least), outputs = np.array(fresh).T, self._add_variables(np.zeros(len(fresh)))
            tests = Definitions("test", outputs, Items.of_columns(2 * variables), np.ones_like(least), -least)
            both_ways = np.ones(len(self.highest), bool)
            self._define(tests, Polarity(both_ways, both_ways))
            self.derived.append(tests)
            self._thresholds.update(zip(fresh, (2 * outputs).tolist(), strict=True))
        return np.array([self._thresholds[pair] for pair in pairs]).reshape(amounts.shape)

    def _add_integers(self, integers: Definitions, clamps: Ints, wanted: Polarity) -> None:
        """Bits would slow CP-SAT some thirtyfold, so they are tied to an integer only if they are clamped."""
        bits = integers.items.literals >> 1
        is_held = np.isin(bits, clamps >> 1)
        self.integers, self.shown, self.highest = integers.outputs, self.shown - len(bits), self.highest.copy()
        self.highest[bits[~is_held]] = 0
        self._define(integers.select(np.unique(integers.items.owners[is_held])), wanted)

    def _without_sums(self, tests: Definitions, hard: Rules) -> Definitions:
        """`any` of things that exclude one another is just their sum, which a relaxation holds far more tightly."""
        is_any = (tests.constants == -1) & reduce_rows(np.logical_and, tests.factors == 1, tests.items.starts)
        is_any[is_any] = are_exclusive(tests.items.where(is_any), hard)
        self._add_equations(replace(sums := tests.select(np.flatnonzero(is_any)), constants=0 * sums.constants))
        return tests.select(np.flatnonzero(~is_any))

    def _define(self, block: Definitions, wanted: Polarity) -> None:
        outputs = block.outputs
        if block.operation in ("max", "product"):
            items = Items.side_by_side([Items.of_columns(2 * outputs), block.items])
            self._functions.append(Function("lin_max" if block.operation == "max" else "int_prod", items))
        elif block.operation == "test":
            holding, failing = (block.select(np.flatnonzero(side[outputs])) for side in wanted)
            self._add_rules(holding, -holding.constants, NO_LIMIT, conditions=2 * holding.outputs)
            self._add_rules(failing, -NO_LIMIT, -failing.constants - 1, conditions=2 * failing.outputs + 1)
        elif block.operation == "parity":  # With its negated output, each has an odd number of true items.
            own = Items.of_columns(2 * outputs + 1 - (block.constants & 1))
            self._functions.append(Function("bool_xor", Items.side_by_side([block.items, own])))
        else:
            self._add_equations(block)

    def _add_equations(self, sums: Definitions) -> None:
        outputs = np.arange(len(sums)), sums.outputs, np.full(len(sums), -1)
        self._add_rules(sums, -sums.constants, -sums.constants, outputs)

    def _maximise(self, flat: Flat) -> None:
        """Adds the objective and the soft rules."""
        self._weights, self._offset, self.is_exact, rules = flat.biases, flat.offset, flat.is_exact, flat.rules
        pairs = flat.weights.tocoo()
        upper = pairs.row < pairs.col
        self._add_products(pairs.row[upper], pairs.col[upper], pairs.data[upper])
        is_near = np.maximum(rules.low, rules.totals - rules.high) <= 1
        self._add_near_rules(rules.where(~rules.hard & is_near))
        self._add_squares(rules.where(~rules.hard & ~is_near))
        if self.is_exact:  # A clique's squares have halves.
            self._scale = 1.0 if (self._weights == np.rint(self._weights)).all() else 2.0
        elif self._weights.any():
            reach = np.maximum(self.highest, -self.lowest).clip(1)
            self._scale = LARGEST_OBJECTIVE / float(np.abs(self._weights) @ reach)

    def _add_variables(self, weights: Array, highest: Ints | int = 1) -> Ints:
        self._weights = np.concatenate([self._weights, weights])
        self.lowest = np.pad(self.lowest, (0, len(weights)))
        self.highest = np.concatenate([self.highest, np.broadcast_to(highest, len(weights))])
        return np.arange(len(self.highest) - len(weights), len(self.highest))

    def _add_clauses(self, items: Items) -> None:
        self._rows.append(Rows.of(items, 1, 1, NO_LIMIT))

    def _add_rules(
        self,
        rules: Rules | Definitions,
        low: Ints | int,
        high: Ints | int,
        more: tuple[Ints, Ints, Ints] | None = None,
        conditions: Ints | int = ALWAYS,
    ) -> None:
        """Each rule's total, with `more` terms as (rule, variable, factor), is in range if its condition is true."""
        items, factors = rules.items, rules.factors
        if more is not None:
            own = items.owners, items.literals, factors
            owners, literals, factors = map(np.concatenate, zip(own, (more[0], 2 * more[1], more[2]), strict=True))
            order = np.argsort(owners, kind="stable")
            items, factors = Items.of_owners(owners, literals[order], len(rules)), factors[order]
        self._rows.append(Rows.of(items, factors, low, high, conditions))

    def _add_products(self, first: Ints, second: Ints, weights: Floats) -> None:
        """Maximising pushes each product one way, so it needs to be held only from that side."""
        outputs, up = self._add_variables(weights), weights > 0
        for factor in (first, second):
            self._add_clauses(Items.of_columns(2 * outputs[up] + 1, 2 * factor[up]))
        self._add_clauses(Items.of_columns(2 * outputs[~up], 2 * first[~up] + 1, 2 * second[~up] + 1))
        self.derived.append(_products(outputs, first, second))

    def _add_near_rules(self, rules: Rules) -> None:
        """Rules that are never more than 1 out, such as clauses, each get a variable for being broken."""
        broken, costs = self._add_variables(-rules.weights), rules.weights > 0
        kept = rules.where(costs)
        self._add_rules(kept, kept.low, kept.high, conditions=2 * broken[costs] + 1)
        paid = rules.where(~costs)  # A reward is for a total at the one end that is out of range.
        end = np.where(paid.low > 0, 0, paid.totals)
        self._add_rules(paid, end, end, conditions=2 * broken[~costs])
        self.derived.append(Distances(broken, rules, np.arange(len(rules))))

    def _add_squares(self, rules: Rules) -> None:
        furthest = np.maximum(rules.low, rules.totals - rules.high)
        stepped = (furthest <= MOST_STEPS) & (rules.weights > 0)

        short, counts = rules.where(stepped), furthest[stepped]
        owners, skipped = owners_of(counts), runs(np.zeros_like(counts), counts)
        steps = self._add_variables(-short.weights[owners] * (2 * skipped + 1))
        self._add_distances(short, (owners, steps, np.ones(len(steps), np.int64)))
        self.derived.append(Distances(steps, short, owners, skipped=skipped))

        long, furthest = rules.where(~stepped), furthest[~stepped]
        if not len(long):
            return
        units = -(-furthest // LONGEST_DISTANCE)
        self.is_exact &= bool((units == 1).all())
        reach = -(-furthest // units)
        distances = self._add_variables(np.zeros(len(long)), reach)
        squares = self._add_variables(-long.weights * np.square(units, dtype=np.float64), reach * reach)
        self._functions.append(Function("int_prod", Items.of_columns(2 * squares, 2 * distances, 2 * distances)))
        self.derived += Distances(distances, long, np.arange(len(long)), units), _products(squares, *[distances] * 2)
        costs = long.weights > 0
        self._add_distances(long.where(costs), (np.arange(costs.sum()), distances[costs], units[costs]))
        gains = long.where(~costs)  # These are cliques: the range is one end, and the distance is exactly the rest.
        terms = np.arange(len(gains)), distances[~costs], np.where(gains.low > 0, 1, -1)
        self._add_rules(gains, gains.low, gains.high, terms)

    def _add_distances(self, rules: Rules, terms: tuple[Ints, Ints, Ints]) -> None:
        """The terms must make up for however far each total is out of range."""
        owners, variables, sizes = terms
        self._add_rules(rules, rules.low, NO_LIMIT, terms)
        self._add_rules(rules, -NO_LIMIT, rules.high, (owners, variables, -sizes))


def _products(outputs: Ints, first: Ints, second: Ints) -> Definitions:
    items = Items.of_columns(2 * first, 2 * second)
    return Definitions("product", outputs, items, np.ones(2 * len(outputs), np.int64), np.zeros(len(outputs), np.int64))
