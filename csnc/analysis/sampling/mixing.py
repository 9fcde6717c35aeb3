"""Whether chains have forgotten where they began, judged by how often each unit was on in each half of each chain."""

from dataclasses import dataclass

import numpy as np

from csnc.base.arrays import Array

WORST_R_HAT = 1.05  # The usual limit.
WORST_MEMORY = 0.5  # Mixed chains give 0, give or take 0.125 at most with 64 of them.
RARE = 8  # Samples. A unit that is on in so few has too little variance to be compared with.


@dataclass(frozen=True)
class Mixing:
    """`lag` is the longest autocorrelation time of any unit, in samples, and `slowest` is that unit.

    `memory` is the correlation between the two halves of a chain, over all the units. It shows chains that are held
    apart by a little in each of many units, which no one unit's `r_hat` does.
    """

    sweeps: int
    r_hat: float
    lag: float
    memory: float
    slowest: int

    @property
    def is_mixed(self) -> bool:
        return self.r_hat <= WORST_R_HAT and self.memory <= WORST_MEMORY


def measure_mixing(counts: Array, length: int, sweeps: int) -> Mixing:
    """`counts[half, unit, chain]` is out of `length` samples. The lag is by batch means, with a half as a batch."""
    if not counts.size:
        return Mixing(sweeps, 1.0, 1.0, 0.0, 0)
    batches, offsets = 2 * counts.shape[2], counts / length
    shares = offsets.mean(axis=(0, 2))
    offsets -= shares[:, None]
    squares = np.einsum("huc,huc->u", offsets, offsets)
    variance, between = shares * (1 - shares), squares / (batches - 1)
    spread = (variance - squares / batches).clip(0)  # The mean variance within a half.
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(between > 0, (spread + between) / (spread * length / (length - 1)), 1)
    lags = length * between / (variance + RARE / (batches * length))
    memory = 2 * np.vdot(offsets[0], offsets[1]) / (squares.sum() + RARE / length**2)
    return Mixing(sweeps, float(np.sqrt(ratios.max())), float(lags.max()), float(memory), int(lags.argmax()))
