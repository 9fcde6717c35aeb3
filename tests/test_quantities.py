"""Random problems with integers, definitions and quantities: every stage agrees with naive.py on every state."""

import re
from contextlib import contextmanager
from unittest.mock import patch

import generate_quantities
import hidden_units
import naive
import numpy as np
import pytest

import csnc
from csnc.model.evaluate import evaluate
from csnc.solve.exact.enumeration import Enumeration
from csnc.solve.hybrid.arms import Neighbourhood, Restarts, Whole
from csnc.solve.hybrid.forms import Forms
from csnc.solve.hybrid.portfolio import arms_for
from csnc.solve.hybrid.task import Known, Task, perform

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")
TOP = 3


class Case:
    """A problem, and the truth about each state, with every spelling of each integer."""

    def __init__(self, text, seed=0):
        self.text, self.seed, self.problem, self.twin = text, seed, csnc.compile(text), naive.Interpreter(text)
        self.states = naive.all_states(len(self.twin.units) + self.twin.bits)
        goodness, self.lines = zip(*map(self.twin.score, self.states), strict=True)
        self.goodness, self.valid = np.array(goodness), np.array([not lines for lines in self.lines])

    def identity(self, state):
        return self._choices(state, self.twin.values(state))

    def identity_of(self, solution):
        return self._choices(solution.state, solution.values)

    def _choices(self, state, values):
        return *state[: len(self.twin.units)], values["k"], values["m[1]"], values["m[2]"]

    def check_solution(self, solution):
        goodness, lines = self.twin.score(solution.state)
        assert (solution.goodness, [each.line for each in solution.broken]) == (pytest.approx(goodness), lines)
        assert solution.values == pytest.approx(self.twin.values(solution.state))
        soft = set(re.findall("minimize|maximize|prefer|bias|support|penalty", self.text))
        assert solution.cost == (-solution.goodness if soft == {"minimize"} else None)

    def check_result(self, result):
        """Whatever it claims is true."""
        for solution in result.solutions:
            self.check_solution(solution)
        assert len({self.identity(each.state) for each in result.solutions}) == len(result.solutions)
        if result.status == "optimal":
            assert self.twin.score(result.best.state) == (self.goodness[self.valid].max(), [])
        if result.status == "infeasible":
            assert not self.valid.any()


@contextmanager
def past_enumeration():
    with patch.object(Enumeration, "search", lambda *arguments: None):
        yield


def check_evaluator(case):
    goodness, broken = evaluate(case.problem.network, case.states)
    np.testing.assert_allclose(goodness, case.goodness, atol=1e-9)
    assert broken.tolist() == list(map(len, case.lines))


def check_matrix(case):
    """Says whether the hidden units were few enough."""
    try:
        values = hidden_units.matrix_goodness(case.problem)
    except hidden_units.TooEntangled:
        return False
    rounding = 1e-9 + 1e-15 * (abs(case.problem.weights).sum() + abs(case.problem.biases).sum())
    np.testing.assert_allclose(values[case.valid], case.goodness[case.valid], atol=rounding)
    if case.valid.any():
        assert values[~case.valid].max(initial=-np.inf) < case.goodness[case.valid].max() - 1e-6
    return True


def check_exact(case):
    result = case.problem.solve("exact", top=TOP, seed=case.seed)
    case.check_result(result)
    assert result.status == ("optimal" if case.valid.any() else "infeasible")
    if case.valid.any():
        distinct = {case.identity(case.states[row]): case.goodness[row] for row in np.flatnonzero(case.valid)}
        best = sorted(distinct.values(), reverse=True)[:TOP]
        assert [solution.goodness for solution in result.solutions[:TOP]] == pytest.approx(best)
    else:
        check_conflict(case, result.conflict)


def check_conflict(case, conflict):
    rules = [[term for _, line, term in case.twin.terms if line == each.line][each.row] for each in conflict.instances]
    breaks = np.array([[not rule(on) for rule in rules] for on in map(naive.true_units, case.states)])
    assert conflict.minimal and breaks.any(axis=1).all()
    assert breaks[breaks.sum(axis=1) == 1].any(axis=0).all()


def check_cpsat(case):
    with past_enumeration():
        check_exact(case)


def check_anneal(case):
    result = case.problem.solve("anneal", seed=case.seed)
    case.check_result(result)
    assert result.best.valid == case.valid.any()
    if case.valid.any():
        assert result.best.goodness == pytest.approx(case.goodness[case.valid].max())


def check_hybrid(case):
    with past_enumeration():
        result = case.problem.solve(seed=case.seed)
    case.check_result(result)
    assert result.status == ("optimal" if case.valid.any() else "infeasible")


