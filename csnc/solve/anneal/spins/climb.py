"""Takes each replica up to a local maximum, with the couplings as they were given."""

from functools import cache
from typing import Any

import numpy as np

from csnc.base.arrays import Array, Floats
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob
from csnc.solve.anneal.simd import aligned, load, positives, spread, store
from csnc.solve.anneal.spins.graph import REPLICAS, RESIDUE, Replicas, SpinGraph

LANES, HALF, BYTE = np.uint64(REPLICAS), np.uint64(REPLICAS // 2), np.uint64(255)


def climbed(graph: SpinGraph, bits: Array, job: PartJob) -> Replicas:
    values, inputs, inertias = np.empty(REPLICAS), aligned(2 * graph.size, np.float64), np.empty(graph.size)
    sum_inputs(graph, bits, _spins_of_bytes(), inputs, inertias)
    climb(graph, bits, _spins_of_bytes(), inputs, inertias, 1 if job.is_late else tuning.POLISH_SWEEPS, values)
    return Replicas(bits, values)


@cache
def _spins_of_bytes() -> Floats:
    """The eight spins that each byte stands for."""
    table = aligned(256, np.float64)
    table[:] = 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little") - 1
    return table


@inlined
def _halves(spins: Floats, bits: Any) -> tuple[Any, Any]:
    return load(spins, (np.uint64(bits) & BYTE) * HALF), load(spins, (np.uint64(bits) >> HALF) * HALF)


@kernel
def sum_inputs(graph: SpinGraph, bits: Array, spins: Floats, inputs: Floats, inertias: Floats) -> None:
    """An input that is less than the spin's inertia may be only rounding."""
    for spin in range(np.uint64(len(bits))):
        low = high = spread(0.0, spins)
        size = 0.0
        for entry in range(graph.starts[spin], graph.starts[spin + np.uint64(1)]):
            coupling, theirs = graph.couplings[entry], _halves(spins, bits[graph.columns[entry]])
            low, high = low + spread(coupling, spins) * theirs[0], high + spread(coupling, spins) * theirs[1]
            size += abs(coupling)
        store(inputs, spin * LANES, low)
        store(inputs, spin * LANES + HALF, high)
        inertias[spin] = RESIDUE * size + 1e-300


@kernel
def climb(
    graph: SpinGraph, bits: Array, spins: Floats, inputs: Floats, inertias: Floats, sweeps: int, values: Floats
) -> None:
    """Each sweep flips each spin that gains by it. Gives the values at the end."""
    for _ in range(sweeps):
        has_flipped = False
        for spin in range(np.uint64(len(bits))):
            own, inertia = _halves(spins, bits[spin]), spread(inertias[spin], spins)
            new = positives(load(inputs, spin * LANES) + inertia * own[0])
            new |= positives(load(inputs, spin * LANES + HALF) + inertia * own[1]) << HALF
            if new == bits[spin]:
                continue
            now, bits[spin], has_flipped = _halves(spins, new), new, True
            for entry in range(graph.starts[spin], graph.starts[spin + np.uint64(1)]):
                at, coupling = graph.columns[entry] * LANES, spread(graph.couplings[entry], spins)
                store(inputs, at, load(inputs, at) + coupling * (now[0] - own[0]))
                store(inputs, at + HALF, load(inputs, at + HALF) + coupling * (now[1] - own[1]))
        if not has_flipped:
            break
    low = high = spread(0.0, spins)
    for spin in range(np.uint64(len(bits))):
        own = _halves(spins, bits[spin])
        low, high = low + own[0] * load(inputs, spin * LANES), high + own[1] * load(inputs, spin * LANES + HALF)
    store(values, 0, low * spread(0.5, spins))
    store(values, HALF, high * spread(0.5, spins))
