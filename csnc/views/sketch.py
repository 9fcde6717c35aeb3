"""Decides what the graph view shows: units for a small problem, groups for a medium one, else statements."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from csnc.arrays import Bools, Floats, Ints
from csnc.language.diagnostics import plural
from csnc.language.scope import Family
from csnc.network.flatten import Flat, flatten
from csnc.network.graph import Network
from csnc.network.rules import Rules
from csnc.solve.outcome import Solution
from csnc.views.layout_text import word

FEW_UNITS = 40
MOST_NODES = 150
MOST_LINKS = 1200
MOST_ITEMS = 300_000
MOST_STATEMENTS = 24

LinkKind = Literal["support", "inhibit", "excludes", "requires", "member"]


@dataclass
class Node:
    """`level` is how true it is, from 0 to 1, if a solution is shown. `value` is a group's chosen member."""

    label: str
    kind: Literal["unit", "group", "rule", "helper", "family", "statement"]
    family: str = ""
    bias: float = 0.0
    level: float | None = None
    value: str = ""
    hard: bool = False
    broken: bool = False


@dataclass
class Link:
    ends: tuple[int, int]
    kind: LinkKind
    weight: float = 0.0
    broken: bool = False


@dataclass
class Band:
    """Nodes of which at most one may be true, or exactly one."""

    nodes: tuple[int, ...]
    exact: bool
    broken: bool = False


@dataclass
class Sketch:
    caption: str
    nodes: list[Node]
    links: list[Link] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    positions: Floats | None = None  # NaN where a node has not been placed.


def sketch(network: Network, solution: Solution | None) -> Sketch:
    if network.items <= MOST_ITEMS and network.size <= 100 * MOST_NODES:
        flat = flatten(network, keep_groups=True)
        alone, grouped = np.arange(flat.size), _group_units(flat)
        is_placed = sum(len(units) for units, _ in network.graph.graph["places"]) >= network.size
        for owner in (alone, grouped) if flat.size <= FEW_UNITS or is_placed else (grouped, alone):
            if owner.max(initial=0) < MOST_NODES:
                drawn = _Detail(network, flat, owner, solution).sketch()
                if len(drawn.nodes) <= MOST_NODES and len(drawn.links) <= MOST_LINKS:
                    return drawn
    return _overview(network, solution)


def _group_units(flat: Flat) -> Ints:
    """A node for each unit, shared by the units of an at-most-one group."""
    rules, owner = flat.rules, np.arange(flat.size)
    taken = np.zeros(flat.size, bool)
    groups = np.flatnonzero(rules.hard & rules.plain & (rules.high == 1) & ((rules.low == 1) | (rules.totals > 2)))
    for rule in groups[np.argsort(-rules.low[groups], kind="stable")]:
        units = rules.items.literals[rules.items.starts[rule] : rules.items.starts[rule + 1]] >> 1
        if len(units) > 1 and not taken[units].any():
            owner[units], taken[units] = units.min(), True
    return np.unique(owner, return_inverse=True)[1]


def indices_of(family: Family, unit: int) -> list[str]:
    places = np.unravel_index(unit - family.first, family.shape)
    return [word([index]) for axis, place in zip(family.axes, places, strict=True) for index in axis.labels[place]]


