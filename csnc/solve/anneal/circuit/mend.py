"""Reads the circuit backward, to find the input that would change a node, or what stands in an integer's way."""

from math import ceil, sqrt
from typing import Any

from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit.score import distance, flip_of, item_value
from csnc.solve.anneal.circuit.state import ABSENT, HARD, MAX, PARITY, PRODUCT, PULL, TEST, Walker, below, wide

USELESS, POOR, FAIR, GOOD = range(4)


@subroutine
def trace(walker: Walker, index: int, need: int, avoided: int, keeps_order: bool) -> tuple[int, int]:
    """A slot and a setting that take a node's value, or a rule's total, toward `need` more. The slot may be ABSENT.

    The way down does not pass through `avoided`. If it `keeps_order`, it restores a comparison that this move upset.
    """
    counters, node = walker.counters[0], walker.nodes[index]
    while node.slot == ABSENT:
        if node.operation == TEST:
            need = flip_of(node)
        count = wide(node.end_item - node.first_item)
        position, best, best_need, best_merit = below(counters, count), ABSENT, 0, USELESS
        for tried in range(min(count + tuning.PROBES * (count > tuning.PROBES), tuning.REPAIR_LENGTH)):
            counters.work += 2
            entry = node.first_item + position
            step = _step_for(walker, node, entry, need)
            merit = _merit(walker, walker.items[entry].node, step, keeps_order and node.operation == HARD)
            if merit > best_merit and walker.items[entry].node != avoided:
                best, best_need, best_merit = wide(walker.items[entry].node), step, merit
                if merit == GOOD or (merit == FAIR and (count > tuning.PROBES or not keeps_order)):
                    break
            position = below(counters, count) if tried < tuning.PROBES < count else (position + 1) % count
        if best == ABSENT:
            return ABSENT, 0
        node = walker.nodes[best]
        need = min(max(best_need, node.low - node.value), node.high - node.value)
    slot = walker.slots[node.slot]
    if slot.node != ABSENT:
        return node.slot, min(max(node.value + need, node.low), node.high)
    return node.slot, wide(node.option) if node.value == 0 else other_option(counters, slot)


@inlined
def _step_for(walker: Walker, node: Any, entry: Any, need: int) -> Any:
    """How much one item's variable would have to change, to meet the need alone."""
    edge = walker.items[entry]
    variable, slope = walker.nodes[edge.node], edge.factor
    if node.operation == PARITY:
        return 1 if variable.value < variable.high else -1
    if node.operation == MAX:
        value = item_value(edge, variable.value)
        return (node.value + need - value) * slope if need > 0 or value == node.value else 0
    if node.operation == PRODUCT:
        other = walker.items[node.first_item + node.end_item - 1 - entry]
        if other.node == edge.node and edge.factor > 0:
            root = sqrt(max(node.value + need, 0))
            size = ceil(root) if need > 0 else int(root)
            return (size if variable.value >= 0 else -size) - variable.value
        slope *= item_value(other, walker.nodes[other.node].value)
        if slope == 0:  # Either factor may have to be the first to leave zero.
            return edge.factor if need > 0 else -edge.factor
    if slope == 0:
        return 0
    size = abs(need) if abs(slope) == 1 else (abs(need) - 1) // abs(slope) + 1
    return size if (need > 0) == (slope > 0) else -size


@inlined
def _merit(walker: Walker, index: Any, step: int, keeps_order: bool) -> int:
    """No move changes a group twice or pushes an integer both ways, so a repair cannot simply undo it.

    Nor does a repair push the first integer again, since that would only go round a cycle.
    """
    counters, node = walker.counters[0], walker.nodes[index]
    if step == 0 or node.value == (node.high if step > 0 else node.low):
        return USELESS
    if node.slot != ABSENT:
        slot = walker.slots[node.slot]
        is_locked = slot.node == ABSENT or slot.direction * step < 0 or node.slot == walker.moved[0]
        if slot.stamp == counters.stamp and is_locked:
            return USELESS
        # What leans one way has already slid as far as it can.
        return POOR if counters.style == PULL and node.lean * step > 0 else FAIR
    if node.stamp == counters.stamp and node.value != node.old_value:
        return GOOD if keeps_order and node.reads_integers else POOR
    return FAIR


@inlined
def other_option(counters: Any, slot: Any) -> Any:
    option = slot.first + below(counters, slot.end - slot.first - 1)
    return option + (option >= slot.setting)


@inlined
def shortfall(rule: Any) -> Any:
    return rule.low - rule.total if rule.total < rule.low else rule.high - rule.total


@subroutine
def room(walker: Walker, index: int, direction: int) -> tuple[int, int, int]:
    """How far an integer can go before it flips a test that matters; that test; and the node that depends on it."""
    counters, node = walker.counters[0], walker.nodes[index]
    slack = node.high - node.value if direction > 0 else node.value - node.low
    blocker = holder = ABSENT
    counters.work += tuning.NODE_WORK + (node.end_reader - node.first_reader) // 2
    for entry in range(node.first_reader, node.end_reader):
        edge = walker.readers[entry]
        test, slope = walker.nodes[edge.node], edge.factor * direction
        if test.operation == TEST and slope != 0 and (slope < 0) == test.value:
            steps = abs(flip_of(test)) - 1
            steps = steps if abs(slope) == 1 else steps // abs(slope)
            if steps < slack or (steps == slack and below(counters, 2)):
                found = _holder(walker, edge.node)
                if found != ABSENT:
                    slack, blocker, holder = steps, wide(edge.node), found
    return slack, blocker, holder


@inlined
def _holder(walker: Walker, index: Any) -> Any:
    """A node that might be the worse if this test flipped."""
    test = walker.nodes[index]
    flip = 1 - 2 * test.value
    for entry in range(test.first_reader, test.end_reader):
        edge = walker.readers[entry]
        reader = walker.nodes[edge.node]
        total = reader.total + edge.factor * flip
        if reader.operation >= HARD:
            if distance(reader, total) > reader.value:
                return wide(edge.node)
        elif reader.operation != TEST or (total >= 0) != reader.value:
            return wide(edge.node)
    return wide(index) if test.gain * flip < 0 else ABSENT
