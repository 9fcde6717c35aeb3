"""Recognises structure among the rules, and recasts a problem as a choice of one option in each group.

An exactly-one rule is a group as it stands. An at-most-one rule, or a unit on its own, gets an extra option
that stands for "none". Those rules then hold in every state that the search visits, and need no penalty.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, depth_first_order

from csnc.base.arrays import Bools, Floats, Ints, owners_of, reduce_rows, starts_of
from csnc.base.index import MIXER, Index
from csnc.language.literals import Items
from csnc.lower.flat import Flat
from csnc.lower.rules import Rules
from csnc.solve.anneal import tuning
from csnc.solve.anneal.structure_kernel import join, list_conflicts, pick_disjoint

NONE = -1
SMALL_GROUP = 16  # An at-most-one rule up to this size is quicker to track as its pairs.
MOST_PAIRS = 8_000_000


@dataclass(eq=False)
class Choices:
    """Group g has the options from `starts[g]`, in order of their `labels`. Option o turns on `units[o]`.

    Options with equal labels mean the same value, such as one colour for two regions. `conflicts` are pairs
    of options that may not both be chosen. In `rules`, "literals" are options, and factors have signs.
    """

    starts: Ints
    units: Ints
    labels: Ints
    weights: csr_array
    biases: Floats
    conflicts: csr_array
    rules: Rules

    @property
    def groups(self) -> Ints:
        return owners_of(np.diff(self.starts))


def find_choices(flat: Flat, coordinates: Ints) -> Choices:
    """`coordinates` has a row for each index position, with each unit's index there."""
    rules = flat.rules
    is_group = _pick_groups(flat)
    picked = rules.where(is_group)
    group, starts, units, labels = list_options(picked, coordinates)
    groups, option = owners_of(np.diff(starts)).astype(np.int32), np.empty(flat.size + 1, np.int32)
    option[units] = np.arange(len(units))  # NONE lands on the spare place at the end.
    option = option[:NONE]

    # A literal has an option of its own unless it denies one unit of several.
    denials = np.where(group >= len(picked), starts[group], NONE).astype(np.int32)
    of_literal = np.column_stack([option, denials]).ravel()
    conflicts, pairwise = _conflicts(rules, ~is_group, of_literal, groups)
    rules = _over_options(rules.where(~is_group & ~pairwise), of_literal)
    weights = _between_groups(flat.weights, option, groups)
    return Choices(starts, units, labels, weights, np.append(flat.biases, 0)[units], conflicts, rules)


