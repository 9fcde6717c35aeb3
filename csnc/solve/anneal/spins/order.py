"""The order in which a sweep visits the units of a sparse graph."""

import numpy as np

from csnc.base.arrays import Array, Ints
from csnc.base.jit import kernel

SPARSE = 13  # Neighbours. With more, it makes no difference to the speed whether neighbours follow one another.
NEARBY = 13  # Units are reordered only within runs of two to this power, to keep what locality they have.


def sweep_order(starts: Array, columns: Array) -> Ints:
    """Like rows together, so that loops predict, and neighbours apart, so that no update waits."""
    size = len(starts) - 1
    keys = np.empty(size, np.int64)
    _rank(starts, columns, np.zeros(size, np.uint8), len(columns) <= SPARSE * size, keys)
    keys.sort()
    return keys & 2**32 - 1


@kernel
def _rank(starts: Array, columns: Array, colours: Array, by_colour: bool, keys: Ints) -> None:
    """A key is a unit's run, its length, its colour and then its number. Colours are greedy, and are single bits."""
    for unit in range(len(keys)):
        taken = 0
        if by_colour:
            for entry in range(starts[unit], starts[unit + 1]):
                taken |= colours[columns[entry]]
        colours[unit] = ~taken & taken + 1
        length = min(int(np.int64(starts[unit + 1] - starts[unit])), 255)
        keys[unit] = ((unit >> NEARBY << 8 | length) << 8 | np.int64(colours[unit])) << 32 | unit
