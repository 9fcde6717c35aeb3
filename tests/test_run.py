"""The run that `problem.settle` gives: stepping, cues, clamps and single updates."""

import numpy as np
import pytest

import csnc
from csnc.base.resources import shipped
from csnc.solve.methods import SETTLING


@pytest.fixture(scope="module")
def jets():
    return csnc.load(shipped("problems") / "jets_and_sharks.csn")


@pytest.fixture(scope="module")
def cube():
    return csnc.load(shipped("problems") / "necker.csn")


def test_a_cue_by_hand_acts_as_a_bias_does(jets):
    run = jets.settle()
    run.input("name[Ken]", 1)
    run.step(100)
    cued = csnc.load(shipped("problems") / "jets_and_sharks.csn", statements=["bias name[Ken]"]).solve()
    assert run.cycle == 100 and run.inputs == {"name[Ken]": 1}
    assert np.array_equal(run.trace.activations, cued.trace.activations)
    assert run.trace["name[Ken]"][1:4] == pytest.approx([0.34, 0.56, 0.67])
    assert cued.trace.goodness[[4, 16, 50, 100]] == pytest.approx([0.76, 1.32, 2.97, 3.31], abs=0.005)
    assert run.goodness == pytest.approx(cued.trace.goodness[-1] - run.activations["name[Ken]"])


@pytest.mark.parametrize("method", SETTLING)
def test_a_run_is_the_first_that_solve_makes(cube, method):
    run = cube.settle(method, seed=3)
    run.finish()
    result = cube.solve(method, seed=3, runs=1)
    assert run.cycle == result.settling.cycles
    assert np.array_equal(run.levels, 1.0 * result.best.state if result.best.levels is None else result.best.levels)
    assert np.array_equal(run.trace.activations, result.trace.activations)


@pytest.mark.parametrize("method", SETTLING)
def test_cues_clamps_and_releases_work_in_mid_run(method):
    run = csnc.compile("hypothesis a, b, c bias a by -1 bias b by -1 support a, b by 10 bias c by 0.1").settle(
        method, seed=1, start=0
    )
    run.clamp(["a", "b"], 0)
    run.step(300)
    run.release("a")
    run.input("a", 9)
    run.step(31)
    assert run.activations["a"] > 0.5 and run.activations["b"] == 0 and run.clamps == {"b": 0}
    run.input("a", 0)
    run.clamp("a", 1)
    run.release("b")
    run.step(31)
    assert run.activations["a"] == 1 and run.activations["b"] > 0.5
    assert len(run.trace.goodness) == 363


def test_release_frees_what_is_required():
    run = csnc.compile("hypothesis a bias a by -1 require a").settle("threshold")
    run.step()
    assert (run.activations, run.net_inputs) == ({"a": 1}, {"a": -1})
    run.release("a")
    run.step()
    assert run.activations == {"a": 0}


def test_an_update_changes_goodness_by_the_net_input(cube):
    run = cube.settle("threshold", seed=5)
    flips = 0
    for name in cube.hypotheses:
        before, goodness, net = run.activations, run.goodness, run.net_inputs[name]
        run.update(name)
        assert run.activations == before | {name: float(net > 0)}
        assert run.goodness - goodness == net * (run.activations[name] - before[name])
        flips += run.activations != before
    assert flips and run.cycle == 0


@pytest.mark.parametrize("method", ["iac", "echo", "kintsch"])
def test_updating_one_unit_gives_what_a_cycle_gives_it(cube, method):
    one, every = (cube.settle(method, seed=2, start="random") for _ in range(2))
    before = one.activations
    one.update("see[A, ful]")
    every.step()
    assert one.activations == before | {"see[A,ful]": every.activations["see[A, ful]"]}


def test_a_schedule_stays_at_its_end(cube):
    run = cube.settle("boltzmann", seed=1, cycles=5, final_temperature=1.9)
    run.step(400)
    assert len(np.unique(run.trace.activations[300:], axis=0)) > 50


def test_activations_are_an_array_to_numpy(jets):
    run = jets.settle(rest=-0.05)
    assert np.array_equal(run.activations, np.full(68, -0.05))


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda run: run.input("name[Kenn]", 1), "Ken"),
        (lambda run: run.input(3, 1), "named by a string"),
        (lambda run: run.input("name[Ken]", float("nan")), "finite"),
        (lambda run: run.clamp("name[Ken]", 2), "from -0.2 to 1"),
        (lambda run: run.step(-1), "0 or more"),
        (lambda run: run.activations["name[Kenn]"], "did you mean 'name.Ken.'"),
    ],
)
def test_bad_acts(jets, act, message):
    with pytest.raises(csnc.ProblemError, match=message):
        act(jets.settle())


def test_options_add_to_the_files_own():
    problem = csnc.compile("hypothesis a bias a by 0.05 method echo(decay = 0.2, cycles = 3)")
    for result in (problem.solve("echo(cycles = 200)"), problem.solve(cycles=200), problem.solve("echo", cycles=200)):
        assert result.settling.cycles == 200 and result.best.levels[0] == pytest.approx(0.05 / 0.25)
    assert problem.solve("echo(decay = 0.1)", decay=0.3).choice.options == {"decay": 0.3, "cycles": 3}
    assert problem.solve("iac").choice.options == {}
    added = csnc.compile("hypothesis a method echo(decay = 0.2)", statements=["method echo(cycles = 3)"])
    assert added.method.options == {"decay": 0.2, "cycles": 3}
    with pytest.raises(csnc.ProblemError, match="did you mean 'decay'"):
        problem.solve(dacay=0.1)
