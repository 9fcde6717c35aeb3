"""The sampling kernels agree with their twins, and the moves reach every valid state."""

from itertools import islice
from math import exp

import generate
import generate_quantities
import naive_sampling as twin
import numba
import numpy as np
import pytest

import csnc
from csnc.analysis.sampling import pieces
from csnc.analysis.sampling.chains import computed_form
from csnc.analysis.sampling.engine import Record
from csnc.analysis.sampling.fairness import fair_moves
from csnc.analysis.sampling.lanes import lanes_for
from csnc.analysis.sampling.listing import NoValidState
from csnc.analysis.sampling.mixing import measure_mixing
from csnc.analysis.sampling.vectors import VECTOR, thresholds
from csnc.analysis.sampling.walk import Walk
from csnc.solve.anneal.simd import load, store

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")
WRITERS = [generate.problem, generate.assignment_problem, generate_quantities.problem]


def networks(writer, seeds):
    for seed in seeds:
        try:
            network = csnc.compile(writer(seed)).network
        except csnc.ProblemError:
            continue
        if network.size <= 13:
            yield network


def recorded(engine, block, size, samples, spacing):
    record = Record(
        spacing, np.zeros((size, engine.width), np.int32), np.zeros((samples, engine.width, size), bool), 0, 0
    )
    engine.advance(block, 0, 3, record)
    engine.advance(block, 3, samples * spacing, record)
    assert (record.counts == record.states.sum(axis=0).T).all()
    return record.states


@pytest.mark.parametrize("gain", [0, 0.1, 0.5, 0.6, 3, 20])
def test_the_rule_has_detailed_balance(gain):
    assert twin.chance(gain) == pytest.approx(exp(gain) * twin.chance(-gain))


def test_thresholds_are_right_to_a_floats_precision():
    @numba.njit
    def fill(bits, found, scale):
        for first in range(0, len(bits), VECTOR):
            store(found, first, thresholds(load(bits, first), scale))

    bits = np.concatenate([np.geomspace(1, 2**32 - 1, 2048) - 1, np.linspace(0, 2**32 - 1, 2048)]).astype(np.uint32)
    found = np.zeros(len(bits), np.int32)
    fill(bits.view(np.int32), found, np.float32(2**25))
    wanted = [twin.threshold(((word >> 1) + 0.5) / 2**31) for word in bits.tolist()]
    np.testing.assert_allclose(found / 2**25, wanted, rtol=3e-7, atol=3e-7)


def test_the_lanes_agree_with_their_twin():
    problem = csnc.compile(
        "hypothesis x[1..70] bias x[i] by sqrt(i) / 4 - 1 for i in 1..70 "
        "support x[i], x[j] by (i * j % 7 - 3) / 3.1 for i in 1..69, j in 1..69 where i < j and (i + j) % 9 == 0"
    )
    flat = computed_form(problem.network)
    lanes = lanes_for(flat, fair_moves(problem.network, flat), 0.7)
    block = lanes.start(np.random.default_rng(0), np.zeros(lanes.width))
    starts, words = block.states.T != 0, block.seeds.T.copy()
    states = recorded(lanes, block, 70, 10, 2)
    for lane in range(lanes.width):
        random = islice(twin.xoshiro(words[lane % VECTOR]), lane // VECTOR, None, 2)
        sweeps = twin.lane(problem.weights.toarray(), problem.biases, 0.7, starts[lane], random)
        assert (states[:, lane] == list(islice(sweeps, 1, 20, 2))).all()


def test_the_lanes_decline_weights_that_they_would_blur():
    network = csnc.compile("hypothesis a, b, c bias a by 0.3 inhibit b, c by 1000000").network
    flat = computed_form(network)
    assert lanes_for(flat, fair_moves(network, flat), 1) is None
    assert lanes_for(flat, fair_moves(network, flat), 1000) is not None


@pytest.mark.parametrize("writer", WRITERS)
def test_the_walk_agrees_with_its_twin(writer):
    compared = 0
    for network in networks(writer, range(50)):
        if not len(twin.distribution(network, 1)[0]):
            continue
        flat = computed_form(network)
        moves = fair_moves(network, flat)
        walk = Walk(flat, moves, 2.5)
        block = walk.start(np.random.default_rng(0), np.zeros(walk.width))
        sweeps = twin.walk(network, moves, 2.5, block[5].values[: network.size] != 0, block[5].seed[0])
        assert (recorded(walk, block, network.size, 4, 1)[:, 5] == list(islice(sweeps, 4))).all()
        compared += 1
    assert compared > 15


def check_reach(network):
    valid = set(map(tuple, twin.distribution(network, 1)[0].tolist()))
    try:
        moves = fair_moves(network, computed_form(network))
    except NoValidState:
        assert not valid
        return False
    except csnc.ProblemError as error:
        assert "cannot be sampled fairly" in str(error)
        return False
    assert valid
    assert twin.reachable(moves, valid) == valid
    return len(moves.rules) > 0


@pytest.mark.parametrize("most_listed", [2, 5])
@pytest.mark.parametrize("writer", WRITERS)
def test_moves_reach_every_valid_state_or_the_rules_are_refused(writer, most_listed, monkeypatch):
    """Pieces are kept small, as they are beside a large problem, so that peeling has to do the work."""
    monkeypatch.setattr(pieces, "MOST_LISTED", most_listed)
    assert sum(map(check_reach, networks(writer, range(100 * most_listed, 100 * most_listed + 60)))) > 5


def counts_of(states):
    """From [sample, chain, unit]."""
    return np.array([half.sum(axis=0).T for half in np.split(states, 2)])


def test_mixing_measures_a_known_autocorrelation():
    turns = np.random.default_rng(0).random((1000, 640, 1)) < 0.1  # A lag of 0.9 / 0.1 samples.
    states = np.logical_xor.accumulate(turns)
    mixing, halves = measure_mixing(counts_of(states), 500, 1), np.hstack(np.split(states[..., 0], 2))
    within = halves.var(axis=0, ddof=1).mean()
    assert mixing.r_hat == pytest.approx(np.sqrt(499 / 500 + halves.mean(axis=0).var(ddof=1) / within))
    assert mixing.lag == pytest.approx(9, rel=0.1)
    assert mixing.is_mixed


def test_mixing_sees_chains_that_differ_a_little_in_many_units():
    shares = np.where(np.arange(64) % 2, 0.42, 0.58)[:, None]
    mixing = measure_mixing(counts_of(np.random.default_rng(0).random((160, 64, 100)) < shares), 80, 1)
    assert mixing.r_hat < 1.05
    assert not mixing.is_mixed
