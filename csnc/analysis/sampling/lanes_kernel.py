"""Sweeps of sixteen chains side by side. `states[unit, lane]` is -1 for on and 0 for off."""

from typing import Any, NamedTuple

import numpy as np

from csnc.analysis.sampling.engine import LANES, Record
from csnc.analysis.sampling.vectors import rotated, shifted, signs, thresholds
from csnc.base.arrays import Array
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal.simd import load, spread, store

ONE, WIDTH = np.uint64(1), np.uint64(LANES)


class Rows(NamedTuple):
    """Sparse rows of whole weights, in which the temperature is `scale`. `senders` are offsets into the states."""

    starts: Array
    senders: Array
    weights: Array
    biases: Array
    scale: np.float32


class Block(NamedTuple):
    """`seeds[word, lane]` is the state of each chain's generator, and `masks` is room for a word for each unit."""

    states: Array
    seeds: Array
    masks: Array


@inlined
def _xoshiro(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any, Any]:
    """Blackman and Vigna's xoshiro128++, which needs no multiplication: random bits, and its next four words."""
    bits, moved = rotated(a + d, 7) + a, shifted(b, 9)
    c, d = c ^ a, d ^ b
    return bits, a ^ d, b ^ c, c ^ moved, rotated(d, 11)


@inlined
def _note(block: Block, record: Record, sample: int) -> None:
    states, counts, masks = block.states, record.counts, block.masks
    for unit in range(np.uint64(len(states))):
        state = load(states, unit * WIDTH)
        store(counts, unit * WIDTH, load(counts, unit * WIDTH) - state)
        masks[unit] = signs(state)
    if sample >= record.skipped:
        for lane in range(LANES):
            row, bit = record.states[sample - record.skipped, record.first + lane], np.uint16(1 << lane)
            for unit in range(np.uint64(len(masks))):
                row[unit] = np.uint16(masks[unit] & bit) != 0


@kernel
def sweep(rows: Rows, block: Block, begin: int, end: int, record: Record) -> None:
    states, seeds = block.states, block.seeds
    a, b, c, d = load(seeds, 0), load(seeds, LANES), load(seeds, 2 * LANES), load(seeds, 3 * LANES)
    for number in range(begin, end):
        for unit in range(np.uint64(len(states))):
            bits, a, b, c, d = _xoshiro(a, b, c, d)
            net, state = spread(rows.biases[unit], states), load(states, unit * WIDTH)
            for entry in range(rows.starts[unit], rows.starts[unit + ONE]):
                net = net + (load(states, rows.senders[entry]) & spread(rows.weights[entry], states))
            gain = (net ^ state) - state
            store(states, unit * WIDTH, state ^ (gain >= thresholds(bits, rows.scale)))
        if (number + 1) % record.spacing == 0:
            _note(block, record, number // record.spacing)
    store(seeds, 0, a)
    store(seeds, LANES, b)
    store(seeds, 2 * LANES, c)
    store(seeds, 3 * LANES, d)
