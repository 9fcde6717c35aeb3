"""Beginning from an earlier answer, and staying near it."""

import itertools
import json
import random

import numpy as np
import openpyxl
import pytest

import csnc
from csnc.solve import auto
from csnc.solve.anneal.annealer import Annealer
from csnc.solve.anneal.search import Annealing

TEXT = """set Nurse = {Ann, Bo}  set Day = {"2025-03-01", "2025-03-13"}
hypothesis work[Nurse, Day], rain
integer load[Nurse] in 0..2
bias work[*, *], rain  maximize sum(load[*])"""
PROBLEM = csnc.compile(TEXT)
ANN, BO = ("Ann", "2025-03-01"), ("Bo", "2025-03-13")


def kept(start, problem=PROBLEM):
    """Staying outweighs all else, so what the start gives is as it was, and what it leaves free is at its best."""
    best = problem.solve(start=start, stay=100).best
    return best["work"], best["rain"], best["load"]


def file(tmp_path, text, name="plan.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


def test_python_forms():
    old = PROBLEM.evaluate({'work[Ann, "2025-03-01"]': 1, "load[Ann]": 1})
    other = csnc.compile(TEXT.replace("0..2", "0..3")).evaluate({old.active[0]: 1, "load[Ann]": 1})
    by_family = {name: old[name] for name in ("work", "rain", "load")}
    frames = {name: old.frame(name) for name in ("work", "load")} | {"rain": 0}
    result = PROBLEM.solve(start=old, stay=100)
    by_unit = dict(zip(PROBLEM.units, old.state.tolist(), strict=False))
    for start in (old, other, old.state, by_family, frames, by_unit, result, result.to_dict()):
        assert kept(start) == ([ANN], False, {"Ann": 1, "Bo": 0})
    for start in (old.active, {old.active[0]: True}, old.frame("work")):
        assert kept(start) == ([ANN], True, {"Ann": 2, "Bo": 2})


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
def test_a_family_with_nothing_true_is_not_free(tmp_path, suffix):
    PROBLEM.solve(start=PROBLEM.evaluate([]), stay=100).save(tmp_path / f"a{suffix}", ["work", "load"])
    assert kept(tmp_path / f"a{suffix}") == ([], True, {"Ann": 0, "Bo": 0})


@pytest.mark.parametrize(
    "text",
    [
        "My plan\n\nday;NURSE\n01.03.2025; ann\n\n13.03.2025;Bo\n",
        "\ufeffNurse\tDay\r\nAnn\t3/1/25\r\nBo\t13 Mar 2025\r\n",
        "Nurse,Date\nAnn,2025-03-01\nBo,2025-03-13\nBo,2025-03-13\n",
        "Nurse,Day,value\nAnn,2025-03-01,x\nBo,2025-03-01,no\nBo,2025-03-13,TRUE\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert kept(file(tmp_path, text))[0] == [ANN, BO]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "who,when\nAnn,1\n", "columns of no family"),
        ("a.csv", "Nurse,Day\nAnn,\n", "empty cell in row 2"),
        ("a.csv", "Nurse,value\nAnn,1.5\n", r"load\[Ann\] must be a whole number"),
        ("a.csv", "Nurse,value\nAnn,1\nAnn,2\n", "both 1 and 2"),
        ("a.csv", "name,value\nrain,maybe\n", "rain must be true or false"),
        ("a.csv", "", "empty"),
        ("a.xlsx", "Nurse,Day\n", "damaged"),
        ("a.json", '{"solutions":\n[', "a.json:2:2"),
        ("a.json", '{"solutions": [{"active": 3}]}', "not an answer"),
        ("a.json", "[1]", "not an answer"),
    ],
)
def test_bad_files(tmp_path, name, text, message):
    with pytest.raises(csnc.ProblemError, match=message):
        PROBLEM.solve(start=file(tmp_path, text, name))


def test_what_is_ambiguous_is_not_guessed(tmp_path):
    problem = csnc.compile('set Day = {"2025-01-02", "2025-02-01"}  hypothesis x[Day], y[Day]  bias x[*], y[*]')
    with pytest.raises(csnc.ProblemError, match="any of the families x, y"):
        problem.solve(start=file(tmp_path, "Day\n"))
    with pytest.raises(csnc.ProblemError, match="more than one index"):
        problem.solve(start=file(tmp_path, "Day\n1/2/2025\n", "y.csv"))
    best = problem.solve(start=file(tmp_path, "Day\n", "y.csv"), stay=2).best
    assert (len(best["x"]), best["y"]) == (2, [])


def test_either_a_table_or_its_grid_may_be_edited(tmp_path):
    def edited(*edits):
        PROBLEM.solve(start={"work": [ANN], "load": {"Ann": 1}}, stay=100).save(path := tmp_path / "a.xlsx")
        book = openpyxl.load_workbook(path)
        for sheet, cell, value in edits:
            book[sheet][cell] = value
        book.save(path)
        return kept(path)

    assert edited(("work grid", "C3", "x"))[0] == [ANN, BO]
    assert edited(("work grid", "B2", None))[0] == []
    assert edited(("work", "A2", "Bo"), ("load", "B2", 0)) == ([("Bo", ANN[1])], True, {"Ann": 0, "Bo": 2})
    assert edited(("work", "A2", "Bo"), ("work grid", "B2", 0), ("work grid", "B3", 1))[0] == [("Bo", ANN[1])]
    with pytest.raises(csnc.ProblemError, match="'work' and 'work grid' differ"):
        edited(("work", "A2", "Bo"), ("work grid", "C3", 1))


def test_a_csv_file_saved_as_a_workbook(tmp_path):
    problem = csnc.compile("""hypothesis x[{"=a", "007", "O'Neil", b}]  define plan[i] = i for i in 1..2  bias x[*]""")
    book = openpyxl.Workbook()
    book.active.title = "plan"
    for cell in ("index1", "'=a", 7, "O\u2019Neil"):
        book.active.append([cell])
    book.save(tmp_path / "a.xlsx")
    assert problem.solve(start=tmp_path / "a.xlsx", stay=2).best["x"] == ["=a", "007", "O'Neil"]


def test_names_that_are_gone_are_reported(tmp_path):
    start = {"active": ['work[Cy,"2025-03-01"]', "snow"], "values": {"load[Ann]": 7}}
    with pytest.warns(csnc.ProblemWarning):
        result = PROBLEM.solve(start=file(tmp_path, json.dumps(start), "a.json"), stay=100)
    assert "2 names" in str(result) and "snow" in str(result) and "load[Ann]: 7 -> 2" in str(result)
    assert (result.best["work"], result.best.changes, result.best.goodness) == ([], 1, 5 - 100)


@pytest.mark.parametrize("method", ["auto", "anneal", "exact", "cpsat"])
@pytest.mark.parametrize("seed", range(3))
def test_stay_against_every_state(method, seed, monkeypatch):
    if method == "cpsat":
        method = "exact"
        monkeypatch.setattr(auto, "LONG_ENUMERATION", 1)
    draw = random.Random(seed)
    costs, old = [draw.randint(-5, 5) for _ in range(6)], [draw.randint(0, top) for top in (1, 1, 1, 1, 4, 4)]
    names = ["x[1]", "x[2]", "x[3]", "x[4]", "n[1]", "n[2]"]
    total = " + ".join(f"({cost}) * {name}" for cost, name in zip(costs, names, strict=True))
    problem = csnc.compile(f"""hypothesis x[1..4]  integer n[1..2] in 0..4
        require sum(x[*]) + sum(n[*]) == 5  minimize {total}""")

    def changes(state):
        return sum(a != b for a, b in zip(state, old, strict=True))

    states = (state for state in itertools.product(*[range(2)] * 4, range(5), range(5)) if sum(state) == 5)
    least = min(np.dot(costs, state) + 2.5 * changes(state) for state in states)
    result = problem.solve(method, start=dict(zip(names, old, strict=True)), stay=2.5, seed=1, threads=1)
    best = result.best
    assert best.cost == least == problem.evaluate(best).cost + 2.5 * best.changes
    assert best.changes == changes([*best.state[:4], *best["n"].values()])
    assert result.status == "optimal" or method == "anneal"
    assert result.explain().accounts[-1].earned == -2.5 * best.changes


@pytest.mark.parametrize("method", ["auto", "anneal", "exact"])
@pytest.mark.parametrize("runs", [None, 3])
def test_the_answer_is_never_worse_than_a_valid_start(method, runs, monkeypatch):
    search = Annealing.search
    monkeypatch.setattr(Annealing, "search", lambda self, start, *rest: search(self, None, *rest))
    monkeypatch.setattr("csnc.solve.exact.child.warm_up", lambda *arguments: None)
    problem = csnc.compile("hypothesis x[1..60]  prefer all(x[*]) by 100  bias not x[*]")  # No climb leads to the best.
    result = problem.solve(method, start=["x[*]"], seed=1, runs=runs, target=100, threads=1)
    assert (result.best.goodness, result.best.changes) == (100, 0)


@pytest.mark.parametrize("method", ["auto", "anneal(sweeps = 1)", "exact"])
def test_the_search_is_given_a_partial_and_invalid_start(method, monkeypatch):
    anneal, starts = Annealer.anneal, []
    monkeypatch.setattr(Annealer, "anneal", lambda self, *rest: starts.append(rest[-1]) or anneal(self, *rest))
    problem = csnc.compile("hypothesis x[1..60], y[1..60]  exactly 20 of x[*]  at most 20 of y[*]")
    result = problem.solve(method, start=["x[7]"], seed=1, threads=1, top=1)
    assert result.best.valid
    if result.found_by == "weighting":  # It has the first turn, and adds just what is missing.
        assert "x[7]" in result.best.active and result.best.changes == 19
    else:
        assert np.flatnonzero(starts[0]).tolist() == [6]


def test_a_settling_rule_starts_from_a_file(tmp_path):
    problem = csnc.compile("hypothesis a, b  support a, b by 2  bias a, b by -0.5")
    for value in (0, 1):
        result = problem.solve("threshold", start=file(tmp_path, f"name,value\na,{value}\nb,{value}\n"), seed=1)
        assert (result.distinct, result.best["a"], result.best.changes) == (1, value, 0)
