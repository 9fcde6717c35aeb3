"""Shows that flips and swaps lead from every valid state to one and the same, and so from any to any other.

A unit can always go to a value that harms none of its rules. Once it is there, some rules hold whatever the rest do,
and so more units have such a value. A group does the same by swaps, which keep its own count. If that accounts for
every rule, the valid states are connected.
"""

from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Bools, Ints, reduce_rows, runs
from csnc.language.literals import Items
from csnc.lower.rules import Rules

MOST_WORK = 3e8  # Entries looked at, or a few seconds. A chain of implications takes a round for every two links.


class Peeled(NamedTuple):
    """The state that moves lead to in the units that are `is_set`, and the rules that were left in the way."""

    state: Bools
    is_set: Bools
    is_left: Bools


def groups_among(rules: Rules, size: int) -> Bools:
    """The counts with two ends that share no unit with another such rule."""
    is_two_sided = (rules.low > 0) & (rules.high < rules.totals)
    units = rules.items.literals >> 1
    shared = np.bincount(units[is_two_sided[rules.owners]], minlength=size)[units] > 1
    is_alone = ~reduce_rows(np.logical_or, shared, rules.items.starts)
    is_group: Bools = is_two_sided & is_alone & (rules.totals == rules.items.lengths)
    return is_group


def peel(rules: Rules, is_group: Bools, is_wanted: Bools) -> Peeled:
    """`is_wanted` has the literals whose loss could harm some other rule, which is never taken to hold."""
    groups, size = rules.where(is_group), len(is_wanted) // 2
    # Each end of a rule is a side: literals whose factors must come to its need.
    lower, upper = ~is_group & (rules.low > 0), ~is_group & (rules.high < rules.totals)
    items = Items.chain([rules.items.where(lower), rules.items.where(upper).negated()])
    sources = np.concatenate([np.flatnonzero(lower), np.flatnonzero(upper)])
    needs = np.concatenate([rules.low[lower], (rules.totals - rules.high)[upper]])
    sides, literals, factors = items.owners, items.literals, rules.factors[rules.items.entries(sources)]

    state, is_set, work = np.zeros(size, bool), np.zeros(size, bool), 0
    is_loose = np.bincount(groups.items.literals >> 1, minlength=size) == 0
    while work < MOST_WORK:
        is_needed = is_wanted.copy()
        is_needed[literals] = True
        is_ready = is_loose & ~(is_needed[::2] & is_needed[1::2])
        values = is_needed[::2].copy()
        members = _harmless_members(groups, is_needed)
        is_ready[members >> 1], values[members >> 1] = True, members & 1 == 0
        is_ready &= ~is_set
        if not is_ready.any():
            break
        state[is_ready], is_set = values[is_ready], is_set | is_ready
        is_true = is_ready[literals >> 1] & (state[literals >> 1] != literals & 1)
        np.subtract.at(needs, sides[is_true], factors[is_true])
        is_open = ~is_set[literals >> 1] & (needs[sides] > 0)
        sides, literals, factors = sides[is_open], literals[is_open], factors[is_open]
        work += len(literals) + size
    is_left = np.zeros(len(rules), bool)
    is_left[sources[sides]] = True
    is_left[is_group] = ~is_set[groups.items.literals[groups.items.starts[:-1]] >> 1]
    return Peeled(state, is_set, is_left)


def _harmless_members(groups: Rules, is_needed: Bools) -> Ints:
    """A true literal for each member of each group that can meet its count and harm no other rule."""
    literals, starts, owners = groups.items.literals, groups.items.starts, groups.owners
    must, must_not = is_needed[literals], is_needed[literals ^ 1]
    musts, may, torn = (
        reduce_rows(np.add, mask.astype(np.int64), starts) for mask in (must, ~must_not, must & must_not)
    )
    is_ready = (torn == 0) & (musts <= groups.high) & (may >= groups.low)
    order = np.lexsort([must_not, ~must, owners])  # Those that must be true, and then those that may.
    is_true = runs(np.zeros_like(musts), groups.items.lengths) < np.maximum(musts, groups.low)[owners]
    members: Ints = (literals[order] ^ ~is_true)[is_ready[owners]]
    return members
