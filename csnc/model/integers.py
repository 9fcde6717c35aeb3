"""A network's integers as whole numbers, and not as the bits that spell them."""

from functools import cached_property

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.language.literals import Items
from csnc.model.network import Network


class Integers:
    """In the order declared. Integer i runs from `low[i]` to `high[i]`, and is the circuit's `variables[i]`."""

    def __init__(self, network: Network) -> None:
        self.network, circuit, none = network, network.circuit, np.zeros(0, np.int64)
        self.families = [family for family in network.computed if family.bits]
        self.variables = self.low = self.high = self.steps = none
        self.bits = Items(np.zeros(1, np.int64), none)
        if circuit and (block := circuit.integers):
            self.variables, self.bits, self.steps = block.outputs, block.items, block.factors
            self.low, self.high = circuit.low[block.outputs], circuit.high[block.outputs]

    def __len__(self) -> int:
        return len(self.variables)

    @cached_property
    def names(self) -> list[str]:
        return [name for family in self.families for name in family.unit_names()]

    def units_of(self, integer: int) -> Ints:
        return self.bits.literals_of(integer) >> 1

    def amounts(self, states: Bools) -> Ints:
        """A row of values for each state."""
        if self.network.circuit and len(self):
            return self.network.circuit.amounts(states)
        return np.zeros((len(states), 0), np.int64)

    def spelled(self, state: Bools, amounts: Ints) -> Bools:
        """The state with these values for its integers."""
        states = state[None].copy()
        if self.network.circuit and len(self):
            self.network.circuit.spell(states, amounts[None])
        spelled: Bools = states[0]
        return spelled

    def moved(self, state: Bools, integer: int, value: int) -> Bools:
        amounts = self.amounts(state[None])[0]
        amounts[integer] = value
        return self.spelled(state, amounts)

    def whole(self, units: Bools) -> Bools:
        """These units, with all the bits of any integer that has one among them."""
        units, bits, owners = units.copy(), self.bits.literals >> 1, self.bits.owners
        units[bits] = np.isin(owners, owners[units[bits]])
        return units
