"""Reads a dimod constrained quadratic model. Its objective and hard linear constraints are an integer program."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, starts_of, sum_by
from csnc.base.diagnostics import Mistake, ProblemError
from csnc.base.index import Index
from csnc.base.limits import Limits
from csnc.base.numbers import FEW, Numbers, as_meant, calculate, totals_by
from csnc.formats.bounds import require_bounds
from csnc.formats.builder import NOWHERE, GraphBuilder
from csnc.formats.names import names_for
from csnc.formats.program import Program, Rows, add_program, objective_of
from csnc.language.literals import Gate, Items
from csnc.language.naming import Namer, as_rows
from csnc.language.polynomials import ONE, Polynomial
from csnc.language.scaling import scale_rows
from csnc.model.graph import Graph
from csnc.model.labels import Labels
from csnc.model.statements import UNBOUNDED, Body, Count, Formula

RTOL, ATOL = 1e-6, 1e-8  # dimod's own tolerances for a constraint.
NOISE = 1e-14  # The share of a number that a few dozen float operations can change it by.
DIGITS = 9  # A float is within NOISE of a decimal this short by chance once in ten thousand.

Made = tuple[Body, Numbers | None]  # A statement's body and its exact weights.


def read_cqm(cqm: Any) -> Graph:
    if not hasattr(cqm, "constraints") or not hasattr(cqm, "vartype"):
        raise ProblemError(f"expected a dimod ConstrainedQuadraticModel, not a {type(cqm).__name__}")
    return _Reader(cqm).read()


class _Reader:
    def __init__(self, cqm: Any) -> None:
        self.cqm, self.builder, self.names = cqm, GraphBuilder("<cqm>", Limits()), names_for(list(cqm.variables))
        self.kinds = np.array([cqm.vartype(label).name for label in cqm.variables], str)
        self.row_names, constraints = names_for(list(cqm.constraints)), list(cqm.constraints.values())
        self.weights = np.array([each.lhs.weight() for each in constraints], np.float64)
        self.is_squared = np.array([each.lhs.penalty() == "quadratic" for each in constraints], bool)
        senses = np.array([each.sense.value for each in constraints], str)
        self.has_low, self.has_high = senses != "<=", senses != ">="

        sides = np.array([each.rhs for each in constraints], np.float64)
        excess, has_long = self._polynomial([each.lhs for each in constraints], sides, self.row_names)
        self.totals, constants = excess.split()
        self.is_linear = sum_by(excess.owners, excess.second != ONE, excess.rows) == 0
        # Such a row was computed in floats, and may hold only within the tolerance.
        loose = np.flatnonzero(has_long & np.isinf(self.weights))
        tolerances = ATOL + RTOL * np.abs(sides[loose])
        self.low, self.high = (
            (-constants).replacing(loose, Numbers(_cut(way * tolerances - constants.floats[loose], DIGITS + 3)))
            for way in (-1, 1)
        )

    def read(self) -> Graph:
        is_hard = np.isinf(self.weights)
        self.literals = add_program(self.builder, self._program(np.flatnonzero(is_hard & self.is_linear)))
        is_count = ~is_hard & self.is_squared & self.is_linear  # dimod squares only those over binaries and spins.
        self._add(is_hard & ~self.is_linear, "require each quadratic row", self._tests)
        self._add(is_count, "minimize w * d * d, for each soft row that is d out", self._counts)
        self._add(~is_hard & ~self.is_squared, "minimize w * d, for each soft row that is d out", self._distances)
        text = "minimize w * d * d, for each soft quadratic row that is d out"
        self._add(~is_hard & self.is_squared & ~self.is_linear, text, self._distances)
        self.builder.measure_by("energy", -1)
        spins = frozenset(name for name, kind in zip(self.names, self.kinds, strict=True) if kind == "SPIN")
        names = dict(zip(self.cqm.variables, self.names, strict=True))
        self.builder.graph.graph["labels"] = Labels(names, spins, deepcopy(self.cqm))
        return self.builder.graph

    def _polynomial(self, expressions: list[Any], sides: Floats, names: list[str]) -> tuple[Polynomial, Bools]:
        """Each expression less its side, with binaries for spins; and which of them have a long decimal."""
        literal = {label: 2 * place for place, label in enumerate(self.cqm.variables)}
        terms: list[tuple[int, int, int, float]] = []
        for row, (expression, side) in enumerate(zip(expressions, sides.tolist(), strict=True)):
            terms += [(row, literal[label], ONE, bias) for label, bias in expression.iter_linear() if bias]
            terms += [(row, literal[u], literal[v], bias) for u, v, bias in expression.iter_quadratic() if bias]
            terms += [(row, ONE, ONE, expression.offset), (row, ONE, ONE, -side)]
        table = np.array(terms, np.float64).reshape(-1, 4)
        (owners, first, second), floats = table[:, :3].astype(np.int64).T, table[:, 3]
        if len(wrong := owners[~(np.abs(floats) < 1e100)]):
            raise ProblemError(f"a number in '{names[wrong[0]]}' is not within the limit of 1e100", self.builder.name)
        coefficients, is_long = _as_meant(floats)
        polynomial = Polynomial(len(expressions), owners, first, second, coefficients)
        if (self.kinds == "SPIN").any():
            polynomial = _without_spins(polynomial, np.append(self.kinds == "SPIN", False))
        return polynomial, sum_by(owners, is_long, len(expressions)) > 0

    def _program(self, chosen: Ints) -> Program:
        self._forbid(self.kinds == "REAL", "is real", "csnc takes only binary, spin and bounded integer variables")
        low = np.ceil(np.array([self.cqm.lower_bound(label) for label in self.cqm.variables], np.float64))
        high = np.floor(np.array([self.cqm.upper_bound(label) for label in self.cqm.variables], np.float64))
        low[self.kinds == "SPIN"] = 0
        totals = self.totals.select(chosen)
        items = Items.of_owners(totals.owners, totals.first, len(chosen))
        ends = (
            bounds[chosen].replacing(free := np.flatnonzero(~binds[chosen]), Numbers(np.full(len(free), end)))
            for bounds, binds, end in ((self.low, self.has_low, -np.inf), (self.high, self.has_high, np.inf))
        )
        rows = Rows([self.row_names[row] for row in chosen], chosen + 1, items, totals.coefficients, *ends)
        proviso, _ = require_bounds(self.names, low, high, rows, self._forbid)

        objective, _ = self._polynomial([self.cqm.objective], np.zeros(1), ["objective"])
        pairs = np.column_stack([objective.first, objective.second])
        terms = Items(starts_of((pairs != ONE).sum(axis=1)), pairs[pairs != ONE].astype(np.int32))
        is_binary = self.kinds != "INTEGER"
        return Program(self.names, low, high, is_binary, rows, terms, objective.coefficients, False, proviso=proviso)

    def _forbid(self, wrong: Bools, problem: str, note: str) -> None:
        if wrong.any():
            raise ProblemError(f"the variable '{self.names[wrong.argmax()]}' {problem}", self.builder.name, note)

    def _add(self, wanted: Bools, text: str, make: Callable[[Namer, Ints], Made]) -> None:
        if not len(rows := np.flatnonzero(wanted)):
            return
        namer, names = self.builder.namer(), self.builder.symbols.column([self.row_names[row] for row in rows])
        try:
            body, weights = make(namer, rows)
        except Mistake as mistake:
            raise self._refusal(rows, make, mistake) from None
        if weights is None:
            self.builder.add("rows", text, body, rows + 1, namer=namer, row=names)
        else:
            self.builder.add("soft rows", text, body, rows + 1, weights, namer=namer, row=names, w=self.weights[rows])

    def _refusal(self, rows: Ints, make: Callable[[Namer, Ints], Made], mistake: Mistake) -> ProblemError:
        """Names the first row that fails by itself."""
        for row in rows:
            try:
                make(self.builder.namer(), np.array([row]))
            except Mistake as own:
                message = f"in the constraint '{self.row_names[row]}', {own.message}"
                return ProblemError(message, self.builder.name, *own.notes)
        return ProblemError(mistake.message, self.builder.name, *mistake.notes)

    def _above(self, namer: Namer, rows: Ints, bounds: Numbers) -> Polynomial:
        """How far each row's total is above its bound, over the problem's own literals."""
        totals, literals = self.totals.select(rows), np.append(self.literals, ONE)
        totals = replace(totals, first=literals[totals.first >> 1], second=literals[totals.second >> 1])
        return Polynomial.total([namer.linear(totals, NOWHERE), Polynomial.of_numbers(-bounds[rows])])

    def _violations(self, namer: Namer, rows: Ints) -> tuple[Polynomial, Ints]:
        """For each bound, a quantity that is positive where it is broken; and its place among the rows."""
        lower, upper = np.flatnonzero(self.has_low[rows]), np.flatnonzero(self.has_high[rows])
        sides = [-self._above(namer, rows[lower], self.low), self._above(namer, rows[upper], self.high)]
        order = np.argsort(owners := np.concatenate([lower, upper]), kind="stable")
        return Polynomial.stack(sides).select(order), owners[order]

    def _tests(self, namer: Namer, rows: Ints) -> Made:
        violations, owners = self._violations(namer, rows)
        tests = Items.of_owners(owners, namer.at_least_zero(-violations, NOWHERE), len(rows))
        return Formula(Gate("and", tests), None), None

    def _counts(self, namer: Namer, rows: Ints) -> Made:
        excess, weights = self._above(namer, rows, self.high), _as_meant(self.weights[rows])[0]
        scaled = scale_rows(excess.coefficients, excess.owners, len(rows))
        if scaled.slack is not None:
            namer.scope.round_off(NOWHERE)
        if scaled.scales is not None:
            weights = calculate("/", weights, calculate("*", scaled.scales, scaled.scales, FEW), FEW)
        items, factors, constants = as_rows(excess, scaled.whole)
        low = np.where(self.has_low[rows], -constants, -UNBOUNDED)
        high = np.where(self.has_high[rows], -constants, UNBOUNDED)
        return Count(items, factors, low, high, weights.floats, scaled.scales), weights

    def _distances(self, namer: Namer, rows: Ints) -> Made:
        violations, owners = self._violations(namer, rows)
        candidates = Polynomial.stack([violations, Polynomial.of_numbers(Numbers(np.zeros(len(rows))))])
        order = np.argsort(owners := np.concatenate([owners, np.arange(len(rows))]), kind="stable")
        distances = namer.greatest(candidates.select(order), owners[order], len(rows), NOWHERE)
        if self.is_squared[rows[0]]:
            distances = namer.linear(distances.times(distances), NOWHERE)
        gains = -calculate("*", _as_meant(self.weights[rows])[0], distances.coefficients, FEW)
        return objective_of(namer, Items.of_columns(distances.first), gains.floats, are_logical=False), gains


def _without_spins(polynomial: Polynomial, is_spin: Bools) -> Polynomial:
    """A spin is twice a binary, less 1. `is_spin` ends with an entry for ONE."""
    for _ in ("first", "second"):
        has_spin = is_spin[polynomial.first >> 1]
        doubled = calculate("*", polynomial.coefficients, Numbers(1.0 + has_spin), 10 * FEW)
        rest = -polynomial.terms(has_spin)
        both = Polynomial.total(
            [replace(polynomial, coefficients=doubled), replace(rest, first=np.full_like(rest.first, ONE))]
        )
        polynomial = replace(both, first=both.second, second=both.first)
    first, second = np.maximum(polynomial.first, polynomial.second), np.minimum(polynomial.first, polynomial.second)
    kept, like = np.unique(Index([polynomial.owners, first - ONE, second - ONE]).first, return_inverse=True)
    coefficients = totals_by(like, polynomial.coefficients, len(kept))
    return Polynomial(polynomial.rows, polynomial.owners[kept], first[kept], second[kept], coefficients)


def _as_meant(floats: Floats) -> tuple[Numbers, Bools]:
    """0.1 + 0.2 means 0.3, and 1 / 3 a third. Also gives those that are no such short decimal or simple fraction."""
    is_whole, short = np.rint(floats) == floats, floats.copy()
    short[~is_whole] = _cut(floats[~is_whole], DIGITS)
    is_short = np.abs(short - floats) <= NOISE * np.abs(floats)
    numbers = as_meant(np.where(is_short, short, floats))
    is_fraction = np.zeros(len(floats), bool) if numbers.fractions is None else numbers.fractions.bottom > 1
    return numbers, ~is_short & ~is_fraction


def _cut(floats: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in floats.tolist()], np.float64)
