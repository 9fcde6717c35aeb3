"""A sketch says what the graph view shows, but not where. An overlay is one state, read onto a sketch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints
from csnc.model.evaluate import Instance, computed_values
from csnc.model.network import Network
from csnc.solve.outcome import Solution
from csnc.views.figures.style import signed
from csnc.views.text.layout import span
from csnc.views.text.values import spell_value

LinkKind = Literal["support", "inhibit", "agree", "differ", "prefers", "excludes", "requires", "member"]
BandKind = Literal["exactly one", "at most one", "pool"]
EVERY_ROW = -1
QUIET = 0.2  # Under `iac` most units lie this little below 0, and shading them all would hide the active few.


@dataclass(eq=False, kw_only=True)
class Part:
    """`origins` are the statements that made it, and `instances` the (statement, row) pairs that can break it."""

    origins: set[int] = field(default_factory=set)
    instances: set[tuple[int, int]] = field(default_factory=set)


@dataclass(eq=False)
class SketchNode(Part):
    """It stands for the hypotheses `units`. In a group, `choices` has what tells each from the others.

    A node of `values` is a family of integers or definitions, and has no units. `colour` is any colour that one of
    its indices names.
    """

    label: str
    kind: Literal["unit", "group", "rule", "helper", "family", "values", "statement"]
    family: str = ""
    units: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    choices: list[str] = field(default_factory=list)
    bias: float = 0.0
    hard: bool = False
    focus: bool = False
    colour: str = ""
    is_stacked: bool = False  # Whether a unit's value goes under its label, which keeps it narrow.


@dataclass(eq=False)
class Link(Part):
    """One that `is_one_way` goes from its first end to its second."""

    ends: tuple[int, int]
    kind: LinkKind
    weight: float = 0.0
    is_one_way: bool = False


@dataclass(eq=False)
class Band(Part):
    """Nodes that exclude each other, or in a pool, that all inhibit each other by `weight`."""

    nodes: tuple[int, ...]
    kind: BandKind
    weight: float = 0.0
    label: str = ""


@dataclass
class Sketch:
    """`positions` is NaN where a node has no place. `columns`, if any, lists each column's blocks of nodes."""

    caption: str
    nodes: list[SketchNode]
    links: list[Link] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    positions: Floats | None = None
    on_grid: bool = False
    columns: list[list[list[int]]] = field(default_factory=list)

    @property
    def parts(self) -> Iterator[Part]:
        yield from (*self.nodes, *self.links, *self.bands)

    @property
    def ends(self) -> Ints:
        return np.array([link.ends for link in self.links], np.int64).reshape(-1, 2)


@dataclass
class Overlay:
    """For each node: whether it is true, how active from 0 to 1, what to write on it, and how far `below` 0 it is."""

    on: list[bool]
    levels: list[float]
    values: list[str]
    broken: set[Part]
    below: list[float] = field(default_factory=list)


def overlay_of(drawn: Sketch, solution: Solution) -> Overlay:
    network = solution.network
    shown = overlay(drawn, solution.state, solution.levels, broken_parts(drawn, network, solution.broken))
    values = dict(zip((each.name for each in network.computed), computed_values(network, solution.state), strict=True))
    for position, node in enumerate(drawn.nodes):
        if node.kind == "values" and (own := values.get(node.family)):
            is_truth = isinstance(own[0], bool) and len(own) > 1
            shown.values[position] = f"{sum(own):,} true" if is_truth else span(map(spell_value, (min(own), max(own))))
    return shown


def broken_parts(drawn: Sketch, network: Network, broken: Iterable[Instance]) -> set[Part]:
    positions = {id(statement): position for position, statement in enumerate(network.statements)}
    failing = {(positions[id(one.statement)], row) for one in broken for row in (one.row, EVERY_ROW)}
    return {part for part in drawn.parts if part.instances & failing}


def overlay(drawn: Sketch, state: Bools, activations: Floats | None, broken: set[Part]) -> Overlay:
    shown = Overlay([], [], [], broken)
    levels = state if activations is None else np.clip(activations, 0, 1)
    depths = np.zeros(len(state)) if activations is None else np.clip((-activations - QUIET) / (1 - QUIET), 0, 1)
    for node in drawn.nodes:
        true, value = np.flatnonzero(state[node.units]), ""
        if node.kind == "group":
            value = node.choices[true[0]] if len(true) == 1 else f"{len(true)} true" if len(true) else "-"
        elif node.kind == "family":
            value = f"{len(true):,} true"
        elif activations is not None and len(node.units) and (len(true) or round(activations[node.units[0]], 2)):
            value = signed(activations[node.units[0]])
        shown.on.append(bool(len(true)) or not len(node.units))
        shown.levels.append(float(levels[node.units].max()) if len(node.units) else 1.0)
        shown.values.append(value)
        shown.below.append(float(depths[node.units[0]]) if node.kind == "unit" else 0.0)
    return shown
