"""dimod's constrained models, in and out, held to dimod's own exact solver."""

import pickle
import random
from copy import deepcopy
from fractions import Fraction
from math import prod

import generate
import generate_quantities
import naive
import numpy as np
import pytest

import csnc
from csnc.base.resources import shipped
from csnc.model.evaluate import evaluate

dimod = pytest.importorskip("dimod")
pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")

LABELS = ["a", "1", 1, 0, ("x", 1), "('x', 1)", frozenset({2}), "", "~1", "~h1", "a[bit0]", "two\nlines", 2.5, "not"]
MOST_SAMPLES = 20_000


def random_cqm(seed):
    r, cqm = random.Random(seed), dimod.CQM()
    labels = r.sample(LABELS, r.randint(2, 5))
    for label in labels:
        if (kind := r.choice(["BINARY", "BINARY", "SPIN", "INTEGER"])) == "INTEGER":
            low = r.randint(-2, 1)
            cqm.add_variable(kind, label, lower_bound=low, upper_bound=low + r.randint(0, 3))
        else:
            cqm.add_variable(kind, label)
    numbers = r.choice([[-3, -1, 1, 2], [-0.5, 0.1, 0.1 + 0.2, 1 / 3, 2]])

    def terms(among, pairs):
        singles = [(label, r.choice(numbers)) for label in r.sample(among, r.randint(0, len(among)))]
        products = [(r.choice(among), r.choice(among), r.choice(numbers)) for _ in range(pairs)]
        return [*singles, *products, (r.choice([0, *numbers]),)]

    cqm.set_objective(terms(labels, r.randint(0, 3)))
    two_valued = [label for label in labels if cqm.vartype(label) is not dimod.INTEGER]
    for label in r.sample(LABELS, r.randint(0, 3)):
        penalty = r.choice([None, None, "linear", *["quadratic"] * bool(two_valued)])
        soft = {"weight": r.choice([0.5, 3]), "penalty": penalty} if penalty else {}
        own = terms(two_valued if penalty == "quadratic" else labels, r.choice([0, 0, 2]))
        cqm.add_constraint_from_iterable(own, r.choice(["<=", ">=", "=="]), r.choice(numbers), label, **soft)
    binaries = [label for label in labels if cqm.vartype(label) is dimod.BINARY]
    if len(binaries) > 1 and r.random() < 0.3:
        cqm.add_discrete(binaries, label="one of")
    return cqm


def all_samples(cqm):
    """With nothing skipped, as it would be for a discrete constraint."""
    cqm = deepcopy(cqm)
    cqm.discrete.clear()
    return dimod.ExactCQMSolver().sample_cqm(cqm)


