"""Sees a program as a shop: times with lags between, tasks that may not overlap, and one time to bring forward."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Ints
from csnc.language.variables import Definitions
from csnc.solve.exact.encoding import Encoding
from csnc.solve.exact.program import ALWAYS, NO_LIMIT, IntegerProgram

LATEST = 2**40  # The kernel keeps some bits of a time for breaking ties.


class Shop(NamedTuple):
    """The integers are its first nodes. Each column of `arcs` is an earlier node, a later one, and the lag between.

    Each of `groups` has a row of a node and a length for each task. Deadlines are left to the evaluator.
    """

    releases: Ints
    arcs: Ints
    groups: list[Ints]
    sink: int

    @staticmethod
    def of(encoding: Encoding, program: IntegerProgram) -> Shop | None:
        """None if the program has anything else in it."""
        ends = np.flatnonzero(program.gains)
        if not program.apart or encoding.shown or len(ends) != 1 or program.gains[ends[0]] > 0:
            return None
        if any(kind != "lin_max" for kind, _ in program.functions) or np.abs(program.highest).max() > LATEST:
            return None
        rows, lowest = program.rows, program.lowest.copy()
        lengths = np.diff(rows.matrix.indptr)
        is_clamp = (lengths == 1) & (rows.conditions == ALWAYS)
        clamps = rows.where(is_clamp)
        is_true = np.zeros(2 * program.size + 1, bool)  # The last place is that of ALWAYS.
        is_true[ALWAYS] = True
        signs = clamps.matrix.data
        is_true[2 * clamps.matrix.indices + (signs < 0)] = clamps.low > np.minimum(signs, 0)
        rows = rows.where(~is_clamp)
        lengths, factors = np.diff(rows.matrix.indptr), rows.matrix.data
        if not is_true[rows.conditions].all() or (np.abs(factors) != 1).any() or (lengths > 2).any():
            return None
        if (rows.matrix.sum(axis=1)[lengths == 2] != 0).any():
            return None
        roots, offsets = _aliases(encoding, program.size)
        single, pairs = rows.where(lengths == 1), rows.where(lengths == 2)
        least = np.where(single.matrix.data > 0, single.low, -single.high)
        np.maximum.at(lowest, roots[single.matrix.indices], least - offsets[single.matrix.indices])
        plus, minus = (pairs.matrix.indices[pairs.matrix.data == sign] for sign in (1, -1))
        arcs = [np.array([minus, plus, pairs.low]), np.array([plus, minus, -pairs.high])]
        for _, items in program.functions:
            results = items.literals[items.starts[items.owners]] >> 1
            arcs.append(np.array([items.literals >> 1, results, np.zeros_like(results)]))
        earlier, later, lags = np.hstack(arcs)
        is_arc = (lags > -NO_LIMIT) & (roots[earlier] != roots[later])
        earlier, later, lags, sink = earlier[is_arc], later[is_arc], lags[is_arc], roots[ends[0]]
        others = np.setdiff1d(np.concatenate([roots[earlier], roots[later], [sink]]), encoding.integers)
        variables, nodes = np.concatenate([encoding.integers, others]), np.zeros(program.size, np.int64)
        nodes[variables] = np.arange(len(variables))
        between = np.array([nodes[roots[earlier]], nodes[roots[later]], lags + offsets[earlier] - offsets[later]])
        groups = [np.column_stack([nodes[group[:, 0]], group[:, 1]]) for group in program.apart]
        return Shop(lowest[variables], between, groups, int(nodes[sink]))


def _aliases(encoding: Encoding, size: int) -> tuple[Ints, Ints]:
    """For each variable that is another plus a constant, that other and the constant."""
    roots, offsets = np.arange(size), np.zeros(size, np.int64)
    for block in encoding.derived:
        if isinstance(block, Definitions) and block.operation == "sum":
            sums = block.select(np.flatnonzero(block.items.lengths == 1))
            sums = sums.select(np.flatnonzero((sums.factors == 1) & (sums.items.literals & 1 == 0)))
            inputs = sums.items.literals >> 1
            roots[sums.outputs], offsets[sums.outputs] = roots[inputs], offsets[inputs] + sums.constants
    return roots, offsets
