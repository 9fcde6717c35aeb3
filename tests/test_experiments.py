"""One-way weights, timed input, clamps, tuning and the rules' options, against plain numpy."""

import json
from functools import partial
from itertools import product

import generate
import generate_quantities
import naive
import naive_settle as twin
import numpy as np
import pytest
from scipy import stats
from scipy.spatial import Delaunay

import csnc
from csnc.analysis.explain import Reason
from csnc.analysis.received import with_inputs
from csnc.analysis.symmetry import find_interchangeable
from csnc.base.resources import shipped
from csnc.solve.methods import SETTLING

SIZE = 5
TWINS = {
    "iac(excitation = 0.3, inhibition = 0.2)": partial(twin.interactive, scales=(0.3, 0.2, 0.4)),
    "echo": twin.echo,
    "threshold": twin.threshold,
    "sigmoid(gain = 2)": twin.sigmoid,
    "schema": twin.schema,
    "boltzmann(temperature = 0)": twin.threshold,
}


def one_way(seed, more=""):
    """A problem with one-way, mutual and self weights, and its dense weights and biases."""
    random = np.random.default_rng(seed)
    directed, mutual = (random.normal(0, 0.3, (SIZE, SIZE)) * (random.random((SIZE, SIZE)) < 0.7) for _ in range(2))
    mutual, biases = np.triu(mutual, 1), random.normal(0, 0.2, SIZE)
    lines = [f"hypothesis x[0..{SIZE - 1}]", *(f"bias x[{i}] by {bias}" for i, bias in enumerate(biases))]
    for i, j in product(range(SIZE), repeat=2):
        lines.append(
            f"support x[{j}] to x[{i}] by {directed[i, j]}"
            if i % 2
            else f"inhibit x[{j}] to x[{i}] by {-directed[i, j]}"
        )
        lines += [f"support x[{i}], x[{j}] by {mutual[i, j]}"] if i < j else []
    return csnc.compile("\n".join([*lines, more])), directed + mutual + mutual.T, biases


@pytest.mark.parametrize("method", TWINS)
@pytest.mark.parametrize("seed", range(4))
def test_one_way_weights_with_timed_input_and_clamps(method, seed):
    protocol = """bias x[0], not x[1] by 0.7 during 3..9  bias x[i] during 4 * i for i in 2..3
        clamp x[2] to 0.6 during 5..12  clamp x[2] to 0 during 8..9  clamp x[4] to 1 during 1..2"""
    inputs = [(0, 0.7, 3, 9), (1, -0.7, 3, 9), (2, 1, 8, 8), (3, 1, 12, 12)]
    clamps = [(2, 0.6, 5, 12), (2, 0, 8, 9), (4, 1, 1, 2)]
    problem, weights, biases = one_way(seed, protocol)
    assert problem.directed_weights.toarray() == pytest.approx(weights, abs=1e-12)
    result = problem.solve(method, order="synchronous", cycles=25, start="random", runs=1, seed=seed)
    found = result.trace.activations
    assert np.abs(found - twin.trace(TWINS[method], weights, biases, found[0], 25, inputs, clamps)).max() < 1e-9
    assert np.array_equal(result.frame()[problem.hypotheses].iloc[0], found[-1])


@pytest.mark.parametrize("method", TWINS)
@pytest.mark.parametrize("seed", range(3))
def test_one_unit_at_a_time(method, seed):
    problem, weights, biases = one_way(seed)
    before, after = problem.solve(
        method, order="shuffled", cycles=1, start="random", runs=1, seed=seed
    ).trace.activations
    assert any(
        np.abs(after - each).max() < 1e-9 for each in twin.cycles_in_turn(TWINS[method], weights, biases, before)
    )


@pytest.mark.parametrize("seed", range(4))
def test_kintsch(seed):
    problem, weights, biases = one_way(seed)
    found = problem.solve("kintsch", cycles=20).trace.activations
    assert np.abs(found - twin.trace(twin.kintsch, weights, biases, np.ones(SIZE), 20)).max() < 1e-9


