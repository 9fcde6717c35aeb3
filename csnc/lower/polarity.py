"""Which way a search would like each computed variable to be wrong. It needs to be held only from that side."""

from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.lower.flat import Flat


class Polarity(NamedTuple):
    """For each variable, whether a greater value can ever help, and whether a smaller one can."""

    up: Bools
    down: Bools

    def note(self, literals: Ints, up: Bools, down: Bools) -> None:
        is_negated = literals & 1 == 1
        self.up[literals[np.where(is_negated, down, up)] >> 1] = True
        self.down[literals[np.where(is_negated, up, down)] >> 1] = True


def polarity(flat: Flat) -> Polarity:
    circuit, rules = flat.circuit, flat.rules
    assert circuit is not None
    has_weights, is_reward = np.diff(flat.weights.indptr) > 0, rules.weights < 0
    found = Polarity((flat.biases > 0) | has_weights, (flat.biases < 0) | has_weights)
    has_low, has_high = (rules.low > 0) | is_reward, (rules.high < rules.totals) | is_reward
    found.note(rules.items.literals, has_low[rules.owners], has_high[rules.owners])
    for block in reversed(circuit.definitions):
        literals, outputs = block.items.literals, block.outputs[block.items.owners]
        up, down = found.up[outputs], found.down[outputs]
        is_monotone = np.full(len(literals), block.operation != "parity")
        if block.operation == "product":
            is_monotone = (circuit.range_of(literals)[0].reshape(-1, 2) >= 0).all(axis=1).repeat(2)
        rises, falls = ~is_monotone | (block.factors > 0), ~is_monotone | (block.factors < 0)
        found.note(literals, (up & rises) | (down & falls), (down & rises) | (up & falls))
    return found


def is_read(flat: Flat) -> Bools:
    """For each variable, whether anything but a bias depends on it."""
    found: Bools = np.diff(flat.weights.indptr) > 0
    for block in (flat.rules, *(flat.circuit.definitions if flat.circuit else ())):
        found[block.items.literals >> 1] = True
    return found
