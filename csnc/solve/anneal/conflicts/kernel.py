"""Tabu search over states that break no conflict, but leave some things out.

A move takes an option, and drops the chosen ones that conflict with it. Its loss is their worth less its own.
"""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Ints
from csnc.base.jit import inlined, kernel, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.simd import BYTES, load, spread, store, where_greater
from csnc.solve.anneal.thermostat import DRAWS
from csnc.solve.anneal.tuning import TabuStyle
from csnc.solve.splitmix import next_bits

U, ONE, LANES = np.uint64, np.uint64(1), np.uint64(BYTES // 4)
NOBODY, NEVER = -1, np.float32(1e30)
COUNTERS = np.dtype(
    [*((name, "i8") for name in ("open", "changed", "moves", "weight", "value", "best_value")), ("seed", "u8")]
)


class Options(NamedTuple):
    """Options lie in ranges of whole vectors. If `one_each`, a range is a group, and needs one."""

    ranges: Array
    range_of: Array
    starts: Array
    rivals: Array
    values: Array  # Whole numbers. A place that only pads a range has minus `NEVER`.
    one_each: bool


class Search(NamedTuple):
    counters: Array
    on: Bools
    best: Bools
    changed: Array  # The options that may differ from `best`.
    is_changed: Bools
    worths: Array  # The values, times any weight.
    losses: Array
    barred: Array  # The move until which each option is tabu.
    open: Array  # The ranges that may take an option.
    noise: Array  # So many `DRAWS` from Gumbel's distribution, with which a move's chance is Boltzmann's.
    scratch: Array


@kernel
def begin(options: Options, search: Search, wanted: Ints) -> None:
    """Takes each of these options that conflicts with none before it."""
    counters = search.counters[0]
    counters.open = counters.changed = counters.moves = counters.weight = counters.value = 0
    for option in range(len(search.on)):
        search.on[option] = search.best[option] = search.is_changed[option] = False
        search.worths[option], search.losses[option] = options.values[option], -options.values[option]
        search.barred[option] = 0
    for option in wanted:
        if search.losses[option] == -search.worths[option]:
            _switch(options, search, U(option), 1)
    for number in range(len(options.ranges) - 1):
        is_taken = False
        for option in range(options.ranges[number], options.ranges[number + 1]):
            is_taken |= search.on[option]
        search.open[counters.open] = number
        counters.open += not (is_taken and options.one_each)
    _keep_best(search)


@kernel
def step(options: Options, search: Search, style: TabuStyle, moves: int, goal: float) -> None:
    counters = search.counters[0]
    for _ in range(moves):
        if counters.best_value >= goal or not counters.open:
            break
        counters.moves += 1
        counters.seed, bits = next_bits(counters.seed)
        option, place = _choose(options, search, style, bits)
        if option != NOBODY:
            _take(options, search, style, U(option), place, bits)
        if style.weight_growth and counters.open:
            _add_weight(options, search, style, search.open[(bits >> U(40)) * U(counters.open) >> U(24)])
        if counters.moves == 2**23:  # A float counts no further.
            counters.moves = 0
            for other in range(len(search.barred)):
                search.barred[other] = NEVER if search.on[other] else 0


@inlined
def _choose(options: Options, search: Search, style: TabuStyle, bits: Any) -> tuple[Any, Any]:
    """The least loss, less some noise, that is not tabu, and where its range is in `open`. It may look at only some."""
    counters, losses, count = search.counters[0], search.losses, U(search.counters[0].open)
    least = never = spread(NEVER, losses)
    where = whose = spread(NOBODY, losses)
    now, heat = spread(counters.moves, losses), spread(style.temperature, losses)
    place, draw, seen = (bits >> U(12) & U(2**24 - 1)) * count >> U(24), bits, U(0)
    for _ in range(count):
        number = search.open[place]
        for vector in range(options.ranges[number] // LANES, options.ranges[number + ONE] // LANES):
            key = load(losses, vector * LANES) - heat * load(search.noise, draw % DRAWS)
            key = where_greater(load(search.barred, vector * LANES), now, never, key)
            where = where_greater(least, key, spread(np.int32(vector), losses), where)
            whose = where_greater(least, key, spread(np.int32(place), losses), whose)
            least, draw, seen = where_greater(least, key, key, least), draw + LANES, seen + ONE
        place = place + ONE if place + ONE < count else U(0)
        if seen >= tuning.TABU_VECTORS:
            break
    for row, found in enumerate((least, where, whose)):
        store(search.scratch, U(row) * LANES, found)
    lane, smallest = U(0), search.scratch[0]
    for other in range(LANES):
        lane, smallest = U(other) if search.scratch[other] < smallest else lane, min(search.scratch[other], smallest)
    option = np.int64(U(search.scratch[LANES + lane]) * LANES + lane)
    return option if smallest < NEVER / 2 else NOBODY, np.int64(search.scratch[LANES + LANES + lane])


@inlined
def _take(options: Options, search: Search, style: TabuStyle, option: Any, place: int, bits: Any) -> None:
    counters, entry = search.counters[0], options.starts[option]
    if options.one_each:
        counters.open -= 1
        search.open[place] = search.open[counters.open]
    while search.losses[option] > -search.worths[option] and entry < options.starts[option + ONE]:
        rival, entry = U(options.rivals[entry]), entry + ONE
        if search.on[rival]:
            _switch(options, search, rival, -1)
            search.open[counters.open] = options.range_of[rival]
            counters.open += options.one_each
            tenure = style.tenure_per_open * counters.open + style.tenure * (bits >> U(36) & U(15)) / 16
            search.barred[rival] = counters.moves + int(tenure) + 2
    _switch(options, search, option, 1)
    if counters.value >= counters.best_value:
        _keep_best(search)


@subroutine
def _keep_best(search: Search) -> None:
    counters = search.counters[0]
    for option in search.changed[: counters.changed]:
        search.best[option], search.is_changed[option] = search.on[option], False
    counters.best_value, counters.changed = counters.value, 0


@subroutine
def _switch(options: Options, search: Search, option: Any, sign: int) -> None:
    search.on[option], search.barred[option], worth = sign > 0, NEVER, np.float32(sign) * search.worths[option]
    counters = search.counters[0]
    counters.value, search.changed[counters.changed] = counters.value + sign * int(options.values[option]), option
    counters.changed, search.is_changed[option] = counters.changed + (not search.is_changed[option]), True
    for entry in range(options.starts[option], options.starts[option + ONE]):
        search.losses[options.rivals[entry]] += worth


@inlined
def _add_weight(options: Options, search: Search, style: TabuStyle, number: Any) -> None:
    """A group that is left out gains worth. When the worths have doubled, all fall back part of the way."""
    counters = search.counters[0]
    for option in range(options.ranges[number], options.ranges[number + ONE]):
        search.worths[option] += style.weight_growth
        search.losses[option] -= style.weight_growth
    counters.weight += style.weight_growth
    if counters.weight < tuning.GROUP_WORTH * len(options.ranges):
        return
    counters.weight = int(tuning.WORTH_KEPT * counters.weight)
    for option in range(U(len(search.on))):
        fall = np.float32(int((1 - tuning.WORTH_KEPT) * (search.worths[option] - options.values[option])))
        search.worths[option] -= fall
        search.losses[option] += fall
        if search.on[option]:
            for entry in range(options.starts[option], options.starts[option + ONE]):
                search.losses[options.rivals[entry]] -= fall


@kernel
def cross(parents: Ints, order: Ints, sizes: Ints, child: Ints) -> None:
    """Galinier and Hao's crossover of two colourings: each in turn gives its largest class of what is left."""
    for group in range(len(child)):
        child[group] = NOBODY
        for side in range(2):
            sizes[side, parents[side, group]] += 1
    for colour in range(len(order)):
        side, largest = colour % 2, order[0]
        for other in order:
            largest = other if sizes[side, other] > sizes[side, largest] else largest
        for group in range(len(child)):
            if parents[side, group] == largest and child[group] == NOBODY:
                child[group] = colour
                sizes[0, parents[0, group]] -= 1
                sizes[1, parents[1, group]] -= 1
