"""A page's searches. Each has a thread of its own, and only the latest is listened to."""

from collections.abc import Callable
from functools import partial
from threading import Event, Thread
from time import monotonic
from typing import Any

from csnc.api.problem import Problem, Result
from csnc.explore.answers import progress_data, search
from csnc.solve.outcome import Solution

Sections = dict[str, Any]
Job = Callable[[], Sections]
REPORT_SECONDS = 0.2  # Between reports of progress.


class Searches:
    """`hand_in` queues a job for the session's thread, which is also the one that calls these methods."""

    def __init__(self, hand_in: Callable[[Job], None]) -> None:
        self._hand_in = hand_in
        self._stop: Event | None = None  # Of the search that is wanted, if there is one.
        self.threads: list[Thread] = []

    def begin(
        self, problem: Problem, start: Solution | None, ended: Callable[[Result | Exception], Sections], **options: Any
    ) -> Sections:
        self.cancel()
        stop = self._stop = Event()
        began = reported = monotonic()

        def hand_in(job: Job) -> None:
            self._hand_in(lambda: job() if self._stop is stop else {})

        def report(share: float, best: float | None, bound: float | None = None) -> None:
            nonlocal reported
            if monotonic() > reported + REPORT_SECONDS:
                reported = monotonic()
                hand_in(partial(dict, search=progress_data(problem, reported - began, best, bound)))

        def work() -> None:
            try:
                hand_in(partial(ended, search(problem, start, stop, report, **options)))
            except Exception as error:
                hand_in(partial(ended, error))

        self.threads = [thread for thread in self.threads if thread.is_alive()]
        self.threads.append(Thread(target=work, name="csnc explorer's search", daemon=True))
        self.threads[-1].start()
        return {"search": {"text": "searching"}}

    def stop(self) -> None:
        """The search hands in the best that it has."""
        if stop := self._stop:
            stop.set()

    def cancel(self) -> None:
        """It ends, and what it found is dropped."""
        self.stop()
        self._stop = None
