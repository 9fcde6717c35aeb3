"""A problem as spins of +1 and -1, and sixteen states of them side by side.

A state's value is the sum over pairs of the coupling times both spins. Biases are couplings to one more spin, the
last, so a state and its mirror image are as good as each other.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Array, Bools, Floats, Ints, unsigned
from csnc.base.jit import kernel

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
    def of(weights: csr_array) -> "SpinGraph":
        return SpinGraph(unsigned(weights.indptr), unsigned(weights.indices), weights.data)

    @staticmethod
    def with_room(size: int, entries: int) -> "SpinGraph":
        return SpinGraph(np.zeros(size + 1, np.uint32), np.empty(entries, np.uint32), np.empty(entries))

    def trimmed(self) -> "SpinGraph":
        return SpinGraph(self.starts, self.columns[: self.starts[-1]], self.couplings[: self.starts[-1]])

    def with_fields(self, fields: Floats) -> "SpinGraph":
        if not (biased := int(np.count_nonzero(fields))):
            return self
        whole = SpinGraph.with_room(self.size + 1, len(self.columns) + 2 * biased)
        _add_fields(self, fields, whole)
        return whole

    def sums(self) -> "RowSums":
        sums = RowSums(*np.empty((4, self.size)))
        _sum_rows(self, sums)
        return sums


class RowSums(NamedTuple):
    """For each spin, the sum of its couplings, of their sizes and of their squares, and the largest size."""

    totals: Floats
    sizes: Floats
    squares: Floats
    largest: Floats


@kernel
def _sum_rows(graph: SpinGraph, sums: RowSums) -> None:
    for spin in range(len(graph.starts) - 1):
        total = size = square = largest = 0.0
        for entry in range(graph.starts[spin], graph.starts[spin + 1]):
            coupling = graph.couplings[entry]
            total, size, square = total + coupling, size + abs(coupling), square + coupling * coupling
            largest = abs(coupling) if abs(coupling) > largest else largest
        sums.totals[spin], sums.sizes[spin], sums.squares[spin], sums.largest[spin] = total, size, square, largest


@kernel
def _add_fields(graph: SpinGraph, fields: Floats, whole: SpinGraph) -> None:
    end, one = np.uint64(0), np.uint64(1)
    for spin in range(len(fields)):
        for entry in range(graph.starts[spin], graph.starts[spin + 1]):
            whole.columns[end], whole.couplings[end], end = graph.columns[entry], graph.couplings[entry], end + one
        if fields[spin]:
            whole.columns[end], whole.couplings[end], end = len(fields), fields[spin], end + one
        whole.starts[spin + 1] = end
    for spin in range(len(fields)):
        if fields[spin]:
            whole.columns[end], whole.couplings[end], end = spin, fields[spin], end + one
    whole.starts[-1] = end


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
