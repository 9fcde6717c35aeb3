"""csnc's default method beside CP-SAT and HiGHS, on two cores, with every answer checked independently.

Run: python benchmarks/searching.py [--data FOLDER] [--suite NAME ...] [--seeds N] [--out FOLDER]
FOLDER holds public instances under their usual file names. Without it, only generated ones are used.
It rewrites its own sections of solving-results.md, and no others.
"""

import argparse
import warnings
from math import inf
from pathlib import Path
from statistics import geometric_mean, median

import cpsat
import instances
import public
from contestants import merit, middle, run_csnc, run_solvers
from results import write_section

PEER_SECONDS, HALF = 10, 5
MISSED = 20  # Seconds that a run is charged if it does not reach the peer's answer.
MIPLIB = {"air03": 340160, "air04": 56137, "cap6000": -2451377, "l152lav": 4722, "mod008": 307, "p0201": 7615}
MIPLIB |= {"p2756": 3124, "seymour": 423}
QOBLIB = {"Addition_003_Small": 0, "Addition_005_Medium": 0, "frb53-24-1": 53, "ms_04_100_003": 0}
QOBLIB |= {"bqp_a010_t10_orig_b004_l0.0001": 69482, "bqp_a050_t10_orig_b020_l0.0001": 370869}
QOBLIB |= {"socfb-trinity100": 499, "stp_s020_l2_t3_h2_rs24098": -228}
PUBLIC = {  # For each suite: a file, its reader, and its best known value as that reader takes it.
    "linear": [
        *((f"{name}.mps.gz", public.read_program, -cost) for name, cost in MIPLIB.items()),
        ("scp41.txt", public.read_cover, -429),
        ("pmed1.txt", public.read_medians, -5819),
        ("mknapcb5-1.txt", public.read_knapsacks, 59187),
        ("jeu_300_25_2.txt", public.read_quadratic_knapsack, 281990),
    ],
    "rosters": [(f"Instance{n}.txt", public.read, cost) for n, cost in {2: 828, 4: 1716, 7: 1056, 10: 4631}.items()],
    "jobshops": [(name, public.read, n) for name, n in {"ft06": 55, "la01": 666, "la16": 945, "la21": 1046}.items()],
    "qoblib": [(f"{name}.lp.xz", public.read_program, goodness) for name, goodness in QOBLIB.items()],
}
CLAUSES = "aim-200-1_6-yes1-1", "dubois50", "flat50-1", "ssa0432-003", "uf100-01", "uf250-01", "uf250-02", "uuf50-01"


def generated(seed):
    return [
        instances.tiered_assignment(30, seed),
        instances.general_assignment(100, 10, seed),
        instances.facilities(100, 30, seed),
        instances.random_cover(500, 5000, 0.05, seed),
        instances.random_jobshop(15, 15, seed),
        instances.timetable(300, 3000, 20, seed),
        instances.seating(25, 8, seed),
        instances.roster(60, 28, seed),
    ]


def find(options, name):
    return next(options.data.rglob(name), None) if options.data else None


def cases(options, suite):
    if suite == "generated":
        return generated(options.instance_seed)
    return [read(path, best) for name, read, best in PUBLIC[suite] if (path := find(options, name))]


def shown(trial):
    """Costs and gains alike are shown without their sign."""
    if trial.goodness == -inf:
        return "infeasible" if trial.proved else "none"
    return f"{abs(trial.goodness):,.0f}" + (f" ({trial.seconds:.2g} s)" if trial.proved else "")


def row(*cells):
    print(line := f"| {' | '.join(cells)} |", flush=True)
    return line


def heading(*cells):
    return [row(*cells), row("---", *["--:"] * (len(cells) - 1))]


