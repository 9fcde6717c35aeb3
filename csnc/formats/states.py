"""Reads a state, or starting activations, from any of the forms that Python callers have them in."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import ProblemError, plural
from csnc.language.scope import HIDDEN
from csnc.solve.methods import Solver
from csnc.solve.outcome import Solution

State = Solution | Mapping[str, float] | Iterable[str] | Iterable[float]
"""A solution, values by name, the names of the hypotheses at 1, or a value for each hypothesis in order."""


def read_state(solver: Solver, given: State) -> Bools:
    """A hypothesis that is not mentioned is false."""
    values = np.nan_to_num(read_levels(solver, given))
    if len(wrong := np.flatnonzero(~np.isin(values, (1, 0, -1)))):
        message = f"{solver.network.names[wrong[0]]} must be true or false, not {values[wrong[0]]:g}"
        raise ProblemError(message, None, "use 1 for true, and 0 or -1 for false")
    return values > 0


def read_start(solver: Solver, given: State | None) -> Floats | Solution | None:
    """A solution stays whole, because the rule decides whether its levels will do."""
    if given is None or (isinstance(given, Solution) and given.network.names == solver.network.names):
        return given
    return read_levels(solver, given)


def read_levels(solver: Solver, given: State) -> Floats:
    """A number for each hypothesis, or NaN if it is not mentioned."""
    if isinstance(given, Solution):
        if given.network.names == solver.network.names:
            return given.state.astype(np.float64)
        return _by_name(solver, dict.fromkeys(given.active, 1))
    if isinstance(given, Mapping):
        return _by_name(solver, given)
    if not isinstance(given, Iterable) or getattr(given, "ndim", 1) != 1:
        raise ProblemError(f"expected names, a mapping, one row of values or a Solution, not {_kind(given)}")
    entries: list[Any] = [given] if isinstance(given, str) else list(given)
    if all(isinstance(entry, str) for entry in entries):
        return _by_name(solver, dict.fromkeys(entries, 1))
    if hasattr(given, "keys") and all(isinstance(key, str) for key in given.keys()):  # noqa: SIM118
        return _by_name(solver, dict(zip(given.keys(), entries, strict=True)))  # A pandas Series is no Mapping.
    size = solver.network.size
    if len(entries) < size or (len(entries) > size and len(entries) != size + len(solver.lowering().hidden_names)):
        hypotheses = plural(size, "hypothesis", "hypotheses")
        raise ProblemError(f"the state has {plural(len(entries), 'value')}, but the problem has {hypotheses}")
    return np.array(list(map(_number, solver.network.names, entries)), np.float64)


def _by_name(solver: Solver, given: Mapping[Any, Any]) -> Floats:
    values = np.full(solver.network.size, np.nan)
    hidden: set[str] = set()
    if any(str(name).startswith(HIDDEN) for name in given):  # Listing them builds the matrix.
        hidden = set(solver.lowering().hidden_names)
    for name, value in given.items():
        if not isinstance(name, str):
            raise ProblemError(f"a hypothesis is named by a string such as 'x[1]', not by {name!r}")
        if name not in hidden:
            values[solver.network.units_named(name)] = _number(name, value)
    return values


def _number(name: str, value: Any) -> float:
    if not (isinstance(value, Real | np.bool_) and -1e300 < float(value) < 1e300):
        raise ProblemError(f"the value of {name} must be a finite number, not {value!r}")
    return float(value)


def _kind(given: object) -> str:
    return f"an array of shape {given.shape}" if hasattr(given, "shape") else f"a {type(given).__name__}"
