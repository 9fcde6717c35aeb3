"""Gives a variable of its own to whatever is not linear: a formula, a comparison, a maximum or a product."""

from dataclasses import replace
from functools import partial

import numpy as np

from csnc.base import numbers
from csnc.base.arrays import Floats, Ints, starts_of
from csnc.base.diagnostics import Mistake, Placed
from csnc.base.numbers import FEW, Numbers
from csnc.language.literals import Gate, Items
from csnc.language.polynomials import ONE, Polynomial
from csnc.language.scaling import LARGEST_TOTAL, Scaled, scale_rows
from csnc.language.scope import Scope
from csnc.language.variables import Definitions, Operation, name_gate

LARGEST_VALUE = 2**50  # Of a computed variable, in units of its last digit. Floats then hold sums of several exactly.
SQUARED_VALUE = 2**25  # A variable that has to be rounded and then squared is kept within this.
MOST_MULTIPLIED_OUT = 250_000  # Terms of one product, which then takes under 100 MB.
PRECISION = 1e-6  # Rounding may change a term by this share, or by LAST_DIGITS of the whole quantity's last unit.
LAST_DIGITS = 10
BYTES_EACH = 300  # Of memory for a computed variable in a search, and a third of that for each of its items.


class Namer:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def define(self, operation: Operation, items: Items, factors: Ints, constants: Ints, place: Placed) -> Ints:
        """The literals of new variables."""
        scope = self.scope
        scope.spend("computed variables", len(items), place)
        scope.spend("bytes of memory", BYTES_EACH * (len(items) + len(items.literals) / 3), place)
        outputs = scope.variables.next_outputs(len(items))
        if len(items):
            definitions = Definitions(operation, outputs, items, factors, constants)
            scope.variables.add(definitions)
            scope.log.definitions.append(definitions)
        return 2 * outputs

    def formula(self, gate: Gate, place: Placed) -> Ints:
        return name_gate(gate, partial(self.define, place=place))

    def at_least_zero(self, quantity: Polynomial, place: Placed, *, strictly: bool = False) -> Ints:
        quantity = self.linear(quantity, place)
        scaled = self.whole(quantity, quantity.owners, quantity.rows, LARGEST_TOTAL, place)
        items, factors, constants = as_rows(quantity, scaled.whole)
        if scaled.slack is not None:  # A tie that rounding may have spoilt is taken to be one.
            # The slack grows with the ranges of integers, but must stay far below what a step of one of them makes.
            steps, is_wide = np.full(quantity.rows, np.inf), (self.sizes(quantity) > 1) & (scaled.whole != 0)
            np.minimum.at(steps, quantity.owners[is_wide], np.abs(scaled.whole[is_wide]))
            slack = np.minimum(scaled.slack, PRECISION * steps + LAST_DIGITS * quantity.lengths())
            constants += np.ceil(slack).astype(np.int64) * (-1 if strictly else 1)
        return self.define("test", items, factors, constants - strictly, place)

    def greatest(self, candidates: Polynomial, owners: Ints, rows: int, place: Placed) -> Polynomial:
        """For each row, the greatest of the candidates that it owns."""
        candidates = self.linear(candidates, place)
        scaled = self.whole(candidates, owners[candidates.owners], rows, LARGEST_VALUE, place)
        inputs = Items.of_owners(owners, self._sums(candidates, scaled.whole, place), rows)
        greatest = self.define("max", inputs, np.ones(len(owners), np.int64), np.zeros(rows, np.int64), place)
        return _unscaled(greatest, scaled, candidates.degree)

    def factors(self, sides: list[Polynomial], place: Placed) -> list[Polynomial]:
        """One quantity to square, or two to multiply. Each becomes a multiple of one variable, to give one product.

        Short sums are left to be multiplied out, if that variable would be rounded or make too large a product.
        """
        sides = [self.linear(side, place) for side in sides]
        is_short = (sides[0].lengths() * sides[-1].lengths()).max(initial=0) <= MOST_MULTIPLIED_OUT
        exact = [
            scale_rows(side.coefficients, side.owners, side.rows, self.sizes(side), LARGEST_VALUE) for side in sides
        ]
        if all(scaled.slack is None for scaled in exact):
            named = [self._single(side, scaled, place) for side, scaled in zip(sides, exact, strict=True)]
            if (self.sizes(named[0]) * self.sizes(named[-1]) <= LARGEST_VALUE).all():
                return named
        if is_short:
            return sides
        return [
            self._single(side, self.whole(side, side.owners, side.rows, SQUARED_VALUE, place), place) for side in sides
        ]

    def _single(self, quantity: Polynomial, scaled: Scaled, place: Placed) -> Polynomial:
        return _unscaled(self._sums(quantity, scaled.whole, place), scaled, quantity.degree)

    def linear(self, quantity: Polynomial, place: Placed) -> Polynomial:
        """With a variable in place of each product."""
        if quantity.is_linear:
            return quantity
        terms = np.flatnonzero(quantity.second != ONE)
        pairs = Items.of_columns(quantity.first[terms], quantity.second[terms])
        if (self.sizes(quantity)[terms] > LARGEST_VALUE).any():
            raise _too_large(place)
        first, ones = quantity.first.copy(), np.ones(2 * len(terms), np.int64)
        first[terms] = self.define("product", pairs, ones, np.zeros(len(terms), np.int64), place)
        return replace(quantity, first=first, second=np.full_like(first, ONE))

    def is_two_valued(self, quantity: Polynomial) -> bool:
        """Whether each row depends only on one thing that is true or false."""
        terms = quantity.terms(quantity.is_variable)
        low, high = self.scope.variables.range_of(np.concatenate([terms.first, terms.second]))
        return bool(terms.lengths().max(initial=0) <= 1 and (low >= 0).all() and (high <= 1).all())

    def sizes(self, quantity: Polynomial) -> Floats:
        """The largest that each term's variables can make, without its coefficient."""
        first, second = (
            np.abs(self.scope.variables.range_of(side)).max(axis=0) for side in (quantity.first, quantity.second)
        )
        sizes: Floats = np.maximum(first.astype(np.float64) * second, 1)
        return sizes

    def whole(self, quantity: Polynomial, groups: Ints, count: int, most: float, place: Placed) -> Scaled:
        scaled = scale_rows(quantity.coefficients, groups, count, self.sizes(quantity), most)
        if scaled.slack is not None:
            if quantity.coefficients.whole.all() or not np.isfinite(scaled.slack).all():
                raise _too_large(place)
            self.check_rounding(quantity, groups, scaled, place)
            self.scope.doubt(place)
        return scaled

    def check_rounding(self, quantity: Polynomial, groups: Ints, scaled: Scaled, place: Placed) -> None:
        """The wider an integer's range, the fewer digits are left for its factor."""
        assert scaled.scales is not None
        stretched = quantity.coefficients.floats * scaled.scales.floats[groups]
        errors = np.abs(stretched - scaled.whole)
        if ((errors > PRECISION * np.abs(stretched)) & (errors * self.sizes(quantity) > LAST_DIGITS)).any():
            raise Mistake(
                place,
                "with ranges this wide, the limit on digits leaves too few for this quantity's factors",
                "narrow the ranges of its integers, or round its factors with round()",
            )

    def _sums(self, quantity: Polynomial, whole: Ints, place: Placed) -> Ints:
        """A literal for each row's total. One that is just a variable needs no other."""
        items, factors, constants = as_rows(quantity, whole)
        alone = np.flatnonzero((items.lengths == 1) & (constants == 0))
        alone = alone[factors[items.starts[alone]] == 1]
        literals, rest = np.empty(quantity.rows, np.int32), np.setdiff1d(np.arange(quantity.rows), alone)
        literals[alone] = items.literals[items.starts[alone]]
        literals[rest] = self.define("sum", items.select(rest), factors[items.entries(rest)], constants[rest], place)
        return literals


def as_rows(quantity: Polynomial, whole: Ints) -> tuple[Items, Ints, Ints]:
    """The items, factors and constants of a linear quantity whose coefficients have been made whole."""
    is_item, constants = quantity.is_variable & (whole != 0), np.zeros(quantity.rows, np.int64)
    np.add.at(constants, quantity.owners[~quantity.is_variable], whole[~quantity.is_variable])
    starts = starts_of(np.bincount(quantity.owners[is_item], minlength=quantity.rows))
    return Items(starts, quantity.first[is_item].astype(np.int32)), whole[is_item], constants


def _unscaled(literals: Ints, scaled: Scaled, degree: int) -> Polynomial:
    ones = Numbers(np.ones(len(literals)))
    inverses = ones if scaled.scales is None else numbers.calculate("/", ones, scaled.scales, 10 * FEW)
    return Polynomial.of_literals(literals, inverses, degree)


def _too_large(place: Placed) -> Mistake:
    return Mistake(
        place,
        "the values that this quantity can take pass the limit of 15 digits",
        "narrow the ranges of its integers, or use larger units",
    )
