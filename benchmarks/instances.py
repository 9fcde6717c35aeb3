"""Benchmark instances: seeded generators, and readers for the usual public formats."""

from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import numpy as np

MODELS = Path(__file__).parent / "models"


@dataclass
class Instance:
    """`params` fill in models/`kind`.csn. `record` is the best known goodness, if there is one."""

    name: str
    kind: str
    params: dict
    record: float | None = None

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


def _tour(name, points, record=None):
    distances = np.floor(np.linalg.norm(points[:, None] - points, axis=2) + 0.5).astype(int)
    return Instance(name, "tour", {"n": len(points), "Distance": _cells(distances)}, record)


def random_tour(cities, seed):
    return _tour(f"tour-{cities}", np.random.default_rng(seed).uniform(0, 1000, (cities, 2)))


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


def _cells(table):
    return [
        (i + 1, j + 1, int(table[i, j])) for i, j in zip(*(axis.tolist() for axis in np.nonzero(table)), strict=True)
    ]


def _shifts(name, lines, record):
    """Nurses, days and shifts are numbered from 1."""
    sections = {}
    for line in lines:
        if line.startswith("SECTION_"):
            rows = sections[line.removeprefix("SECTION_")] = []
        elif not line.startswith("#"):
            rows.append(line.split(","))
    shift = {row[0]: number for number, row in enumerate(sections["SHIFTS"], 1)}
    nurse = {row[0]: number for number, row in enumerate(sections["STAFF"], 1)}
    caps = [(n, *cap.split("=")) for n, text, *_ in sections["STAFF"] for cap in text.split("|")]

    def requests(section):
        return [(nurse[n], int(d) + 1, shift[s], int(w)) for n, d, s, w in sections[section]]

    params = {
        "days": int(sections["HORIZON"][0][0]),
        "Length": [(shift[s], int(minutes)) for s, minutes, _ in sections["SHIFTS"]],
        "Barred": [(shift[s], shift[t]) for s, _, barred in sections["SHIFTS"] for t in barred.split("|") if t],
        "Contract": [(nurse[n], *map(int, limits)) for n, _, *limits in sections["STAFF"]],
        "Cap": [(nurse[n], shift[s], int(k)) for n, s, k in caps],
        "Leave": [(nurse[n], int(d) + 1) for n, *days in sections["DAYS_OFF"] for d in days],
        "Wanted": requests("SHIFT_ON_REQUESTS"),
        "Unwanted": requests("SHIFT_OFF_REQUESTS"),
        "Cover": [(int(d) + 1, shift[s], *map(int, numbers)) for d, s, *numbers in sections["COVER"]],
    }
    return Instance(name, "shifts", params, record)


def read(path, record):
    """An instance in Gset, qbsolv, DIMACS, QAPLIB, TSPLIB (EUC_2D), JSPLIB or Curtois and Qu's form.

    `record` is in its own terms.
    """
    lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
    name, suffix = path.stem, path.suffix
    header = next((line for line in lines if line[0] == "p"), None)
    if ["SECTION_HORIZON"] in lines:
        return _shifts(name, ["".join(line) for line in lines], -record)
    if not suffix:
        jobs = [np.reshape(line, (-1, 2)).astype(int).tolist() for line in lines if line[0][0] != "#"][1:]
        operations = [(j, k, m, t) for j, job in enumerate(jobs, 1) for k, (m, t) in enumerate(job, 1)]
        return Instance(name, "jobshop", {"Op": operations}, -record)
    if suffix == ".txt":
        return Instance(name, "maxcut", {"Edge": [tuple(map(int, line)) for line in lines[1:]]}, record)
    if suffix == ".qubo":
        terms = [(int(a), int(b), float(w)) for a, b, w in (line for line in lines if line[0][0].isdigit())]
        return Instance(name, "qubo", {"Term": terms}, record)
    if suffix in (".col", ".clq"):
        edges = sorted({tuple(sorted(map(int, line[1:]))) for line in lines if line[0] == "e" and line[1] != line[2]})
        params = {"nodes": int(header[2]), "Edge": edges}
        if suffix == ".clq":
            return Instance(name, "clique", params, record)
        return Instance(name, "colouring", {**params, "colours": record}, 0)
    if suffix == ".cnf":
        clauses = [[int(word) for word in line[:-1]] for line in lines if line[0][-1].isdigit()]
        literals = [(c, abs(v), 1 if v > 0 else -1) for c, clause in enumerate(clauses) for v in clause]
        return Instance(name, "sat", {"variables": int(header[2]), "Literal": literals}, 0)
    if suffix == ".dat":
        n, *numbers = (int(word) for line in lines for word in line)
        flow, distance = np.reshape(numbers, (2, n, n))
        return Instance(name, "assignment", {"n": n, "Flow": _cells(flow), "Distance": _cells(distance)}, -record)
    return _tour(name, np.array([line[1:] for line in lines if line[0].isdigit()], float), -record)