def test_kintsch_ends_at_the_leading_eigenvector():
    problem = csnc.compile("hypothesis x[1..3] support x[i] to x[i] for i in 1..3 support x[1] with x[2], x[3] by 0.5")
    assert problem.solve("kintsch").best.levels == pytest.approx([1, 0.5**0.5, 0.5**0.5], abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_tuning(seed):
    tuning = (
        "tune x[i] with rest = -0.02 * i, decay = 0.3 for i in 1..3 tune x[3..4] with min = -0.5, max = 0.6, decay = 0"
    )
    problem, weights, biases = one_way(seed, tuning)
    rest, decay = np.array([-0.1, -0.02, -0.04, -0.06, -0.1]), np.array([0.1, 0.3, 0.3, 0, 0])
    ends = {"low": np.array([-0.2] * 3 + [-0.5] * 2), "high": np.array([1] * 3 + [0.6] * 2)}
    expected = twin.trace(partial(twin.interactive, rest=rest, decay=decay, **ends), weights, biases, rest, 100)
    assert np.abs(problem.solve("iac").trace.activations - expected).max() < 1e-9


def test_a_one_way_weight_is_half_both_ways_for_goodness():
    problem = csnc.compile("hypothesis a, b support a to b by 0.6 support b to b by 3 bias a by 9 during 1..5")
    assert problem.weights.toarray().tolist() == [[0, 0.3], [0.3, 0]] and problem.biases.tolist() == [0, 1.5]
    assert problem.evaluate(["a", "b"]).goodness == 1.8
    assert problem.settle("schema", start=0.5).goodness == pytest.approx(0.3 / 4 + 1.5 / 2)


@pytest.mark.parametrize("method", ["schema", "echo"])
def test_a_negation_can_send_and_receive(method):
    problem = csnc.compile("hypothesis a, b, c support not a to b by 2 support c to not b by 3")
    for a, c in product((0, 1), repeat=2):
        false = -1 if method == "echo" else 0
        run = problem.settle(method, start={"a": a or false, "b": 1, "c": c or false})
        assert run.net_inputs == {"a": 0, "b": 2 * (1 - a) - 3 * c, "c": 0}


@pytest.mark.parametrize("method", SETTLING)
def test_a_lesion_is_as_if_the_unit_were_not_there(method):
    text = "hypothesis a, b, lost bias a, lost by 0.3 support a, b by 0.2 support a to a by 0.1 clamp lost to 0 "
    cut, whole = (csnc.compile(text + more) for more in ("", "inhibit lost with a, b by 0.2"))
    options = {"seed": 1, "runs": 1} | ({"gain": 3} if method == "sigmoid" else {})
    assert np.array_equal(
        cut.solve(method, **options).trace.activations, whole.solve(method, **options).trace.activations
    )


@pytest.mark.parametrize("method", ["echo", "threshold", "kintsch", "iac(tolerance = 0.01)"])
def test_a_run_waits_for_its_last_change_of_input(method):
    problem = csnc.compile("hypothesis a bias a by -0.01 bias a by 1 during 60..100000")
    result = problem.solve(method, runs=1, seed=1)
    assert 60 <= result.settling.cycles < 100 and result.best.active == ["a"] and not result.notes
    assert "line 1 begins after cycle 50" in problem.solve(method, cycles=50).notes[0]


def test_keeping_ties_recalls_the_pattern_in_every_order():
    text = """set P = {(1, 1), (2, 1), (3, 1), (4, -1), (5, -1)} hypothesis u[1..5]
        prefer u[i] <-> u[j] by a * b for (i, a) in P, (j, b) in P where i < j"""
    problem, probe = csnc.compile(text), [1, 1, 0, 0, 1]
    (recalled,) = problem.solve("threshold", ties="keep", start=probe, runs=2000, seed=1).solutions
    assert recalled.active == ["u[1]", "u[2]", "u[3]"]
    shares = problem.solve("threshold", start=probe, runs=2000, seed=1).frame()["u[4]"]
    assert shares.mean() == pytest.approx(0.45, abs=0.05)
    for start in naive.all_states(5).astype(float):
        after = problem.solve("threshold", ties="keep", order="synchronous", cycles=1, start=start).best.state
        assert np.array_equal(after, twin.threshold(problem.weights.toarray(), problem.biases, start, keeps_ties=True))


def test_noise_is_normal_and_adds_to_the_net_input():
    problem = csnc.compile("hypothesis a, b bias a, b by 0.1 tune b with noise = 0")
    frame = problem.solve("echo", noise=0.05, cycles=1, start=0, runs=4000, seed=1).frame()
    assert stats.kstest(frame["a"], "norm", (0.1, 0.05)).pvalue > 0.01 and (frame["b"] == 0.1).all()
    on = problem.solve("threshold", noise=0.1, cycles=1, runs=4000, seed=1).frame()["a"]
    assert on.mean() == pytest.approx(stats.norm.cdf(1), abs=0.02)
    result = problem.solve("echo", noise=0.05, seed=1)
    assert result.runs == 100 and (result.frame().cycles == 200).all() and "With noise" in str(result)


@pytest.mark.parametrize("method", ["iac", "echo", "schema"])
def test_stopping_on_a_small_change_in_goodness(method):
    problem = csnc.load(shipped("problems") / "necker.csn")
    changes = np.abs(np.diff(problem.solve(method, cycles=300, seed=2, runs=1).trace.goodness))
    result = problem.solve(method, goodness_tolerance=0.02, seed=2, runs=1)
    assert result.settling.cycles == 1 + np.flatnonzero(changes <= 0.02)[0] == len(result.trace.goodness) - 1
    assert not result.settling.unsettled


@pytest.mark.parametrize("kept", [10**7, 0])
def test_a_frame_has_each_run(monkeypatch, kept):
    monkeypatch.setattr("csnc.solve.settle.settler.MOST_KEPT", kept)
    problem = csnc.load(shipped("problems") / "australia.csn")
    result = problem.solve("threshold", runs=1500, seed=1)
    frame = result.frame()
    assert list(frame) == ["cycles", "goodness", "valid", "settled", *problem.hypotheses] and len(frame) == 1500
    assert 0 < frame.valid.sum() == sum(each.count for each in result.solutions) < 1500 and frame.cycles.nunique() > 1
    for run in (0, 700, 1499):
        levels = result.settling.replay(run).activations
        state, row = problem.evaluate(levels[-1]), frame.loc[run]
        assert row.tolist() == [len(levels) - 1, state.goodness, state.valid, True, *levels[-1]]
    with pytest.raises(csnc.ProblemError, match="no settling runs"):
        problem.solve().frame()


def test_a_hypothesis_cannot_take_a_frames_column():
    frame = csnc.compile("hypothesis valid bias valid by -1").solve("threshold", runs=1).frame()
    assert frame.loc[0, "valid"] and frame.loc[0, "valid (activation)"] == 0


@pytest.mark.parametrize("formula", ["a <-> b", "a xor b", "a -> b", "a or b", "a and not b", "not (a and b)"])
@pytest.mark.parametrize("method", [*SETTLING, "iac(inhibition = 0.3)", "echo(min = -0.5, max = 2)"])
def test_a_formula_pushes_the_same_way_under_every_rule(formula, method):
    problem = csnc.compile(f"hypothesis a, b prefer {formula} by 0.5")
    for a in (0, 1):
        run = problem.settle(method)
        run.clamp("a", run.engine.dynamics.bounds[a])
        gain = problem.evaluate([a, 1]).goodness - problem.evaluate([a, 0]).goodness
        scale = 1 if "iac" not in method else 0.3 if "0.3" in method and gain < 0 else 0.1
        assert run.net_inputs["b"] == pytest.approx(scale * gain)
        run.clamp("b", run.engine.dynamics.bounds[0])
        assert run.goodness == pytest.approx(problem.evaluate([a, 0]).goodness)


def test_formulas_under_echo():
    def levels(statements, **options):
        return csnc.compile(f"hypothesis a, b {statements}").solve("echo", **options).best

    assert levels("prefer a <-> b", start=0).levels.tolist() == [0, 0]
    assert levels("prefer a <-> b by 0.04").levels == pytest.approx(levels("support a, b by 0.04").levels)
    assert levels("prefer a by 0.04").levels == pytest.approx(levels("bias a by 0.04").levels)
    assert levels("prefer a xor b").active == []
    assert levels("prefer a xor b bias b by 0.05").levels == pytest.approx([-0.95, 0.95], abs=0.01)


@pytest.mark.parametrize(
    ("text", "method", "period"),
    [
        ("inhibit a, b by 3 bias a, b", "echo", 2),
        ("support a to b support b to c support c to a", 'threshold(order = synchronous, start = "a")', 3),
        ("support a to b by 0.2 inhibit b to a by 0.2 support a to a by 0.15", "echo", 36),
        ("bias a by 0.001", "iac(decay = 0, cycles = 5, input = 5)", 0),
    ],
)
def test_an_oscillation_is_called_one(text, method, period):
    result = csnc.compile(f"hypothesis a, b, c {text}").solve(method)
    assert result.settling.unsettled == 1 and result.to_dict()["periods"] == ([period] if period else [])
    assert (f"oscillates, with a period of {period} cycles" if period else "It did not settle") in str(result)


@pytest.mark.parametrize("method", ["boltzmann", "sigmoid"])
def test_default_options_colour_maps(method):
    australia = csnc.load(shipped("problems") / "australia.csn")
    assert australia.solve(method, seed=1).frame().valid.mean() >= 0.9
    triangles = Delaunay(np.random.default_rng(1).random((30, 2))).simplices
    borders = {
        (min(a, b), max(a, b)) for triangle in triangles.tolist() for a, b in product(triangle, repeat=2) if a != b
    }
    planar = csnc.compile(
        """set B = {} hypothesis paint[0..29, 1..4] exactly 1 of paint[r, *] for r in 0..29
        exclusive paint[a, c], paint[b, c] for (a, b) in B, c in 1..4""",
        {"B": sorted(borders)},
    )
    assert planar.solve(method, runs=40, seed=1).frame().valid.mean() >= 0.5


def test_an_explanation_gives_weight_times_activation(csnc_command):
    arguments = "explain", shipped("problems") / "jets_and_sharks.csn", "age[in20s]", "--with", "bias name[Ken]"
    (reason,) = json.loads(csnc_command(*arguments, "--json").out)["hypotheses"]
    (support,), (opposition,) = reason["supports"], reason["opposes"]
    assert (support["line"], opposition["line"]) == (27, 22)
    assert [support["amount"], opposition["amount"]] == pytest.approx([0.6832 + 2 * 0.0382, -0.0051], abs=2e-4)
    assert support["senders"][0] == {"name": "instance[Ken]", "weight": 1, "sent": pytest.approx(0.6832, abs=1e-4)}
    assert "+1 x 0.6832  instance[Ken]" in csnc_command(*arguments).out


def test_an_explanation_knows_direction_time_and_clamps():
    text = "hypothesis a, b\nsupport a to b by 2\nclamp a to 0.5\nbias b by 3 during 1..5\nbias b by -4 during 6..9"
    explanation = csnc.compile(text).explain("a", "b", method="iac", cycles=9)
    a, b = explanation.reasons
    assert (a.forces, a.otherwise) == ([], None) and "a is held at 0.5" in str(explanation)
    assert [(force.statement.location.line, force.amount) for force in b.forces] == [(2, 1), (4, 0), (5, -4)]


@pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")
@pytest.mark.parametrize("method", ["echo", "schema"])
@pytest.mark.parametrize("writer", [generate, generate_quantities])
def test_the_lines_add_up_to_the_net_input(writer, method):
    for seed in range(25):
        problem = csnc.compile(writer.problem(seed))
        run = problem.settle(method, seed=seed, start="random")
        for unit, name in enumerate(problem.hypotheses[:4]):
            reason = with_inputs(Reason(name, True, [], None), problem.solver.lowering(), run, unit)
            assert sum(force.amount for force in reason.forces) == pytest.approx(run.net_inputs[name], abs=1e-6), seed


@pytest.mark.parametrize("statement", ["bias a during 1..2", "clamp a to 0", "tune a with decay = 0"])
@pytest.mark.parametrize("method", ["auto", "anneal", "exact", "sample"])
def test_other_methods_refuse_by_line(statement, method):
    problem = csnc.compile(f"hypothesis a\n{statement}")
    with pytest.raises(csnc.ProblemError, match=r"<text>:2:1: .* needs a settling rule"):
        problem.sample() if method == "sample" else problem.solve(method)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("bias a during 0..5", "counted from 1"),
        ("bias a during 1.5", "whole numbers"),
        ("bias a during {1, 2}", "a range or one cycle"),
        ("bias a for i in 1..2 during i", "before the loop"),
        ("bias a during 1..2 by 3", "weight comes first"),
        ("support a, b during 1..2", "only 'bias' and 'clamp'"),
        ("clamp a", "expected .*'to'"),
        ("clamp a at 1", "clamp|'to'"),
        ("clamp not a to 1", "without 'not'"),
        ("clamp a to 2", "a cannot be clamped to 2"),
        ("clamp (a or b) to 1", "needs hypotheses"),
        ("support a to (a or b)", "needs hypotheses"),
        ("tune a with dacay = 0.1", "did you mean 'decay'"),
        ("tune a with cycles = 5", "no option 'cycles' that can be tuned"),
        ("tune a with decay = 2", "decay must be from 0 to 1"),
        ("tune a with min = 0", "a has min = 0, rest = -0.1"),
        ("tune a with rest = 0, rest = 0", "given twice"),
    ],
)
def test_mistakes(statement, message):
    with pytest.raises(csnc.ProblemError, match=f"(?s)<text>:2:.*({message})"):
        csnc.compile(f"hypothesis a, b\n{statement}").solve("iac")


