"""csnc beside dwave-samplers, OpenJij and CP-SAT, with every answer checked independently.

Run: python benchmarks/solving.py [--data FOLDER] [--suite NAME ...] [--seeds N] [--out FOLDER]
FOLDER holds public instances under their usual file names. Without it, only generated ones are used.
Each suite rewrites its own section of solving-results.md, and no other.
"""

import argparse
from math import inf, log
from pathlib import Path
from statistics import geometric_mean, mean, median

import cpsat
import instances
import public
from contestants import Annealer, merit, run_csnc, run_solvers
from matplotlib.figure import Figure
from results import write_section

PEERS = "dwave-samplers", "OpenJij"
DEFAULT, LONG = 1000, 20_000  # Sweeps in one of a peer's reads.
CUTS = {"G1.txt": 11624, "G11.txt": 564, "G14.txt": 3064, "G22.txt": 13359, "G32.txt": 1410, "G43.txt": 6660}
LARGE_CUTS = {"G55.txt": (10299, 0.0005), "G70.txt": (9595, 0.001)}
OTHER_CUTS = {"G39.txt": 2408, "bqp250_1.qubo": 45607, "bqp1000_1.qubo": 371438}
COLOURS = {"queen9_9": 10, "le450_5a": 5, "le450_15a": 15, "DSJC125.5": 18, "DSJC250.5": 29, "DSJC500.1": 13}
COLOURS |= {"flat300_20_0": 20, "school1": 14}
RECORDS = [  # File, best known value, gap allowed, seconds.
    *((name, record, 0, 10) for name, record in CUTS.items()),
    *((name, record, gap, 10) for name, (record, gap) in LARGE_CUTS.items()),
    *((f"{name}.dat", record, 0, 2) for name, record in (("nug20", 2570), ("nug30", 6124), ("tai20a", 703482))),
    ("berlin52.tsp", 7542, 0.01, 5),
    *((f"{name}.clq", record, 0, 1) for name, record in (("C250.9", 44), ("keller4", 11), ("p_hat300-3", 36))),
    *((f"uf250-0{number}.cnf", 0, 0, 1) for number in (1, 2)),
]


