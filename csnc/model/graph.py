"""The constraint graph: the compiler's intermediate form, and the walk over it that later stages share."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from csnc.base.arrays import Array, Bools, Ints, starts_of
from csnc.base.diagnostics import Location, Source
from csnc.base.limits import Limits
from csnc.base.numbers import Numbers
from csnc.language.frames import Frame
from csnc.language.ground import find_units
from csnc.language.scope import HIDDEN, Family
from csnc.language.statements import Bias, Body, Count, Formula, Gate, Items, Pairs, Program, Statement, Terms, items_in
from csnc.language.symbols import Symbols
from csnc.model.weights import WholeWeights

SMALL = 1000  # Statements with fewer instances are worth batching.


def build_graph(program: Program) -> "nx.Graph[Any]":
    """A node for each family, keyed by name, and for each statement, keyed by its position from 0.

    An edge joins a statement to each family that it mentions.
    """
    graph: nx.Graph[Any] = nx.Graph(name=program.name, places=program.places, scope=program.scope, terms=program.terms)
    graph.add_nodes_from((family.name, {"kind": "family", "family": family}) for family in program.families)
    for position, statement in enumerate(program.statements):
        graph.add_node(position, kind="statement", statement=statement)
        graph.add_edges_from((position, name) for name in statement.families)
    return graph


@dataclass(eq=False)
class Batch:
    """The instances of statements of one form, end to end. Statement `statements[k]` starts at `starts[k]`."""

    body: Body
    statements: Ints
    starts: Ints

    @property
    def origins(self) -> Ints:
        """The statement of each instance."""
        return self.statements.repeat(np.diff(self.starts))


class Network:
    """A constraint graph, read as hypotheses numbered from 0 and the statements over them."""

    def __init__(self, graph: "nx.Graph[Any]") -> None:
        self.graph = graph
        nodes = [data for _, data in graph.nodes(data=True)]
        self.families: list[Family] = [node["family"] for node in nodes if node["kind"] == "family"]
        self.statements: list[Statement] = [node["statement"] for node in nodes if node["kind"] == "statement"]
        self.limits: Limits = graph.graph["scope"].limits
        self.terms: Terms | None = graph.graph["terms"]
        self.doubts: list[Location] = graph.graph["scope"].doubts
        self.roundings: list[Location] = graph.graph["scope"].roundings
        self.size = sum(family.size for family in self.families)
        self.visible = next((family.first for family in self.families if family.is_hidden), self.size)

    @cached_property
    def names(self) -> list[str]:
        return [name for family in self.families for name in family.unit_names()]

    @cached_property
    def items(self) -> int:
        """How many items the statements have in all: a measure of the problem's size."""
        return sum(len(items.literals) for batch in self.batches for items in items_in(batch.body))

    @cached_property
    def soft(self) -> list[Batch]:
        return [batch for batch in self.batches if batch.body.weights is not None]

    @cached_property
    def hard(self) -> list[Batch]:
        return [batch for batch in self.batches if batch.body.weights is None]

    @cached_property
    def weights(self) -> WholeWeights:
        """For each of the `soft` batches."""
        return WholeWeights([batch.body for batch in self.soft], list(map(self._exact_weights, self.soft)))

    def _exact_weights(self, batch: Batch) -> Numbers:
        assert batch.body.weights is not None
        statements = [self.statements[position] for position in batch.statements.tolist()]
        if all(statement.exact_weights is None for statement in statements):
            return Numbers(batch.body.weights)
        return Numbers.chain([statement.weights for statement in statements])

    def assuming(self, keyword: str, body: Body) -> "Network":
        """The network with one more statement, which is no line of the user's."""
        location, graph = Location(Source("<assumption>", keyword), 0, len(keyword)), self.graph.copy()
        statement = Statement(keyword, location, Frame(Symbols()), body, ())
        graph.add_node(len(self.statements), kind="statement", statement=statement)
        return Network(graph)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def units_named(self, hypotheses: Iterable[str]) -> list[int]:
        """Printed names are looked up, and anything else is read as items."""
        units: list[int] = []
        for name in [hypotheses] if isinstance(hypotheses, str) else hypotheses:
            units += [self._positions[name]] if name in self._positions else self.find(name).tolist()
        return units

    def find(self, items: str) -> Ints:
        """The hypotheses that the text names, such as `paint[SA, *]`."""
        return find_units(self.graph.graph["scope"], items)

    def names_of(self, chosen: Bools) -> list[str]:
        names = self.names
        return [names[unit] for unit in np.flatnonzero(chosen).tolist() if names[unit][0] != HIDDEN]

    def coordinates(self, units: Ints) -> Ints:
        """For units in ascending order, a row with the family of each, and then a row for each index."""
        arity = max((sum(axis.width for axis in family.axes) for family in self.families), default=0)
        table = np.zeros((1 + arity, len(units)), np.int64)
        table[0] = np.searchsorted([family.units.stop for family in self.families], units, side="right")
        for family in (family for family in self.families if family.axes and family.size):
            own = slice(*np.searchsorted(units, [family.first, family.units.stop]))
            places = zip(family.axes, np.unravel_index(units[own] - family.first, family.shape), strict=True)
            indices = [column.codes[place] for axis, place in places for column in axis.members.columns]
            table[1 : 1 + len(indices), own] = indices
        return table

    @cached_property
    def batches(self) -> list[Batch]:
        """Many one-line statements then cost later stages no more than one loop would."""
        alike: defaultdict[Hashable, list[int]] = defaultdict(list)
        for position, statement in enumerate(self.statements):
            if statement.instances:
                alike[_form(statement.body) if statement.instances < SMALL else position].append(position)
        return [
            Batch(
                _chain([self.statements[position].body for position in positions]),
                np.array(positions, np.int32),
                starts_of(np.array([self.statements[position].instances for position in positions])),
            )
            for positions in alike.values()
        ]


