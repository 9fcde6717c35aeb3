"""Readers for public instances, in their usual formats. They use none of csnc."""

import gzip
import lzma
from itertools import groupby
from math import isqrt

import highs_peer
import numpy as np
from instances import Instance, cells, tour
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path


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
    """An instance in Gset, qbsolv, DIMACS, QAPLIB, TSPLIB (EUC_2D or a full matrix), JSPLIB or Curtois and Qu's form.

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
        words = [int(word) for line in lines if line[0][-1].isdigit() for word in line]
        clauses = [list(clause) for is_clause, clause in groupby(words, bool) if is_clause]
        literals = [(c, abs(v), 1 if v > 0 else -1) for c, clause in enumerate(clauses) for v in clause]
        return Instance(name, "sat", {"variables": int(header[2]), "Literal": literals}, 0, path)
    if suffix == ".dat":
        n, *numbers = (int(word) for line in lines for word in line)
        flow, distance = np.reshape(numbers, (2, n, n))
        return Instance(name, "assignment", {"n": n, "Flow": cells(flow), "Distance": cells(distance)}, -record)
    if suffix == ".atsp":
        numbers = [int(word) for line in lines if line[0].isdigit() for word in line]
        distances = np.reshape(numbers, (n := isqrt(len(numbers)), n)) * (1 - np.eye(n, dtype=int))
        return Instance(name, "tour", {"n": n, "Distance": cells(distances)}, -record)
    return tour(name, np.array([line[1:] for line in lines if line[0].isdigit()], float), -record)


def read_all(folder, records):
    """Those of these files that are somewhere in the folder, if there is one."""
    found = ((next(folder.rglob(name), None), record) for name, record in records.items() if folder)
    return [(read_program if path.suffix == ".xz" else read)(path, record) for path, record in found if path]


def read_program(path, record):
    """A compressed LP or MPS file. `record` is its best known goodness."""
    content = {".gz": gzip, ".xz": lzma}[path.suffix].decompress(path.read_bytes())
    params = highs_peer.call("read", path.suffixes[-2], content)
    return Instance(path.name.rsplit(".", 2)[0], "program", params, record, path)


def read_cover(path, record):
    """OR-Library's: rows, columns, the costs, and then each row's count and columns."""
    numbers = map(int, path.read_text().split())
    rows, columns = next(numbers), next(numbers)
    costs = [(column, next(numbers)) for column in range(1, columns + 1)]
    covers = [(row, next(numbers)) for row in range(rows) for _ in range(next(numbers))]
    return Instance(path.stem, "cover", {"Cost": costs, "Covers": covers}, record)


def read_medians(path, record):
    """OR-Library's: sites, edges, medians, and then the edges. A repeated edge takes its last length."""
    (sites, _, medians), *edges = np.loadtxt(path, int).tolist()
    lengths = np.zeros((sites, sites))
    for a, b, length in edges:
        lengths[a - 1, b - 1] = lengths[b - 1, a - 1] = length
    params = {"sites": sites, "medians": medians, "Distance": cells(shortest_path(csr_array(lengths)))}
    return Instance(path.stem, "medians", params, record)


def read_knapsacks(path, record):
    """OR-Library's: items, resources, the best, and then the values, the weights and the capacities."""
    items, resources, _, *numbers = map(int, path.read_text().split())
    weights = np.reshape(numbers[items:-resources], (resources, items))
    return _knapsacks(path, numbers[:items], weights, numbers[-resources:], [], record)


def read_quadratic_knapsack(path, record):
    """Billionnet and Soutif's: a name, items, the values, those of the pairs, 0, the capacity and the weights."""
    _, count, *words = path.read_text(errors="replace").split()
    items = int(count)
    numbers, pairs = np.array(words[: items * (items + 3) // 2 + 2], int), np.zeros((items, items), int)
    pairs[np.triu_indices(items, 1)] = numbers[items : -items - 2]
    capacity = int(numbers[-items - 1])
    return _knapsacks(path, numbers[:items].tolist(), numbers[None, -items:], [capacity], cells(pairs), record)


def _knapsacks(path, values, weights, capacities, bonuses, record):
    params = {"Value": list(enumerate(values, 1)), "Weight": cells(weights), "Bonus": bonuses}
    return Instance(path.stem, "knapsacks", params | {"Capacity": list(enumerate(capacities, 1))}, record)
