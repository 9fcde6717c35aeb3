"""What a move is worth, whatever its kind. Scoring begins to make it, so `accept` or `reject` must follow."""

from typing import Any

import numpy as np

from csnc.base.arrays import Array
from csnc.base.jit import inlined
from csnc.solve.anneal.walk_accept import SHORT, make, try_rules
from csnc.solve.anneal.walk_state import ABSENT, ONE, SearchSpace, U, Walker


@inlined
def score(space: SearchSpace, walker: Walker, size: int) -> tuple[float, float, float]:
    """The goodness that the move gains, the violation that it adds, and the part of the gain that `accept` is owed."""
    move, undo, field, conflicts = walker.move, walker.undo, walker.field, walker.conflict_field
    if size > SHORT:
        for i in range(size):
            undo[i] = walker.chosen[space.groups[move[i]]]
        before = walker.counters[0].goodness
        violation = make(space, walker, move[:size])
        return walker.counters[0].goodness - before, violation, 0.0
    new = move[0]
    old = undo[0] = walker.chosen[space.groups[new]]
    gain, violation, from_rules = field[new] - field[old], conflicts[new] - conflicts[old], 0.0
    if size == SHORT:
        undo[1] = walker.chosen[space.groups[move[1]]]
        more_gain, more_violation = _second_terms(space, walker, old, new, undo[1], move[1])
        gain, violation = gain + more_gain, violation + more_violation
    if len(walker.rules):
        for i in range(size):
            for option, sign in ((undo[i], -1), (move[i], 1)):
                soft, hard = try_rules(space, walker, option, sign)
                from_rules, violation = from_rules + soft, violation + hard
    return gain + from_rules, violation, from_rules


@inlined
def _second_terms(space: SearchSpace, walker: Walker, old: Any, new: Any, old2: Any, new2: Any) -> tuple[float, float]:
    """What a second group's change adds to the gain and the violation, allowing for the first's."""
    gain = walker.field[new2] - walker.field[old2]
    violation = walker.conflict_field[new2] - walker.conflict_field[old2]
    for a, b, sign in ((new, new2, 1), (new, old2, -1), (old, new2, -1), (old, old2, 1)):
        gain += sign * weight_between(space, a, b)
        if len(space.conflicts.columns):
            entry = find(space.conflicts.columns, space.conflicts.starts[a], space.conflicts.starts[a + ONE], b)
            violation += 0.0 if entry == ABSENT else sign * walker.constraint_weights[U(entry)]
    return gain, violation


@inlined
def is_neutral(violation: float) -> bool:
    return abs(violation) < 1e-9


@inlined
def weight_between(space: SearchSpace, a: Any, b: Any) -> Any:
    if len(space.dense):
        return space.dense[a, b]
    entry = find(space.weights.columns, space.weights.starts[a], space.weights.starts[a + ONE], b)
    return 0.0 if entry == ABSENT else space.weights.values[U(entry)]


@inlined
def find(keys: Array, begin: Any, end: Any, key: Any) -> Any:
    """The place of `key` in a sorted stretch, or ABSENT."""
    size, place = np.int64(end) - np.int64(begin), np.uint64(begin)
    if size == 0 or key < keys[place] or key > keys[U(end - ONE)]:
        return ABSENT
    while size > 1:
        half = size >> 1
        place += np.uint64(half if keys[place + np.uint64(half)] <= key else 0)
        size -= half
    return np.int64(place) if keys[place] == key else ABSENT
