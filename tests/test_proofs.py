"""No false verdict, on problems that are too large to enumerate; and a proof that a state contradicts is withdrawn."""

import errno
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import csnc
from csnc.solve.exact import child, enumeration, satisfier

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")

# A part that needs no search, but puts the whole past enumeration.
BALLAST = "hypothesis y[1..60] bias y[*] exclusive y[i], y[i + 1] for i in 1..59\n"
BALLAST_BEST = 30


@pytest.fixture
def no_enumeration(monkeypatch):
    for module in (enumeration, satisfier):
        monkeypatch.setattr(module, "valid_states", lambda *arguments: None)


def written(number):
    """A Fraction with a short decimal, as that decimal."""
    return f"{number.numerator}" if number.denominator == 1 else f"{float(number)!r}"


def tight_budget(r, size):
    """Rows whose bound is a subset's total, or just off it. Their factors run from 1 to 10 ** 13."""
    rows, unit = [], Fraction(1, r.choice([1, 1, 100]))
    for _ in range(r.randint(1, 3)):
        top = r.choice([2, 5, 7, 9, 10, 11, 12, 13])
        factors = [r.randint(1, 10 ** r.choice([1, top, top])) * unit * r.choice([1, 1, 1, 0]) for _ in range(size)]
        bound = sum(f for f in factors if r.random() < 0.5) + r.choice([-1, 0, 0, 1]) * unit
        rows.append((r.choice(["at most", "at most", "at least", "exactly"]), bound, factors))
    texts = [
        f"{word} {written(bound)} of {', '.join(f'{written(f)} * x[{i}]' for i, f in enumerate(factors))}"
        for word, bound, factors in rows
    ]
    return rows, texts


