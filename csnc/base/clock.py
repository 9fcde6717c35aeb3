"""The clock that searches run by. It stands still while kernels are compiled or loaded."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from time import perf_counter

Clock = Callable[[], float]


class _Pauses:
    """Loads may nest, and may overlap between threads."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._depth, self._since, self._total = 0, 0.0, 0.0

    def begin(self) -> None:
        with self._lock:
            if not self._depth:
                self._since = perf_counter()
            self._depth += 1

    def end(self) -> None:
        with self._lock:
            if self._depth == 1:
                self._total += perf_counter() - self._since
            self._depth = max(self._depth - 1, 0)

    def now(self) -> float:
        with self._lock:
            return (self._since if self._depth else perf_counter()) - self._total


pauses = _Pauses()


def working_time() -> float:
    return pauses.now()


@contextmanager
def loading() -> Iterator[None]:
    pauses.begin()
    try:
        yield
    finally:
        pauses.end()
