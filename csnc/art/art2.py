"""ART2: adaptive resonance clustering of graded rows, by their direction."""

from dataclasses import KW_ONLY, dataclass
from math import sqrt
from typing import Any

import numpy as np

from csnc.art.estimator import Estimator, in_range
from csnc.art.layer import Layer, Presentation, Survey
from csnc.art.rows import blocks_of, require
from csnc.art.weights import GradedRule, GradedWeights
from csnc.base.arrays import Array, Floats, Ints
from csnc.base.options import whole_number

MOST_UPDATES = 1_000_000  # Ends fast learning even if the weights never come to rest.
LARGEST = 1e150  # Its square must not overflow.


@dataclass(eq=False, repr=False)
class ART2(Estimator):
    """Clusters rows of numbers that are 0 or more. `a` to `e` are the textbook's constants.

    `theta` is the noise threshold, 1 / sqrt(n) by default. `initial_weight` defaults to half of its bound,
    1 / ((1 - d) sqrt(n)). Each resonance makes `updates` weight updates: 1 is slow learning, and None is fast
    learning, which goes on until the weights stop changing. `signed` gives negative values inputs of their own,
    and `complement` appends 1 - x to rows that lie from 0 to 1. The other options are ART1's.
    """

    vigilance: float = 0.9
    _: KW_ONLY
    theta: float | None = None
    initial_weight: float | None = None
    learning_rate: float = 0.6
    updates: int | None = 100
    signed: bool = False
    a: float = 10.0
    b: float = 10.0
    c: float = 0.1
    d: float = 0.9
    e: float = 1e-12

    def _new_layer(self, width: int) -> Layer:
        n = width * (2 if self.signed else 1) * (2 if self.complement else 1)
        c, d, root = in_range("c", self.c, 0), in_range("d", self.d, 0, 1), sqrt(max(n, 1))
        in_range("c * d / (1 - d)", round(c * d / (1 - d), 12), 0, 1, ends="[]")
        bound = 1 / ((1 - d) * root)
        start = bound / 2 if self.initial_weight is None else self.initial_weight
        rule = GradedRule(
            a=in_range("a", self.a, 0, ends="[)"),
            b=in_range("b", self.b, 0, ends="[)"),
            c=c,
            d=d,
            e=in_range("e", self.e, 0, 1, ends="[)"),
            theta=1 / root if self.theta is None else in_range("theta", self.theta, 0, 1, ends="[)"),
            rate=in_range("learning_rate", self.learning_rate, 0, 1, ends="(]"),
            updates=MOST_UPDATES if self.updates is None else whole_number("updates", self.updates, 1, MOST_UPDATES),
            start=in_range("initial_weight", start, 0, bound, ends="(]"),
        )
        return GradedLayer(n, bool(self.signed), bool(self.complement), rule)


class GradedLayer(Layer):
    rule: GradedRule
    weights: GradedWeights

    def __init__(self, width: int, signed: bool, complement: bool, rule: GradedRule) -> None:
        self.width, self.signed, self.complement, self.rule = width, signed, complement, rule
        self.form = signed, complement
        self.weights = GradedWeights(np.zeros((0, width)), np.zeros((0, width)))

    def encode(self, table: Any) -> Array:
        encoded = np.zeros((table.shape[0], self.width))
        for rows, block in blocks_of(table):
            values = block.astype(np.float64)
            finite = f"ART2 takes finite values, up to a limit of {LARGEST:g}"
            require(np.abs(values) < LARGEST, block, rows, finite, "fill in or drop any NaN or inf")
            if self.complement:
                require(np.abs(values) <= 1, block, rows, "complement coding takes values up to 1", "rescale them")
            if self.signed:
                values = np.maximum(np.hstack([values, -values]), 0)
            require(
                values >= 0, block, rows, "ART2 takes no negative values", "Negative values in data need signed=True"
            )
            encoded[rows] = np.hstack([values, 1 - values]) if self.complement else values
        return encoded

    def decode(self, row: Array) -> Floats:
        return row.copy()

    def grow(self, more: int) -> None:
        self.capacity += more
        self.weights = GradedWeights(*(np.pad(weights, ((0, more), (0, 0))) for weights in self.weights))

    def present(self, rows: Array, order: Ints, labels: Ints, presentation: Presentation) -> int:
        from csnc.art.art2_kernel import present

        done, used = present(
            rows, order, labels, self.weights, self.used, self.rule, presentation, np.zeros((3, self.width))
        )
        self.used = used
        return done

    def survey(self, row: Array) -> Survey:
        from csnc.art.art2_kernel import survey

        found = Survey(np.zeros(self.used + 1), np.zeros(self.used + 1))
        survey(row, self.weights, self.used, self.rule, np.zeros((3, self.width)), *found)
        return found

    def uncommitted(self) -> tuple[float, float]:
        return 0.0, self.rule.start

    def fingerprint(self) -> Array:
        return np.hstack([weights[: self.used] for weights in self.weights])

    @property
    def work(self) -> int:
        return (self.width + 8) * (self.capacity + 8 * self.rule.updates)

    def top_down(self, clusters: slice) -> Floats:
        return self.weights.top_down[clusters].copy()

    def bottom_up(self, clusters: slice) -> Floats:
        return self.weights.bottom_up[clusters].copy()
