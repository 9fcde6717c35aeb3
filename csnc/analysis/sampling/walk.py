"""Chains for any problem, one at a time and in floats: with rules, computed variables, or weights of any size."""

from typing import Any

import numpy as np

from csnc.analysis.sampling.engine import Record
from csnc.analysis.sampling.fairness import Moves
from csnc.analysis.sampling.walk_kernel import OPERATIONS, Chain, Links, Proposals, Rows, sweep
from csnc.base.arrays import Array, Floats, Ints, reduce_rows, starts_of
from csnc.language.literals import Items
from csnc.language.variables import Definitions
from csnc.lower.flat import Flat
from csnc.model.evaluate import truth_of

SCATTERING_SWEEPS = 8  # From the one known valid state, before the weights count.


class Walk:
    width = 8  # Few, so that many threads can share the chains.

    def __init__(self, flat: Flat, moves: Moves, temperature: float) -> None:
        rules, matrix, self.units = moves.rules, flat.weights, len(moves.start)
        blocks = flat.circuit.definitions if flat.circuit else []
        none = np.zeros(0, np.int64)
        computed = Definitions.chain([Definitions("sum", none, Items.chain([]), none, none), *blocks])
        order = np.argsort(computed.outputs)  # Row i is then for variable `units + i`.
        operations = np.repeat([OPERATIONS.index(block.operation) for block in blocks], list(map(len, blocks)))
        computed = computed.select(order)
        self.links = Links(
            weights=_rows(matrix.indptr, matrix.indices, matrix.data),
            biases=flat.biases,
            rules=_by_variable(rules.items, rules.factors, flat.size),
            low=rules.low.astype(np.int64),
            high=rules.high.astype(np.int64),
            costs=np.array(rules.weights),
            readers=_by_variable(computed.items, computed.factors, flat.size),
            inputs=_rows(computed.items.starts, computed.items.literals, computed.factors),
            operations=operations[order].astype(np.int64),
            temperature=temperature * flat.scale,
        )
        parts = moves.swaps, moves.pieces, moves.patterns
        self.proposals = Proposals(moves.flips.astype(np.int64), *(_rows(p.starts, p.literals, none) for p in parts))
        values = (flat.circuit.values if flat.circuit else truth_of)(moves.start[None])[:, 0].astype(np.int64)
        self._values = values[::2]
        self._totals = _totals(rules.items, rules.factors, values)
        self._sums = _totals(computed.items, computed.factors, values) + computed.constants

        links = len(matrix.data) + 2 * len(rules.factors) + 10 * len(computed.factors)
        flips = len(moves.flips) + 2 * len(moves.swaps.literals) + int((moves.pieces.lengths**2).sum()) // 2
        self.work = self.width * (flips + 1) * (20 + 1.5 * links / max(self.units, 1))

    def start(self, random: np.random.Generator, tilts: Floats) -> list[Chain]:
        size, chains = len(self._values), []
        for seed in random.integers(2**64, size=len(tilts), dtype=np.uint64):
            scratch = np.zeros(size, np.int64), np.zeros(size, bool), np.zeros(size, np.int64), np.zeros(size, np.int64)
            chains.append(
                Chain(self._values.copy(), self._totals.copy(), self._sums.copy(), np.array([seed]), *scratch)
            )
        level = self.links._replace(
            weights=self.links.weights._replace(starts=np.zeros_like(self.links.weights.starts)),
            costs=np.where(np.isinf(self.links.costs), np.inf, 0.0),
            temperature=1.0,
        )
        unrecorded = Record(SCATTERING_SWEEPS + 1, np.zeros((0, 0), np.int32), np.zeros((0, 0, 0), bool), 0, 0)
        for chain, tilt in zip(chains, tilts, strict=True):
            tilted = level._replace(biases=np.where(np.arange(size) < self.units, tilt, 0.0))
            sweep(tilted, self.proposals, chain, 0, 0, SCATTERING_SWEEPS, unrecorded)
        return chains

    def advance(self, block: list[Chain], begin: int, end: int, record: Record) -> None:
        for lane, chain in enumerate(block):
            sweep(self.links, self.proposals, chain, lane, begin, end, record)


def _rows(starts: Any, entries: Any, amounts: Array) -> Rows:
    """Always of the same types, so that the kernel is compiled once."""
    return Rows(starts.astype(np.int64), entries.astype(np.int32), amounts)


def _by_variable(items: Items, factors: Ints, size: int) -> Rows:
    """The rows that each variable is in, and what it adds to their totals as it rises by 1."""
    variables = items.literals >> 1
    order, signed = np.argsort(variables, kind="stable"), np.where(items.literals & 1, -factors, factors)
    return _rows(starts_of(np.bincount(variables, minlength=size)), items.owners[order], signed[order].astype(np.int64))


def _totals(items: Items, factors: Ints, values: Ints) -> Ints:
    return reduce_rows(np.add, factors * values[items.literals], items.starts)
