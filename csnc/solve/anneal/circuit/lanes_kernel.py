"""Anneals many replicas of a circuit side by side. All try the same flip, and compute all that it could change."""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit.state import INPUT, MAX, PARITY, PRODUCT, SOFT, SUM, TEST
from csnc.solve.anneal.simd import BYTES, load, positives, spread, store, where_greater
from csnc.solve.anneal.thermostat import DRAWS, Thermostat, adjusted
from csnc.solve.splitmix import next_bits

U, ONE = np.uint64, np.uint64(1)
COUNTERS = np.dtype([("temperature", "f8"), ("best_goodness", "f8"), ("seed", "u8")])


class Cones(NamedTuple):
    """From `starts[i]`, `members` has input i and then all that depends on it, level by level."""

    starts: Array
    members: Array
    nodes: Array
    items: Array
    readers: Array
    pairs: Array
    rounder: float  # Adding this to a float rounds it to a whole number.


class Lanes(NamedTuple):
    """The first three have a vector for each node. Goodness is counted from that of the first state."""

    values: Array
    totals: Array
    pending: Array  # What the flip that is being tried adds to each total.
    undo: Array  # For each member of its cone: the change in its value, and in its total.
    goodness: Array
    exponentials: Array
    counters: Array
    best: Bools


@kernel
def anneal(cones: Cones, lanes: Lanes, thermostat: Thermostat, rounds: int, begin: float, end: float) -> None:
    values, counters, width = lanes.values, lanes.counters[0], U(BYTES // lanes.values.itemsize)
    zero, one, goodness = spread(0.0, values), spread(1.0, values), load(lanes.goodness, 0)
    for number in range(rounds):
        coldness, small = spread(-counters.temperature, values), spread(tuning.NEGLIGIBLE_LOSS, values)
        proposals, downhill, worst = 0, zero, zero
        while proposals < tuning.ROUND:
            for flipped in range(U(len(lanes.best))):
                counters.seed, bits = next_bits(counters.seed)
                gain = _try(cones, lanes, flipped, width)
                kept = where_greater(gain, coldness * load(lanes.exponentials, bits % DRAWS), one, zero)
                if not bits >> U(60):  # Or else spins that gain nothing would flip in step for ever.
                    kept = where_greater(gain * gain, zero, kept, zero)
                _finish(cones, lanes, flipped, width, kept)
                goodness = goodness + gain * kept
                downhill = downhill + where_greater(coldness * small, gain, kept, zero)
                worst = where_greater(worst, gain, gain, worst)
                if positives(goodness - spread(counters.best_goodness, values)):
                    store(lanes.goodness, 0, goodness)
                    _keep_best(cones, lanes, width)
            proposals += len(lanes.best) * (BYTES // values.itemsize)
        store(lanes.undo, 0, downhill)
        store(lanes.undo, width, worst)
        count = largest_loss = 0.0
        for lane in range(width):
            count, largest_loss = count + lanes.undo[lane], max(largest_loss, -lanes.undo[width + lane])
        # Far above every loss, none would count as downhill.
        temperature = min(counters.temperature, largest_loss) if largest_loss else counters.temperature
        position = begin + (end - begin) * (number + 1) / rounds
        counters.temperature = adjusted(thermostat, temperature, position, proposals, count)
    store(lanes.goodness, 0, goodness)


@inlined
def _try(cones: Cones, lanes: Lanes, flipped: Any, width: Any) -> Any:
    """Flips an input, and gives the gain. The values are then the new ones, and the totals the old."""
    values, pending, first = lanes.values, lanes.pending, cones.starts[flipped]
    gain = zero = spread(0.0, values)
    for place in range(first, cones.starts[flipped + ONE]):
        node, at = cones.nodes[cones.members[place]], cones.members[place] * width
        old, added = load(values, at), load(pending, at)
        new = _computed(cones, lanes, node, old, load(lanes.totals, at) + added, width)
        change, field = new - old, spread(node.gain, values)
        store(values, at, new)
        store(pending, at, zero)
        store(lanes.undo, U(2) * (place - first) * width, change)
        store(lanes.undo, (U(2) * (place - first) + ONE) * width, added)
        for entry in range(node.first_pair, node.end_pair):
            field = field + spread(cones.pairs[entry].weight, values) * load(values, cones.pairs[entry].node * width)
        gain = gain + change * field
        for entry in range(node.first_reader, node.end_reader):
            reader = cones.readers[entry].node * width
            store(pending, reader, load(pending, reader) + change * spread(cones.readers[entry].factor, values))
    return gain


@inlined
def _computed(cones: Cones, lanes: Lanes, node: Any, old: Any, total: Any, width: Any) -> Any:
    """A soft rule's value here is the square of its distance."""
    values = lanes.values
    zero, one = spread(0.0, values), spread(1.0, values)
    if node.operation == PARITY:
        rounder = spread(cones.rounder, values)
        half = total * spread(0.5, values) - spread(0.25, values) + rounder - rounder
        return total - half - half
    if node.operation == SUM:
        return total
    if node.operation == SOFT:
        under, over = spread(node.low, values) - total, total - spread(node.high, values)
        distance = where_greater(under, zero, under, where_greater(over, zero, over, zero))
        return distance * distance
    if node.operation == TEST:
        return where_greater(zero, total, zero, one)
    if node.operation == INPUT:
        return one - old
    result = spread(node.low, values) if node.operation == MAX else one
    for entry in range(node.first_item, node.end_item):
        value = load(values, cones.items[entry].node * width)
        value = value if cones.items[entry].factor > 0 else one - value
        result = result * value if node.operation == PRODUCT else where_greater(value, result, value, result)
    return result


@inlined
def _finish(cones: Cones, lanes: Lanes, flipped: Any, width: Any, kept: Any) -> None:
    """`kept` is 1 in the lanes that keep the flip, and 0 in the rest."""
    values, totals, first = lanes.values, lanes.totals, cones.starts[flipped]
    undone = spread(1.0, values) - kept
    for place in range(first, cones.starts[flipped + ONE]):
        at, own = cones.members[place] * width, U(2) * (place - first) * width
        store(values, at, load(values, at) - undone * load(lanes.undo, own))
        store(totals, at, load(totals, at) + kept * load(lanes.undo, own + width))


@inlined
def _keep_best(cones: Cones, lanes: Lanes, width: Any) -> None:
    lane = U(0)
    for other in range(width):
        lane = U(other) if lanes.goodness[other] > lanes.goodness[lane] else lane
    lanes.counters[0].best_goodness = lanes.goodness[lane]
    for flipped in range(len(lanes.best)):
        lanes.best[flipped] = lanes.values[cones.members[cones.starts[flipped]] * width + lane] > 0
