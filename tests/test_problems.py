"""Every shipped problem gives what its opening comment promises."""

import csv
import json
import re
import shlex
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, permutations, product
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import csnc
from csnc.base.resources import shipped


def promise(name):
    header = (shipped("problems") / f"{name}.csn").read_text()
    found = re.search(r"(?s)# Expect: .*?(goodness|cost) (-?\d+(\.\d+)?)", header)
    return found[1], float(found[2])


@pytest.mark.parametrize("name", csnc.examples())
def test_a_copied_example_does_what_it_says(csnc_command, name):
    assert csnc_command("examples", name).code == 0
    header = Path(f"{name}.csn").read_text()
    run = csnc_command(*shlex.split(re.search(r"# Run: +csnc (.*)", header)[1]), "--seed", 1, "--json")
    measure, promised = promise(name)
    assert (run.code, run.err) == (0, "")
    assert json.loads(run.out)["solutions"][0][measure] == pytest.approx(promised)


def test_the_necker_cube_has_two_best_readings():
    result = csnc.load(shipped("problems") / "necker.csn").solve(seed=1)
    cubes = [{name[4] for name in solution.active} for solution in result.solutions if solution.goodness == 16]
    assert sorted(map(sorted, cubes)) == [["A"], ["B"]]


def test_the_zebra_is_in_the_last_house():
    active = csnc.load(shipped("problems") / "zebra.csn").solve(seed=1).best.active
    assert {"has[5,zebra]", "has[5,Japanese]", "has[1,water]"} <= set(active)


def table(name):
    return list(csv.reader((shipped("problems") / f"{name}.csv").read_text().splitlines()))[1:]


def grid(name):
    return np.array([row[1:] for row in table(name)], float)


def jobshop():
    """Every order of the steps on each machine, with each step as early as it can be."""
    steps = {(order, int(step)): (machine, int(hours)) for order, step, machine, hours in table("jobshop")}
    machines = {machine for machine, _ in steps.values()}
    for queues in product(*(permutations(s for s in steps if steps[s][0] == machine) for machine in machines)):
        before, finish = {(order, step): {(order, step - 1)} & steps.keys() for order, step in steps}, {}
        for first, second in (pair for queue in queues for pair in pairwise(queue)):
            before[second].add(first)
        try:
            for step in TopologicalSorter(before).static_order():
                finish[step] = steps[step][1] + max(map(finish.get, before[step]), default=0)
        except CycleError:
            continue
        yield max(finish.values())


def binpacking():
    kilos, vans = [510, 440, 420, 330, 300, 280, 260, 240, 200], np.indices([4] * 9).reshape(9, -1)
    loads = np.array([kilos @ (vans == van) for van in range(4)])
    return (loads > 0).sum(axis=0)[loads.max(axis=0) <= 1000]


def facilities():
    rent, room, loads, km = [90, 60, 75, 50], [22, 12, 16, 9], [6, 4, 7, 3, 5, 4], grid("facilities")
    for depots in product(range(4), repeat=6):
        if (np.bincount(depots, loads, 4) <= room).all():
            yield sum(rent[depot] for depot in set(depots)) + km[depots, range(6)] @ loads


def portfolio():
    covariance = grid("portfolio")
    for lots in map(np.array, product(range(8), repeat=4)):
        if lots @ [420, 610, 350, 280] <= 5000 and not lots.all():
            yield lots @ [30, 66, 21, 19.5] - 0.5 * lots @ covariance @ lots


def nurses():
    """As an integer program. Each variable is its row of an identity matrix, so that a sum of them is a row too."""
    names, days = ["Asha", "Bram", "Chen", "Dina", "Emil", "Fay"], ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
    variables = np.eye(6 * 7 * 3 + 8)
    work, split, (most, least) = variables[:-8].reshape(6, 7, 3, -1), variables[-8:-2], variables[-2:]
    weeks, weekends = work.sum(axis=(1, 2)), (work[:, 5] - work[:, 6]).sum(axis=1)
    ceilings = [(work.sum(axis=2), 1), (work[:, :, 2].sum(axis=1), 2), (work[:, :-1, 2:] + work[:, 1:, :2], 1)]
    ceilings += [(work[:, :, shift].sum(axis=0), need) for shift, need in enumerate([2, 1, 1])]
    ceilings += [(rows, 0) for rows in (weeks - most, least - weeks, weekends - split, -weekends - split)]
    gains = 10 * weeks.sum(axis=0) - 2 * (most - least) - 3 * split.sum(axis=0)
    for name, day, shift, weight in table("nurses"):
        gains += int(weight) * work[names.index(name), days.index(day), ["early", "late", "night"].index(shift)]
    rules = [LinearConstraint(rows.reshape(-1, len(variables)), ub=ceiling) for rows, ceiling in ceilings]
    yield -milp(-gains, constraints=rules, integrality=1).fun - 10 * 4 * 7


@pytest.mark.parametrize("answers", [jobshop, binpacking, facilities, portfolio, nurses])
def test_what_an_example_promises_is_the_best(answers):
    measure, promised = promise(answers.__name__)
    assert (min if measure == "cost" else max)(answers()) == pytest.approx(promised)
