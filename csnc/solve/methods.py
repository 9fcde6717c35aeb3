"""The methods by name, their options, and the one path from a request to an outcome."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from csnc.base.arrays import Bools
from csnc.base.diagnostics import ProblemError, suggestion
from csnc.base.once import once
from csnc.base.options import finite_number, whole_number
from csnc.lower.flat import Flat
from csnc.lower.matrix import Lowering
from csnc.lower.penalties import typical_weight
from csnc.model.network import Network
from csnc.model.statements import MethodChoice
from csnc.pipeline import flat_form, lower_to_matrix
from csnc.solve.assembly import back_ends_for
from csnc.solve.auto import auto, exact
from csnc.solve.backend import BackEnd, Budget, Findings
from csnc.solve.outcome import Outcome
from csnc.solve.runtime.request import Request
from csnc.solve.settle import rules
from csnc.solve.settle.engine import Levels
from csnc.solve.settle.settler import Settler

Check = Callable[[str, Any], Any]


@dataclass
class OneOf:
    words: tuple[str, ...]

    def __call__(self, name: str, value: Any) -> Any:
        if value not in self.words:
            raise ProblemError(f"{name} must be {' or '.join(self.words)}, not {value!r}")
        return value


def _one_of(*words: str) -> Check:
    return OneOf(words)


def _between(least: float, most: float) -> Check:
    def check(name: str, value: Any) -> float:
        if not least <= finite_number(name, value) <= most:
            raise ProblemError(f"{name} must be from {least:g} to {most:g}, not {value!r}")
        return float(value)

    return check


def _start(name: str, value: Any) -> float | str:
    return value if isinstance(value, str) else finite_number(name, value)


_count: Check = partial(whole_number, least=1, most=10**12)
_positive: Check = partial(finite_number, positive=True)
_amount, _share, _level = _between(0, 1e100), _between(0, 1), _between(-1e100, 1e100)
_ANY: dict[str, Check] = {"cycles": _count, "start": _start, "goodness_tolerance": _amount}
_ORDERED = _ANY | {"order": _one_of("random", "shuffled", "synchronous")}
_GRADED = {"tolerance": _amount, "noise": _amount}
_TIES = {"ties": _one_of("off", "keep")}
_INTERACTIVE = _ORDERED | _GRADED | {"max": _level, "min": _level, "rest": _level, "decay": _share}
_INTERACTIVE |= {"excitation": _amount, "inhibition": _amount, "input": _amount}
_INTERACTIVE |= {"sending": _one_of("positive", "all"), "form": _one_of("standard", "grossberg")}

OPTIONS: dict[str, Mapping[str, Check]] = {
    "auto": {},
    "anneal": {"sweeps": _count},
    "exact": {"nodes": _count},
    "threshold": _ORDERED | _TIES | {"noise": _amount},
    "sigmoid": _ORDERED | _GRADED | {"gain": _positive, "final_gain": _positive, "rate": _between(1e-9, 1)},
    "schema": _ORDERED | _GRADED | {"strength": _positive},
    "boltzmann": _ORDERED | _TIES | {"strength": _positive, "temperature": _amount, "final_temperature": _amount},
    "iac": _INTERACTIVE,
    "echo": _INTERACTIVE,
    "kintsch": _ANY | _GRADED | {"order": _one_of("synchronous")},
}
SETTLING = {
    rule.__name__: rule
    for rule in (rules.threshold, rules.sigmoid, rules.schema, rules.boltzmann, rules.iac, rules.echo, rules.kintsch)
}


def checked_options(choice: MethodChoice) -> dict[str, Any]:
    if choice.name not in OPTIONS:
        hint = suggestion(choice.name, OPTIONS) or f"the methods are {', '.join(OPTIONS)}"
        raise ProblemError(f"unknown method '{choice.name}'", choice.location, hint)
    checks, options = OPTIONS[choice.name], {}
    for name, value in choice.options.items():
        if name not in checks:
            known = f"its options are {', '.join(checks)}" if checks else "it has none"
            raise ProblemError(
                f"'{choice.name}' has no option '{name}'", choice.location, suggestion(name, checks), known
            )
        try:
            options[name] = checks[name](name, value)
        except ProblemError as error:
            raise ProblemError(error.diagnostic.message, choice.location, *error.diagnostic.notes) from None
    return options


def check_protocol(network: Network, method: str) -> None:
    """Refuses the first `during`, `clamp` or `tune` that the method cannot obey."""
    for treatment in network.protocol:
        if method not in SETTLING:
            word = "during" if treatment.keyword == "bias" else treatment.keyword
            hint = "to fix a hypothesis under any method, write 'require'" if word == "clamp" else ""
            message = f"'{word}' needs a settling rule, and '{method}' is not one"
            raise ProblemError(message, treatment.location, f"the rules are {', '.join(SETTLING)}", hint)
        if treatment.keyword == "tune":
            tunable = [name for name in OPTIONS[method] if name in rules.UNIT_OPTIONS]
            for name, values in treatment.values.items():
                if name not in tunable:
                    message = f"'{method}' has no option '{name}' that can be tuned for some units"
                    raise ProblemError(
                        message, treatment.location, suggestion(name, tunable), f"it has {', '.join(tunable)}"
                    )
                for value in np.sort(values)[[0, -1]].tolist() if len(values) else ():
                    checked_options(MethodChoice(method, {name: value}, treatment.location))


class Solver:
    """Keeps what the methods derive from a network, so that a second search starts at once."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.flat: Callable[[], Flat] = once(lambda: flat_form(network))
        self.lowering: Callable[[], Lowering] = once(lambda: lower_to_matrix(network))
        self.back_ends = back_ends_for(network, self.flat)

    def __reduce__(self) -> tuple[type[Solver], tuple[Network]]:
        """What it has derived is not worth sending."""
        return Solver, (self.network,)

    def solve(self, choice: MethodChoice, request: Request, start: Levels | None = None) -> Outcome:
        """`start` is for a settling rule. The other methods have theirs in the request."""
        options = checked_options(choice)
        check_protocol(self.network, choice.name)

        def search(findings: Findings) -> None:
            if choice.name in SETTLING or start is not None:
                self.settler(choice, start).search(None, Budget(runs=request.runs), findings)
            elif choice.name == "anneal":
                budget = Budget(effort=options.get("sweeps"), runs=request.runs)
                self.back_ends.annealer().search(request.first_state, budget, findings)
            elif choice.name == "exact":
                exact(self.back_ends, findings, options.get("nodes"))
            else:
                auto(self.back_ends, findings)

        return self._watched(search, request, "anneal" if choice.name == "auto" else choice.name)

    def run(self, back_end: Callable[[], BackEnd], start: Bools | None, budget: Budget, request: Request) -> Outcome:
        """One back end alone."""
        return self._watched(lambda findings: back_end().search(start, budget, findings), request, "anneal")

    def _watched(self, search: Callable[[Findings], None], request: Request, method: str) -> Outcome:
        """Whatever the search has reported by the time that it ends, or is ended."""
        findings = Findings(self.network, request, request.watch(), method)
        findings.begin()
        findings.watch.run(lambda: search(findings))
        return findings.outcome()

    def settler(self, choice: MethodChoice, start: Levels | None = None) -> Settler:
        """`start` has each hypothesis's activation, or NaN to start it as usual."""
        options = checked_options(choice)
        if choice.name not in SETTLING:
            raise ProblemError(
                f"'{choice.name}' does not settle cycle by cycle", None, f"choose one of {', '.join(SETTLING)}"
            )
        check_protocol(self.network, choice.name)
        lowering = self.lowering()
        scale, penalties = typical_weight(lowering.flat), lowering.strengths[lowering.is_penalty]
        dynamics = SETTLING[choice.name](rules.with_penalties(choice.name, options, scale, penalties), scale)
        return Settler(choice.name, lowering, dynamics, start)
