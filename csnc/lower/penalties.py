"""Derives a penalty for each hard rule. docs/penalties.md gives the argument that they are large enough.

In short: every invalid state has a repair that gains more in penalties than it can lose in goodness, so no
invalid state is a maximum. The cheaper the repair that can be proved to exist, the smaller the penalty.
"""

from functools import cached_property

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, max_by, reduce_rows, sum_by
from csnc.base.index import Index
from csnc.lower.flat import Flat
from csnc.lower.losses import rule_losses, rule_ranges, sparse_adding_losses, weight_losses
from csnc.lower.room import components_with_room
from csnc.lower.rules import Rules

MARGIN = 1.05
LAYERS = 12  # Rules that are still not peeled after this many rounds count as core.
# On assignments, timetables and knapsacks with side rules, dwave-samplers' reads were most often valid from 0.5 to 1.
BALANCE = 0.7


def derive_penalties(flat: Flat) -> Floats:
    """One for each hard rule, in order."""
    rules = flat.hard
    return _Derivation(flat, rules).penalties() if len(rules) else np.zeros(0)


def balance_penalties(flat: Flat, penalties: Floats) -> Floats:
    """Raises the penalty of each rule without factors to near what flipping its units costs in the rules with them.

    A sampler that flips one unit at a time otherwise freezes on those, while it is still too hot to heed the rest.
    """
    rules = flat.hard
    has_factors = rules.totals > rules.items.lengths
    if has_factors.all() or not has_factors.any():
        return penalties
    units = rules.items.literals >> 1
    flipping = sum_by(units, _step_costs(rules, penalties * has_factors), flat.size)
    wanted = BALANCE * sum_by(rules.owners, flipping[units], len(rules)) / np.maximum(rules.items.lengths, 1)
    is_raised, balanced = ~has_factors & (wanted > penalties), penalties.copy()
    balanced[is_raised] = _rounded_up(wanted[is_raised], _is_whole(penalties))
    return np.maximum(balanced, penalties)


def _step_costs(rules: Rules, penalties: Floats) -> Floats:
    """For each literal of each rule, the most that flipping it can cost there if the rule held."""
    factors, exact = rules.factors.astype(np.float64), (rules.low == rules.high)[rules.owners]
    return penalties[rules.owners] * np.where(exact, factors**2, factors * (factors + 1) / 2)


def _is_whole(amounts: Floats) -> bool:
    return bool((amounts == np.rint(amounts)).all())


def _rounded_up(amounts: Floats, whole: bool) -> Floats:
    """To two digits."""
    exponent = np.maximum(np.floor(np.log10(amounts)) - 1, 0 if whole else -300)
    up, down = 10.0 ** np.maximum(exponent, 0), 10.0 ** np.maximum(-exponent, 0)
    rounded: Floats = np.ceil(amounts * down / up - 1e-3) * up / down
    return rounded


def _signed_max_by(keys: Ints, values: Floats, size: int) -> Floats:
    largest = np.full(size, -np.inf)
    np.maximum.at(largest, keys, values)
    return largest


def soft_amounts(flat: Flat) -> Floats:
    """A sample of the sizes of the soft weights."""
    parts = flat.weights.data, flat.biases[flat.biases != 0], flat.rules.weights[~flat.rules.hard]
    step = 1 + sum(map(len, parts)) // 10_000
    return np.concatenate([np.abs(part[::step]) for part in parts])


def typical_weight(flat: Flat) -> float:
    amounts = soft_amounts(flat)
    return float(np.quantile(amounts, 0.5, method="lower")) if len(amounts) else 1.0


