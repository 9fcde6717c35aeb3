"""Finds what there is to choose among a circuit's hypotheses: groups, their options, and the lines that they lie in."""

from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Ints, owners_of, reduce_rows, starts_of
from csnc.base.index import Index
from csnc.lower.rules import Rules
from csnc.solve.anneal.circuit.state import ABSENT, LINE
from csnc.solve.anneal.structure import list_options, varying_indices
from csnc.solve.anneal.structure_kernel import pick_disjoint


class Groups(NamedTuple):
    """Group g has the options from `starts[g]`, at least two. `is_kept` marks the rules that then always hold."""

    starts: Ints
    units: Ints
    labels: Ints
    is_kept: Bools
    lines: Array
    members: Ints


def find_groups(rules: Rules, is_free: Bools, is_off: Bools, coordinates: Ints) -> Groups:
    """`is_free` marks the hypotheses to search, `is_off` those clamped off, and `coordinates` is for the free."""
    free, is_kept = np.flatnonzero(is_free), _pick(rules, is_free, is_off)
    if not len(free):
        return Groups(np.zeros(1, np.int64), free, free, is_kept, np.zeros((0, 0), LINE), free)
    picked = rules.where(is_kept)
    picked = picked.keeping(is_free[picked.items.literals >> 1], np.zeros_like(picked.low)).among(free, len(is_free))
    group, starts, places, labels = list_options(picked, coordinates)
    firsts = places[starts[1:] - 1]
    keys = np.where(varying_indices(group, coordinates), ABSENT, coordinates[:, firsts])
    lines, members = _lines(keys, firsts)
    return Groups(starts, np.append(free, ABSENT)[places], labels, is_kept, lines, members)


def _pick(rules: Rules, is_free: Bools, is_off: Bools) -> Bools:
    """At-most-one rules that share no unit. Exactly-one rules come first, then statements that tile the most."""
    units, starts, exact = rules.items.literals >> 1, rules.items.starts, rules.low == 1
    lengths = reduce_rows(np.add, is_free[units].astype(np.int64), starts)
    others = reduce_rows(np.add, (~(is_free | is_off)[units]).astype(np.int64), starts)
    is_candidate = rules.hard & rules.plain & (rules.high == 1) & (lengths > 1) & (others == 0)
    candidates, own = np.flatnonzero(is_candidate), rules.where(is_candidate)
    origins = own.origins[own.owners].astype(np.int64)
    covered = np.bincount(np.unique(origins * len(is_free) + (own.items.literals >> 1)) // len(is_free))
    tiling = (covered**2 / np.maximum(np.bincount(origins), 1))[own.origins]
    order = np.lexsort([-lengths[candidates], -tiling, ~exact[candidates]])
    picked = np.zeros(len(rules), bool)
    pick_disjoint(candidates[order], starts, rules.items.literals, np.zeros(len(is_free), bool), picked)
    return picked


def _lines(keys: Ints, firsts: Ints) -> tuple[Array, Ints]:
    """A line is the groups that differ in just one index, in the order of their units.

    Where groups have no such neighbours, as when none has an index, they are all one line.
    """
    count = len(firsts)
    namings = [Index(list(np.delete(keys, axis, axis=0))).first for axis in range(1, len(keys))]
    namings = [names for names in namings if len(np.unique(names)) < count] or [np.zeros(count, np.int64)]
    lines, members = np.zeros((len(namings), count), LINE), []
    for axis, names in enumerate(namings):
        order, sizes = np.lexsort([firsts, names]), np.bincount(names)
        starts, own = starts_of(sizes), owners_of(sizes)
        lines["first"][axis, order], lines["end"][axis, order] = axis * count + np.array([starts[own], starts[own + 1]])
        lines["next"][axis, order] = np.where(np.arange(1, count + 1) < starts[own + 1], np.roll(order, -1), ABSENT)
        members.append(order)
    return lines, np.concatenate(members)
