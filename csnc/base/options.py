"""Checks of the options that users give, for the command and for Python alike."""

from numbers import Integral, Real
from typing import Any, cast

from csnc.base.diagnostics import ProblemError


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ProblemError(f"{name} must be a whole number, {least} or more, not {value!r}")
    if int(value) > most:
        raise ProblemError(f"{name} is {value}, and the limit is {most:,}")
    return int(value)


def finite_number(name: str, value: Any, *, positive: bool = False) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not -1e300 < cast(float, value) < 1e300
        or (positive and value <= 0)
    ):
        raise ProblemError(f"{name} must be a {'positive' if positive else 'finite'} number, not {value!r}")
    return float(value)
