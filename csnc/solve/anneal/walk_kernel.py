"""The kernel that anneals one state under rules: it proposes a move, scores it, and accepts or rejects it.

A move is worth the goodness that it gains, less the penalty scale times the violation that it adds. Violation is
how far each constraint is from holding, times its weight. A constraint that stays broken gains weight, and then
slowly loses it, so no penalty has to be known beforehand. That is constraint weighting.
"""

from math import exp
from typing import Any

import numpy as np

from csnc.base.address import by_address
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal import tuning
from csnc.solve.anneal.walk_accept import accept, reject
from csnc.solve.anneal.walk_propose import draw, propose
from csnc.solve.anneal.walk_score import is_neutral, score
from csnc.solve.anneal.walk_state import ONE, REPAIR, SHIFT, SWAP, SearchSpace, U, Walker, WalkSchedule

EXPONENTIAL_BITS = 12


@kernel
def walk(space: SearchSpace, walker: Walker, schedule: WalkSchedule, rounds: int, start: float, stop: float) -> None:
    """Anneals over the part of the schedule from `start` to `stop`, or until the goal is reached."""
    space, walker = by_address(space), by_address(walker)
    counters, stride = walker.counters[0], (stop - start) / max(rounds, 1)
    for number in range(rounds):
        if counters.fewest_broken == 0 and counters.best_goodness >= schedule.goal:
            break
        position = start + stride * (number + 0.5)
        scale = max(counters.penalty_scale, _between(schedule.least_scale, position) * counters.temperature)
        counters.penalty_scale = scale
        was_valid = _round(space, walker, schedule.repair_share, schedule.weight_growth if counters.is_stuck else 0.0)
        counters.rounds, counters.is_stuck = counters.rounds + 1, not was_valid
        if counters.rounds % tuning.DECAY_INTERVAL == 0:
            _decay_weights(space, walker, schedule.weight_decay)
        scale *= exp(-tuning.SCALE_DRIFT if was_valid else tuning.SCALE_DRIFT)
        counters.penalty_scale = _clip(scale, schedule.penalty_scales)
        counters.temperature = _clip(_next_temperature(counters, schedule, position, stride), schedule.temperatures)
        share = counters.swap_share
        if share:
            shifts, swaps = walker.accepted[SHIFT] + walker.accepted[REPAIR], walker.accepted[SWAP]
            odds = (swaps + 0.01) / share / ((shifts + 0.01) / (1 - share))
            counters.swap_share += tuning.SWAP_SMOOTHING * (_clip(odds / (1 + odds), schedule.swap_shares) - share)


@inlined
def _round(space: SearchSpace, walker: Walker, repair_share: float, weight_growth: float) -> bool:
    """Metropolis at one temperature. Says whether any state was valid."""
    counters = walker.counters[0]
    temperature, scale, was_valid = counters.temperature, counters.penalty_scale, counters.broken == 0
    counters.neutral = counters.downhill = 0
    for kind in range(len(walker.accepted)):
        walker.accepted[kind] = 0
    for _ in range(tuning.ROUND):
        bits = draw(walker)
        least = -temperature * space.exponentials[bits >> np.uint64(64 - EXPONENTIAL_BITS)]
        kind, size = propose(space, walker, repair_share, bits, least)
        if not size:
            continue
        gain, violation, owed = score(space, walker, size)
        counters.neutral += is_neutral(violation)
        if gain - scale * violation >= least:
            accept(space, walker, size, owed)
            walker.accepted[kind] += 1
            counters.downhill += gain < -tuning.NEGLIGIBLE_LOSS * temperature and is_neutral(violation)
            was_valid |= counters.broken == 0
        else:
            reject(space, walker, size)
            if kind == REPAIR and weight_growth:
                _add_weight(space, walker, U(counters.repairing), weight_growth * counters.tries)
    return bool(was_valid)


@inlined
def _next_temperature(counters: Any, schedule: WalkSchedule, position: float, stride: float) -> Any:
    """Warmer if too few moves went downhill, and colder if too many, until the quench."""
    if position >= tuning.QUENCH:
        return _between((counters.temperature, schedule.temperatures[0]), min(1.0, stride / (1 - position)))
    wanted = counters.neutral * _between(schedule.downhill_rate, position / tuning.QUENCH)
    counters.recent_rate += tuning.RATE_SMOOTHING * (wanted - counters.recent_rate)
    error = (wanted - counters.downhill) / max(counters.recent_rate, wanted, tuning.LEAST_RATE)
    return counters.temperature * exp(schedule.response * max(error, -tuning.MAX_ERROR))


@inlined
def _add_weight(space: SearchSpace, walker: Walker, constraint: Any, growth: float) -> None:
    """After one of its repairs was refused. The growth is shared among all that it has."""
    counters, weight = walker.counters[0], walker.constraint_weights[constraint]
    if constraint < len(space.conflicts.columns):
        group = space.groups[walker.move[0]]
        repairs = space.starts[group + ONE] - space.starts[group] - ONE
    else:
        number = U(constraint - len(space.conflicts.columns))
        repairs = space.members.starts[number + ONE] - space.members.starts[number]
    _set_weight(space, walker, constraint, weight * (1 + growth / min(repairs, tuning.MAX_REPAIRS)))
    if weight == 1 and walker.constraint_weights[constraint] > 1:
        walker.weighted[counters.weighted] = constraint
        counters.weighted += 1


@inlined
def _decay_weights(space: SearchSpace, walker: Walker, decay: float) -> None:
    counters, kept = walker.counters[0], 0
    for constraint in walker.weighted[: counters.weighted]:
        _set_weight(space, walker, constraint, walker.constraint_weights[constraint] * decay)
        walker.weighted[kept] = constraint
        kept += walker.constraint_weights[constraint] > 1
    counters.weighted = kept


@inlined
def _set_weight(space: SearchSpace, walker: Walker, constraint: Any, wanted: float) -> None:
    weight = np.float64(np.float32(_clip(wanted, (1.0, tuning.MAX_WEIGHT))))
    before = np.float64(walker.constraint_weights[constraint])
    if constraint < len(space.conflicts.columns):
        twin = space.conflicts.values[constraint]
        a, b = space.conflicts.columns[constraint], space.conflicts.columns[twin]
        walker.conflict_field[a] += (weight - before) * walker.on[b]
        walker.conflict_field[b] += (weight - before) * walker.on[a]
        walker.constraint_weights[twin] = weight
    else:
        walker.rules[U(constraint - len(space.conflicts.columns))].hard_weight *= weight / before
    walker.constraint_weights[constraint] = weight


@inlined
def _between(ends: tuple[float, float], position: float) -> Any:
    return ends[0] * (ends[1] / ends[0]) ** position


@inlined
def _clip(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
