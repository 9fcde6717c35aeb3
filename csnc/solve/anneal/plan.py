"""How long each run is, and how many there are, for a fixed effort or for a time limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from math import ceil, inf

from csnc.solve.runtime.block import Block
from csnc.solve.runtime.workers import Workers

SHORTEST, LONGEST = 16, 2_000_000  # Sweeps.
REPEATS = (1, 2, 0.5, 1, 0.5, 4, 0.5, 1, 2, 0.5)  # Multiples of the best length, each with a like share of time.


def fixed_effort(units: int, work: float) -> int:
    """The sweeps that a search with no time limit makes in all: about three seconds' worth, unless that is very few."""
    return int(min(100 * units + 100, 40_000, max(3e9 / work, 600)))


def lengths_for(effort: int) -> list[int]:
    """A few short runs, in case the problem is easy, and then the long ones."""
    long_runs = 2 * min(max(effort // 8000, 1), 4)
    lengths = [effort // share for share in (256, 256, 64, 64, 16, 16)] + [effort // long_runs] * long_runs
    return [max(length, 4) for length in lengths]


def last_resorts(effort: int, work: float) -> list[int]:
    """Longer runs for a small problem that still has no valid state, within about a second's worth."""
    return [effort << step for step in range(10) for _ in range(2) if (4 * effort << step) * work < 1e9]


def length_of_each(runs: int, width: int, effort: int) -> int:
    """For independent runs, which share the effort until they would be too short to be any good."""
    return max(min(200, effort // 8), effort // ceil(runs / width + 1))


@dataclass
class TimedPlan:
    """A ladder of ever longer runs, whose last is stretched to the deadline.

    When a longer run does no better than a shorter one did, the problem is rugged and restarts pay, so most
    of the time then goes to repeats at about the length that found the best.
    """

    workers: Workers
    pace: float  # Seconds for a sweep.
    growth: float
    best: tuple[float, float] = (-inf, -inf)
    best_length: float = SHORTEST
    longest: float = 0

    def record(self, block: Block, seconds: float, merit: tuple[float, float]) -> None:
        """`merit` is minus the broken rules, and then the goodness."""
        if block.sweeps < inf:
            self.pace = (
                seconds / block.sweeps if block.sweeps >= self.longest else min(self.pace, seconds / block.sweeps)
            )
            self.longest = max(self.longest, block.sweeps)
        if merit > self.best:
            self.best, self.best_length = merit, min(block.sweeps, self.longest)

    @property
    def _is_stalled(self) -> bool:
        return self.best[0] == 0 and self.longest >= max(4 * self.best_length, 200)

    def blocks(self, runs: int, sweeps: int | None, give_up: float) -> Iterator[Block]:
        """`sweeps` fixes the length of every run. Until a state is valid, the deadline is `give_up`."""
        threads = self.workers.request.threads
        rung, rungs, repeats, owed = max(SHORTEST, 5e-5 / self.pace), 0, 0, 0.0
        for number in count():
            deadline = self.workers.deadline if self.best[0] == 0 else min(self.workers.deadline, give_up)
            affordable = (deadline - self.workers.watch.clock()) / self.pace
            if number >= threads and affordable < min(SHORTEST, self.longest):
                return
            if sweeps:
                length, variant = float(sweeps), 0
            elif self._is_stalled and (owed > 0 or 3 * rung > affordable):
                length = max(self.best_length, 100) * REPEATS[repeats // 2 % len(REPEATS)]
                variant, repeats, owed = repeats, repeats + 1, owed - length
            else:
                is_last = rung * (1 + self.growth) > affordable
                length, variant = (inf, rungs % threads) if is_last else (rung, rungs % max(threads, 2))
                owed = 3 * rung
                rung, rungs = min(rung * self.growth ** (1 / threads), LONGEST), rungs + 1
            yield self.workers.block(number, runs, length if length == inf else int(length), deadline, variant)
