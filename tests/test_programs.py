"""LP, MPS and OPB files, and compressed ones."""

import bz2
import gzip
import json
import lzma
import random
import subprocess
import sys
from fractions import Fraction
from itertools import product

import pytest

import csnc
from csnc.pipeline import flat_form

LP = """\\ A comment [with] <= marks
Maximize
 profit: 3 x#1 + 2.5 y$a@2 - 0.1 n + 4 + [ 4 x#1 * z[a-b,1] - n^2 ] / 2
Subject To
 room[1]: 0.1 x#1 + 0.2 y$a@2 + 0.3 z[a-b,1] <= 0.3
 link:
   n - 2 x#1 >= 1
 cap: n + y$a@2 <= 4
Bounds
 0 <= y$a@2 <= 1
General
 y$a@2 n
Binary
 x#1 z[a-b,1]
End
"""
MPS = """NAME small
{head}ROWS
 N cost
 L room
COLUMNS
 M 'MARKER' 'INTORG'
 x cost 1 room 0.1
 y cost 2 room 0.2
{columns} M 'MARKER' 'INTEND'
RHS
 rhs room 0.3 cost -5
{rest}ENDATA
"""


@pytest.fixture
def load(tmp_path):
    def read(text, suffix="lp", **options):
        (path := tmp_path / f"p.{suffix}").write_text(text, "utf-8")
        return csnc.load(path, **options)

    return read


def lp(objective="x + y", rows="c: x + y <= 1", rest="Binary\n x y"):
    return f"Minimize\n obj: {objective}\nSubject To\n {rows}\n{rest}\nEnd\n"


def mps(head="", columns="", rest=""):
    return MPS.format(head=head, columns=columns, rest=rest)


def test_an_lp_file_keeps_its_names_and_its_objective(load):
    result = load(LP).solve("exact")
    best = result.to_dict()["solutions"][0]
    assert (result.status, best["active"], best["values"]) == ("optimal", ["y$a@2"], {"n": 1})
    assert best["objective"] == 5.9
    broken = result.problem.evaluate({"x#1": 1, "z[a-b,1]": 1, "n": 1}).broken
    assert {(each.bindings["row"], each.line) for each in broken} == {("room[1]", 5), ("link", 6)}
    assert "link" in str(result.explain("n", "x#1"))


def test_ground_statements_mean_the_same(load):
    problem = load(
        LP.replace("Bounds", "Bounds\n -1 <= m <= 1").replace("n\nBinary", "n m\nBinary").replace("4 +", "m +")
    )
    assert csnc.compile("\n".join(problem.ground_statements())).solve("exact").best.goodness == 2.9


def test_added_statements_can_name_variables(load):
    best = load(LP, statements=['require binary["x#1"]', "require n == 4"]).solve("exact").best
    assert (best.active, best.values["n"]) == (["x#1"], 4)
    assert best.values == {"n": 4}
    result = load(lp(), statements=["require y"]).solve("exact")
    assert (result.best.active, result.best.values, result.to_dict()["families"]) == (["y"], {}, ["binary"])
    assert result.network.families_in(len(result.network.statements) - 1) == ["binary"]


def test_tables_and_starts_use_the_files_names(load, tmp_path):
    problem, path = load(LP), tmp_path / "start.csv"
    assert list(problem.solve("exact").best.frame("general").columns) == ["variable", "value"]
    for heading in ("variable", "name"):
        path.write_text(f"{heading},value\nx#1,1\nn,4\n")
        best = problem.solve("exact", start=path, stay=100).best
        assert (best.active, best.values, best.changes) == (["x#1"], {"n": 4}, 0)


def test_the_files_objective_leaves_out_the_cost_of_staying(load):
    problem = load(lp("0.1 x + 4.7 y", "c: y >= 1"))
    best = problem.solve("exact", start={"x": 1, "y": 0}, stay=0.2).to_dict()["solutions"][0]
    assert (best["objective"], best["cost"], best["goodness"]) == (4.8, 5, -5)


