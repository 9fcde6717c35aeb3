"""Each settling method as parameters of one of the two kernels, with its published defaults."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Floats
from csnc.base.diagnostics import ProblemError

THRESHOLD, SIGMOID, SCHEMA, BOLTZMANN = range(4)
DEFAULT_TOLERANCE = 0.001  # With no tolerance given, a run has settled if no activation changes by more.
MAX_CYCLES = 10_000  # Cycles, where only a tolerance is given.


class Sequential(NamedTuple):
    """With `stops`, a run ends once it has settled, which it cannot do in its first `rising` cycles."""

    kind: int
    stops: bool
    tolerance: float
    shuffled: bool
    strength: float = 1.0
    rate: float = 1.0
    rising: int = 0


class Interactive(NamedTuple):
    stops: bool
    tolerance: float
    max: float
    min: float
    rest: float
    decay: float
    excitation: float
    inhibition: float
    input: float
    least_sent: float
    grossberg: bool


@dataclass(frozen=True)
class Dynamics:
    """`start` is "random", an activation for every unit, or the text of the items that start on."""

    rule: Sequential | Interactive
    cycles: int
    start: Any
    gains: Callable[[Floats], Floats] = np.ones_like  # For cycles counted from 1.
    bounds: tuple[float, float] = (0.0, 1.0)
    rest: float = 0.0
    true_above: float = 0.5

    @property
    def is_graded(self) -> bool:
        return isinstance(self.rule, Interactive) or self.rule.kind in (SIGMOID, SCHEMA)

    @property
    def is_random(self) -> bool:
        return isinstance(self.rule, Sequential) or (isinstance(self.start, str) and self.start == "random")


def _ending(options: dict[str, Any], cycles: int, tolerance: float | None) -> tuple[int, bool, float]:
    """The most cycles, whether to stop on settling, and the tolerance. `cycles` alone means just so many."""
    if "cycles" in options or "tolerance" in options:
        cycles, tolerance = options.get("cycles", MAX_CYCLES), options.get("tolerance")
    return cycles, tolerance is not None, DEFAULT_TOLERANCE if tolerance is None else tolerance


def _rising_gains(first: float, last: float, cycles: int, numbers: Floats) -> Floats:
    gains: Floats = first * (last / first) ** np.minimum(numbers / cycles, 1)
    return gains


def _cooling_gains(hot: float, cold: float, cycles: int, numbers: Floats) -> Floats:
    temperatures = cold + (hot - cold) * (1 - numbers / cycles)
    gains: Floats = np.divide(1, temperatures, out=np.full(len(numbers), inf), where=temperatures > 0)
    return gains


def threshold(options: dict[str, Any], scale: float) -> Dynamics:
    cycles, stops, tolerance = _ending(options, 1000, 0.0)
    rule = Sequential(THRESHOLD, stops, tolerance, options.get("order", "shuffled") == "shuffled")
    return Dynamics(rule, cycles, options.get("start", "random"))


def sigmoid(options: dict[str, Any], scale: float) -> Dynamics:
    """`scale` is a typical weight. Nothing is published for this rule, so its default gains follow that."""
    first = options.get("gain", 0.5 / scale)
    last = options.get("final_gain", first if "gain" in options else 50 / scale)
    cycles, stops, tolerance = _ending(options, 1000, DEFAULT_TOLERANCE)
    rising = min(100, cycles) if stops else cycles
    shuffled, rate = options.get("order", "shuffled") == "shuffled", options.get("rate", 0.5)
    rule = Sequential(SIGMOID, stops, tolerance, shuffled, 1.0, rate, 0 if last == first else rising)
    return Dynamics(rule, cycles, options.get("start", "random"), partial(_rising_gains, first, last, rising))


def schema(options: dict[str, Any], scale: float) -> Dynamics:
    cycles, stops, tolerance = _ending(options, 20, None)
    rule = Sequential(SCHEMA, stops, tolerance, options.get("order") == "shuffled", options.get("strength", 0.4))
    return Dynamics(rule, cycles, options.get("start", 0.0))


def boltzmann(options: dict[str, Any], scale: float) -> Dynamics:
    hot, cycles = options.get("temperature", 2.0), options.get("cycles", 20)
    cold = options.get("final_temperature", hot if "temperature" in options else 0.05)

    rule = Sequential(BOLTZMANN, False, 0.0, options.get("order") == "shuffled", options.get("strength", 0.4))
    return Dynamics(rule, cycles, options.get("start", 0.0), partial(_cooling_gains, hot, cold, cycles))


def _interactive(options: dict[str, Any], cycles: int, tolerance: float | None, **defaults: Any) -> Dynamics:
    cycles, stops, tolerance = _ending(options, cycles, tolerance)
    given = {"form": "standard", "max": 1.0, **defaults, **options}
    if not given["min"] <= given["rest"] <= given["max"] or given["min"] == given["max"]:
        raise ProblemError("min must be below max, and rest must lie between them")
    numbers = (given[name] for name in ("max", "min", "rest", "decay", "excitation", "inhibition", "input"))
    fields = (stops, tolerance, *numbers, 0.0 if given["sending"] == "positive" else -inf, given["form"] == "grossberg")
    start, bounds = given.get("start", given["rest"]), (given["min"], given["max"])
    return Dynamics(Interactive._make(fields), cycles, start, bounds=bounds, rest=given["rest"], true_above=0.0)


def iac(options: dict[str, Any], scale: float) -> Dynamics:
    strengths = {"excitation": 0.1, "inhibition": 0.1, "input": 0.4}
    return _interactive(options, 100, None, min=-0.2, rest=-0.1, decay=0.1, sending="positive", **strengths)


def echo(options: dict[str, Any], scale: float) -> Dynamics:
    strengths = {"excitation": 1.0, "inhibition": 1.0, "input": 1.0}
    return _interactive(options, 200, 0.001, min=-1.0, rest=0.0, decay=0.05, sending="all", start=0.01, **strengths)
