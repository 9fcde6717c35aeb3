"""Ways in which a picture could mislead."""

from itertools import pairwise

import numpy as np
import pytest
from matplotlib.colors import to_hex
from test_pictures import texts

import csnc
from csnc.views.figures import routes
from csnc.views.figures.levels import sketch
from csnc.views.figures.scene import Scene
from csnc.views.figures.sketch import overlay_of
from csnc.views.figures.style import FILLS, NAMED

TOUR = """set C = 1..10
hypothesis visit[C, C]
exactly 1 of visit[h, *] for h in C
exactly 1 of visit[*, s] for s in C
inhibit visit[a, s], visit[b, s % 10 + 1] by a + b for a in C, b in C, s in C where a != b"""


def sketch_of(text):
    return sketch(csnc.compile(text).network)


def cell_colours(figure):
    """The fill behind each text of a panel."""
    axes = figure.axes[0]
    return {
        text.get_text(): patch.get_facecolor()[:3]
        for text in axes.texts
        for patch in axes.patches
        if patch.get_bbox().contains(*text.get_position())
    }


def passes_through(line, points, sizes):
    """By many points along the line, where the router clips segments."""
    fine = np.concatenate([np.linspace(a, b, 300) for a, b in pairwise(line)])
    return (np.abs(fine[:, None] - points) < sizes / 2).all(axis=2).any()


@pytest.mark.parametrize("name", ["australia", "zebra", "lavoisier", "wedding", "necker", "nurses", "portfolio"])
def test_a_link_touches_only_its_ends(example, name):
    scene = Scene(sketch(example(name).network), [])
    for link, line in zip(scene.drawn.links, scene.routes, strict=True):
        assert not passes_through(line, *(np.delete(each, link.ends, axis=0) for each in (scene.points, scene.sizes)))


@pytest.mark.parametrize("seed", range(8))
def test_a_link_finds_its_way_through_a_crowd(seed):
    random = np.random.default_rng(seed)
    points = np.indices((7, 7)).reshape(2, -1).T * (1, 0.5) + random.uniform(-0.04, 0.04, (49, 2))
    ends = [random.integers(7), 48 - random.integers(7)]
    others, sizes = np.delete(points, ends, axis=0), np.tile((0.8, 0.3), (47, 1))
    line = routes.route(*points[ends], 0, others, sizes, seed)
    np.testing.assert_allclose(line[[0, -1]], points[ends])
    assert not passes_through(line, others, sizes)


def test_a_group_that_names_a_colour_has_it_whatever_its_value(example):
    zebra = example("zebra")
    drawn = sketch(zebra.network)
    shown = overlay_of(drawn, zebra.solve().best)
    scene = Scene(drawn, [shown])
    fills = {node.label: scene.fill(node, value) for node, value in zip(drawn.nodes, shown.values, strict=True)}
    assert all(fills[colour] == NAMED[colour] for colour in ("red", "green", "ivory", "yellow", "blue"))
    assert fills["English"] == fills["milk"] == scene.fills["3"] != fills["zebra"]


def test_a_value_that_names_a_colour_has_it(example):
    scene = Scene(sketch(example("australia").network), [])
    assert [scene.fill(node, "") for node in scene.drawn.nodes] == [NAMED[c] for c in ("red", "green", "blue")] * 7
    fills = {text: to_hex(fill) for text, fill in cell_colours(csnc.draw(example("zebra"), "solution")).items()}
    assert all(fills[colour] == NAMED[colour] for colour in ("red", "green", "ivory", "yellow", "blue"))
    assert fills["zebra"] not in NAMED.values()


def test_units_with_one_place_gather_round_it(example):
    scene = Scene(sketch(example("australia").network), [])
    wa, nt, sa, q, nsw, v, t = scene.points.reshape(7, 3, 2).mean(axis=1)
    assert t[1] < v[1] < nsw[1] < q[1] and wa[0] < sa[0] < nsw[0] and nt[1] > sa[1]
    assert len(scene.drawn.bands) == 7


def test_a_tangle_gives_way_to_the_next_level(example):
    levels = [sketch(example(name).network).nodes[0].kind for name in ("lavoisier", "wedding", "exams")]
    assert [*levels, sketch_of(TOUR).nodes[0].kind] == ["unit", "group", "family", "family"]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("at most 7.5 of {2.5 * i * x[i] for i in 1..3}", "at most 7.5"),
        ("at least 2 of x[*]", "at least 2"),
        ("exactly 2 of x[*] penalty 3", "exactly 2"),
        ("require sum(x[*]) >= 2", "require sum(x[*]) >= 2"),
    ],
)
def test_a_rules_box_has_its_bound(rule, words):
    assert sketch_of(f"hypothesis x[1..3] {rule}").nodes[-1].label == f"{words}\nline 1"


