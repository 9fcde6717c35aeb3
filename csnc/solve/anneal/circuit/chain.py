"""What may follow a move's first change, before the whole is accepted or rejected.

Each rule that it broke is repaired by just enough, which may break others (Blaise, Artigues and Benoist, 2020).
Then each integer that has been given room slides the way that it leans, which may give room to others.
"""

from typing import Any

import numpy as np

from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit.mend import room, shortfall, trace
from csnc.solve.anneal.circuit.score import change, flip_of, propagate
from csnc.solve.anneal.circuit.state import ABSENT, PULL, TEST, Walker, below


@subroutine
def push(walker: Walker, index: int, setting: int, is_binding: bool) -> None:
    """Changes a slot. If that `is_binding`, no repair in this move takes an integer back the other way."""
    slot = walker.slots[index]
    direction = 1 if setting > slot.setting else -1
    if slot.node != ABSENT and walker.counters[0].style == PULL:
        _wake_neighbours(walker, walker.nodes[slot.node])
        if is_binding:
            _wake(walker, walker.nodes[slot.node])
    change(walker, index, setting)
    if is_binding:
        slot.direction = direction


@inlined
def follow(walker: Walker) -> None:
    counters = walker.counters[0]
    limit = tuning.PUSHES_PER_INTEGER * (len(walker.slots) - counters.groups + 1)
    _slide(walker, np.int64(counters.waiting), limit)  # These first, so that repairs push no further than they must.
    _repair(walker, limit)
    _slide(walker, limit, limit)


@inlined
def _repair(walker: Walker, limit: int) -> None:
    counters, position = walker.counters[0], 0
    allowance = 1 + below(counters, tuning.MAX_EJECTIONS)
    while position < counters.fresh and allowance and limit:
        index = np.int64(walker.fresh[position])
        if not walker.nodes[index].value:
            position += 1
            continue
        slot, setting = ABSENT, 0
        for attempt in range(tuning.TRACES):
            slot, setting = trace(walker, index, shortfall(walker.nodes[index]), np.int64(ABSENT), attempt == 0)
            if slot != ABSENT:
                break
        limit -= 1
        allowance -= slot < counters.groups
        if slot == ABSENT:
            position += 1
        else:
            push(walker, slot, setting, np.bool_(True))
            propagate(walker)


@subroutine
def _slide(walker: Walker, most: int, limit: int) -> None:
    """Slides up to `most` of the waiting integers. If that is the `limit`, it forgets the rest."""
    counters, count = walker.counters[0], 0
    while counters.waiting and (count < most or most == limit):
        index = np.int64(walker.waiting[counters.first_waiting])
        counters.first_waiting = (counters.first_waiting + 1) & (len(walker.waiting) - 1)
        counters.waiting -= 1
        slot, count = walker.slots[index], count + 1
        slot.is_waiting = False
        if count <= most:
            lean = np.int64(walker.nodes[slot.node].lean)
            slack = room(walker, np.int64(slot.node), lean)[0]
            if slack:
                push(walker, index, slot.setting + lean * slack, np.bool_(False))
                propagate(walker)


@inlined
def _wake_neighbours(walker: Walker, node: Any) -> None:
    """The integers that are held by a test that this one is about to change."""
    counters = walker.counters[0]
    counters.work += (node.end_reader - node.first_reader) // 2
    for entry in range(node.first_reader, node.end_reader):
        test = walker.nodes[walker.readers[entry].node]
        if test.operation != TEST or (abs(flip_of(test)) - 1) * test.unit >= 1:
            continue
        count = test.end_item - test.first_item
        for place in range(min(count, tuning.MAX_WOKEN)):
            edge = walker.items[test.first_item + (place if count <= tuning.MAX_WOKEN else below(counters, count))]
            other = walker.nodes[edge.node]
            if other.slot != node.slot and (other.lean * edge.factor < 0) == test.value:
                _wake(walker, other)


@inlined
def _wake(walker: Walker, node: Any) -> None:
    counters = walker.counters[0]
    if node.lean and not walker.slots[node.slot].is_waiting:
        walker.slots[node.slot].is_waiting = True
        walker.waiting[(counters.first_waiting + counters.waiting) & (len(walker.waiting) - 1)] = node.slot
        counters.waiting += 1
