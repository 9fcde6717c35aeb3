"""Changes slots, and brings up to date all that is computed from them. `gain` and `violation` add up the effect."""

from typing import Any

from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit.state import ABSENT, HARD, MAX, PARITY, PRODUCT, SOFT, TEST, Walker


@subroutine
def change(walker: Walker, index: int, setting: int) -> None:
    """What reads the slot is out of date until `propagate`."""
    counters, slot = walker.counters[0], walker.slots[index]
    before = slot.setting
    if setting == before:
        return
    if slot.stamp != counters.stamp:
        slot.stamp, slot.old_setting, slot.direction = counters.stamp, before, 0
        walker.moved[counters.moved] = index
        counters.moved += 1
    slot.setting = setting
    for is_new in range(slot.node != ABSENT, 2):
        node = slot.node if slot.node != ABSENT else walker.options[setting if is_new else before].node
        if node != ABSENT:
            _assign(walker, node, setting if slot.node != ABSENT else is_new)


@subroutine
def propagate(walker: Walker) -> None:
    """Level by level, so that each node is computed once."""
    counters = walker.counters[0]
    level = counters.lowest
    while counters.queued:
        index = walker.heads[level]
        if index == ABSENT:
            level += 1
            continue
        node = walker.nodes[index]
        walker.heads[level], node.is_queued = node.next, False
        counters.queued -= 1
        counters.work += tuning.NODE_WORK
        if node.operation == HARD:
            _judge(walker, index)
        elif node.operation == SOFT:
            after = distance(node, node.total)
            counters.gain += node.gain * float(after - node.value) * float(after + node.value)
            node.value = after
        else:
            _assign(walker, index, _computed(walker, node))
    counters.lowest = len(walker.heads)


@inlined
def _assign(walker: Walker, index: Any, value: Any) -> None:
    counters, node = walker.counters[0], walker.nodes[index]
    before = node.value
    if value == before and not (node.is_graded and counters.broken):
        return
    _touch(walker, index)
    node.value, step = value, value - before
    counters.gain += step * (node.gain + pair_field(walker, node))
    counters.work += node.end_reader - node.first_reader + (node.end_pair - node.first_pair) // 4
    for entry in range(node.first_reader, node.end_reader):
        edge = walker.readers[entry]
        reader = walker.nodes[edge.node]
        if reader.operation == MAX and max(item_value(edge, before), item_value(edge, value)) < reader.value:
            continue
        _touch(walker, edge.node)
        reader.total += edge.factor * step
        if reader.operation == TEST:
            if (reader.total >= 0) == reader.value and not (reader.is_graded and counters.broken):
                continue
        elif reader.operation >= HARD and reader.value == 0 and reader.low <= reader.total <= reader.high:
            continue
        enqueue(walker, edge.node)


@inlined
def _touch(walker: Walker, index: Any) -> None:
    counters, node = walker.counters[0], walker.nodes[index]
    if node.stamp != counters.stamp:
        node.stamp, node.old_total, node.old_value, node.old_miss = counters.stamp, node.total, node.value, node.miss
        walker.touched[counters.touched] = index
        counters.touched += 1


@inlined
def enqueue(walker: Walker, index: Any) -> None:
    counters, node = walker.counters[0], walker.nodes[index]
    if not node.is_queued:
        node.is_queued, node.next, walker.heads[node.level] = True, walker.heads[node.level], index
        counters.queued, counters.lowest = counters.queued + 1, min(counters.lowest, node.level)


@inlined
def _computed(walker: Walker, node: Any) -> Any:
    if node.operation == TEST:
        return int(node.total >= 0)
    if node.operation == PARITY:
        return node.total & 1
    if node.operation != MAX and node.operation != PRODUCT:
        return node.total
    result = node.low if node.operation == MAX else 1
    walker.counters[0].work += (node.end_item - node.first_item) // 2
    for entry in range(node.first_item, node.end_item):
        value = item_value(walker.items[entry], walker.nodes[walker.items[entry].node].value)
        result = max(result, value) if node.operation == MAX else result * value
    return result


@inlined
def _judge(walker: Walker, index: Any) -> None:
    counters, rule = walker.counters[0], walker.nodes[index]
    rule.value, miss = distance(rule, rule.total), 0.0
    if rule.value:
        steps = rule.value - 1 + _nearest_flip(walker, rule) if rule.is_graded else float(rule.value)
        miss = tuning.LEAST_MISS + (1 - tuning.LEAST_MISS) * steps * rule.unit
        if miss > rule.miss and counters.fresh < len(walker.fresh):
            walker.fresh[counters.fresh] = index
            counters.fresh += 1
    counters.violation += rule.weight * (miss - rule.miss)
    rule.miss = miss
    mark(walker, index)


@inlined
def _nearest_flip(walker: Walker, rule: Any) -> float:
    """How far from flipping is the nearest of the literals that would help. One that is no test is a step away."""
    nearest, direction = 1e300, 1 if rule.total < rule.low else -1
    walker.counters[0].work += rule.end_item - rule.first_item
    for entry in range(rule.first_item, rule.end_item):
        node = walker.nodes[walker.items[entry].node]
        if (walker.items[entry].factor * direction > 0) != node.value:
            nearest = min(nearest, abs(flip_of(node)) * node.unit if node.operation == TEST else 1.0)
    return nearest if nearest < 1e300 else 1.0


@inlined
def mark(walker: Walker, index: Any) -> None:
    """Keeps the list of broken rules in step with this one."""
    counters, rule = walker.counters[0], walker.nodes[index]
    if rule.value and rule.place == ABSENT:
        rule.place, walker.broken[counters.broken] = counters.broken, index
        counters.broken += 1
    elif not rule.value and rule.place != ABSENT:
        counters.broken -= 1
        last = walker.broken[counters.broken]
        walker.broken[rule.place], walker.nodes[last].place = last, rule.place
        rule.place = ABSENT


@inlined
def pair_field(walker: Walker, node: Any) -> float:
    field = 0.0
    for entry in range(node.first_pair, node.end_pair):
        field += walker.pairs[entry].weight * walker.nodes[walker.pairs[entry].node].value
    return field


@inlined
def item_value(edge: Any, value: Any) -> Any:
    return value if edge.factor > 0 else 1 - value


@inlined
def distance(rule: Any, total: Any) -> Any:
    return max(rule.low - total, total - rule.high, 0)


@inlined
def flip_of(test: Any) -> Any:
    """The least change in a test's total that changes its value."""
    return -test.total - (test.total >= 0)
