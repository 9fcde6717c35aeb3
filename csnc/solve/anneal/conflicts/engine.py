"""The engine for a problem with only conflicts and biases. The walk and tabu search take turns at it."""

from functools import cached_property
from typing import TYPE_CHECKING

from csnc.base.clock import loading
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob, RunResults
from csnc.solve.anneal.walk import Walk

if TYPE_CHECKING:
    from csnc.solve.anneal.conflicts.colouring import Colouring
    from csnc.solve.anneal.conflicts.packing import Packing


class TabuWalk(Walk):
    """An easy problem is over before tabu search has been set up. Where that does not suit, this is just the walk."""

    @cached_property
    def tabu(self) -> "Colouring | Packing | None":
        choices = self.choices
        if len(choices.rules) or choices.weights.nnz or not choices.conflicts.nnz:
            return None
        with loading():
            from csnc.solve.anneal.conflicts.colouring import Colouring
            from csnc.solve.anneal.conflicts.packing import Packing, gains_of

        if not choices.biases.any():
            return Colouring(choices)
        return None if (gains := gains_of(choices)) is None else Packing(choices, gains)

    def anneal(self, job: PartJob) -> RunResults:
        is_short = job.sweeps * self.work < tuning.TABU_WORK or job.sweeps < tuning.SHORTEST
        if is_short or job.start is not None or job.independent or self.tabu is None:
            return super().anneal(job)
        walk_job = job.halved_turns()
        if job.variant % 2 and (job.sweeps * self.work < tuning.LONG_WALK or walk_job.variant % 2):
            return super().anneal(walk_job)
        return self.finish(job, self.tabu.chosen(job, self.work))
