"""The engine for units that no rule touches: each kernel against a naive twin, and shrinking against brute force."""

import pickle

import naive
import numba
import numpy as np
import pytest
from glasses import job_of, normal, signs, spin_glass
from numba.core import registry
from scipy.sparse import csr_array

import csnc
from csnc.lower.flatten import flatten
from csnc.solve.anneal import tuning
from csnc.solve.anneal.simd import load, store
from csnc.solve.anneal.spins import byte_products, mean_field_kernel, metropolis_kernel
from csnc.solve.anneal.spins.climb import climbed
from csnc.solve.anneal.spins.engine import Spins
from csnc.solve.anneal.spins.graph import LANE_BITS, Replicas
from csnc.solve.anneal.spins.mean_field import MeanField, is_dense
from csnc.solve.anneal.spins.metropolis import _noise
from csnc.solve.anneal.spins.recombine import recombined
from csnc.solve.anneal.spins.shrink import Contraction, Elimination

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")

BIASES = "bias x[a] by w for (a, b, w) in E where b % 3 == 0"
WEIGHTS = {
    np.int8: lambda random, count: signs(random, count) * 0.3,
    np.int16: lambda random, count: random.integers(-200, 200, count) * 1e-9,
    np.int32: lambda random, count: random.integers(-(10**5), 10**5, count) * (random.random(count) < 0.1) + 1.0,
}


def tiers(random, count):
    return random.choice([1e6, 1e3, 1.0], count) * signs(random, count)


def engine(*glass, **more):
    return Spins(flatten(spin_glass(*glass, **more).network))


def matrix_of(graph):
    return csr_array((graph.couplings, graph.columns.astype(int), graph.starts.astype(int)), [graph.size] * 2).toarray()


def values_of(graph, states):
    spins = 2.0 * np.atleast_2d(states) - 1
    return np.einsum("ri,ij,rj->r", spins, matrix_of(graph), spins) / 2


def random_bits(size, seed):
    return np.random.default_rng(seed).integers(2**16, size=size, dtype=np.uint16)


def states_of(bits):
    return bits & LANE_BITS[:, None] != 0


def splitmix(seed):
    bits = seed = (seed + 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ bits >> shift) * factor % 2**64
    return seed, bits


@pytest.mark.parametrize("dtype", WEIGHTS)
def test_a_sweep_of_the_lanes_is_metropolis_in_each_lane(dtype):
    spins = engine(30, 6, WEIGHTS[dtype], more="bias x[a] by w for (a, _, w) in E")
    flat, lanes = spins.flat, spins.metropolis
    quantised, states = lanes.quantised, lanes.random_states(np.random.default_rng(1))
    assert (quantised.dtype, quantised.exact) == (dtype, True)
    weights, biases = np.rint(flat.weights.toarray() / quantised.quantum), np.rint(flat.biases / quantised.quantum)
    expected, seed, temperature = (states[quantised.places] != 0).T.copy(), 5, np.abs(weights).max() / 2
    for unit in np.argsort(quantised.places):
        seed, bits = splitmix(seed)
        for lane, state in enumerate(expected):
            gain = (weights[unit] @ state + biases[unit]) * (-1 if state[unit] else 1)
            state[unit] ^= gain >= -int(np.float32(temperature) * _noise()[bits % 4096 + lane])
    limits = np.empty(len(_noise()), dtype)
    metropolis_kernel.sweep(quantised.rows, states, np.array([temperature]), 1, _noise(), limits, np.uint64(5))
    last = np.arange(lanes.width - 16, lanes.width)
    assert np.array_equal(states_of(lanes.bits_of(states, last))[:, :-1], expected[last])
    np.testing.assert_allclose(lanes.scores(states), naive.goodness(flat.weights.toarray(), flat.biases, expected))


