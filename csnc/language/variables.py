"""Variables that are computed from others. They are all that integers, definitions and quantities come to.

While a problem is being ground, the units of integers and the computed variables are numbered in ranges of their
own, since more hypotheses may yet be declared. The network then closes the gaps.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from csnc.base.arrays import Ints, owners_of, reduce_rows, runs
from csnc.language.literals import Gate, Items

FIRST_BIT, FIRST_COMPUTED = 2**28, 2**29
Operation = Literal["integer", "sum", "test", "parity", "max", "product"]


@dataclass(eq=False)
class Definitions:
    """Variable `outputs[i]` is computed from row i, whose total is its constant plus its factors times its items.

    An item is a literal. That of a variable which is not true or false is never negated.

    | Operation | Value |
    | --- | --- |
    | integer | The total, over units that nothing else uses. |
    | sum | The total. |
    | test | 1 if the total is at least 0, and else 0. |
    | parity | 1 if the total is odd, and else 0. |
    | max | The greatest item. |
    | product | Its two items multiplied. |
    """

    operation: Operation
    outputs: Ints
    items: Items
    factors: Ints
    constants: Ints

    def __len__(self) -> int:
        return len(self.outputs)

    def select(self, rows: Ints) -> "Definitions":
        factors = self.factors[self.items.entries(rows)]
        return Definitions(self.operation, self.outputs[rows], self.items.select(rows), factors, self.constants[rows])

    def over(self, literals: Ints, outputs: Ints) -> "Definitions":
        return replace(self, items=Items(self.items.starts, literals), outputs=outputs)

    @staticmethod
    def chain(blocks: "list[Definitions]") -> "Definitions":
        outputs, factors, constants = (
            np.concatenate([getattr(block, field) for block in blocks]) for field in ("outputs", "factors", "constants")
        )
        return Definitions(blocks[0].operation, outputs, Items.chain([b.items for b in blocks]), factors, constants)

    def compute(self, inputs: Ints) -> Ints:
        """From a row of values for each item, a row for each output."""
        if self.operation == "max":
            return reduce_rows(np.maximum, inputs, self.items.starts)
        if self.operation == "product":
            return inputs[::2] * inputs[1::2]
        totals = reduce_rows(np.add, inputs * self.factors[:, None], self.items.starts) + self.constants[:, None]
        if self.operation == "test":
            return (totals >= 0).astype(np.int64)
        return totals & 1 if self.operation == "parity" else totals

    def output_range(self, low: Ints, high: Ints) -> tuple[Ints, Ints]:
        if self.operation in ("test", "parity"):
            return np.zeros(len(self), np.int64), np.ones(len(self), np.int64)
        if self.operation == "max":
            return reduce_rows(np.maximum, low, self.items.starts), reduce_rows(np.maximum, high, self.items.starts)
        if self.operation == "product":
            corners = np.array([one[::2] * other[1::2] for one in (low, high) for other in (low, high)])
            is_square = self.items.literals[::2] == self.items.literals[1::2]
            least = corners.min(axis=0)
            return np.where(is_square, np.maximum(least, 0), least), corners.max(axis=0)
        return total_range(self.items, self.factors, self.constants, low, high)


def total_range(items: Items, factors: Ints, constants: Ints, low: Ints, high: Ints) -> tuple[Ints, Ints]:
    """From the least and the greatest value of each item."""
    ends = factors * low, factors * high
    least, most = (reduce_rows(np.add, pick(*ends), items.starts) for pick in (np.minimum, np.maximum))
    return constants + least, constants + most


def steps_for(spans: Ints) -> tuple[Ints, Ints]:
    """For each span 1, 2, 4 and so on, with the last cut down so that all make just the span; and whose each is."""
    counts = np.frexp(spans)[1].astype(np.int64)
    steps, owners = 1 << runs(np.zeros_like(counts), counts), owners_of(counts)
    return np.minimum(steps, spans[owners] + 1 - steps), owners


def name_gate(gate: Gate, define: Callable[[Operation, Items, Ints, Ints], Ints]) -> Ints:
    """A literal that is true exactly where the gate is. `define` gives the literals of new variables."""
    items = Items.side_by_side([gate.items, *(Items.of_columns(name_gate(inner, define)) for inner in gate.gates)])
    if items.width == 1:
        return items.literals ^ (gate.operator == "even")
    ones = np.ones(len(items.literals), np.int64)
    if gate.operator in ("xor", "even"):
        return define("parity", items, ones, np.full(len(items), int(gate.operator == "even")))
    return define("test", items, ones, -items.lengths if gate.operator == "and" else np.full(len(items), -1))


class Variables:
    """The range of each computed variable so far."""

    def __init__(self) -> None:
        self.count = 0
        self._ranges: Ints = np.zeros((2, 1), np.int64)

    def range_of(self, literals: Ints) -> tuple[Ints, Ints]:
        places = np.maximum((literals >> 1) - FIRST_COMPUTED, -1)
        is_unit = (places < 0) | (literals & 1 == 1)
        return np.where(is_unit, 0, self._ranges[0, places]), np.where(is_unit, 1, self._ranges[1, places])

    def next_outputs(self, count: int) -> Ints:
        return FIRST_COMPUTED + self.count + np.arange(count, dtype=np.int32)

    def add(self, definitions: Definitions) -> None:
        end = self.count + len(definitions)
        if end > self._ranges.shape[1]:
            self._ranges = np.hstack([self._ranges, np.zeros((2, end), np.int64)])
        self._ranges[:, self.count : end] = definitions.output_range(*self.range_of(definitions.items.literals))
        self.count = end
