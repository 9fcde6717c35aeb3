"""A problem as spins of +1 and -1, and sixteen states of them side by side.

A state's value is the sum over pairs of the coupling times both spins. Biases are couplings to one more spin, the
last, so a state and its mirror image are as good as each other.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Array, Bools, Floats, Ints

REPLICAS = 16  # So many floats of 32 bits fill a vector.
EVERY = np.uint16(2**REPLICAS - 1)
LANE_BITS = (1 << np.arange(REPLICAS)).astype(np.uint16)
RESIDUE = 1e-15  # Of the terms of a sum. What is left of 0.1 + 0.2 - 0.3 is not a coupling.


class SpinGraph(NamedTuple):
    """Symmetric sparse rows."""

    starts: Array
    columns: Array
    couplings: Floats

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @staticmethod
    def of(weights: csr_array, fields: Floats) -> "SpinGraph":
        starts, columns, couplings = weights.indptr, weights.indices, weights.data
        if len(biased := np.flatnonzero(fields)):
            added = np.concatenate([[0], np.cumsum(fields != 0)])
            ends = np.concatenate([starts[biased + 1], np.full(len(biased), len(columns))])
            starts = np.append(starts + added, len(columns) + len(ends))
            columns = np.insert(columns, ends, np.concatenate([np.full(len(biased), len(fields)), biased]))
            couplings = np.insert(couplings, ends, np.tile(fields[biased], 2))
        unsigned = (numbers.astype(np.int32, copy=False).view(np.uint32) for numbers in (starts, columns))
        return SpinGraph(next(unsigned), next(unsigned), couplings)


class Replicas(NamedTuple):
    """Bit r of `bits[spin]` is set if that spin is +1 in replica r."""

    bits: Array
    values: Floats

    @property
    def ranking(self) -> Ints:
        return np.argsort(-self.values, kind="stable")

    def states(self, lanes: Ints) -> Bools:
        states: Bools = self.bits & LANE_BITS[lanes, None] != 0
        return states

    def admit(self, state: Bools, value: float) -> None:
        """In place of the worst."""
        lane = self.ranking[-1]
        self.bits[:] = self.bits & ~LANE_BITS[lane] | state * LANE_BITS[lane]
        self.values[lane] = value
