"""Tasks that may not overlap reach CP-SAT as groups, with the same meaning as their pairs."""

import random
from itertools import combinations, product

import pytest

import csnc
from csnc.solve.exact.intervals import take_intervals
from csnc.solve.exact.satisfier import Satisfier

HORIZON = 6
FORMS = [
    "s[{a}] + {p} <= s[{b}] or s[{b}] + {q} <= s[{a}]",
    "not (s[{b}] < s[{a}] + {p} and s[{a}] - s[{b}] < {q})",
    "s[{a}] + {p} > s[{b}] -> s[{a}] >= {q} + s[{b}]",
]


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_writing_it_makes_one_group(form):
    lines = [f"require {form.format(a=a, b=b, p=a + 1, q=b + 1)}" for a, b in combinations(range(4), 2)]
    problem = csnc.compile("\n".join(["integer s[0..3] in 0..20", *lines]))
    rest, groups = take_intervals(problem.solver.flat())
    assert groups == [[(0, 1), (1, 2), (2, 3), (3, 4)]] and not len(rest.rules)


@pytest.mark.parametrize("seed", range(25))
def test_the_best_schedules_are_those_of_brute_force(seed, monkeypatch):
    monkeypatch.setattr("csnc.solve.auto._enumerate", lambda *given: False)
    monkeypatch.setattr("csnc.solve.anneal.search.Annealing", lambda network, flat: Satisfier(lambda: flat))
    draw = random.Random(seed)
    lengths, costs = [draw.choice([0, 1, 2, 2, 3, 3]) for _ in range(4)], [draw.randint(-2, 3) for _ in range(4)]
    pairs = [pair for pair in combinations(range(4), 2) if draw.random() < 0.9]
    apart = [(a, b, lengths[a] + (draw.random() < 0.1), lengths[b]) for a, b in pairs]
    lines = [f"require {draw.choice(FORMS).format(a=a, b=b, p=p, q=q)}" for a, b, p, q in apart]
    lines += [f"minimize {cost} * s[{task}]" for task, cost in enumerate(costs)]
    result = csnc.compile("\n".join([f"integer s[0..3] in 0..{HORIZON}", *lines])).solve("exact", top=4, seed=1)

    every = product(range(HORIZON + 1), repeat=4)
    valid = {
        s: sum(cost * start for cost, start in zip(costs, s, strict=True))
        for s in every
        if all(s[a] + p <= s[b] or s[b] + q <= s[a] for a, b, p, q in apart)
    }
    assert result.status == ("optimal" if valid else "infeasible")
    if valid:
        found = {tuple(solution.values.values()): solution.cost for solution in result.solutions}
        assert found.items() <= valid.items() and list(found.values()) == sorted(valid.values())[:4]
