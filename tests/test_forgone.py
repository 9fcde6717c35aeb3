"""What could have been gained and was not."""

import pytest

import csnc
from csnc.analysis.explain import accounts
from csnc.analysis.forgone import forgone

CHOICE = "hypothesis x[1..2, {a, b, c}]\nexactly 1 of x[i, *] for i in 1..2\n"


@pytest.mark.parametrize(
    ("statement", "true", "losses"),
    [
        ("support x[1, k], x[2, k] by 5 for k in {a, b, c}", "x[1,a] x[2,a]", []),
        ("support x[1, k], x[2, k] by 5 for k in {a, b, c}", "x[1,a] x[2,b]", [({}, 5)]),
        ("inhibit x[1, k], x[2, k] by 5 for k in {a, b, c}", "x[1,b] x[2,b]", [({"k": "b"}, 5)]),
        ("bias x[1, k] by w for (k, w) in {(a, 1), (b, 4)}", "x[1,a] x[2,a]", [({"k": "b", "w": 4}, 3)]),
        ("bias x[1, k] by w for (k, w) in {(a, 1), (a, 2), (b, 2)}", "x[1,a] x[2,a]", []),
        ("bias x[i, a] for i in 1..2", "x[1,a] x[2,b]", [({"i": 2}, 1)]),
        ("prefer not x[1, k] for k in {a, b}", "x[1,a] x[2,b]", [({"k": "a"}, 1)]),
    ],
)
def test_rivals_count_once(statement, true, losses):
    problem = csnc.compile(CHOICE + statement)
    (found,) = forgone(problem.network, accounts(problem.evaluate(true.split())))
    assert list(found) == losses and found.lost == sum(loss for _, loss in losses)


def test_the_command_does_not_count_friends_who_sit_together_as_lost():
    text = repr(csnc.compile(CHOICE + "support x[1, k], x[2, k] for k in {a, b, c}").explain())
    assert "Nothing was given up." in text


def test_many_statements_have_each_their_own_exact_account():
    lines = [f"bias x[{i}..{i + 6}] by 0.1 * k for k in {{{i}, -3}}" for i in range(1, 1201)]
    problem = csnc.compile("hypothesis x[1..1206]\nrequire x[i] for i in 1..1206\n" + "\n".join(lines))
    found = [(each.earned, each.possible, each.lost, each.rows.tolist()) for each in problem.solve().explain().accounts]
    assert found == [(7 * (i - 3) / 10, 7 * i / 10, 2.1, [1]) for i in range(1, 1201)]
