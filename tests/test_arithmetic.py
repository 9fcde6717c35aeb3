"""Arithmetic is exact from the file to the verdict, and what had to be rounded is never called proved."""

import operator
import random
from decimal import Decimal, getcontext
from fractions import Fraction

import naive
import numpy as np
import pytest

import csnc
from csnc.base import numbers
from csnc.base.numbers import Numbers

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")
OPERATORS = {symbol: naive.OPERATORS[symbol] for symbol in ("+", "-", "*", "/", "//", "%")}


def holds(condition, **params):
    declared = "".join(f"param {name} = 0 " for name in params)
    result = csnc.compile(f"{declared}hypothesis a bias a by -1 require a where {condition}", params).solve()
    assert result.status == "optimal"
    return result.best.active == ["a"]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("0.07 * 100 > 7", False),
        ("1.15 * 100 >= 115", True),
        ("0.3 / 0.1 == 3", True),
        ("0.3 // 0.1 == 3 and 0.3 % 0.1 == 0", True),
        ("1 / 3 + 1 / 3 + 1 / 3 == 1", True),
        ("1 / 3 == 0.3333333333333333", False),
        ("1 / 3 > 0.3333333333333333", True),
        ("0.1 + 1e-30 > 0.1", True),
        ("0.10000000000000000001 > 0.1", True),
        ("1.1 ** 2 == 1.21 and 2 ** -2 == 0.25", True),
        ("(2 ** 62 + 1) % 2 == 1 and 3 ** 40 - (3 ** 40 - 3000) == 3000", True),
        ("sum(1 / i for i in 1..50) - sum(1 / i for i in 1..49) == 0.02", True),
        ("round(2.675, 2) == 2.68 and round(0.5 + 1e-20) == 1 and round(2.5) == 2", True),
        ("max(1 / 3, 0.3333333333333333) * 3 == 1 and min(0.1 + 1e-30, 0.1) == 0.1", True),
        ("sqrt(0.3 * 0.3 + 0.4 * 0.4) == 0.5 and sqrt(1 / 9) * 3 == 1", True),
        ("1.41 < sqrt(2) < 1.42 and round(sqrt(2) * 100) == 141", True),
        ("0.1 * 3 in {0.3} and (1 / 3, 1) in {(2 / 6, 1)}", True),
        ("size(1..0.07 * 100) == 7", True),
    ],
)
def test_conditions(condition, expected):
    assert holds(condition) == expected


@pytest.mark.parametrize("third", [1 / 3, Fraction(1, 3)])
def test_numbers_from_python_mean_what_they_say(third):
    assert holds("3 * a1 == 1", a1=third)
    assert holds(
        "a1 == 0.1 and b1 > 0.1 and c1 > 0.1",
        a1=np.float32(0.1),
        b1=Decimal("0.1" + "0" * 20 + "1"),
        c1="0.1" + "0" * 20 + "1",
    )


def test_a_quota_of_exactly_a_fifth_is_met():
    text = """set Team = {(a, 6, 29), (b, 1, 6)} hypothesis pick[{a, b}] bias pick[t] by n for (t, _, n) in Team
    at least 0 of {(w - 0.2 * n) * pick[t] for (t, w, n) in Team}"""
    for more in ([], ["require pick[b]"]):
        result = csnc.compile(text, statements=more).solve()
        assert (result.status, result.best.goodness) == ("optimal", 35)


def random_number(r):
    digits = r.choice([1, 2, 4, 9, 15, 17])
    return Fraction(repr(float(f"{r.uniform(-1, 1):.{digits}g}e{r.choice([0, 0, 1, 2, 6, -3, 14])}"))) or Fraction(1)


def random_expression(r, depth, size):
    """The same columns as Numbers and as Fractions."""
    if depth == 0:
        values = [random_number(r) for _ in range(size)]
        return Numbers(np.array(list(map(float, values)))), values
    (a, left), (b, right) = (random_expression(r, r.randrange(depth), size) for _ in range(2))
    symbol = r.choice(list(OPERATORS)) if all(right) else "+"
    return numbers.calculate(symbol, a, b, np.inf), [Fraction(x) for x in map(OPERATORS[symbol], left, right)]


