"""The input and the clamps that a problem's own statements put in force at each cycle, and each unit's options."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, sum_by
from csnc.base.diagnostics import Location, ProblemError
from csnc.model.network import Network
from csnc.model.protocol import Treatment
from csnc.solve.settle.rules import UNIT_OPTIONS

OPTION_RECORD = np.dtype([(name, np.float64) for name in UNIT_OPTIONS])
BAD_RANGE = "min must be below max, and rest must lie between them"


def unit_options(network: Network, size: int, shared: Mapping[str, float]) -> Array:
    """A record for each unit, or just one if none is tuned. A later `tune` overrides an earlier one."""
    options = np.array([tuple(shared[name] for name in UNIT_OPTIONS)], OPTION_RECORD)
    if _has_bad_range(options)[0]:
        raise ProblemError(BAD_RANGE)
    tunings = [each for each in network.protocol if each.keyword == "tune"]
    options = options.repeat(size) if tunings else options
    for tuning in tunings:
        for name in tuning.values:
            options[name][tuning.units] = tuning.of_items(name)
    for tuning in reversed(tunings):
        wrong = tuning.units[_has_bad_range(options[tuning.units])]
        if len(wrong) and tuning.values.keys() & {"min", "max", "rest"}:
            values = ", ".join(f"{name} = {options[name][wrong[0]]:g}" for name in ("min", "rest", "max"))
            raise ProblemError(BAD_RANGE, tuning.location, f"{network.names[wrong[0]]} has {values}")
    return options


def _has_bad_range(options: Array) -> Bools:
    low, rest, high = options["min"], options["rest"], options["max"]
    is_bad: Bools = (rest < low) | (rest > high) | (low == high)
    return is_bad


def check_clamp(names: Sequence[str], units: Ints, levels: Floats, ends: Floats, place: Location | None = None) -> None:
    """`ends` has a row for each unit's least activation, and one for its most. A lesion is always allowed."""
    low, high = ends[:, units]
    if len(wrong := np.flatnonzero(((levels < low) | (levels > high)) & (levels != 0))):
        at = wrong[0]
        message = f"{names[units[at]]} cannot be clamped to {levels[at]:g}"
        raise ProblemError(message, place, f"under this rule its activation is from {low[at]:g} to {high[at]:g}")


class Timed(NamedTuple):
    """A value for each of some units, in force from its `first` cycle to its `last`."""

    units: Ints
    values: Floats
    first: Ints
    last: Ints

    @staticmethod
    def of(treatments: Sequence[Treatment], name: str) -> "Timed":
        parts = [(np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.int64), np.zeros(0, np.int64))]
        for each in treatments:
            if name in each.values and each.keyword != "tune":
                parts.append(
                    (each.units, each.of_items(name), each.first[each.items.owners], each.last[each.items.owners])
                )
        return Timed(*map(np.concatenate, zip(*parts, strict=True)))

    def in_force(self, cycle: int) -> Bools:
        return (self.first <= cycle) & (cycle <= self.last)


class Timetable:
    """`required` has the literals that `require` holds true. `changes` are the cycles that differ from the last."""

    def __init__(self, network: Network, required: Ints, ends: Floats) -> None:
        self.size = ends.shape[1]
        self.inputs, self.clamps = Timed.of(network.protocol, "by"), Timed.of(network.protocol, "to")
        for clamp in (each for each in network.protocol if each.keyword == "clamp"):
            check_clamp(network.names, clamp.units, clamp.of_items("to"), ends, clamp.location)
        self.required = np.full(self.size, np.nan)
        self.required[required >> 1] = ends[1 - (required & 1), required >> 1]
        first, last = (np.concatenate(pair) for pair in zip(self.inputs[2:], self.clamps[2:], strict=True))
        changes = np.unique([first[first <= last], last[first <= last] + 1])
        self.changes: Ints = changes[changes > 1]

    def input_at(self, cycle: int) -> Floats:
        return sum_by(self.inputs.units, self.inputs.values * self.inputs.in_force(cycle), self.size)

    def held_at(self, cycle: int, released: Ints) -> Floats:
        """Each unit's level, or NaN if it is free. Its clamps that began by cycle `released` no longer hold."""
        clamps, held = self.clamps, np.where(released > 0, np.nan, self.required)
        holding = clamps.in_force(cycle) & (clamps.first > released[clamps.units])
        held[clamps.units[holding]] = clamps.values[holding]
        return held

    def next_change(self, cycle: int) -> float:
        later = self.changes[np.searchsorted(self.changes, cycle, side="right") :]
        return int(later[0]) if len(later) else np.inf
