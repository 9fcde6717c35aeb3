"""An integer program as LP, MPS and OPB files state it, and its ground statements."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, reduce_rows, sum_by
from csnc.base.diagnostics import Mistake, ProblemError
from csnc.base.numbers import Numbers
from csnc.formats.builder import NOWHERE, GraphBuilder
from csnc.language.literals import Gate, Items
from csnc.language.naming import LARGEST_VALUE, Namer
from csnc.language.polynomials import Polynomial
from csnc.language.scaling import scale_rows
from csnc.language.values import Column
from csnc.model.statements import UNBOUNDED, Count, Formula, LineNumbers, Objective, Pairs


@dataclass(eq=False)
class Rows:
    """Row r asks that its factors times its items total from `low[r]` to `high[r]`, either of which may be infinite."""

    names: Sequence[str]
    lines: LineNumbers
    items: Items
    factors: Numbers
    low: Numbers
    high: Numbers


@dataclass(eq=False)
class Program:
    """Variable v is a whole number from `low[v]` to `high[v]`. Its literal is 2v, and only a binary one is negated.

    In the rows, numbers past those of the variables stand for the `products`, which are of binaries.
    The objective is a sum of `weights`, each times the product of one of the `terms`. A constant's is empty.
    """

    names: Sequence[str]
    low: Floats
    high: Floats
    is_binary: Bools
    rows: Rows
    terms: Items
    weights: Numbers
    maximises: bool
    products: Items = field(default_factory=lambda: Items.chain([]))
    proviso: str = ""  # What a conflict among the rows takes for granted.
    dominated: Sequence[str] = ()  # The integers with a bound that rests on the objective.


def add_program(builder: GraphBuilder, program: Program) -> Ints:
    """Gives the literal of each variable."""
    builder.graph.graph["dominated"] = program.dominated
    try:
        statements = _Statements(builder, program)
        statements.add_fixings()
        statements.add_rows()
        statements.add_objective()
    except Mistake as mistake:
        raise ProblemError(mistake.message, builder.name, *mistake.notes) from None
    return statements.literals


class _Statements:
    def __init__(self, builder: GraphBuilder, program: Program) -> None:
        self.builder, self.program, self.names = builder, program, builder.symbols.column(program.names)
        binaries, integers = np.flatnonzero(program.is_binary), np.flatnonzero(~program.is_binary)
        self.literals = np.zeros(len(program.names), np.int32)
        if len(binaries):
            self.literals[binaries] = builder.named_hypotheses("binary", self.names[binaries])
        if len(integers):
            low, high = (ends[integers].astype(np.int64) for ends in (program.low, program.high))
            self.literals[integers] = builder.named_integers("general", self.names[integers], low, high)
        self.is_binary = np.concatenate([program.is_binary, np.ones(len(program.products), bool)])
        sizes = np.maximum(np.maximum(-program.low, program.high), 1)
        self.sizes = np.concatenate([sizes, np.ones(len(program.products))])

    def _ours(self, items: Items) -> Items:
        return Items(items.starts, self.literals[items.literals >> 1] ^ (items.literals & 1).astype(np.int32))

    def add_fixings(self) -> None:
        program = self.program
        fixed = np.flatnonzero(program.is_binary & (program.low == program.high))
        values = program.low[fixed]
        body = Formula(Gate("and", Items.of_columns(self.literals[fixed] + (values == 0))), None)
        self.builder.add("bounds", "require variable == value", body, variable=self.names[fixed], value=values)

    def add_rows(self) -> None:
        """A row of binaries is a count, which the solvers know best. Any other is a test of each of its bounds."""
        rows, namer = self.program.rows, self.builder.namer()
        self.builder.afford("items", len(rows.items.literals))
        if len(self.program.products):
            products = namer.formula(Gate("and", self._ours(self.program.products)), NOWHERE)
            self.literals = np.concatenate([self.literals, products])
        variables, names = rows.items.literals >> 1, self.builder.symbols.column(rows.names)
        with np.errstate(over="ignore"):
            reach = sum_by(rows.items.owners, np.abs(rows.factors.floats) * self.sizes[variables], len(rows.names))
        if len(wrong := np.flatnonzero(~(reach < 1e100))):
            raise self._too_wide(wrong[0])
        far = np.ceil(2 * reach + 1)
        sides = _Side(rows.low, far, 1), _Side(rows.high, far, -1)
        is_count = reduce_rows(np.logical_and, self.is_binary[variables], rows.items.starts, True)

        binds = sides[0].binds | sides[1].binds
        text, counted, tested = "require each row", np.flatnonzero(binds & is_count), np.flatnonzero(binds & ~is_count)
        if len(tested):
            body, lines = self._tests(namer, tested, sides), _Selection(rows.lines, tested)
            self.builder.add("rows", text + self.program.proviso, body, lines, namer=namer, row=names[tested])
            namer = self.builder.namer()
        count = self._count(namer, counted, *sides)
        self.builder.add("rows", text, count, _Selection(rows.lines, counted), namer=namer, row=names[counted])

    def _select(self, chosen: Ints) -> tuple[Items, Numbers]:
        rows = self.program.rows
        if len(chosen) == len(rows.names):
            return self._ours(rows.items), rows.factors
        return self._ours(rows.items.select(chosen)), rows.factors[rows.items.entries(chosen)]

    def _count(self, namer: Namer, chosen: Ints, lower: "_Side", upper: "_Side") -> Count:
        (items, factors), each = self._select(chosen), np.arange(len(chosen))
        entries = Numbers.chain([factors, lower.bounds[chosen], upper.bounds[chosen]])
        scaled = scale_rows(entries, np.concatenate([items.owners, each, each]), len(chosen))
        if scaled.spoilt is not None and scaled.spoilt.any():
            raise self._too_wide(chosen[scaled.spoilt.argmax()])
        whole, low, high = np.split(scaled.whole, [len(factors), len(factors) + len(chosen)])
        if scaled.slack is not None:  # Widened, it allows every state that the true row does.
            namer.scope.round_off(NOWHERE)
            slack = np.ceil(scaled.slack).astype(np.int64)
            low, high = low - slack, high + slack
        low, high = np.where(lower.binds[chosen], low, -UNBOUNDED), np.where(upper.binds[chosen], high, UNBOUNDED)
        return Count(items, None if (whole == 1).all() else whole, low, high, None, scaled.scales)

    def _tests(self, namer: Namer, chosen: Ints, sides: Sequence["_Side"]) -> Formula:
        tests = []
        for side in sides:
            own = np.flatnonzero(side.binds[chosen])
            items, factors = self._select(chosen[own])
            totals = Polynomial.of_literals(items.literals, factors).added_by(items.owners, len(own))
            excess = Polynomial.total([totals, Polynomial.of_numbers(-side.bounds[chosen[own]])])
            literals = namer.at_least_zero(excess if side.sign > 0 else -excess, NOWHERE)
            tests.append(Items.of_owners(own, literals, len(chosen)))
        return Formula(Gate("and", Items.side_by_side(tests)), None)

    def _too_wide(self, row: int) -> ProblemError:
        rows = self.program.rows
        return ProblemError(
            f"the numbers in row '{rows.names[row]}' span more than 18 digits, so they cannot be added exactly",
            f"{self.builder.name}:{rows.lines[row]}",
            "round them, or rescale the largest and the smallest",
        )

    def add_objective(self) -> None:
        """An instance for each term, so that explanations name its variables."""
        program, builder = self.program, self.builder
        terms, lengths = program.terms, program.terms.lengths
        keyword, gains = ("maximize", program.weights) if program.maximises else ("minimize", -program.weights)
        is_logical = reduce_rows(np.logical_and, self.is_binary[terms.literals >> 1], terms.starts, True)

        def add(wanted: Bools, text: str, *names: str) -> None:
            if not len(rows := np.flatnonzero(wanted & ((gains.floats != 0) | gains.rounded))):
                return
            own, weights, namer = terms.select(rows), gains[rows], builder.namer()
            loop: dict[str, Column] = {"w": Column.of_floats(program.weights.floats[rows])}
            loop |= {name: self.names[own.literals[own.starts[:-1] + at] >> 1] for at, name in enumerate(names)}
            body = objective_of(namer, self._ours(own), weights.floats, are_logical=bool(is_logical[rows[0]]))
            builder.add("objective", f"{keyword} {text}", body, None, weights, namer=namer, **loop)

        add(lengths == 1, "w * x, for each linear term", "x")
        add((lengths == 2) & is_logical, "w * x * y, for each product of binaries", "x", "y")
        add((lengths == 2) & ~is_logical, "w * x * y, for each product with an integer", "x", "y")
        add(lengths > 2, "w * x * y * ..., for each longer product", "x", "y")
        add(lengths == 0, "w, the constant")
        if len(terms):
            builder.measure_by("objective", 1 if program.maximises else -1)


class _Side:
    """The rows' lower bounds, or with a `sign` of -1 their upper ones. One that is past `far` would waste digits."""

    def __init__(self, bounds: Numbers, far: Floats, sign: int) -> None:
        self.sign, self.binds = sign, sign * bounds.floats >= -far
        rows = np.flatnonzero(np.abs(bounds.floats) > far)
        self.bounds = bounds.replacing(rows, Numbers(np.where(self.binds, sign * far, 0)[rows]))


