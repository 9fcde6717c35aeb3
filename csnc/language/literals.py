"""Ground items and formulas, for every row of a loop at once.

A literal is `2 * unit` for a hypothesis and `2 * unit + 1` for its negation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, owners_of, runs, starts_of

Operator = Literal["and", "or", "xor", "even"]


@lru_cache
def _one_row(width: int) -> Ints:
    """The starts of a single instance, which one-line statements share."""
    return np.array([0, width])


@dataclass(eq=False)
class Items:
    """A list of literals for each instance: instance i has `literals[starts[i]:starts[i + 1]]`."""

    starts: Ints
    literals: Ints

    @staticmethod
    def of_columns(*columns: Ints) -> "Items":
        """One literal from each column for each instance."""
        size, width = len(columns[0]), len(columns)
        literals = np.empty(size * width, np.int32)
        for position, column in enumerate(columns):
            literals[position::width] = column
        return Items(_one_row(width) if size == 1 else np.arange(0, size * width + 1, width), literals)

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

    @property
    def width(self) -> int | None:
        """How many literals every instance has, if they all have the same number."""
        return len(self.literals) if len(self.starts) == 2 else self._common_width

    @cached_property
    def _common_width(self) -> int | None:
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


def pairs_between(items: Items, partners: Items) -> tuple[Ints, Ints, Ints]:
    """Each item with each partner of its instance: the two literals, and that instance."""
    owners = items.owners
    counts = partners.lengths[owners]
    return (
        items.literals.repeat(counts),
        partners.literals[runs(partners.starts[owners], counts)],
        owners.repeat(counts),
    )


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
