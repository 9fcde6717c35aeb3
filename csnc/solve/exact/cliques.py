"""Finds literals of which at most one can be true. A relaxation of the whole group is far tighter than of its pairs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from csnc.base.arrays import Bools, Ints, reduce_rows, starts_of
from csnc.language.literals import Items
from csnc.lower.rules import Rules
from csnc.solve.exact.program import ALWAYS, NO_LIMIT, IntegerProgram, Rows

MOST_OVERLAPS = 20_000_000  # A sparse product of this many terms takes about a tenth of a second.
MOST_NODES, MOST_EDGES = 30_000, 300_000  # Neighbours are bits of Python's integers. These keep to half a second.


def are_exclusive(groups: Items, hard: Rules) -> Bools:
    """Which groups lie within one rule that allows at most one true literal."""
    from scipy.sparse import csr_array

    rules = hard.where((hard.high == 1) & (hard.totals == hard.items.lengths)).items
    size = 1 + int(max(groups.literals.max(initial=0), rules.literals.max(initial=0)))
    if np.bincount(rules.literals, minlength=size)[groups.literals].sum() > MOST_OVERLAPS:
        return np.zeros(len(groups), bool)
    own, others = (
        csr_array((np.ones(len(items.literals), np.int32), items.literals, items.starts), (len(items), size), copy=True)
        for items in (groups, rules)
    )
    own.sum_duplicates()
    shared = own.sign() @ others.T
    is_within: Bools = reduce_rows(np.maximum, shared.data, shared.indptr) == groups.lengths
    return is_within


def with_cliques(program: IntegerProgram) -> IntegerProgram:
    """With its exclusive pairs replaced by cliques that cover them."""
    rows, matrix = program.rows, program.rows.matrix
    is_binary = (program.lowest == 0) & (program.highest == 1)
    is_plain = reduce_rows(np.logical_and, (matrix.data == 1) & is_binary[matrix.indices], matrix.indptr)
    is_group = is_plain & (rows.high == 1) & (rows.conditions == ALWAYS)
    is_pair = is_group & (np.diff(matrix.indptr) == 2) & (rows.low <= 0)
    nodes, pairs = np.unique(matrix[is_pair].indices, return_inverse=True)
    groups = matrix[is_group][:, nodes]
    if not 2 < len(nodes) <= MOST_NODES or np.square(np.diff(groups.indptr), dtype=np.int64).sum() > 4 * MOST_EDGES:
        return program
    linked, neighbours = groups.T.tocsr() @ groups, []
    for node, (begin, end) in enumerate(pairwise(linked.indptr.tolist())):
        is_linked = np.zeros(len(nodes), bool)
        is_linked[linked.indices[begin:end]], is_linked[node] = True, False
        neighbours.append(int.from_bytes(np.packbits(is_linked, bitorder="little").tobytes(), "little"))
    found = list(_cover(neighbours, pairs.reshape(-1, 2)))
    items = Items(starts_of(np.array([len(clique) for clique in found])), 2 * nodes[np.concatenate(found)])
    return replace(program, rows=rows.where(~is_pair)).with_rows(Rows.of(items, 1, -NO_LIMIT, 1))


def _cover(neighbours: list[int], pairs: Ints) -> Iterator[list[int]]:
    """Maximal cliques, each grown from a pair that no earlier one holds. Sets of nodes are the bits of a number."""
    covered = [0] * len(neighbours)
    for one, other in pairs.tolist():
        if covered[one] >> other & 1:
            continue
        clique, members, candidates = [one, other], 1 << one | 1 << other, neighbours[one] & neighbours[other]
        while candidates:
            choice = candidates & ~covered[one] or candidates
            lowest = choice & -choice
            clique.append(lowest.bit_length() - 1)
            members, candidates = members | lowest, candidates & neighbours[clique[-1]]
        for member in clique:
            covered[member] |= members
        yield clique
