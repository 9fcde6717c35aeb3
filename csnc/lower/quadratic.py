"""Adds up a quadratic function of binary units from terms over literals."""

from __future__ import annotations

from collections.abc import Iterator
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.language.literals import Items, pairs_between
from csnc.model.statements import Pairs

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK = 1 << 21  # Pairs listed at once.


class Quadratic:
    """`offset + biases . a + the sum of weight * a[i] * a[j]`. Repeated terms add up."""

    def __init__(self, size: int) -> None:
        self.offset = 0.0
        self.biases = np.zeros(size)
        self.pairs: list[tuple[Ints, Ints, Floats]] = []
        self._matrix: csr_array | None = None
        self._summing = Lock()  # A search that ran out of time may still be at it when the next begins.

    @staticmethod
    def of(weights: csr_array, biases: Floats, offset: float = 0.0) -> Quadratic:
        whole = Quadratic(0)
        whole.offset, whole.biases, whole._matrix = offset, biases, weights
        return whole

    @property
    def size(self) -> int:
        return len(self.biases)

    def grow(self, size: int) -> None:
        self.biases = np.concatenate([self.biases, np.zeros(size - self.size)])

    def add_literals(self, literals: Ints, weights: Array) -> None:
        """`not a` is `1 - a`."""
        if len(literals) > self.size:
            totals = np.bincount(literals, weights, 2 * self.size)
            self.offset += float(totals[1::2].sum())
            self.biases += totals[::2] - totals[1::2]
            return
        negated = (literals & 1).astype(bool)
        self.offset += float(weights[negated].sum())
        np.add.at(self.biases, literals >> 1, np.where(negated, -1.0, 1.0) * weights)

    def add_products(self, first: Ints, second: Ints, weights: Array) -> None:
        if np.bitwise_or.reduce(first | second, initial=0) & 1:
            first_negated, second_negated = (first & 1).astype(bool), (second & 1).astype(bool)
            self.add_literals(second[first_negated], weights[first_negated])
            weights = np.where(first_negated, -weights, weights)
            self.add_literals(first[second_negated] & ~1, weights[second_negated])
            weights = np.where(second_negated, -weights, weights)
        first, second = first >> 1, second >> 1
        if (same := first == second).any():
            np.add.at(self.biases, first[same], weights[same])
            first, second, weights = first[~same], second[~same], weights[~same]
        self.pairs.append((first, second, weights))

    def add_pairs_within(self, items: Items, weights: Floats, factors: Floats | None = None) -> None:
        """For each instance and each two of its items, its weight times both their factors."""
        for rows, width in _by_length(items):
            whole = items.width == width
            entries = slice(None) if whole else items.entries(rows)
            literals = items.literals[entries].reshape(-1, width)
            if width == 2 and factors is None:
                self.add_products(literals[:, 0], literals[:, 1], weights if whole else weights[rows])
                continue
            left, right = (side.astype(np.int32) for side in np.triu_indices(width, 1))
            step = max(1, BLOCK // len(left))
            for begin in range(0, len(rows), step):
                block = slice(begin, begin + step)
                products = weights[rows[block]].repeat(len(left))
                if factors is not None:
                    scale = factors[entries].reshape(-1, width)[block]
                    products *= (scale.take(left, axis=1) * scale.take(right, axis=1)).ravel()
                first, second = literals[block].take(left, axis=1), literals[block].take(right, axis=1)
                self.add_products(first.ravel(), second.ravel(), products)

    def add_pairs(self, pairs: Pairs) -> None:
        items, partners, weights = pairs.items, pairs.partners, pairs.weights
        if partners is None:
            self.add_pairs_within(items, weights)
            return
        first, second, rows = pairs_between(items, partners)
        self.add_products(first, second, weights[rows])

    def matrix(self) -> csr_array:
        """The symmetric weights, with no stored zeros. Once they are asked for, no more pairs can be added."""
        with self._summing:
            if self._matrix is None:
                self._matrix = self._sum_pairs()
            return self._matrix

    def __getstate__(self) -> tuple[csr_array, Floats, float]:
        return self.matrix(), self.biases, self.offset

    def __setstate__(self, state: tuple[csr_array, Floats, float]) -> None:
        vars(self).update(vars(Quadratic.of(*state)))

    def _sum_pairs(self) -> csr_array:
        """It uses up the list of pairs, which can be most of the memory."""
        from scipy.sparse import coo_array

        nothing = np.zeros(0, np.int32)
        pairs, self.pairs = self.pairs or [(nothing, nothing, np.zeros(0))], []
        first, second, weights = (
            part[0] if len(part) == 1 else np.concatenate(part) for part in zip(*pairs, strict=True)
        )
        del pairs
        coordinates = first.astype(np.int32, copy=False), second.astype(np.int32, copy=False)
        directed = coo_array((weights, coordinates), shape=(self.size, self.size)).tocsr()
        del first, second, weights, coordinates
        symmetric: csr_array = directed + directed.T
        return symmetric


def _by_length(items: Items) -> Iterator[tuple[Ints, int]]:
    """The instances that have two or more items, grouped by how many."""
    if items.width is not None:
        if items.width > 1:
            yield np.arange(len(items)), items.width
        return
    lengths = items.lengths
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if lengths[rows[0]] > 1:
            yield rows, int(lengths[rows[0]])
