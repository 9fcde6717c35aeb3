"""A block of runs: the piece of work that a thread or a distant worker is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from csnc.base.clock import Clock, working_time

CHUNK = 4e6  # Work between looks at the clock. Work is counted in rough nanoseconds.


class Stretch(NamedTuple):
    """Some sweeps, and the part of the schedule, from 0 to 1, that they cover."""

    sweeps: int
    begin: float
    end: float


@dataclass(eq=False)
class Block:
    """Some runs, of a given length. Its random numbers depend on its number and never on its thread."""

    number: int
    runs: int
    sweeps: float
    seed: int
    deadline: float = inf
    variant: int = 0
    first: float = 0.0  # Where in the schedule its runs begin.
    stopped: bool = False
    done: float = 0.0
    clock: Clock = working_time

    @property
    def is_late(self) -> bool:
        return self.stopped or self.clock() > self.deadline

    def generator(self) -> np.random.Generator:
        return np.random.Generator(np.random.SFC64([self.seed, self.number]))

    def stretches(self, sweeps: float, work: float, deadline: float, least: int = 1) -> Iterator[Stretch]:
        """A run in at least `least` pieces, squeezed if need be so that it ends cold by the deadline."""
        started, made, position = self.clock(), 0, self.first
        while position < 1 and not self.stopped:
            now = self.clock()
            speed = made / (now - started) if made and now > started else 1e9 / work
            left = min(sweeps - made, (deadline - now) * speed)
            if left < 1:
                return
            step = max(1, int(min(CHUNK / work, left, (made + left) / least)))
            end = position + (1 - position) * step / left
            yield Stretch(step, position, end)
            made, position = made + step, end
            self.done = position
