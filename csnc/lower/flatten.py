"""Reduces a network's statements to a quadratic function and a list of rules.

The matrix and the solvers all start from this form. With its helper units set to their best, its value is
the goodness, and its hard rules can all hold exactly when the state is valid.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, runs, sum_by
from csnc.base.diagnostics import ProblemError
from csnc.language.statements import Bias, Count, Formula, Items, Pairs
from csnc.lower.formulas import FormulaLowering
from csnc.lower.quadratic import Quadratic, pair_counts
from csnc.lower.rules import HARD, Rules, normalise
from csnc.model.graph import Batch, Network

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GROUP_PAIRS = 2_000_000  # With `keep_groups`, a statement lists its pairs only up to about this many.


@dataclass(eq=False)
class Flat:
    """Units are the hypotheses and then the helpers. `helpers` gives the statement that needed each."""

    weights: csr_array
    biases: Floats
    offset: float
    rules: Rules
    helpers: Ints

    @property
    def size(self) -> int:
        return len(self.biases)

    @cached_property
    def components(self) -> tuple[int, Ints, Ints]:
        """How many independent pieces there are, and the piece of each unit and of each rule."""
        return self.rules.components(self.size, self.weights)

    def score(self, state: Bools) -> tuple[Floats, Floats]:
        """For each component, its goodness without the offset and how many rules it breaks."""
        count, of_units, of_rules = self.components
        rules, on = self.rules, state.astype(np.float64)
        goodness = sum_by(of_units, on * (self.biases + self.weights @ on / 2), count)
        distances = rules.distances(rules.totals_in(state))
        costs = np.where(rules.hard, 0, rules.weights) * np.square(distances, dtype=np.float64)
        return goodness - sum_by(of_rules, costs, count), sum_by(of_rules, rules.hard & (distances > 0), count)


def flatten(network: Network, *, keep_groups: bool = False) -> Flat:
    """`keep_groups` writes large `support` and `inhibit` groups as rules, and not as all their pairs."""
    flattener = _Flattener(network, keep_groups)
    if not keep_groups:
        check_weights(network, listed_pairs(network))
    for batch in network.batches:
        flattener.add(batch)
    return flattener.finish()


def hard_rules(network: Network) -> tuple[Rules, int]:
    """The hard statements alone, and how many units they have with their helpers. It needs no scipy."""
    flattener = _Flattener(network, keep_groups=False)
    for batch in network.batches:
        if batch.body.weights is None:
            flattener.add(batch)
    return normalise(Rules.chain(flattener.emitted)), flattener.size


def listed_pairs(network: Network) -> Floats:
    """How many pairs each `support` and `inhibit` statement stands for."""
    counts = np.zeros(len(network.statements))
    for batch in network.batches:
        if isinstance(batch.body, Pairs):
            counts[batch.statements] = np.add.reduceat(
                pair_counts(batch.body.items, batch.body.partners), batch.starts[:-1]
            )
    return counts


def check_weights(network: Network, counts: Floats) -> None:
    """Refuses at the statement with the most weights, if all of them together are too many."""
    if counts.sum() > network.limits["weights"]:
        message, note = network.limits.refusal("weights", counts.sum())
        location = network.statements[counts.argmax()].location
        raise ProblemError(message, location, note, "the default method solves it without listing its weights")


class _Flattener:
    def __init__(self, network: Network, keep_groups: bool) -> None:
        self.keep_groups = keep_groups
        self.soft = Quadratic(network.size)
        self.size = network.size
        self.helpers: list[Ints] = [np.zeros(0, np.int32)]
        self.emitted: list[Rules] = []

    def new_units(self, origins: Ints) -> Ints:
        """The literals of a new helper for each origin."""
        self.helpers.append(origins)
        self.size += len(origins)
        return 2 * np.arange(self.size - len(origins), self.size, dtype=np.int32)

    def add(self, batch: Batch) -> None:
        body = batch.body
        match body:
            case Bias():
                self.soft.add_literals(body.items.literals, body.weights.repeat(body.items.lengths))
            case Pairs():
                self._add_pairs(self._without_groups(body, batch) if self.keep_groups else body)
            case Count():
                factors = np.ones(len(body.items.literals), np.int64) if body.factors is None else body.factors
                self.emitted.append(Rules(body.items, factors, body.low, body.high, *_labels(batch)))
            case Formula():
                lowering = FormulaLowering(self.soft, self.emitted, self.new_units, *_labels(batch))
                (lowering.require if body.weights is None else lowering.prefer)(body.gate)

    def _add_pairs(self, body: Pairs) -> None:
        if body.partners is None:
            self.soft.add_pairs_within(body.items, body.weights)
        else:
            self.soft.add_pairs_across(body.items, body.partners, body.weights)

    def _without_groups(self, body: Pairs, batch: Batch) -> Pairs:
        """With t items true there are (t * t - t) / 2 pairs, and t * u is ((t + u) ** 2 - t * t - u * u) / 2."""
        if body.partners is None and body.items.width == 2:
            return body
        counts = pair_counts(body.items, body.partners)
        sizes = body.items.lengths + (0 if body.partners is None else body.partners.lengths)
        large = counts > sizes * (8 if counts.sum() < 10 * GROUP_PAIRS else 1)
        if counts[large].sum() <= GROUP_PAIRS:
            return body
        rows, others = np.flatnonzero(large), np.flatnonzero(~large)
        weights, origins, instances = _labels(batch)
        weights, labels = weights[rows], (origins[rows], instances[rows])
        items = body.items.select(rows)
        if body.partners is None:
            squares = [(items, weights / 2)]
            self.soft.add_literals(items.literals, -weights.repeat(items.lengths) / 2)
        else:
            partners = body.partners.select(rows)
            squares = [
                (Items.side_by_side([items, partners]), weights / 2),
                (items, -weights / 2),
                (partners, -weights / 2),
            ]
        zeros = np.zeros(len(rows), np.int64)
        for group, gain in squares:
            self.emitted.append(Rules(group, np.ones(len(group.literals), np.int64), zeros, zeros, -gain, *labels))
        return Pairs(body.items.select(others), body.partners and body.partners.select(others), body.weights[others])

    def finish(self) -> Flat:
        self.soft.grow(self.size)
        rules, self.emitted = Rules.chain(self.emitted), []
        rules = absorb_short_rules(normalise(rules.where(rules.weights != 0)), self.soft)
        return Flat(self.soft.matrix(), self.soft.biases, self.soft.offset, rules, np.concatenate(self.helpers))


def _labels(batch: Batch) -> tuple[Floats, Ints, Ints]:
    """Each instance's weight, statement and row."""
    sizes = np.diff(batch.starts)
    weights = np.full(batch.starts[-1], HARD) if batch.body.weights is None else batch.body.weights
    return weights, batch.origins, runs(np.zeros_like(sizes), sizes).astype(np.int32)


def absorb_short_rules(rules: Rules, soft: Quadratic) -> Rules:
    """Any function of two units is quadratic, so a soft rule that short moves into `soft`."""
    short = ~rules.hard & (rules.items.lengths <= 2) & (rules.totals <= 100)  # Larger squares would swamp biases.
    for length in range(3) if short.any() else ():
        part = rules.where(short & (rules.items.lengths == length))
        literals, factors = (a.reshape(len(part), length).T for a in (part.items.literals, part.factors))
        neither, *alone, both = (np.square(part.distances(t), dtype=np.float64) for t in (0, *factors, part.totals))
        soft.offset -= float((part.weights * neither).sum())
        for column, one in zip(literals, alone, strict=True):
            soft.add_literals(column, part.weights * (neither - one))
        if length == 2:
            soft.add_products(literals[0], literals[1], part.weights * (alone[0] + alone[1] - both - neither))
    return rules.where(~short)
