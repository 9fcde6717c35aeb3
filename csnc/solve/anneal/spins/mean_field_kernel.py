"""Kernels for mean-field annealing, with a replica in each SIMD lane. mean_field.py has the equations."""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal.simd import load, positives, prefetch, spread, store, where_greater
from csnc.solve.anneal.spins.graph import REPLICAS, SpinGraph
from csnc.solve.anneal.tuning import Motion

U, ONE, TWO, LANES = np.uint64, np.uint64(1), np.uint64(2), np.uint64(REPLICAS)
CACHED, AHEAD = 100_000, np.uint64(64)  # With more spins than this, levels are fetched so many entries early.
NOISE = 256  # Places in the table of noise. More would crowd the levels out of the cache.


class Rows(NamedTuple):
    """Each spin's couplings over its own scale, in the order of a sweep, and padded to an even length.

    `senders` are offsets into the levels.
    """

    starts: Array
    senders: Array
    weights: Array
    steps: Array  # As shares of the motion's.


class Swarm(NamedTuple):
    """The first three have a vector for each spin."""

    levels: Array
    speeds: Array
    pulls: Array
    noise: Array


@kernel
def sum_reactions(graph: SpinGraph, softness: Floats, reactions: Floats) -> None:
    """How much of a spin's input is its own echo: each coupling squared, times how easily that neighbour yields."""
    for spin in range(len(reactions)):
        reaction = 0.0
        for entry in range(graph.starts[spin], graph.starts[spin + 1]):
            reaction += graph.couplings[entry] ** 2 * softness[graph.columns[entry]]
        reactions[spin] = reaction


@kernel
def fill_rows(graph: SpinGraph, order: Ints, places: Array, factors: Floats, rows: Rows) -> None:
    end = U(0)
    for place in range(U(len(order))):
        spin = U(order[place])
        for entry in range(graph.starts[spin], graph.starts[spin + ONE]):
            weight = graph.couplings[entry] * factors[spin]
            weight = weight if abs(weight) > 1e-20 else 0.0  # Products with less could be subnormal, which is slow.
            rows.senders[end], rows.weights[end], end = places[graph.columns[entry]] * LANES, weight, end + ONE
        rows.senders[end], rows.weights[end] = 0, 0
        end += end & ONE
        rows.starts[place + ONE] = end


@kernel
def scatter(swarm: Swarm, offsets: Array, motion: Motion) -> None:
    """Small random levels, at rest."""
    levels = swarm.levels
    for spin in range(U(len(offsets))):
        store(levels, spin * LANES, load(swarm.noise, offsets[spin]) * spread(motion.first_level, levels))
        store(swarm.speeds, spin * LANES, spread(0.0, levels))
        store(swarm.pulls, spin * LANES, spread(motion.first_pull - motion.last_pull, levels))


@kernel
def relax(rows: Rows, swarm: Swarm, motion: Motion, sweeps: int, begin: float, end: float) -> None:
    """Sweeps over the part of the schedule from `begin` to `end`."""
    stride = (end - begin) / sweeps
    for sweep in range(sweeps):
        moment = moment_of(swarm, motion, begin + stride * sweep, stride)
        for spin in range(U(len(rows.steps))):
            move(rows, swarm, moment, spin, spread(0.0, swarm.levels))


@inlined
def moment_of(swarm: Swarm, motion: Motion, position: float, stride: float) -> Any:
    """What all the moves of one sweep share."""
    levels, fall = swarm.levels, stride / max(1 - position, stride)
    kept = spread(motion.first_kept + (motion.last_kept - motion.first_kept) * position, levels)
    pull = spread(1 - fall, levels), spread(fall * motion.hold, levels), spread(motion.last_pull, levels)
    return np.float32(motion.step), kept, pull, spread(motion.jitter, levels), U(position * 1e9)


@inlined
def move(rows: Rows, swarm: Swarm, moment: Any, spin: Any, given: Any) -> None:
    """The spin's input is what is `given`, and what its row adds."""
    (levels, speeds, pulls, _), (whole_step, kept, (left, held, last_pull), jitter, turn) = swarm, moment
    zero, one, least = spread(0.0, levels), spread(1.0, levels), spread(-1.0, levels)
    at, step = spin * LANES, spread(rows.steps[spin] * whole_step, levels)
    level, noise = load(levels, at), load(swarm.noise, (turn + spin * U(17)) % U(NOISE))
    pull = load(pulls, at) * (left + held * level * level)
    drift = load(speeds, at) * kept + jitter * noise - step * (pull + last_pull) * level
    speed = drift + step * _input(rows, swarm, spin, given)
    level = level + speed
    store(pulls, at, pull)
    store(speeds, at, where_greater(level * level, one, zero, speed))
    level = where_greater(level, one, one, level)
    store(levels, at, where_greater(least, level, least, level))


@inlined
def _input(rows: Rows, swarm: Swarm, spin: Any, a: Any) -> Any:
    """In four sums, so that none waits for another."""
    b = c = d = spread(0.0, swarm.levels)
    entry, end = rows.starts[spin], rows.starts[spin + ONE]
    if len(rows.steps) > CACHED:
        for later in range(entry + AHEAD, end + AHEAD):
            prefetch(swarm.levels, rows.senders[later])
    while entry + TWO < end:
        a, b = a + _sent(rows, swarm, entry), b + _sent(rows, swarm, entry + ONE)
        c, d = c + _sent(rows, swarm, entry + TWO), d + _sent(rows, swarm, entry + TWO + ONE)
        entry += TWO + TWO
    if entry < end:
        a, b = a + _sent(rows, swarm, entry), b + _sent(rows, swarm, entry + ONE)
    return a + b + (c + d)


@inlined
def _sent(rows: Rows, swarm: Swarm, entry: Any) -> Any:
    return load(swarm.levels, rows.senders[entry]) * spread(rows.weights[entry], swarm.levels)


@kernel
def read_signs(levels: Array, places: Array, bits: Array) -> None:
    for spin in range(len(bits)):
        bits[spin] = positives(load(levels, U(places[spin]) * LANES))
