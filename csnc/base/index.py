"""A hash index over rows of integer codes: the one mechanism behind sets, subscripts and joins."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from csnc.base.arrays import Bools, Ints, starts_of

MIXER = np.uint64(0x9E3779B97F4A7C15)
BLOCK = 1 << 15  # Rows looked up at once, so that the temporaries stay in the cache.


class Index:
    """Open addressing, with every row probing in step. `first[i]` is the first row equal to row i."""

    def __init__(self, columns: Sequence[Ints]) -> None:
        self.columns = columns
        size = len(columns[0])
        self._bits = max(12, (2 * size).bit_length())
        self._table: Ints = np.full(1 << self._bits, -1, np.int32 if size < 2**31 else np.int64)
        self.first = np.empty(size, np.int64)
        for begin in range(0, size, BLOCK):
            block = [column[begin : begin + BLOCK] for column in columns]
            rows, slots = np.arange(begin, begin + len(block[0])), self._slots(block)
            while len(rows):
                free = self._table[slots] < 0
                self._table[slots[free][::-1]] = rows[free][::-1]  # The last assignment stands.
                self.first[rows] = held = self._table[slots]
                moving = self._differ(held, [column[rows] for column in columns])
                rows, slots = rows[moving], self._next(slots[moving])

    @property
    def distinct(self) -> Ints:
        """The rows that are the first of their kind."""
        return np.flatnonzero(self.first == np.arange(len(self.first)))

    def find(self, keys: Sequence[Ints]) -> Ints:
        """The first row equal to each key, or -1."""
        found: Ints = np.full(len(keys[0]), -1)
        for begin in range(0, len(found) if len(self.first) else 0, BLOCK):
            block = [key[begin : begin + BLOCK] for key in keys]
            slots, answers = self._slots(block), found[begin : begin + BLOCK]
            answers[:] = self._table.take(slots)
            rows = (self._differ(answers, block) & (answers >= 0)).nonzero()[0]
            while len(rows):
                slots[rows] = self._next(slots[rows])
                answers[rows] = held = self._table[slots[rows]]
                rows = rows[self._differ(held, [key[rows] for key in block]) & (held >= 0)]
        return found

    def matches(self, keys: Sequence[Ints]) -> tuple[Ints, Ints, Ints]:
        """All rows equal to each key, as (rows, firsts, counts): key k has `counts[k]` from `rows[firsts[k]]`."""
        rows, starts, counts = self._groups
        found = self.find(keys)
        return rows, starts[found], counts[found]

    @cached_property
    def _groups(self) -> tuple[Ints, Ints, Ints]:
        counts = np.bincount(self.first, minlength=len(self.first) + 1)  # The extra 0 answers for -1.
        return np.argsort(self.first, kind="stable"), starts_of(counts), counts

    def _slots(self, columns: Sequence[Ints]) -> Ints:
        mixed = np.zeros(len(columns[0]), np.uint64)
        for column in columns:
            mixed ^= column.astype(np.int64, copy=False).view(np.uint64)
            mixed ^= mixed >> np.uint64(32)  # Whole numbers differ only in their high bits.
            mixed *= MIXER
        mixed >>= np.uint64(64 - self._bits)
        return mixed.view(np.int64)

    def _next(self, slots: Ints) -> Ints:
        return (slots + 1) & (len(self._table) - 1)

    def _differ(self, rows: Ints, keys: Sequence[Ints]) -> Bools:
        differ: Bools = self.columns[0].take(rows) != keys[0]
        for column, key in zip(self.columns[1:], keys[1:], strict=True):
            differ |= column.take(rows) != key
        return differ
