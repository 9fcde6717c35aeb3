"""Finds which members of a set can go with each row of a frame, by hashing on equalities.

Variables that a pattern repeats are matched exactly. Conditions only narrow the candidates, and are
still tested afterwards, so one that cannot be used here costs time and never changes the rows.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Ints, owners_of, runs, starts_of
from csnc.base.diagnostics import Mistake, Span
from csnc.base.index import Index
from csnc.base.ratios import largest
from csnc.language import matching, syntax
from csnc.language.context import Context
from csnc.language.frames import Frame
from csnc.language.scope import Members
from csnc.language.sets import depends_on
from csnc.language.syntax import Node
from csnc.language.values import Column, Values, leaves, shape

Keys = list[tuple[Ints, Ints]]
"""Pairs of columns that must be equal: one over the frame's rows, one over the set's members."""


class Slot(NamedTuple):
    """A pattern's variable or constant, its values, and the first of the set's flattened columns that it covers."""

    name: Node
    values: Values
    column: int


class Candidates(NamedTuple):
    """Row k of the frame goes with `counts[k]` members, from `rows[firsts[k]]`. No `rows` means 0, 1, 2, ..."""

    rows: Ints | None
    firsts: Ints
    counts: Ints


def is_equality(node: Node) -> bool:
    return isinstance(node, syntax.Comparison) and node.operators[0] in ("==", "in")


def candidates(
    context: Context, frame: Frame, members: Members, slots: Sequence[Slot], conditions: Sequence[Node]
) -> Candidates:
    nowhere = np.zeros(frame.size, np.int64)
    if not (frame.size and len(members)):
        return Candidates(None, nowhere, nowhere)
    variables: dict[str, Values] = {}
    scope, keys, given = context.scope, Keys(), dict[int, Column]()
    new = Frame(frame.symbols, len(members))
    for name, values, first in slots:
        is_given = not isinstance(name, syntax.Name) or name.name in frame
        if isinstance(name, syntax.Name) and not is_given:
            earlier = variables.setdefault(name.name, values)
        else:
            earlier = context.value(name, frame)
        if shape(earlier) != shape(values):
            raise Mistake(
                name,
                f"'{scope.locate(name).text}' is like {frame.show(earlier, 0)}, "
                f"and cannot match {frame.show(values, 0)}",
            )
        if is_given:
            given.update(enumerate(leaves(earlier), first))
        elif earlier is not values:
            same, unsure = matching.equal(scope, earlier, values, name, new)
            keys.append((nowhere, (~same).astype(np.int64)))
            if unsure.any():
                scope.doubt(name)
    if members.owners is not None:
        keys.append((np.arange(frame.size), members.owners))

    sides = _Sides(context, frame, new.bind(variables, np.arange(len(members))))
    tests = [node for node in conditions if isinstance(node, syntax.Comparison)]
    for test in tests:
        if test.operators[0] == "==":
            with suppress(Mistake):
                keys += list(sides.equate(*test.parts))
    if given:
        place = Span(slots[0].name.start, slots[-1].name.end)
        index, wanted = matching.lookup(scope, members, given, place)
        if not keys:
            return Candidates(*index.matches(wanted))
        keys += zip(wanted, index.columns, strict=True)
    if keys:
        return Candidates(*Index([b for _, b in keys]).matches([a for a, _ in keys]))
    for test in tests:
        with suppress(Mistake):
            if test.operators[0] == "in" and (related := sides.relate(*test.parts)):
                return related
    return Candidates(None, nowhere, np.full(frame.size, len(members)))


class _Sides:
    """The rows so far and the new set's members, each as a frame that expressions can be evaluated in."""

    def __init__(self, context: Context, old: Frame, new: Frame) -> None:
        self.context, self.old, self.new = context, old, new

    def side(self, node: Node) -> Frame | None:
        """The frame that has all the expression's variables, if one does."""
        if not depends_on(node, self.new):
            return self.old
        return None if depends_on(node, self.old) else self.new

    def equate(self, left: Node, right: Node) -> Iterator[tuple[Ints, Ints]]:
        if isinstance(left, syntax.Tuple) and isinstance(right, syntax.Tuple):
            for a, b in zip(left.parts, right.parts, strict=False):
                yield from self.equate(a, b) if len(left.parts) == len(right.parts) else ()
            return
        if self.side(left) is self.new:
            left, right = right, left
        if self.side(left) is self.old and self.side(right) is self.new:
            old, new = self.context.value(left, self.old), self.context.value(right, self.new)
            if shape(old) == shape(new):
                for one, other in zip(leaves(old), leaves(new), strict=True):
                    if _can_be_hashed(one, other) and _can_be_hashed(other, one):
                        yield matching.keys(self.context.scope, one, other, left)
        else:
            yield from self._rearrange([*_terms(left, 1), *_terms(right, -1)])

    def _rearrange(self, terms: list[tuple[int, Node]]) -> Iterator[tuple[Ints, Ints]]:
        """Reads `r + c == d` as `c == d - r`, which is the same test only for whole numbers."""
        old, new = np.zeros(self.old.size), np.zeros(self.new.size)
        for sign, term in terms:
            side = self.side(term)
            if side is None:
                return
            numbers = self.context.number(term, side).numbers
            if numbers.is_rounded or not numbers.whole.all() or largest(numbers.floats) > 2**52 / len(terms):
                return
            if side is self.old:
                old -= sign * numbers.floats
            else:
                new += sign * numbers.floats
        yield Column.of_floats(old).codes, Column.of_floats(new).codes

    def relate(self, member: Node, relation: Node) -> Candidates | None:
        """Reads `(a, b) in Edge` as two joins: from the rows to Edge, and from Edge to the members."""
        if not isinstance(member, syntax.Tuple) or depends_on(relation, self.old) or depends_on(relation, self.new):
            return None
        sides = [self.side(part) for part in member.parts]
        table = self.context.members(relation, self.context.outside)
        if set(sides) != {self.old, self.new} or shape(table.values) != f"({', '.join('_' * len(sides))})":
            return None
        given: dict[Frame, dict[int, Column]] = {self.old: {}, self.new: {}}
        for position, (part, side) in enumerate(zip(member.parts, sides, strict=True)):
            values = None if side is None else self.context.value(part, side)
            if side is None or not (isinstance(values, Column) and values.is_plain):
                return None
            given[side][position] = values
        scope = self.context.scope
        parents, links = self._pairs(*matching.lookup(scope, table, given[self.old], member), member)
        index, own = matching.lookup(scope, table, given[self.new], member)
        through, rows = self._pairs(Index(own), [column[links] for column in index.columns], member)
        counts = np.bincount(parents[through], minlength=self.old.size)
        return Candidates(rows[np.lexsort([rows, parents[through]])], starts_of(counts)[:-1], counts)

    def _pairs(self, index: Index, keys: list[Ints], place: Node) -> tuple[Ints, Ints]:
        rows, firsts, counts = index.matches(keys)
        self.context.scope.afford("ground instances", counts.sum(), place)
        return owners_of(counts), rows[runs(firsts, counts)]


def _can_be_hashed(column: Column, other: Column) -> bool:
    """Whether equal values are sure to have equal keys. A very long numeral's key is not its nearest float."""
    return not column.numbers.is_rounded and (column.fractions is None or not other.is_symbol.any())


def _terms(node: Node, sign: int) -> Iterator[tuple[int, Node]]:
    if isinstance(node, syntax.Arithmetic) and node.operators[0] in "+-":
        for operator, part in zip(["+", *node.operators], node.parts, strict=True):
            yield from _terms(part, sign if operator == "+" else -sign)
    else:
        yield sign, node
