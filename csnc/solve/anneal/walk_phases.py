"""What comes before and after a walk. On a large problem each takes seconds, so each can be broken off.

A phase is given the position to go on from, and the entries that it may visit. It gives the next position, or DONE.
"""

from typing import Any

import numpy as np

from csnc.base.address import by_address
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal import tuning
from csnc.solve.anneal.walk_accept import add_to_rules, distance, make, mark, switch, try_rules
from csnc.solve.anneal.walk_state import ABSENT, ONE, SearchSpace, U, Walker

DONE = -1


@inlined
def _entries(space: SearchSpace, option: Any) -> int:
    """About how many a change to this option visits."""
    entries = 4
    for starts in (space.weights.starts, space.conflicts.starts, space.uses.starts):
        entries += int(np.int64(starts[option + ONE] - starts[option]))
    return entries


@kernel
def begin(space: SearchSpace, walker: Walker, first: int, budget: int) -> int:
    """Turns on the chosen options, in a walker that has none on: first in the rules' totals, and then in the rest."""
    space, walker = by_address(space), by_address(walker)
    counters, groups = walker.counters[0], len(walker.chosen)
    for position in range(first, 2 * groups):
        if budget <= 0:
            return position
        option = walker.chosen[position if position < groups else position - groups]
        budget -= _entries(space, option)
        if position < groups:
            add_to_rules(space, walker, option, 1)
        else:
            switch(space, walker, option, 1)
    for number in range(len(walker.rules)):
        rule = walker.rules[number]
        counters.goodness -= rule.soft_weight * np.float64(distance(rule)) ** 2
        mark(walker, U(len(space.conflicts.columns) + number), rule.hard_weight > 0 and distance(rule) > 0)
    counters.fewest_broken, counters.best_goodness = counters.broken, counters.goodness
    return DONE


@kernel
def restore(space: SearchSpace, walker: Walker, first: int, budget: int) -> int:
    """Returns to the best state."""
    space, walker = by_address(space), by_address(walker)
    for group in range(first, len(walker.best)):
        if budget <= 0:
            return group
        if walker.chosen[group] != walker.best[group]:
            budget -= _entries(space, walker.chosen[group]) + _entries(space, walker.best[group])
            make(space, walker, walker.best[group : group + 1])
    return DONE


@kernel
def exchange(space: SearchSpace, walker: Walker, first: int, budget: int) -> int:
    """In each rule, trades the worst member that is on for the best that is off, while that gains and is as valid."""
    space, walker = by_address(space), by_address(walker)
    counters, most, position = walker.counters[0], tuning.POLISH_EXCHANGES, first
    while position < most * len(walker.rules):
        if budget <= 0:
            return position
        number, lowest, highest = position // most, np.inf, -np.inf
        for entry in range(space.members.starts[number], space.members.starts[number + 1]):
            option, budget = space.members.columns[entry], budget - 1
            none, current = space.starts[space.groups[option]], walker.chosen[space.groups[option]]
            if space.labels[none] != ABSENT or none == option:
                continue
            if current == option and walker.field[option] < lowest:
                lowest, walker.move[0], walker.undo[1] = walker.field[option], none, option
            elif current == none and walker.field[option] > highest and walker.conflict_field[option] < 0.5:
                highest, walker.move[1], walker.undo[0] = walker.field[option], option, none
        if highest > lowest:
            before, broken = counters.goodness, counters.broken
            budget -= _entries(space, walker.move[1]) + _entries(space, walker.undo[1])
            make(space, walker, walker.move[:2])
            if counters.goodness > before and counters.broken <= broken:
                position += 1
                continue
            make(space, walker, walker.undo[:2])
        position = (number + 1) * most
    return DONE


@kernel
def climb(space: SearchSpace, walker: Walker, first: int, budget: int) -> int:
    """One sweep of the shifts that gain goodness and break nothing more."""
    space, walker = by_address(space), by_address(walker)
    counters, field, conflicts = walker.counters[0], walker.field, walker.conflict_field
    for position in range(first, len(space.groups)):
        if budget <= 0:
            return position
        new, old = U(position), walker.chosen[space.groups[position]]
        if old == new:
            continue
        budget -= _entries(space, old) + _entries(space, new)
        soft_old, hard_old = try_rules(space, walker, old, -1)
        soft_new, hard_new = try_rules(space, walker, new, 1)
        add_to_rules(space, walker, old, 1)
        add_to_rules(space, walker, new, -1)
        gain = field[new] - field[old] + soft_old + soft_new
        size = abs(field[new]) + abs(field[old]) + abs(soft_old) + abs(soft_new)
        if gain > 1e-14 * size and hard_old + hard_new + conflicts[new] - conflicts[old] < 1e-6:
            walker.move[0], walker.undo[0], broken = new, old, counters.broken
            make(space, walker, walker.move[:1])
            if counters.broken > broken:
                make(space, walker, walker.undo[:1])
    return DONE
