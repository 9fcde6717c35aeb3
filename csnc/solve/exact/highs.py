"""Runs scipy.optimize.milp in a worker process, which a deadline or Ctrl-C can abandon."""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import defaultdict
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any, Literal, NamedTuple

from csnc.base.arrays import Bools
from csnc.solve.exact.program import Program
from csnc.solve.request import Clock

GRACE = 0.25  # Seconds that HiGHS may overrun its own time limit by before it is killed.


class Answer(NamedTuple):
    """`value` is the program's objective at `state`."""

    verdict: Literal["optimal", "infeasible", "open"]
    state: Bools | None = None
    value: float = 0


class _Worker:
    def __init__(self) -> None:
        script = Path(__file__).with_name("highs_worker.py")
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.is_ready = False
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as stream, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self.answers.put(pickle.load(stream))
        self.answers.put(None)

    def ask(self, arguments: dict[str, Any], clock: Clock, seconds: float) -> Any:
        """The answer, or None if it is late or the worker has died, as it may for want of memory."""
        assert self.process.stdin
        with clock.loading():
            self.is_ready = self.is_ready or self.answers.get() == "ready"
        with suppress(queue.Empty, BrokenPipeError):
            pickle.dump(arguments, self.process.stdin)
            self.process.stdin.flush()
            return self.answers.get(timeout=None if seconds > threading.TIMEOUT_MAX / 2 else 1.05 * seconds + GRACE)
        return None

    def kill(self) -> None:
        """The listener closes the other pipe, when it finds that it has ended."""
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(BrokenPipeError):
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


def solve(program: Program, clock: Clock, nodes: float, seconds: float = inf) -> Answer:
    seconds = min(seconds, clock.left)
    if seconds <= 0:
        return Answer("open")
    options = {"mip_rel_gap": 0, "time_limit": seconds, "node_limit": int(min(nodes, 2**31 - 1))}
    try:
        worker = _idle[os.getpid()].pop()
    except IndexError:
        worker = _Worker()
    reply = None
    try:
        reply = worker.ask({**program.arguments(), "options": options}, clock, seconds)
    finally:
        if reply:
            _idle[os.getpid()].append(worker)
        else:
            worker.kill()
    status, values, least = reply or (None, None, 0.0)
    if values is None:
        return Answer("infeasible" if status == 2 else "open")
    return Answer("optimal" if status == 0 else "open", values[: program.units] > 0.5, -least)
