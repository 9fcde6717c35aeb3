"""Ground statements: every instance of a statement, as arrays.

A literal is `2 * unit` for a hypothesis and `2 * unit + 1` for its negation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, owners_of, runs, starts_of
from csnc.base.diagnostics import Location
from csnc.base.numbers import Numbers
from csnc.language.frames import Frame
from csnc.language.scope import Family, Scope
from csnc.language.values import Plain

UNBOUNDED = 2**62
LARGEST_WEIGHT = 1e100  # Sums and squares of weights must stay finite.
Operator = Literal["and", "or", "xor", "even"]


@dataclass(eq=False)
class Items:
    """A list of literals for each instance: instance i has `literals[starts[i]:starts[i + 1]]`."""

    starts: Ints
    literals: Ints

    @staticmethod
    def of_columns(*columns: Ints) -> "Items":
        """One literal from each column for each instance."""
        literals = np.empty((len(columns[0]), len(columns)), np.int32)
        for position, column in enumerate(columns):
            literals[:, position] = column
        return Items(np.arange(0, literals.size + 1, len(columns)), literals.ravel())

    @staticmethod
    def of_owners(owners: Ints, literals: Ints, size: int) -> "Items":
        """From literals that are already in order of their instance."""
        return Items(starts_of(np.bincount(owners, minlength=size)), literals.astype(np.int32, copy=False))

    @staticmethod
    def chain(blocks: Sequence["Items"]) -> "Items":
        """The instances of each block in turn."""
        lengths = np.concatenate([np.zeros(0, np.int64), *(block.lengths for block in blocks)])
        return Items(starts_of(lengths), np.concatenate([np.zeros(0, np.int32), *(b.literals for b in blocks)]))

    @staticmethod
    def side_by_side(blocks: Sequence["Items"]) -> "Items":
        """For each instance, its literals from each block in turn."""
        if len(blocks) == 1:
            return blocks[0]
        owners = np.concatenate([block.owners for block in blocks])
        literals = np.concatenate([block.literals for block in blocks])
        return Items.of_owners(owners, literals[np.argsort(owners, kind="stable")], len(blocks[0]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @property
    def owners(self) -> Ints:
        return owners_of(self.lengths)

    @cached_property
    def width(self) -> int | None:
        """How many literals every instance has, if they all have the same number."""
        width = len(self.literals) // max(len(self), 1)
        return width if (self.lengths == width).all() else None

    def entries(self, rows: Ints) -> Ints:
        """The positions in `literals` of these instances' literals."""
        firsts = self.starts[rows]
        return runs(firsts, self.starts[rows + 1] - firsts)

    def literals_of(self, row: int) -> Ints:
        return self.literals[self.starts[row] : self.starts[row + 1]]

    def select(self, rows: Ints) -> "Items":
        return Items(starts_of(self.starts[rows + 1] - self.starts[rows]), self.literals[self.entries(rows)])

    def where(self, wanted: Bools) -> "Items":
        lengths = self.lengths
        return Items(starts_of(lengths[wanted]), self.literals[wanted.repeat(lengths)])

    def negated(self) -> "Items":
        return Items(self.starts, self.literals ^ 1)


def pair_counts(items: Items, partners: Items | None = None) -> Floats:
    lengths = items.lengths.astype(np.float64)
    return lengths * (lengths - 1) / 2 if partners is None else lengths * partners.lengths


@dataclass(eq=False)
class Gate:
    """A formula with its negations pushed down: an operator over some literals and some other gates.

    `xor` is true when an odd number of its inputs are, and `even` when an even number are.
    """

    operator: Operator
    items: Items
    gates: Sequence["Gate"] = ()

    def negated(self) -> "Gate":
        if self.operator in ("xor", "even"):
            return Gate("even" if self.operator == "xor" else "xor", self.items, self.gates)
        gates = [gate.negated() for gate in self.gates]
        return Gate("or" if self.operator == "and" else "and", self.items.negated(), gates)

    def select(self, rows: Ints) -> "Gate":
        return Gate(self.operator, self.items.select(rows), [gate.select(rows) for gate in self.gates])

    def walk(self) -> Iterator["Gate"]:
        waiting = [self]
        while waiting:
            yield (gate := waiting.pop())
            waiting += gate.gates


@dataclass(eq=False)
class Bias:
    """Adds `weights[i]` for each true item of instance i."""

    items: Items
    weights: Floats


@dataclass(eq=False)
class Pairs:
    """Adds `weights[i]` for each pair of true items, or for each true item with each true partner."""

    items: Items
    partners: Items | None
    weights: Floats

    def select(self, rows: Ints) -> "Pairs":
        partners = None if self.partners is None else self.partners.select(rows)
        return Pairs(self.items.select(rows), partners, self.weights[rows])


@dataclass(eq=False)
class Count:
    """The factors of the true items must total from `low` to `high`. All are scaled to whole numbers.

    No `factors` means 1 each. With `weights` it is soft, and a total that is d out costs weight * d * d.
    """

    items: Items
    factors: Ints | None
    low: Ints
    high: Ints
    weights: Floats | None


@dataclass(eq=False)
class Formula:
    """Must hold, or with `weights`, adds them where it does."""

    gate: Gate
    weights: Floats | None


Body = Bias | Pairs | Count | Formula


def items_in(body: Body) -> list[Items]:
    if isinstance(body, Formula):
        return [gate.items for gate in body.gate.walk()]
    return [body.items, body.partners] if isinstance(body, Pairs) and body.partners is not None else [body.items]


def memory_for(body: Body) -> int:
    """Roughly the most bytes that a search or a check spends on it, as measured on problems of a few million."""
    blocks = items_in(body)
    instances, items = len(blocks[0]), sum(len(block.literals) for block in blocks)
    rules = instances
    if isinstance(body, Formula) and body.gate.gates:
        rules += items
    elif isinstance(body, Formula) and body.gate.operator == "and" and body.weights is None:
        rules = items
    elif isinstance(body, Bias | Pairs) or (body.weights is not None and items <= 2 * instances):
        return 40 * instances + 30 * items  # These become weights, which are far leaner than rules.
    return 40 * instances + 95 * items + 115 * rules


@dataclass(eq=False)
class Statement:
    """One soft or hard statement, with where it was written and its loop's values for each instance."""

    keyword: str
    location: Location
    loop: Frame
    body: Body
    families: Sequence[str]
    exact_weights: Numbers | None = None  # Given if they are not just the shortest decimals of the body's floats.
    lines: Ints | None = None  # For another tool's file, the line of each instance.

    @property
    def hard(self) -> bool:
        return self.body.weights is None

    @property
    def weights(self) -> Numbers:
        assert self.body.weights is not None
        return Numbers(self.body.weights) if self.exact_weights is None else self.exact_weights

    @property
    def instances(self) -> int:
        return self.loop.size


@dataclass(frozen=True)
class MethodChoice:
    """A method's name and options, and where they were written."""

    name: str
    options: dict[str, Plain] = field(default_factory=dict)
    location: Location | None = None


class Terms(NamedTuple):
    """What another format calls the goodness, times `sign`."""

    name: str
    sign: int


@dataclass(eq=False)
class Program:
    """All that a source says. `places` holds (units, their x and y) for each `place` statement."""

    name: str
    scope: Scope
    families: list[Family]
    statements: list[Statement]
    places: list[tuple[Ints, Array]] = field(default_factory=list)
    method: MethodChoice | None = None
    terms: Terms | None = None
