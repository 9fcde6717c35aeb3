"""The weighting and tabu kernels, each beside a naive twin."""

import random
from itertools import pairwise, permutations, product

import networkx as nx
import numpy as np
import pytest
from test_program import answers, random_program

import csnc
from csnc.solve.exact.linear import relaxed
from csnc.solve.runtime.block import Block
from csnc.solve.sequencing import tabu
from csnc.solve.sequencing.kernel import improve
from csnc.solve.weighting import search as weighting
from csnc.solve.weighting.kernel import Style, climb


def naive_misses(program, values):
    totals = program.rows.matrix.toarray() @ values
    return np.abs(totals.clip(program.rows.low, program.rows.high) - totals)


def test_each_weighting_step_is_scored_and_recorded_as_its_twin_says():
    moves = 0
    for seed in range(60):
        program = relaxed(random_program(np.random.default_rng(seed)))
        land = weighting.landscape_of(program)
        climber = weighting.climber_at(program, land, program.lowest, seed)
        counters = climber.counters[0]
        for _ in range(40):
            before, weights, greed = climber.values.copy(), climber.weights[:-1].copy(), counters["objective_weight"]
            climb(land, climber, Style(2, 3, 0.0, 0.1), 1)
            misses = naive_misses(program, climber.values)
            assert sorted(climber.broken[: counters["broken"]]) == np.flatnonzero(misses).tolist()
            assert (program.lowest <= climber.values).all() and (climber.values <= program.highest).all()
            assert counters["objective"] == climber.values @ program.gains
            if (before != climber.values).any():
                gain = greed * (climber.values - before) @ program.gains
                assert counters["score"] == pytest.approx(gain + weights @ (naive_misses(program, before) - misses))
                moves += 1
    assert moves > 500


def test_weighting_finds_the_best_of_small_programs():
    hits = []
    for seed in range(60):
        program = relaxed(random_program(np.random.default_rng(seed)))
        if len(values := answers(program)):
            found = weighting.search(program, None, weighting.OPTIMISING[0], Block(0, 1, 100_000, seed))
            hits.append(not naive_misses(program, found).any() and found @ program.gains == max(values @ program.gains))
    assert np.mean(hits) > 0.9


def shop_problem(seed, is_open=False):
    """Three jobs on three machines, each with a release. In an open shop, a job's steps may come in any order."""
    draw = random.Random(seed)
    steps = {(j, k, m, draw.randint(1, 9)) for j in range(3) for k, m in enumerate(draw.sample(range(3), 3))}
    apart = "require end[{}] <= go[{}] or end[{}] <= go[{}] for (i, a, m, _) in Op, ({}, _) in Op where {}"
    lines = [
        f"set Op = {steps}  integer go[0..2, 0..2] in 0..99  define end[j, k] = go[j, k] + t for (j, k, _, t) in Op",
        f"require go[j, k] >= j * {draw.randint(0, 3)} for j in 0..2, k in 0..2  minimize max(end[*, *])",
        apart.format("i, a", "j, b", "j, b", "i, a", "j, b, m", "i < j"),
        apart.format("i, a", "i, b", "i, b", "i, a", "i, b, _", "a < b")
        if is_open
        else "require end[j, k] <= go[j, k + 1] for j in 0..2, k in 0..1",
    ]
    return csnc.compile("\n".join(lines))


def naive_times(shop, orders):
    """The earliest times when each group's rows go in these orders, or None if they make a cycle."""
    arcs = [*shop.arcs.T.tolist(), *([a, b, length] for rows in orders for (a, length), (b, _) in pairwise(rows))]
    graph, times = nx.DiGraph(arc[:2] for arc in arcs), shop.releases.tolist()
    if not nx.is_directed_acyclic_graph(graph):
        return None
    for node in nx.topological_sort(graph):
        times[node] = max([times[node], *(times[a] + lag for a, b, lag in arcs if b == node)])
    return times


@pytest.mark.parametrize("is_open", [False, True])
def test_each_tabu_step_leaves_the_times_that_its_twin_gives(is_open):
    for seed in range(5):
        shop = shop_problem(seed, is_open).solver.back_ends.hybrid().forms.shop
        graph = tabu.graph_of(shop)
        search = tabu.search_from(graph, tabu.random_times(graph, np.random.default_rng(seed)), seed)
        for _ in range(30):
            improve(graph, search, 1)
            rows = np.column_stack([graph.nodes, graph.lengths])[search.order]
            assert search.heads.tolist() == naive_times(
                shop, [own.tolist() for own in np.split(rows, graph.groups[1:-1])]
            )


@pytest.mark.parametrize("seed", range(6))
def test_tabu_search_finds_the_shortest_schedule(seed):
    problem = shop_problem(seed)
    forms = problem.solver.back_ends.hybrid().forms
    shop, times = forms.shop, tabu.shorten(forms.shop, None, Block(0, 1, 500, seed))
    every = (naive_times(shop, orders) for orders in product(*(permutations(own.tolist()) for own in shop.groups)))
    solution = problem.evaluate(forms.encoding.state_from(times[:9]))
    assert (solution.valid, solution.cost) == (True, min(own[shop.sink] for own in every if own))


@pytest.mark.parametrize("more", ["require go[0, 0] + go[1, 0] >= 9", "minimize go[0, 1]", "hypothesis h  bias h"])
def test_a_shop_with_anything_else_in_it_is_left_to_the_other_engines(more):
    text = shop_problem(0).network.statements[0].location.source.text
    assert csnc.compile(text).solver.back_ends.hybrid().forms.shop is not None
    assert csnc.compile(f"{text}\n{more}").solver.back_ends.hybrid().forms.shop is None
