"""Slow twins of the sampling kernels, which read as the rule does, and the distribution by brute force."""

from math import exp, log

import naive
import numpy as np

from csnc.model.evaluate import evaluate


def chance(gain):
    """Of accepting a move that gains that many temperatures."""
    return min(1, exp(min(gain, 1)), 0.75 * exp(min(gain, 1) / 2))


def distribution(network, temperature):
    """Every valid state, and its probability."""
    states = naive.all_states(network.size)
    goodness, broken = evaluate(network, states)
    kept = (broken == 0) & (network.respelled(states) == states).all(axis=1)
    weights = np.exp((goodness[kept] - goodness[kept].max(initial=-np.inf)) / temperature)
    return states[kept], weights / weights.sum()


def xoshiro(words):
    def rotated(word, places):
        return (word << places | word >> 32 - places) % 2**32

    s = [int(word) % 2**32 for word in words]
    while True:
        yield (rotated((s[0] + s[3]) % 2**32, 7) + s[0]) % 2**32
        t = (s[1] << 9) % 2**32
        s[2] ^= s[0]
        s[3] ^= s[1]
        s[1] ^= s[2]
        s[0] ^= s[3]
        s[2] ^= t
        s[3] = rotated(s[3], 11)


def splitmix(seed):
    while True:
        seed = bits = (int(seed) + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield ((bits ^ bits >> 31) >> 11) / 2**53


def lane(weights, biases, temperature, state, random):
    """The state after each sweep."""
    state = state.copy()
    while True:
        for unit in range(len(state)):
            net = weights[unit] @ state + biases[unit]
            if ((next(random) >> 1) + 0.5) / 2**31 <= chance((-net if state[unit] else net) / temperature):
                state[unit] = not state[unit]
        yield state.copy()


def rows_of(items):
    return [items.literals_of(row).tolist() for row in range(len(items))]


def walk(network, moves, temperature, state, seed):
    """The state after each sweep. Every proposal is scored from the statements."""
    state, random = state.copy(), splitmix(seed)

    def attempt(units):
        both = np.array([state, state])
        both[1, units] ^= True
        goodness, broken = evaluate(network, both)
        if broken[1] or (network.respelled(both) != both).any():
            return False
        is_accepted = 1 - next(random) <= chance((goodness[1] - goodness[0]) / temperature)
        state[:] = both[int(is_accepted)]
        return is_accepted

    while True:
        for unit in moves.flips:
            attempt([unit])
        for literals in rows_of(moves.swaps):
            true = [literal >> 1 for literal in literals if state[literal >> 1] != literal & 1]
            false = [literal >> 1 for literal in reversed(literals) if state[literal >> 1] == literal & 1]
            for _ in range(len(literals) - 1 if true and false else 0):
                on, off = int(next(random) * len(true)), int(next(random) * len(false))
                if attempt([true[on], false[off]]):
                    true[on], false[off] = false[off], true[on]
        for literals, patterns in zip(rows_of(moves.pieces), rows_of(moves.patterns), strict=True):
            for _ in literals:
                pattern = patterns[int(next(random) * len(patterns))]
                attempt([each >> 1 for place, each in enumerate(literals) if state[each >> 1] != pattern >> place & 1])
        yield state.copy()


def threshold(uniform):
    """The least gain that `chance` accepts."""
    return max(log(uniform), 2 * log(uniform / 0.75))


def reachable(moves, valid):
    """The states that moves lead to from the start, through `valid`, which is a set of tuples."""
    found, fresh = set(), [tuple(moves.start.tolist())]
    while fresh:
        state = fresh.pop()
        if state in found or state not in valid:
            continue
        found.add(state)
        changes = [{unit} for unit in moves.flips.tolist()]
        for literals in rows_of(moves.swaps):
            truth = {literal >> 1: state[literal >> 1] != literal & 1 for literal in literals}
            changes += [{on, off} for on in truth for off in truth if truth[on] and not truth[off]]
        for literals, patterns in zip(rows_of(moves.pieces), rows_of(moves.patterns), strict=True):
            units = [literal >> 1 for literal in literals]
            changes += [{u for i, u in enumerate(units) if state[u] != each >> i & 1} for each in patterns]
        fresh += [tuple(on != (unit in change) for unit, on in enumerate(state)) for change in changes]
    return found
