"""Walks the constraint graph, giving each node its value from those that it uses, and from nothing else."""

from collections.abc import Collection, Hashable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from csnc.base.arrays import Array, Ints
from csnc.base.diagnostics import Mistake, ProblemError, Source, listing, located, suggestion
from csnc.language import syntax
from csnc.language.arithmetic import as_numbers
from csnc.language.expressions import Evaluator
from csnc.language.items import ItemGrounder
from csnc.language.overrides import replace_param, replace_set
from csnc.language.resolve import Written
from csnc.language.scope import Declared, Log, Members, Scope
from csnc.language.values import Column, Plain
from csnc.language.variables import FIRST_BIT, FIRST_COMPUTED
from csnc.model.constraints import ground_constraint, has_plain_weight, rows_of, weigh
from csnc.model.declarations import declare_hypotheses, declare_integers, define
from csnc.model.graph import Graph, in_order
from csnc.model.statements import MethodChoice, Objective
from csnc.model.treatments import ground_treatment


def ground(graph: Graph, params: Mapping[str, object]) -> Graph:
    """Fills in the nodes that have no value yet, those that `params` replace, and all that depend on either."""
    replaceable = [
        key for key, data in graph.nodes(data=True) if data["kind"] in ("param", "set") and "written" in data
    ]
    for name in params:
        if name not in replaceable:
            known = f"it declares {listing(replaceable)}" if replaceable else ""
            hint = suggestion(str(name), replaceable) or known
            raise ProblemError(f"there is no param or set '{name}' to replace", graph.name, hint)
    graph.graph["params"] = {**graph.graph["params"], **params}
    grounding = _Grounding(graph, params.keys())
    for key in in_order(graph):
        grounding.visit(key)
    graph.remove_nodes_from(
        [key for key, data in graph.nodes(data=True) if data["kind"] == "table" and not graph.succ[key]]
    )
    graph.graph.update(declared=grounding.shared.declared, variables=grounding.shared.variables)
    return graph


