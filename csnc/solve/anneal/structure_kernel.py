"""Passes over all the rules that find structure. In numpy, each would need several copies of a large problem."""

from typing import Any

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.base.jit import inlined, kernel


@kernel
def pick_disjoint(order: Ints, starts: Ints, literals: Ints, taken: Bools, picked: Bools) -> None:
    for rule in order:
        picked[rule] = True
        for entry in range(starts[rule], starts[rule + 1]):
            picked[rule] &= not taken[literals[entry] >> 1]
        for entry in range(starts[rule], starts[rule + 1]):
            taken[literals[entry] >> 1] |= picked[rule]


@kernel
def list_conflicts(starts: Ints, options: Ints, pairwise: Bools, groups: Ints, ends: Ints, columns: Ints) -> None:
    """Lists each option's rivals in other groups from `ends[option]` on. With no `columns`, it only counts them.

    A rule with a literal that has no option is not `pairwise` after all.
    """
    for rule in range(len(pairwise)):
        begin, end = np.uint64(starts[rule]), np.uint64(starts[rule + 1])
        for entry in range(begin, end):
            pairwise[rule] &= options[entry] >= 0
        for second in range(begin, end if pairwise[rule] else begin):
            for first in range(begin, second):
                a, b = np.uint32(options[first]), np.uint32(options[second])
                if groups[a] != groups[b]:
                    if len(columns):
                        columns[np.uint32(ends[a])], columns[np.uint32(ends[b])] = b, a
                    ends[a], ends[b] = ends[a] + 1, ends[b] + 1


@kernel
def join(starts: Ints, entries: Ints, are_rules: bool, parents: Ints) -> None:
    """Union-find over rows of literals, or else of each unit's neighbours. Each unit ends just below its root."""
    shift = 1 if are_rules else 0
    for row in range(len(starts) - 1):
        if starts[row] < starts[row + 1]:
            first = _root(parents, entries[starts[row]] >> 1 if are_rules else row)
            for entry in range(np.uint64(starts[row] + shift), np.uint64(starts[row + 1])):
                other = _root(parents, entries[entry] >> shift)
                parents[max(first, other)] = first = min(first, other)
    for unit in range(len(parents)):
        parents[unit] = parents[parents[unit]]


@inlined
def _root(parents: Ints, first: int) -> Any:
    unit = np.uint32(first)
    while np.uint32(parents[unit]) != unit:
        parents[unit] = parents[np.uint32(parents[unit])]
        unit = np.uint32(parents[unit])
    return unit
