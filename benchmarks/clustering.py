"""ART1's speed beside artlib's C++ ART1, its memory on a million rows, and cluster purity on public tables.

Run: python benchmarks/clustering.py [--data FOLDER] [--purity-only]. FOLDER holds the UCI files zoo.data,
house-votes-84.data and agaricus-lepiota.data.
"""

import argparse
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter

import numpy as np

import csnc

BITS, KINDS, REPEATS = 1024, 100, 5
VIGILANCE = 0.7
# File, the column that holds the class, and the options of each run.
TABLES = [
    ("zoo.data", 18, [{}, {"categorical": ["14"]}, {"categorical": ["14"], "complement": True, "vigilance": 0.6}]),
    (
        "house-votes-84.data",
        1,
        [{}, {"learning": "fast"}, {"complement": True}, {"complement": True, "vigilance": 0.3}],
    ),
    ("agaricus-lepiota.data", 1, [{}, {"learning": "fast"}, {"vigilance": 0.6}]),
]


def planted(count):
    """Each row is one of 100 random patterns, half 1s, with about 8 more bits switched on. A byte for each bit."""
    random = np.random.default_rng(0)
    kinds = random.integers(KINDS, size=count)
    rows = random.integers(2, size=(KINDS, BITS), dtype=np.uint8)[kinds]
    for _ in range(16):
        rows[np.arange(count), random.integers(BITS, size=count)] = 1
    return rows, kinds


def purity(labels, classes):
    """The share of rows that are of their cluster's commonest class."""
    labels, codes = np.asarray(labels), np.unique(classes, return_inverse=True)[1]
    return sum(np.bincount(codes[labels == label]).max() for label in np.unique(labels)) / len(labels)


def fastest(fit):
    """The best of several fits, which leaves out loading kernels."""
    seconds = []
    for _ in range(REPEATS):
        started = perf_counter()
        labels = fit().labels_
        seconds.append(perf_counter() - started)
    return min(seconds), labels


def speed():
    from artlib.optimized.backends.cpp.ART1 import ART1 as Peer

    rows, kinds = planted(10_000)
    rows = rows.astype(np.int16)  # The type that artlib works in, so that it need not convert.
    fits = {
        # It divides the match by the row's width, and half of the bits are on.
        "artlib C++, one pass": lambda: Peer(rho=VIGILANCE / 2, L=2.0).fit(rows),
        "csnc, one pass": lambda: csnc.ART1(VIGILANCE, max_epochs=1).fit(rows),
        "csnc, until stable": lambda: csnc.ART1(VIGILANCE).fit(rows),
    }
    results = {name: fastest(fit) for name, fit in fits.items()}
    peer = next(iter(results.values()))[0]
    print("| 10,000 rows of 1,024 bits | Seconds | Speed-up | Clusters | Purity |\n| --- | ---: | ---: | ---: | ---: |")
    for name, (seconds, labels) in results.items():
        print(f"| {name} | {seconds:.4f} | {peer / seconds:.0f}x | {len(set(labels))} | {purity(labels, kinds):.3f} |")


def million():
    rows, kinds = planted(1_000_000)
    csnc.ART1().fit(rows[:10])
    started = perf_counter()
    art = csnc.ART1(VIGILANCE).fit(rows)
    seconds, peak = perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return (
        f"A million rows: {seconds:.1f} s until stable, {art.n_clusters_} clusters, purity "
        f"{purity(art.labels_, kinds):.3f}. Peak memory {peak / 1e9:.2f} GB, with the {rows.nbytes / 1e9:.2f} GB input."
    )


def flag(name, value):
    return f"--{name}" if value is True else f"--{name} {np.ravel(value)[0]}"


def purities(folder):
    print("| Table | Options | Model | Vigilance | Clusters | Purity | One cluster |")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: |")
    for file, column, runs in TABLES:
        classes = [line.split(",")[column - 1] for line in (folder / file).read_text().split()]
        for options in runs:
            found = csnc.cluster_table(folder / file, ignore=[str(column)], **options).to_dict()
            flags = [flag(name, value) for name, value in options.items()]
            method = found["method"] + (", slow" if "learning_time" in found["options"] else "")
            scores = (f"{purity(labels, classes):.3f}" for labels in (found["labels"], [0] * len(classes)))
            facts = method, f"{found['vigilance']:g}", str(len(found["clusters"])), *scores
            print(f"| {file} | `{' '.join([f'--ignore {column}', *flags])}` | {' | '.join(facts)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    parser.add_argument("--purity-only", action="store_true")
    arguments = parser.parse_args()
    if not arguments.purity_only:
        speed()
        # A fresh process, so that its peak memory is its own.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(f"\n{pool.submit(million).result()}\n")
    if arguments.data:
        purities(arguments.data)
