"""The engine for circuits: what its kernel keeps up to date, against computing it all afresh."""

import pickle
import random
from itertools import product

import numpy as np
import pytest
from clocks import TickingClock

import csnc
from csnc.language.literals import Gate, Items
from csnc.lower.equivalences import computed_form, with_equivalences
from csnc.model.evaluate import evaluate
from csnc.model.statements import Formula
from csnc.pipeline import flat_form
from csnc.solve.anneal.circuit import kernel, state
from csnc.solve.anneal.circuit.engine import CircuitWalk
from csnc.solve.anneal.part import PartJob
from csnc.solve.runtime.block import Block

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")

HEADER = """hypothesis h, x[1..3, 1..2] integer n[1..3] in -2..5
exactly 1 of x[1, *]  exclusive x[2, *]
"""
LINEAR = ["({} + 2 * {})", "({} - {})", "max({}, {})", "min({}, {})", "abs({} - 1)", "({} * x[3, 1])"]
PRODUCTS = ["({} * {})", "({}) ** 2"]
SHOP = """set Op = {(1, 1, 1, 3), (1, 2, 2, 2), (1, 3, 3, 2), (2, 1, 1, 2), (2, 2, 3, 1), (2, 3, 2, 4),
    (3, 1, 2, 4), (3, 2, 3, 3), (3, 3, 1, 1)}
integer start[1..3, 1..3] in 0..1000000
define finish[j, k] = start[j, k] + t  for (j, k, _, t) in Op
require finish[j, k - 1] <= start[j, k]  for (j, k, _, _) in Op where k > 1
require finish[i, a] <= start[j, b] or finish[j, b] <= start[i, a]
    for (i, a, m, _) in Op, (j, b, m, _) in Op where i < j
minimize max(finish[*, *])
"""


def random_problem(seed):
    pick = random.Random(seed).choice

    def literal():
        return pick(["", "not "]) + f"x[{pick('123')}, {pick('12')}]"

    def amount(depth, forms=LINEAR):
        if not depth:
            return pick([f"n[{pick('123')}]", f"n[{pick('123')}]", f"({literal()})", "sum(x[*, 1])"])
        return pick(forms).format(amount(depth - 1), amount(pick([0, depth - 1])))

    def formula(depth):
        if not depth:
            return pick([literal(), f"({amount(pick([0, 1]))} {pick(['<=', '>', '==', '!='])} {amount(0)} + 1)"])
        return f"({formula(depth - 1)} {pick(['or', 'or', 'and', 'xor', '->'])} {formula(pick([0, depth - 1]))})"

    statements = [
        lambda: f"require {formula(pick([1, 2]))}",
        lambda: f"require {pick(['h', 'not h'])} <-> {formula(1)}  bias h by {pick([-2, 3])}",
        lambda: f"prefer {formula(pick([0, 1, 2]))} by {pick([-3, 2, 0.5])}",
        lambda: f"{pick(['minimize', 'maximize'])} {amount(pick([0, 1, 2]), LINEAR + PRODUCTS)}",
        lambda: f"exactly 2 of x[*, *] penalty {pick([1, 2])}",
        lambda: f"require {literal()}",
        lambda: f"require n[1] + 2 <= n[2] or n[2] + {pick('13')} <= n[1]  minimize max(n[*])",
    ]
    first = f"minimize {amount(1, LINEAR + PRODUCTS)} + n[3]"
    return csnc.compile(HEADER + f"{first}\n" + "\n".join(pick(statements)() for _ in range(4)))


def engine_for(problem):
    flat = flat_form(problem.network)
    return CircuitWalk(problem.network, flat), flat


def every_state(network):
    choices = np.array(list(product([False, True], repeat=network.hypotheses)))
    amounts = np.array(list(product(range(-2, 6), repeat=3)))
    states = np.zeros((len(choices) * len(amounts), network.size), bool)
    states[:, : network.hypotheses] = choices.repeat(len(amounts), axis=0)
    network.circuit.spell(states, np.tile(amounts, (len(choices), 1)))
    return states


@pytest.mark.parametrize("seed", range(40))
def test_every_move_leaves_what_computing_afresh_would_give(seed):
    problem = random_problem(seed)
    engine, flat = engine_for(problem)
    walker, schedule = engine.walker(np.random.default_rng(seed)), engine.schedule(0, np.inf)
    counters, rules = walker.counters[0], walker.nodes[flat.size :]
    kernel.restore(walker)
    for arm in range(len(schedule.arms)):
        counters["temperature"], counters["penalty_scale"] = 3, 1 + arm % 5
        kernel.anneal(walker, schedule._replace(arms=schedule.arms[arm : arm + 1]), 1, 0.0, 0.0)
        states = engine.state_of(walker)
        goodness, broken = evaluate(problem.network, states)
        assert (counters["goodness"] + flat.offset) / flat.scale == pytest.approx(goodness[0])
        assert (counters["broken"] == 0) == (broken[0] == 0)
        is_broken = (rules["operation"] == state.HARD) & (rules["value"] > 0)
        assert sorted(walker.broken[: counters["broken"]] - flat.size) == np.flatnonzero(is_broken).tolist()
        fresh = engine.walker(np.random.default_rng(0), states[0])
        kernel.restore(fresh)
        for field in ("value", "miss"):
            assert np.array_equal(walker.nodes[field], fresh.nodes[field])


