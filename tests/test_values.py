"""What users see of integers, definitions and costs."""

import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text

import csnc
from csnc.analysis.coding import features_of
from csnc.analysis.symmetry import find_interchangeable
from csnc.model.evaluate import evaluate
from csnc.views.figures import VIEWS
from csnc.views.text.values import describe_solution

SHOP = """
set Op = {(1, 1, 3), (1, 2, 2), (2, 1, 4)}
param horizon = 9
integer start[{(j, k) for (j, k, _) in Op}] in 0..horizon
define finish[j, k] = start[j, k] + t  for (j, k, t) in Op
define makespan = max(finish[*, *])
define first = finish[1, 1] <= start[2, 1]
require finish[1, 1] <= start[1, 2]
require first or finish[2, 1] <= start[1, 1]
minimize makespan
minimize sum(start[*, *]) / 10
"""
BEST = {"start[1,1]": 0, "start[1,2]": 3, "start[2,1]": 3}
ROSTER = """
hypothesis work[1..3, {early, late}]
define works[d] = any(work[d, *])  for d in 1..3
exclusive work[d, *]  for d in 1..3
at most 2 of works[*]
maximize sum(d * works[d] for d in 1..3)
"""
FORMS = """
hypothesis a, b, c
integer n in -2..3
integer m[{p, q}] in 0..1
integer fixed in 4..4
define odd = a xor b xor (n > 0)
define off = not a
define same = n
define half[i] = n / 2 - m[i] + 1  for i in {p, q}
define constant = 3
"""
STATEMENTS = [
    "require 1 <= a + 2 * b + m[p] <= 2",
    "require a + b == 1 or n != 1",
    "require 0.5 * a + 0.25 * off > 0.3",
    "require n * a <= half[q] - 1",
    "require odd -> at least 2 of {a, b, (n < 0)}",
    "require sum(a for i in 1..0) <= 1",
    "minimize abs(n - 1) / 3 + min(half[*]) - constant",
    "maximize (n - m[p]) ** 2 - max(n * same, 2) + fixed",
    "minimize 2 * (not (a xor b)) * n - i * off for i in 0..1",
    "prefer odd and not c by 2\ninhibit off, odd, c\nat most 1 of odd, b penalty 3",
]
MODELS = re.findall(r"```csn\n(.*?)```", (Path(__file__).parents[1] / "docs/modelling.md").read_text(), re.DOTALL)


def solved(text, **options):
    return csnc.compile(text).solve("exact", seed=1, **options)


def test_text_shows_values_and_cost():
    text = str(solved(SHOP, top=1))
    assert text.startswith("optimal: cost 7.6 (proved best)")
    assert "  start\n       1  2\n    1  0  3\n    2  3  .\n" in text
    assert re.search("makespan += 7\n +first += true", text)
    assert not re.search("goodness|bit|-7", text)


def test_text_stays_short():
    problem = csnc.compile("integer n[1..300, 1..40] in 1000..1001\nminimize sum(n[*, *])")

    lines = describe_solution(problem.network, problem.evaluate([]).state, 100)
    assert len(lines) < 70 and "12,000 values in all" in lines[-1]


def test_sizes_count_what_was_declared():
    problem = csnc.compile(SHOP)
    assert "3 integers, 5 definitions, 4 statements" in repr(problem)
    assert "3 integers, 5 definitions, 12 units for the integers" in str(problem.check())


def test_json_has_values_and_cost():
    best = json.loads(json.dumps(solved(SHOP).to_dict()))["solutions"][0]
    assert (best["cost"], best["goodness"], best["active"]) == (7.6, -7.6, [])
    assert best["values"].items() >= (BEST | {"makespan": 7, "first": True}).items()
    assert "cost" not in solved(ROSTER).to_dict()["solutions"][0]


