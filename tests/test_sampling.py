"""`sample` gives the Boltzmann distribution over the valid states, or says why it cannot."""

import json
import subprocess
import sys
from math import exp, tanh
from pathlib import Path

import naive_sampling as twin
import numpy as np
import pytest

import csnc
from csnc.analysis.sampling import chains, pieces
from csnc.base.resources import shipped
from csnc.model.evaluate import evaluate

WEIGHTS = """hypothesis x[1..3, 1..4] bias x[i, j] by (i * j % 5 - 2) / 2 for i in 1..3, j in 1..4
support x[i, j], x[k, j % 4 + 1] by ((i + 2 * j + k) % 4 - 1.5) / 2 for i in 1..3, k in 1..3, j in 1..4
"""
RULES = [
    "",
    "require x[1, 1] require not x[2, 2]",
    "exactly 1 of x[i, *] for i in 1..3",
    "exactly 1 of x[i, *] for i in 1..3 require not x[1, 2] require x[2, 3]",
    "exactly 2 of x[i, *] for i in 1..3",
    "at least 4 of x[*, *] at most 5 of x[*, *]",
    "exclusive x[i, *] for i in 1..3 exclusive x[*, j] for j in 1..4",
    "at least 1 of x[i, *] for i in 1..3 at least 1 of x[*, j] for j in 1..4",
    "exactly 1 of x[i, *] for i in 1..3 exclusive x[*, j] for j in 1..3",
    "require sum((i + j) * x[i, j] for i in 1..3, j in 1..4) <= 17",
    "require x[i, j] -> x[i, j + 1] for i in 1..3, j in 1..3 require x[1, 4] -> x[2, 2]",
    "require x[1, j] <-> (x[2, j] xor x[3, j]) for j in 1..4",
    "exactly 3 of x[*, *] penalty 0.4",
    "prefer (x[1, j] and x[2, j]) or (x[3, j] and x[1, j % 4 + 1]) by 1.3 for j in 1..4",
    "define used[j] = any(x[*, j]) for j in 1..4 at most 2 of used[*] minimize max(sum(x[i, *]) for i in 1..3)",
    "integer n in -1..4 minimize (n - sum(x[1, *])) ** 2 / 3",
    "inhibit x[1, 1], x[2, 2] by 100000000",
]
RING = "hypothesis s[0..n - 1] prefer s[i] <-> s[(i + 1) % n] by 1 for i in 0..n - 1"
MAGNET = "hypothesis s[1..n] prefer s[i] <-> s[j] by 1 for i in 1..n, j in 1..n where i < j"


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(chains, "EFFORT", 1e8)


@pytest.mark.parametrize("method", ["exact", "chains"])
@pytest.mark.parametrize("rules", RULES)
def test_samples_are_within_a_hundredth_of_enumeration(rules, method, monkeypatch):
    monkeypatch.setattr(pieces, "MOST_LISTED", 3)
    problem = csnc.compile(WEIGHTS + rules)
    states, chances = twin.distribution(problem.network, 0.8)
    samples = problem.sample(60_000, temperature=0.8, seed=1, method=method)
    assert (samples.method, samples.mixed, samples.states.dtype) == (method, True, bool)
    assert not evaluate(problem.network, samples.states).broken.any()
    assert list(samples.marginals) == problem.hypotheses
    np.testing.assert_allclose(list(samples.marginals.values()), (chances @ states)[:12], atol=0.01)
    together = samples.states.T.astype(float) @ samples.states / len(samples)
    np.testing.assert_allclose(together, states.T * chances @ states, atol=0.01)
    if method == "exact":
        np.testing.assert_allclose(list(samples.probabilities.values()), (chances @ states)[:12], atol=1e-12)


@pytest.mark.parametrize("method", ["auto", "chains"])
def test_the_necker_cubes_have_their_computed_share(method):
    samples = csnc.load(shipped("problems") / "necker.csn").sample(40_000, temperature=0.5 / 0.4, seed=1, method=method)
    assert (samples.goodness == 16).mean() == pytest.approx(0.0686, abs=0.005)


def test_a_large_ring_has_the_correlations_of_its_closed_form():
    samples = csnc.compile(f"param n = 300 {RING}").sample(seed=1)
    assert (samples.method, samples.probabilities, samples.states.shape) == ("chains", None, (10_000, 300))
    assert samples.r_hat < 1.01
    assert samples.effective_size > 3000
    for distance in (1, 2, 5):
        assert np.diagonal(samples.correlations, distance).mean() == pytest.approx(tanh(0.5) ** distance, abs=0.003)
    np.testing.assert_allclose(samples.correlations, np.corrcoef(samples.states.T), atol=1e-9)