def test_the_new_words_are_not_reserved():
    text = """param during = 2 hypothesis to, clamp, tune
        support to to clamp by during  clamp tune to during / 4 during during  tune tune with decay = 0"""
    problem = csnc.compile(text)
    assert problem.directed_weights[1, 0] == 2 and problem.solve("iac").trace["tune"][1:4].tolist() == [-0.1, 0.5, 0.5]


def test_ground_statements_give_the_same_run():
    protocol = "bias not x[i] by 0.1 during i..2 * i for i in 0..3 where i > 0 bias x[0] during 9..1 clamp x[1] to 0.25"
    problem, _, _ = one_way(1, f"{protocol} clamp x[2..3] to 0 during 4 tune x[*] with rest = 0, decay = 1 / 3")
    again = csnc.compile("\n".join(problem.ground_statements()))
    assert np.array_equal(again.solve("iac").trace.activations, problem.solve("iac").trace.activations)


def test_replacing_a_param_reaches_the_new_statements():
    text = "param w = 1 param t = 3 hypothesis a, b support a to b by w clamp a to 1 during t"
    changed = csnc.compile(text).replace({"w": 0.4, "t": 5})
    assert changed.directed_weights[1, 0] == 0.4 and changed.solve("iac").trace["a"].argmax() == 5


