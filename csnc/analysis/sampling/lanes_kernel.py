"""Sweeps of 32 chains side by side. `states[unit, lane]` is -1 for on and 0 for off."""

from typing import Any, NamedTuple

import numpy as np

from csnc.analysis.sampling.engine import Record
from csnc.analysis.sampling.vectors import VECTOR, rotated, thresholds
from csnc.base.arrays import Array
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal.simd import load, positives, shifted, spread, store

LANES = 2 * VECTOR  # Two sums at once, since each addition has to wait for the one before.
ONE, HALF, WIDTH = np.uint64(1), np.uint64(VECTOR), np.uint64(LANES)


class Rows(NamedTuple):
    """Sparse rows of whole weights, in which the temperature is `scale`. `senders` are offsets into the states."""

    starts: Array
    senders: Array
    weights: Array
    biases: Array
    scale: np.float32


class Block(NamedTuple):
    """Each column of `seeds` is a generator, which serves two chains in turn. The last two are room to work in."""

    states: Array
    seeds: Array
    masks: Array
    limits: Array


@inlined
def _xoshiro(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any, Any]:
    """Blackman and Vigna's xoshiro128++, which needs no multiplication: random bits, and its next four words."""
    bits, moved = rotated(a + d, 7) + a, shifted(b, 9)
    c, d = c ^ a, d ^ b
    return bits, a ^ d, b ^ c, c ^ moved, rotated(d, 11)


@inlined
def _fill(block: Block, scale: np.float32, units: Any) -> None:
    """The thresholds for that many units. In a loop of their own they overlap, where a sweep would wait for each."""
    seeds = block.seeds
    a, b, c, d = load(seeds, 0), load(seeds, HALF), load(seeds, 2 * HALF), load(seeds, 3 * HALF)
    for vector in range(units + units):
        bits, a, b, c, d = _xoshiro(a, b, c, d)
        store(block.limits, vector * HALF, bits)
    store(seeds, 0, a)
    store(seeds, HALF, b)
    store(seeds, 2 * HALF, c)
    store(seeds, 3 * HALF, d)
    for vector in range(units + units):
        store(block.limits, vector * HALF, thresholds(load(block.limits, vector * HALF), scale))


@inlined
def _decide(states: Array, place: Any, net: Any, limit: Any) -> None:
    state = load(states, place)
    store(states, place, state ^ ((net ^ state) - state >= limit))


@inlined
def _update(rows: Rows, block: Block, turn: Any, slot: Any) -> None:
    states = block.states
    low = high = spread(rows.biases[turn], states)
    for entry in range(rows.starts[turn], rows.starts[turn + ONE]):
        weight, sender = spread(rows.weights[entry], states), np.uint64(rows.senders[entry])
        low, high = low + (load(states, sender) & weight), high + (load(states, sender + HALF) & weight)
    _decide(states, turn * WIDTH, low, load(block.limits, slot * WIDTH))
    _decide(states, turn * WIDTH + HALF, high, load(block.limits, slot * WIDTH + HALF))


@inlined
def _note(block: Block, record: Record, sample: int) -> None:
    states, counts, masks = block.states, record.counts, block.masks
    for unit in range(np.uint64(len(states))):
        for half in range(np.uint64(2)):
            place = unit * WIDTH + half * HALF
            state = load(states, place)
            store(counts, place, load(counts, place) - state)
            masks[half, unit] = positives(spread(0, states) - state)
    if sample >= record.skipped:
        for lane in range(LANES):
            row, own = record.states[sample - record.skipped, record.first + lane], masks[lane // VECTOR]
            bit = np.uint16(1 << lane % VECTOR)
            for unit in range(np.uint64(len(states))):
                row[unit] = np.uint16(own[unit] & bit) != 0


@kernel
def sweep(rows: Rows, block: Block, begin: int, end: int, record: Record) -> None:
    size, batch = np.uint64(len(block.states)), np.uint64(len(block.limits))
    for number in range(begin, end):
        for first in range(np.uint64(0), size, batch):
            units = min(batch, size - first)
            _fill(block, rows.scale, units)
            for slot in range(units):
                _update(rows, block, first + slot, slot)
        if (number + 1) % record.spacing == 0:
            _note(block, record, number // record.spacing)
