"""Restricting, relaxing and pricing an integer program, each held against every one of its answers."""

from itertools import combinations, product

import numpy as np
import pytest

import csnc
from csnc.language.literals import Items
from csnc.solve.exact.cliques import with_cliques
from csnc.solve.exact.duality import Pricing
from csnc.solve.exact.lifting import with_switches
from csnc.solve.exact.linear import relaxed
from csnc.solve.exact.program import ALWAYS, NO_LIMIT, Function, IntegerProgram, Rows

BINARY, SIZE = 5, 8


def random_program(random):
    lowest = np.concatenate([np.zeros(BINARY, int), random.integers(-2, 1, SIZE - BINARY)])
    highest = np.concatenate([np.ones(BINARY, int), lowest[BINARY:] + 3])
    blocks = []
    for _ in range(random.integers(1, 5)):
        is_plain = random.random() < 0.5
        variables = random.permutation(BINARY if is_plain else SIZE)[: random.integers(1, 5)]
        factors = random.choice([1, 1, 2] if is_plain else [-3, -1, 1, 2], len(variables))
        ends = random.choice([-NO_LIMIT, -1, 0]), random.choice([0, 1, 2, NO_LIMIT])
        condition = random.integers(2 * BINARY) if random.random() < 0.4 else ALWAYS
        blocks.append(Rows.of(Items(np.array([0, len(variables)]), 2 * variables), factors, *ends, condition))
    kinds = {"lin_max": [5, 6, 0], "int_prod": [7, 6, random.choice([1, 6])], "bool_xor": [0, 1, 2]}
    functions = [Function(kind, Items(np.array([0, 3]), 2 * np.array(own))) for kind, own in kinds.items()]
    functions = [function for function in functions if random.random() < 0.3]
    return IntegerProgram(lowest, highest, Rows.chain(blocks, SIZE), random.integers(-5, 6, SIZE), functions)


def answers(program):
    ranges = [range(low, high + 1) for low, high in zip(program.lowest, program.highest, strict=True)]
    values, rows = np.array(list(product(*ranges)), int), program.rows
    totals = values @ rows.matrix.toarray().T
    is_kept = np.ones(len(values), bool)
    for row, condition in enumerate(rows.conditions):
        applies = condition == ALWAYS or values[:, condition >> 1] != condition & 1
        is_kept &= ((rows.low[row] <= totals[:, row]) & (totals[:, row] <= rows.high[row])) | np.logical_not(applies)
    for kind, items in program.functions:
        a, b, c = values[:, items.literals >> 1].T
        is_kept &= {"lin_max": a == np.maximum(b, c), "int_prod": a == b * c, "bool_xor": (a + b + c) % 2 == 1}[kind]
    return values[is_kept]


def as_set(values):
    return set(map(tuple, values.tolist()))


def test_a_restriction_keeps_a_best_answer_and_adds_none():
    sizes = set()
    for random in map(np.random.default_rng, range(300)):
        program = random_program(random)
        fixed, is_free = random.integers(program.lowest, program.highest + 1), random.random(SIZE) < 0.6
        wanted = answers(program)
        wanted = wanted[(is_free | (wanted == fixed)).all(axis=1)]
        part = program.within(np.where(is_free, program.lowest, fixed), np.where(is_free, program.highest, fixed))
        found = [] if part is None else [part.whole(own) for own in answers(part.program)]
        assert as_set(np.array(found)) <= as_set(wanted) and bool(found) == bool(len(wanted))
        assert max((own @ program.gains for own in found), default=0) == max(wanted @ program.gains, default=0)
        sizes.add(None if part is None else part.program.size)
    assert {None, 0, 3, 5} <= sizes


def test_linear_rows_lose_no_answer_and_without_functions_add_none():
    for random in map(np.random.default_rng, range(200)):
        program = random_program(random)
        linear = with_cliques(relaxed(with_switches(program)))
        wanted, found = as_set(answers(program)), as_set(answers(linear))
        assert linear.is_linear and (wanted <= found if program.functions else wanted == found)


def test_any_prices_give_a_true_bound_and_true_limits():
    narrowed = 0
    for random in map(np.random.default_rng, range(200)):
        program = relaxed(random_program(random))
        pricing = Pricing.of(program, random.normal(size=len(program.rows)) * 10.0 ** random.integers(-3, 1))
        if len(values := answers(program)):
            objectives = values @ program.gains
            assert pricing.bound >= objectives.max()
            lowest, highest = pricing.limits(program, objectives.max() - 1)
            good = values[objectives >= objectives.max() - 1]
            assert (lowest <= good).all() and (good <= highest).all()
            narrowed += (highest - lowest < program.highest - program.lowest).any()
    assert narrowed > 50


@pytest.mark.parametrize("price", [1e300, 2.0**70])
def test_prices_that_would_overflow_give_no_bound(price):
    rows = Rows.chain([Rows.of(Items.of_columns(np.array([0])), 1, 0, 1)], 1)
    assert Pricing.of(IntegerProgram(np.array([0]), np.array([5]), rows, np.array([1])), np.array([price])) is None


def forms_of(text):
    return csnc.compile(text).solver.back_ends.hybrid().forms


def test_exclusive_pairs_become_one_clique():
    pairs = set(combinations(range(1, 7), 2))
    forms = forms_of(f"hypothesis x[1..6] bias x[*] exclusive x[a], x[b] for (a, b) in {pairs}")
    assert forms.tight.rows.matrix.toarray().tolist() == [[1] * 6]


@pytest.mark.parametrize(
    "switch", ["minimize 9 * any(x[*])", "hypothesis y minimize 9 * y require x[i] -> y for i in 1..3"]
)
def test_a_capacity_is_tied_to_its_switch(switch):
    forms = forms_of(f"hypothesis x[1..3] at most 7 of 3 * x[1], 4 * x[2], 5 * x[3]  {switch}")
    assert [3, 4, 5, -7] in forms.linear.rows.matrix.toarray()[:, :4].tolist()
