"""The default method: its engines together, its bounds and gaps, and one answer for a seed."""

import json
from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import csnc
from csnc.base.resources import shipped
from csnc.cli.progress import _label
from csnc.solve.exact import child
from csnc.solve.hybrid import tuning
from csnc.views.text.layout import number

PROBLEMS = shipped("problems")


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(tuning, "EFFORT", 1)


def knapsacks(items=120, rows=8):
    """Too hard to prove in a moment."""
    random = np.random.default_rng(0)
    weights = random.integers(1, 1000, (rows, items))
    values = weights.sum(axis=0) // rows + random.integers(0, 300, items)
    lines = [f"hypothesis x[0..{items - 1}]", f"bias x[i] by v for (i, v) in {set(enumerate(values.tolist()))}"]
    lines += [
        f"at most {row.sum() // 3} of {{w * x[i] for (i, w) in {set(enumerate(row.tolist()))}}}" for row in weights
    ]
    return "\n".join(lines)


def test_costs_in_tiers_are_solved_exactly():
    costs = np.random.default_rng(1).integers(0, [3, 10, 1000], (30, 30, 3)) @ [10**6, 10**3, 1]
    text = """set Cost = {}  hypothesis x[0..29, 0..29]  minimize c * x[i, j] for (i, j, c) in Cost
    exactly 1 of x[i, *] for i in 0..29  exactly 1 of x[*, j] for j in 0..29"""
    cells = [(i, j, int(costs[i, j])) for i, j in product(range(30), repeat=2)]
    result, least = csnc.compile(text, params={"Cost": cells}).solve(seed=1), costs[linear_sum_assignment(costs)].sum()
    assert (result.status, result.best.cost, result.bound, result.gap) == ("optimal", least, -least, 0)
    assert (result.method, result.found_by) == ("auto", "relaxation")


@pytest.mark.parametrize("text", [knapsacks(), knapsacks(40, 3)], ids=["unproved", "proved"])
def test_a_seed_gives_one_answer_on_any_number_of_threads(text, brief):
    results = [csnc.compile(text).solve(seed=3, threads=threads) for threads in (1, 2, 5)]
    first, *others = [(r.status, r.bound, r.found_by, [each.active for each in r.solutions]) for r in results]
    assert others == [first, first] and first[0] == ("optimal" if "39]" in text[:20] else "valid")


def test_an_unproved_answer_says_what_more_time_could_gain(brief, csnc_command, tmp_path):
    (path := tmp_path / "knapsacks.csn").write_text(knapsacks())
    record = json.loads(csnc_command("solve", path, "--seed", "1", "--json").out)
    best, bound = record["solutions"][0]["goodness"], record["bound"]
    assert record["status"] == "valid" and best < bound < 1.02 * best and record["gap"] == (bound - best) / bound
    out = csnc_command("solve", path, "--seed", "1").out
    assert f"bound {number(bound)}, gap " in out
    assert f"more --time could gain at most {bound - best:.0f}" in out


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_a_gap_ends_the_search(method):
    result = csnc.compile(knapsacks(250, 10)).solve(method, gap=0.05, seed=1, time=200)
    assert result.status == "valid" and 0 < result.gap <= 0.05 and result.seconds < 199


def test_a_gap_on_a_cost_is_a_share_of_the_cost():
    text = knapsacks().replace("bias x[i] by v for", "minimize v * (not x[i]) for")
    result = csnc.compile(text).solve(gap=0.02, seed=1)
    assert 0 < result.gap == (result.best.cost + result.bound) / result.best.cost <= 0.02


@pytest.mark.parametrize("gap", [-0.1, 1, 5, "1%"])
def test_a_gap_is_a_share(gap):
    with pytest.raises(csnc.ProblemError, match="gap"):
        csnc.compile("hypothesis a").solve(gap=gap)


def test_there_is_no_bound_where_a_weight_was_rounded_or_no_state_is_valid(brief):
    rounded = csnc.compile(f"{knapsacks(40, 3)}\nbias x[0] by 2 ** 0.5").solve(seed=1)
    assert (rounded.status, rounded.bound, rounded.gap) == ("valid", None, None)
    impossible = csnc.compile(f"{knapsacks(40, 3)}\nat least 39 of x[*]").solve(seed=1)
    assert (impossible.status, impossible.bound, impossible.gap) == ("infeasible", None, None)


def test_a_listener_that_takes_a_bound_is_given_it(brief):
    calls = []
    result = csnc.compile(knapsacks()).solve(seed=1, progress=lambda share, best, bound: calls.append(bound))
    assert calls[-1] >= result.bound and calls == sorted(calls, reverse=True)
    assert _label(-971, -957, as_cost=True) == "best cost 971, bound 957, gap 1.5%"


def test_a_listener_may_be_built_in(brief):
    assert csnc.compile(knapsacks()).solve(seed=1, progress="{} {}".format).status == "valid"


def test_a_solver_that_runs_away_with_memory_is_stopped(brief, monkeypatch):
    monkeypatch.setattr(tuning, "STUCK_BYTES", 2e7)
    monkeypatch.setattr(child, "_idle", defaultdict(list))  # An old child may have room to spare.
    text = """integer s[1..3] in 0..1000000000  minimize s[1]
    require s[1] + 1 <= s[2] or s[1] + 2 <= s[3]  require s[2] + 1 <= s[1]  require 2 * s[3] <= s[1] + s[2]"""
    result = csnc.compile(text).solve(seed=1)
    assert result.status == "infeasible" or "far more memory" in str(result)
    child._dismiss()


def test_runs_stay_varied_and_are_joined_by_better_states(monkeypatch):
    monkeypatch.setattr("csnc.solve.auto.AFTER_RUNS", 1)
    monkeypatch.setattr("csnc.solve.anneal.search.fixed_effort", lambda *sizes: 80)
    problem = csnc.compile(knapsacks())
    annealed, result = (problem.solve(method, runs=10, seed=1) for method in ("anneal", "auto"))
    runs = [(each.goodness, each.count) for each in result.solutions if each.count]
    assert runs == [(each.goodness, each.count) for each in annealed.solutions] and result.runs == 10
    assert result.best.goodness > annealed.best.goodness and len(result.cluster().families) >= 1


def test_the_other_engines_go_on_if_the_solvers_die(brief, monkeypatch):
    monkeypatch.setattr(child, "call", lambda *arguments: [("failed", "it broke")])
    result = csnc.compile(knapsacks()).solve(seed=1)
    assert result.status == "valid" and result.found_by in ("annealing", "weighting") and "it broke" in str(result)


def test_an_easy_problem_with_nothing_to_optimise_starts_no_solver(monkeypatch):
    monkeypatch.setattr(child, "call", lambda *arguments: pytest.fail("a solver was called"))
    assert csnc.load(PROBLEMS / "queens.csn", {"n": 20}).solve(seed=1).status == "optimal"