def in_bytes(couplings):
    """The couplings that panels hold, rounded, and those that they leave to the rows."""
    sizes = abs(couplings)
    limits = np.minimum(sizes.max(axis=1), tuning.OUTLIER * sizes.sum(axis=1) / (sizes > 0).sum(axis=1))[:, None]
    panels = np.arange(len(sizes)) // 8
    is_left = (sizes > limits) | (panels[:, None] == panels)
    return np.where(is_left, 0, np.rint(couplings * (127 / limits)) * limits / 127), couplings * is_left


@pytest.mark.parametrize(("size", "degree", "dense"), [(37, 5, False), (75, 60, True)])
def test_mean_field_sweeps_follow_their_equations(size, degree, dense):
    """Each sweep starts from the kernel's own levels, since a level that rounds the other way would soon spread."""
    graph, motion = engine(size, degree, normal, more=BIASES).graph, tuning.MOTION._replace(jitter=0.0)
    field, couplings = MeanField(graph), matrix_of(graph)
    swarm, places = field.scattered(motion, np.random.default_rng(0)), field.places[: graph.size]
    assert not swarm.speeds.any() and np.allclose(swarm.pulls, motion.first_pull - motion.last_pull)
    rounded, exact = in_bytes(couplings) if dense else (0 * couplings, couplings)
    spreads = np.linalg.norm(couplings, axis=1) + 1e-300
    ratios = np.maximum(couplings**2 @ (1 / spreads) / spreads, tuning.LEAST_REACTION)
    for position in np.arange(6) / 10:
        levels, speeds, pulls = (each.reshape(-1, 16)[places].astype(float) for each in swarm[:3])
        field.relax(swarm, motion, 1, position, position + 0.1)
        kept = motion.first_kept + position * (motion.last_kept - motion.first_kept)
        found = swarm.levels.reshape(-1, 16)
        for i in np.argsort(places):
            if not dense or i % 8 == 0:
                sent = np.floor(levels * 16 + 0.5) / 16
            pulls[i] *= 1 - (1 - motion.hold * levels[i] ** 2) * 0.1 / (1 - position)
            net = (rounded[i] @ sent + exact[i] @ levels) / (spreads[i] * ratios[i])
            force = net - (pulls[i] + motion.last_pull) * levels[i]
            speeds[i] = kept * speeds[i] + motion.step * ratios[i] ** -tuning.INERTIA * force
            speeds[i], levels[i] = speeds[i] * (abs(levels[i] + speeds[i]) <= 1), np.clip(levels[i] + speeds[i], -1, 1)
            np.testing.assert_allclose(found[places[i]], levels[i], atol=1e-4)
            levels[i] = found[places[i]]
        for mine, theirs in (speeds, swarm.speeds), (pulls, swarm.pulls):
            np.testing.assert_allclose(theirs.reshape(-1, 16)[places], mine, atol=1e-4)
    at_once = field.scattered(motion, np.random.default_rng(0))
    field.relax(at_once, motion, 6, 0.0, 0.6)
    np.testing.assert_allclose(at_once.levels, swarm.levels, atol=1e-3)
    bits = np.empty(graph.size, np.uint16)
    mean_field_kernel.read_signs(swarm.levels, field.places, bits)
    assert is_dense(graph) == dense and exact.any() and 0 < (abs(levels) == 1).mean() < 1
    assert np.array_equal(states_of(bits).T, levels > 0)


@pytest.mark.parametrize("way", byte_products.ways(registry.cpu_target.target_context.codegen().magic_tuple()[2]))
def test_each_way_of_multiplying_bytes_is_exact_even_at_the_limits(way, monkeypatch):
    @numba.njit
    def add(totals, levels, words):
        sent = load(levels, 0), load(levels, 16), load(levels, 32), load(levels, 48)
        store(totals, 0, byte_products.add_products(load(totals, 0), sent, words, 1))

    monkeypatch.setattr(byte_products, "ways", lambda features: [way])
    random = np.random.default_rng(0)
    extremes = [(32, np.full((5, 4), weight)) for weight in (127, -127)]
    for least, weights in [(0, random.integers(-127, 128, (5, 4))), *extremes]:
        levels, totals = random.integers(least, 33, (4, 16, 4)), np.arange(16, dtype=np.int32)
        add(totals, *(each.astype(np.int8).ravel().view(np.int32) for each in (levels, weights)))
        assert np.array_equal(totals, np.arange(16) + np.einsum("qlb,qb->l", levels, weights[1:]))


