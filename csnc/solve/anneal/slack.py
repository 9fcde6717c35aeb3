"""Takes out slack bits, which only make up a rule's total. Searched as free units, they would freeze the walk."""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, owners_of, reduce_rows, starts_of
from csnc.language.literals import Items
from csnc.lower.flat import Flat
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules, normalise

EXACT = 2.0**50  # The sums of the weights must stay exact when the slack's are moved, since bounds rest on them.


class Slack:
    """`flat` has ranges in place of equalities, and its slack bits are held off. `fill` then sets them.

    A rule's slack bits are in no other rule and no weight, and can add up to every number from 0 to their sum.
    Each earns the same for its size, so what they earn together follows from the rest of the total.
    """

    def __init__(self, flat: Flat, entries: Ints) -> None:
        rules, literals = flat.rules, flat.rules.items.literals
        self.literals, self.factors, self.owners = literals[entries], rules.factors[entries], rules.owners[entries]
        is_other = np.ones(len(literals), bool)
        is_other[entries] = False
        self.others = others = rules.keeping(is_other, np.zeros(len(rules), np.int64))

        prices, linear = np.zeros(len(rules)), Quadratic(flat.size)
        prices[self.owners] = _prices(flat, entries)
        linear.add_literals(literals, -prices[rules.owners] * rules.factors)
        offset = flat.offset + linear.offset + float(prices @ rules.low)
        ranges = normalise(replace(others, low=rules.low - (rules.totals - others.totals)))
        ones = np.ones(len(entries), np.int64)
        sources = rules.weights[self.owners], rules.origins[self.owners], rules.rows[self.owners]
        clamps = Rules(Items.of_columns(self.literals ^ 1), ones, ones, ones, *sources)
        self.flat = Flat(Quadratic.of(flat.weights, flat.biases + linear.biases, offset), Rules.chain([ranges, clamps]))

    def fill(self, states: Bools) -> None:
        """The largest bit that fits is taken first."""
        turns = np.searchsorted(self.owners, self.owners, side="right") - 1 - np.arange(len(self.owners))
        for state in states:
            missing = self.others.low - self.others.totals_in(state)
            for turn in range(int(turns.max()) + 1):
                literals, factors, owners = (a[turns == turn] for a in (self.literals, self.factors, self.owners))
                fits = factors <= missing[owners]
                state[literals >> 1] = fits != literals & 1
                missing[owners] -= factors * fits


def find_slack(flat: Flat) -> Slack | None:
    """Bits with many sizes alike are left to the search, since they have many ways to make one total."""
    rules, literals = flat.rules, flat.rules.items.literals
    is_equality = rules.hard & (rules.low == rules.high)
    if not is_equality.any() or not (is_equality := is_equality & (rules.totals > rules.items.lengths)).any():
        return None
    is_private = (np.bincount(literals >> 1, minlength=flat.size) == 1) & (np.diff(flat.weights.indptr) == 0)
    entries = np.flatnonzero(is_private[literals >> 1] & is_equality[rules.owners])
    entries = entries[np.lexsort([rules.factors[entries], rules.owners[entries]])]
    starts = starts_of(np.unique(rules.owners[entries], return_counts=True)[1])
    rows, factors, prices = owners_of(np.diff(starts)), rules.factors[entries], _prices(flat, entries)
    firsts, smaller = starts[rows], np.cumsum(factors) - factors
    misfits = (factors > 1 + smaller - smaller[firsts]) | (prices != prices[firsts])
    repeats = (np.diff(factors, prepend=0) == 0) & (np.arange(len(rows)) > firsts)
    is_slack = reduce_rows(np.add, 2 * misfits + repeats, starts)[rows] < 2
    moved = 2 * np.abs(prices[is_slack]) @ rules.totals[rules.owners[entries[is_slack]]]
    if not is_slack.any() or (moved and moved + np.abs(flat.biases).sum() + abs(flat.offset) > EXACT):
        return None
    return Slack(flat, entries[is_slack])


def _prices(flat: Flat, entries: Ints) -> Floats:
    """What each of these literals earns, for each 1 that it adds to its rule's total."""
    literals = flat.rules.items.literals[entries]
    prices: Floats = flat.biases[literals >> 1] * (1 - 2 * (literals & 1)) / flat.rules.factors[entries]
    return prices
