"""Watches over one search: its time, its listeners, and cancelling it."""

from collections.abc import Callable
from inspect import signature
from math import inf
from threading import Event, Thread

from csnc.base.clock import Clock

Listener = Callable[..., None]
"""Called now and then with the share of the work done and the best valid goodness so far, and any `bound` keyword."""

HEARTBEAT = 0.05  # Seconds between looks at the clock. On Windows, Ctrl-C can break only a wait that has a limit.
GRACE_SECONDS, GRACE_SHARE = 0.15, 0.04  # A search is left behind when it overruns its limit by both of these.
WRAP_UP = 2.0  # Seconds that a search has, after Ctrl-C, to hand in its runs.


class Watch:
    """The search has a thread of its own, so that no step of it, however long, can hold up the deadline or Ctrl-C.

    `reserve` is time that must be kept back from the limit, for scoring the answer.
    """

    def __init__(
        self,
        clock: Clock,
        limit: float | None = None,
        listener: Listener | None = None,
        *,
        waits: bool = False,
        stop: Event | None = None,
    ) -> None:
        """With `waits`, a search is never left behind at the deadline. Setting `stop` does what Ctrl-C does."""
        self._waits, self._stop = waits, stop or Event()
        self.clock, self.limit, self.reserve = clock, limit or inf, 0.0
        self.started = clock()
        self.history: list[tuple[float, float]] = []
        self.bound: float | None = None
        self.is_cancelled = self.is_interrupted = False
        self._listener, self._share, self._news = listener, 0.0, Event()

    @property
    def spent(self) -> float:
        return self.clock() - self.started

    @property
    def deadline(self) -> float:
        return self.started + self.limit - self.reserve

    @property
    def left(self) -> float:
        return 0.0 if self.is_cancelled else self.deadline - self.clock()

    def note_best(self, goodness: float) -> None:
        if not self.history or goodness > self.history[-1][1]:
            self.history.append((self.spent, goodness))

    def note_progress(self, share: float) -> None:
        self._share = share
        if self._listener:
            self._news.set()

    def run(self, search: Callable[[], None]) -> None:
        """Returns when the search does, or when it has been cancelled and has failed to. Listeners are called here."""
        failures: list[BaseException] = []
        ended = Event()

        def work() -> None:
            try:
                search()
            except BaseException as failure:
                failures.append(failure)
            finally:
                ended.set()
                self._news.set()

        Thread(target=work, name="csnc search", daemon=True).start()
        try:
            self._wait(ended)
            if failures:
                raise failures.pop()
        except KeyboardInterrupt:
            self.is_cancelled = self.is_interrupted = True
            ended.wait(WRAP_UP)
        finally:
            self.is_cancelled = True

    def _wait(self, ended: Event) -> None:
        grace = inf if self._waits else max(GRACE_SECONDS, GRACE_SHARE * self.limit)
        takes_bound = self._listener is not None and _takes_bound(self._listener)
        while not ended.is_set() and self.spent < self.limit + grace - self.reserve / 2:
            if self._stop.is_set():
                raise KeyboardInterrupt
            self._news.wait(HEARTBEAT)
            self._news.clear()
            if self._listener and (self._share or self.history or self.limit < inf):
                share = self._share if self.limit == inf else self.spent / self.limit
                more = {"bound": self.bound} if takes_bound else {}
                self._listener(min(share, 1), self.history[-1][1] if self.history else None, **more)


def _takes_bound(listener: Listener) -> bool:
    try:
        return "bound" in signature(listener).parameters
    except (TypeError, ValueError):  # Some built-in functions have no signature.
        return False
