"""The settling rules as their equations read, on dense arrays. Row i of `weights` has the weights into unit i."""

from itertools import permutations

import numpy as np


def interactive(weights, external, a, *, low=-0.2, high=1, rest=-0.1, decay=0.1, scales=(0.1, 0.1, 0.4), floor=0):
    sent = np.maximum(a, floor)
    net = scales[0] * np.maximum(weights, 0) @ sent + scales[1] * np.minimum(weights, 0) @ sent + scales[2] * external
    return np.clip(a + np.where(net > 0, high - a, a - low) * net - decay * (a - rest), low, high)


def echo(weights, external, a):
    return interactive(weights, external, a, low=-1, rest=0, decay=0.05, scales=(1, 1, 1), floor=-np.inf)


def kintsch(weights, external, a):
    spread = np.maximum(weights @ a + external, 0)
    return spread / spread.max() if spread.any() else spread


def threshold(weights, external, a, keeps_ties=False):
    net = weights @ a + external
    return np.where((net == 0) & keeps_ties, a, net > 0)


def sigmoid(weights, external, a):
    return a + 0.5 * (1 / (1 + np.exp(-2 * (weights @ a + external))) - a)


def schema(weights, external, a):
    net = 0.4 * (weights @ a + external)
    return np.clip(a + net * np.where(net > 0, 1 - a, a), 0, 1)


def trace(rule, weights, biases, start, cycles, inputs=(), clamps=()):
    """All units at once. An input or a clamp is (unit, value, first cycle, last cycle)."""

    def held(a, cycle):
        a = a.copy()
        for unit, level, first, last in clamps:
            if first <= cycle <= last:
                a[unit] = level
        return a

    rows = [held(start, 1)]
    for cycle in range(1, cycles + 1):
        external = biases.copy()
        for unit, amount, first, last in inputs:
            external[unit] += amount * (first <= cycle <= last)
        rows.append(held(rule(weights, external, held(rows[-1], cycle)), cycle))
    return np.array(rows)


def cycles_in_turn(rule, weights, biases, start):
    """The result of one cycle in each possible order."""
    for order in permutations(range(len(start))):
        a = start.copy()
        for unit in order:
            a[unit] = rule(weights, biases, a)[unit]
        yield a
