"""Tabu search over conflicts: its kernel against a naive twin, and what it finds."""

from itertools import combinations

import numpy as np
import pytest
from glasses import job_of

import csnc
from csnc.pipeline import flat_form
from csnc.solve.anneal import tuning
from csnc.solve.anneal.annealer import Annealer
from csnc.solve.anneal.conflicts import kernel
from csnc.solve.anneal.conflicts.colouring import Colouring
from csnc.solve.anneal.conflicts.packing import Packing

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")

PAINT = """hypothesis p[0..n - 1, 1..k] exactly 1 of p[v, *] for v in 0..n - 1
exclusive p[a, c], p[b, c] for (a, b) in E, c in 1..k"""
PACK = "hypothesis x[0..n - 1] exclusive x[a], x[b] for (a, b) in E bias x[v] by 1 + v * k % 7 for v in 0..n - 1"
COVER = "hypothesis x[0..n - 1] require x[a] or x[b] for (a, b) in E bias x[v] by -1 - v * k % 7 for v in 0..n - 1"


def problem_of(text, n, k, density, seed=0, planted=None):
    random = np.random.default_rng(seed)
    edges = [(a, b) for a, b in combinations(range(n), 2) if random.random() < density and (a - b) % (planted or n)]
    return csnc.compile(f"param n = {n} param k = {k} set E = {{}} {text}", {"E": edges})


def engine_of(problem):
    [engine] = Annealer(problem.network, flat_form(problem.network)).engines
    return engine


@pytest.mark.parametrize(("text", "k", "growth"), [(PAINT, 4, 0), (PAINT, 4, 20), (PAINT, 17, 2), (PACK, 3, 0)])
def test_each_move_is_the_least_loss_that_is_not_tabu(text, k, growth):
    tabu = engine_of(problem_of(text, 30, k, 0.97 if k > 16 else 0.5)).tabu.tabu
    options, search, places = tabu.options, tabu.search(np.random.default_rng(0)), tabu.places
    rivals, ranges = np.zeros([len(options.values)] * 2), options.range_of
    for option in places:
        rivals[option, options.rivals[options.starts[option] : options.starts[option + 1]]] = 1
    tabu.begin(search, np.zeros(0, int))
    best, counters, style = 0, search.counters[0], tuning.TabuStyle(3.0, 0.3, 0.01, growth)
    for move in range(1, 400):
        before, losses = search.on.copy(), rivals @ (search.on * search.worths) - search.worths
        is_open = ~np.isin(ranges, ranges[before]) if options.one_each else ~before
        allowed = [option for option in places if is_open[option] and search.barred[option] <= move]
        kernel.step(options, search, style, 1, np.inf)
        taken = np.flatnonzero(search.on & ~before)
        assert losses[taken].tolist() == sorted(losses[allowed])[:1]
        assert np.array_equal(search.on & before, before & ~rivals[taken].any(axis=0))
        assert (search.barred[before & ~search.on] > move).all()
        assert np.array_equal(search.losses[places], (rivals @ (search.on * search.worths) - search.worths)[places])
        best = max(best, options.values[search.on].sum())
        assert counters["best_value"] == best == options.values[search.best].sum()
    assert (search.worths > options.values).any() == bool(growth)


@pytest.mark.parametrize("seed", range(10))
def test_a_child_takes_the_largest_class_of_each_parent_in_turn(seed):
    random = np.random.default_rng(seed)
    parents, order, child = random.integers(-1, 5, (2, 40)), random.permutation(5), np.empty(40, np.int64)
    kernel.cross(parents, order, np.zeros((2, 6), np.int64), child)
    expected = np.full(40, -1)
    for colour in range(5):
        expected[max(((parents[colour % 2] == own) & (expected < 0) for own in order), key=sum)] = colour
    assert np.array_equal(child, expected)


@pytest.mark.parametrize("more", ["", " require p[0, 1] require not p[1, 2]"])
def test_a_hidden_colouring_is_found_and_a_near_miss_is_counted(more):
    for colours, is_possible in ((6, True), (5, False)):
        engine = engine_of(problem_of(PAINT + more, 60, colours, 0.6, planted=6))
        found = engine.anneal(job_of(400))
        assert isinstance(engine.tabu, Colouring) and engine.tabu.can_breed == (not more)
        assert found.broken[0] == engine.flat.score(found.states[0])[1].sum() and is_possible == (not found.broken[0])


@pytest.mark.parametrize("k", [0, 3])
@pytest.mark.parametrize("text", [PACK, COVER, PACK + " exclusive x[0], x[5], x[9], x[11]"])
def test_packings_are_the_best_there_are(text, k):
    for seed in range(3):
        problem = problem_of(text, 20, k, 0.3, seed)
        engine = engine_of(problem)
        found = engine.anneal(job_of(500, seed))
        assert isinstance(engine.tabu, Packing) and not found.broken[0]
        assert found.goodness[0] == problem.solve("exact").best.goodness


@pytest.mark.parametrize("text", [PAINT + " bias p[0, 1]", PACK + " support x[0], x[1]", PACK + " at most 3 of x[*]"])
def test_anything_more_is_left_to_the_walk(text):
    assert engine_of(problem_of(text, 20, 4, 0.3)).tabu is None
