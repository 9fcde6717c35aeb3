"""Finds what each statement declares, and which earlier declarations it uses."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from csnc.base.diagnostics import Location, Mistake, Source, located
from csnc.language import syntax
from csnc.language.scope import Declared


class Written(NamedTuple):
    """A declaration, keyed by its name, or a statement, keyed by its position from 0.

    `uses` says of each name that it reads whether that is only for its weight.
    """

    key: Hashable
    kind: str
    source: Source
    node: syntax.Node
    uses: Mapping[str, bool]
    declared: Declared | None


def resolve(
    trees: Mapping[Source, Sequence[syntax.Node]], earlier: Mapping[str, Declared], statements: int
) -> list[Written]:
    """`earlier` and `statements` are the names and the count of statements of a problem that this adds to."""
    declared, written, positions = dict(earlier), list[Written](), count(statements)
    for source, nodes in trees.items():
        with located(source):
            for node in _with_each_hypothesis(nodes):
                kind, name, parts, weight = _parts_of(node)
                uses = {used: True for used in _names([weight]) if used in declared}
                uses |= {used: False for used in _names(parts) if used in declared}
                if name is not None:
                    _check_new(name, declared)
                    declared[name.name] = Declared(kind, Location(source, name.start, name.end))
                key = name.name if name else next(positions) if kind == "statement" else (kind, len(written))
                written.append(Written(key, kind, source, node, uses, declared[name.name] if name else None))
    return written


def _with_each_hypothesis(nodes: Iterable[syntax.Node]) -> Iterator[syntax.Node]:
    for node in nodes:
        if isinstance(node, syntax.Hypotheses):
            yield from node.declared
        else:
            yield node


def _parts_of(node: syntax.Node) -> tuple[str, syntax.Name | None, Sequence[syntax.Node | None], syntax.Node | None]:
    """Its kind, the name that it declares, its expressions, and its weight."""
    match node:
        case syntax.Constraint():
            return "statement", None, [*node.subject, *(node.partners or ()), node.bound, node.loop], node.weight
        case syntax.Data():
            return node.keyword, node.name, [node.value], None
        case syntax.Hypothesis():
            return "integer" if node.ends else "family", node.name, [*node.indices, node.ends], None
        case syntax.Define():
            return "definition", node.name, [*node.indices, node.value, node.loop], None
        case syntax.Treatment():
            return "treatment", None, [*node.subject, *node.values, node.during, node.loop], None
        case syntax.Place():
            return "place", None, [node.subject, node.position, node.loop], None
    assert isinstance(node, syntax.Method)
    return "method", None, node.options, None


def _names(nodes: Iterable[syntax.Node | None]) -> Iterator[str]:
    waiting = list(nodes)[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, syntax.Name):
            yield node.name
        elif isinstance(node, syntax.Branch):
            if isinstance(node, syntax.Subscript):
                yield node.name.name
            waiting += node.parts[::-1]


def _check_new(name: syntax.Name, declared: Mapping[str, Declared]) -> None:
    if first := declared.get(name.name):
        raise Mistake(name, f"'{name.name}' is already declared", f"it is {first.noun}, from {first.location}")
    if name.name == "_":
        raise Mistake(name, "'_' cannot be declared, because in a pattern it means any value")
