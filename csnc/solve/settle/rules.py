"""Each settling method as parameters of the kernels, with its published defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Floats

Options = Mapping[str, Any]

THRESHOLD, SIGMOID, SCHEMA, BOLTZMANN, INTERACTIVE, KINTSCH = range(6)
DEFAULT_TOLERANCE = 0.001  # With no tolerance given, a run has settled if no activation changes by more.
MAX_CYCLES = 10_000  # Cycles, where only a tolerance is given.
ECHO_START = 0.01
ANNEALING_CYCLES = 1000  # Under hard statements. Both rules then colour the US states in over 90% of runs.
# The options that can differ from unit to unit, and their values under a rule that has no use for them.
UNIT_OPTIONS = {"min": 0.0, "max": 1.0, "rest": 0.0, "decay": 0.0, "noise": 0.0}
UNIT_OPTIONS |= dict.fromkeys(("excitation", "inhibition", "input", "strength", "rate"), 1.0)


class Rule(NamedTuple):
    """With `stops`, a run ends once it has settled, which it cannot do before cycle `earliest`."""

    kind: int
    stops: bool
    tolerance: float
    shuffled: bool
    keeps_ties: bool
    grossberg: bool
    least_sent: float
    earliest: int = 0


@dataclass(frozen=True)
class Dynamics:
    """`start` is "random", an activation for every unit, the text of the items that start on, or None for rest."""

    rule: Rule
    cycles: int
    start: float | str | None
    is_synchronous: bool
    unit_options: Mapping[str, float]
    goodness_tolerance: float | None
    runs_on_with_noise: bool  # Its tolerance is only a default, which noise would meet by luck.
    gains: Callable[[Floats], Floats] = np.ones_like  # For cycles counted from 1.
    true_above: float = 0.5

    @property
    def is_graded(self) -> bool:
        return self.rule.kind not in (THRESHOLD, BOLTZMANN)

    @property
    def bounds(self) -> tuple[float, float]:
        """Of a unit that is not tuned."""
        return self.unit_options["min"], self.unit_options["max"]


def _dynamics(kind: int, options: Options, cycles: int, tolerance: float | None, **defaults: Any) -> Dynamics:
    """The option `cycles` alone means just so many."""
    given = {**UNIT_OPTIONS, **defaults, **options}
    is_end_given = not options.keys().isdisjoint(("cycles", "tolerance", "goodness_tolerance"))
    if is_end_given:
        cycles, tolerance = options.get("cycles", MAX_CYCLES), options.get("tolerance")
    rule = Rule(
        kind,
        stops=tolerance is not None or "goodness_tolerance" in options,
        tolerance=DEFAULT_TOLERANCE if tolerance is None else tolerance,
        shuffled=given["order"] == "shuffled",
        keeps_ties=given.get("ties") == "keep",
        grossberg=given.get("form") == "grossberg",
        least_sent=-inf if given.get("sending") == "all" else 0.0,
    )
    if tolerance is None and rule.stops:
        rule = rule._replace(tolerance=-1.0)  # Only goodness can end the run.
    own, is_synchronous = {name: given[name] for name in UNIT_OPTIONS}, given["order"] == "synchronous"
    return Dynamics(
        rule, cycles, given["start"], is_synchronous, own, given.get("goodness_tolerance"), not is_end_given
    )


def _rising_gains(first: float, last: float, cycles: int, numbers: Floats) -> Floats:
    gains: Floats = first * (last / first) ** np.minimum(numbers / cycles, 1)
    return gains


def _cooling_gains(hot: float, cold: float, cycles: int, numbers: Floats) -> Floats:
    temperatures = cold + (hot - cold) * (1 - np.minimum(numbers / cycles, 1))
    gains: Floats = np.divide(1, temperatures, out=np.full(len(numbers), inf), where=temperatures > 0)
    return gains


def threshold(options: Options, scale: float) -> Dynamics:
    return _dynamics(THRESHOLD, options, 1000, 0.0, order="shuffled", start="random")


def sigmoid(options: Options, scale: float) -> Dynamics:
    """`scale` is a typical weight. Nothing is published for this rule, so its default gains follow that."""
    first = options.get("gain", 0.5 / scale)
    last = options.get("final_gain", first if "gain" in options else 50 / scale)
    rising = options.get("rising", 100)
    dynamics = _dynamics(SIGMOID, options, rising + 900, DEFAULT_TOLERANCE, order="shuffled", start="random", rate=0.5)
    rising = min(rising, dynamics.cycles) if dynamics.rule.stops else dynamics.cycles
    rule = dynamics.rule._replace(earliest=0 if last == first else rising)
    return replace(dynamics, rule=rule, gains=partial(_rising_gains, first, last, rising))


def schema(options: Options, scale: float) -> Dynamics:
    return _dynamics(SCHEMA, options, 20, None, order="random", start=0.0, strength=0.4)


def boltzmann(options: Options, scale: float) -> Dynamics:
    hot = options.get("temperature", 2.0)
    cold = options.get("final_temperature", hot if "temperature" in options else 0.05)
    dynamics = _dynamics(BOLTZMANN, options, 20, None, order="random", start=0.0, strength=0.4)
    return replace(dynamics, gains=partial(_cooling_gains, hot, cold, dynamics.cycles))


def iac(options: Options, scale: float) -> Dynamics:
    own = {"min": -0.2, "rest": -0.1, "decay": 0.1, "excitation": 0.1, "inhibition": 0.1, "input": 0.4}
    dynamics = _dynamics(INTERACTIVE, options, 100, None, order="synchronous", start=None, **own)
    return replace(dynamics, true_above=0.0)


def echo(options: Options, scale: float) -> Dynamics:
    """A hypothesis that ends no higher than it began has had no support, so it is not accepted."""
    own = {"min": -1.0, "decay": 0.05, "sending": "all", "start": ECHO_START}
    return replace(_dynamics(INTERACTIVE, options, 200, 0.001, order="synchronous", **own), true_above=ECHO_START)


def kintsch(options: Options, scale: float) -> Dynamics:
    """It is meant to run until nothing changes, and it nears its end slowly, so its tolerance is small."""
    return _dynamics(KINTSCH, options, 1000, 1e-6, order="synchronous", start=1.0)


def with_penalties(method: str, options: Options, scale: float, penalties: Floats) -> Options:
    """The options, with defaults that suit these penalties, unless there are none or the user has set the schedule.

    Units choose between valid states at a temperature of about a fifth of a penalty, so a run passes that slowly.
    It ends cold enough for the smallest weight to count. The factors were tuned on colourings and seatings.
    """
    if not len(penalties) or options.keys() & {"gain", "final_gain", "strength", "temperature", "final_temperature"}:
        return options
    typical, least = float(np.median(penalties)), min(float(penalties.min()), scale)
    if method == "sigmoid":
        return {"gain": 1 / typical, "final_gain": 50 / least, "rate": 0.8, "rising": ANNEALING_CYCLES, **options}
    if method == "boltzmann":
        schedule = {"strength": 1.0, "temperature": 0.3 * typical, "final_temperature": 0.02 * least}
        return {**schedule, "cycles": ANNEALING_CYCLES, "order": "shuffled", **options}
    return options
