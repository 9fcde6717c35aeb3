"""Other tools' files and objects, in and out."""

import csv
import json
import random
import re
from pathlib import Path

import dimod
import networkx as nx
import numpy as np
import pytest
import scipy.io
from dimod.serialization import coo

import csnc
from csnc.base.resources import shipped

AWKWARD = """hypothesis rain, x[{"=1+1", "a, \\"b\\"", "</y>", caf\u00e9, -2.5}, 1..2], use[{(a, 1), (b, 2)}]
bias x[*, 1] by 1 / 3  support rain, x["=1+1", 2] by 1e-7  inhibit use[*], not rain by 1e5  at most 3 of x[*, *]"""
FILES = {
    "a.col": (
        "c a triangle\np col 4 8\ne 1 2\ne 2 1\ne\t2\t3\ne 3 2\ne 1 3\ne 3 1\ne 4 4\ne 4 4\n",
        ["-D", "colours=3"],
        0,
    ),
    "a.cnf": ("c\np cnf 3  3 \n 1 -2\n3 0 -1 0\n-3 0\n%\n0\n", [], 0),
    "old.wcnf": ("p wcnf 2 4 10\n10 1 2 0\n3 -1 0\n4 -2 0\n2 0\n", [], "cost 5"),
    "topless.wcnf": ("p wcnf 1 2\n30 1 0\n4 -1 0\n", [], "cost 4"),
    "huge.wcnf": (f"p wcnf 1 2 {10**18 + 1}\n{10**18 + 1} 1 0\n{10**18} -1 0\n", [], f"cost {10**18}"),
    "close.wcnf": ("9007199254740992 1 0\n9007199254740993 -1 0\n", [], "cost 9007199254740992"),
    "long.wcnf": ("h -1 0\n1234567890123457 1 0\n", [], "cost 1234567890123457"),
    "long.qubo": (
        "p qubo 0 2 2 1\n0 0 -9007199254740992\n1 1 -9007199254740993\n0 1 1e17\n",
        [],
        "energy -9007199254740993",
    ),
    "new.wcnf": ("c no header\nh 1 2 0\n3 -1 0\n0 1 0\n4 -2 0\n", [], "cost 3"),
    "comments.wcnf": ("c nothing to satisfy\n", [], "cost 0"),
    "plain.cnf": ("p cnf 2 4\n1 0\n-1 0\n1\n2 0\n-2 0\n%\n0\n", ["--format", "wcnf"], "cost 1"),
    "gaps.qubo": ("p qubo 0 512 2 1\n0 0 1\n300 300 -2\n0 300 -3\n", [], "energy -4"),
    "min.qubo": ("c\np qubo 0 4 2 2\n0 0 1.5\n1 1 -2\n0 1 -1e0\n1 3 4\n", [], "energy -2"),
    "max.QUBO": ("p qubo 0 4 2 2\n0 0 1.5\n1 1 -2\n0 1 -1\n1 3 4\n", ["--maximize"], "objective 2.5"),
    "g.txt": ("5 3 \r\n1 2 2\r\n2 3 -1\r\n1 3 4\r\n", ["--format", "maxcut"], "cut 6"),
}


@pytest.mark.parametrize("name", FILES)
def test_reading(csnc_command, name):
    text, options, expected = FILES[name]
    Path(name).write_text(text, newline="")
    run = csnc_command("solve", name, *options)
    assert run.code == 0 and f"{expected} (proved best)" in run.out
    for command in (["check"], ["explain"], ["compile", "-o", "out.npz"], ["draw", "-o", "out.svg"]):
        assert csnc_command(*command, name, *options).code == 0


def test_a_conflict_names_the_files_own_lines_and_added_statements_can_name_its_variables(csnc_command):
    Path("a.cnf").write_text("p cnf 3 3\n1 2 0\n3 0\n-1 0\n")
    data = json.loads(csnc_command("solve", "a.cnf", "--with", "require not x[2]", "--json").out)
    assert [(entry["line"], entry["bindings"]) for entry in data["conflict"][:2]] == [
        (2, {"clause": 1}),
        (4, {"clause": 3}),
    ]


