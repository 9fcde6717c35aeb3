"""A problem made ready for annealing: reduced, split into parts, and each part given its engine."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import floor

import numpy as np
import scipy.sparse.csgraph  # noqa: F401  (Loading it is not part of any search's time.)

from csnc.base.arrays import Bools, Ints
from csnc.base.clock import loading
from csnc.lower.bounds import ideal_bound, rounding_slack
from csnc.lower.flat import Flat
from csnc.model.network import Network
from csnc.solve.anneal import tuning
from csnc.solve.anneal.conflicts.engine import TabuWalk
from csnc.solve.anneal.hardening import HardenedWalk, heavy_rules
from csnc.solve.anneal.part import Engine, PartJob, RunResults
from csnc.solve.anneal.permutations.engine import permutation_engine
from csnc.solve.anneal.permutations.table import find_table
from csnc.solve.anneal.reduction import Reduction, reduce, split
from csnc.solve.anneal.slack import find_slack
from csnc.solve.anneal.spins.engine import Spins
from csnc.solve.anneal.tiers import anneal_in_stages, squeezed
from csnc.solve.runtime.block import Block


def _circuit_engine(network: Network, flat: Flat) -> Engine:
    with loading():
        from csnc.solve.anneal.circuit.engine import CircuitWalk
        from csnc.solve.anneal.circuit.lanes import in_lanes

    walk = CircuitWalk(network, flat)
    return in_lanes(walk) or walk


class Annealer:
    """`work` is the cost of one sweep of every part, and `bound` a value of the flat form that no valid state passes.

    Unless the flat form is exact, the bound is only a reason to stop, and no proof.
    """

    def __init__(self, network: Network, flat: Flat) -> None:
        self.network = network
        self.slack_bits = None if flat.circuit else find_slack(flat := flat.with_cliques_as_squares())
        if flat.circuit:
            self.units = [np.arange(network.size)]
            is_impossible = bool((flat.hard.items.lengths == 0).any())
            self.reduction = Reduction(flat, self.units[0], np.zeros(network.size, bool), is_impossible)
            self._parts = [flat]
        else:
            self.reduction = reduce(self.slack_bits.flat if self.slack_bits else flat)
            parts = [(self.reduction.free[units], part) for units, part in split(self.reduction.flat)]
            self.units = [units for units, _ in parts]
            self._parts = [part for _, part in parts]
        self._scale = flat.scale
        self.engines = [self._engine(units, part) for units, part in zip(self.units, self._parts, strict=True)]
        self.has_rules = not all(isinstance(engine, Spins) for engine in self.engines)
        self.offset = self.reduction.flat.offset
        self.work = sum(engine.work for engine in self.engines) + 1
        # Exact values are whole numbers, so anything less than a half tells no two apart.
        self.bound, self.slack = ideal_bound(network), 0.25 if flat.is_exact else rounding_slack(network)
        terms = [self.offset, *(engine.bound for engine in self.engines)]
        if flat.is_exact:
            self.bound = min(self.bound, floor(sum(map(Fraction, terms))))
        elif 2e-16 * sum(map(abs, terms)) <= self.slack:  # Otherwise they cancel, and their sum says nothing.
            self.bound = min(self.bound, sum(terms))

    @property
    def width(self) -> int:
        return min((engine.width for engine in self.engines), default=64)

    def __getstate__(self) -> dict[str, object]:
        """A distant worker needs only the engines."""
        return {**vars(self), "_stages": self._stages, "_parts": None, "network": None}

    def _engine(self, units: Ints, flat: Flat) -> Engine:
        if flat.circuit:
            return _circuit_engine(self.network, flat)
        if not len(flat.rules):
            return Spins(flat)
        if (table := find_table(flat)) is not None:
            return permutation_engine(flat, table)
        coordinates, heavy = self.network.coordinates(units), heavy_rules(flat)
        return HardenedWalk(flat, coordinates, heavy) if heavy.any() else TabuWalk(flat, coordinates)

    @cached_property
    def _stages(self) -> list[list[Engine]]:
        """For each part, engines for its weights with any tiers squeezed together."""
        forms = ([squeezed(part, self._scale, ratio) for ratio in tuning.TIER_RATIOS] for part in self._parts)
        return [
            [self._engine(units, form) for form in own if form] for units, own in zip(self.units, forms, strict=True)
        ]

    def _run(self, position: int, job: PartJob) -> RunResults:
        engine = self.engines[position]
        if job.independent or job.block.first or job.sweeps < tuning.TIER_SWEEPS or not self._stages[position]:
            return engine.anneal(job)
        if job.variant % 2:
            return engine.anneal(job.halved_turns())
        return anneal_in_stages(self._stages[position], engine, job.halved_turns())

    def anneal(self, block: Block, independent: bool, goal: float, start: Bools | None) -> list[RunResults]:
        """The results of each part. A part may stop once it has done its share toward `goal`."""
        if start is not None:  # Helpers begin off, and the search sets them.
            start = np.pad(start, (0, len(self.reduction.fixed) - len(start)))
        random, work = block.generator(), self.work - 1
        by_part: list[RunResults] = []
        for position, engine in enumerate(self.engines):
            rest = sum(float(done.goodness.max()) for done in by_part) + sum(
                e.bound for e in self.engines[position + 1 :]
            )
            share = engine.bound if position + 1 < len(self.engines) else min(engine.bound, goal - self.offset - rest)
            now = block.clock()
            deadline = now + (block.deadline - now) * min(1, engine.work / work)
            runs = min(block.runs, engine.width) if independent else block.runs
            job = PartJob(
                block, random, runs, block.sweeps, deadline, independent, share - self.slack, variant=block.variant
            )
            job.start = None if start is None else start[self.units[position]]
            job.has_target = share < engine.bound and goal < self.bound
            by_part.append(self._run(position, job))
            work = max(work - engine.work, 1)
        return by_part

    def assemble(self, by_part: Sequence[RunResults], runs: int) -> RunResults:
        """Whole states. A part with fewer runs than the others repeats its own."""
        whole = RunResults(
            np.tile(self.reduction.fixed, (runs, 1)), np.full(runs, self.offset), np.zeros(runs, np.int64)
        )
        whole.broken[:] = self.reduction.contradiction
        for units, results in zip(self.units, by_part, strict=True):
            repeated = results.select(np.arange(runs) % len(results.states))
            whole.states[:, slice(None) if len(units) == whole.states.shape[1] else units] = repeated.states
            whole.goodness[:] += repeated.goodness
            whole.broken[:] += repeated.broken
        if self.slack_bits:
            self.slack_bits.fill(whole.states)
        return whole

    def merge(self, best: Sequence[RunResults] | None, found: Sequence[RunResults]) -> list[RunResults]:
        """For each part, one state that is at least as good as any in either."""
        merged = [results.select(results.ranking[:1]) for results in found]
        for position, earlier in enumerate(best or ()):
            both = RunResults.chain([earlier, merged[position]])
            merged[position] = self.engines[position].merge(*(both.select(run) for run in both.ranking[:, None]))
        return merged
