"""Scores states from the statements alone. Every goodness and validity that is reported comes from here.

A batch of states is a boolean array with a row for each state and a column for each hypothesis.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import groupby
from typing import NamedTuple

import numpy as np

from csnc.base import numbers
from csnc.base.arrays import Array, Bools, Floats, Ints, reduce_rows, sum_by
from csnc.base.numbers import FEW, Numbers
from csnc.language.literals import Gate, Items, pair_counts
from csnc.language.values import Plain, plain_number
from csnc.model.network import Network
from csnc.model.statements import Bias, Body, Count, Formula, Objective, Pairs, Statement, items_in

CELLS = 1 << 22  # Items times states held at once.
OPERATIONS: dict[str, np.ufunc] = {"and": np.bitwise_and, "or": np.bitwise_or}  # Any other is a parity.
MANY = 1000  # Instances of a formula. Fewer are not worth packing states into bytes for.
NARROW, LONG = 16, 20_000  # States, and items. numpy is slow along a short last axis, so fewer go one at a time.


class Scores(NamedTuple):
    """For each state, its goodness and how many hard instances it breaks."""

    goodness: Floats
    broken: Ints


@dataclass(frozen=True)
class Instance:
    """One row of a statement's loop."""

    statement: Statement
    row: int

    @property
    def line(self) -> int:
        return self.statement.location.line if self.statement.lines is None else int(self.statement.lines[self.row])

    @property
    def bindings(self) -> dict[str, Plain]:
        return self.statement.loop.data_at(self.row)

    @property
    def variables(self) -> Ints:
        """The units and computed variables that it names."""
        return np.concatenate([items.literals_of(self.row) for items in items_in(self.statement.body)]) >> 1

    @property
    def as_typed(self) -> dict[str, Plain]:
        """The bindings, with each cell in its own spelling."""
        return self.statement.loop.values_at(self.row)


def evaluate(network: Network, states: Bools) -> Scores:
    """Goodness is the nearest float to the truth if the weights `is_exact`, and else within their `blur` of it."""
    goodness, broken = np.zeros(len(states)), np.zeros(len(states), np.int64)
    soft, gates = [], []
    for batch, weights in zip(network.soft, network.weights.floats, strict=True):
        if network.circuit is None and len(weights) > MANY and (gate := _gate_of(batch.body)):
            gates.append((gate, weights))
        else:
            soft.append((batch.body, weights))
    for rows, truth in _in_blocks(network, states) if soft or network.hard else ():
        for batch in network.hard:
            broken[rows] += np.count_nonzero(measure(batch.body, truth), axis=0)
        for body, weights in soft:
            goodness[rows] += np.einsum("i,ij->j", weights, measure(body, truth))
    for first in range(0, len(states), 8) if gates else ():
        goodness[first : first + 8] += _earned(gates, states[first : first + 8], network.weights.is_exact)
    return Scores(network.weights.unscaled(goodness), broken)


def _gate_of(body: Body) -> Gate | None:
    """The formula that a soft statement earns its weight by, if it has one."""
    if isinstance(body, Pairs) and body.partners is None and body.items.width == 2:
        return Gate("and", body.items)
    return body.gate if isinstance(body, Formula) else None


def _earned(gates: list[tuple[Gate, Floats]], states: Bools, is_exact: bool) -> Floats:
    """Up to eight states are the bits of a byte. Exact weights are added up for each such byte.

    Others are added up for each state, or else its rounding would depend on the states beside it.
    """
    bits = (1 << np.arange(len(states))).astype(np.uint8)
    truth = truth_of(np.einsum("i,ij->j", bits, states.view(np.uint8))[None])
    held = [(holds(gate, truth)[:, 0], weights) for gate, weights in gates]
    if not is_exact:
        return np.array([sum(np.einsum("i,i", weights, own & bit > 0) for own, weights in held) for bit in bits])
    totals = sum(sum_by(own, weights, 256) for own, weights in held)
    earned: Floats = ((np.arange(256) & bits[:, None] > 0) * totals).sum(axis=1)
    return earned


