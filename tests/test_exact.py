"""Proofs and explanations, against brute force."""

import itertools
import json
import math
from dataclasses import replace

import generate
import naive
import numpy as np
import pytest
from clocks import TickingClock

import csnc
from csnc.base.resources import shipped
from csnc.model.evaluate import evaluate, measure, truth_of
from csnc.model.statements import MethodChoice
from csnc.solve.anneal.search import Annealing
from csnc.solve.exact import child, cpsat, enumeration, satisfier

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")
PROBLEMS = shipped("problems")
PIGEONS = "hypothesis x[1..n + 1, 1..n] exactly 1 of x[p, *] for p in 1..n + 1 exclusive x[*, h] for h in 1..n"


@pytest.fixture(params=["enumeration", "cp-sat"])
def path(request, monkeypatch):
    if request.param == "cp-sat":
        for module in (enumeration, satisfier):
            monkeypatch.setattr(module, "valid_states", lambda *arguments: None)
    return request.param


def problems(count):
    for seed in range(count):
        problem = csnc.compile(generate.assignment_problem(seed) if seed % 4 == 0 else generate.problem(seed))
        states = naive.all_states(len(problem.hypotheses))
        yield seed, problem, states, *evaluate(problem.network, states)


def assert_minimal(conflict, states):
    fails = np.array([measure(i.statement.body, truth_of(states))[i.row] for i in conflict.instances])
    assert conflict.minimal and fails.any(axis=0).all()
    assert all(not np.delete(fails, spared, axis=0).any(axis=0).all() for spared in range(len(fails)))


def test_optima_and_conflicts(path):
    verdicts = set()
    for seed, problem, states, goodness, broken in problems(120):
        result = problem.solve("exact", top=3, seed=1)
        verdicts.add(result.status)
        if broken.all():
            assert result.status == "infeasible", seed
            assert_minimal(result.conflict, states)
        else:
            assert (result.status, result.truncated) == ("optimal", False), seed
            assert [s.goodness for s in result.solutions] == pytest.approx(sorted(goodness[broken == 0])[::-1][:3]), (
                seed
            )
    assert verdicts == {"optimal", "infeasible"}


def test_top_all_is_every_best_state(path):
    checked = 0
    for seed, problem, states, goodness, broken in problems(60):
        best = states[(broken == 0) & (goodness > goodness.max(initial=-np.inf, where=broken == 0) - 1e-9)]
        if 1 < len(best) <= 16:
            found = problem.solve("exact", top="all").solutions
            assert sorted(s.state.tolist() for s in found) == sorted(best.tolist()), seed
            checked += 1
    assert checked > 10


def test_a_soft_count_with_large_factors(path):
    problem = csnc.compile(
        "hypothesis x[1..6] exactly 333 of {(17 * i * i + 3) * x[i] for i in 1..6} penalty 2 bias x[*]"
    )
    result = problem.solve("exact", top=1)
    assert (result.status, result.best.goodness) == ("optimal", problem.landscape().goodness.max())


def test_eight_queens():
    result = csnc.load(PROBLEMS / "queens.csn").solve("exact", top="all")
    assert (result.distinct, result.truncated) == (92, False)


def test_clustering_takes_all_the_solutions_of_eight_queens():
    result = csnc.load(PROBLEMS / "queens.csn").solve("exact", cluster=True)
    members = [member for family in result.to_dict()["clusters"] for member in family["members"]]
    assert result.distinct == 92 and sorted(members) == list(range(92))


def test_top_all_says_when_it_stops_short():
    result = csnc.compile("hypothesis x[1..14]").solve("exact", top="all")
    assert (result.distinct, result.truncated) == (10_000, True) and "stopped short" in str(result)


def test_a_proof_is_not_trusted_over_too_wide_a_range_of_weights():
    text = """hypothesis x[1..60] bias x[i] by k ** (i % 5 - 2) * (i + 1) for i in 1..60
    at most 300 of {i * x[i] for i in 1..60}"""
    results = [csnc.compile(f"param k = {k} {text}").solve("exact", top=1) for k in (2, 1000, 100_000)]
    assert [result.status for result in results] == ["optimal", "optimal", "valid"]
    assert "more digits than the exact solver holds" in str(results[-1])


