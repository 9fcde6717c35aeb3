"""Answers as data: in Python, in CSV, in a workbook and in JSON."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

import csnc

TEXT = """set Nurse = {Ann, Bo}  set Edge = {(1, 2), (2, 1)}
hypothesis work[Nurse, 1..2], use[Edge], rain
integer load[{n for (n, _) in {(Ann, 1), (Bo, 2)}}] in -1..1
define half[n, d] = work[n, d] / 2  for n in Nurse, d in 1..2
define busy[n] = any(work[n, *])  for n in Nurse
minimize sum(work[*, *]) + sum(use[*, *]) + rain
minimize load[Ann] - load[Bo]
require work[Bo, 2] and use[2, 1]"""
NAMES = ["=1+1", "+a", "-", "@x", "'=y", "'tis", "007", "1", " a", "a", "A", "", "a,b;c", 'say "x"', "1/2/2025", "é"]
NAMES += ["two\nlines", "\t=z", "\x1b[0m", "_x0041_", "<r>&</r>", "#N/A", "TRUE", "Total", "http://a.b", "S"]


@pytest.fixture(scope="module")
def result():
    return csnc.compile(TEXT).solve(seed=1)


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


def test_a_solution_gives_each_family(result):
    best = result.best
    assert (best["work"], best["use"], best["busy"], best["rain"]) == ([("Bo", 2)], [(2, 1)], ["Bo"], False)
    assert best["load"] == {"Ann": -1, "Bo": 1}
    assert best["half"] == {("Ann", 1): 0, ("Ann", 2): 0, ("Bo", 1): 0, ("Bo", 2): 0.5}
    assert best.frame("load").to_dict("list") == {"n": ["Ann", "Bo"], "value": [-1, 1]}
    assert (repr(best), best.changes) == ("Solution(cost=0.0, count=1)", None)
    with pytest.raises(csnc.ProblemError, match="did you mean 'work'"):
        best["wrok"]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("work", [["Nurse", "index2"], ["Bo", "2"]]),
        ("use", [["Edge1", "Edge2"], ["2", "1"]]),
        ("load", [["n", "value"], ["Ann", "-1"], ["Bo", "1"]]),
        ("busy", [["Nurse"], ["Bo"]]),
        ("rain", [["name", "value"], ["rain", "0"]]),
        (["work", "rain"], [["name", "Nurse", "index2", "value"], ["work", "Bo", "2", "1"], ["rain", "", "", "0"]]),
    ],
)
def test_csv(result, tmp_path, name, rows):
    result.save(tmp_path / "a.csv", show=name)
    assert rows_of(tmp_path / "a.csv") == rows


def test_a_workbook_has_tables_grids_and_statements(result, tmp_path):
    result.save(tmp_path / "a.xlsx")
    sheets = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx")}
    assert sheets["work"] == [("Nurse", "index2"), ("Bo", 2)]
    assert sheets["work grid"] == [("Nurse", 1, 2), ("Ann", None, None), ("Bo", None, 1)]
    assert (sheets["half"][0], sheets["half grid"][2]) == (("Nurse", "d", "value"), ("Bo", 0, 0.5))
    assert [(row[0], row[2]) for row in sheets["by statement"]] == [("place", "cost"), ("line 6", 2), ("line 7", -2)]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
def test_text_stays_text_and_reads_back(tmp_path, suffix):
    members = [*NAMES, 1, -2, 1 / 3, 2**53 - 1]
    problem = csnc.compile(
        "set S = {}  hypothesis x[S, {1, 2}]  require x[s, 1] xor x[s, 2] for s in S", {"S": members}
    )
    path = tmp_path / f"a{suffix}"
    for side in (0, 1):
        wanted = problem.evaluate([(place // 2 + place + side) % 2 for place in range(2 * len(members))])
        problem.solve("anneal(sweeps = 1)", start=wanted).save(path)
        again = problem.solve("anneal(sweeps = 1)", start=path)
        assert (again.best.active, again.best.changes, again.notes) == (wanted.active, 0, [])
    if suffix == ".csv":
        assert [cell for cell, _ in rows_of(path) if cell.strip().startswith(tuple("=+-@"))] == ["-2"]
    if suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
        assert {"=1+1", "007", "<r>&</r>", "#N/A", "'=y"} <= {cell.value for cell in book["x"]["A"]}


def test_a_problem_can_read_a_saved_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=a", "'=b", "'c", "@d"]
    csnc.compile("set S = {}  hypothesis x[S]  bias x[*]", {"S": names}).solve().save("a.csv")
    assert csnc.compile('hypothesis y[csv("a.csv", "S")]  bias y[*]').solve().best["y"] == names


def test_families_that_cannot_name_a_sheet(tmp_path):
    names = ["x", "X", "History", "a" * 30, "a" * 40, "a" * 41]
    text = "".join(
        f"hypothesis {name}[{{1}}, {{2}}]  bias {name}[1, 2] by {at % 2 - 0.5}\n" for at, name in enumerate(names)
    )
    problem = csnc.compile(text)
    problem.solve().save(tmp_path / "a.xlsx")
    again = problem.solve(start=tmp_path / "a.xlsx")
    assert (again.best.changes, again.notes, again.request.start.is_given.all()) == (0, [], True)


def test_show(csnc_command):
    Path("a.csn").write_text(TEXT)
    out = csnc_command("solve", "a.csn", "--show", "load", "--show", "work", "-o", "a.json").out
    assert "load" in out and "work" in out and not any(name in out for name in ("use", "rain", "half"))
    best = json.loads(Path("a.json").read_text())["solutions"][0]
    assert (best["active"], best["values"]) == (["work[Bo,2]"], {"load[Ann]": -1, "load[Bo]": 1})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o a.csv", "several families: work, use, rain, load"),
        ("-o a.txt", "use .csv, .xlsx, .json"),
        ("-o none/a.json", "folder does not exist"),
        ("--show lod", "did you mean 'load'"),
        ("--stay 1", "give --start too"),
        ("--start b.csv", "cannot read the file"),
        ("--start b.csv --stay -1", "stay must be from 0"),
        ("--show work -o a.csv --trace a.csv", "replace each other"),
    ],
)
def test_bad_options_are_refused_before_the_search(csnc_command, options, message):
    Path("a.csn").write_text(TEXT)
    run = csnc_command("solve", "a.csn", *options.split())
    assert (run.code, run.out) == (2, "") and message in run.err


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.json"])
def test_a_near_miss_never_replaces_the_plan(csnc_command, name):
    Path("a.csn").write_text("hypothesis a  require a")
    assert csnc_command("solve", "a.csn", "-o", name).code == 0
    plan = Path(name).read_bytes()
    run = csnc_command("solve", "a.csn", "--with", "require not a", "--start", name, "-o", name)
    assert (run.code, Path(name).read_bytes()) == (1, plan) and "not written" in run.err


@pytest.mark.parametrize("output", ["a.csv", "a.xlsx", "a.json"])
@pytest.mark.parametrize(
    ("name", "text"), [("a.cnf", "p cnf 3 1\n1 2 0\n"), ("a.qubo", "p qubo 0 9 2 0\n3 3 -1\n8 8 0\n")]
)
def test_other_formats_save_and_start(csnc_command, name, text, output):
    Path(name).write_text(text)
    first = json.loads(csnc_command("solve", name, "-o", output, "--json").out)["solutions"][0]
    again = json.loads(csnc_command("solve", name, "--start", output, "--stay", 1, "--json").out)["solutions"]
    assert (again[0]["active"], again[0]["changes"], again[1]["changes"]) == (first["active"], 0, 1)
