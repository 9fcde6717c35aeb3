"""One-pass kernels that prepare the lanes' weights. On an easy problem, preparing is most of the time."""

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.base.jit import kernel
from csnc.solve.anneal.spins.metropolis_kernel import LaneRows
from csnc.solve.descent import Couplings


@kernel
def common_divisor(numbers: Floats, quantum: float, reach: float) -> float:
    """The largest divisor of `quantum` that all the numbers are multiples of, or 0. It is Euclid's algorithm."""
    largest, inverse = quantum, 1 / quantum
    for number in numbers:
        if abs(number - quantum * np.rint(number * inverse)) <= 1e-15 * reach:
            continue
        rest = abs(number)
        while rest > 1e-9 * reach:
            quantum, rest = rest, abs(quantum - rest * np.rint(quantum / rest))
        quantum = largest / np.rint(largest / quantum)
        inverse = 1 / quantum
        if not abs(number - quantum * np.rint(number * inverse)) <= 1e-15 * reach:
            return 0.0
    return quantum


@kernel
def fill_rows(
    couplings: Couplings, spin_biases: Floats, order: Ints, offsets: Array, quantum: float, bits: int, rows: LaneRows
) -> None:
    """Rounds the weights, and sets each bias so that the unit's bias as a spin survives the rounding."""
    starts, columns, weights, _ = couplings
    mask, inverse, place = (1 << bits) - 1, 1 / quantum, np.uint64(0)
    repeater = ((1 << 32) - 1) // mask
    for position, unit in enumerate(order):
        total = 0
        for entry in range(np.uint64(starts[unit]), np.uint64(starts[unit + 1])):
            whole = np.int64(np.rint(weights[entry] * inverse))
            rows.senders[place], rows.weights[place] = offsets[np.uint32(columns[entry])], (whole & mask) * repeater
            total, place = total + int(whole), place + np.uint64(1)
        rows.starts[position + 1] = place
        rows.biases[position] = (np.int64(np.rint(spin_biases[unit] * inverse - total / 2)) & mask) * repeater
