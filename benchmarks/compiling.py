"""How fast csnc compiles: beside dimod and PyQUBO, at ten times the size, and with decimals for whole numbers.

Run: python benchmarks/compiling.py [--suite NAME ...]. Each case gets a fresh process, so that its peak memory is its
own.
"""

import argparse
import multiprocessing
import random
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations, product
from math import isqrt
from pathlib import Path
from time import perf_counter

import numpy as np

CITIES, PENALTY = 100, 2000
TOUR = """
set Distance = matrix("distances.csv")
set City = {a for (a, _, _) in Distance}
param n = size(City)
hypothesis visit[City, 1..n]
exactly 1 of visit[c, *]  for c in City
exactly 1 of visit[*, t]  for t in 1..n
inhibit visit[a, t], visit[b, t % n + 1] by d  for (a, b, d) in Distance, t in 1..n
"""


def distances(cities):
    points = np.random.default_rng(0).uniform(0, 1000, (cities, 2))
    return np.ceil(np.linalg.norm(points[:, None] - points, axis=2)).astype(int).tolist()


def compiler(folder, text):
    import csnc

    path = Path(folder, "problem.csn")
    path.write_text(text)
    return lambda: csnc.load(path).weights.nnz // 2


def tour_csnc(folder, cities):
    rows = [["", *(f"c{j}" for j in range(cities))]]
    rows += [[f"c{i}", *(str(d or "") for d in row)] for i, row in enumerate(distances(cities))]
    Path(folder, "distances.csv").write_text("\n".join(map(",".join, rows)))
    return compiler(folder, TOUR)


def dimod_by_loops(d):
    import dimod

    cities, span = len(d), range(len(d))
    model = dimod.BinaryQuadraticModel("BINARY")
    model.add_linear_from(((c, t), -2 * PENALTY) for c, t in product(span, span))
    for k, (i, j) in product(span, combinations(span, 2)):
        model.add_quadratic((k, i), (k, j), 2 * PENALTY)
        model.add_quadratic((i, k), (j, k), 2 * PENALTY)
    model.add_quadratic_from(
        ((a, t), (b, (t + 1) % cities), d[a][b]) for a, b, t in product(span, span, span) if a != b
    )
    return model


def dimod_by_arrays(d):
    """City c at stop t is variable c * cities + t.

    dimod keeps each variable's neighbours sorted, so the weights go in a city at a time, which is nearly that order.
    """
    import dimod

    d, cities = np.array(d, float), len(d)
    stops = np.arange(cities, dtype=np.int32)
    first, second = (axis.astype(np.int32) for axis in np.triu_indices(cities, 1))
    here, near = stops.repeat(3), (stops[:, None] + np.int32([-1, 0, 1])).ravel() % cities
    rows, columns, weights = [], [], []
    for a in range(cities):
        later = stops[a + 1 :]
        # A later city comes just before this one, at the same stop, or just after.
        costs = np.column_stack([d[later, a], np.full(len(later), 2.0 * PENALTY), d[a, later]])
        rows += [a * cities + first, np.tile(a * cities + here, len(later))]
        columns += [a * cities + second, (later[:, None] * cities + near).ravel()]
        weights += [np.full(len(first), 2.0 * PENALTY), np.tile(costs, cities).ravel()]
    quadratic = np.concatenate(rows), np.concatenate(columns), np.concatenate(weights)
    return dimod.BinaryQuadraticModel.from_numpy_vectors(np.full(cities**2, -2.0 * PENALTY), quadratic, 0, "BINARY")


def check_dimod(cities):
    d = distances(cities)
    loops = dimod_by_loops(d)
    loops.relabel_variables({(c, t): c * cities + t for c, t in loops.variables})
    if loops != dimod_by_arrays(d):
        raise RuntimeError("dimod's arrays and loops give different weights")


def tour_dimod(build, folder, cities):
    d = distances(cities)
    return lambda: build(d).num_interactions


def tour_pyqubo(folder, cities):
    import pyqubo

    d, span = distances(cities), range(cities)

    def build():
        x = pyqubo.Array.create("x", (cities, cities), "BINARY").bit_list
        rules = sum((sum(line) - 1) ** 2 for line in [*x, *zip(*x, strict=True)])
        # One flat sum of a million terms overflows PyQUBO's stack.
        length = sum(
            sum(d[a][b] * x[a][t] * x[b][(t + 1) % cities] for a in span for b in span if a != b) for t in span
        )
        qubo, _ = (length + PENALTY * rules).compile().to_qubo()
        return sum(a != b for a, b in qubo)

    return build


def large_table(folder, rows):
    r = random.Random(0)
    edges = (f"n{i // 5},n{r.randrange(rows // 5)},{i % 5 + 1}\n" for i in range(rows))
    Path(folder, "edges.csv").write_text("from,to,weight\n" + "".join(edges))
    return compiler(
        folder,
        """set Edge = csv("edges.csv", "from", "to", "weight")
        hypothesis side[union({a for (a, _, _) in Edge}, {b for (_, b, _) in Edge})]
        prefer side[a] xor side[b] by w for (a, b, w) in Edge""",
    )


def join(folder, students):
    return compiler(
        folder,
        f"""param n = {students}
        set Takes = {{(s, s * k % (n // 10)) for s in 1..n, k in {{7, 11, 13, 101}}}}
        hypothesis late[0..n // 10]
        inhibit late[a], late[b] for (s, a) in Takes, (t, b) in Takes where s == t and a < b""",
    )