def test_an_empty_hard_clause_is_infeasible(csnc_command):
    Path("a.wcnf").write_text("h 0\n1 1 0\n")
    assert csnc_command("solve", "a.wcnf").out.startswith("infeasible")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cnf", "p cnf 2 2\n1 x 0\n", "a.cnf:2:3: error: expected a number"),
        ("a.cnf", "p cnf 2 1\n1 3 0\n", "a.cnf:2:3: error: a literal must be"),
        ("a.cnf", "p cnf 2 2\n1 2 0\n", "promises 2 clauses, but the file has 1"),
        ("a.cnf", "p cnf 2 1\n1 2\n", "does not end with 0"),
        ("a.cnf", "1 2 0\n", "a.cnf:1:1: error: expected a header"),
        ("a.cnf", "p cnf 99999999999 0\n", "limit is 10,000,000"),
        ("a.wcnf", "h 1 0\n-2 1 0\n", "a.wcnf:2:1: error: a clause's weight"),
        ("a.qubo", "p qubo 0 2 0 1\n0 2 1\n", "a.qubo:2:3: error: a node must be"),
        ("a.qubo", "p qubo 0 2 0 1\n0 1 nan\n", "a.qubo:2:5: error: expected a number"),
        ("a.col", "p edge 2 1\ne 1 2\n", "-D colours=K"),
        ("a.wcnf", "h 1 0\n% a remark\n3 -1 0\n", "a.wcnf:2:1: error: expected a number"),
        ("a.wcnf", "", "expected a header"),
        ("a.cnf", "p cnf 20 1\n1 1_2 0\n", "a.cnf:2:3: error: expected a number"),
        ("a.qubo", "c csnc unit 0 a\np qubo 0 2 0 0\n", "do not name each"),
        ("a.cnf", "p cnf 1 1\n1 0\n".encode("utf-16").decode("latin-1"), "not UTF-8"),
        ("a.wcnf", "c x\nh 1 0\n".encode("utf-16-le").decode("latin-1"), "not UTF-8"),
        ("a.txt", "2 1\n1 2 1\n", "--format maxcut"),
        ("a.npz", "PK nonsense", "not a csnc .npz"),
    ],
)
def test_damaged_files(csnc_command, name, text, message):
    Path(name).write_text(text, "latin-1")
    run = csnc_command("solve", name)
    assert run.code == 2 and message in run.err


def test_a_header_may_count_each_edge_twice(tmp_path):
    def load(text):
        (tmp_path / "a.col").write_text(text)
        return csnc.load(tmp_path / "a.col", {"colours": 2})

    with pytest.warns(csnc.ProblemWarning, match="count twice"):
        assert load("p edge 3 6\ne 2 1\ne 3 1\ne 3 2\n").solve().status == "infeasible"
    for cut_short in ("p edge 3 6\ne 2 1\ne 3 1\n", "p edge 3 6\ne 1 2\ne 2 1\ne 1 3\n"):
        with pytest.raises(csnc.ProblemError, match="cut short"):
            load(cut_short)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("name", FILES)
def test_comments_may_hold_any_bytes(csnc_command, name, ending):
    text, options, expected = FILES[name]
    comment = b"c " + bytes(range(256)).replace(b"\n", b"")
    Path(name).write_bytes(ending.join([comment, *text.encode().splitlines(), comment]))
    assert f"{expected} (proved best)" in csnc_command("solve", name, *options).out


def test_only_the_nodes_that_a_qubo_uses_are_hypotheses(tmp_path):
    (tmp_path / "a.qubo").write_text("p qubo 0 4000000000 1 1\n300 300 -2\n7 300 -3\n")
    problem = csnc.load(tmp_path / "a.qubo", statements=["require not x[7]"])
    assert problem.hypotheses == ["x[7]", "x[300]"] and problem.solve().best.active == ["x[300]"]


@pytest.mark.parametrize("repeat", ["0 1 -2", "1 0 -2"])
def test_a_repeated_coupler_is_added_with_a_warning(tmp_path, repeat):
    (tmp_path / "a.qubo").write_text(f"p qubo 0 2 0 2\n0 1 -1\n{repeat}\n")
    with pytest.warns(csnc.ProblemWarning, match="a.qubo:3:1: warning: .* repeated"):
        assert csnc.load(tmp_path / "a.qubo").solve().best.goodness == 3


def test_mutated_files_give_a_problem_or_an_error_in_that_file(tmp_path):
    csnc.compile(AWKWARD).save(tmp_path / "whole.npz")
    refused = 0
    for seed in range(600):
        r = random.Random(seed)
        name = r.choice([*FILES, "a.npz"])
        if name == "a.npz":
            data = bytearray((tmp_path / "whole.npz").read_bytes())
            data[r.randrange(len(data))] = r.randrange(256)
        else:
            words = re.split(r"(\s+)", FILES[name][0])
            words[r.randrange(len(words))] = r.choice(
                ["", "0", "-1", "h", "e", "p", "1e400", "0.5", "\n", "9" * 30, " 7 "]
            )
            data = "".join(words).encode()
        (tmp_path / name).write_bytes(data)
        options = {"params": {"colours": 3} if ".col" in name else {}, "format": "maxcut" if ".txt" in name else None}
        try:
            assert str(csnc.load(tmp_path / name, **options).check())
        except csnc.ProblemError as error:
            assert str(error).startswith(str(tmp_path / name)), seed
            refused += 1
    assert 0 < refused < 600


