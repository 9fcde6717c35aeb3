import pytest
from browsing import PHONE, is_in_view, label_pixels, new_page, pinch, problem_file, titles

import csnc
from csnc.api.pictures import report
from csnc.views.figures.style import NAMED

PROBLEM = """hypothesis a, b, c, d
support a, b by 2
support b, a
    by 11
exclusive b, c
bias c by 12
inhibit a, c
bias d by -3"""


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report from disk. Afterwards, it must have raised no error and asked for nothing else."""
    pages, faults, path = [], [], tmp_path / "report.html"

    def open_report(problem, result=None, device=None, **options):
        report(problem, path, result, **options)
        pages.append(new_page(browser, path.as_uri(), faults, offline=True, **device or {}))
        return pages[-1]

    yield open_report
    for page in pages:
        page.close()
    assert not faults


def click_middle(page, selector):
    box = page.locator(selector).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_clicks_show_the_lines_that_made_a_unit_or_an_edge(visit):
    page = visit(csnc.compile(PROBLEM, statements=["bias d"]))
    page.click('.node[data-title="d"]')
    assert page.locator("#details .line").all_inner_texts() == ["bias d by -3", "bias d"]
    click_middle(page, '.link[data-title="a \u2013 b"]')
    assert "support by 13" in page.inner_text("#details")
    page.click("[data-tab=source]")
    assert page.locator("#source .marked").all_inner_texts() == PROBLEM.split("\n")[1:4]
    assert page.locator("#source .line").first.inner_text() == "hypothesis a, b, c, d"


def test_choosing_a_solution_or_a_family_lights_it(visit):
    problem = csnc.compile(PROBLEM)
    result = problem.solve(seed=1, top=3)
    page = visit(problem, result, explain="c")
    assert len(result.solutions) > 1
    for position, solution in enumerate(result.solutions[:3]):
        page.locator("#solutions .choice").nth(position).click()
        assert titles(page, ".node.on") == solution.active
        assert "Goodness by statement" in page.inner_text("#solutions")
    page.click("[data-tab=families]")
    page.locator("#families .choice").last.click()
    assert titles(page, ".node.on") == result.cluster()[-1].prototype
    page.click("[data-tab=reasons]")
    assert "Making it true costs 1" in page.inner_text("#reasons")
    page.click("#clear")
    assert not titles(page, ".node.on")
    page.click("[data-tab=solutions]")
    assert "Solution" not in page.inner_text("#solutions") and "by statement" not in page.inner_text("#solutions")


def test_the_slider_replays_the_recorded_run(visit):
    problem = csnc.compile("hypothesis a, b bias a support a, b by 3 method iac(cycles = 30)")
    result = problem.solve()
    page = visit(problem, result)
    for cycle in (0, 7, 30):
        page.fill("#cycle", str(cycle))
        levels = [float(shape.get_attribute("fill-opacity")) for shape in page.locator(".node .shape").all()]
        assert levels == pytest.approx(result.trace.activations[cycle].clip(0), abs=0.006)
    page.click("#play")
    page.locator("#showing", has_text="cycle 2").wait_for()
    page.click("#play")
    assert page.inner_text("#showing").startswith(f"cycle {page.input_value('#cycle')}:")


def test_pan_zoom_and_search(visit):
    page = visit(csnc.compile(PROBLEM))
    node = page.locator('.node[data-title="b"]')
    before = node.bounding_box()
    node.hover()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 + 50, before["y"] + before["height"] / 2, steps=3)
    page.mouse.up()
    assert node.bounding_box()["x"] == pytest.approx(before["x"] + 50, abs=2)
    assert not titles(page, ".selected")
    page.dispatch_event("#graph", "wheel", {"deltaY": -300})
    assert node.bounding_box()["width"] > 1.5 * before["width"]
    page.click("#fit")
    assert node.bounding_box() == pytest.approx(before, abs=1)
    page.fill("#search", "C")
    page.press("#search", "Enter")
    assert titles(page, ".node.match") == titles(page, ".node.selected") == titles(page, ".cell.selected") == ["c"]
    assert "not true in Solution 1" in page.inner_text("#details")


def test_names_stay_text(visit):
    names = ["</script><i>", "<!--", "{{js}}"]
    members = ", ".join(f'"{name}"' for name in names)
    page = visit(csnc.compile(f"hypothesis x[{{{members}}}] bias x[*]", name="<i>&{{css}}"))
    assert page.locator(".node text").all_text_contents() == names
    assert (page.title(), page.locator("i").count()) == ("<i>&{{css}}", 0)


def test_empty_and_infeasible_problems(visit):
    assert "goodness 0" in visit(csnc.compile("")).inner_text("#summary")
    page = visit(csnc.compile("hypothesis a, b\nrequire a\nrequire b\nexclusive a, b"))
    assert "cannot hold together" in page.inner_text("#solutions")
    assert titles(page, "#graph .broken") and titles(page, ".cell.broken")
    assert "Nearest miss" in page.inner_text("#solutions")
    page.click("[data-tab=source]")
    assert page.locator("#source .blamed").all_inner_texts() == ["require a", "require b", "exclusive a, b"]


def test_a_unit_has_its_signed_activation_at_every_cycle(visit):
    problem = csnc.load(problem_file("jets_and_sharks"), statements=["bias name[Ken]"])
    result = problem.solve()
    page = visit(problem, result)
    page.fill("#search", "gang Jets")
    page.press("#search", "Enter")
    for cycle in (0, 37, 100):
        page.fill("#cycle", str(cycle))
        level = result.trace.activations[cycle, problem.hypotheses.index("gang[Jets]")]
        assert level < 0 and f"cycle {cycle}, activation {level:+.2f}" in page.inner_text("#details")
        assert f"{level:.2f}" in page.text_content('.node[data-title="gang[Jets]"] text')


def test_the_source_says_what_replaced_a_param(visit):
    page = visit(csnc.load(problem_file("wedding"), {"seats": 3}))
    page.click("[data-tab=source]")
    assert page.locator("#source .line", has_text="param seats = 4").locator("mark").inner_text().endswith("seats = 3")


def test_the_wedding_has_true_losses_renamed_families_and_a_replay_that_says_what_it_is(visit):
    problem = csnc.load(problem_file("wedding"))
    result = problem.solve(seed=1, cluster=True, runs=30)
    page = visit(problem, result)
    table = dict(result.best["sit"])
    rows = (line.split(",") for line in problem_file("wedding").with_suffix(".csv").read_text().split()[1:])
    lost = [(a, b, int(liking)) for a, b, liking in rows if (table[a] == table[b]) != (int(liking) > 0)]
    page.click("#accounts summary")
    listed = [line.partition(", t =")[0] for line in page.locator("#accounts details p").all_inner_texts()]
    assert lost and sorted(listed) == sorted(f"{abs(by)}: a = {a}, b = {b}, liking = {by}" for a, b, by in lost)

    page.click("[data-tab=families]")
    family, text = result.clusters[0], page.inner_text("#families")
    assert "They are renamed below" in text
    assert page.locator("#family .chips > *").all_inner_texts() == [str(each + 1) for each in family.members]
    assert all(mark.name in text for mark in family.marks)

    page.fill("#cycle", "0")  # A random start seats some guests twice.
    text = page.inner_text("#settling")
    assert "found by another search" in text and "exactly 1 of sit[g, *]" in text and titles(page, ".cell.broken")
    assert not page.is_visible("#accounts")


def test_a_family_shows_how_often_each_is_true_and_that_it_is_weak(visit):
    problem = csnc.compile("hypothesis x[1..40]\nexactly 20 of x[*]")
    result = problem.solve("anneal(sweeps = 20)", seed=1, cluster=True, runs=60)
    page = visit(problem, result)
    page.click("[data-tab=families]")
    shares = result.clusters.states[result.clusters[0].members].mean(axis=0)
    shown = [int(text.split()[1].rstrip("%")) / 100 for text in page.locator(".cell").all_inner_texts()]
    assert shown == pytest.approx(shares, abs=0.01) and any(0 < share < 1 for share in shown)
    assert "not distinct kinds" in page.inner_text("#families")


@pytest.mark.parametrize(
    ("name", "query", "count", "first"),
    [
        ("australia", "WA red", 1, "paint[WA,red]"),
        ("necker", "see[A, *]", 8, "see[A,"),
        ("necker", "*[*, fu", 4, "s"),
    ],
)
def test_what_is_printed_is_found_and_brought_into_view(visit, name, query, count, first):
    page = visit(csnc.load(problem_file(name)))
    page.focus("#graph")
    for _ in range(20):
        page.keyboard.press("ArrowRight")
    page.fill("#search", query)
    page.press("#search", "Enter")
    found = page.locator("#matches button").all_inner_texts()
    assert len(found) == count and found[0].startswith(first)
    assert is_in_view(page, ".node.selected", "#graph")


def test_the_keyboard_reaches_and_moves_everything(visit):
    page = visit(csnc.load(problem_file("necker")))
    page.focus("#clear")
    node = page.locator('.node[data-title="see[A,bul]"]')
    before = node.bounding_box()
    for key in ("Tab", "ArrowLeft", "ArrowUp"):
        page.keyboard.press(key)
    assert [node.bounding_box()[axis] - before[axis] for axis in "xy"] == pytest.approx([60, 60], abs=1)
    page.keyboard.press("+")
    assert node.bounding_box()["width"] > 1.3 * before["width"]
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert titles(page, ".node.selected") == ["see[A,bur]"]
    page.focus(".cell")
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert titles(page, ".node.selected") == ["see[B,bur]"]


@pytest.mark.parametrize("device", [PHONE, None], ids=["phone", "1024"])
def test_a_roster_is_legible_whole_and_beside_its_choice(visit, device):
    problem = csnc.compile(
        "hypothesis work[{Asha, Bram, Chen}, {Mon, Tue, Wed, Thu, Fri, Sat, Sun}, {early, late, night}]\n"
        "exactly 1 of work[n, d, *] for n in {Asha, Bram, Chen}, d in {Mon, Tue, Wed, Thu, Fri, Sat, Sun}"
    )
    page = visit(problem, problem.solve("anneal", runs=40, top=30, seed=1), device)
    assert label_pixels(page) >= 7
    page.locator("#solutions .choice").nth(29).click()
    page.locator('.cell[data-title="work Chen Sun"]').scroll_into_view_if_needed()
    assert is_in_view(page, '.cell[data-title="work Chen Sun"]') and is_in_view(page, "#solutions .choice:last-child")
    assert is_in_view(page, '.cell[data-title="work Asha Mon"]', ".sheet")
    page.fill("#search", "Asha Wed")
    assert titles(page, ".cell.match") == ["work Asha Wed"]


def test_a_pinch_zooms_about_the_fingers(visit):
    page = visit(csnc.load(problem_file("necker")), device=PHONE)
    node = page.locator('.node[data-title="see[A,fur]"] .shape')
    assert label_pixels(page) >= 8.9
    before = node.bounding_box()
    middle = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    pinch(page, *middle, 30, 60)
    after = node.bounding_box()
    assert after["width"] == pytest.approx(2 * before["width"], rel=0.05)
    assert (after["x"] + after["width"] / 2, after["y"] + after["height"] / 2) == pytest.approx(middle, abs=3)
    assert not titles(page, ".selected")


def test_a_one_way_weight_has_an_arrow_and_a_colour_is_its_own(visit):
    page = visit(csnc.compile("hypothesis a, b, c[{blue, red}]\nsupport a to b\nsupport c[*]\nbias c[*]"))
    assert titles(page, ".link:has(.head)") == ["a \u2192 b"]
    assert page.get_attribute('.node[data-title="c[red]"] .shape', "fill") == NAMED["red"]


def test_a_large_report_is_small_and_still_finds_each_hypothesis(visit, tmp_path):
    problem = csnc.compile("hypothesis x[1..10000]\nsupport x[i], x[i + 1] for i in 1..9999\nbias x[9876]")
    page = visit(problem, problem.solve("anneal(sweeps = 5)", runs=4, seed=1))
    assert (tmp_path / "report.html").stat().st_size < 5e6
    page.fill("#search", "x[9876]")
    page.click("#matches button")
    assert page.locator("#details .line").all_inner_texts()[-1] == "bias x[9876]"


def test_the_command_writes_one_file_that_names_no_folder(csnc_command, tmp_path):
    (tmp_path / "p.csn").write_text(PROBLEM)
    assert csnc_command("report", tmp_path / "p.csn", "-o", "out.txt").code == 2
    assert csnc_command("report", tmp_path / "p.csn", "-o", "out.html", "--explain", "c").code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.html", "p.csn"]
    assert str(tmp_path) not in (tmp_path / "out.html").read_text()
