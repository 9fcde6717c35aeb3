"""The sizes past which a problem is refused, before the memory is spent."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real

from csnc.base.diagnostics import Mistake, Placed, ProblemError

LIMITS = {
    "hypotheses": 10_000_000,
    "bits of integers": 10_000_000,
    "computed variables": 10_000_000,
    "set members": 20_000_000,
    "ground instances": 25_000_000,
    "items": 60_000_000,
    "combinations to test": 500_000_000,
    "weights": 60_000_000,
    "levels of nesting": 100,
    "values in a tuple": 32,
    "cells in a table": 30_000_000,
    "bytes of memory": 4_000_000_000,
    "bytes in a file": 250_000_000,
}
DEEPEST_NESTING = 1000  # The stack sets this one, so no factor raises it.


@dataclass(frozen=True)
class Limits:
    """Every limit, times `factor`."""

    factor: float = 1

    def __post_init__(self) -> None:
        if not (isinstance(self.factor, Real) and isfinite(self.factor) and self.factor > 0):
            raise ProblemError(f"the limit factor must be a positive number, not {self.factor!r}")

    def __getitem__(self, what: str) -> int:
        limit = int(min(LIMITS[what] * self.factor, 2**62))
        return min(limit, DEEPEST_NESTING) if what == "levels of nesting" else limit

    def check(self, what: str, needed: float, place: Placed) -> None:
        if needed > self[what]:
            raise Mistake(place, *self.refusal(what, needed))

    def check_file(self, what: str, needed: float, name: str) -> None:
        """For input that has no place in a source to point to."""
        if needed > self[what]:
            message, note = self.refusal(what, needed)
            raise ProblemError(message, name, note)

    def refusal(self, what: str, needed: float) -> tuple[str, str]:
        """The message and the note for a size that is past its limit."""
        amount = f"{needed:,.0f}" if needed < 1e18 else f"{needed:.3g}"
        return (
            f"this needs at least {amount} {what}, and the limit is {self[what]:,}",
            "if the machine has the memory, multiply the limits with --limit-factor (limit_factor in Python)",
        )
