"""The loop of a child process: it takes jobs from its parent, and sends back replies."""

import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

import psutil

_jobs: "queue.SimpleQueue[Job]" = queue.SimpleQueue()


class Job(dict[str, Any]):
    """A solver sets `stop` to whatever ends its search, and that is called if the parent asks."""

    is_stopped = False
    stop: Callable[[], object] = staticmethod(lambda: None)
    reply: Callable[..., None]
    is_over: threading.Event


def serve(load: Callable[[], Callable[[Job], None]]) -> None:
    """`load` imports the solver, and gives the function that does a job."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def reply(*message: object) -> None:
        with lock:
            pickle.dump(message, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()

    threading.Thread(target=_listen, daemon=True).start()
    try:
        solve = load()
        reply("loaded")
        while True:
            job = _jobs.get()
            job.reply = reply
            job.is_over = threading.Event()
            if job.get("most_memory"):
                threading.Thread(target=_watch_memory, args=(job,), daemon=True).start()
            solve(job)
            job.is_over.set()
    except Exception as error:
        reply("failed", f"{type(error).__name__}: {error}")
        os._exit(1)


def _listen() -> None:
    job = Job()
    try:
        while True:
            if (message := pickle.load(sys.stdin.buffer)) is None:
                job.is_stopped = True
                job.stop()
            else:
                _jobs.put(job := Job(message))
    finally:
        os._exit(0)  # The parent has gone, so stop even in the middle of a solve.


def _watch_memory(job: Job) -> None:
    """Over wide integers, CP-SAT can narrow a bound one step at a time, and keep a record of every step."""
    process = psutil.Process()
    before = process.memory_info().rss
    while not job.is_over.wait(0.1):
        if process.memory_info().rss - before > job["most_memory"]:
            job.reply("failed", "it was taking far more memory than the problem's size explains")
            os._exit(1)
