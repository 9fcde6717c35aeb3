"""Layouts and tours: that they are recognised just when they should be, and their kernels against scoring afresh."""

from itertools import permutations

import numpy as np
import pytest
from glasses import job_of

import csnc
from csnc.pipeline import flat_form
from csnc.solve.anneal import tuning
from csnc.solve.anneal.annealer import Annealer
from csnc.solve.anneal.permutations.engine import Layouts, Tours
from csnc.solve.anneal.permutations.kernels import anneal_layout, anneal_tour

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")

SQUARE = "hypothesis x[0..6, 0..6] exactly 1 of x[i, *] for i in 0..6 exactly 1 of x[*, k] for k in 0..6\n"
SPARE = "hypothesis x[0..4, 0..6] exactly 1 of x[i, *] for i in 0..4 at most 1 of x[*, k] for k in 0..6\n"
FLOWS = "inhibit x[i, k], x[j, m] by f * d for (i, j, f) in F, (k, m, d) in D where i < {0} and j < {0}\n"
COSTS = "bias x[i, k] by f for (i, k, f) in F where i < 5\n"
RING = "inhibit x[a, t], x[b, (t + 1) % 7] by d for (a, b, d) in D, t in 0..6\n"
PATH = "inhibit x[t, a], x[t + 1, b] by d for (a, b, d) in D, t in 0..5\n"
CASES = {
    "layout": (SQUARE + FLOWS.format(7), Layouts),
    "layout with spare places and costs": (SPARE + FLOWS.format(5) + COSTS, Layouts),
    "assignment": (SQUARE + COSTS, Layouts),
    "ring": (SQUARE + RING, Tours),
    "ring from a fixed city": (SQUARE + RING + "require x[3, 0]", Tours),
    "path": (SQUARE + PATH, Tours),
    "ring with costs by stop": (SQUARE + RING + COSTS, Layouts),
    "ring with one dear leg": (SQUARE + RING + "inhibit x[a, 2], x[b, 3] by d for (a, b, d) in D", Layouts),
}


def annealer_of(text, seed=0, symmetric=False):
    flows, distances = np.random.default_rng(seed).integers(0, 20, (2, 7, 7))
    tables = {"F": flows, "D": distances + distances.T if symmetric else distances}
    params = {name: [(*cell, int(value)) for cell, value in np.ndenumerate(table)] for name, table in tables.items()}
    network = csnc.compile(f"set F = {{}} set D = {{}} {text}", params).network
    return Annealer(network, flat_form(network))


def goodness_of(engine, orders):
    chosen = engine.units[np.arange(len(engine.units)), np.atleast_2d(orders)[:, : len(engine.units)]]
    weights = engine.flat.weights.toarray()
    return engine.flat.biases[chosen].sum(1) + weights[chosen[:, :, None], chosen[:, None]].sum((1, 2)) / 2


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_each_kind_is_recognised_and_solved(name, symmetric):
    for seed in range(3):
        [engine] = annealer_of(CASES[name][0], seed, symmetric).engines
        best = goodness_of(engine, list(permutations(range(engine.units.shape[1])))).max()
        found = engine.anneal(job_of(100, seed))
        assert type(engine) is CASES[name][1] and found.goodness[0] == best <= engine.bound
        assert [part.sum() for part in engine.flat.score(found.states[0])] == [best, 0]


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + RING + "require not x[1, 1] or x[2, 3]",
        SQUARE + "support x[i, k], x[j, m] by (i * j + 3 * k * m * i + j * m) % 11 for (i, k, _) in F, (j, m, _) in D",
        SQUARE.replace("exactly", "at most") + FLOWS.format(7),
        SQUARE + COSTS + "at most 1 of x[0, 0], x[1, 1], x[2, 2]",
    ],
)
def test_anything_more_is_left_to_the_walk(text):
    assert not any(isinstance(engine, Layouts | Tours) for engine in annealer_of(text).engines)


def test_products_are_taken_only_if_they_give_every_weight():
    """A few stray weights may or may not come out as products. If they do, a swap must be worth what it seems."""
    taken = 0
    for seed in range(30):
        cells = np.random.default_rng(seed).integers(4, size=(seed % 6 + 1, 4))
        [engine] = annealer_of(SQUARE + " ".join("support x[{}, {}], x[{}, {}]".format(*c) for c in cells)).engines
        if isinstance(engine, Layouts):
            order, taken = np.random.default_rng(seed).permutation(7), taken + 1
            for shuffled in (order, *(np.r_[first, 4:7] for first in permutations(range(4)))):
                fields = engine.layout(shuffled).fields[:, :7] + engine.biases
                assert fields[range(7), shuffled].sum() / 2 == pytest.approx(goodness_of(engine, shuffled)[0])
    assert 5 < taken < 30


def test_a_cold_layout_makes_each_swap_that_gains():
    [engine] = annealer_of(CASES["layout with spare places and costs"][0]).engines
    order = np.arange(7, dtype=np.uint32)
    expected, run = order.copy(), engine.run(job_of(1), order, tuning.TOUR_RATES, 1)
    for _ in range(20):
        for a in range(7):
            for b in range(a):
                swapped = expected.copy()
                swapped[[a, b]] = expected[[b, a]]
                expected = swapped if goodness_of(engine, swapped) > goodness_of(engine, expected) else expected
    run.counters["temperature"] = 1e-6
    anneal_layout(engine.layout(order), run, 1, 0.0, 1.0)
    assert goodness_of(engine, order) == goodness_of(engine, expected) > goodness_of(engine, np.arange(7))


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("name", ["ring", "path", "layout", "layout with spare places and costs"])
def test_the_running_goodness_stays_true(name, symmetric):
    [engine], seen = annealer_of(CASES[name][0], 1, symmetric).engines, set()
    is_tour = isinstance(engine, Tours)
    order = np.arange(len(engine.legs) if is_tour else 7, dtype=np.uint32)

    def goodness(order):
        return goodness_of(engine, np.roll(order, -1 - order.argmax()) if name == "path" else order)[0]

    run, first = engine.run(job_of(1), order, (0.3, 0.3), 1), goodness(order)
    anneal, state = (anneal_tour, engine.tour(order)) if is_tour else (anneal_layout, engine.layout(order))
    for _ in range(30):
        anneal(state, run, 1, 0.0, 0.1)
        assert sorted(order) == list(range(len(order)))
        assert first + run.counters["goodness"][0] == pytest.approx(goodness(order))
        assert first + run.counters["best_goodness"][0] == pytest.approx(goodness(run.best))
        seen.add(order.tobytes())
    assert len(seen) > 10


@pytest.mark.parametrize("barred", [1000, 10**9])
def test_a_hidden_one_way_tour_is_found(barred):
    random = np.random.default_rng(0)
    hidden, distances = random.permutation(40), random.integers(20, 100, (40, 40))
    distances[random.random((40, 40)) < 0.2] = barred
    distances[hidden, np.roll(hidden, -1)] = 10
    text = (SQUARE + RING).replace("6", "39").replace("7", "40")
    problem = csnc.compile("set D = {} " + text, {"D": [(*cell, int(d)) for cell, d in np.ndenumerate(distances)]})
    assert problem.solve("anneal", seed=1, target=-400).best.goodness == -400


def test_a_unit_that_is_forced_twice_beside_a_contradiction_is_no_table():
    text = "hypothesis a, b, c, d require a require b require not c"
    text += " require not a or not b  require c or d  require not a or d"
    best = csnc.compile(text).solve("anneal", seed=0).best
    assert (best.faults, best.active) == (1, ["a", "b", "d"])