@pytest.mark.parametrize(
    ("objective", "rows", "bounds", "cost"),
    [
        ("3 m + 5 n + a", "2 m + 3 n + 2 a >= 13", "", 18),
        ("n + m", "m + 9 a >= 7\n m - 8 a >= -2\n n - 2 m >= 0", "n free", 18),
        ("- n", "n + 9 a <= -4\n n - 2 m <= -30", "n free\n m <= 3", 24),
        ("m + 2 n + 20 a", "5 a + m - n = 14", "n >= 3", 23),
        ("m + 2 n - 90 a", "25 a + m - n = 4", "", -48),
        ("m + n", "m - n + 99 a >= 7\n n - m - 99 a >= -94\n m >= 20\n n >= 20", "", 45),
    ],
)
def test_the_objective_gives_a_missing_bound(load, objective, rows, bounds, cost):
    text = lp(objective, rows, f"Bounds\n {bounds}\nGeneral\n m n\nBinary\n a")
    result = load(text, statements=["bias a by 0"]).solve("exact", top=1)
    assert (result.status, result.best.goodness) == ("optimal", -cost)


def test_added_statements_cannot_pass_a_bound_from_the_objective(load):
    text = lp("n", "c: n + m >= 3", "Bounds\n m <= 2\nGeneral\n m n")
    assert load(text, statements=['require general["m"] == 0']).solve("exact").best.cost == 3
    for statement in ("require n >= 9", 'require general["n"] >= 9', "require sum(general[*]) >= 9"):
        with pytest.raises(csnc.ProblemError, match="'n' lacks a bound"):
            load(text, statements=[statement])


def test_binaries_need_no_circuit(load):
    problem = load(
        lp("x - y + [ 6 x * y + 2 y^2 ] / 2", "c: 2 x + 3 y + 4 z <= 5", "Bounds\n z <= 1\nGen\n z\nBin\n x y")
    )
    flat = flat_form(problem.network)
    assert (flat.circuit, len(flat.rules), flat.biases.tolist(), flat.weights[0, 1]) == (None, 1, [-1, 0, 0], -3)


def test_a_conflict_names_its_rows_and_the_bounds_that_it_rests_on(load, csnc_command):
    load(lp("x", "few: x + y <= 3\n other: y >= 0\n many: x >= 5", "General\n x y"))
    run = csnc_command("solve", "p.lp", "--method", "exact")
    assert "infeasible" in run.out
    assert "x <= 3 (from few)" in run.out and "row = many" in run.out


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_agree_with_their_text(load, seed):
    rng, names = random.Random(seed), ["a", "b", "m", "n"]
    ranges = [range(2), range(2), range(-2, 2), range(4)]

    def terms(count):  # A variable may repeat, which HiGHS adds up in floats.
        return [
            (rng.choice(["0.1", "0.2", "-0.3", "1", "-2", "100.1", "-100"]), rng.randrange(4)) for _ in range(count)
        ]

    def text(sums):
        return " ".join(f"{'' if factor[0] == '-' else '+'}{factor} {names[v]}" for factor, v in sums)

    def total(sums, point):
        return sum(Fraction(factor) * point[v] for factor, v in sums)

    linear, squares = terms(6), [(term, rng.randrange(4)) for term in terms(3)]
    rows = [(terms(rng.randint(1, 4)), rng.choice(["0", "0.3", "1"])) for _ in range(2)]
    quadratic = " ".join(f"{text([term])} * {names[v]}" for term, v in squares)
    limits = "\n".join(f"{text(sums)} <= {bound}" for sums, bound in rows) + "\n 0.1 n + 0 a + 0 b <= 0.3"
    problem = load(lp(f"{text(linear)} + [ {quadratic} ] / 2", limits, "Bounds\n -2 <= m <= 1\nGen\n m n\nBin\n a b"))
    assert not problem.network.roundings
    for point in product(*ranges):
        valid = all(total(sums, point) <= Fraction(bound) for sums, bound in rows)
        try:
            found = problem.evaluate(dict(zip(names, point, strict=True)))
        except csnc.ProblemError:  # It is past a bound that a row implies.
            assert not valid
            continue
        cost = total(linear, point) + sum(total([term], point) * point[v] for term, v in squares) / 2
        assert (found.valid, found.cost) == (valid, float(cost))


