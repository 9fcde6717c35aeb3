"""The walk's moves. Each writes new options into `walker.move`, and gives how many, or 0 if it has none to offer.

`least` is what a move must be worth to be accepted, so that one may pass over what is plainly not.
"""

from typing import Any

import numpy as np

from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.walk_score import find, is_neutral, weight_between
from csnc.solve.anneal.walk_state import ABSENT, ONE, REPAIR, REVERSAL, ROTATION, SHIFT, SWAP, SearchSpace, U, Walker
from csnc.solve.splitmix import next_bits

HIGH = np.uint64(32)


@inlined
def propose(space: SearchSpace, walker: Walker, repair_share: float, bits: Any, least: float) -> tuple[int, int]:
    """Picks a move, and gives its kind and its size. Bits 32 to 47 decide the kind, and those below are the move's."""
    counters = walker.counters[0]
    die, second_die = np.uint8(bits >> HIGH), np.uint8(bits >> np.uint64(40))
    if die < int(256 * repair_share) and counters.broken:
        return REPAIR, _repair(space, walker, walker.broken[_below(bits, counters.broken)], least)
    if len(space.sequence) and die >= 256 * (1 - tuning.STRETCH_SHARE):
        return ROTATION if second_die & 1 else REVERSAL, _stretch(space, walker, least, bool(second_die & 1))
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
def _stretch(space: SearchSpace, walker: Walker, least: float, rotates: bool) -> int:
    """Reverses the values along part of the sequence, or rotates them, which moves a few from one end to the other.

    Where every leg has the same distances, the legs that are cut show what it is worth. For a reversal, those
    distances must also be the same both ways.
    """
    bits, size, chosen, sequence = draw(walker), len(space.sequence), walker.chosen, space.sequence
    first = np.int64(_below(bits, size))
    count = 2 + np.int64(_below(bits >> HIGH, size * (2 + rotates) // 4 if space.ring else size - 1))
    turn = (1 + np.int64(np.uint8(bits) >> 1) % tuning.LONGEST_MOVED % (count - 1)) * rotates
    turn = count - turn if rotates and bits & np.uint64(1) else turn
    walker.counters[0].neutral += 1  # If it is refused here, it is not for the sake of a constraint.
    if first + count > size and not space.ring:
        return 0
    estimate = 0.0
    for leg in range(2 + rotates):
        place, cut = (0, count, count - turn)[leg], (0, count, turn)[leg]
        if space.ring or 0 < first + place < size:
            before = _option_at(space, walker, first, count, turn, place - 1)
            after = _option_at(space, walker, first, count, turn, place)
            if before == ABSENT or after == ABSENT:
                return 0
            left, right = chosen[sequence[(first + cut - 1) % size]], chosen[sequence[(first + cut) % size]]
            estimate += weight_between(space, U(before), U(after)) - weight_between(space, left, right)
    for place in (0, count - 1):
        new = _option_at(space, walker, first, count, turn, place)
        estimate += space.biases[new] - space.biases[chosen[sequence[(first + place) % size]]]
    if estimate < least:
        return 0
    for place in range(count):
        new = _option_at(space, walker, first, count, turn, place)
        if new == ABSENT:
            return 0
        walker.move[place] = new
    walker.counters[0].neutral -= 1  # Its score will tell.
    return int(count)


@subroutine
def _option_at(space: SearchSpace, walker: Walker, first: Any, count: Any, turn: Any, place: Any) -> Any:
    """What a stop has once the stretch has been rotated by `turn`, or with no turn, reversed. It may be ABSENT."""
    source, size = place, len(space.sequence)
    if 0 <= place < count:
        source = (place + turn) % count if turn else count - 1 - place
    value = walker.chosen[space.sequence[(first + source) % size]]
    return _counterpart(space, space.sequence[(first + place) % size], value)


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
