"""The back end that lists every valid state, with numpy alone.

Units are set one at a time in all the partial states at once, and a state is dropped as soon as one of its
rules is out of reach. An exactly-one group of k units so multiplies the states by k, and not by 2 ** k.
"""

from collections.abc import Callable
from math import inf

import numpy as np

from csnc.base.arrays import Bools, Ints, reduce_rows
from csnc.base.index import Index
from csnc.language.literals import Items
from csnc.lower.flat import Flat
from csnc.lower.rules import Rules
from csnc.model.evaluate import Instance, evaluate, exact_goodness
from csnc.model.network import Network
from csnc.solve.backend import Budget, Findings
from csnc.solve.outcome import Conflict, Outcome, solutions_of

MOST_UNITS = 2000
MOST_CELLS = 200_000_000  # Units times states held at once.
STEPS_PER_ITEM = 100  # A problem with fewer steps than this for each item has too many states to be worth trying.
SCORED = 2e8  # Items that the evaluator scores in a second.
COMPUTING = 8  # With computed variables, an item takes eight bytes and not one.
MOST_EXACT_TERMS = 50_000_000  # A few seconds of adding Python's integers.


class Enumeration:
    def __init__(self, flat: Callable[[], Flat]) -> None:
        self._flat = flat

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        """It reports nothing unless it can finish within the budget."""
        network, watch, effort = findings.network, findings.watch, budget.effort or inf
        if network.size > MOST_UNITS or network.items > effort / STEPS_PER_ITEM:
            return
        deadline, hard = watch.clock() + budget.share * watch.left, self._flat().hard
        direct = direct_rules(hard, network.size)
        states = np.zeros((1, network.size), bool)
        for units, block in network.split():
            rules = direct.among(units, network.size)
            cost = (block.items + network.size + 1) * (COMPUTING if network.circuit else 1)
            most = min(effort, SCORED * watch.left) / cost
            if 2.0 ** min(unruled(rules, len(units)), 99) > most:
                return
            own = valid_states(rules, len(units), effort, lambda: watch.is_cancelled or watch.clock() > deadline)
            if own is None or len(own) > most:
                return
            own = _spread(own, units, network.size)
            if network.size > network.hypotheses:  # Each value of an integer counts once.
                own = own[(network.respelled(own) == own).all(axis=1)]
            own = _contenders(block, own, findings)
            if not len(own):
                findings.conflict = whole_conflict(network, hard)
                return
            if block is network:
                states = own
            elif len(states) * len(own) * (network.items + network.size) > effort:
                return
            else:
                states = _contenders(network, np.concatenate(states[:, None] | own), findings, are_whole=False)
        _report_best(states, findings)


def direct_rules(hard: Rules, size: int) -> Rules:
    """Those over the first `size` units. Rules with helpers are left to the evaluator."""
    return hard.where(np.bincount(hard.owners, hard.items.literals >= 2 * size, len(hard)) == 0)


def unruled(rules: Rules, size: int) -> int:
    """How many units are in no rule. Each doubles the states."""
    return size - len(np.unique(rules.items.literals >> 1))


def _spread(states: Bools, units: Ints, size: int) -> Bools:
    if len(units) == size:
        return states
    whole = np.zeros((len(states), size), bool)
    whole[:, units] = states
    return whole


def _contenders(network: Network, states: Bools, findings: Findings, *, are_whole: bool = True) -> Bools:
    """The valid states that could be wanted, best first. Until states `are_whole`, other blocks' rules may break."""
    request, (goodness, broken) = findings.request, evaluate(network, states)
    order = np.flatnonzero(broken == 0) if are_whole else np.arange(len(states))
    order = order[np.argsort(-goodness[order], kind="stable")]
    if not len(order):
        return states[:0]
    least = min(goodness[order[min(request.least_listed, len(order)) - 1]], goodness[order[0]] - (request.reach or 0))
    order = order[goodness[order] >= least - 2 * network.weights.blur - 1e-15 * abs(least)]
    # Floats that are not exact may have put close states in the wrong order, so then all of those are kept.
    if network.weights.is_exact:
        order = order[: request.still_wanted(0, 0) + 1]
    kept: Bools = states[order]
    return kept


