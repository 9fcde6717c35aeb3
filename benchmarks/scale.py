"""The annealer on a million units, and the time that each kernel takes to compile.

Run: python benchmarks/scale.py [--out FOLDER]
It rewrites its own sections of solving-results.md, and no others.
"""

import argparse
import os
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import instances
import numpy as np
from results import Table

import csnc
from csnc.solve.runtime.block import Block

MODELS = {
    "Cut, 3 million random edges": ("maxcut", 3, {}),
    "Cut, a square lattice": ("maxcut", 0, {}),
    "QUBO, 3 million random terms": ("qubo", 3, {}),
    "Colouring, 250,000 nodes in 4": ("colouring", 2.5, {"colours": 4}),
}


def million(kind, density, params):
    random, nodes = np.random.default_rng(0), 10**6 // params.get("colours", 1)
    if density:
        pairs = random.integers(nodes, size=(int(density * nodes), 2))
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    else:
        sites = np.arange(nodes).reshape(1000, 1000)
        pairs = np.vstack([np.column_stack([sites.ravel(), np.roll(sites, 1, axis).ravel()]) for axis in (0, 1)])
    if kind == "colouring":
        return csnc.load(instances.MODELS / "colouring.csn", {**params, "nodes": nodes, "Edge": pairs + 1})
    rows = np.column_stack([pairs, random.choice([-1, 1], len(pairs))])
    return csnc.load(instances.MODELS / f"{kind}.csn", {"Edge" if kind == "maxcut" else "Term": rows})


def time_to_search(problem):
    """Seconds until the first sweep and until the end, and the result."""
    stretches, moments = Block.stretches, []
    Block.stretches = lambda *arguments: moments.append(perf_counter()) or stretches(*arguments)
    started = perf_counter()
    result = problem.solve("anneal", seed=1)
    Block.stretches = stretches
    return moments[0] - started, perf_counter() - started, result


def small_problems():
    """Between them, they need every kernel of the annealer."""
    cases = instances.sparse_cut(500, 8, 0), instances.knapsack(50, 0), instances.planted_colouring(200, 22, 0.5, 0)
    cases += instances.random_tour(20, 0), instances.tiered_assignment(20, 0), instances.random_jobshop(4, 4, 0)
    cases += instances.lattice_cut(20, 2, 0), instances.Instance("labs", "labs", {"n": 20})
    return [csnc.load(case.model, case.params) for case in (*cases, instances.dense_cut(100, 0))]


def compile_times():
    """For each kernel that Python calls, the seconds of its slowest compile."""
    from numba.core import event

    with event.install_recorder("numba:compile") as recorder:
        for problem in small_problems():
            problem.solve("anneal", seed=1, threads=1, time=0.3)
    begun, times = [], Counter()
    for moment, happening in recorder.buffer:
        if happening.is_start:
            begun.append(moment)
        elif (seconds := moment - begun.pop()) and not begun:
            function = happening.data["dispatcher"].py_func
            times |= {f"{function.__module__.removeprefix('csnc.solve.anneal.')}.{function.__name__}": seconds}
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path(), help="where solving-results.md goes")
    out = parser.parse_args().out
    warnings.simplefilter("ignore", csnc.ProblemWarning)
    for problem in small_problems():
        problem.solve("anneal", time=0.3)
    table = Table("A million units, two threads", "Problem", "First sweep s", "Default effort s", "Goodness", "Status")
    for name, recipe in MODELS.items():
        first, whole, result = time_to_search(million(*recipe))
        table.row(name, f"{first:.2f}", f"{whole:.1f}", f"{result.best.goodness:,.0f}", result.status)
    table.write(out)
    with TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            times = pool.submit(compile_times).result()
    table = Table("The slowest kernels to compile", "Kernel", "Seconds")
    for name, seconds in times.most_common(6):
        table.row(f"`{name}`", f"{seconds:.1f}")
    table.write(out)


if __name__ == "__main__":
    main()
