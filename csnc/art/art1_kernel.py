"""ART1's search and learning, on rows packed 64 bits to a word."""

from math import exp
from typing import Any

import numpy as np
from numba.extending import intrinsic

from csnc.art.layer import OUTLIER, Presentation
from csnc.art.weights import BinaryRule, BinaryWeights
from csnc.base.arrays import Array, Floats, Ints
from csnc.base.jit import inlined, kernel

EXPECTED = 0.5  # Under slow learning, a top-down weight above this lets its input through.


def _ones(typing: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


ones = intrinsic(_ones)


@inlined
def _bit(position: int) -> Any:
    return np.uint64(1) << np.uint64(position & 63)


@inlined
def _overlaps(row: Array, prototypes: Array, used: int, shared: Ints) -> int:
    """Counts the 1s that the row shares with each prototype, and gives how many it has in all."""
    size = 0
    shared[:used] = 0
    for word in range(len(row)):
        bits, column = row[word], prototypes[word]
        if bits:
            size += int(np.int64(ones(bits)))
            for cluster in range(used):  # Clusters lie side by side, so that this loop vectorises.
                shared[cluster] += np.int64(ones(bits & column[cluster]))
    return size


@inlined
def _net_input(row: Array, weights: BinaryWeights, cluster: int, shared: int, rule: BinaryRule) -> float:
    if rule.time == np.inf:
        return float(rule.gain * shared / (rule.gain - 1 + weights.sizes[cluster]))
    total = 0.0
    for word in range(len(row)):
        bits = row[word]
        while bits:  # From one 1 to the next, since a test of every bit is a branch that cannot be predicted.
            below = bits - np.uint64(1)
            total += weights.bottom_up[cluster, 64 * word + np.int64(ones(below & ~bits))]
            bits &= below
    return total


@inlined
def _uncommitted_input(size: int, rule: BinaryRule) -> float:
    return size * rule.numerator / rule.denominator


@inlined
def _winner(
    row: Array, weights: BinaryWeights, used: int, rule: BinaryRule, presentation: Presentation, shared: Ints
) -> int:
    """Trying units in falling order of input ends at the one with most input among those that pass vigilance."""
    size = _overlaps(row, weights.prototypes, used, shared)
    winner, most = OUTLIER, -1.0
    if size == 0:
        for cluster in range(used):
            if weights.sizes[cluster] == 0:
                return cluster
    else:
        too_few = int(presentation.vigilance * size) - 1  # Spares most clusters the division.
        for cluster in range(used):
            if shared[cluster] > too_few and shared[cluster] / size >= presentation.vigilance:
                signal = _net_input(row, weights, cluster, shared[cluster], rule)
                if signal > most:
                    winner, most = cluster, signal
    return used if used < presentation.units and _uncommitted_input(size, rule) > most else winner


@inlined
def _learn(row: Array, weights: BinaryWeights, winner: int, rule: BinaryRule, time: float) -> None:
    prototype, top_down, bottom_up = weights.prototypes[:, winner], weights.top_down[winner], weights.bottom_up[winner]
    size = 0
    for word in range(len(row)):
        size += int(np.int64(ones(row[word] & prototype[word])))
    if rule.time == np.inf or size == 0:
        for word in range(len(row)):
            prototype[word] &= row[word]
        top_down[:], bottom_up[:], weights.sizes[winner] = 0, 0, size
        return
    # The exact solution of the learning equations, for inputs that resonate and for the rest.
    rate = size + rule.gain - 1
    goal, kept_on, kept_off, kept = rule.gain / rate, exp(-rate * time), exp(-size * time), exp(-time)
    weights.sizes[winner] = 0
    for i in range(len(top_down)):
        if row[i >> 6] & prototype[i >> 6] & _bit(i):
            top_down[i], bottom_up[i] = 1 + (top_down[i] - 1) * kept, goal + (bottom_up[i] - goal) * kept_on
        else:
            top_down[i], bottom_up[i] = top_down[i] * kept, bottom_up[i] * kept_off
        if top_down[i] > EXPECTED:
            weights.sizes[winner] += 1
        else:
            prototype[i >> 6] &= ~_bit(i)


@kernel
def present(
    rows: Array,
    order: Ints,
    labels: Ints,
    weights: BinaryWeights,
    used: int,
    rule: BinaryRule,
    presentation: Presentation,
    shared: Ints,
) -> tuple[int, int]:
    """Gives how many rows were labelled, and how many clusters are then in use."""
    for done, index in enumerate(order):
        winner = _winner(rows[index], weights, used, rule, presentation, shared)
        if winner == len(weights.sizes) or (winner == OUTLIER and presentation.pause):
            return done, used
        labels[index] = winner
        if presentation.learn and winner != OUTLIER:
            time = np.inf if winner == used and rule.fast_commit else rule.time
            if winner == used:
                weights.bottom_up[winner, :], used = _uncommitted_input(1, rule), used + 1
            _learn(rows[index], weights, winner, rule, time)
    return len(order), used


@kernel
def survey(
    row: Array, weights: BinaryWeights, used: int, rule: BinaryRule, shared: Ints, inputs: Floats, matches: Floats
) -> None:
    size = _overlaps(row, weights.prototypes, used, shared)
    for cluster in range(used):
        inputs[cluster] = _net_input(row, weights, cluster, shared[cluster], rule)
        matches[cluster] = shared[cluster] / max(size, 1)
    inputs[used], matches[used] = _uncommitted_input(size, rule), 1.0
