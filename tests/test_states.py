"""The forms in which Python gives a state."""

import dimod
import numpy as np
import pytest

import csnc

TEXT = "hypothesis a, b, c  bias a by 3  bias b by -1  support a, c by 2"
PROBLEM = csnc.compile(TEXT)


@pytest.mark.parametrize(
    "state",
    [
        ["a", "c"],
        "a, c",
        np.array(["a", "c"]),
        {"a": 1, "b": 0, "c": 1},
        {"c": True, "a": np.True_},
        {"a": 1, "b": -1, "c": 1},
        [1, 0, 1],
        np.array([True, False, True]),
        np.array([1, -1, 1], np.int8),
        PROBLEM.evaluate(["a", "c"]),
        csnc.compile("hypothesis c, a, z").evaluate(["a", "c"]),
    ],
)
def test_evaluate(state):
    solution = PROBLEM.evaluate(state)
    assert (solution.active, solution.goodness) == (["a", "c"], 5)


@pytest.mark.parametrize("vartype", ["BINARY", "SPIN"])
def test_a_dimod_sample_may_have_hidden_units(vartype):
    problem = csnc.compile("hypothesis x[1..5]  bias x[i] by i for i in 1..5  at most 3 of x[*]")
    samples = dimod.ExactSolver().sample(problem.to_bqm().change_vartype(vartype, inplace=False))
    sample = samples.first.sample
    assert len(problem.units) > len(problem.hypotheses)
    for state in (sample, samples.samples()[0], [sample[unit] for unit in problem.units]):
        assert problem.evaluate(state).active == ["x[3]", "x[4]", "x[5]"]


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ([1, 0], "has 2 values, but the problem has 3"),
        ([1, 0, 1, 1], "has 4 values"),
        (np.ones((1, 3)), r"shape \(1, 3\)"),
        ([1, 2, 0], "b must be true or false|from 0 to 1"),
        ([1, np.nan, 0], "b must be a finite number"),
        ({"a": "0"}, "a must be a finite number"),
        ({0: 1}, "named by a string"),
        ({"d": 0}, "unknown hypothesis"),
        ({"~1": 0}, "~1"),
        (3, "expected names|from 0 to 1"),
    ],
)
def test_bad_states(state, message):
    with pytest.raises(csnc.ProblemError, match=message):
        PROBLEM.evaluate(state)
    with pytest.raises(csnc.ProblemError, match=message):
        PROBLEM.steps("sigmoid", start=state)


def test_a_run_starts_where_another_ended():
    best = PROBLEM.solve("sigmoid(cycles = 2)", runs=1, seed=1).best
    for start, levels in [(best, best.levels), (best.levels, best.levels), (best.state, best.state)]:
        assert np.array_equal(next(PROBLEM.steps("sigmoid", start=start)).activations, levels)
        assert np.array_equal(PROBLEM.solve("sigmoid", runs=1, start=start).trace.activations[0], levels)


def test_a_solution_with_levels_out_of_range_gives_its_state():
    best = PROBLEM.solve("echo").best
    assert best.levels.min() < 0
    assert next(PROBLEM.steps("sigmoid", start=best)).activations.tolist() == [1, 0, 1]
