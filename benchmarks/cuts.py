"""Time to target on cuts and QUBOs, on one thread, beside dwave-samplers, OpenJij and simulated bifurcation.

Run: python benchmarks/cuts.py [--data FOLDER] [--only NAME ...] [--out FOLDER]
FOLDER holds public instances under their usual file names. Without it, only generated ones are used.
It rewrites its own sections of solving-results.md, and no others, and draws time-to-quality.png.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from math import inf
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter

import instances
import numpy as np
import public
from cut_peers import Bifurcation, Ising, Sampler, annealers
from matplotlib.figure import Figure
from results import Table
from time_to_target import BATCH, HITS, Attempts, best_of, settings_of

import csnc
import csnc.dimod

PUBLIC = [f"G{n}.txt" for n in (1, 11, 14, 22, 32, 39, 43, 55, 70)] + ["bqp250_1.qubo", "bqp1000_1.qubo"]
LENGTHS = 20_000, 5000, 2000, 1000, 300, 100, 30  # Sweeps in one of a peer's reads.
USUAL_LENGTH = 1000  # The peers' default, which sets the easy target.
PEER_SECONDS, RIVAL_SECONDS = 25, 10  # About the most for finding the best setting: of an annealer, and of SB.
TRIES, TRYING = 300, 3  # The calls of csnc, and about the most seconds for them.
PATIENCE = 3  # Seconds for each of those calls.


def generated(seed):
    yield from (instances.sparse_cut(3000, 8, seed, weights) for weights in ("unit", "real", "wide"))
    yield from (instances.lattice_cut(45, 2, seed), instances.lattice_cut(13, 3, seed))
    yield from (instances.dense_cut(300, seed, weights) for weights in ("unit", "normal"))
    for nodes in (1000, 2000):
        yield from (instances.dense_cut(nodes, seed, weights) for weights in ("unit", "whole", "normal"))


def peers_on(ising):
    """The settings of the annealers, those of simulated bifurcation, and the hard and the easy target."""
    annealed = [setting for peer in annealers(ising) for setting in settings_of(peer, LENGTHS)]
    forms = (Bifurcation(ising, is_discrete) for is_discrete in (False, True))
    bifurcated = [setting for peer in forms for setting in settings_of(peer, LENGTHS[1:])]
    return annealed, bifurcated, target_of(annealed), target_of(s for s in annealed if s.sweeps == USUAL_LENGTH)


def target_of(settings):
    """The best of their median reads."""
    target = max(np.sort(setting.goodness)[(len(setting.goodness) - 1) // 2] for setting in settings)
    return target - 1e-9 * abs(target)


def solved(ising, problem, **options):
    """The goodness and the seconds of a whole `solve` call. `replace` gives a problem that has derived nothing yet."""
    problem = problem.replace({})
    started = perf_counter()
    best = problem.solve("anneal", threads=1, **options).best
    seconds = perf_counter() - started
    on = [int(name.partition("[")[2][:-1]) for name in best.active]
    return ising.goodness(np.isin(ising.nodes, on))[0], seconds


def own_times(ising, target):
    return solve_time(ising, target), sampler_time(ising, target)


def solve_time(ising, target):
    """At the best of the restart times that the trials allow, as the peers get the best of their lengths."""
    problem, tries = csnc.load(ising.instance.model, ising.instance.params), []
    solved(ising, problem, seed=0, time=0.3)
    while len(tries) < 12 or (len(tries) < TRIES and sum(seconds for _, seconds in tries) < TRYING):
        tries.append(solved(ising, problem, seed=len(tries), target=target, time=PATIENCE))
    goodness, seconds = np.array(tries).T
    cut_at = (Attempts(np.where(seconds <= cutoff, goodness, -inf), cutoff, 0) for cutoff in seconds)
    return min((setting.time_to(target) for setting in cut_at if setting.hits(target) >= HITS), default=inf)


def sampler_time(ising, target):
    sampler, best = Sampler("csnc", csnc.dimod.Sampler(), ising, threads=1), inf
    sampler.run(4, 1)
    for sweeps in (50, 100, 200, 400, 800, 1600, 3200, 6400, 12_800):
        goodness, seconds, _ = zip(*(sampler.run(sweeps, BATCH) for _ in range(2)), strict=True)
        best = min(best, Attempts(np.concatenate(goodness), np.mean(seconds) / BATCH, 0).time_in_batches(target))
        if min(seconds) > best / 1.5:
            break
    return best


def _without_avx512(cache):
    os.environ.update(NUMBA_CPU_NAME="x86-64-v3", NUMBA_CPU_FEATURES="+avx2,+fma", NUMBA_CACHE_DIR=cache)
    pool = ProcessPoolExecutor(1, get_context("spawn"))
    pool.submit(int).result()
    for name in ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_CACHE_DIR"):
        del os.environ[name]
    return pool


def race(cases, out, narrow):
    headings = (
        "Instance",
        "Target",
        "Peer",
        "Peer s",
        "csnc s",
        "Speed-up",
        "With its set-up",
        "Easy target",
        "AVX2 only",
        "Against SB",
    )
    solving = Table("Cuts and QUBOs: time to target on one thread", *headings)
    headings = "Instance", "Peer", "Peer s", "csnc s", "Speed-up", "AVX2 only"
    sampling = Table(f"Cuts and QUBOs: the dimod sampler, {BATCH} reads in a call", *headings)
    for instance in cases:
        annealed, bifurcated, target, easy = peers_on(ising := Ising(instance))
        peer = best_of(annealed, target, PEER_SECONDS)
        theirs, whole = peer.time_to(target), min(setting.setup + setting.time_to(target) for setting in annealed)
        (ours, batched), slower = own_times(ising, target), narrow.submit(own_times, ising, target).result()
        rival = best_of(bifurcated, target, RIVAL_SECONDS).time_to(target)
        at_ease = best_of(annealed, easy, PEER_SECONDS).time_to(easy) / solve_time(ising, easy)
        ratios = theirs / ours, whole / ours, at_ease, theirs / slower[0], rival / ours
        solving.row(instance.name, f"{target:,.7g}", peer.name, f"{theirs:.3g}", f"{ours:.3g}", *ratios)
        peer = min(annealed, key=lambda setting: setting.time_in_batches(target))
        theirs = peer.time_in_batches(target)
        sampling.row(instance.name, peer.name, f"{theirs:.3g}", f"{batched:.3g}", theirs / batched, theirs / slower[1])
    for table in (solving, sampling):
        columns = [[ratio for ratio in column if ratio < inf] or [inf] for column in zip(*table.ratios, strict=True)]
        blanks = [""] * (table.width - len(columns) - 1)
        table.row("**Geometric mean**", *blanks, *(geometric_mean(np.maximum(each, 0.01)) for each in columns))
        table.row("**Least**", *blanks, *map(min, columns))
        table.write(out)


def plot(seed, out):
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    cases = instances.sparse_cut(3000, 8, seed), instances.lattice_cut(45, 2, seed), instances.dense_cut(500, seed)
    for axes, instance in zip(figure.subplots(1, 3), cases, strict=True):
        ising, problem = Ising(instance), csnc.load(instance.model, instance.params)
        solved(ising, problem, seed=0, time=0.3)
        limits = 0.005, 0.015, 0.05, 0.15, 0.5
        curves = {"csnc": [np.mean([solved(ising, problem, seed=s, time=t) for s in range(4)], axis=0) for t in limits]}
        for peer in annealers(ising):
            curves[peer.name] = [(each.goodness.mean(), each.seconds) for each in settings_of(peer, LENGTHS)]
        best = max(goodness for curve in curves.values() for goodness, _ in curve)
        for (name, curve), marker in zip(curves.items(), "os^", strict=True):
            goodness, seconds = np.array(curve).T
            axes.plot(seconds, 100 * (1 - goodness / best), marker=marker, label=name)
        axes.set(title=instance.name, xscale="log", xlabel="seconds, one thread", ylabel="% below the best mean")
        axes.set_ylim(bottom=0)
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.savefig(out / "time-to-quality.png", dpi=110)


def cases_for(options):
    for instance in [*public.read_all(options.data, dict.fromkeys(PUBLIC, 0)), *generated(options.instance_seed)]:
        if not options.only or instance.name in options.only:
            yield instance


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+", help="instances, by their names in the table")
    parser.add_argument("--instance-seed", type=int, default=11)
    parser.add_argument("--out", type=Path, default=Path(), help="where solving-results.md and the plot go")
    options = parser.parse_args()
    with TemporaryDirectory() as cache, _without_avx512(cache) as narrow:
        race(cases_for(options), options.out, narrow)
    plot(options.instance_seed, options.out)


if __name__ == "__main__":
    main()
