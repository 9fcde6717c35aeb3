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
from csnc.solve.anneal.spins.graph import REPLICAS, SpinGraph
from csnc.solve.anneal.spins.mean_field_kernel import NOISE, Rows, Swarm
from csnc.solve.anneal.spins.order import sweep_order

PANEL = int(kernels.PANEL)


def is_dense(graph: SpinGraph) -> bool:
    return len(graph.columns) > tuning.DENSE * graph.size**2


def sweep_work(graph: SpinGraph) -> float:
    entries = tuning.DENSE * graph.size**2 if is_dense(graph) else len(graph.columns)
    return (0.45 * entries + 4 * graph.size) * cache_cost(BYTES * graph.size) + 20


class MeanField:
    def __init__(self, graph: SpinGraph) -> None:
        self.size, self.work = graph.size, sweep_work(graph)
        size, entries, panels = graph.size, len(graph.columns), 0
        if is_dense(graph):
            order, entries, panels = np.arange(size), PANEL * size, -(-size // PANEL)
        else:
            order = sweep_order(graph.starts, graph.columns)
        scales, steps = scales_and_steps(graph)
        self.places = np.empty(size, np.uint32)
        self.places[order] = np.arange(size, dtype=np.uint32)
        self.rows = Rows(
            np.zeros(size + 1, np.uint64),
            np.zeros(entries + size + int(kernels.AHEAD), np.uint32),
            np.empty(entries + size + 1, np.float32),
            np.zeros((panels, size, PANEL), np.float32),
            steps[order].astype(np.float32),
        )
        kernels.fill_rows(graph, order, self.places, 1 / scales, self.rows)

    def anneal(self, job: PartJob, sweeps: float, reserve: float = 0) -> Array:
        """The bits of the replicas."""
        swarm, motion = self.swarm(job.random), tuning.LONG_MOTION if sweeps > tuning.LONG_RUN else tuning.MOTION
        kernels.scatter(swarm, job.random.integers(len(swarm.noise) - REPLICAS, size=self.size), motion)
        for stretch in job.block.stretches(sweeps, self.work, job.deadline - reserve):
            kernels.relax(self.rows, swarm, motion, *stretch)
            job.made += stretch.sweeps
        kernels.relax(self.rows, swarm, tuning.DESCENT, 1 if job.is_late else tuning.LAST_SWEEPS, 1.0, 2.0)
        bits = np.empty(self.size, np.uint16)
        kernels.read_signs(swarm.levels, self.places, bits)
        return bits

    def swarm(self, random: np.random.Generator) -> Swarm:
        memory, length = aligned(3 * self.size + PANEL, np.float32), REPLICAS * self.size
        noise = random.random(NOISE + REPLICAS + min(length, tuning.FIRST_LEVELS), np.float32) - np.float32(0.5)
        levels, speeds, pulls = memory[: 3 * length].reshape(3, length)
        return Swarm(levels, speeds, pulls, noise, memory[3 * length :])


def row_sums(graph: SpinGraph) -> Floats:
    sums = np.empty((3, graph.size))
    kernels.sum_rows(graph, sums)
    return sums


def scales_and_steps(graph: SpinGraph) -> tuple[Floats, Floats]:
    """A spin's scale is Onsager's reaction. If it were the spread of its input, hubs would freeze early."""
    spreads, reactions = np.sqrt(row_sums(graph)[2]) + 1e-300, np.empty(graph.size)
    kernels.sum_reactions(graph, 1 / spreads, reactions)
    ratios = np.maximum(reactions / spreads, tuning.LEAST_REACTION)
    return spreads * ratios, ratios**-tuning.INERTIA
