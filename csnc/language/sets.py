"""Evaluates set expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints, owners_of, runs, starts_of
from csnc.base.diagnostics import Mistake, suggestion
from csnc.base.index import Index
from csnc.base.ratios import LARGEST_EXACT
from csnc.language import syntax, tables
from csnc.language.context import Context
from csnc.language.frames import Frame
from csnc.language.matching import distinct
from csnc.language.scope import Members
from csnc.language.syntax import Node
from csnc.language.values import Column, Values, concatenate, nothing, shape, take
from csnc.tables.numbers import atom

SPLIT_HINT = 'for a cell that holds a list, write split(cell, ";")'


def evaluate(context: Context, node: Node, frame: Frame) -> Members:
    """A set that does not depend on the loop is evaluated once, and has no owners."""
    scope = context.scope
    if isinstance(node, syntax.Name):
        if node.name in scope.sets:
            return scope.sets[node.name]
        if node.name in frame:
            raise Mistake(node, f"'{node.name}' is a loop variable, but a set is needed here", SPLIT_HINT)
        raise scope.unknown(node, "set", scope.names("set"), "declare it with 'set' before this line")
    if not depends_on(node, frame):
        return replace(_build(context, node, context.outside), owners=None)
    return _build(context, node, frame)


def depends_on(node: Node, frame: Frame) -> bool:
    return bool(frame.bindings) and any(name.name in frame for name in syntax.names_in(node))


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


def _build(context: Context, node: Node, frame: Frame) -> Members:
    scope = context.scope
    match node:
        case syntax.Braces():
            scope.afford("set members", frame.size * len(node.parts), node)
            for part in node.parts:
                if isinstance(part, syntax.Name) and part.name in scope.sets and len(node.parts) == 1:
                    scope.warn(part, f"this is the symbol {part.name}, not the set", "for the set, drop the braces")
            parts = [context.value(part, frame, new_symbols=True) for part in node.parts]
            return distinct(scope, listed(parts, node.parts, frame), node)
        case syntax.Range():
            return _range(context, node, frame)
        case syntax.Comprehension():
            inner, owners = context.loop(node.loop, frame)
            members = Members(context.value(node.head, inner), owners)
            return members if node.keeps_repeats else distinct(scope, members, node)
        case syntax.Call() if node.name.name in FUNCTIONS:
            return FUNCTIONS[node.name.name](context, node, frame)
        case syntax.Call() if hint := suggestion(node.name.name, FUNCTIONS):
            raise Mistake(node.name, f"unknown function '{node.name.name}'", hint)
    raise Mistake(node, "a set is needed here", "write a set's name, {a, b, c}, a range such as 1..9, or csv(...)")


def _range(context: Context, node: syntax.Range, frame: Frame) -> Members:
    ends = [context.number(part, frame.patient()).numbers for part in node.parts]
    for end, part in zip(ends, node.parts, strict=True):
        frame.forbid(~end.whole, part, "the ends of a range must be whole numbers")
        frame.forbid(
            np.abs(end.floats) >= LARGEST_EXACT, part, "overflow: a range must stay below the limit of 2 ** 53"
        )
        if end.is_rounded:
            context.scope.doubt(part)
    first, last = (end.floats for end in ends)
    sizes = np.maximum(last - first + 1, 0)
    context.scope.afford("set members", sizes.sum(), node)
    counts = sizes.astype(np.int64)
    return Members(Column.of_floats(runs(first.astype(np.int64), counts)), owners_of(counts))


def for_each_row(context: Context, node: Node, frame: Frame) -> Members:
    """A set with owners, repeated for each row if it does not depend on the loop."""
    members = context.members(node, frame)
    if members.owners is not None:
        return members
    context.scope.afford("set members", frame.size * len(members), node)
    repeated = take(members.values, np.tile(np.arange(len(members)), frame.size))
    return Members(repeated, owners_of(np.full(frame.size, len(members))))


def _union(context: Context, node: syntax.Call, frame: Frame) -> Members:
    parts: list[Members] = []
    for part in node.parts:
        parts.append(for_each_row(context, part, frame))
        context.scope.afford("set members", sum(map(len, parts)), node)
    return distinct(context.scope, _gather(parts, node.parts, frame), node)


def _enumerate(context: Context, node: syntax.Call, frame: Frame) -> Members:
    if len(node.parts) != 1:
        raise Mistake(node, "enumerate() takes one set")
    members = for_each_row(context, node.parts[0], frame)
    owners = _owners(members)
    positions = np.arange(len(members)) + 1 - starts_of(np.bincount(owners))[owners]
    return Members((Column.of_floats(positions), members.values), owners)


def _per_row(read: Callable[[Context, syntax.Call, list[object]], Members]) -> SetFunction:
    """Lifts a function of plain arguments to one that is called for each row of the frame."""

    def call(context: Context, node: syntax.Call, frame: Frame) -> Members:
        given = (part.parts[0] if isinstance(part, syntax.Option) else part for part in node.parts)
        columns = [frame.symbols.decode(context.value(part, frame)) for part in given]
        parts, total = [], 0
        for row in range(frame.size):
            members = read(context, node, [column[row] for column in columns])
            total += len(members)
            context.scope.afford("set members", total, node)
            parts.append(replace(members, owners=np.full(len(members), row)))
        return parts[0] if len(parts) == 1 else _gather(parts, [node] * len(parts), frame)

    return call


def _grid(context: Context, node: syntax.Call, arguments: list[object]) -> Members:
    match arguments:
        case [str(text), int(width)] if width > 0 and not isinstance(node.parts[-1], syntax.Option):
            cells = [int(c) if c in "0123456789" else c for c in text if not c.isspace()]
        case _:
            raise Mistake(node, 'grid() takes a string in quotes and a width, as in grid("1.3.", 2)')
    if len(cells) % width:
        raise Mistake(node, f"the grid has {len(cells)} characters, which do not fill rows of {width}")
    rows, columns = np.divmod(np.arange(len(cells)), width)
    return Members((Column.of_floats(rows + 1), Column.of_floats(columns + 1), context.scope.symbols.column(cells)))


def _split(context: Context, node: syntax.Call, frame: Frame) -> Members:
    """Each distinct text is split once. A cell with one piece may have been read as a number, and stays one."""
    texts, marks = [context.value(part, frame) for part in node.parts] if len(node.parts) == 2 else ((), ())
    if not (isinstance(texts, Column) and isinstance(marks, Column) and marks.is_symbol.all()):
        raise Mistake(node, 'split() takes a text and the mark between its pieces, as in split(days, ";")')
    index = Index([texts.codes, marks.codes])
    lists = []
    for text, mark in zip(*(frame.symbols.decode(column[index.distinct]) for column in (texts, marks)), strict=True):
        if mark == "":
            raise Mistake(node.parts[1], "the mark between the pieces cannot be empty")
        lists.append(list(filter(None, map(str.strip, str(text).split(str(mark))))))
    pieces = frame.symbols.cells([atom(piece, ".") for pieces in lists for piece in pieces])
    starts, places = starts_of(np.fromiter(map(len, lists), np.int64)), np.searchsorted(index.distinct, index.first)
    counts = np.diff(starts)[places]
    context.scope.afford("set members", counts.sum(), node)
    return distinct(context.scope, Members(pieces[runs(starts[places], counts)], owners_of(counts)), node)


def _sheet(node: syntax.Call, arguments: list[object]) -> tuple[list[object], str | None]:
    """The other arguments, and the sheet that was named."""
    if not (node.parts and isinstance(option := node.parts[-1], syntax.Option)):
        return arguments, None
    if option.name.name != "sheet":
        raise Mistake(option, f"{node.name.name}() has no option '{option.name.name}'", 'it takes sheet = "Staff"')
    return arguments[:-1], str(arguments[-1])


def _csv(context: Context, node: syntax.Call, arguments: list[object]) -> Members:
    arguments, sheet = _sheet(node, arguments)
    names = [argument for argument in arguments if isinstance(argument, str)]
    if len(arguments) < 2 or names != arguments:
        raise Mistake(node, 'csv() takes a file and its columns, in quotes, as in csv("roads.csv", "from", "to")')
    return tables.read_columns(context.scope, node, names[0], names[1:], sheet)


def _matrix(context: Context, node: syntax.Call, arguments: list[object]) -> Members:
    match _sheet(node, arguments):
        case [str(path)], sheet:
            return Members(tables.read_matrix(context.scope, node, path, sheet))
    raise Mistake(node, 'matrix() takes one file, in quotes, as in matrix("distances.csv")')


SetFunction = Callable[[Context, syntax.Call, Frame], Members]
FUNCTIONS: dict[str, SetFunction] = {
    "csv": _per_row(_csv),
    "matrix": _per_row(_matrix),
    "grid": _per_row(_grid),
    "split": _split,
    "union": _union,
    "enumerate": _enumerate,
}
