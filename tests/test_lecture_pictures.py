"""Titles, a caller's own axes, traces and strips."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from test_pictures import ODD_NAMES, texts

import csnc
from csnc.views.figures import VIEWS

CHAIN = "hypothesis x[1..{}] inhibit x[*] bias x[{}] method iac"


def own_axes(size=(12, 5)):
    figure = Figure(figsize=size, layout="constrained")
    FigureCanvasAgg(figure)
    return figure, figure.subplots(1, 2)


@pytest.mark.parametrize("view", VIEWS)
def test_a_title_is_given_or_left_out(view):
    problem = csnc.compile(ODD_NAMES)
    assert not any("<text>" in text for text in texts(csnc.draw(problem, view)))
    figure = csnc.draw(csnc.compile(ODD_NAMES, name="odd.csn"), view, title="From $5^ to $6")
    figure.canvas.draw()
    assert "From $5^ to $6" in texts(figure) and "odd.csn" not in texts(figure)


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_keeps_to_the_axes_it_is_given(view):
    figure, (left, right) = own_axes()
    untouched = len(left.get_children())
    assert csnc.draw(csnc.compile(ODD_NAMES), view, ax=right, title="Mine") is figure
    figure.canvas.draw()
    assert (figure.axes, figure.texts, figure.legends) == ([left, right], [], [])
    assert (right.get_title(), len(left.get_children())) == ("Mine", untouched)
    assert any("$x^$" in text for text in texts(right))
    assert right.get_tightbbox().x0 > left.bbox.x1


def test_type_shrinks_with_the_axes(example):
    figure, (left, _) = own_axes((6, 3))
    left.set_title("Kept")
    csnc.draw(example("necker"), ax=left)
    figure.canvas.draw()
    boxes = [text.get_window_extent() for text in left.texts]
    assert len(boxes) == 17 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert left.get_title() == "Kept"


@pytest.mark.parametrize("options", [{"ax": "left"}, {"ax": np.zeros(2)}, {"title": 3}])
def test_bad_axes_and_titles_are_refused(options):
    with pytest.raises(csnc.ProblemError, match="must be"):
        csnc.draw(csnc.compile("hypothesis a"), **options)


def test_a_focused_trace_has_just_those_lines_in_the_callers_coordinates():
    problem = csnc.compile(CHAIN.format(200, 77))
    result, (_, (left, _)) = problem.solve(), own_axes()
    csnc.draw(problem, "trace", result, focus=["x[77]", "x[3]"], ax=left)
    curves = [line.get_ydata() for line in left.lines if len(line.get_ydata()) > 2]
    np.testing.assert_array_equal(curves, result.trace.activations[:, [76, 2]].T)
    assert [text.get_text() for text in left.texts] == ["x[77]", "x[3]"]


def test_a_definition_cannot_be_traced():
    with pytest.raises(csnc.ProblemError, match="d has no activation"):
        csnc.draw(csnc.compile("hypothesis a, b define d = a and b prefer d"), "trace", focus="d")


@pytest.mark.parametrize(("size", "method"), [(300, "iac"), (6, "threshold"), (300, "threshold")])
def test_each_name_in_a_raster_is_beside_its_own_row(size, method):
    problem = csnc.compile(CHAIN.format(size, size - 3))
    result = problem.solve(method, seed=1)
    axes = csnc.draw(problem, "trace", result).axes[1]
    rows, labels = axes.images[0].get_array(), axes.get_yticklabels()
    for position, (row, label) in enumerate(zip(rows, labels, strict=False)):
        assert label.get_position()[1] == position
        np.testing.assert_array_equal(row, result.trace.activations[:, problem.hypotheses.index(label.get_text())])
    assert [label.get_text() for label in labels if label.get_fontweight() == "bold"] == [f"x[{size - 3}]"]


def test_a_strip_shows_the_activations_of_the_chosen_cycles():
    problem = csnc.compile("hypothesis a, b support a, b bias a method iac")
    result = problem.solve()
    written = texts(csnc.draw(problem, "strip", result, cycles=[2, 30]).axes[0])
    (a, b), (c, d) = result.trace.activations[[2, 30]]
    assert written == ["cycle 2", f"a  {a:.2f}", f"b  {b:.2f}", "cycle 30", f"a  {c:.2f}", f"b  {d:.2f}"]


def test_a_strip_of_a_board_is_pixels(example):
    images = csnc.draw(example("denoise"), "strip").axes[0].images
    assert [image.get_array().shape[:2] for image in images] == [(11, 16)] * 4


def test_a_run_is_drawn_as_far_as_it_has_gone():
    problem = csnc.compile("hypothesis a, b support a to b method iac")
    run = problem.settle()
    run.input("a", 1)
    run.step(7)
    np.testing.assert_array_equal(csnc.draw(problem, "trace", run).axes[1].lines[0].get_ydata(), run.trace["a"])
    assert f"b  {run.activations['b']:.2f}" in texts(csnc.draw(problem, "solution", run))
    assert "cycle 7" in texts(csnc.draw(problem, "strip", run))
    for other, view in ((problem, "clusters"), (csnc.compile("hypothesis a"), "trace")):
        with pytest.raises(csnc.ProblemError, match="run"):
            csnc.draw(other, view, run)


def test_a_trace_marks_where_timed_input_changes():
    axes = csnc.draw(csnc.compile("hypothesis a bias a during 11..30 method iac"), "trace").axes[1]
    assert [segment[0, 0] for segment in axes.collections[-1].get_segments()] == [10, 30]


def test_the_command_takes_a_title_and_cycles(csnc_command, tmp_path):
    (tmp_path / "p.csn").write_text(CHAIN.format(3, 1))
    run = csnc_command("draw", "p.csn", "-o", "s.svg", "--view", "strip", "--cycles", "0,7", "--title", "Rivals")
    assert run.code == 0
    assert all(f">{text}<" in (tmp_path / "s.svg").read_text() for text in ("Rivals", "cycle 0", "cycle 7"))


def test_a_fresh_notebook_shows_the_picture():
    assert csnc.draw(csnc.compile("hypothesis a"))._repr_png_()[0].startswith(b"\x89PNG")