@pytest.mark.parametrize("seed", range(25))
def test_it_finds_the_best_of_a_small_problem(seed):
    problem = random_problem(seed)
    goodness, broken = evaluate(problem.network, every_state(problem.network))
    best = problem.solve("anneal(sweeps = 60)", seed=seed).best
    assert best.valid == (broken == 0).any()
    if best.valid:
        assert best.goodness == pytest.approx(goodness[broken == 0].max())


def test_tasks_are_packed_tight_however_wide_their_range():
    assert csnc.compile(SHOP).solve("anneal(sweeps = 100)", seed=1).best.goodness == -11


def test_an_equality_over_wide_ranges_is_met_exactly():
    text = """integer a[1..3] in 0..10**9  require 3 * a[1] + 5 * a[2] + a[3] == 10**9 + 7
        minimize abs(a[1] - 123456789) + abs(a[2] - 98765432)"""
    assert csnc.compile(text).solve("anneal", seed=1).best.goodness == 0


def test_rules_alone_are_annealed_until_all_hold():
    text = """integer q[1..30] in 1..30
        require q[i] != q[j] and abs(q[i] - q[j]) != j - i  for i in 1..30, j in 1..30 where i < j"""
    assert csnc.compile(text).solve("anneal", seed=1).best.valid


def test_a_run_never_ends_below_its_start_and_survives_pickling():
    problem = csnc.compile(SHOP)
    engine, flat = engine_for(problem)
    start, block = problem.solve("anneal(sweeps = 100)", seed=1).best.state, Block(0, 1, 1, seed=0)
    job = PartJob(block, block.generator(), 1, 1, np.inf, True, np.inf, start)
    results = pickle.loads(pickle.dumps(engine)).anneal(job)
    assert (results.goodness[0] + flat.offset, results.broken[0]) == (-11, 0)


def test_an_integer_whose_bits_are_clamped_stays_where_it_is():
    network = csnc.compile("integer a in 0..7, b in 0..7 require a + b <= 9 maximize 2 * a + b").network
    network = network.assuming("require", Formula(Gate("and", Items(np.array([0, 3]), np.array([0, 2, 5]))), None))
    engine, block = CircuitWalk(network, flat_form(network)), Block(0, 1, 50, seed=0)
    states = engine.anneal(PartJob(block, block.generator(), 1, 50, np.inf, True, np.inf)).states
    assert states[0].tolist() == [True, True, False, False, True, True]


@pytest.mark.parametrize("options", [{}, {"runs": 6}])
def test_threads_do_not_change_the_answer(options):
    results = [csnc.compile(SHOP).solve("anneal(sweeps = 8)", seed=3, threads=n, **options) for n in (1, 3)]
    one, other = ([(each.state.tolist(), each.count) for each in result.solutions] for result in results)
    assert one == other and len(one) > 1


def test_a_time_limit_and_a_target_each_end_a_search():
    problem = csnc.compile(SHOP)
    assert 7 < problem.solve("anneal", time=10, seed=1, threads=1, clock=TickingClock(0.02)).seconds < 11
    result = problem.solve("anneal", time=10, target=-12, seed=1, threads=1, clock=TickingClock(0.001))
    assert result.best.goodness >= -12 and result.seconds < 2


@pytest.mark.parametrize(
    ("rules", "defined"),
    [
        ("require a <-> (b and c)", "a"),
        ("require not a <-> (b xor c)  require b <-> (c or d)", "ab"),
        ("require a <-> b", ""),
        ("prefer a <-> (b and c)", ""),
        ("require a <-> (b and c)  require a <-> (c or d)", ""),
        ("require a <-> (a and c)", ""),
        ("require a <-> (b and c)  require b <-> (a or c)  require d <-> (a or b)", "d"),
    ],
)
def test_which_equivalences_are_definitions(rules, defined):
    flat = computed_form(csnc.compile(f"hypothesis a, b, c, d {rules}").network)
    outputs = np.concatenate([block.outputs for block in with_equivalences(flat)]) if flat else np.zeros(0, int)
    assert "".join("abcd"[unit] for unit in sorted(outputs[outputs < 4])) == defined


@pytest.mark.parametrize("options", [{}, {"runs": 8}, {"time": 2, "clock": TickingClock(0.002), "threads": 1}])
def test_helpers_that_follow_from_a_few_hypotheses_are_not_searched(options):
    """The least sum of squared autocorrelations of 13 signs is 6, for the Barker code."""
    text = """hypothesis s[1..13], differ[{(i, k) for k in 1..12, i in 1..13 - k}]
        require differ[i, k] <-> (s[i] xor s[i + k])  for k in 1..12, i in 1..13 - k
        exactly (13 - k) / 2 of differ[*, k] penalty 4  for k in 1..12"""
    result = csnc.compile(text).solve("anneal", seed=1, **options)
    assert (result.best.goodness, result.best.valid) == (-6, True)
    assert result.runs == options.get("runs", result.runs)
