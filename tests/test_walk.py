"""The walk: its moves against a naive twin, and how it meets a deadline."""

from collections import Counter
from itertools import count
from math import inf

import naive
import numba
import numpy as np
import pytest
from naive_walk import NaiveWalk
from scipy.sparse.csgraph import connected_components

import csnc
from csnc.lower.flatten import flatten
from csnc.model.evaluate import evaluate
from csnc.solve.anneal import tuning, walk_kernel, walk_phases
from csnc.solve.anneal import walk as walk_module
from csnc.solve.anneal.crossover import crossed
from csnc.solve.anneal.part import PartJob, RunResults
from csnc.solve.anneal.structure import is_one_piece
from csnc.solve.anneal.walk import Walk
from csnc.solve.anneal.walk_accept import accept, reject
from csnc.solve.anneal.walk_propose import draw, propose
from csnc.solve.anneal.walk_score import score
from csnc.solve.anneal.walk_state import MOVES, REPAIR, REVERSAL, ROTATION, SHIFT, SWAP
from csnc.solve.runtime.block import Block

COLOURING = """param n = 2000 hypothesis p[0..n - 1, 1..4] exactly 1 of p[v, *] for v in 0..n - 1
exclusive p[v, c], p[(v * k + 1) % n, c] for v in 0..n - 1, k in {1, 7}, c in 1..4 where (v * k + 1) % n != v
bias p[v, c] by v * c * 37 % 11 for v in 0..n - 1, c in 1..4"""


def walk_of(problem):
    return Walk(flatten(problem.network), problem.network.coordinates(np.arange(problem.network.size)))


def random_walk(seed):
    """Stops along a path or a ring, with one-way distances, conflicts, and hard and soft counts."""
    random = np.random.default_rng(seed)
    stops, values = random.integers(6, 10), random.integers(4, 6)

    def cells(size):
        return [f"x[{t}, {random.integers(values)}]" for t in random.choice(stops, size, replace=False)]

    def terms():
        return ", ".join(f"{random.integers(1, 4)} * {cell}" for cell in cells(4))

    lines = [f"hypothesis x[0..{stops - 1}, 0..{values - 1}], z", f"exactly 1 of x[t, *] for t in 0..{stops - 1}"]
    lines += [f"at most 2 of x[*, v] for v in 0..{values - 1}", f"at least 2 of {terms()}", "bias z by 0.5"]
    lines += [f"exclusive {', '.join(cells(2))}" for _ in range(8)]
    lines += [f"require {' or not '.join(cells(3))} or z", f"bias {cells(1)[0]} by 2"]
    if seed % 3:  # Shifts scan only where every rule is hard.
        lines.append(f"exactly 3 of {terms()} penalty 0.7")
    lines.append(f"support x[t, a], x[(t + 1) % {stops}, b] by w for t in 0..{stops - 1 - seed % 2}, (a, b, w) in D")
    distances = [(a, b, random.normal()) for a in range(values) for b in range(values)]
    return walk_of(csnc.compile("set D = {}\n" + "\n".join(lines), {"D": distances}))


def warmed_up(walk, seed, rounds):
    walker = walk._walker(np.random.default_rng(seed))
    walk_phases.begin(walk.space, walker, 0, 10**9)
    walk_kernel.walk(walk.space, walker, walk._schedule(0, 100, inf), rounds, 0.0, 0.01)
    return walker


@numba.njit(_nrt=False)
def set_weights(space, walker, weights):
    for constraint, weight in enumerate(weights):
        walk_kernel._set_weight(space, walker, np.uint32(constraint), weight)


@numba.njit(_nrt=False)
def one_move(space, walker, accepted):
    kind, size = propose(space, walker, 0.3, draw(walker), -5.0)
    if not size:
        return kind, size, 0.0, 0.0
    gain, violation, owed = score(space, walker, size)
    if accepted:
        accept(space, walker, size, owed)
    else:
        reject(space, walker, size)
    return kind, size, gain, violation


