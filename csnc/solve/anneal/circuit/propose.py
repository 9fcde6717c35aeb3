"""The moves. Each changes some slots, or none if it has nothing to offer."""

from math import gcd
from typing import Any

import numpy as np

from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit.chain import push
from csnc.solve.anneal.circuit.mend import other_option, room, shortfall, trace
from csnc.solve.anneal.circuit.score import change, flip_of
from csnc.solve.anneal.circuit.state import (
    ABSENT,
    FILL,
    HARD,
    JUMP,
    MEND,
    NO,
    PULL,
    SHIFT,
    SOFT,
    STEP,
    SWAP,
    TEST,
    TRANSFER,
    YES,
    Walker,
    below,
    wide,
)


@inlined
def propose(walker: Walker, move: int) -> None:
    counters = walker.counters[0]
    if move == SHIFT:
        group = below(counters, counters.groups)
        change(walker, group, other_option(counters, walker.slots[group]))
    elif FILL <= move <= SWAP:
        _change_block(walker, move == SWAP)
    elif STEP <= move <= TRANSFER:
        _change_integer(walker, move)
    else:
        slot, setting = _mend(walker) if move == MEND else _improve(walker)
        if slot != ABSENT:
            push(walker, slot, setting, YES)


@inlined
def _change_block(walker: Walker, is_swap: bool) -> None:
    """Some consecutive groups all take one value, or swap their values with as many in a parallel line."""
    counters, axes = walker.counters[0], len(walker.lines)
    group, across, along = below(counters, counters.groups), below(counters, axes), below(counters, axes)
    line, length = walker.lines[across, group], 1 + below(counters, 1 + below(counters, tuning.MAX_BLOCK))
    partner = wide(walker.members[line.first + below(counters, line.end - line.first)])
    label = walker.options[other_option(counters, walker.slots[group])].label
    for _ in range(length + (not is_swap)):
        counters.work += tuning.NODE_WORK
        if is_swap:
            label = walker.options[walker.slots[partner].setting].label
            _take_label(walker, partner, walker.options[walker.slots[group].setting].label)
            partner = wide(walker.lines[along, partner].next)
        _take_label(walker, group, label)
        group = wide(walker.lines[along, group].next)
        if group == ABSENT or partner == ABSENT:
            break


@inlined
def _take_label(walker: Walker, group: int, label: int) -> None:
    low, high = wide(walker.slots[group].first), walker.slots[group].end - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if walker.options[middle].label < label else (low, middle)
    if walker.options[low].label == label and low != walker.slots[group].setting:
        change(walker, group, low)


