"""A ground constraint graph as later stages read it: numbered hypotheses, and statements in batches."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields
from functools import cached_property, reduce
from itertools import accumulate
from typing import Any

import networkx as nx
import numpy as np

from csnc.base.arrays import Array, Bools, Ints, starts_of
from csnc.base.diagnostics import Location, ProblemError, Source
from csnc.base.limits import Limits
from csnc.base.numbers import Numbers
from csnc.base.output import Inputs
from csnc.base.text import tidy
from csnc.language.frames import Frame
from csnc.language.items import find_units
from csnc.language.literals import Gate, Items
from csnc.language.scope import HIDDEN, Computed, Family, Log, Scope
from csnc.language.symbols import Symbols
from csnc.language.variables import Definitions
from csnc.model.circuit import Circuit
from csnc.model.graph import VARIABLES, Graph, blocks, of_kind
from csnc.model.labels import Labels
from csnc.model.numbering import Numbering
from csnc.model.protocol import Treatment
from csnc.model.statements import Bias, Body, Count, Formula, MethodChoice, Objective, Pairs, Statement, Terms, items_in
from csnc.model.weights import WholeWeights

SMALL = 1000  # Statements with fewer instances are worth batching.
MOST_BLOCKS = 100  # Each costs about a millisecond to take by itself.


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
    """`statements` are the graph's own, unless others are given.

    A state has `size` units: the `hypotheses`, and then the bits of the integers, which are the last `families`.
    If anything is computed from those, there is a `circuit`, and the `computed` families name parts of it.
    """

    def __init__(self, graph: Graph, statements: Sequence[Statement] | None = None) -> None:
        self.graph, self.is_as_written = graph, statements is None
        self.name: str = graph.name
        self.families: list[Family] = of_kind(graph, "family")
        self.statements: list[Statement] = of_kind(graph, "statement") if statements is None else list(statements)
        self.limits: Limits = graph.graph["limits"]
        self.hypotheses = sum(family.size for family in self.families)
        self.size = self.hypotheses + sum(family.bits.size for family in of_kind(graph, "integer"))
        self.visible = next((family.first for family in self.families if family.is_hidden), self.size)
        logs: list[Log] = [
            data[key] for _, data in graph.nodes(data=True) for key in ("log", "weight_log") if key in data
        ]
        self._number_variables([block for log in logs for block in log.definitions])
        soft = {statement.keyword for statement in of_kind(graph, "statement") if not statement.hard}
        self.minimises = soft == {"minimize"}
        self.terms: Terms | None = graph.graph["terms"] or (Terms("cost", -1) if self.minimises else None)
        self.warnings = [*graph.graph.get("warnings", ()), *(warning for log in logs for warning in log.warnings)]
        self.doubts = [place for log in logs for place in log.doubts]
        self.roundings = [place for log in logs for place in log.roundings]

    def _number_variables(self, blocks: list[Definitions]) -> None:
        numbering = Numbering(self.hypotheses, self.size)
        kinds = ((data["kind"], data) for _, data in self.graph.nodes(data=True) if "alias_of" not in data)
        self.computed = [numbering.family(data[kind]) for kind, data in kinds if kind in ("integer", "definition")]
        self.families += [family.bits for family in self.computed if family.bits]
        self.circuit = Circuit.of(self.size, map(numbering.definitions, blocks)) if blocks else None
        if self.circuit and self.is_as_written:
            self.statements = list(map(numbering.statement, self.statements))

    @property
    def method(self) -> MethodChoice:
        choices: list[MethodChoice] = of_kind(self.graph, "method")
        return reduce(MethodChoice.overridden_by, choices, MethodChoice("auto"))

    @cached_property
    def protocol(self) -> list[Treatment]:
        """The statements that only a settling rule can obey."""
        return of_kind(self.graph, "treatment")

    @cached_property
    def has_one_way(self) -> bool:
        return any(isinstance(batch.body, Pairs) and batch.body.is_one_way for batch in self.soft)

    @property
    def places(self) -> list[tuple[Ints, Array]]:
        """For each `place` statement, its units and their x and y."""
        return of_kind(self.graph, "place")

    @property
    def dimod_labels(self) -> Labels | None:
        """If it was read from a constrained model."""
        labels: Labels | None = self.graph.graph.get("labels")
        return labels

    @property
    def inputs(self) -> Inputs:
        """The files that it was read from, which no output may replace."""
        inputs: Inputs = self.graph.graph["inputs"]
        return inputs

    def families_in(self, position: int | str) -> list[str]:
        """The families of hypotheses, integers and definitions that a statement or a definition mentions."""
        used = (name for name in self.graph.pred[position] if self.graph.nodes[name]["kind"] in VARIABLES)
        return list(dict.fromkeys(self.graph.nodes[name].get("alias_of", name) for name in used))

    def statements_about(self, unit: int) -> list[Statement]:
        """Those that mention this unit's family, or a definition that depends on it."""
        users = nx.descendants(self.graph, self.family_of(unit).name)
        return [self.statements[position] for position in sorted(user for user in users if isinstance(user, int))]

    @property
    def hypothesis_families(self) -> list[Family]:
        return self.families[: len(self.families) - sum(family.bits is not None for family in self.computed)]

    def family_of(self, unit: int) -> Family:
        return self.families[bisect_right(self.families, unit, key=lambda family: family.units.stop)]

    def split(self) -> list[tuple[Ints, "Network"]]:
        """Each block that no statement ties to another: its units, and a network with just its statements."""
        if not self.is_as_written or not 1 < len(found := blocks(self.graph)) <= MOST_BLOCKS:
            return [(np.arange(self.size), self)]
        parts = []
        for block in found:
            units = [
                unit for each in self.families if each.name in block for unit in range(each.first, each.units.stop)
            ]
            own = [statement for position, statement in enumerate(self.statements) if position in block]
            parts.append((np.array(units, np.int64), Network(self.graph, own)))
        return parts

    @cached_property
    def names(self) -> list[str]:
        return [name for family in self.families for name in family.unit_names()]

    @cached_property
    def items(self) -> int:
        """How many items the statements have in all: a measure of the problem's size."""
        defining = sum(len(block.items.literals) for block in self.circuit.definitions) if self.circuit else 0
        return defining + sum(len(items.literals) for batch in self.batches for items in items_in(batch.body))

    def respelled(self, states: Bools) -> Bools:
        """With each integer in the one spelling that solutions have."""
        return self.circuit.respelled(states) if self.circuit else states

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
        location = Location(Source("<assumption>", keyword), 0, len(keyword))
        return Network(self.graph, [*self.statements, Statement(keyword, location, Frame(Symbols()), body)])

    @cached_property
    def labels(self) -> list[str]:
        """All that has a name: the units, and then each member of the `computed` families."""
        return self.names + [name for family in self.computed for name in family.unit_names()]

    @cached_property
    def first_labels(self) -> dict[str, int]:
        """Where each computed family begins among the `labels`."""
        firsts = accumulate((family.size for family in self.computed), initial=self.size)
        return {family.name: first for family, first in zip(self.computed, firsts, strict=False)}

    def member_at(self, label: int) -> tuple[Computed, int]:
        """The family of a label that is no unit, and its position there."""
        family = self.computed[bisect_right(list(self.first_labels.values()), label) - 1]
        return family, label - self.first_labels[family.name]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.labels)}

    def has_label(self, name: str) -> bool:
        return name in self._positions

    def labels_named(self, names: Iterable[str]) -> list[int]:
        """Printed names are looked up, and anything else is read as items."""
        found: list[int] = []
        for name in [names] if isinstance(names, str) else names:
            found += [self._positions[name]] if name in self._positions else self.find(name, computed=True).tolist()
        return found

    def find(self, items: str, *, computed: bool = False) -> Ints:
        """The hypotheses that the text names, such as `paint[SA, *]`, or with `computed` any of the `labels`."""
        scope = Scope(Source("<hypothesis>", f"bias {tidy(items)}"), self.limits, self.graph.graph["symbols"])
        scope.declared, scope.variables = self.graph.graph["declared"], deepcopy(self.graph.graph["variables"])
        for name, declared in scope.declared.items():
            scope.give(name, self.graph.nodes[name][declared.kind])
        try:
            return find_units(scope, self.first_labels if computed else {})
        except ProblemError as error:
            raise ProblemError(f"in '{items}': {error.diagnostic.message}", None, *error.diagnostic.notes) from None

    def names_of(self, chosen: Bools) -> list[str]:
        names = self.names
        return [names[unit] for unit in np.flatnonzero(chosen[: self.hypotheses]).tolist() if names[unit][0] != HIDDEN]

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
        return Pairs, body.partners is None, body.is_one_way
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
            return Pairs(joined("items"), joined("partners"), weights, first.is_one_way)
        case Count():
            return Count(joined("items"), joined("factors"), joined("low"), joined("high"), weights)
        case Objective():
            return Objective(*(joined(field.name) for field in fields(Objective)))
        case Formula():
            return Formula(_chain_gates([body.gate for body in bodies]), weights)


def _chain_gates(gates: Sequence[Gate]) -> Gate:
    inputs = [_chain_gates(parts) for parts in zip(*(gate.gates for gate in gates), strict=True)]
    return Gate(gates[0].operator, Items.chain([gate.items for gate in gates]), inputs)