@pytest.mark.parametrize(
    ("text", "suffix", "status", "objective"),
    [
        (lp("- x - y", "c: x + y <= 9", "Bounds\n x free\n y <= 5\nBinary\n x y"), "lp", "optimal", -2),
        (lp("x + 7 one", "c: x >= 0", "Bounds\n one = 1\nBinary\n x"), "lp", "optimal", 7),
        (lp("- x - y", "c: 1e22 x + 2e22 y <= 1e22"), "lp", "optimal", -1),
        (lp("- x - y", "c: 1e-11 x + 1e-11 y <= 1e-11\n d: x <= 1e30"), "lp", "optimal", -1),
        (lp("- x - y", "c: 9007199254740993 x + 4 y <= 9007199254740996"), "lp", "optimal", -1),
        (lp("x + y", "c: 0.10000000000000001 x + 0.20000000000000001 y >= 0.29999999999999999"), "lp", "valid", 2),
        (lp("- x", "c: x + x <= 1\n" * 12, "Binary\n x"), "lp", "optimal", 0),
        (
            lp("x", "c: x - y = 0\n d: y - z >= -3\n e: y <= 8", "Bounds\n x free\n y free\nGen\n x y z"),
            "lp",
            "optimal",
            -3,
        ),
        (mps(), "mps", "optimal", 5),
        (mps("OBJSENSE MAXIMIZE\n"), "mps", "optimal", 8),
        ("*SENSE:Maximize\n" + mps(), "mps", "optimal", 8),
        (mps(rest="RANGES\n r room 0.1\n"), "mps", "optimal", 7),
        (mps(rest="BOUNDS\n LO b x -4\nQUADOBJ\n x y 3\n x x 1\n"), "mps", "optimal", -1),
        ("min: +2 x1 -3 ~x2 x10 +1 x1 x2 x10 ;\n+1 x1\n +1 x2 >= 1;\n+2 x1 x2 -1 x10 <= 0 ;", "opb", "optimal", -1),
    ],
)
def test_the_file_is_read_as_written(load, text, suffix, status, objective):
    result = load(text, suffix).solve("exact")
    assert (result.status, result.to_dict()["solutions"][0]["objective"]) == (status, objective)


def test_opb_names_and_lines(load):
    problem = load("* #variable= 3 #constraint= 2\n+1 x10 +1 ~x2 >= 2 ;\n* a; comment\n+1 x1 = 0;\n", "opb")
    assert problem.hypotheses == ["x1", "x2", "x10"]
    assert [each.line for each in problem.evaluate(["x1"]).broken] == [2, 4]


