"""One-pass kernels that prepare the lanes' weights. On an easy problem, preparing is most of the time."""

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.base.jit import kernel
from csnc.solve.anneal.lanes_kernel import LaneRows
from csnc.solve.descent import Couplings


@kernel
def sum_rows(couplings: Couplings, sums: Floats) -> None:
    """For each unit, the sum of its weights, of their sizes, and of their squares."""
    starts, _, weights, _ = couplings
    for unit in range(len(starts) - 1):
        plain = size = square = 0.0
        for weight in weights[starts[unit] : starts[unit + 1]]:
            plain, size, square = plain + weight, size + abs(weight), square + weight * weight
        sums[0, unit], sums[1, unit], sums[2, unit] = plain, size, square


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
def colour(couplings: Couplings, colours: Ints, taken: Ints) -> None:
    """Greedy colours, from 1, so that neighbours can be kept apart in the sweep."""
    starts, columns, _, _ = couplings
    for unit in range(len(colours)):
        for entry in range(starts[unit], starts[unit + 1]):
            taken[colours[columns[entry]]] = unit + 1
        colours[unit] = 1
        while taken[colours[unit]] == unit + 1:
            colours[unit] += 1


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
