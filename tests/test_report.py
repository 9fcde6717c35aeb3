import shutil

import pytest

import csnc
from csnc.api.pictures import report

PROBLEM = """hypothesis a, b, c, d
support a, b by 2
support b, a
    by 11
exclusive b, c
bias c by 12
inhibit a, c
bias d by -3"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("the report's browser tests need chromium on PATH")
    driver = pytest.importorskip("playwright.sync_api", reason="the report's browser tests need playwright")
    with driver.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report from disk. Afterwards, it must have raised no error and asked for nothing else."""
    page, faults, path = browser.new_page(offline=True), [], tmp_path / "report.html"
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def open_report(problem, result=None, **options):
        report(problem, path, result, **options)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


def titles(page, selector):
    return [element.get_attribute("data-title") for element in page.locator(selector).all()]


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


def test_the_slider_replays_the_recorded_run(visit):
    problem = csnc.compile("hypothesis a, b bias a support a, b by 3 method iac(cycles = 30)")
    result = problem.solve()
    page = visit(problem, result)
    for cycle in (0, 7, 30):
        page.fill("#cycle", str(cycle))
        levels = [float(shape.get_attribute("fill-opacity")) for shape in page.locator(".node .shape").all()]
        assert levels == pytest.approx(result.trace.activations[cycle].clip(0), abs=0.006)
    page.click("#play")
    page.locator("#showing", has_text="cycle 1").wait_for()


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
    assert titles(page, ".match") == titles(page, ".selected") == ["c"]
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
    assert titles(page, ".broken")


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
