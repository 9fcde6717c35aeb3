"""Writes a network's variables as the language would, for `csnc check --ground`."""

import re
from collections.abc import Hashable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction

from csnc.base.ratios import LARGEST_EXACT
from csnc.language.literals import Items
from csnc.language.polynomials import ONE
from csnc.language.scope import Computed
from csnc.language.values import plain_number
from csnc.language.variables import Definitions
from csnc.model.integers import Integers
from csnc.model.network import Network

Term = tuple[Fraction | int, str]  # A factor, and what it multiplies, or nothing if it is a constant.


class Spelling:
    """A name for every variable, and the `definitions` that give the computed ones theirs.

    A family takes one `define` and a loop, so each member of the user's is named alone: `works[A,3]` is `works_A_3`.
    """

    def __init__(self, network: Network) -> None:
        self.network, self.definitions = network, list[str]()
        integers = Integers(network)
        self._names = dict(enumerate(name for family in network.families for name in family.typed_names()))
        typed = (name for family in integers.families for name in family.typed_names())
        self._names |= dict(zip(integers.variables.tolist(), typed, strict=True))
        self._taken = {family.name for family in (*network.families, *network.computed) if family.axes}
        self._taken |= {family.name for family in network.families}
        self._inline: set[int] = set()
        self._defined: set[str] = set()
        self._known: dict[str, str] = {}  # The name of each expression, so that none is written twice.
        members = [member for family in network.computed if not family.bits for member in self._members(family)]
        own = {_key(terms): (name, label) for name, label, terms in reversed(members)}
        for block in network.circuit.definitions if network.circuit else ():
            for row in range(0 if block.operation == "integer" else len(block)):
                self._name(block, row, next(filter(None, map(own.get, _keys(block, row))), None))
        for name, label, terms in members:
            value = linear((factor, "" if literal == ONE else self.operand(literal)) for factor, literal in terms)
            if name not in self._defined:
                self._define(name, value, label)

    def item(self, literal: int) -> str:
        return f"not {self._names[literal >> 1]}" if literal & 1 else self._names[literal >> 1]

    def operand(self, literal: int) -> str:
        return f"({self.item(literal)})" if literal & 1 else self.item(literal)

    def items(self, items: Items, row: int) -> list[str]:
        return list(map(self.item, items.literals_of(row).tolist()))

    def terms(self, items: Items, factors: Iterable[Fraction | int], row: int) -> list[Term]:
        return list(zip(factors, map(self.operand, items.literals_of(row).tolist()), strict=True))

    def _members(self, family: Computed) -> Iterator[tuple[str, str, list[tuple[Fraction | int, int]]]]:
        """Each one's new name, its own, and its factors and literals."""
        rows: list[list[tuple[Fraction | int, int]]] = [[] for _ in range(family.size)]
        if family.literals is not None:
            rows = [[(1, literal)] for literal in family.literals.tolist()]
        elif (quantity := family.quantity) is not None:
            for term, (row, literal) in enumerate(zip(quantity.owners.tolist(), quantity.first.tolist(), strict=True)):
                rows[row].append((quantity.coefficients.fraction(term), literal))
        for label, terms in zip(family.unit_names(), rows, strict=True):
            indices = re.findall("[A-Za-z0-9]+", label.removeprefix(family.name))
            yield self._fresh("_".join([family.name, *indices])), label, terms

    def _fresh(self, wanted: str) -> str:
        name, copies = wanted, 1
        while name in self._taken:
            copies += 1
            name = f"{wanted}_{len(self._taken) + copies}"
        self._taken.add(name)
        return name

    def _define(self, name: str, value: str, label: str) -> None:
        self._defined.add(name)
        self.definitions.append(f"define {name} = {value}" + (f"  # {label}" if label != name else ""))

    def _name(self, block: Definitions, row: int, own: tuple[str, str] | None) -> None:
        """A product of two numbers may stand only in an objective, so it and all that uses it stay unnamed."""
        assert self.network.circuit is not None
        variable, inputs, value = int(block.outputs[row]), block.items.literals_of(row), self._value(block, row)
        is_quadratic = block.operation == "product" and not self.network.circuit.is_binary(inputs).any()
        if is_quadratic or not self._inline.isdisjoint((inputs >> 1).tolist()):
            self._inline.add(variable)
            self._names[variable] = f"({value})"
            return
        if value not in self._known:
            name, label = own or (self._fresh(f"{block.operation}_{len(self.definitions) + 1}"), "")
            self._known[value] = name
            self._define(name, value, label or name)
        self._names[variable] = self._known[value]

    def _value(self, block: Definitions, row: int) -> str:
        terms = self.terms(block.items, block.factors[slice(*block.items.starts[row : row + 2])].tolist(), row)
        operands, constant = [operand for _, operand in terms], int(block.constants[row])
        match block.operation:
            case "max":
                return f"max({', '.join(operands)})" if len(operands) > 1 else operands[0]
            case "product":
                return " * ".join(operands)
            case "parity" if operands:
                return f"not ({' xor '.join(operands)})" if constant & 1 else " xor ".join(operands)
            case "parity":
                return truth(constant & 1 == 1)
            case "test":
                return f"{linear(terms)} >= {-constant}" if terms else truth(constant >= 0)
        return linear([*terms, (constant, "")])


def _key(terms: Iterable[tuple[Fraction | int, int]]) -> Hashable:
    return tuple(sorted(term for term in terms if term[0]))


def _keys(block: Definitions, row: int) -> Iterator[Hashable]:
    """The forms in which a user's definition can be just this variable."""
    yield _key([(1, 2 * int(block.outputs[row]))])
    if block.operation == "sum":
        factors = block.factors[slice(*block.items.starts[row : row + 2])].tolist()
        yield _key([*zip(factors, block.items.literals_of(row).tolist(), strict=True), (block.constants[row], ONE)])


def truth(holds: bool) -> str:
    return "all()" if holds else "any()"


def linear(terms: Iterable[Term]) -> str:
    parts = []
    for factor, operand in terms:
        if factor or operand:
            size = [] if operand and abs(factor) == 1 else [exact(abs(Fraction(factor)))]
            parts.append(("- " if factor < 0 else "+ ") + " * ".join(filter(None, [*size, operand])))
    text = " ".join(parts) or "+ 0"
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


def exact(value: Fraction | int) -> str:
    """A decimal if there is a short one, and otherwise a quotient."""
    nearest = Decimal(repr(float(value)))
    if nearest == value:
        return repr(plain_number(float(value)))
    # Only with an exponent may a number have more digits than a float.
    top, bottom = (f"{part}e0" if abs(part) > LARGEST_EXACT else str(part) for part in value.as_integer_ratio())
    return f"({top} / {bottom})"
