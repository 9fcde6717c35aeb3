"""Finds which members of a family a subscript names, for each row of a loop."""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints, owners_of, runs
from csnc.base.diagnostics import Mistake, listing, plural, suggestion
from csnc.base.numerals import Numeral
from csnc.language import matching, sets, syntax
from csnc.language.expressions import Evaluator
from csnc.language.frames import Frame
from csnc.language.scope import Axis, Computed, Family, Scope
from csnc.language.syntax import Node
from csnc.language.values import STRING, Column, leaves, spell, take


class Referrer:
    """Grounds the references of one statement, and remembers which families they mention."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.scope = evaluator, evaluator.scope
        self.mentioned: dict[str, None] = {}

    def family(self, node: syntax.Name | syntax.Subscript, frame: Frame) -> Family:
        name = node if isinstance(node, syntax.Name) else node.name
        if name.name in self.scope.families:
            self.mentioned[name.name] = None
            return self.scope.families[name.name]
        if name.name in frame:
            hint = f"use it as an index, as in {next(self.scope.names('family'), 'h')}[{name.name}]"
            raise Mistake(name, f"'{name.name}' is a loop variable, but a hypothesis is needed here", hint)
        advice = "" if name.name in self.scope.declared else "declare it with 'hypothesis' before this line"
        raise self.scope.unknown(name, "hypothesis", self.scope.names("family", "integer", "definition"), advice)

    def is_slice(self, node: Node, frame: Frame) -> bool:
        if not isinstance(node, syntax.Subscript):
            return False
        return any(isinstance(part, syntax.Star) or self._is_set(node, part, frame) for part in node.parts)

    def members(self, node: syntax.Name | syntax.Subscript, frame: Frame) -> tuple[Ints, Ints | None]:
        """Their positions in the family; and for a slice, the row that each belongs to."""
        family, parts = self.family(node, frame), node.parts if isinstance(node, syntax.Subscript) else ()
        owners: Ints | None = None
        indices: list[tuple[Node, Column | None]] = []
        for part in parts:
            if isinstance(part, syntax.Star):
                indices.append((part, None))
            elif isinstance(node, syntax.Subscript) and self._is_set(node, part, frame):
                # Each row becomes one for each member of the set.
                members = sets.for_each_row(self.evaluator, part, frame)
                assert members.owners is not None
                indices = [(place, None if column is None else column[members.owners]) for place, column in indices]
                indices += [(part, column) for column in members.columns]
                frame, owners = (
                    frame.select(members.owners),
                    members.owners if owners is None else owners[members.owners],
                )
            else:
                indices += [(part, column) for column in self._index(part, frame)]
        positions, inner = self._positions(family, node, indices, frame)
        if owners is None or inner is None:
            return positions, inner if owners is None else owners
        return positions, owners[inner]

    def _is_set(self, node: syntax.Subscript, index: Node, frame: Frame) -> bool:
        """A set's name that is also a member of the family's index set there means that member."""
        if isinstance(index, syntax.Call):
            return index.name.name in sets.FUNCTIONS
        if not isinstance(index, syntax.Name):
            return isinstance(index, syntax.Range | syntax.Braces | syntax.Comprehension)
        if index.name not in self.scope.sets or index.name in frame:
            return False
        if (code := self.scope.symbols.known(index.name)) is None or node.name.name not in self.scope.families:
            return True
        columns = [column for axis in self.scope.families[node.name.name].axes for column in axis.members.columns]
        if len(columns) == len(node.parts):
            columns = [columns[node.parts.index(index)]]
        return not any(code in column.codes for column in columns)

    def _index(self, node: Node, frame: Frame) -> list[Column]:
        """A number written as an index may spell a cell, so that x[1.10] is not x[1.1]."""
        symbols = self.scope.symbols
        if symbols.numerals and isinstance(node, syntax.Number):
            code = symbols.known(self.scope.source.text[node.start : node.end])
            if code is not None and isinstance(symbols.at(spelled := Column(np.array([code]), STRING), 0), Numeral):
                return [spelled[np.zeros(frame.size, np.int64)]]
        columns = leaves(self.evaluator.value(node, frame))
        if symbols.numerals:
            return [replace(column, origin=column.origin._replace(is_typed=True)) for column in columns]
        return columns

    def _positions(
        self, family: Family, node: Node, indices: list[tuple[Node, Column | None]], frame: Frame
    ) -> tuple[Ints, Ints | None]:
        stars, none = [column is None for _, column in indices], np.zeros(0, np.int64)
        widths = _widths(family, stars)
        if not frame.size and (widths or not all(family.shape) or 0 < len(indices) <= _arity(family)):
            return none, None  # An empty set has no shape to check against.
        if not family.size and any(stars):
            return none, none
        if widths is None:
            raise _wrong_arity(family, node, len(indices))

        units, owners = np.zeros(frame.size, np.int64), None
        for axis, width in zip(family.axes, widths, strict=True):
            given = {i: (place, column) for i, (place, column) in enumerate(indices[:width]) if column is not None}
            indices = indices[width:]
            if len(given) == width:
                found = _locate(self.scope, family, axis, list(given.values()), frame)
                units *= len(axis)
                units += found if owners is None else found[owners]
                continue
            owners = np.arange(frame.size) if owners is None else owners
            rows, firsts, counts = _slice(self.scope, family, axis, given, frame)
            counts = counts[owners]
            self.scope.afford("items", counts.sum(dtype=np.float64), node)
            parents = owners_of(counts)
            units, owners = units[parents] * len(axis) + rows[runs(firsts[owners], counts)], owners[parents]
        self.scope.spend("items", len(units), node)
        return units, owners


def _arity(family: Family) -> int:
    return sum(axis.width for axis in family.axes)


def _widths(family: Family, stars: list[bool]) -> list[int] | None:
    """How many of the indices each axis takes. One `*` may stand for a whole tuple."""
    if len(stars) == _arity(family):
        return [axis.width for axis in family.axes]
    widths: list[int] = []
    for axis in family.axes:
        widths.append(1 if stars[sum(widths) : sum(widths) + 1] == [True] else axis.width)
    return widths if sum(widths) == len(stars) else None


def _wrong_arity(family: Family, node: Node, given: int) -> Mistake:
    if not family.axes:
        return Mistake(node, f"'{family.name}' takes no index")
    return Mistake(
        node,
        f"'{family.name}' takes {plural(_arity(family), 'index', 'indices')}, but has {given} here",
        f"it is declared as {family.name}[{', '.join(axis.name for axis in family.axes)}]",
        f"for all of them, write {family.name}[{', '.join('*' * _arity(family))}]" if given == 0 else "",
    )


def _locate(scope: Scope, family: Family, axis: Axis, given: list[tuple[Node, Column]], frame: Frame) -> Ints:
    place, columns = syntax.Node(given[0][0].start, given[-1][0].end), dict(enumerate(column for _, column in given))
    table, wanted = matching.lookup(scope, axis.members, columns, place, may_miss=False)
    found = table.find(wanted)
    if found.min() >= 0:
        return found
    matching.lookup(scope, axis.members, columns, place)  # It may know a likelier cause.
    row = int(found.argmin())
    index = ", ".join(frame.show(column, row) for _, column in given)
    first = (frame.symbols.decode(leaf) for leaf in leaves(take(axis.members.values, slice(20_000))))
    members = [", ".join(map(spell, label)) for label in zip(*first, strict=True)]
    if axis.width > 1:
        index, members = f"({index})", [f"({member})" for member in members]
    hint = suggestion(index, members) if given[0][1].is_symbol[row] and axis.width == 1 else ""
    if isinstance(family, Computed) and family.bits is None:
        rows = f"its loop has {plural(len(axis), 'row')}" + (f": {listing(members)}" if members else "")
        raise frame.mistake(place, row, f"'{family.name}' is not defined for {index}", hint or rows)
    raise frame.mistake(
        place,
        row,
        f"{index} is not in {axis.name}, so it cannot index '{family.name}'",
        hint or f"{axis.name} has {plural(len(axis), 'member')}" + (f": {listing(members)}" if members else ""),
    )


def _slice(
    scope: Scope, family: Family, axis: Axis, given: dict[int, tuple[Node, Column]], frame: Frame
) -> tuple[Ints, Ints, Ints]:
    """The members of the axis that fit each row's given indices, in the form of `Index.matches`."""
    if not given:
        return np.arange(len(axis)), np.zeros(frame.size, np.int64), np.full(frame.size, len(axis))
    columns, first = {position: column for position, (_, column) in given.items()}, next(iter(given.values()))[0]
    table, wanted = matching.lookup(scope, axis.members, columns, first)
    rows, firsts, counts = table.matches(wanted)
    if counts.all():
        return rows, firsts, counts
    # A node with no outgoing edge has an empty slice, but a constant that is nowhere in the set is a slip.
    for place, column in given.values():
        if not any(name.name in frame for name in syntax.names_in(place)) and not any(
            np.isin(*matching.keys(scope, column[:1], own, place)).any() for own in axis.members.columns
        ):
            raise Mistake(
                place,
                f"{frame.show(column, 0)} is nowhere in {axis.name}, so it cannot index '{family.name}'",
            )
    return rows, firsts, counts
