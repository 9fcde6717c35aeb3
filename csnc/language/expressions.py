"""Evaluates values and conditions for all the rows of a frame at once."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import chain

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import Mistake, listing, plural, suggestion
from csnc.base.numbers import Numbers
from csnc.language import functions, loops, matching, sets, syntax
from csnc.language.arithmetic import as_numbers, calculate, compare, to_add
from csnc.language.frames import Frame
from csnc.language.scope import Members, Scope
from csnc.language.syntax import Node
from csnc.language.values import STRING, WRITTEN, Column, Values, concatenate, leaves, nothing, shape, take

NOT_VALUES: dict[type, str] = {
    syntax.Option: "only csv() and matrix() take an option; to compare, write ==",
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
            case syntax.Number(exact=None) | syntax.String():
                return self._constant(node.value, frame)
            case syntax.Number(exact=Fraction() as exact):
                return Column.of(Numbers.of([exact]))[np.zeros(frame.size, np.int64)]
            case syntax.Tuple():
                return self._tuple(node, frame, new_symbols)
            case syntax.Sign():
                operand = self.number(node.parts[0], frame)
                return Column.of(
                    -operand.numbers if node.negative else operand.numbers, operand.origin.computed(WRITTEN)
                )
            case syntax.Arithmetic():
                self._check_not_hyphenated(node, frame)
                if node.operators == ["**"] and getattr(node.parts[1], "value", None) == 0.5:
                    frame = frame.hurried()
                result = self.number(node.parts[0], frame)
                for operator, part in zip(node.operators, node.parts[1:], strict=True):
                    result = calculate(operator, result, self.number(part, frame), node, frame)
                return result
            case syntax.Subscript():
                return self._look_up(node, frame)
            case syntax.Conditional():
                return self._choose(node, frame, new_symbols)
            case syntax.Call():
                return functions.call(self, node, frame)
        raise Mistake(node, NOT_VALUES.get(type(node), "this is a condition, but a value is needed"))

    def number(self, node: Node, frame: Frame) -> Column:
        return as_numbers(self.value(node, frame), node, frame)

    def amount(self, node: Node, frame: Frame, role: str) -> Numbers:
        """Weights or factors. No solver holds long fractions, so many of them are not worth working out."""
        return to_add(self.number(node, frame.hurried()), node, role)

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
        if is_quantity(node, self.scope, frame):
            raise _not_data(node)
        self.value(node, frame)
        raise Mistake(node, "this is a value, but a condition is needed", "compare it with something, as in n != 0")

    def _link(self, node: syntax.Comparison, link: int, frame: Frame) -> Bools:
        operator, sides = node.operators[link], node.parts[link : link + 2]
        if operator in ("in", "not in"):
            found = self._is_member(node, *sides, frame=frame)
            return found if operator == "in" else ~found

        def attempt(rows: Frame) -> tuple[Bools, Bools]:
            return compare(self.scope, operator, self.value(sides[0], rows), self.value(sides[1], rows), node, rows)

        holds, unsure = attempt(frame.hurried())
        if unsure.any():
            rows = np.flatnonzero(unsure)
            holds[rows], unsure = attempt(frame.select(rows).patient())
            if unsure.any():
                self.scope.doubt(node)
        return holds

    def _is_member(self, place: Node, member: Node, source: Node, *, frame: Frame) -> Bools:
        values, members = self.value(member, frame), self.members(source, frame)
        if not (frame.size and len(members)):
            return np.zeros(frame.size, bool)
        if shape(values) != shape(members.values):
            message = f"{frame.show(values, 0)} cannot be in a set of members like {frame.show(members.values, 0)}"
            raise frame.mistake(place, 0, message)
        if members.owners is not None:
            values = (Column.of_floats(np.arange(frame.size)), values)
            members = Members((Column.of_floats(members.owners), members.values))
        index, wanted = matching.lookup(self.scope, members, dict(enumerate(leaves(values))), place)
        return index.find(wanted) >= 0

    def _look_up(self, node: syntax.Subscript, frame: Frame) -> Column:
        """The last value of the set's one member that begins with these."""
        scope, name = self.scope, node.name.name
        if name not in scope.sets:
            if name in scope.names("family", "integer", "definition"):
                raise _not_data(node)
            known = scope.names("set", "family", "integer", "definition")
            raise scope.unknown(node.name, "set" if name in scope.declared else "name", known)
        members, given = scope.sets[name], [leaf for part in node.parts for leaf in leaves(self.value(part, frame))]
        if not frame.size:
            return nothing()
        if len(members) and len(given) >= len(members.columns):
            most = plural(len(members.columns) - 1, "index", "indices")
            message = f"a lookup gives a member's last value, so '{name}' takes at most {most}"
            raise Mistake(node, message, f"its members are like {frame.show(members.values, 0)}")
        rows = firsts = counts = np.zeros(frame.size, np.int64)
        if len(members):
            typed = {
                place: replace(column, origin=column.origin._replace(is_typed=True))
                for place, column in enumerate(given)
            }
            index, wanted = matching.lookup(scope, members, typed, node)
            rows, firsts, counts = index.matches(wanted)
        if (counts != 1).any():
            row = int((counts != 1).argmax())
            start, found = ", ".join(frame.show(column, row) for column in given), rows[firsts[row] :][: counts[row]]
            if not counts[row]:
                raise frame.mistake(node, row, f"no member of {name} begins with {start}")
            examples = listing((frame.show(members.values, int(each)) for each in found), 3)
            raise frame.mistake(
                node, row, f"{counts[row]:,} members of {name} begin with {start}, and a lookup needs one", examples
            )
        last = members.columns[-1][rows[firsts]]
        return replace(last, origin=last.origin._replace(merged=""))  # Rows that counted once all had this value.

    def _choose(self, node: syntax.Conditional, frame: Frame, new_symbols: bool) -> Values:
        """Each side is worked out only for the rows that take it."""
        holds = self.condition(node.parts[1], frame)
        sides = [(part, np.flatnonzero(rows)) for part, rows in ((node.parts[0], holds), (node.parts[2], ~holds))]
        values = [self.value(part, frame.select(rows), new_symbols=new_symbols) for part, rows in sides]
        if holds.all() or not holds.any():
            return values[not holds.all()]
        if shape(values[0]) != shape(values[1]):
            raise Mistake(node, f"{frame.show(values[0], 0)} does not have the shape of {frame.show(values[1], 0)}")
        return take(concatenate(values), np.argsort(np.concatenate([rows for _, rows in sides])))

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
        codes = np.array([self.scope.symbols.code(atom)]).repeat(frame.size)
        return Column(codes, STRING if isinstance(atom, str) else WRITTEN)

    def _name(self, node: syntax.Name, frame: Frame, new_symbols: bool) -> Values:
        name, scope = node.name, self.scope
        if name in frame:
            return frame[name]
        if name in scope.params:
            return take(scope.params[name], np.zeros(frame.size, np.int64))
        if name == "_":
            raise Mistake(node, "'_' ignores a position in a pattern, and has no value", "in an index, write *")
        if new_symbols:
            return self._constant(name, frame)
        if (owner := scope.symbols.admitted_by(name)) is not None:
            scope.log.symbols_from[owner] = None
            return self._constant(name, frame)
        if name in scope.names("family", "integer", "definition"):
            raise _not_data(node)
        if name in scope.declared:
            raise scope.unknown(node, "value", iter(()))
        raise scope.unknown(
            node,
            "name",
            chain(
                frame, scope.names("param"), scope.symbols.admitted(), scope.names("family", "integer", "definition")
            ),
            f'it is not a loop variable, a param or a member of a set above; for a new symbol, write "{name}"',
        )

    def _check_not_hyphenated(self, node: syntax.Arithmetic, frame: Frame) -> None:
        text = self.scope.source.text[node.start : node.end] if node.operators[0] == "-" else ""
        if re.fullmatch(r"\w+(-\w+)+", text):
            names = [part.name for part in node.parts if isinstance(part, syntax.Name)]
            numeric = [*frame, *self.scope.names("param")]
            if names and not any(name in numeric or suggestion(name, numeric) for name in names):
                raise Mistake(
                    node,
                    f"the hyphen makes {text} a subtraction",
                    f'for a symbol, write it in quotes: "{text}"',
                )


def is_quantity(node: Node, scope: Scope, frame: Frame) -> bool:
    """Whether it holds a hypothesis, an integer or a definition, other than as an index or in a loop."""
    match node:
        case syntax.Name():
            return node.name in scope.families and node.name not in frame
        case syntax.Subscript():
            return node.name.name in scope.families
        case syntax.InnerCount():
            return True
        case syntax.Comprehension():
            return is_quantity(node.head, scope, frame)
        case syntax.Conditional():
            return any(is_quantity(part, scope, frame) for part in node.parts[::2])
        case syntax.Call(name=syntax.Name(name=name)) if name == "size" or name in sets.FUNCTIONS:
            return False
        case syntax.Branch():
            return any(is_quantity(part, scope, frame) for part in node.parts)
    return False


def _not_data(node: Node) -> Mistake:
    return Mistake(
        node,
        "this must be known before solving, so it cannot test a hypothesis, an integer or a definition",
        "a set, an index, a bound, a weight and the condition of 'where' or 'if' take only data",
        "to make one thing depend on another, write a formula, as in: require a -> n >= 2",
    )
