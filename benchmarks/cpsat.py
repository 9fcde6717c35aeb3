"""CP-SAT's models, written as its own manual would have them. Each gives its variables by index tuple."""

from collections import Counter, defaultdict
from itertools import combinations, permutations, product

import networkx as nx
from ortools.sat.python import cp_model


def _table(model, *axes):
    return {key: model.new_bool_var("") for key in product(*axes)}


def _span(n):
    return range(1, n + 1)


def _both(model, a, b, weight):
    """A variable that maximising makes equal to `a and b`."""
    both = model.new_bool_var("")
    if weight > 0:
        model.add_bool_and(a, b).only_enforce_if(both)
    else:
        model.add_bool_or(~a, ~b, both)
    return weight * both


def colouring(model, nodes, colours, Edge):
    x = _table(model, _span(nodes), _span(colours))
    for v in _span(nodes):
        model.add_exactly_one(x[v, c] for c in _span(colours))
    for (a, b), c in product(Edge, _span(colours)):
        model.add_at_most_one(x[a, c], x[b, c])
    # The usual symmetry breaking: a greedy clique takes the first colours.
    graph, clique = nx.Graph(Edge), []
    for v in sorted(graph, key=graph.degree, reverse=True):
        if all(u in graph[v] for u in clique):
            clique.append(v)
            model.add(x[v, len(clique)] == 1)
    return x


def timetable(model, slots, seats, Takes):
    sizes, taken = Counter(exam for _, exam in Takes), defaultdict(list)
    for student, exam in Takes:
        taken[student].append(exam)
    x = _table(model, sizes, _span(slots))
    for exam in sizes:
        model.add_exactly_one(x[exam, t] for t in _span(slots))
    for t in _span(slots):
        model.add(sum(size * x[exam, t] for exam, size in sizes.items()) <= seats)
        for exams in taken.values():
            model.add_at_most_one(x[exam, t] for exam in exams)
    costs = []
    for pair, shared in Counter(pair for exams in taken.values() for pair in combinations(sorted(exams), 2)).items():
        adjacent = model.new_bool_var("")
        for (a, b), t in product(permutations(pair), _span(slots - 1)):
            model.add_bool_or(~x[a, t], ~x[b, t + 1], adjacent)
        costs.append(shared * adjacent)
    model.minimize(sum(costs))
    return x


def seating(model, guests, tables, seats, Liking, Feud, Couple):
    x = _table(model, _span(guests), _span(tables))
    for guest in _span(guests):
        model.add_exactly_one(x[guest, t] for t in _span(tables))
    for t in _span(tables):
        model.add(sum(x[guest, t] for guest in _span(guests)) <= seats)
        for a, b in Feud:
            model.add_at_most_one(x[a, t], x[b, t])
        for a, b in Couple:
            model.add(x[a, t] == x[b, t])
    model.maximize(sum(_both(model, x[a, t], x[b, t], w) for (a, b, w), t in product(Liking, _span(tables))))
    return x


def roster(model, nurses, days, shortest, longest, Need, Wish):
    x = _table(model, _span(nurses), _span(days), _span(3))
    for d, s, k in Need:
        model.add(sum(x[n, d, s] for n in _span(nurses)) == k)
    for n in _span(nurses):
        model.add_linear_constraint(sum(x[n, d, s] for d in _span(days) for s in _span(3)), shortest, longest)
        for d in _span(days):
            model.add_at_most_one(x[n, d, s] for s in _span(3))
            if d < days:
                model.add_at_most_one(x[n, d, 3], x[n, d + 1, 1])
            if d + 5 <= days:
                model.add(sum(x[n, d + i, s] for i in range(6) for s in _span(3)) <= 5)
    runs = [_both(model, x[n, d, s], x[n, d + 1, s], 1) for n, d, s in x if d < days]
    model.maximize(sum(runs) + sum(w * x[n, d, s] for n, d, s, w in Wish))
    return x


def solve(instance, seconds, seed):
    """The answer or None, and the solver's own time, which leaves out building the model."""
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    x = globals()[instance.kind](model, **instance.params)
    solver.parameters.num_workers, solver.parameters.random_seed = 2, seed
    solver.parameters.max_time_in_seconds = seconds
    found = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return {key for key, variable in x.items() if solver.value(variable)} if found else None, solver.wall_time
