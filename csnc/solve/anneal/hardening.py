"""Soft counts with penalties so heavy that they are really rules.

Annealed as they stand, they freeze before the lighter weights are felt. So runs take turns: some treat them
as hard, which gives them groups and swaps, and the others allow for its being best to break a few.
"""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Bools, Ints, reduce_rows
from csnc.lower.flat import Flat
from csnc.lower.losses import weight_losses
from csnc.lower.rules import HARD
from csnc.solve.anneal.part import PartJob, RunResults
from csnc.solve.anneal.walk import Walk


def heavy_rules(flat: Flat) -> Bools:
    """The soft counts that cost more to miss than any one of their units can gain."""
    rules = flat.rules
    is_clause = (rules.high - rules.low + 1 == rules.totals) & (rules.high > 1)
    candidates: Bools = ~rules.hard & ~is_clause & (rules.low >= 0) & (rules.high > 0) & (rules.low < rules.totals)
    if not candidates.any():
        return candidates
    gains = weight_losses(flat).reshape(-1, 2).max(axis=1)
    most = reduce_rows(np.maximum, gains[rules.items.literals >> 1], rules.items.starts)
    heavy: Bools = candidates & (most > 0) & (rules.weights > most)
    return heavy


class HardenedWalk(Walk):
    def __init__(self, flat: Flat, coordinates: Ints, heavy: Bools) -> None:
        super().__init__(flat, coordinates)
        rules = replace(flat.rules, weights=np.where(heavy, HARD, flat.rules.weights))
        self.hardened = Walk(replace(flat, rules=rules), coordinates)

    def anneal(self, job: PartJob) -> RunResults:
        if job.variant % 2 or job.start is not None:
            return super().anneal(job)
        return RunResults.scored(self.flat, self.hardened.anneal(job).states[0])
