"""ART's pictures show the model's own numbers, and its trace speaks of rows as the summary does."""

import json
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import csnc
from csnc import ART1, ART2, ProblemError
from csnc.art.replay import moment_of
from csnc.art.vigilance import sweep

FOUR = [[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]]
NAMED = "name,a,b,c,d\nAda,1,1,0,0\nBo,0,0,0,1\n$x$,1,0,0,0\nDi,0,0,1,1\n"
VIEWS = ("prototypes", "layers", "search", "vigilance")
NOISE = np.random.default_rng(0).random((40, 12)) < 0.5


def four(vigilance=0.7, **options):
    return ART1(vigilance, **{"max_clusters": 3, "max_epochs": 1, **options}).fit(FOUR)


def words(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def bitmaps(figure):
    """Which cells are dark, in the order drawn."""
    return [(image.get_array().mean(axis=2) < 0.6).astype(int).tolist() for image in figure.axes[0].images]


@pytest.fixture
def cluster(csnc_command):
    Path("t.csv").write_text(NAMED)
    return lambda *options: csnc_command("cluster", "t.csv", "--vigilance", 0.7, "--max-epochs", 1, *options)


def test_prototypes_are_bitmaps_over_their_rows():
    assert bitmaps(csnc.draw(four(), shape=(2, 2))) == [[[1, 0], [0, 0]], [[0, 0], [0, 1]], [[0, 0], [1, 1]]]
    assert bitmaps(csnc.draw(four(), shape="2x2", rows=FOUR))[1:3] == [[[1, 1], [0, 0]], [[1, 0], [0, 0]]]
    assert bitmaps(csnc.draw(ART1(complement=True).fit(FOUR[:1]), shape=(2, 2))) == [[[1, 1, 0, 0, 0], [0, 0, 0, 1, 1]]]


def test_the_layers_include_unused_units():
    shown = words(csnc.draw(four(0.4, max_clusters=4), "layers"))
    assert {"unit 2, unused", "unit 3, unused"} <= set(shown)
    assert shown.count("0.2") == 8
    assert "0.67" in words(csnc.draw(four(), "layers"))


def test_a_search_is_drawn_reset_by_reset():
    figure = csnc.draw(four(), "search", rows=FOUR, shape=(1, 4))
    told = [
        "try unit 1",
        "y = 1",
        "1/2 = 0.5 < 0.7",
        "reset",
        "try unit 2",
        "y = 0.4, unused",
        "2/2 = 1 ≥ 0.7",
        "resonance",
    ]
    assert [word for word in words(figure) if word in told] == told
    s, t1, x1, t2, x2, learned = (bitmap[0] for bitmap in bitmaps(figure))
    assert (s, t1, x1, t2, x2, learned) == (FOUR[3], FOUR[1], FOUR[1], [1] * 4, FOUR[3], FOUR[3])


def test_a_new_pattern_leaves_the_model_alone():
    art = four()
    assert "an outlier" in words(csnc.draw(art, "search", row=[1, 1, 0, 0]))
    assert "2 learns" in words(csnc.draw(art, "search", row=[0, 0, 1, 0]))
    assert art.top_down_[2].tolist() == FOUR[3]
    assert art.labels_.tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(
    "model",
    [
        ART1(0.6, shuffle_seed=3),
        ART1(0.8, max_clusters=4, when_full="lower", complement=True),
        ART1(0.6, learning_time=0.5, max_clusters=3, when_full="add", max_epochs=3),
        ART2(0.95, max_epochs=2),
    ],
)
def test_a_replay_is_the_fit_itself(model):
    for step in model.trace(NOISE)[::7]:
        assert str(moment_of(model, NOISE, step.row, step.epoch).step) == str(step)
        if step.passed is not None:
            assert (step.passed.sum(axis=1) / step.pattern.sum()).tolist() == [trial.match for trial in step.trials]


def test_clusters_against_vigilance():
    line = csnc.draw(ART1(0.55), "vigilance", rows=NOISE).axes[-1].lines[0]
    assert 0.55 in line.get_xdata()
    assert list(line.get_ydata()) == [len(set(ART1(level).fit_predict(NOISE))) for level in line.get_xdata()]
    assert sweep(four(max_clusters=1), np.array(FOUR)).outliers[-1] == 2


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("shape", [None, (3, 4)])
@pytest.mark.parametrize("model", [ART1(0.9), ART2(0.9, signed=True, max_epochs=2)])
def test_every_view_goes_into_the_users_axes(model, shape, view):
    figure = Figure()
    other, own = figure.subplots(1, 2)
    rows = np.vstack([NOISE, np.zeros(12)])
    assert csnc.draw(model.fit(rows), view, rows=rows, shape=shape, title="$^$", ax=own) is figure
    assert (figure.axes, own.get_title(), own.has_data(), other.has_data()) == ([other, own], "$^$", True, False)
    assert not own.title.get_parse_math()


def test_a_wide_table_names_every_column_that_it_draws():
    shown = words(csnc.draw(ART1().fit(np.eye(200)[[150, 199]])))
    assert {"150", "199"} <= set(shown)
    assert "48 of 200 inputs" in shown[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": "prototype"}, "did you mean 'prototypes'"),
        ({"shape": (2, 3)}, "has 6 cells, and a row has 4 inputs"),
        ({"shape": "wide"}, "a height and a width"),
        ({"view": "search"}, "needs the rows"),
        ({"view": "search", "rows": FOUR, "row": 4}, "from 0 to 3"),
        ({"view": "search", "rows": FOUR, "epoch": 2}, "ended after 1 epoch"),
        ({"view": "search", "row": [1, 0]}, "expecting 4 features"),
        ({"rows": FOUR[:2]}, "last given 4 rows"),
        ({"row": 1}, "only the search view"),
        ({"focus": "a"}, "no option 'focus'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ProblemError, match=message):
        csnc.draw(four(), **options)


def test_a_problem_takes_none_of_arts_options():
    with pytest.raises(ProblemError, match="no option 'shape'"):
        csnc.draw(csnc.compile("hypothesis a"), shape=(1, 1))


@pytest.mark.parametrize("view", VIEWS)
def test_the_command_draws(cluster, view):
    assert cluster("--view", view, "--shape", "2x2", "--title", "Four $rows$", "-o", "p.svg").code == 0
    assert ">Four $rows$<" in Path("p.svg").read_text("utf-8")


def test_the_command_names_rows_as_its_summary_does(cluster):
    assert "epoch 1, row 5 (Di): s = (0, 0, 1, 1), |s| = 2" in cluster("--trace").out
    for row in ("Di", 5):
        cluster("--view", "search", "--row", row, "-o", "p.svg")
        assert "row 5 (Di) in epoch 1" in Path("p.svg").read_text("utf-8")
    assert "rows of data are 2 to 5" in cluster("--view", "search", "--row", 1, "-o", "p.svg").err
    assert "--view is for a picture" in cluster("--view", "layers").err


def test_units_that_lose_their_rows_are_told_from_clusters(csnc_command):
    rows = next(
        rows
        for rows in np.random.default_rng(1).integers(2, size=(200, 12, 6))
        if 0 not in ART1(0.5).fit_predict(rows) and rows.any(axis=1).all()
    )
    Path("t.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    out = csnc_command("cluster", "t.csv", "--vigilance", 0.5, "--trace", "-o", "p.svg").out
    assert "trace's 1 is cluster 0" in " ".join(out.split())
    assert "unit 1 (cluster 0)" in Path("p.svg").read_text("utf-8")


def test_the_command_takes_l(cluster):
    assert "b0 = (0.75, 0.75, 0, 0)" in cluster("-L", 3, "--trace").out
    assert json.loads(cluster("--L", 3, "--json").out)["options"]["L"] == 3
    assert "L must be above 1" in cluster("-L", 1).err
    assert "L is a constant of ART1" in cluster("-L", 3, "--numeric", "a").err
