"""Varies the annealer's constants one at a time, on seeded generated instances, and prints what each value gives.

Run: python benchmarks/tuning.py [NAME[=VALUE;VALUE...] ...] [--seeds N] [--time SECONDS]
A name is one in csnc/solve/anneal/tuning.py. With no values, a number is halved and doubled, and a tuple needs them
written out: 'SWAP_SHARES=(0.1, 0.8);(0.5, 0.8)'. With no names, every number is varied, which takes hours.
A cell is the mean goodness of the valid answers, how many there were if not all, and the mean CPU seconds.
Without --time the effort is fixed, so the goodness is repeatable. The constants of timed plans need --time.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import mean
from tempfile import TemporaryDirectory
from time import process_time

import instances

import csnc
from csnc.solve.anneal import tuning


def generated(seed):
    yield instances.planted_colouring(250, 24, 0.5, seed)
    yield instances.random_tour(50, seed)
    yield instances.knapsack(200, seed, correlated=True)
    yield instances.timetable(100, 800, 14, seed)
    yield instances.seating(10, 8, seed)
    yield instances.roster(20, 28, seed)
    yield instances.sparse_cut(3000, 8, seed, "wide")
    yield instances.lattice_cut(13, 3, seed)


def cell(instance, options):
    problem = csnc.load(instance.model, instance.params)
    problem.solve("anneal(sweeps = 1)")  # Compiles the kernels.
    started = process_time()
    found = [problem.solve("anneal", seed=seed, threads=1, time=options.time).best for seed in range(options.seeds)]
    seconds, valid = (process_time() - started) / len(found), [float(best.goodness) for best in found if best.valid]
    share = "" if len(valid) == len(found) else f" ({len(valid)} of {len(found)})"
    return f"{mean(valid):,.1f}{share}, {seconds:.2f} s" if valid else f"none valid, {seconds:.2f} s"


def row(changes, options):
    """Kernels have their constants compiled in, so this needs a process and a cache of its own."""
    with TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        vars(tuning).update(changes)
        return [cell(instance, options) for instance in generated(options.instance_seed)]


def changes_for(wanted):
    name, _, written = wanted.partition("=")
    usual = vars(tuning).get(name)
    if usual is None or not (written or isinstance(usual, int | float)):
        raise SystemExit(f"{name} must be a constant in tuning.py, with values unless it is a number")
    if written:
        return [{name: eval(value, dict(vars(tuning)))} for value in written.split(";")]
    values = [type(usual)(usual * factor) for factor in (0.5, 2)]
    is_share = 0.5 <= usual < 1  # Twice as much would be all, so halve the rest.
    return [{name: values[0]}, {name: (1 + usual) / 2 if is_share else values[1]}]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--instance-seed", type=int, default=1)
    parser.add_argument("--time", type=float)
    options = parser.parse_args()
    names = options.names or [name for name, value in vars(tuning).items() if isinstance(value, int | float)]
    trials = [{}, *(changes for name in names for changes in changes_for(name))]
    headings = [instance.name for instance in generated(options.instance_seed)]
    print(f"| Change | {' | '.join(headings)} |\n| --- |{' --: |' * len(headings)}")
    for changes in trials:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            cells = pool.submit(row, changes, options).result()
        label = ", ".join(f"{name} = {value}" for name, value in changes.items()) or "none"
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