@pytest.mark.parametrize("weights", [signs, normal, tiers])
def test_a_climb_flips_each_spin_that_gains_and_gives_the_values(weights):
    graph = engine(30, 4, weights, more=BIASES).graph
    bits, couplings = random_bits(graph.size, 0), matrix_of(graph)
    expected = states_of(bits)
    for spin in list(range(graph.size)) * tuning.POLISH_SWEEPS:
        inputs = (2.0 * expected - 1) @ couplings[spin]
        expected[:, spin] = np.where(inputs == 0, expected[:, spin], inputs > 0)
    found = climbed(graph, bits, job_of(1))
    assert np.array_equal(states_of(found.bits), expected)
    np.testing.assert_allclose(found.values, values_of(graph, expected))


@pytest.mark.parametrize("weights", [signs, normal, tiers])
def test_elimination_keeps_the_best_of_every_state_that_is_left(weights):
    sizes = set()
    for seed in range(25):
        graph = engine(12, 3 + seed % 4, weights, seed, BIASES if seed % 2 else "").graph
        elimination, every = Elimination(graph), naive.all_states(graph.size)
        small, kept = elimination.small, np.arange(graph.size)
        for _, _, members in elimination.rounds:
            kept = kept[members]
        bits, values = random_bits(small.size, seed), values_of(graph, every)
        lifted = values_of(graph, states_of(elimination.lifted(bits, np.random.default_rng(0))))
        best = [values[(every[:, kept] == state).all(axis=1)].max() for state in states_of(bits)]
        assert lifted == pytest.approx(best, abs=1e-6) and np.ptp(lifted - values_of(small, states_of(bits))) < 1e-6
        sizes.add(small.size)
    assert 0 in sizes and len(sizes) > 3


@pytest.mark.parametrize("seed", range(8))
def test_a_contracted_graph_holds_its_parents_and_values_states_alike(seed):
    graph = engine(40, 3, normal, seed, BIASES).graph
    replicas, parents = climbed(graph, random_bits(graph.size, seed), job_of(1)), 2 + seed % 3
    contraction = Contraction(graph, replicas, parents)
    small = contraction.small()
    states = np.vstack([np.ones(small.size, bool), states_of(random_bits(small.size, seed))])
    lifted = values_of(graph, [contraction.lifted(state) for state in states])
    assert small.size < graph.size and lifted[0] == pytest.approx(replicas.values.max())
    assert np.ptp(lifted - values_of(small, states)) < 1e-9
    for parent in replicas.states(replicas.ranking[:parents]):
        assert len(set(zip(contraction.labels, parent == contraction.best, strict=True))) == small.size


def test_recombining_never_loses_and_mostly_gains():
    gains = []
    for seed in range(20):
        graph = engine(150, 3, normal, seed, BIASES).graph
        bits = climbed(graph, random_bits(graph.size, seed), job_of(1)).bits
        replicas = Replicas(bits, values_of(graph, states_of(bits)))
        gains.append(values_of(graph, recombined(graph, replicas, job_of(1), 10))[0] - replicas.values.max())
    assert min(gains) > -1e-9 and np.median(gains) > 1


@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize("more", ["", BIASES, "bias x[*] by -9 bias x[a] by 20 for a in 0..3"])
@pytest.mark.parametrize("weights", [signs, normal, tiers])
def test_runs_reach_the_best_and_report_their_true_goodness(weights, more, independent):
    for seed in range(6):
        spins = pickle.loads(pickle.dumps(engine(14, [2, 7, 30][seed % 3], weights, seed, more)))
        found = spins.anneal(job_of(400, seed, 16, seed % 2, independent))
        dense, biases = spins.flat.weights.toarray(), spins.flat.biases
        assert found.goodness == pytest.approx(naive.goodness(dense, biases, found.states), abs=1e-6)
        if weights is not tiers or not independent:
            assert found.goodness.max() == pytest.approx(naive.goodness(dense, biases, naive.all_states(14)).max())


