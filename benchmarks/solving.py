"""The annealer against best known values, and beside CP-SAT on colouring. Every answer is checked independently.

Run: python benchmarks/solving.py [--data FOLDER] [--suite NAME ...] [--seeds N] [--out FOLDER]
FOLDER holds public instances under their usual file names. Without it, only generated ones are used.
Each suite rewrites its own section of solving-results.md, and no other.
"""

import argparse
import warnings
from math import ceil, inf
from pathlib import Path
from statistics import median

import cpsat
import instances
import public
from contestants import merit, middle, run_csnc, run_solvers
from results import Table

import csnc

CUTS = {"G1": 11624, "G11": 564, "G14": 3064, "G22": 13359, "G32": 1410, "G43": 6660}
HARD_CUTS = {"G36": 7680, "G38": 7688, "G55": 10299, "G56": 4017, "G70": 9595, "G81": 14060}
LAYOUTS = {"nug30": 6124, "tai20a": 703482, "sko56": 34458, "tai50b": 458821517}
PORTFOLIOS = {"bqp_a010_t10_orig_b004_l0.0001": 69482, "bqp_a050_t10_orig_b020_l0.0001": 370869}
COLOURS = {"queen9_9": 10, "le450_5a": 5, "le450_15a": 15, "DSJC125.5": 18, "DSJC250.5": 29, "DSJC500.1": 13}
COLOURS |= {"flat300_20_0": 20, "school1": 14}
RECORDS = [  # File, best known value or colours, gap allowed, seconds.
    *((f"{name}.txt", record, 0, 10) for name, record in CUTS.items()),
    *((f"{name}.txt", record, 0.0002, 10) for name, record in HARD_CUTS.items()),
    *((f"{name}.dat", record, 0, 10) for name, record in LAYOUTS.items()),
    ("berlin52.tsp", 7542, 0, 10),
    ("kroA100.tsp", 21282, 0, 10),
    ("ftv70.atsp", 1950, 0, 10),
    *((f"{name}.col", colours, 0, 10) for name, colours in (("DSJC250.5", 28), ("DSJC500.1", 12), ("r250.5", 66))),
    *((f"{name}.clq", record, 0, 1) for name, record in (("C250.9", 44), ("keller4", 11), ("p_hat300-3", 36))),
    ("frb53-24-1.lp.xz", 53, 1 / 53, 10),
    *((f"{name}.lp.xz", record, 0, 10) for name, record in PORTFOLIOS.items()),
    *((f"uf250-0{number}.cnf", 0, 0, 1) for number in (1, 2)),
]


def records(options):
    headings = "Instance", "Wanted", "Limit s", "Reached", "Median s", "Slowest s", "Worst answer"
    table, seed = Table("Best known values, two threads", *headings), options.instance_seed
    cases = [(i, gap, limit) for name, best, gap, limit in RECORDS for i in public.read_all(options.data, {name: best})]
    cases += [(instances.Instance(f"labs-{n}", "labs", {"n": n}, -e), 0, s) for n, e, s in ((30, 59, 2), (40, 108, 10))]
    cases += [(instances.knapsack(200, seed, hard), 0.001, 2) for hard in (False, True)]
    for instance, gap, limit in [*cases, (instances.tiered_assignment(30, seed), 0, 2)]:
        wanted = ceil(instance.record - gap * abs(instance.record) - 1e-9)
        run_csnc(instance, 0, time=0.1)
        tries = [run_csnc(instance, seed, threads=2, target=wanted, time=limit) for seed in range(options.seeds)]
        hits, times = sum(trial.goodness >= wanted for trial in tries), [trial.seconds for trial in tries]
        worst, colours = min(trial.goodness for trial in tries), instance.params.get("colours")
        table.row(
            instance.name,
            f"{colours} colours" if colours else f"{abs(wanted):,}" if wanted else "valid",
            str(limit),
            f"{hits} of {len(tries)}",
            f"{median(times):.3f}",
            f"{max(times):.3f}",
            "none valid" if worst == -inf else f"{abs(worst):,.0f}" if wanted else "valid",
        )
    return table


def colouring(options):
    headings = "Instance", "Colours", "Valid in 1 s", "csnc s", "CP-SAT s", "Its best setting", "Speed-up"
    table, seed, limit = Table("Colouring, two threads", *headings), options.instance_seed, options.limit
    planted = [instances.planted_colouring(*sizes, seed) for sizes in ((400, 8, 0.15), (200, 12, 0.5))]
    for instance in public.read_all(options.data, {f"{name}.col": k for name, k in COLOURS.items()}) + planted:
        run_csnc(instance, 0, time=0.05)
        tries = [run_csnc(instance, seed, threads=2, time=1) for seed in range(options.seeds)]
        ours = median(trial.seconds if trial.goodness == 0 else inf for trial in tries)
        attempts = run_solvers(instance, limit, range(options.repeats), cpsat.COLOURING_SETTINGS)
        setting, theirs = max(attempts.items(), key=lambda item: merit(item[1]))
        if theirs.goodness == 0:
            peer = f"{theirs.seconds:.3f}", setting, theirs.seconds / ours
        else:
            peer = f"over {limit:g}", "", f"over {limit / ours:,.0f}x"
        valid = f"{sum(trial.goodness == 0 for trial in tries)} of {len(tries)}"
        own = "over 1" if ours == inf else f"{ours:.3f}"
        table.row(instance.name, str(instance.params["colours"]), valid, own, *peer)
    return table


def longer(options):
    table = Table("More time, two threads: the median answer", "Instance", "Default effort", "Its seconds", "10 s")
    files = {"ftv70.atsp": 1950, **{f"{name}.lp.xz": record for name, record in PORTFOLIOS.items()}}
    for instance in [*public.read_all(options.data, files), instances.random_tour(120, options.instance_seed)]:
        usual, timed = (middle([run_csnc(instance, s, threads=2, time=t) for s in range(3)]) for t in (None, 10))
        table.row(instance.name, f"{abs(usual.goodness):,.0f}", f"{usual.seconds:.1f}", f"{abs(timed.goodness):,.0f}")
    return table


def threads(options):
    table = Table("Threads, for a fixed amount of work", "Instance", "One thread s", "Two threads s", "Speed-up")
    roster = instances.roster(60, 28, 0)
    for instance, runs in ((instances.sparse_cut(3000, 8, 0), 512), (roster, 8), (roster, None)):
        run_csnc(instance, 0, time=0.05)
        one, two = (min(run_csnc(instance, 0, threads=n, runs=runs).seconds for _ in range(2)) for n in (1, 2))
        table.row(f"{instance.name}, {f'{runs} runs' if runs else 'defaults'}", f"{one:.2f}", f"{two:.2f}", one / two)
    return table


def main():
    suites = {suite.__name__: suite for suite in (records, colouring, longer, threads)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--suite", nargs="+", choices=suites, default=suites)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--limit", type=float, default=10, help="seconds for each of CP-SAT's settings")
    parser.add_argument("--repeats", type=int, default=1, help="seeds for each of CP-SAT's settings")
    parser.add_argument("--instance-seed", type=int, default=11)
    parser.add_argument("--out", type=Path, default=Path(), help="where solving-results.md goes")
    options = parser.parse_args()
    warnings.simplefilter("ignore", csnc.ProblemWarning)
    for suite in options.suite:
        suites[suite](options).write(options.out)


if __name__ == "__main__":
    main()
