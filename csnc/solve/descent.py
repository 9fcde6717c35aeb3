"""The threshold rule as a kernel: each unit follows the sign of its net input until none changes."""

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.jit import kernel


@kernel
def descend(
    starts: Ints, columns: Ints, weights: Floats, biases: Floats, states: Bools, order: Ints, settled: Bools
) -> None:
    """One cycle of each unsettled run. Run r visits the units `order[r % len(order)]`."""
    for run in range(len(states)):
        if settled[run]:
            continue
        state: Array = states[run]
        settled[run] = True
        for unit in order[run % len(order)]:
            net, size = biases[unit], abs(biases[unit])
            for entry in range(np.uint64(starts[unit]), np.uint64(starts[unit + 1])):
                term = weights[entry] * state[np.uint32(columns[entry])]
                net += term
                size += abs(term)
            on = net > 1e-15 * size  # What is left of 0.1 + 0.2 - 0.3 is not input.
            settled[run] &= on == state[unit]
            state[unit] = on
