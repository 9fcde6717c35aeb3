"""What the language means, case by case."""

import random
import re

import generate
import numpy as np
import pytest

import csnc


def members(expression, prelude="", **params):
    (axis,) = csnc.compile(f"{prelude}\nset X = {expression}\nhypothesis x[X]", params).network.families[0].axes
    return [label[0] if len(label) == 1 else label for label in axis.labels]


def best(text, **options):
    solution = csnc.compile(text).solve(seed=1, **options).best
    return solution.active, solution.goodness


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('{b, "a", a, 1, 1.0, "1", -0.0, 0,}', ["b", "a", 1, "1", 0]),
        ("5..1", []),
        ("1 + 1..2 * 2", [2, 3, 4]),
        ("{-2 ** 2, 2 ** 3 ** 2, 7 // 2, -7 % 3, 7 / 2, 1e-3, 2 ** -1}", [-4, 512, 3, 2, 3.5, 0.001, 0.5]),
        ("{abs(-3), round(2.6) + 1, sqrt(25), round(1.26, 1), min(7, 9), max({8, 2})}", [3, 4, 5, 1.3, 7, 8]),
        ("{sum(1 for i in 1..4), size({1 for i in 1..4}), sum(1..3), sum(i for i in {})}", [4, 1, 6, 0]),
        ("{i for i in 1..9 where 2 < i <= 5 and not i in {4},}", [3, 5]),
        ('{s for s in {b, B, a, "\u00e9"} where s < b}', ["B", "a"]),
        ("{i for i in 0..2 where i != 0 and 2 / i == 1}", [2]),
        ('grid("1.\n 2x", 2)', [(1, 1, 1), (1, 2, "."), (2, 1, 2), (2, 2, "x")]),
        ("enumerate({Mon, Tue})", [(1, "Mon"), (2, "Tue")]),
        ("union({3, 1}, 1..4, {})", [3, 1, 2, 4]),
        ("{order for order in {format, size, sum}}", ["format", "size", "sum"]),
        (
            '{caf\u00e9, cafe\u0301, "cafe\u0301", \u0928\u092e\u0938\u094d\u0924\u0947}',
            ["caf\u00e9", "\u0928\u092e\u0938\u094d\u0924\u0947"],
        ),
        ("{p for p in {(1, 2), (2, 1)} where p < (2, 0)}", [(1, 2)]),
    ],
)
def test_sets(expression, expected):
    assert members(expression) == expected


def test_a_bare_name_is_a_loop_variable_then_a_param_then_a_symbol():
    assert members("{(a, n, k) for a in {k, n}}", "param n = 3") == [("k", 3, "k"), (3, 3, "k")]


def test_replacing_a_param_keeps_its_kind():
    assert members("{n + 1, label}", 'param n = 1 param label = "x"', n="50", label=7) == [51, "7"]
    with pytest.raises(csnc.ProblemError, match="is a number"):
        members("{n}", "param n = 1", n="many")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (range(3), [0, 1, 2]),
        (iter(["b", "a", "b"]), ["b", "a"]),
        ({"b", 10, "a", 9}, [9, 10, "a", "b"]),
        ([["a", 1], ("b", 2.5)], [("a", 1), ("b", 2.5)]),
        (np.array([[1, 2], [3, 4]]), [(1, 2), (3, 4)]),
        ([], []),
    ],
)
def test_a_set_from_python_replaces_one_without_reading_it(given, expected):
    assert members('csv("absent.csv", "a")', X=given) == expected


@pytest.mark.parametrize("given", ["abc", 3, [1, (1, 2)], [None], [float("nan")], [2**60 + 1], range(10**12)])
def test_a_bad_set_from_python_is_an_error(given):
    with pytest.raises(csnc.ProblemError, match=r"<text>:2:1: error"):
        members("{}", X=given)


def test_hypotheses_print_as_typed_and_in_the_order_declared():
    text = 'hypothesis rain "It rained", x[0..11], p[{"New York", "in", "007", "a\\"b\\u001b"}, {(red, 0.5)}]'
    names = csnc.compile(text).hypotheses
    assert names[:13] == ["rain", *(f"x[{i}]" for i in range(12))]
    assert names[13:] == ['p["New York",red,0.5]', 'p["in",red,0.5]', 'p["007",red,0.5]', 'p["a\\"b\\u001b",red,0.5]']
    assert csnc.compile(text, statements=[f"bias {name}" for name in names]).biases.tolist() == [1] * 17


def test_slices_of_a_family_over_tuples():
    problem = csnc.compile(
        "set E = {(a, b), (a, c), (b, c)} hypothesis u[E]\n"
        "bias u[n, *] by 1 for n in {a, c}  bias u[*, c] by 10  bias u[*] by 100  bias u[e] by 1000 for e in E"
    )
    assert problem.biases.tolist() == [1101, 1111, 1110]


def test_repeated_statements_add_up_and_stay_traceable():
    problem = csnc.compile("hypothesis a, b\nsupport a, b by 2\nsupport b, a by 11")
    assert list(problem.graph.edges(data="weight")) == [("a", "b", 13)]
    graph = problem.constraint_graph
    assert [graph.nodes[node]["statement"].location.line for node in graph["a"]] == [2, 3]


