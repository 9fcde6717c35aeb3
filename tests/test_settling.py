"""The settling rules against reference values, naive twins, and what theory says of them."""

import csv
import json
from itertools import pairwise

import naive
import numpy as np
import pytest
from clocks import TickingClock

import csnc
from csnc.base.resources import shipped

PROBLEMS = shipped("problems")
TYPICAL = ["Art", "Sam", "Clyde", "Mike", "Jim", "John", "Lance", "George", "Pete", "Fred", "Gene", "Ralph"]

# Every positive unit after 100 cycles of the original program. A leading _ marks an instance.
PROBES = {
    "bias name[Ken]": "Ken .8064, _Ken .6832, HS .5244, Sharks Single .5065, Burglar .3783, in20s .3782, "
    "_Nick _Neal .2383, _Rick .0384, _Pete _Fred _Earl .0382, in30s .0051",
    "bias gang[Sharks], age[in20s]": "Sharks in20s .8247, _Ken .6620, HS Single .6187, Ken .3391, _Nick .3071, "
    "_Fred .3070, _Neal .3069, _Pete .3068, Burglar .2456, Pusher .1138, Bookie .1134",
    "bias name[Lance]": "Lance .8061, _Lance .6734, Jets JH Burglar .6658, in20s .6326, Married .5494, _John .5490, "
    "_Jim _George .3884, _Al .2947, Divorced .0886",
    "bias name[Lance] inhibit instance[Lance], occupation[Burglar]": "Lance .8033, Jets JH .6512, in20s .6147, "
    "_Lance .5931, Burglar .5701, _John .5459, Married .5418, _Jim _George .3611, _Al .2964, Divorced .0485",
    "bias gang[Jets]": "Jets .8401, in20s JH Single .5118, Pusher Burglar Bookie .1592, "
    f"_{' _'.join(TYPICAL)} .1567, {' '.join(TYPICAL)} .0047",
    "bias age[in20s], education[JH]": "JH .8538, in20s .8502, Jets Burglar .6877, _John _Lance .6001, "
    "_Jim _George .5724, Married .4566, Divorced .3497, _Al .1774, John Lance .1388, Jim George .0900",
}
ECHO2 = [0.5109, 0.3507, 0.6272, 0.6154, 0.5300, 0.6134, 0.6244, 0.6001, 0.8893, 0.7709, 0.8184, 0.5495, 0.7691, 0.3697]
ECHO2 += [-0.7737, -0.7647, -0.7737, -0.2279, -0.6715, -0.6715]


@pytest.fixture(scope="module")
def cube():
    return csnc.load(PROBLEMS / "necker.csn")


def random_network(seed, size=6):
    random = np.random.default_rng(seed)
    terms = [(i, j, random.normal()) for i in range(size) for j in range(i + 1)]
    return csnc.compile(
        f"set T = {{}} hypothesis x[0..{size - 1}] support x[i], x[j] by w for (i, j, w) in T", {"T": terms}
    )


@pytest.mark.parametrize("probe", PROBES)
def test_jets_and_sharks(probe):
    activations = csnc.load(PROBLEMS / "jets_and_sharks.csn", statements=[probe]).solve().best.activations
    positive = {
        "_" * name.startswith("instance") + name[name.index("[") + 1 : -1]: a
        for name, a in activations.items()
        if a > 0
    }
    expected = {name: float(entry.split()[-1]) for entry in PROBES[probe].split(", ") for name in entry.split()[:-1]}
    assert positive == pytest.approx(expected, abs=5e-3 if "Jets]" in probe else 1e-4)


def test_echo_on_lavoisier():
    result = csnc.load(PROBLEMS / "lavoisier.csn").solve()
    assert (result.settling.cycles, result.settling.unsettled) == (74, 0)
    assert result.best.levels == pytest.approx(ECHO2, abs=1e-4)


def test_the_grossberg_form_gives_popcos_saved_run():
    problem = csnc.load(PROBLEMS / "lavoisier.csn", {"excitation": 0.1, "inhibition": 0.2})
    method = "echo(decay = 0.1, max = 0.99, min = -0.99, sending = positive, form = grossberg, cycles = 5)"
    assert problem.solve(method).best.levels[[0, 8, 14, 17]] == pytest.approx(
        [0.1963, 0.1348, -0.0136, 0.0209], abs=1e-4
    )


def test_the_cubes_landscape(cube):
    landscape = cube.landscape()
    assert [peak.goodness for peak in landscape.maxima()] == [16] * 2 + [12] * 12 + [8] * 3
    assert [peak.goodness for peak in landscape.maxima(strict=False)][17:] == [6] * 4
    assert np.array_equal(landscape.goodness, naive.goodness(cube.weights.toarray(), cube.biases, landscape.states))


@pytest.mark.parametrize(
    ("method", "whole", "mixed"),
    [
        ("schema", 0.675, 0.325),
        ("schema(strength = 0.1, cycles = 100)", 0.796, 0.205),
        ("schema(strength = 2)", 0.366, 0.624),
        ("schema(order = shuffled)", 0.79, 0.21),
        ("boltzmann", 0.534, 0.253),
        ("boltzmann(cycles = 200)", 0.974, 0.025),
    ],
)
def test_the_cubes_outcome_frequencies(cube, method, whole, mixed):
    solutions = cube.solve(method, runs=10_000, seed=1).solutions
    shares = [sum(s.count for s in solutions if s.goodness == level) / 10_000 for level in (16, 12)]
    assert shares == pytest.approx([whole, mixed], abs=0.025)
    assert solutions[0].count == pytest.approx(solutions[1].count, rel=0.15)


