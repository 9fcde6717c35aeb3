"""Grounds references to hypotheses: lists of items, and formulas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from csnc.base.arrays import Bools, Ints, owners_of, runs
from csnc.base.diagnostics import Mistake, ProblemError, listing, located, plural, suggestion
from csnc.base.numbers import Numbers
from csnc.base.numerals import Numeral
from csnc.language import matching, syntax
from csnc.language.arithmetic import calculate, to_add
from csnc.language.expressions import Evaluator
from csnc.language.frames import Frame
from csnc.language.literals import Gate, Items, Operator
from csnc.language.parser import parse
from csnc.language.scope import Axis, Family, Scope
from csnc.language.syntax import Node
from csnc.language.values import STRING, Column, leaves, spell, take

ITEM_FORMS = "an item is h, not h, a slice such as h[r, *], or {h[i] for i in S}"


@dataclass(eq=False)
class Entry:
    """The literals of one entry in a list. No `owners` means one for each row.

    `bare` marks those that were written with no factor, if some have `factors` and some do not.
    """

    literals: Ints
    owners: Ints | None = None
    factors: Numbers | None = None
    bare: Bools | None = None

    @property
    def rows(self) -> Ints:
        return np.arange(len(self.literals)) if self.owners is None else self.owners


class ItemGrounder:
    """Grounds the items of one statement, and remembers which families they mention."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.scope = evaluator, evaluator.scope
        self.mentioned: dict[str, None] = {}

    def items(self, nodes: Sequence[Node], frame: Frame) -> Items:
        return self.counted(nodes, frame, factors=False)[0]

    def counted(
        self, nodes: Sequence[Node], frame: Frame, *, factors: bool = True
    ) -> tuple[Items, Numbers | None, Bools | None]:
        """The items; and if any has a factor, all their factors, and which were written with none."""
        entries = [self._entry(node, frame, factors) for node in nodes]
        if all(entry.owners is None and entry.factors is None for entry in entries) and entries:
            return Items.of_columns(*(entry.literals for entry in entries)), None, None
        merged = _merge(entries)
        return Items.of_owners(merged.rows, merged.literals, frame.size), merged.factors, merged.bare

    def formula(self, node: Node, frame: Frame) -> Gate:
        match node:
            case syntax.Not():
                return self.formula(node.parts[0], frame).negated()
            case syntax.Call(name=syntax.Name(name="any" | "all" as name)):
                return Gate("or" if name == "any" else "and", self.items(node.parts, frame))
            case syntax.Logic():
                inputs = [self.formula(part, frame) for part in node.parts]
                if node.operator == "->":
                    return _combine("or", [inputs[0].negated(), inputs[1]])
                if node.operator in ("xor", "<->"):
                    parity = _combine("xor", inputs)
                    return parity if node.operator == "xor" else parity.negated()
                return _combine("or" if node.operator == "or" else "and", inputs)
            case syntax.Name() | syntax.Subscript() if not _is_slice(node):
                return Gate("and", Items.of_columns(self._entry(node, frame, False).literals))
            case syntax.Subscript() | syntax.Braces() | syntax.Comprehension():
                raise Mistake(node, "a formula needs one hypothesis here", "for several, write any(...) or all(...)")
            case syntax.Call() if hint := suggestion(node.name.name, ("any", "all")):
                raise Mistake(node.name, f"unknown function '{node.name.name}'", hint)
        raise Mistake(
            node,
            "a formula is made of hypotheses, any(), all(), not, and, or, xor, -> and <->",
            "a test on the loop's values goes after 'where', and a count is written: at most K of ...",
        )

    def _entry(self, node: Node, frame: Frame, factors: bool) -> Entry:
        match node:
            case syntax.Name() | syntax.Subscript() if frame is self.evaluator.outside and not _is_slice(node):
                # A file of one-line statements names each hypothesis many times.
                text, known = self.scope.source.text[node.start : node.end], self.scope.references
                if text not in known:
                    known[text] = self._reference(node, frame).literals
                self._family(node if isinstance(node, syntax.Name) else node.name, frame)
                return Entry(known[text])
            case syntax.Name() | syntax.Subscript():
                return self._reference(node, frame)
            case syntax.Not():
                entry = self._entry(node.parts[0], frame, factors)
                if entry.factors is not None:
                    raise Mistake(node, "the factor goes outside the negation, as in 3 * (not h)")
                return replace(entry, literals=entry.literals ^ 1)
            case syntax.Braces():
                return _merge([self._entry(part, frame, factors) for part in node.parts])
            case syntax.Comprehension():
                inner, owners = self.evaluator.loop(node.loop, frame)
                entry = self._entry(node.head, inner, factors)
                return replace(entry, owners=owners if entry.owners is None else owners[entry.owners])
            case syntax.Sign() | syntax.Arithmetic() if self._is_item(node):
                if isinstance(node, syntax.Arithmetic) and not set(node.operators) <= {"*", "/"}:
                    raise Mistake(node, "items are separated by commas, and a factor is written 3 * h")
                if not factors:
                    raise Mistake(node, "only the items of a count take factors", "give a weight with 'by'")
                return self._scaled(node, frame)
            case syntax.Arithmetic(parts=[*_, syntax.Name() as last]) if last.name not in frame:
                self._family(last, frame)
            case syntax.Logic():
                raise Mistake(node, f"'{node.operator}' belongs in 'prefer' or 'require'", ITEM_FORMS)
        raise Mistake(node, "expected a hypothesis here", ITEM_FORMS)

    def _is_item(self, node: Node) -> bool:
        if isinstance(node, syntax.Sign | syntax.Arithmetic):
            return any(map(self._is_item, node.parts))
        if isinstance(node, syntax.Name):
            return node.name in self.scope.families
        return isinstance(node, syntax.Subscript | syntax.Not | syntax.Braces | syntax.Comprehension)

    def _scaled(self, node: syntax.Sign | syntax.Arithmetic, frame: Frame) -> Entry:
        operators = ["*", *node.operators] if isinstance(node, syntax.Arithmetic) else ["*"]
        position = max(i for i, part in enumerate(node.parts) if self._is_item(part))
        if operators[position] == "/" or any(map(self._is_item, node.parts[:position])):
            raise Mistake(node, "a factor must be a number that multiplies one item")
        factor = Column.of_floats(np.full(frame.size, -1 if isinstance(node, syntax.Sign) and node.negative else 1))
        hurried = frame.hurried()
        for step, (operator, part) in enumerate(zip(operators, node.parts, strict=True)):
            if step == 0 != position:
                factor = self.evaluator.number(part, hurried)
            elif step != position:
                factor = calculate(operator, factor, self.evaluator.number(part, hurried), node, hurried)
        entry = self._entry(node.parts[position], frame, True)
        factors = to_add(factor, node, "factor")[entry.rows]
        if entry.factors is not None:
            rows = frame.select(entry.rows).hurried()
            factors = calculate("*", Column.of(factors), Column.of(entry.factors), node, rows).numbers
        return replace(entry, factors=factors, bare=np.zeros(len(factors), bool))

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

    def _family(self, name: syntax.Name, frame: Frame) -> Family:
        if name.name in self.scope.families:
            self.mentioned[name.name] = None
            return self.scope.families[name.name]
        if name.name in frame:
            hint = f"use it as an index, as in {next(self.scope.names('family'), 'h')}[{name.name}]"
            raise Mistake(name, f"'{name.name}' is a loop variable, but a hypothesis is needed here", hint)
        advice = "" if name.name in self.scope.declared else "declare it with 'hypothesis' before this line"
        raise self.scope.unknown(name, "hypothesis", self.scope.names("family"), advice)

    def _reference(self, node: syntax.Name | syntax.Subscript, frame: Frame) -> Entry:
        family = self._family(node if isinstance(node, syntax.Name) else node.name, frame)
        indices: list[tuple[Node, Column | None]] = []
        parts = node.parts if isinstance(node, syntax.Subscript) else ()
        for part in parts:
            columns = [None] if isinstance(part, syntax.Star) else self._index(part, frame)
            indices += [(part, column) for column in columns]
        widths = _widths(family, [column is None for _, column in indices])
        if not frame.size and (widths or not all(family.shape) or 0 < len(indices) <= _arity(family)):
            return Entry(np.zeros(0, np.int32))  # An empty set has no shape to check against.
        if not family.size and _is_slice(node):
            return Entry(np.zeros(0, np.int32), np.zeros(0, np.int64))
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
        return Entry((units.astype(np.int32) + family.first) * 2, owners)


