"""Annealing in SIMD lanes, for a circuit whose inputs are all free to flip and that no hard rule depends on."""

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Array, Ints, owners_of
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit import lanes_kernel
from csnc.solve.anneal.circuit.engine import CircuitWalk
from csnc.solve.anneal.circuit.kernel import restore
from csnc.solve.anneal.circuit.lanes_kernel import COUNTERS, Cones, Lanes
from csnc.solve.anneal.circuit.state import ABSENT, HARD, MAX, PRODUCT, SOFT, Walker
from csnc.solve.anneal.circuit.wiring import Wiring
from csnc.solve.anneal.part import PartJob, RunResults, cache_cost
from csnc.solve.anneal.simd import BYTES, aligned
from csnc.solve.anneal.thermostat import Thermostat, exponentials


def in_lanes(walk: CircuitWalk) -> "CircuitLanes | None":
    """If the circuit suits, and a flip does not reach so much of it that computing only what changes is quicker."""
    units, nodes = walk.groups.units, walk.wiring.nodes
    if not len(units) or len(units) != 2 * len(walk.slots) or (units[::2] != ABSENT).any():
        return None
    reached = _reached(walk.wiring, units[1::2])
    if reached is None or (nodes["operation"][reached.indices] == HARD).any():
        return None
    visits = 2 + _count(nodes, "reader") + _count(nodes, "pair")
    visits += _count(nodes, "item") * np.isin(nodes["operation"], (MAX, PRODUCT))
    whole, gain = visits[reached.indices].sum(), _largest_gain(walk.wiring)
    if whole > tuning.CONE_OVERLAP * visits.sum() or not 0 < gain < 2**50:
        return None
    return CircuitLanes(walk, reached, float(whole), gain)


def _count(nodes: Array, kind: str) -> Ints:
    counts: Ints = (nodes[f"end_{kind}"] - nodes[f"first_{kind}"]).astype(np.int64)
    return counts


def _reached(wiring: Wiring, inputs: Ints) -> csr_array | None:
    """For each input, itself and the nodes that depend on it, unless there are too many to list."""
    size, counts = len(wiring.nodes), _count(wiring.nodes, "reader")
    links = csr_array((np.ones(len(wiring.readers), bool), (owners_of(counts), wiring.readers["node"])), (size, size))
    reached = front = csr_array((np.ones(len(inputs), bool), (np.arange(len(inputs)), inputs)), (len(inputs), size))
    room = min(tuning.CONE_OVERLAP * (size + links.nnz), tuning.MOST_IN_CONES)
    while front.nnz:
        if (room := room - counts[front.indices].sum()) < 0:
            return None
        front = front @ links
        reached = reached + front
    return reached


def _largest_gain(wiring: Wiring) -> float:
    """A bound on every total, and on what any change of state can gain."""
    nodes, items = wiring.nodes, wiring.items
    sizes = np.maximum(np.abs(nodes["low"].astype(float)), np.abs(nodes["high"].astype(float)))
    totals = np.abs(nodes["total"]).astype(float)
    owners = np.argsort(nodes["first_item"], kind="stable")
    np.add.at(totals, owners.repeat(_count(nodes, "item")[owners]), np.abs(items["factor"]) * sizes[items["node"]])
    is_soft = nodes["operation"] == SOFT
    reach = np.where(is_soft, (totals + np.minimum(np.abs(nodes["low"]), np.abs(nodes["high"]))) ** 2, sizes)
    return float(max(np.abs(nodes["gain"]) @ reach + np.abs(wiring.pairs["weight"]).sum(), totals.max(), reach.max()))


class CircuitLanes:
    width = 1

    def __init__(self, walk: CircuitWalk, reached: csr_array, visits: float, largest_gain: float) -> None:
        self.walk, self.bound, wiring = walk, walk.bound, walk.wiring
        is_short = walk.is_exact and largest_gain < 2**22  # Floats of 32 bits then hold every sum, and its half.
        self.dtype: np.dtype[np.floating] = np.dtype(np.float32 if is_short else np.float64)
        order = np.lexsort([wiring.nodes["level"][reached.indices], owners_of(np.diff(reached.indptr))])
        starts, members = reached.indptr.astype(np.uint64), reached.indices[order].astype(np.uint64)
        self.cones = Cones(starts, members, *wiring, 1.5 * 2.0 ** np.finfo(self.dtype).nmant)
        self.temperatures = tuning.COLDEST_SHARE * walk.least_loss, largest_gain
        sweeps = -(-tuning.ROUND * self.dtype.itemsize // (BYTES * reached.shape[0]))
        self.work = tuning.LANE_VISIT * visits * sweeps * cache_cost(3 * BYTES * len(wiring.nodes))

    def load(self) -> None:
        """The clock stands still while its one kernel is loaded."""

    def merge(self, better: RunResults, other: RunResults) -> RunResults:
        return better

    def anneal(self, job: PartJob) -> RunResults:
        walker = self.walk.walker(job.random, job.start)
        restore(walker)
        lanes, goal = self.lanes(walker), job.goal - walker.counters["goodness"][0]
        lanes.counters["temperature"] = self.temperatures[0 if job.block.first else 1]
        thermostat = Thermostat.of(tuning.LANE_RATES, self.temperatures, job.sweeps)
        for stretch in job.stretches(self.work):
            lanes_kernel.anneal(self.cones, lanes, thermostat, *stretch)
            if lanes.counters["best_goodness"][0] >= goal:
                break
        if not job.is_late:
            lanes_kernel.anneal(self.cones, lanes, thermostat.cold, tuning.LAST_SWEEPS, 0.0, 1.0)
        walker.slots["best"] = walker.slots["first"] + lanes.best
        return self.walk.results(walker)

    def lanes(self, walker: Walker) -> Lanes:
        """Each in the walker's state."""
        nodes, counters = walker.nodes, np.zeros(1, COUNTERS)
        values, totals, pending = aligned(3 * len(nodes), self.dtype).reshape(3, len(nodes), -1)
        values[:] = (nodes["value"].astype(float) ** (1 + (nodes["operation"] == SOFT)))[:, None]
        totals[:], pending[:], counters["seed"] = nodes["total"][:, None], 0, walker.counters["seed"]
        undo, goodness = aligned(2 * int(np.diff(self.cones.starts).max()), self.dtype), np.zeros_like(values[0])
        best = walker.slots["setting"] > walker.slots["first"]
        flats = values.ravel(), totals.ravel(), pending.ravel()
        return Lanes(*flats, undo, goodness, exponentials().astype(self.dtype), counters, best)
