"""The computed variables of a whole problem, in an order in which they can be computed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.language.variables import Definitions, Operation


@dataclass(eq=False)
class Circuit:
    """The first `units` variables are true or false, and each of the rest is an output of one of the `definitions`.

    Each of those reads only units and earlier outputs. Variable v runs from `low[v]` to `high[v]`.
    """

    units: int
    definitions: list[Definitions]
    low: Ints
    high: Ints

    @staticmethod
    def of(units: int, blocks: Iterable[Definitions]) -> "Circuit":
        """From blocks that are in order. Those of one operation and one depth are joined."""
        blocks = [block for block in blocks if len(block)]
        depths = np.zeros(units + sum(map(len, blocks)), np.int32)
        alike: defaultdict[tuple[int, Operation], list[Definitions]] = defaultdict(list)
        for block in blocks:
            depth = 0 if block.operation == "integer" else int(depths[block.items.literals >> 1].max(initial=0))
            depths[block.outputs] = depth + 1
            alike[depth, block.operation].append(block)
        low, high = np.zeros(len(depths), np.int64), np.ones(len(depths), np.int64)
        circuit = Circuit(units, [Definitions.chain(alike[key]) for key in sorted(alike)], low, high)
        for block in circuit.definitions:
            low[block.outputs], high[block.outputs] = block.output_range(*circuit.range_of(block.items.literals))
        return circuit

    @property
    def size(self) -> int:
        return len(self.low)

    @cached_property
    def integers(self) -> Definitions | None:
        return next((block for block in self.definitions if block.operation == "integer"), None)

    def range_of(self, literals: Ints) -> tuple[Ints, Ints]:
        is_negated = literals & 1 == 1
        return np.where(is_negated, 0, self.low[literals >> 1]), np.where(is_negated, 1, self.high[literals >> 1])

    def is_binary(self, literals: Ints) -> Bools:
        low, high = self.range_of(literals)
        return (low >= 0) & (high <= 1)

    def values(self, states: Bools) -> Ints:
        """A row for each literal and a column for each state."""
        values = np.zeros((2 * self.size, len(states)), np.int64)
        values[: 2 * self.units : 2], values[1 : 2 * self.units : 2] = states.T, ~states.T
        for block in self.definitions:
            outputs = block.compute(values[block.items.literals])
            values[2 * block.outputs], values[2 * block.outputs + 1] = outputs, 1 - outputs
        return values

    def inputs_of(self, variables: Ints) -> Bools:
        """These variables, and all that they are computed from."""
        reached = np.zeros(self.size, bool)
        reached[variables] = True
        for block in reversed(self.definitions):
            reached[block.items.literals[reached[block.outputs].repeat(block.items.lengths)] >> 1] = True
        return reached

    def spell(self, states: Bools, amounts: Ints) -> None:
        """Sets the bits of the integers. `amounts` has a row of their values for each state.

        A last step that is cut down gives some values two spellings, so it is used only where it has to be.
        """
        assert self.integers is not None
        bits, steps = self.integers.items, self.integers.factors
        places = np.arange(len(steps)) - bits.starts[bits.owners]
        lasts = (bits.starts[1:] - 1)[bits.owners]
        above = (amounts - self.integers.constants)[:, bits.owners]
        uses_last = above >> places[lasts] > 0
        rest = above - uses_last * steps[lasts]
        states[:, bits.literals >> 1] = np.where(np.arange(len(steps)) == lasts, uses_last, rest >> places & 1)

    def respelled(self, states: Bools) -> Bools:
        """Equal values then have equal states."""
        if self.integers is None:
            return states
        states = states.copy()
        self.spell(states, self.amounts(states))
        return states

    def amounts(self, states: Bools) -> Ints:
        """For each state, a row of the integers' values."""
        assert self.integers is not None
        return self.integers.compute(states.T[self.integers.items.literals >> 1]).T