def test_auto_enumerates_only_small_problems_and_never_with_runs():
    small, large = csnc.load(PROBLEMS / "australia.csn"), csnc.load(PROBLEMS / "denoise.csn")
    assert [small.solve().method, small.solve(runs=3).method, large.solve().method] == ["exact", "anneal", "anneal"]


@pytest.mark.parametrize("options", [{}, {"runs": 3}])
def test_a_huge_problem_is_annealed_on_from_the_exact_solvers_answer(options, monkeypatch):
    search, starts = Annealing.search, []

    def only_from_a_start(annealing, start, *rest):
        """Left to itself, the annealer sometimes meets these sums by luck."""
        if start is not None:
            starts.append(start)
            search(annealing, start, *rest)

    monkeypatch.setattr(Annealing, "search", only_from_a_start)
    monkeypatch.setattr("csnc.solve.auto.MOST_ITEMS", 0)
    monkeypatch.setattr("csnc.solve.anneal.search.fixed_effort", lambda *sizes: 8)
    text = """hypothesis x[1..24], y[1..40] bias y[*] exclusive y[i], y[i + 1] for i in 1..39
    exactly sum((i ** k + k) % 29 for i in 1..24 where i % 3 != 1) of {((i ** k + k) % 29) * x[i] for i in 1..24}
        for k in 1..6"""
    problem = csnc.compile(text)
    result = problem.solve(seed=1, **options)
    (start,) = map(problem.evaluate, starts)
    assert (result.method, start.valid, result.best.valid) == ("anneal", True, True)
    assert result.best.goodness > max(15, start.goodness)


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_the_exact_solver_is_not_started_if_loading_would_take_the_time(method, monkeypatch):
    calls = []
    monkeypatch.setattr("csnc.solve.auto.LOADING", 1)
    monkeypatch.setattr(cpsat, "solve", lambda *arguments, **options: calls.append(options))
    problem = csnc.compile(f"param n = 12 {PIGEONS}")
    result = problem.solve(method, time=2, seed=1, threads=1, clock=TickingClock(0.02))
    assert (result.status, calls) == ("unknown", []) and 1.4 < result.seconds < 2.3
    assert ("not started" in str(result)) == (method == "exact")


def test_a_sudoku_with_a_wrong_given_is_impossible():
    given = csnc.load(PROBLEMS / "sudoku.csn").solve(seed=1).best.active[0]
    result = csnc.load(PROBLEMS / "sudoku.csn", statements=[f"require not {given}"]).solve(seed=1)
    assert result.status == "infeasible" and result.conflict.minimal
    assert result.to_dict()["conflict"][-1] == {"line": 1, "source": "--with", "bindings": {}}


def test_a_conflict_is_found_deep_in_a_large_map():
    text = """set Border = union({(i, i + k) for i in 1..1500, k in {1, 2} where i + k <= 1500}, {(700, 703)})
    hypothesis paint[1..1500, 1..3] exactly 1 of paint[r, *] for r in 1..1500
    exclusive paint[a, c], paint[b, c] for (a, b) in Border, c in 1..3"""
    conflict = csnc.compile(text).solve(seed=1).conflict
    assert conflict.minimal and len(conflict.instances) == 4 + 6 * 3


def test_a_conflict_says_when_it_may_not_be_minimal(monkeypatch):
    monkeypatch.setattr(satisfier, "MOST_CHECKS", 1)
    result = csnc.compile(f"param n = 4 {PIGEONS}").solve()
    assert not result.conflict.minimal and "fewer may do" in str(result)


