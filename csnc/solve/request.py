"""What a search is asked for, checked once for the command and for Python."""

import os
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from time import perf_counter
from typing import Any, Literal

from csnc.base.diagnostics import ProblemError
from csnc.base.options import finite_number, whole_number
from csnc.solve.runtime.remote import Cluster

MOST_LISTED = 10_000
MOST_RUNS = 1_000_000
MOST_THREADS = 1024

Progress = Callable[[float, float | None], None]
"""Called now and then with the share of the work done, and the best valid goodness so far."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_seed(seed: Any) -> int:
    return secrets.randbelow(10**6) if seed is None else whole_number("seed", seed, 0, 2**128)


@dataclass(frozen=True)
class Request:
    seed: int
    threads: int
    runs: int | None = None
    time: float | None = None
    target: float | None = None
    top: int | Literal["all"] = 5
    progress: Progress | None = field(default=None, compare=False)
    executor: Executor | None = field(default=None, compare=False)

    @staticmethod
    def checked(
        *,
        seed: Any,
        threads: Any,
        runs: Any,
        time: Any = None,
        target: Any = None,
        top: Any = 5,
        progress: Any = None,
        executor: Any = None,
    ) -> "Request":
        """With an executor, `threads` is how many blocks are out at once."""
        if hasattr(executor, "get_executor"):  # A Dask client.
            executor = Cluster(executor)
            if not (slots := executor.slots):
                executor.wait_for_worker()  # Now, so that the wait is no part of the search's time.
                slots = max(executor.slots, all_cores())  # An adaptive cluster grows only if blocks queue.
            threads = min(slots, MOST_THREADS) if threads is None else threads
        elif threads is None:  # The standard library's pools give their size only privately.
            threads = getattr(executor, "_max_workers", None)
        if executor is not None and not hasattr(executor, "submit"):
            raise ProblemError(f"executor must be a concurrent.futures executor or a Dask client, not {executor!r}")
        return Request(
            checked_seed(seed),
            all_cores() if threads is None else whole_number("threads", threads, 1, MOST_THREADS),
            None if runs is None else whole_number("runs", runs, 1, MOST_RUNS),
            None if time is None else finite_number("time", time, positive=True),
            None if target is None else finite_number("target", target),
            "all" if top == "all" else whole_number("top, unless it is 'all',", top, 1, MOST_RUNS),
            progress,
            executor,
        )

    @property
    def listed(self) -> int:
        """The most solutions that will be shown."""
        return MOST_LISTED if self.top == "all" else self.top


class Clock:
    """The time that a search has spent, leaving out what went on loading."""

    def __init__(self, limit: float | None) -> None:
        self._started, self._limit = perf_counter(), limit or inf

    @property
    def spent(self) -> float:
        return perf_counter() - self._started

    @property
    def deadline(self) -> float:
        return self._started + self._limit

    @property
    def left(self) -> float:
        return self._limit - self.spent

    def spend(self, seconds: float) -> None:
        self._started -= seconds

    @contextmanager
    def loading(self) -> Iterator[None]:
        before = perf_counter()
        try:
            yield
        finally:
            self._started += perf_counter() - before