def test_rounding_in_a_cut_of_real_weights_is_not_taken_for_a_bias():
    assert not engine(400, 800, lambda random, count: random.random(count)).is_biased


@pytest.mark.parametrize("more", ["", "bias x[3] by 0.5"])
def test_a_dense_graph_with_outliers_and_idle_spins_reaches_its_planted_state(more):
    random = np.random.default_rng(0)
    hidden, (first, second) = signs(random, 90), np.triu_indices(87, 1)
    weights = -np.rint(1 + random.lognormal(0, 3, len(first))) * hidden[first] * hidden[second]
    text = "set E = {} hypothesis x[0..89] prefer x[a] xor x[b] by w for (a, b, w) in E "
    problem = csnc.compile(text + more, {"E": np.c_[first, second, weights]})
    spins = Spins(flatten(problem.network))
    state = spins.mean_field_runs(job_of(50, runs=16, independent=True)).states[0]
    assert is_dense(spins.graph) and len(set(state[:87] == (hidden[:87] > 0))) == 1


def test_a_short_run_of_a_very_large_graph_goes_without_elimination(monkeypatch):
    monkeypatch.setattr(tuning, "VERY_LARGE", 100)
    spins = engine(600, 3, normal, more=BIASES)
    found = spins.anneal(job_of(16))
    assert "_eliminated" not in vars(spins) and found.goodness < spins.anneal(job_of(200)).goodness
    assert found.goodness == pytest.approx(
        naive.goodness(spins.flat.weights.toarray(), spins.flat.biases, found.states)
    )


@pytest.mark.parametrize("independent", [False, True])
def test_metropolis_on_a_dense_graph_keeps_to_the_work_that_was_planned(independent, monkeypatch):
    spins, made = engine(300, 900, normal, more=BIASES), []
    monkeypatch.setattr(spins.metropolis, "_sweep", lambda states, temperatures, _: made.append(len(temperatures)))
    spins.anneal(job_of(1000, variant=1, independent=independent))
    assert 1000 * spins.work < sum(made) * spins.metropolis.work < 2500 * spins.work


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_couplings_whose_squares_underflow_still_anneal():
    tiny, plain = engine(80, 40, lambda random, count: 1e-180 * normal(random, count)), engine(80, 40, normal)
    found, wanted = (spins.mean_field_runs(job_of(200, runs=16, independent=True)).goodness for spins in (tiny, plain))
    assert found.max() * 1e180 > 0.9 * wanted.max()


def test_merging_takes_the_better_of_each_region():
    spins = engine(200, 2, normal, more=BIASES)
    first, second = (spins._results(climbed(spins.graph, random_bits(201, n), job_of(1)), np.arange(1)) for n in (0, 1))
    merged = spins.merge(first, second)
    assert merged.goodness > max(first.goodness, second.goodness)
    assert merged.goodness == pytest.approx(
        naive.goodness(spins.flat.weights.toarray(), spins.flat.biases, merged.states)
    )


def test_a_planted_state_of_a_large_lattice_is_found():
    random, sites = np.random.default_rng(0), np.arange(3600).reshape(60, 60)
    hidden, pairs = signs(random, 3600), [np.c_[sites.ravel(), np.roll(sites, 1, k).ravel()] for k in (0, 1)]
    edges = [(a, b, int(random.integers(1, 9) * hidden[a] * hidden[b])) for a, b in np.vstack(pairs).tolist()]
    text = "set E = {} hypothesis x[0..3599] prefer x[a] <-> x[b] by w for (a, b, w) in E"
    problem = csnc.compile(text, {"E": edges})
    assert problem.solve("anneal", seed=1).status == "optimal"
