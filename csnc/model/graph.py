"""The constraint graph: a node for each param, table, set, family and statement, and an edge to each that uses it.

Every node has a `kind`, and one from a source has what was `written`. Grounding gives it a value, under the name of
its kind, and a `log`. The graph is coarse, because a node for each hypothesis would cost networkx seconds.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx

from csnc.base.diagnostics import Diagnostic
from csnc.base.limits import Limits
from csnc.language.resolve import Written
from csnc.language.scope import Declared
from csnc.language.symbols import Symbols
from csnc.language.variables import Variables

if TYPE_CHECKING:
    Graph: TypeAlias = nx.DiGraph[Any]
else:
    Graph = nx.DiGraph

VARIABLES = ("family", "integer", "definition")  # The kinds whose values differ from state to state.


def new_graph(name: str, limits: Limits) -> Graph:
    """`declared` has every name, and `params` the values that replace the source's own."""
    graph: Graph = nx.DiGraph(name=name, limits=limits, symbols=Symbols(), variables=Variables(), terms=None)
    graph.graph.update(declared={}, params={}, sources=[])
    return graph


def add_written(graph: Graph, written: Iterable[Written]) -> Graph:
    for each in written:
        graph.add_node(each.key, kind=each.kind, written=each)
        for name, is_for_weight in each.uses.items():
            graph.add_edge(name, each.key, is_for_weight=is_for_weight)
    return graph


def of_kind(graph: Graph, kind: str) -> list[Any]:
    """The values of these nodes, in the order written."""
    return [data[kind] for _, data in graph.nodes(data=True) if data["kind"] == kind]


def in_order(graph: Graph) -> Iterator[Hashable]:
    """Each node after all that it uses, and otherwise as written, so that the first mistake is reported first."""
    # Tables join the graph last, but must not hold back what reads them, since families are numbered in this order.
    written = {key: -1 if data["kind"] == "table" else at for at, (key, data) in enumerate(graph.nodes(data=True))}
    order = list(nx.lexicographical_topological_sort(graph, key=written.__getitem__))
    for view in ("edges", "in_degree"):  # These cached views are cycles, which would keep a dropped problem's arrays.
        vars(graph).pop(view, None)
    return iter(order)


def unused(graph: Graph) -> Iterator[Diagnostic]:
    """A warning for each declaration that nothing uses."""
    declared: dict[str, Declared] = graph.graph["declared"]
    for name, declaration in declared.items():
        # A definition may be there only to be shown.
        if "written" in graph.nodes[name] and not graph.succ[name] and declaration.kind != "definition":
            note = "no statement mentions it, so it may be true or false" if declaration.kind == "family" else ""
            message = f"'{name}' is {declaration.noun} that nothing uses"
            yield Diagnostic(message, declaration.location, tuple(filter(None, [note])), "warning")


def blocks(graph: Graph) -> list[set[Any]]:
    """The families and statements, in sets that no statement ties together."""
    tying = graph.subgraph(key for key, data in graph.nodes(data=True) if data["kind"] in (*VARIABLES, "statement"))
    return list(nx.weakly_connected_components(tying))