@pytest.mark.parametrize(
    ("objective", "typed", "goodness"),
    [("minimize n + 5", 8, -8), ("minimize n + 5", -8, -8), ("minimize n - 5", -3, 3), ("maximize n", 2, 2)],
)
def test_a_target_is_in_the_problems_own_terms(objective, typed, goodness):
    assert solved(f"integer n in 0..9\n{objective}", target=typed).request.target == goodness


def test_evaluate_takes_every_form():
    result = solved(SHOP)
    problem, best = result.problem, result.best
    sample = dict.fromkeys(problem.units, 0) | dict(zip(problem.units, best.state.tolist(), strict=False))
    for given in (
        BEST,
        best.values | {"makespan": 99},
        {"start[*, *]": 3, "start[1, 1]": 0},
        sample,
        [*sample.values()],
    ):
        assert problem.evaluate(given).values == best.values
    assert problem.replace({"horizon": 20}).evaluate(best).values == best.values


def test_a_solution_keeps_its_values_when_only_the_range_moves():
    problem = csnc.compile("param low = 0\ninteger n in low..low + 7\nmaximize n")
    assert problem.replace({"low": 2}).evaluate(problem.evaluate({"n": 5})).values == {"n": 5}


@pytest.mark.parametrize("value", [10, -1, 2.5])
def test_evaluate_checks_the_range(value):
    with pytest.raises(csnc.ProblemError, match=r"start\[1,2\] must be a whole number from 0 to 9"):
        csnc.compile(SHOP).evaluate({"start[1,2]": value})


def test_settling_starts_from_values():
    problem = csnc.compile(SHOP)
    first = next(problem.steps("threshold", start=BEST))
    assert problem.evaluate(first.activations[: problem.network.size]).values.items() >= BEST.items()


@pytest.mark.parametrize("text", [SHOP, *MODELS, *(FORMS + statement for statement in STATEMENTS)])
def test_ground_statements_compile_to_the_same_problem(text):

    problem = csnc.compile(text)
    again = csnc.compile("\n".join(problem.ground_statements()))
    assert again.network.names == problem.network.names
    states = np.random.default_rng(0).random((500, problem.network.size)) < 0.5
    for ours, theirs in zip(evaluate(problem.network, states), evaluate(again.network, states), strict=True):
        assert np.allclose(ours, theirs)
    values = again.evaluate(states[0]).values
    for name, value in problem.evaluate(states[0]).values.items():
        assert values[name if name in values else re.sub(r"\W", "_", name.rstrip("]"))] == value


def test_ground_statements_use_the_users_names():
    lines = list(csnc.compile(SHOP).ground_statements())
    assert "define makespan = max(finish_1_1, finish_1_2, finish_2_1)" in lines


def test_explaining_an_integer_names_what_holds_it():
    explanation = solved(SHOP).explain("start[1, 2]", "start[1,1]", "makespan")
    lower, higher = explanation.reasons[0].moves
    assert [(f.statement.location.line, f.amount) for f in lower.forces] == [(8, -np.inf), (11, 0.1)]
    assert [(f.statement.location.line, f.amount) for f in higher.forces] == [(11, -0.1)]
    assert "Lower: its range ends here" in repr(explanation)
    assert "Lower, by start[2,1]: 3 -> 2, which makes it 6" in repr(explanation)
    json.dumps(explanation.to_dict(), allow_nan=False)


@pytest.mark.parametrize("method", ["exact", "anneal"])
def test_a_definition_is_forced_the_other_way(method):
    explanation = csnc.compile(ROSTER).explain("works[1]", "work[1, late]", method=method, seed=1)
    assert [(reason.value, reason.cost) for reason in explanation.reasons] == [(False, 1), (False, 1)]
    assert "works[2]: true -> false" in repr(explanation)


