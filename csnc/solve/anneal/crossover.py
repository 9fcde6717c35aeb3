"""Partition crossover: where two states differ in regions that do not touch, take the better of each."""

import numpy as np

from csnc.base.arrays import Array, Bools
from csnc.base.jit import kernel
from csnc.solve.descent import Couplings


@kernel
def cross(couplings: Couplings, child: Bools, donors: Bools, queue: Array, sides: Array) -> float:
    """Improves `child` with each donor in turn, and gives the goodness gained.

    The regions where the two agree are tried as well, since for a cut the donor's mirror image is as good.
    """
    starts, columns, weights, biases = couplings
    gained = 0.0
    for donor in donors:
        for unit in range(len(child)):
            sides[unit] = child[unit] != donor[unit]
        for seed in range(len(child)):
            side = sides[seed]
            if side > 1:
                continue
            queue[0], sides[seed] = seed, side + 2
            head, tail, gain, size = 0, 1, 0.0, 0.0
            while head < tail:
                unit = queue[head]
                head += 1
                net = biases[unit]
                for entry in range(np.uint64(starts[unit]), np.uint64(starts[unit + 1])):
                    other = np.uint32(columns[entry])
                    mark = sides[other]
                    # A neighbour in the region flips too, so half its weight counts at each end.
                    net += weights[entry] * (0.5 * (mark & 1 == side) + (child[other] & (mark & 1 != side)))
                    queue[tail] = other
                    tail += mark == side
                    sides[other] = mark + 2 * (mark == side)
                gain += -net if child[unit] else net
                size += abs(net)
            if gain > 1e-13 * size:
                for unit in queue[:tail]:
                    child[unit] = not child[unit]
                gained += gain
    return gained
