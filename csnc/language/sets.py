"""Evaluates set expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Ints, owners_of, runs, starts_of
from csnc.base.diagnostics import Mistake, suggestion
from csnc.base.index import Index
from csnc.language import syntax, tables
from csnc.language.arithmetic import INEXACT, is_whole
from csnc.language.frames import Frame
from csnc.language.scope import Members
from csnc.language.syntax import Node
from csnc.language.values import LARGEST_EXACT, Column, Values, concatenate, length, nothing, shape, take

if TYPE_CHECKING:
    from csnc.language.expressions import Evaluator


def evaluate(evaluator: Evaluator, node: Node, frame: Frame) -> Members:
    """A set that does not depend on the loop is evaluated once, and has no owners."""
    scope = evaluator.scope
    if isinstance(node, syntax.Name):
        if node.name in scope.sets:
            return scope.sets[node.name]
        if node.name in frame:
            raise Mistake(node, f"'{node.name}' is a loop variable, but a set is needed here")
        raise scope.unknown(node, "set", iter(scope.sets), "declare it with 'set' before this line")
    if not depends_on(node, frame):
        return Members(_build(evaluator, node, evaluator.outside).values)
    return _build(evaluator, node, frame)


def depends_on(node: Node, frame: Frame) -> bool:
    return bool(frame.bindings) and any(name.name in frame for name in syntax.names_in(node))


def distinct(members: Members) -> Members:
    """The members with repeats dropped, within each owner."""
    owners = members.owners
    rows = Index(members.codes if owners is None else [owners, *members.codes]).distinct
    return Members(take(members.values, rows), None if owners is None else owners[rows])


def listed(parts: Sequence[Values], places: Sequence[Node], frame: Frame) -> Members:
    """For each row of the frame, its value from each part in turn."""
    rows = np.arange(frame.size)
    return _gather([Members(part, rows) for part in parts], places, frame)


def _gather(parts: Sequence[Members], places: Sequence[Node], frame: Frame) -> Members:
    """The members of all the parts, in order within each owner."""
    filled = [(part, place) for part, place in zip(parts, places, strict=True) if len(part)]
    if not filled:
        return Members(nothing(), np.zeros(0, np.int64))
    first = filled[0][0].values
    wanted = shape(first)
    for part, place in filled:
        if shape(part.values) != wanted:
            raise Mistake(
                place,
                f"{frame.show(part.values, 0)} does not have the shape of {frame.show(first, 0)}",
                "the members of a set are all plain values, or all tuples of one length",
            )
    owners = np.concatenate([_owners(part) for part, _ in filled])
    order = np.argsort(owners, kind="stable")
    return Members(take(concatenate([part.values for part, _ in filled]), order), owners[order])


def _owners(members: Members) -> Ints:
    return np.zeros(len(members), np.int64) if members.owners is None else members.owners


def _build(evaluator: Evaluator, node: Node, frame: Frame) -> Members:
    scope = evaluator.scope
    match node:
        case syntax.Braces():
            scope.afford("set members", frame.size * len(node.parts), node)
            for part in node.parts:
                if isinstance(part, syntax.Name) and part.name in scope.sets and len(node.parts) == 1:
                    scope.warn(part, f"this is the symbol {part.name}, not the set", "for the set, drop the braces")
            parts = [evaluator.value(part, frame, new_symbols=True) for part in node.parts]
            return distinct(listed(parts, node.parts, frame))
        case syntax.Range():
            return _range(evaluator, node, frame)
        case syntax.Comprehension():
            inner, owners = evaluator.loop(node.loop, frame)
            members = Members(evaluator.value(node.head, inner), owners)
            return members if node.keeps_repeats else distinct(members)
        case syntax.Call() if node.name.name in FUNCTIONS:
            return FUNCTIONS[node.name.name](evaluator, node, frame)
        case syntax.Call() if hint := suggestion(node.name.name, FUNCTIONS):
            raise Mistake(node.name, f"unknown function '{node.name.name}'", hint)
    raise Mistake(node, "a set is needed here", "write a set's name, {a, b, c}, a range such as 1..9, or csv(...)")


def _range(evaluator: Evaluator, node: syntax.Range, frame: Frame) -> Members:
    first, last = (evaluator.number(part, frame).numbers for part in node.parts)
    for end, part in zip((first, last), node.parts, strict=True):
        frame.forbid(~is_whole(end), part, "the ends of a range must be whole numbers")
        frame.forbid(np.abs(end) > LARGEST_EXACT, part, INEXACT)
    sizes = np.maximum(last - first + 1, 0)
    evaluator.scope.afford("set members", sizes.sum(), node)
    counts = sizes.astype(np.int64)
    return Members(Column.of_numbers(runs(first.astype(np.int64), counts)), owners_of(counts))


def _for_each_row(evaluator: Evaluator, node: Node, frame: Frame) -> Members:
    """A set with owners, repeated for each row if it does not depend on the loop."""
    members = evaluator.members(node, frame)
    if members.owners is not None:
        return members
    evaluator.scope.afford("set members", frame.size * len(members), node)
    repeated = take(members.values, np.tile(np.arange(len(members)), frame.size))
    return Members(repeated, owners_of(np.full(frame.size, len(members))))


def _union(evaluator: Evaluator, node: syntax.Call, frame: Frame) -> Members:
    parts: list[Members] = []
    for part in node.parts:
        parts.append(_for_each_row(evaluator, part, frame))
        evaluator.scope.afford("set members", sum(map(len, parts)), node)
    return distinct(_gather(parts, node.parts, frame))


def _enumerate(evaluator: Evaluator, node: syntax.Call, frame: Frame) -> Members:
    if len(node.parts) != 1:
        raise Mistake(node, "enumerate() takes one set")
    members = _for_each_row(evaluator, node.parts[0], frame)
    owners = _owners(members)
    positions = np.arange(len(members)) + 1 - starts_of(np.bincount(owners))[owners]
    return Members((Column.of_numbers(positions), members.values), owners)


def _per_row(read: Callable[[Evaluator, syntax.Call, list[object]], Values]) -> SetFunction:
    """Lifts a function of plain arguments to one that is called for each row of the frame."""

    def call(evaluator: Evaluator, node: syntax.Call, frame: Frame) -> Members:
        columns = [frame.symbols.decode(evaluator.value(part, frame)) for part in node.parts]
        parts, total = [], 0
        for row in range(frame.size):
            values = read(evaluator, node, [column[row] for column in columns])
            total += length(values)
            evaluator.scope.afford("set members", total, node)
            parts.append(Members(values, np.full(length(values), row)))
        return parts[0] if len(parts) == 1 else _gather(parts, [node] * len(parts), frame)

    return call


def _grid(evaluator: Evaluator, node: syntax.Call, arguments: list[object]) -> Values:
    match arguments:
        case [str(text), int(width)] if width > 0:
            cells = [int(c) if c in "0123456789" else c for c in text if not c.isspace()]
        case _:
            raise Mistake(node, 'grid() takes a string in quotes and a width, as in grid("1.3.", 2)')
    if len(cells) % width:
        raise Mistake(node, f"the grid has {len(cells)} characters, which do not fill rows of {width}")
    rows, columns = np.divmod(np.arange(len(cells)), width)
    return Column.of_numbers(rows + 1), Column.of_numbers(columns + 1), evaluator.scope.symbols.column(cells)


def _csv(evaluator: Evaluator, node: syntax.Call, arguments: list[object]) -> Values:
    names = [argument for argument in arguments if isinstance(argument, str)]
    if len(arguments) < 2 or names != arguments:
        raise Mistake(node, 'csv() takes a file and its columns, in quotes, as in csv("roads.csv", "from", "to")')
    return tables.read_columns(evaluator.scope, node, names[0], names[1:])


def _matrix(evaluator: Evaluator, node: syntax.Call, arguments: list[object]) -> Values:
    match arguments:
        case [str(path)]:
            return tables.read_matrix(evaluator.scope, node, path)
    raise Mistake(node, 'matrix() takes one file, in quotes, as in matrix("distances.csv")')


SetFunction = Callable[["Evaluator", syntax.Call, Frame], Members]
FUNCTIONS: dict[str, SetFunction] = {
    "csv": _per_row(_csv),
    "matrix": _per_row(_matrix),
    "grid": _per_row(_grid),
    "union": _union,
    "enumerate": _enumerate,
}
