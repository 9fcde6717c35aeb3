"""Reduces a network's statements to the flat form."""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints, runs
from csnc.language.literals import pair_counts
from csnc.lower.flat import Clique, Flat, absorb_short_rules
from csnc.lower.formulas import FormulaLowering
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import HARD, Rules, normalise
from csnc.model.network import Batch, Network
from csnc.model.statements import Bias, Body, Count, Formula, Pairs

MOST_PAIRS = 2_000_000  # A statement's larger groups are listed as pairs up to about this many, or 30 MB.
PAIRS_PER_ITEM = 8  # With no more, a group is quicker to search as its pairs than as a total.


def flatten(network: Network) -> Flat:
    flattener, whole = _Flattener(network.size), network.weights
    weights = iter(whole.floats)
    for batch in network.batches:
        flattener.add(batch, batch.body if batch.body.weights is None else replace(batch.body, weights=next(weights)))
    return replace(flattener.finish(), scale=float(whole.scale), is_exact=whole.is_exact)


class _Flattener:
    def __init__(self, hypotheses: int) -> None:
        self.objective = Quadratic(hypotheses)
        self.size = hypotheses
        self.helpers: list[Ints] = [np.zeros(0, np.int32)]
        self.rules: list[Rules] = []
        self.cliques: list[Clique] = []

    def new_units(self, origins: Ints) -> Ints:
        """The literals of a new helper for each origin."""
        self.helpers.append(origins)
        self.size += len(origins)
        return 2 * np.arange(self.size - len(origins), self.size, dtype=np.int32)

    def add(self, batch: Batch, body: Body) -> None:
        if isinstance(body, Bias):
            self.objective.add_literals(body.items.literals, body.weights.repeat(body.items.lengths))
        elif isinstance(body, Pairs):
            self.objective.add_pairs(self._without_cliques(body, batch))
        else:
            weights = np.broadcast_to(HARD, batch.starts[-1]) if body.weights is None else body.weights
            labels = weights, batch.origins, _rows(batch)
            if isinstance(body, Count):
                ones = np.broadcast_to(np.int64(1), len(body.items.literals))
                self.rules.append(
                    Rules(body.items, ones if body.factors is None else body.factors, body.low, body.high, *labels)
                )
            elif isinstance(body, Formula):
                lowering = FormulaLowering(self.objective, self.rules, self.new_units, *labels)
                (lowering.require if body.weights is None else lowering.prefer)(body.gate)

    def _without_cliques(self, body: Pairs, batch: Batch) -> Pairs:
        if body.partners is None and body.items.width == 2:
            return body
        counts = pair_counts(body.items, body.partners)
        sizes = body.items.lengths + (0 if body.partners is None else body.partners.lengths)
        large = (counts > sizes * (PAIRS_PER_ITEM if counts.sum() < 10 * MOST_PAIRS else 1)) & (body.weights != 0)
        if counts[large].sum() > MOST_PAIRS:
            rows = np.flatnonzero(large)
            self.cliques.append(Clique(body.select(rows), batch.origins[rows], _rows(batch)[rows]))
            return body.select(np.flatnonzero(~large & (body.weights != 0)))
        return body if body.weights.all() else body.select(np.flatnonzero(body.weights))

    def finish(self) -> Flat:
        self.objective.grow(self.size)
        rules, self.rules = Rules.chain(self.rules), []
        rules = absorb_short_rules(normalise(rules.where(rules.weights != 0)), self.objective)
        return Flat(self.objective, rules, np.concatenate(self.helpers), self.cliques)


def _rows(batch: Batch) -> Ints:
    """Each instance's row in its own statement's loop."""
    sizes = np.diff(batch.starts)
    return runs(np.zeros_like(sizes), sizes).astype(np.int32)
