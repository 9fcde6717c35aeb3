"""ART1: adaptive resonance clustering of binary rows."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from csnc.art.estimator import Estimator, in_range
from csnc.art.layer import Layer, Presentation, Survey
from csnc.art.rows import blocks_of, require
from csnc.art.weights import BinaryRule, BinaryWeights
from csnc.base.arrays import Array, Bools, Floats, Ints


@dataclass(eq=False, repr=False)
class ART1(Estimator):
    """Clusters rows of 0s and 1s. A row joins a cluster only if the prototype has `vigilance` of the row's 1s.

    `initial_weight` is an uncommitted unit's bottom-up weight, 1 / (1 + n) by default. Learning is fast unless
    `learning_time` says how long each resonance lasts; with `fast_commit`, a new cluster still learns its first row
    at once. `complement` appends 1 - x to each row, so that 0s count too.
    Once `max_clusters` are in use, `when_full` says what becomes of a row that they all refuse: it is an "outlier",
    labelled -1; or "add" a cluster for it; or "lower" the vigilance until one accepts it.
    """

    vigilance: float = 0.7
    _: KW_ONLY
    L: float = 2.0
    initial_weight: float | None = None
    learning_time: float | None = None
    fast_commit: bool = False

    def _new_layer(self, width: int) -> Layer:
        gain, n = in_range("L", self.L, 1), width * (2 if self.complement else 1)
        start = (1.0, 1.0 + n)
        if self.initial_weight is not None:
            start = (in_range("initial_weight", self.initial_weight, 0, gain / (gain - 1 + n)), 1.0)
        time = np.inf if self.learning_time is None else in_range("learning_time", self.learning_time, 0)
        return BinaryLayer(n, bool(self.complement), BinaryRule(gain, *start, time, bool(self.fast_commit)))


class BinaryLayer(Layer):
    rule: BinaryRule
    weights: BinaryWeights

    def __init__(self, width: int, complement: bool, rule: BinaryRule) -> None:
        self.width, self.complement, self.rule = width, complement, rule
        self.words, self.slow = -(-width // 64), rule.time < np.inf
        self.form = complement, self.slow
        graded = np.zeros((0, width if self.slow else 0))
        self.weights = BinaryWeights(np.zeros((self.words, 0), np.uint64), np.zeros(0, np.int64), graded, graded)

    def encode(self, table: Any) -> Array:
        packed = np.zeros((table.shape[0], 8 * self.words), np.uint8)
        for rows, block in blocks_of(table):
            on = block if block.dtype == bool else block == 1
            if on is not block:
                require(on | (block == 0), block, rows, "ART1 takes only 0s and 1s", "ART2 takes graded values")
            bits = np.packbits(np.hstack([on, ~on]) if self.complement else on, axis=1, bitorder="little")
            packed[rows, : bits.shape[1]] = bits
        return packed.view("<u8")

    def decode(self, row: Array) -> Floats:
        octets = np.ascontiguousarray(row, "<u8").view(np.uint8)
        return np.unpackbits(octets, axis=-1, count=self.width, bitorder="little").astype(np.float64)

    def grow(self, more: int) -> None:
        prototypes, sizes, top_down, bottom_up = self.weights
        self.capacity += more
        self.weights = BinaryWeights(
            np.pad(prototypes, ((0, 0), (0, more)), constant_values=~np.uint64(0)),
            np.pad(sizes, (0, more)),
            np.pad(top_down, ((0, more), (0, 0)), constant_values=1),
            np.pad(bottom_up, ((0, more), (0, 0))),
        )

    def present(self, rows: Array, order: Ints, labels: Ints, presentation: Presentation) -> int:
        from csnc.art.art1_kernel import present

        shared = np.zeros(self.capacity, np.int64)
        done, used = present(rows, order, labels, self.weights, self.used, self.rule, presentation, shared)
        self.used = used
        return done

    def survey(self, row: Array) -> Survey:
        from csnc.art.art1_kernel import survey

        found = Survey(np.zeros(self.used + 1), np.zeros(self.used + 1))
        survey(row, self.weights, self.used, self.rule, np.zeros(self.used, np.int64), *found)
        return found

    def expected(self) -> Bools:
        return np.vstack([self.decode(self.weights.prototypes.T[: self.used]), np.ones(self.width)]).astype(bool)

    def uncommitted(self) -> tuple[float, float]:
        return 1.0, self.rule.numerator / self.rule.denominator

    def fingerprint(self) -> Array:
        _, sizes, top_down, bottom_up = self.weights
        # Fast learning only ever clears bits, so it cannot change a prototype and keep its size.
        return np.column_stack([sizes[: self.used], top_down[: self.used], bottom_up[: self.used]])

    @property
    def work(self) -> int:
        return (self.capacity + 8) * (1 + (self.width if self.slow else self.words))

    def top_down(self, clusters: slice) -> Floats:
        return self.weights.top_down[clusters].copy() if self.slow else self.decode(self.weights.prototypes.T[clusters])

    def bottom_up(self, clusters: slice) -> Floats:
        if self.slow:
            return self.weights.bottom_up[clusters].copy()
        return self.rule.gain * self.top_down(clusters) / (self.rule.gain - 1 + self.weights.sizes[clusters, None])