def test_many_groups_and_a_fixed_unit():
    text = "hypothesis on, x[1..40, 1..3] require on exactly 1 of x[i, *] for i in 1..40 support on with x[*, 1] by 1"
    samples = csnc.compile(text).sample(seed=1)
    assert samples.marginals["on"] == 1
    assert np.mean([samples.marginals[f"x[{i},1]"] for i in range(1, 41)]) == pytest.approx(exp(1) / (exp(1) + 2), 0.01)
    assert samples.correlations[0].tolist() == [1] + [0] * 120


@pytest.mark.parametrize("method", ["exact", "chains"])
def test_each_value_of_an_integer_counts_once(method):
    problem = csnc.compile("integer n in 0..4 define is_big = n >= 3 define twice = 2 * n + 1")
    means = problem.sample(100_000, seed=1, method=method).means
    assert means == pytest.approx({"n": 2, "is_big": 0.4, "twice": 5}, rel=0.01)


def test_a_seed_gives_the_same_samples_on_any_threads():
    problem = csnc.compile(f"param n = 50 {RING}")
    one, two, other = (problem.sample(70, seed=seed, threads=n).states for seed, n in ((1, 1), (1, 3), (2, 1)))
    assert one.shape == (70, 50)
    assert (one == two).all()
    assert (one != other).any()


@pytest.mark.usefixtures("brief")
def test_chains_that_cannot_cross_are_reported():
    with pytest.warns(csnc.ProblemWarning, match="have not mixed"):
        samples = csnc.compile(f"param n = 40 {MAGNET}").sample(seed=1)
    assert not samples.mixed
    assert samples.effective_size < 200
    assert "cannot be trusted" in " ".join(str(samples).split())
    assert json.loads(json.dumps(samples.to_dict(), allow_nan=False))["mixed"] is False


@pytest.mark.usefixtures("brief")
def test_a_longer_list_is_made_when_chains_fail(monkeypatch):
    monkeypatch.setattr("csnc.analysis.sampling.policy.QUICK", 1)
    assert csnc.compile(f"param n = 14 {MAGNET}").sample(seed=1).method == "exact"
    assert csnc.load(shipped("problems") / "queens.csn").sample(seed=1).valid_states == 92


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("exactly 1 of x[i, *] for i in 1..n\nexactly 1 of x[*, i] for i in 1..n", ":2:1: .* with line 3"),
        ("exactly 1 of x[i, *] for i in 1..n\nexclusive x[*, i] for i in 1..n", ":3:1: .* with line 2"),
        ("require x[1, 1]\nrequire x[2, i] -> x[2, i % n + 1] for i in 1..n", ":3:1: .* fairly\n"),
        ("require sum(i * x[1, i] for i in 1..n) == 300", ":2:1: error: this rule cannot be sampled fairly"),
    ],
)
def test_rules_that_could_part_the_valid_states_are_refused_by_line(rules, message):
    with pytest.raises(csnc.ProblemError, match=message):
        csnc.compile(f"param n = 50 hypothesis x[1..n, 1..n]\n{rules}").sample()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "number of samples must be"),
        ({"count": 10**9}, "bytes of memory"),
        ({"temperature": 0}, "temperature must be a positive"),
        ({"method": "chain"}, "did you mean 'chains'"),
        ({"method": "exact"}, "too many states to list"),
        ({"sweeps": 0}, "sweeps must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(csnc.ProblemError, match=message):
        csnc.compile("hypothesis x[1..50]").sample(**options)


@pytest.mark.parametrize("method", ["exact", "chains"])
@pytest.mark.parametrize(("temperature", "share"), [(1e-300, 1), (1e299, 0.5)])
def test_extreme_temperatures(method, temperature, share):
    samples = csnc.compile("hypothesis a bias a by 1e50").sample(temperature=temperature, seed=1, method=method)
    assert samples.marginals["a"] == pytest.approx(share, abs=0.02)


def test_the_command(csnc_command):
    Path("p.csn").write_text("hypothesis a, b bias a by 1 exclusive a, b")
    text = csnc_command("sample", "p.csn", "--seed", 1).out
    data = json.loads(csnc_command("sample", "p.csn", "--seed", 1, "--json").out)
    assert f"a  {data['marginals']['a']:.4f}  ({exp(1) / (exp(1) + 2):.4f})" in text
    assert (data["count"], data["valid_states"], data["method"]) == (10_000, 3, "exact")
    for method in ("exact", "chains"):
        run = csnc_command("sample", "p.csn", "--with", "require a and b", "--method", method)
        assert (run.code, "no state is valid" in run.err) == (1, True)
    Path("p.csn").write_text(f"param n = 40 {MAGNET}")
    assert "p.csn: warning: the chains have not mixed" in csnc_command("sample", "p.csn", "--sweeps", 2).err


def test_exact_samples_load_no_kernel():
    code = "import csnc, sys; csnc.compile('hypothesis a, b require a').sample(); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