@pytest.mark.parametrize("seed", range(12))
def test_every_move_is_scored_and_made_as_its_twin_says(seed):
    walk, random, seen = random_walk(seed), np.random.default_rng(seed), Counter()
    twin, walker, conflicts = NaiveWalk(walk.choices), warmed_up(walk, seed, 1), walk.choices.conflicts.tocoo()
    names = [*zip(conflicts.row.tolist(), conflicts.col.tolist(), strict=True), *range(len(walk.rules))]
    set_weights(walk.space, walker, random.uniform(1, 5, len(names)))
    weights, counters = dict(zip(names, walker.constraint_weights.tolist(), strict=True)), walker.counters[0]
    assert max(weights.values()) > 1 and conflicts.nnz and len(walk.space.sequence)
    counters["fewest_broken"], best = len(names), (-inf, -inf)  # Forget the best, so that it has room to improve.
    for accepted in random.random(400) < 0.5:
        before = walker.chosen.tolist()
        kind, size, gain, violation = one_move(walk.space, walker, accepted)
        move = walker.move[:size].tolist()
        after = twin.after(before, move)
        assert len({twin.groups[option] for option in move}) == size
        assert gain == pytest.approx(twin.goodness(after) - twin.goodness(before), abs=1e-9)
        assert violation == pytest.approx(twin.violation(after, weights) - twin.violation(before, weights), abs=1e-6)

        now = after if accepted else before
        assert walker.chosen.tolist() == now == np.flatnonzero(walker.on).tolist()
        assert counters["goodness"] == pytest.approx(twin.goodness(now), abs=1e-9)
        assert walker.field == pytest.approx(twin.field(now), abs=1e-9)
        assert walker.rules["total"].tolist() == [twin.total(now, rule) for rule in range(len(walk.rules))]
        assert Counter(names[number] for number in walker.broken[: counters["broken"]]) == Counter([*twin.broken(now)])
        if accepted and size:
            best = max(best, twin.merit(now))
            assert twin.merit(walker.best.tolist()) == pytest.approx(best)
        seen[kind] += after != before

        if size:
            old, new = (walk.choices.labels[options].tolist() for options in (walker.undo[:size], move))
            if kind == ROTATION:
                assert any(new == old[turn:] + old[:turn] for turn in range(1, size))
            else:
                assert new == old[::-1] if kind == REVERSAL else size == {SHIFT: 1, REPAIR: 1, SWAP: 2}[kind]
    assert all(seen[kind] for kind in MOVES)


@pytest.mark.parametrize("kind", MOVES)
def test_the_walk_accepts_each_kind_of_move(kind):
    assert sum(warmed_up(random_walk(seed), seed, 3).accepted[kind] for seed in range(4)) > 0


def test_connectedness_agrees_with_the_components():
    answers = set()
    for seed in range(40):
        a, b, c = np.random.default_rng(seed).integers(8, size=(3, 8))
        lines = [f"support x[{i}], x[{j}]" for i, j in zip(a[:4], b[:4], strict=True)]
        lines += [f"require x[{i}] or not x[{(i + 1) % 8}] or x[{(i + 3) % 8}]" for i in c[:3]]
        flat = flatten(csnc.compile("hypothesis x[0..7]\n" + "\n".join(lines)).network)
        assert is_one_piece(flat) == (flat.components[0] == 1)
        answers.add(is_one_piece(flat))
    assert answers == {False, True}


def test_a_very_large_problem_may_have_strays_unless_it_has_weights(monkeypatch):
    text = "hypothesis x[0..200] exclusive x[i], x[i + 1] for i in 0..198 "
    plain, weighted = (flatten(csnc.compile(text + more).network) for more in ("", "support x[0], x[2]"))
    assert not is_one_piece(plain)
    monkeypatch.setattr(tuning, "VERY_LARGE", 100)
    assert is_one_piece(plain) and not is_one_piece(weighted)


def test_crossover_is_the_best_way_of_piecing_two_states_together():
    text = """set E = {} hypothesis x[0..29] support x[a], x[b] by w for (a, b, w) in E
    bias x[a] by b % 5 for (a, b, _) in E
    at most 2 of x[i], x[i + 1], not x[i + 2] for i in {0, 7, 14, 21} exactly 1 of x[4], x[5], x[11] penalty 3"""
    gained = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        problem = csnc.compile(text, {"E": random.integers([0, 0, -9], [30, 30, 9], (20, 3))})
        flat, first = flatten(problem.network), random.random(30) < 0.5
        second = first ^ (random.random(30) < 0.4)

        def scored(states, network=problem.network):
            return RunResults(np.array(states), *evaluate(network, np.array(states)))

        child, differing = crossed(flat, scored([first]), second), np.flatnonzero(first != second)
        links = flat.weights.toarray() != 0
        for rule in range(len(flat.rules)):
            links[np.ix_(*[flat.rules.items.literals_of(rule) >> 1] * 2)] = True
        count, pieces = connected_components(links[np.ix_(differing, differing)])
        mixes = np.tile(first, (2**count, 1))
        mixes[:, differing] ^= naive.all_states(count)[:, pieces]
        best, truth = (mixes := scored(mixes)).select(mixes.ranking[:1]), scored(child.states)
        assert (child.goodness, child.broken) == (truth.goodness, truth.broken)
        assert (child.broken, -child.goodness) <= (best.broken, -best.goodness)
        gained += not any(np.array_equal(child.states[0], parent) for parent in (first, second))
    assert gained > 20


