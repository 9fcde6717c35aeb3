import pickle

import naive_art
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from csnc import ART1, ProblemError

FOUR = [[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]]


def random_rows(random, count=25):
    """Widths on both sides of a word's 64 bits. No row is all zeros, which the textbook leaves undefined."""
    width = random.choice([3, 6, 12, 63, 64, 65, 130])
    rows = random.random((count, width)) < random.uniform(0.1, 0.9)
    rows[np.arange(count), random.integers(width, size=count)] = True
    return rows.astype(int)


@pytest.mark.parametrize(
    ("vigilance", "labels", "bottom_up"),
    [
        (0.4, [0, 1, 0, 1], [[1, 0, 0, 0], [0, 0, 0, 1]]),
        (0.7, [0, 1, 0, 2], [[1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 2 / 3, 2 / 3]]),
    ],
)
def test_four_vectors(vigilance, labels, bottom_up):
    art = ART1(vigilance=vigilance, max_clusters=3, max_epochs=1).fit(FOUR)
    assert art.labels_.tolist() == labels
    assert_array_equal(art.bottom_up_, bottom_up)
    assert_array_equal(art.top_down_, np.array(bottom_up) > 0)
    assert (art.n_iter_, art.converged_) == (1, False)


@pytest.mark.parametrize(
    ("when_full", "first", "clusters", "vigilance", "said"),
    [
        ("outlier", -1, 3, 0.7, "an outlier"),
        ("add", 3, 4, 0.7, "cluster 3 is added"),
        ("lower", 0, 3, 0.5, "vigilance falls to 0.5, and 0 resonates"),
    ],
)
def test_a_second_pass_finds_every_cluster_inhibited(when_full, first, clusters, vigilance, said):
    art = ART1(0.7, max_clusters=3, when_full=when_full)
    assert f"every cluster is inhibited: {said}" in str(art.trace(FOUR)[4])
    assert (art.labels_[0], art.n_clusters_, art.vigilance_, art.converged_) == (first, clusters, vigilance, True)
    assert art.vigilance == 0.7


def test_slow_learning():
    art = ART1(0.4, learning_time=1, max_epochs=1).fit(FOUR[:1])
    assert_allclose(art.bottom_up_, [[0.643433, 0.643433, 0.027067, 0.027067]], atol=1e-6)
    assert_allclose(art.top_down_, [[1, 1, 0.367879, 0.367879]], atol=1e-6)
    assert_allclose(ART1(0.7, learning_time=50).fit(FOUR).bottom_up_, ART1(0.7).fit(FOUR).bottom_up_, atol=1e-12)


def test_fast_commit_learns_the_first_row_at_once_and_forgives_a_later_gap():
    art = ART1(0.4, learning_time=0.1, fast_commit=True).partial_fit([[1, 1, 1, 0]])
    assert_array_equal(art.top_down_, [[1, 1, 1, 0]])
    assert_allclose(art.bottom_up_, [[0.5, 0.5, 0.5, 0]])
    assert_allclose(art.partial_fit([[1, 1, 0, 0]]).top_down_, [[1, 1, np.exp(-0.1), 0]])


@pytest.mark.parametrize("seed", range(20))
def test_fast_commit_matches_the_naive_twin(seed):
    random = np.random.default_rng(seed)
    kinds = random.random((3, random.choice([40, 64, 130]))) < 0.5
    rows = (kinds[random.integers(3, size=30)] ^ (random.random((30, kinds.shape[1])) < 0.1)).astype(int)
    vigilance, time = (0.3, 0.55, 0.7)[seed % 3], (0.05, 0.4)[seed % 2]
    art = ART1(vigilance, max_clusters=8, max_epochs=2, learning_time=time, fast_commit=True).fit(rows)
    labels, bottom_up, top_down = naive_art.art1(rows.tolist(), vigilance, 8, 2, time=time, fast_commit=True)
    assert art.labels_.tolist() == labels
    assert_allclose(art.bottom_up_, bottom_up, atol=1e-12)
    assert_allclose(art.top_down_, top_down, atol=1e-12)


def test_the_uncommitted_unit_competes_and_loses_ties():
    rows = [[1, 1, 1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1, 1, 0]]
    assert ART1(0.1, max_epochs=1).fit_predict(rows[:2]).tolist() == [0, 1]  # 1/3 against 4/9
    assert ART1(0.1, max_epochs=1).fit_predict(rows[::2]).tolist() == [0, 0]  # 1/3 against 3/9
    assert ART1(0.1, max_epochs=1, initial_weight=0.01).fit_predict(rows[:2]).tolist() == [0, 0]


