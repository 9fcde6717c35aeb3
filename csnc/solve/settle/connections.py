"""What each unit receives under a settling rule, and the goodness of graded activations."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Array, Floats
from csnc.lower.links import Part, inflow, links_and_formulas, part_of, without_clamps
from csnc.lower.matrix import Lowering, Matrix
from csnc.solve.settle.rules import INTERACTIVE, Rule

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Connections:
    """`links` carry activations as they are. `formulas` read each as a degree of truth, from 0 to 1.

    That degree is 0 for the least that a unit can send, and 1 for the most. So a formula's input to a unit is what
    its being true would add to goodness, whatever the rule's range.
    """

    def __init__(self, lowering: Lowering, rule: Rule, options: Array) -> None:
        network, whole = lowering.network, without_clamps(lowering)
        self.least_sent = rule.least_sent
        self.false: Floats = np.maximum(options["min"], rule.least_sent)
        span = options["max"] - self.false
        self.truth_per_level = np.divide(1, span, out=np.zeros(len(span)), where=span > 0)
        if rule.kind == INTERACTIVE:
            self.links, self.formulas = links_and_formulas(network, whole)
        else:  # These rules treat the two alike.
            self.links, self.formulas = Part(whole, inflow(network, whole)), part_of([], len(whole.biases))

    def sent(self, levels: Floats) -> Floats:
        return np.maximum(levels, self.least_sent)

    def over_activations(self, formulas: Matrix) -> Matrix:
        """The same input, as weights on what is sent."""
        size, weights = len(formulas.biases), formulas.weights.copy()
        weights.data *= np.broadcast_to(self.truth_per_level, size)[weights.indices]
        return Matrix(weights, formulas.biases - weights @ np.broadcast_to(self.false, size), 0.0)

    def goodness(self, levels: Floats) -> Floats:
        """For each row of activations."""
        sent = self.sent(levels)
        truth = (sent - self.false) * self.truth_per_level
        return _value(self.links.goodness, sent) + _value(self.formulas.goodness, truth)


def _value(matrix: Matrix, rows: Floats) -> Floats:
    values: Floats = (rows * (matrix.biases + (matrix.weights @ rows.T).T / 2)).sum(axis=1) + matrix.offset
    return values


def as_arrays(weights: csr_array) -> tuple[Array, Array, Floats]:
    """Always of the same types, so that each kernel is compiled once."""
    return weights.indptr.astype(np.int64), weights.indices.astype(np.int32, copy=False), weights.data
