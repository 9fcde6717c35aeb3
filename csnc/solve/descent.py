"""A unit's input, and the threshold rule: a unit is on if its net input is positive."""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.jit import inlined, kernel


class Couplings(NamedTuple):
    starts: Ints
    columns: Ints
    weights: Floats
    biases: Floats


@inlined
def inputs(couplings: Couplings, levels: Array, unit: Any, floor: float) -> tuple[float, float]:
    """The excitation and the inhibition from other units, each of which sends no less than `floor`."""
    starts, columns, weights, _ = couplings
    excitation = inhibition = 0.0
    for entry in range(np.uint64(starts[unit]), np.uint64(starts[unit + 1])):
        sent = max(np.float64(levels[np.uint32(columns[entry])]), floor)
        excitation += max(weights[entry], 0.0) * sent
        inhibition += min(weights[entry], 0.0) * sent
    return excitation, inhibition


@inlined
def is_on(excitation: float, inhibition: float, bias: float) -> bool:
    """What is left of 0.1 + 0.2 - 0.3 is not input."""
    return excitation + inhibition + bias > 1e-15 * (excitation - inhibition + abs(bias))


@kernel
def descend(couplings: Couplings, states: Bools, order: Ints, settled: Bools) -> None:
    """One cycle of each unsettled run. Run r visits the units `order[r % len(order)]`."""
    for run in range(len(states)):
        if settled[run]:
            continue
        state: Array = states[run]
        settled[run] = True
        for unit in order[run % len(order)]:
            excitation, inhibition = inputs(couplings, state, unit, 0.0)
            on = is_on(excitation, inhibition, couplings.biases[unit])
            settled[run] &= on == state[unit]
            state[unit] = on
