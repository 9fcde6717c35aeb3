"""The walk's moves. Each writes new options into `walker.move`, and gives how many, or 0 if it has none to offer.

`least` is what a move must be worth to be accepted, so that one may pass over what is plainly not.
"""

from typing import Any

import numpy as np

from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.walk_score import find, is_neutral, weight_between
from csnc.solve.anneal.walk_state import ABSENT, ONE, REPAIR, REVERSAL, SHIFT, SWAP, SearchSpace, U, Walker
from csnc.solve.splitmix import next_bits

HIGH = np.uint64(32)


@inlined
def propose(space: SearchSpace, walker: Walker, repair_share: float, bits: Any, least: float) -> tuple[int, int]:
    """Picks a move, and gives its kind and its size. Bits 32 to 47 decide the kind, and those below are the move's."""
    counters = walker.counters[0]
    die, second_die = np.uint8(bits >> HIGH), np.uint8(bits >> np.uint64(40))
    if die < int(256 * repair_share) and counters.broken:
        return REPAIR, _repair(space, walker, walker.broken[_below(bits, counters.broken)], least)
    if len(space.sequence) and die >= 256 * (1 - tuning.REVERSAL_SHARE):
        return REVERSAL, _reversal(space, walker, least)
    group = space.visits[U(counters.cursor)]
    counters.cursor = counters.cursor + 1 if counters.cursor + 1 < len(space.visits) else 0
    old, new = walker.chosen[group], _other_option(space, walker, group, bits)
    if second_die < int(256 * counters.swap_share) and space.uses.starts[old] < space.uses.starts[old + ONE]:
        return SWAP, _swap(space, walker, old, new)
    return SHIFT, _shift(space, walker, old, new, least)


@inlined
def _shift(space: SearchSpace, walker: Walker, old: Any, new: Any, least: float) -> int:
    """One group takes `new`. A scan goes on round the group, to the first option worth `least` apart from rules."""
    counters, field, conflicts, tries = walker.counters[0], walker.field, walker.conflict_field, 1
    if space.scans:
        begin, end = space.starts[space.groups[old]], space.starts[space.groups[old] + ONE]
        scale, neutral = counters.penalty_scale, 0
        wanted = least + field[old] - scale * conflicts[old]
        while tries < min(end - begin - ONE, tuning.SCAN_LENGTH) and field[new] - scale * conflicts[new] < wanted:
            neutral += is_neutral(conflicts[new] - conflicts[old])
            new = U(new + ONE) if new + ONE < end else begin
            if new == old:
                new = U(new + ONE) if new + ONE < end else begin
            tries += 1
        counters.neutral += neutral
    walker.move[0], counters.tries = new, tries
    return 1


@inlined
def _swap(space: SearchSpace, walker: Walker, old: Any, new: Any) -> int:
    """Another group takes the place of `old` in a rule. The group of `old` takes that one's value, or else `new`."""
    bits = draw(walker)
    begin, end = space.uses.starts[old], space.uses.starts[old + ONE]
    number = space.uses.columns[U(begin + _below(bits, end - begin))]
    begin, end = space.members.starts[number], space.members.starts[number + ONE]
    partner = space.members.columns[U(begin + _below(bits >> HIGH, end - begin))]
    if walker.on[partner] or space.groups[partner] == space.groups[old]:
        return 0
    taken = _counterpart(space, space.groups[old], walker.chosen[space.groups[partner]])
    walker.move[0], walker.move[1] = new if taken in (ABSENT, np.int64(old)) else U(taken), partner
    return 2


@subroutine
def _reversal(space: SearchSpace, walker: Walker, least: float) -> int:
    """Reverses the values along part of the sequence. With symmetric distances, its two ends show what it is worth."""
    bits, size, chosen, sequence = draw(walker), len(space.sequence), walker.chosen, space.sequence
    first = np.int64(_below(bits, size))
    count = 2 + np.int64(_below(bits >> HIGH, size // 2 if space.ring else size - 1))
    last = first + count - 1
    walker.counters[0].neutral += 1  # If it is refused here, it is not for the sake of a constraint.
    if last >= size and not space.ring:
        return 0
    estimate = 0.0
    for here, there, outside in ((first, last, first - 1), (last, first, last + 1)):
        old = chosen[sequence[here % size]]
        new = _counterpart(space, sequence[here % size], chosen[sequence[there % size]])
        if new == ABSENT:
            return 0
        estimate += space.biases[new] - space.biases[old]
        if space.ring or 0 <= outside < size:
            beside = chosen[sequence[outside % size]]
            estimate += weight_between(space, beside, U(new)) - weight_between(space, beside, old)
    if estimate < least:
        return 0
    for i in range(count):
        new = _counterpart(space, sequence[(first + i) % size], chosen[sequence[(last - i) % size]])
        if new == ABSENT:
            return 0
        walker.move[i] = new
    walker.counters[0].neutral -= 1  # Its score will tell.
    return int(count)


@inlined
def _repair(space: SearchSpace, walker: Walker, constraint: Any, least: float) -> int:
    """A shift that is likely to bring a broken constraint closer to holding."""
    counters, bits = walker.counters[0], draw(walker)
    counters.repairing = constraint
    if constraint < len(space.conflicts.columns):
        old = space.conflicts.columns[space.conflicts.values[constraint] if bits >> np.uint64(63) else constraint]
        return _shift(space, walker, old, _other_option(space, walker, space.groups[old], bits), least)
    number = U(constraint - len(space.conflicts.columns))
    too_low = walker.rules[number].total < walker.rules[number].low
    begin, end = space.members.starts[number], space.members.starts[number + ONE]
    entry = U(begin + _below(bits >> HIGH, end - begin))
    for _ in range(min(end - begin, tuning.REPAIR_LENGTH)):
        option = space.members.columns[entry]
        if walker.on[option] != ((space.members.values[entry] > 0) == too_low):
            break
        entry = U(entry + ONE) if entry + ONE < end else begin
    walker.move[0] = _other_option(space, walker, space.groups[option], bits) if walker.on[option] else option
    counters.tries = 1
    return 1


@inlined
def draw(walker: Walker) -> Any:
    """64 random bits. They are mixed one draw ahead, so that a proposal never waits for them."""
    counters = walker.counters[0]
    bits = counters.bits
    counters.seed, counters.bits = next_bits(counters.seed)
    return bits


@inlined
def _below(bits: Any, limit: Any) -> Any:
    """A number under `limit`, from the low 32 bits."""
    return U((np.uint64(U(bits)) * np.uint64(limit)) >> HIGH)


@inlined
def _other_option(space: SearchSpace, walker: Walker, group: Any, bits: Any) -> Any:
    option = U(space.starts[group] + _below(bits, space.starts[group + ONE] - space.starts[group] - ONE))
    return U(option + (option >= walker.chosen[group]))


@inlined
def _counterpart(space: SearchSpace, group: Any, option: Any) -> Any:
    """The group's option for the same value as `option`, or ABSENT."""
    begin, end = space.starts[group], space.starts[group + ONE]
    guess = U(begin + option - space.starts[space.groups[option]])
    if guess < end and space.labels[guess] == space.labels[option]:
        return np.int64(guess)
    return find(space.labels, begin, end, space.labels[option])