class Benchmark:
    def __init__(self, options):
        self.options, self.seeds, self.repeats = options, range(options.seeds), range(options.repeats)
        self.title, self.lines = None, []

    def run(self, suite):
        self.title, self.lines = None, []
        getattr(self, suite)()
        if self.title:
            write_section(self.options.out / "solving-results.md", self.title, self.lines)

    def public(self, files):
        found = ((next(self.options.data.rglob(name), None), best) for name, best in files.items() if self.options.data)
        return [public.read(path, best) for path, best in found if path]

    def say(self, *cells):
        self.lines.append(f"| {' | '.join(cells)} |" if len(cells) > 1 else cells[0])
        print(self.lines[-1], flush=True)

    def table(self, title, *headings):
        self.title = title
        print(f"\n## {title}\n")
        self.say(*headings)
        self.say("---", *["--:"] * (len(headings) - 1))

    def cuts(self):
        seed = self.options.instance_seed
        generated = [instances.sparse_cut(3000, 8, seed, weights) for weights in ("unit", "real", "wide")]
        generated += [instances.dense_cut(300, seed, weights) for weights in ("unit", "normal")]
        generated += [instances.lattice_cut(45, 2, seed), instances.lattice_cut(13, 3, seed)]
        large = {name: record for name, (record, _) in LARGE_CUTS.items()}
        headings = "Instance", "Target", "Peer", "Peer TTT99 s", "csnc TTT99 s", "Speed-up", "Peer, long", "csnc, 1/20"
        self.table("Max-cut and QUBO, one thread", *headings)
        ratios = [self.race(instance) for instance in self.public(CUTS | large | OTHER_CUTS) + generated]
        self.say(f"\nGeometric mean speed-up: {geometric_mean(ratios):,.0f}x. Least: {min(ratios):,.0f}x.")

    def race(self, instance):
        """The target is the better peer's median long read. Each peer is then credited with its better setting."""
        reads, count = {}, 2 * len(self.seeds)
        for peer in (Annealer(name, instance) for name in PEERS):
            reads |= {(peer.name, DEFAULT): peer.run(DEFAULT, 8 * count), (peer.name, LONG): peer.run(LONG, count)}
        target = max(sorted(read.goodness for read in batch)[len(batch) // 2] for batch in reads.values())
        target -= 1e-9 * abs(target)
        setting = min(reads, key=lambda key: time_to_target(reads[key], target))
        theirs = time_to_target(reads[setting], target)
        run_csnc(instance, 0, time=0.05)
        tries = []
        while len(tries) < count or (len(tries) < 8 * count and sum(trial.seconds for trial in tries) < 1.5):
            tries.append(run_csnc(instance, len(tries), threads=1, target=target, time=theirs))
        # The best of the restart times that the trials allow, as the peers get the better of their settings.
        cutoffs = [trial.seconds for trial in tries if trial.goodness >= target] or [theirs]
        cut_at = [[(g if s <= cutoff else -inf, cutoff) for g, s, _ in tries] for cutoff in cutoffs]
        ours = min(time_to_target(trials, target) for trials in cut_at)
        long = max((reads[name, LONG] for name in PEERS), key=lambda batch: mean(read.goodness for read in batch))
        brief = mean(run_csnc(instance, seed, threads=1, time=long[0].seconds / 20).goodness for seed in range(count))
        usual = mean(read.goodness for read in long)
        self.say(
            instance.name,
            f"{target:,.6g}",
            f"{setting[0]}, {setting[1]:,}",
            f"{theirs:.3g}",
            f"{ours:.3g}",
            f"{theirs / ours:,.0f}x",
            f"{usual:,.1f}",
            f"{brief:,.1f}",
        )
        return max(theirs / ours, 1e-3)

    def records(self):
        self.table(
            "Best known values, two threads", "Instance", "Wanted", "Limit s", "Reached", "Median s", "Slowest s"
        )
        cases = [(i, gap, limit) for name, best, gap, limit in RECORDS for i in self.public({name: best})]
        cases += [(instances.knapsack(200, self.options.instance_seed, hard), 0.001, 2) for hard in (False, True)]
        for instance, gap, limit in cases:
            wanted = instance.record - gap * abs(instance.record)
            run_csnc(instance, 0, time=0.05)
            tries = [run_csnc(instance, seed, threads=2, target=wanted, time=limit) for seed in self.seeds]
            hits, times = sum(trial.goodness >= wanted for trial in tries), [trial.seconds for trial in tries]
            reached = f"{hits} of {len(tries)}"
            self.say(instance.name, f"{wanted:,.7g}", str(limit), reached, f"{median(times):.3f}", f"{max(times):.3f}")

    def colouring(self):
        headings = "Instance", "Colours", "Valid in 1 s", "csnc s", "CP-SAT s", "Its best setting", "Speed-up"
        self.table("Colouring, two threads", *headings)
        seed, limit = self.options.instance_seed, self.options.limit
        planted = [instances.planted_colouring(*sizes, seed) for sizes in ((400, 8, 0.15), (200, 12, 0.5))]
        for instance in self.public({f"{name}.col": colours for name, colours in COLOURS.items()}) + planted:
            run_csnc(instance, 0, time=0.05)
            tries = [run_csnc(instance, seed, threads=2, time=1) for seed in self.seeds]
            ours = median(trial.seconds if trial.goodness == 0 else inf for trial in tries)
            attempts = run_solvers(instance, limit, self.repeats, cpsat.SETTINGS)
            setting, theirs = max(attempts.items(), key=lambda item: merit(item[1]))
            if theirs.goodness == 0:
                peer = f"{theirs.seconds:.3f}", setting, f"{theirs.seconds / ours:,.1f}x"
            else:
                peer = f"over {limit:g}", "", f"over {limit / ours:,.0f}x"
            if ours == inf:
                peer = *peer[:2], ""
            self.say(
                instance.name,
                str(instance.params["colours"]),
                f"{sum(trial.goodness == 0 for trial in tries)} of {len(tries)}",
                "over 1" if ours == inf else f"{ours:.3f}",
                *peer,
            )

    def threads(self):
        self.table("Threads, for a fixed amount of work", "Instance", "One thread s", "Two threads s", "Speed-up")
        for instance, runs in (
            (instances.sparse_cut(3000, 8, 0), 512),
            (instances.roster(60, 28, 0), 8),
            (instances.roster(60, 28, 0), None),
        ):
            run_csnc(instance, 0, time=0.05)
            one, two = (min(run_csnc(instance, 0, threads=n, runs=runs).seconds for _ in range(3)) for n in (1, 2))
            name = f"{instance.name}, {f'{runs} runs' if runs else 'defaults'}"
            self.say(name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x")

    def plot(self):
        seed, figure = self.options.instance_seed, Figure(figsize=(11, 3.6), layout="constrained")
        cases = (
            instances.sparse_cut(3000, 8, seed),
            instances.sparse_cut(3000, 8, seed, "real"),
            instances.lattice_cut(45, 2, seed),
        )
        for axes, instance in zip(figure.subplots(1, 3), cases, strict=True):
            run_csnc(instance, 0, time=0.05)
            limits = 0.005, 0.015, 0.05, 0.15, 0.5, 1.5
            curves = {"csnc": [[run_csnc(instance, s, threads=1, time=limit) for s in self.seeds] for limit in limits]}
            for peer in (Annealer(name, instance) for name in PEERS):
                curves[peer.name] = [
                    peer.run(sweeps, len(self.seeds)) for sweeps in (100, 300, 1000, 3000, 10_000, 30_000)
                ]
            best = max(trial.goodness for curve in curves.values() for batch in curve for trial in batch)
            for (name, curve), marker in zip(curves.items(), "os^", strict=True):
                gaps = [100 * (1 - mean(trial.goodness for trial in batch) / best) for batch in curve]
                axes.plot([mean(trial.seconds for trial in batch) for batch in curve], gaps, marker=marker, label=name)
            axes.set(title=instance.name, xscale="log", xlabel="seconds, one thread", ylabel="% below the best seen")
            axes.set_ylim(bottom=0)
            axes.grid(alpha=0.3)
        figure.axes[0].legend()
        figure.savefig(self.options.out / "time-to-quality.png", dpi=110)


def time_to_target(attempts, target):
    """Seconds of repeated attempts that reach the target with 99% confidence.

    The chance is Laplace's estimate, so that a few lucky attempts are not taken for certainty.
    """
    hits = sum(goodness >= target for goodness, *_ in attempts)
    chance = (hits + 1) / (len(attempts) + 2)
    return mean(seconds for _, seconds, *_ in attempts) * max(1, log(0.01) / log(1 - chance)) if hits else inf


def main():
    suites = ["cuts", "records", "colouring", "threads", "plot"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--suite", nargs="+", choices=suites, default=suites)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--limit", type=float, default=10, help="seconds for each of CP-SAT's settings")
    parser.add_argument("--repeats", type=int, default=1, help="seeds for each run that may last the whole limit")
    parser.add_argument("--instance-seed", type=int, default=7)
    parser.add_argument("--out", type=Path, default=Path(), help="where solving-results.md and the plot go")
    benchmark = Benchmark(parser.parse_args())
    for suite in benchmark.options.suite:
        benchmark.run(suite)


if __name__ == "__main__":
    main()
