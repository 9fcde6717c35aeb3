"""The record of one settling run."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from csnc.base.arrays import Floats
from csnc.base.diagnostics import ProblemError, suggestion

MOST_TRACED = 200_000_000  # Cycles times hypotheses.
ROW_OVERHEAD = 40  # What keeping a cycle costs besides, in activations.


@dataclass(eq=False)
class Step:
    """The hypotheses' activations after some cycles, and the goodness of what all the units send."""

    cycle: int
    activations: Floats = field(repr=False)
    goodness: float
    settled: bool


@dataclass(eq=False)
class Trace:
    """Row c of `activations`, and entry c of `goodness`, are after c cycles."""

    hypotheses: list[str] = field(repr=False)
    activations: Floats
    goodness: Floats

    __iter__ = None  # Or else Python would try to loop over it by number.

    def __getitem__(self, name: str) -> Floats:
        """One hypothesis's activation at each cycle."""
        return self.activations[:, self.hypotheses.index(_printed(name, self.hypotheses))]


class ByName(dict[str, float]):
    """A number for each hypothesis. To numpy it is an array of them, in order."""

    def __missing__(self, name: str) -> float:
        return self[_printed(name, list(self))]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(list(self.values()), dtype)


class UnknownName(ProblemError, KeyError):
    """Also a KeyError, as a mapping's callers expect."""


def _printed(name: str, names: list[str]) -> str:
    """A name may be typed with a space after each comma."""
    for spelling in (name, str(name).replace(", ", ",")):
        if spelling in names:
            return spelling
    raise UnknownName(f"there is no hypothesis {name!r}", None, suggestion(str(name), names))


def most_cycles_traced(hypotheses: int) -> int:
    return MOST_TRACED // (hypotheses + ROW_OVERHEAD) - 1


def check_traceable(cycles: int, hypotheses: int) -> None:
    if cycles > most_cycles_traced(hypotheses):
        raise ProblemError(f"the trace is past the limit of {MOST_TRACED:,} activations", None, "use fewer cycles")
