"""The annealer: its kernels against naive twins, and the behaviour that its options promise."""

from threading import Event

import generate
import naive
import numpy as np
import pytest
from clocks import TickingClock
from glasses import signs, spin_glass

import csnc
from csnc.base.resources import shipped
from csnc.lower.flatten import flatten
from csnc.solve.anneal import walk_kernel, walk_phases
from csnc.solve.anneal.reduction import reduce
from csnc.solve.anneal.walk import Walk
from csnc.solve.descent import Couplings, descend

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")


def test_threshold_cycles_match_their_twin_and_never_lower_goodness():
    problem, random = spin_glass(25, 5, lambda random, count: random.normal(size=count)), np.random.default_rng(0)
    weights, dense, states = problem.weights, problem.weights.toarray(), random.random((20, 25)) < 0.5
    orders, expected = random.permuted(np.tile(np.arange(25), (20, 1)), axis=1), states.copy()
    before = naive.goodness(dense, problem.biases, states)
    descend(
        Couplings(weights.indptr, weights.indices, weights.data, problem.biases), states, orders, np.zeros(20, bool)
    )
    for state, order in zip(expected, orders, strict=True):
        naive.threshold_cycle(dense, problem.biases, state, order)
    assert np.array_equal(states, expected) and (naive.goodness(dense, problem.biases, states) >= before).all()


def walk_problems():
    yield from (csnc.compile(generate.problem(seed)) for seed in range(60))
    yield from (csnc.compile(generate.assignment_problem(seed)) for seed in range(30))
    yield from (csnc.load(shipped("problems") / f"{name}.csn") for name in ("salesman", "nurses", "wedding", "exams"))


def test_the_walk_keeps_its_running_totals_right():
    """After moves of every kind, goodness and validity are what scoring the state afresh gives."""
    for problem in walk_problems():
        reduction = reduce(flatten(problem.network))
        if len(reduction.flat.rules):
            walk = Walk(reduction.flat, problem.network.coordinates(reduction.free))
            walker = walk._walker(np.random.default_rng(0))
            walk_phases.begin(walk.space, walker, 0, 10**9)
            walk_kernel.walk(walk.space, walker, walk._schedule(0, 20, np.inf), 20, 0.0, 0.3)
            goodness, broken = reduction.flat.score(
                np.isin(np.arange(walk.flat.size), walk.choices.units[walker.chosen])
            )
            assert walker.counters["goodness"][0] == pytest.approx(goodness.sum(), abs=1e-6)
            assert bool(walker.counters["broken"][0]) == broken.any()


def test_propagation_fixes_only_what_every_valid_state_has():
    fixed = 0
    for seed in range(150):
        text = generate.problem(seed) + "\nrequire a"
        twin, reduction = naive.Interpreter(text), reduce(flatten(csnc.compile(text).network))
        valid = np.array([state for state in naive.all_states(8) if not twin.score(state)[1]]).reshape(-1, 8)
        forced = np.setdiff1d(np.arange(8), reduction.free)
        assert (valid[:, forced] == reduction.fixed[forced]).all() and not (reduction.contradiction and len(valid))
        fixed += len(forced)
    assert fixed > 200


def test_a_chain_of_implications_is_settled_without_a_search():
    problem = csnc.compile(
        "hypothesis x[1..5000] require x[1] require x[i] -> x[i + 1] for i in 1..4999 bias x[*] by -1"
    )
    result = problem.solve("anneal")
    assert (result.status, result.best.goodness) == ("optimal", -5000)


def test_independent_components_each_get_their_best():
    text = """param n = 1 hypothesis x[1..n, 1..12], y[1..n, 1..12]
    bias x[k, i] by i * i % 7 + i for k in 1..n, i in 1..12
    at most 31 of {(i * 5 % 11 + 2) * x[k, i] for i in 1..12} for k in 1..n
    prefer y[k, i] xor y[k, j] by i * j % 5 - 2 for k in 1..n, i in 1..12, j in 1..12 where i < j"""
    one, many = (csnc.compile(text, {"n": n}).solve("anneal", seed=1).best.goodness for n in (1, 60))
    assert many == 60 * one


@pytest.mark.parametrize("name", ["australia", "necker"])
def test_runs_that_tie_are_spread_over_the_best_states(name):
    result = csnc.load(shipped("problems") / f"{name}.csn").solve("anneal", runs=600, seed=1)
    counts = [solution.count for solution in result.solutions if solution.goodness == result.best.goodness]
    assert (result.runs, len(counts)) == (600, {"australia": 6, "necker": 2}[name]) and max(counts) < 2 * min(counts)


@pytest.mark.parametrize("rules", ["", "exactly 1 of x[i], x[i + 1], x[i + 2] for i in {0, 2, 10, 20}"])
def test_the_scale_of_the_weights_and_a_residue_make_no_difference(rules):
    def best(scale, more=""):
        problem = spin_glass(60, 6, lambda random, count: signs(random, count) * scale, more=f"{rules} {more}")
        return round(problem.solve("anneal", seed=1).best.goodness / scale)

    assert best(1) == best(1e-9) == best(1e9) == best(1, "bias x[7] by 0.1 + 0.2 - 0.3")


