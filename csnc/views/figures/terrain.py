"""The numbers behind the surface view: two sets of hypotheses, and the goodness as each set comes on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints
from csnc.model.evaluate import evaluate
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.solve.outcome import Solution

MOST_FREE = 18  # Hypotheses whose every state can be tried.
WORK = 3e8  # Items to score over all the states, which bounds the wait for a picture.
MOST_STEPS, FEWEST_STEPS, MOST_ORDERS = 20, 6, 40  # Finer looks no smoother, and coarser shows no shape.
RIVALS = 20  # The best states among which the least alike is sought, so that the rival is a good one.


@dataclass
class Terrain:
    """`heights[i, j]` is the best goodness with `counts[0][i]` of one axis true and `counts[1][j]` of the other.

    It is the best of all such states if `is_exact`, and else of a sample. Each broken instance costs `penalty`.
    If it is `by_value`, each axis is one integer, by its place among the integers, and `counts` are its values.
    """

    axes: tuple[Ints, Ints]
    counts: tuple[Ints, Ints]
    heights: Floats
    penalty: float
    is_exact: bool
    by_value: bool = False


def default_axes(best: Solution, others: Sequence[Solution]) -> tuple[Ints, Ints]:
    """What is true only in the best state, and only in the good state that is least like it."""
    count = best.network.hypotheses
    state = best.state[:count]
    ranked = sorted(others, key=lambda other: (not other.valid, -other.goodness))
    ranked = [other for other in ranked if _differ_both_ways(other.state[:count], state)]
    if rivals := [other.state[:count] for other in ranked[:RIVALS] if other.valid == ranked[0].valid]:
        rival = max(rivals, key=lambda other: int((other != state).sum()))
        first, second = np.flatnonzero(state & ~rival), np.flatnonzero(rival & ~state)
    elif state.any() and not state.all():
        first, second = np.flatnonzero(state), np.flatnonzero(~state)
    else:
        first, second = np.array_split(np.arange(len(state)), 2)
    return (second, first) if len(second) and second[0] < first[0] else (first, second)


def _differ_both_ways(one: Bools, other: Bools) -> bool:
    return bool((one & ~other).any() and (other & ~one).any())


def survey_values(network: Network, pair: Sequence[int], base: Bools, penalty: float) -> Terrain:
    """Over the values of one or two integers that are nearest to those in `base`, where all else stays as it is."""
    integers = Integers(network)
    amounts, counts = integers.amounts(base[None])[0], [np.zeros(1, np.int64)] * 2
    for axis, integer in enumerate(pair):
        low, high = integers.low[integer], integers.high[integer]
        first = max(low, min(amounts[integer] - MOST_STEPS // 2, high - MOST_STEPS))
        counts[axis] = np.arange(first, min(first + MOST_STEPS, high) + 1)
    states = []
    for values in product(*counts):
        amounts[list(pair)] = values[: len(pair)]
        states.append(integers.spelled(base, amounts))
    goodness, broken = evaluate(network, np.array(states))
    heights, axes = (goodness - penalty * broken).reshape(len(counts[0]), -1), np.array(pair, np.int64)
    return Terrain((axes[:1], axes[1:]), (counts[0], counts[1]), heights, penalty if broken.any() else 0, True, True)


def survey(network: Network, axes: tuple[Ints, Ints], base: Bools, penalty: float) -> Terrain:
    """Hypotheses on neither axis stay as they are in `base`."""
    budget = WORK / (network.items + 4 * network.size + 1)
    free = np.concatenate(axes)
    is_exact = len(free) <= MOST_FREE and 2 ** len(free) <= budget
    if is_exact:
        counts = np.arange(len(axes[0]) + 1), np.arange(len(axes[1]) + 1)
        settings = (np.arange(2 ** len(free))[:, None] >> np.arange(len(free)) & 1).astype(bool)
    else:
        steps = int(np.clip(np.sqrt(budget) - 1, FEWEST_STEPS, MOST_STEPS))
        across, up = (np.unique(np.linspace(0, len(axis), steps + 1).round().astype(int)) for axis in axes)
        counts = across, up
        settings = _sample(axes, counts, int(np.clip(budget / len(across) / len(up), 1, MOST_ORDERS)))
    states = np.tile(base, (len(settings), 1))
    states[:, free] = settings
    goodness, broken = evaluate(network, states)
    heights = np.full((len(counts[0]), len(counts[1])), -np.inf)
    sides = np.split(settings, [len(axes[0])], axis=1)
    cells = tuple(np.searchsorted(steps, side.sum(axis=1)) for steps, side in zip(counts, sides, strict=True))
    np.maximum.at(heights, cells, goodness - penalty * broken)
    return Terrain(axes, counts, heights, penalty if broken.any() else 0, is_exact)


def _sample(axes: tuple[Ints, Ints], counts: tuple[Ints, Ints], orders: int) -> Bools:
    """Each axis comes on in one order at a time, which keeps neighbouring cells alike and the surface smooth."""
    random, blocks = np.random.default_rng(0), []
    for order in range(orders):
        # Rivals tend to be declared alike, so the first order brings one set on from each end.
        ranks = [
            random.permutation(len(a)) if order else np.arange(len(a))[::way]
            for a, way in zip(axes, (1, -1), strict=True)
        ]
        first, second = (rank < steps[:, None] for rank, steps in zip(ranks, counts, strict=True))
        blocks.append(np.hstack([first.repeat(len(second), axis=0), np.tile(second, (len(first), 1))]))
    return np.concatenate(blocks)
