"""Weights in tiers, such as a million, a thousand and one.

Cold enough for a low tier, the high ones are walls that no move gets past. So some runs anneal the tiers brought
close together, and then hand their state to the true weights.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, inf

import numpy as np

from csnc.base.arrays import Floats
from csnc.lower.flat import Flat
from csnc.lower.quadratic import Quadratic
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import Engine, PartJob, RunResults

SAMPLE = 20_000  # Numbers that tiers are looked for in.


def squeezed(flat: Flat, scale: float, ratio: float) -> Flat | None:
    """With each tier only `ratio` times what is below it, if there are tiers. A weight of 1 is `scale` here."""
    weights, is_soft = flat.weights, ~flat.rules.hard
    parts = weights.data, flat.biases, flat.rules.weights[is_soft]
    steps = _steps(np.concatenate([part[:: 1 + len(part) // SAMPLE] for part in parts]), scale, ratio)
    if not steps:
        return None
    new_weights, biases, penalties = weights.copy(), _moved(flat.biases, steps), flat.rules.weights.copy()
    new_weights.data, penalties[is_soft] = _moved(weights.data, steps), _moved(parts[2], steps)
    return replace(flat, objective=Quadratic.of(new_weights, biases), rules=replace(flat.rules, weights=penalties))


def _steps(numbers: Floats, scale: float, ratio: float) -> list[tuple[float, float]]:
    """Each tier's step, and what to put in its place, from the highest down."""
    sizes, counts = np.unique(np.abs(numbers[numbers != 0]), return_counts=True)
    if len(sizes) < 2 or sizes[-1] < 2 * ratio * sizes[0]:
        return []
    common = np.argsort(-counts, kind="stable")[: min(tuning.COMMON_WEIGHTS, np.count_nonzero(counts > 2))]
    tens = scale * 10.0 ** (np.floor(np.log10(sizes[-1] / scale) + 0.2) - np.arange(tuning.TIER_DIGITS))
    for step in np.unique([*tens, *sizes[common]])[::-1].tolist():
        if sizes[-1] > 2**53 * step:  # Its multiples could not be counted.
            break
        multiples = np.rint(numbers / step)
        rests = numbers - step * multiples
        if np.count_nonzero(multiples) < 3 or not 1e-9 * step < np.abs(rests).max() < step / 4:
            continue
        step *= int(np.gcd.reduce(multiples.astype(np.int64)))
        lower = _steps(rests, scale, ratio)
        below = _moved(rests[rests != 0], lower)
        new = ratio * float(np.sqrt(np.mean(below**2)))
        new = ceil(new) if new > 1 else new
        return [(step, min(new, step)), *lower] if lower or 2 * new < step else []
    return []


def _moved(numbers: Floats, steps: list[tuple[float, float]]) -> Floats:
    moved = np.zeros(len(numbers))
    for old, new in steps:
        multiples = np.rint(numbers / old)
        moved, numbers = moved + new * multiples, numbers - old * multiples
    return moved + numbers


def anneal_in_stages(stages: Sequence[Engine], true: Engine, job: PartJob) -> RunResults:
    """Each stage keeps the state of the one before, unless it finds what it takes to be better."""
    start, left = job.start, 1.0
    share = (1 - tuning.TRUE_SHARE) / len(stages)
    for engine in stages:
        now = job.block.clock()
        deadline = now + (job.deadline - now) * share / left
        stage = replace(job, sweeps=max(1, job.sweeps * share), deadline=deadline, goal=inf, start=start, runs=1)
        start, left = engine.anneal(stage).states[0], left - share
    return true.anneal(replace(job, sweeps=max(1, job.sweeps * left), start=start))
