"""Changes the walk's state, and keeps its fields, totals and lists in step."""

from typing import Any

import numpy as np

from csnc.base.arrays import Array
from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal.walk_state import ABSENT, ONE, SearchSpace, U, Walker

SHORT = 2  # Scoring a move of up to this size changes only the rules' totals. A longer one is scored by making it.


@inlined
def accept(space: SearchSpace, walker: Walker, size: int, owed: float) -> None:
    """Finishes a move that has been scored. The best state breaks the fewest constraints, and then gains most."""
    counters = walker.counters[0]
    counters.goodness += owed
    if size <= SHORT:
        for i in range(size):
            _choose(space, walker, walker.move[i])
    if counters.broken < counters.fewest_broken or (
        counters.broken == counters.fewest_broken and counters.goodness > counters.best_goodness
    ):
        counters.fewest_broken, counters.best_goodness = counters.broken, counters.goodness
        for group in walker.changed[: counters.changed]:
            walker.best[group], walker.is_changed[group] = walker.chosen[group], False
        counters.changed = 0


@inlined
def reject(space: SearchSpace, walker: Walker, size: int) -> None:
    """Takes back a move that has been scored."""
    if size > SHORT:
        make(space, walker, walker.undo[:size])
    elif len(walker.rules):
        for i in range(size):
            add_to_rules(space, walker, walker.undo[i], 1)
            add_to_rules(space, walker, walker.move[i], -1)


@subroutine
def make(space: SearchSpace, walker: Walker, options: Array) -> float:
    """Chooses each option, whatever it is worth. Gives the violation added."""
    violation = 0.0
    for option in options:
        old = walker.chosen[space.groups[option]]
        soft_old, hard_old = try_rules(space, walker, old, -1)
        soft_new, hard_new = try_rules(space, walker, option, 1)
        violation += hard_old + hard_new + walker.conflict_field[option] - walker.conflict_field[old]
        walker.counters[0].goodness += soft_old + soft_new
        _choose(space, walker, option)
    return violation


@inlined
def _choose(space: SearchSpace, walker: Walker, option: Any) -> None:
    counters, group = walker.counters[0], space.groups[option]
    switch(space, walker, walker.chosen[group], -1)
    switch(space, walker, option, 1)
    walker.chosen[group] = option
    if not walker.is_changed[group]:
        walker.is_changed[group], walker.changed[counters.changed] = True, group
        counters.changed += 1


@subroutine
def switch(space: SearchSpace, walker: Walker, option: Any, sign: int) -> None:
    """Turns an option on or off in everything but the rules' totals, which must have been changed already."""
    counters, field = walker.counters[0], walker.field
    walker.on[option] = sign > 0
    counters.goodness += sign * field[option]
    begin, end = space.weights.starts[option], space.weights.starts[option + ONE]
    if len(space.dense) and 5 * (end - begin) > len(field):  # A dense row is added in SIMD lanes.
        row = space.dense[option]
        for other in range(len(field)):
            field[other] += sign * row[other]
    else:
        for entry in range(begin, end):
            field[space.weights.columns[entry]] += sign * space.weights.values[entry]
    in_conflict = walker.conflict_field[option] > 0.5
    for entry in range(space.conflicts.starts[option], space.conflicts.starts[option + ONE]):
        other = space.conflicts.columns[entry]
        walker.conflict_field[other] += sign * walker.constraint_weights[entry]
        if in_conflict and walker.on[other]:
            mark(walker, min(entry, space.conflicts.values[entry]), sign > 0)
    for entry in range(space.uses.starts[option], space.uses.starts[option + ONE]):
        rule = walker.rules[space.uses.columns[entry]]
        if rule.hard_weight:
            mark(walker, U(len(space.conflicts.columns) + space.uses.columns[entry]), distance(rule) > 0)


@inlined
def mark(walker: Walker, constraint: Any, broken: bool) -> None:
    counters, place = walker.counters[0], walker.place[constraint]
    if broken and place == ABSENT:
        walker.place[constraint], walker.broken[counters.broken] = counters.broken, constraint
        counters.broken += 1
    elif not broken and place != ABSENT:
        counters.broken -= 1
        last = walker.broken[counters.broken]
        walker.broken[place], walker.place[last] = last, place
        walker.place[constraint] = ABSENT


@inlined
def distance(rule: Any) -> Any:
    return max(rule.low - rule.total, rule.total - rule.high, 0)


@inlined
def try_rules(space: SearchSpace, walker: Walker, option: Any, sign: int) -> tuple[float, float]:
    """Adds an option to its rules' totals, or takes it away. Gives the goodness gained and the violation added."""
    soft = hard = 0.0
    for entry in range(space.uses.starts[option], space.uses.starts[option + ONE]):
        rule = walker.rules[space.uses.columns[entry]]
        before = distance(rule)
        rule.total += sign * space.uses.values[entry]
        after = distance(rule)
        change = np.float64(after - before)
        soft -= rule.soft_weight * change * np.float64(after + before)
        hard += rule.hard_weight * change
    return soft, hard


@inlined
def add_to_rules(space: SearchSpace, walker: Walker, option: Any, sign: int) -> None:
    for entry in range(space.uses.starts[option], space.uses.starts[option + ONE]):
        walker.rules[space.uses.columns[entry]].total += sign * space.uses.values[entry]
