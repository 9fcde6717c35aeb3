"""Annealing for units that no rule touches: a population of replicas in SIMD lanes."""

from functools import cache

import numpy as np

from csnc.arrays import Array, Bools, Floats, reduce_rows, runs, starts_of
from csnc.network.bounds import best_gains
from csnc.network.flatten import Flat
from csnc.solve.anneal import crossover, lanes_kernel
from csnc.solve.anneal.part import Harvest, Task
from csnc.solve.anneal.simd import BYTES
from csnc.solve.descent import descend

HOT, COLD = 0.45, 0.09  # Temperatures, as shares of the spread of a unit's net input.
SPARSE = 9  # With more neighbours than this, two states differ in one great region, and crossing gains nothing.
DTYPES: tuple[np.dtype[np.signedinteger], ...] = (np.dtype(np.int8), np.dtype(np.int16), np.dtype(np.int32))
PA = 1.0
STAGES = 50
CROSS = 20


class Lanes:
    def __init__(self, flat: Flat) -> None:
        weights, self.flat, self.size = flat.weights, flat, flat.size
        self.bound = float(np.maximum(best_gains(flat), 0).sum())
        self.couplings = crossover.Couplings(weights.indptr, weights.indices, weights.data, flat.biases)
        self.sparse = weights.nnz <= SPARSE * flat.size
        self.work = 0.4 * weights.nnz + 2 * flat.size + 100

        # With units as spins, net input is `tilt` plus or minus half of each weight.
        tilt = flat.biases + reduce_rows(np.add, weights.data, weights.indptr) / 2
        self.hot, self.cold = _temperatures(flat, tilt)
        self.step, self.dtype, self.exact = _quantum(flat, tilt, self.cold)
        self.width = BYTES // self.dtype.itemsize
        whole = np.rint(weights.data / self.step)
        biases = np.rint(tilt / self.step - reduce_rows(np.add, whole, weights.indptr) / 2)

        # Neighbours apart, so that no update waits for the last; like rows together, so that loops predict.
        lengths, colours = np.diff(weights.indptr), np.zeros(flat.size, np.int32)
        if self.sparse:
            lanes_kernel.colour(weights.indptr, weights.indices, colours, np.zeros(flat.size + 2, np.int32))
        order = np.lexsort([colours, lengths])
        self.places = np.empty(flat.size, np.uint32)
        self.places[order] = np.arange(flat.size)
        entries = runs(weights.indptr[order], lengths[order])
        self.wiring = lanes_kernel.Wiring(
            starts_of(lengths[order]).astype(np.uint64),
            self.places.take(weights.indices.take(entries)) * np.uint32(self.width),
            self._words(whole.take(entries)),
            self._words(biases[order]),
        )

    def _words(self, numbers: Floats) -> Array:
        bits = 8 * self.dtype.itemsize
        low = numbers.astype(np.int64).astype(np.uint32) & np.uint32(2**bits - 1)
        return (low * np.uint32((2**32 - 1) // (2**bits - 1))).view(np.int32)

    def anneal(self, task: Task) -> Harvest:
        random = task.random
        states = _aligned(self.size * self.width, self.dtype).reshape(self.size, self.width)
        bits = np.frombuffer(random.bytes(states.size // 8), np.uint8)
        np.negative(np.unpackbits(bits).view(np.int8).reshape(states.shape), out=states)
        limits = np.empty(len(_noise()), self.dtype)
        repeats = max(1, int(4000 / self.work))

        def sweep(temperatures: Floats, repeats: int) -> None:
            seed = random.integers(2**64, dtype=np.uint64)
            lanes_kernel.sweep(self.wiring, states, temperatures / self.step, repeats, _noise(), limits, seed)

        stages = 1 if task.independent or not PA else int(min(STAGES, max(1, task.sweeps / 30)))
        selected, since = self.hot, 0
        for sweeps, begin, end in task.stretches(self.work, least=stages):
            steps = -(-sweeps // repeats)
            temperatures = self._schedule(begin + (end - begin) * (np.arange(steps) + 0.5) / steps)
            sweep(temperatures, -(-sweeps // steps))
            since += sweeps
            if stages > 1 and since >= 20 and end < 1:
                self._resample(states, (1 / temperatures[-1] - 1 / selected) * PA, random)
                selected, since = temperatures[-1], 0
        sweep(self.cold * np.array([0.7, 0.4, 0, 0]), 1)
        return self._harvest(states, task)

    def _schedule(self, positions: Floats) -> Floats:
        temperatures: Floats = self.hot * (self.cold / self.hot) ** positions
        return temperatures

    def _scores(self, states: Array) -> Floats:
        doubled = np.empty(self.width, np.int64)
        lanes_kernel.score(self.wiring, states, np.empty(2 * self.width, self.dtype), doubled)
        return doubled.astype(np.float64) * (self.step / 2)

    def _resample(self, states: Array, coldness: float, random: np.random.Generator) -> None:
        """Population annealing: each lane gets offspring in proportion to its Boltzmann weight."""
        scores = self._scores(states)
        shares = np.exp((scores - scores.max()) * coldness).cumsum()
        marks = (np.arange(self.width) + random.random()) * (shares[-1] / self.width)
        offspring = np.bincount(np.searchsorted(shares[:-1], marks), minlength=self.width)
        sources = np.arange(self.width).repeat(np.maximum(offspring - 1, 0))
        lanes_kernel.copy_lanes(states, sources.astype(np.uint8), np.flatnonzero(offspring == 0).astype(np.uint8))

    def _harvest(self, states: Array, task: Task) -> Harvest:
        scores = self._scores(states)
        donors = min(self.width, 1 + int(task.made / CROSS)) if self.sparse and not task.independent else 0
        lanes = (
            np.arange(task.runs) if task.independent else np.argsort(-scores, kind="stable")[: max(task.runs, donors)]
        )
        found = np.ascontiguousarray((states.take(lanes, axis=1) != 0).take(self.places, axis=0).T)
        if donors > 1:
            self.cross(found[0], found[1:donors])
        found, scores = found[: task.runs], scores[lanes[: task.runs]]
        if not self.exact:
            settled, order = np.zeros(len(found), bool), np.arange(self.size)[None]
            for _ in range(20):
                descend(*self.couplings, found, order, settled)
        rescored = slice(None) if not self.exact else slice(int(donors > 1))
        scores[rescored] = [self.goodness(state) for state in found[rescored]]
        return Harvest(found, scores, np.zeros(len(found), np.int64))

    def goodness(self, state: Bools) -> float:
        on = state.astype(np.float64)
        return float((on * (self.flat.biases + self.flat.weights @ on / 2)).sum())

    def merge(self, better: Harvest, other: Harvest) -> Harvest:
        child = better.states.copy()
        self.cross(child[0], other.states)
        return Harvest(child, np.array([self.goodness(child[0])]), better.broken)

    def load(self) -> None:
        states, lanes, found = (
            np.zeros((0, self.width), self.dtype),
            np.zeros(0, np.uint8),
            np.zeros((0, 0), bool),
        )
        lanes_kernel.sweep(self.wiring, states, np.zeros(0), 1, _noise(), np.zeros(0, self.dtype), np.uint64(0))
        lanes_kernel.copy_lanes(states, lanes, lanes)
        self._scores(states)
        self.cross(np.zeros(0, bool), found)
        if not self.exact:
            descend(*self.couplings, found, np.zeros((0, 0), np.int64), np.zeros(0, bool))

    def cross(self, child: Bools, donors: Bools) -> None:
        crossover.cross(
            self.couplings, child, donors, np.empty(self.size + 1, np.uint32), np.empty(self.size, np.uint8)
        )


@cache
def _noise() -> Array:
    """Evenly spaced quantiles of the exponential distribution, shuffled, with room to read past the end."""
    quantiles = (np.random.default_rng(0).permutation(lanes_kernel.TABLE) + 0.5) / lanes_kernel.TABLE
    return np.resize(-np.log(quantiles), lanes_kernel.TABLE + BYTES).astype(np.float32)


def _aligned(size: int, dtype: np.dtype[np.signedinteger]) -> Array:
    memory = np.empty(size * dtype.itemsize + BYTES, np.uint8)
    skip = -memory.ctypes.data % BYTES
    return memory[skip : skip + size * dtype.itemsize].view(dtype)


def _temperatures(flat: Flat, tilt: Floats) -> tuple[float, float]:
    """From how widely net inputs vary over random states, so that no single weight decides either end."""
    spreads = np.sqrt(reduce_rows(np.add, np.square(flat.weights.data), flat.weights.indptr)) / 2
    spreads = np.sort(spreads[spreads > 1e-12 * spreads.max(initial=0)])
    if not len(spreads):
        return 1e-9 * (float(np.abs(tilt).max(initial=0)) or 1), 1e-10 * (float(np.abs(tilt).max(initial=0)) or 1)
    return HOT * spreads[len(spreads) * 9 // 10], COLD * spreads[len(spreads) // 10]


def _quantum(flat: Flat, tilt: Floats, cold: float) -> tuple[float, np.dtype[np.signedinteger], bool]:
    """The weight that 1 stands for, the narrowest type that serves, and whether nothing is rounded."""
    weights = flat.weights
    reach = float((np.abs(tilt) + reduce_rows(np.add, np.abs(weights.data), weights.indptr) / 2).max(initial=0)) or 1
    degree = int(np.diff(weights.indptr).max(initial=0))
    step = _common_step(np.concatenate([weights.data, flat.biases]), reach / 2**30)
    for dtype in DTYPES:
        room = np.iinfo(dtype).max
        if step and reach / step <= room:
            return step, dtype, True
        rounded = reach / max(room - degree / 4 - 1, 1e-9)
        if dtype == np.int32 or (dtype == np.int16 and rounded * np.sqrt(weights.nnz / flat.size + 1) < cold):
            break
    return rounded, dtype, False


def _common_step(numbers: Floats, finest: float) -> float:
    """The largest step that all the numbers are multiples of, by Euclid's algorithm, or 0."""
    step = float(np.abs(numbers).max(initial=0)) or 1
    noise = 1e-13 * step
    while step > finest:
        rests = np.abs(numbers - step * np.rint(numbers / step))
        rest = float(rests.max(initial=0))
        if rest <= noise:
            return step
        while rest > 1e-9 * step and rest > finest:
            step, rest = rest, abs(step - rest * round(step / rest))
        if rest > 1e-9 * step:
            break
        largest = numbers[np.abs(numbers).argmax()]
        step = abs(largest / round(largest / step))
        if np.abs(numbers - step * np.rint(numbers / step)).max() >= rests.max():
            break
    return 0
