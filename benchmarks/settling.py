"""How fast the settling rules are: beside plain numpy on the Necker cube, and as a network grows.

Run: python benchmarks/settling.py
"""

from timeit import repeat

import numpy as np

import csnc
from csnc.base.resources import shipped

RUNS, CYCLES, STRENGTH = 10_000, 20, 0.4
SPARSE = """param n = 0 param k = 0 hypothesis x[0..n - 1] bias x[i] by (i % 7 - 3) / 10 for i in 0..n - 1
support x[i], x[(i * 7919 + j * 104729) % n] by ((i + j) % 5 - 2.5) / 10 for i in 0..n - 1, j in 1..k"""


def plain(weights, biases, random):
    """One run at a time, as the equations read."""
    for _ in range(RUNS):
        levels = np.zeros(len(biases))
        for unit in random.integers(len(biases), size=CYCLES * len(biases)):
            net = STRENGTH * (weights[unit] @ levels + biases[unit])
            levels[unit] = min(max(levels[unit] + net * (1 - levels[unit] if net > 0 else levels[unit]), 0), 1)


def vectorised(weights, biases, random):
    """All the runs at once."""
    levels, runs = np.zeros((RUNS, len(biases))), np.arange(RUNS)
    for units in random.integers(len(biases), size=(CYCLES * len(biases), RUNS)):
        net, old = STRENGTH * (np.einsum("ij,ij->i", weights[units], levels) + biases[units]), levels[runs, units]
        levels[runs, units] = np.clip(old + net * np.where(net > 0, 1 - old, old), 0, 1)


def seconds(function, times=5):
    return min(repeat(function, number=1, repeat=times))


def main():
    cube = csnc.load(shipped("problems") / "necker.csn")
    arguments = cube.weights.toarray(), cube.biases, np.random.default_rng(0)
    times = {
        "csnc, one thread": seconds(lambda: cube.solve("schema", runs=RUNS, threads=1)),
        "csnc, two threads": seconds(lambda: cube.solve("schema", runs=RUNS, threads=2)),
        "numpy, a run at a time": seconds(lambda: plain(*arguments), 1),
        "numpy, all runs at once": seconds(lambda: vectorised(*arguments)),
    }
    print("| 10,000 schema runs of the cube | Seconds | Against one thread |\n| --- | --: | --: |")
    for name, time in times.items():
        print(f"| {name} | {time:.3f} | {time / times['csnc, one thread']:.1f}x |")
    print("\n| Units | Weights | schema, ms a cycle | ns a weight | iac, ms a cycle | ns a weight |")
    print("| --: | --: | --: | --: | --: | --: |")
    for units, links in ((10_000, 5), (100_000, 5), (100_000, 50)):
        problem = csnc.compile(SPARSE, {"n": units, "k": links})
        cells, weights = [], problem.weights.nnz // 2
        for method in ("schema", "iac"):
            short, long = (seconds(lambda: problem.solve(f"{method}(cycles = {n})", runs=1), 3) for n in (10, 110))  # noqa: B023
            cells += [f"{(long - short) * 10:.2f}", f"{(long - short) * 1e7 / weights:.1f}"]
        print(f"| {units:,} | {weights:,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
