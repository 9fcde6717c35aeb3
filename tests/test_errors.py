"""Every mistake is reported once, at its place, with its cause."""

import pickle

import pytest

import csnc

PRELUDE = "set S = {a, b, Jets}\nhypothesis x[S], oven, y[1..3]\n"


def report(text):
    with pytest.raises(csnc.ProblemError) as caught:
        _ = csnc.compile(PRELUDE + text, name="p.csn").weights
    return str(caught.value)


def test_the_whole_report():
    assert report("bias y[i + 1] for i in 1..9").splitlines() == [
        "p.csn:3:8: error: 4 is not in 1..3, so it cannot index 'y'",
        "  bias y[i + 1] for i in 1..9",
        "         ^^^^^",
        "  where i = 3",
        "  1..3 has 3 members: 1, 2, 3",
    ]


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("support ovan, x[a]", 9, "did you mean 'oven'"),
        ("bias x[s] for s in S where s == Jest", 33, "did you mean 'Jets'"),
        ("set T = {Mary-Jane}", 10, '"Mary-Jane"'),
        ("set T = {20s}", 10, '"20s"'),
        ("set T = {New York}", 14, '"New York"'),
        ("set T = {007}", 10, '"007"'),
        ("Hypothesis q", 1, "lower case"),
        ("bias x[\u201ca\u201d]", 8, "curly quotes"),
        ("bias x['a']", 8, "double quotes"),
        ("suport x[a], x[b]", 1, "did you mean 'support'"),
        ("hypothesis at[S]", 12, "reserved"),
        ("set T = {a, b\nbias oven", 9, "never closed"),
        ('param p = "abc\nbias oven\nparam q = "x"', 11, "never closed"),
        ("bias x[a] by", 11, "expected an expression"),
        ("exclusive x[s] for s in S", 11, "exclusive {x[s] for s in S}"),
        ("require oven or x[a] xor x[b]", 22, "parentheses"),
        ("require oven -> x[a] -> x[b]", 22, "parentheses"),
        ("require x[*]", 9, "any(...)"),
        ("bias x", 6, "x[*]"),
        ("bias x[oven] for oven in S", 18, "another name"),
        ("set S = {1}", 5, "already declared"),
        ("exactly 1 of x[*], x[a]", 14, "x[a] appears twice"),
        ("at most 1 of x[*] penalty 0", 27, "positive"),
        ("bias 2 * x[a]", 6, "'by'"),
        ("bias oven by a", 14, "the symbol a"),
        ("bias oven by 1 / 0", 14, "division by zero"),
        ("bias oven where a < 3", 17, "number against a symbol"),
        ("bias x[s] for (s, t) in S", 15, "2 positions"),
        ("bias oven where x[a]", 17, "cannot test a hypothesis"),
        ("bias y[2 ** 64]", 8, "is not in 1..3"),
        ("set R = 2 ** 53..2 ** 53 + 2", 9, "overflow"),
        ("param p = 1e-400", 11, "underflow"),
        ("param p = 1e-200 * 1e-200", 11, "underflow"),
        ('param p = "9:00" + 1', 11, "minutes()"),
        ('param p = days("1/2/2025")', 11, "ambiguous"),
        ("param p = abs(1, to = 2)", 11, "one value"),
        ('set T = csv("t.xlsx", "a", page = "x")', 28, "no option 'page'"),
        ("bias oven for i in {Jest} bias x[s] for s in S where s != Jest", 59, "did you mean 'Jets'"),
        ("set T = {(i, i, i, i, i, i) for i in 1..19000000}", 10, "limit is 60,000,000"),
        ("param p = 9 ** 9 ** 9", 11, "overflow"),
        ("set R = 1..10 ** 12", 9, "limit is 20,000,000"),
        ("hypothesis w[1..10 ** 5, 1..10 ** 5]", 12, "limit is 10,000,000"),
        ("bias oven for i in 1..10 ** 6, j in 1..10 ** 6", 11, "limit is 25,000,000"),
        ("bias oven for i in 1..10 ** 6, j in 1..10 ** 6 where i * j < 0", 11, "limit is 500,000,000"),
        ("hypothesis w[1..10 ** 6] bias w[*] for i in 1..1000", 31, "limit is 60,000,000"),
        ("hypothesis w[1..10 ** 6] exclusive w[*]", 26, "limit is 60,000,000"),
        ("hypothesis w[1..10 ** 6] inhibit w[*]", 26, "limit is 60,000,000"),
        ("hypothesis w[1..6000] require w[a] or w[b] or oven for a in 1..6000, b in 1..1500", 23, "bytes of memory"),
        ("at most 1 of 1e-30 * oven, x[a]", 1, "limit of 18 digits"),
        ("bias x[*] at most 2e9 of 1000000007 * x[a], 999999937 * x[b], 123456789 * oven", 11, "rescale"),
        ("method aneal", 1, "did you mean 'anneal'"),
        ("method anneal(sweep = 3)", 1, "did you mean 'sweeps'"),
    ],
)
def test_mistakes(text, column, words):
    message = report(text)
    assert message.startswith(f"p.csn:3:{column}: error: ") and words in message


