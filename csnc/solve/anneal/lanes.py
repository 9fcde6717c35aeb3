"""Annealing for units that no rule touches: a population of replicas in SIMD lanes."""

from functools import cache, cached_property

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.lower.flat import Flat
from csnc.solve.anneal import crossover, lanes_kernel, tuning
from csnc.solve.anneal.part import PartJob, RunResults, cache_cost
from csnc.solve.anneal.quantise import SPARSE, QuantisedWeights
from csnc.solve.anneal.simd import BYTES
from csnc.solve.descent import Couplings, descend


class Lanes:
    def __init__(self, flat: Flat) -> None:
        weights, self.flat, self.size = flat.weights, flat, flat.size
        self.couplings = Couplings(weights.indptr, weights.indices, weights.data, flat.biases)
        self.quantised = quantised = QuantisedWeights(self.couplings)
        self.bound, self.width = quantised.bound, quantised.lanes
        self.work = (0.4 * weights.nnz + 2 * flat.size) * cache_cost(BYTES * flat.size) + 100
        places = np.array(tuning.SPREAD_QUANTILES) * (len(quantised.spreads) - 1)
        self.log_spreads = np.log(quantised.spreads[places.astype(int)])
        hub_time = np.clip(tuning.HUB_TIME * (self.log_spreads[0] - self.log_spreads[1]), 1e-3, tuning.MAX_HUB_TIME)
        self.positions = 0, float(hub_time), tuning.QUENCH, 1

    def load(self) -> None:
        states, lanes, found = (
            np.zeros((0, self.width), self.quantised.dtype),
            np.zeros(0, np.uint8),
            np.zeros((0, 0), bool),
        )
        self._sweep(states, np.zeros(0), np.random.default_rng(0))
        lanes_kernel.copy_lanes(states, lanes, lanes)
        self._scores(states)
        self._states_of(states, np.zeros(0, np.int64))
        self._cross(np.zeros(0, bool), found)
        if not self.quantised.exact:
            descend(self.couplings, found, np.zeros((0, 0), np.int64), np.zeros(0, bool))

    def anneal(self, job: PartJob) -> RunResults:
        """Runs that may exchange states do so by crossing if that works here, and else by selection."""
        variant, stage = job.block.variant % len(tuning.SPREAD_SHARES), tuning.STAGE_SWEEPS
        crossing = not job.independent and job.sweeps > stage and self._crosses_well
        selecting = not (job.independent or (crossing and variant == 0))
        stages = int(min(tuning.MAX_STAGES, job.sweeps / stage)) if selecting else 1
        states = self._random_states(job.random)
        if job.start is not None:
            states[self.quantised.places, : job.runs] = -np.atleast_2d(job.start).T.astype(np.int8)
        selected, since = self.temperatures(np.zeros(1), variant)[0], 0
        for sweeps, begin, end in job.stretches(self.work, least=max(stages, 1)):
            temperatures = self.temperatures(begin + (end - begin) * (np.arange(sweeps) + 0.5) / sweeps, variant)
            self._sweep(states, temperatures, job.random)
            if job.has_target and sweeps >= stage and self._scores(states).max() >= job.goal:
                break
            since += sweeps
            if stages > 1 and since >= stage - 1 and end < 1:
                self._select(states, tuning.SELECTION * (1 / temperatures[-1] - 1 / selected), job.random)
                selected, since = temperatures[-1], 0
        self._sweep(states, np.zeros(2), job.random)
        donors = min(self.width, 1 + job.made // tuning.SWEEPS_PER_DONOR) if crossing else 0
        return self._results(states, job, donors)

    def merge(self, better: RunResults, other: RunResults) -> RunResults:
        child = better.states.copy()
        gain = self._cross(child[0], other.states)
        return RunResults(child, better.goodness + gain, better.broken)

    @cached_property
    def _crosses_well(self) -> bool:
        """Crossing pays on flat lattices, on graphs that are nearly trees, and across separate components."""
        lengths = np.diff(self.couplings.starts)
        if 2 * lengths.max() >= self.size or (lengths.mean() > SPARSE and self._is_connected()):
            return False
        random = np.random.default_rng(0)
        states = self._random_states(random)
        self._sweep(states, self.temperatures(np.linspace(0.3, 1, 16), 0), random)
        scores = self._scores(states)
        found = self._states_of(states, np.argsort(-scores, kind="stable")[:5])
        return bool(self._cross(found[0], found[1:]) > scores.std())

    def _is_connected(self) -> bool:
        from scipy.sparse.csgraph import breadth_first_order

        start = int(np.diff(self.couplings.starts).argmax())
        return len(breadth_first_order(self.flat.weights, start, return_predecessors=False)) > 0.9 * self.size

    def _random_states(self, random: np.random.Generator) -> Array:
        """Aligned, so that each unit's lanes are one cache line."""
        memory = np.empty((self.size + 1) * BYTES, np.uint8)
        states = memory[-memory.ctypes.data % BYTES :][: self.size * BYTES].view(self.quantised.dtype)
        bits = np.unpackbits(np.frombuffer(random.bytes(states.size // 8), np.uint8))
        return np.negative(bits.view(np.int8), out=states).reshape(self.size, self.width)

    def temperatures(self, positions: Floats, variant: int) -> Floats:
        spreads = np.exp(np.interp(positions, self.positions, self.log_spreads))
        temperatures: Floats = spreads * np.interp(positions, self.positions, tuning.SPREAD_SHARES[variant])
        return temperatures

    def _sweep(self, states: Array, temperatures: Floats, random: np.random.Generator) -> None:
        # A new temperature costs as much as a sweep of a small problem, so there it serves several.
        repeats = int(max(1, min(tuning.TABLE_WORK / self.work, len(temperatures) / tuning.MIN_TEMPERATURES)))
        steps, limits = temperatures[::repeats] / self.quantised.quantum, np.empty(len(_noise()), self.quantised.dtype)
        lanes_kernel.sweep(
            self.quantised.rows, states, steps, repeats, _noise(), limits, random.integers(2**64, dtype=np.uint64)
        )

    def _scores(self, states: Array) -> Floats:
        doubled = np.empty(self.width, np.int64)
        lanes_kernel.score(self.quantised.rows, states, np.empty(2 * self.width, self.quantised.dtype), doubled)
        return doubled.astype(np.float64) * (self.quantised.quantum / 2)

    def _select(self, states: Array, coldness: float, random: np.random.Generator) -> None:
        """Population annealing: each lane gets offspring in proportion to its Boltzmann weight."""
        scores = self._scores(states)
        shares = np.exp((scores - scores.max()) * coldness).cumsum()
        marks = (np.arange(self.width) + random.random()) * (shares[-1] / self.width)
        offspring = np.bincount(np.searchsorted(shares[:-1], marks), minlength=self.width)
        sources = np.arange(self.width).repeat(np.maximum(offspring - 1, 0))
        lanes_kernel.copy_lanes(states, sources.astype(np.uint8), np.flatnonzero(offspring == 0).astype(np.uint8))

    def _states_of(self, states: Array, lanes: Ints) -> Bools:
        found = np.empty((len(lanes), self.size), bool)
        lanes_kernel.read_lanes(states, self.quantised.places, lanes, found)
        return found

    def _results(self, states: Array, job: PartJob, donors: int) -> RunResults:
        scores = self._scores(states)
        lanes = np.arange(self.width) if job.independent else np.argsort(-scores, kind="stable")
        found = self._states_of(states, lanes[: max(job.runs, donors)])
        scores, gain = scores[lanes[: job.runs]], 0.0
        for donor in range(1, donors):
            if job.block.stopped or (donor > 1 and job.is_late):
                break
            gain += self._cross(found[0], found[donor : donor + 1])
        found, scores[0] = found[: job.runs], scores[0] + gain
        if not self.quantised.exact:  # What rounding hid may still decide some units.
            settled, order = np.zeros(len(found), bool), np.arange(self.size)[None]
            for _ in range(tuning.POLISH_SWEEPS):
                descend(self.couplings, found, order, settled)
            scores = np.array([(self.flat.biases + self.flat.weights @ state / 2)[state].sum() for state in found])
        return RunResults(found, scores, np.zeros(len(found), np.int64))

    def _cross(self, child: Bools, donors: Bools) -> float:
        scratch = np.empty(self.size + 1, np.uint32), np.empty(self.size, np.uint8)
        return crossover.cross(self.couplings, child, donors, *scratch)


@cache
def _noise() -> Array:
    """Evenly spaced quantiles of the exponential distribution, shuffled, with room to read past the end."""
    quantiles = (np.random.default_rng(0).permutation(lanes_kernel.TABLE) + 0.5) / lanes_kernel.TABLE
    return np.resize(-np.log(quantiles), lanes_kernel.TABLE + BYTES).astype(np.float32)