def check_reading(seed):
    cqm = random_cqm(seed)
    problem, samples = csnc.from_cqm(cqm), all_samples(cqm)
    for row in list(samples.data(sorted_by=None))[:: 1 + len(samples) // 12]:
        solution = problem.evaluate(row.sample)
        assert (solution.valid, solution.goodness) == (row.is_feasible, pytest.approx(-row.energy, abs=1e-9))
        assert solution.sample == row.sample
    result, energies = problem.solve(seed=1, threads=1), samples.record.energy[samples.record.is_feasible]
    assert result.status == ("optimal" if len(energies) else "infeasible")
    assert not len(energies) or result.best.goodness == pytest.approx(-energies.min(), abs=1e-9)
    assert str(result) and str(result.explain()) and all(problem.ground_statements())


def check_writing(text):
    """Whether it was small enough to check."""
    problem = csnc.compile(text)
    cqm, network = problem.to_cqm(), problem.network
    sizes = (cqm.upper_bound(label) - cqm.lower_bound(label) + 1 for label in cqm.variables)
    if not cqm.variables or prod(sizes) > MOST_SAMPLES:
        return False
    states = naive.all_states(network.size)
    goodness, broken = evaluate(network, states)
    amounts = network.circuit.amounts(states) if network.size > network.hypotheses else states[:, :0]
    own = np.column_stack([states[:, : network.hypotheses], amounts])
    valid = dict(zip(map(tuple, own[broken == 0].tolist()), goodness[broken == 0], strict=True))

    samples = all_samples(cqm)
    feasible = samples.record[samples.record.is_feasible]
    columns = [samples.variables.index(label) for label in problem.evaluate([]).sample]
    found = list(map(tuple, feasible.sample[:, columns].tolist()))
    assert set(found) == valid.keys()
    np.testing.assert_allclose(-feasible.energy, [valid[state] for state in found], atol=1e-9)
    if found:
        solution = problem.evaluate(dict(zip(samples.variables, feasible.sample[0], strict=True)))
        assert solution.valid and solution.goodness == pytest.approx(-feasible.energy[0])
    return True


def test_random_models_come_in_with_their_meaning():
    for seed in range(80):
        check_reading(seed)


@pytest.mark.parametrize("make", [generate.problem, generate_quantities.problem])
def test_random_problems_go_out_with_their_meaning(make):
    assert sum(check_writing(make(seed)) for seed in [*range(100), 485]) > 20


def test_counts_and_products_need_no_helpers():
    text = """hypothesis x[1..4] integer n in 0..3
    exactly 1 of x[*]
    at least 2 of x[1], x[2], x[3] penalty 3
    support x[1], x[2] by 2
    require n + x[1] <= 3
    maximize n * n + n * x[2]"""
    cqm = csnc.compile(text).to_cqm()
    assert list(cqm.variables) == ["x[1]", "x[2]", "x[3]", "x[4]", "n"] and check_writing(text)
    assert list(cqm.discrete) == ["line2"] and cqm.constraints["line3"].lhs.weight() == 3


@pytest.mark.parametrize("name", ["knapsack", "jobshop", "nurses"])
def test_a_worked_problem_comes_back_with_the_same_goodness(name):
    problem = csnc.load(shipped("problems") / f"{name}.csn")
    best = csnc.from_cqm(problem.to_cqm()).solve("exact", seed=1, threads=1, top=1).best
    solution = problem.evaluate(best.sample)
    assert best.valid and solution.valid and solution.goodness == best.goodness


def test_a_large_bound_is_not_lost_in_dimods_tolerance():
    assert check_writing("hypothesis a, b, c at most 5000000 of 2000000 * a, 3000001 * b, 7 * c")


def test_numbers_that_floats_cannot_add_are_refused_at_their_line():
    problem = csnc.compile("hypothesis a, b, c\nexactly 10**17 + 1 of 10**17 * a, (10**17 + 1) * b, c")
    with pytest.raises(csnc.ProblemError, match=r"<text>:2:.*15 digits"):
        problem.to_cqm()


def test_too_many_pairs_are_refused_before_they_are_listed():
    with pytest.raises(csnc.ProblemError, match="weights"):
        csnc.compile("hypothesis x[1..100000] inhibit x[*]").to_cqm()


def test_labels_survive_and_the_model_is_left_alone():
    cqm = dimod.CQM()
    for label in LABELS:
        cqm.add_variable("SPIN", label)
        cqm.add_constraint([(label, 1)], "==", -1 if label == 1 else 1, label=label)
    problem = csnc.from_cqm(cqm)
    assert problem.solve().best.sample == {label: -1 if label == 1 else 1 for label in LABELS}
    assert len(set(problem.hypotheses)) == len(LABELS) and all(map(str.isprintable, problem.hypotheses))
    assert problem.to_cqm().is_equal(cqm)
    cqm.remove_constraint("a")
    problem.to_cqm().remove_constraint("1")
    assert list(problem.to_cqm().constraints) == LABELS


def test_a_problem_can_be_sent_to_another_process():
    for cqm in map(random_cqm, range(20)):
        back = pickle.loads(pickle.dumps(csnc.from_cqm(cqm))).to_cqm()
        assert back.is_equal(cqm) and back.num_soft_constraints() == cqm.num_soft_constraints()


def test_a_sample_is_a_start():
    cqm = dimod.CQM()
    cqm.set_objective(dimod.Spin(("s", 1)) + dimod.Spin("~1") + dimod.Integer(0, upper_bound=5))
    start = {("s", 1): 1, "~1": 1, 0: 3}
    assert csnc.from_cqm(cqm).solve(start=start, stay=100).best.sample == start


def test_a_conflict_names_the_constraints():
    cqm, (x, y) = dimod.CQM(), dimod.Binaries("xy")
    for label, comparison in {"both": x + y >= 2, "idle": x - y <= 1, ("not", "x"): x <= 0}.items():
        cqm.add_constraint(comparison, label=label)
    text = str(csnc.from_cqm(cqm).solve())
    assert "both" in text and "('not', 'x')" in text and "idle" not in text


def test_an_equation_computed_in_floats_holds_as_it_does_in_dimod():
    factors, cqm = np.random.default_rng(0).random(8), dimod.CQM()
    side = float(factors[:5].sum())
    assert sum(map(Fraction, map(repr, factors[:5].tolist()))) != Fraction(repr(side))
    cqm.add_constraint(dimod.quicksum(factors * np.array(list(dimod.Binaries(range(8))))) == side)
    assert csnc.from_cqm(cqm).solve().best.sample == {label: int(label < 5) for label in range(8)}


def test_an_integer_takes_the_bound_that_a_constraint_implies():
    cqm, n = dimod.CQM(), dimod.Integer("n")
    cqm.set_objective(-n)
    with pytest.raises(csnc.ProblemError, match="'n' has no upper bound"):
        csnc.from_cqm(cqm)
    cqm.add_constraint(2 * n <= 9)
    assert csnc.from_cqm(cqm).solve().best.sample == {"n": 4}


def test_what_cannot_be_read_is_refused_by_name():
    wide, x = dimod.Integer("wide", upper_bound=10**9), dimod.Binary("x")
    for comparison, message in [
        (dimod.Real("flow") <= 1, "'flow' is real"),
        (wide * wide <= 5, "constraint 'rule'.*15 digits"),
        (np.nan * x <= 1, "'rule' is not within"),
    ]:
        cqm = dimod.CQM()
        cqm.add_constraint(comparison, label="rule")
        with pytest.raises(csnc.ProblemError, match=message):
            csnc.from_cqm(cqm)
    with pytest.raises(csnc.ProblemError, match="not a BinaryQuadraticModel"):
        csnc.from_cqm(x)
