"""The hard rules that chains must keep, with the units that they fix taken out."""

from dataclasses import replace

import numpy as np

from csnc.analysis.sampling.listing import NoValidState
from csnc.base.arrays import Bools, reduce_rows
from csnc.language.literals import Items
from csnc.lower.flat import Flat
from csnc.lower.rules import HARD, Rules, normalise
from csnc.model.network import Network
from csnc.model.statements import UNBOUNDED


def spelling_rules(flat: Flat) -> list[Rules]:
    """An integer's last bit may be on only where the others could not reach the value, or that would count twice."""
    if flat.circuit is None or flat.circuit.integers is None:
        return []
    integers = flat.circuit.integers.select(np.flatnonzero(flat.circuit.integers.items.lengths))
    bits, lasts = integers.items, integers.items.starts[1:] - 1
    literals, factors = bits.literals.copy(), integers.factors.copy()
    shortfalls = (1 << (bits.lengths - 1)) - factors[lasts]
    literals[lasts], factors[lasts] = literals[lasts] ^ 1, shortfalls
    high, weights = np.full(len(bits), UNBOUNDED), np.full(len(bits), HARD)
    labels = np.full(len(bits), -1, np.int32), np.zeros(len(bits), np.int32)  # They are no statement's.
    return [normalise(Rules(Items(bits.starts, literals), factors, shortfalls, high, weights, *labels))]


def without_fixed(network: Network, rules: Rules, variables: int) -> tuple[Rules, Bools, Bools]:
    """The rules over what is left, which units the rules fix, and their values."""
    is_fixed, values = np.zeros(variables, bool), np.zeros(variables, bool)
    while True:
        rules = _merged(rules)
        if not rules.items.lengths.all():
            raise NoValidState(network.name)
        clamps = rules.clamps[rules.clamps < 2 * network.size]
        if not len(clamps):
            return rules, is_fixed[: network.size], values[: network.size]
        is_fixed[clamps >> 1], values[clamps >> 1] = True, clamps & 1 == 0
        literals = rules.items.literals
        is_true = is_fixed[literals >> 1] & (values[literals >> 1] != literals & 1)
        spent = reduce_rows(np.add, rules.factors * is_true, rules.items.starts)
        rules = normalise(rules.keeping(~is_fixed[literals >> 1], spent))


def _merged(rules: Rules) -> Rules:
    """Counts of the same literals become one, as when `at least` and `at most` are two statements."""
    counts = np.flatnonzero((rules.totals == rules.items.lengths) & (rules.totals > 1))
    if not (rules.low[counts] > 0).any():
        return rules
    literals, starts = rules.items.literals[np.lexsort([rules.items.literals, rules.owners])], rules.items.starts
    seen: dict[bytes, int] = {}
    firsts = np.arange(len(rules))
    firsts[counts] = [
        seen.setdefault(literals[starts[row] : starts[row + 1]].tobytes(), row) for row in counts.tolist()
    ]
    if len(seen) == len(counts):
        return rules
    low, high = rules.low.copy(), rules.high.copy()
    np.maximum.at(low, firsts, rules.low)
    np.minimum.at(high, firsts, rules.high)
    return normalise(replace(rules, low=low, high=high).where(firsts == np.arange(len(rules))))
