"""Solvers in child processes, which a deadline or Ctrl-C can end without losing what they had found.

OR-Tools and highspy cannot be loaded in one process, and a user's program may hold either.
"""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, Literal

Solver = Literal["cpsat", "highs"]
Reply = tuple[Any, ...]
LOOK = 0.01  # Seconds between looks at whether a job is still wanted.
STOPPING = 0.5  # Seconds that a solver has to stop before it is killed. Starting another would take about as long.


class Child:
    def __init__(self, solver: Solver) -> None:
        paths = [*filter(None, sys.path), str(Path(__file__).parents[3])]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.{solver}_worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"},
        )
        self.replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
        self.has_loaded = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), self.process.stdout as stream:
            while True:
                if (reply := pickle.load(stream)) != ("loaded",):
                    self.replies.put(reply)
                self.has_loaded.set()
        self.has_loaded.set()
        self.replies.put(("failed", "its process was killed, perhaps for want of memory"))

    def send(self, job: dict[str, Any] | None) -> None:
        """None asks it to stop the job that it has."""
        assert self.process.stdin
        with suppress(OSError):  # A dead child's pipe is broken, or on Windows invalid. The listener reports it.
            pickle.dump(job, self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()

    def kill(self) -> None:
        """The listener closes the other pipe, when it finds that it has ended."""
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


_idle: defaultdict[tuple[int, Solver], list[Child]] = defaultdict(list)  # By process, so that a fork starts its own.


@atexit.register
def _dismiss() -> None:
    for (process, _), children in list(_idle.items()):
        while children and process == os.getpid():
            children.pop().kill()


def warm_up(solver: Solver, count: int = 1) -> None:
    """Starts children now, so that they load while something else runs."""
    idle = _idle[os.getpid(), solver]
    idle += [Child(solver) for _ in range(count - len(idle))]


def _take(solver: Solver) -> Child:
    with suppress(IndexError):
        while (child := _idle[os.getpid(), solver].pop()).process.poll() is not None:
            child.kill()
        return child
    return Child(solver)


def _rest(solver: Solver, child: Child) -> None:
    """Each holds about 100 MB, so no more are kept than could work at once."""
    if len(idle := _idle[os.getpid(), solver]) <= (os.cpu_count() or 1):
        idle.append(child)
    else:
        child.kill()


def wait_for(solver: Solver, is_late: Callable[[], bool]) -> None:
    """Until a child has loaded its solver, so that loading need not count against a short job."""
    child = _take(solver)
    while not child.has_loaded.wait(LOOK) and not is_late():
        pass
    _rest(solver, child)


def call(solver: Solver, job: dict[str, Any], is_late: Callable[[], bool]) -> Iterator[Reply]:
    """The replies to a job. The last is "done" or "failed", unless the job was late and slow to stop."""
    child, last, is_stopping = _take(solver), "", False
    try:
        child.send(job)
        while last not in ("done", "failed"):
            if not is_stopping and (is_stopping := is_late()):
                child.send(None)
            try:
                reply = child.replies.get(timeout=LOOK)
            except queue.Empty:
                if is_stopping:
                    return
                continue
            last = reply[0]
            yield reply
    finally:
        if last == "done":
            _rest(solver, child)
        elif is_stopping and last != "failed":
            threading.Thread(target=_retire, args=(solver, child), daemon=True).start()
        else:
            child.kill()


def _retire(solver: Solver, child: Child) -> None:
    """One that stops soon can be used again."""
    deadline = monotonic() + STOPPING
    with suppress(queue.Empty):
        while (left := deadline - monotonic()) > 0:
            if child.replies.get(timeout=left)[0] == "done":
                _rest(solver, child)
                return
    child.kill()
