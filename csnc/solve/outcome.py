"""What every method returns: distinct states, scored from the statements, best first."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from csnc.arrays import Bools, Floats, Ints
from csnc.network.evaluate import Instance, broken_instances, evaluate
from csnc.network.graph import Network

Status = Literal["optimal", "valid", "infeasible", "unknown"]
UNPACKED = 1 << 24  # Bytes of unpacked states held at once.


@dataclass(eq=False)
class Solution:
    """One state. `count` is how many runs ended there."""

    network: Network = field(repr=False)
    bits: NDArray[np.uint8] = field(repr=False)
    goodness: float
    valid: bool
    count: int
    levels: Floats | None = field(default=None, repr=False)  # Each hypothesis's activation, under a graded method.

    @property
    def state(self) -> Bools:
        """True or false for each hypothesis, in the order declared."""
        return np.unpackbits(self.bits, count=self.network.size).view(bool)

    @cached_property
    def active(self) -> list[str]:
        """The names of the true hypotheses."""
        return self.network.names_of(self.state)

    @cached_property
    def broken(self) -> list[Instance]:
        """The hard instances that fail."""
        return [] if self.valid else list(broken_instances(self.network, self.state))


@dataclass(eq=False)
class Outcome:
    """`seconds` leaves out loading and compiling kernels."""

    status: Status
    method: str
    runs: int
    solutions: list[Solution]
    seconds: float
    interrupted: bool = False


class Tally:
    """The states that runs end in, kept by block so that the order of arrival makes no difference."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.blocks: dict[int, NDArray[np.uint8]] = {}

    @property
    def runs(self) -> int:
        return sum(map(len, self.blocks.values()))

    def add(self, number: int, states: Bools) -> None:
        self.blocks[number] = np.packbits(states[:, : self.network.size], axis=1)

    def solutions(self, ranking: Ints | None = None, keep: int | None = None) -> list[Solution]:
        """The valid states, best first, or if there are none the nearest misses.

        With a `ranking` of the runs, only its first `keep` distinct states are evaluated.
        """
        size = self.network.size
        rows = [row.tobytes() for number in sorted(self.blocks) for row in self.blocks[number]]
        counted = Counter(rows if ranking is None else (rows[run] for run in ranking))
        if not counted:
            return []
        keys, counts = zip(*islice(counted.items(), keep), strict=True)
        bits = np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), (size + 7) // 8)
        step = max(1, UNPACKED // max(size, 1))
        blocks = (np.unpackbits(bits[i : i + step], axis=1, count=size).view(bool) for i in range(0, len(bits), step))
        goodness, broken = map(np.concatenate, zip(*(evaluate(self.network, block) for block in blocks), strict=True))
        order = np.lexsort([-np.array(counts), -goodness, broken])
        order = order[broken[order] == 0] if broken.min() == 0 else order
        return [Solution(self.network, bits[i], float(goodness[i]) + 0.0, not broken[i], counts[i]) for i in order]


def reaches(goodness: float, level: float) -> bool:
    """At least that good, allowing for the rounding of a sum."""
    return goodness >= level - 1e-14 * abs(level)


def status_of(solutions: list[Solution], bound: float, *, interrupted: bool) -> Status:
    if not (solutions and solutions[0].valid):
        return "unknown"
    return "optimal" if reaches(solutions[0].goodness, bound) and not interrupted else "valid"
