"""Lays out options for the tabu kernel, and runs it."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Array, Ints, owners_of, runs, starts_of
from csnc.solve.anneal import tuning
from csnc.solve.anneal.conflicts import kernel
from csnc.solve.anneal.conflicts.kernel import COUNTERS, NEVER, Options, Search
from csnc.solve.anneal.part import PartJob, cache_cost
from csnc.solve.anneal.simd import aligned
from csnc.solve.anneal.thermostat import exponentials
from csnc.solve.runtime.block import Stretch

LANES = int(kernel.LANES)


class Tabu:
    """The options come in ranges of these `sizes`. To the kernel, option o is `places[o]`."""

    def __init__(self, sizes: Ints, conflicts: csr_array, values: Array, *, one_each: bool) -> None:
        ranges = starts_of(-(-sizes // LANES) * LANES)
        self.places = runs(ranges[:-1], sizes)
        padded, counts = np.full(ranges[-1], -NEVER), np.zeros(ranges[-1], np.int64)
        padded[self.places], counts[self.places] = values, np.diff(conflicts.indptr)
        self.options = Options(
            ranges.astype(np.uint32),
            owners_of(np.diff(ranges)).astype(np.uint32),
            starts_of(counts).astype(np.uint64),
            self.places.astype(np.uint32)[conflicts.indices],
            padded,
            one_each,
        )
        scanned = tuning.USUALLY_OPEN * sizes.mean() if one_each else len(padded)
        self.move_work = (50 + conflicts.nnz / len(values) + 0.1 * scanned) * cache_cost(16 * len(padded))

    def search(self, random: np.random.Generator) -> Search:
        size, counters = len(self.options.values), np.zeros(1, COUNTERS)
        counters["seed"] = random.integers(2**64, dtype=np.uint64)
        worths, losses, barred = aligned(3 * size // LANES, np.float32).reshape(3, size)
        on, best, is_changed = np.zeros((3, size), bool)
        return Search(
            counters=counters,
            on=on,
            best=best,
            changed=np.empty(size + 1, np.uint32),
            is_changed=is_changed,
            worths=worths,
            losses=losses,
            barred=barred,
            open=np.zeros(len(self.options.ranges), np.uint32),
            noise=-np.log(exponentials()).astype(np.float32),
            scratch=np.empty(3 * LANES, np.float32),
        )

    def begin(self, search: Search, wanted: Ints) -> None:
        kernel.begin(self.options, search, self.places[wanted])

    def best_of(self, search: Search) -> Ints:
        return np.flatnonzero(search.best[self.places])

    def stretches(self, job: PartJob, sweep_work: float) -> Iterator[Stretch]:
        """In moves."""
        return job.stretches(self.move_work, per_sweep=sweep_work / self.move_work, least=tuning.TABU_PIECES)