def _report_best(states: Bools, findings: Findings) -> None:
    request, network, order = findings.request, findings.network, np.arange(len(states))
    goodness = evaluate(network, states).goodness
    exact, slack = None, findings.slack
    if not network.weights.is_exact and len(order) * network.weights.count < MOST_EXACT_TERMS:
        exact = exact_goodness(network, states[order])
    if exact is None:
        gaps = (goodness[order[0]] - goodness[order] - slack).tolist()
    else:
        top = max(exact)
        gaps, ranked = zip(*sorted((top - each, place) for place, each in enumerate(exact)), strict=True)
        order = order[list(ranked)]
    count = next((place for place, gap in enumerate(gaps) if not request.wants(place, gap)), len(gaps))
    solutions = solutions_of(network, states[order[:count]], exactly=exact is not None)
    is_cut = count < len(gaps) and request.is_within_reach(gaps[count])
    findings.report_list(Outcome("unknown", "exact", 1, solutions, 0, truncated=is_cut, found_by="enumeration"))
    findings.is_exhausted = True
    if network.weights.is_exact or exact is not None:
        findings.report_bound(float(solutions[0].goodness))


def conflict_of(network: Network, rules: Rules, chosen: Ints, *, minimal: bool) -> Conflict:
    """The instances that these rules came from, in the order written."""
    places = sorted(zip(rules.origins[chosen].tolist(), rules.rows[chosen].tolist(), strict=True))
    return Conflict([Instance(network.statements[position], row) for position, row in places], minimal)


def valid_states(rules: Rules, size: int, effort: float, is_late: Callable[[], bool] = bool) -> Bools | None:
    """A row for each, or None if that would take more than about `effort` byte operations."""
    if (rules.items.lengths == 0).any():
        return np.zeros((0, size), bool)
    units = rules.items.literals >> 1
    if size > MOST_UNITS or len(units) > effort / STEPS_PER_ITEM or 2.0 ** min(unruled(rules, size), 99) > effort:
        return None
    order = np.argsort(~np.isin(np.arange(size), rules.clamps >> 1), kind="stable")
    steps = np.argsort(order)[units]  # When each entry's unit is set.
    negated = (rules.items.literals & 1).astype(bool)
    factors = rules.factors.astype(np.int8 if rules.totals.max(initial=0) < 127 else np.int64)
    by_step = Items.of_owners(np.sort(steps), np.argsort(steps, kind="stable"), size)

    states = np.zeros((0, 1), bool)
    for step in range(size):
        own = by_step.literals_of(step)
        touched = rules.owners[own]
        entries, starts = rules.items.entries(touched), rules.items.select(touched).starts
        is_set, count = steps[entries] < step, states.shape[1]
        effort -= (is_set.sum() * factors.itemsize + 4 * len(own) + 2 * step) * count
        if effort < 0 or max(step, len(entries)) * count > MOST_CELLS or is_late():
            return None
        earlier = entries[is_set]
        true = (states[steps[earlier]] != negated[earlier, None]) * factors[earlier, None]
        totals = reduce_rows(np.add, true, np.concatenate([[0], is_set.cumsum()])[starts])
        later = reduce_rows(np.add, rules.factors[entries] * (steps[entries] > step), starts)
        branches = []
        for value in (True, False):
            added = rules.factors[own] * (negated[own] != value)
            low, high = (
                bound.astype(factors.dtype)[:, None]
                for bound in (rules.low[touched] - later - added, rules.high[touched] - added)
            )
            kept = states.compress(((low <= totals) & (totals <= high)).all(axis=0), axis=1)
            branches.append(np.vstack([kept, np.full(kept.shape[1], value)]))
        states = np.hstack(branches)
    return states[np.argsort(order)].T


def whole_conflict(network: Network, hard: Rules) -> Conflict:
    return conflict_of(network, hard, Index([hard.origins, hard.rows]).distinct, minimal=False)