class _Detail:
    """A sketch whose nodes are units, or groups of them: `owner` gives each unit's node."""

    def __init__(self, network: Network, flat: Flat, owner: Ints, solution: Solution | None) -> None:
        self.network, self.flat, self.owner = network, flat, owner
        self.state: Bools | None = solution.state if solution else None
        self.broken = {(id(b.statement), b.row) for b in solution.broken} if solution else set()
        self.families = [family for family in network.families for _ in range(family.size)]
        self.nodes = [self._node(np.flatnonzero(owner == node)) for node in range(owner.max(initial=-1) + 1)]

    def sketch(self) -> Sketch:
        groups = sum(node.kind == "group" for node in self.nodes)
        caption = plural(self.network.size, "hypothesis", "hypotheses") + f" in {plural(groups, 'group')}" * bool(
            groups
        )
        drawn = Sketch(caption, self.nodes, self._weights())
        self._add_rules(drawn, self.flat.rules)
        if places := self.network.graph.graph["places"]:
            drawn.positions = np.full((len(drawn.nodes), 2), np.nan)
            for units, coordinates in places:
                drawn.positions[self.owner[units]] = coordinates
        return drawn

    def _node(self, units: Ints) -> Node:
        if units[0] >= self.network.size:
            return Node("", "helper")
        family, on = self.families[units[0]], None if self.state is None else self.state[units]
        names = [[self.families[unit].name, *indices_of(self.families[unit], unit)] for unit in units]
        if len(units) == 1:
            label = " ".join(names[0][1:]) or family.name
            level = None if on is None else float(on[0])
            return Node(label, "unit", family.name * bool(family.axes), self.flat.biases[units[0]], level)
        shared = [len(set(column)) == 1 for column in zip(*names, strict=False)]
        label = " ".join(part for part, same in zip(names[0][1:], shared[1:], strict=False) if same)
        values = [" ".join(part for i, part in enumerate(name) if i >= len(shared) or not shared[i]) for name in names]
        chosen = "" if on is None else " + ".join(np.array(values)[on]) or "-"
        label = label or (family.name if shared[0] else " / ".join(values))
        return Node(label, "group", family.name * bool(family.axes), value=chosen)

    def _weights(self) -> list[Link]:
        entries = self.flat.weights.tocoo()
        first, second = self.owner[entries.row], self.owner[entries.col]
        strongest: defaultdict[tuple[int, int, bool], float] = defaultdict(float)
        for a, b, weight in zip(
            *(column[first < second].tolist() for column in (first, second, entries.data)), strict=True
        ):
            strongest[a, b, weight > 0] = max(strongest[a, b, weight > 0], abs(weight))
        return [Link((a, b), "support" if up else "inhibit", weight) for (a, b, up), weight in strongest.items()]

    def _add_rules(self, drawn: Sketch, rules: Rules) -> None:
        """Rules of one kind over the same nodes are drawn once."""
        shapes: dict[object, Link | Band | Node] = {}
        owners = np.split(self.owner[rules.items.literals >> 1], rules.items.starts[1:-1])
        exclusive, hard = rules.hard & rules.plain & (rules.high == 1), rules.hard
        for rule in range(len(rules)):
            nodes, statement = (
                tuple(sorted(set(owners[rule].tolist()))),
                self.network.statements[rules.origins[rule]],
            )
            key = nodes, bool(exclusive[rule]), (len(nodes) > 2 or not hard[rule]) and id(statement)
            if key in shapes or not nodes:
                pass
            elif len(nodes) == 1:
                shapes[key] = self.nodes[nodes[0]]
                self.nodes[nodes[0]].hard |= len(owners[rule]) == 1
            elif len(nodes) == 2 and hard[rule] and not (exclusive[rule] and rules.low[rule]):
                shapes[key] = link = Link((nodes[0], nodes[1]), "excludes" if exclusive[rule] else "requires")
                drawn.links.append(link)
            elif exclusive[rule]:
                shapes[key] = band = Band(nodes, bool(rules.low[rule]))
                drawn.bands.append(band)
            else:
                shapes[key] = hub = Node(
                    f"{statement.keyword}\n{statement.location.place}", "rule", hard=statement.hard
                )
                drawn.links += [Link((node, len(drawn.nodes)), "member") for node in nodes]
                drawn.nodes.append(hub)
            if nodes and (id(statement), rules.rows[rule]) in self.broken:
                shapes[key].broken = True


def _overview(network: Network, solution: Solution | None) -> Sketch:
    """The constraint graph itself. When there are many statements or hypotheses, like ones are merged."""
    merge_singles = sum(not family.axes for family in network.families) > MOST_STATEMENTS
    singles = [family for family in network.families if not family.axes and merge_singles]
    listed = [family for family in network.families if family.axes or not merge_singles][: 2 * MOST_STATEMENTS]
    nodes, places = [], {family.name: place for place, family in enumerate(listed)}
    for family in listed:
        name = family.name + f"[{', '.join(axis.name for axis in family.axes)}]" * bool(family.axes)
        nodes.append(Node(f"{name}\n{plural(family.size, 'hypothesis', 'hypotheses')}", "family", family.name))
    if len(listed) < len(network.families):
        rest = network.size - sum(family.size for family in listed)
        nodes.append(Node(f"{rest:,} {'single' if len(singles) == rest else 'other'} hypotheses", "family"))

    broken = {id(instance.statement) for instance in solution.broken} if solution else set()
    alike = defaultdict(list)
    for position, statement in enumerate(network.statements):
        touched = tuple(sorted({places.get(name, len(listed)) for name in network.graph[position]}))
        few = len(network.statements) <= MOST_STATEMENTS
        alike[position if few else (statement.keyword, statement.hard), touched].append(statement)
    links = []
    for (_, touched), group in list(alike.items())[: 2 * MOST_STATEMENTS]:
        first, instances = group[0], plural(sum(statement.instances for statement in group), "instance")
        label = (
            f"{first.location.text}\n{first.location.place}"
            if len(group) == 1
            else f"{first.keyword}\n{len(group):,} statements"
        )
        kind: LinkKind = (
            "support" if first.keyword == "support" else "inhibit" if first.keyword == "inhibit" else "member"
        )
        links += [Link((place, len(nodes)), kind) for place in touched]
        nodes.append(
            Node(
                f"{label}, {instances}",
                "statement",
                hard=first.hard,
                broken=any(id(s) in broken for s in group),
            )
        )
    return Sketch(f"{plural(network.size, 'hypothesis', 'hypotheses')}, by family and statement", nodes, links)
