"""The kernel that anneals a circuit's inputs: it proposes a move, scores it, and accepts or rejects it.

As in the walk, a move is worth its gain less the penalty scale times the weighted violation that it adds.
The biases of a circuit say little about what a move may lose, so temperatures come from the losses that are met.
"""

from math import exp, inf, log, log2
from typing import Any

from csnc.base.address import by_address
from csnc.base.jit import inlined, kernel, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit.accept import accept, open_move, recount, reject
from csnc.solve.anneal.circuit.chain import follow
from csnc.solve.anneal.circuit.propose import propose
from csnc.solve.anneal.circuit.score import change, enqueue, propagate
from csnc.solve.anneal.circuit.state import INPUT, MEND, PLAIN, PULL, Schedule, Walker, below


@kernel
def restore(walker: Walker) -> None:
    """Goes to the best settings, and computes everything. Totals must agree with the values that they are over."""
    walker = by_address(walker)
    counters = walker.counters[0]
    open_move(walker)
    for index in range(len(walker.slots)):
        change(walker, index, walker.slots[index].best)
    for index in range(len(walker.nodes)):
        if walker.nodes[index].operation != INPUT:
            enqueue(walker, index)
    propagate(walker)
    recount(walker)
    counters.fewest_broken, counters.best_goodness = counters.broken, counters.goodness


@kernel
def anneal(walker: Walker, schedule: Schedule, rounds: int, start: float, stop: float) -> None:
    """Anneals over the part of the schedule from `start` to `stop`, or until the goal is reached."""
    walker = by_address(walker)
    counters = walker.counters[0]
    for number in range(rounds):
        if counters.fewest_broken == 0 and counters.best_goodness >= schedule.goal:
            break
        was_valid = counters.broken == 0
        for position in range(len(schedule.arms)):
            arm = schedule.arms[position]
            arm.credit += arm.share * tuning.CIRCUIT_ROUND
            while arm.credit > 0:
                counters.work, counters.style = tuning.PROPOSAL_WORK, arm.style
                _try_move(walker, schedule, arm.move)
                arm.credit = arm.credit - counters.work if counters.broken or arm.move != MEND else 0
                was_valid |= counters.broken == 0
        _adjust(walker, schedule, start + (stop - start) * (number + 1) / rounds, was_valid)


@inlined
def _try_move(walker: Walker, schedule: Schedule, move: int) -> None:
    counters = walker.counters[0]
    open_move(walker)
    propose(walker, move)
    if not counters.moved:
        return
    least, was_valid = counters.temperature * log((1 + below(counters, 2**32)) / 2**32), counters.broken == 0
    propagate(walker)
    hopeless = tuning.HOPELESS * least if was_valid and counters.style == PULL else -inf
    is_finished = counters.style == PLAIN or follow(walker, hopeless)
    loss = -counters.gain * (1 if is_finished else tuning.UNFINISHED_LOSS)
    if loss > schedule.least_loss:
        schedule.losses[min(int(log2(loss / schedule.least_loss)), len(schedule.losses) - 1)] += counters.work
    if counters.gain - counters.penalty_scale * counters.violation >= least:
        accept(walker)
    else:
        reject(walker)


@subroutine
def _adjust(walker: Walker, schedule: Schedule, position: float, was_valid: bool) -> None:
    """Sets the temperature, the penalty scale and the rules' weights for the next round."""
    counters, variant = walker.counters[0], schedule.variant
    counters.rounds += 1
    large, small = _loss_at(schedule, tuning.LARGE_LOSS), _loss_at(schedule, tuning.SMALL_LOSS)
    hottest, coldest = variant.first_heat * large, variant.last_heat * small
    counters.temperature = hottest * (coldest / hottest) ** (position / tuning.CIRCUIT_QUENCH)
    if position > tuning.CIRCUIT_QUENCH:
        counters.temperature = tuning.COLDEST_SHARE * small
    for power in range(len(schedule.losses)):
        schedule.losses[power] *= tuning.LOSS_MEMORY
    scale = counters.penalty_scale * exp(-variant.scale_drift if was_valid else variant.scale_drift)
    counters.penalty_scale = max(min(scale, variant.largest_scale * large), variant.least_scale * counters.temperature)
    if not large:  # Nothing has been lost, so only the rules matter.
        counters.temperature = schedule.least_loss
        counters.penalty_scale = variant.least_scale * schedule.least_loss * tuning.SATISFYING_RISE**position
    if not was_valid:
        for place in range(counters.broken):
            rule = walker.nodes[walker.broken[place]]
            rule.weight = min(rule.weight * (1 + variant.weight_growth), tuning.MAX_WEIGHT)
    if counters.rounds % (tuning.DECAY_INTERVAL * (1 + len(walker.nodes) // tuning.CIRCUIT_ROUND)) == 0:
        for index in range(len(walker.nodes) - len(walker.broken), len(walker.nodes)):
            walker.nodes[index].weight = max(walker.nodes[index].weight * variant.weight_decay, 1.0)


@inlined
def _loss_at(schedule: Schedule, quantile: float) -> Any:
    """The size that this share of the recent losses were under, or 0 if there were none."""
    total = 0.0
    for count in schedule.losses:
        total += count
    wanted = quantile * total
    for power in range(len(schedule.losses)):
        if wanted < schedule.losses[power]:
            return schedule.least_loss * 2.0 ** (power + wanted / schedule.losses[power])
        wanted -= schedule.losses[power]
    return 0.0
