"""The methods by name, their options, and the one path from a request to an outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from csnc.language.diagnostics import ProblemError, suggestion
from csnc.language.statements import MethodChoice
from csnc.network.graph import Network
from csnc.network.weights import Lowering
from csnc.solve.outcome import Outcome
from csnc.solve.request import Request, whole_number
from csnc.solve.threshold import threshold

if TYPE_CHECKING:
    from csnc.solve.anneal.annealer import Annealer

Check = Callable[[str, Any], Any]


class Solver:
    """Keeps what the methods derive from a network, so that a second search starts at once."""

    def __init__(self, network: Network) -> None:
        self.network = network

    @cached_property
    def lowering(self) -> Lowering:
        return Lowering(self.network)

    @cached_property
    def annealer(self) -> "Annealer":
        from csnc.solve.anneal.annealer import Annealer

        return Annealer(self.network)

    def solve(self, choice: MethodChoice, request: Request) -> Outcome:
        options = checked_options(choice)
        return METHODS[choice.name].run(self, request, **options)

    def anneal(self, request: Request, sweeps: int | None = None) -> Outcome:
        from csnc.solve.anneal.search import anneal

        return anneal(lambda: self.annealer, request, sweeps)

    def threshold(self, request: Request) -> Outcome:
        return threshold(self.lowering, request)


@dataclass(frozen=True)
class Method:
    run: Callable[..., Outcome]
    options: Mapping[str, Check]


def _count(name: str, value: Any) -> int:
    return whole_number(name, value, 1, 10**12)


METHODS = {
    "auto": Method(Solver.anneal, {}),
    "anneal": Method(Solver.anneal, {"sweeps": _count}),
    "threshold": Method(Solver.threshold, {}),
}


def checked_options(choice: MethodChoice) -> dict[str, Any]:
    if choice.name not in METHODS:
        hint = suggestion(choice.name, METHODS) or f"the methods are {', '.join(METHODS)}"
        raise ProblemError(f"unknown method '{choice.name}'", choice.location, hint)
    checks, options = METHODS[choice.name].options, {}
    for name, value in choice.options.items():
        if name not in checks:
            hint = suggestion(name, checks) or (f"its options are {', '.join(checks)}" if checks else "it has none")
            raise ProblemError(f"'{choice.name}' has no option '{name}'", choice.location, hint)
        try:
            options[name] = checks[name](name, value)
        except ProblemError as error:
            raise ProblemError(error.diagnostic.message, choice.location, *error.diagnostic.notes) from None
    return options
