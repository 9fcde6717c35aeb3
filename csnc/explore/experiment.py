"""A settling run in the page: its rule, what was done to its units and when, and its latest cycles."""

from collections import deque
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from csnc.api.problem import Problem
from csnc.base.arrays import Floats
from csnc.base.diagnostics import ProblemError
from csnc.base.options import finite_number
from csnc.explore.edits import as_written, label_of, typed_name
from csnc.language.values import plain_number
from csnc.solve.methods import OPTIONS, SETTLING, OneOf
from csnc.views.web.state_data import States

USUAL_RULE = "sigmoid"  # It suits any problem, since its gains follow the scale of the weights.
KEPT_NUMBERS, MOST_KEPT = 200_000, 300  # Activations and cycles that are sent again when the graph is drawn anew.
_serials = count()


class Touch(NamedTuple):
    """A cue, a clamp or a lesion. It was made after `since` cycles, and ended after `until`, if it has."""

    name: str
    how: str
    amount: float
    since: int
    until: int | None = None


class Moment(NamedTuple):
    cycle: int
    goodness: float
    levels: Floats
    net_inputs: Floats


@dataclass(frozen=True)
class Setup:
    """With no `rule`, it is the file's own. The `options` add to the file's."""

    seed: int
    rule: str | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def changed(self, rule: str | None, options: dict[str, Any], seed: int | None) -> "Setup":
        """An option of None goes back to its default, and so do all of them under another rule."""
        if rule is not None and rule not in SETTLING:
            raise ProblemError(f"the settling rules are {', '.join(SETTLING)}")
        if options.get("start") is not None:  # As text it would be items, which could hold any expression.
            finite_number("start", options["start"])
        options = options if rule else self.options | options
        kept = {name: value for name, value in options.items() if value is not None}
        return Setup(self.seed if seed is None else seed, rule or self.rule, kept)


class Experiment:
    """It is made after so many `cycles`, with the `touches` done as they were before."""

    def __init__(self, problem: Problem, setup: Setup, touches: list[Touch], cycles: int = 0) -> None:
        self.problem, self.setup, self.network = problem, setup, problem.network
        self.rule = setup.rule or (problem.method.name if problem.method.name in SETTLING else USUAL_RULE)
        if unknown := setup.options.keys() - OPTIONS[self.rule].keys():
            raise ProblemError(f"'{self.rule}' has no option '{min(unknown)}'")
        self.run = problem.settle(self.rule, seed=setup.seed, **setup.options)
        self.serial = next(_serials)
        self.touches: list[Touch] = []
        self.moments: deque[Moment] = deque(maxlen=int(np.clip(KEPT_NUMBERS // (self.network.size + 1), 1, MOST_KEPT)))
        touches = [touch for touch in touches if self.network.has_label(touch.name)]
        self._note()
        for cycle in range(cycles + 1):
            if cycle:
                self.step()
            for touch in touches:
                if touch.until == cycle:
                    self.release(touch.name)
                elif touch.since == cycle:
                    self.touch(touch.name, touch.how, touch.amount)

    @property
    def held(self) -> list[Touch]:
        return [touch for touch in self.touches if touch.until is None]

    def restarted(self, setup: Setup) -> "Experiment":
        """What is held now is held from the start, as in a simulator whose inputs stay on."""
        return Experiment(self.problem, setup, [touch._replace(since=0) for touch in self.held])

    def on(self, problem: Problem) -> "Experiment":
        """The same experiment on a changed problem, up to the same cycle."""
        is_same_rule = self.setup.rule or problem.method.name == self.problem.method.name
        setup = self.setup if is_same_rule else replace(self.setup, options={})
        return Experiment(problem, setup, self.touches, self.run.cycle)

    def step(self) -> None:
        self.run.step()
        self._note()

    def touch(self, name: str, how: str, amount: float) -> None:
        """It replaces whatever was last done to the unit."""
        label_of(self.network, name)
        if how not in ("cue", "clamp", "lesion"):
            raise ProblemError(f"a unit can be given a cue, a clamp or a lesion, not {how!r}")
        amount = 0 if how == "lesion" else finite_number(f"the {how}", amount)
        if how == "cue":
            self.run.input(name, amount)
        else:
            self.run.clamp(name, amount)
        for old in self.held:  # Only now, so that a refusal changes nothing.
            if old.name == name:
                self._end(old, is_replaced=(old.how == "cue") == (how == "cue"))
        self.touches.append(Touch(name, how, amount, self.run.cycle))
        self._note()

    def release(self, name: str | None = None) -> None:
        for touch in self.held:
            if name in (None, touch.name):
                self._end(touch, is_replaced=False)
        self._note()

    def _end(self, touch: Touch, *, is_replaced: bool) -> None:
        if not is_replaced and touch.how == "cue":
            self.run.input(touch.name, 0)
        elif not is_replaced:
            self.run.release(touch.name)
        place = self.touches.index(touch)
        if touch.since == self.run.cycle:
            del self.touches[place]
        else:
            self.touches[place] = touch._replace(until=self.run.cycle)

    def _note(self) -> None:
        run = self.run
        if self.moments and self.moments[-1].cycle == run.cycle:
            self.moments.pop()
        self.moments.append(Moment(run.cycle, run.goodness, run.levels, np.fromiter(run.net_inputs.values(), float)))

    def data(self, states: States, *, whole: bool) -> dict[str, Any]:
        """With all the cycles that are kept, or just the latest."""
        run, dynamics = self.run, self.run.engine.dynamics
        frames = [
            states.cycle(self.network, cycle, goodness, levels, dynamics.true_above) | {"nets": states.rounded(nets)}
            for cycle, goodness, levels, nets in (self.moments if whole else [self.moments[-1]])
        ]
        is_over = run.cycle == dynamics.cycles or (dynamics.rule.stops and run.settled)
        return {
            "serial": self.serial,
            "caption": f"A run of {self.rule} with seed {run.seed}{', which has settled' if run.settled else ''}.",
            "frames": frames,
            "isOver": bool(is_over),
            "held": [(touch.name, touch.how) for touch in self.held],
            "statements": self._statements(),
            "rule": self.rule,
            "rules": list(SETTLING),
            "seed": run.seed,
            "options": self._options(),
        }

    def _given(self) -> dict[str, Any]:
        own = self.problem.method
        return (own.options if own.name == self.rule else {}) | self.setup.options

    def _options(self) -> list[dict[str, Any]]:
        dynamics, given = self.run.engine.dynamics, self._given()
        usual = {"cycles": dynamics.cycles, "start": dynamics.start, **dynamics.unit_options} | given
        return [
            {"name": name, "words": check.words if isinstance(check, OneOf) else None}
            | {"value": self.setup.options.get(name), "usual": _plain(usual.get(name))}
            for name, check in sorted(OPTIONS[self.rule].items())
        ]

    def _statements(self) -> list[str]:
        lines, last = [], max(self.run.cycle, self.run.engine.dynamics.cycles)
        for name, how, amount, since, until in self.touches:
            typed, size = typed_name(self.network, name), plain_number(amount)
            during = f" during {since + 1}..{until or max(last, since + 1)}" if since or until else ""
            lines.append((f"bias {typed} by {size}" if how == "cue" else f"clamp {typed} to {size}") + during)
        if self.setup.options or (self.rule != self.problem.method.name and (lines or self.setup.rule)):
            options = ", ".join(f"{name} = {as_written(value)}" for name, value in self._given().items())
            lines.append(f"method {self.rule}({options})" if options else f"method {self.rule}")
        return lines


def _plain(value: float | str | None) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else str(plain_number(value))
