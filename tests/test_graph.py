"""The constraint graph does the compiler's work: it carries values, limits regrounding, and splits blocks."""

import gc
import pickle
import random
import weakref
from pathlib import Path

import generate
import numpy as np
import pytest

import csnc
from csnc.base.diagnostics import Source
from csnc.base.limits import Limits
from csnc.base.resources import shipped
from csnc.language.parser import parse
from csnc.language.resolve import resolve
from csnc.model.graph import add_written, new_graph
from csnc.model.ground import ground
from csnc.model.network import Network

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")
SWEEP = """param w = 1 param n = 4 param cap = 2 set S = 1..n set Tag = {red, blue}
hypothesis x[S], y[Tag], z
bias x[i] by w * i for i in S
at most cap of {0.5 * x[i] for i in S} penalty w
support y[red], z by 2
prefer z -> y[t] by n for t in {red}
"""


def graph_of(text):
    source = Source("p.csn", text)
    return add_written(new_graph("p.csn", Limits()), resolve({source: parse(source, Limits())}, {}, 0))


def test_without_its_edges_the_graph_compiles_to_something_else():
    text = "param n = 3 hypothesis x[{n, 1}]"
    whole, bare = graph_of(text), graph_of(text)
    bare.remove_edges_from(list(bare.edges))
    assert Network(ground(whole, {})).names == ["x[3]", "x[1]"]
    assert Network(ground(bare, {})).names == ['x["n"]', "x[1]"]
    bare = graph_of(SWEEP)
    bare.remove_edges_from(list(bare.edges))
    with pytest.raises(csnc.ProblemError):
        ground(bare, {})


def test_every_kind_of_node_is_there():
    graph = csnc.load(shipped("problems") / "knapsack.csn").constraint_graph
    kinds = dict(graph.nodes(data="kind"))
    assert set(kinds.values()) == {"param", "table", "set", "family", "statement"}
    assert kinds["pack"] == "family" and graph.has_edge(0, "pack") and graph.has_edge("pack", 0)
    (table,) = (key for key, kind in kinds.items() if kind == "table")
    assert table.name == "knapsack.csv" and {kinds[user] for user in graph[table]} == {"set"}


def test_replacing_a_weight_keeps_everything_else():
    problem = csnc.compile(SWEEP)
    before, after = problem.network.statements, problem.replace({"w": 3}).network.statements
    assert [old is new for old, new in zip(before, after, strict=True)] == [False, False, True, True]
    assert after[0].body.items is before[0].body.items and after[0].body.weights.tolist() == [3, 6, 9, 12]
    assert before[0].body.weights.tolist() == [1, 2, 3, 4]


def test_replacing_gives_what_compiling_afresh_does():
    choices = {"w": [0.1, 2, 7], "n": [2, 5], "cap": [0.5, 1], "S": [[3, 1], range(6)], "Tag": [["red"], ["a", "red"]]}
    for seed in range(60):
        r, problem, params = random.Random(seed), csnc.compile(SWEEP), {}
        for _ in range(3):
            more = {name: r.choice(choices[name]) for name in r.sample(list(choices), r.randint(1, 2))}
            problem, params = problem.replace(more), params | more
            assert list(problem.ground_statements()) == list(csnc.compile(SWEEP, params).ground_statements()), seed


def test_replacing_reports_what_compiling_afresh_would():
    problem = csnc.compile("set Gang = {Jets, Sharks} set S = {1} hypothesis a bias a where Jets != Sharks")
    with pytest.raises(csnc.ProblemError, match="unknown name 'Jets'"):
        problem.replace({"Gang": ["Sharks"]})
    with pytest.raises(csnc.ProblemError, match="no param or set 'Gnag'"):
        problem.replace({"Gnag": []})
    assert problem.solve().best.goodness == 1
    rounded = csnc.compile("param w = 2 hypothesis a bias a by sqrt(w)")
    assert (rounded.solve().status, rounded.replace({"w": 4}).solve().status) == ("valid", "optimal")