@pytest.mark.parametrize(
    ("statement", "values"),
    [
        ("", [1, 2, 3]),
        ("clamp x[*, 1] to 0", [2, 3]),
        ("bias x[r, c] during 1..(2 if c == 2 else 3) for r in 1..2, c in 1..3", [1, 3]),
        ("tune x[r, c] with decay = 0.5 for r in 1..2, c in 1..3", [1, 2, 3]),
        ("support x[1, 1] to x[1, 2]", None),
    ],
)
def test_symmetry_heeds_them(statement, values):
    problem = csnc.compile(f"set C = 1..3 hypothesis x[1..2, C] exactly 1 of x[r, *] for r in 1..2 {statement}")
    assert [each.values for each in find_interchangeable(problem.network)] == ([values] if values else [])


def test_an_export_says_what_it_leaves_out(csnc_command):
    with open("a.csn", "w") as file:
        file.write("hypothesis a, b\nsupport a to b\nclamp a to 0")
    assert "a.csn:3:1: warning: an export holds only goodness" in csnc_command("compile", "a.csn", "-o", "a.npz").err
    assert csnc.load("a.npz").weights[0, 1] == 0.5
    with pytest.warns(csnc.ProblemWarning, match="leaves out"):
        csnc.load("a.csn").to_bqm()
