"""Pieces replicas together: what they agree on is made rigid, and what is left is annealed as a smaller problem.

This is Houdayer and Martin's renormalisation. It pays most where states differ in many separate regions.
"""

import numpy as np

from csnc.base.arrays import Bools
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob
from csnc.solve.anneal.spins.climb import climbed
from csnc.solve.anneal.spins.graph import REPLICAS, Replicas, SpinGraph
from csnc.solve.anneal.spins.mean_field import MeanField
from csnc.solve.anneal.spins.shrink import Contraction, Elimination


def recombined(
    graph: SpinGraph, replicas: Replicas, job: PartJob, sweeps: int, parents: tuple[int, ...] = tuning.PARENTS
) -> Bools | None:
    """A state that is as good as any of them, from the first number of `parents` that leaves a small enough graph."""
    for count in parents:
        if job.is_late:
            break
        contraction = Contraction(graph, replicas, count)
        if contraction.size <= tuning.CONTRACTED * graph.size:
            return contraction.lifted(_improved(contraction.small(), job, sweeps))
    return None


def _improved(graph: SpinGraph, job: PartJob, sweeps: int) -> Bools:
    """A state that is as good as all +1."""
    elimination = Elimination(graph)
    small, state = elimination.small, np.ones(elimination.small.size, bool)
    if small.size:
        length = min(sweeps, tuning.INNER_SWEEPS_PER_SPIN * small.size)
        found = climbed(small, MeanField(small).anneal(job, length), job)
        found.admit(state, float(small.couplings.sum() / 2))
        is_settled = np.count_nonzero(found.values == found.values.max()) > REPLICAS // 4
        better = None if is_settled else recombined(small, found, job, sweeps)
        state = found.states(found.ranking[:1])[0] if better is None else better
    lifted: Bools = elimination.lifted(state.astype(np.uint16), job.random) & 1 == 1
    return lifted
