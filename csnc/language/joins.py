"""Finds which members of a set can go with each row of a frame, by hashing on equalities.

Variables that a pattern repeats are matched exactly. Conditions only narrow the candidates, and are
still tested afterwards, so one that cannot be used here costs time and never changes the rows.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from csnc.base.arrays import Ints, owners_of, runs, starts_of
from csnc.base.diagnostics import Mistake
from csnc.base.index import Index
from csnc.language import syntax
from csnc.language.arithmetic import is_whole, largest
from csnc.language.frames import Frame
from csnc.language.scope import Members
from csnc.language.sets import depends_on
from csnc.language.syntax import Node
from csnc.language.values import Column, Values, codes_of, shape

if TYPE_CHECKING:
    from csnc.language.expressions import Evaluator

Keys = list[tuple[Ints, Ints]]
"""Pairs of columns that must be equal: one over the frame's rows, one over the set's members."""


class Slot(NamedTuple):
    """A variable of a pattern, its values, and the first of the set's flattened columns that it covers."""

    name: syntax.Name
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
    evaluator: Evaluator, frame: Frame, members: Members, slots: Sequence[Slot], conditions: Sequence[Node]
) -> Candidates:
    nowhere = np.zeros(frame.size, np.int64)
    if not (frame.size and len(members)):
        return Candidates(None, nowhere, nowhere)
    variables: dict[str, Values] = {}
    keys: Keys = []
    columns: list[int] = []
    for name, values, column in slots:
        earlier = frame[name.name] if name.name in frame else variables.setdefault(name.name, values)
        if shape(earlier) != shape(values):
            raise Mistake(
                name,
                f"'{name.name}' is like {frame.show(earlier, 0)}, and cannot match {frame.show(values, 0)}",
            )
        pairs = list(zip(codes_of(earlier), codes_of(values), strict=True))
        if name.name in frame:
            keys += pairs
            columns += range(column, column + len(pairs))
        elif earlier is not values:
            keys += [(nowhere, (a != b).astype(np.int64)) for a, b in pairs]
    if members.owners is not None:
        keys.append((np.arange(frame.size), members.owners))

    sides = _Sides(evaluator, frame, Frame(frame.symbols, len(members)).bind(variables, np.arange(len(members))))
    tests = [node for node in conditions if isinstance(node, syntax.Comparison)]
    for test in tests:
        if test.operators[0] == "==":
            with suppress(Mistake):
                keys += list(sides.equate(*test.parts))
    if keys:
        index = members.index(tuple(columns)) if len(keys) == len(columns) else Index([b for _, b in keys])
        return Candidates(*index.matches([a for a, _ in keys]))
    for test in tests:
        with suppress(Mistake):
            if test.operators[0] == "in" and (related := sides.relate(*test.parts)):
                return related
    return Candidates(None, nowhere, np.full(frame.size, len(members)))


class _Sides:
    """The rows so far and the new set's members, each as a frame that expressions can be evaluated in."""

    def __init__(self, evaluator: Evaluator, old: Frame, new: Frame) -> None:
        self.evaluator, self.old, self.new = evaluator, old, new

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
            old, new = self.evaluator.value(left, self.old), self.evaluator.value(right, self.new)
            if shape(old) == shape(new):
                yield from zip(codes_of(old), codes_of(new), strict=True)
        else:
            yield from self._rearrange([*_terms(left, 1), *_terms(right, -1)])

    def _rearrange(self, terms: list[tuple[int, Node]]) -> Iterator[tuple[Ints, Ints]]:
        """Reads `r + c == d` as `c == d - r`, which is the same test only for whole numbers."""
        old, new = np.zeros(self.old.size), np.zeros(self.new.size)
        for sign, term in terms:
            side = self.side(term)
            if side is None:
                return
            numbers = self.evaluator.number(term, side).numbers
            if not is_whole(numbers).all() or largest(numbers) > 2**52 / len(terms):
                return
            if side is self.old:
                old -= sign * numbers
            else:
                new += sign * numbers
        yield Column.of_numbers(old).codes, Column.of_numbers(new).codes

    def relate(self, member: Node, relation: Node) -> Candidates | None:
        """Reads `(a, b) in Edge` as two joins: from the rows to Edge, and from Edge to the members."""
        if not isinstance(member, syntax.Tuple) or depends_on(relation, self.old) or depends_on(relation, self.new):
            return None
        sides = [self.side(part) for part in member.parts]
        table = self.evaluator.members(relation, self.evaluator.outside)
        if set(sides) != {self.old, self.new} or shape(table.values) != f"({', '.join('_' * len(sides))})":
            return None
        keys: dict[Frame, dict[int, Ints]] = {self.old: {}, self.new: {}}
        for column, (part, side) in enumerate(zip(member.parts, sides, strict=True)):
            if side is None or not isinstance(values := self.evaluator.value(part, side), Column):
                return None
            keys[side][column] = values.codes
        parents, links = self._pairs(table.index(tuple(keys[self.old])), list(keys[self.old].values()), member)
        linked = [table.codes[column][links] for column in keys[self.new]]
        through, rows = self._pairs(Index(list(keys[self.new].values())), linked, member)
        counts = np.bincount(parents[through], minlength=self.old.size)
        return Candidates(rows[np.lexsort([rows, parents[through]])], starts_of(counts)[:-1], counts)

    def _pairs(self, index: Index, keys: list[Ints], place: Node) -> tuple[Ints, Ints]:
        rows, firsts, counts = index.matches(keys)
        self.evaluator.scope.afford("ground instances", counts.sum(), place)
        return owners_of(counts), rows[runs(firsts, counts)]


def _terms(node: Node, sign: int) -> Iterator[tuple[int, Node]]:
    if isinstance(node, syntax.Arithmetic) and node.operators[0] in "+-":
        for operator, part in zip(["+", *node.operators], node.parts, strict=True):
            yield from _terms(part, sign if operator == "+" else -sign)
    else:
        yield sign, node
