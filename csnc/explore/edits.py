"""The params and pins that were set by hand, and the problem that they give.

Nothing that the page sends is compiled as text. It can only choose among the problem's names, and give values.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from csnc.api.problem import Problem
from csnc.base.diagnostics import ADDED, Location, ProblemError, Source
from csnc.base.options import finite_number
from csnc.formats.bounds import refuse_dominated
from csnc.language.values import Plain, Quoted, plain_number, spell
from csnc.model.network import Network
from csnc.pipeline import compile_sources
from csnc.views.web.problem_data import params_of

# A call that reads a file whose name is anything but one string in quotes.
COMPUTED_PATH = re.compile(r'\b(?:csv|matrix)\s*\((?!\s*"[^"\\]*"\s*[,)])')


@dataclass(frozen=True)
class Edits:
    """A pin is true or false, or the number that an integer or a definition must have."""

    params: Mapping[str, str] = field(default_factory=dict)
    pins: Mapping[str, float] = field(default_factory=dict)

    def with_params(self, problem: Problem) -> Problem:
        """A param that is gone, or that now names a file, is left out."""
        free = free_params(problem.network)
        params = {name: value for name, value in self.params.items() if name in free}
        return problem.replace(params) if params else problem

    def with_pins(self, problem: Problem) -> Problem:
        if not self.pins:
            return problem
        graph = problem.network.graph
        added = [Source(ADDED, text, label="pin") for text in self._requirements(problem.network)]
        refuse_dominated(graph.graph.get("dominated", ()), added)
        return Problem.made_by(lambda: compile_sources(added, {}, graph.copy()), problem.inputs)

    def _requirements(self, network: Network) -> list[str]:
        lines = []
        for name, value in self.pins.items():
            typed = typed_name(network, name)
            if isinstance(value, bool):
                lines.append(f"require {typed}" if value else f"require not {typed}")
            else:
                lines.append(f"require {typed} == {plain_number(value)}")
        return lines

    def data(self, network: Network) -> dict[str, Any]:
        values, free = params_of(network), free_params(network)
        params = [
            {"name": name, "value": str(value), "isNumber": not isinstance(value, str), "isLocked": name not in free}
            for name, value in values.items()
        ]
        replaced = [f"param {name} = {as_written(values[name])}" for name in self.params if name in free]
        return {"params": params, "pins": list(self.pins.items()), "statements": replaced + self._requirements(network)}


def as_written(value: Plain) -> str:
    return spell(Quoted(value) if isinstance(value, str) else value)


def free_params(network: Network) -> set[str]:
    """Those that the page may set. A text that could reach the name of a file is not among them."""
    free = set()
    for name, value in params_of(network).items():
        users = nx.descendants(network.graph, name)
        if not isinstance(value, str) or not any(_computes_path(network, user) for user in users):
            free.add(name)
    return free


def _computes_path(network: Network, key: Any) -> bool:
    written = network.graph.nodes[key].get("written")
    return bool(written and COMPUTED_PATH.search(Location(written.source, written.node.start, written.node.end).text))


def label_of(network: Network, name: object) -> int:
    """Only a printed name will do, since items could hold any expression."""
    if not isinstance(name, str) or not network.has_label(name):
        raise ProblemError(f"the problem has nothing named {name!r}")
    return network.labels_named(name)[0]


def typed_name(network: Network, name: str) -> str:
    """As a statement names it. That differs from the printed name if it came from another tool's file."""
    label = label_of(network, name)
    if label < network.size:
        family = network.family_of(label)
        member = label - family.first
    else:
        family, member = network.member_at(label)
    return list(family.typed_names())[member] if family.has_own_names else name


def checked_pin(network: Network, name: str, value: object) -> float:
    label = label_of(network, name)
    if network.hypotheses <= label < network.size:
        raise ProblemError(f"{name} is one bit of an integer, so pin the integer instead")
    if label < network.size and network.family_of(label).is_hidden:
        raise ProblemError(f"{name} is a hidden unit, which no statement can name")
    if label >= network.size and network.member_at(label)[0].literals is None:
        return finite_number(name, value)
    if not isinstance(value, bool):
        raise ProblemError(f"{name} is true or false, so it cannot be pinned to {value!r}")
    return value