def _form(body: Body) -> Hashable:
    """Equal for bodies that can be chained."""
    if isinstance(body, Formula):
        gates = list(body.gate.walk())
        if len(gates) == 1:
            return (
                body.weights is None,
                body.gate.operator,
                body.gate.operator in ("and", "or") or body.gate.items.width,
            )
        # Lowering looks for hypotheses that a formula repeats, so batch only those that repeat alike.
        first = [literal for gate in gates for literal in gate.items.literals_of(0)[:8].tolist()]
        repeats = tuple((first.index(one), one ^ 1 in first and first.index(one ^ 1)) for one in first[:16])
        return (
            body.weights is None,
            repeats,
            *((gate.operator, gate.items.width, len(gate.gates)) for gate in gates),
        )
    if isinstance(body, Pairs):
        return Pairs, body.partners is None
    return type(body).__name__, body.weights is None, isinstance(body, Count) and body.factors is None


def _chain(bodies: Sequence[Any]) -> Body:
    first: Body = bodies[0]
    if len(bodies) == 1:
        return first

    def joined(field: str) -> Any:
        parts: list[Any] = [getattr(body, field) for body in bodies]
        chain: Any = Items.chain if isinstance(parts[0], Items) else np.concatenate
        return None if parts[0] is None else chain(parts)

    weights: Array = joined("weights")
    match first:
        case Bias():
            return Bias(joined("items"), weights)
        case Pairs():
            return Pairs(joined("items"), joined("partners"), weights)
        case Count():
            return Count(joined("items"), joined("factors"), joined("low"), joined("high"), weights)
        case Formula():
            return Formula(_chain_gates([body.gate for body in bodies]), weights)


def _chain_gates(gates: Sequence[Gate]) -> Gate:
    inputs = [_chain_gates(parts) for parts in zip(*(gate.gates for gate in gates), strict=True)]
    return Gate(gates[0].operator, Items.chain([gate.items for gate in gates]), inputs)
