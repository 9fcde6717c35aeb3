"""What dwave-samplers' annealer gets from exported problems: the share of valid reads, and how good they are.

Run: python benchmarks/exports.py
"""

import warnings

import instances
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

import csnc

READS, SCALES = 100, (1, 0.1, 0.01, 0.001, 0.0001)
SECONDS = 5  # For csnc's own answer, which the reads are compared with.


def capacities(jobs, machines, room, seed):
    """Generalised assignment. A machine holds `room` times its load under an even share. Under 1, few plans fit."""
    random = np.random.default_rng(seed)
    loads, costs = random.integers(5, 26, (jobs, machines)), random.integers(10, 51, (jobs, machines))
    params = {
        "Option": [(j, m, int(loads[j, m]), int(costs[j, m])) for j, m in np.ndindex(jobs, machines)],
        "Capacity": [(m, int(room * loads[:, m].sum() / machines)) for m in range(machines)],
    }
    return instances.Instance(f"capacities-{jobs}x{machines}-{room}", "capacities", params)


def cell(problem, scale):
    with warnings.catch_warnings(action="ignore", category=csnc.ProblemWarning):
        bqm = problem.to_bqm(penalty_scale=scale)
    samples = SimulatedAnnealingSampler().sample(bqm, num_reads=READS, seed=1)
    valid = [solution.goodness for solution in map(problem.evaluate, samples.samples()) if solution.valid]
    return f"{len(valid) / READS:.0%}: {max(valid):,.0f}" if valid else "0%"


def main():
    print(f"| Valid reads: best goodness | csnc | {' | '.join(f'Scale {scale:g}' for scale in SCALES)} |")
    print(f"| --- |{' --: |' * (1 + len(SCALES))}")
    for instance in (
        *(capacities(30, 5, room, seed=11) for room in (1.5, 1.1, 0.8)),
        instances.knapsack(50, seed=11),
        instances.timetable(20, 30, 8, seed=11),
        instances.seating(4, 6, seed=11),
        instances.roster(8, 7, seed=11),
        instances.random_tour(12, seed=11),
    ):
        problem = csnc.load(instance.model, instance.params)
        best = problem.solve(seed=1, time=SECONDS, threads=1).best.goodness
        print(f"| {instance.name} | {best:,.0f} | {' | '.join(cell(problem, scale) for scale in SCALES)} |", flush=True)


if __name__ == "__main__":
    main()