def find_units(scope: Scope) -> Ints:
    """The hypotheses that are named by a source of the form `bias ITEMS`."""
    if scope.source.text.strip() == "bias":
        raise ProblemError("name at least one hypothesis")
    nodes, evaluator = parse(scope.source, scope.limits), Evaluator(scope)
    if len(nodes) != 1 or not isinstance(node := nodes[0], syntax.Constraint) or node.loop or node.weight:
        raise ProblemError("this is more than a list of hypotheses")
    with located(scope.source):
        literals = ItemGrounder(evaluator).items(node.subject, evaluator.outside).literals
    if (literals & 1).any():
        raise ProblemError("name the hypothesis itself, without 'not'")
    return literals >> 1


def _is_slice(node: Node) -> bool:
    return isinstance(node, syntax.Subscript) and syntax.Star in map(type, node.parts)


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
        return Mistake(node, f"'{family.name}' is a single hypothesis, and takes no index")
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


def _merge(entries: Sequence[Entry]) -> Entry:
    """For each row, its literals from each entry in turn."""
    if len(entries) == 1:
        return replace(entries[0], owners=entries[0].rows)
    nothing = np.zeros(0, np.int32)
    owners = np.concatenate([nothing, *(entry.rows for entry in entries)])
    order = np.argsort(owners, kind="stable")
    merged = Entry(np.concatenate([nothing, *(entry.literals for entry in entries)])[order], owners[order])
    if any(entry.factors is not None for entry in entries):
        ones = [np.ones(len(entry.literals)) for entry in entries]
        factors = [Numbers(one) if e.factors is None else e.factors for e, one in zip(entries, ones, strict=True)]
        bare = [one > 0 if entry.bare is None else entry.bare for entry, one in zip(entries, ones, strict=True)]
        merged.factors, merged.bare = Numbers.chain(factors)[order], np.concatenate(bare)[order]
    return merged


def _combine(operator: Operator, inputs: Sequence[Gate]) -> Gate:
    """A gate over the inputs, which absorbs those that are single literals or of its own kind."""
    blocks = [Items(np.zeros(len(inputs[0].items) + 1, np.int64), np.zeros(0, np.int32))]
    gates: list[Gate] = []
    flipped = False
    for gate in inputs:
        single = gate.operator in ("and", "or") and gate.items.width == 1 and not gate.gates
        if single or gate.operator == operator or (operator, gate.operator) == ("xor", "even"):
            blocks.append(gate.items)
            gates += gate.gates
            flipped ^= gate.operator == "even"
        else:
            gates.append(gate)
    if len(blocks) > 1 and all(block.width == 1 for block in blocks[1:]):
        blocks = [Items.of_columns(*(block.literals for block in blocks[1:]))]
    combined = Gate(operator, Items.side_by_side(blocks), gates)
    return combined.negated() if flipped else combined
