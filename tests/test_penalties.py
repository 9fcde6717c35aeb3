"""The tighter penalties against brute force, their balance, and their scale."""

import random
from itertools import combinations

import naive
import numpy as np
import pytest
from test_properties import check_matrix
from test_weights import penalties

import csnc
from csnc.model.evaluate import evaluate

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")

JOBS = """param capacity = 0 hypothesis x[1..30, 1..5]
exactly 1 of x[j, *] for j in 1..30
at most capacity of {(j % 4 + 2) * x[j, m] for j in 1..30} for m in 1..5
bias x[j, m] by -100 - (j + m) % 5 for j in 1..30, m in 1..5"""


def groups_under_limits(seed):
    """One place is dear for all, so that a state can gain much by passing a limit of the others."""
    r = random.Random(seed)
    jobs, places = r.choice([(3, 3), (4, 2), (5, 2), (3, 2), (4, 3)])
    rows, columns = range(1, jobs + 1), range(1, places + 1)
    cells = [f"x[{j},{m}]" for j in rows for m in columns]
    lines = [f"hypothesis x[1..{jobs}, 1..{places}], z"]
    lines += [f"{r.choice(['exactly'] * 9 + ['at most'])} 1 of x[{j}, *]" for j in rows]
    if r.random() < 0.6:
        sizes, spread = [r.randint(1, 4) for _ in rows], r.choice([0, 0, 2])
        for m in columns:
            loads = [f"{size + r.randint(0, spread)} * x[{j},{m}]" for j, size in zip(rows, sizes, strict=True)]
            loads += ["2 * z"] * (r.random() < 0.2)
            lines.append(f"at most {sum(sizes) // places + r.randint(0, 3)} of {', '.join(loads)}")
    else:
        lines += [f"exclusive {a}, {b}" for a, b in r.sample(list(combinations(cells, 2)), r.randint(2, 7))]
    lines += [f"require {r.choice(['', 'not '])}{r.choice(cells)}" for _ in range(r.choice([0, 0, 1, 2]))]
    lines += [f"require {r.choice(cells)} -> {r.choice(cells)}"] * (r.random() < 0.2)
    lines += [f"exactly {r.randint(0, 3)} of {', '.join(r.sample(cells, 4))} penalty 2"] * (r.random() < 0.1)
    shared = r.choice([0, 0, -10, -50, 30])
    for j in rows:
        dear = r.choice(columns)
        lines += [f"bias x[{j},{m}] by {shared - 10 * (m == dear)}" for m in columns]
    for _ in range(r.choice([0, 0, 2, 8])):
        lines.append(f"support {', '.join(r.sample([*cells, 'z'], 2))} by {r.choice([-9, -2, 3, 9])}")
    return "\n".join(lines)


def check_groups_under_limits(seed):
    problem = csnc.compile(groups_under_limits(seed))
    goodness, broken = evaluate(problem.network, naive.all_states(len(problem.hypotheses)))
    check_matrix(problem, goodness, broken == 0)


@pytest.fixture
def unbalanced(monkeypatch):
    """Balance raises penalties, and so would hide one that is too low."""
    monkeypatch.setattr("csnc.lower.penalties.BALANCE", 0)


def test_groups_under_limits_keep_the_guarantee(unbalanced):
    for seed in range(300):
        check_groups_under_limits(seed)


def test_balanced_penalties_keep_the_guarantee():
    for seed in range(300, 350):
        check_groups_under_limits(seed)


def test_room_to_spare_needs_only_one_move_and_a_tight_fit_only_the_spread_of_costs(unbalanced):
    # The sizes total 105. Without a job of 5, five machines of 24 can all be too full for it, and of 25 cannot.
    assert penalties(csnc.compile(JOBS, {"capacity": 25})) == [110, 110]
    assert penalties(csnc.compile(JOBS, {"capacity": 24})) == [240, 240]


def test_a_rule_without_factors_is_raised_to_match_those_with_them():
    rows, limits = penalties(csnc.compile(JOBS, {"capacity": 25}))
    assert limits == 110 and 0.5 * 15 * limits <= rows <= 15 * limits  # A step of 5 costs 15 penalties.


def test_a_scale_multiplies_only_the_penalties():
    problem = csnc.compile("hypothesis a, b, c bias a, b by 3 exclusive a, b exactly 1 of a, b, c penalty 2")
    (penalty,), usual = penalties(problem), problem.to_bqm()
    with pytest.warns(csnc.ProblemWarning, match="no longer"):
        quarter = problem.to_bqm(penalty_scale=0.25)
    for state in naive.all_states(3).astype(int).tolist():
        sample = dict(zip("abc", state, strict=True))
        assert usual.energy(sample) - quarter.energy(sample) == 0.75 * penalty * state[0] * state[1]
    assert problem.to_bqm() == usual


@pytest.mark.filterwarnings("error::csnc.ProblemWarning")
def test_a_scale_that_keeps_the_guarantee_is_silent():
    assert csnc.compile("hypothesis a, b exclusive a, b").to_bqm(penalty_scale=3).quadratic["a", "b"] == 3
    assert csnc.compile("hypothesis a, b inhibit a, b").to_bqm(penalty_scale=0.5).quadratic["a", "b"] == 1


@pytest.mark.parametrize("scale", [0, -1, np.nan, "2", 1e200, 1e15])
def test_a_scale_that_cannot_work_is_refused(scale):
    with pytest.raises(csnc.ProblemError, match="scale"):
        csnc.compile("hypothesis a, b bias a, b by 0.3 exactly 1 of a, b").to_bqm(penalty_scale=scale)


def test_the_command_scales_a_file_and_says_what_that_gives_up(csnc_command, tmp_path):
    (tmp_path / "pair.csn").write_text("hypothesis a, b exclusive a, b")
    run = csnc_command("compile", "pair.csn", "-o", "pair.npz", "--penalty-scale", "0.5")
    assert "no longer" in run.err and np.load("pair.npz")["weight"].tolist() == [-0.5]
    run = csnc_command("compile", "pair.csn", "-o", "pair.lp", "--penalty-scale", "0.5")
    assert run.code == 2 and "no penalties" in run.err and not (tmp_path / "pair.lp").exists()


def test_balance_gives_way_to_precision():
    loads = "1000003 * x[1], 1000033 * x[2], 999983 * x[3]"
    text = f"hypothesis x[1..3], y[1..4000] bias x[*] at most 2000020 of {loads} exclusive x[1], y[i] for i in 1..4000"
    problem = csnc.compile(text)
    assert problem.check().refusal is None and max(penalties(problem)) < 10
