"""What a search is asked for, checked once for the command and for Python."""

import os
import secrets
from concurrent.futures import Executor
from dataclasses import dataclass, field
from fractions import Fraction
from threading import Event
from typing import Any, Literal, NamedTuple

from csnc.base.arrays import Bools
from csnc.base.clock import Clock, working_time
from csnc.base.diagnostics import ProblemError
from csnc.base.options import finite_number, whole_number
from csnc.solve.runtime.remote import Cluster
from csnc.solve.runtime.watch import Listener, Watch

MOST_LISTED = 10_000
MOST_RUNS = 1_000_000
MOST_THREADS = 1024


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_seed(seed: Any) -> int:
    return secrets.randbelow(10**6) if seed is None else whole_number("seed", seed, 0, 2**128)


def _checked_gap(gap: Any) -> float:
    if not 0 <= finite_number("gap", gap) < 1:
        raise ProblemError(f"gap must be from 0 to under 1, not {gap!r}", None, "it is a share, so 1% is 0.01")
    return float(gap)


class Start(NamedTuple):
    """A state to begin from, which may be invalid. A unit that is not `is_given` was left free, and is false."""

    state: Bools
    is_given: Bools


@dataclass(frozen=True)
class Request:
    seed: int
    threads: int
    runs: int | None = None
    time: float | None = None
    target: float | None = None
    gap: float | None = None
    top: int | Literal["all"] = 5
    within: float | None = None  # For clustering, an exact list goes on to the states this far from the best.
    effort: float = 1  # The share of its usual effort that a hybrid search with no time limit makes.
    progress: Listener | None = field(default=None, compare=False)
    executor: Executor | None = field(default=None, compare=False)
    clock: Clock = field(default=working_time, compare=False)
    start: Start | None = field(default=None, compare=False)
    stop: Event | None = field(default=None, compare=False)

    @staticmethod
    def checked(
        *,
        seed: Any,
        threads: Any,
        runs: Any,
        time: Any = None,
        target: Any = None,
        gap: Any = None,
        top: Any = 5,
        within: float | None = None,
        progress: Any = None,
        executor: Any = None,
        clock: Clock = working_time,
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
            None if gap is None else _checked_gap(gap),
            "all" if top == "all" else whole_number("top, unless it is 'all',", top, 1, MOST_RUNS),
            within,
            progress=progress,
            executor=executor,
            clock=clock,
        )

    @property
    def first_state(self) -> Bools | None:
        return None if self.start is None else self.start.state

    @property
    def listed(self) -> int:
        """The most solutions that will be shown."""
        return MOST_LISTED if self.top == "all" else self.top

    @property
    def least_listed(self) -> int:
        return 1 if self.top == "all" else self.top

    @property
    def reach(self) -> float | None:
        """Every state this close to the best is wanted in an exact list."""
        return 0 if self.within is None and self.top == "all" else self.within

    def is_within_reach(self, gap: float | Fraction) -> bool:
        return self.reach is not None and gap <= self.reach * (1 + 1e-12)  # A gap is a difference of rounded floats.

    def still_wanted(self, listed: int, gap: float | Fraction) -> int:
        """How many states that far from the best an exact list can take, after those already `listed`."""
        return max(self.least_listed, MOST_LISTED if self.is_within_reach(gap) else 0) - listed

    def wants(self, listed: int, gap: float | Fraction) -> bool:
        return self.still_wanted(listed, gap) > 0

    def watch(self) -> Watch:
        """Distant workers may have to compile their kernels first, which this clock cannot leave out."""
        return Watch(self.clock, self.time, self.progress, waits=self.executor is not None, stop=self.stop)
