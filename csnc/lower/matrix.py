"""Emits the weight matrix: the soft terms, minus a squared penalty for each rule."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, owners_of, reduce_rows, runs, starts_of, sum_by
from csnc.base.diagnostics import Diagnostic, ProblemError
from csnc.base.options import finite_number
from csnc.language.literals import Items, pair_counts
from csnc.language.scope import HIDDEN
from csnc.lower.flat import Flat
from csnc.lower.penalties import balance_penalties, derive_penalties, typical_weight
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules
from csnc.model.network import Network
from csnc.model.statements import Pairs, memory_for

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WEIGHT_BYTES = 45  # Each is listed as a pair, and then stored both ways.
ROUNDING = 1e-5  # The most that float64 may blur G by, as a share of a typical weight.
WIDEST_SCALE = 1e15  # Beyond this factor, float64 loses either the penalties or the weights.


@dataclass(eq=False)
class Matrix:
    """G(a) = a . weights . a / 2 + biases . a + offset, over the hypotheses and then the hidden units."""

    weights: csr_array
    biases: Floats
    offset: float
    warning: Diagnostic | None = None  # Given if it does not keep the guarantee.

    def pairs(self) -> tuple[Ints, Ints, Floats]:
        """Rows, columns and weights, with each pair once and its row before its column."""
        rows = np.arange(len(self.biases), dtype=np.int32).repeat(np.diff(self.weights.indptr))
        upper = rows < self.weights.indices
        return rows[upper], self.weights.indices[upper], self.weights.data[upper]


class Lowering:
    """The plan for a matrix: each rule's penalty and hidden units. It is cheap until `matrix` is read.

    With z for a rule's total, less its lower bound and less a slack that hidden units spell, the penalty is
    z * z. Where that need not be the exact cost, it is z * (z - 1) / 2, which is 0 for two values of z and
    so saves a hidden unit. A rule that pays a reward has one hidden unit, which claims it.
    """

    def __init__(self, network: Network, flat: Callable[[], Flat]) -> None:
        check_weights(network, listed_pairs(network))
        self.network, self.flat = network, flat().unscaled()
        rules = self.flat.rules
        self.strengths = rules.weights.copy()
        self.strengths[rules.hard] = derive_penalties(self.flat)
        self._least = self.strengths.copy()
        self.strengths[rules.hard] = balance_penalties(self.flat, self._least[rules.hard])
        if (self.strengths > self._least).any() and self._too_inexact(self.strengths) is not None:
            self.strengths = self._least  # Balance only helps a sampler, and the guarantee comes first.

        self._span = rules.high - rules.low + 1
        near = np.maximum(rules.low, rules.totals - rules.high) <= 1
        self._paired: Bools = (self._span > 1) & (rules.hard | near)
        slack = np.frexp((self._span - 1) >> self._paired)[1].astype(np.int64)
        self._rewards: Bools = (rules.weights < 0) & (slack > 0)
        self._slack = np.where(self._rewards, 1, slack)

    @property
    def hidden_origins(self) -> Ints:
        """The statement that needed each hidden unit."""
        return np.concatenate([self.flat.helpers, self.flat.rules.origins.repeat(self._slack)])

    @property
    def is_penalty(self) -> Bools:
        """For each rule, whether it is hard and no mere clamp, which a settling rule holds by itself."""
        return self.flat.rules.hard & (self.flat.rules.items.lengths > 1)

    @cached_property
    def hidden_names(self) -> list[str]:
        """~1, ~2, ..., after any that the problem was read with."""
        first = self.network.size - self.network.visible + 1
        return [f"{HIDDEN}{number}" for number in range(first, first + len(self.hidden_origins))]

    def check(self) -> None:
        """Raises if the matrix would be too large, or too inexact to keep its guarantee."""
        rules, statements = self.flat.rules, self.network.statements
        lengths = (rules.items.lengths + self._slack).astype(np.float64)
        pairs = np.where(self._rewards, lengths - 1, lengths * (lengths - 1) / 2)
        check_weights(self.network, listed_pairs(self.network) + sum_by(rules.origins, pairs, len(statements)))
        if (rule := self._too_inexact(self.strengths)) is not None:
            raise ProblemError(
                "the numbers here are too large or too finely graded for a weight matrix: "
                "their squares pass the limit of float64's precision",
                statements[rules.origins[rule]].location,
                "round the factors, rescale them to smaller whole numbers, or narrow any integer's range",
                "the methods auto, anneal and exact need no matrix, and solve it as it is",
            )

    def _too_inexact(self, strengths: Floats) -> int | None:
        """The rule most to blame, if float64 would blur G too much."""
        rules = self.flat.rules
        # The terms that cancel in a state that meets a rule are about this large.
        negated = reduce_rows(np.add, rules.factors * (rules.items.literals & 1), rules.items.starts)
        sizes = np.abs(strengths) * np.square(2.0 * (np.abs(rules.high) + negated))
        # Plain rules blur no more than weights do, unless their penalties have been raised.
        blurring = np.where((rules.totals > rules.items.lengths) | (strengths > self._least), sizes, 0)
        if not blurring.any():
            return None
        numbers = strengths, self.flat.biases, self.flat.weights.data
        if sizes.sum() < 2**52 and all((2 * part == np.rint(2 * part)).all() for part in numbers):
            return None
        tolerable = min(ROUNDING * typical_weight(self.flat), 0.01 * np.abs(strengths[rules.hard]).min(initial=np.inf))
        return int(blurring.argmax()) if blurring.sum() * 2**-53 > tolerable else None

    @cached_property
    def matrix(self) -> Matrix:
        self.check()
        return self._matrix_with(self.strengths)

    def scaled(self, penalty_scale: float) -> Matrix:
        """The matrix with each hard rule's penalty multiplied. Under 1, that gives up the guarantee."""
        scale = finite_number("penalty_scale", penalty_scale, positive=True)
        if not 1 / WIDEST_SCALE <= scale <= WIDEST_SCALE:
            raise ProblemError(f"penalty_scale must be from {1 / WIDEST_SCALE:g} to {WIDEST_SCALE:g}, not {scale:g}")
        if scale == 1:
            return self.matrix
        self.check()
        strengths = np.where(self.flat.rules.hard, scale * self.strengths, self.strengths)
        if scale > 1 and self._too_inexact(strengths) is not None:
            message = f"with the penalties scaled by {scale:g}, float64 would round away part of the weights"
            raise ProblemError(message, None, "use a smaller scale, or a whole number")
        matrix = self._matrix_with(strengths)
        if scale < 1 and self.flat.rules.hard.any():
            message = f"with the penalties scaled by {scale:g}, the matrix's best state is no longer sure to be valid"
            note = "judge each sample with problem.evaluate, and not by its energy"
            matrix.warning = Diagnostic(message, self.network.name, (note,), "warning")
        return matrix

    def _matrix_with(self, strengths: Floats) -> Matrix:
        flat = self.flat
        if not len(flat.rules):
            return Matrix(flat.weights, flat.biases, flat.offset)
        terms = self._rule_terms(strengths, np.ones(len(strengths), bool))
        terms.biases[: flat.size] += flat.biases
        return Matrix(padded(flat.weights, terms.size) + terms.matrix(), terms.biases, flat.offset + terms.offset)

    def share_of(self, chosen: Bools) -> Matrix:
        """What just these rules add to the matrix."""
        terms = self._rule_terms(self.strengths, chosen)
        return Matrix(terms.matrix(), terms.biases, terms.offset)

    def _rule_terms(self, strengths: Floats, chosen: Bools) -> Quadratic:
        rules, terms = replace(self.flat.rules, weights=strengths), Quadratic(self.flat.size + int(self._slack.sum()))
        hidden = Items(starts_of(self._slack), 2 * np.arange(self.flat.size, terms.size, dtype=np.int32))
        if len(rows := np.flatnonzero(chosen & ~self._rewards)):
            self._add_squares(terms, rules.where(chosen & ~self._rewards), hidden.select(rows), rows)
        if len(rows := np.flatnonzero(chosen & self._rewards)):
            self._add_rewards(terms, rules.where(chosen & self._rewards), hidden.select(rows))
        return terms

    def _add_squares(self, terms: Quadratic, rules: Rules, slack: Items, rows: Ints) -> None:
        paired, owners = self._paired[rows], slack.owners
        steps = (1 + paired[owners]) << runs(np.zeros(len(slack), np.int64), slack.lengths)
        steps = np.minimum(steps, self._span[rows][owners] - steps)  # The last step stops at the range's end.
        items, factors = rules.items, rules.factors.astype(np.float64)
        if len(owners):
            order = np.argsort(np.concatenate([rules.owners, owners]), kind="stable")
            items, factors = Items.side_by_side([items, slack]), np.concatenate([factors, -steps])[order]
        weights, low = -rules.weights / (1 + paired), rules.low.astype(np.float64)
        each = owners_of(items.lengths)
        terms.offset += float((weights * low * (low + paired)).sum())
        terms.add_literals(items.literals, weights[each] * factors * (factors - (2 * low + paired)[each]))
        terms.add_pairs_within(items, 2 * weights, None if (factors == 1).all() else factors)

    def _add_rewards(self, terms: Quadratic, rules: Rules, claims: Items) -> None:
        """The claim earns the reward times the distance out of range, which is 1 at best."""
        below, reward = rules.low > 0, -rules.weights
        terms.add_literals(claims.literals, reward * np.where(below, rules.low, -rules.high))
        slopes = np.where(below, -reward, reward)[rules.owners] * rules.factors
        terms.add_products(claims.literals[rules.owners], rules.items.literals, slopes)


def padded(weights: csr_array, size: int) -> csr_array:
    """With more units, which have no weights."""
    from scipy.sparse import csr_array

    starts = np.pad(weights.indptr, (0, size - weights.shape[0]), "edge")
    return csr_array((weights.data, weights.indices, starts), shape=(size, size))


def listed_pairs(network: Network) -> Floats:
    """How many pairs each `support` and `inhibit` statement stands for."""
    counts = np.zeros(len(network.statements))
    for batch in network.soft:
        if isinstance(batch.body, Pairs):
            pairs = pair_counts(batch.body.items, batch.body.partners)
            counts[batch.statements] = np.add.reduceat(pairs, batch.starts[:-1])
    return counts


def check_weights(network: Network, counts: Floats) -> None:
    """Refuses at the statement with the most weights, if all of them together are too many."""
    memory = sum(memory_for(batch.body) for batch in network.batches) + WEIGHT_BYTES * counts.sum()
    for what, needed in (("weights", counts.sum()), ("bytes of memory", memory)):
        if needed > network.limits[what]:
            message, note = network.limits.refusal(what, needed)
            location = network.statements[counts.argmax()].location
            raise ProblemError(message, location, note, "the default method solves it without listing its weights")