def check_engines(case):
    """Each exact engine by itself, from the worst valid state: what it finds is no worse, and what it proves is so."""
    network, flat = case.problem.network, case.problem.solver.flat()
    forms, rows = Forms(network, flat, [None]), np.flatnonzero(case.valid)
    if not len(rows) or not forms.program.gains.any():
        return
    worst, best = rows[case.goodness[rows].argmin()], case.goodness[rows].max()
    for values in map(forms.encoding.values_for, case.states[rows[:: 1 + len(rows) // 20]]):
        totals = forms.tight.rows.matrix @ values
        assert (forms.tight.rows.low <= totals).all() and (totals <= forms.tight.rows.high).all()
    known = Known(case.states[worst], is_valid=True)
    for arm in arms_for(forms, has_start=False, is_timed=False):
        if not isinstance(arm, Restarts) and arm.is_ready(known):
            step, _ = arm.next(0)
            report = perform(forms, Task(0, 1, np.inf, case.seed, step=step, known=known, seconds=1, is_timed=False))
            assert report.failure is None and (report.bound is None or report.bound / flat.scale >= best - 1e-9)
            if report.relaxation is not None:
                known = known._replace(relaxation=report.relaxation, pricing=report.pricing)
            if isinstance(arm, Neighbourhood | Whole):
                goodness, lines = case.twin.score(report.states[0])
                assert not lines and goodness >= (best if report.is_final else case.goodness[worst]) - 1e-9


def check_replace(case):
    """More hypotheses, bits or computed variables move the numbers of all that follow."""
    top = int(case.twin.params["top"])
    for params in ({"spare": 1}, {"n": 4}, {"top": top + 4}):
        replaced, fresh = case.problem.replace(params), csnc.compile(case.text, params=params)
        states = np.random.default_rng(case.seed).random((20, fresh.network.size)) < 0.5
        assert replaced.network.names == fresh.network.names
        np.testing.assert_array_equal(evaluate(replaced.network, states), evaluate(fresh.network, states))
        assert replaced.evaluate(states[0]).values == fresh.evaluate(states[0]).values


def check_near_the_limits(seed):
    """It may be refused, or left unproved, but no verdict is false. Gives the verdicts."""
    text, results = generate_quantities.problem(seed, is_large=True), []
    try:
        case = Case(text, seed)
        results += [case.problem.solve(method, seed=seed, top=1) for method in ("exact", "anneal(sweeps = 5)")]
        with past_enumeration():
            results.append(case.problem.solve("exact", seed=seed, top=1))
            wide = csnc.compile(generate_quantities.widened(text, 10 ** (4 + seed % 9)))
            results.append(wide.solve("exact(nodes = 2000)", seed=seed, top=1))
    except csnc.ProblemError as error:
        assert "limit" in str(error)
    for result in results:
        assert result.status != "infeasible" or not case.valid.any()
        if result.status == "optimal":
            truth = {
                case.identity(state): case.twin.goodness(naive.true_units(state)) for state in case.states[case.valid]
            }
            assert truth[case.identity_of(result.best)] == max(truth.values())
    return {result.status for result in results}


@pytest.fixture(scope="module")
def cases():
    return [Case(generate_quantities.problem(seed), seed) for seed in range(100)]


@pytest.mark.parametrize(
    ("check", "count"),
    [
        (check_evaluator, 100),
        (check_exact, 60),
        (check_cpsat, 40),
        (check_anneal, 30),
        (check_hybrid, 30),
        (check_engines, 40),
        (check_replace, 30),
    ],
)
def test_seeded_problems(check, count, cases):
    for case in cases[:count]:
        try:
            check(case)
        except Exception as error:
            error.add_note(case.text)
            raise


def test_the_matrix_keeps_its_guarantee(cases):
    assert sum(map(check_matrix, cases)) > len(cases) / 2


def test_no_verdict_is_false_near_the_limits():
    assert set().union(*map(check_near_the_limits, range(30))) >= {"optimal", "infeasible"}


def with_integers_at(value, text):
    problem = csnc.compile(text)
    states = np.zeros((1, problem.network.size), bool)
    problem.network.circuit.spell(states, np.full((1, len(problem.network.circuit.integers)), value))
    return problem.evaluate(states[0])


@pytest.mark.parametrize("digits", [3, 6, 9, 10])
@pytest.mark.parametrize(
    ("comparison", "most"),
    [("sqrt(2) * k <= 1000", 707), ("log(3) * k <= 7 * log(3)", 7), ("log(3) * k < 7 * log(3)", 6)],
)
def test_a_wide_range_does_not_loosen_a_rounded_comparison(comparison, most, digits):
    text = f"integer k in 0..10 ** {digits} require {comparison}"
    assert [with_integers_at(value, text).valid for value in (most, most + 1)] == [True, False]


@pytest.mark.parametrize(
    ("digits", "quantity", "expected"),
    [
        (10, "sqrt(2) * k", 700 * 2**0.5),
        (5, "sqrt(2) * k * k", 490000 * 2**0.5),
        (3, "(sqrt(2) * k - 900) ** 2", (700 * 2**0.5 - 900) ** 2),
        (3, "(0.123456 * k - 1.000001 * m) ** 2", (86.4192 - 700.0007) ** 2),
        (6, "max(sqrt(2) * k, m)", 700 * 2**0.5),
        (12, "k / 3 + m / 7", 700 / 3 + 100),
        (3, "sum(sqrt(i) * (k > i) for i in 1..400) ** 2", sum(i**0.5 for i in range(401)) ** 2),
    ],
)
def test_rounded_quantities_keep_their_value(digits, quantity, expected):
    solution = with_integers_at(700, f"integer k, m in 0..10 ** {digits} maximize {quantity}")
    assert solution.goodness == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    "statement", ["require sqrt(2) * k <= 1000", "minimize max(sqrt(2) * k, 1)", "minimize sqrt(2) * k * m + m"]
)
def test_a_factor_that_rounding_would_spoil_is_refused(statement):
    with pytest.raises(csnc.ProblemError, match="limit"):
        csnc.compile(f"integer k in 0..10 ** 12, m in 0..1000 {statement}")


def test_a_value_keeps_digits_that_a_float_would_lose():
    assert with_integers_at(1, "integer k in 0..1 define d = k + 7e17").values == {"k": 1, "d": 7 * 10**17 + 1}


def test_a_matrix_refused_for_wide_integers_says_to_narrow_them():
    problem = csnc.compile(
        "integer x in 0..100000\ninteger y in 0..100000\n"
        "require x + y <= 150000\nminimize (x - 70000) ** 2 + (y - 90000) ** 2"
    )
    with pytest.raises(csnc.ProblemError, match="narrow any integer's range"):
        problem.to_bqm()
