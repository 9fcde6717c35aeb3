import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import generate
import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text

import csnc
from csnc.api.pictures import VIEWS
from csnc.views.figures.canvas import save_figure
from csnc.views.figures.levels import neighbourhood, sketch
from csnc.views.figures.scene import Scene
from csnc.views.figures.sketch import overlay_of
from csnc.views.figures.terrain import default_axes, survey

RING = """set Region = 1..{}
hypothesis paint[Region, {{red, green, blue}}]
exactly 1 of paint[r, *] for r in Region
exclusive paint[r, c], paint[r % size(Region) + 1, c] for r in Region, c in {{red, green, blue}}"""
ODD_NAMES = 'hypothesis x[{"</script>", "$x^$", "_a"}]\nexactly 1 of x[*]\nbias x["$x^$"]'


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


def lines_of(network, part):
    return sorted(network.statements[origin].location.line for origin in part.origins)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "text", ["", "hypothesis a", "hypothesis a, b support a, b by 0", "hypothesis a require a require not a"]
)
def test_degenerate_problems_draw(text, view):
    figure = csnc.draw(csnc.compile(text, name="folder/tiny.csn"), view)
    figure.canvas.draw()
    assert "tiny.csn" in texts(figure)


@pytest.mark.parametrize("view", VIEWS)
def test_names_stay_text_and_matplotlib_is_left_alone(view, tmp_path):
    before = dict(matplotlib.rcParams)
    for name in ("one.svg", "two.svg"):
        save_figure(csnc.draw(csnc.compile(ODD_NAMES), view), tmp_path / name)
    written = [element.text or "" for element in ElementTree.parse(tmp_path / "one.svg").findall(".//{*}text")]
    assert any("$x^$" in text for text in written)
    assert (tmp_path / "one.svg").read_bytes() == (tmp_path / "two.svg").read_bytes()
    assert dict(matplotlib.rcParams) == before


