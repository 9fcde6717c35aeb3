"""Mean-field annealing with momentum. A spin has a level from -1 to 1, and its sign is read off at the end.

In its turn, each spin does this, with its input divided by a scale of its own:

    speed = kept * speed + step * (input - pull * level)
    level = level + speed, and at -1 or 1 it stops dead

The pull toward zero is the temperature. It falls through the run, but more slowly for a spin that has made up its
mind, which keeps the doubtful ones moving. That idea and the walls are from Goto's simulated bifurcation.
"""

import numpy as np

from csnc.base.arrays import Array, Floats
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob, cache_cost
from csnc.solve.anneal.simd import BYTES, aligned
from csnc.solve.anneal.spins import mean_field_kernel as kernels
from csnc.solve.anneal.spins.graph import REPLICAS, RowSums, SpinGraph
from csnc.solve.anneal.spins.mean_field_kernel import NOISE, Rows, Swarm
from csnc.solve.anneal.spins.order import sweep_order
from csnc.solve.anneal.spins.panels import PANEL, relax_panels, split_off_panels
from csnc.solve.anneal.tuning import Motion


def is_dense(graph: SpinGraph) -> bool:
    return graph.size >= tuning.FEWEST_DENSE and len(graph.columns) > tuning.DENSE * graph.size**2


def sweep_work(graph: SpinGraph) -> float:
    if is_dense(graph):
        return 0.045 * graph.size**2 * cache_cost(graph.size**2 / 4) + 12 * graph.size
    return (0.45 * len(graph.columns) + 4 * graph.size) * cache_cost(BYTES * graph.size) + 20


class MeanField:
    """In a dense graph, `panels` have most of the couplings, and `rows` the rest."""

    def __init__(self, graph: SpinGraph, sums: RowSums | None = None) -> None:
        self.size, self.work, self.panels, sums = graph.size, sweep_work(graph), None, sums or graph.sums()
        self.is_crowded = np.diff(graph.starts).min(initial=graph.size) >= tuning.CROWD
        scales, steps = scales_and_steps(graph, sums)
        if is_dense(graph):
            self.panels, graph = split_off_panels(graph, sums, scales)
            scales, steps = (np.resize(each, graph.size) for each in (scales, steps))
            order = np.arange(graph.size)
        else:
            order = sweep_order(graph.starts, graph.columns)
        self.places = np.empty(graph.size, np.uint32)
        self.places[order] = np.arange(graph.size, dtype=np.uint32)
        room = len(graph.columns) + graph.size + 1
        self.rows = Rows(
            np.zeros(graph.size + 1, np.uint64),
            np.zeros(room + int(kernels.AHEAD), np.uint32),
            np.empty(room, np.float32),
            steps[order].astype(np.float32),
        )
        kernels.fill_rows(graph, order, self.places, 1 / scales, self.rows)

    def anneal(self, job: PartJob, sweeps: float, reserve: float = 0, is_biased: bool = False) -> Array:
        """The bits of the replicas."""
        motion = tuning.LONG_MOTION if sweeps > tuning.LONG_RUN else tuning.MOTION
        if self.is_crowded:
            motion = tuning.CROWDED_BIASED_MOTION if is_biased else tuning.CROWDED_MOTION
        swarm = self.scattered(motion, job.random)
        for stretch in job.block.stretches(sweeps, self.work, job.deadline - reserve):
            self.relax(swarm, motion, *stretch)
            job.made += stretch.sweeps
        self.relax(swarm, tuning.DESCENT, 1 if job.is_late else tuning.LAST_SWEEPS, 1.0, 2.0)
        bits = np.empty(self.size, np.uint16)
        kernels.read_signs(swarm.levels, self.places, bits)
        return bits

    def scattered(self, motion: Motion, random: np.random.Generator) -> Swarm:
        size = len(self.places)
        noise = random.random(NOISE + REPLICAS + min(REPLICAS * size, tuning.FIRST_LEVELS), np.float32)
        levels, speeds, pulls = aligned(3 * size, np.float32).reshape(3, -1)
        swarm = Swarm(levels, speeds, pulls, noise - np.float32(0.5))
        kernels.scatter(swarm, random.integers(len(noise) - REPLICAS, size=size), motion)
        return swarm

    def relax(self, swarm: Swarm, motion: Motion, sweeps: int, begin: float, end: float) -> None:
        if self.panels:
            packed = aligned(len(self.places) // 4 + int(PANEL), np.int32)
            relax_panels(self.panels, self.rows, swarm, packed, motion, sweeps, begin, end)
        else:
            kernels.relax(self.rows, swarm, motion, sweeps, begin, end)


def scales_and_steps(graph: SpinGraph, sums: RowSums) -> tuple[Floats, Floats]:
    """A spin's scale is Onsager's reaction. If it were the spread of its input, hubs would freeze early."""
    spreads = np.maximum(np.sqrt(sums.squares), sums.largest) + 1e-300  # The squares of tiny couplings are 0.
    reactions = np.empty(graph.size)
    kernels.sum_reactions(graph, 1 / spreads, reactions)
    ratios = np.maximum(reactions / spreads, tuning.LEAST_REACTION)
    return spreads * ratios, ratios**-tuning.INERTIA
