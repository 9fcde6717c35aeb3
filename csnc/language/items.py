"""Grounds what holds a hypothesis, an integer or a definition: lists of items, formulas and quantities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import Mistake, ProblemError, located, suggestion
from csnc.base.numbers import Numbers
from csnc.language import syntax
from csnc.language.arithmetic import calculate, to_add
from csnc.language.expressions import Evaluator, is_quantity
from csnc.language.frames import Frame
from csnc.language.literals import Gate, Items, Operator
from csnc.language.naming import Namer
from csnc.language.parser import parse
from csnc.language.polynomials import Polynomial
from csnc.language.quantities import QuantityGrounder, is_formula
from csnc.language.references import Referrer
from csnc.language.scope import Computed, Scope
from csnc.language.syntax import Node
from csnc.language.values import Column
from csnc.language.variables import FIRST_BIT

ITEM_FORMS = "an item is h, not h, a slice such as h[r, *], {h[i] for i in S}, or a formula in brackets"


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
    """For one statement."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.scope = evaluator, evaluator.scope
        self.referrer, self.namer = Referrer(evaluator), Namer(evaluator.scope)
        self.may_multiply = False

    @property
    def quantities(self) -> QuantityGrounder:
        """Made afresh, since keeping it would be a cycle, and the collector is paused while grounding."""
        return QuantityGrounder(self.referrer, self.literal, may_multiply=self.may_multiply)

    def items(self, nodes: Sequence[Node], frame: Frame) -> Items:
        return self.counted(nodes, frame, factors=False)[0]

    def counted(
        self, nodes: Sequence[Node], frame: Frame, *, factors: bool = True
    ) -> tuple[Items, Numbers | None, Bools | None]:
        """The items; and if any has a factor, all their factors, and which were written with none."""
        for node in nodes:
            if isinstance(node, syntax.Logic | syntax.Comparison) and not node.is_bracketed:
                raise Mistake(node, "in a list of items, a formula needs brackets", ITEM_FORMS)
        return self._listed(nodes, frame, factors)

    def _listed(self, nodes: Sequence[Node], frame: Frame, factors: bool) -> tuple[Items, Numbers | None, Bools | None]:
        entries = [self._entry(node, frame, factors) for node in nodes]
        if all(entry.owners is None and entry.factors is None for entry in entries) and entries:
            return Items.of_columns(*(entry.literals for entry in entries)), None, None
        merged = _merge(entries)
        return Items.of_owners(merged.rows, merged.literals, frame.size), merged.factors, merged.bare

    def literal(self, node: Node, frame: Frame) -> Ints:
        """For each row, a literal that is true exactly where the formula holds."""
        return self.namer.formula(self.formula(node, frame), node)

    def formula(self, node: Node, frame: Frame) -> Gate:
        match node:
            case syntax.Not():
                return self.formula(node.parts[0], frame).negated()
            case syntax.Call(name=syntax.Name(name="any" | "all" as name)):
                return Gate("or" if name == "any" else "and", self._listed(node.parts, frame, False)[0])
            case syntax.Logic():
                inputs = [self.formula(part, frame) for part in node.parts]
                if node.operator == "->":
                    return _combine("or", [inputs[0].negated(), inputs[1]])
                if node.operator in ("xor", "<->"):
                    parity = _combine("xor", inputs)
                    return parity if node.operator == "xor" else parity.negated()
                return _combine("or" if node.operator == "or" else "and", inputs)
            case syntax.Name() | syntax.Subscript() if not self.referrer.is_slice(node, frame):
                return Gate("and", Items.of_columns(self._entry(node, frame, False).literals))
            case syntax.Subscript() | syntax.Braces() | syntax.Comprehension():
                raise Mistake(node, "a formula needs one hypothesis here", "for several, write any(...) or all(...)")
            case syntax.InnerCount():
                return self._count(node, frame)
            case syntax.Comparison() if is_quantity(node, self.scope, frame):
                return self.compared(node, self.sides(node, frame))
            case syntax.Conditional() if is_quantity(node, self.scope, frame):
                holds, literals = self.evaluator.condition(node.parts[1], frame), np.empty(frame.size, np.int32)
                for part, rows in zip(node.parts[::2], (holds, ~holds), strict=True):
                    literals[rows] = self.literal(part, frame.select(np.flatnonzero(rows)))
                return Gate("and", Items.of_columns(literals))
            case syntax.Call() if hint := suggestion(node.name.name, ("any", "all")):
                raise Mistake(node.name, f"unknown function '{node.name.name}'", hint)
        if is_quantity(node, self.scope, frame):
            self.quantities.ground(node, frame)  # A slip inside it comes first.
            raise Mistake(
                node, "this is a quantity, but a formula is needed", "compare it with something, as in n >= 1"
            )
        if isinstance(node, syntax.Comparison):
            self.evaluator.condition(node, frame)  # A slip in a name is the likelier cause.
        raise Mistake(
            node,
            "a formula is made of hypotheses, counts, comparisons, any(), all(), not, and, or, xor, -> and <->",
            "a test on the loop's values goes after 'where'",
        )

    def sides(self, node: syntax.Comparison, frame: Frame) -> list[Polynomial]:
        if {"in", "not in"} & set(node.operators):
            raise Mistake(node, "'in' tests only data", "write low <= n <= high, or n == 1 or n == 5")
        return [self.quantities.ground(part, frame) for part in node.parts]

    def compared(self, node: syntax.Comparison, sides: Sequence[Polynomial]) -> Gate:
        links = zip(node.operators, sides, sides[1:], strict=False)
        return _combine("and", [self._compare(*link, node) for link in links])

    def _count(self, node: syntax.InnerCount, frame: Frame) -> Gate:
        if isinstance(last := node.parts[-1], syntax.Logic) and not last.is_bracketed:
            hint = f"write (at least 2 of a, b) {last.operator} c, or at least 2 of a, (b {last.operator} c)"
            raise Mistake(node, f"a count before '{last.operator}' needs brackets", hint)
        items, factors, _ = self.counted(node.parts[1:], frame)
        total = Polynomial.of_literals(items.literals, factors).added_by(items.owners, frame.size)
        bound = Polynomial.of_numbers(self.evaluator.number(node.parts[0], frame).numbers)
        return self._compare({"exactly": "==", "at least": ">=", "at most": "<="}[node.keyword], total, bound, node)

    def _compare(self, operator: str, left: Polynomial, right: Polynomial, place: Node) -> Gate:
        excess = self.namer.linear(Polynomial.total([left, -right]), place)
        if operator in ("==", "!="):
            equal = Gate(
                "and", Items.of_columns(*(self.namer.at_least_zero(side, place) for side in (excess, -excess)))
            )
            return equal if operator == "==" else equal.negated()
        holds = self.namer.at_least_zero(excess if ">" in operator else -excess, place, strictly="=" not in operator)
        return Gate("and", Items.of_columns(holds))

    def _entry(self, node: Node, frame: Frame, factors: bool) -> Entry:
        match node:
            case syntax.Name() | syntax.Subscript() if frame is self.evaluator.outside:
                # A file of one-line statements names each hypothesis many times.
                text, known = self.scope.source.text[node.start : node.end], self.scope.references
                if text not in known:
                    if (entry := self._reference(node, frame)).owners is not None:
                        return entry
                    known[text] = entry.literals
                self.referrer.family(node, frame)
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
            case syntax.Sign() | syntax.Arithmetic() if self._is_item(node, frame):
                if isinstance(node, syntax.Arithmetic) and not set(node.operators) <= {"*", "/"}:
                    advice = "to add quantities, write a comparison, as in: require a + b <= 1"
                    raise Mistake(node, "items are separated by commas, and a factor is written 3 * h", advice)
                if not factors:
                    raise Mistake(node, "only the items of a count take factors", "give a weight with 'by'")
                return self._scaled(node, frame)
            case syntax.Arithmetic(parts=[*_, syntax.Name() as last]) if last.name not in frame:
                self.referrer.family(last, frame)
            case _ if is_formula(node) or isinstance(node, syntax.Conditional):
                return Entry(self.literal(node, frame))
        raise Mistake(node, "expected a hypothesis here", ITEM_FORMS)

    def _is_item(self, node: Node, frame: Frame) -> bool:
        if isinstance(node, syntax.Sign | syntax.Arithmetic):
            return any(self._is_item(part, frame) for part in node.parts)
        if isinstance(node, syntax.Subscript):
            return node.name.name not in self.scope.sets
        return isinstance(node, syntax.Not | syntax.Braces | syntax.Comprehension) or is_quantity(
            node, self.scope, frame
        )

    def _scaled(self, node: syntax.Sign | syntax.Arithmetic, frame: Frame) -> Entry:
        operators = ["*", *node.operators] if isinstance(node, syntax.Arithmetic) else ["*"]
        *others, position = (i for i, part in enumerate(node.parts) if self._is_item(part, frame))
        if operators[position] == "/" or others:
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

    def _reference(self, node: syntax.Name | syntax.Subscript, frame: Frame) -> Entry:
        family, (positions, owners) = self.referrer.family(node, frame), self.referrer.members(node, frame)
        if not isinstance(family, Computed):
            return Entry((positions.astype(np.int32) + family.first) * 2, owners)
        if family.literals is None:
            raise Mistake(
                node,
                f"'{family.name}' is a number, but something true or false is needed here",
                f"compare it, as in ({family.name} >= 1), or use it in sum(), 'minimize' or 'maximize'",
            )
        return Entry(family.literals[positions], owners)


