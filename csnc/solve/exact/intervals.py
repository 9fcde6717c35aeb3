"""Finds tasks that may not overlap. CP-SAT reasons about a whole group of them far better than about its pairs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Ints
from csnc.lower.flat import Flat
from csnc.lower.simplify import pruned


class Interval(NamedTuple):
    """It starts at the value of an integer, which is numbered among the integers."""

    start: int
    length: int


def take_intervals(flat: Flat) -> tuple[Flat, list[list[Interval]]]:
    """Groups in which each two must go `a + s <= b or b + t <= a`, and the flat form without those clauses."""
    if flat.circuit is None or flat.circuit.integers is None:
        return flat, []
    rules = flat.rules
    pairs = np.flatnonzero(
        rules.hard & (rules.items.lengths == 2) & (rules.totals == 2) & (rules.high == rules.low + 1)
    )
    # "At most one of two" is a clause of their negations.
    literals = rules.items.select(pairs).literals ^ (rules.low[pairs] == 0).repeat(2)
    (a, b, s), (c, d, t) = (_orders(flat)[:, literals[side::2]] for side in (0, 1))
    found = np.flatnonzero((s > 0) & (t > 0) & (a == d) & (b == c) & (a != b))
    firsts, seconds = (
        map(Interval, start[found].tolist(), length[found].tolist()) for start, length in ((a, s), (b, t))
    )
    edges = [frozenset(ends) for ends in zip(firsts, seconds, strict=True)]
    groups = [group for group in _cliques(edges) if len(group) > 2]
    if not groups:
        return flat, []
    covered = {frozenset(ends) for group in groups for ends in combinations(group, 2)}
    is_kept = np.ones(len(rules), bool)
    is_kept[pairs[found]] = [edge not in covered for edge in edges]
    return pruned(replace(flat, rules=rules.where(is_kept))), groups


def _orders(flat: Flat) -> Ints:
    """A column (a, b, s) for each literal that says a + s <= b of two integers, and zeros for any other."""
    circuit = flat.circuit
    assert circuit is not None and circuit.integers is not None
    numbers, orders = np.full(2 * circuit.size, -1), np.zeros((3, 2 * circuit.size), np.int64)
    numbers[2 * circuit.integers.outputs] = np.arange(len(circuit.integers))
    for block in (block for block in circuit.definitions if block.operation == "test"):
        tests = block.select(np.flatnonzero(block.items.lengths == 2))
        (left, right), (up, down) = numbers[tests.items.literals].reshape(-1, 2).T, tests.factors.reshape(-1, 2).T
        is_order = (left >= 0) & (right >= 0) & (np.abs(up) == 1) & (up == -down)
        earlier, later = np.where(up > 0, right, left), np.where(up > 0, left, right)
        orders[:, 2 * tests.outputs] = is_order * np.array([earlier, later, -tests.constants])
        orders[:, 2 * tests.outputs + 1] = is_order * np.array([later, earlier, tests.constants + 1])
    return orders


def _cliques(edges: list[frozenset[Interval]]) -> Iterator[list[Interval]]:
    """Greedily, and with no edge in two of them."""
    neighbours: defaultdict[Interval, set[Interval]] = defaultdict(set)
    for one, other in edges:
        neighbours[one].add(other)
        neighbours[other].add(one)
    for first in sorted(neighbours):
        while candidates := neighbours[first]:
            clique = [first]
            while candidates:
                clique.append(min(candidates))
                candidates = candidates & neighbours[clique[-1]]
            for member in clique:
                neighbours[member].difference_update(clique)
            yield clique