def assert_same(problem, units, weights, biases, offset):
    assert list(units) == problem.units and offset == problem.offset
    assert np.array_equal(weights, problem.weights.toarray()) and np.array_equal(biases, problem.biases)


@pytest.mark.parametrize("suffix", ["npz", "qubo"])
def test_round_trips_keep_every_digit_and_name(tmp_path, suffix):
    problem = csnc.compile(AWKWARD)
    problem.save(tmp_path / f"p.{suffix}")
    back = csnc.load(tmp_path / f"p.{suffix}")
    assert_same(problem, back.units, back.weights.toarray(), back.biases, back.offset)
    best = back.solve().best
    assert best.goodness == pytest.approx(problem.solve().best.goodness) and problem.evaluate(best.active).valid


def test_a_later_format_version_is_refused(tmp_path):
    csnc.compile(AWKWARD).save(tmp_path / "p.npz")
    with np.load(tmp_path / "p.npz") as saved:
        np.savez(tmp_path / "later.npz", **{**saved, "version": 2})
    with pytest.raises(csnc.ProblemError, match="format version 2"):
        csnc.load(tmp_path / "later.npz")


def test_each_format_in_its_own_tools_reader(tmp_path):
    problem, paths = csnc.compile(AWKWARD), {s: tmp_path / f"p.{s}" for s in ("mtx", "csv", "graphml", "qubo")}
    for path in paths.values():
        problem.save(path)
    dense, text = scipy.io.mmread(paths["mtx"]).toarray(), paths["mtx"].read_text("utf-8")
    names, offset = re.findall(r"csnc unit \d+ (.*)", text), float(re.search("csnc offset (.*)", text)[1])
    assert_same(problem, names, dense - np.diag(dense.diagonal()), dense.diagonal(), offset)

    graph = nx.read_graphml(paths["graphml"])
    assert_same(
        problem, graph, nx.to_numpy_array(graph), [b for _, b in graph.nodes(data="bias")], graph.graph["offset"]
    )

    with paths["csv"].open(encoding="utf-8", newline="") as stream:
        terms = {(row["from"], row["to"]): float(row["weight"]) for row in csv.DictReader(stream)}
    weights = [[(a != b) * terms.get((a, b), terms.get((b, a), 0)) for b in names] for a in names]
    assert_same(problem, names, weights, [terms[a, a] for a in names], terms["", ""])

    model = coo.loads(paths["qubo"].read_text("utf-8"), vartype="BINARY")
    model.offset = -problem.offset
    assert model.relabel_variables(dict(enumerate(names)), inplace=False) == problem.to_bqm()


def test_networkx():
    problem = csnc.load(shipped("problems") / "knapsack.csn")
    back = csnc.from_networkx(problem.graph)
    assert_same(problem, back.units, back.weights.toarray(), back.biases, back.offset)
    grid = csnc.from_networkx(nx.MultiGraph([((0, 1), (1, 1)), ((0, 1), (1, 1), {"weight": -3})]))
    assert list(grid.graph.edges(data="weight")) == [("x[0,1]", "x[1,1]", -2)]


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiDiGraph])
def test_directed_graphs(kind):
    graph = kind([("a", "b", {"weight": 0.07})])
    problem = csnc.from_networkx(graph)
    assert problem.weights[0, 1] == 0.035 and problem.directed_weights.toarray().tolist() == [[0, 0], [0.07, 0]]
    graph.add_weighted_edges_from([("b", "a", 0.3), ("b", "b", 0.5)])
    problem = csnc.from_networkx(graph)
    assert problem.directed_weights.toarray().tolist() == [[0, 0.3], [0.07, 0.5]]
    assert problem.weights[0, 1] == 0.185 and problem.biases.tolist() == [0, 0.25]


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize("labels", [list("abcde"), [3, "New York", (1, 2), frozenset([1]), "3"]])
def test_dimod_models(vartype, labels):
    model = dimod.generators.gnp_random_bqm(labels, 0.8, vartype, random_state=1)
    assert csnc.from_bqm(model).solve().best.goodness == pytest.approx(-dimod.ExactSolver().sample(model).first.energy)
