"""Upper bounds on the goodness that a repair can lose. A literal's entry is for making it false."""

import numpy as np

from csnc.base.arrays import Array, Floats, Ints, max_by, reduce_rows, sum_by
from csnc.base.index import Index
from csnc.lower.flat import Flat
from csnc.lower.rules import Rules


def weight_losses(flat: Flat) -> Floats:
    """The most that a flip can lose in weights and biases. It is negative if the flip always gains."""
    weights = flat.weights
    support = reduce_rows(np.add, np.maximum(weights.data, 0), weights.indptr)
    inhibition = reduce_rows(np.add, np.minimum(weights.data, 0), weights.indptr)
    return np.column_stack([flat.biases + support, -flat.biases - inhibition]).ravel()


def sparse_adding_losses(flat: Flat, groups: Ints) -> Floats:
    """The same for turning each unit on, while each group has at most one unit on."""
    weights, count = flat.weights, int(groups.max(initial=0)) + 1
    keys: Array = groups.take(weights.indices)
    keys += (np.arange(flat.size) * count).repeat(np.diff(weights.indptr))
    if flat.size * count <= 2 * len(keys):
        strongest = np.zeros(flat.size * count)
        np.minimum.at(strongest, keys, weights.data)
        inhibition = -strongest.reshape(flat.size, count).sum(axis=1)
    else:
        distinct, keys = np.unique(keys, return_inverse=True)
        inhibition = sum_by(distinct // count, max_by(keys, -weights.data, len(distinct)), flat.size)
    losses: Floats = inhibition - flat.biases
    return losses


def rule_losses(soft: Rules, size: int) -> Floats:
    """The most that a flip can lose in soft rules. A square grows fastest at its far ends."""
    weights, losses = soft.weights[soft.owners], np.zeros(2 * size)
    for side, furthest in enumerate((soft.low, soft.totals - soft.high)):
        far = np.maximum(furthest, 0)[soft.owners].astype(np.float64)
        step = far**2 - np.maximum(far - soft.factors, 0) ** 2
        losses += sum_by(soft.items.literals ^ side ^ (weights < 0), np.abs(weights) * step, len(losses))
    return losses


def rule_ranges(soft: Rules, groups: Ints) -> Floats:
    """The most that each soft rule can lose on the way to a state with at most one unit on in each group."""
    literals = soft.items.literals
    first = Index([soft.owners, np.where(literals & 1, -1 - literals, groups[literals >> 1])]).first
    highest = sum_by(soft.owners, max_by(first, soft.factors, len(first)), len(soft))
    furthest = np.maximum(np.maximum(soft.low, highest - soft.high), 0)
    ranges: Floats = np.where(soft.weights < 0, -soft.weights, soft.weights * furthest**2)
    return ranges