@pytest.mark.parametrize("seed", range(90))
def test_it_matches_the_naive_twin(seed):
    random = np.random.default_rng(seed)
    rows, vigilance = random_rows(random, 14), int(random.integers(1, 11)) / 10
    units, epochs, gain = (int(random.integers(*span)) for span in ((1, 14), (1, 4), (2, 5)))
    when_full, time = ("outlier", "add", "lower")[seed % 3], (None, None, None, 0.3, 1.5)[seed % 5]
    start = 1 / 256 if seed % 4 == 0 else None
    options = {"L": gain, "when_full": when_full}
    art = ART1(vigilance, max_clusters=units, max_epochs=epochs, initial_weight=start, learning_time=time, **options)
    labels, bottom_up, top_down = naive_art.art1(
        rows.tolist(), vigilance, units, epochs, start=start, time=time, **options
    )
    for learn in (art.set_params(tol=0).fit, art.trace):
        learn(rows)
        assert art.labels_.tolist() == labels
        assert_allclose(art.bottom_up_, bottom_up, atol=1e-12)
        assert_allclose(art.top_down_, top_down, atol=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_learning_stabilises(seed):
    random = np.random.default_rng(seed)
    rows, vigilance = random_rows(random, 200), random.uniform(0.05, 1)
    art = ART1(vigilance).fit(rows)
    labels, prototypes = art.labels_, art.top_down_
    assert art.converged_
    assert (prototypes[labels] <= rows).all()
    assert (prototypes[labels].sum(axis=1) / rows.sum(axis=1) >= vigilance).all()
    assert_array_equal(art.predict(rows), labels)
    assert_array_equal(art.partial_fit(rows[::-1]).labels_, labels[::-1])
    assert_array_equal(art.top_down_, prototypes)
    assert ART1(vigilance, learning_time=1, max_epochs=500).fit(rows[:30]).converged_


def test_partial_fit_continues_and_predict_changes_nothing():
    rows = random_rows(np.random.default_rng(1), 60)
    art = ART1(0.6).partial_fit([]).partial_fit(rows[:25]).partial_fit([]).partial_fit(rows[25:])
    assert_array_equal(art.top_down_, ART1(0.6, max_epochs=1).fit(rows).top_down_)
    before = pickle.dumps(art)
    assert -1 in art.predict(np.vstack([1 - rows, 0 * rows]))
    assert pickle.dumps(art) == before


def test_shuffling_and_complement_coding_are_changes_to_the_rows():
    rows = random_rows(np.random.default_rng(2), 60)
    order = np.random.default_rng(7).permutation(60)
    assert_array_equal(ART1(0.5, shuffle_seed=7).fit_predict(rows)[order], ART1(0.5).fit_predict(rows[order]))
    both = np.hstack([rows, 1 - rows])
    assert_array_equal(ART1(0.5, complement=True).fit(rows).bottom_up_, ART1(0.5).fit(both).bottom_up_)


@pytest.mark.parametrize("time", [None, 1])
def test_copies_zeros_one_row_and_none(time):
    art = ART1(learning_time=time)
    assert art.fit_predict([[1, 1, 0, 0]] * 3 + [[0, 0, 1, 1]] * 3).tolist() == [0, 0, 0, 1, 1, 1]
    assert art.fit_predict([[0, 0], [1, 0], [0, 0]]).tolist() == [0, 1, 0]
    assert art.fit_predict([[1, 0]]).tolist() == [0]
    assert art.predict([[0, 0], [1, 0]]).tolist() == [-1, 0]
    assert ART1(learning_time=time).partial_fit([[], []]).labels_.tolist() == [0, 0]
    art = ART1(learning_time=time)
    assert art.partial_fit(np.zeros((0, 3))).top_down_.shape == art.bottom_up_.shape == (0, 3)
    assert art.partial_fit([]).predict([[1, 0]]).tolist() == [-1]


def test_the_trace_can_be_checked_by_hand():
    assert str(ART1(0.7, max_clusters=3, max_epochs=1).trace(FOUR)[-1]).splitlines() == [
        "epoch 1, row 3: s = (0, 0, 1, 1), |s| = 2",
        "  y0 = 0, y1 = 1, y2 = 0.4 (uncommitted)",
        "  try 1: match 0.5 < 0.7, reset; x = (0, 0, 0, 1), |x| = 1",
        "  try 2: match 1 >= 0.7, resonance; x = (0, 0, 1, 1), |x| = 2",
        "  t2 = (0, 0, 1, 1), b2 = (0, 0, 0.6667, 0.6667)",
    ]


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({}, [[1, 0], [0, 2]], r"X\[1, 1\] is 2"),
        ({}, [[1, np.nan]], "is nan"),
        ({}, [[1, 0], [1]], "same number of values"),
        ({}, [1, 0], r"as \[row\]"),
        ({}, [["yes"]], "real numbers"),
        ({"vigilance": 0}, FOUR, "above 0 and at most 1"),
        ({"vigilance": "high"}, FOUR, "vigilance must be"),
        ({"L": 1}, FOUR, "L must be above 1"),
        ({"initial_weight": 0.4}, FOUR, "below 0.4"),
        ({"max_clusters": 0}, FOUR, "max_clusters"),
        ({"max_epochs": 1.5}, FOUR, "max_epochs"),
        ({"learning_time": 0}, FOUR, "learning_time"),
        ({"when_full": "grow"}, FOUR, "outlier, add, lower"),
    ],
)
def test_bad_input(options, rows, message):
    with pytest.raises(ProblemError, match=message):
        ART1(**options).fit(rows)
