"""A problem made ready for annealing: reduced, split into parts, and each part given its engine."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor

import numpy as np
import scipy.sparse.csgraph  # noqa: F401  (Loading it is not part of any search's time.)

from csnc.base.arrays import Bools, Ints
from csnc.lower.bounds import ideal_bound, rounding_slack
from csnc.lower.flat import Flat
from csnc.model.network import Network
from csnc.solve.anneal.firm import FirmWalk, firm_rules
from csnc.solve.anneal.lanes import Lanes
from csnc.solve.anneal.part import Engine, Harvest, Task
from csnc.solve.anneal.reduction import reduce, split
from csnc.solve.anneal.walk import Walk
from csnc.solve.runtime.block import Block


class Annealer:
    """`work` is the cost of one sweep of every part, and `bound` a value of the flat form that no valid state passes.

    Unless the flat form is exact, the bound is only a reason to stop, and no proof.
    """

    def __init__(self, network: Network, flat: Flat) -> None:
        self.network = network
        self.reduction = reduce(flat.with_cliques_as_squares())
        self.offset = self.reduction.flat.offset
        parts = [(self.reduction.free[units], part) for units, part in split(self.reduction.flat)]
        self.units = [units for units, _ in parts]
        self.engines = [self._engine(units, part) for units, part in parts]
        self.work = sum(engine.work for engine in self.engines) + 1
        self.width = min((engine.width for engine in self.engines), default=64)
        # Exact values are whole numbers, so anything less than a half tells no two apart.
        self.bound, self.slack = ideal_bound(network), 0.25 if flat.is_exact else rounding_slack(network)
        terms = [self.offset, *(engine.bound for engine in self.engines)]
        if flat.is_exact:
            self.bound = min(self.bound, floor(sum(map(Fraction, terms))))
        elif 2e-16 * sum(map(abs, terms)) <= self.slack:  # Otherwise they cancel, and their sum says nothing.
            self.bound = min(self.bound, sum(terms))

    def __getstate__(self) -> dict[str, object]:
        """A distant worker needs only the engines."""
        return {**vars(self), "network": None}

    def _engine(self, units: Ints, flat: Flat) -> Engine:
        if not len(flat.rules):
            return Lanes(flat)
        coordinates, firm = self.network.coordinates(units), firm_rules(flat)
        return FirmWalk(flat, coordinates, firm) if firm.any() else Walk(flat, coordinates)

    def anneal(self, block: Block, independent: bool, goal: float, start: Bools | None) -> list[Harvest]:
        """A harvest from each part. A part may stop once it has done its share toward `goal`."""
        if start is not None:  # Helpers begin off, and the search sets them.
            start = np.pad(start, (0, len(self.reduction.fixed) - len(start)))
        random, work = block.generator(), self.work - 1
        harvests: list[Harvest] = []
        for position, engine in enumerate(self.engines):
            rest = sum(float(h.goodness.max()) for h in harvests) + sum(e.bound for e in self.engines[position + 1 :])
            share = engine.bound if position + 1 < len(self.engines) else min(engine.bound, goal - self.offset - rest)
            now = block.clock()
            deadline = now + (block.deadline - now) * min(1, engine.work / work)
            runs = min(block.runs, engine.width)
            task = Task(block, random, runs, block.sweeps, deadline, independent, share - self.slack)
            task.start = None if start is None else start[self.units[position]]
            task.is_aimed = share < engine.bound and goal < self.bound
            harvests.append(engine.anneal(task))
            work = max(work - engine.work, 1)
        return harvests

    def assemble(self, harvests: Sequence[Harvest], runs: int) -> Harvest:
        """Whole states. A part with fewer runs than the others repeats its own."""
        whole = Harvest(np.tile(self.reduction.fixed, (runs, 1)), np.full(runs, self.offset), np.zeros(runs, np.int64))
        whole.broken[:] = self.reduction.contradiction
        for units, harvest in zip(self.units, harvests, strict=True):
            repeated = harvest.select(np.arange(runs) % len(harvest.states))
            whole.states[:, slice(None) if len(units) == whole.states.shape[1] else units] = repeated.states
            whole.goodness[:] += repeated.goodness
            whole.broken[:] += repeated.broken
        return whole

    def merge(self, best: Sequence[Harvest] | None, found: Sequence[Harvest]) -> list[Harvest]:
        """For each part, one state that is at least as good as any in either."""
        merged = [harvest.select(harvest.ranking[:1]) for harvest in found]
        for position, earlier in enumerate(best or ()):
            both = Harvest.chain([earlier, merged[position]])
            merged[position] = self.engines[position].merge(*(both.select(run) for run in both.ranking[:, None]))
        return merged
