"""What every method returns: distinct states, scored from the statements, best first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, repeat
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from csnc.arrays import Bools, Floats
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
    run: int = field(default=0, repr=False)  # The first that ended here.

    @property
    def state(self) -> Bools:
        """True or false for each hypothesis, in the order declared."""
        return np.unpackbits(self.bits, count=self.network.size).view(bool)

    @cached_property
    def active(self) -> list[str]:
        """The names of the true hypotheses."""
        return self.network.names_of(self.state)

    @cached_property
    def activations(self) -> dict[str, float] | None:
        """Under a graded method, each hypothesis's final value in the first run that ended here."""
        return None if self.levels is None else dict(zip(self.network.names, self.levels.tolist(), strict=True))

    @cached_property
    def broken(self) -> list[Instance]:
        """The hard instances that fail."""
        return [] if self.valid else list(broken_instances(self.network, self.state))


@dataclass
class Conflict:
    """Hard instances that cannot hold together. If it is `minimal`, the rest can hold without any one of them."""

    instances: list[Instance]
    minimal: bool
    interrupted: bool = False


@dataclass
class Settling:
    """The most cycles that a run made, how many runs were still changing, and a way to trace any run again."""

    cycles: int
    unsettled: int
    replay: Callable[[int], Any] = field(repr=False)


@dataclass(eq=False)
class Outcome:
    """`seconds` leaves out loading and compiling kernels. A `truncated` list has fewer solutions than were asked for.

    `history` has the seconds and the goodness of each improvement that annealing made.
    """

    status: Status
    method: str
    runs: int
    solutions: list[Solution]
    seconds: float
    interrupted: bool = False
    truncated: bool = False
    conflict: Conflict | None = None
    settling: Settling | None = None
    history: list[tuple[float, float]] = field(default_factory=list)


class Tally:
    """The states that runs end in, kept by block so that the order of arrival makes no difference."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.runs = 0
        self._seen: dict[bytes, _Seen] = {}
        self._sizes: dict[int, int] = {}

    def add(self, block: int, states: Bools, levels: Floats | None = None, merits: Iterable[Any] | None = None) -> None:
        """`merits` are keys that sort the runs from best to worst, by the engine's own count."""
        self.runs, self._sizes[block] = self.runs + len(states), len(states)
        packed = np.packbits(states[:, : self.network.size], axis=1)
        for row, (bits, merit) in enumerate(zip(packed, repeat(0) if merits is None else merits, strict=False)):
            seen = self._seen.get(key := bits.tobytes())
            if seen is None or (block, row) < seen.first:
                kept = None if levels is None else levels[row].copy()
                seen = self._seen[key] = _Seen((block, row), merit, seen.count if seen else 0, kept)
            seen.count += 1

    def solutions(self, keep: int | None = None) -> list[Solution]:
        """The valid states, best first, or if there are none the nearest misses. Only `keep` are evaluated."""
        size, blocks = self.network.size, sorted(self._sizes)
        keys = sorted(self._seen, key=lambda key: (self._seen[key].merit, self._seen[key].first))[:keep]
        if not keys:
            return []
        bits = np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), (size + 7) // 8)
        step = max(1, UNPACKED // max(size, 1))
        parts = (np.unpackbits(bits[i : i + step], axis=1, count=size).view(bool) for i in range(0, len(bits), step))
        goodness, broken = map(np.concatenate, zip(*(evaluate(self.network, part) for part in parts), strict=True))
        seen = [self._seen[key] for key in keys]
        order = np.lexsort([np.array([-one.count for one in seen]), -goodness, broken])
        order = order[broken[order] == 0] if broken.min() == 0 else order
        before = dict(zip(blocks, accumulate((self._sizes[block] for block in blocks), initial=0), strict=False))
        return [
            Solution(
                self.network,
                bits[i],
                float(goodness[i]) + 0.0,
                not broken[i],
                seen[i].count,
                seen[i].levels,
                before[seen[i].first[0]] + seen[i].first[1],
            )
            for i in order
        ]


@dataclass(slots=True)
class _Seen:
    first: tuple[int, int]
    merit: Any
    count: int
    levels: Floats | None


def solution_of(network: Network, state: Bools) -> Solution:
    goodness, broken = evaluate(network, state[None])
    return Solution(network, np.packbits(state), float(goodness[0]) + 0.0, not broken[0], 1)


def reaches(goodness: float, level: float) -> bool:
    """At least that good, allowing for the rounding of a sum."""
    return goodness >= level - 1e-14 * abs(level)


def status_of(solutions: list[Solution], bound: float, *, interrupted: bool) -> Status:
    if not (solutions and solutions[0].valid):
        return "unknown"
    return "optimal" if reaches(solutions[0].goodness, bound) and not interrupted else "valid"