def race(instance, options):
    """A line of the table, how many times as long csnc takes to reach the peer's answer, and any loss."""
    attempts = run_solvers(instance, PEER_SECONDS, range(options.long_seeds))
    peer, theirs = max(attempts.items(), key=lambda item: (item[1].goodness, -item[1].history[0][0]))
    seeds, wanted = range(options.seeds), theirs.goodness
    run_csnc(instance, 0, None, threads=2, time=0.5)
    brief = [run_csnc(instance, seed, None, threads=2, time=HALF) for seed in seeds]
    long = [
        trial if trial.proved else run_csnc(instance, seed, None, threads=2, time=PEER_SECONDS)
        for seed, trial in enumerate(brief[: options.long_seeds])
    ]
    default = middle([run_csnc(instance, seed, None, threads=2) for seed in range(options.long_seeds)])
    ours, found = median(min(trial.time_to(wanted), MISSED) for trial in brief), theirs.history[0][0]
    behind = sum(trial.goodness < wanted for trial in brief)
    bound = middle(long).bound
    line = row(
        instance.name[:20],
        "" if instance.record is None else f"{abs(instance.record):,}",
        shown(max(attempts.values(), key=merit)),
        *(("", "", "") if wanted == -inf else (peer, f"{found:.2g}", f"{ours:.2g}" if ours < MISSED else "not")),
        shown(middle(brief)),
        shown(middle(long)),
        "" if bound is None else f"{abs(bound):,.0f}",
        shown(default) if default.proved else f"{shown(default)}, {default.seconds:.0f} s",
    )
    loss = f"{instance.name} ({behind} of {len(brief)})" if behind else None
    return line, None if wanted == -inf else ours / found, loss


def optimising(options, suite):
    """Gives the ratios of the times."""
    lines = heading(
        "Instance",
        "Best known",
        "Peer, 10 s",
        "Which",
        "Found at s",
        "csnc reached it at s",
        "csnc, 5 s",
        "csnc, 10 s",
        "Its bound",
        "csnc, default",
    )
    races = [race(instance, options) for instance in cases(options, suite)]
    if not races:
        return []
    ratios, losses = [ratio for _, ratio, _ in races if ratio], [loss for *_, loss in races if loss]
    summary = [
        f"\nTime to the peer's answer, over the peer's own: geometric mean {geometric_mean(ratios):.2f}.",
        f"Behind the peer at {HALF} s, in so many seeds: {', '.join(losses) or 'none'}.",
    ]
    print(*summary, sep="\n")
    table = [*lines, *(line for line, *_ in races), *summary]
    write_section(options.out / "solving-results.md", f"The default method: {suite}", table)
    return ratios


def deciding(options):
    lines = heading("Instance", "Answer", "CP-SAT s", "csnc s", "Within 2t + 1")
    for instance in (public.read(path, 0) for name in CLAUSES if (path := find(options, f"{name}.cnf"))):
        attempts = run_solvers(instance, PEER_SECONDS, range(options.long_seeds), cpsat.SETTINGS)
        theirs = min((trial.seconds for trial in attempts.values() if trial.proved), default=inf)
        run_csnc(instance, 0, None, threads=2, time=0.5)
        tries = [run_csnc(instance, seed, None, threads=2) for seed in range(options.seeds)]
        ours = median(trial.seconds if trial.proved else inf for trial in tries)
        answer = "satisfiable" if middle(tries).goodness == 0 else shown(middle(tries))
        lines.append(
            row(instance.name, answer, f"{theirs:.2g}", f"{ours:.2g}", "yes" if ours <= 2 * theirs + 1 else "no")
        )
    if len(lines) > 2:
        write_section(options.out / "solving-results.md", "The default method: clauses", lines)


def main():
    suites = [*PUBLIC, "generated", "clauses"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--suite", nargs="+", choices=suites, default=suites)
    parser.add_argument("--seeds", type=int, default=3, help="for csnc's runs of 5 s")
    parser.add_argument("--long-seeds", type=int, default=1, help="for each peer, and csnc's other runs")
    parser.add_argument("--instance-seed", type=int, default=7)
    parser.add_argument("--out", type=Path, default=Path(), help="where solving-results.md goes")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "(?s).*yields nothing")  # Some instances leave part of a shared model empty.
    if ratios := [ratio for suite in options.suite if suite != "clauses" for ratio in optimising(options, suite)]:
        print(f"\nOver all {len(ratios)} instances, the geometric mean is {geometric_mean(ratios):.2f}.\n")
    if "clauses" in options.suite:
        deciding(options)


if __name__ == "__main__":
    main()
