"""An LP file has the optimum of the problem that it was written from."""

import generate
import generate_quantities
import naive
import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import csnc
from csnc.lower.linear import CONSTANT
from csnc.model.evaluate import evaluate
from csnc.pipeline import linear_form

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")


def optimum(linear):
    columns = range(len(linear.low))
    rows = [
        LinearConstraint(
            [[row.terms.get(column, 0) for column in columns]],
            -np.inf if row.low is None else row.low,
            np.inf if row.high is None else row.high,
        )
        for row in linear.rows
    ]
    costs, bounds = [-linear.gains.get(column, 0) for column in columns], Bounds(linear.low, linear.high)
    found = milp(costs, constraints=rows, integrality=1, bounds=bounds, options={"mip_rel_gap": 0})
    return linear.gains[CONSTANT] - found.fun if found.success else None


def best_of_all(network):
    scores = evaluate(network, naive.all_states(network.size))
    return max(scores.goodness[scores.broken == 0], default=None)


@pytest.mark.parametrize("generator", [generate, generate_quantities])
def test_the_linear_form_has_the_same_optimum(generator):
    for seed in range(60):
        network = csnc.compile(generator.problem(seed)).network
        assert optimum(linear_form(network)) == pytest.approx(best_of_all(network), abs=1e-5), seed


@pytest.mark.parametrize(
    "text",
    [
        "hypothesis a, b, c  bias a, b, c by 900  exactly 300 of 500 * a, 290 * b, 7 * c penalty 1",
        'hypothesis end, e1, inflow, x[{"a b", "a-b", "é"}]  integer k in -3..5  define d = max(k, 2 * end)\n'
        "require k != 5  exactly 2 of x[*]  prefer e1 xor inflow xor end by 0.5  maximize d * k + 1.25",
        "hypothesis a, b  minimize 3 - a  require a -> b",
        "hypothesis a  require a  require not a",
    ],
)
def test_a_file_reads_back_with_the_same_optimum(tmp_path, text):
    problem = csnc.compile(text)
    problem.save(tmp_path / "p.lp")
    assert optimum(linear_form(csnc.load(tmp_path / "p.lp").network)) == pytest.approx(best_of_all(problem.network))


def test_constraints_are_rows_with_the_users_names(csnc_command, tmp_path):
    text = "hypothesis x[{A, B}, 1..2]  integer k in 0..9\nexactly 1 of x[n, *] for n in {A, B}\n"
    (tmp_path / "p.csn").write_text(text + "require k >= 2 + 3 * x[A, 1]\nminimize k")
    assert csnc_command("compile", "p.csn", "-o", "p.lp").code == 0
    lines = (tmp_path / "p.lp").read_text().splitlines()
    assert {"Minimize", " cost: + k", " line2(B): + x(B,1) + x(B,2) = 1", " line3: + k - 3 x(A,1) >= 2"} <= set(lines)
