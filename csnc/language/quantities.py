"""Grounds arithmetic on hypotheses, integers and definitions."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints
from csnc.base.diagnostics import Mistake, suggestion
from csnc.language import sets, syntax
from csnc.language.arithmetic import as_numbers, calculate, to_add
from csnc.language.expressions import is_quantity
from csnc.language.frames import Frame
from csnc.language.functions import FUNCTIONS
from csnc.language.naming import Namer
from csnc.language.polynomials import Polynomial
from csnc.language.references import Referrer
from csnc.language.scope import Computed
from csnc.language.syntax import Node
from csnc.language.values import Column

MOST_DEGREE = 2
Many = tuple[Polynomial, Ints]
"""Several quantities for each row of a frame, and the row that each belongs to."""


def is_formula(node: Node) -> bool:
    if isinstance(node, syntax.Call):
        return node.name.name in ("any", "all")
    return isinstance(node, syntax.Logic | syntax.Not | syntax.Comparison | syntax.InnerCount)


class QuantityGrounder:
    """`literal` grounds a formula. Two quantities can be multiplied only if it `may_multiply`."""

    def __init__(self, referrer: Referrer, literal: Callable[[Node, Frame], Ints], *, may_multiply: bool) -> None:
        self.referrer, self.literal, self.may_multiply = referrer, literal, may_multiply
        self.evaluator, self.scope, self.namer = referrer.evaluator, referrer.scope, Namer(referrer.scope)

    def ground(self, node: Node, frame: Frame) -> Polynomial:
        if not is_quantity(node, self.scope, frame):
            return Polynomial.of_numbers(self.evaluator.amount(node, frame, "term"))
        if is_formula(node):
            return Polynomial.of_literals(self.literal(node, frame))
        match node:
            case syntax.Name() | syntax.Subscript() if not self.referrer.is_slice(node, frame):
                return self._many(node, frame)[0]
            case syntax.Sign():
                operand = self.ground(node.parts[0], frame)
                return -operand if node.negative else operand
            case syntax.Arithmetic(operators=["**"]):
                return self._power(node, frame)
            case syntax.Arithmetic(operators=["+" | "-", *_]):
                terms = zip(["+", *node.operators], (self.ground(part, frame) for part in node.parts), strict=True)
                return Polynomial.total([term if sign == "+" else -term for sign, term in terms])
            case syntax.Arithmetic():
                return self._product(node, frame)
            case syntax.Conditional():
                holds = self.evaluator.condition(node.parts[1], frame)
                rows = np.flatnonzero(holds), np.flatnonzero(~holds)
                sides = [self.ground(part, frame.select(own)) for part, own in zip(node.parts[::2], rows, strict=True)]
                return Polynomial.stack(sides).added_by(np.concatenate(rows), frame.size)
            case syntax.Call():
                return self._call(node, frame)
        raise Mistake(node, "this is several values, but one is needed", "combine them with sum(), min() or max()")

    def _call(self, node: syntax.Call, frame: Frame) -> Polynomial:
        name, rows = node.name.name, np.arange(frame.size)
        if name == "abs" and len(node.parts) == 1:
            operand = self.namer.linear(self.ground(node.parts[0], frame), node)
            both, owners = _interleaved([(operand, rows), (-operand, rows)])
            return self.namer.greatest(both, owners, frame.size, node)
        if name not in ("sum", "min", "max"):
            hint = "abs() takes one quantity, and sum(), min() and max() several"
            if name not in FUNCTIONS:
                hint = suggestion(name, ("abs", "sum", "min", "max", "any", "all")) or hint
                raise Mistake(node.name, f"unknown function '{name}'", hint)
            raise Mistake(node, f"{name}() cannot take this quantity", hint)
        values, owners = _interleaved([self._many(part, frame) for part in node.parts])
        if name == "sum":
            return values.added_by(owners, frame.size)
        frame.forbid(np.bincount(owners, minlength=frame.size) == 0, node, f"{name}() of nothing has no value")
        if name == "max":
            return self.namer.greatest(values, owners, frame.size, node)
        return -self.namer.greatest(-values, owners, frame.size, node)

    def _many(self, node: Node, frame: Frame) -> Many:
        """An argument of sum, min or max: a value, a slice, a set of items, or `EXPR for ...`."""
        match node:
            case syntax.Comprehension():
                inner, owners = self.evaluator.loop(node.loop, frame)
                values, rows = self._many(node.head, inner)
                return values, owners[rows]
            case syntax.Name() | syntax.Subscript() if is_quantity(node, self.scope, frame):
                return self._reference(node, frame)
            case syntax.Braces() if node.parts:
                return _interleaved([self._many(part, frame) for part in node.parts])
            case syntax.Not() if self._is_several(node, frame):
                values, rows = self._many(node.parts[0], frame)
                if (
                    not self.namer.is_two_valued(values)
                    or (values.coefficients.floats != 1).any()
                    or not values.is_variable.all()
                ):
                    raise Mistake(node, "'not' takes only what is true or false")
                return replace(values, first=values.first ^ 1), rows
            case syntax.Sign() if self._is_several(node, frame):
                values, rows = self._many(node.parts[0], frame)
                return -values if node.negative else values, rows
            case syntax.Arithmetic(operators=["*" | "/", *_]) if self._is_several(node, frame):
                return self._scaled(node, frame)
            case syntax.Range() | syntax.Braces() | syntax.Name() if (
                not isinstance(node, syntax.Name) or node.name in self.scope.sets
            ):
                members = sets.for_each_row(self.evaluator, node, frame)
                assert members.owners is not None
                numbers = to_add(as_numbers(members.values, node, frame, members.owners), node, "term")
                return Polynomial.of_numbers(numbers), members.owners
        return self.ground(node, frame), np.arange(frame.size)

    def _is_several(self, node: Node, frame: Frame) -> bool:
        if isinstance(node, syntax.Not | syntax.Sign | syntax.Arithmetic):
            return any(self._is_several(part, frame) for part in node.parts)
        is_slice = is_quantity(node, self.scope, frame) and self.referrer.is_slice(node, frame)
        return is_slice or isinstance(node, syntax.Braces | syntax.Comprehension)

    def _scaled(self, node: syntax.Arithmetic, frame: Frame) -> Many:
        """A slice with a factor, as in sum(2 * x[*])."""
        position = next(place for place, part in enumerate(node.parts) if self._is_several(part, frame))
        values, rows = self._many(node.parts[position], frame)
        for place, (operator, part) in enumerate(zip(["*", *node.operators], node.parts, strict=True)):
            if place != position:
                values = self._multiplied(
                    operator, values, self.ground(part, frame).select(rows), part, frame.select(rows)
                )
            elif operator != "*":
                raise _not_linear(part, operator)
        return values, rows

    def _reference(self, node: syntax.Name | syntax.Subscript, frame: Frame) -> Many:
        family, (positions, owners) = self.referrer.family(node, frame), self.referrer.members(node, frame)
        owners = np.arange(len(positions)) if owners is None else owners
        if not isinstance(family, Computed):
            return Polynomial.of_literals((positions.astype(np.int32) + family.first) * 2), owners
        if family.literals is not None:
            return Polynomial.of_literals(family.literals[positions]), owners
        assert family.quantity is not None
        self.scope.spend("items", family.quantity.lengths()[positions].sum() - len(positions), node)
        return family.quantity.select(positions), owners

    def _product(self, node: syntax.Arithmetic, frame: Frame) -> Polynomial:
        """The numbers before the first quantity are worked out as data, so that `7 // 2 * h` is allowed."""
        first = next(place for place, part in enumerate(node.parts) if is_quantity(part, self.scope, frame))
        result = self.ground(node.parts[first], frame)
        if first:
            if node.operators[first - 1] != "*":
                raise _not_linear(node.parts[first], node.operators[first - 1])
            factor = self.evaluator.number(node.parts[0], frame.hurried())
            for operator, part in zip(node.operators[: first - 1], node.parts[1:first], strict=True):
                factor = calculate(
                    operator, factor, self.evaluator.number(part, frame.hurried()), node, frame.hurried()
                )
            result = result.scaled("*", to_add(factor, node, "factor"))
        for operator, part in zip(node.operators[first:], node.parts[first + 1 :], strict=True):
            result = self._multiplied(operator, result, self.ground(part, frame), part, frame)
        return result

    def _multiplied(self, operator: str, left: Polynomial, right: Polynomial, place: Node, frame: Frame) -> Polynomial:
        if operator not in ("*", "/") or (operator == "/" and right.degree):
            raise _not_linear(place, operator)
        if not right.degree:
            factors = right.split()[1]
            frame.forbid((factors.floats == 0) & (operator == "/"), place, "division by zero")
            return left.scaled(operator, factors)
        degree = left.degree + right.degree
        if self.namer.is_two_valued(left) or self.namer.is_two_valued(right):
            degree = max(left.degree, right.degree)
            left, right = self.namer.linear(left, place), self.namer.linear(right, place)
        else:
            self._check_degree(degree, place)
            left, right = self.namer.factors([left, right], place)
        self.scope.spend("items", float((left.lengths() * right.lengths()).sum()), place)
        return replace(left.times(right), degree=degree)

    def _power(self, node: syntax.Arithmetic, frame: Frame) -> Polynomial:
        base, exponent = self.ground(node.parts[0], frame), self.ground(node.parts[1], frame)
        if exponent.degree:
            raise _not_linear(node.parts[1], "**")
        powers = Column.of(exponent.split()[1]).floats
        if (powers == 1).all():
            return base
        frame.forbid(
            powers != 2, node, f"a quantity can only be squared, since the limit for a degree is {MOST_DEGREE}"
        )
        if self.namer.is_two_valued(base):
            base = self.namer.linear(base, node)
            return replace(base.times(base), degree=base.degree)
        self._check_degree(2 * base.degree, node)
        (base,) = self.namer.factors([base], node)
        self.scope.spend("items", float(np.square(base.lengths()).sum()), node)
        return base.times(base)

    def _check_degree(self, degree: int, place: Node) -> None:
        if not self.may_multiply:
            raise Mistake(
                place,
                "two quantities can be multiplied only in 'minimize' and 'maximize'",
                "here, one side of a product must be a number, or be true or false",
            )
        if degree > MOST_DEGREE:
            raise Mistake(place, f"this product has degree {degree}, and the limit is {MOST_DEGREE}")


def _interleaved(parts: list[Many]) -> Many:
    """For each row, its values from each part in turn."""
    if len(parts) == 1:
        return parts[0]
    owners = np.concatenate([rows for _, rows in parts])
    order = np.argsort(owners, kind="stable")
    return Polynomial.stack([values for values, _ in parts]).select(order), owners[order]


def _not_linear(place: Node, operator: str) -> Mistake:
    return Mistake(
        place,
        f"'{operator}' cannot take a quantity here",
        "quantities can be added, subtracted, multiplied, and divided by a number",
    )
