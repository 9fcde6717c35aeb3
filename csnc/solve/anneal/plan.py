"""How long each run is, and how many there are, for a fixed effort or for a time limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from math import ceil, inf

from csnc.solve.anneal import tuning
from csnc.solve.runtime.block import Block
from csnc.solve.runtime.workers import Workers


def fixed_effort(units: int, work: float, has_rules: bool) -> int:
    """The sweeps that a search with no time limit makes in all: about three seconds' worth, unless that is very few."""
    affordable = max(tuning.EFFORT_WORK / work, tuning.MIN_EFFORT if has_rules else tuning.MIN_FREE_EFFORT)
    return int(min(tuning.SWEEPS_PER_UNIT * (units + 1), tuning.MAX_EFFORT, affordable))


def lengths_for(effort: int, has_rules: bool) -> list[int]:
    """A few short runs, in case the problem is easy, and then the long ones."""
    long_runs = 2 * min(max(effort // tuning.PAIR_EFFORT, 1), tuning.MAX_LONG_PAIRS)
    short = [effort // share for share in tuning.SHORT_RUNS if has_rules or effort // share >= tuning.SHORTEST]
    return [max(length, 4) for length in (short or [tuning.SHORTEST]) + [effort // long_runs] * long_runs]


def last_resorts(effort: int, work: float) -> list[int]:
    """Longer runs for a small problem that still has no valid state, within about a second's worth."""
    lengths = (effort << doublings for doublings in range(10) for _ in range(2))
    return [length for length in lengths if 4 * length * work < tuning.LAST_RESORT_WORK]


def length_of_each(runs: int, width: int, effort: int) -> int:
    """For independent runs, which share the effort until they would be too short to be any good."""
    return max(min(tuning.INDEPENDENT_SWEEPS, effort // 8), effort // ceil(runs / width + 1))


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
    best_length: float = tuning.SHORTEST
    longest: float = 0
    remnant: float = 0  # Seconds. What a last run leaves of its time for polishing is not worth another.

    def record(self, block: Block, seconds: float, merit: tuple[float, float]) -> None:
        """`merit` is minus the broken rules, and then the goodness."""
        if block.sweeps < inf:
            pace = seconds / block.sweeps or self.pace  # The clock may have stood still.
            self.pace = pace if block.sweeps >= self.longest else min(self.pace, pace)
            self.longest = max(self.longest, block.sweeps)
        else:
            self.remnant = 2 * tuning.POLISH_SHARE * seconds
        if merit > self.best:
            self.best, self.best_length = merit, min(block.sweeps, self.longest)

    @property
    def _is_stalled(self) -> bool:
        return self.best[0] == 0 and self.longest >= max(tuning.STALL_RATIO * self.best_length, tuning.STALL_SWEEPS)

    def blocks(self, runs: int, sweeps: int | None, give_up: float) -> Iterator[Block]:
        """`sweeps` fixes the length of every run. Until a state is valid, the deadline is `give_up`."""
        threads = self.workers.request.threads
        first = min(tuning.FIRST_RUN, tuning.FIRST_RUN_SECONDS / self.pace)
        rung, rungs, repeats, owed = max(tuning.SHORTEST, tuning.SHORTEST_SECONDS / self.pace, first), 0, 0, 0.0
        for number in count():
            deadline = self.workers.deadline if self.best[0] == 0 else min(self.workers.deadline, give_up)
            left = deadline - self.workers.watch.clock()
            affordable = left / self.pace
            if number >= threads and (left < self.remnant or affordable < min(tuning.SHORTEST, self.longest)):
                return
            if sweeps:
                length, variant = float(sweeps), 0
            elif self._is_stalled and (owed > 0 or tuning.RESTART_RATIO * rung > affordable):
                multiple = tuning.RESTARTS[repeats // 2 % len(tuning.RESTARTS)]
                length = max(self.best_length, tuning.RESTART_SWEEPS) * multiple
                variant, repeats, owed = repeats, repeats + 1, owed - length
            else:
                is_last = rung * (1 + self.growth) > affordable
                length, variant = (inf, rungs % threads) if is_last else (rung, rungs % max(threads, 2))
                owed = tuning.RESTART_RATIO * rung
                rung, rungs = min(rung * self.growth ** (1 / threads), tuning.LONGEST), rungs + 1
            yield self.workers.block(number, runs, length if length == inf else int(length), deadline, variant)
