"""Units that follow from others are not searched: slack bits, and a circuit in lanes."""

import naive
import numpy as np
import pytest
from glasses import job_of

import csnc
from csnc.model.evaluate import evaluate
from csnc.pipeline import flat_form
from csnc.solve.anneal.annealer import Annealer
from csnc.solve.anneal.circuit import lanes_kernel
from csnc.solve.anneal.circuit.kernel import restore
from csnc.solve.anneal.circuit.lanes import CircuitLanes
from csnc.solve.anneal.slack import find_slack
from csnc.solve.anneal.thermostat import Thermostat

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")

LABS = """param n = 9 hypothesis s[1..n]
minimize (n - k - 2 * sum((s[i] xor s[i + k]) for i in 1..n - k)) ** 2  for k in 1..n - 1
"""
CIRCUITS = [
    "",
    "maximize 3 * max(sum(s[1..4]), 2 * s[5] + (not s[6]), s[7] - s[8]) prefer (sum(s[3..8]) > 3) and s[1] by 4",
    "minimize 0.37 * abs(s[1] + s[2] - 3 * s[9]) * (s[3] or not s[4]) support s[2], s[7] by 1.1 require not s[5]",
    "hypothesis h require h <-> s[1] and (s[2] or s[3]) bias h by 1e7 exactly 2 of h, s[4..7] penalty 5",
]


def with_slack(seed):
    """Two equalities over five units, each with bits of its own, which may or may not do as slack."""
    random, lines = np.random.default_rng(seed), ["hypothesis x[1..5], y[1..2, 1..3] support x[1], x[2] by 3"]
    for row in (1, 2):
        sizes, price = [(1, 2, 4), (1, 2, 2), (1, 3, 4), (1, 1, 1)][random.integers(4)], random.integers(-2, 3)
        bits = [f"{random.choice(['', 'not '])}y[{row}, {bit}]" for bit in (1, 2, 3)]
        terms = [f"{random.integers(1, 4)} * ({random.choice(['', 'not '])}x[{i}])" for i in range(1, 6)]
        terms += [f"{size} * ({bit})" for size, bit in zip(sizes, bits, strict=True)]
        lines.append(f"require {' + '.join(terms)} == {random.integers(3, 12)}")
        lines += [f"prefer {b} by {price * s + (random.random() < 0.1)}" for s, b in zip(sizes, bits, strict=True)]
    return csnc.compile("\n".join([*lines, "bias x[i] by i - 3 for i in 1..5"]))


def test_filling_slack_gives_each_valid_state_its_own_goodness():
    found, every = 0, naive.all_states(11)
    for seed in range(60):
        problem = with_slack(seed)
        flat, (goodness, broken) = flat_form(problem.network), evaluate(problem.network, every)
        if (slack := find_slack(flat)) is None:
            continue
        others = np.setdiff1d(np.arange(11), slack.literals >> 1)
        rules, found = slack.flat.rules, found + 1
        states = np.array([s for s in every if not rules.distances(rules.totals_in(s)).any()], bool).reshape(-1, 11)
        values = naive.goodness(slack.flat.weights.toarray(), slack.flat.biases, states) + slack.flat.offset
        slack.fill(states)
        filled = evaluate(problem.network, states)
        assert not filled.broken.any() and np.array_equal(filled.goodness, values / flat.scale)
        assert {*map(bytes, states[:, others].copy())} == {*map(bytes, every[broken == 0][:, others].copy())}
        if len(states):
            result = problem.solve("anneal(sweeps = 20)", seed=1)
            assert result.best.goodness == goodness[broken == 0].max() <= result.bound
    assert 20 < found < 60


def lanes_of(text):
    network = csnc.compile(text).network
    return network, Annealer(network, flat_form(network))


@pytest.mark.parametrize("more", CIRCUITS)
def test_every_lane_of_a_circuit_has_the_goodness_of_its_state(more):
    network, annealer = lanes_of(LABS + more)
    [engine], scale = annealer.engines, flat_form(network).scale
    walker = engine.walk.walker(np.random.default_rng(0))
    restore(walker)
    lanes, first, seen = engine.lanes(walker), walker.counters["goodness"][0] + annealer.offset, set()
    lanes.counters["temperature"] = 30 * scale
    for _ in range(10):
        lanes_kernel.anneal(engine.cones, lanes, Thermostat((0.3, 0.3), engine.temperatures, 0.1), 1, 0.0, 1.0)
        states = lanes.values.reshape(-1, len(lanes.goodness))[: network.size].T > 0
        goodness, broken = evaluate(network, states)
        assert not broken.any() and (first + lanes.goodness) / scale == pytest.approx(goodness)
        seen.update(map(bytes, states.copy()))
    goodness, broken = evaluate(network, naive.all_states(network.size))
    found = annealer.assemble([engine.anneal(job_of(50))], 1)
    assert len(seen) > 20 and found.goodness[0] / scale == pytest.approx(goodness[broken == 0].max())


@pytest.mark.parametrize("more", ["at most 3 of s[*]", "exclusive s[1..3]", "integer m in 0..3 maximize m * s[1]"])
def test_rules_and_integers_keep_a_circuit_out_of_lanes(more):
    assert not isinstance(lanes_of(LABS + more)[1].engines[0], CircuitLanes)


def test_low_autocorrelation_reaches_its_known_least():
    assert csnc.compile(LABS, {"n": 27}).solve("anneal", seed=1, target=37).best.cost == 37
