"""Partition crossover. With what two states agree on held fixed, the rest may fall into independent pieces."""

import numpy as np

from csnc.base.arrays import Bools
from csnc.lower.flat import Flat
from csnc.solve.anneal.part import RunResults
from csnc.solve.anneal.propagation_kernel import FREE
from csnc.solve.anneal.reduction import substitute


def crossed(flat: Flat, better: RunResults, other: Bools) -> RunResults:
    """The better state, with each piece in which the other does better still."""
    state = better.states[0].copy()
    if not len(free := np.flatnonzero(state != other)):
        return better
    rest = substitute(flat, np.where(state == other, state, FREE).astype(np.int8), free)
    gains, harms = np.subtract(rest.score(other[free]), rest.score(state[free]))
    wins = (harms < 0) | ((harms == 0) & (gains > 0))
    state[free] ^= wins[rest.components[1]]
    if not better.broken[0]:
        return RunResults(state[None], better.goodness + gains[wins].sum(), better.broken)
    # One broken rule may be several clamps in the rest, and several conflicts in the walk, so harms do not add up.
    both = RunResults.chain(RunResults.scored(flat, each) for each in (state, better.states[0]))
    return both.select(both.ranking[:1])