def test_changes_name_only_the_integers_that_had_to_move():
    explanation = solved(SHOP + "integer spare[1..2] in 0..3\nrequire sum(spare[*]) >= first + 2").explain("first")
    assert explanation.reasons[0].cost == pytest.approx(2.5)
    assert "start[1,2]: 3 -> 7" in repr(explanation)
    assert not re.search("spare|bit|goodness", repr(explanation))


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("", [["a", "b", "c"]]),
        ("minimize max(load[a], 2)", [["b", "c"]]),
        ("minimize 2 * load[a] + load[b] + load[c]", [["b", "c"]]),
        ("require size[c] >= 1 or load[c] >= 1", [["a", "b"]]),
        ("minimize max(load[a], 1) + max(load[b], 2) + abs(load[c])", []),
    ],
)
def test_symmetry_sees_through_definitions(added, expected):
    text = """
    set Bag = {a, b, c}
    hypothesis put[1..3, Bag]
    integer size[Bag] in 0..6
    define load[g] = sum(i * put[i, g] for i in 1..3)  for g in Bag
    exactly 1 of put[i, *]  for i in 1..3
    require load[g] <= size[g]  for g in Bag
    minimize max(size[*])
    """
    network = csnc.compile(re.sub("(?m)^ +", "", text) + added).network
    assert [each.values for each in find_interchangeable(network)] == expected


def test_near_values_have_like_features():
    problem = csnc.compile("integer n in 0..15\nminimize n")
    features, _ = features_of(problem.network, np.array([problem.evaluate({"n": n}).state for n in range(16)]))
    distances = (features != features[7]).sum(axis=1)
    assert (np.diff(distances[7:]) >= 0).all() and (np.diff(distances[:8]) <= 0).all()
    assert distances[8] < distances[15]


def test_families_are_described_by_values():
    result = solved("integer n in 0..40\ninteger k in 0..3\nrequire n <= 2 or n >= 38\nminimize k", cluster=True)
    assert sorted(family.ranges["n"] for family in result.clusters) == [(0, 2), (38, 40)]
    assert "n = 38..40" in str(result) and not re.search("bit|goodness", str(result))


def test_a_landscape_moves_integers_by_one():
    problem = csnc.compile("hypothesis h\ninteger n in -3..6\ninteger m in 0..2\nmaximize abs(n - 1) + h - abs(m - 1)")
    assert [(peak.values, peak.count) for peak in problem.landscape().maxima()] == [
        ({"n": 6, "m": 1}, 1),
        ({"n": -3, "m": 1}, 1),
    ]


@pytest.mark.parametrize(("text", "view"), list(product([SHOP, ROSTER, FORMS + STATEMENTS[6]], VIEWS)))
def test_pictures_use_the_users_words(text, view):

    problem = csnc.compile(text)
    result = problem.solve("threshold", runs=4, seed=1) if view == "trace" else problem.solve("exact", seed=1)
    words = " ".join(each.get_text() for each in csnc.draw(problem, view, result).findobj(Text))
    assert ("bit0" in words) <= (view == "weights")
    assert ("goodness" in words) <= ("maximize" in text)


def test_the_report_finds_values():
    result = solved(SHOP)
    page = csnc.report(result.problem, result=result, explain="makespan")
    assert '["start[1,2]",' in page and "makespan is 7" in page
    assert "bit0" not in page and "goodness" not in page


@pytest.mark.parametrize("method", ["threshold", "iac"])
def test_settling_text_has_no_bits(method):
    text = str(csnc.compile("hypothesis h\ninteger n in 0..5\nminimize n - h").solve(method, runs=3, seed=1))
    assert "n = " in text and not re.search("bit|goodness", text)


@pytest.mark.parametrize("suffix", [".npz", ".qubo"])
def test_an_export_is_read_back_with_its_bits(tmp_path, suffix):
    problem = csnc.compile(SHOP)
    problem.save(tmp_path / f"shop{suffix}")
    again = csnc.load(tmp_path / f"shop{suffix}")
    assert again.units == problem.units == list(problem.graph) == list(problem.to_bqm().variables)
    assert (again.weights != problem.weights).nnz == 0