class _Derivation:
    def __init__(self, flat: Flat, rules: Rules) -> None:
        self.flat, self.rules = flat, rules
        self.literals, self.units, self.owners = rules.items.literals, rules.items.literals >> 1, rules.owners
        self.soft = flat.rules.where(~flat.rules.hard)
        self.in_weights, self.in_rules = weight_losses(flat), rule_losses(self.soft, flat.size)
        self.losses = np.maximum(self.in_weights + self.in_rules, 0)
        self.is_clamp = rules.items.lengths <= 1
        self.clamped = np.zeros(2 * flat.size, bool)
        self.clamped[self.literals[self.is_clamp[self.owners]]] = True
        self.whole = _is_whole(soft_amounts(flat))
        self.blur = 1e-14 * float(np.abs(self.in_weights).sum())  # A margin must outlast the rounding of G.
        self.typical = typical_weight(flat)
        self.count, self.unit_parts, self.rule_parts = rules.components(flat.size)

    def penalties(self) -> Floats:
        worst = np.maximum(self.losses[::2], self.losses[1::2])
        replacing = sum_by(self.unit_parts, worst, self.count)
        if not replacing[self.rule_parts].any():
            return self._above(np.zeros(len(self.rules)))

        penalties, remaining, least = np.zeros(len(self.rules)), ~self.is_clamp, self._lying(worst)
        for _ in range(LAYERS):
            costs = self._one_flip(remaining, penalties)
            if not (peeled := remaining & np.isfinite(costs)).any():
                break
            penalties[peeled] = self._above(np.clip(costs, least, replacing[self.rule_parts])[peeled])
            remaining &= ~peeled
        if remaining.any():
            replacing = np.minimum(replacing, self._regrouping())
            core = np.minimum.reduce([replacing, self._reassigning(remaining), self._moving()])
            penalties[remaining] = self._above(np.maximum(core[self.rule_parts], least)[remaining])

        losses = self.losses.copy()
        if self.clamped[::2].any():  # A clamp is repaired last, when every group holds.
            losses[1::2] = np.maximum(self._adding + self.in_rules[1::2], 0)
        forcing = (losses + self._harm(penalties))[self.literals ^ 1]
        forcing = np.minimum(reduce_rows(np.add, forcing, self.rules.items.starts), replacing[self.rule_parts])
        penalties[self.is_clamp] = self._above(np.maximum(forcing, least)[self.is_clamp])
        return penalties

    def _lying(self, worst: Floats) -> Floats:
        """For each rule, the most that wrong values of the helpers that it is tied to can earn in a valid state."""
        first = self.flat.hypotheses
        if not worst[first:].any():
            return np.zeros(len(self.rules))
        among_helpers = self.rules.keeping(self.units >= first, np.zeros_like(self.rules.low))
        count, of_units, of_rules = among_helpers.components(self.flat.size)
        return sum_by(of_units[first:], worst[first:], count)[of_rules]

    def _above(self, bounds: Floats) -> Floats:
        """Round numbers safely above the bounds, and whole ones if the weights are whole."""
        wanted = np.where(bounds > 1e-9 * self.typical, bounds * MARGIN, self.typical) + self.blur
        return _rounded_up(wanted, self.whole)

    def _on_falling(self, of_low: Array, of_high: Array) -> Floats:
        """For each literal, a sum over the bounds that its becoming false moves a total toward."""
        rules, size = self.rules, 2 * self.flat.size
        low = sum_by(self.literals, of_low * (rules.low > 0)[self.owners], size)
        return low + sum_by(self.literals ^ 1, of_high * (rules.high < rules.totals)[self.owners], size)

    def _harm(self, penalties: Floats) -> Floats:
        """For each literal, the most that making it false can cost in rules that held before."""
        steps = _step_costs(self.rules, penalties)
        return self._on_falling(steps, steps)

    def _one_flip(self, remaining: Bools, penalties: Floats) -> Floats:
        """What it can cost to bring each rule closer by a flip that harms no other remaining rule."""
        rules, live = self.rules, remaining[self.owners]
        two_sided = ((rules.low > 0) & (rules.high < rules.totals))[self.owners]
        overshoots = two_sided & (rules.factors > (rules.high - rules.low + 1)[self.owners])
        objections, prices = self._on_falling(live, live), self.losses + self._harm(penalties)
        costs = np.zeros(len(rules))
        for literals, room in ((self.literals, rules.high), (self.literals ^ 1, rules.totals - rules.low)):
            unsafe = (objections[literals] > two_sided) | self.clamped[literals] | overshoots
            stuck = reduce_rows(np.add, rules.factors * unsafe, rules.items.starts) > room
            costs[stuck] = np.inf
            # A total above `room` has a true literal beyond the dearest ones that fit in it.
            open_rules = remaining & ~stuck & (room < rules.totals)
            entries = np.flatnonzero(open_rules[self.owners])
            price = np.where(unsafe[entries], np.inf, prices[literals[entries]])
            order = np.lexsort([-price, self.owners[entries]])
            owners, totals = self.owners[entries], rules.totals * open_rules
            running = rules.factors[entries][order].cumsum() - (totals.cumsum() - totals)[owners]
            beyond = running > room[owners]
            costs = np.maximum(costs, max_by(owners[beyond], price[order][beyond], len(rules)))
        return costs

    @cached_property
    def _partitions(self) -> list[Ints]:
        """Two ways to share the units among at-most-one groups. A unit in no group is alone."""
        rules, size = self.rules, self.flat.size
        entries = np.flatnonzero((rules.plain & (rules.high == 1) & ~self.is_clamp)[self.owners])
        owners, partitions = self.owners[entries], []
        for rank in (owners, len(rules) - 1 - owners):
            chosen = -1 - np.arange(size)
            np.maximum.at(chosen, self.units[entries], (rules.items.lengths[owners] > 2) * len(rules) + rank)
            partitions.append(np.unique(chosen, return_inverse=True)[1])
        return partitions

    @cached_property
    def _adding(self) -> Floats:
        first, second = (sparse_adding_losses(self.flat, groups) for groups in self._partitions)
        return np.minimum(first, second)

    @cached_property
    def _dearest(self) -> tuple[Floats, Floats]:
        """For each component, the most that one drop can lose, and one add while every group holds."""
        drop = max_by(self.unit_parts, self.losses[::2], self.count)
        return drop, max_by(self.unit_parts, self._adding + self.in_rules[1::2], self.count)

    def _moving(self) -> Floats:
        """The bound for each component where a unit that is dropped can always be replaced from its own group."""
        drop, add = self._dearest
        has_room = components_with_room(self.rules, self.unit_parts, self.rule_parts, self.count)
        return np.where(has_room, drop + add, np.inf)

    def _regrouping(self) -> Floats:
        """What it can cost to empty each component's groups, and then fill them as a valid state does."""
        soft, dropping, bounds = self.soft, self.in_weights[::2], []
        flipping = np.maximum(dropping, self.in_weights[1::2])
        touched = self.unit_parts[soft.items.literals >> 1]
        once = Index([soft.owners, touched]).distinct
        for groups in self._partitions:
            count = int(groups.max()) + 1
            drops = max_by(groups, dropping, count)
            each = np.where(
                np.bincount(groups) > 1, drops + max_by(groups, self._adding, count), max_by(groups, flipping, count)
            )
            # An exactly-one group swaps a unit for a unit, so a cost or a bonus that all its units share cancels.
            is_filled = self._are_exactly_one(groups, count)
            leaving, entering = (_signed_max_by(groups, losses, count) for losses in (dropping, self._adding))
            each = np.where(is_filled, np.maximum(leaving + entering, 0), each)
            drops = np.where(is_filled, np.abs(leaving), drops)
            parts = np.zeros(count, np.int64)
            parts[groups] = self.unit_parts
            in_rules = sum_by(touched[once], rule_ranges(soft, groups)[soft.owners[once]], self.count)
            bounds.append(sum_by(parts, each, self.count) + max_by(parts, drops, self.count) + in_rules)
        return np.minimum(bounds[0], bounds[1])

    def _are_exactly_one(self, groups: Ints, count: int) -> Bools:
        rules, found = self.rules, np.zeros(count, bool)
        first, last = (reduce_rows(end, groups[self.units], rules.items.starts) for end in (np.minimum, np.maximum))
        is_whole_group = (first == last) & (np.bincount(groups)[first] == rules.items.lengths)
        found[first[is_whole_group & rules.plain & (rules.low == 1) & (rules.high == 1) & ~self.is_clamp]] = True
        return found

    def _reassigning(self, core: Bools) -> Floats:
        """The bound for each component that is a full table, with exactly one unit on in each row."""
        rules, parts, count = self.rules, self.rule_parts, self.count

        def in_part(flags: Bools) -> Floats:
            return sum_by(parts, flags, count)

        entries = np.flatnonzero(core[self.owners])
        units, owners = self.units[entries], self.owners[entries]
        # One side of a table is the lines that cross its last line.
        last = max_by(parts[core], np.flatnonzero(core), count)
        on_last = sum_by(units, owners == last[parts[owners]], self.flat.size) > 0
        across = (sum_by(owners, on_last[units], len(rules)) > 0) & (np.arange(len(rules)) != last[parts])
        along = core & ~across
        lines = [sum_by(units, side[owners], self.flat.size) for side in (across, along)]
        cells = [sum_by(units, side[owners] * owners, self.flat.size) for side in (across, along)]
        _, places, sharing = np.unique(cells[0] * len(rules) + cells[1], return_inverse=True, return_counts=True)
        odd_units = (lines[0] != 1) | (lines[1] != 1) | (sharing[places] > 1) | self.clamped[1::2]
        is_table = (
            (sum_by(self.unit_parts, odd_units, count) == 0)
            & (in_part(~self.is_clamp & ~(core & rules.plain)) == 0)
            & (np.bincount(self.unit_parts, minlength=count) == in_part(across) * in_part(along))
        )
        loose = (rules.low != 1) | (rules.high != 1)
        exact_across, exact_along = in_part(across & loose) == 0, in_part(along & loose) == 0
        drop, add = self._dearest
        bound = 2 * drop + add
        bound[exact_across & exact_along] /= 2
        return np.where(is_table & (exact_across | exact_along), bound, np.inf)