@dataclass(eq=False)
class _Selection:
    lines: LineNumbers
    rows: Ints

    def __getitem__(self, row: int) -> int:
        return int(self.lines[int(self.rows[row])])


def objective_of(namer: Namer, terms: Items, weights: Floats, *, are_logical: bool) -> Pairs | Formula | Objective:
    """For terms of one length, or all longer than two."""
    size, length = len(terms), int(terms.lengths[0])
    if length > 2:
        return Formula(Gate("and", terms), weights)
    if length == 2 and are_logical:
        return Pairs(terms, None, weights)
    if length == 0:
        ones = np.ones(size, np.int64)
        return Objective(terms, ones[:0], ones, ones, ones, np.ones(size), weights)
    literals, zeros = terms.literals, np.zeros(size, np.int64)
    if length == 2:
        sizes = np.abs(namer.scope.variables.range_of(literals)).max(axis=0).astype(np.float64)
        if (sizes[::2] * sizes[1::2] > LARGEST_VALUE).any():
            message = "a product in the objective can pass the limit of 15 digits"
            raise Mistake(NOWHERE, message, "narrow the bounds of its variables")
        literals = namer.define("product", terms, np.ones(2 * size, np.int64), zeros, NOWHERE)
    low, high = namer.scope.variables.range_of(literals)
    reach = np.maximum(-low, high).astype(np.float64)
    return Objective(Items.of_columns(literals), zeros + 1, zeros, low, high, np.maximum(reach, 1), weights)