def test_random_expressions_agree_with_fractions():
    for seed in range(1500):
        r = random.Random(seed)
        size = r.choice([1, 1, 2, 5])
        (a, left), (b, right) = random_expression(r, 3, size), random_expression(r, r.choice([0, 2]), size)
        tops, bottoms = a.ratios().spread()
        assert [Fraction(int(t), int(d)) for t, d in zip(tops, bottoms, strict=True)] == left, seed
        assert a.floats.tolist() == list(map(float, left)), seed
        signs, unsure = numbers.signs_of_differences(a, b)
        assert signs.tolist() == [(x > y) - (x < y) for x, y in zip(left, right, strict=True)] and not unsure.any(), (
            seed
        )
        assert numbers.rounded_to_whole(a)[0].floats.tolist() == [float(round(x)) for x in left], seed
        assert numbers.totals(a, np.array([0, size]), np.inf).floats[0] == float(sum(left)), seed


def test_a_rounded_number_is_within_its_error():
    getcontext().prec = 60
    steps = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
    for seed in range(500):
        r = random.Random(seed)
        roots = [Decimal(r.randint(2, 50)) for _ in range(4)]
        found, truth = numbers.square_root(Numbers(np.array([float(roots[0])]))), roots[0].sqrt()
        for root in roots[1:]:
            symbol = r.choice(list(steps))
            found = numbers.calculate(symbol, found, numbers.square_root(Numbers(np.array([float(root)]))), np.inf)
            truth = steps[symbol](truth, root.sqrt())
        assert abs(Decimal(found.floats[0]) - truth) <= found.blur[0] + 1e-50, seed


@pytest.mark.parametrize(
    "text",
    [
        "bias a by sqrt(2)",
        "bias a, b at most sqrt(3) of sqrt(2) * a, b",
        "bias a where sqrt(2) * sqrt(2) == 2",
        "bias a where sqrt(2) * sqrt(2) in {2}",
        "bias a by size({sqrt(2) * sqrt(2), 2})",
        "bias a by size({0.1, 0.1 + 1e-30})",
        "bias a by 2 ** 0.3",
        "bias a exactly 2 of sqrt(2) * sqrt(2) * a",
        "bias a exactly sum(1 / i for i in 1..60) of {a / i for i in 1..60}",
    ],
)
def test_nothing_that_rests_on_rounding_is_proved(text):
    for method in ("auto", "exact", "anneal"):
        result = csnc.compile(f"hypothesis a, b {text}").solve(method)
        assert result.status == "valid"
    assert "had to be rounded (line 1)" in str(csnc.compile(f"hypothesis a, b {text}").solve())


def test_a_conflict_is_proved_only_if_rounding_cannot_have_made_it():
    assert csnc.compile("hypothesis a bias a by sqrt(2) at least 5 of sqrt(2) * a").solve().status == "infeasible"
    assert csnc.compile("hypothesis a require a require not a where sqrt(2) ** 2 > 2").solve().status == "unknown"


@pytest.mark.parametrize(
    ("weights", "best"),
    [("0.3", ["b", "c"]), ("0.3 + 1e-25", ["a"]), ("0.30000000000000004", ["a"]), ("0.29999999999999993", ["b", "c"])],
)
def test_the_last_digit_decides_which_state_is_best(weights, best):
    text = f"hypothesis a, b, c bias a by {weights} bias b by 0.1 bias c by 0.2 exclusive a, b exclusive a, c"
    result = csnc.compile(text).solve(top="all")
    assert result.status == "optimal" and best in [solution.active for solution in result.solutions]
    assert result.distinct == (2 if weights == "0.3" else 1)


def test_every_digit_is_shown():
    problem = csnc.compile("hypothesis a, b bias a by 1234567.65 bias b by 0.1")
    assert "goodness 1234567.75 " in str(problem.solve()) and "1234567.8" not in csnc.report(problem)
    explanation = csnc.compile("hypothesis a, b bias a by 2 ** 60 bias b by 0.1 + 0.2 support a, b by 0.7").explain("b")
    assert explanation.reasons[0].cost == 1 and "+0.3 " in str(explanation)