def test_ctrl_c_in_the_exact_solver_leaves_the_best_so_far(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(child.Child, "send", interrupt)
    result = csnc.load(PROBLEMS / "denoise.csn").solve("exact")
    assert (result.status, result.interrupted, result.best.valid) == ("valid", True, True)


def test_explanations():
    can_differ = set()
    for seed, problem, states, goodness, broken in problems(80):
        if broken.all():
            continue
        unit = seed % len(problem.hypotheses)
        explanation = problem.explain(problem.hypotheses[unit])
        best, (reason,) = explanation.result.best, explanation.reasons
        assert sum(account.earned for account in explanation.accounts) == pytest.approx(best.goodness)
        pair = np.array([best.state, best.state])
        pair[:, unit] = False, True
        scores, amounts = evaluate(problem.network, pair), [force.amount for force in reason.forces]
        assert sum(filter(math.isfinite, amounts)) == pytest.approx(scores.goodness[1] - scores.goodness[0])
        assert any(map(math.isinf, amounts)) == scores.broken.any()
        others = states[:, unit] != reason.value
        allowed = others & (broken == 0)
        can_differ.add(allowed.any())
        if allowed.any():
            assert reason.cost == pytest.approx(best.goodness - goodness[allowed].max()) and reason.changes[unit]
        else:
            assert_minimal(reason.otherwise.conflict, states[others])
        assert json.dumps(explanation.to_dict(), allow_nan=False) and str(explanation)
    assert can_differ == {True, False}


@pytest.mark.parametrize("seed", range(3))
def test_a_hypothesis_that_touches_nothing_costs_its_bias_in_an_unproved_answer(seed):
    text = """hypothesis x[0..299], tea bias tea by 1.5
    prefer x[i] xor x[(i * k + 1) % 300] by 1 + i * k % 7 for i in 0..298, k in {1, 2, 31}"""
    problem = csnc.compile(f"{text} method anneal(sweeps = 20)")
    explanation = problem.explain("tea", seed=seed)
    (reason,) = explanation.reasons
    assert (explanation.result.status, reason.value, reason.cost) == ("valid", True, 1.5)
    assert np.flatnonzero(reason.changes).tolist() == [problem.hypotheses.index("tea")]


def test_a_forced_search_that_beats_the_answer_replaces_it():
    problem = csnc.compile("hypothesis a, b bias a by 2 bias b by 3 inhibit a, b by 9")
    stuck = problem.solve("threshold", start=["a"], runs=1, seed=1)
    (settled,) = stuck.explain("a").reasons
    assert (settled.value, settled.cost) == (True, -1)  # A settling rule's answer is where it ended.
    explanation = replace(stuck, choice=MethodChoice("anneal"), settling=None).explain("a")
    (reason,) = explanation.reasons
    assert (stuck.best.active, explanation.result.best.active) == (["a"], ["b"])
    assert (reason.value, reason.cost) == (False, 1)


def test_the_explain_command(csnc_command):
    out = csnc_command("explain", PROBLEMS / "knapsack.csn").out
    assert "line 14 loses 27, in 6 of 14 instances" in out and "11  i = food" in out
    out = csnc_command("explain", PROBLEMS / "australia.csn", "paint[SA, red]", "--with", "require paint[WA, red]").out
    assert "It cannot be true" in out and "a = WA, b = SA, c = red" in out
    run = csnc_command("explain", PROBLEMS / "australia.csn", "paint[WA, rde]")
    assert run.code == 2 and "did you mean 'red'" in run.err


def test_a_worse_answer_from_a_stopped_solver_does_not_end_the_ties(monkeypatch):
    solve, calls = cpsat.solve, []

    def stop_early(*arguments, **options):
        calls.append(options)
        return solve(*arguments, **options) if len(calls) == 1 else cpsat.Answer("open", np.zeros(40, bool))

    monkeypatch.setattr(cpsat, "solve", stop_early)
    result = csnc.compile("hypothesis x[1..40] bias x[i] for i in 1..38").solve("exact", top="all")
    assert (result.status, result.distinct, result.truncated) == ("optimal", 1, True)


def test_auto_makes_all_its_runs_under_a_time_limit():
    ticks = itertools.count(step=0.005)
    assert csnc.load(PROBLEMS / "wedding.csn").solve(runs=6, time=2, seed=1, clock=ticks.__next__).runs == 6
