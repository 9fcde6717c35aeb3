"""Quantises weights to the narrowest integers that are exact or close enough, since that gives more lanes."""

import numpy as np

from csnc.base.arrays import Floats
from csnc.solve.anneal import tuning
from csnc.solve.anneal.simd import BYTES
from csnc.solve.anneal.spins import quantise_kernel
from csnc.solve.anneal.spins.graph import RowSums
from csnc.solve.anneal.spins.metropolis_kernel import LaneRows
from csnc.solve.anneal.spins.order import sweep_order
from csnc.solve.descent import Couplings

DTYPES: tuple[np.dtype[np.signedinteger], ...] = (np.dtype(np.int8), np.dtype(np.int16), np.dtype(np.int32))


class QuantisedWeights:
    """Couplings as the Metropolis kernel takes them. The integer 1 stands for `quantum`, and unit u is at `places[u]`.

    `spreads` is how widely each unit's net input varies over random states, in order, leaving out zeros.
    """

    def __init__(self, couplings: Couplings, sums: RowSums) -> None:
        size, lengths = len(couplings.biases), np.diff(couplings.starts)
        # With units as spins, net input is the bias plus or minus half of each weight.
        spin_biases = couplings.biases + sums.totals / 2
        reach = float((np.abs(spin_biases) + sums.sizes / 2).max()) or 1.0
        spreads = np.sort(np.sqrt(sums.squares)) / 2
        self.spreads: Floats = spreads[spreads > 1e-12 * spreads[-1]] if spreads[-1] else np.array([1e-4 * reach])
        tolerable = tuning.ROUNDING * self.spreads[len(self.spreads) // 4] / np.sqrt(lengths.mean() + 1)
        self.quantum, self.dtype, self.exact = _choose_quantum(couplings, reach, int(lengths.max()), tolerable)
        self.lanes = BYTES // self.dtype.itemsize

        order = sweep_order(couplings.starts, couplings.columns)
        self.places = np.empty(size, np.uint32)
        self.places[order] = np.arange(size)
        entries = len(couplings.columns)
        self.rows = LaneRows(
            np.zeros(size + 1, np.uint64),
            np.empty(entries, np.uint32),
            np.empty(entries, np.int32),
            np.empty(size, np.int32),
        )
        offsets = self.places * np.uint32(self.lanes)
        quantise_kernel.fill_rows(
            couplings, spin_biases, order, offsets, self.quantum, 8 * self.dtype.itemsize, self.rows
        )


def _choose_quantum(
    couplings: Couplings, reach: float, degree: int, tolerable: float
) -> tuple[float, np.dtype[np.signedinteger], bool]:
    """`reach` is the largest net input, `degree` the most terms in one, and `tolerable` a quantum that would do."""
    exact = reach
    for numbers in (couplings.weights, couplings.biases):
        exact = exact and quantise_kernel.common_divisor(numbers, exact, reach)
    for dtype in DTYPES:
        room = np.iinfo(dtype).max
        if exact and reach / exact < room + 0.5:
            return exact, dtype, True
        rounded = reach / max(room - degree / 4 - 1, 1e-9)  # Rounding the terms can add a quarter for each.
        if dtype.itemsize > 1 and rounded < tolerable:
            break
    return rounded, dtype, False
