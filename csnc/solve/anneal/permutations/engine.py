"""The engines for a permutation whose weights are flows times distances. They need only those two small tables."""

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.lower.bounds import group_bound
from csnc.lower.flat import Flat
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob, RunResults, cache_cost
from csnc.solve.anneal.permutations.kernels import COUNTERS, Layout, Run, Tour, anneal_layout, anneal_tour
from csnc.solve.anneal.permutations.table import TOLERANCE, Route, Table, find_route
from csnc.solve.anneal.simd import BYTES, aligned
from csnc.solve.anneal.thermostat import Thermostat, exponentials


def permutation_engine(flat: Flat, table: Table) -> "Layouts | Tours":
    route = find_route(table)
    return Layouts(flat, table) if route is None else Tours(flat, route)


class Permutations:
    """An order begins with the column of each row of `units`. `amounts` are samples of what a move may gain."""

    width = 1
    work: float

    def __init__(self, flat: Flat, units: Ints, amounts: Floats) -> None:
        self.flat, self.units = flat, units
        groupings = (units, units.T) if len(units) == units.shape[1] else (units,)
        self.bound = min(group_bound(flat, np.arange(0, g.size + 1, g.shape[1]), g.ravel()) for g in groupings)
        largest = float(np.abs(amounts).max()) or 1.0
        # Amounts that nearly cancel may leave far less than any one of them.
        self.temperatures = tuning.COLDEST_SHARE * (0.5 if flat.is_exact else TOLERANCE * largest), largest

    def load(self) -> None:
        """The clock stands still while its one kernel is loaded."""

    def merge(self, better: RunResults, other: RunResults) -> RunResults:
        return better

    def first_order(self, job: PartJob) -> Array:
        """Random, but as near as it can be to a start."""
        order = job.random.permutation(self.units.shape[1]).astype(np.uint32)
        if job.start is not None:
            for row, column in np.argwhere(job.start[self.units]):
                order[order == column], order[row] = order[row], column
        return order

    def run(self, job: PartJob, order: Array, rates: tuple[float, float], rounds: float) -> Run:
        counters = np.zeros(1, COUNTERS)
        counters["seed"] = job.random.integers(2**64, dtype=np.uint64)
        counters["temperature"] = self.temperatures[1] * (tuning.COLDEST_SHARE if job.block.first else 1)
        thermostat, goal = Thermostat.of(rates, self.temperatures, rounds), job.goal - self.results(order).goodness[0]
        return Run(counters, order, order.copy(), exponentials(), thermostat, float(goal))

    def results(self, order: Array) -> RunResults:
        chosen = self.units[np.arange(len(self.units)), order[: len(self.units)]]
        state = np.zeros(self.flat.size, bool)
        state[chosen] = True
        goodness = self.flat.biases[chosen].sum() + (self.flat.weights[chosen] @ state).sum() / 2
        return RunResults(state[None], np.array([goodness]), np.zeros(1, np.int64))


class Layouts(Permutations):
    """Spare columns are taken by rows that earn nothing."""

    def __init__(self, flat: Flat, table: Table) -> None:
        size, spare = table.units.shape[1], table.units.shape[1] - len(table.units)
        self.flows, self.distances = np.pad(table.flows, [(0, 0), (0, spare), (0, spare)]), table.distances
        self.biases = np.pad(table.biases, [(0, spare), (0, 0)])
        super().__init__(flat, table.units, np.diff(self._fields(np.arange(size))[:, :size]))
        proposal = 2 + len(self.flows) * (1 + size**2 / 1500)  # The last is for the few that are accepted.
        self.work = max(size * (size - 1) / 2, tuning.ROUND) * proposal * cache_cost(16 * size**2)

    def _fields(self, order: Array) -> Floats:
        size = len(order)
        fields = aligned(size * -(-size * 8 // BYTES), np.float64).reshape(size, -1)
        fields[:] = 0
        fields[:, :size] = self.biases + np.einsum("tij,tkj->ik", self.flows, self.distances[:, :, order])
        return fields

    def layout(self, order: Array) -> Layout:
        fields = self._fields(order)
        return Layout(self.flows, self.distances, fields, np.zeros(fields.shape[1]))

    def anneal(self, job: PartJob) -> RunResults:
        order, (first, last) = self.first_order(job), tuning.LAYOUT_RATES
        layout, run = self.layout(order), self.run(job, order, (first, min(first, last / len(order) ** 2)), job.sweeps)
        for stretch in job.stretches(self.work):
            anneal_layout(layout, run, *stretch)
            if run.counters["best_goodness"][0] >= run.goal:
                break
        order[:], run.counters["goodness"] = run.best, run.counters["best_goodness"]
        if not job.is_late:
            anneal_layout(
                self.layout(order), run._replace(thermostat=run.thermostat.cold), tuning.LAST_SWEEPS, 0.0, 1.0
            )
        return self.results(run.best)


class Tours(Permutations):
    def __init__(self, flat: Flat, route: Route) -> None:
        self.legs, size = np.ascontiguousarray(route.legs), len(route.legs)
        self.is_symmetric = bool(np.allclose(self.legs, self.legs.T, 0, TOLERANCE * np.abs(self.legs).max()))
        self.nearest = _nearest(self.legs)
        super().__init__(flat, route.units, np.diff(np.take_along_axis(self.legs, self.nearest, 1)[:, ::64]))
        self.rounds = max(1, tuning.PROPOSALS_PER_CITY * size / tuning.ROUND)  # In a sweep.
        self.work = self.rounds * tuning.ROUND * (10 + size / 50)

    def tour(self, order: Array) -> Tour:
        return Tour(self.legs, self.nearest, self.is_symmetric, np.argsort(order).astype(np.uint32))

    def anneal(self, job: PartJob) -> RunResults:
        stops = len(self.units)
        order = np.append(self.first_order(job), np.arange(stops, len(self.legs), dtype=np.uint32))
        tour, run = self.tour(order), self.run(job, order, tuning.TOUR_RATES, job.sweeps * self.rounds)
        for stretch in job.stretches(self.work / self.rounds, per_sweep=self.rounds):
            anneal_tour(tour, run, *stretch)
            if run.counters["best_goodness"][0] >= run.goal:
                break
        order[:], run.counters["goodness"] = run.best, run.counters["best_goodness"]
        if not job.is_late:
            rounds = int(tuning.LAST_SWEEPS * self.rounds)
            anneal_tour(self.tour(order), run._replace(thermostat=run.thermostat.cold), rounds, 0.0, 1.0)
        return self.results(np.roll(run.best, -1 - run.best.argmax()) if len(order) > stops else run.best)


def _nearest(legs: Floats) -> Array:
    """For each city, 256 that may follow it, of which half are among the best few.

    What a city adds to every leg into it decides nothing, so that is taken away first.
    """
    size = len(legs)
    others = np.where(np.eye(size, dtype=bool), -np.inf, legs)
    ranked = np.argsort(others.max(axis=0) - others, axis=1, kind="stable")[:, :-1]
    ranks = tuning.NEAR_RANKS * np.arange(256) // np.arange(256, 0, -1) % (size - 1)
    return np.ascontiguousarray(ranked[:, ranks], np.uint32)
