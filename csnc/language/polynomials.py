"""Quantities in normal form: for each row of a loop, a sum of terms over variables, with exact coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from csnc.base import numbers
from csnc.base.arrays import Bools, Ints, owners_of, runs, starts_of
from csnc.base.numbers import FEW, Numbers

ONE = -2  # Stands where a term has no literal. Like a literal that is not negated, it is even.


@dataclass(eq=False)
class Polynomial:
    """Term t of row `owners[t]` is its coefficient times `first[t]` times `second[t]`. Owners are in ascending order.

    A constant has no literals, and a linear term only the first. `degree` leaves out factors that are true or false.
    """

    rows: int
    owners: Ints
    first: Ints
    second: Ints
    coefficients: Numbers
    degree: int = 1

    @staticmethod
    def of_numbers(constants: Numbers) -> "Polynomial":
        rows, none = len(constants), np.full(len(constants), ONE, np.int32)
        return Polynomial(rows, np.arange(rows), none, none, constants, 0)

    @staticmethod
    def of_literals(literals: Ints, coefficients: Numbers | None = None, degree: int = 1) -> "Polynomial":
        rows = len(literals)
        coefficients = Numbers(np.ones(rows)) if coefficients is None else coefficients
        return Polynomial(rows, np.arange(rows), literals, np.full(rows, ONE, np.int32), coefficients, degree)

    @staticmethod
    def stack(parts: Sequence["Polynomial"]) -> "Polynomial":
        """The rows of each in turn."""
        firsts = starts_of(np.array([part.rows for part in parts], np.int64))
        return Polynomial(
            int(firsts[-1]),
            np.concatenate([part.owners + first for part, first in zip(parts, firsts, strict=False)]),
            np.concatenate([part.first for part in parts]),
            np.concatenate([part.second for part in parts]),
            Numbers.chain([part.coefficients for part in parts]),
            max(part.degree for part in parts),
        )

    @staticmethod
    def total(parts: Sequence["Polynomial"]) -> "Polynomial":
        """Row by row."""
        rows = parts[0].rows
        return Polynomial.stack(parts).added_by(np.tile(np.arange(rows), len(parts)), rows)

    def __neg__(self) -> "Polynomial":
        return replace(self, coefficients=-self.coefficients)

    @property
    def is_variable(self) -> Bools:
        return np.not_equal(self.first, ONE)

    @property
    def is_linear(self) -> bool:
        return bool((self.second == ONE).all())

    def terms(self, chosen: Ints | Bools) -> "Polynomial":
        first, second = self.first[chosen], self.second[chosen]
        return Polynomial(self.rows, self.owners[chosen], first, second, self.coefficients[chosen], self.degree)

    def added_by(self, groups: Ints, rows: int) -> "Polynomial":
        """Each row goes into the sum that its group numbers."""
        regrouped = replace(self, rows=rows, owners=groups[self.owners])
        if (np.diff(regrouped.owners) >= 0).all():
            return regrouped
        return regrouped.terms(np.argsort(regrouped.owners, kind="stable"))

    def lengths(self) -> Ints:
        return np.bincount(self.owners, minlength=self.rows)

    def select(self, rows: Ints) -> "Polynomial":
        lengths = self.lengths()
        chosen = self.terms(runs(starts_of(lengths)[rows], lengths[rows]))
        return replace(chosen, rows=len(rows), owners=owners_of(lengths[rows]))

    def scaled(self, operator: str, factors: Numbers) -> "Polynomial":
        """Each row multiplied or divided by its factor."""
        return replace(
            self, coefficients=numbers.calculate(operator, self.coefficients, factors[self.owners], 10 * FEW)
        )

    def times(self, other: "Polynomial") -> "Polynomial":
        """Every term of a row by every term of the other's. Both must be linear."""
        counts = other.lengths()[self.owners]
        left, right = self.terms(owners_of(counts)), other.terms(runs(starts_of(other.lengths())[self.owners], counts))
        coefficients = numbers.calculate("*", left.coefficients, right.coefficients, 10 * FEW)
        first, second = np.maximum(left.first, right.first), np.minimum(left.first, right.first)
        return Polynomial(self.rows, left.owners, first, second, coefficients, self.degree + other.degree)

    def split(self) -> tuple["Polynomial", Numbers]:
        """The terms with a variable, and each row's constant."""
        constant = self.terms(~self.is_variable)
        return self.terms(self.is_variable), numbers.totals_by(constant.owners, constant.coefficients, self.rows)
