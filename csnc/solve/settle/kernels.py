"""The two ways that a network settles: one unit at a time, or all at once. A row of `levels` is one run."""

from math import exp
from typing import Any

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.jit import inlined, kernel
from csnc.solve.descent import Couplings, inputs, is_on
from csnc.solve.settle.rules import BOLTZMANN, SCHEMA, THRESHOLD, Interactive, Sequential
from csnc.solve.splitmix import next_bits


@inlined
def _uniform(seeds: Array, run: int) -> float:
    """Each run has its own seed, so it can be replayed alone."""
    seeds[run], bits = next_bits(seeds[run])
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inlined
def _updated(rule: Sequential, couplings: Couplings, levels: Floats, unit: Any, gain: float, draw: float) -> Any:
    """A unit's next activation. With a `draw` of one half, a Boltzmann unit follows the sign of its input."""
    excitation, inhibition = inputs(couplings, levels, unit, 0.0)
    bias, level = couplings.biases[unit], levels[unit]
    net = rule.strength * (excitation + inhibition + bias)
    if rule.kind == SCHEMA:
        return min(max(level + net * (1 - level if net > 0 else level), 0.0), 1.0)
    if rule.kind == THRESHOLD or gain == np.inf:
        return 1.0 if is_on(excitation, inhibition, bias) else 0.0
    chance = 1 / (1 + exp(-gain * net))
    if rule.kind == BOLTZMANN:
        return 1.0 if draw < min(max(chance, 1e-5), 1 - 1e-5) else 0.0
    return level + rule.rate * (chance - level)


@kernel
def settle_in_turn(
    rule: Sequential,
    couplings: Couplings,
    levels: Floats,
    orders: Array,
    seeds: Array,
    gains: Floats,
    cycles: Ints,
    settled: Bools,
) -> None:
    """A cycle for each of `gains`. `orders` has each run's free units. A run has settled if none would move."""
    count = orders.shape[1]
    for run in range(len(levels)):
        own, order = levels[run], orders[run]
        for cycle, gain in enumerate(gains):
            if rule.stops and settled[run]:
                break
            for step in range(count):
                if rule.shuffled:
                    other = step + int(_uniform(seeds, run) * (count - step))
                    order[step], order[other] = order[other], order[step]
                unit = order[step if rule.shuffled else int(_uniform(seeds, run) * count)]
                draw = _uniform(seeds, run) if rule.kind == BOLTZMANN else 0.5
                own[unit] = _updated(rule, couplings, own, unit, gain, draw)
            cycles[run] += 1
            if rule.stops or cycle == len(gains) - 1:
                settled[run] = cycles[run] >= rule.rising
                for unit in order:
                    if (
                        not settled[run]
                        or abs(_updated(rule, couplings, own, unit, gain, 0.5) - own[unit]) > rule.tolerance * rule.rate
                    ):
                        settled[run] = False
                        break


@kernel
def settle_together(
    rule: Interactive,
    couplings: Couplings,
    levels: Floats,
    free: Array,
    scratch: Floats,
    count: int,
    cycles: Ints,
    settled: Bools,
) -> None:
    """`count` cycles of interactive activation. A run has settled if its last cycle changed little."""
    for run in range(len(levels)):
        own = levels[run]
        for _ in range(count):
            if rule.stops and settled[run]:
                break
            for unit in free:
                excitation, inhibition = inputs(couplings, own, unit, rule.least_sent)
                level, external = own[unit], rule.input * couplings.biases[unit]
                up = rule.excitation * excitation + max(external, 0.0)
                down = rule.inhibition * inhibition + min(external, 0.0)
                if not rule.grossberg:
                    up, down = max(up + down, 0.0), min(up + down, 0.0)
                moved = level + (rule.max - level) * up + (level - rule.min) * down - rule.decay * (level - rule.rest)
                scratch[unit] = min(max(moved, rule.min), rule.max)
            change = 0.0
            for unit in free:
                change, own[unit] = max(change, abs(scratch[unit] - own[unit])), scratch[unit]
            cycles[run] += 1
            settled[run] = change <= rule.tolerance
