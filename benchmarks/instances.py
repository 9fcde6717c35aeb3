"""Benchmark instances, and seeded generators of them."""

from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

MODELS = Path(__file__).parent / "models"


@dataclass
class Instance:
    """`params` fill in models/`kind`.csn. `record` is the best known goodness, if there is one.

    csnc reads a `file` itself, if there is one.
    """

    name: str
    kind: str
    params: dict
    record: float | None = None
    file: Path | None = None

    @property
    def model(self):
        return MODELS / f"{self.kind}.csn"


def _cut(name, pairs, weights):
    edges = {
        (min(a, b), max(a, b)): w
        for (a, b), w in zip(np.asarray(pairs).tolist(), weights.tolist(), strict=True)
        if a != b
    }
    return Instance(name, "maxcut", {"Edge": [(a, b, w) for (a, b), w in edges.items()]})


def sparse_cut(nodes, degree, seed, weights="unit"):
    random = np.random.default_rng(seed)
    pairs = random.integers(nodes, size=(nodes * degree // 2, 2))
    values = {
        "unit": np.ones(len(pairs)),
        "real": random.random(len(pairs)),
        "wide": random.lognormal(0, 2, len(pairs)) * random.choice([-1, 1], len(pairs)),
    }
    return _cut(f"sparse-{weights}-{nodes}", pairs, values[weights])


def dense_cut(nodes, seed, weights="unit"):
    random = np.random.default_rng(seed)
    pairs = np.column_stack(np.triu_indices(nodes, 1))
    if weights == "whole":
        values = random.integers(-100, 101, len(pairs))
    else:
        values = random.choice([-1, 1], len(pairs)) if weights == "unit" else random.normal(size=len(pairs))
    return _cut(f"dense-{weights}-{nodes}", pairs, values)


def lattice_cut(side, dimensions, seed):
    sites = np.arange(side**dimensions).reshape([side] * dimensions)
    pairs = np.concatenate([np.column_stack([sites.ravel(), np.roll(sites, 1, k).ravel()]) for k in range(dimensions)])
    return _cut(f"lattice-{side}^{dimensions}", pairs, np.random.default_rng(seed).normal(size=len(pairs)))


def planted_colouring(nodes, colours, density, seed):
    random = np.random.default_rng(seed)
    hidden = random.permutation(nodes) % colours
    edges = [
        (a + 1, b + 1) for a, b in combinations(range(nodes), 2) if hidden[a] != hidden[b] and random.random() < density
    ]
    return Instance(f"planted-{nodes}-{colours}", "colouring", {"nodes": nodes, "colours": colours, "Edge": edges}, 0)


def tour(name, points, record=None):
    distances = np.floor(np.linalg.norm(points[:, None] - points, axis=2) + 0.5).astype(int)
    return Instance(name, "tour", {"n": len(points), "Distance": cells(distances)}, record)


def random_tour(cities, seed):
    return tour(f"tour-{cities}", np.random.default_rng(seed).uniform(0, 1000, (cities, 2)))


def knapsack(items, seed, correlated=False):
    random = np.random.default_rng(seed)
    weights = random.integers(1, 1000, items)
    values = weights + 100 if correlated else random.integers(1, 1000, items)
    capacity = int(weights.sum() // 3)
    best = np.zeros(capacity + 1, int)
    for weight, value in zip(weights, values, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    params = {
        "capacity": capacity,
        "Item": list(zip(range(items), weights.tolist(), values.tolist(), strict=True)),
    }
    return Instance(f"knapsack-{'correlated-' * correlated}{items}", "knapsack", params, int(best[-1]))


def timetable(exams, students, slots, seed):
    """Each student takes four exams, mostly near one another in a list, that a hidden timetable keeps apart."""
    random = np.random.default_rng(seed)
    hidden = random.permutation(exams) % slots
    takes = []
    for student in range(students):
        home, taken = random.integers(exams), {}
        while len(taken) < 4:
            exam = int(home + random.normal(0, 6) if random.random() < 0.9 else random.integers(exams)) % exams
            taken.setdefault(hidden[exam], exam)
        takes += [(student, exam) for exam in taken.values()]
    seats = int(np.bincount(hidden[[exam for _, exam in takes]]).max())
    return Instance(f"timetable-{exams}", "timetable", {"slots": slots, "seats": seats, "Takes": takes})


def seating(tables, seats, seed):
    random = np.random.default_rng(seed)
    guests = tables * seats
    hidden = random.permutation(guests).reshape(tables, seats) + 1
    table_of = {guest: table for table, row in enumerate(hidden.tolist()) for guest in row}
    pairs = sorted(
        {tuple(sorted(pair)) for pair in random.integers(1, guests + 1, (5 * guests, 2)).tolist() if pair[0] != pair[1]}
    )
    feuds = [(a, b) for a, b in pairs if table_of[a] != table_of[b] and random.random() < 0.1]
    params = {
        "guests": guests,
        "tables": tables,
        "seats": seats,
        "Liking": [(a, b, int(random.integers(-3, 10)) or 1) for a, b in pairs],
        "Feud": feuds,
        "Couple": hidden[:, :2].tolist(),
    }
    return Instance(f"seating-{guests}", "seating", params)


def roster(nurses, days, seed):
    random = np.random.default_rng(seed)
    shares = {1: 0.3, 2: 0.24, 3: 0.14}
    need = [(d, s, round(nurses * shares[s] * random.uniform(0.85, 1.15))) for d in range(1, days + 1) for s in shares]
    load = sum(k for _, _, k in need) / nurses
    wishes = [
        (n, d, s, int(random.integers(-5, 6)))
        for n, d, s in product(range(1, nurses + 1), range(1, days + 1), shares)
        if random.random() < 0.3
    ]
    params = {
        "nurses": nurses,
        "days": days,
        "shortest": int(load),
        "longest": int(load) + 1,
        "Need": need,
        "Wish": wishes,
    }
    return Instance(f"roster-{nurses}x{days}", "roster", params)


def cells(table):
    return [
        (i + 1, j + 1, int(table[i, j])) for i, j in zip(*(axis.tolist() for axis in np.nonzero(table)), strict=True)
    ]


def tiered_assignment(size, seed):
    """Costs in tiers of a million, a thousand and one. The top tier has many ties, so the others matter."""
    random = np.random.default_rng(seed)
    costs = random.integers(0, [3, 10, 1000], (size, size, 3)) @ [10**6, 10**3, 1]
    options = [(j + 1, a + 1, int(costs[j, a]), 1) for j, a in product(range(size), repeat=2)]
    params = {"Option": options, "Capacity": [(a + 1, 1, 0) for a in range(size)]}
    return Instance(f"tiered-{size}", "agents", params, -int(costs[linear_sum_assignment(costs)].sum()))


def general_assignment(jobs, agents, seed):
    """Chu and Beasley's type D, in which the cheap options are the heavy ones."""
    random = np.random.default_rng(seed)
    loads = random.integers(1, 101, (jobs, agents))
    costs = 111 - loads + random.integers(-10, 11, loads.shape)
    capacities = [(a + 1, int(0.8 * loads[:, a].sum() / agents), 0) for a in range(agents)]
    return Instance(f"assignment-{jobs}x{agents}", "agents", {"Option": _options(costs, loads), "Capacity": capacities})


def facilities(customers, sites, seed):
    """Each customer has one site, and there is three times the capacity that is needed."""
    random = np.random.default_rng(seed)
    demands, sizes = random.integers(5, 36, (customers, 1)), random.uniform(10, 160, sites)
    distances = np.linalg.norm(random.random((customers, 1, 2)) - random.random((sites, 2)), axis=2)
    sizes *= 3 * demands.sum() / sizes.sum()
    capacities = [(a + 1, int(size), int(random.uniform(20, 30) * size**0.5)) for a, size in enumerate(sizes)]
    options = _options(np.rint(10 * distances * demands), demands.repeat(sites, axis=1))
    return Instance(f"facilities-{customers}x{sites}", "agents", {"Option": options, "Capacity": capacities})


def _options(costs, loads):
    return [(j + 1, a + 1, int(costs[j, a]), int(loads[j, a])) for j, a in np.ndindex(costs.shape)]


def random_cover(rows, columns, density, seed):
    random = np.random.default_rng(seed)
    covers = random.random((rows, columns)) < density
    covers[np.arange(rows), random.integers(columns, size=rows)] = True
    costs = list(enumerate(random.integers(1, 101, columns).tolist(), 1))
    return Instance(f"cover-{rows}x{columns}", "cover", {"Cost": costs, "Covers": [c[:2] for c in cells(covers)]})


def random_jobshop(jobs, machines, seed):
    random = np.random.default_rng(seed)
    routes = [random.permutation(machines).tolist() for _ in range(jobs)]
    steps = [(j, k, m) for j, route in enumerate(routes, 1) for k, m in enumerate(route, 1)]
    operations = [(*step, int(random.integers(1, 100))) for step in steps]
    return Instance(f"jobshop-{jobs}x{machines}", "jobshop", {"Op": operations})
