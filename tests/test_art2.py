import naive_art
import numpy as np
import pytest
from numpy.testing import assert_allclose

from csnc import ART2, ProblemError

FAST = 1000


@pytest.mark.parametrize(
    ("theta", "start", "updates", "rows", "top_down", "bottom_up"),
    [
        (0.1, 5, FAST, [(0.8, 0.6)], [(8, 6)], None),
        (0.1, 7, FAST, [(0.8, 0.6), (0.6, 0.8)], [(8, 6), (6, 8)], None),
        (0.7, 7, 1, [(0.8, 0.6)], [(0.54, 0)], [(7.162, 6.622)]),
        (0.7, 7, 2, [(0.8, 0.6)], [(1.05084, 0)], [(7.315252, 6.264412)]),
        (0.7, 7, FAST, [(0.71, 0.69), (0.69, 0.71)], [(10, 0), (0, 10)], None),
        (0.2, 2.236, FAST, [(0.2, 0.7, 0.1, 0.5, 0.4)], [(2.0628, 7.2199, 0, 5.1571, 4.1257)], None),
        (0.1, 5, FAST, [(0.8, 0.6), (0.6, 0.8)], [(7.2051, 6.9344)], None),
        (0.1, 5, 5000, [(0.8, 0.6), (0.6, 0.8)], [(6.1682, 7.8710)], None),
        (0.1, 5, None, [(0.8, 0.6), (0.6, 0.8)], [(6, 8)], None),
    ],
)
def test_reference_values(theta, start, updates, rows, top_down, bottom_up):
    art = ART2(theta=theta, initial_weight=start, updates=updates, e=0, max_epochs=1).fit(rows)
    assert_allclose(art.top_down_, top_down, atol=1e-4)
    assert_allclose(art.bottom_up_, bottom_up or top_down, atol=1e-4)


def test_one_slow_update_after_a_fast_one():
    art = ART2(theta=0.1, initial_weight=5, updates=FAST, max_epochs=1).fit([(0.8, 0.6)])
    art.set_params(updates=1).partial_fit([(0.6, 0.8)])
    assert_allclose([art.top_down_, art.bottom_up_], [[(7.892, 6.108)]] * 2, atol=1e-4)


def test_the_trace_shows_a_reset():
    first, second = ART2(0.999, theta=0.1, initial_weight=5, updates=FAST, max_epochs=1).trace([(0.8, 0.6), (0.6, 0.8)])
    assert_allclose([*first.inputs, *second.inputs], [7, 9.6, 7], atol=1e-4)
    assert second.trials == [(0, pytest.approx(0.991839, abs=1e-6), False), (1, 1, True)]


@pytest.mark.parametrize("seed", range(30))
def test_it_matches_the_naive_twin(seed):
    random = np.random.default_rng(seed)
    width, units, updates = (int(random.integers(*span)) for span in ((2, 9), (1, 12), (1, 40)))
    rows, vigilance = random.random((12, width)) ** 3, random.uniform(0.85, 0.999)
    theta, start = random.uniform(0, width**-0.5), random.uniform(1, 10) * width**-0.5
    art = ART2(vigilance, max_clusters=units, max_epochs=2, theta=theta, initial_weight=start, updates=updates, e=0)
    labels, bottom_up, top_down = naive_art.art2(rows, vigilance, units, 2, theta=theta, start=start, updates=updates)
    for learn in (art.fit, art.trace):
        learn(rows)
        assert art.labels_.tolist() == labels
        assert_allclose([art.bottom_up_, art.top_down_], [bottom_up, top_down], atol=1e-8)


def test_the_defaults_recover_planted_directions_and_stabilise():
    random = np.random.default_rng(0)
    kinds = np.arange(90) % 3
    rows = np.eye(3).repeat(4, axis=1)[kinds] + random.uniform(0, 0.2, (90, 12))
    art = ART2().fit(rows)
    assert art.converged_
    assert art.labels_.tolist() == art.predict(rows).tolist() == kinds.tolist()


@pytest.mark.parametrize("width", range(1, 12))
def test_a_uniform_row_is_not_all_noise(width):
    assert_allclose(ART2(1, updates=None).fit(np.ones((3, width))).top_down_, [[10 / width**0.5] * width], atol=1e-6)


def test_zeros_signs_and_full_layers():
    assert ART2().fit_predict([[0, 0], [1, 2], [0, 0]]).tolist() == [0, 1, 0]
    assert ART2().partial_fit([]).n_clusters_ == 0
    assert ART2(signed=True).fit_predict([[0.8, -0.7], [-0.7, 0.8], [0.7, -0.6]]).tolist() == [0, 1, 0]
    assert ART2(complement=True).fit_predict([[0.1, 0.1], [0.9, 0.9]]).tolist() == [0, 1]
    for when_full, last in (("outlier", -1), ("add", 1), ("lower", 0)):
        assert ART2(max_clusters=1, when_full=when_full).fit_predict(np.eye(2)).tolist() == [0, last]


@pytest.mark.parametrize(
    ("options", "row", "message"),
    [
        ({}, [1, -1], "signed=True"),
        ({}, [1, np.inf], "finite"),
        ({"complement": True}, [1, 2], "up to 1"),
        ({"c": 0.5}, [1, 1], r"c \* d / \(1 - d\)"),
        ({"initial_weight": 8}, [1, 1], "at most 7.07"),
        ({"updates": 0}, [1, 1], "updates"),
    ],
)
def test_bad_input(options, row, message):
    with pytest.raises(ProblemError, match=message):
        ART2(**options).fit([row])
