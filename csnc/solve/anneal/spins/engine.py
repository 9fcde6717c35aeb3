"""The engine for units that no rule touches. It anneals many replicas at once, and then recombines them."""

from dataclasses import replace
from functools import cached_property
from math import inf

import numpy as np

from csnc.base.arrays import Array, Bools, Ints
from csnc.lower.flat import Flat
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob, RunResults
from csnc.solve.anneal.spins.climb import climbed
from csnc.solve.anneal.spins.graph import EVERY, REPLICAS, RESIDUE, Replicas, SpinGraph
from csnc.solve.anneal.spins.mean_field import MeanField, is_dense, sweep_work
from csnc.solve.anneal.spins.metropolis import Metropolis, Temperatures
from csnc.solve.anneal.spins.order import SPARSE
from csnc.solve.anneal.spins.recombine import recombined
from csnc.solve.anneal.spins.shrink import Elimination
from csnc.solve.descent import Couplings
from csnc.solve.runtime.block import Block


class Spins:
    """Mean-field annealing is the quicker on most problems, and Metropolis on plain random graphs.

    With biases, on a small graph and in long runs, neither is sure to be better, so they take turns.
    """

    def __init__(self, flat: Flat) -> None:
        self.flat, self.pairs = flat, SpinGraph.of(flat.weights)
        totals, sizes, squares, _ = self.sums = self.pairs.sums()
        fields = 2 * flat.biases + totals
        roundings = 1 if flat.is_exact else np.sqrt(np.diff(flat.weights.indptr))
        fields[np.abs(fields) <= RESIDUE * roundings * sizes] = 0
        self.graph = self.pairs.with_fields(fields)
        self.mean = float(flat.biases.sum() / 2 + totals.sum() / 8)  # Goodness is this plus a quarter of the value.
        self.bound = float(np.maximum(flat.biases + (totals + sizes) / 4, 0).sum())
        self.is_biased, self.is_sparse = self.graph.size > flat.size, flat.weights.nnz <= SPARSE * flat.size
        self.is_lopsided = 2 * np.count_nonzero(fields**2 > tuning.LOPSIDED**2 * squares) > flat.size
        self.work = sweep_work(self.graph)

    @property
    def width(self) -> int:
        return self.metropolis.width if self.is_biased else REPLICAS

    @cached_property
    def metropolis(self) -> Metropolis:
        return Metropolis(Couplings(*self.pairs, self.flat.biases), self.sums)

    @cached_property
    def _whole(self) -> MeanField:
        return MeanField(self.graph, None if self.is_biased else self.sums)

    @cached_property
    def _eliminated(self) -> tuple[Elimination, MeanField]:
        elimination = Elimination(self.graph)
        return elimination, MeanField(elimination.small) if elimination.rounds else self._whole

    @cached_property
    def _mean_field_suffices(self) -> bool:
        return is_dense(self.graph) or self.flat.weights.nnz <= tuning.FEW_NEIGHBOURS * self.flat.size

    @cached_property
    def _prefers_metropolis(self) -> bool:
        """Weights of one size give it four times the lanes, and with no hubs one temperature suits every spin."""
        (_, sizes, squares, _), degrees = self.sums, np.diff(self.flat.weights.indptr)
        if self._mean_field_suffices or degrees.max() > min(tuning.HUB * degrees.mean(), np.iinfo(np.int8).max):
            return False
        return bool(sizes.sum() ** 2 > 0.999 * squares.sum() * degrees.sum())

    def _takes_turns(self, job: PartJob) -> bool:
        if self.is_biased or (self.flat.size <= tuning.SMALL_GRAPH and not self._prefers_metropolis):
            return True
        return job.sweeps > tuning.LONG_RUN and not self._mean_field_suffices

    def _affordable(self, job: PartJob) -> PartJob:
        """Metropolis has no panels, so on a dense graph it makes fewer sweeps in about the same time."""
        share = tuning.METROPOLIS_TIME * self.work / self.metropolis.work
        if share >= 1 or not is_dense(self.graph):
            return job
        return replace(job, sweeps=max(share * job.sweeps, min(job.sweeps, tuning.SHORTEST)))

    def load(self) -> None:
        """Most problems need only some of the kernels, and the clock stands still while each is loaded."""

    def anneal(self, job: PartJob) -> RunResults:
        if job.independent:  # With biases, the order of a mean-field sweep would favour one of two states that tie.
            is_metropolis = self.is_biased or job.start is not None
            return self.metropolis_runs(self._affordable(job)) if is_metropolis else self.mean_field_runs(job)
        inner_work = tuning.INNER_SWEEPS * self.work * 1e-9
        reserve = min(tuning.RECOMBINING_SHARE * (job.deadline - job.block.clock()), inner_work)
        if self._prefers_metropolis != (job.variant % 2 == 1 and self._takes_turns(job)):
            job = self._affordable(job)
            bits = self.metropolis.anneal(job, reserve)[0][: self.graph.size]
            found = self._recombined(self.graph, climbed(self.graph, bits, job), job)
        else:
            found = self._by_mean_field(job, reserve)
        results = self._results(found, found.ranking[: job.runs])
        if job.start is None:
            return results
        return RunResults.chain([self._crossed(results.states[0], job.start, job), results.select(results.ranking[1:])])

    def mean_field_runs(self, job: PartJob) -> RunResults:
        return self._results(self._by_mean_field(job, 0), np.arange(job.runs))

    def metropolis_runs(self, job: PartJob, temperatures: Temperatures | None = None) -> RunResults:
        """Independent runs, from the job's start if it has one."""
        groups = (bits[: self.graph.size] for bits in self.metropolis.anneal(job, 0, temperatures))
        every = (self._results(climbed(self.graph, bits, job), np.arange(REPLICAS)) for bits in groups)
        return RunResults.chain(every).select(np.arange(job.runs))

    def merge(self, better: RunResults, other: RunResults) -> RunResults:
        if not self.is_sparse:
            return better
        block = Block(0, 1, tuning.MERGE_SWEEPS, seed=0)
        job = PartJob(block, block.generator(), 1, block.sweeps, inf, False, inf)
        return self._crossed(better.states[0], other.states[0], job)

    def _by_mean_field(self, job: PartJob, reserve: float) -> Replicas:
        if self.graph.size > tuning.VERY_LARGE and job.sweeps < tuning.ELIMINATING_SWEEPS:
            return climbed(self.graph, self._whole.anneal(job, job.sweeps, reserve, self.is_biased), job)
        elimination, mean_field = self._eliminated
        found = climbed(elimination.small, mean_field.anneal(job, job.sweeps, reserve, self.is_biased), job)
        if not job.independent:
            found = self._recombined(elimination.small, found, job)
        return climbed(self.graph, elimination.lifted(found.bits, job.random), job) if elimination.rounds else found

    def _recombined(self, graph: SpinGraph, found: Replicas, job: PartJob) -> Replicas:
        """After a short run, it is worth trying only where all the replicas are likely to have much in common."""
        parents: tuple[int, ...] = tuning.PARENTS
        if job.made < tuning.RECOMBINING_SWEEPS:
            parents = parents[:1] if self.is_sparse else ()
        if (state := recombined(graph, found, job, min(job.made, tuning.INNER_SWEEPS), parents)) is None:
            return found
        found.admit(state, inf)
        return climbed(graph, found.bits, job)

    def _crossed(self, state: Bools, other: Bools, job: PartJob) -> RunResults:
        first, second = (np.append(each, True)[: self.graph.size] for each in (state, other))
        pair = climbed(self.graph, first * (EVERY - np.uint16(1)) | second, job)
        pair.values[2:] = -inf
        if (child := recombined(self.graph, pair, job, tuning.MERGE_SWEEPS, (2,))) is not None:
            pair = climbed(self.graph, child * EVERY, job)
        return self._results(pair, pair.ranking[:1])

    def _results(self, found: Replicas, lanes: Ints) -> RunResults:
        states: Array = found.states(lanes)
        if self.is_biased:
            states = states[:, :-1] == states[:, -1:]
        return RunResults(states, self.mean + found.values[lanes] / 4, np.zeros(len(lanes), np.int64))