def exact_goodness(network: Network, states: Bools) -> list[Fraction] | None:
    """With every digit, by slow arithmetic. None if the weights are not known exactly."""
    if network.weights.long is None:
        return None
    (weights, denominator), totals = network.weights.long, np.zeros(len(states), object)
    for rows, truth in _in_blocks(network, states):
        for batch, own in zip(network.soft, weights, strict=True):
            totals[rows] += own @ whole_measure(batch.body, truth)
    return [Fraction(total, denominator) for total in totals]


def _in_blocks(network: Network, states: Bools) -> Iterator[tuple[slice, Array]]:
    sizes = [len(items.literals) + len(items) for batch in network.batches for items in items_in(batch.body)]
    if network.circuit:  # Its values take 8 bytes each.
        sizes = [4 * (network.items + network.circuit.size)]
    step = max(1, CELLS // max(network.size, 1, *sizes))
    if min(step, len(states)) < NARROW and max(sizes, default=0) > LONG:
        step = 1
    for begin in range(0, len(states), step):
        yield slice(begin, begin + step), values_in(network, states[begin : begin + step])


def ideal_measure(body: Body) -> Floats:
    """For each instance of a soft statement, the measure at which it earns most."""
    assert body.weights is not None
    wanted = (body.weights > 0).astype(np.float64)
    if isinstance(body, Bias):
        return wanted * body.items.lengths
    if isinstance(body, Objective):
        return _whole_ideal(body).astype(np.float64)
    if isinstance(body, Count):
        return 0 * wanted
    if isinstance(body, Pairs) and (body.items.width != 2 or body.partners is not None):
        return wanted * pair_counts(body.items, body.partners)
    return wanted


def is_ideal(network: Network, state: Bools) -> bool:
    """Whether every soft instance has its way, so that no state can be better whatever the weights' sizes."""
    truth = values_in(network, state[None])
    return all(
        ((measure(batch.body, truth)[:, 0] == _whole_ideal(batch.body)) | (batch.body.weights == 0)).all()
        for batch in network.soft
    )


def _whole_ideal(body: Body) -> Array:
    """An objective's total may have more digits than a float."""
    return np.where(body.weights > 0, body.high, body.low) if isinstance(body, Objective) else ideal_measure(body)


def broken_rows(network: Network, state: Bools) -> tuple[Ints, Ints]:
    """The statement and the row of each hard instance that fails, in the order written."""
    truth, failures = values_in(network, state[None]), [np.zeros((2, 0), np.int64)]
    for batch in network.hard:
        rows = np.flatnonzero(measure(batch.body, truth))
        parts = np.searchsorted(batch.starts, rows, side="right") - 1
        failures.append(np.array([batch.statements[parts], rows - batch.starts[parts]]))
    statements, rows = np.hstack(failures)
    order = np.argsort(statements, kind="stable")
    return statements[order], rows[order]


def broken_instances(network: Network, state: Bools) -> Iterator[Instance]:
    statements, rows = broken_rows(network, state)
    return (
        Instance(network.statements[place], row) for place, row in zip(statements.tolist(), rows.tolist(), strict=True)
    )


def keeps(network: Network, instances: Iterable[Instance], state: Bools) -> bool:
    """Whether the state keeps all of these hard instances."""
    truth = values_in(network, state[None])
    return not any(
        measure(statement.body, truth)[[instance.row for instance in own]].any()
        for statement, own in groupby(instances, lambda instance: instance.statement)
    )


def computed_values(network: Network, state: Bools) -> Iterator[list[float]]:
    """For each family of integers or definitions, its members' values. Those of a formula are True or False."""
    values = values_in(network, state[None])[:, 0].astype(np.int64) if network.computed else np.zeros(0, np.int64)
    for family in network.computed:
        if family.literals is not None:
            yield (values[family.literals] > 0).tolist()
        elif (quantity := family.quantity) is not None:
            amounts = np.ones(len(quantity.first))
            amounts[quantity.is_variable] = values[quantity.first[quantity.is_variable]]
            terms = numbers.calculate("*", quantity.coefficients, Numbers(amounts), FEW)
            totals = numbers.totals_by(quantity.owners, terms, quantity.rows)
            if totals.is_plain:
                yield list(map(plain_number, totals.floats.tolist()))
            else:
                yield [plain_number(numbers.plain(totals.fraction(row))) for row in range(quantity.rows)]


def values_in(network: Network, states: Bools) -> Array:
    """The `truth` that statements are measured on. It is numbers if the network computes anything."""
    return network.circuit.values(states) if network.circuit else truth_of(states)


def truth_of(states: Array) -> Array:
    """A row for each literal and a column for each state."""
    truth = np.empty((2 * states.shape[1], len(states)), states.dtype)
    truth[::2] = states.T
    truth[1::2] = ~truth[::2]
    return truth


def measure(body: Body, truth: Array) -> Array:
    """For each instance and state: how many times a soft one earns its weight, or whether a hard one fails."""
    match body:
        case Bias():
            return _totals(body.items, truth)
        case Pairs(partners=None) if body.items.width == 2:
            return _totals(body.items, truth) >> 1
        case Pairs():
            on = _totals(body.items, truth).astype(np.int64)
            return on * (on - 1) // 2 if body.partners is None else on * _totals(body.partners, truth)
        case Count(weights=None):
            totals = _totals(body.items, truth, body.factors)
            return (totals < body.low[:, None]) | (totals > body.high[:, None])
        case Count():
            return -np.square(_distances(body, truth), dtype=np.float64)
        case Objective():
            totals = _totals(body.items, truth, body.factors)
            return totals + body.constants[:, None]
        case Formula():
            return ~holds(body.gate, truth) if body.weights is None else holds(body.gate, truth)


def whole_measure(body: Body, truth: Array) -> Array:
    """A soft statement's measure in Python's integers, which hold the square of any distance."""
    if isinstance(body, Count):
        squares: Array = np.square(_distances(body, truth).astype(object))
        return -squares
    return measure(body, truth).astype(np.int64).astype(object)


def _distances(count: Count, truth: Array) -> Array:
    totals = _totals(count.items, truth, count.factors)
    distances: Array = np.maximum(np.maximum(count.low[:, None] - totals, totals - count.high[:, None]), 0)
    return distances


def holds(gate: Gate, truth: Array) -> Array:
    """`truth` may also be bytes, with a state in each bit, and then so is the answer."""
    items, operation = gate.items, OPERATIONS.get(gate.operator, np.bitwise_xor)
    kind = np.uint8 if truth.dtype == np.uint8 else bool
    on = truth.take(items.literals, axis=0).astype(kind, copy=False)
    if items.width is not None and 0 < items.width <= 16:
        columns = [on[column :: items.width] for column in range(items.width)]
    else:
        columns = [reduce_rows(operation, on, items.starts, 255 if gate.operator == "and" else 0)]
    result: Array = reduce(operation, [*columns, *(holds(inner, truth) for inner in gate.gates)])
    return ~result if gate.operator == "even" else result


def _totals(items: Items, truth: Array, factors: Ints | None = None) -> Array:
    """The sum of each instance's true items."""
    ones = truth.view(np.uint8) if truth.dtype == bool else truth
    if factors is None and items.width is not None and 0 < items.width <= 16:
        totals = ones.take(items.literals[:: items.width], axis=0)
        for column in range(1, items.width):
            totals += ones.take(items.literals[column :: items.width], axis=0)
        return totals
    on = ones.take(items.literals, axis=0)
    return reduce_rows(np.add, on.astype(np.int32) if factors is None else on * factors[:, None], items.starts)
