"""Scores an answer from an instance's data, with none of csnc. None means that it breaks a rule.

An answer is the set of index tuples of the true hypotheses, and of the integers, each followed by its value.
"""

from collections import Counter
from itertools import combinations, groupby

import numpy as np


def _function(on, keys):
    """The answer as a mapping, if it gives each key exactly one value."""
    mapping = dict(on)
    return mapping if len(on) == len(mapping) and set(mapping) == set(keys) else None


def _permutation(on, n):
    mapping = _function(on, range(1, n + 1))
    return mapping if mapping and len(set(mapping.values())) == n else None


def maxcut(on, Edge):
    return sum(w for a, b, w in Edge if ((a,) in on) != ((b,) in on))


def qubo(on, Term):
    return sum(w for a, b, w in Term if (a,) in on and (b,) in on)


def colouring(on, nodes, colours, Edge):
    paint = _function(on, range(1, nodes + 1))
    return 0 if paint and all(paint[a] != paint[b] for a, b in Edge) else None


def clique(on, nodes, Edge):
    return len(on) if set(combinations(sorted(v for (v,) in on), 2)) <= set(Edge) else None


def sat(on, variables, Literal):
    return 0 if {c for c, v, sign in Literal if ((v,) in on) == (sign > 0)} == {c for c, _, _ in Literal} else None


def assignment(on, n, Flow, Distance):
    site, distance = _permutation(on, n), {(a, b): d for a, b, d in Distance}
    return site and -sum(f * distance.get((site[i], site[j]), 0) for i, j, f in Flow)


def tour(on, n, Distance):
    stop = _permutation(on, n)
    return stop and -sum(d for a, b, d in Distance if stop[b] == stop[a] % n + 1)


def labs(on, n):
    spins = np.array([1 if (i,) in on else -1 for i in range(1, n + 1)])
    return -sum(int(spins[k:] @ spins[:-k]) ** 2 for k in range(1, n))


def knapsack(on, capacity, Item):
    taken = [(weight, value) for i, weight, value in Item if (i,) in on]
    return sum(value for _, value in taken) if sum(weight for weight, _ in taken) <= capacity else None


def timetable(on, slots, seats, Takes):
    slot = _function(on, {exam for _, exam in Takes})
    busy = {(student, slot[exam]) for student, exam in Takes} if slot else ()
    if len(busy) < len(Takes) or max(Counter(t for _, t in busy).values()) > seats:
        return None
    return -sum((student, t + 1) in busy for student, t in busy)


def seating(on, guests, tables, seats, Liking, Feud, Couple):
    table = _function(on, range(1, guests + 1))
    if not table or max(Counter(table.values()).values()) > seats:
        return None
    if any(table[a] == table[b] for a, b in Feud) or any(table[a] != table[b] for a, b in Couple):
        return None
    return sum(w for a, b, w in Liking if table[a] == table[b])


def roster(on, nurses, days, shortest, longest, Need, Wish):
    busy, cover, load = {(n, d) for n, d, _ in on}, Counter((d, s) for _, d, s in on), Counter(n for n, _, _ in on)
    valid = (
        len(busy) == len(on)
        and all(cover[d, s] == k for d, s, k in Need)
        and all(shortest <= load[n] <= longest for n in range(1, nurses + 1))
        and not any(s == 3 and (n, d + 1, 1) in on for n, d, s in on)
        and not any(all((n, d + i) in busy for i in range(6)) for n, d in busy)
    )
    wishes = sum(w for n, d, s, w in Wish if (n, d, s) in on)
    return wishes + sum((n, d + 1, s) in on for n, d, s in on) if valid else None


def _keeps_contract(worked, days, minutes, most, fewest, longest, shortest, rest, weekends):
    """`worked` gives one nurse's shift on each working day. Day 1 is a Monday."""
    runs = [(busy, len(list(run))) for busy, run in groupby(d in worked for d in range(1, days + 1))]
    return (
        fewest <= sum(minutes[s] for s in worked.values()) <= most
        and all(length <= longest for busy, length in runs if busy)
        # The first and last runs may go on beyond the horizon, so they have no minimum.
        and all(length >= (shortest if busy else rest) for busy, length in runs[1:-1])
        and len({(d - 1) // 7 for d in worked if (d - 1) % 7 >= 5}) <= weekends
    )


def shifts(on, days, Length, Barred, Contract, Cap, Leave, Wanted, Unwanted, Cover):
    busy, cover, load = {(n, d) for n, d, _ in on}, Counter((d, s) for _, d, s in on), Counter((n, s) for n, _, s in on)
    valid = (
        len(busy) == len(on)
        and busy.isdisjoint(Leave)
        and not any((s, t) in Barred and (n, d + 1, t) in on for n, d, s in on for t, _ in Length)
        and all(load[n, s] <= k for n, s, k in Cap)
        and all(
            _keeps_contract({d: s for n, d, s in on if n == nurse}, days, dict(Length), *limits)
            for nurse, *limits in Contract
        )
    )
    cost = sum(w for n, d, s, w in Wanted if (n, d, s) not in on) + sum(w for n, d, s, w in Unwanted if (n, d, s) in on)
    cost += sum(under * max(k - cover[d, s], 0) + over * max(cover[d, s] - k, 0) for d, s, k, under, over in Cover)
    return -cost if valid else None


def jobshop(on, Op):
    start = {(j, k): time for j, k, time in on}
    spans = [(j, k, m, start[j, k], start[j, k] + t) for j, k, m, t in Op]
    valid = all(begin >= 0 and end <= start.get((j, k + 1), end) for j, k, _, begin, end in spans) and not any(
        m == n and begin < stop and other < end
        for (_, _, m, begin, end), (_, _, n, other, stop) in combinations(spans, 2)
    )
    return -max(end for *_, end in spans) if valid else None


def cover(on, Cost, Covers):
    is_covered = {row for row, column in Covers if (column,) in on} == {row for row, _ in Covers}
    return -sum(cost for column, cost in Cost if (column,) in on) if is_covered else None


def medians(on, sites, medians, Distance):
    opened = {key[0] for key in on if len(key) == 1}
    median = _function([key for key in on if len(key) == 2], range(1, sites + 1))
    if not median or len(opened) != medians or not opened >= set(median.values()):
        return None
    return -sum(d for customer, m, d in Distance if median[customer] == m)


def knapsacks(on, Value, Weight, Capacity, Bonus):
    if any(sum(w for r, item, w in Weight if r == resource and (item,) in on) > k for resource, k in Capacity):
        return None
    return sum(v for item, v in Value if (item,) in on) + sum(v for i, j, v in Bonus if {(i,), (j,)} <= on)


def agents(on, Option, Capacity):
    agent, taken = _function(on, {job for job, *_ in Option}), [row for row in Option if row[:2] in on]
    if not agent or any(sum(load for _, b, _, load in taken if a == b) > k for a, k, _ in Capacity):
        return None
    return -sum(cost for _, _, cost, _ in taken) - sum(cost for a, _, cost in Capacity if a in agent.values())


def program(on, names, limits, matrix, ranges, gains, products, offset):
    given = {name: value[0] if value else 1 for name, *value in on}
    values = np.array([given.pop(name, 0) for name in names], float)
    totals = matrix @ values
    is_within = (limits[0] <= values).all() and (values <= limits[1]).all()
    if given or not is_within or (totals < ranges[0] - 1e-9).any() or (totals > ranges[1] + 1e-9).any():
        return None
    return float(gains @ values + sum(w * values[i] * values[j] for i, j, w in products) + offset)


def score(instance, on):
    return globals()[instance.kind](on, **instance.params)