def test_a_group_is_clamped_only_if_its_choice_is_made():
    text = "hypothesis x[1..3, 1..20] exactly 1 of x[r, *] for r in 1..3 require x[1, 1] require not x[2, 1]"
    assert [node.hard for node in sketch_of(f"{text} inhibit x[1, 2], x[3, 9]").nodes] == [True, False, False]


def test_biases_and_pairs_are_as_written():
    drawn = sketch_of("""hypothesis a, b, c, d
        bias a by 2  bias not b by 3  minimize 5 * c  prefer not a by 0.5
        prefer a xor b by 7  prefer b xor c by -4  prefer c <-> not d by 6  prefer a or d by 8  prefer a and c by 9""")
    assert [node.bias for node in drawn.nodes] == [1.5, -3, -5, 0]
    assert {link.ends: (link.kind, link.weight) for link in drawn.links} == {
        (0, 1): ("differ", 7),
        (1, 2): ("agree", 4),
        (2, 3): ("differ", 6),
        (0, 3): ("prefers", 8),
        (0, 2): ("support", 9),
    }


def test_one_way_weights_point_at_their_targets():
    scene = Scene(sketch_of("hypothesis a, b support b to a by 3 inhibit a to b by 2 support a to a"), [])
    links = {link.ends: (link.kind, link.weight) for link in scene.drawn.links}
    assert links == {(1, 0): ("support", 3), (0, 1): ("inhibit", 2), (0, 0): ("support", 1)}
    for position, link in enumerate(scene.drawn.links):
        assert np.linalg.norm(scene.points - scene.arrowhead(position)[0], axis=1).argmin() == link.ends[1]


def test_biases_on_a_board_show_their_image(example):
    scene = Scene(sketch(example("denoise").network), [])
    second_row = "".join("#" if scene.fill(node, "") == FILLS[0] else "." for node in scene.drawn.nodes[16:32])
    assert second_row == ".#...######....."


def test_only_the_edges_that_are_not_cut_are_faded():
    problem = csnc.compile("hypothesis x[1..3] prefer x[i] xor x[j] for i in 1..3, j in 1..3 where i < j")
    drawn = sketch(problem.network)
    shown = overlay_of(drawn, problem.evaluate(["x[1]"]))
    assert [link.ends for link in drawn.links if Scene(drawn, [shown]).is_idle(link, shown)] == [(1, 2)]


def test_a_solution_whose_units_are_placed_is_drawn_there(example):
    assert {"A bul", "B flr"} <= set(texts(csnc.draw(example("necker"), "solution")))


@pytest.mark.parametrize("view", ["graph", "solution", "trace", "strip"])
def test_a_network_with_no_input_says_so(view):
    for cue, is_said in (("", True), ("bias a by -1", False), ("bias a during 1..2", False)):
        problem = csnc.compile(f"hypothesis a, b inhibit a, b {cue} method iac")
        assert any("no input" in text for text in texts(csnc.draw(problem, view, problem.solve()))) == is_said


def test_activations_are_signed_numbers_in_a_matrix():
    text = "hypothesis x[{a, b}, {p, q}] bias x[a, p] bias x[a, q] by -0.2 bias x[b, p] by -0.002 method echo"
    result = (problem := csnc.compile(text)).solve()
    fills = cell_colours(csnc.draw(problem, "solution", result))
    high, low, slight = (fills[f"{level:.2f}"] for level in result.best.levels[:3])
    assert high[2] > high[0] and low[0] > low[2]
    assert low[2] < slight[2] - 0.3


@pytest.mark.parametrize(("indices", "name"), [("R, C, K", "x[{r},{c},{k}]"), ("K, R, C", "x[{k},{r},{c}]")])
def test_a_large_family_is_a_map_by_row_and_column(indices, name):
    problem = csnc.compile(f"set R = 1..30 set C = 1..41 set K = {{red, green, blue}} hypothesis x[{indices}]")
    colours = [["red" if c < r else "blue" if c > 35 else "green" for c in range(41)] for r in range(30)]
    state = problem.evaluate(name.format(r=r + 1, c=c + 1, k=colours[r][c]) for r, c in np.ndindex(30, 41))
    pixels = csnc.draw(problem, "solution", solution=state).axes[0].images[0].get_array()
    assert [[to_hex(pixel) for pixel in row] for row in pixels] == [[NAMED[k] for k in row] for row in colours]


def test_the_winner_in_a_large_matrix_is_named():
    problem = csnc.compile("hypothesis x[1..2, 1..300] bias x[2, 177] method iac")
    result = problem.solve()
    assert f"2 177  {result.best.levels.max():.2f}" in texts(csnc.draw(problem, "solution", result))


def test_long_names_keep_what_tells_them_apart():
    drawn = sketch_of(f'hypothesis x[{{"{"a long name " * 6}"}}, {{early, late}}]')
    assert [Scene.text(node, "").split()[-1] for node in drawn.nodes] == ["early", "late"]
