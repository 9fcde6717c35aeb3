"""Kernels that anneal many replicas of a quadratic problem side by side, one in each SIMD lane.

`states[unit, lane]` is -1 for on and 0 for off, so that `state & weight` is the unit's output. Sums may wrap
on the way, because every whole net input fits the type.
"""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal.simd import BYTES, load, spread, store
from csnc.solve.anneal.thermostat import DRAWS
from csnc.solve.splitmix import next_bits

ONE = np.uint64(1)


class LaneRows(NamedTuple):
    """Sparse rows. `senders` are offsets into the states; weights and biases are repeated to fill 32 bits."""

    starts: Array
    senders: Array
    weights: Array
    biases: Array


@inlined
def _net_input(rows: LaneRows, states: Array, unit: Any) -> Any:
    net = spread(rows.biases[unit], states)
    for entry in range(rows.starts[unit], rows.starts[unit + ONE]):
        net = net + (load(states, rows.senders[entry]) & spread(rows.weights[entry], states))
    return net


@kernel
def sweep(
    rows: LaneRows, states: Array, temperatures: Floats, repeats: int, noise: Array, limits: Array, seed: Any
) -> None:
    """`repeats` Metropolis sweeps at each temperature. `noise` holds exponential variates."""
    lanes, lowest = np.uint64(BYTES // states.itemsize), np.float32(np.iinfo(limits.dtype).min // 128 * 127)
    for temperature in temperatures:
        for i in range(len(limits)):
            limits[i] = np.int32(max(lowest, np.float32(-temperature) * noise[i]))
        for _ in range(repeats):
            for unit in range(np.uint64(len(states))):
                net, state = _net_input(rows, states, unit), load(states, unit * lanes)
                seed, bits = next_bits(seed)
                gain = (net ^ state) - state
                store(states, unit * lanes, state ^ (gain >= load(limits, bits % DRAWS)))


@kernel
def score(rows: LaneRows, states: Array, scratch: Array, doubled: Ints) -> None:
    """Twice the goodness of each lane."""
    lanes = np.uint64(BYTES // states.itemsize)
    doubled[:] = 0
    for unit in range(np.uint64(len(states))):
        state = load(states, unit * lanes)
        store(scratch, 0, _net_input(rows, states, unit) & state)
        store(scratch, lanes, spread(rows.biases[unit], states) & state)
        for lane in range(lanes):
            doubled[lane] += np.int64(scratch[lane]) + np.int64(scratch[lanes + lane])


@kernel
def copy_lanes(states: Array, sources: Array, targets: Array) -> None:
    for unit in range(len(states)):
        for pair in range(len(sources)):
            states[unit, targets[pair]] = states[unit, sources[pair]]


@kernel
def read_lanes(states: Array, places: Array, lanes: Ints, bits: Array) -> None:
    for unit in range(len(places)):
        own = 0
        for run in range(len(lanes)):
            own |= states[places[unit], np.uint8(lanes[run])] & 1 << run
        bits[unit] = own