def decimal_quota(r, size):
    """A share that some subset of the teams meets exactly."""
    share = Fraction(r.choice([7, 15, 20, 30, 35, 55, 57]), 100)
    people = [r.randint(1, 60) for _ in range(size)]
    women = [r.randint(0, n) // r.choice([1, 3]) for n in people]
    people[0] += 100 - sum(people[:3]) % 100
    women[0] = int(share * sum(people[:3])) - women[1] - women[2]
    word, teams = r.choice(["at least", "at most", "exactly"]), set(zip(range(size), women, people, strict=True))
    text = f"{word} 0 of {{(w - {written(share)} * n) * x[t] for (t, w, n) in {teams}}}"
    return [(word, 0, [w - share * n for w, n in zip(women, people, strict=True)])], [text, "require x[0]"]


def brute_force(rows, worths, must_have_first):
    """Over a common denominator, in Python's integers."""
    states = np.array(list(product((0, 1), repeat=len(worths))), object)
    valid = states[:, 0] >= must_have_first
    for word, bound, factors in rows:
        totals, limit = states @ [int(100 * f) for f in factors], int(100 * bound)
        valid &= {"at most": totals <= limit, "at least": totals >= limit, "exactly": totals == limit}[word]
    return max(states[valid] @ worths, default=None)


def check_verdict(make, seed, method):
    r, size = random.Random(seed), 10
    (rows, texts), worths = make(r, size), [r.randint(-20, 40) for _ in range(size)]
    biases = [f"bias x[{i}] by {worth}" for i, worth in enumerate(worths)]
    problem = csnc.compile("\n".join([f"hypothesis x[0..{size - 1}]", BALLAST, *texts, *biases]))
    result, best = problem.solve(method, seed=seed, top=1), brute_force(rows, worths, make is decimal_quota)
    if best is None:
        assert result.status == "infeasible", seed
    else:
        assert (result.status, result.best.goodness) == ("optimal", best + BALLAST_BEST), seed
    return result.status


@pytest.mark.parametrize("make", [tight_budget, decimal_quota])
def test_verdicts_agree_with_brute_force(make, no_enumeration):
    verdicts = {check_verdict(make, seed, "exact") for seed in range(250)}
    assert verdicts == ({"optimal", "infeasible"} if make is tight_budget else {"optimal"})


@pytest.mark.parametrize("make", [tight_budget, decimal_quota])
def test_the_default_methods_verdicts_agree_with_brute_force(make, no_enumeration):
    assert "optimal" in {check_verdict(make, seed, "auto") for seed in range(25)}


def test_a_budget_that_tolerances_get_wrong():
    text = """hypothesis x[0..3] bias x[i] by w for (i, w) in {(0, 39), (1, 32), (2, 8), (3, 14)}
    at most 346171.85 of 247113.97 * x[0], 99057.88 * x[1], 0.01 * x[2], 0.02 * x[3]"""
    result = csnc.compile(text + BALLAST).solve("exact", top=1)
    assert (result.status, result.best.goodness) == ("optimal", 71 + BALLAST_BEST)


@pytest.mark.parametrize("verdict", ["finished", "infeasible"])
def test_a_proof_that_a_state_contradicts_is_withdrawn(verdict, monkeypatch):
    lies = [("state", np.zeros(60, int), 0), ("bound", 0)] if verdict == "finished" else []
    monkeypatch.setattr(child, "call", lambda *arguments: [*lies, ("done", verdict, 0)])
    result = csnc.compile(BALLAST).solve("exact", top=1, seed=1)
    assert (result.status, result.conflict) == ("valid", None) and result.best.goodness > 0
    assert ("withdrawn" in str(result)) == (verdict == "finished")


def test_a_conflict_that_a_state_keeps_is_withdrawn(monkeypatch):
    monkeypatch.setattr(satisfier, "_satisfy", lambda *arguments: False)
    text = "hypothesis x[1..41, 1..40] exactly 1 of x[p, *] for p in 1..41 exclusive x[*, h] for h in 1..40"
    result = csnc.compile(text).solve("exact", seed=1)
    assert (result.status, result.conflict) == ("unknown", None) and "withdrawn" in str(result)


def test_a_killed_solver_is_reported_and_its_states_are_kept(monkeypatch):
    send = child.Child.send

    def die(worker, job):
        worker.process.kill()
        send(worker, job)

    monkeypatch.setattr(child.Child, "send", die)
    result = csnc.compile(BALLAST).solve("exact", seed=1)
    assert result.status == "valid" and "killed" in str(result) and "killed" in result.to_dict()["notes"][0]


def test_a_dead_solvers_pipe_may_be_invalid_as_on_windows(monkeypatch):
    send = child.Child.send

    def refuse(*arguments):
        raise OSError(errno.EINVAL, "Invalid argument")

    def die(worker, job):
        worker.process.kill()
        monkeypatch.setattr(child.pickle, "dump", refuse)
        send(worker, job)

    monkeypatch.setattr(child.Child, "send", die)
    result = csnc.compile(BALLAST).solve("exact", seed=1)
    assert result.status == "valid" and "killed" in str(result)


def test_hard_clauses_are_refuted():
    """Dubois's chains of parities, which a linear relaxation cannot refute."""
    text = """param n = 40 hypothesis a[1..2 * n], b[1..n]
    require a[i] xor a[i % (2 * n) + 1] xor b[min(i, 2 * n + 1 - i)] for i in 2..2 * n
    require not (a[1] xor a[2] xor b[1])"""
    result = csnc.compile(text).solve(seed=1)
    assert (result.status, result.conflict.minimal, len(result.conflict.instances)) == ("infeasible", True, 80)


def test_large_groups_are_squared_exactly(monkeypatch, no_enumeration):
    monkeypatch.setattr("csnc.lower.flatten.MOST_PAIRS", 1)
    text = """hypothesis x[1..9], y[1..6] support x[*] by 0.5 inhibit x[*] with not y[*] by 0.3 support y[*] with x[*]
    inhibit y[*] by 1.5 bias x[i] by 4 - 2 * i for i in 1..9"""
    problem = csnc.compile(text)
    assert problem.solver.flat().cliques
    result = problem.solve("exact", top=1)
    assert (result.status, result.best.goodness) == ("optimal", problem.landscape().goodness.max())
