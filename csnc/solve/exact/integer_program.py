"""Writes the flat form as CP-SAT takes it: whole-number variables, rows, clauses and an objective."""

from __future__ import annotations

from copy import copy
from fractions import Fraction
from typing import Any

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, owners_of, reduce_rows, runs, starts_of
from csnc.language.literals import Items
from csnc.language.variables import Definitions
from csnc.lower.flat import Flat
from csnc.lower.polarity import Polarity, polarity
from csnc.lower.rules import Rules
from csnc.model.circuit import Circuit
from csnc.solve.exact.intervals import take_intervals

NO_LIMIT = 2**62  # CP-SAT needs the ends of a range to be within half of int64's.
LARGEST_OBJECTIVE = 2.0**50  # Weights that are not exact are rounded so that the objective stays within this.
MOST_STEPS = 64  # A distance up to this is squared step by step, which gives a tight linear relaxation.
LONGEST_DISTANCE = 2**24  # A longer one is measured in coarser units, so that its square fits. Nothing is then proved.


class IntegerProgram:
    """Variables run from their `lowest` to their `highest`. The first are the flat form's.

    A state is reported as the first `shown`, which are true or false, and the `integers`.
    """

    def __init__(self, hard: Rules, units: int, shown: int) -> None:
        self.shown = shown
        self.lowest: Ints = np.zeros(units, np.int64)
        self.highest: Ints = np.ones(units, np.int64)
        self.gains: Ints | None = None
        self.is_exact = True
        self._weights: Floats = np.zeros(units)
        self._offset, self._scale = 0.0, 1.0
        self.logic: list[tuple[str, Ints, Ints]] = []
        self.linear: list[tuple[Array | None, ...]] = []
        self._functions: list[tuple[str, Ints, Ints, Ints]] = []
        self._apart: list[list[tuple[int, int]]] = []  # Groups of starts and lengths that may not overlap.
        self.circuit: Circuit | None = None
        self.integers: Ints = np.zeros(0, np.int64)
        self.ceiling: int | None = None  # On the objective, once that is known.
        self._thresholds: dict[tuple[int, int], int] = {}  # The literal that says an integer is at least a value.

        counts = hard.totals == hard.items.lengths
        kinds = {
            "exactly_one": counts & (hard.low == 1) & (hard.high == 1) & (hard.totals > 0),
            "at_most_one": counts & (hard.low == 0) & (hard.high == 1),
            "bool_or": counts & (hard.low == 1) & (hard.high == hard.totals) & (hard.totals > 1),
        }
        for kind, chosen in kinds.items():
            self._add_logic(kind, hard.items.where(chosen))
        not_all = counts & (hard.low == 0) & (hard.high == hard.totals - 1) & (hard.high > 1)
        self._add_logic("bool_or", hard.items.where(not_all).negated())
        others = hard.where(~np.logical_or.reduce([*kinds.values(), not_all]))
        self._add_rules(others, others.low, others.high)

    @staticmethod
    def of(flat: Flat) -> IntegerProgram:
        """For a flat form that has no cliques. It reports the units of a state."""
        flat, groups = take_intervals(flat)
        program = IntegerProgram(flat.hard, flat.size, flat.hypotheses)
        if circuit := flat.circuit:
            program.circuit, program.lowest, program.highest = circuit, circuit.low, circuit.high
            wanted = polarity(flat)
            for block in circuit.definitions:
                if block.operation != "integer":
                    program._define(block, wanted)
            if circuit.integers:
                program._add_integers(circuit.integers, flat.hard.clamps, wanted)
                variables = program.integers.tolist()
                program._apart = [[(variables[start], length) for start, length in group] for group in groups]
        program._maximise(flat)
        return program

    def hint_for(self, state: Bools) -> Array:
        if self.circuit is None:
            return state
        values = self.circuit.values(state[None])[::2, 0]
        return np.minimum(values, self.highest[: len(values)])  # Bits that are tied to no integer are fixed at 0.

    def state_from(self, bits: bytes, amounts: bytes) -> Bools:
        state = np.zeros(self.circuit.units if self.circuit else self.shown, bool)
        state[: self.shown] = np.unpackbits(np.frombuffer(bits, np.uint8), count=self.shown)
        if self.circuit and self.circuit.integers:
            self.circuit.spell(state[None], np.frombuffer(amounts, np.int64)[None])
        return state

    def _add_integers(self, integers: Definitions, clamps: Ints, wanted: Polarity) -> None:
        """Bits would slow CP-SAT some thirtyfold, so they are tied to an integer only if they are clamped."""
        bits = integers.items.literals >> 1
        is_held = np.isin(bits, clamps >> 1)
        self.integers, self.shown, self.highest = integers.outputs, self.shown - len(bits), self.highest.copy()
        self.highest[bits[~is_held]] = 0
        self._define(integers.select(np.unique(integers.items.owners[is_held])), wanted)

    def _define(self, block: Definitions, wanted: Polarity) -> None:
        rows, outputs = np.arange(len(block)), block.outputs
        if block.operation in ("max", "product"):
            kind = "lin_max" if block.operation == "max" else "int_prod"
            self._functions.append((kind, outputs, block.items.starts, block.items.literals))
        elif block.operation == "test":
            holding, failing = (block.select(np.flatnonzero(side[outputs])) for side in wanted)
            self._add_rules(holding, -holding.constants, NO_LIMIT, conditions=2 * holding.outputs)
            self._add_rules(failing, -NO_LIMIT, -failing.constants - 1, conditions=2 * failing.outputs + 1)
        elif block.operation == "parity":  # With its negated output, each has an odd number of true items.
            own = Items.of_columns(2 * outputs + 1 - (block.constants & 1))
            self._add_logic("bool_xor", Items.side_by_side([block.items, own]))
        else:
            self._add_rules(block, -block.constants, -block.constants, (rows, outputs, np.full(len(block), -1)))

    def _maximise(self, flat: Flat) -> None:
        """Adds the objective and the soft rules."""
        self._weights, self._offset, self.is_exact, rules = flat.biases, flat.offset, flat.is_exact, flat.rules
        pairs = flat.weights.tocoo()
        upper = pairs.row < pairs.col
        self._add_products(pairs.row[upper], pairs.col[upper], pairs.data[upper])
        is_near = np.maximum(rules.low, rules.totals - rules.high) <= 1
        self._add_near_rules(rules.where(~rules.hard & is_near))
        self._add_squares(rules.where(~rules.hard & ~is_near))
        self._set_gains()

    def job(self) -> dict[str, Any]:
        return {
            "lowest": self.lowest,
            "highest": self.highest,
            "logic": self.logic,
            "linear": self.linear,
            "functions": self._functions,
            "apart": self._apart,
            "gains": self.gains,
            "ceiling": self.ceiling,
            "shown": self.shown,
            "integers": self.integers,
        }

    def flat_value(self, objective: int) -> float:
        """The flat form's value, where the program's objective has this one."""
        return float(Fraction(self._offset) + objective / Fraction(self._scale))

    def exclude(self, states: Bools) -> None:
        """Asks for a state that differs from each of these in some hypothesis or integer."""
        literals = 2 * np.arange(self.shown, dtype=np.int32) + states[:, : self.shown]
        if self.circuit and self.circuit.integers:
            amounts = self.circuit.amounts(states)
            literals = np.hstack([literals, self._at_least(amounts) ^ 1, self._at_least(amounts + 1)])
        self._add_logic("bool_or", Items(np.arange(len(states) + 1) * literals.shape[1], literals.ravel()))

    def _at_least(self, amounts: Ints) -> Ints:
        """For rows of values of the integers, the literals that say that they are no less."""
        pairs = list(zip(np.tile(self.integers, len(amounts)).tolist(), amounts.ravel().tolist(), strict=True))
        if fresh := [pair for pair in dict.fromkeys(pairs) if pair not in self._thresholds]:
            (variables, least), outputs = np.array(fresh).T, self._add_variables(np.zeros(len(fresh)))
            tests = Definitions("test", outputs, Items.of_columns(2 * variables), np.ones_like(least), -least)
            both_ways = np.ones(len(self.highest), bool)
            self._define(tests, Polarity(both_ways, both_ways))
            self._thresholds.update(zip(fresh, (2 * outputs).tolist(), strict=True))
        return np.array([self._thresholds[pair] for pair in pairs]).reshape(amounts.shape)

    def tied_at(self, objective: int) -> IntegerProgram:
        """The states with just that objective, and nothing to maximise. It is not to be added to."""
        tied = copy(self)
        tied.linear = list(self.linear)
        if self.gains is not None:
            used, ends = np.flatnonzero(self.gains), np.array([objective])
            tied.linear.append((np.array([0, len(used)]), used, self.gains[used], ends, ends, None))
        tied.gains = None
        return tied

    def _add_variables(self, weights: Array, highest: Ints | int = 1) -> Ints:
        self._weights = np.concatenate([self._weights, weights])
        self.lowest = np.pad(self.lowest, (0, len(weights)))
        self.highest = np.concatenate([self.highest, np.broadcast_to(highest, len(weights))])
        return np.arange(len(self.highest) - len(weights), len(self.highest))

    def _add_logic(self, kind: str, items: Items) -> None:
        self.logic.append((kind, items.starts, _cpsat_literals(items.literals)))

    def _add_rules(
        self,
        rules: Rules | Definitions,
        low: Ints | int,
        high: Ints | int,
        more: tuple[Ints, Ints, Ints] | None = None,
        conditions: Ints | None = None,
    ) -> None:
        """Each rule's total, with `more` terms as (rule, variable, factor), is in range if its condition is true."""
        negated = rules.items.literals & 1
        constants = reduce_rows(np.add, rules.factors * negated, rules.items.starts)
        starts, variables, factors = rules.items.starts, rules.items.literals >> 1, rules.factors * (1 - 2 * negated)
        if more is not None:
            owners, variables, factors = map(
                np.concatenate, zip((rules.items.owners, variables, factors), more, strict=True)
            )
            order = np.argsort(owners, kind="stable")
            starts, variables, factors = (
                starts_of(np.bincount(owners, minlength=len(rules))),
                variables[order],
                factors[order],
            )
        ends = (np.clip(end - constants, -NO_LIMIT, NO_LIMIT) for end in (low, high))
        self.linear.append(
            (starts, variables, factors, *ends, None if conditions is None else _cpsat_literals(conditions))
        )

    def _add_products(self, first: Ints, second: Ints, weights: Floats) -> None:
        """Maximising pushes each product one way, so it needs to be held only from that side."""
        products, up = 2 * self._add_variables(weights), weights > 0
        for factor in (first, second):
            self._add_logic("bool_or", Items.of_columns(products[up] + 1, 2 * factor[up]))
        self._add_logic("bool_or", Items.of_columns(products[~up], 2 * first[~up] + 1, 2 * second[~up] + 1))

    def _add_near_rules(self, rules: Rules) -> None:
        """Rules that are never more than 1 out, such as clauses, each get a variable for being broken."""
        broken = 2 * self._add_variables(-rules.weights)
        costs = rules.weights > 0
        kept = rules.where(costs)
        self._add_rules(kept, kept.low, kept.high, conditions=broken[costs] + 1)
        paid = rules.where(~costs)  # A reward is for a total at the one end that is out of range.
        end = np.where(paid.low > 0, 0, paid.totals)
        self._add_rules(paid, end, end, conditions=broken[~costs])

    def _add_squares(self, rules: Rules) -> None:
        furthest = np.maximum(rules.low, rules.totals - rules.high)
        stepped = (furthest <= MOST_STEPS) & (rules.weights > 0)

        short, counts = rules.where(stepped), furthest[stepped]
        owners = owners_of(counts)
        steps = self._add_variables(-short.weights[owners] * (2 * runs(np.zeros_like(counts), counts) + 1))
        self._add_distances(short, (owners, steps, np.ones(len(steps), np.int64)))

        long, furthest = rules.where(~stepped), furthest[~stepped]
        units = -(-furthest // LONGEST_DISTANCE)
        self.is_exact &= bool((units == 1).all())
        reach = -(-furthest // units)
        distances = self._add_variables(np.zeros(len(long)), reach)
        squares = self._add_variables(-long.weights * np.square(units, dtype=np.float64), reach * reach)
        self._functions.append(("int_prod", squares, 2 * np.arange(len(long) + 1), 2 * distances.repeat(2)))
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

    def _set_gains(self) -> None:
        if not self._weights.any():
            return
        if self.is_exact:  # A clique's squares have halves.
            self._scale = 1.0 if (self._weights == np.rint(self._weights)).all() else 2.0
        else:
            self._scale = LARGEST_OBJECTIVE / float(
                np.abs(self._weights) @ np.maximum(self.highest, -self.lowest).clip(1)
            )
        self.gains = np.rint(self._weights * self._scale).astype(np.int64)


def _cpsat_literals(literals: Ints) -> Ints:
    """CP-SAT writes the negation of variable v as -v - 1."""
    return np.where(literals & 1, ~(literals >> 1), literals >> 1)