def test_cancelled_weights_leave_their_units():
    problem = csnc.compile("hypothesis a, b support a, b inhibit a, b")
    assert (problem.units, problem.weights.nnz, list(problem.graph)) == (["a", "b"], 0, ["a", "b"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ([], 0)),
        ("hypothesis a bias a by 2", (["a"], 2)),
        ("hypothesis a support a, a by 3 bias a by -2", (["a"], 1)),
        ("hypothesis x, y exactly 5 of 2 * x, 3 * y penalty 10", (["x", "y"], 0)),
        ("hypothesis x[1..3] bias x[*] at most 0.3 of 0.1 * x[*]", (["x[1]", "x[2]", "x[3]"], 3)),
        ("hypothesis x[1..3] exactly 1 of {x[i] / 3 for i in 1..3}", (["x[1]", "x[2]", "x[3]"], 0)),
        ("hypothesis a, b bias a, b exactly 1 of a, b, -1 * a, -b, 1 * (not a)", (["b"], 1)),
        ("hypothesis a, b bias a, b at most 100.3 - 100 of 0.1 * a, 0.2 * b", (["a", "b"], 2)),
        ("hypothesis a, b, c, d exactly 1 of a / 3, b / 3, c / 3, 0.123457 * d", (["a", "b", "c"], 0)),
        ("hypothesis a, b bias b by 10 exactly 1000000007 of 1000000007 * a, 1000000009 * b penalty 1", (["b"], 6)),
        ("hypothesis a bias a at most 1e30 of a", (["a"], 1)),
        ("hypothesis a, b bias a by 2 bias b at most sqrt(3) of sqrt(2) * a, b", (["a"], 2)),
        ("param on = 0 hypothesis a bias a by -1 bias a by 5 where on == 1", ([], 0)),
    ],
)
def test_best_states(text, expected):
    assert best(text) == expected


@pytest.mark.parametrize(
    "count",
    [
        "at least 1 of {x[j] / n for j in 1..n} for n in 1..60",
        "exactly sum(0.1 for i in 1..1000) of 0.1 * x[*]",
        "exactly k of k * x[1] for k in {1e12, 1e-7}",
    ],
)
def test_counts_are_exact(count):
    assert csnc.compile(f"hypothesis x[1..1000] {count}").evaluate("x[*]").valid


def test_reordering_a_loop_never_captures_a_name():
    assert members("{y for a in {1}, z in {1}, y in {c}, (a, c) in {(1, 9)}}") == ["c"]


def test_long_and_bracketed_formulas_compile():
    terms = " or ".join(f"x[{i}]" for i in range(9000))
    problem = csnc.compile(f"hypothesis x[0..8999] require {'(' * 200}{terms}{')' * 200}")
    assert (problem.evaluate([]).valid, problem.evaluate(["x[8999]"]).valid) == (False, True)


def test_the_limit_factor_allows_deeper_nesting():
    text = "hypothesis a, b, c, d require " + "a and (b or c and not (" * 60 + "d" + "))" * 60
    with pytest.raises(csnc.ProblemError, match="nesting, and the limit is 100"):
        csnc.compile(text)
    assert csnc.compile(text, limit_factor=5).solve(seed=1).best.valid


@pytest.mark.parametrize(
    "loop",
    [
        "a in S, b in S where a == b",
        "a in S, b in S where a + b == n + 1",
        "a in S, b in S where (a, b) in Pair",
        "a in S, b in S, (a, b) in Pair",
        "a in S, (u, b) in Pair where a == u",
    ],
)
def test_joins_never_build_the_product(loop):
    prelude = "param n = 100000 set S = 1..n set Pair = {(i, i) for i in S}"
    assert members(f"{{size({{(a, b) for {loop}}})}}", prelude) == [100_000]


def test_an_empty_loop_warns_but_a_false_condition_does_not(recwarn):
    problem = csnc.compile("hypothesis x[1..2]\nbias x[i] for i in 1..2 where i > 5\nbias x[1] where 1 > 2")
    assert [str(warning.message).splitlines()[0] for warning in recwarn] == [
        "<text>:2:11: warning: this loop yields nothing, so the statement has no effect"
    ]
    assert not problem.biases.any()


def test_place_and_method_leave_the_meaning_alone():
    problem = csnc.compile("hypothesis x[1..2] bias x[1] place x[i] at (i, 0) for i in 1..2 method threshold")
    assert problem.biases.tolist() == [1, 0]
    assert (problem.solve().method, problem.solve("anneal").method) == ("threshold", "anneal")


@pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")
def test_the_words_that_are_not_reserved_can_name_anything():
    names = ["a", "b", "x", "y", "S", "E", "n", "p", "q", "i", "j", "w"]
    for seed in range(40):
        words = ["define", "integer", "minimize", "maximize", "if", "else", "floor"]
        renamed = dict(zip(random.Random(seed).sample(names, len(words)), words, strict=True))
        text = generate.problem(seed)
        tokens = (renamed.get(token, token) for token in re.findall(r"\w+|\W", text))
        plain, other = csnc.compile(text), csnc.compile("".join(tokens).replace(" ", "\n" if seed % 2 else " "))
        assert (plain.weights != other.weights).nnz == 0 and plain.biases.tolist() == other.biases.tolist()