@pytest.mark.parametrize(
    ("text", "suffix", "expected"),
    [
        (lp(rest="Binary\n x"), "lp", ":2:11: error: the variable 'y' is continuous"),
        (lp(rest="Bounds\n x <= 4\nGeneral\n x y\nSemi\n x"), "lp", "'x' is semi-integer"),
        (lp("- x + 2 y", "c: x - y <= 1", "General\n x y"), "lp", "'x' has no upper bound"),
        (lp("x + [ -2 x * y ] / 2", "c: x + y >= 1", "General\n x\nBinary\n y"), "lp", "'x' has no upper bound"),
        (lp("x + y", "c: x - 2 y >= 1\n d: y >= 3\n e: 3 y - x >= 0", "General\n x y"), "lp", "no upper bound"),
        (lp(rest="Bounds\n x <= -2\nGeneral\n x y"), "lp", "'x' has no whole value"),
        (lp(rows="c: x + 3 <= 1"), "lp", ":4:7: error: a constant on the left"),
        (lp(rows="x + x <= 1\n" * 12 + "x + 3 <= 1"), "lp", ":16:5: error: a constant on the left"),
        (lp(rows="c: 1e-13 x + y <= 1"), "lp", ":4:5: error: a factor of 1e-12 or less"),
        (lp(rows="c: 9007199254740993 x <= 9007199254740992"), "lp", ":4:5: error: this number and another"),
        (lp(rows="c: [ x * y ] <= 1"), "lp", ":4:5: error: quadratic constraints"),
        (lp(rest="Binary\n x y\nSOS\n s: S1:: x:1 y:2"), "lp", ":7:1: error: SOS"),
        (lp()[:-4], "lp", "cut short"),
        ("Dear reader,", "lp", ":1:1: error: expected a section"),
        (mps()[:-7], "mps", ":11:2: error: the file ends without ENDATA"),
        (mps(columns=" y room 4\n"), "mps", ':9:2: error: column "y" has duplicate'),
        (mps(columns=" y hall 4\n"), "mps", ":9:2: error: the row 'hall' is not in ROWS"),
        (mps(columns=" z cost 1 room\n"), "mps", ":9:2: error: a line of COLUMNS has 3 or 5"),
        (mps(columns=" z cost 1,5\n"), "mps", ":9:2: error: illegal coefficient"),
        (mps(columns=" name cost 1\n"), "mps", ":9:2: error: the variable 'name' would be read as a keyword"),
        (mps(columns=" z\x1b cost 1\n"), "mps", ":9:2: error: this name has a character"),
        (mps(rest="LAZYCONS\n L hall\n"), "mps", ":12:1: error: lazy constraints"),
        (mps(rest="QSECTION cost\n x y 1\n y x 1\n"), "mps", ":14:2: error: QSECTION lists each pair once"),
        ("+1 x1 >= 1", "opb", ":1:1: error: this does not end with ';'"),
        ("+1 x1 +2 >= 1;", "opb", ":1:7: error: this factor has no variable"),
        ("* #variable= 1 #constraint= 2\n+1 x1 >= 1;", "opb", "promises 2 constraints"),
        ("solve satisfy;", "mzn", "a MiniZinc file"),
        ("", "tsp.gz", "a TSPLIB file"),
        ("hypothesis a", "csn.gz", "is not .gz data"),
    ],
)
def test_what_cannot_be_read_is_named(load, text, suffix, expected):
    with pytest.raises(csnc.ProblemError) as error:
        load(text, suffix)
    assert expected in str(error.value)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("XZ", lzma), ("bz2", bz2)])
def test_compressed_files(tmp_path, suffix, module):
    path = tmp_path / f"p.csn.{suffix}"
    path.write_bytes(data := module.compress(b"hypothesis a\nrequire a\n"))
    assert csnc.load(path).hypotheses == ["a"]
    path.write_bytes(data[:-10])
    with pytest.raises(csnc.ProblemError, match="cut short"):
        csnc.load(path)


def test_the_size_limit_stops_a_file_as_it_expands(tmp_path):
    (path := tmp_path / "p.cnf.gz").write_bytes(gzip.compress(bytes(5_000_000))[:-10])
    with pytest.raises(csnc.ProblemError, match="bytes in a file"):
        csnc.load(path, limit_factor=0.001)


def test_highspy_stays_out_of_the_process(tmp_path):
    (path := tmp_path / "p.lp.gz").write_bytes(gzip.compress(lp().encode()))
    code = "import csnc, sys, json; print(json.dumps([csnc.load(sys.argv[1]).hypotheses, 'highspy' in sys.modules]))"
    assert json.loads(subprocess.check_output([sys.executable, "-c", code, path])) == [["x", "y"], False]