@inlined
def _change_integer(walker: Walker, move: int) -> None:
    """A step of any scale; a jump that just flips a test; or a trade with another that is in the same total."""
    counters = walker.counters[0]
    node = walker.nodes[walker.slots[counters.groups + below(counters, len(walker.slots) - counters.groups)].node]
    step = _any_size(counters, node.high - node.low) * (2 * below(counters, 2) - 1)
    if move != STEP and node.end_reader > node.first_reader:
        edge = walker.readers[node.first_reader + below(counters, node.end_reader - node.first_reader)]
        reader = walker.nodes[edge.node]
        item = walker.items[reader.first_item + below(counters, reader.end_item - reader.first_item)]
        other = walker.nodes[item.node]
        if move == JUMP and reader.operation == TEST and edge.factor:
            size = (abs(flip_of(reader)) - 1) // abs(edge.factor) + 1
            step = size if (edge.factor < 0) == reader.value else -size
        elif move == TRANSFER and other.slot >= counters.groups and other.slot != node.slot and item.factor:
            if below(counters, tuning.TRANSFERS_PER_EXCHANGE):
                common = gcd(edge.factor, item.factor)
                own, others = item.factor // common, -edge.factor // common
                times = np.sign(step) * max(abs(step) // max(abs(own), abs(others)), 1)
                step = times * own
                _step(walker, other, times * others)
            else:
                step = other.value - node.value
                _step(walker, other, -step)
    _step(walker, node, step)


@inlined
def _step(walker: Walker, node: Any, step: int) -> None:
    setting = min(max(node.value + step, node.low), node.high)
    if setting != node.value:
        push(walker, wide(node.slot), setting, YES)


@subroutine
def _any_size(counters: Any, span: int) -> Any:
    """From 1 to about the span, with each power of two as likely as the next."""
    bits = 1
    while span >> bits:
        bits += 1
    least = 1 << below(counters, bits)
    return least + below(counters, least)


@inlined
def _mend(walker: Walker) -> tuple[int, int]:
    counters = walker.counters[0]
    if not counters.broken:
        return ABSENT, 0
    rule = wide(walker.broken[below(counters, counters.broken)])
    return trace(walker, rule, shortfall(walker.nodes[rule]), ABSENT, NO)


@inlined
def _improve(walker: Walker) -> tuple[int, int]:
    """Moves one term of the objective the way that gains."""
    counters = walker.counters[0]
    index = wide(walker.terms[below(counters, len(walker.terms))])
    term = walker.nodes[index]
    if term.operation == SOFT:
        need = shortfall(term) * (term.value > 0) if term.gain < 0 else 2 * below(counters, 2) - 1
    else:
        span = (term.high if term.gain > 0 else term.low) - term.value
        need = np.sign(span) * _any_size(counters, abs(span))
    if need == 0:
        return ABSENT, 0
    slot, setting = trace(walker, index, need, ABSENT, NO)
    if slot >= counters.groups and counters.style == PULL:
        return _unblock(walker, slot, setting)
    return slot, setting


@inlined
def _unblock(walker: Walker, index: int, setting: int) -> tuple[int, int]:
    """Follows the integers that block one another, a critical path, and meets one rule on it in another way.

    Reordering the inside of a run of such rules leaves the run as long, so its ends are likelier to be picked.
    """
    counters, rule, test, seen = walker.counters[0], ABSENT, ABSENT, 0
    first, wanted, run, last_rule, last_test = index, setting, 0, ABSENT, ABSENT
    for _ in range(min(len(walker.slots) - counters.groups, tuning.REPAIR_LENGTH)):
        slot = walker.slots[index]
        direction = 1 if setting > slot.setting else -1
        slack, blocker, holder = room(walker, wide(slot.node), direction)
        if slack:
            return index, slot.setting + direction * slack
        if blocker == ABSENT:
            break
        node = walker.nodes[holder]
        is_choice = node.operation == HARD and node.end_item - node.first_item > 1
        if is_choice:
            last_rule, last_test = holder, blocker
        if is_choice or run > 1:
            odds = 1 if is_choice and run else tuning.END_ODDS
            seen += odds
            if below(counters, seen) < odds:
                rule, test = last_rule, last_test
        run = (run + 1) * is_choice
        index, setting = _loosen(walker, blocker, slot.node)
        if index == ABSENT:
            break
    if rule == ABSENT:
        return first, wanted
    need = 1 if walker.nodes[rule].total == walker.nodes[rule].low else -1
    return trace(walker, rule, need, test, NO)


@inlined
def _loosen(walker: Walker, index: int, blocked: int) -> tuple[int, int]:
    """Another integer in a test, and a step for it that takes the test further from flipping."""
    test = walker.nodes[index]
    count = wide(test.end_item - test.first_item)
    offset = below(walker.counters[0], count)
    for place in range(min(count, tuning.PROBES)):
        edge = walker.items[test.first_item + (offset + place) % count]
        node = walker.nodes[edge.node]
        setting = node.value + (1 if (edge.factor > 0) == test.value else -1)
        if edge.node != blocked and node.slot >= walker.counters[0].groups and node.low <= setting <= node.high:
            return wide(node.slot), setting
    return ABSENT, 0