QUANTITIES = "set D = {(1, 2), (1, 3), (2, 5)} integer k, m[1..3] in 0..9 "


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("minimize k * k * ^k", "degree 3"),
        ("minimize ^k ** 3", "only be squared"),
        ("require k * ^m[1] <= 3", "only in 'minimize'"),
        ("require k % ^2 == 0", "'%' cannot take a quantity"),
        ("minimize ^sqrt(k)", "cannot take this quantity"),
        ("minimize ^summ(y[*])", "did you mean 'sum'"),
        ("require ^alldifferent(m[*])", "unknown function"),
        ("minimize 2 * ^ovan", "did you mean 'oven'"),
        ("define load[i] = y[i] for i in 1..3 minimize sum(^lod[*])", "did you mean 'load'"),
        ("minimize ^y[*]", "sum()"),
        ("minimize k ^by 3", "multiply it"),
        ("minimize ^max(y[i] for i in 1..0)", "of nothing"),
        ("\n^minimise k", "did you mean 'minimize'"),
        ("\n^max sum(y[*])", "did you mean 'maximize'"),
        ("bias oven by ^D[3]", "no member of D begins with 3"),
        ("bias oven by ^D[1]", "2 members of D begin with 1"),
        ("bias oven where ^k > 1", "only data"),
        ("bias y[^k]", "only data"),
        ("set R = 1..^k", "only data"),
        ("bias oven by ^k", "only data"),
        ("bias oven by ^m[1]", "only data"),
        ("minimize k if ^oven else 2", "only data"),
        ("require ^k in {1, 2}", "only data"),
        ("require ^k", "compare it"),
        ("require k ^= 3", "=="),
        ("^integer z[S]", "needs its ends"),
        ("integer z in ^0..2.5", "whole numbers"),
        ("integer z in ^5..1", "empty"),
        ("integer z in ^[0, 5]", "0..100"),
        ("hypothesis z ^in 0..5", "integer n in"),
        ("define q = ^q + 1", "from itself"),
        ("define q[i] = ^q[i - 1] + y[i] for i in 1..3", "from itself"),
        ("define q[i] = y[i] for i in 1..2 bias q[^3]", "'q' is not defined for 3"),
        ("define q[^S] = oven", "for i in S"),
        ("define q[^i] = y[i]", "unknown name 'i'"),
        ("define ^q = y[i] for i in 1..3", "twice"),
        ("bias y[^2..4]", "4 is not in 1..3"),
        ("minimize 3 * ^at least 2 of y[*]", "a count needs brackets"),
        ("bias oven, ^at least 2 of y[*]", "a count needs brackets"),
        ("require ^at least 2 of y[*] -> oven", "a count before '->' needs brackets"),
        ("integer z in ^0..1e13", "limit of 1,000,000,000,000"),
        ("integer z in 0..10 ** 12 minimize ^z * z", "limit of 15 digits"),
        ("integer ^z[1..10 ** 6] in 0..10 ** 9", "limit is 10,000,000"),
        ("hypothesis w[1..10 ** 5] define t = sum(w[*]) minimize ^t for i in 1..10 ** 5", "limit is 60,000,000"),
        ("require ^least <= sum(y[*]) for (most, least) in D", "reserved"),
        ("require sum(y[*]) <= ^most for (most, _) in D", "reserved"),
        ("minimize ^penalty * k", "reserved"),
        ("bias oven for ^at in S", "reserved"),
        ("set T = {c, ^not, d}", "reserved"),
        ("require ^at[1]", "reserved"),
        ("bias oven, ^for (i, j) in D", "expected an expression"),
        ("bias oven, ^by -3", "expected an expression"),
        ("require oven and ^or y[1]", "expected an expression"),
        ("require oven ^and\nbias oven", "expected an expression"),
    ],
)
def test_mistakes_with_quantities(marked, words):
    """The mark ^ shows where each is to be reported."""
    lines = (PRELUDE + QUANTITIES + marked.partition("^")[0]).split("\n")
    message = report(QUANTITIES + marked.replace("^", ""))
    assert message.startswith(f"p.csn:{len(lines)}:{len(lines[-1]) + 1}: error: ") and words in message


def test_an_objective_that_nothing_can_change_gets_a_warning():
    with pytest.warns(csnc.ProblemWarning, match="nothing to minimize"):
        csnc.compile("param total = 3 hypothesis h bias h minimize total")


def test_an_error_crosses_between_processes():
    with pytest.raises(csnc.ProblemError) as caught:
        csnc.compile("bias a")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_control_characters_stay_text():
    assert "\x1b" not in report('bias x["\x1b[31m"]')