def one_liners(folder, lines):
    r, units = random.Random(0), lines // 10
    forms = ["support x[{}], x[{}] by {}", "inhibit x[{}], x[{}] by {}", "prefer x[{}] or not x[{}] by {}"]
    statements = (r.choice(forms).format(*r.sample(range(1, units), 2), r.randint(1, 9)) for _ in range(lines))
    return compiler(folder, f"hypothesis x[1..{units}]\n" + "\n".join(statements))


def written(hundredths, decimal):
    """A number as a decimal, or as a whole number of hundredths. Either way the problem has the same shape."""
    return f"{hundredths / 100:.2f}" if decimal else str(hundredths)


def priced(folder, rows, decimal):
    r, units = random.Random(0), rows // 5
    cells = (
        f"{i // 5},{r.randrange(units)},{written(r.randint(100, 99_999), decimal)},{written(i % 50, decimal)}\n"
        for i in range(rows)
    )
    Path(folder, "deals.csv").write_text("from,to,price,discount\n" + "".join(cells))
    return compiler(
        folder,
        f"""set Deal = csv("deals.csv", "from", "to", "price", "discount")
        hypothesis buy[0..{units - 1}]
        support buy[a], buy[b] by price * ({written(100, decimal)} - discount) + price * {written(7, decimal)}
            for (a, b, price, discount) in Deal""",
    )


def nearby(folder, pairs, decimal):
    r, sites = random.Random(0), isqrt(pairs)
    cells = (
        f"{i},{written(r.randrange(10_000), decimal)},{written(r.randrange(10_000), decimal)}\n" for i in range(sites)
    )
    Path(folder, "sites.csv").write_text("site,east,north\n" + "".join(cells))
    return compiler(
        folder,
        f"""set Site = csv("sites.csv", "site", "east", "north")
        hypothesis mast[0..{sites - 1}]
        inhibit mast[a], mast[b] for (a, x, y) in Site, (b, u, v) in Site
            where (x - u) ** 2 + (y - v) ** 2 <= {written(250, decimal)} ** 2 and a != b""",
    )


def loaded(folder, factors, decimal):
    r = random.Random(0)
    cells = (f"{i // 10},{i},{written(r.randint(50, 999), decimal)}\n" for i in range(factors))
    Path(folder, "parcels.csv").write_text("van,parcel,kg\n" + "".join(cells))
    return compiler(
        folder,
        f"""set Parcel = csv("parcels.csv", "van", "parcel", "kg")
        hypothesis pack[0..{factors - 1}]
        bias pack[*]
        at most {written(2475, decimal)} of {{kg * pack[p] for (v, p, kg) in Parcel}}
            for v in 0..{factors // 10 - 1}""",
    )


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(case, size, small, repeats):
    """Least seconds, peak megabytes, megabytes over the warmed-up process, and weights."""
    with tempfile.TemporaryDirectory() as folder:
        case(folder, small)()
        before, build, times = peak(), case(folder, size), []
        for _ in range(repeats):
            started = perf_counter()
            weights = build()
            times.append(perf_counter() - started)
        return min(times), peak(), peak() - before, weights


def isolated(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def tour():
    isolated(check_dimod, CITIES)
    print(f"\n| A {CITIES}-city tour | Weights | Seconds | Peak MB | Against csnc |\n| --- | --: | --: | --: | --: |")
    cases = (
        ("csnc", tour_csnc, 5),
        ("dimod, numpy arrays", partial(tour_dimod, dimod_by_arrays), 5),
        ("dimod, Python loops", partial(tour_dimod, dimod_by_loops), 3),
        ("PyQUBO", tour_pyqubo, 1),
    )
    ours = None
    for name, case, repeats in cases:
        seconds, memory, _, weights = isolated(measure, case, CITIES, 5, repeats)
        ours = ours or seconds
        print(f"| {name} | {weights:,} | {seconds:.2f} | {memory:,.0f} | {seconds / ours:.1f}x |", flush=True)


def scaling():
    print("\n| Input | Seconds | At 10x | Ratio | MB | At 10x | Ratio |\n| --- | --: | --: | --: | --: | --: | --: |")
    cases = ("CSV rows", large_table, 100_000), ("students, joined", join, 100_000), ("statements", one_liners, 10_000)
    for name, case, size in cases:
        (t1, _, m1, _), (t2, _, m2, _) = (isolated(measure, case, n, 100, 2) for n in (size, 10 * size))
        print(
            f"| {size:,} {name} | {t1:.2f} | {t2:.2f} | {t2 / t1:.1f} | {m1:.0f} | {m2:.0f} | {m2 / m1:.1f} |",
            flush=True,
        )


def decimals():
    print("\n| Input | Whole numbers s | Decimals s | Ratio |\n| --- | --: | --: | --: |")
    cases = (
        ("weights, each from four operations", priced, 500_000),
        ("combinations tested by a `where`", nearby, 25_000_000),
        ("factors in counts", loaded, 100_000),
    )
    for name, case, size in cases:
        whole, decimal = (isolated(measure, partial(case, decimal=flag), size, 5000, 3)[0] for flag in (False, True))
        print(f"| {size:,} {name} | {whole:.2f} | {decimal:.2f} | {decimal / whole:.1f} |", flush=True)


def main():
    suites = {"tour": tour, "scaling": scaling, "decimals": decimals}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--suite", nargs="+", choices=suites, default=list(suites))
    for name in parser.parse_args().suite:
        suites[name]()


if __name__ == "__main__":
    main()
