"""The matrix keeps its guarantee with few hidden units and small penalties."""

import naive
import networkx as nx
import numpy as np
import pytest

import csnc
from csnc.base.resources import shipped
from csnc.lower.flatten import flatten
from csnc.model.evaluate import evaluate


def maxima(problem):
    values = naive.matrix_goodness(problem)
    return [
        problem.network.names_of(state) for state in naive.all_states(len(problem.hypotheses))[values == values.max()]
    ]


def penalties(problem):
    return [row.penalty[1] for row in problem.check().statements if row.penalty]


def test_hard_statements_alone_still_get_a_penalty():
    assert maxima(csnc.compile("hypothesis x, y exactly 1 of x, y")) == [["x"], ["y"]]


def test_a_clamp_outweighs_all_its_support():
    problem = csnc.compile("hypothesis x, y[1..11] require not x support x, y[i] for i in 1..11")
    assert not any("x" in state for state in maxima(problem)) and penalties(problem) == [12]


@pytest.mark.parametrize(
    ("statement", "hidden"),
    [
        ("exclusive x[*]", 0),
        ("exactly 3 of x[*]", 0),
        ("at most 3 of x[*]", 1),
        ("at most 3 of x[*] penalty 1", 2),
        ("require any(x[*])", 2),
        ("require x[1] -> all(x[2], x[3], x[4])", 0),
        ("require x[1] <-> (x[2] and x[3])", 0),
        ("require x[1] xor x[2] xor x[3] xor x[4]", 1),
        ("prefer all(x[*])", 1),
        ("prefer (x[1] and not x[2]) or (x[2] and not x[1])", 0),
        ("prefer (x[1] and x[2]) or (not x[1] and x[3])", 0),
    ],
)
def test_hidden_units(statement, hidden):
    assert len(csnc.compile(f"hypothesis x[1..8] {statement}").units) == 8 + hidden


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("bias x[*] exclusive x[i], x[i + 1] for i in 1..199", [2]),
        ("bias x[i] by i for i in 1..200 at most 10000 of {i * x[i] for i in 1..200}", [150]),
        ("bias x[*] by -3 require x[i] or x[i + 1] for i in 1..199", [4]),
        ("bias x[i] by 10 for i in 1..200 exactly 1 of {x[i + j] for j in 1..4} for i in {0, 4, 8}", [11]),
        ("bias x[200] by 1e6 bias x[1] exactly 1 of x[1], x[2] exactly 1 of x[2], x[3]", [2, 1]),
    ],
)
def test_penalties_depend_on_what_a_statement_can_gain_and_not_on_the_problem_size(statements, expected):
    assert penalties(csnc.compile(f"hypothesis x[1..200] {statements}")) == expected


def test_a_tour_needs_little_more_than_its_longest_leg():
    problem = csnc.load(shipped("problems") / "salesman.csn")
    longest = problem.network.statements[2].body.factors.max()
    assert all(longest < penalty < 1.2 * longest for penalty in penalties(problem)[:2])


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_scale_of_the_weights_changes_nothing(scale):
    text = (
        "param k = 1 hypothesis x[1..4] bias x[i] by k * i for i in 1..4 support x[1], x[3] by 4 * k at most 2 of x[*]"
    )
    problem = csnc.compile(text, {"k": scale})
    assert maxima(problem) == [["x[1]", "x[3]"]] and penalties(problem)[0] < 10 * scale


def test_a_problem_too_fine_for_a_matrix_is_still_solved_and_checked():
    problem = csnc.compile(
        "hypothesis a, b, c bias a, b by 2 bias c at most 1999999944 of 1000000007 * a, 999999937 * b, c"
    )
    assert problem.solve(seed=1).best.active == ["a", "b"]
    assert "rescale" in str(problem.check().refusal)


def test_the_graph_of_units_is_the_matrix():
    problem = csnc.load(shipped("problems") / "knapsack.csn")
    assert np.array_equal(nx.to_numpy_array(problem.graph, problem.units), problem.weights.toarray())
    assert [bias for _, bias in problem.graph.nodes(data="bias")] == problem.biases.tolist()


def test_large_groups_can_stay_groups():
    text = "hypothesis x[1..3000], y[1..1000] inhibit x[*] by 0.5 support x[*] with not y[*], x[1] by 2"
    network = csnc.compile(text).network
    flat, state = flatten(network).with_cliques_as_squares(), np.random.default_rng(0).random(4000) < 0.3
    goodness, _ = flat.score(state)
    assert (
        flat.weights.nnz == 0
        and (goodness.sum() + flat.offset) / flat.scale == evaluate(network, state[None]).goodness[0]
    )
