"""Evaluates values and conditions for all the rows of a frame at once."""

import re
from itertools import chain

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints
from csnc.base.diagnostics import Mistake, suggestion
from csnc.base.index import Index
from csnc.language import functions, loops, sets, syntax
from csnc.language.arithmetic import calculate, compare
from csnc.language.frames import Frame
from csnc.language.scope import Members, Scope
from csnc.language.syntax import Node
from csnc.language.values import Column, Values, codes_of, leaves, shape, take

NOT_VALUES: dict[type, str] = {
    syntax.Subscript: "only hypotheses take indices, and a hypothesis has no value here",
    syntax.Star: "'*' stands only for a whole index of a hypothesis",
    **dict.fromkeys((syntax.Braces, syntax.Range, syntax.Comprehension), "this is a set, but a value is needed"),
}


class Evaluator:
    """Values, sets and loops contain one another, so this is the one handle on all three."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.outside = Frame(scope.symbols)

    def members(self, node: Node, frame: Frame) -> Members:
        return sets.evaluate(self, node, frame)

    def loop(self, loop: syntax.Loop, frame: Frame) -> tuple[Frame, Ints]:
        """The rows of a loop inside `frame`, and the row of `frame` that each belongs to."""
        return loops.expand(self, loop, frame)

    def value(self, node: Node, frame: Frame, *, new_symbols: bool = False) -> Values:
        """`new_symbols` is for set literals, where a bare name need not be known yet."""
        match node:
            case syntax.Name():
                return self._name(node, frame, new_symbols)
            case syntax.Number(value=atom) | syntax.String(value=atom):
                return self._constant(atom, frame)
            case syntax.Tuple():
                return self._tuple(node, frame, new_symbols)
            case syntax.Sign():
                operand = self.number(node.parts[0], frame)
                return Column.of_numbers(-operand.numbers, operand.merged) if node.negative else operand
            case syntax.Arithmetic():
                self._check_not_hyphenated(node, frame)
                result = self.number(node.parts[0], frame)
                for operator, part in zip(node.operators, node.parts[1:], strict=True):
                    result = calculate(operator, result, self.number(part, frame), node, frame)
                return result
            case syntax.Call():
                return functions.call(self, node, frame)
        raise Mistake(node, NOT_VALUES.get(type(node), "this is a condition, but a value is needed"))

    def number(self, node: Node, frame: Frame) -> Column:
        return functions.as_numbers(self.value(node, frame), node, frame)

    def amount(self, node: Node, frame: Frame, role: str) -> Floats:
        """Numbers that will be added up, so that a table row lost on the way would change the answer."""
        return functions.to_add(self.number(node, frame), node, role)

    def condition(self, node: Node, frame: Frame) -> Bools:
        match node:
            case syntax.Not():
                return ~self.condition(node.parts[0], frame)
            case syntax.Logic(operator="and" | "or"):
                # Each part sees only the rows that the parts before it left open.
                decisive = node.operator == "or"
                rows = np.arange(frame.size)
                for part in node.parts:
                    rows = rows[self.condition(part, frame.select(rows)) != decisive]
                holds = np.full(frame.size, decisive)
                holds[rows] = not decisive
                return holds
            case syntax.Comparison():
                holds = self._link(node, 0, frame)
                for link in range(1, len(node.operators)):
                    holds[holds.copy()] = self._link(node, link, frame.select(np.flatnonzero(holds)))
                return holds
            case syntax.Logic():
                raise Mistake(node, f"'{node.operator}' joins hypotheses; a condition takes and, or and not")
        if isinstance(node, syntax.Subscript) or (isinstance(node, syntax.Name) and node.name in self.scope.families):
            raise Mistake(
                node,
                "a condition picks rows before solving, so it cannot test a hypothesis",
                "to make one hypothesis depend on another, write: require a -> b",
            )
        self.value(node, frame)
        raise Mistake(node, "this is a value, but a condition is needed", "compare it with something, as in n != 0")

    def _link(self, node: syntax.Comparison, link: int, frame: Frame) -> Bools:
        operator, left, right = (
            node.operators[link],
            self.value(node.parts[link], frame),
            node.parts[link + 1],
        )
        if operator not in ("in", "not in"):
            return compare(operator, left, self.value(right, frame), node, frame)
        members = self.members(right, frame)
        if not (frame.size and len(members)):
            return np.full(frame.size, operator == "not in")
        if shape(left) != shape(members.values):
            message = f"{frame.show(left, 0)} cannot be in a set of members like {frame.show(members.values, 0)}"
            raise frame.mistake(node, 0, message)
        if members.owners is None:
            found = members.index(tuple(range(len(members.codes)))).find(codes_of(left))
        else:
            found = Index([members.owners, *members.codes]).find([np.arange(frame.size), *codes_of(left)])
        return found >= 0 if operator == "in" else found < 0

    def _tuple(self, node: syntax.Tuple, frame: Frame, new_symbols: bool) -> Values:
        parts: list[Values] = []
        width = 0
        for position, part in enumerate(node.parts):
            self.scope.limits.check("items", frame.size * (width + len(node.parts) - position), node)
            parts.append(self.value(part, frame, new_symbols=new_symbols))
            width += len(leaves(parts[-1]))
            self.scope.limits.check("values in a tuple", width, node)
        return tuple(parts)

    def _constant(self, atom: float | str, frame: Frame) -> Column:
        return Column(np.array([self.scope.symbols.code(atom)]).repeat(frame.size))

    def _name(self, node: syntax.Name, frame: Frame, new_symbols: bool) -> Values:
        name, scope = node.name, self.scope
        if name in frame:
            return frame[name]
        if name in scope.params:
            return take(scope.params[name], np.zeros(frame.size, np.int64))
        if name == "_":
            raise Mistake(node, "'_' ignores a position in a pattern, and has no value", "in an index, write *")
        if new_symbols or scope.symbols.is_admitted(name):
            return self._constant(name, frame)
        if name in scope.declared:
            raise scope.unknown(node, "value", iter(()))
        raise scope.unknown(
            node,
            "name",
            chain(frame, scope.params, scope.symbols.admitted()),
            f'it is not a loop variable, a param or a member of a set above; for a new symbol, write "{name}"',
        )

    def _check_not_hyphenated(self, node: syntax.Arithmetic, frame: Frame) -> None:
        text = self.scope.source.text[node.start : node.end] if node.operators[0] == "-" else ""
        if re.fullmatch(r"\w+(-\w+)+", text):
            names = [part.name for part in node.parts if isinstance(part, syntax.Name)]
            numeric = [*frame, *self.scope.params]
            if names and not any(name in numeric or suggestion(name, numeric) for name in names):
                raise Mistake(
                    node,
                    f"the hyphen makes {text} a subtraction",
                    f'for a symbol, write it in quotes: "{text}"',
                )