def find_units(scope: Scope, firsts: Mapping[str, int]) -> Ints:
    """The hypotheses that are named by a source of the form `bias ITEMS`.

    It may also name members of the integers and definitions in `firsts`, which are numbered from there.
    """
    if scope.source.text.strip() == "bias":
        raise ProblemError("name at least one hypothesis")
    nodes, evaluator = parse(scope.source, scope.limits), Evaluator(scope)
    if len(nodes) != 1 or not isinstance(node := nodes[0], syntax.Constraint) or node.loop or node.weight:
        raise ProblemError("this is more than a list of hypotheses")
    with located(scope.source):
        return np.concatenate([_named_by(item, ItemGrounder(evaluator), firsts) for item in node.subject])


def _named_by(item: Node, grounder: ItemGrounder, firsts: Mapping[str, int]) -> Ints:
    outside = grounder.evaluator.outside
    if isinstance(item, syntax.Name | syntax.Subscript):
        family = grounder.referrer.family(item, outside)
        if family.name in firsts:
            return firsts[family.name] + grounder.referrer.members(item, outside)[0]
        if isinstance(family, Computed):
            raise ProblemError(f"'{family.name}' is {grounder.scope.declared[family.name].noun}, not a hypothesis")
    literals = grounder.items([item], outside).literals
    if (literals >= 2 * FIRST_BIT).any():
        raise ProblemError("this is computed from the hypotheses, so name those instead")
    if (literals & 1).any():
        raise ProblemError("name the hypothesis itself, without 'not'")
    return literals >> 1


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
