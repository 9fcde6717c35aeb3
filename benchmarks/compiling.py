"""How fast csnc compiles: beside dimod and PyQUBO on a tour, and against itself at ten times the size.

Run: python benchmarks/compiling.py. Each case gets a fresh process, so that its peak memory is its own.
"""

import multiprocessing
import random
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, product
from pathlib import Path
from time import perf_counter

import numpy as np

CITIES = 100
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


def tour_dimod(folder, cities):
    import dimod

    d, span = distances(cities), range(cities)

    def build():
        model = dimod.BinaryQuadraticModel("BINARY")
        model.add_linear_from(((c, t), -4000) for c, t in product(span, span))
        for k, (i, j) in product(span, combinations(span, 2)):
            model.add_quadratic((k, i), (k, j), 4000)
            model.add_quadratic((i, k), (j, k), 4000)
        model.add_quadratic_from(
            ((a, t), (b, (t + 1) % cities), d[a][b]) for a, b, t in product(span, span, span) if a != b
        )
        return model.num_interactions

    return build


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
        qubo, _ = (length + 2000 * rules).compile().to_qubo()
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


def isolated(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def main():
    print("| A 100-city tour | Weights | Seconds | Peak MB | Against csnc |\n| --- | --: | --: | --: | --: |")
    ours = None
    for name, case, repeats in (("csnc", tour_csnc, 3), ("dimod", tour_dimod, 3), ("PyQUBO", tour_pyqubo, 1)):
        seconds, memory, _, weights = isolated(case, CITIES, 5, repeats)
        ours = ours or seconds
        print(f"| {name} | {weights:,} | {seconds:.2f} | {memory:,.0f} | {seconds / ours:.1f}x |", flush=True)
    print("\n| Input | Seconds | At 10x | Ratio | MB | At 10x | Ratio |\n| --- | --: | --: | --: | --: | --: | --: |")
    cases = ("CSV rows", large_table, 100_000), ("students, joined", join, 100_000), ("statements", one_liners, 10_000)
    for name, case, size in cases:
        (t1, _, m1, _), (t2, _, m2, _) = (isolated(case, n, 100, 2) for n in (size, 10 * size))
        print(
            f"| {size:,} {name} | {t1:.2f} | {t2:.2f} | {t2 / t1:.1f} | {m1:.0f} | {m2:.0f} | {m2 / m1:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
