"""Simulated annealing of units that no rule touches: a population of replicas in SIMD lanes."""

from collections.abc import Callable
from functools import cache

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob, cache_cost
from csnc.solve.anneal.simd import BYTES, aligned
from csnc.solve.anneal.spins import metropolis_kernel as kernels
from csnc.solve.anneal.spins.graph import EVERY, REPLICAS, RowSums
from csnc.solve.anneal.spins.quantise import QuantisedWeights
from csnc.solve.anneal.thermostat import exponentials
from csnc.solve.descent import Couplings

Temperatures = Callable[[Floats], Floats]  # From places in the schedule.


class Metropolis:
    def __init__(self, couplings: Couplings, sums: RowSums) -> None:
        self.size = len(couplings.biases)
        self.quantised = quantised = QuantisedWeights(couplings, sums)
        self.width = quantised.lanes
        self.work = (0.4 * len(couplings.columns) + 2 * self.size) * cache_cost(BYTES * self.size) + 100
        places = np.array(tuning.SPREAD_QUANTILES) * (len(quantised.spreads) - 1)
        self.log_spreads = np.log(quantised.spreads[places.astype(int)])
        hub_time = np.clip(tuning.HUB_TIME * (self.log_spreads[0] - self.log_spreads[1]), 1e-3, tuning.MAX_HUB_TIME)
        self.positions = 0, float(hub_time), tuning.QUENCH, 1

    def anneal(self, job: PartJob, reserve: float = 0, given: Temperatures | None = None) -> list[Array]:
        """The bits of the runs, sixteen at a time, or else of the best sixteen of a population."""
        stage = tuning.STAGE_SWEEPS
        stages = 1 if job.independent else int(min(tuning.MAX_STAGES, job.sweeps / stage))
        states, schedule = self.random_states(job.random), given or self.temperatures
        if job.start is not None and job.independent:
            states[self.quantised.places, : job.runs] = -np.atleast_2d(job.start).T.astype(np.int8)
        selected, since = schedule(np.zeros(1))[0], 0
        for sweeps, begin, end in job.stretches(self.work, least=max(stages, 1), reserve=reserve):
            temperatures = schedule(begin + (end - begin) * (np.arange(sweeps) + 0.5) / sweeps)
            self._sweep(states, temperatures, job.random)
            since += sweeps
            if since < stage - 1 or end == 1 or not (stages > 1 or job.has_target):
                continue
            scores = self.scores(states)
            if job.has_target and scores.max() >= job.goal:
                break
            if stages > 1:
                self._select(states, scores, tuning.SELECTION * (1 / temperatures[-1] - 1 / selected), job.random)
            selected, since = temperatures[-1], 0
        self._sweep(states, np.zeros(2), job.random)
        if job.independent:
            return [self.bits_of(states, first + np.arange(REPLICAS)) for first in range(0, job.runs, REPLICAS)]
        return [self.bits_of(states, np.argsort(-self.scores(states), kind="stable")[:REPLICAS])]

    def random_states(self, random: np.random.Generator) -> Array:
        states = aligned(self.size, self.quantised.dtype)
        bits = np.unpackbits(np.frombuffer(random.bytes(states.size // 8), np.uint8))
        return np.negative(bits.view(np.int8), out=states).reshape(self.size, self.width)

    def temperatures(self, positions: Floats) -> Floats:
        spreads = np.exp(np.interp(positions, self.positions, self.log_spreads))
        temperatures: Floats = spreads * np.interp(positions, self.positions, tuning.SPREAD_SHARES)
        return temperatures

    def _sweep(self, states: Array, temperatures: Floats, random: np.random.Generator) -> None:
        # A new temperature costs as much as a sweep of a small problem, so there it serves several.
        repeats = int(max(1, min(tuning.TABLE_WORK / self.work, len(temperatures) / tuning.MIN_TEMPERATURES)))
        steps, limits = temperatures[::repeats] / self.quantised.quantum, np.empty(len(_noise()), self.quantised.dtype)
        seed = random.integers(2**64, dtype=np.uint64)
        kernels.sweep(self.quantised.rows, states, steps, repeats, _noise(), limits, seed)

    def scores(self, states: Array) -> Floats:
        doubled = np.empty(self.width, np.int64)
        kernels.score(self.quantised.rows, states, np.empty(2 * self.width, self.quantised.dtype), doubled)
        return doubled.astype(np.float64) * (self.quantised.quantum / 2)

    def _select(self, states: Array, scores: Floats, coldness: float, random: np.random.Generator) -> None:
        """Population annealing: each lane gets offspring in proportion to its Boltzmann weight."""
        shares = np.exp((scores - scores.max()) * coldness).cumsum()
        marks = (np.arange(self.width) + random.random()) * (shares[-1] / self.width)
        offspring = np.bincount(np.searchsorted(shares[:-1], marks), minlength=self.width)
        sources = np.arange(self.width).repeat(np.maximum(offspring - 1, 0))
        kernels.copy_lanes(states, sources.astype(np.uint8), np.flatnonzero(offspring == 0).astype(np.uint8))

    def bits_of(self, states: Array, lanes: Ints) -> Array:
        """With one more spin at the end, which is +1, for the biases."""
        bits = np.full(self.size + 1, EVERY)
        kernels.read_lanes(states, self.quantised.places, lanes, bits)
        return bits


@cache
def _noise() -> Array:
    return exponentials().astype(np.float32)
