"""Lists every state that keeps some rules, with numpy alone.

Units are set one at a time in all the partial states at once, and a state is dropped as soon as one of its
rules is out of reach. An exactly-one group of k units so multiplies the states by k, and not by 2 ** k.
"""

from math import inf
from time import perf_counter

import numpy as np

from csnc.base.arrays import Bools, reduce_rows
from csnc.language.statements import Items
from csnc.lower.rules import Rules

MOST_UNITS = 2000
MOST_CELLS = 200_000_000  # Units times states held at once.


def valid_states(rules: Rules, size: int, effort: float, deadline: float = inf) -> Bools | None:
    """A row for each, or None if that would take more than about `effort` byte operations."""
    units = rules.items.literals >> 1
    if size > MOST_UNITS or len(units) > effort / 100 or 2.0 ** min(size - len(np.unique(units)), 99) > effort:
        return None
    if (rules.items.lengths == 0).any():
        return np.zeros((0, size), bool)
    order = np.argsort(~np.isin(np.arange(size), rules.clamps >> 1), kind="stable")
    steps = np.argsort(order)[units]  # When each entry's unit is set.
    negated = (rules.items.literals & 1).astype(bool)
    factors = rules.factors.astype(np.int8 if rules.totals.max(initial=0) < 127 else np.int64)
    by_step = Items.of_owners(np.sort(steps), np.argsort(steps, kind="stable"), size)

    states = np.zeros((0, 1), bool)
    for step in range(size):
        own = by_step.literals_of(step)
        touched = rules.owners[own]
        entries, starts = rules.items.entries(touched), rules.items.select(touched).starts
        is_set, count = steps[entries] < step, states.shape[1]
        effort -= (is_set.sum() * factors.itemsize + 4 * len(own) + 2 * step) * count
        if effort < 0 or max(step, len(entries)) * count > MOST_CELLS or perf_counter() > deadline:
            return None
        earlier = entries[is_set]
        true = (states[steps[earlier]] != negated[earlier, None]) * factors[earlier, None]
        totals = reduce_rows(np.add, true, np.concatenate([[0], is_set.cumsum()])[starts])
        later = reduce_rows(np.add, rules.factors[entries] * (steps[entries] > step), starts)
        branches = []
        for value in (True, False):
            added = rules.factors[own] * (negated[own] != value)
            low, high = (
                bound.astype(factors.dtype)[:, None]
                for bound in (rules.low[touched] - later - added, rules.high[touched] - added)
            )
            kept = states.compress(((low <= totals) & (totals <= high)).all(axis=0), axis=1)
            branches.append(np.vstack([kept, np.full(kept.shape[1], value)]))
        states = np.hstack(branches)
    return states[np.argsort(order)].T