def list_options(picked: Rules, coordinates: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """From the rules that are groups: the group of each unit, and then the starts, units and labels of `Choices`."""
    size = coordinates.shape[1]
    group = np.full(size, NONE)
    group[picked.items.literals >> 1] = picked.owners
    alone = np.flatnonzero(group == NONE)
    group[alone] = len(picked) + np.arange(len(alone))
    optional = np.flatnonzero(np.concatenate([picked.low == 0, np.ones(len(alone), bool)]))
    nones = np.full(len(optional), NONE)
    groups, units = np.concatenate([group, optional]), np.concatenate([np.arange(size), nones])
    labels = np.concatenate([_labels(group, coordinates), nones])
    order = np.lexsort([labels, groups])
    return group, starts_of(np.bincount(groups)), units[order], labels[order]


def _between_groups(weights: csr_array, option: Ints, groups: Ints) -> csr_array:
    """Renumbered, and without the entries inside a group, whose options never meet."""
    rows, columns = option.repeat(np.diff(weights.indptr)), option.take(weights.indices)
    apart = groups.take(rows) != groups.take(columns)
    if apart.all() and np.array_equal(option, np.arange(len(groups))):
        return weights
    return csr_array((weights.data[apart], (rows[apart], columns[apart])), shape=(len(groups), len(groups)))


def _over_options(rules: Rules, of_literal: Ints) -> Rules:
    """A denial that has no option becomes 1 minus its unit's."""
    literals, starts = rules.items.literals, rules.items.starts
    options = of_literal[literals]
    if not (denied := options == NONE).any():
        return rules.over(Items(starts, options))
    shift = reduce_rows(np.add, rules.factors * denied, starts)
    items, factors = Items(starts, of_literal[literals ^ denied]), np.where(denied, -rules.factors, rules.factors)
    return replace(rules, items=items, factors=factors, low=rules.low - shift, high=rules.high - shift)


def _pick_groups(flat: Flat) -> Bools:
    """At-most-one rules that share no unit: exactly-one rules first, and then the larger."""
    rules = flat.rules
    lengths, exact = rules.items.lengths, rules.low == 1
    candidates = np.flatnonzero(rules.hard & rules.plain & (rules.high == 1) & (lengths + exact > 2))
    # Of a permutation's two families, take the one whose groups have fewer neighbours: a tour's stops.
    origins, firsts = np.unique(rules.origins[candidates[exact[candidates]]], return_index=True)
    reach = np.zeros(int(rules.origins.max(initial=0)) + 1)
    if 1 < len(origins) < 9:
        for origin, rule in zip(origins, candidates[exact[candidates]][firsts], strict=True):
            reach[origin] = len(np.unique(flat.weights[rules.items.literals_of(rule) >> 1].indices))
    order = np.lexsort([-lengths[candidates], reach[rules.origins[candidates]], ~exact[candidates]])
    picked = np.zeros(len(rules), bool)
    pick_disjoint(candidates[order], rules.items.starts, rules.items.literals, np.zeros(flat.size, bool), picked)
    return picked


def varying_indices(group: Ints, coordinates: Ints) -> Bools:
    """For each index position and each group, whether its units differ there."""
    sample = np.empty(group.max() + 1, np.int64)
    sample[group] = np.arange(len(group))
    varying = np.zeros((len(coordinates), len(sample)), bool)
    for column, varies in zip(coordinates, varying, strict=True):
        varies[group[column != column[sample[group]]]] = True
    return varying


def _labels(group: Ints, coordinates: Ints) -> Ints:
    """A unit's value is given by the indices that vary within its group."""
    mixed = np.zeros(len(group), np.uint64)
    for column, varies in zip(coordinates, varying_indices(group, coordinates), strict=True):
        stirred = (mixed ^ (mixed >> np.uint64(32)) ^ column.view(np.uint64)) * MIXER + np.uint64(1)
        mixed = np.where(varies[group], stirred, mixed)
    return Index([mixed.view(np.int64)]).first


def _conflicts(rules: Rules, wanted: Bools, of_literal: Ints, groups: Ints) -> tuple[csr_array, Bools]:
    """The distinct pairs of options that short hard rules forbid, and which of the `wanted` rules that covers."""
    lengths, starts, size = rules.items.lengths, rules.items.starts, len(groups)
    simple = wanted & rules.hard & (rules.totals == lengths)
    clause = simple & (lengths == 2) & (rules.low == 1) & (rules.high == 2)
    options = of_literal.take(rules.items.literals ^ clause.repeat(lengths) if clause.any() else rules.items.literals)
    pairwise = clause | (simple & (lengths <= SMALL_GROUP) & (rules.low == 0) & (rules.high == 1))
    longer = lengths[pairwise & (lengths > 2)]
    if (longer * (longer - 1) // 2).sum() > MOST_PAIRS:
        pairwise &= lengths == 2
    counts = np.zeros(size, np.int32)
    list_conflicts(starts, options, pairwise, groups, counts, np.zeros(0, np.int32))
    firsts = starts_of(counts).astype(np.int32)
    columns = np.empty(firsts[-1], np.int32)
    list_conflicts(starts, options, pairwise, groups, firsts[:-1].copy(), columns)
    conflicts = csr_array((np.ones(len(columns), bool), columns, firsts), shape=(size, size))
    conflicts.sum_duplicates()
    return conflicts, pairwise


def is_one_piece(flat: Flat) -> bool:
    """Much quicker than finding the components, and most large problems have only one.

    A very large problem with no weights may also have a few strays.
    """
    items, weights, roots = flat.rules.items, flat.weights, np.arange(flat.size, dtype=np.int32)
    join(items.starts, items.literals, True, roots)
    join(weights.indptr, weights.indices, False, roots)
    strays = tuning.STRAYS * flat.size if flat.size > tuning.VERY_LARGE and not weights.nnz else 0
    return bool(np.bincount(roots).max(initial=0) >= flat.size - strays)


def swaps_suffice(choices: Choices) -> bool:
    """Whether the only rules are the full columns of a table, as in a permutation, so that swaps keep them all."""
    rules = choices.rules.where(choices.rules.hard)
    if choices.conflicts.nnz or len(rules.factors) != len(choices.units):
        return False
    covered = np.bincount(rules.items.literals, minlength=len(choices.units))
    is_table = (covered == 1).all() and (rules.factors == 1).all()
    return bool(is_table and rules.high.sum() == len(choices.starts) - 1)


def find_sequence(choices: Choices) -> tuple[Ints, bool]:
    """The longest run of groups that weights join in a path or a ring, as a tour's stops are, and if a ring."""
    groups, count = choices.groups, len(choices.starts) - 1
    member = csr_array((np.ones(len(groups)), groups, np.arange(len(groups) + 1)), shape=(len(groups), count))
    links = csr_array(member.T @ (abs(choices.weights) @ member))
    chained = np.flatnonzero((np.diff(links.indptr) <= 2) & (np.diff(choices.starts) > 3))
    if len(chained) < max(4, count / 2):
        return chained[:0], False
    links = links[chained][:, chained]
    pieces = connected_components(links, directed=False)[1]
    longest = np.flatnonzero(pieces == np.bincount(pieces).argmax())
    degrees = np.diff(links.indptr)[longest]
    order = depth_first_order(links, longest[degrees.argmin()], return_predecessors=False)
    return chained[order if len(order) >= max(4, count / 2) else order[:0]], bool(degrees.min() == 2)