def test_crossover_counts_a_mended_rule_once():
    flat = flatten(csnc.compile("hypothesis x[0..4] at least 3 of x[0], x[1], x[2], x[3] bias x[4] by 2").network)
    broken, valid = np.array([[1, 0, 0, 0, 1], [1, 1, 1, 0, 0]], bool)
    child = crossed(flat, RunResults(broken[None], np.array([2.0]), np.array([1])), valid)
    assert (child.states.tolist(), child.goodness, child.broken) == ([[1, 1, 1, 0, 1]], 2, 0)


def run(walk, sweeps, deadline=inf, tick=1e-9):
    """One run by a clock that ticks each time that it is read. Also gives the time when it ended."""
    clock = count(0, tick).__next__
    block = Block(0, 1, sweeps, 0, deadline, clock=clock)
    return walk.anneal(PartJob(block, block.generator(), 1, sweeps, deadline, True, inf)), clock()


@pytest.mark.parametrize("seed", range(3))
def test_phases_in_pieces_give_the_same_answer(seed, monkeypatch):
    text = "hypothesis x[1..500] bias x[i] by i * 7919 % 1009 for i in 1..500 at most 50 of x[*]"
    for walk in (random_walk(seed), walk_of(csnc.compile(text))):
        whole = run(walk, 1)[0]
        with monkeypatch.context() as patch:
            patch.setattr(walk_module, "PIECE", 1 + seed)
            assert all(map(np.array_equal, whole, run(walk, 1)[0]))


def test_every_phase_stops_at_the_deadline_with_a_true_score(monkeypatch):
    monkeypatch.setattr(walk_module, "PIECE", 300)
    walk, scores = walk_of(csnc.compile(COLOURING, {"n": 200})), set()
    for deadline in range(int(run(walk, 2, tick=1)[1])):
        results, ended = run(walk, 2, deadline, tick=1)
        assert ended <= deadline + 5
        if results.goodness[0] > -inf:
            goodness, broken = walk.flat.score(results.states[0])
            assert (results.goodness[0], bool(results.broken[0])) == (goodness.sum(), broken.any())
        scores.add(results.goodness[0])
    assert -inf in scores and len(scores) > 5


def test_a_cancelled_run_does_not_finish_beginning(monkeypatch):
    monkeypatch.setattr(walk_module, "PIECE", 300)
    block = Block(0, 1, 10, 0, stopped=True)
    results = walk_of(csnc.compile(COLOURING)).anneal(PartJob(block, block.generator(), 1, 10, inf, True, inf))
    assert results.goodness[0] == -inf and results.broken[0] > 0


def test_a_squeezed_run_spends_its_end_on_becoming_valid(monkeypatch):
    walk = walk_of(csnc.compile(COLOURING, {"n": 100_000}))
    monkeypatch.setattr(Walk, "_polish", lambda *arguments: None)

    def broken_at_the_deadline():
        """The clock runs with the work, and allows a little less than one proposal for each group."""
        block = Block(0, 1, inf, 0, clock=lambda: job.made * walk.work / walk.rounds * 1e-9)
        job = PartJob(block, block.generator(), 1, inf, 0.32 * walk.work * 1e-9, True, inf)
        return walk.anneal(job).broken[0]

    assert broken_at_the_deadline() == 0
    monkeypatch.setattr(tuning, "RESCUE_PROPOSALS", 0)
    assert broken_at_the_deadline() > 0


def test_loading_makes_no_run_and_leaves_nothing_to_compile(monkeypatch):
    walk, kernels = random_walk(0), (walk_kernel.walk, walk_phases.begin, walk_phases.climb)
    with monkeypatch.context() as patch:
        patch.setattr(walk_module, "is_loaded", lambda kernel: False)
        patch.delattr(Walk, "anneal")
        walk.load()
    run(walk, 2)
    run(walk_of(csnc.compile("hypothesis x[1..9] bias x[*] at most 5 of x[*]")), 2)
    assert [len(kernel.signatures) for kernel in kernels] == [1, 1, 1]
