"""Builds the ground statements of a problem that did not come from .csn text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from csnc.base.arrays import Array, Ints, runs, starts_of
from csnc.base.diagnostics import Diagnostic, Location, ProblemError, Source, Span
from csnc.base.limits import Limits
from csnc.base.numbers import FEW, Numbers, calculate
from csnc.language.frames import Frame
from csnc.language.literals import Gate, Items
from csnc.language.naming import Namer
from csnc.language.polynomials import Polynomial
from csnc.language.scope import Axis, Computed, Declared, Family, Log, Members, Scope
from csnc.language.symbols import Symbols
from csnc.language.values import Column, Values
from csnc.language.variables import FIRST_BIT, FIRST_COMPUTED, steps_for
from csnc.model.graph import new_graph
from csnc.model.statements import (
    LARGEST_WEIGHT,
    Bias,
    Body,
    Formula,
    LineNumbers,
    Pairs,
    Statement,
    Terms,
    items_in,
    memory_for,
)

NOWHERE = Span(0, 0)


class GraphBuilder:
    """Its graph is already ground. It declares its sets and families, so that added statements can name them."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.name, self.limits, self.graph = name, limits, new_graph(name, limits)
        self.symbols: Symbols = self.graph.graph["symbols"]
        self.warnings: list[Diagnostic] = self.graph.graph.setdefault("warnings", [])
        self.families: list[Family] = []
        self.integers: Computed | None = None
        self.size = self._statements = self._memory = 0

    def afford(self, what: str, amount: float) -> None:
        self.limits.check_file(what, amount, self.name)

    def measure_by(self, name: str, sign: int) -> None:
        """The format's own word for goodness times `sign`."""
        self.graph.graph["terms"] = Terms(name, sign)

    def numbers(self, name: str, first: int, last: int) -> Axis:
        self.afford("hypotheses", last - first + 1)
        return self.axis(name, Column.of_floats(np.arange(first, last + 1)))

    def axis(self, name: str, values: Values) -> Axis:
        members = Members(values)
        if name.isidentifier():
            self._declare(name, "set", members, Log())
        return Axis(name, members, self.symbols)

    def family(self, name: str, *axes: Axis, has_own_names: bool = False) -> None:
        family = Family(name, self.size, axes, has_own_names=has_own_names)
        self.size += family.size
        self.afford("hypotheses", self.size)
        self._declare(name, "family", family, Log(spent={"hypotheses": family.size}))
        self.graph.add_edges_from(((axis.name, name) for axis in axes if axis.name in self.graph), is_for_weight=False)
        self.families.append(family)

    def named_hypotheses(self, name: str, names: Column) -> Ints:
        """A family whose members are printed as just their `names`. Gives their literals."""
        self.family(name, Axis("name", Members(names), self.symbols), has_own_names=True)
        return 2 * np.arange(self.families[-1].first, self.size, dtype=np.int32)

    def named_integers(self, name: str, names: Column, low: Ints, high: Ints) -> Ints:
        """The same for the problem's one family of integers, each with its own range."""
        (steps, owners), namer = steps_for(high - low), self.namer()
        namer.scope.spend("bits of integers", len(steps), NOWHERE)
        counts = np.bincount(owners, minlength=len(low))
        labels = self.symbols.column([f"bit{place}" for place in range(counts.max())])
        places = Members((names[owners], labels[runs(np.zeros_like(counts), counts)]))
        bits = Items(starts_of(counts), 2 * (FIRST_BIT + np.arange(len(steps), dtype=np.int32)))
        literals = namer.define("integer", bits, steps, low, NOWHERE)
        self.integers = Computed(name, 0, (Axis("name", Members(names), self.symbols),), has_own_names=True)
        self.integers.bits = Family(name, FIRST_BIT, (Axis("bit", places, self.symbols),), has_own_names=True)
        self.integers.quantity = Polynomial.of_literals(literals)
        self._declare(name, "integer", self.integers, namer.scope.log)
        return literals

    def namer(self) -> Namer:
        """For the computed variables of one statement, which `add` must then be given."""
        return Namer(Scope(Source(self.name, ""), self.limits, self.symbols, variables=self.graph.graph["variables"]))

    def _declare(self, name: str, kind: str, value: Members | Family, log: Log) -> None:
        self.graph.add_node(name, kind=kind, log=log, **{kind: value})
        self.graph.graph["declared"][name] = Declared(kind, Location(Source(self.name, ""), 0, 0))

    def add(
        self,
        label: str,
        text: str,
        body: Body,
        lines: LineNumbers | None = None,
        weights: Numbers | None = None,
        namer: Namer | None = None,
        **loop: Array | Column,
    ) -> None:
        """`text` says what each instance does, `lines` where each is in the file, and `loop` gives its values.

        `weights` are the body's own, with every digit.
        """
        size = len(items_in(body)[0])
        if body.weights is not None and not (np.abs(body.weights) <= LARGEST_WEIGHT).all():
            raise ProblemError(f"a weight is not a number within the limit of {LARGEST_WEIGHT:g}", self.name)
        if not size:
            return
        self._memory += memory_for(body)
        self.afford("bytes of memory", self._memory)
        columns = {name: each if isinstance(each, Column) else Column.of_floats(each) for name, each in loop.items()}
        frame = Frame(self.symbols, size).bind(columns, np.arange(size))
        location = Location(Source(self.name, text, label=label), 0, len(text))
        exact = None if weights is None or weights.is_plain else weights
        log = namer.scope.log if namer else Log()
        log.doubts = [location] if log.doubts else []
        log.roundings = [location] if log.roundings or (exact is not None and exact.is_rounded) else []
        statement = Statement(text.split()[0], location, frame, body, exact, lines)
        self.graph.add_node(self._statements, kind="statement", statement=statement, log=log)
        literals = np.concatenate([items.literals for items in items_in(body)])
        ends = [2 * family.units.stop for family in self.families]
        if literals.max(initial=0) >= 2 * FIRST_COMPUTED:  # It may be computed from any of them.
            used = [*self.families, *filter(None, [self.integers])]
        else:
            positions = np.flatnonzero(np.bincount(np.searchsorted(ends, literals, side="right")))
            used = [self.families[position] for position in positions]
        self.graph.add_edges_from(((family.name, self._statements) for family in used), is_for_weight=False)
        self._statements += 1

    def quadratic(
        self,
        first: Ints,
        second: Ints,
        weights: Numbers,
        biases: Numbers,
        offset: Numbers,
        ids: Ints | None = None,
        *,
        is_one_way: bool = False,
    ) -> None:
        """Terms of goodness, over units numbered from 0. `ids` has the file's own number for each, if that differs.

        A weight that `is_one_way` goes from the first unit to the second.
        """
        ids = np.arange(len(biases)) if ids is None else ids
        biased = np.flatnonzero((biases.floats != 0) | biases.rounded)
        biases = biases[biased]
        singles = Bias(Items.of_columns(2 * biased), biases.floats)
        self.add("biases", "bias unit i by w", singles, None, biases, i=ids[biased], w=biases.floats)
        ends: dict[str, Any] = {"i": ids[first], "j": ids[second]}
        if is_one_way:
            halves = calculate("/", weights, Numbers(np.full(len(weights), 2.0)), FEW)
            pairs = Pairs(Items.of_columns(2 * first), Items.of_columns(2 * second), halves.floats, is_one_way=True)
            self.add("weights", "support unit i to unit j by w", pairs, None, halves, **ends, w=weights.floats)
        else:
            pairs = Pairs(Items.of_columns(2 * first, 2 * second), None, weights.floats)
            self.add("weights", "support unit i, unit j by w", pairs, None, weights, **ends, w=weights.floats)
        if offset.floats.any():
            always = Gate("and", Items(np.zeros(2, np.int64), np.zeros(0, np.int32)))
            self.add("offset", "prefer all() by the offset", Formula(always, offset.floats), None, offset)

    def column(self, atoms: Sequence[float | str]) -> Column:
        return self.symbols.cells(atoms)
