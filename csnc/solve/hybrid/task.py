"""A task is one turn of one engine. It is told what is known, and reports what it found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from csnc.base.arrays import Bools, Floats
from csnc.solve.exact import child
from csnc.solve.exact.duality import Pricing
from csnc.solve.hybrid import tuning
from csnc.solve.hybrid.forms import Forms
from csnc.solve.runtime.block import Block


class Known(NamedTuple):
    """The `centre` is the state to search around: as good as any so far if it `is_valid`, and else the nearest miss."""

    centre: Bools | None = None
    is_valid: bool = False
    relaxation: Floats | None = None
    pricing: Pricing | None = None


class Report(NamedTuple):
    """`bound` is a value of the flat form, and is proved. It `is_finished` if the task saw all that it was given.

    It `is_final` if CP-SAT has shown that no state is better, or that none is valid. Rounded weights may bar a proof.
    """

    states: Sequence[Bools] = ()
    seconds: float = 0
    is_finished: bool = False
    is_final: bool = False
    bound: float | None = None
    relaxation: Floats | None = None
    pricing: Pricing | None = None
    failure: str | None = None


Step = Callable[[Forms, "Task"], Report]


@dataclass(eq=False, kw_only=True)
class Task(Block):
    """A timed task lasts its `seconds`. Any other does as much work as usually takes that long, and is repeatable."""

    step: Step
    known: Known
    seconds: float
    is_timed: bool
    tell: Callable[[Report], None] | None = None  # Takes news before the task is over.
    started: float = field(default=0, init=False)

    def begin(self, solver: child.Solver | None = None) -> None:
        """Its seconds count from here, once any solver has loaded."""
        if solver:
            before = self.clock()
            child.wait_for(solver, lambda: self.is_late)
            self.started += self.clock() - before
        if self.is_timed:
            self.deadline = min(self.deadline, self.clock() + self.seconds)
        elif solver:
            self.deadline = self.clock() + tuning.STUCK_SECONDS + tuning.STUCK_RATIO * self.seconds

    def steps(self, each: float, setup: float = 0) -> float:
        """How many steps it may take, if each takes so many seconds."""
        return inf if self.is_timed else max(self.seconds - setup, self.seconds / 2) / each

    @property
    def own_seed(self) -> int:
        return int(self.generator().integers(2**31))


def perform(forms: Forms, task: Task) -> Report:
    """A step reckons its seconds from its work. Under a time limit, the clock's are used."""
    task.started = task.clock()
    report = task.step(forms, task)
    return report._replace(seconds=task.clock() - task.started) if task.is_timed else report