@pytest.mark.parametrize("rules", ["", "exactly 1 of x[*], not x[1] exclusive y[1], y[2], x[2]"])
def test_small_weights_decide_ties_among_large_ones(rules):
    text = """hypothesis x[1..2], y[1..30] prefer y[i] xor y[i + 1] by 1e6 for i in 1..29
    bias y[30], x[1] by 1e-6 bias x[2] by -1e-6"""
    active = csnc.compile(f"{text} {rules}").solve("anneal", seed=1).best.active
    assert active == ["x[1]", *(f"y[{i}]" for i in range(2, 31, 2))]


@pytest.mark.parametrize("options", [{}, {"runs": 150}])
@pytest.mark.parametrize("rules", ["", "at most 20 of x[*]"])
def test_threads_do_not_change_the_answer(rules, options):
    problem = spin_glass(80, 4, signs, more=rules)
    results = [problem.solve("anneal", seed=3, threads=threads, top="all", **options) for threads in (1, 2, 5)]
    assert len({tuple((s.bits.tobytes(), s.count) for s in result.solutions) for result in results}) == 1


def test_a_target_or_a_proof_ends_a_long_search():
    glass, queens = spin_glass(200, 4, signs), csnc.load(shipped("problems") / "queens.csn", {"n": 30})
    aimed = glass.solve("anneal", time=100, target=50, seed=1, clock=TickingClock(1e-3))
    proved = queens.solve("anneal", time=100, seed=1, clock=TickingClock(1e-3))
    assert aimed.best.goodness >= 50 and proved.status == "optimal" and max(aimed.seconds, proved.seconds) < 50


def test_runs_share_a_time_limit_and_do_not_stop_at_a_proof():
    result = csnc.load(shipped("problems") / "australia.csn").solve(
        "anneal", runs=40, time=60, seed=1, clock=TickingClock(1e-3)
    )
    assert (result.status, result.runs, sum(s.count for s in result.solutions)) == ("optimal", 40, 40)


def test_a_group_too_large_for_a_matrix_is_still_annealed():
    problem = csnc.compile("hypothesis x[1..20000] inhibit x[*] bias x[i] by 2.5 for i in {5, 50, 500, 5000}")
    assert problem.solve("anneal(sweeps = 20)", seed=1).best.goodness == 4.5


def test_threshold_stops_at_local_maxima_and_obeys_clamps():
    problem = csnc.load(shipped("problems") / "necker.csn", statements=["require not see[A, bul]"])
    result = problem.solve("threshold", runs=300, seed=1)
    assert result.best.goodness == 16 and result.solutions[-1].goodness < 16
    assert sum(solution.count for solution in result.solutions) == 300


def test_the_best_few_of_very_many():
    problem = csnc.compile("hypothesis x[1..40000] bias x[i] by i * 7919 % 1009 for i in 1..40000 at most 100 of x[*]")
    best = sum(sorted(i * 7919 % 1009 for i in range(1, 40001))[-100:])
    assert problem.solve("anneal(sweeps = 20)", seed=1).best.goodness == best


def test_heavy_soft_counts_are_served_as_well_as_hard_ones():
    text = """hypothesis x[1..15, 1..15] bias x[i, j] by -((i * 31 + j * j * 17) % 97) for i in 1..15, j in 1..15
    exactly 1 of x[i, *] {0} for i in 1..15 exactly 1 of x[*, j] {0} for j in 1..15"""
    soft, hard = (csnc.compile(text.format(how)).solve("anneal", seed=1) for how in ("penalty 1000", ""))
    assert soft.best.goodness == hard.best.goodness


def test_a_bound_is_not_met_by_falling_one_small_weight_short():
    text = (
        "hypothesis a, y[1..40] bias a by 1e9 prefer y[i] xor y[i + 1] by 1e-6 for i in 1..39 exclusive a, y[1], y[3]"
    )
    result = csnc.compile(text).solve("anneal", seed=1)
    assert result.status != "optimal" or result.best.active == ["a", *(f"y[{i}]" for i in range(2, 41, 2))]


def test_a_target_ends_runs_that_share_a_long_time_limit():
    """No random state comes near the target."""
    result = spin_glass(200, 4, signs, more="at most 150 of x[*]").solve(
        "anneal", runs=4, time=8, target=50, seed=1, threads=1, clock=TickingClock(0.01)
    )
    assert result.best.goodness >= 50 and result.runs == 1 and result.seconds < 2


@pytest.mark.parametrize("method", ["anneal", "anneal(sweeps = 1e12)"])
@pytest.mark.parametrize("rules", ["", "at most 20 of x[*]"])
def test_a_time_limit_ends_a_search(rules, method):
    result = spin_glass(200, 4, signs, more=rules).solve(method, time=10, seed=1, threads=1, clock=TickingClock(0.02))
    assert result.status == "valid" and result.best.goodness > 20 and 7 < result.seconds < 11


def test_a_valid_state_in_hand_is_kept_when_a_later_run_overruns(monkeypatch):
    now, released, anneal = [0.0], Event(), Walk.anneal

    def overrunning(walk, job):
        if job.block.number:
            now[0] = 100.0
            released.wait()
        return anneal(walk, job)

    monkeypatch.setattr(Walk, "anneal", overrunning)
    problem = spin_glass(200, 4, signs, more="exactly 20 of x[*]")
    try:
        result = problem.solve("anneal", time=10, seed=1, threads=1, clock=lambda: now[0])
    finally:
        released.set()
    assert (result.status, len(result.best.active), result.seconds) == ("valid", 20, 100)
