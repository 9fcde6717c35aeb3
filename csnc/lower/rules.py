"""Rules: the one form that every count and every formula is reduced to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, reduce_rows
from csnc.base.index import Index
from csnc.language.literals import Items

if TYPE_CHECKING:
    from scipy.sparse import csr_array

HARD = np.inf


@dataclass(eq=False)
class Rules:
    """Rule r asks that the factors of its true literals total from `low[r]` to `high[r]`.

    A total that is d out of range costs `weights[r] * d * d`, and a hard rule's weight is infinite.
    A weight is negative only where d is never more than 1, or where `low` equals `high`.
    `origins` gives the statement that each rule came from, and `rows` the row of that statement's loop.
    """

    items: Items
    factors: Ints
    low: Ints
    high: Ints
    weights: Floats
    origins: Ints
    rows: Ints

    @staticmethod
    def chain(blocks: Sequence["Rules"]) -> "Rules":
        if len(blocks) == 1:
            return blocks[0]

        def joined(field: str, dtype: type) -> Array:
            return np.concatenate([np.zeros(0, dtype), *(getattr(block, field) for block in blocks)])

        return Rules(
            Items.chain([block.items for block in blocks]),
            joined("factors", np.int64),
            joined("low", np.int64),
            joined("high", np.int64),
            joined("weights", np.float64),
            joined("origins", np.int32),
            joined("rows", np.int32),
        )

    def __len__(self) -> int:
        return len(self.low)

    @cached_property
    def totals(self) -> Ints:
        """Each rule's total when all its literals are true."""
        if (self.factors == 1).all():
            return self.items.lengths
        return reduce_rows(np.add, self.factors, self.items.starts)

    @cached_property
    def owners(self) -> Ints:
        return self.items.owners

    @property
    def hard(self) -> Bools:
        return np.isinf(self.weights)

    @property
    def plain(self) -> Bools:
        """The rules that simply count hypotheses: no factors and no negations."""
        plain: Bools = self.totals == self.items.lengths
        if np.bitwise_or.reduce(self.items.literals) & 1:
            plain &= reduce_rows(np.bitwise_or, self.items.literals & 1, self.items.starts) == 0
        return plain

    @property
    def clamps(self) -> Ints:
        """The literals that a hard rule of their own makes true."""
        return self.where(self.hard & (self.items.lengths == 1)).items.literals

    def where(self, wanted: Bools) -> "Rules":
        if wanted.all():
            return self
        per_rule: tuple[Array, ...] = (self.low, self.high, self.weights, self.origins, self.rows)
        factors = self.factors[wanted.repeat(self.items.lengths)]
        return Rules(self.items.where(wanted), factors, *(column[wanted] for column in per_rule))

    def keeping(self, entries: Bools, spent: Ints) -> "Rules":
        """The rules without some of their literals, whose share of each total is `spent`."""
        items = Items.of_owners(self.owners[entries], self.items.literals[entries], len(self))
        return replace(self, items=items, factors=self.factors[entries], low=self.low - spent, high=self.high - spent)

    def components(self, size: int, links: "csr_array | None" = None) -> tuple[int, Ints, Ints]:
        """How many pieces the rules and any links tie the units into, and the piece of each unit and rule."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        links = csr_array((size, size)) if links is None else links
        # Each unit of a rule is tied to the rule's first. A node for each rule would make a far larger graph.
        units, filled = self.items.literals >> 1, self.items.lengths > 0
        firsts = units[self.items.starts[:-1][filled]]
        ties = firsts.repeat(self.items.lengths[filled])
        others = ties != units
        graph = csr_array((np.ones(others.sum(), bool), (ties[others], units[others])), shape=(size, size))
        count, labels = connected_components(graph + links.astype(bool), directed=False)
        of_rules = np.empty(len(self), labels.dtype)
        of_rules[filled], of_rules[~filled] = labels[firsts], count + np.arange(len(self) - len(firsts))
        return count + len(self) - len(firsts), labels, of_rules

    def among(self, units: Ints, size: int) -> "Rules":
        """The rules whose units are all among these, which are in ascending order, with those numbered from 0."""
        if len(units) == size:
            return self
        places = np.full(size, -1, np.int32)
        places[units] = np.arange(len(units))
        renumbered = self.over(
            Items(self.items.starts, 2 * places[self.items.literals >> 1] + (self.items.literals & 1))
        )
        return renumbered.where(reduce_rows(np.minimum, renumbered.items.literals, self.items.starts) >= 0)

    def over(self, items: Items) -> "Rules":
        """The same rules over other literals."""
        return replace(self, items=items)

    def totals_in(self, state: Bools) -> Ints:
        true = state[self.items.literals >> 1] != self.items.literals & 1
        return reduce_rows(np.add, self.factors * true, self.items.starts)

    def distances(self, totals: Ints | int) -> Ints:
        """How far out of range these totals are."""
        distances: Ints = np.maximum(np.maximum(self.low - totals, totals - self.high), 0)
        return distances


def normalise(rules: Rules) -> Rules:
    """Rules with the same meaning, in the form that later stages rely on.

    Factors are positive and as small as they can be, a unit appears once in a rule, and no rule always holds.
    A hard rule's range lies between 0 and its total. If it can never hold, it has no literals; if it fixes
    all its units, it becomes one clamp for each: a single literal, with `low` and `high` 1.
    """
    if not len(rules):
        return rules
    if _is_normal(rules):
        return replace(rules, low=np.maximum(rules.low, 0), high=np.minimum(rules.high, rules.totals))
    rules = _positive_factors(rules)
    rules = rules.where((rules.low > 0) | (rules.high < rules.totals))
    rules = _reduce(_saturate(rules))
    low, high, totals, hard = rules.low, rules.high, rules.totals, rules.hard

    impossible = hard & ((low > np.minimum(high, totals)) | (high < 0))
    if impossible.any():
        rules = rules.keeping(~impossible[rules.owners], np.zeros_like(low))
        low, high, totals = np.where(impossible, 1, low), np.where(impossible, 1, high), rules.totals
    low, high = np.minimum(np.maximum(low, 0), high), np.maximum(np.minimum(high, totals), low)

    # "At least one is false" is "not all are true", which shows the at-most-one groups among clauses.
    mirrored = reduce_rows(np.bitwise_and, rules.items.literals & 1, rules.items.starts) == 1
    mirrored = np.where(hard & ((high == 0) | (low == totals)), high == 0, mirrored)
    items = Items(rules.items.starts, rules.items.literals ^ mirrored[rules.owners])
    low, high = np.where(mirrored, totals - high, low), np.where(mirrored, totals - low, high)
    rules = replace(rules, items=items, low=low, high=high)

    fixing = hard & (low == totals) & (totals > 1)
    if not fixing.any():
        return rules
    fixed = rules.where(fixing)
    ones, owners = np.ones(len(fixed.owners), np.int64), fixed.owners
    per_rule = fixed.weights[owners], fixed.origins[owners], fixed.rows[owners]
    return Rules.chain(
        [rules.where(~fixing), Rules(Items.of_columns(fixed.items.literals), ones, ones, ones, *per_rule)]
    )


def _is_normal(rules: Rules) -> bool:
    """Whether these are hard, plain counts that need only their ranges cut, as most of a large problem's are."""
    if not (rules.hard.all() and (rules.factors == 1).all()) or np.bitwise_or.reduce(rules.items.literals) & 1:
        return False
    low, high, totals = rules.low, rules.high, rules.totals
    is_open = (low <= high) & (high > 0) & (low < totals) & ((low > 0) | (high < totals))
    return bool(is_open.all()) and not _has_repeats(rules.items)


