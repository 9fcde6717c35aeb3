"""Kernels for mean-field annealing, with a replica in each SIMD lane. mean_field.py has the equations."""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal.simd import load, positives, prefetch, spread, store, where_greater
from csnc.solve.anneal.spins.graph import REPLICAS, SpinGraph
from csnc.solve.anneal.tuning import Motion

U, ONE, TWO, LANES = np.uint64, np.uint64(1), np.uint64(2), np.uint64(REPLICAS)
PANEL = np.uint64(8)  # Dense rows that are summed together, so that each level is loaded once for all of them.
CACHED, AHEAD = 100_000, np.uint64(64)  # With more spins than this, levels are fetched so many entries early.
NOISE = 256  # Places in the table of noise. More would crowd the levels out of the cache.


class Rows(NamedTuple):
    """Each spin's couplings over its own scale, in the order of a sweep. `senders` are offsets into the levels.

    Sparse rows are padded to even lengths. In a dense graph they hold only the couplings within a panel, and
    `panels[p, sender, r]` has the rest of row `p * PANEL + r`.
    """

    starts: Array
    senders: Array
    weights: Array
    panels: Array
    steps: Array  # As shares of the motion's.


class Swarm(NamedTuple):
    """The first three have a vector for each spin."""

    levels: Array
    speeds: Array
    pulls: Array
    noise: Array
    sums: Array  # Of the panel that is being swept.


@kernel
def sum_rows(graph: SpinGraph, sums: Floats) -> None:
    """For each spin, the sum of its couplings, of their sizes, and of their squares."""
    for spin in range(len(graph.starts) - 1):
        plain = size = square = 0.0
        for entry in range(graph.starts[spin], graph.starts[spin + 1]):
            coupling = graph.couplings[entry]
            plain, size, square = plain + coupling, size + abs(coupling), square + coupling * coupling
        sums[0, spin], sums[1, spin], sums[2, spin] = plain, size, square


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
    end, is_dense = U(0), len(rows.panels) > 0
    for place in range(U(len(order))):
        spin = U(order[place])
        for entry in range(graph.starts[spin], graph.starts[spin + ONE]):
            sender, weight = U(places[graph.columns[entry]]), graph.couplings[entry] * factors[spin]
            weight = weight if abs(weight) > 1e-20 else 0.0  # Products with less could be subnormal, which is slow.
            if is_dense and sender // PANEL != place // PANEL:
                rows.panels[place // PANEL, sender, place % PANEL] = weight
            else:
                rows.senders[end], rows.weights[end], end = sender * LANES, weight, end + ONE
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
    levels, speeds, pulls, stride = swarm.levels, swarm.speeds, swarm.pulls, (end - begin) / sweeps
    zero, one, least = spread(0.0, levels), spread(1.0, levels), spread(-1.0, levels)
    last_pull, jitter = spread(motion.last_pull, levels), spread(motion.jitter, levels)
    for sweep in range(sweeps):
        position = begin + stride * sweep
        kept = spread(motion.first_kept + (motion.last_kept - motion.first_kept) * position, levels)
        fall = stride / max(1 - position, stride)
        left, held, turn = spread(1 - fall, levels), spread(fall * motion.hold, levels), U(position * 1e9)
        for spin in range(U(len(rows.starts) - 1)):
            at, step = spin * LANES, spread(rows.steps[spin] * np.float32(motion.step), levels)
            level, noise = load(levels, at), load(swarm.noise, (turn + spin * U(17)) % U(NOISE))
            pull = load(pulls, at) * (left + held * level * level)
            drift = load(speeds, at) * kept + jitter * noise - step * (pull + last_pull) * level
            speed = drift + step * _input(rows, swarm, spin)
            level = level + speed
            store(pulls, at, pull)
            store(speeds, at, where_greater(level * level, one, zero, speed))
            level = where_greater(level, one, one, level)
            store(levels, at, where_greater(least, level, least, level))


@inlined
def _input(rows: Rows, swarm: Swarm, spin: Any) -> Any:
    """In four sums, so that none waits for another."""
    a = b = c = d = spread(0.0, swarm.levels)
    if len(rows.panels):
        if spin % PANEL == 0:
            _sum_panel(rows.panels[spin // PANEL], swarm)
        a = load(swarm.sums, spin % PANEL * LANES)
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


@inlined
def _sum_panel(panel: Array, swarm: Swarm) -> None:
    """The sums are named, so that they stay in registers."""
    levels = swarm.levels
    a = b = c = d = e = f = g = h = spread(0.0, levels)
    for sender in range(U(len(panel))):
        level = load(levels, sender * LANES)
        a, b = a + level * spread(panel[sender, 0], levels), b + level * spread(panel[sender, 1], levels)
        c, d = c + level * spread(panel[sender, 2], levels), d + level * spread(panel[sender, 3], levels)
        e, f = e + level * spread(panel[sender, 4], levels), f + level * spread(panel[sender, 5], levels)
        g, h = g + level * spread(panel[sender, 6], levels), h + level * spread(panel[sender, 7], levels)
    for row, total in enumerate((a, b, c, d, e, f, g, h)):
        store(swarm.sums, U(row) * LANES, total)


@kernel
def read_signs(levels: Array, places: Array, bits: Array) -> None:
    for spin in range(len(bits)):
        bits[spin] = positives(load(levels, U(places[spin]) * LANES))
