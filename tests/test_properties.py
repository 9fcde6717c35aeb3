"""Random problems against brute force: the evaluator, the matrix and the solver all agree with naive.py."""

import random
import re

import generate
import generate_quantities
import hidden_units
import naive
import numpy as np
import pytest

import csnc
from csnc.base.resources import shipped
from csnc.model.evaluate import broken_instances, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")


def check_matrix(problem, goodness, valid):
    weights = problem.weights
    assert (weights != weights.T).nnz == 0 and not weights.diagonal().any() and weights.data.all()
    values = hidden_units.matrix_goodness(problem)
    np.testing.assert_allclose(values[valid], goodness[valid], atol=1e-8)
    if valid.any():
        assert values[~valid].max(initial=-np.inf) < goodness[valid].max() - 1e-6


def check_solver(problem, goodness, valid, seed):
    result = problem.solve("anneal", seed=seed)
    assert result.best.valid == valid.any()
    if valid.any():
        assert result.best.goodness == pytest.approx(goodness[valid].max(), abs=1e-9)


def check_every_statement(seed):
    text = generate.problem(seed)
    problem, twin = csnc.compile(text), naive.Interpreter(text)
    states = naive.all_states(len(twin.units))
    goodness, lines = zip(*map(twin.score, states), strict=True)
    scores = evaluate(problem.network, states)
    np.testing.assert_allclose(scores.goodness, goodness, atol=1e-9)
    assert scores.broken.tolist() == list(map(len, lines))
    sample = seed % len(states)
    assert [instance.line for instance in broken_instances(problem.network, states[sample])] == lines[sample]
    check_matrix(problem, np.array(goodness), scores.broken == 0)
    check_solver(problem, np.array(goodness), scores.broken == 0, seed)


@pytest.mark.parametrize("seed", range(60))
def test_states_packed_into_bytes_score_as_they_do_apart(seed, monkeypatch):
    monkeypatch.setattr("csnc.model.evaluate.MANY", 0)
    twin = naive.Interpreter(text := generate.problem(seed))
    states = np.random.default_rng(seed).random((1 + seed % 19, len(twin.units))) < 0.5
    goodness, lines = zip(*map(twin.score, states), strict=True)
    scores = evaluate(csnc.compile(text).network, states)
    assert scores.goodness == pytest.approx(goodness, abs=1e-9) and scores.broken.tolist() == list(map(len, lines))


def test_a_packed_state_scores_the_same_whichever_states_are_beside_it():
    random, (first, second) = np.random.default_rng(0), np.triu_indices(70, 1)
    weights, states = random.normal(size=len(first)), random.random((20, 70)) < 0.5
    text = "set E = {} hypothesis x[0..69] prefer x[a] xor x[b] by w for (a, b, w) in E"
    network = csnc.compile(text, {"E": np.c_[first, second, weights]}).network
    together = evaluate(network, states).goodness
    assert together.tolist() == [evaluate(network, state[None]).goodness[0] for state in states]
    assert together == pytest.approx((states[:, first] ^ states[:, second]) @ weights)


def check_assignment(seed):
    problem = csnc.compile(generate.assignment_problem(seed))
    goodness, broken = evaluate(problem.network, naive.all_states(len(problem.hypotheses)))
    check_matrix(problem, goodness, broken == 0)
    check_solver(problem, goodness, broken == 0, seed)


def check_loop(seed):
    text = generate.loop_problem(seed)
    (axis,) = csnc.compile(text).network.families[0].axes
    assert axis.labels == [tuple(map(float, unit[1:])) for unit in naive.Interpreter(text).units]


def check_mutant(seed):
    """Only a result or a located error is acceptable."""
    r = random.Random(seed)
    path = r.choice(sorted(shipped("problems").glob("*.csn")))
    written = [make(seed) for make in (generate.problem, generate.loop_problem, generate_quantities.problem)]
    text = r.choice([re.sub("(?m)^#.*", "", path.read_text()), *written])
    tokens = re.findall(r'"[^"]*"|\w+|\.\.|<->|->|[=<>!]=|\s+|.', text)
    strangers = [
        *tokens,
        *"()[]{},*-_\"'",
        "0",
        "-1",
        "0.5",
        "1e99",
        "{}",
        "not",
        "(1, 2)",
        "size",
        "\u201c",
        "\0",
        "é",
    ]
    for _ in range(r.randint(1, 2)):
        place = r.choice([i for i, token in enumerate(tokens) if token.strip()])
        alike = [t for t in strangers if t.isidentifier() == tokens[place].isidentifier()]
        tokens[place] = r.choice(["", r.choice(strangers), r.choice(alike), r.choice(alike), f"-{tokens[place]}"])
    text = re.sub(r'"(\w+\.csv)"', lambda name: f'"{path.with_name(name[1]).as_posix()}"', "".join(tokens))
    try:
        problem = csnc.compile(text, name="mutant.csn", limit_factor=0.1)
        assert str(problem.check())
        assert str(problem.solve("anneal(sweeps = 2)", runs=1))
    except csnc.ProblemError as error:
        assert re.match(r"mutant\.csn:\d+:\d+: error: ", str(error))


def test_taking_hidden_units_in_groups_agrees_with_trying_every_state():
    problems = (csnc.compile(generate.problem(seed)) for seed in range(300))
    small = [problem for problem in problems if len(problem.hypotheses) < len(problem.units) <= 14]
    assert len(small) > 20
    for problem in small:
        np.testing.assert_allclose(hidden_units.matrix_goodness(problem), naive.matrix_goodness(problem), atol=1e-8)


@pytest.mark.parametrize(
    ("check", "count"), [(check_every_statement, 300), (check_assignment, 200), (check_loop, 600), (check_mutant, 800)]
)
def test_seeded_problems(check, count):
    for seed in range(count):
        try:
            check(seed)
        except Exception as error:
            error.add_note(f"{check.__name__}({seed})")
            raise