class _Grounding:
    def __init__(self, graph: Graph, replaced: Collection[str]) -> None:
        self.graph, self.changed = graph, set[Hashable](replaced)
        self.shared = Scope(Source(graph.name, ""), graph.graph["limits"], graph.graph["symbols"].for_new_grounding())
        graph.graph["symbols"] = self.shared.symbols
        self.earlier: Mapping[str, Declared] = graph.graph["declared"]
        self.method: MethodChoice | None = None
        self.quiet_logs: dict[Hashable, Log] = {}

    def visit(self, key: Hashable) -> None:
        data, shared = self.graph.nodes[key], self.shared
        if (kind := data["kind"]) == "table":
            return
        shared.symbols.begin(key)
        if "written" in data and self._is_stale(key, data):
            with located(data["written"].source):
                self._ground(key, data)
            self.changed.add(key)
        else:
            for log in (data["log"], data.get("weight_log", Log())):
                shared.spend_again(log)
        if isinstance(key, str):
            self._declare(key, kind, data)
        elif kind == "method":
            self.method = data[kind]

    def _is_stale(self, key: Hashable, data: Mapping[str, Any]) -> bool:
        if data["kind"] not in data or key in self.changed or not self.changed.isdisjoint(self.graph.pred[key]):
            return True
        return self._has_moved(data)

    def _has_moved(self, data: Mapping[str, Any]) -> bool:
        """Whether its variables need other numbers, because those before them are now more or fewer."""
        spent, blocks = self.shared.spent, data["log"].definitions
        if data["kind"] == "family":
            return bool(data["family"].first != spent["hypotheses"])
        if data["kind"] == "integer" and data["integer"].bits.first != FIRST_BIT + spent["bits of integers"]:
            return True
        return bool(blocks and blocks[0].outputs[0] != FIRST_COMPUTED + self.shared.variables.count)

    def _declare(self, name: str, kind: str, data: Mapping[str, Any]) -> None:
        shared = self.shared
        shared.declared[name] = self.earlier.get(name) or data["written"].declared
        shared.references.clear()  # The name may have been a symbol in one of them.
        if kind == "param":
            shared.symbols.shadow(name)
        elif kind == "set":
            shared.symbols.admit(data[kind].values)
        else:
            for axis in data[kind].axes:
                if axis.name not in shared.declared:
                    shared.symbols.admit(axis.members.values)

    def _scope(self, key: Hashable, written: Written) -> Scope:
        """The values that the node's edges bring to it."""
        scope = self.shared.within(written.source)
        for used in self.graph.pred[key]:
            if isinstance(used, str):
                data = self.graph.nodes[used]
                scope.give(used, data[data["kind"]])
        return scope

    def _ground(self, key: Hashable, data: dict[str, Any]) -> None:
        written, edges = data["written"], self.graph.pred[key]
        is_for_weight = all(edges[used]["is_for_weight"] for used in self.changed.intersection(edges))
        if "statement" in data and is_for_weight and not self._has_moved(data):
            with suppress(Mistake):  # It may name a symbol that only its loop brings in.
                self._weigh(key, data)
                self.shared.spend_again(data["log"])
                return
        if written.kind in data:  # What it was found to use may not be what it uses now.
            self.graph.remove_edges_from([(used, key) for used in edges if used not in written.uses])
        scope = self._scope(key, written)
        if written.kind in ("statement", "definition"):
            grounder, is_statement = ItemGrounder(Evaluator(scope)), written.kind == "statement"
            data[written.kind] = (ground_constraint if is_statement else define)(grounder, written.node)
            # A family's name can also be a symbol, and is then no tie to the family.
            for name in scope.families.keys() - grounder.referrer.mentioned:
                self.graph.remove_edge(name, key)
            if is_statement:
                self._weigh(key, data)
        else:
            data[written.kind] = self._value(scope, written.node)
        data["log"] = self._to_keep(scope.log)
        self._add_found_edges(key, scope.log, is_for_weight=False)

    def _weigh(self, key: Hashable, data: dict[str, Any]) -> None:
        is_weighed = isinstance(data["statement"].body, Objective) or has_plain_weight(data["written"].node)
        if not data["statement"].hard and not is_weighed:
            scope = self._scope(key, data["written"])
            data["statement"], data["weight_log"] = (
                weigh(Evaluator(scope), data["written"].node, data["statement"]),
                self._to_keep(scope.log),
            )
            self._add_found_edges(key, scope.log, is_for_weight=True)

    def _to_keep(self, log: Log) -> Log:
        """Most logs say only what was spent. Like ones are shared, since each outweighs a one-line statement."""
        if log.warnings or log.doubts or log.roundings or log.tables or log.symbols_from or log.definitions:
            return log
        return self.quiet_logs.setdefault(tuple(log.spent.items()), log)

    def _add_found_edges(self, key: Hashable, log: Log, *, is_for_weight: bool) -> None:
        """Only grounding can tell which files are read, and which set a bare symbol comes from."""
        for table in log.tables:
            self.graph.add_node(table, kind="table", table=table)
        for used in (*log.tables, *log.symbols_from):
            if used != key and not (is_for_weight and self.graph.has_edge(used, key)):
                self.graph.add_edge(used, key, is_for_weight=is_for_weight)

    def _value(self, scope: Scope, node: syntax.Node) -> object:
        evaluator, params = Evaluator(scope), self.graph.graph["params"]
        match node:
            case syntax.Data(keyword="param", name=syntax.Name(name=name)):
                value = evaluator.value(node.value, evaluator.outside)
                if not isinstance(value, Column):
                    raise Mistake(node.value, "a param is a number or a string, not a tuple")
                return replace_param(scope, node, value, params[name]) if name in params else value
            case syntax.Data(name=syntax.Name(name=name)):
                if name in params and not isinstance(params[name], Members):
                    params[name] = replace_set(scope, node, params[name])  # What was given may be an iterator.
                members = params[name] if name in params else evaluator.members(node.value, evaluator.outside)
                scope.spend("set members", len(members), node)
                return members
            case syntax.Hypothesis():
                return declare_integers(evaluator, node) if node.ends else declare_hypotheses(evaluator, node)
            case syntax.Treatment():
                return ground_treatment(evaluator, node)
            case syntax.Place():
                return _places(evaluator, node)
        assert isinstance(node, syntax.Method)
        if self.method and self.method.location and self.method.location.source is scope.source:
            raise Mistake(node, "the method is already set", f"the first 'method' is at {self.method.location}")
        return _method(evaluator, node)


def _places(evaluator: Evaluator, node: syntax.Place) -> tuple[Ints, Array]:
    """Some units, and their x and y."""
    frame = rows_of(evaluator, node.loop)
    items = ItemGrounder(evaluator).items([node.subject], frame)
    if frame.size and (items.width != 1 or (items.literals & 1).any() or items.literals.max() >= 2 * FIRST_BIT):
        raise Mistake(node.subject, "'place' takes one hypothesis at a time")
    position = evaluator.value(node.position, frame)
    if isinstance(position, Column) or len(position) != 2:
        if frame.size:
            raise Mistake(node.position, "a position is two numbers, (x, y)")
        return items.literals, np.zeros((0, 2))
    return items.literals >> 1, np.column_stack([as_numbers(part, node.position, frame).floats for part in position])


def _method(evaluator: Evaluator, node: syntax.Method) -> MethodChoice:
    options: dict[str, Plain] = {}
    for option in node.options:
        if option.name.name in options:
            raise Mistake(option.name, f"the option '{option.name.name}' is given twice")
        values = evaluator.value(option.parts[0], evaluator.outside, new_symbols=True)
        options[option.name.name] = evaluator.scope.symbols.at(values, 0)
    return MethodChoice(node.name.name, options, evaluator.scope.locate(node))
