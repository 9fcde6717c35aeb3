"""Lays out a flat form's variables and rules as nodes, each with what it reads and what reads it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Array, Ints, reduce_rows, runs, starts_of
from csnc.language.literals import Items
from csnc.language.variables import Definitions
from csnc.lower.flat import Flat
from csnc.lower.polarity import polarity
from csnc.lower.rules import Rules
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit.state import ABSENT, EDGE, HARD, MAX, NODE, PAIR, PARITY, PRODUCT, SOFT, SUM, TEST

OPERATIONS = {"sum": SUM, "test": TEST, "parity": PARITY, "max": MAX, "product": PRODUCT}


class Wiring(NamedTuple):
    """The nodes are the variables and then the rules. Every value is 0, and the totals agree with that."""

    nodes: Array
    items: Array
    readers: Array
    pairs: Array


def records(dtype: np.dtype[Any], **columns: Array) -> Array:
    table = np.zeros(len(next(iter(columns.values()))), dtype)
    for name, column in columns.items():
        table[name] = column
    return table


def wire(flat: Flat, definitions: list[Definitions], rules: Rules) -> Wiring:
    assert flat.circuit is not None
    size, blocks = flat.size + len(rules), [block for block in definitions if block.operation != "integer"]
    nodes = np.zeros(size, NODE)
    variables, of_rules = nodes[: flat.size], nodes[flat.size :]
    nodes["place"], nodes["slot"], nodes["weight"] = ABSENT, ABSENT, 1
    variables["low"], variables["high"], variables["gain"] = flat.circuit.low, flat.circuit.high, flat.biases
    variables["first_pair"], variables["end_pair"] = flat.weights.indptr[:-1], flat.weights.indptr[1:]
    of_rules["low"], of_rules["high"] = rules.low, rules.high
    of_rules["operation"], of_rules["gain"] = np.where(rules.hard, HARD, SOFT), np.where(rules.hard, 0, -rules.weights)
    for block in blocks:
        nodes["operation"][block.outputs], nodes["total"][block.outputs] = OPERATIONS[block.operation], block.constants

    rows = Items.chain([*(block.items for block in blocks), rules.items])
    outputs = np.concatenate([*(block.outputs for block in blocks), np.arange(flat.size, size)])
    factors = np.concatenate([*(block.factors for block in blocks), rules.factors])
    sources, targets, is_negated = rows.literals >> 1, outputs.repeat(rows.lengths), rows.literals & 1 == 1
    nodes["first_item"][outputs], nodes["end_item"][outputs] = rows.starts[:-1], rows.starts[1:]
    nodes["total"][outputs] += reduce_rows(np.add, factors * is_negated, rows.starts)
    sizes = reduce_rows(np.add, np.abs(factors).astype(np.float64), rows.starts)
    nodes["unit"][outputs] = np.maximum(rows.lengths, 1) / np.maximum(sizes, 1)
    factors = np.where(is_negated, -factors, factors)
    order, starts = np.argsort(sources, kind="stable"), starts_of(np.bincount(sources, minlength=size))
    nodes["first_reader"], nodes["end_reader"] = starts[:-1], starts[1:]
    nodes["level"] = _levels(starts, targets[order])

    operations = nodes["operation"]
    is_graded = (operations[sources] == TEST) & (operations[targets] == HARD)
    nodes["is_graded"][sources[is_graded]] = nodes["is_graded"][targets[is_graded]] = True
    if (integers := flat.circuit.integers) is not None:
        nodes["reads_integers"] = _reached(integers.outputs, sources, targets, size)
        compared = (operations[targets] == TEST) & np.isin(sources, integers.outputs)
        slopes = csr_array((np.sign(factors[compared]), (targets[compared], sources[compared])), (size, flat.size))
        variables["lean"] = _leans(flat, slopes)
    return Wiring(
        nodes,
        records(EDGE, node=sources, factor=factors),
        records(EDGE, node=targets[order], factor=factors[order]),
        records(PAIR, node=flat.weights.indices, weight=flat.weights.data),
    )


def _levels(starts: Ints, readers: Ints) -> Ints:
    """Each node is on a higher level than all that it reads."""
    unmet = np.bincount(readers, minlength=len(starts) - 1)
    levels, ready, level = np.zeros_like(unmet), np.flatnonzero(unmet == 0), 0
    while len(ready):
        levels[ready], level = level, level + 1
        reached, counts = np.unique(readers[runs(starts[ready], starts[ready + 1] - starts[ready])], return_counts=True)
        unmet[reached] -= counts
        ready = reached[unmet[reached] == 0]
    return levels


def _reached(firsts: Ints, sources: Ints, targets: Ints, size: int) -> Array:
    """What reads these, or reads what does. A comparison is seldom further from its integers than that."""
    reached = np.zeros(size, bool)
    reached[firsts] = True
    for _ in range(2):
        reached[targets[reached[sources]]] = True
    return reached


def _leans(flat: Flat, slopes: csr_array) -> Ints:
    """For each integer that is compared, the one way that the objective would have it go, or 0.

    One that the objective does not read leans out of the way of those that it blocks.
    `slopes` has the sign of each integer in each test.
    """
    wanted = polarity(replace(flat, rules=flat.rules.where(~flat.rules.hard)))
    held, is_compared = polarity(flat), np.bincount(slopes.indices, minlength=flat.size) > 0
    leans = (wanted.up.astype(np.int64) - wanted.down) * is_compared
    sides = np.zeros(slopes.shape[0], np.int64)
    sides[: flat.size] = held.up.astype(np.int64) - held.down
    helps, is_open = csr_array(slopes * sides[:, None]), ~wanted.up & ~wanted.down
    for _ in range(tuning.LEAN_REACH):
        is_blocking = abs(helps) @ np.abs(leans) > helps @ leans
        more = np.sign(helps.T @ is_blocking.astype(np.int64)) * (is_open & (leans == 0))
        if not more.any():
            break
        leans += more
    return leans
