"""Builds the ground statements of a problem that did not come from .csn text."""

from collections.abc import Sequence

import numpy as np

from csnc.base.arrays import Array, Ints
from csnc.base.diagnostics import Diagnostic, Location, ProblemError, Source
from csnc.base.limits import Limits
from csnc.base.numbers import Numbers
from csnc.language.frames import Frame
from csnc.language.literals import Gate, Items
from csnc.language.scope import Axis, Declared, Family, Log, Members
from csnc.language.symbols import Symbols
from csnc.language.values import Column, Values
from csnc.model.graph import new_graph
from csnc.model.statements import LARGEST_WEIGHT, Bias, Body, Formula, Pairs, Statement, Terms, items_in, memory_for


class GraphBuilder:
    """Its graph is already ground. It declares its sets and families, so that added statements can name them."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.name, self.limits, self.graph = name, limits, new_graph(name, limits)
        self.symbols: Symbols = self.graph.graph["symbols"]
        self.warnings: list[Diagnostic] = self.graph.graph.setdefault("warnings", [])
        self.families: list[Family] = []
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

    def family(self, name: str, *axes: Axis) -> None:
        family = Family(name, self.size, axes)
        self.size += family.size
        self.afford("hypotheses", self.size)
        self._declare(name, "family", family, Log(spent={"hypotheses": family.size}))
        self.graph.add_edges_from(((axis.name, name) for axis in axes if axis.name in self.graph), is_for_weight=False)
        self.families.append(family)

    def _declare(self, name: str, kind: str, value: Members | Family, log: Log) -> None:
        self.graph.add_node(name, kind=kind, log=log, **{kind: value})
        self.graph.graph["declared"][name] = Declared(kind, Location(Source(self.name, ""), 0, 0))

    def add(
        self,
        label: str,
        text: str,
        body: Body,
        lines: Ints | None = None,
        weights: Numbers | None = None,
        **loop: Array,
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
        columns = {name: Column.of_floats(values) for name, values in loop.items()}
        frame = Frame(self.symbols, size).bind(columns, np.arange(size))
        location = Location(Source(self.name, text, label=label), 0, len(text))
        exact = None if weights is None or weights.is_plain else weights
        log = Log(roundings=[location] if exact is not None and exact.is_rounded else [])
        statement = Statement(text.split()[0], location, frame, body, exact, lines)
        self.graph.add_node(self._statements, kind="statement", statement=statement, log=log)
        literals = np.concatenate([items.literals for items in items_in(body)])
        ends = [2 * family.units.stop for family in self.families]
        for position in np.flatnonzero(np.bincount(np.searchsorted(ends, literals, side="right"))):
            self.graph.add_edge(self.families[position].name, self._statements, is_for_weight=False)
        self._statements += 1

    def quadratic(
        self, first: Ints, second: Ints, weights: Numbers, biases: Numbers, offset: Numbers, ids: Ints | None = None
    ) -> None:
        """Terms of goodness, over units numbered from 0. `ids` has the file's own number for each, if that differs."""
        ids = np.arange(len(biases)) if ids is None else ids
        biased = np.flatnonzero((biases.floats != 0) | biases.rounded)
        biases, pairs = biases[biased], Pairs(Items.of_columns(2 * first, 2 * second), None, weights.floats)
        singles = Bias(Items.of_columns(2 * biased), biases.floats)
        self.add("biases", "bias unit i by w", singles, None, biases, i=ids[biased], w=biases.floats)
        ends = {"i": ids[first], "j": ids[second]}
        self.add("weights", "support unit i, unit j by w", pairs, None, weights, **ends, w=weights.floats)
        if offset.floats.any():
            always = Gate("and", Items(np.zeros(2, np.int64), np.zeros(0, np.int32)))
            self.add("offset", "prefer all() by the offset", Formula(always, offset.floats), None, offset)

    def column(self, atoms: Sequence[float | str]) -> Column:
        return self.symbols.cells(atoms)
