"""Shrinks a problem before the search: fixes what the hard rules force, and splits what is independent."""

from dataclasses import dataclass, replace

import numpy as np

from csnc.base.arrays import Array, Bools, Ints, max_by, reduce_rows, starts_of
from csnc.language.literals import Items
from csnc.lower.flat import Flat, absorb_short_rules
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules, normalise
from csnc.solve.anneal.propagation_kernel import FREE, propagate
from csnc.solve.anneal.structure import is_one_piece

SCALE = 1000  # Weights that differ by more than this need temperatures of their own.
OWN_PARTS = 4  # Components beyond the largest few are searched together.


@dataclass(eq=False)
class Reduction:
    """`flat` is over the `free` units; the others have their values in `fixed`."""

    flat: Flat
    free: Ints
    fixed: Bools
    contradiction: bool


def reduce(flat: Flat) -> Reduction:
    hard = flat.hard
    values = np.full(flat.size, FREE, np.int8)
    contradiction = not _propagate(hard, values)
    if contradiction:  # No state is valid, so the search is for a near miss, which still obeys the clamps.
        values[:] = FREE
        values[hard.clamps >> 1] = ~hard.clamps & 1
    free = np.flatnonzero(values == FREE)
    if len(free) < flat.size:
        flat = substitute(flat, values, free)
    if (empty := flat.rules.items.lengths == 0).any():
        flat, contradiction = replace(flat, rules=flat.rules.where(~empty)), True
    return Reduction(flat, free, values == 1, contradiction)


def _propagate(rules: Rules, values: Array) -> bool:
    largest, spare = reduce_rows(np.maximum, rules.factors, rules.items.starts), rules.totals - rules.low
    if (largest <= rules.high).all() and (largest <= spare).all():
        return True
    room = np.column_stack([rules.high, spare, np.zeros(len(rules), np.int64)])
    order = np.lexsort([-rules.factors, rules.owners])
    literals = rules.items.literals[order]
    uses = (
        starts_of(np.bincount(literals >> 1, minlength=len(values))),
        np.argsort(literals >> 1),
        rules.owners,
    )
    queue = np.empty(len(values), np.int64)
    return propagate((rules.items.starts, literals, rules.factors[order]), uses, room, values, queue)


def substitute(flat: Flat, values: Array, free: Ints) -> Flat:
    """The problem over the `free` units, which are FREE in `values`."""
    on = (values == 1).astype(np.float64)
    inputs = flat.weights @ on
    rules, literals = flat.rules, flat.rules.items.literals
    held = values[literals >> 1]
    spent = reduce_rows(np.add, rules.factors * (held == ~literals & 1), rules.items.starts)
    rules = _renumber(rules.keeping(held == FREE, spent), free, flat.size)
    soft = Quadratic(len(free))
    rules = absorb_short_rules(normalise(rules), soft)
    weights = flat.weights[free][:, free] + soft.matrix()
    offset = flat.offset + float((on * (flat.biases + inputs / 2)).sum()) + soft.offset
    return Flat(Quadratic.of(weights, (flat.biases + inputs)[free] + soft.biases, offset), rules)


def _renumber(rules: Rules, units: Ints, size: int) -> Rules:
    places = np.zeros(size, np.int32)
    places[units] = np.arange(len(units))
    literals = rules.items.literals
    return rules.over(Items(rules.items.starts, 2 * places[literals >> 1] + (literals & 1)))


def split(flat: Flat) -> list[tuple[Ints, Flat]]:
    """Parts that can be searched alone, each as its units and its problem. Engines ignore the offset.

    Components that no rule reaches are searched together, unless their weights differ greatly in scale.
    """
    rules, sample = flat.rules, np.abs(flat.weights.data[:: 1 + flat.weights.nnz // 2000])
    is_uniform = not len(rules) and sample.max(initial=0) <= SCALE * sample.min(initial=np.inf)
    if is_uniform or 2 * flat.weights.nnz > flat.size**2 or is_one_piece(flat):
        return [(np.arange(flat.size), flat)] if flat.size else []
    count, of_units, of_rules = flat.components
    sizes = np.bincount(of_units, minlength=count) * (np.bincount(of_rules, minlength=count) > 0)
    large = np.argsort(-sizes, kind="stable")[:OWN_PARTS]
    large = large[sizes[large] * 20 >= max(sizes.sum(), 1)]
    scales = max_by(of_units, reduce_rows(np.maximum, np.abs(flat.weights.data), flat.weights.indptr), count)
    ratios = np.divide(scales.max(), scales, out=np.ones(count), where=scales > 0)
    labels = np.where(sizes > 0, 1, -np.minimum(np.log(ratios) // np.log(SCALE), OWN_PARTS))
    labels[large] = 2 + np.arange(len(large))
    if (labels == labels[0]).all():
        return [(np.arange(flat.size), flat)]
    parts = []
    for label in np.unique(labels):
        units = np.flatnonzero(labels[of_units] == label)
        own = _renumber(rules.where(labels[of_rules] == label), units, flat.size)
        parts.append((units, Flat(Quadratic.of(flat.weights[units][:, units], flat.biases[units]), own)))
    return parts