def test_a_replaced_problem_reads_and_protects_its_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, worth in (("a", 1), ("b", 5)):
        Path(f"{name}.csv").write_text(f"item,worth\nrope,{worth}\n")
    Path("p.csn").write_text('param file = "a.csv" hypothesis h bias h by w for w in csv(file, "worth")')
    problem = csnc.load("p.csn")
    monkeypatch.chdir(tmp_path.parent)
    other = problem.replace({"file": "b.csv"})
    assert other.biases.tolist() == [5]
    with pytest.raises(csnc.ProblemError, match="would replace"):
        other.save(tmp_path / "b.csv")


def test_check_warns_of_what_nothing_uses(csnc_command):
    Path("p.csn").write_text(
        SWEEP + "param spare = 1\nset Lost = {q}\nhypothesis idle\nset Gang = {Jets}\nbias z where Jets != red"
    )
    warnings = [line for line in csnc_command("check", "p.csn").err.splitlines() if "warning" in line]
    assert warnings == [
        "p.csn:7:7: warning: 'spare' is a param that nothing uses",
        "p.csn:8:5: warning: 'Lost' is a set that nothing uses",
        "p.csn:9:12: warning: 'idle' is a hypothesis that nothing uses",
    ]


@pytest.mark.parametrize("path", sorted(shipped("problems").glob("*.csn")), ids=lambda path: path.stem)
def test_the_worked_problems_use_all_that_they_declare(path):
    assert not csnc.load(path).check().warnings


def test_ground_statements_are_printed_in_order(csnc_command):
    Path("p.csn").write_text(
        "hypothesis x[{a, b}]\ninhibit x[a], not x[b] by 1 / 3\nat most 0.5 of 0.2 * x[i] for i in {b, a}"
    )
    assert csnc_command("check", "p.csn", "--ground").out.splitlines() == [
        "hypothesis x[{a, b}]",
        "inhibit x[a], not x[b] by (1 / 3)  # line 2",
        "at most 0.5 of 0.2 * x[b]  # line 3: i = b",
        "at most 0.5 of 0.2 * x[a]  # line 3: i = a",
    ]


def test_ground_statements_are_the_same_problem():
    for seed in range(150):
        problem = csnc.compile(generate.problem(seed))
        own, printed = problem.landscape(), csnc.compile("\n".join(problem.ground_statements())).landscape()
        assert np.array_equal(own.goodness, printed.goodness) and np.array_equal(own.valid, printed.valid), seed


def test_independent_blocks_are_enumerated_apart():
    block = "hypothesis {0}[1..12] prefer {0}[i] xor {0}[i % 12 + 1] by i % 5 - 1 for i in 1..12 at most 5 of {0}[*]\n"
    one, five = (csnc.compile("".join(map(block.format, names))).solve(top=3) for names in ("a", "abcde"))
    assert (five.method, five.status, five.best.goodness) == ("exact", "optimal", 5 * one.best.goodness)
    tied = csnc.compile("".join(map(block.format, "abcde")) + "bias a[1], b[1], c[1], d[1], e[1] by 0").solve(seed=1)
    assert tied.method == "auto"


def test_a_problem_can_be_sent_to_another_process():
    problem = csnc.compile(SWEEP)
    best = problem.solve().best.goodness
    assert pickle.loads(pickle.dumps(problem)).replace({"w": 1}).solve().best.goodness == best


def test_replacing_keeps_the_numbering_of_a_family_from_a_table(tmp_path):
    (tmp_path / "t.csv").write_text("a\np\nq\n")
    (tmp_path / "p.csn").write_text('param w = 1 hypothesis x[csv("t.csv", "a")], y bias x[*] by w bias y by -1')
    problem = csnc.load(tmp_path / "p.csn").replace({"w": 2})
    assert dict(zip(problem.hypotheses, problem.biases, strict=True)) == {"x[p]": 2, "x[q]": 2, "y": -1}


def test_a_dropped_problem_is_freed_without_the_collector():
    gc.disable()
    try:
        problem = csnc.compile(SWEEP).replace({"w": 2})
        held = [weakref.ref(part) for part in (problem.network.graph, problem.weights)]
        del problem
        assert all(reference() is None for reference in held)
    finally:
        gc.enable()
