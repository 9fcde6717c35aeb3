"""Chains for a network of weights alone, 32 at once.

The annealer's lanes will not do: they round weights to 8 or 16 bits and reuse a table of thresholds, which a search
can afford and a distribution cannot. Here weights have 32 bits, and each decision has a random number of its own.
"""

import numpy as np

from csnc.analysis.sampling.engine import Record, aligned
from csnc.analysis.sampling.fairness import Moves
from csnc.analysis.sampling.lanes_kernel import LANES, Block, Rows, sweep
from csnc.analysis.sampling.vectors import VECTOR
from csnc.base.arrays import Floats, owners_of, reduce_rows
from csnc.lower.flat import Flat

BATCH = 64  # Units whose thresholds are made together: 8 KB, which stays in the nearest cache.
RANGE = 2**30  # Of a net input, which leaves 32 bits room for its rounding.
LEAST_REACH = 32  # Temperatures that the range must cover, since a threshold can be as low as -23.
TOLERANCE = 1e-4  # The most that rounding may move a net input, in temperatures: 0.01% of a unit's odds.


class Lanes:
    width = LANES

    def __init__(self, rows: Rows) -> None:
        self.rows, self.work = rows, 0.7 * len(rows.weights) + 8.0 * len(rows.biases) + 10

    def start(self, random: np.random.Generator, tilts: Floats) -> Block:
        on = random.random((len(self.rows.biases), LANES), np.float32) < (1 / (1 + np.exp(-tilts))).astype(np.float32)
        seeds = random.integers(-(2**31), 2**31, (4, VECTOR), np.int32)
        return Block(
            aligned(-on.astype(np.int32)),
            seeds,
            np.zeros((2, len(on)), np.uint16),
            aligned(np.zeros((BATCH, LANES), np.int32)),
        )

    def advance(self, block: Block, begin: int, end: int, record: Record) -> None:
        sweep(self.rows, block, begin, end, record)


def lanes_for(flat: Flat, moves: Moves, temperature: float) -> Lanes | None:
    """None if the weights are too far apart in size for whole numbers of 32 bits."""
    matrix, is_free = flat.weights, np.zeros(flat.size, bool)
    is_free[moves.flips] = True
    weights, biases = matrix.data * is_free[owners_of(np.diff(matrix.indptr))], flat.biases * is_free
    reach = float((np.abs(biases) + reduce_rows(np.add, np.abs(weights), matrix.indptr)).max(initial=0))
    warmth = temperature * flat.scale
    whole = max(reach, LEAST_REACH * warmth)
    exact = weights / whole * RANGE, biases / whole * RANGE
    weights, biases = map(np.rint, exact)
    errors = np.abs(biases - exact[1]) + reduce_rows(np.add, np.abs(weights - exact[0]), matrix.indptr)
    scale = warmth / whole * RANGE
    if not errors.max(initial=0) + 1 <= TOLERANCE * scale:  # A threshold is rounded too.
        return None
    biases = np.where(is_free, biases, np.where(moves.start, RANGE, -RANGE))  # No threshold turns a fixed unit.
    starts, senders = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32) * np.uint32(LANES)
    return Lanes(Rows(starts, senders, weights.astype(np.int32), biases.astype(np.int32), np.float32(scale)))
