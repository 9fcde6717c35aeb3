"""The two ways that a network settles: one unit at a time, or all at once. A row of `levels` is one run."""

from math import cos, exp, log, pi, sqrt
from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.jit import inlined, kernel
from csnc.solve.descent import Couplings, inputs, is_on
from csnc.solve.settle.rules import BOLTZMANN, INTERACTIVE, KINTSCH, SCHEMA, THRESHOLD, Rule
from csnc.solve.splitmix import next_bits


class Units(NamedTuple):
    """`options` has a record for each unit, or one that they all share."""

    links: Couplings
    formulas: Couplings
    options: Array


@inlined
def _uniform(seeds: Array, run: int) -> float:
    """Each run has its own seed, so it can be replayed alone."""
    seeds[run], bits = next_bits(seeds[run])
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inlined
def _options(units: Units, unit: Any) -> Any:
    return units.options[np.int64(unit) if len(units.options) > 1 else 0]


@inlined
def _received(rule: Rule, units: Units, levels: Floats, unit: Any) -> tuple[float, float, float]:
    """The three terms of a net input: excitation, inhibition, and the bias with any input from outside."""
    excitation, inhibition = inputs(units.links, levels, unit, rule.least_sent)
    if rule.kind != INTERACTIVE:
        return excitation, inhibition, units.links.biases[unit]
    own = _options(units, unit)
    more, less = inputs(units.formulas, levels, unit, rule.least_sent)
    gained = more + less + units.formulas.biases[unit]  # As one sum, since scaling its terms would change its sense.
    return (
        own["excitation"] * (excitation + max(gained, 0.0)),
        own["inhibition"] * (inhibition + min(gained, 0.0)),
        own["input"] * units.links.biases[unit],
    )


@inlined
def _updated(rule: Rule, units: Units, levels: Floats, unit: Any, gain: float, draw: float, noise: float) -> Any:
    """A unit's next activation. With a `draw` of one half, a Boltzmann unit follows the sign of its input."""
    excitation, inhibition, bias = _received(rule, units, levels, unit)
    own, level, bias = _options(units, unit), levels[unit], bias + noise
    if rule.kind == INTERACTIVE:
        up, down = excitation + max(bias, 0.0), inhibition + min(bias, 0.0)
        if not rule.grossberg:
            up, down = max(up + down, 0.0), min(up + down, 0.0)
        moved = level + (own["max"] - level) * up + (level - own["min"]) * down - own["decay"] * (level - own["rest"])
        return min(max(moved, own["min"]), own["max"])
    net = own["strength"] * (excitation + inhibition + bias)
    if rule.kind == KINTSCH:
        return max(net, 0.0)
    if rule.kind == SCHEMA:
        return min(max(level + net * (1 - level if net > 0 else level), 0.0), 1.0)
    if rule.kind == THRESHOLD or gain == np.inf:
        if is_on(excitation, inhibition, bias):
            return 1.0
        return level if rule.keeps_ties and not is_on(-inhibition, -excitation, -bias) else 0.0
    chance = 1 / (1 + exp(-gain * net))
    if rule.kind == BOLTZMANN:
        return 1.0 if draw < min(max(chance, 1e-5), 1 - 1e-5) else 0.0
    return level + own["rate"] * (chance - level)


@inlined
def _drawn(rule: Rule, units: Units, levels: Floats, unit: Any, gain: float, seeds: Array, run: int) -> Any:
    """The next activation, with any chance that the rule has. Normal noise is by the Box-Muller transform."""
    draw = _uniform(seeds, run) if rule.kind == BOLTZMANN else 0.5
    noise = _options(units, unit)["noise"]
    if noise > 0:
        noise *= sqrt(-2 * log(1 - _uniform(seeds, run))) * cos(2 * pi * _uniform(seeds, run))
    return _updated(rule, units, levels, unit, gain, draw, noise)


@kernel
def settle_in_turn(
    rule: Rule, units: Units, levels: Floats, orders: Array, seeds: Array, gains: Floats, cycles: Ints, settled: Bools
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
                own[unit] = _drawn(rule, units, own, unit, gain, seeds, run)
            cycles[run] += 1
            if rule.stops or cycle == len(gains) - 1:
                settled[run] = cycles[run] >= rule.earliest
                for unit in order:
                    if not settled[run]:
                        break
                    change = abs(_updated(rule, units, own, unit, gain, 0.5, 0.0) - own[unit])
                    settled[run] = change <= rule.tolerance * _options(units, unit)["rate"]


@kernel
def settle_together(
    rule: Rule,
    units: Units,
    levels: Floats,
    free: Array,
    scratch: Floats,
    seeds: Array,
    gains: Floats,
    cycles: Ints,
    settled: Bools,
) -> None:
    """A cycle for each of `gains`. A run has settled if its last cycle changed little."""
    for run in range(len(levels)):
        own = levels[run]
        for gain in gains:
            if rule.stops and settled[run]:
                break
            largest = 0.0
            for unit in free:
                scratch[unit] = _drawn(rule, units, own, unit, gain, seeds, run)
                largest = max(largest, scratch[unit])
            cycles[run] += 1
            is_still = cycles[run] >= rule.earliest
            for unit in free:
                level = scratch[unit] / largest if rule.kind == KINTSCH and largest > 0 else scratch[unit]
                is_still &= abs(level - own[unit]) <= rule.tolerance * _options(units, unit)["rate"]
                own[unit] = level
            settled[run] = is_still


@kernel
def net_inputs(rule: Rule, units: Units, levels: Floats, nets: Floats) -> None:
    for unit in range(len(nets)):
        excitation, inhibition, bias = _received(rule, units, levels, unit)
        nets[unit] = excitation + inhibition + bias
