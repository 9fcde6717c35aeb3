"""The command, as a person runs it."""

import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import csnc
from csnc.base.resources import shipped

PROBLEMS = shipped("problems")
SPIN_GLASS = """param n = 400 hypothesis x[1..n]
prefer x[i] xor x[i * k % n + 1] by (i * k * k % 7 - 3) / 2 for i in 1..n, k in {3, 17, 101}"""


def test_text_starts_with_status_and_goodness_and_shows_each_region_with_its_colour(csnc_command):
    run = csnc_command("solve", PROBLEMS / "australia.csn", "--with", "require paint[SA, blue]", "--top", 1)
    assert run.code == 0 and run.out.startswith("optimal: goodness 0.5")
    assert "    WA   red\n    NT   green\n    SA   blue\n" in run.out and "paint[" not in run.out


def test_a_board_prints_as_a_board(csnc_command):
    out = csnc_command("solve", PROBLEMS / "queens.csn", "-D", "n=4", "--with", "require queen[1, 2]").out
    assert "    . # . .\n    . . . #\n    # . . .\n    . . # ." in out


def test_json_and_clusters(csnc_command):
    data = json.loads(
        csnc_command("solve", PROBLEMS / "australia.csn", "--runs", 64, "--cluster", "--top", "all", "--json").out
    )
    assert (data["status"], data["method"], data["runs"]) == ("optimal", "anneal", 64)
    assert sum(solution["count"] for solution in data["solutions"]) == sum(c["count"] for c in data["clusters"]) == 64
    assert sorted(member for cluster in data["clusters"] for member in cluster["members"]) == [*range(data["distinct"])]
    assert set(data["seconds"]) == {"compile", "solve"}


def test_no_valid_state_gives_the_nearest_miss_and_code_1(csnc_command, monkeypatch):
    text = "hypothesis x[1..3, 1..2]\nexactly 1 of x[p, *] for p in 1..3\nexclusive x[*, h] for h in 1..2"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    run = csnc_command("solve", "-", "--method", "anneal", "--json")
    data = json.loads(run.out)
    assert (run.code, data["status"]) == (1, "unknown")
    assert data["solutions"][0]["broken"] in ([{"line": 3, "bindings": {"h": h}}] for h in (1, 2))


def test_check_lists_each_statement(csnc_command):
    out = csnc_command("check", PROBLEMS / "knapsack.csn").out
    assert "14 hypotheses, 6 hidden units" in out
    assert ["15", "1", "6", "12", "at", "most"] in [line.split()[:6] for line in out.splitlines()]


def test_compile_writes_the_matrix(csnc_command):
    assert csnc_command("compile", PROBLEMS / "knapsack.csn", "-o", "k.npz").code == 0
    problem = csnc.load(PROBLEMS / "knapsack.csn")
    with np.load("k.npz") as saved:
        upper = np.zeros(problem.weights.shape)
        upper[saved["row"], saved["col"]] = saved["weight"]
        assert np.array_equal(upper, np.triu(problem.weights.toarray()))
        assert (saved["units"].tolist(), saved["visible"], saved["offset"]) == (problem.units, 14, problem.offset)
        assert np.array_equal(saved["bias"], problem.biases)


@pytest.mark.parametrize(
    "arguments",
    [
        ["solve", "absent.csn"],
        ["solve", "."],
        ["solve", "p.csn", "-D", "m=3"],
        ["solve", "p.csn", "-D", "n"],
        ["solve", "p.csn", "--with", "bias y"],
        ["solve", "p.csn", "--method", "anneal(sweeps = 0)"],
        ["solve", "p.csn", "--runs", "0"],
        ["solve", "p.csn", "--time", "nan"],
        ["solve", "p.csn", "--top", "some"],
        ["solve", "p.csn", "--seed", "-1"],
        ["solve", "p.csn", "--vigilance", "2"],
        ["check", "p.csn", "--limit-factor", "0"],
        ["compile", "p.csn", "-o", "out.xyz"],
        ["compile", "p.csn", "-o", "absent/out.npz"],
        ["draw", "p.csn", "-o", "out.bmp"],
        ["draw", "p.csn", "--view", "nothing", "-o", "out.png"],
        ["examples", "nothing"],
    ],
)
def test_bad_input_gets_code_2_and_leaves_nothing(csnc_command, arguments):
    Path("p.csn").write_text("param n = 2 hypothesis x[1..n]")
    run = csnc_command(*arguments)
    assert (run.code, run.out, os.listdir()) == (2, "", ["p.csn"]) and "error: " in run.err


def test_an_example_never_replaces_an_edited_copy(csnc_command):
    Path("maxcut.csv").write_text("mine")
    assert csnc_command("examples", "maxcut").code == 2
    assert (os.listdir(), Path("maxcut.csv").read_text()) == (["maxcut.csv"], "mine")


def test_one_seed_gives_one_answer_under_any_threads_and_hash_seed():
    answers = []
    for threads in ("1", "3"):
        command = [
            sys.executable,
            "-m",
            "csnc",
            "solve",
            PROBLEMS / "nurses.csn",
            "--seed",
            "5",
            "--threads",
            threads,
            "--json",
        ]
        out = subprocess.run(command, capture_output=True, check=True, env={**os.environ, "PYTHONHASHSEED": threads})
        answers.append({**json.loads(out.stdout), "seconds": None})
    assert answers[0] == answers[1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_prints_the_best_so_far(tmp_path):
    (tmp_path / "p.csn").write_text(SPIN_GLASS)
    terminal, device = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "csnc", "solve", tmp_path / "p.csn", "--time", "120"],
        stdout=subprocess.PIPE,
        stderr=device,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(device)
        shown = b""
        while b"best " not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        out = process.communicate()[0].decode()
    os.close(terminal)
    assert process.returncode == 130 and out.startswith("valid: goodness") and "interrupted" in out


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("hypothesis x[{(2, 1), (1, 2), (1, 1), (2, 2)}] require all(x[1, *]) bias x[*] by -1", "1  1, 2"),
        ("hypothesis x[{10, 20}, {5, 7}] require all(x[10, *]) bias x[*, *] by -1", "10  5, 7"),
        ('hypothesis x[{"a, b", a, "1", 1}] require all(x[*])', 'true   "a, b", a, "1", 1'),
    ],
)
def test_text_never_hides_which_hypothesis_is_meant(text, shown):
    assert shown in str(csnc.compile(text).solve(top=1))
