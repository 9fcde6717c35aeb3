"""Reads a state, or starting activations, from any of the forms that Python callers have them in."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import ProblemError, plural
from csnc.language.scope import HELPER, HIDDEN
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.solve.methods import Solver
from csnc.solve.outcome import Solution

State = Solution | Mapping[str, float] | Iterable[str] | Iterable[float]
"""A solution, values by name, the names of the hypotheses at 1, or a value for each hypothesis in order."""


def read_state(solver: Solver, given: State) -> Bools:
    """A hypothesis that is not mentioned is false, and an integer is at its lower end."""
    values = np.nan_to_num(read_levels(solver, given))
    if len(wrong := np.flatnonzero(~np.isin(values, (1, 0, -1)))):
        message = f"{solver.network.names[wrong[0]]} must be true or false, not {values[wrong[0]]:g}"
        raise ProblemError(message, None, "use 1 for true, and 0 or -1 for false")
    return values > 0


def read_start(solver: Solver, given: State | None) -> Floats | Solution | None:
    """A solution stays whole, because the rule decides whether its levels will do."""
    if given is None or (isinstance(given, Solution) and has_same_units(given.network, solver.network)):
        return given
    return read_levels(solver, given)


def read_levels(solver: Solver, given: State) -> Floats:
    """A number for each hypothesis, or NaN if it is not mentioned."""
    if isinstance(given, Solution):
        if has_same_units(given.network, solver.network):
            return given.state.astype(np.float64)
        integers = Integers(given.network)
        amounts = zip(integers.names, integers.amounts(given.state[None])[0].tolist(), strict=True)
        return _by_name(solver, dict.fromkeys(given.active, 1) | dict(amounts))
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
        hypotheses = plural(solver.network.hypotheses, "hypothesis", "hypotheses")
        if bits := size - solver.network.hypotheses:
            hypotheses += f" and {plural(bits, 'unit')} for its integers, which are easier to give by name"
        raise ProblemError(f"the state has {plural(len(entries), 'value')}, but the problem has {hypotheses}")
    return np.array(list(map(_number, solver.network.names, entries)), np.float64)


def has_same_units(one: Network, other: Network) -> bool:
    """Bits of the same name spell other values if a range has changed."""
    ours, theirs = Integers(one), Integers(other)
    return one.names == other.names and np.array_equal([ours.low, ours.high], [theirs.low, theirs.high])


def _by_name(solver: Solver, given: Mapping[Any, Any]) -> Floats:
    """Definitions follow from the rest, so any values for them are ignored."""
    network = solver.network
    values = np.full(len(network.labels), np.nan)
    if labels := network.dimod_labels:
        given = labels.by_name(given)
    given = {name: value for name, value in given.items() if not re.fullmatch(f"{HELPER}[0-9]+", str(name))}
    hidden: set[str] = set()
    if any(str(name).startswith(HIDDEN) for name in given):  # Listing them builds the matrix.
        hidden = set(solver.lowering().hidden_names)
    for name, value in given.items():
        if not isinstance(name, str):
            raise ProblemError(f"a hypothesis is named by a string such as 'x[1]', not by {name!r}")
        if name not in hidden:
            values[network.labels_named(name)] = _number(name, value)
    _spell_integers(network, values)
    return values[: network.size]


def _spell_integers(network: Network, values: Floats) -> None:
    """`values` has one for each label. Sets the bits of the integers that are given."""
    integers = Integers(network)
    if not len(integers):
        return
    amounts = np.concatenate([values[network.first_labels[each.name] :][: each.size] for each in integers.families])
    is_given = ~np.isnan(amounts)
    amounts = np.where(is_given, amounts, integers.low)
    if len(wrong := np.flatnonzero((amounts % 1 != 0) | (amounts < integers.low) | (amounts > integers.high))):
        first = wrong[0]
        ends = f"from {integers.low[first]} to {integers.high[first]}"
        raise ProblemError(f"{integers.names[first]} must be a whole number {ends}, not {amounts[first]:.15g}")
    bits = integers.bits.literals[is_given[integers.bits.owners]] >> 1
    values[bits] = integers.spelled(np.zeros(network.size, bool), amounts.astype(np.int64))[bits]


def _number(name: str, value: Any) -> float:
    if not (isinstance(value, Real | np.bool_) and -1e300 < float(value) < 1e300):
        raise ProblemError(f"the value of {name} must be a finite number, not {value!r}")
    return float(value)


def _kind(given: object) -> str:
    return f"an array of shape {given.shape}" if hasattr(given, "shape") else f"a {type(given).__name__}"
