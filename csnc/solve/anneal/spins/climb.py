"""Takes each replica up to a local maximum, with the couplings as they were given."""

from functools import cache

import numpy as np

from csnc.base.arrays import Array, Floats
from csnc.base.jit import kernel
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob
from csnc.solve.anneal.simd import aligned, load, positives, spread, store
from csnc.solve.anneal.spins.graph import REPLICAS, RESIDUE, Replicas, SpinGraph

HALF, BYTE = np.uint64(REPLICAS // 2), np.uint64(255)


def climbed(graph: SpinGraph, bits: Array, job: PartJob) -> Replicas:
    values = np.empty(REPLICAS)
    for _ in range(tuning.POLISH_SWEEPS):
        if not climb(graph, bits, _spins_of_bytes(), values) or job.is_late:
            break
    return Replicas(bits, values)


@cache
def _spins_of_bytes() -> Floats:
    table = aligned(256, np.float64)
    table[:] = 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little") - 1
    return table


@kernel
def climb(graph: SpinGraph, bits: Array, spins: Floats, values: Floats) -> bool:
    """One sweep, which flips each spin that gains by it. Gives the values after that, and whether any flipped.

    `spins` has the eight spins that each byte stands for. A pair counts toward the value when its later spin is met.
    """
    zero = low_value = high_value = spread(0.0, spins)
    flipped = np.uint64(0)
    for spin in range(np.uint32(len(bits))):
        low = high = low_before = high_before = zero
        size = 0.0
        for entry in range(graph.starts[spin], graph.starts[spin + np.uint32(1)]):
            other, coupling = graph.columns[entry], graph.couplings[entry]
            theirs, whole, before = np.uint64(bits[other]), spread(coupling, spins), coupling if other < spin else 0.0
            their_low, their_high = load(spins, (theirs & BYTE) * HALF), load(spins, (theirs >> HALF) * HALF)
            low, high, size = low + whole * their_low, high + whole * their_high, size + abs(coupling)
            low_before = low_before + spread(before, spins) * their_low
            high_before = high_before + spread(before, spins) * their_high
        own, inertia = np.uint64(bits[spin]), spread(RESIDUE * size + 1e-300, spins)
        low, high = low + inertia * load(spins, (own & BYTE) * HALF), high + inertia * load(spins, (own >> HALF) * HALF)
        new = positives(low) | positives(high) << HALF
        bits[spin], flipped = new, flipped | new ^ own
        low_value = low_value + low_before * load(spins, (new & BYTE) * HALF)
        high_value = high_value + high_before * load(spins, (new >> HALF) * HALF)
    store(values, 0, low_value)
    store(values, HALF, high_value)
    return bool(flipped)