def test_drawing_needs_no_pyplot_and_importing_needs_no_matplotlib():
    script = """import sys, csnc, csnc.api.pictures
assert not {"matplotlib", "scipy", "numba"} & set(sys.modules)
csnc.draw(csnc.compile("hypothesis a"))
assert "matplotlib.pyplot" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(("regions", "kinds"), [(5, {"unit"}), (40, {"group"}), (900, {"family", "statement"})])
def test_the_level_follows_the_size(regions, kinds):
    assert {node.kind for node in sketch(csnc.compile(RING.format(regions)).network).nodes} == kinds


def test_groups_and_pools_are_one_shape_each(example):
    drawn = sketch(csnc.compile("hypothesis x[1..6] exclusive x[*]").network)
    assert ([band.nodes for band in drawn.bands], drawn.links) == ([tuple(range(6))], [])
    drawn = sketch(example("jets_and_sharks").network)
    assert [band.kind for band in drawn.bands] == ["pool"] * 7
    assert [link.kind for link in drawn.links] == ["support"] * 27 * 6


def test_a_weight_leads_back_to_just_the_lines_that_made_it():
    lines = ["hypothesis a, b, c", "support a, b by 2", "support b, a by 11", "support c with a, b by -1"]
    network = csnc.compile("\n".join([*lines, "prefer a or b or c", "bias a, b"])).network
    weights = {link.ends: (link.weight, lines_of(network, link)) for link in sketch(network).links if link.weight}
    assert weights == {(0, 1): (13, [2, 3]), (0, 2): (1, [4]), (1, 2): (1, [4])}


def test_links_differ_without_colour():
    drawn = sketch(
        csnc.compile("hypothesis a, b, c, d support a, b support a, c by 4 inhibit b, c exclusive c, d").network
    )
    scene = Scene(drawn, [])
    weak, strong, against, hard = map(scene.pen, sorted(drawn.links, key=lambda link: link.ends))
    assert strong.width > 2 * weak.width
    assert len({weak.dashes, against.dashes, hard.dashes}) == 3


@pytest.mark.parametrize("name", ["necker", "jets_and_sharks", "sudoku", "australia", "zebra", "lavoisier"])
def test_labels_do_not_overlap(example, name):
    figure = csnc.draw(example(name))
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) > 10
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)


@pytest.mark.filterwarnings("ignore::csnc.ProblemWarning")
@pytest.mark.parametrize("seed", range(12))
def test_generated_problems_draw(seed):
    problem = csnc.compile(generate.problem(seed))
    for focus in (None, problem.hypotheses[0]):
        drawn = sketch(problem.network) if focus is None else neighbourhood(problem.network, np.array([0]))
        assert all(link.origins for link in drawn.links)
        csnc.draw(problem, result=problem.solve(seed=0), focus=focus).canvas.draw()


def test_two_links_are_not_taken_for_one_dash_pattern():
    figure = csnc.draw(csnc.compile("hypothesis a, b, c support a, b inhibit b, c"))
    assert [dashes is None for _, dashes in figure.axes[0].collections[0].get_linestyle()] == [True, False]


def test_a_heat_map_has_the_mean_of_each_block():
    problem = csnc.compile("hypothesis x[1..1001] support x[1], x[1001] by 2 support x[2], x[1001] by 4")
    cells = csnc.draw(problem, "weights").axes[0].images[0].get_array()
    assert (cells.shape, cells[0, -1], cells[-1, 0], np.count_nonzero(cells)) == ((501, 501), 3, 3, 2)


def test_place_is_honoured():
    text = "hypothesis a, b, c, d support a, d place a at (0, 0) place b at (4, 0) place c at (1, 3)"
    points = Scene(sketch(csnc.compile(text).network), []).points
    np.testing.assert_allclose((points[:3] - points[0]) / (points[1, 0] - points[0, 0]) * 4, [(0, 0), (4, 0), (1, 3)])


def test_only_broken_rules_are_marked():
    problem = csnc.compile(RING.format(20))
    colours = ["red", "red", *["green", "blue"] * 9]
    miss = problem.evaluate(f"paint[{region},{colour}]" for region, colour in enumerate(colours, 1))
    shown = overlay_of(sketch(problem.network), miss)
    assert [part.ends for part in shown.broken] == [(0, 1)]
    assert shown.values == colours
    assert "broken" in texts(csnc.draw(problem, solution=miss))


def test_focus_keeps_to_the_neighbourhood():
    network = csnc.compile(RING.format(900)).network
    drawn = neighbourhood(network, network.find("paint[7, red]"))
    labels = {node.label for node in drawn.nodes if node.kind == "unit"}
    assert labels >= {"paint[6,red]", "paint[8,red]", "paint[7,blue]", "paint[7,green]"}
    assert "paint[20,red]" not in labels
    assert [node.label for node in drawn.nodes if node.focus] == ["paint[7,red]"]


def test_the_necker_cube_has_two_peaks_and_input_raises_one(example):
    for statements, corners in (
        ((), (16, 16)),
        (["bias see[A, ful], see[A, fur], see[A, fll], see[A, flr]"], (20, 16)),
    ):
        problem = example("necker", *statements)
        maxima = problem.landscape().maxima()
        axes = default_axes(maxima[0], maxima)
        assert [axis.tolist() for axis in axes] == [list(range(8)), list(range(8, 16))]
        heights = survey(problem.network, axes, maxima[0].state, 1).heights
        assert (heights[8, 0], heights[0, 8]) == corners
        assert heights[4, 4] < 17 and heights[8, 8] < 16
        assert {*map(str, corners), "true in see[A,*]", "true in see[B,*]"} <= set(texts(csnc.draw(problem, "surface")))


def test_the_hinton_diagram_has_a_square_for_each_weight_with_its_area():
    figure = csnc.draw(csnc.compile("hypothesis a, b, c support a, b by 4 inhibit b, c"), "weights")
    positive, negative = ([np.ptp(p.vertices[:, 0]) for p in c.get_paths()] for c in figure.axes[0].collections)
    assert positive == pytest.approx([2 * side for side in negative]) and len(positive) == 2


def test_a_sudoku_is_a_board_with_its_clues_in_bold(example):
    problem = example("sudoku")
    result = problem.solve(seed=1)
    digits = [text for text in csnc.draw(problem, "solution", result).axes[0].texts if text.get_text().isdecimal()]
    assert [text.get_text() for text in digits] == [name[-2] for name in result.best.active]
    assert sum(text.get_weight() == "bold" for text in digits) == problem.network.statements[-1].instances


def test_a_placed_tour_is_drawn_as_its_route():
    problem = csnc.compile("hypothesis visit[1..4, 1..4] place visit[c, 1] at (c, c * c) for c in 1..4")
    tour = problem.evaluate(["visit[2,1]", "visit[4,2]", "visit[1,3]", "visit[3,4]"])
    line = csnc.draw(problem, "solution", solution=tour).axes[0].lines[-1]
    assert np.argsort(line.get_xdata()).tolist() == [2, 0, 3, 1]


def test_a_trace_plots_the_result(example):
    problem = example("jets_and_sharks", "bias name[Ken]")
    result = problem.solve()
    figure = csnc.draw(problem, "trace", result)
    np.testing.assert_array_equal(figure.axes[0].lines[0].get_ydata(), result.trace.goodness)
    assert "name[Ken]" in texts(figure)
    result = problem.solve("anneal", seed=1)
    assert csnc.draw(problem, "trace", result).axes[0].lines[0].get_ydata()[-1] == pytest.approx(result.best.goodness)


def test_clusters_makes_its_own_runs():
    problem = csnc.compile("hypothesis x[1..16] require x[i] xor x[j] for i in 1..8, j in 9..16")
    figure = csnc.draw(problem, "clusters", problem.solve(seed=1, top=1))
    prototypes = [(axes.images[0].get_array()[0] < 1).any(axis=1).tolist() for axes in figure.axes[::2]]
    assert sorted(prototypes) == [[False] * 8 + [True] * 8, [True] * 8 + [False] * 8]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--view", "surfac"], "did you mean 'surface'"),
        (["--focus", "x[99]"], "x[99]"),
        (["--focus", "x[*]"], "limit"),
        (["--view", "weights", "--focus", "x[1]"], "only the graph, trace and strip views"),
        (["--view", "trace", "--focus", "x[1]", "--method", "anneal"], "no activations"),
        (["--cycles", "1"], "only the strip view"),
        (["--view", "strip", "--cycles", "1,two"], "whole numbers"),
        (["--view", "strip", "--cycles", "-1"], "from 0"),
        (["--view", "strip", "--cycles", "5000"], "the run ended at cycle"),
        (["--view", "trace", "--method", "exact"], "no steps to trace"),
        (["--view", "surface", "--axis", "x[1]"], "two axes"),
        (["--view", "surface", "--axis", "x[1]", "--axis", "x[*]"], "x[1] is on both axes"),
    ],
)
def test_bad_options_are_refused(csnc_command, tmp_path, arguments, message):
    (tmp_path / "p.csn").write_text("hypothesis x[1..14]")
    run = csnc_command("draw", "p.csn", "-o", "out.png", *arguments)
    assert (run.code, message in run.err, (tmp_path / "out.png").exists()) == (2, True, False)


def test_another_problems_result_is_refused():
    with pytest.raises(csnc.ProblemError, match="not one of this problem's"):
        csnc.draw(csnc.compile("hypothesis a"), result=csnc.compile("hypothesis b").solve())


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")])
def test_the_format_follows_the_extension(csnc_command, tmp_path, name, start):
    (tmp_path / "p.csn").write_text(ODD_NAMES)
    assert csnc_command("draw", "p.csn", "-o", name, "--seed", 1).code == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_two_rivals_peaks_are_labelled_with_their_goodness():
    figure = csnc.draw(csnc.compile("hypothesis a, b bias a by 123456 bias b by 123458 inhibit a, b by 9e5"), "surface")
    assert {"123456", "123458"} <= {text.get_text() for text in figure.findobj(Text)}


HOSTILE = {
    "text.usetex": True,
    "text.latex.preamble": r"\nonsense",
    "text.color": "white",
    "font.size": 400,
    "figure.autolayout": True,
    "axes.prop_cycle": "cycler(linestyle=['-', ':'])",
    "axes.formatter.use_mathtext": True,
    "xtick.minor.visible": True,
    "image.origin": "lower",
    "pdf.use14corefonts": True,
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_matplotlibrc_changes_no_view(view, tmp_path):
    problem = csnc.compile(ODD_NAMES)
    csnc.draw(problem, view).savefig(tmp_path / "plain.png")
    with matplotlib.rc_context(HOSTILE):
        figure = csnc.draw(problem, view)
        for name in ("hostile.png", "hostile.pdf", "hostile.eps"):
            figure.savefig(tmp_path / name)
        csnc.draw(problem, view).canvas.print_figure(tmp_path / "inline.png", bbox_inches="tight")  # As Jupyter does.
        assert matplotlib.rcParams["text.usetex"]
    assert (tmp_path / "hostile.png").read_bytes() == (tmp_path / "plain.png").read_bytes()


def test_a_matplotlibrc_changes_no_display_and_no_report():
    problem = csnc.compile(ODD_NAMES)
    result = problem.solve(seed=1)

    def pages():
        return [csnc.report(problem, None, result), *(x._repr_html_() for x in (problem, result, result.cluster()))]

    plain = pages()
    with matplotlib.rc_context(HOSTILE | {"savefig.bbox": "tight", "savefig.transparent": True}):
        assert pages() == plain
