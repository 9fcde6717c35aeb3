"""What the two kinds of chain share: the rule for accepting a move, and how samples are written down.

A move that gains g times the temperature is accepted with probability min(1, exp(g), TIE * exp(g / 2)). That is
exp(g) times the probability for the move back, which is detailed balance. It is Metropolis's rule, except near a tie,
where his would flip a unit at every sweep and so never mix.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, aligned_bytes

TIE = 0.75  # Higher would flip unrelated units in step, and their correlations would be slow to mix.


class Record(NamedTuple):
    """After every `spacing` sweeps, each chain's state is added to `counts[unit, lane]`.

    Once `skipped` samples have gone by, it is also kept, in `states[sample - skipped, first + lane]`.
    """

    spacing: int
    counts: Array
    states: Bools
    skipped: int
    first: int


class Engine(Protocol):
    width: int  # Chains in a block.
    work: float  # Roughly the nanoseconds in one sweep of a block.

    def start(self, random: np.random.Generator, tilts: Floats) -> Any:
        """A block of chains, in valid states drawn as if a chain's tilt were each unit's whole net input."""

    def advance(self, block: Any, begin: int, end: int, record: Record) -> None:
        """Makes the sweeps with those numbers."""


def aligned(array: Array) -> Array:
    """A copy that starts on a cache line."""
    copy = aligned_bytes(array.nbytes).view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
