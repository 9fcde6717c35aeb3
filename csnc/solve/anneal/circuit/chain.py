"""What may follow a move's first change, before the whole is accepted or rejected.

Each rule that it broke is repaired by just enough, which may break others (Blaise, Artigues and Benoist, 2020).
Then each integer that has been given room slides the way that it leans, which may give room to others.
"""

from typing import Any

from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit.mend import room, shortfall, trace
from csnc.solve.anneal.circuit.score import change, flip_of, propagate
from csnc.solve.anneal.circuit.state import ABSENT, NO, PULL, TEST, YES, Walker, below, wide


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
def follow(walker: Walker, least: float) -> bool:
    """Says whether it finished. It gives up if pushing an integer leaves the gain below `least`."""
    counters = walker.counters[0]
    limit = tuning.PUSHES_PER_INTEGER * (len(walker.slots) - counters.groups + 1)
    _slide(walker, wide(counters.waiting), NO)  # These first, so that repairs push no further than they must.
    is_finished = _repair(walker, limit, least)
    _slide(walker, limit * is_finished, YES)
    return is_finished


@inlined
def _repair(walker: Walker, limit: int, least: float) -> bool:
    counters, position = walker.counters[0], 0
    allowance = 1 + below(counters, tuning.MAX_EJECTIONS)
    while position < counters.fresh and allowance and limit:
        index = wide(walker.fresh[position])
        if not walker.nodes[index].value:
            position += 1
            continue
        slot, setting = ABSENT, 0
        for attempt in range(tuning.TRACES):
            slot, setting = trace(walker, index, shortfall(walker.nodes[index]), ABSENT, attempt == 0)
            if slot != ABSENT:
                break
        limit -= 1
        allowance -= slot < counters.groups
        if slot == ABSENT:
            position += 1
        else:
            push(walker, slot, setting, YES)
            propagate(walker)
            if slot >= counters.groups and counters.gain < least:
                return False
    return True


@subroutine
def _slide(walker: Walker, most: int, is_last: bool) -> None:
    """Slides up to `most` of the waiting integers. The last time, it forgets the rest."""
    counters, count = walker.counters[0], 0
    while counters.waiting and (count < most or is_last):
        index = wide(walker.waiting[counters.first_waiting])
        counters.first_waiting = (counters.first_waiting + 1) & (len(walker.waiting) - 1)
        counters.waiting -= 1
        slot, count = walker.slots[index], count + 1
        slot.is_waiting = False
        if count <= most:
            lean = wide(walker.nodes[slot.node].lean)
            slack = room(walker, wide(slot.node), lean)[0]
            if slack:
                push(walker, index, slot.setting + lean * slack, NO)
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
