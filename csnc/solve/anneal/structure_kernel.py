"""Passes over all the rules that find structure. In numpy, each would need several copies of a large problem."""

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
    """Lists each option's rivals in other groups from `ends[option]` on. With no `columns`, it only counts them."""
    for rule in range(len(pairwise)):
        if pairwise[rule]:
            for a in options[starts[rule] : starts[rule + 1]]:
                for b in options[starts[rule] : starts[rule + 1]]:
                    if groups[a] != groups[b]:
                        if len(columns):
                            columns[ends[a]] = b
                        ends[a] += 1


@kernel
def join(starts: Ints, entries: Ints, are_rules: bool, parents: Ints) -> int:
    """Union-find over rows of literals, or else of each unit's neighbours. Gives how many pieces it joined."""
    joins, shift = 0, 1 if are_rules else 0
    for row in range(len(starts) - 1):
        if starts[row] < starts[row + 1]:
            first = _root(parents, entries[starts[row]] >> 1 if are_rules else row)
            for entry in entries[starts[row] : starts[row + 1]]:
                other = _root(parents, entry >> shift)
                joins += other != first
                parents[max(first, other)] = first = min(first, other)
    return joins


@inlined
def _root(parents: Ints, unit: int) -> int:
    while parents[unit] != unit:
        parents[unit] = parents[parents[unit]]
        unit = parents[unit]
    return unit
