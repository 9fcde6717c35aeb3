"""Calls CP-SAT in a worker process, which a deadline or Ctrl-C can end without losing what it had found."""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any, Literal, NamedTuple

from csnc.base.arrays import Array, Bools
from csnc.solve.backend import Findings
from csnc.solve.exact.integer_program import IntegerProgram
from csnc.solve.runtime.watch import HEARTBEAT

SAFE = {
    "presolve_inclusion_work_limit": 0,  # With its default, factors near 10 ** 9 give false proofs (or-tools #5293).
    "absolute_gap_limit": 0.0,
    "catch_sigint_signal": False,
}
MOST_CONFLICTS = 2**62
LATE = 0.05  # Seconds that CP-SAT may overrun by before it is killed. One that stops by itself can be used again.
CALLS_PER_STATE = 20  # When states are listed, each may come up this often with other values of its helpers.


class Answer(NamedTuple):
    """`finished` means that `state` is best, or that a list is whole. `bound` is on the program's objective."""

    verdict: Literal["finished", "infeasible", "open"]
    state: Bools | None = None
    value: int = 0
    bound: int | None = None


class Effort(NamedTuple):
    """A call ends at the `deadline`, or after so many `conflicts`. With one thread, it is then repeatable."""

    deadline: float = inf
    conflicts: int | None = None
    threads: int = 1
    relaxation: int = 2  # CP-SAT's linearization_level. At 2 its linear relaxation has the clauses too.


class _Worker:
    def __init__(self) -> None:
        script = Path(__file__).with_name("cpsat_worker.py")
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
        self.replies: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), self.process.stdout as stream:
            while True:
                self.replies.put(pickle.load(stream))
        self.replies.put(("failed", "its process was killed, perhaps for want of memory"))

    def send(self, job: dict[str, Any]) -> None:
        assert self.process.stdin
        with suppress(OSError):  # A dead child's pipe is broken, or on Windows invalid. The listener reports it.
            pickle.dump(job, self.process.stdin)
            self.process.stdin.flush()

    def kill(self) -> None:
        """The listener closes the other pipe, when it finds that it has ended."""
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


_idle: defaultdict[int, list[_Worker]] = defaultdict(list)  # By process, so that a fork starts its own.


@atexit.register
def _dismiss() -> None:
    for worker in _idle.pop(os.getpid(), ()):
        worker.kill()


def warm_up() -> None:
    """Starts a worker now, so that it loads while something else runs."""
    if not _idle[os.getpid()]:
        _idle[os.getpid()].append(_Worker())


def _take_worker() -> _Worker:
    with suppress(IndexError):
        while (worker := _idle[os.getpid()].pop()).process.poll() is not None:
            worker.kill()
        return worker
    return _Worker()


def solve(
    program: IntegerProgram,
    effort: Effort,
    findings: Findings,
    *,
    hint: Array | None = None,
    most_states: int | None = None,
    found: Callable[[Bools, int], None] | None = None,
) -> Answer:
    """Maximises, or with `most_states` lists states. `found` is called with each state and its objective."""
    watch, answer = findings.watch, Answer("open")
    if (seconds := min(effort.deadline - watch.clock(), watch.left)) <= 0:
        return answer
    parameters: dict[str, Any] = SAFE | {
        "max_time_in_seconds": seconds,
        "max_number_of_conflicts": min(effort.conflicts or MOST_CONFLICTS, MOST_CONFLICTS),
        "random_seed": findings.request.seed % 2**31,
        "linearization_level": effort.relaxation,
        "num_workers": 1 if most_states else effort.threads,
        "enumerate_all_solutions": bool(most_states),
    }
    if parameters["num_workers"] > 1 and effort.relaxation == 2:  # With few threads, this one would be left out.
        parameters["extra_subsolvers"] = ["max_lp"]
    limits = {"most_states": most_states or inf, "most_calls": CALLS_PER_STATE * (most_states or inf)}
    worker, is_reusable = _take_worker(), False
    try:
        worker.send(program.job() | limits | {"parameters": parameters, "hint": hint})
        while not watch.is_cancelled and watch.clock() < min(effort.deadline, watch.deadline) + LATE:
            try:
                kind, *details = worker.replies.get(timeout=HEARTBEAT)
            except queue.Empty:
                continue
            if kind == "failed":
                findings.note(f"The exact solver stopped early: {details[0]}.")
                break
            if kind == "done":
                is_reusable = True
                return answer._replace(verdict=details[0], bound=details[1])
            state = program.state_from(*details[0])
            answer = Answer("open", state, details[1])
            if found:
                found(state, details[1])
        return answer
    finally:
        if is_reusable:
            _idle[os.getpid()].append(worker)
        else:
            worker.kill()
