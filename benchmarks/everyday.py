"""What a user waits for: whole commands on small and large inputs, the first compile, and the dimod sampler.

Run: python benchmarks/everyday.py
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean
from time import perf_counter
from timeit import repeat

import dimod
from dwave.samplers import SimulatedAnnealingSampler

import csnc
from csnc.dimod import Sampler

PEER = "from dwave.samplers import SimulatedAnnealingSampler as S; print(S().sample_qubo({(0, 1): -1}).first)"
COMMANDS = [
    "solve australia.csn",
    "check australia.csn",
    "explain knapsack.csn pack[stove]",
    "solve sudoku.csn",
    "solve nurses.csn",
    "solve queens.csn -D n=200",
    "solve jets_and_sharks.csn",
    "solve wedding.csn --cluster",
    "draw necker.csn -o out.png",
    "report necker.csn -o out.html",
    "check large.cnf",
    "solve large.cnf",
    "compile large.txt --format maxcut -o out.npz",
    "compile large.txt --format maxcut -o out.qubo",
    "check out.qubo",
]
FIRST_RUNS = ["solve denoise.csn", "solve nurses.csn", "solve sudoku.csn", "solve lavoisier.csn"]


def process(folder, *arguments, **environment):
    started = perf_counter()
    subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | environment, capture_output=True, check=True
    )
    return perf_counter() - started


def write_inputs(folder):
    for name in csnc.examples():
        csnc.copy_example(name, folder)
    r, size = random.Random(0), 100_000
    clauses = (
        " ".join(str(r.choice([-1, 1]) * r.randint(1, size)) for _ in range(3)) + " 0\n" for _ in range(3 * size)
    )
    Path(folder, "large.cnf").write_text(f"p cnf {size} {3 * size}\n" + "".join(clauses))
    edges = (f"{r.randint(1, size)} {r.randint(1, size)} {r.randint(-9, 9)}\n" for _ in range(10 * size))
    Path(folder, "large.txt").write_text(f"{size} {10 * size}\n" + "".join(edges))


def commands(folder):
    print("| Whole process | Seconds |\n| --- | --: |")
    print(f"| A one-line dwave-samplers script | {min(process(folder, '-c', PEER) for _ in range(5)):.2f} |")
    for command in COMMANDS:
        seconds = min(process(folder, "-m", "csnc", *command.split()) for _ in range(2 if "large" in command else 3))
        print(f"| `csnc {command}` | {seconds:.2f} |", flush=True)
    for command in FIRST_RUNS:
        with tempfile.TemporaryDirectory() as cache:
            seconds = process(folder, "-m", "csnc", *command.split(), NUMBA_CACHE_DIR=cache)
        print(f"| `csnc {command}`, compiling its kernels | {seconds:.1f} |", flush=True)


def samplers():
    print("\n| 1,000 sweeps, one thread | Reads | dwave-samplers s | Mean energy | csnc s | Mean energy | Speed-up |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for size, edges, reads in ((100, 1000, 100), (2000, 10_000, 100), (2000, 10_000, 1)):
        model = dimod.generators.gnm_random_bqm(size, edges, "SPIN", random_state=1)
        for pair in model.quadratic:
            model.set_quadratic(*pair, 2 * model.get_quadratic(*pair) - 1)
        model.add_linear_from((v, -bias) for v, bias in dict(model.linear).items())
        cells, times = [], []
        for sampler, options in ((SimulatedAnnealingSampler(), {}), (Sampler(), {"threads": 1})):

            def sample(sampler=sampler, options=options, model=model, reads=reads):
                return sampler.sample(model, num_reads=reads, seed=1, **options)

            times.append(min(repeat(sample, number=1, repeat=3)))
            cells += [f"{times[-1]:.3f}", f"{mean(sample().record.energy):,.1f}"]
        print(f"| {size:,} spins | {reads} | {' | '.join(cells)} | {times[0] / times[1]:.0f}x |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(scratch)
        commands(scratch)
    samplers()
