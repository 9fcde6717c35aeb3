"""A pigeonhole test: whether an empty exactly-one group can always be filled without passing a limit."""

import numpy as np

from csnc.base.arrays import Bools, Ints, max_by, reduce_rows, sum_by
from csnc.lower.rules import Rules

MOST_PAIRS = 4_000_000  # Of units that share a limit. This many take about half a second.
SURE = 1 - 1e-6  # Far more than the sums below can be rounded by.


def components_with_room(rules: Rules, unit_parts: Ints, rule_parts: Ints, count: int) -> Bools:
    """Those whose hard rules are disjoint exactly-one groups, upper limits and clamps, and whose groups have room."""
    literals, lengths, size = rules.items.literals, rules.items.lengths, len(unit_parts)
    is_group = rules.plain & (rules.low == 1) & (rules.high == 1) & (lengths > 1)
    is_limit = (reduce_rows(np.bitwise_or, literals & 1, rules.items.starts) == 0) & (rules.low == 0) & (lengths > 1)
    memberships = sum_by(literals >> 1, is_group[rules.owners], size)
    fits: Bools = sum_by(rule_parts, ~is_group & ~is_limit & (lengths > 1), count) == 0
    fits &= sum_by(unit_parts, memberships > 1, count) == 0
    groups, limits = (rules.where(kind & fits[rule_parts]) for kind in (is_group, is_limit))
    if not len(groups) or np.square(limits.items.lengths, dtype=np.float64).sum() > MOST_PAIRS:
        return np.zeros(count, bool)
    is_barred = np.zeros(2 * size, bool)
    is_barred[rules.clamps] = True
    crowded = ~_have_room(groups, limits, is_barred[1::2])
    fits[rule_parts[is_group & fits[rule_parts]][crowded]] = False
    return fits


def _have_room(groups: Rules, limits: Rules, is_barred: Bools) -> Bools:
    """For each group, whether it has more options than the others can block, with one unit on in each."""
    from scipy.sparse import csr_array

    size, count, units = len(is_barred), len(groups), limits.items.literals >> 1
    group_of = count + np.arange(size)  # A unit in no group is alone.
    group_of[groups.items.literals >> 1] = groups.owners
    blocking = limits.high[limits.owners] - limits.factors + 1  # The least total that leaves no room for the unit.
    is_option = (group_of < count) & ~is_barred & (sum_by(units, blocking <= 0, size) == 0)

    own = is_option[units]
    shares = csr_array((1 / blocking[own], (group_of[units[own]], limits.owners[own])), shape=(count, len(limits)))
    loads = csr_array((limits.factors.astype(np.float64), (limits.owners, units)), shape=(len(limits), size))
    blocks = (shares @ loads).tocoo()  # How much of a group each unit blocks, counted in options.
    rivals = group_of[blocks.col]
    pairs, places = np.unique(blocks.row * np.int64(count + size) + rivals, return_inverse=True)
    worst = max_by(places, blocks.data * (rivals != blocks.row), len(pairs))
    return sum_by(pairs // (count + size), worst, count) < SURE * np.bincount(group_of[is_option], minlength=count)