def _has_repeats(items: Items) -> bool:
    """Whether any rule has a unit twice. Those with two units, or with theirs in order, are quick to clear."""
    units, lengths = items.literals >> 1, items.lengths
    if items.width == 2:
        return bool((units[::2] == units[1::2]).any())
    pairs = items.starts[:-1][lengths == 2]
    if (units[pairs] == units[pairs + 1]).any():
        return True
    longer = items.select(np.flatnonzero(lengths > 2)) if len(pairs) else items
    units = longer.literals >> 1
    falls = np.flatnonzero(units[1:] <= units[:-1])
    rows = np.searchsorted(longer.starts, falls, side="right") - 1
    unordered = longer.select(np.unique(rows[falls + 1 < longer.starts[rows + 1]]))
    keys = np.sort(unordered.owners << 32 | unordered.literals >> 1)
    return bool((keys[1:] == keys[:-1]).any())


def _positive_factors(rules: Rules) -> Rules:
    literals, factors, starts = rules.items.literals, rules.factors, rules.items.starts
    if (rules.factors > 0).all() and not _has_repeats(rules.items):
        return rules
    negated = (literals & 1).astype(bool)
    signed = np.zeros_like(factors)
    np.add.at(signed, Index([rules.owners << 32 | literals >> 1]).first, np.where(negated, -factors, factors))
    constant = reduce_rows(np.add, np.where(negated, factors, 0) + np.minimum(signed, 0), starts)
    merged = replace(rules, items=Items(starts, literals & ~1 | (signed < 0)), factors=np.abs(signed))
    return merged.keeping(signed != 0, constant)


def _saturate(rules: Rules) -> Rules:
    """In a one-sided hard rule, a factor that decides it alone need be no larger than that takes."""
    if (rules.factors == 1).all():
        return rules
    only_low, only_high = rules.hard & (rules.high >= rules.totals), rules.hard & (rules.low <= 0)
    ceiling = np.where(only_low, rules.low, np.where(only_high, rules.high + 1, rules.totals))
    return replace(rules, factors=np.minimum(rules.factors, np.maximum(ceiling, 1)[rules.owners]))


def _reduce(rules: Rules) -> Rules:
    """Divides out common factors. A hard bound may round; a soft one must divide too."""
    if (rules.factors == 1).all():
        return rules
    low, high = (
        np.maximum(rules.low, np.minimum(rules.high, 0)),
        np.minimum(rules.high, np.maximum(rules.low, rules.totals)),
    )
    divisor = np.maximum(reduce_rows(np.gcd, rules.factors, rules.items.starts), 1)
    divisor = np.where(rules.hard, divisor, np.gcd(divisor, np.gcd(low, high)))
    return replace(
        rules,
        factors=rules.factors // divisor[rules.owners],
        low=-(-low // divisor),
        high=high // divisor,
        weights=rules.weights * np.square(divisor, dtype=np.float64),
    )
