"""Takes the options of most worth that have no conflict, as in an independent set, a clique or a vertex cover."""

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Floats, Ints, reduce_rows
from csnc.solve.anneal import tuning
from csnc.solve.anneal.conflicts import kernel
from csnc.solve.anneal.conflicts.tabu import Tabu
from csnc.solve.anneal.part import PartJob
from csnc.solve.anneal.structure import Choices

STEPS, MOST_OPTIONS = 2**10, 2**14  # Gains are rounded to so many steps. A float then holds any sum of them.


def gains_of(choices: Choices) -> Floats | None:
    """What each option gains over its group's best that has no conflict, if every group has such a one."""
    is_free = np.diff(choices.conflicts.indptr) == 0
    rests = reduce_rows(np.maximum, np.where(is_free, choices.biases, -np.inf), choices.starts)
    gains: Floats = choices.biases - rests[choices.groups]
    if rests.min() == -np.inf or not 0 < np.count_nonzero(gains > 0) <= MOST_OPTIONS:
        return None
    return gains if (np.bincount(choices.groups, gains > 0) ** 2).sum() <= STEPS * MOST_OPTIONS else None


class Packing:
    def __init__(self, choices: Choices, gains: Floats) -> None:
        self.groups, self.wanted = choices.groups, np.flatnonzero(gains > 0)
        free = np.flatnonzero((np.diff(choices.conflicts.indptr) == 0) & (gains == 0))
        self.rests = np.empty(len(choices.starts) - 1, np.int64)
        self.rests[self.groups[free]] = free
        self.least, self.quantum = float(choices.biases[self.rests].sum()), float(gains.max()) / STEPS
        count = len(self.wanted)
        member = csr_array((np.ones(count, bool), (np.arange(count), self.groups[self.wanted])))
        conflicts = csr_array(choices.conflicts[self.wanted][:, self.wanted] + member @ member.T)
        conflicts.setdiag(False)
        conflicts.eliminate_zeros()
        values = np.ceil(gains[self.wanted] / self.quantum)
        self.tabu = Tabu(np.array([count]), conflicts, values, one_each=False)
        self.typical, self.is_uniform = float(np.median(values)), not np.ptp(values)

    def chosen(self, job: PartJob, sweep_work: float) -> Ints:
        """An option for each group."""
        search = self.tabu.search(job.random)
        goal = (job.goal - self.least) / self.quantum if self.is_uniform else np.inf
        first, last = tuning.UNIFORM_HEAT if self.is_uniform else tuning.VARIED_HEAT
        self.tabu.begin(search, job.random.permutation(len(self.wanted)))
        for moves, _, position in self.tabu.stretches(job, sweep_work):
            style = tuning.PACKING._replace(temperature=self.typical * first * (last / first) ** position)
            kernel.step(self.tabu.options, search, style, moves, goal)
            if search.counters["best_value"][0] >= goal:
                break
        chosen, taken = self.rests.copy(), self.wanted[self.tabu.best_of(search)]
        chosen[self.groups[taken]] = taken
        return chosen