@pytest.mark.parametrize("seed", range(20))
def test_threshold_never_lowers_goodness_and_ends_at_a_local_maximum(seed):
    problem = random_network(seed)
    result = problem.solve("threshold", runs=5, seed=seed)
    assert (np.diff(result.trace.goodness) >= -1e-12).all()
    assert {tuple(s.active) for s in result.solutions} <= {tuple(s.active) for s in problem.landscape().maxima()}


@pytest.mark.parametrize("seed", range(3))
def test_boltzmann_at_a_fixed_temperature_samples_the_exact_distribution(seed):
    problem = random_network(seed, 4)
    exact = np.exp(0.4 * problem.landscape().goodness / 0.7)
    sampled = np.zeros(16)
    for solution in problem.solve("boltzmann(temperature = 0.7, cycles = 30)", runs=40_000, seed=seed).solutions:
        sampled[solution.state @ (1 << np.arange(4))] = solution.count / 40_000
    assert sampled == pytest.approx(exact / exact.sum(), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_sigmoid_never_lowers_goodness_plus_entropy(seed):
    trace = random_network(seed).solve("sigmoid(gain = 2)", runs=1, seed=seed).trace
    on = trace.activations
    entropy = -(on * np.log(on) + (1 - on) * np.log(1 - on)).sum(axis=1)
    assert (np.diff(trace.goodness + entropy / 2) > -1e-12).all()


@pytest.mark.parametrize("seed", range(5))
def test_kernels_match_their_twins(seed):
    problem = random_network(seed)
    weights, biases = problem.weights.toarray(), problem.biases
    together = [step.activations for step in problem.steps("iac(cycles = 8)")]
    for before, after in pairwise(together):
        assert after == pytest.approx(naive.iac_cycle(weights, biases, before))
    for method, update in naive.UNIT_RULES.items():
        before, after = (step.activations for step in problem.steps(method, seed=seed))
        assert any(np.allclose(after, cycle) for cycle in naive.shuffled_cycles(update, weights, biases, before))


@pytest.mark.parametrize("method", ["threshold", "sigmoid", "schema", "boltzmann", "iac", "echo"])
def test_clamps_hold_and_the_trace_ends_at_the_best_solution(method):
    problem = csnc.load(PROBLEMS / "necker.csn", statements=["require see[B, ful] and not see[B, bul]"])
    result = problem.solve(method, runs=1500, seed=2)
    on, off = (result.trace.activations[:, problem.hypotheses.index(f"see[B,{c}]")] for c in ("ful", "bul"))
    assert (on == 1).all() and (off <= 0).all() and sum(s.count for s in result.solutions) == 1500
    assert result.trace.activations[-1] == pytest.approx(
        1.0 * result.best.state if result.best.levels is None else result.best.levels
    )


def test_a_chosen_start_decides_the_reading(cube):
    for options in ({"method": 'schema(start = "see[B, *]")'}, {"method": "schema", "start": {"see[B, *]": 0.9}}):
        (solution,) = cube.solve(**options).solutions
        assert solution.active == cube.hypotheses[8:]


def test_steps_replay_a_single_run(cube):
    steps = list(cube.steps("schema", seed=4))
    assert [step.cycle for step in steps] == list(range(21))
    assert np.array_equal(steps[-1].activations, cube.solve("schema", runs=1, seed=4).best.levels)


def test_cycles_and_tolerance():
    problem = csnc.load(PROBLEMS / "lavoisier.csn")
    short, exact = (problem.solve(f"echo({option})") for option in ("cycles = 10", "tolerance = 1e-12"))
    assert "It did not settle" in str(short) and len(short.trace.goodness) == 11
    assert "Settled within" in str(exact) and exact.best.levels[1] == pytest.approx(0.343069, abs=1e-6)


@pytest.mark.parametrize(
    "method", ["schema(istr = 1)", "iac(decay = 2)", "iac(min = 2)", "schema(start = 3)", 'echo(start = "x")']
)
def test_bad_options(cube, method):
    with pytest.raises(csnc.ProblemError):
        cube.solve(method)


def test_the_command_prints_attractors_and_bars_and_writes_a_trace(csnc_command):
    arguments = "solve", PROBLEMS / "necker.csn", "--method", "schema", "--seed", 1
    out = csnc_command(*arguments, "--trace", "t.csv").out
    assert "Attractors" in out and "A: bul bur ful fur bll blr fll flr" in out and "#" * 20 in out
    with open("t.csv", newline="") as stream:
        header, *rows = csv.reader(stream)
    best = json.loads(csnc_command(*arguments, "--json").out)["solutions"][0]
    assert len(rows) == 21 and dict(zip(header[2:], map(float, rows[-1][2:]), strict=True)) == best["activations"]
    assert csnc_command("solve", PROBLEMS / "necker.csn", "--trace", "t.csv").code == 2


def test_a_clamps_penalty_is_no_part_of_a_traces_goodness():
    trace = csnc.compile("hypothesis a, b bias a support a, b require not b").solve("iac").trace
    a, b = trace.activations[-1]
    assert trace.goodness[-1] == pytest.approx(a) and b == -0.2


def test_a_run_that_time_cuts_short_says_so_and_traces_only_what_it_did(cube):
    result = cube.solve("schema(cycles = 1e11)", runs=1, time=0.04, clock=TickingClock(0.01))
    assert "not final states" in str(result) and len(result.trace.goodness) == result.settling.cycles + 1


def test_a_slow_sigmoid_has_not_settled_just_because_its_steps_are_small(cube):
    assert cube.solve("sigmoid(gain = 1, rate = 0.001)", runs=5, seed=1).settling.unsettled == 5
