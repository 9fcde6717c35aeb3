"""The greedy choice of rules that share no unit."""

from csnc.base.arrays import Bools, Ints
from csnc.base.jit import kernel


@kernel
def pick_disjoint(order: Ints, starts: Ints, literals: Ints, taken: Bools, picked: Bools) -> None:
    for rule in order:
        picked[rule] = True
        for entry in range(starts[rule], starts[rule + 1]):
            picked[rule] &= not taken[literals[entry] >> 1]
        for entry in range(starts[rule], starts[rule + 1]):
            taken[literals[entry] >> 1] |= picked[rule]
