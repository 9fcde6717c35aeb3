"""CP-SAT's models and settings. Each model gives its variables by index tuple."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise, product

import numpy as np
from ortools.sat.python import cp_model

# Which is best depends on the problem. Eight workers run a wider portfolio than two, even on two cores, and one
# worker with every constraint in its relaxation is often first to a proof.
SETTINGS = {
    "8 workers": {"num_workers": 8},
    "1 worker, full LP": {"num_workers": 1, "linearization_level": 2},
}
COLOURING_SETTINGS = {"2 workers": {"num_workers": 2}, **SETTINGS}  # There the first is often the quickest.


def _table(model, *axes):
    return {key: model.new_bool_var("") for key in product(*axes)}


def _span(n):
    return range(1, n + 1)


def _grow(neighbours, clique):
    """A maximal clique, by adding the node that keeps most candidates."""
    clique, candidates = list(clique), set.intersection(*(neighbours[v] for v in clique))
    while candidates:
        _, v = max((len(candidates & neighbours[v]), v) for v in candidates)
        clique.append(v)
        candidates &= neighbours[v]
    return clique


def _cliques(edges):
    """Maximal cliques that cover the edges."""
    neighbours, covered, cliques = defaultdict(set), set(), []
    for a, b in edges:
        neighbours[a].add(b)
        neighbours[b].add(a)
    for edge in edges:
        if frozenset(edge) not in covered:
            cliques.append(_grow(neighbours, edge))
            covered.update(map(frozenset, combinations(cliques[-1], 2)))
    return cliques


def _assignment(model, items, places, cliques):
    """Each item has one place, and no two of a clique share one."""
    x = _table(model, items, places)
    for item in items:
        model.add_exactly_one(x[item, place] for place in places)
    for clique, place in product(cliques, places):
        model.add_at_most_one(x[item, place] for item in clique)
    return x


def _break_symmetry(model, x, cliques):
    """Where places are interchangeable, the largest clique may as well take the first ones."""
    for place, item in enumerate(max(cliques, key=len, default=[]), 1):
        model.add(x[item, place] == 1)


def _working_days(model, x, nurses, days, shifts):
    """A variable for each nurse and day, so that rules about runs of days are clauses."""
    busy = _table(model, nurses, days)
    for n, d in busy:
        model.add_exactly_one(~busy[n, d], *(x[n, d, s] for s in shifts))
    return busy


def colouring(model, nodes, colours, Edge):
    # Presolve merges the edges into cliques itself, and a cover made here does not help it.
    x = _assignment(model, _span(nodes), _span(colours), Edge)
    _break_symmetry(model, x, _cliques(Edge))
    return x


def timetable(model, slots, seats, Takes):
    sizes, taken = Counter(exam for _, exam in Takes), defaultdict(list)
    for student, exam in Takes:
        taken[student].append(exam)
    shared = Counter(pair for exams in taken.values() for pair in combinations(sorted(exams), 2))
    x = _assignment(model, sizes, _span(slots), _cliques(shared))
    for t in _span(slots):
        model.add(sum(size * x[exam, t] for exam, size in sizes.items()) <= seats)
    adjacent = {pair: model.new_bool_var("") for pair in shared}
    for (a, b), t in product(shared, _span(slots)):
        beside = [x[b, u] for u in (t - 1, t + 1) if 1 <= u <= slots]
        model.add_bool_and(~sits for sits in beside).only_enforce_if(x[a, t], ~adjacent[a, b])
    model.minimize(sum(students * adjacent[pair] for pair, students in shared.items()))
    return x


def seating(model, guests, tables, seats, Liking, Feud, Couple):
    cliques = _cliques(Feud)
    x = _assignment(model, _span(guests), _span(tables), cliques)
    _break_symmetry(model, x, cliques)
    for t in _span(tables):
        model.add(sum(x[guest, t] for guest in _span(guests)) <= seats)
        for a, b in Couple:
            model.add(x[a, t] == x[b, t])
    # One variable for a pair, not one for each table too, and only the implication that maximising needs.
    together = {(a, b): model.new_bool_var("") for a, b, _ in Liking}
    for (a, b, w), t in product(Liking, _span(tables)):
        if w > 0:
            model.add(x[a, t] == x[b, t]).only_enforce_if(together[a, b])
        else:
            model.add_bool_or(~x[a, t], ~x[b, t], together[a, b])
    model.maximize(sum(w * together[a, b] for a, b, w in Liking))
    return x


def roster(model, nurses, days, shortest, longest, Need, Wish):
    x = _table(model, _span(nurses), _span(days), _span(3))
    busy = _working_days(model, x, _span(nurses), _span(days), _span(3))
    for d, s, k in Need:
        model.add(sum(x[n, d, s] for n in _span(nurses)) == k)
    for n in _span(nurses):
        model.add_linear_constraint(sum(busy[n, d] for d in _span(days)), shortest, longest)
        for d in _span(days - 1):
            model.add_at_most_one(x[n, d, 3], x[n, d + 1, 1])
        for d in _span(days - 5):
            model.add_bool_or(~busy[n, d + i] for i in range(6))
    repeated = _table(model, _span(nurses), _span(days - 1), _span(3))
    for n, d, s in repeated:
        model.add_bool_and(x[n, d, s], x[n, d + 1, s]).only_enforce_if(repeated[n, d, s])
    model.maximize(sum(repeated.values()) + sum(w * x[n, d, s] for n, d, s, w in Wish))
    return x


def _runs_at_least(model, literals, shortest):
    """A run of true literals that starts after the first goes on for `shortest`, or to the end."""
    for start in range(1, len(literals)):
        for later in literals[start + 1 : start + shortest]:
            model.add_bool_or(literals[start - 1], ~literals[start], later)


def shifts(model, days, Length, Barred, Contract, Cap, Leave, Wanted, Unwanted, Cover):
    nurses, minutes = [n for n, *_ in Contract], dict(Length)
    x = _table(model, nurses, _span(days), minutes)
    busy = _working_days(model, x, nurses, _span(days), minutes)
    for n, d in Leave:
        model.add(busy[n, d] == 0)
    for n, s, k in Cap:
        model.add(sum(x[n, d, s] for d in _span(days)) <= k)
    # The shifts that bar all of a set make one clique with that set on the next day.
    bars = {s: frozenset(t for first, t in Barred if first == s) for s in minutes}
    for barred in dict.fromkeys(filter(None, bars.values())):
        barring = [s for s in minutes if barred <= bars[s]]
        for n, d in product(nurses, _span(days - 1)):
            model.add_at_most_one([x[n, d, s] for s in barring] + [x[n, d + 1, t] for t in barred])
    for n, most, fewest, longest, shortest, rest, weekends in Contract:
        model.add_linear_constraint(sum(m * x[n, d, s] for d in _span(days) for s, m in Length), fewest, most)
        for d in _span(days - longest):
            model.add_bool_or(~busy[n, d + i] for i in range(longest + 1))
        _runs_at_least(model, [busy[n, d] for d in _span(days)], shortest)
        _runs_at_least(model, [~busy[n, d] for d in _span(days)], rest)
        worked = {saturday: model.new_bool_var("") for saturday in range(6, days, 7)}
        for saturday, weekend in worked.items():
            model.add_bool_and(~busy[n, saturday], ~busy[n, saturday + 1]).only_enforce_if(~weekend)
        model.add(sum(worked.values()) <= weekends)
    costs = [w * (1 - x[n, d, s]) for n, d, s, w in Wanted] + [w * x[n, d, s] for n, d, s, w in Unwanted]
    for d, s, k, under, over in Cover:
        missing, extra = model.new_int_var(0, k, ""), model.new_int_var(0, len(nurses), "")
        model.add(sum(x[n, d, s] for n in nurses) + missing - extra == k)
        costs.append(under * missing + over * extra)
    model.minimize(sum(costs))
    return x


def jobshop(model, Op):
    horizon, machines = sum(t for *_, t in Op), defaultdict(list)
    start = {(j, k): model.new_int_var(0, horizon, "") for j, k, _, _ in Op}
    makespan = model.new_int_var(0, horizon, "")
    for j, k, m, t in Op:
        machines[m].append(model.new_fixed_size_interval_var(start[j, k], t, ""))
        model.add(start[j, k] + t <= start.get((j, k + 1), makespan))
    for intervals in machines.values():
        model.add_no_overlap(intervals)
    model.minimize(makespan)
    return start


def _both(model, one, other, gain):
    """A product, held only from the side that maximising pushes on."""
    both = model.new_bool_var("")
    if gain > 0:
        model.add_bool_and(one, other).only_enforce_if(both)
    else:
        model.add_bool_or(~one, ~other, both)
    return both


def _total(terms):
    variables, factors = zip(*terms, strict=True)
    return cp_model.LinearExpr.weighted_sum(variables, factors)


def sat(model, variables, Literal):
    x, clauses = _table(model, _span(variables)), defaultdict(list)
    for clause, variable, sign in Literal:
        clauses[clause].append(x[variable,] if sign > 0 else ~x[variable,])
    for literals in clauses.values():
        model.add_bool_or(literals)
    return x


def cover(model, Cost, Covers):
    x, rows = _table(model, [column for column, _ in Cost]), defaultdict(list)
    for row, column in Covers:
        rows[row].append(x[column,])
    for columns in rows.values():
        model.add_bool_or(columns)
    model.minimize(_total((x[column,], cost) for column, cost in Cost))
    return x


def medians(model, sites, medians, Distance):
    is_open, x = _table(model, _span(sites)), _assignment(model, _span(sites), _span(sites), [])
    model.add(sum(is_open.values()) == medians)
    for customer, median in x:
        model.add_implication(x[customer, median], is_open[median,])
    model.minimize(_total((x[customer, median], d) for customer, median, d in Distance))
    return x | is_open


def knapsacks(model, Value, Weight, Capacity, Bonus):
    x = _table(model, [item for item, _ in Value])
    for resource, capacity in Capacity:
        model.add(_total((x[item,], w) for r, item, w in Weight if r == resource) <= capacity)
    bonuses = [(_both(model, x[i,], x[j,], v), v) for i, j, v in Bonus]
    model.maximize(_total([(x[item,], v) for item, v in Value] + bonuses))
    return x


def agents(model, Option, Capacity):
    x = _assignment(model, sorted({job for job, *_ in Option}), [agent for agent, *_ in Capacity], [])
    costs = [(x[job, agent], cost) for job, agent, cost, _ in Option]
    for agent, capacity, cost in Capacity:
        loads = [(x[job, a], load) for job, a, _, load in Option if a == agent]
        is_used = model.new_bool_var("") if cost else 1
        model.add(_total(loads) <= capacity * is_used)
        if cost:
            model.add_bool_and(~given for given, _ in loads).only_enforce_if(~is_used)
            costs.append((is_used, cost))
    model.minimize(_total(costs))
    return x


def program(model, names, limits, matrix, ranges, gains, products, offset):
    """An LP or MPS file, as it is written. A variable with no limit gets one that no row could need."""
    reach = np.abs(ranges[np.isfinite(ranges)]).max(initial=0) + abs(matrix).sum(axis=1).max(initial=0)
    x = [model.new_int_var(low, high, "") for low, high in limits.clip(-reach, reach).astype(int).T.tolist()]
    for (begin, end), ends in zip(pairwise(matrix.indptr), ranges.T, strict=True):
        factors = matrix.data[begin:end]
        scale = next(10**places for places in range(12) if (factors.round(places) == factors).all())
        low, high = (ends * scale).clip(-(2**62), 2**62)
        terms = [x[v] for v in matrix.indices[begin:end]], np.rint(factors * scale).astype(int).tolist()
        model.add_linear_constraint(cp_model.LinearExpr.weighted_sum(*terms), int(np.ceil(low)), int(high // 1))
    terms = [*zip(x, gains.tolist(), strict=True)]
    terms += [(x[i] if i == j else _both(model, x[i], x[j], w), w) for i, j, w in products]
    if terms := [(variable, int(gain)) for variable, gain in terms if gain]:
        model.maximize(_total(terms))
    return {(name,): variable for name, variable in zip(names, x, strict=True)}


class _Timer(cp_model.CpSolverSolutionCallback):
    found = 0

    def on_solution_callback(self):
        self.found = self.wall_time


class Model:
    """An instance's model, built once for all the settings."""

    def __init__(self, instance):
        self.model = cp_model.CpModel()
        self.x = globals()[instance.kind](self.model, **instance.params)

    def answer(self, values):
        on = {key for key, x in self.x.items() if x.is_boolean and values[x.index]}
        return on | {(*key, values[x.index]) for key, x in self.x.items() if not x.is_boolean}

    def solve(self, setting, seconds, seed):
        """The values or None, when they were found, how long it all took, and whether that ended in a verdict."""
        solver, timer = cp_model.CpSolver(), _Timer()
        for name, value in COLOURING_SETTINGS[setting].items():
            setattr(solver.parameters, name, value)
        solver.parameters.max_time_in_seconds, solver.parameters.random_seed = seconds, seed
        status = solver.solve(self.model, timer)
        values = list(solver.response_proto.solution) if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) else None
        return values, timer.found, solver.wall_time, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
