"""An integer program: what CP-SAT and HiGHS are given, whole or with most of its variables fixed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from csnc.base.arrays import Bools, Ints, owners_of, reduce_rows
from csnc.language.literals import Items

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NO_LIMIT = 2**62  # CP-SAT needs the ends of a range to be within half of int64's.
ALWAYS = -1  # The condition of a row that has none.
MOST_ROUNDS, WORTH_A_ROUND = 4, 0.05  # Propagation goes on while it fixes this share. The solver does the rest.


@dataclass(eq=False)
class Rows:
    """Row r asks that `matrix[r] @ values` be from `low[r]` to `high[r]`, if the literal `conditions[r]` is true."""

    matrix: csr_array
    low: Ints
    high: Ints
    conditions: Ints

    @staticmethod
    def of(
        items: Items, factors: Ints | int, low: Ints | int, high: Ints | int, conditions: Ints | int = ALWAYS
    ) -> Rows:
        """From totals over literals. A negated one counts as 1 less its variable."""
        from scipy.sparse import csr_array

        negated = (items.literals & 1).astype(np.int64)
        constants = reduce_rows(np.add, factors * negated, items.starts)
        shape = len(items), int(items.literals.max(initial=0)) // 2 + 1
        matrix = csr_array((factors * (1 - 2 * negated), items.literals >> 1, items.starts.copy()), shape)
        low = np.where(np.less_equal(low, -NO_LIMIT), -NO_LIMIT, low - constants)
        high = np.where(np.greater_equal(high, NO_LIMIT), NO_LIMIT, high - constants)
        return Rows(matrix, low, high, np.broadcast_to(conditions, len(items)))

    @staticmethod
    def chain(blocks: Sequence[Rows], size: int) -> Rows:
        """Over `size` variables, with each at most once in a row."""
        from scipy.sparse import csr_array

        items = Items.chain([Items(block.matrix.indptr, block.matrix.indices) for block in blocks])
        factors = np.concatenate([block.matrix.data for block in blocks])
        matrix = csr_array((factors, items.literals, items.starts), (len(items), size))
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        ends = (np.concatenate([getattr(block, name) for block in blocks]) for name in ("low", "high", "conditions"))
        return Rows(matrix, *ends)

    def __len__(self) -> int:
        return len(self.low)

    def where(self, wanted: Bools) -> Rows:
        return Rows(self.matrix[wanted], self.low[wanted], self.high[wanted], self.conditions[wanted])

    def reach(self, lowest: Ints, highest: Ints) -> tuple[Ints, Ints]:
        """The least and the greatest total of each row."""
        matrix = self.matrix
        ends = matrix.data * lowest[matrix.indices], matrix.data * highest[matrix.indices]
        least, most = (reduce_rows(np.add, pick(*ends), matrix.indptr) for pick in (np.minimum, np.maximum))
        return least, most


class Function(NamedTuple):
    """For each row of `items`, a constraint of CP-SAT's. Under the first two, the row's first item is the result."""

    kind: Literal["lin_max", "int_prod", "bool_xor"]
    items: Items


@dataclass(eq=False)
class IntegerProgram:
    """Whole numbers from `lowest` to `highest`, whose `gains` are to be maximised.

    Each of `apart` has a row for each of some tasks that may not overlap: the variable that is its start, and its
    length.
    """

    lowest: Ints
    highest: Ints
    rows: Rows
    gains: Ints
    functions: Sequence[Function] = ()
    apart: Sequence[Ints] = ()

    @property
    def size(self) -> int:
        return len(self.lowest)

    @property
    def is_linear(self) -> bool:
        return not self.functions and not self.apart and bool((self.rows.conditions == ALWAYS).all())

    def with_rows(self, *more: Rows) -> IntegerProgram:
        return replace(self, rows=Rows.chain([self.rows, *more], self.size))

    def tied_at(self, objective: int) -> IntegerProgram:
        """The answers with just that objective, and nothing to maximise."""
        used = np.flatnonzero(self.gains)
        tie = Rows.of(Items(np.array([0, len(used)]), 2 * used), self.gains[used], objective, objective)
        return replace(self.with_rows(tie), gains=np.zeros_like(self.gains))

    def within(self, lowest: Ints, highest: Ints) -> Restriction | None:
        """What is left between narrower limits, or None if it is plain that nothing is."""
        values, kept = lowest.copy(), np.arange(self.size)
        program = replace(self, lowest=lowest, highest=highest)
        for round_ in range(MOST_ROUNDS):
            program, places = _without_fixed(program)
            kept = kept[places]
            narrowed = _propagated(program)
            if narrowed is None:
                return None
            values[kept] = narrowed.lowest
            fixed = (program.lowest < program.highest).sum() - (narrowed.lowest < narrowed.highest).sum()
            program = narrowed
            if round_ and fixed <= WORTH_A_ROUND * program.size:
                break
        return Restriction(program, kept, values)


class Restriction(NamedTuple):
    """A smaller program over the variables `kept`, with `values` for all the others."""

    program: IntegerProgram
    kept: Ints
    values: Ints

    def whole(self, own: Ints) -> Ints:
        values = self.values.copy()
        values[self.kept] = own
        return values


def _without_fixed(program: IntegerProgram) -> tuple[IntegerProgram, Ints]:
    rows, lowest = program.rows, program.lowest
    is_kept = lowest < program.highest
    is_decided = (rows.conditions != ALWAYS) & ~is_kept[rows.conditions >> 1]
    is_off = is_decided & (lowest[rows.conditions >> 1] == rows.conditions & 1)
    functions = [Function(kind, _unsettled(kind, items, program)) for kind, items in program.functions]
    for variables in (*(items.literals >> 1 for _, items in functions), *(group[:, 0] for group in program.apart)):
        is_kept[variables] = True
    kept, places = np.flatnonzero(is_kept), (is_kept.cumsum() - 1).astype(np.int32)

    def renumbered(literals: Ints) -> Ints:
        closed: Ints = 2 * places[literals >> 1] + (literals & 1)
        return closed

    spent, matrix = rows.matrix @ np.where(is_kept, 0, lowest), rows.matrix[:, kept]
    low, high = (np.where(np.abs(end) == NO_LIMIT, end, end - spent) for end in (rows.low, rows.high))
    conditions = np.where(is_decided | (rows.conditions == ALWAYS), ALWAYS, renumbered(rows.conditions))
    matters = ~is_off & ((np.diff(matrix.indptr) > 0) | (low > 0) | (high < 0))
    smaller = IntegerProgram(
        lowest[kept],
        program.highest[kept],
        Rows(matrix, low, high, conditions).where(matters),
        program.gains[kept],
        [Function(kind, Items(items.starts, renumbered(items.literals))) for kind, items in functions if len(items)],
        [np.column_stack([places[group[:, 0]], group[:, 1]]) for group in program.apart],
    )
    return smaller, kept


def _unsettled(kind: str, items: Items, program: IntegerProgram) -> Items:
    """All but those whose variables are fixed at values that keep them."""
    variables = items.literals >> 1
    is_open = reduce_rows(np.logical_or, program.lowest[variables] < program.highest[variables], items.starts)
    values = np.where(items.literals & 1, 1 - program.lowest[variables], program.lowest[variables])
    firsts = items.starts[:-1]
    if kind == "bool_xor":
        holds = reduce_rows(np.add, values, items.starts) & 1 == 1
    elif kind == "int_prod":
        holds = values[firsts] == values[firsts + 1] * values[firsts + 2]
    else:
        results, values[firsts] = values[firsts], values[firsts + 1]
        holds = results == reduce_rows(np.maximum, values, items.starts)
    return items.where(is_open | ~holds)


def _propagated(program: IntegerProgram) -> IntegerProgram | None:
    """With the limits that each row puts on its variables, and without the rows that cannot be broken."""
    rows, matrix, lowest, highest = program.rows, program.rows.matrix, program.lowest.copy(), program.highest.copy()
    least, most = rows.reach(lowest, highest)
    is_broken, is_binding = (least > rows.high) | (most < rows.low), rows.conditions == ALWAYS
    if (is_broken & is_binding).any():
        return None
    owners, variables = owners_of(np.diff(matrix.indptr)), matrix.indices
    spans = (highest - lowest)[variables] * np.abs(matrix.data)
    for room, sign in ((rows.high - least, 1), (most - rows.low, -1)):
        tight = np.flatnonzero(spans > np.where(is_binding, room, NO_LIMIT)[owners])
        own, steps = variables[tight], room[owners[tight]] // np.abs(matrix.data[tight])
        rises = sign * matrix.data[tight] > 0
        np.minimum.at(highest, own[rises], program.lowest[own[rises]] + steps[rises])
        np.maximum.at(lowest, own[~rises], program.highest[own[~rises]] - steps[~rises])
    false = rows.conditions[is_broken]
    highest[false[false & 1 == 0] >> 1], lowest[false[false & 1 == 1] >> 1] = 0, 1
    if (lowest > highest).any():
        return None
    least, most = rows.reach(lowest, highest)
    matters = ~is_broken & ((least < rows.low) | (most > rows.high))
    return replace(program, lowest=lowest, highest=highest, rows=rows.where(matters))
