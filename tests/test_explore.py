"""The live page, in a real browser against the real command. One server follows a file that each test rewrites."""

import http.client
import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from browsing import PHONE, explorer, is_in_view, new_page, problem_file, titles

import csnc
from csnc.explore.answers import progress_data

SEATS = """param room = 2
set Liking = csv("likes.csv", "who", "liking")
hypothesis go[csv("likes.csv", "who")]
at most room of go[*]
bias go[who] by liking for (who, liking) in Liking
"""
LIKES = "who,liking\nAda,5\nBo,3\nCy,2\n"
SPIN_GLASS = """hypothesis x[1..10000]
prefer x[i] xor x[(i * k) % 9973 + 1] by (i * k) % 7 - 3 for i in 1..10000, k in {3, 17, 101}
method anneal(sweeps = 1000000000)"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    file = tmp_path_factory.mktemp("explore") / "p.csn"
    file.write_text("")
    with explorer(file) as (process, address):
        yield file, process, address


@pytest.fixture
def explore(browser, server):
    """Afterwards, the page must have raised no error and asked for nothing else."""
    (file, _, address), pages, faults = server, [], []

    def open_page(text, **device):
        (file.parent / "likes.csv").write_text(LIKES)
        if "\n" not in text:
            for table in problem_file(text).parent.glob(f"{text}.csv"):
                shutil.copy(table, file.parent)
            text = problem_file(text).read_text()
        file.write_text(text)
        pages.append(new_page(browser, address, faults, **device))
        pages[-1].wait_for_selector(".node")
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def see(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for()


def node(name):
    return f'.node[data-title="{name}"]'


def step(page, cycles, press="click"):
    for cycle in cycles:
        getattr(page, press)("#step")
        see(page, "#now", f"cycle {cycle}:")


def shown_activations(page):
    return [float(text.split()[-1]) for text in page.locator(".node > text > :last-child").all_text_contents()]


def test_cues_and_lesions_in_mid_run_match_the_api_and_their_own_statements(explore, server):
    page = explore("jets_and_sharks")
    run = csnc.load(server[0]).settle("iac", decay=0.07)
    see(page, "#now", "cycle 0:")
    page.click("#settling summary")
    page.fill("[name=decay]", "0.07")
    page.press("[name=decay]", "Enter")
    page.click(node("name[Ken]"))
    run.input("name[Ken]", 1)
    step(page, range(1, 9))
    run.step(8)
    page.click("[data-tool=lesion]")
    page.click(node("instance[Ken]"))
    run.clamp("instance[Ken]", 0)
    step(page, (9, 10))
    run.step(2)
    page.click(node("instance[Ken]"))
    run.release("instance[Ken]")
    step(page, (11, 12))
    run.step(2)
    assert shown_activations(page) == pytest.approx(run.levels, abs=0.0051)
    assert f"net input {run.net_inputs['instance[Ken]']:+.2f}" in page.inner_text("#details")
    assert f"G = {run.goodness:.5g}" in page.inner_text("#now")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("[data-tab=edits]")
    page.click("#copy")
    see(page, "#notice", "Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "bias name[Ken] by 1\nclamp instance[Ken] to 0 during 9..10\nmethod iac(decay = 0.07)\n"
    again = csnc.load(server[0], statements=[copied]).settle()
    again.step(12)
    assert again.levels == pytest.approx(run.levels)

    page.click("[data-tab=settling]")
    page.click("#reset")
    see(page, "#now", "cycle 0:")
    assert titles(page, ".node:has(.tag rect)") == ["name[Ken]"]


def test_a_phone_can_choose_a_rule_clamp_and_play(explore):
    page = explore("necker", **PHONE)
    page.tap("[data-tab=settling]")
    see(page, "#now", "cycle 0:")
    page.select_option("#rule", "schema")
    see(page, "#summary", "schema")
    page.tap("[data-tool=clamp]")
    page.fill("#amount", "7")
    page.tap(node("see[A,ful]"))
    see(page, "#notice", "0 to 1")
    page.fill("#amount", "1")
    page.tap(node("see[A,ful]"))
    see(page, "#details", "activation +1.00")
    page.tap("#play")
    see(page, "#now", "cycle 20:")
    see(page, "#play", "Play")
    assert "see[A,ful]" in titles(page, ".node.on")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_pin_shows_its_cost_and_changes_or_its_conflict_and_can_be_undone(explore, server):
    page = explore("nurses")
    see(page, "#summary", "optimal: goodness 14")
    first = page.locator(".cell").all_inner_texts()
    page.focus(".cell")
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.click('#details [data-title="work[Asha,Thu,late]"] >> text=Pin true')
    see(page, ".chooser", "Costs 2")
    assert "optimal: goodness 12" in page.inner_text("#summary")
    second, places = page.locator(".cell").all_inner_texts(), titles(page, ".cell")
    changed = [place for place, old, new in zip(places, first, second, strict=True) if old != new]
    assert titles(page, ".cell.changed") == [place for place in changed if place.startswith("work")]
    assert second[3] == "late" and "work[Asha,Thu,late]" in page.inner_text(".change")

    page.click('#details [data-title="work[Asha,Thu,early]"] >> text=Pin true')
    see(page, "#verdict", "cannot hold together")
    assert "exclusive work[n, d, *]" in page.inner_text("#verdict")
    for roster, goodness in ((second, 12), (first, 14)):
        page.keyboard.press("Control+z")
        see(page, "#summary", f"optimal: goodness {goodness}")
        assert page.locator(".cell").all_inner_texts() == roster
    assert page.is_disabled("#undo")


def test_a_pin_changes_no_more_than_it_must_and_an_integer_can_be_pinned(explore):
    page = explore("hypothesis x[1..8, {a, b}]\nexactly 1 of x[i, *] for i in 1..8\ninteger n in 0..3\nminimize n")
    see(page, "#summary", "optimal: cost 0")
    page.click('.cell[data-title="n"]')
    page.fill("#details input", "2")
    page.press("#details input", "Enter")
    see(page, ".chooser", "Costs 2, with 1 change")
    assert "n: 0 -> 2" in page.inner_text(".change")


def test_a_param_a_pin_in_the_graph_and_the_saved_report(explore, browser, tmp_path):
    page = explore(SEATS + 'hypothesis odd[{"</script><i>"}] bias odd[*] by -1')
    see(page, "#summary", "optimal: goodness 8")
    page.fill("[name=room]", "1")
    page.press("[name=room]", "Enter")
    see(page, ".chooser", "Costs 3")
    page.click(node("go[Ada]"))
    page.click("text=Pin false")
    see(page, "#summary", "optimal: goodness 3")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    faults = []
    saved = new_page(browser, file.as_uri(), faults, offline=True)
    assert titles(saved, ".node.on:not(:has(rect[rx='0']))") == ["go[Bo]"]
    assert saved.text_content("#statements") == "param room = 1\nrequire not go[Ada]\n"
    assert not saved.is_visible("#undo") and saved.is_visible("[data-tab=families]")
    assert (file.name, saved.locator("i").count(), page.locator("i").count(), faults) == ("p.html", 0, 0, [])
    saved.close()


def test_a_mistyped_number_changes_nothing_and_a_text_is_copied_as_it_was_typed(explore):
    page = explore(SEATS + 'param note = "a"\nhypothesis noted[{note}]\nmethod iac')
    see(page, "#now", "cycle 0:")
    page.click("#settling summary")
    for tab, name, value in (("settling", "decay", "0.5"), ("solutions", "room", "1")):
        page.click(f"[data-tab={tab}]")
        page.fill(f"[name={name}]", value)
        page.keyboard.press("Enter")
        page.locator("#statements", has_text=f"{name} = {value}").wait_for(state="attached")
        page.keyboard.press("End")
        page.keyboard.type("e\n")
    page.fill("[name=note]", note := 'a"b\\c\td')
    page.keyboard.press("Enter")
    page.locator("#statements", has_text="param note").wait_for(state="attached")
    copied = page.text_content("#statements")
    assert "room = 1\n" in copied and "decay = 0.5" in copied
    assert csnc.compile(copied + "hypothesis noted[{note}] bias noted[*]").solve("exact").best["noted"] == [note]


def test_all_of_the_cube_s_net_inputs_are_in_view(explore):
    page = explore("necker")
    page.click("[data-tab=settling]")
    see(page, "#now", "cycle 0:")
    assert is_in_view(page, '.cell[data-title="see[B,flr]"]', "#settling .sheet")


def test_the_vigilance_regroups_the_families(explore):
    page = explore("necker")
    page.click("[data-tab=families]")
    see(page, "#grouping", "2 families")
    page.fill("#vigilance", "1")
    see(page, "#grouping", "5 families at vigilance 1")
    assert page.locator("#families .choice").count() == 5
    page.click("#gather")
    see(page, "#families .chooser", "of 200 runs")


def test_saving_the_file_or_its_table_keeps_the_view_and_an_error_is_shown_at_its_line(explore, server):
    page, file = explore(SEATS), server[0]
    page.click(node("go[Cy]"))
    page.click("text=Pin true")
    see(page, "#summary", "optimal: goodness 7")
    page.click("#zoom-in")
    view = page.get_attribute("#graph", "viewBox")
    (file.parent / "likes.csv").write_text(LIKES.replace("Bo,3", "Bo,30"))
    see(page, "#summary", "optimal: goodness 32")
    assert page.get_attribute("#graph", "viewBox") == view and titles(page, ".node.selected") == ["go[Cy]"]

    file.write_text(SEATS + "bias og[Bo]\n")
    see(page, "#error", "p.csn:6:6")
    page.click("#error button")
    assert page.inner_text("#source .blamed").startswith("bias og[Bo]") and page.is_visible(node("go[Bo]"))
    file.write_text(SEATS + 'bias go[w] for w in csv("later.csv", "who")\n')
    see(page, "#error", "later.csv")
    (file.parent / "later.csv").write_text("who\nBo\n")
    see(page, "#summary", "optimal: goodness 33")
    assert not page.is_visible("#error")
    (file.parent / "likes.csv").write_text(LIKES.replace("Cy,2\n", ""))
    see(page, "#notice", "unpinned: go[Cy]")


def cpu_seconds_in(process, page, milliseconds):
    before = sum(process.cpu_times()[:2])
    page.wait_for_timeout(milliseconds)
    return sum(process.cpu_times()[:2]) - before


def test_a_large_problem_can_be_stopped_and_entered_and_closing_the_page_cancels_its_search(explore, server, browser):
    page = explore(SPIN_GLASS)
    see(page, "#summary", "searching for")
    assert "by family and statement" in page.inner_text("#caption")
    page.click("#stop")
    see(page, "#how", "interrupted")
    page.fill("#search", "x[9876]")
    page.press("#search", "Enter")
    page.click("#details >> text=Neighbours")
    see(page, "#caption", "around x[9876]")
    assert f"x[{9876 * 17 % 9973 + 1}]" in titles(page, ".node") and is_in_view(page, node("x[9876]"), "#graph")
    page.click("#overview")
    see(page, "#caption", "by family and statement")

    page.fill("#seconds", "1000")
    page.press("#seconds", "Enter")
    see(page, "#summary", "searching for")
    page.close()
    other = browser.new_page()
    assert any(cpu_seconds_in(psutil.Process(server[1].pid), other, 500) < 0.02 for _ in range(60))
    other.close()


@pytest.mark.parametrize(("statement", "words"), [("support", "no answer yet"), ("exclusive", "no valid state yet")])
def test_progress_speaks_of_validity_only_if_a_state_can_be_invalid(statement, words):
    problem = csnc.compile(f"hypothesis a, b {statement} a, b")
    assert progress_data(problem, 2, None, None)["text"] == f"searching for 2 s, {words}"


def test_the_page_cannot_name_a_file(explore, server):
    page = explore('param file = "likes.csv"\nparam who = "Bo"\nhypothesis go[csv(file, "who")]\nbias go[who]')
    assert page.is_disabled("[name=file]") and page.is_enabled("[name=who]")
    reads = 'go[{w for w in csv("likes.csv", "who")}]'
    commands = [
        ("param", {"name": "file", "value": "p.csn"}, "that the page may set"),
        ("pin", {"pins": [[reads, True]]}, "nothing named"),
        ("focus", {"name": reads}, "nothing named"),
        ("touch", {"name": reads, "how": "cue"}, "nothing named"),
        ("settle", {"options": {"start": reads}}, "number"),
        ("settle", {"rule": 'iac(cycles = len(csv("likes.csv", "who")))'}, "the settling rules are"),
        ("close", {}, "not understood"),
    ]
    for command, details, refusal in commands:
        ask = "([command, details]) => import('csnc/connection.js').then(({ask}) => ask(command, details))"
        assert not page.evaluate(ask, [command, details]) and refusal in page.inner_text("#notice")


SOCKET = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "a2V5"}


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/", {}, 200),
        ("/", {"Host": "localhost:{port}"}, 200),
        ("/", {"Host": "other.test:{port}"}, 403),
        ("/", {"Origin": "http://other.test"}, 403),
        ("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ("/p.csn", {}, 404),
        ("/session", SOCKET | {"Origin": "http://127.0.0.1:{port}"}, 101),
        ("/session", SOCKET | {"Origin": "http://127.0.0.1:1"}, 403),
        ("/session", SOCKET | {"Origin": "null"}, 403),
        ("/session", SOCKET | {"Host": "other.test:{port}", "Origin": "http://other.test:{port}"}, 403),
    ],
)
def test_only_its_own_name_and_origin_are_served(server, path, headers, status):
    server[0].write_text("")
    port = urlsplit(server[2]).port
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers={name: text.format(port=port) for name, text in headers.items()})
    assert connection.getresponse().status == status
    connection.close()


def test_it_listens_on_loopback_alone_and_refuses_bad_input(server, tmp_path):
    sockets = psutil.Process(server[1].pid).net_connections()
    (listening,) = (each.laddr for each in sockets if each.status == psutil.CONN_LISTEN)
    assert listening.ip == "127.0.0.1"
    (bad := tmp_path / "bad.csn").write_text("bias x")
    for file, words in ((problem_file("necker"), "--port 0"), (bad, "bad.csn:1:6: error"), ("-", "standard input")):
        command = [sys.executable, "-m", "csnc", "explore", file, "--no-browser", "--port", str(listening.port)]
        refused = subprocess.run(command, capture_output=True, text=True)
        assert refused.returncode == 2 and words in refused.stderr


def test_ctrl_c_in_a_search_ends_it_cleanly_and_the_page_says_so(browser, tmp_path):
    (file := tmp_path / "p.csn").write_text(SPIN_GLASS.replace("10000", "100").replace("9973", "97"))
    with explorer(file, stderr=subprocess.PIPE) as (process, address):
        page = new_page(browser, address, [])
        see(page, "#summary", "searching for")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1] and process.returncode == 0
    see(page, "#error", "has stopped")
    page.close()
