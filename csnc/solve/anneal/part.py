"""What the annealer asks of each independent part of a problem, and what it gets back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints
from csnc.lower.flat import Flat
from csnc.solve.runtime.block import Block, Stretch


def cache_cost(memory: float) -> float:
    """How many times slower a sweep is for ranging over this many bytes."""
    return 1 + min(memory / 12e6, 5)


class RunResults(NamedTuple):
    """The states that some runs ended in, each with the engine's own count of goodness and broken rules."""

    states: Bools
    goodness: Floats
    broken: Ints

    @property
    def ranking(self) -> Ints:
        return np.lexsort([-self.goodness, self.broken])

    def select(self, runs: Ints) -> "RunResults":
        return RunResults(self.states[runs], self.goodness[runs], self.broken[runs])

    @staticmethod
    def scored(flat: Flat, state: Bools) -> "RunResults":
        goodness, broken = flat.score(state)
        return RunResults(state[None], goodness.sum(keepdims=True), broken.sum(keepdims=True).astype(np.int64))

    @staticmethod
    def chain(several: Iterable["RunResults"]) -> "RunResults":
        return RunResults(*map(np.concatenate, zip(*several, strict=True)))


@dataclass
class PartJob:
    """`runs` states are wanted: from `independent` runs, or else the best that one search can give."""

    block: Block
    random: np.random.Generator
    runs: int
    sweeps: float
    deadline: float
    independent: bool
    goal: float
    start: Bools | None = None  # A state to begin in, or for independent runs of spins, one each.
    has_target: bool = False  # Whether the goal is a target that was asked for, and so likely to be met midway.
    variant: int = 0
    made: int = 0
    halvings: int = 0  # How many engines on the way here have each taken every other run.

    @property
    def is_late(self) -> bool:
        return self.block.stopped or self.block.clock() > self.deadline

    def halved_turns(self) -> "PartJob":
        """For an engine that gets every other run, so that it still takes turns with its own variants."""
        return replace(self, variant=self.block.number >> self.halvings + 1, halvings=self.halvings + 1)

    def stretches(self, work: float, *, least: int = 1, per_sweep: float = 1, reserve: float = 0) -> Iterator[Stretch]:
        """The run in pieces, in steps that each cost `work`. It ends `reserve` seconds before the deadline."""
        for stretch in self.block.stretches(np.ceil(self.sweeps * per_sweep), work, self.deadline - reserve, least):
            self.made += stretch.sweeps
            yield stretch


class Engine(Protocol):
    work: float
    """What a sweep costs, in rough nanoseconds."""
    bound: float
    """No state has more goodness."""

    @property
    def width(self) -> int:
        """How many independent runs cost no more than one."""

    def load(self) -> None:
        """Compiles or loads the kernels, so that no search spends its time on that."""

    def anneal(self, job: PartJob) -> RunResults: ...

    def merge(self, better: RunResults, other: RunResults) -> RunResults:
        """One state that takes what is best in each of two."""
