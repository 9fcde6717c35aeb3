"""Scores states from the statements alone. Every goodness and validity that is reported comes from here.

A batch of states is a boolean array with a row for each state and a column for each hypothesis.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, reduce_rows
from csnc.language.statements import Bias, Body, Count, Formula, Gate, Items, Pairs, Statement, items_in
from csnc.language.values import Plain
from csnc.model.graph import Network

CELLS = 1 << 22  # Items times states held at once.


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
        return self.statement.loop.values_at(self.row)


def evaluate(network: Network, states: Bools) -> Scores:
    scores = Scores(np.zeros(len(states)), np.zeros(len(states), np.int64))
    sizes = [len(items.literals) + len(items) for batch in network.batches for items in items_in(batch.body)]
    step = max(1, CELLS // max(network.size, 1, *sizes))
    for begin in range(0, len(states), step):
        truth = truth_of(states[begin : begin + step])
        for batch in network.batches:
            amounts = measure(batch.body, truth)
            if batch.body.weights is None:
                scores.broken[begin : begin + step] += np.count_nonzero(amounts, axis=0)
            else:
                scores.goodness[begin : begin + step] += np.einsum("i,ij->j", batch.body.weights, amounts)
    return scores


def broken_instances(network: Network, state: Bools) -> Iterator[Instance]:
    """The hard instances that fail, in the order written."""
    truth = truth_of(state[None])
    failures: list[tuple[int, int]] = []
    for batch in network.batches:
        if batch.body.weights is None:
            rows = np.flatnonzero(measure(batch.body, truth))
            parts = np.searchsorted(batch.starts, rows, side="right") - 1
            failures += zip(batch.statements[parts].tolist(), (rows - batch.starts[parts]).tolist(), strict=True)
    return (Instance(network.statements[position], row) for position, row in sorted(failures))


def truth_of(states: Bools) -> Bools:
    """A row for each literal and a column for each state."""
    truth = np.empty((2 * states.shape[1], len(states)), bool)
    truth[::2] = states.T
    truth[1::2] = ~truth[::2]
    return truth


def measure(body: Body, truth: Bools) -> Array:
    """For each instance and state: how many times a soft one earns its weight, or whether a hard one fails."""
    match body:
        case Bias():
            return _totals(body.items, truth)
        case Pairs(partners=None) if body.items.width == 2:
            return _totals(body.items, truth) >> 1
        case Pairs():
            on = _totals(body.items, truth).astype(np.int64)
            return on * (on - 1) // 2 if body.partners is None else on * _totals(body.partners, truth)
        case Count():
            totals, low, high = (
                _totals(body.items, truth, body.factors),
                body.low[:, None],
                body.high[:, None],
            )
            if body.weights is None:
                return (totals < low) | (totals > high)
            return -np.square(np.maximum(np.maximum(low - totals, totals - high), 0), dtype=np.float64)
        case Formula():
            return ~holds(body.gate, truth) if body.weights is None else holds(body.gate, truth)


def holds(gate: Gate, truth: Bools) -> Bools:
    inputs = [holds(inner, truth) for inner in gate.gates]
    totals = _totals(gate.items, truth)
    operation: np.ufunc
    if gate.operator == "and":
        operation, result = np.logical_and, totals == gate.items.lengths[:, None]
    elif gate.operator == "or":
        operation, result = np.logical_or, totals > 0
    else:
        operation, result = np.logical_xor, totals & 1 == (gate.operator == "xor")
    for inner in inputs:
        operation(result, inner, out=result)
    return np.asarray(result)


def _totals(items: Items, truth: Bools, factors: Ints | None = None) -> Array:
    """The sum of each instance's true items."""
    ones = truth.view(np.uint8)
    if factors is None and items.width is not None and 0 < items.width <= 16:
        totals = ones.take(items.literals[:: items.width], axis=0)
        for column in range(1, items.width):
            totals += ones.take(items.literals[column :: items.width], axis=0)
        return totals
    on = ones.take(items.literals, axis=0)
    return reduce_rows(np.add, on.astype(np.int32) if factors is None else on * factors[:, None], items.starts)
