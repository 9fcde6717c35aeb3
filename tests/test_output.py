"""No output replaces an input, and each is written whole or not at all."""

import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import csnc
from csnc.base.output import Inputs, whole_file

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and signals")
REFUSAL = "would replace the table or problem"
TRACE = "solve", "knapsack.csn", "--method", "threshold", "--trace"


@pytest.fixture
def knapsack(csnc_command):
    """The problem and its table, which must be as they were when the test ends."""
    contents = {path.absolute(): path.read_bytes() for path in csnc.copy_example("knapsack")}
    yield csnc.load("knapsack.csn")
    assert {path: path.read_bytes() for path in contents} == contents


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("victim", ["knapsack.csn", "knapsack.csv"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["compile", "knapsack.csn", "-o", "out.csv"],
        [*TRACE, "out.csv"],
        ["draw", "knapsack.csn", "--seed", "1", "-o", "out.png"],
        ["report", "knapsack.csn", "-o", "out.html"],
    ],
)
def test_commands_refuse_before_they_search(csnc_command, knapsack, monkeypatch, link, victim, arguments):
    link(victim, arguments[-1])
    monkeypatch.delattr(csnc.Problem, "solve")
    run = csnc_command(*arguments)
    assert (run.code, run.out) == (2, "") and REFUSAL in run.err


@posix
def test_python_refuses_after_a_change_of_folder(knapsack):
    result, figure = knapsack.solve("threshold", runs=1), csnc.draw(knapsack)
    os.mkdir("inner")
    os.chdir("inner")
    os.symlink("../knapsack.csn", "out.html")
    os.symlink("../knapsack.csn", "out.png")
    for write, path in [
        (knapsack.save, "../knapsack.csv"),
        (knapsack.save, "absent/../../knapsack.csv"),
        (result.save_trace, "../inner/../knapsack.csn"),
        (lambda path: csnc.report(knapsack, path), "out.html"),
        (figure.savefig, "out.png"),
    ]:
        with pytest.raises(csnc.ProblemError, match=REFUSAL):
            write(path)
    knapsack.save("knapsack.csv")
    assert Path("knapsack.csv").read_text().startswith("from,to,weight")


@pytest.mark.parametrize("name", ["p.qubo", "p.npz"])
def test_a_matrix_is_an_input_however_it_was_opened(csnc_command, knapsack, monkeypatch, name):
    knapsack.save(name)
    with open(name, "rb") as stream:
        problems = [csnc.load(name), csnc.load(stream)]
    with open(os.open(name, os.O_RDONLY)) as nameless:
        monkeypatch.setattr(sys, "stdin", nameless)
        assert REFUSAL in csnc_command("compile", "-", "--format", name[2:], "-o", name).err
    knapsack.save(name)  # As an editor saves: a new file under the old name.
    for problem in problems:
        with pytest.raises(csnc.ProblemError, match=REFUSAL):
            problem.save(name)


def test_a_table_in_an_added_statement_is_an_input(knapsack):
    problem = csnc.compile("hypothesis a", statements=['set Row = csv("knapsack.csv", "item")'])
    with pytest.raises(csnc.ProblemError, match=REFUSAL):
        problem.save("knapsack.csv")


def test_a_deleted_input_protects_no_other_file(csnc_command):
    Path("p.csn").write_text("hypothesis a")
    problem = csnc.load("p.csn")
    os.remove("p.csn")
    for _ in range(3):
        problem.save("out.csv")
    assert os.listdir() == ["out.csv"]


@posix
def test_labels_do_not_replace_their_table(csnc_command, knapsack):
    os.link("knapsack.csv", "labels.csv")
    assert REFUSAL in csnc_command("cluster", "knapsack.csv", "-o", "labels.csv").err


def test_a_read_only_file_is_kept(csnc_command, knapsack):
    Path("out.csv").write_text("old")
    os.chmod("out.csv", 0o444)
    assert "read-only" in csnc_command(*TRACE, "out.csv").err and Path("out.csv").read_text() == "old"


@posix
def test_a_fifo_is_written_to(knapsack):
    os.mkfifo("pipe.npz")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(Path("pipe.npz").read_bytes)
        knapsack.save("pipe.npz")
    Path("copy.npz").write_bytes(received.result())
    assert csnc.load("copy.npz").units == knapsack.units and stat.S_ISFIFO(os.stat("pipe.npz").st_mode)


@posix
def test_a_redirected_standard_output_keeps_what_it_holds(knapsack):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run([sys.executable, "-m", "csnc", *TRACE, "/dev/stdout"], stdout=log)
    text = Path("log").read_text()
    assert text.startswith("earlier\n") and text.index("threshold") < text.index("cycle,goodness")


def test_a_failed_write_keeps_the_old_file_and_closes_its_draft_before_unlinking_it(tmp_path, monkeypatch):
    path, unlink, closed = tmp_path / "out", Path.unlink, []
    path.write_text("old")
    monkeypatch.setattr(Path, "unlink", lambda draft, **options: (closed.append(stream.closed), unlink(draft)))
    with pytest.raises(KeyboardInterrupt), whole_file(path, Inputs()) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"] and closed == [True]


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_process_and_leaves_no_draft(tmp_path, name):
    script = f"""
import pathlib, signal
from csnc.base.output import Inputs, whole_file
signal.signal(signal.{name}, signal.SIG_DFL)
with whole_file(pathlib.Path("out"), Inputs()):
    signal.raise_signal(signal.{name})"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.Signals[name]
    assert not os.listdir(tmp_path)
