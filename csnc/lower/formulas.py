"""Reduces formulas to rules, adding a helper unit only where a part of a formula needs a name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from csnc.base.arrays import Floats, Ints, owners_of, starts_of
from csnc.language.literals import Gate, Items
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules
from csnc.model.evaluate import holds, truth_of
from csnc.model.statements import UNBOUNDED

TABLE_INPUTS = 3  # A formula over this few hypotheses is lowered from its truth table, whatever its shape.
CORNERS = np.array(list(product((False, True), repeat=TABLE_INPUTS)))


@dataclass
class FormulaLowering:
    """Lowers some instances of one formula. Each rule that it emits carries its instance's weight.

    That weight is enough to keep a soft formula's helpers honest, since lying earns no more than it.
    """

    soft: Quadratic
    emitted: list[Rules]
    new_units: Callable[[Ints], Ints]
    weights: Floats
    origins: Ints
    rows: Ints

    def require(self, gate: Gate) -> None:
        table = _truth_table(gate)
        if table and (linear := _as_range(table[1])):
            factors, low, high = linear
            inputs = Items.of_columns(*table[0])
            self._emit(inputs, np.tile(factors, len(inputs)), low, high)
        else:
            self._enforce(gate, self._no_guard())

    def prefer(self, gate: Gate) -> None:
        if gate.operator == "and" and not gate.gates and gate.items.width == 1:
            self.soft.add_literals(gate.items.literals, self.weights)
        elif gate.operator == "and" and not gate.gates and gate.items.width == 2:
            self.soft.add_pairs_within(gate.items, self.weights)
        elif gate.operator == "and" and not gate.gates:
            replace(self, weights=-self.weights).clause(gate.items.negated())
        elif gate.operator == "or" and not gate.gates:
            self.soft.offset += float(self.weights.sum())
            self.clause(gate.items)
        elif table := _truth_table(gate):
            self._polynomial(*table)
        else:
            # w * F is w + |w| * (not F) when w is negative.
            self.soft.offset += float(np.maximum(self.weights, 0).sum())
            for wanted, chosen in ((gate, self.weights > 0), (gate.negated(), self.weights < 0)):
                if len(rows := np.flatnonzero(chosen)):
                    part = self._select(rows)
                    replace(part, weights=np.abs(part.weights)).charge_once(wanted.select(rows))

    def _select(self, rows: Ints) -> "FormulaLowering":
        return replace(self, weights=self.weights[rows], origins=self.origins[rows], rows=self.rows[rows])

    def _no_guard(self) -> Items:
        return Items(np.zeros(len(self.weights) + 1, np.int64), np.zeros(0, np.int32))

    def _emit(self, items: Items, factors: Ints, low: int, high: int) -> None:
        low_high = np.full(len(items), low), np.full(len(items), high)
        self.emitted.append(Rules(items, factors, *low_high, self.weights, self.origins, self.rows))

    def clause(self, *parts: Items) -> None:
        items = Items.side_by_side(parts)
        self._emit(items, np.ones(len(items.literals), np.int64), 1, UNBOUNDED)

    def _helper(self) -> Items:
        return Items.of_columns(self.new_units(self.origins))

    def _polynomial(self, inputs: list[Ints], table: tuple[bool, ...]) -> None:
        for places, coefficient in _terms_of(table):
            columns = [inputs[place] for place in places]
            weights = self.weights if coefficient == 1 else coefficient * self.weights
            if not columns:
                self.soft.offset += float(weights.sum())
            elif len(columns) == 1:
                self.soft.add_literals(columns[0], weights)
            elif len(columns) == 2:
                self.soft.add_products(columns[0], columns[1], weights)
            else:
                replace(self, weights=weights).prefer(Gate("and", Items.of_columns(*columns)))

    def charge_once(self, gate: Gate) -> None:
        """Emits rules that cost exactly one weight where the gate is false, however many parts fail."""
        if gate.operator in ("xor", "even"):
            self._parity(gate.operator, [gate.items, *map(self._define, gate.gates)])
        elif gate.operator == "or":
            self.clause(gate.items, *map(self._imply, gate.gates))
        else:
            self.clause(self._imply(gate))

    def _enforce(self, gate: Gate, guard: Items) -> None:
        """Emits rules that hold when the gate is true, or else one of the guard's literals is."""
        if gate.operator == "and":
            owners = gate.items.owners
            self._select(owners).clause(guard.select(owners), Items.of_columns(gate.items.literals))
            for inner in gate.gates:
                self._enforce(inner, guard)
        elif gate.operator == "or":
            others = Items.side_by_side([guard, gate.items, *map(self._imply, gate.gates[:-1])])
            if gate.gates and others.lengths.max() <= 1:
                self._enforce(gate.gates[-1], others)
            else:
                self.clause(others, *map(self._imply, gate.gates[-1:]))
        elif len(guard.literals):
            self.clause(guard, self._define(gate))
        elif gate.items.width == len(gate.gates) == 1:  # In `h <-> F`, h is already a name for F.
            self._define(gate.gates[0], gate.items if gate.operator == "even" else gate.items.negated())
        else:
            self._parity(gate.operator, [gate.items, *map(self._define, gate.gates)])

    def _imply(self, gate: Gate) -> Items:
        """A helper that can be true only where the gate is."""
        helper = self._helper()
        self._enforce(gate, helper.negated())
        return helper

    def _define(self, gate: Gate, name: Items | None = None) -> Items:
        """A literal that is true exactly where the gate is."""
        inputs = [gate.items, *map(self._define, gate.gates)]
        name = self._helper() if name is None else name
        if gate.operator in ("xor", "even"):
            self._parity(gate.operator, [*inputs, name.negated()])
        else:
            flat = Gate(gate.operator, Items.side_by_side(inputs))
            self._enforce(flat, name.negated())
            self._enforce(flat.negated(), name)
        return name

    def _parity(self, operator: str, parts: list[Items]) -> None:
        """An odd count is 1 plus an even number, which helpers spell in binary."""
        items = Items.side_by_side(parts)
        if operator == "even":
            items = Items(items.starts, items.literals.copy())
            items.literals[items.starts[:-1]] ^= 1
        bits = np.frexp((items.lengths - 1) // 2)[1].astype(np.int64)
        owners = owners_of(bits)
        carries = Items(starts_of(bits), self.new_units(self.origins[owners]))
        both = Items.side_by_side([items, carries])
        place = np.arange(len(both.literals)) - (both.starts[:-1] + items.lengths)[both.owners]
        self._emit(both, np.where(place < 0, 1, -2 << np.maximum(place, 0)), 1, 1)


def _truth_table(gate: Gate) -> tuple[list[Ints], tuple[bool, ...]] | None:
    """A nested or parity formula's inputs and its value at each corner, if it has few enough inputs."""
    if gate.operator in ("and", "or") and not gate.gates:
        return None
    inputs: list[Ints] = []

    def position(column: Ints) -> int:
        for place, known in enumerate(inputs):
            for negated in (0, 1):
                if np.array_equal(column[:1], known[:1] ^ negated) and np.array_equal(column, known ^ negated):
                    return 2 * place + negated
        inputs.append(column)
        return 2 * len(inputs) - 2

    def template(part: Gate) -> Gate | None:
        width = part.items.width
        if width is None or width > 2 * TABLE_INPUTS:
            return None
        literals = np.array([position(part.items.literals[i::width]) for i in range(width)], np.int32)
        inner = [found for found in map(template, part.gates if len(inputs) <= TABLE_INPUTS else ()) if found]
        if len(inputs) > TABLE_INPUTS or len(inner) < len(part.gates):
            return None
        return Gate(part.operator, Items(np.array([0, width]), literals), inner)

    pattern = template(gate)
    if pattern is None or not inputs:
        return None
    return (inputs * TABLE_INPUTS)[:TABLE_INPUTS], tuple(holds(pattern, truth_of(CORNERS))[0].tolist())


@cache
def _terms_of(table: tuple[bool, ...]) -> list[tuple[list[int], float]]:
    """The products of inputs that add up to it, each with its coefficient. It is the Moebius transform."""
    terms = np.array(table, np.float64).reshape([2] * TABLE_INPUTS)
    for axis in range(TABLE_INPUTS):
        terms = np.diff(terms, axis=axis, prepend=0)
    pairs = zip(CORNERS, terms.ravel().tolist(), strict=True)
    return [(np.flatnonzero(corner).tolist(), coefficient) for corner, coefficient in pairs if coefficient]


@cache
def _as_range(table: tuple[bool, ...]) -> tuple[tuple[int, ...], int, int] | None:
    """Small factors, and a range of one or two totals, that pick out exactly the true corners."""
    wanted = np.array(table)
    if not wanted.any():
        return None
    choices = sorted(product(range(-2, 3), repeat=TABLE_INPUTS), key=lambda factors: sum(map(abs, factors)))
    for factors in choices:
        totals = CORNERS @ factors
        low, high = int(totals[wanted].min()), int(totals[wanted].max())
        if high - low <= 1 and np.array_equal((low <= totals) & (totals <= high), wanted):
            return factors, low, high
    return None
