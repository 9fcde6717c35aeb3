"""Builds the ground statements of a problem that did not come from .csn text."""

from collections.abc import Sequence

import numpy as np

from csnc.base.arrays import Array, Ints
from csnc.base.diagnostics import Location, ProblemError, Source
from csnc.base.limits import Limits
from csnc.base.numbers import Numbers
from csnc.language.frames import Frame
from csnc.language.scope import Axis, Family, Members, Scope
from csnc.language.statements import (
    LARGEST_WEIGHT,
    Bias,
    Body,
    Formula,
    Gate,
    Items,
    Pairs,
    Program,
    Statement,
    items_in,
    memory_for,
)
from csnc.language.values import Column, Values


class Builder:
    """Its families are declared in a scope, so statements added with --with can name them."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.scope = Scope(Source(name, ""), limits)
        self.program = Program(name, self.scope, [], [])

    @property
    def size(self) -> int:
        return int(self.scope.spent.get("hypotheses", 0))

    def afford(self, what: str, amount: float) -> None:
        self.scope.limits.check_file(what, amount, self.program.name)

    def numbers(self, name: str, first: int, last: int) -> Axis:
        self.afford("hypotheses", last - first + 1)
        return self.axis(name, Column.of_floats(np.arange(first, last + 1)))

    def axis(self, name: str, values: Values) -> Axis:
        self.scope.symbols.admit(values)
        if name.isidentifier():
            self.scope.sets[name], self.scope.declared[name] = Members(values), Location(self.scope.source, 0, 0)
        return Axis(name, Members(values), self.scope.symbols)

    def family(self, name: str, *axes: Axis) -> None:
        family = Family(name, self.size, axes)
        self.afford("hypotheses", self.size + family.size)
        self.scope.spent["hypotheses"] = self.size + family.size
        self.scope.families[name], self.scope.declared[name] = family, Location(self.scope.source, 0, 0)
        self.program.families.append(family)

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
            raise ProblemError(f"a weight is not a number within the limit of {LARGEST_WEIGHT:g}", self.program.name)
        self.scope.spent["bytes of memory"] = self.scope.spent.get("bytes of memory", 0) + memory_for(body)
        self.afford("bytes of memory", self.scope.spent["bytes of memory"])
        columns = {name: Column.of_floats(values) for name, values in loop.items()}
        frame = Frame(self.scope.symbols, size).bind(columns, np.arange(size))
        families, literals = self.program.families, np.concatenate([items.literals for items in items_in(body)])
        touched = np.bincount(np.searchsorted([2 * family.units.stop for family in families], literals, side="right"))
        location = Location(Source(self.program.name, text, label=label), 0, len(text))
        names = [families[position].name for position in np.flatnonzero(touched)]
        if weights is not None and weights.is_rounded:
            self.scope.roundings.append(location)
        if size:
            exact = None if weights is None or weights.is_plain else weights
            self.program.statements.append(Statement(text.split()[0], location, frame, body, names, exact, lines))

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
        return self.scope.symbols.cells(atoms)
